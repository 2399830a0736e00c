"""Taking floats apart into significand and exponent, and putting them together.

None of this converts between floats and 64-bit integers or shifts those with their sign, which AVX2 cannot do.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from crosslane.dialects import arith
from crosslane.transforms.expand_math.terms import Condition, Float, Int, fma, rarely


class Whole(NamedTuple):
    """A whole number, both as a float and, with some offset, in the low bits of another."""

    number: Float
    carrier: Float

    @property
    def as_exponent(self) -> Int:
        return self.carrier.bits << self.carrier.type.fraction_bits


def nearest_whole(x: Float, factor: float | Fraction = 1, offset: int = 0) -> Whole:
    """`x * factor`, rounded by adding a number so large that its last place is 1."""
    shifter = (3 << x.type.fraction_bits - 1) + offset
    carrier = x + shifter if factor == 1 else fma(x, factor, shifter)
    return Whole(carrier - shifter, carrier)


def power_of_two(n: Float) -> Float:
    """For a whole n whose power is a normal number."""
    shifter = (3 << n.type.fraction_bits - 1) + n.type.bias
    return ((n + shifter).bits << n.type.fraction_bits).reinterpret()


def wide_exponent(x: Float, factor: float | Fraction = 1, added: int = 0) -> Whole:
    """`nearest_whole` for `scale`, which will then scale by `added` more."""
    return nearest_whole(x, factor, 2 * x.type.bias + added)


def scale(x: Float, n: Whole) -> Float:
    """`x * 2^n` in two steps, for an x near 1: n may have twice the normal range, and the result rounds once."""
    first = (n.carrier.bits << x.type.fraction_bits - 1) & x.type.infinity
    return x * first.reinterpret() * (n.as_exponent - first).reinterpret()


def least_normal(x: Float) -> float:
    return math.ldexp(1, 1 - x.type.bias)


def is_unusual(x: Float) -> Condition:
    """Anything but a positive normal number."""
    return x.bits.outside(1 << x.type.fraction_bits, x.type.infinity - 1)


def _around_one(x: Float) -> tuple[Float, Float]:
    type, places = x.type, x.type.fraction_bits
    least, bits = type.encode(math.sqrt(0.5)), x.bits
    if x.is_single:
        moved = bits - least
        exponent = moved.apply(arith.AShr, places, in_range=True).to_float(type)
    else:
        moved = bits + (type.encode(1) - least)
        exponent = (moved >> places | type.encode(1 << places)).reinterpret() - ((1 << places) + type.bias)
    return ((moved & (1 << places) - 1) + least).reinterpret(), exponent


def around_one(x: Float, unusual: Condition | None = None, signed: bool = False) -> tuple[Float, Float]:
    """m in [sqrt(1/2), sqrt(2)) and a whole e, such that x is `m * 2^e`.

    Where x is zero, infinite, negative or NaN, m is finite and e is `log(x)`. A `signed` x counts as its magnitude.
    """

    def careful() -> tuple[Float, Float]:
        size = abs(x) if signed else x
        is_small, places = size < 1, x.type.fraction_bits
        significand, exponent = _around_one(size.where(is_small, size * (1 << places)))
        exponent = exponent.where(is_small, exponent - places).where(size.compare("ueq", math.inf), size)
        return significand, exponent.where(size.equals(0), -math.inf).where(size < 0, math.nan)

    return rarely(is_unusual(x) if unusual is None else unusual, careful, _around_one(x))


def frexp(x: Float) -> tuple[Float, Int]:
    type, places = x.type, x.type.fraction_bits
    is_small = abs(x) < least_normal(x)
    bits = x.where(is_small, x * (1 << places)).bits
    exponent = ((bits & type.infinity) >> places).resize(32) - (type.bias - 1)
    fraction = (bits & ~type.infinity | type.encode(0.5)).reinterpret()
    stays = x.equals(0) | abs(x).compare("ueq", math.inf)
    return fraction.where(stays, x), exponent.where(is_small, exponent - places).where(stays, 0)


def ldexp(x: Float, n: Int) -> Float:
    type, bias = x.type, x.type.bias
    if n.value.constant is not None and abs(known := n.value.type.signed(n.value.constant)) < bias:
        return x * math.ldexp(1, known)
    n = (n.clamp(-4 * bias, 4 * bias) if n.value.type.width > 32 else n).resize(32)

    def far() -> Float:
        fraction, exponent = frexp(x)
        total = (exponent + n.clamp(-4 * bias, 4 * bias)).clamp(4 - 2 * bias, 2 * bias)
        return scale(fraction, wide_exponent(total.to_float(type)))

    power = ((n + bias).resize(type.width) << type.fraction_bits).reinterpret()
    return rarely(n.outside(1 - bias, bias), far, x * power)
