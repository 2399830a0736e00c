"""The kernel for matrix products and convolutions, with the elementwise work that follows them.

Each thread keeps a tile of sums in registers. Neighbouring threads have neighbouring columns, so one turn is a few
consecutive loads of the right side, one uniform load for each row of the left, and a product of each pair. On a CPU,
where a block is one register wide, that is the classic micro-kernel.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product as pairs

from crosslane.abi import sizes
from crosslane.abi.sizes import Dim, Variable
from crosslane.analysis.nests import Product, cost_of, count_of, is_constant, typical
from crosslane.core.ir import Value
from crosslane.dialects import arith, formulas, gpu, memory
from crosslane.dialects.formulas import Element, Formula, Nest, extents_of, type_of
from crosslane.transforms.tensors.kernels.indices import merged_indices, spread
from crosslane.transforms.tensors.kernels.kernel import Kernel
from crosslane.transforms.tensors.kernels.scopes import Scope, unknown
from crosslane.transforms.tensors.tilings import Tiling

_CACHE_LINE = 64
_MAX_UNROLLED_COST = 12


def generate_product(kernel: Kernel, nest: Nest, product: Product, tiling: Tiling) -> None:
    generator = _Generator(kernel, nest, product, tiling)
    if tiling.cache_bytes:
        generator.prefetch_for_finish()
    generator.finish(generator.all_sums())


class _Generator:
    def __init__(self, kernel: Kernel, nest: Nest, product: Product, tiling: Tiling) -> None:
        self.kernel, self.b, self.product, self.tiling = kernel, kernel.b, product, tiling
        self.tile = tile = tiling.tile(product)
        self.height, self.width = count_of(product.rows), count_of(product.columns)
        self.band, self.panel, self.lane = formulas.fresh_indices(
            [
                sizes.ceiling(self.height, tile.rows * tiling.row_groups),
                sizes.ceiling(self.width, tile.panel),
                tile.lanes,
            ]
        )
        # A core keeps all of a small right side in its cache, and one panel of a large one.
        right_bytes = typical(self.width * count_of(product.sum.indices)) * product.sum.type.size
        self.keeps_panel = right_bytes > tiling.cache_bytes > 0
        outer = [*product.batch, *((self.panel, self.band) if self.keeps_panel else (self.band, self.panel))]
        block, number = kernel.start(count_of(outer), (tile.lanes, tiling.row_groups, 1))
        places = {index: kernel.dim(dim, {block: number}) for index, dim in spread(outer, block.dim).items()}
        self.scope = Scope(kernel, {**places, self.lane: self.b(gpu.ThreadId, axis=0)})
        self.first_row = self.scope.dim(self.band.dim * tile.rows * tiling.row_groups)
        if tiling.row_groups > 1:
            self.first_row = kernel.add(
                self.first_row, kernel.multiply(self.b(gpu.ThreadId, axis=1), kernel.size(tile.rows))
            )
            kernel.leave_unless_below(self.first_row, self.height)
        # What is left to do with a sum.
        self.row, self.down, self.step = formulas.fresh_indices([self.height, tile.rows, tile.columns])
        self.total = unknown(product.sum.type)
        place = spread(product.rows, self.row.dim) | spread(product.columns, self.column(self.step.dim))
        self.rest = nest.changed(lambda one: formulas.replace_parts(one, {product.sum: self.total})).over([], place)

    def column(self, step: Dim) -> Dim:
        return self.panel.dim * self.tile.panel + step * self.tile.lanes + self.lane.dim

    def all_sums(self) -> Sequence[Value]:
        """A decoder's step has one row, of which a whole tile would make a core work out several copies."""
        b, rows, open_sizes = self.b, self.tile.rows, sizes.variables_in(self.height)
        may_be_one = 0 < len(open_sizes) <= 2 and typical(self.height, 1) == 1
        if not self.tiling.cache_bytes or not may_be_one or rows == 1:
            return self.sums(rows)
        unused = [b.constant(self.product.sum.type, 0)] * ((rows - 1) * self.tile.columns)
        are_several = b.compare("sgt", self.kernel.size(self.height), 1)
        return b.choose(are_several, lambda: self.sums(rows), lambda: [*self.sums(1), *unused], likely=True)

    def sums(self, count: int) -> Sequence[Value]:
        """Row by row. A tile that hangs over the edge repeats the last row or column."""
        b, kernel, product = self.b, self.kernel, self.product
        rows = formulas.fresh_indices([self.height] * count)
        places = [kernel.add(self.first_row, kernel.size(n)) for n in range(len(rows))]
        if self.height % self.tile.rows != 0:
            places[1:] = [b(arith.SMin, place, kernel.size(self.height - 1)) for place in places[1:]]
        summed, values = merged_indices(product.sum.indices, [product.left, product.right])
        left, right = (formulas.substitute(side, values) for side in (product.left, product.right))
        lefts = [formulas.substitute(left, spread(product.rows, row.dim)) for row in rows]
        rights = [self.at_column(right, self.column(step)) for step in range(self.tile.columns)]

        def turn(scope: Scope, sums: Sequence[Value]) -> list[Value]:
            if count > 1:  # one row goes straight through the weights, which the hardware follows
                self.prefetch_next_panel(scope, summed, rights[0])
            scope.prepare(rights)
            terms = zip(sums, pairs(lefts, rights), strict=True)
            return [self.add_term(total, scope.value(x), scope.value(y)) for total, (x, y) in terms]

        zeros = [b.constant(product.sum.type, 0)] * (len(lefts) * len(rights))
        return self.scope.within(dict(zip(rows, places, strict=True))).repeat(summed, lefts + rights, zeros, turn)

    def add_term(self, total: Value, left: Value, right: Value) -> Value:
        if not self.product.is_packed:
            return self.scope.multiply_add(total, left, right)
        scope = self.scope.within({})
        scope.values.update({self.product.left: left, self.product.right: right})
        return self.b(arith.Add, total, scope.value(self.product.sum.body))

    def at_column(self, formula: Formula, column: Dim) -> Formula:
        """Only what is packed can be read past the last column."""
        exact, clamped = (spread(self.product.columns, dim) for dim in (column, sizes.minimum(column, self.width - 1)))
        changes: dict[Formula, Formula] = {}
        for one in formula.elements():
            read = formulas.substitute(one, exact)
            assert isinstance(read, Element)
            is_inside = not read.parts and all(map(sizes.is_within, read.dims, type_of(one.tensor).shape))
            changes[one] = read if is_inside else formulas.substitute(one, clamped)
        return formulas.substitute(formulas.replace_parts(formula, changes), clamped)

    def prefetch_next_panel(self, scope: Scope, summed: Sequence[Variable], right: Formula) -> None:
        """Weights come from main memory. While a core works through one panel, each tile fetches a part of the next."""
        weights = [one for one in right.elements() if is_constant(one.tensor) and one.free.issuperset(summed)]
        if self.keeps_panel and weights and (step := sizes.stride_along(weights[0].number, self.panel)) is not None:
            size, turns = weights[0].type.size, count_of(summed)
            pace = sizes.minimum(sizes.ceiling(self.tile.panel, count_of([self.band])), _CACHE_LINE // size)
            turn = sizes.linear([index.dim for index in summed], extents_of(summed))
            start = sizes.evaluate(weights[0].number, dict.fromkeys([self.lane, *summed], 0)) + step
            number = start + (self.band.dim * turns + turn) * pace
            address = self.kernel.address(self.kernel.addresses[weights[0].tensor], number, size, scope.indices)
            self.b.op(memory.Prefetch, address)

    def prefetch_for_finish(self) -> None:
        """What the tile will write and add, which then arrives while it sums."""
        large = [one for one in self.rest.elements() if {self.row, self.step} <= one.free and one.is_plain]
        places = [(self.kernel.addresses[one.tensor], type_of(one.tensor), one.at) for one in large]
        with self.each_sum(unrolled=True) as scope:
            for place in [(self.kernel.result, self.rest.type, self.rest.at), *places]:
                self.b.op(memory.Prefetch, scope.address(*place))

    def finish(self, sums: Sequence[Value]) -> None:
        """The sums go through memory, so that the code after them is there only once."""
        b, rest, type = self.b, self.rest, self.product.sum.type
        kept = b.local(len(sums) * type.size, type.size)
        for position, value in enumerate(sums):
            b.store(b.offset(kept, constant=position * type.size), value)
        with (
            self.each_sum(unrolled=cost_of(rest.value) <= _MAX_UNROLLED_COST) as scope,
            scope.where_below(self.column(self.step.dim), self.width),
        ):
            number = self.down.dim * self.tile.columns + self.step.dim
            scope.values[self.total] = b.load(self.kernel.address(kept, number, type.size, scope.indices), type)
            b.store(scope.address(self.kernel.result, rest.type, rest.at), scope.value(rest.value))

    @contextmanager
    def each_sum(self, unrolled: bool) -> Iterator[Scope]:
        b, kernel = self.b, self.kernel
        rows_left = b(arith.Sub, kernel.size(self.height), self.first_row)
        with (
            b.counting(b(arith.SMin, rows_left, kernel.size(self.tile.rows)), unroll=1) as down,
            b.counting(kernel.size(self.tile.columns), unroll=-1 if unrolled else 1) as across,
        ):
            yield self.scope.within({self.row: kernel.add(self.first_row, down), self.down: down, self.step: across})
