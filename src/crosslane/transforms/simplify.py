"""Fold constants, apply the algebraic rules, merge equal computations and tidy control flow, in one forward walk.

Doing them together lets each feed the others at once. Constants gather at the start of the function.
"""

from __future__ import annotations

from itertools import repeat

from crosslane.analysis.ranges import Ranges
from crosslane.analysis.references import reads_fixed_place
from crosslane.core.ir import Operation, Region, Value
from crosslane.core.passes import function_pass
from crosslane.core.types import PTR, IntType, Type
from crosslane.dialects import arith, flow, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.transforms import control_flow
from crosslane.transforms.fold_composites import fold_composite
from crosslane.transforms.offsets import canonical_offset
from crosslane.transforms.rules import RULES

_HAS_RANGE = arith.Computation | gpu.Coordinate | gpu.ThreadIndex
_ACCESS = memory.Access | memory.Copy | memory.Fill


@function_pass
def simplify(function: flow.Function) -> None:
    simplify_function(function)


def simplify_function(function: flow.Function) -> None:
    _Simplifier(function).region(function.body)


class _Simplifier:
    def __init__(self, function: flow.Function) -> None:
        self.entry = function.body
        self.ranges = Ranges()
        self.constants: dict[tuple[Type, int | None], Value] = {}
        self.available: dict[tuple[object, ...], Value] = {}
        self.done: set[Operation] = set()

    def region(self, region: Region) -> None:
        outer = len(self.available)
        op = region.first
        while op:
            previous = op.previous
            if op in self.done:
                op = op.next
            elif self.changed(op):  # what replaced it stands in its place, and needs a visit too
                op = previous.next if previous else region.first
            else:
                self.done.add(op)
                op = op.next
        while len(self.available) > outer:
            self.available.popitem()

    def changed(self, op: Operation) -> bool:
        if op.pure or (op.reads and reads_fixed_place(op)):
            return self.computation(op)
        if isinstance(op, flow.Construct):
            if control_flow.open_up(op):
                return True
            for region in op.regions:
                self.region(region)
            return control_flow.tidy(op)
        if isinstance(op, _ACCESS):
            for index in range(2 if isinstance(op, memory.Copy) else 1):
                cast = op.operands[index].op
                if isinstance(cast, memory.Cast) and cast.result.type is PTR:
                    op.set_operand(index, cast.operands[0])
        return False

    def computation(self, op: Operation) -> bool:
        result = op.results[0]
        if not result.users:
            op.erase()
            return True
        if result.constant is not None:
            better: Value | None = self.constants.setdefault((result.type, result.constant), result)
            if better is result:
                self.done.add(op.detach())
                self.entry.insert(op, self.entry.first)
                return True
        else:
            operands = frozenset(op.operands) if op.commutative else tuple(op.operands)
            key = (type(op), operands, result.type, *op.attributes.items())
            better = self.available.get(key) or self.rewritten(op, result)
            if not better:
                self.available[key] = result
                return False
        assert better is not None
        op.replace_with(better)
        return True

    def rewritten(self, op: Operation, result: Value) -> Value | None:
        if isinstance(op, memory.Offset):
            return canonical_offset(op, self.ranges)
        if (result.type.lanes > 1 or not isinstance(op, arith.Computation)) and (simpler := fold_composite(op)):
            return simpler
        if isinstance(op, arith.Computation):
            if _has_only_constants(op) and (folded := _folded(op)):
                return folded
            if op.commutative and op.operands[0].constant is not None:
                op.operands.reverse()
        if isinstance(result.type, IntType) and isinstance(op, _HAS_RANGE):
            low, high = self.ranges[result]
            if low == high:
                return Builder.before(op).constant(result.type, low)
        return RULES.rewrite(op, Builder, self.ranges)


def _has_only_constants(op: Operation) -> bool:
    for operand in op.operands:  # noqa: SIM110 (this is hot, and a generator is slow)
        if operand.constant is None and type(operand.op) is not gpu.LaneConstant:
            return False
    return True


def _folded(op: arith.Computation) -> Value | None:
    bits = [operand.constant for operand in op.operands if operand.constant is not None]
    if len(bits) < len(op.operands):
        return _tabulate(op)
    if isinstance(op, memory.Cast) and bits[0]:
        return None  # only null is the same number in every space
    try:
        return Builder.before(op).bits(op.result.type, op.evaluate(*bits))
    except NotImplementedError:
        return None


def _tabulate(op: arith.Computation) -> Value | None:
    """An integer function of lane constants is a lane constant."""
    tables = [v.op.lanes if isinstance(v.op, gpu.LaneConstant) else v.constant for v in op.operands]
    if not isinstance(op.result.type, IntType):
        return None
    columns = [table if isinstance(table, tuple) else repeat(table) for table in tables]
    return Builder.before(op).lane_constant(op.result.type, map(op.evaluate, *columns))
