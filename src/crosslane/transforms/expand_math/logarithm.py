"""Logarithms and the inverse hyperbolic functions: `log(2^e m) = e log(2) + log(m)`, with m near 1."""

from __future__ import annotations

import math
from fractions import Fraction

from crosslane.transforms.expand_math import tables
from crosslane.transforms.expand_math.exponents import around_one
from crosslane.transforms.expand_math.pairs import Pair, exact_product, exact_sum, ordered_sum, split
from crosslane.transforms.expand_math.polynomial import Polynomial
from crosslane.transforms.expand_math.tables import LN2, LN10
from crosslane.transforms.expand_math.terms import Float, fma


def log(x: Float, added: Float | None = None) -> Float:
    """`added` is a small term that joins the sum before it is rounded."""
    m, e = around_one(x)
    f = m - 1
    if x.is_single and added is None:
        # As a float, log(2) happens to be accurate to a thirtieth of its last place.
        return fma(e, LN2, fma(f * f, tables.LOG(f), f))
    high, low = split(LN2, x.type, same_sign=True)  # so that an infinite e stays infinite
    small = e * low if added is None else fma(e, low, added)
    return fma(e, high, f + fma(f * f, tables.LOG(f), small))


def _log_of_significand(m: Float, log_base: Fraction, rest: Polynomial) -> tuple[Float, Float, float]:
    f = m - 1
    high, low = split(1 / log_base, m.type)
    return f, f * fma(f, rest(f), low), high


def log2(x: Float) -> Float:
    m, e = around_one(x)
    f, tail, slope = _log_of_significand(m, LN2, tables.LOG2)
    return e + fma(f, slope, tail)


def log10(x: Float) -> Float:
    m, e = around_one(x)
    f, tail, slope = _log_of_significand(m, LN10, tables.LOG10)
    high, low = split(LN2 / LN10, x.type, same_sign=True)
    return fma(e, high, fma(f, slope, fma(e, low, tail)))


def log1p(x: Float) -> Float:
    total = exact_sum(x, 1)
    correction = total.low.over(total.high)  # a huge divisor gives zero, which is near enough
    return log(total.high, correction.where(correction.is_nan(), 0)).with_sign_of(x)


def log_ratio(m: Float) -> Pair:
    """`s = (m - 1) / (m + 1)`, in which `log(m)` is the fast series `2s + 2s^3/3 + ...`."""
    f, reciprocal = m - 1, (m + 1).inverse()
    s = f * reciprocal
    return Pair(s, fma(-s, f, fma(s, -2, f)) * reciprocal)


def precise_log(m: Float, e: Float) -> Pair:
    """The logarithm of what `around_one` took apart, with ten more bits than a float has."""
    s = log_ratio(m)
    square = exact_product(s.high, s.high)
    square = Pair(square.high, fma(s.high + s.high, s.low, square.low))
    high, low = split(Fraction(2, 3), m.type)
    series = ordered_sum(m.like(high), fma(square.high, tables.PRECISE_LOG(square.high), low))
    cubic = s * square * series
    of_m = ordered_sum(s.high + s.high, cubic.high)
    of_e = Pair.constant(m, LN2) * e
    total = ordered_sum(of_e.high, of_m.high)
    return ordered_sum(total.high, total.low + of_e.low + (of_m.low + fma(s.low, 2, cubic.low)))


def _log1p_or_doubled(x: Float, usual: Float) -> Float:
    """`log1p(usual)`, or `log(2x)` where x is so large that the two agree and `usual` may have overflowed."""
    is_large = x > 2.0**60
    result = log1p(usual.where(is_large, x))
    return result.where(is_large, result + LN2)


def asinh(x: Float) -> Float:
    size = abs(x)
    return _log1p_or_doubled(size, fma(size, size / (1 + fma(x, x, 1).sqrt()), size)).with_sign_of(x)


def acosh(x: Float) -> Float:
    above = x - 1
    return _log1p_or_doubled(x, above + fma(above, above, above + above).sqrt()).where(x < 1, math.nan)


def atanh(x: Float) -> Float:
    size = abs(x)
    twice = size + size
    result = 0.5 * log1p(fma(twice, size / (1 - size), twice))
    return result.where(size > 1, math.nan).with_sign_of(x)
