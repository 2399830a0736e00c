"""Trap where lanes of one warp try to meet from the two arms of a branch.

A warp operation meets only the active lanes, so such lanes cannot meet. Each arm notes whom it missed in the other. A
lane that was missed, and misses someone itself, was meant to be there; whichever arm runs later sees that. Lanes that
merely skip an operation are no fault.
"""

from __future__ import annotations

from crosslane.abi.executable import Dim3
from crosslane.analysis.structure import containing, falls_through
from crosslane.analysis.warp_uniformity import WarpUniformity
from crosslane.core.ir import Module, Operation
from crosslane.dialects import arith, flow, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.transforms.block_memory import word_of_warp

_MESSAGE = (
    "lanes of one warp try to meet from the two arms of a branch; do the warp operation before or after the branch"
)
_MAX_CHECKED = 4  # operations on each side, which keeps the pass linear


def check_warp_meetings(module: Module, block: Dim3 | None = None) -> None:
    for function in module.walk(flow.Function):
        meetings = [op for op in function.walk(gpu.WarpMeeting) if not isinstance(op.operands[0].op, gpu.ActiveMask)]
        if len(meetings) < 2:
            continue
        holding, varying = containing(meetings), WarpUniformity(function, block).varying
        for number, branch in enumerate(function.walk(flow.If)):
            if branch in holding and branch.operands[0] in varying:
                first, second = (_meetings_in(list(arm), holding) for arm in branch.regions)
                if not (first and second) and not falls_through(branch.regions[0 if first else 1]):
                    first, second = first or second, _meetings_in(branch.following(), holding)
                if first and second:
                    _instrument(module, f"missed.{function.symbol}.{number}", branch, first, second)


def _meetings_in(ops: list[Operation], holding: set[Operation]) -> list[gpu.WarpMeeting]:
    found: list[gpu.WarpMeeting] = []
    for op in ops:
        if op in holding and len(found) < _MAX_CHECKED:
            found += [meeting for meeting in op.walk(gpu.WarpMeeting) if meeting in holding]
    return found[:_MAX_CHECKED]


def _instrument(
    module: Module, symbol: str, branch: flow.If, first: list[gpu.WarpMeeting], second: list[gpu.WarpMeeting]
) -> None:
    b, condition = Builder.before(branch), branch.operands[0]
    missed, present = word_of_warp(module, b, symbol), b(gpu.ActiveMask)
    taking = b(gpu.Ballot, present, condition)
    other_arm = b.select(condition, b(arith.Xor, present, taking), taking)
    b(memory.Atomic, missed, b.invert(present), kind="and", scope="warp", alignment=4)
    b.op(gpu.WarpBarrier, present)
    for meeting in first + second:
        b = Builder.before(meeting)
        active = b(gpu.ActiveMask)
        absent = b(arith.And, b(arith.And, meeting.operands[0], other_arm), b.invert(active))
        with b.when(b.compare("ne", absent, 0)):
            earlier = b(memory.Atomic, missed, absent, kind="or", scope="warp", alignment=4)
            with b.when(b.compare("ne", b(arith.And, earlier, active), 0)):
                b.op(gpu.Trap, message=_MESSAGE)
