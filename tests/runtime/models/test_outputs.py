"""An output's memory is reused when, and only when, nobody can see it."""

import weakref

import numpy as np
import pytest

from crosslane.runtime.cpu.outputs import Outputs

FLOAT = np.dtype(np.float32)


@pytest.mark.parametrize(
    "hold", [np.asarray, lambda x: x[3:].T, lambda x: x.view(np.uint8), memoryview, np.from_dlpack, lambda x: x.flat]
)
def test_any_view_keeps_its_memory(hold):
    outputs = Outputs()
    (first,) = outputs.new([((300, 301), FLOAT)])
    address, held = first.ctypes.data, hold(first)
    assert first.flags.writeable and first.flags.c_contiguous and not address % 64
    del first
    (second,) = outputs.new([((300, 301), FLOAT)])
    assert second.ctypes.data != address
    del held
    (longer,) = outputs.new([((301, 301), FLOAT)])
    assert longer.ctypes.data == address


def test_little_is_kept():
    outputs = Outputs()
    many = [outputs.new([((300, 301), FLOAT)])[0] for _ in range(5)]
    memories = [weakref.ref(array.base.base._memory) for array in many]
    many.clear()
    assert sum(memory() is not None for memory in memories) == 1
    outputs.new([((900, 301), FLOAT)])
    assert not any(memory() is not None for memory in memories)
