"""Where both sides of an integer product fit in 16 bits, as quantised ones do, put two terms into each word.

A processor multiplies and adds such pairs in one instruction, and the weights take half the memory.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from crosslane.abi import sizes
from crosslane.abi.sizes import Variable
from crosslane.analysis.nests import Product, count_of, product_in, typical
from crosslane.core.builder import BaseBuilder
from crosslane.core.ir import Module
from crosslane.core.types import I32
from crosslane.dialects import arith, formulas, tensor
from crosslane.dialects.formulas import Apply, Element, Formula, Position, apply, type_of
from crosslane.dialects.nests import loops_in, models_in, nest_over, read_nest, replace_loop, write_nest
from crosslane.transforms.tensors.fold_tensors import folded, is_foldable, remove_unread
from crosslane.transforms.tensors.tilings import DEFAULT_TILING, Tiling

_HALF = 16
_MAX_DEPTH = 12  # of the operations that are looked through for a bound


def pair_factors(module: Module, tiling: Tiling = DEFAULT_TILING) -> None:
    for model in models_in(module) if tiling.multiplies_pairs else ():
        for loop in loops_in(model):
            product = product_in(nest := read_nest(loop))
            if product and product.sum.type is I32 and not product.is_paired and all(map(_fits, _sides(product))):
                total = _in_pairs(BaseBuilder.before(loop), product, nest.label)
                replace_loop(loop, nest.changed(partial(formulas.replace_parts, changes={product.sum: total})))
        remove_unread(model)


def _sides(product: Product) -> tuple[Formula, Formula]:
    return product.left, product.right


def _fits(number: Formula) -> bool:
    return _magnitude(number, _MAX_DEPTH) < 1 << (_HALF - 1)


def _magnitude(number: Formula, depth: int) -> int:
    """What the absolute value of an `i32` does not pass."""
    match number if depth else None:
        case Apply(kind=arith.Constant, attributes=attributes):
            bits = dict(attributes).get("bits", 0)
            return int(min(bits, (1 << I32.width) - bits))
        case Apply(kind=arith.SignExtend | arith.ZeroExtend, operands=(narrow,)):
            return 1 << narrow.type.width
        case Apply(kind=arith.Add | arith.Sub, operands=operands):
            return sum(_magnitude(operand, depth - 1) for operand in operands)
        case Apply(kind=arith.Select, operands=(_, *choices)):
            return max(_magnitude(choice, depth - 1) for choice in choices)
        case Element(tensor=read) if isinstance(read.op, tensor.Constant):
            elements = read.op.contents.load().view("int32")
            return max(int(elements.max()), -int(elements.min()))
        case Element(tensor=read) if isinstance(read.op, tensor.Loop) and not (nest := read_nest(read.op)).combine:
            if not nest.updated:
                return _magnitude(nest.value, depth - 1)
    return 1 << I32.width


def _in_pairs(b: BaseBuilder, product: Product, label: str) -> Formula:
    old = product.sum.indices
    along = max(old, key=lambda index: typical(count_of([index])))
    (pair,) = formulas.fresh_indices([sizes.ceiling(count_of([along]), 2)])
    summed = [pair if index == along else index for index in old]
    indices = [*product.batch, *product.rows, *product.columns, *summed]
    left, right = (_stored(b, side, indices, along, pair, label) for side in _sides(product))
    return formulas.reduction("add", summed, formulas.pair_product(left, right))


def _stored(
    b: BaseBuilder, side: Formula, indices: Sequence[Variable], along: Variable, pair: Variable, label: str
) -> Formula:
    """The side's words. An element keeps its coordinates where it can, so that windows are not spelt out."""
    own = [index for index in indices if index in side.free or index == pair]
    at, padded = [index.dim for index in own], tuple[int, ...]()
    if isinstance(side, Element) and not side.parts:
        axes = [axis for axis, dim in enumerate(side.dims) if along in sizes.indices_in(dim)]
        if [(side.at[axis], type_of(side.tensor).shape[axis]) for axis in axes] == [(along.dim, along.extent)]:
            own, at, padded = formulas.fresh_indices(type_of(side.tensor).shape), side.dims, side.padded
            own[axes[0]], at[axes[0]] = pair, pair.dim
            side = formulas.element(side.tensor, [(along if index == pair else index).dim for index in own])
    nest = nest_over(own, _word(side, along, pair), label)
    return formulas.element((folded if is_foldable(nest) else write_nest)(b, nest), at, padded)


def _word(side: Formula, along: Variable, pair: Variable) -> Formula:
    count, second = count_of([along]), 2 * pair.dim + 1
    low, high = (formulas.substitute(side, {along: dim}) for dim in (second - 1, sizes.minimum(second, count - 1)))
    if not sizes.is_within(second, count):
        is_inside = apply(arith.ICompare, Position(second), Position(count), predicate="slt")
        high = apply(arith.Select, is_inside, high, formulas.constant(I32, 0))
    low = apply(arith.And, low, formulas.constant(I32, (1 << _HALF) - 1))
    return apply(arith.Or, low, apply(arith.Shl, high, formulas.constant(I32, _HALF)))
