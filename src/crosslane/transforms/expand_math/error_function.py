"""The error function, the normal distribution, and their inverses."""

from __future__ import annotations

import math

from crosslane.transforms.expand_math import tables
from crosslane.transforms.expand_math.exponential import exp_times
from crosslane.transforms.expand_math.logarithm import log
from crosslane.transforms.expand_math.pairs import exact_product, exact_sum, ordered_sum
from crosslane.transforms.expand_math.terms import Float, fma, rarely


def erf(x: Float) -> Float:
    size = abs(x)
    near = fma(size, tables.ERF(x * x), size)
    # The eighth root of erfc is nearly a polynomial, which spares an exponential.
    root = tables.ERFC_ROOT(size.at_most(x.pick(4, 6)) - 1)
    square = root * root
    fourth = square * square
    return fma(-fourth, fourth, 1).where(size < 1, near).with_sign_of(x)


def _scaled_tail(size: Float, is_moderate: bool = True) -> Float:
    """`erfcx` from 0 up, where `(x + 1/2) erfcx(x)` is nearly constant, and smooth in `(x - 3) / (x + 3)`."""
    bounded = size.at_most(2.0**60)
    mapped = exact_sum(bounded, -3).over(exact_sum(bounded, 3)).rounded()
    return ordered_sum(size.like(0.5), tables.ERFCX(mapped)).over(exact_sum(size, 0.5), is_moderate).rounded()


def erfc(x: Float) -> Float:
    size = abs(x).at_most(30)
    tail = exp_times(exact_product(size, -size), _scaled_tail(size))
    return tail.where(x < 0, 2 - tail)


def erfcx(x: Float) -> Float:
    tail = _scaled_tail(abs(x), is_moderate=False).where(x.is_infinite(), 0)
    return rarely(x < 0, lambda: fma(exp_times(exact_product(x, x)), 2, -tail), tail)


def normcdf(x: Float) -> Float:
    size = abs(x).at_most(40)
    tail = exp_times(exact_product(size, -0.5 * size), 0.5 * _scaled_tail(size * math.sqrt(0.5)))
    return tail.where(x > 0, 1 - tail)


def _inverse(erf: Float, gap: Float) -> Float:
    """The argument at which the error function is `erf`, given also `gap = 1 - erf^2`, which is exact in the tails."""
    w = -log(gap)

    def far() -> Float:
        root = w.sqrt()
        result = fma(root, tables.ERFINV_FAR(1 / root.sqrt() - tables.ERFINV_FAR_CENTRE), root)
        return result.where(gap.equals(0), math.inf).with_sign_of(erf)

    near = fma(erf, tables.ERFINV(w - erf.pick(*tables.ERFINV_CENTRE)), erf)
    return rarely(w > tables.ERFINV_LIMIT, far, near)


def erfinv(x: Float) -> Float:
    return _inverse(x, fma(-x, x, 1)).with_sign_of(x)


def erfcinv(x: Float) -> Float:
    x = x.at_most(3)  # still outside the domain, and safe to double
    return _inverse(1 - x, fma(-x, x, x + x))


def normcdfinv(x: Float) -> Float:
    return fma(erfcinv(x + x), -math.sqrt(2), 0.0)
