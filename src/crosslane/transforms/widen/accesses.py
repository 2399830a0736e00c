"""Loads and stores, by the pattern of their addresses.

A regular access moves one window of consecutive elements for each piece of the gang, and rearranges it in registers.
Neighbouring fields of one record share their windows. An address with no known pattern may be guessed to have one.
Anything else is scattered.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

from crosslane.analysis.aliasing import may_overlap, split_constant
from crosslane.analysis.ranges import Ranges
from crosslane.core.ir import Module, Operation, Value
from crosslane.core.types import I32
from crosslane.dialects import arith, memory
from crosslane.transforms.widen import records, scattered
from crosslane.transforms.widen.exchanges import exchange
from crosslane.transforms.widen.firsts import Firsts
from crosslane.transforms.widen.guesses import Guesses
from crosslane.transforms.widen.lanes import Lanes
from crosslane.transforms.widen.resampling import Resampling
from crosslane.transforms.widen.tables import Tables
from crosslane.transforms.widen.windows import Window

_MIN_PIECE = 4
_MAX_STRIDE = 4  # in elements, for each field that is used
_MAX_FIELDS = 8
_CACHE_LINE = 64
_MAX_PREFETCHED_PER_LANE = 32

Group = list[memory.PlainAccess]


class _Regular(NamedTuple):
    firsts: Firsts
    elements: tuple[int, ...]  # of each lane of a piece, from the first lane's

    @property
    def stride(self) -> int:
        """In elements, or 0 if the lanes are not evenly spaced."""
        step = self.elements[1]
        return step if step and self.elements == tuple(range(0, step * len(self.elements), step)) else 0


class Accesses:
    def __init__(self, lanes: Lanes, module: Module) -> None:
        self.lanes = lanes
        self.b = lanes.b
        ranges = Ranges()
        pieces = [lanes.count >> n for n in range(lanes.count.bit_length()) if n == 0 or lanes.count >> n >= _MIN_PIECE]
        self.by_piece = [Firsts(lanes, ranges, piece) for piece in pieces]
        self.by_register = next(one for one in self.by_piece if one.piece * I32.size <= lanes.unit.register_bytes)
        self.guesses = Guesses(lanes, ranges, self.by_register.piece)
        self.resampling = Resampling(lanes, self.by_piece)
        self.tables = Tables(lanes, ranges, module)
        self.groups: dict[Operation, Group] = {}
        self._regular: dict[tuple[Value, int, int], _Regular | None] = {}

    def regular(self, op: memory.PlainAccess, fields: int = 1) -> _Regular | None:
        """With the longest pieces whose windows are dense enough."""
        key = op.address, op.accessed.size, fields
        if key not in self._regular:
            self._regular[key] = self._find_regular(self.by_piece, *key)
        return self._regular[key]

    def _find_regular(self, ways: Sequence[Firsts], address: Value, size: int, fields: int) -> _Regular | None:
        best: _Regular | None = None
        for firsts in ways if size in (1, 2, 4, 8) else ():
            pattern = firsts.patterns[address]
            if pattern and not math.gcd(*pattern) % size:
                found = _Regular(firsts, tuple([offset // size for offset in pattern]))
                if not any(pattern) or found.stride == 1:
                    # Whole registers that need no rearranging beat a longer piece that does.
                    return best if best and firsts.piece * size < self.lanes.unit.register_bytes // 2 else found
                if not best and max(pattern) - min(pattern) < firsts.piece * size * min(
                    _MAX_STRIDE * fields, _MAX_FIELDS
                ):
                    best = found
        return best

    def guessed(self, op: memory.PlainAccess, fields: int) -> _Regular | None:
        size = op.accessed.size
        if op.volatile or not self.guesses.guess(op.address, size, fields):
            return None
        return self._find_regular([self.guesses], op.address, size, fields)

    def is_scattered(self, op: memory.PlainAccess) -> bool:
        return op.address in self.lanes.varying and not (self.lanes.unit.has_windows and self.regular(op, _MAX_FIELDS))

    def may_repeat_or_jump(self, address: Value) -> bool:
        """Unless neighbouring lanes are likely to have distinct addresses, close together."""
        pattern = self.by_register.patterns[address]
        is_dense = pattern and len(set(pattern)) == len(pattern) and max(pattern) < len(pattern) * _CACHE_LINE // 2
        return self.lanes.unit.has_windows and address in self.lanes.varying and not is_dense

    def plan(self, ops: Sequence[Operation]) -> None:
        """Find the groups of fields. Loads are done at the first of their group, and stores at the last."""
        open: dict[object, Group] = {}
        for op in ops if self.lanes.unit.has_windows else ():
            if op.pure or isinstance(op, memory.Prefetch):
                continue
            if not isinstance(op, memory.PlainAccess) or op.volatile:
                open.clear()
                continue
            base, start = split_constant(op.address)
            key = (type(op), op.accessed, base)
            for other, group in list(open.items()):
                if other != key and (op.writes or group[0].writes) and self._may_conflict(op, group):
                    del open[other]
            self.groups[op] = [op]
            if (length := self._record_length(op)) > 1:
                size = op.accessed.size
                starts = [split_constant(member.address)[1] for member in open.get(key, ())]
                fits = all(0 < abs(start - at) < length * size and (start - at) % size == 0 for at in starts)
                if starts and fits:
                    self.groups[op] = open[key]
                    open[key].append(op)
                else:
                    open[key] = self.groups[op]

    def _record_length(self, op: memory.PlainAccess) -> int:
        """In elements: how far apart the fields of a group may be."""
        if op.address not in self.lanes.varying or op.accessed.size not in (1, 2, 4, 8):
            return 0
        regular = self.regular(op, _MAX_FIELDS)
        return regular.stride if regular else records.most_fields(op.accessed.size)

    def _may_conflict(self, op: memory.PlainAccess, group: Group) -> bool:
        """A group of loads may yet take in any field of its record."""
        reach = _MAX_FIELDS * group[0].accessed.size
        return split_constant(op.address)[0] == split_constant(group[0].address)[0] or may_overlap(
            op.address, op.accessed.size, group[0].address, reach
        )

    def widen(self, op: memory.PlainAccess) -> None:
        lanes, group = self.lanes, self.groups.get(op) or [op]
        if op.address not in lanes.varying:
            self.uniform(op)
        elif op is group[-1 if op.writes else 0]:
            loaded = self.group(op, group)
            lanes.values.update(zip((member.result for member in group if member.results), loaded, strict=True))

    def uniform(self, op: memory.PlainAccess) -> None:
        b, lanes = self.b, self.lanes
        operands = [lanes.of_some_lane(operand) for operand in op.operands]
        copy = b.insert(type(op)(operands, [result.type for result in op.results], op.attributes, op.location))
        lanes.values.update(zip(op.results, copy.results, strict=True))

    def group(self, leader: memory.PlainAccess, group: Group) -> list[Value]:
        b, lanes = self.b, self.lanes
        fields = [
            (split_constant(op.address)[1] - split_constant(leader.address)[1]) // op.accessed.size for op in group
        ]

        def irregular(rare: bool) -> list[Value]:
            gather = partial(scattered.access, lanes, leader, group, fields, rare)
            return (len(group) == 1 and self.tables.load(leader, rare, gather)) or gather()

        if not lanes.unit.has_windows:
            return irregular(rare=False)
        if len(group) == 1 and (loaded := exchange(self.by_register, leader)) is not None:
            return loaded
        regular = self.regular(leader, len(group))
        if not regular and (loaded := self.resampling.load(leader, fields, partial(irregular, rare=False))):
            return loaded
        if not (regular := regular or self.guessed(leader, len(group))):
            return irregular(rare=False)
        window = Window(lanes, leader, regular.elements, fields)
        if not window.is_possible():
            return irregular(rare=False)
        firsts = [regular.firsts.of(leader.address, start) for start in range(0, lanes.count, regular.firsts.piece)]
        tests = list(dict.fromkeys(test for first in firsts for test in first.tests))
        if needs_all := not lanes.all_on and not window.can_be_masked():
            tests.append(b.all_lanes(lanes.mask))

        def move() -> list[Value]:
            mask = b.constant(lanes.mask.type, 1) if needs_all else lanes.mask
            addresses = [first.value for first in firsts]
            if leader.writes:
                window.store(addresses, [lanes.vector(op.operands[1]) for op in group], mask)
                return []
            return window.load(addresses, mask)

        otherwise = partial(irregular, rare=regular.firsts is not self.guesses)
        return lanes.choose(reduce(partial(b, arith.And), tests), move, otherwise) if tests else move()

    def prefetch(self, op: memory.Prefetch) -> None:
        """Only where the lanes fill whole cache lines, or nearly."""
        address = op.operands[0]
        for firsts in self.by_piece:
            pattern = firsts.patterns[address]
            if pattern and max(pattern) - min(pattern) < firsts.piece * _MAX_PREFETCHED_PER_LANE:
                starts = range(0, self.lanes.count, firsts.piece)
                for first in dict.fromkeys(firsts.of(address, start).value for start in starts):
                    for offset in range(min(pattern), max(pattern) + 1, _CACHE_LINE):
                        self.b.op(memory.Prefetch, self.b.offset(first, constant=offset))
                return
