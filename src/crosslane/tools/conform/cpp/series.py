"""The special functions from their power series, in enough digits for arguments up to 8 in size."""

from __future__ import annotations

import decimal
import functools
import itertools
import math
import statistics
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

import numpy as np

from crosslane.tools.conform.comparing import Values

_DIGITS = 70
_PI = Decimal("3.141592653589793238462643383279502884197169399375105820974944592307816406")
_EULER = Decimal("0.5772156649015328606065120900824024310421593359399235988057672348848677")


def tabulate(
    function: Callable[[Decimal], Decimal], arguments: Values, special: Iterable[tuple[float, float]]
) -> Values:
    """`special` has the results at poles and infinities. Outside the domain, the result is NaN."""
    results = {repr(float(argument)): result for argument, result in special}

    def one(x: float) -> float:
        if repr(x) in results or not math.isfinite(x):
            return results.get(repr(x), math.nan)
        try:
            return float(function(Decimal(x)))
        except (decimal.InvalidOperation, statistics.StatisticsError):
            return math.nan

    with decimal.localcontext(prec=_DIGITS):
        return np.array(list(map(one, arguments.tolist()))).astype(arguments.dtype)


def _terms(first: Decimal, ratio: Callable[[int], Decimal]) -> Iterator[Decimal]:
    term = largest = first
    for k in itertools.count(1):
        yield term
        term *= ratio(k)
        largest = max(abs(largest), abs(term))
        if abs(term) <= largest.scaleb(-_DIGITS):
            return


def _sum(terms: Iterator[Decimal]) -> Decimal:
    return sum(terms, Decimal(0))


def erf(x: Decimal) -> Decimal:
    return 2 / _PI.sqrt() * (-x * x).exp() * _sum(_terms(x, lambda k: 2 * x * x / (2 * k + 1)))


def normcdf(x: Decimal) -> Decimal:
    return (1 + erf(x / Decimal(2).sqrt())) / 2


def erfinv(y: Decimal) -> Decimal:
    x = Decimal(statistics.NormalDist().inv_cdf(float((1 - abs(y)) / 2)) / math.sqrt(2)).copy_sign(y)
    for _ in range(2):  # Newton's method
        x -= (erf(x) - y) * (x * x).exp() * _PI.sqrt() / 2
    return x


@functools.cache
def gamma(x: Decimal) -> Decimal:
    """Euler's integral, as far as it matters."""
    end = Decimal(100)
    return (x * end.ln() - end).exp() * _sum(_terms(1 / x, lambda k: end / (x + k)))


def _bessel_terms(order: int, x: Decimal, sign: int) -> Iterator[Decimal]:
    first = (x / 2) ** order / math.factorial(order) if order else Decimal(1)
    return _terms(first, lambda k: sign * x * x / (4 * k * (k + order)))


def bessel_j(order: int, x: Decimal) -> Decimal:
    return _sum(_bessel_terms(order, x, -1))


def bessel_i(order: int, x: Decimal) -> Decimal:
    return _sum(_bessel_terms(order, x, 1))


def bessel_y(order: int, x: Decimal) -> Decimal:
    harmonic = list(itertools.accumulate((1 / Decimal(k) for k in range(1, 99)), initial=Decimal(0)))
    weight = 2 * ((x / 2).ln() + _EULER)
    terms = enumerate(_bessel_terms(order, x, -1))
    regular = _sum(term * (weight - harmonic[k] - harmonic[k + order]) for k, term in terms)
    pole = _sum(math.factorial(order - k - 1) * (x / 2) ** (2 * k - order) / math.factorial(k) for k in range(order))
    return (regular - pole) / _PI
