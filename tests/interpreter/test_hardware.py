"""The interpreter holds final IR to NVIDIA's rules for masks."""

import numpy as np
import pytest

from crosslane.core.ir import Module
from crosslane.core.types import BOOL, I32, Space, pointer
from crosslane.dialects import flow, gpu, nvidia
from crosslane.dialects.builder import Builder
from crosslane.errors import LaunchError
from crosslane.interpreter import Interpreter

either_way = pytest.mark.parametrize("in_lockstep", [True, False])


def run(in_lockstep, mask, afterwards=lambda b: None):
    """Four of eight lanes vote under the mask, and all go on."""
    module = Module.empty()
    function = Builder(module.body).op(flow.Function, symbol="f")
    out = function.body.add_argument(pointer(Space.GLOBAL))
    b = Builder(function.body)
    lane = b(gpu.LaneId)
    with b.when(b.compare("ult", lane, 4)):
        b.store(b.offset(out, (lane, 4)), b(nvidia.Ballot, b.bits(I32, mask), b.constant(BOOL, 1)))
    afterwards(b)
    b.exit(function)
    array = np.zeros(8, np.uint32)
    Interpreter(module, in_lockstep=in_lockstep).launch("f", 1, 8, array)
    return array.tolist()


@either_way
def test_a_mask_may_name_lanes_that_go_on_to_return(in_lockstep):
    assert run(in_lockstep, 0xFFFFFFFF) == [15] * 4 + [0] * 4


@either_way
def test_a_mask_must_name_the_lane_itself(in_lockstep):
    with pytest.raises(LaunchError, match="the mask 0x7"):
        run(in_lockstep, 0x7)


@either_way
def test_a_mask_must_not_name_lanes_that_wait_elsewhere(in_lockstep):
    with pytest.raises(LaunchError, match="wait"):
        run(in_lockstep, 0xFF, lambda b: b.op(nvidia.Barrier))
