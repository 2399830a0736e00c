"""Where each side of an integer product is a byte plus an offset, put four terms into each word.

A quantised number less its zero point takes nine bits, so the offsets are left out of the sum and made up for after it.
With `x = p + a` and `y = q + b`, over `n` terms,

    Σ x y = Σ p q + a Σ y + b Σ x - n a b

which is exact, also where the sums wrap. For weights `Σ y` is folded, and `b` is mostly zero.
"""

from __future__ import annotations

from functools import partial

from crosslane.analysis.nests import count_of
from crosslane.core.ir import Module
from crosslane.core.types import I32
from crosslane.dialects import arith, formulas, tensor
from crosslane.dialects.formulas import Apply, Element, Formula, Nest, Packing, Position, apply
from crosslane.dialects.nests import models_in, read_nest
from crosslane.transforms.tensors.tilings import DEFAULT_TILING, Tiling
from crosslane.transforms.tensors.words import ZERO, Words, bounds_of, change_integer_products

_SPAN, _LEAST_SIGNED = 255, -128


def group_bytes(module: Module, tiling: Tiling = DEFAULT_TILING) -> None:
    if tiling.byte_packing:
        for model in models_in(module):
            change_integer_products(model, partial(_in_fours, tiling.byte_packing))


def _in_fours(packing: Packing, words: Words) -> Formula | None:
    product, summed = words.product, words.product.sum.indices
    a = _offset_of(product.left, _LEAST_SIGNED if packing.is_left_signed else 0)
    b = a and _offset_of(product.right, _LEAST_SIGNED)
    if not a or not b or not (a.free | b.free).isdisjoint(summed):
        return None
    a, b = (words.stored(offset) if offset.parts else offset for offset in (a, b))
    total = words.sum(packing, (a, b))
    for offset, other in ((a, product.right), (b, product.left)):
        if offset is not ZERO:
            sums = words.stored(formulas.reduction("add", summed, other))
            total = apply(arith.Add, total, apply(arith.Mul, offset, sums))
    if ZERO not in (a, b):
        total = apply(arith.Sub, total, apply(arith.Mul, apply(arith.Mul, Position(count_of(summed)), a), b))
    return total


def _offset_of(side: Formula, least: int) -> Formula | None:
    """What leaves a byte from `least` up when it is taken from the side."""
    offset = _constant_offset(side, least)
    if isinstance(side, Element) and side.padded:
        return offset if offset is ZERO else None  # a word of padding is zero
    if not offset and (parts := _as_difference(side)) and (offset := _constant_offset(parts[0], least)):
        return apply(arith.Sub, offset, parts[1])
    return offset


def _as_difference(side: Formula) -> tuple[Formula, Formula] | None:
    """A number, of which only the bounds hold here, and the zero point that the side's loop takes from it."""
    if not isinstance(side, Element) or not side.is_plain or not isinstance(loop := side.tensor.op, tensor.Loop):
        return None
    match nest := read_nest(loop):
        case Nest(value=Apply(kind=arith.Sub, operands=(number, zero_point)), combine="", updated=None):
            if not zero_point.height and (nest.is_direct or not zero_point.free):
                return number, formulas.substitute(zero_point, dict(zip(nest.indices, side.dims, strict=False)))
    return None


def _constant_offset(number: Formula, least: int) -> Formula | None:
    low, high = bounds_of(number)
    if high - low > _SPAN:
        return None
    return ZERO if least <= low and high <= least + _SPAN else formulas.constant(I32, low - least)
