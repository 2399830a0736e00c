"""The kernel for attention, which goes through the keys a few at a time and rescales what it has so far.

Each thread has a few queries of its own. Keys and values are then uniform loads, both products are tiles in registers,
and the softmax needs nothing from another lane.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from crosslane.abi import sizes
from crosslane.abi.sizes import Dim, Variable
from crosslane.analysis.attention import Attention
from crosslane.analysis.nests import count_of
from crosslane.core.ir import Value
from crosslane.core.types import F32
from crosslane.dialects import arith, formulas, gpu, math
from crosslane.dialects.formulas import Formula, Nest
from crosslane.transforms.tensors.kernels.indices import spread
from crosslane.transforms.tensors.kernels.kernel import Kernel
from crosslane.transforms.tensors.kernels.scopes import Scope, unknown
from crosslane.transforms.tensors.tilings import Tiling

_KEYS_AT_ONCE = 64
# As the first "greatest score" it is finite, so that keys that are all masked out give powers of zero.
LOWEST_SCORE = float(np.finfo(np.float32).min)


def generate_attention(kernel: Kernel, nest: Nest, attention: Attention, tiling: Tiling) -> None:
    generator = _Generator(kernel, attention, tiling)
    generator.load_queries()
    generator.finish(nest, generator.weigh_values())


def after_sums(nest: Nest, attention: Attention) -> tuple[Nest, list[Formula]]:
    """What is left to do, in terms of unknowns for the weighted sum and for the total of the weights."""
    changes: dict[Formula, Formula] = {attention.weighted: unknown(F32), attention.total: unknown(F32)}
    return nest.changed(lambda one: formulas.replace_parts(one, changes)), list(changes.values())


class _Rows:
    """A thread's own array, with a number for each of its queries in each row."""

    def __init__(self, kernel: Kernel, rows: int, columns: int) -> None:
        self.b, self.columns = kernel.b, columns
        self.start = self.b.local(rows * columns * F32.size, F32.size)

    def _addresses(self, row: Value) -> list[Value]:
        step = (row, self.columns * F32.size)
        return [self.b.offset(self.start, step, constant=column * F32.size) for column in range(self.columns)]

    def __getitem__(self, row: Value) -> list[Value]:
        return [self.b.load(address, F32) for address in self._addresses(row)]

    def __setitem__(self, row: Value, numbers: Sequence[Value]) -> None:
        for address, number in zip(self._addresses(row), numbers, strict=True):
            self.b.store(address, number)


