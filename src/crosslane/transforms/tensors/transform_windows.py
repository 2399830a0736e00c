"""Winograd's F(2x2, 3x3): a convolution by 3 x 3 weights takes 16 products for four results, in place of 36.

Along one axis, the numbers d0 to d3 and the weights g0 to g2 give

    m0 = (d0 - d2) g0                  m1 = (d1 + d2) (g0 + g1 + g2) / 2
    m3 = (d1 - d3) g2                  m2 = (d1 - d2) (g1 - g0 - g2) / 2

and the results are m0 + m1 + m2 and m1 - m2 - m3. Each depends only on its own window, so a NaN spreads no farther than
it did. An infinity may become one. Larger tiles would save more, but lose that, and a digit or two.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from crosslane.abi import sizes
from crosslane.abi.sizes import Dim, Variable
from crosslane.analysis.nests import Product, count_of, is_constant, product_in, typical
from crosslane.core.builder import BaseBuilder
from crosslane.core.ir import Module, Value
from crosslane.core.types import F32
from crosslane.dialects import arith, formulas, tensor
from crosslane.dialects.formulas import Formula, Position, apply
from crosslane.dialects.nests import loops_in, models_in, nest_over, read_nest, replace_loop, write_nest
from crosslane.transforms.tensors.fold_tensors import folded, has_fixed_sizes, remove_unread
from crosslane.transforms.tensors.tilings import DEFAULT_TILING, Tiling

_FACTORS = np.array([[1, 0, 0], [0.5, 0.5, 0.5], [-0.5, 0.5, -0.5], [0, 0, 1]], np.float32)  # of each g in each m
_TAPS, _TERMS = 3, 4
# Below these, moving the tiles or the larger weights through memory takes as long as the products that are saved.
_LEAST_CHANNELS = 64
_LEAST_TILES = 32


class _Axis(NamedTuple):
    """The left side depends on `position + tap` alone. Two positions make a `tile`, which has four of `term`."""

    position: Variable
    tap: Variable
    tile: Variable
    term: Variable


def transform_windows(module: Module, tiling: Tiling = DEFAULT_TILING) -> None:
    """For processors with a cache only: on a GPU the gain has not been measured."""
    for model in models_in(module) if tiling.cache_bytes else ():
        for loop in loops_in(model):
            product = product_in(nest := read_nest(loop))
            if product and _gains(product, axes := _axes_of(product)):
                total = _transformed(BaseBuilder.before(loop), product, axes, nest.label)
                replace_loop(loop, nest.changed(partial(formulas.replace_parts, changes={product.sum: total})))
        remove_unread(model)


def _axes_of(product: Product) -> list[_Axis]:
    return [
        _Axis(position, tap, *formulas.fresh_indices([sizes.ceiling(count_of([position]), 2), _TERMS]))
        for tap in product.sum.indices
        if tap.extent == _TAPS
        for position in product.rows
        if _depends_on_sum(product.left, position, tap)
    ]


def _depends_on_sum(formula: Formula, position: Variable, tap: Variable) -> bool:
    (place,) = formulas.fresh_indices([count_of([position]) + _TAPS - 1])
    along = formulas.substitute(formula, {position: place.dim, tap: 0})
    return formulas.substitute(along, {place: position.dim + tap.dim}) is formula


def _gains(product: Product, axes: Sequence[_Axis]) -> bool:
    if product.sum.type is not F32 or [len(axes), *(len({axis[n] for axis in axes}) for n in (0, 1))] != [2, 2, 2]:
        return False
    weights = nest_over([*product.batch, *product.columns, *product.sum.indices], product.right, "")
    channels = min(typical(count_of(product.sum.indices)) // _TAPS**2, typical(count_of(product.columns)))
    is_large = channels >= _LEAST_CHANNELS and typical(count_of(axis.tile for axis in axes)) >= _LEAST_TILES
    return is_large and all(map(is_constant, weights.tensors())) and has_fixed_sizes(weights)


def _transformed(b: BaseBuilder, product: Product, axes: Sequence[_Axis], label: str) -> Formula:
    def stored(indices: Sequence[Variable], value: Formula, write: Callable[..., Value] = write_nest) -> Formula:
        return formulas.element(write(b, nest_over(indices, value, label)), [index.dim for index in indices])

    taps, terms, tiles = ([getattr(axis, name) for axis in axes] for name in ("tap", "term", "tile"))
    channels = formulas.fresh_indices(count_of([index]) for index in product.sum.indices if index not in taps)
    renamed = dict(zip((one for one in product.sum.indices if one not in taps), (c.dim for c in channels), strict=True))
    left, right = (formulas.substitute(side, renamed) for side in (product.left, product.right))
    rows = [*(index for index in product.rows if all(index != axis.position for axis in axes)), *tiles]
    factors = b(tensor.Constant, type=formulas.tensor_of(F32, _FACTORS.shape), contents=tensor.Contents(_FACTORS.copy))
    for axis in axes:
        left = _differences(left, axis)
        right = apply(arith.FMul, right, formulas.element(factors, [axis.term.dim, axis.tap.dim]))
    left = stored([*product.batch, *rows, *terms, *channels], left)
    right = stored(
        [*product.batch, *channels, *terms, *product.columns], formulas.reduction("fadd", taps, right), folded
    )
    total = formulas.reduction("fadd", channels, apply(arith.FMul, left, right))
    total = stored([*product.batch, *terms, *rows, *product.columns], total)
    for axis in axes:
        total = _results(total, axis)
    return total


def _differences(number: Formula, axis: _Axis) -> Formula:
    """The factor of `m` that comes from the numbers. Past the last, which is repeated, it reaches no result."""
    term, last = axis.term.dim, count_of([axis.position]) + 1
    first, second = (
        formulas.substitute(number, {axis.position: sizes.minimum(2 * axis.tile.dim + step, last), axis.tap: 0})
        for step in (sizes.minimum(term, 1), sizes.maximum(term, 2))
    )
    return _plus_or_minus(first, second, term - 1)


def _results(product: Formula, axis: _Axis) -> Formula:
    tile, parity = axis.position.dim // 2, axis.position.dim % 2
    first, *others = (formulas.substitute(product, {axis.tile: tile, axis.term: parity + n}) for n in range(_TAPS))
    return _plus_or_minus(first, apply(arith.FAdd, *others), parity)


def _plus_or_minus(a: Formula, b: Formula, zero_for_plus: Dim) -> Formula:
    is_plus = apply(arith.ICompare, Position(zero_for_plus), Position(0), predicate="eq")
    sign = apply(arith.Select, is_plus, formulas.constant(F32, 1), formulas.constant(F32, -1))
    return apply(arith.FAdd, a, apply(arith.FMul, sign, b, contract=True), contract=True)
