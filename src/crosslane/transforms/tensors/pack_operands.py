"""Rearrange what a loop reads, where its inner turns would otherwise jump about or test bounds.

The right side of a product goes into panels as wide as a tile, and its left side gets its padding as real zeros. For
weights this is folded, so it happens once.
"""

from __future__ import annotations

from collections.abc import Sequence

from crosslane.abi import sizes
from crosslane.abi.sizes import Dim, Variable
from crosslane.analysis.attention import Attention, attention_in
from crosslane.analysis.nests import Product, count_of, is_constant, product_in, step_along, typical
from crosslane.core.builder import BaseBuilder
from crosslane.core.ir import Module, Value
from crosslane.dialects import formulas
from crosslane.dialects.formulas import Apply, Element, Formula, Nest, type_of
from crosslane.dialects.nests import loops_in, models_in, nest_over, read_nest, replace_loop, write_nest
from crosslane.transforms.tensors.fold_tensors import folded, has_fixed_sizes, remove_unread
from crosslane.transforms.tensors.tilings import DEFAULT_TILING, Tiling

_MANY_COLUMNS = 128
_MAX_UNPACKED_STEP = 512  # elements from one row to the next; a longer step soon maps all rows to one set of the cache


def pack_operands(module: Module, tiling: Tiling = DEFAULT_TILING) -> None:
    for model in models_in(module):
        copies: dict[tuple[Formula, tuple[Dim, ...]], Value] = {}
        for loop in loops_in(model):
            nest = read_nest(loop)
            packer = _Packer(BaseBuilder.before(loop), nest, copies)
            if product := product_in(nest):
                changes = packer.for_product(product, tiling)
            elif attention := attention_in(nest):
                changes = packer.for_attention(attention)
            else:
                changes = packer.for_lanes()
            if changes:
                replace_loop(loop, nest.changed(lambda one, changes=changes: formulas.replace_parts(one, changes)))  # type: ignore[misc]
        remove_unread(model)


