"""Integer products whose sides are stored with several terms to a word."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce

from crosslane.abi import sizes
from crosslane.abi.sizes import Dim, Variable
from crosslane.analysis.nests import Product, count_of, product_in, typical
from crosslane.core.builder import BaseBuilder
from crosslane.core.ir import Value
from crosslane.core.types import I32
from crosslane.dialects import arith, formulas, tensor
from crosslane.dialects.formulas import Apply, Element, Formula, Packing, Position, apply, type_of
from crosslane.dialects.nests import loops_in, nest_over, read_nest, replace_loop, write_nest
from crosslane.transforms.tensors.fold_tensors import folded, is_foldable, remove_unread

_MAX_DEPTH = 12  # of the operations that are looked through for bounds
ZERO = formulas.constant(I32, 0)
Stored = dict[tuple[Formula, tuple[Dim, ...]], Value]


def change_integer_products(model: tensor.Model, change: Callable[[Words], Formula | None]) -> None:
    """`change` gives what takes the place of a product's sum, if anything does."""
    stored: Stored = {}
    for loop in loops_in(model):
        product = product_in(nest := read_nest(loop))
        if not product or product.sum.type is not I32 or product.is_packed:
            continue
        if total := change(Words(BaseBuilder.before(loop), product, nest.label, stored)):
            replace_loop(loop, nest.changed(partial(formulas.replace_parts, changes={product.sum: total})))
    remove_unread(model)


def bounds_of(number: Formula, depth: int = _MAX_DEPTH) -> tuple[int, int]:
    """The least and the greatest that an `i32` can be."""
    low, high = widest = -1 << I32.width - 1, (1 << I32.width - 1) - 1
    match number if depth else None:
        case Apply(kind=arith.Constant, attributes=attributes):
            low = high = I32.signed(dict(attributes).get("bits", 0))
        case Apply(kind=arith.SignExtend | arith.ZeroExtend as kind, operands=(narrow,)):
            low = -1 << narrow.type.width - 1 if kind is arith.SignExtend else 0
            high = low + (1 << narrow.type.width) - 1
        case Apply(kind=arith.Add | arith.Sub as kind, operands=operands):
            (a, b), (c, d) = (bounds_of(operand, depth - 1) for operand in operands)
            low, high = (a + c, b + d) if kind is arith.Add else (a - d, b - c)
        case Apply(kind=arith.Select, operands=(_, *choices)):
            (a, b), (c, d) = (bounds_of(choice, depth - 1) for choice in choices)
            low, high = min(a, c), max(b, d)
        case Element(tensor=read) if isinstance(read.op, tensor.Constant):
            elements = read.op.contents.load().view("int32")
            low, high = int(elements.min()), int(elements.max())
        case Element(tensor=read) if isinstance(read.op, tensor.Loop) and not (nest := read_nest(read.op)).combine:
            low, high = widest if nest.updated else bounds_of(nest.value, depth - 1)
    if isinstance(number, Element) and number.padded:
        low, high = min(low, 0), max(high, 0)
    return (low, high) if widest[0] <= low and high <= widest[1] else widest


class Words:
    """Writes the loops that one product needs before it."""

    def __init__(self, b: BaseBuilder, product: Product, label: str, stored: Stored) -> None:
        self.b, self.product, self.label, self._stored = b, product, label, stored
        self.indices = [*product.batch, *product.rows, *product.columns]

    def sum(self, packing: Packing, offsets: Sequence[Formula] = (ZERO, ZERO)) -> Formula:
        """Of the products of the two sides, each less its offset. Those must fit the packing's parts."""
        product, count = self.product, I32.width // packing.width
        along = max(product.sum.indices, key=lambda index: typical(count_of([index])))
        (group,) = formulas.fresh_indices([sizes.ceiling(count_of([along]), count)])
        summed = [group if index == along else index for index in product.sum.indices]
        words = []
        for side, offset in zip((product.left, product.right), offsets, strict=True):
            own = [index for index in (*self.indices, *summed) if index in side.free or index == group]
            at, padded = [index.dim for index in own], tuple[int, ...]()
            # An element keeps its coordinates where it can, so that windows are not spelt out.
            if isinstance(side, Element) and not side.parts and not offset.free and (offset is ZERO or side.is_plain):
                shape = type_of(side.tensor).shape
                axes = [axis for axis, dim in enumerate(side.dims) if along in sizes.indices_in(dim)]
                if [(side.at[axis], shape[axis]) for axis in axes] == [(along.dim, along.extent)]:
                    own, at, padded = formulas.fresh_indices(shape), side.dims, side.padded
                    own[axes[0]], at[axes[0]] = group, group.dim
                    side = formulas.element(side.tensor, [(along if index == group else index).dim for index in own])
            word = _word(side if offset is ZERO else apply(arith.Sub, side, offset), along, group, packing.width)
            words.append(formulas.element(self._tensor(own, word), at, padded))
        return formulas.reduction("add", summed, formulas.word_product(packing, *words))

    def stored(self, value: Formula) -> Formula:
        """Worked out once for each point of the product's indices that it depends on."""
        own = [index for index in self.indices if index in value.free]
        return formulas.element(self._tensor(own, value), [index.dim for index in own])

    def _tensor(self, indices: Sequence[Variable], value: Formula) -> Value:
        """Products that want the same one share it."""
        named = [Variable(f"i{n}", index.extent) for n, index in enumerate(indices)]
        value = formulas.substitute(value, {old: new.dim for old, new in zip(indices, named, strict=True)})
        nest = nest_over(named, value, self.label)
        if (key := (value, nest.extents)) not in self._stored:
            self._stored[key] = (folded if is_foldable(nest) else write_nest)(self.b, nest)
        return self._stored[key]


def _word(side: Formula, along: Variable, group: Variable, width: int) -> Formula:
    """Past the end of `along` its parts are zero."""
    extent, count, parts = count_of([along]), I32.width // width, []
    for number in range(count):
        place = count * group.dim + number
        part = formulas.substitute(side, {along: sizes.minimum(place, extent - 1) if number else place})
        if number and not sizes.is_within(place, extent):
            is_inside = apply(arith.ICompare, Position(place), Position(extent), predicate="slt")
            part = apply(arith.Select, is_inside, part, ZERO)
        if number < count - 1:
            part = apply(arith.And, part, formulas.constant(I32, (1 << width) - 1))
        parts.append(apply(arith.Shl, part, formulas.constant(I32, number * width)) if number else part)
    return reduce(partial(apply, arith.Or), parts)
