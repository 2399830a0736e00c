"""Where each thread walks along a row of its own, load several turns' elements at once.

One turn is a gather across the rows. Several turns are a record in each row, which widening moves whole and transposes.
They wait in a buffer where the lanes lie side by side. Nothing is read that the loop would not have read.
"""

from __future__ import annotations

from typing import NamedTuple

from crosslane.analysis.aliasing import Place
from crosslane.analysis.lane_patterns import LanePatterns
from crosslane.analysis.structure import as_loop_test, escaped, is_within, step_of
from crosslane.analysis.uniformity import Uniformity
from crosslane.core.ir import Module, Operation, Value
from crosslane.core.types import I32, I64, Space, space_of
from crosslane.dialects import arith, flow, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.transforms.widen.records import most_fields

_MOST_ROWS = 4  # for each loop
_MOST_BYTES = 32  # of each row at once
_FEWEST_LANES = 4  # that widening would treat as a regular piece
_GOES_ON_WHILE = {False: ("slt", "ult", "sle", "ule"), True: ("sge", "uge", "sgt", "ugt")}  # by when the loop leaves
_ANY_LENGTH = 1 << 40


class _Count(NamedTuple):
    """A loop that all threads leave together, and only by `test`, once `counter` has risen to `bound`."""

    test: Operation
    counter: Value
    step: int
    bound: Value


class _Row(NamedTuple):
    load: memory.Load
    place: Value  # what rises in its address, before any extension
    step: int
    limit: int | None  # past which `place` would wrap, if it can


def buffer_rows(module: Module) -> None:
    for gang in module.walk(gpu.Gang):
        if not (loops := gang.walk(flow.Loop)):
            continue
        uniformity = Uniformity(gang)
        patterns = LanePatterns(uniformity.varying, min(gang.lanes, _FEWEST_LANES))
        left_early = escaped(gang, set(gang.walk(flow.Construct)))
        found = []
        for loop in loops:
            # A loop that lanes leave at different times may run one lane at a time, and is then best as it is.
            around = [op for op in (loop, *loop.ancestors()) if isinstance(op, flow.Loop)]
            if loop not in left_early and uniformity.parted.isdisjoint(around) and (count := _count_of(loop)):
                found.append((loop, count, _rows_of(loop, count, patterns)[:_MOST_ROWS]))
        for loop, count, rows in found:
            for row in rows:
                _buffer(loop, count, row)


def _constant_step(counter: Value, loop: flow.Loop) -> int:
    """0 unless it is one of the loop's arguments, and rises by a constant."""
    step = step_of(counter) if counter.region is loop.body else None
    bits = step.operands[1].constant if isinstance(step, arith.Add) else None
    return max(counter.type.signed(bits), 0) if bits else 0


def _count_of(loop: flow.Loop) -> _Count | None:
    if len(loop.exits) != 1 or [jump.parent for jump in loop.continues] != [loop.body]:
        return None
    branch = loop.exits[0].owner
    if (
        not branch
        or not (test := as_loop_test(branch, loop))
        or not isinstance(op := test.condition.op, arith.ICompare)
    ):
        return None
    counter, bound = op.operands
    step = _constant_step(counter, loop)
    rises = op.predicate in _GOES_ON_WHILE[test.leaves_when] and step and not is_within(bound, loop)
    return _Count(branch, counter, step, bound) if rises and counter.type in (I32, I64) and step < 1 << 16 else None


def _rows_of(loop: flow.Loop, count: _Count, patterns: LanePatterns) -> list[_Row]:
    others = [op for op in loop.walk() if not (op.pure or op.regions or isinstance(op, flow.Jump | memory.Prefetch))]
    if not all(isinstance(op, memory.PlainAccess) and not op.volatile for op in others):
        return []
    written = [Place.at(op.address, op.accessed.size) for op in others if isinstance(op, memory.Store)]
    body, rows = list(loop.body), []
    for load in body[body.index(count.test) :]:
        if isinstance(load, memory.Load) and space_of(load.address.type) is Space.GLOBAL:
            size, pattern = load.accessed.size, patterns[load.address]
            is_sparse = size in (1, 2, 4, 8) and (not pattern or abs(pattern[1]) > most_fields(size) * size)
            is_constant = not any(map(Place.at(load.address, _ANY_LENGTH).may_overlap, written))
            if is_sparse and is_constant and (row := _as_row(load, loop)):
                rows.append(row)
    return rows


def _as_row(load: memory.Load, loop: flow.Loop) -> _Row | None:
    """If its address moves on by one element at each turn."""
    address = load.address.op
    if not isinstance(address, memory.Offset) or is_within(address.operands[0], loop):
        return None
    moving = [(index, stride) for index, stride in address.terms if is_within(index, loop)]
    if len(moving) != 1:
        return None
    index, stride = moving[0]
    is_unsigned = isinstance(index.op, arith.ZeroExtend)
    if isinstance(index.op, arith.ZeroExtend | arith.SignExtend):
        index = index.op.operands[0]
    counter, addition = index, step_of(index)
    if isinstance(index.op, arith.Add):
        inside = [operand for operand in index.op.operands if is_within(operand, loop)]
        counter, addition = inside[0] if len(inside) == 1 else index, index.op
    step = _constant_step(counter, loop)
    if step * stride != load.accessed.size or index.type not in (I32, I64):
        return None
    promises = (op and op.attributes.get("nsw") for op in (addition, step_of(counter)))
    can_wrap = index.type is I32 and (is_unsigned or not all(promises))
    return _Row(load, index, step, (I32.mask if is_unsigned else I32.signed_range[1]) if can_wrap else None)


def _buffer(loop: flow.Loop, count: _Count, row: _Row) -> None:
    load, size = row.load, row.load.accessed.size
    turns = min(most_fields(size), _MOST_BYTES // size)
    b = Builder.before(loop)
    buffer = b.local(turns * size, size)
    loop.add_operand(b.constant(I32, 0))
    slot = loop.body.add_argument(I32)
    b = Builder.before(loop.continues[0])
    loop.continues[0].add_operand(b.binary(arith.And, b.binary(arith.Add, slot, 1), turns - 1))

    def at_first_slot(value: Value, step: int) -> Value:
        return b(arith.Sub, value, b.binary(arith.Mul, b.resize(slot, value.type), step))

    b = Builder.before(load)
    remaining = b(arith.Sub, count.bound, at_first_slot(count.counter, count.step))
    is_whole = b.compare("ugt", remaining, (turns - 1) * count.step)
    if row.limit:
        predicate = "ule" if row.limit == I32.mask else "sle"
        stays = b.compare(predicate, at_first_slot(row.place, row.step), row.limit - (turns - 1) * row.step)
        is_whole = b(arith.And, is_whole, stays)

    def buffered() -> list[Value]:
        with b.when(b.compare("eq", slot, 0)):
            ahead = [b.load(b.offset(load.address, constant=turn * size), load.accessed) for turn in range(turns)]
            for turn, value in enumerate(ahead):
                b.store(b.offset(buffer, constant=turn * size), value)
        return [b.load(b.offset(buffer, (slot, size)), load.accessed)]

    load.replace_with(*b.choose(is_whole, buffered, lambda: b.insert(load.clone({})).results, likely=True))
