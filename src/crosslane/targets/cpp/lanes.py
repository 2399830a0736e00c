"""Vector code as loops over lanes.

Neighbouring operations share a loop for as long as no lane could tell. A value that only its own loop needs is then a
scalar in it, and only the others are arrays.
"""

from __future__ import annotations

from collections.abc import Iterator

from crosslane.core.ir import OPERATIONS, Operation, Region, Value
from crosslane.core.types import BOOL, bits_of
from crosslane.dialects import arith, vector
from crosslane.dialects.arith import neutral
from crosslane.targets.cpp import arithmetic
from crosslane.targets.cpp.spelling import literal, type_name
from crosslane.targets.cpp.text import LANE, Expressions, FunctionText, converted

LaneLoop = list[Operation]
WITHOUT_LOOP = arith.Constant | vector.Splat | vector.Literal | vector.Extract


def lanes_of(op: Operation) -> int:
    """The turns of the loop that it belongs in."""
    if op.regions or op.terminator or isinstance(op, WITHOUT_LOOP):
        return 1
    if op.results and op.result.type.lanes > 1:
        return op.result.type.lanes
    return max((operand.type.lanes for operand in op.operands), default=1)


def reads_across(op: Operation, value: Value) -> bool:
    """Whether a lane of `op` needs more of `value` than its own lane."""
    if isinstance(op, vector.Permute):
        return value is op.operands[0]
    return value.type.lanes == 1 or isinstance(op, vector.Swizzle)


def _is_arithmetic(op: Operation) -> bool:
    return isinstance(op, arith.FloatComputation | vector.Reduce)


def steps_of(region: Region) -> Iterator[Operation | LaneLoop]:
    """The region's operations, in an order that keeps their meaning."""
    loop: LaneLoop = []
    made: set[Value] = set()
    reads = writes = computes = False
    for op in region:
        lanes, waits = lanes_of(op), [operand for operand in op.operands if operand in made]
        if lanes == 1:
            fits = op.pure and not waits  # then it can go before the loop
        else:
            # Every lane's access comes before any lane's next one, unless both only read.
            conflicts = (op.writes and reads) or (writes and not op.pure)
            # An access would keep the C++ compiler from vectorising the arithmetic beside it.
            conflicts = conflicts or (_is_arithmetic(op) and (reads or writes)) or (computes and not op.pure)
            fits = not (conflicts or any(reads_across(op, value) for value in waits))
        if loop and not (fits and lanes in (1, lanes_of(loop[0]))):
            yield loop
            loop, made, reads, writes, computes = [], set(), False, False, False
        if lanes == 1:
            yield op
        else:
            loop.append(op)
            made.update(op.results)
            reads, writes, computes = reads or op.reads, writes or op.writes, computes or _is_arithmetic(op)


def is_mask_conversion(op: vector.Reinterpret) -> bool:
    mask, number = sorted((op.operands[0].type, op.result.type), key=lambda type: -type.lanes)
    return mask.element is BOOL and number.lanes == 1


def first_total(op: Operation) -> str:
    """Of an operation that combines its lanes into one scalar."""
    type = op.result.type
    return literal(type, bits_of(type, neutral(op.kind, type)) if isinstance(op, vector.Reduce) else 0)


def _reduce(out: FunctionText, op: vector.Reduce) -> str:
    """The next total."""
    step = OPERATIONS[f"arith.{op.kind}"]((), [op.operands[0].type])
    step.operands = [op.result, op.operands[0]]  # only to be spelt, so it is no user of theirs
    return arithmetic.EXPRESSIONS[type(step)](out, step)


def _reinterpret(out: FunctionText, op: Operation) -> str:
    source, type = op.operands[0], op.result.type
    if type.lanes > 1:
        return converted(type, f"{out.operand(source)} >> {LANE}")
    return f"{type_name(type)}({out.of(op.result)} | {type_name(type)}({out.of(source)}) << {LANE})"


def _swizzle(out: FunctionText, op: vector.Swizzle) -> str:
    first, second = op.operands
    count, source = first.type.lanes, f"{out.table('u32', [str(max(lane, 0)) for lane in op.lanes])}[{LANE}]"
    if first is second and max(op.lanes) < count:
        return out.at(first, source)
    return f"{source} < {count}u ? {out.at(first, source)} : {out.at(second, f'{source} - {count}u')}"


def _lane_at(out: FunctionText, op: Operation) -> str:
    value, lane = op.operands
    count = value.type.lanes
    return out.at(value, f"u32({out.of(lane)}) % {count}u" if lane.constant is None else f"{lane.constant % count}u")


EXPRESSIONS: Expressions = {
    vector.Reduce: _reduce,
    vector.Reinterpret: _reinterpret,
    vector.Swizzle: _swizzle,
    vector.Permute: _lane_at,
    vector.Extract: _lane_at,
}
