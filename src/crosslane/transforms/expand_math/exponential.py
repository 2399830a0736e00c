"""Exponentials and the hyperbolic functions: `e^x = 2^n e^r`, with r at most half of `log(2)`."""

from __future__ import annotations

from fractions import Fraction

from crosslane.transforms.expand_math import tables
from crosslane.transforms.expand_math.exponents import Whole, nearest_whole, power_of_two, scale, wide_exponent
from crosslane.transforms.expand_math.pairs import Pair, exact_sum, ordered_sum, split
from crosslane.transforms.expand_math.polynomial import odd_series
from crosslane.transforms.expand_math.tables import LN2, LN10
from crosslane.transforms.expand_math.terms import Float, fma


def _reduce(x: Float, step: Fraction, parts: int = 2, added: int = 0) -> tuple[Whole, Float]:
    """n and r such that x is `n * step + r`."""
    # Far past overflow and underflow, since results that only just vanish take Intel's slow path for subnormals.
    limit = float(step) * (2 * x.type.bias - 8)
    rest = x.clamp(-limit, limit)
    n = wide_exponent(rest, 1 / step, added)
    for part in split(step, x.type, parts):
        rest = rest - n.number if part == 1 else fma(n.number, -part, rest)
    return n, rest


def exp(x: Float, parts: int = 2) -> Float:
    n, r = _reduce(x, LN2, parts)
    return scale(fma(tables.EXP(r), r, 1), n)


def exp2(x: Float) -> Float:
    n, r = _reduce(x, Fraction(1), parts=1)
    return scale(fma(tables.EXP2(r), r, 1), n)


def exp10(x: Float, parts: int = 2) -> Float:
    n, r = _reduce(x, LN2 / LN10, parts)
    return scale(fma(tables.EXP10(r), r, 1), n)


def exp_times(x: Pair | Float, factor: Float | None = None) -> Float:
    """`e^x * factor`, which overflows and underflows only if the product does, for a factor of moderate size."""
    n, r = _reduce(x.high if isinstance(x, Pair) else x, LN2)
    if isinstance(x, Pair):
        # The low part is only this large, or NaN, where the high part is out of range.
        r = r + x.low.where(abs(x.low).compare("ugt", 0.25), 0)
    grown = fma(r * r, tables.EXPM1(r), r)
    return scale(grown + 1 if factor is None else fma(factor, grown, factor), n)


def _expm1_parts(x: Float) -> tuple[Float, Float, Float]:
    """n, and an exact head and a small tail whose sum is `e^r - 1`."""
    n = nearest_whole(x, 1 / LN2).number
    high, low = split(LN2, x.type)
    head, correction = fma(n, -high, x), n * -low
    r = head + correction
    return n, head, fma(r * r, tables.EXPM1(r), correction)


def expm1(x: Float) -> Float:
    n, head, tail = _expm1_parts(x.clamp(-50, x.pick(89, 710)))
    # Half the result, since the largest finite ones have an n whose power is infinite.
    power = power_of_two(n - 1)
    base = power - 0.5
    first = fma(power, head, base)
    half = first + fma(power, tail, fma(power, head, base - first))
    return (half + half).where(abs(x) < 2.0**-60, x)


def _hyperbolic_parts(x: Float) -> tuple[Whole, Float, Float, Float]:
    """n - 1, 4^-n, `sinh(r)` and `cosh(r) - 1`, for the magnitude of x."""
    n, r = _reduce(abs(x), LN2, added=-1)
    square = r * r
    ratio = power_of_two((n.number * -2).at_least(-100))
    return n, ratio, odd_series(r, square, tables.SINH), square * tables.COSH(square)


def sinh(x: Float) -> Float:
    n, ratio, odd, even = _hyperbolic_parts(x)
    difference = 1 - ratio
    return scale(difference + fma(odd, ratio, fma(difference, even, odd)), n).with_sign_of(x)


def cosh(x: Float) -> Float:
    n, ratio, odd, even = _hyperbolic_parts(x)
    return scale(1 + (odd + fma(ratio, 1 + (even - odd), even)), n)


def tanh(x: Float) -> Float:
    if not x.is_single:
        n, head, tail = _expm1_parts(2 * abs(x).at_most(20))
        power, grown = power_of_two(n), ordered_sum(head, tail)
        less_one = exact_sum(power, -1) + Pair(power * grown.high, power * grown.low)
        quotient = (less_one / (less_one + 2).normalised()).rounded()
        return quotient.with_sign_of(x).where(abs(x) < 2.0**-30, x)
    # The addition formula, since tanh(n log(2) / 2) is (2^n - 1) / (2^n + 1). One formula serves all x.
    x = x.clamp(-10, 10)
    steps = nearest_whole(x, 2 / LN2, x.type.bias)
    r = fma(steps.number, -LN2 / 2, x)
    rest, power = odd_series(r, r * r, tables.TANH), steps.as_exponent.reinterpret()
    below, above = -(1 - power), power + 1  # a negative zero below keeps the sign of a zero x
    return fma(above, rest, below).over(fma(below, rest, above))