class _Packer:
    def __init__(self, b: BaseBuilder, nest: Nest, copies: dict[tuple[Formula, tuple[Dim, ...]], Value]) -> None:
        self.b, self.nest, self.copies = b, nest, copies

    def for_product(self, product: Product, tiling: Tiling) -> dict[Formula, Formula]:
        changes: dict[Formula, Formula] = {}
        summed, panel = frozenset(product.sum.indices), tiling.tile(product).panel
        for one in product.left.elements():
            if any(not call.variables.isdisjoint(summed) for call in sizes.calls_in(one.number)):
                indices = [index for index in (*self.nest.indices, *product.sum.indices) if index in one.free]
                changes[one] = formulas.element(self.copy(indices, one), [index.dim for index in indices])
            elif not one.parts and (whole := _around(one, product)) is not one and not is_constant(one.tensor):
                changes[whole] = self.with_padding(one, whole)
            elif one.padded and not one.parts:
                changes[one] = self.with_padding(one, one)
        for one in product.right.elements():
            if one.free & summed and one.free & set(product.columns) and not _is_as_good_as_packed(one, product, panel):
                changes[one] = self.in_panels(one, product, panel)
        return changes

    def for_attention(self, attention: Attention) -> dict[Formula, Formula]:
        """A mask gets its queries last. It stands in the greatest score too, under another name for the key."""
        changes: dict[Formula, Formula] = {}
        for one in attention.total.elements():
            keys = [index for index in one.free if index not in self.nest.indices]
            is_mask = keys and one.free.isdisjoint(attention.dot.indices)
            if is_mask and any(step_along(one, index) > 1 for index in attention.queries[-1:]):
                indices = [index for index in (*attention.batch, *keys, *attention.queries) if index in one.free]
                changes[one] = formulas.element(self.copy(indices, one), [index.dim for index in indices])
        return changes

    def for_lanes(self) -> dict[Formula, Formula]:
        """Constants get the axis last along which neighbouring threads lie."""
        changes: dict[Formula, Formula] = {}
        last = [index for index in self.nest.indices if index.extent != 1][-1:]
        for one in self.nest.elements() if last else ():
            is_matrix_by_vector = (
                self.nest.value.height
                and any(step_along(one, k) == 1 for k in one.free - set(self.nest.indices))
                and not any(
                    step_along(other, last[0]) == 1 for other in self.nest.elements() if not is_constant(other.tensor)
                )
            )
            if is_constant(one.tensor) and one.is_plain and step_along(one, last[0]) > 1 and not is_matrix_by_vector:
                axes = sorted(range(len(one.at)), key=lambda axis: last[0] in sizes.indices_in(one.dims[axis]))
                own = formulas.fresh_indices(type_of(one.tensor).shape)
                copy = self.copy([own[axis] for axis in axes], formulas.element(one.tensor, [i.dim for i in own]))
                changes[one] = formulas.element(copy, [one.at[axis] for axis in axes])
        return changes

    def with_padding(self, one: Element, whole: Formula) -> Formula:
        """`whole`, a function of the element, for all that the tensor and its padding hold."""
        spans = [
            sizes.bounds(dim) if axis in one.padded else (0, extent - 1)
            for axis, (dim, extent) in enumerate(zip(one.dims, type_of(one.tensor).shape, strict=True))
        ]
        if not all(spans):
            return whole
        starts = [span[0] for span in spans if span]
        indices = formulas.fresh_indices(span[1] - span[0] + 1 for span in spans if span)
        source = formulas.element(
            one.tensor, [i.dim + start for i, start in zip(indices, starts, strict=True)], one.padded
        )
        return formulas.element(
            self.copy(indices, formulas.replace_parts(whole, {one: source})),
            [dim - at for dim, at in zip(one.dims, starts, strict=True)],
        )

    def in_panels(self, one: Element, product: Product, width: int) -> Formula:
        """The last panel is filled up with the last column."""
        extents, count = formulas.extents_of(product.columns), count_of(product.columns)
        panel, column = formulas.fresh_indices([sizes.ceiling(count, width), width])
        place = sizes.coordinates_of(sizes.minimum(panel.dim * width + column.dim, count - 1), extents)
        source = formulas.substitute(one, dict(zip(product.columns, place, strict=True)))
        batch, summed = (
            [index for index in indices if index in one.free] for indices in (product.batch, product.sum.indices)
        )
        number = sizes.linear([index.dim for index in product.columns], extents)
        at = [*(index.dim for index in batch), number // width, *(index.dim for index in summed), number % width]
        return formulas.element(self.copy([*batch, panel, *summed, column], source), at)

    def copy(self, indices: Sequence[Variable], value: Formula) -> Value:
        """Loops that want the same one share it."""
        named = [Variable(f"i{n}", index.extent) for n, index in enumerate(indices)]
        value = formulas.substitute(value, {old: new.dim for old, new in zip(indices, named, strict=True)})
        nest = nest_over(named, value, self.nest.label)
        if (key := (value, nest.extents)) not in self.copies:
            is_weights = isinstance(value, Element) and is_constant(value.tensor) and not value.parts
            self.copies[key] = (folded if is_weights and has_fixed_sizes(nest) else write_nest)(self.b, nest)
        return self.copies[key]


def _is_as_good_as_packed(one: Element, product: Product, panel: int) -> bool:
    if is_constant(one.tensor) or not one.is_plain or step_along(one, product.columns[-1]) != 1:
        return False
    is_near = step_along(one, product.sum.indices[-1]) <= _MAX_UNPACKED_STEP and count_of(product.columns) % panel == 0
    return is_near or typical(count_of(product.rows)) == 1


def _around(one: Element, product: Product) -> Formula:
    """The whole left side, if it is a conversion of the element that each of many columns would repeat."""
    others = [part for part in product.left.walk() if part.free and part is not one and not isinstance(part, Apply)]
    uses_all = typical(count_of(one.free)) >= typical(sizes.product(type_of(one.tensor).shape))
    return product.left if not others and uses_all and typical(count_of(product.columns)) >= _MANY_COLUMNS else one