class _Generator:
    def __init__(self, kernel: Kernel, attention: Attention, tiling: Tiling) -> None:
        self.kernel, self.b, self.attention = kernel, kernel.b, attention
        self.width, self.keys = count_of(attention.queries), count_of([attention.key])
        self.tile = tile = tiling.attention_tile(self.width)
        panel, lane = formulas.fresh_indices([sizes.ceiling(self.width, tile.panel), tile.lanes])
        outer = [*attention.batch, panel]
        block, number = kernel.start(count_of(outer), (tile.lanes, 1, 1))
        places = {index: kernel.dim(dim, {block: number}) for index, dim in spread(outer, block.dim).items()}
        self.scope = Scope(kernel, {**places, lane: self.b(gpu.ThreadId, axis=0)})
        self.columns = [panel.dim * tile.panel + step * tile.lanes + lane.dim for step in range(tile.columns)]
        depth, channels = count_of(attention.dot.indices), count_of(attention.channels)
        assert isinstance(depth, int)
        assert isinstance(channels, int)
        self.depth, self.channels = depth, channels
        self.channel_rows = -(-channels // tile.rows) * tile.rows
        self.queries, self.scores, self.sums = (
            _Rows(kernel, rows, tile.columns) for rows in (depth, _KEYS_AT_ONCE, self.channel_rows)
        )

    def for_each_query(self, formula: Formula) -> list[Formula]:
        """Past the last query, that one is repeated."""
        places = (spread(self.attention.queries, sizes.minimum(column, self.width - 1)) for column in self.columns)
        return [formulas.substitute(formula, place) for place in places]

    def load_queries(self) -> None:
        (level,) = formulas.fresh_indices([self.depth])
        side = formulas.substitute(self.attention.query_side, spread(self.attention.dot.indices, level.dim))
        with self.b.counting(self.kernel.size(self.depth), unroll=1) as number:
            self.queries[number] = [*map(self.scope.within({level: number}).value, self.for_each_query(side))]

    def weigh_values(self) -> Sequence[Value]:
        """Leaves the weighted sums in `sums`, and gives the totals of the weights."""
        b, kernel, count = self.b, self.kernel, self.tile.columns
        zeros = [b.constant(F32, 0)] * count
        with b.counting(kernel.size(self.channel_rows), unroll=1) as row:
            self.sums[row] = zeros

        def turn(first: Value, carried: Sequence[Value]) -> list[Value]:
            keys = b(arith.SMin, b(arith.Sub, kernel.size(self.keys), first), kernel.size(_KEYS_AT_ONCE))
            self.multiply_by_keys(first, keys)
            greatest = self.score(first, keys, carried[:count])
            scales = self.powers(carried[:count], greatest)
            totals = self.exponentiate(keys, greatest, self.scaled(carried[count:], scales))
            self.multiply_by_values(first, keys, scales)
            return [*greatest, *totals]

        start = [b.constant(F32, LOWEST_SCORE)] * count + zeros
        return kernel.turns(kernel.size(self.keys), _KEYS_AT_ONCE, start, turn)[count:]

    def multiply_by_keys(self, first: Value, keys: Value) -> None:
        key, level = formulas.fresh_indices([self.keys, self.depth])
        place = {self.attention.key: key.dim, **spread(self.attention.dot.indices, level.dim)}
        side = formulas.substitute(self.attention.key_side, place)
        zeros = [[self.b.constant(F32, 0)] * self.tile.columns] * self.tile.rows
        with self.b.counting(keys, self.tile.rows, unroll=1) as row:
            places = self.rows_from(self.kernel.add(first, row), self.keys)

            def left(place: Value, turn: Value) -> Value:
                return self.scope.within({key: place, level: turn}).value(side)

            sums = self.product(zeros, places, self.kernel.size(self.depth), left, self.queries)
            for at, numbers in zip(self.rows_from(row), sums, strict=True):
                self.scores[at] = numbers

    def score(self, first: Value, keys: Value, greatest: Sequence[Value]) -> Sequence[Value]:
        """Makes scores of the products, and gives the greatest so far. A NaN will spoil the powers by itself."""
        b, dot = self.b, unknown(F32)
        scores = self.for_each_query(formulas.replace_parts(self.attention.score, {self.attention.dot: dot}))

        def turn(row: Value, carried: Sequence[Value]) -> list[Value]:
            found = []
            for score, product in zip(scores, self.scores[row], strict=True):
                scope = self.scope.within({self.attention.key: self.kernel.add(first, row)})
                scope.values[dot] = product
                found.append(scope.value(score))
            self.scores[row] = found
            pairs = zip(found, carried, strict=True)
            return [b.select(b(arith.FCompare, new, old, predicate="ogt"), new, old) for new, old in pairs]

        return self.kernel.turns(keys, 1, greatest, turn)

    def exponentiate(self, keys: Value, greatest: Sequence[Value], totals: Sequence[Value]) -> Sequence[Value]:
        def turn(row: Value, carried: Sequence[Value]) -> list[Value]:
            self.scores[row] = powers = self.powers(self.scores[row], greatest)
            return [self.b(arith.FAdd, *pair) for pair in zip(carried, powers, strict=True)]

        return self.kernel.turns(keys, 1, totals, turn)

    def multiply_by_values(self, first: Value, keys: Value, scales: Sequence[Value]) -> None:
        (channel,) = formulas.fresh_indices([self.channels])
        value = formulas.substitute(self.attention.value, spread(self.attention.channels, channel.dim))

        def left(place: Value, turn: Value) -> Value:
            return self.scope.within({channel: place, self.attention.key: self.kernel.add(first, turn)}).value(value)

        with self.b.counting(self.kernel.size(self.channels), self.tile.rows, unroll=1) as row:
            before = [self.scaled(self.sums[at], scales) for at in self.rows_from(row)]
            sums = self.product(before, self.rows_from(row, self.channels), keys, left, self.scores)
            for at, numbers in zip(self.rows_from(row), sums, strict=True):
                self.sums[at] = numbers

    def finish(self, nest: Nest, totals: Sequence[Value]) -> None:
        b, attention = self.b, self.attention
        (channel,) = formulas.fresh_indices([self.channels])
        rest, unknowns = after_sums(nest, attention)
        with b.counting(self.kernel.size(self.channels), unroll=1) as row:
            for column, *known in zip(self.columns, self.sums[row], totals, strict=True):
                place: dict[Variable, Dim] = spread(attention.channels, channel.dim) | spread(attention.queries, column)
                one, scope = rest.over([], place), self.scope.within({channel: row})
                scope.values.update(zip(unknowns, known, strict=True))
                with scope.where_below(column, self.width):
                    b.store(scope.address(self.kernel.result, one.type, one.at), scope.value(one.value))

    def product(
        self,
        start: Sequence[Sequence[Value]],
        places: Sequence[Value],
        turns: Value,
        left: Callable[[Value, Value], Value],
        right: _Rows,
    ) -> list[Sequence[Value]]:
        """A tile of sums, row by row, to which each turn adds `left(place, turn) * right[turn]`."""

        def turn(number: Value, sums: Sequence[Value]) -> list[Value]:
            rights, remaining = right[number], iter(sums)
            lefts = (left(place, number) for place in places)
            return [self.scope.multiply_add(next(remaining), x, y) for x in lefts for y in rights]

        sums, count = self.kernel.turns(turns, 1, [one for row in start for one in row], turn), self.tile.columns
        return [sums[at : at + count] for at in range(0, len(sums), count)]

    def rows_from(self, first: Value, extent: Dim = 0) -> list[Value]:
        """Those of a tile. Past the extent, if there is one, the last row is repeated."""
        rows = [self.kernel.add(first, self.kernel.size(n)) for n in range(self.tile.rows)]
        if extent % self.tile.rows != 0:
            rows[1:] = [self.b(arith.SMin, row, self.kernel.size(extent - 1)) for row in rows[1:]]
        return rows

    def powers(self, scores: Sequence[Value], greatest: Sequence[Value]) -> list[Value]:
        return [self.b(math.Exp, self.b(arith.FSub, *pair)) for pair in zip(scores, greatest, strict=True)]

    def scaled(self, numbers: Sequence[Value], scales: Sequence[Value]) -> list[Value]:
        return [self.b(arith.FMul, *pair) for pair in zip(numbers, scales, strict=True)]
