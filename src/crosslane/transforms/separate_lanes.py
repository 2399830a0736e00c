"""Apply shifts, masks, divisions and comparisons separately to a value's aligned start and to its lane constant.

With `i = start + lane` and `start` a multiple of 32, `i / 32` is `start / 32`, which is uniform, and `i % 32` and
`i / 2` are again a start plus a lane constant.
"""

from __future__ import annotations

from typing import NamedTuple

from crosslane.analysis.ranges import Ranges
from crosslane.core.ir import Operation, Value
from crosslane.core.passes import function_pass
from crosslane.dialects import arith, flow, gpu
from crosslane.dialects.builder import Builder
from crosslane.transforms.simplify import simplify_function

_BITWISE = arith.And | arith.Or | arith.Xor
_EXTENSIONS = arith.SignExtend | arith.ZeroExtend
_SEPARABLE = _BITWISE | _EXTENSIONS | arith.Truncate | arith.LShr | arith.AShr | arith.Division | arith.ICompare


class _Sum(NamedTuple):
    """A start with `zeros` low zero bits, plus a number for each lane."""

    lanes: tuple[int, ...]
    zeros: int


@function_pass
def separate_lanes(function: flow.Function) -> None:
    changed = False
    for gang in function.walk(gpu.Gang):
        separator = _Separator(gang.lanes)
        for op in gang.walk():
            if isinstance(op, _SEPARABLE) and op.operands[0].type.width >= 32 and (better := separator.separated(op)):
                op.replace_with(better)
                changed = True
    if changed:
        simplify_function(function)


class _Separator:
    def __init__(self, count: int) -> None:
        self.none = (0,) * count
        self.ranges = Ranges()
        self.sums: dict[Value, _Sum] = {}

    def sum(self, value: Value) -> _Sum:
        if value not in self.sums:
            self.sums[value] = self._sum(value)
        return self.sums[value]

    def _sum(self, value: Value) -> _Sum:
        op, type = value.op, value.type
        if value.constant is not None:
            return _Sum((type.signed(value.constant),) * len(self.none), type.width)
        if isinstance(op, gpu.LaneConstant):
            return _Sum(tuple(map(type.signed, op.lanes)), type.width)
        if isinstance(op, arith.Add | arith.Sub):
            (a, a_zeros), (b, b_zeros) = map(self.sum, op.operands)
            sign = 1 if isinstance(op, arith.Add) else -1
            return _Sum(
                a if b is self.none else tuple(x + sign * y for x, y in zip(a, b, strict=True)), min(a_zeros, b_zeros)
            )
        if isinstance(op, arith.Mul) and (factor := op.operands[1].constant):
            lanes, zeros = self.sum(op.operands[0])
            zeros = min(zeros + self.ranges.trailing_zeros(op.operands[1]), type.width)
            return _Sum(
                lanes if lanes is self.none else tuple(type.signed(x * factor & type.mask) for x in lanes), zeros
            )
        return _Sum(self.none, self.ranges.trailing_zeros(value))

    def start(self, b: Builder, value: Value, built: dict[Value, Value]) -> Value:
        op = value.op
        if self.sum(value).lanes is self.none or not op:
            return value
        if value not in built:
            if isinstance(op, arith.Mul):
                built[value] = b(arith.Mul, self.start(b, op.operands[0], built), op.operands[1])
            elif op.operands:
                built[value] = b(type(op), *(self.start(b, operand, built) for operand in op.operands))
            else:
                built[value] = b.constant(value.type, 0)
        return built[value]

    def separated(self, op: Operation) -> Value | None:
        value, result = op.operands[0], op.result.type
        lanes, zeros = self.sum(value)
        if min(lanes) == max(lanes):
            return None
        b, other = Builder.before(op), op.operands[-1]
        if isinstance(op, arith.And) and other.constant is not None and other.constant < 1 << zeros:
            return b.lane_constant(result, (lane & other.constant for lane in lanes))
        if isinstance(op, arith.Truncate):
            return (
                b(arith.Add, b.resize(self.start(b, value, {}), result), b.lane_constant(result, lanes))
                if result.width == 32
                else None
            )

        # From here on the lanes must differ in the low `bits` alone, and the start be zero there.
        bits = (min(lanes) ^ max(lanes)).bit_length()
        if bits > min(zeros, value.type.width - 2) or (min(lanes) < 0) != (max(lanes) < 0):
            return None
        low = (1 << bits) - 1

        def start() -> Value:
            return b.binary(arith.Add, self.start(b, value, {}), lanes[0] & ~low)

        def joined(high: Value, numbers: list[int]) -> Value:
            return b(arith.Add, high, b.lane_constant(result, numbers), nsw=True)

        if isinstance(op, _EXTENSIONS):
            return joined(b(type(op), start(), type=result), [lane & low for lane in lanes])
        if isinstance(op, arith.ICompare):
            decided = op.predicate[-2:] in ("lt", "ge") and self.ranges.trailing_zeros(other) >= bits
            return b.compare(op.predicate, start(), other) if decided else None
        if isinstance(op, arith.UDiv | arith.URem) and other.constant and not other.constant & low:
            return joined(b(type(op), start(), other), [op.evaluate(lane & low, other.constant) for lane in lanes])
        if other.constant is None or isinstance(op, arith.Division):
            return None
        assert isinstance(op, arith.Computation)
        if isinstance(op, _BITWISE):
            high = b.binary(type(op), start(), other.constant & ~low)
            return joined(high, [op.evaluate(lane & low, other.constant & low) for lane in lanes])
        return joined(b(type(op), start(), other), [op.evaluate(lane & low, other.constant) for lane in lanes])
