"""Rough costs of operations, in simple instructions."""

from __future__ import annotations

from collections.abc import Iterable

from crosslane.core.ir import Operation
from crosslane.dialects import arith, flow, math, memory, spirv

_FREE = arith.Constant | arith.Bitcast | memory.Cast | memory.Address | flow.Jump | flow.Scope
_SLOW = arith.FDiv | arith.Sqrt


def cost_of(op: Operation) -> int:
    if isinstance(op, _FREE):
        return 0
    if isinstance(op, spirv.Instruction):
        return 8
    if isinstance(op, math.MathFunction):
        return 30
    if isinstance(op, arith.Division):
        return 4 if op.operands[1].constant is not None else 16
    return 12 if isinstance(op, _SLOW) else 1


def total_cost(ops: Iterable[Operation]) -> int:
    """Of the code, nested operations included, however often each runs."""
    return sum(cost_of(inner) for op in ops for inner in op.walk())
