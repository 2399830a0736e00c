"""Numbers of twice the precision, as unevaluated sums of two floats. They hold finite values only."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from crosslane.core.types import FloatType
from crosslane.transforms.expand_math.terms import Condition, Float, Real, fma


@cache
def split(number: Fraction, type: FloatType, count: int = 2, same_sign: bool = False) -> tuple[float, ...]:
    """Floats whose sum is `number`, each holding what those before it could not."""
    bits = type.encode(number)
    if same_sign and abs(type.decode(bits)) > abs(number):
        bits -= 1
    head = type.decode(bits)
    return (head, *split(number - Fraction(head), type, count - 1, same_sign)) if count > 1 else (head,)


@dataclass(frozen=True)
class Pair:
    """`low` is small beside `high`, but only after `normalised` is it below the last place."""

    high: Float
    low: Float

    @classmethod
    def constant(cls, like: Float, number: Fraction) -> Pair:
        return cls(*map(like.like, split(number, like.type)))

    @property
    def parts(self) -> tuple[Float, Float]:
        return self.high, self.low

    def rounded(self) -> Float:
        return self.high + self.low

    def normalised(self) -> Pair:
        return ordered_sum(self.high, self.low)

    def where(self, condition: Condition, other: Pair) -> Pair:
        return Pair(self.high.where(condition, other.high), self.low.where(condition, other.low))

    def __neg__(self) -> Pair:
        return Pair(-self.high, -self.low)

    def __add__(self, other: Pair | Real) -> Pair:
        if isinstance(other, Pair):
            total = exact_sum(self.high, other.high)
            return Pair(total.high, total.low + (self.low + other.low))
        total = exact_sum(self.high, other)
        return Pair(total.high, total.low + self.low)

    def __mul__(self, other: Pair | Real) -> Pair:
        if isinstance(other, Pair):
            product = self * other.high
            return Pair(product.high, fma(self.high, other.low, product.low))
        product = exact_product(self.high, other)
        return Pair(product.high, fma(self.low, other, product.low))

    def __truediv__(self, other: Pair) -> Pair:
        return self.over(other, is_moderate=False)

    def over(self, other: Pair, is_moderate: bool = True) -> Pair:
        """The divisor must be normalised. It `is_moderate` if it is far from overflow and underflow."""
        reciprocal = other.high.inverse() if is_moderate else 1 / other.high
        quotient = self.high * reciprocal
        rest = fma(-quotient, other.low, fma(-quotient, other.high, self.high) + self.low)
        return Pair(quotient, rest * reciprocal)


def ordered_sum(larger: Float, smaller: Real) -> Pair:
    """Exact where the first has no lower exponent than the second."""
    total = larger + smaller
    return Pair(total, (larger - total) + smaller)


def exact_sum(a: Float, b: Real) -> Pair:
    total = a + b
    from_b = total - a
    return Pair(total, (a - (total - from_b)) + (a.like(b) - from_b))


def exact_product(a: Float, b: Real) -> Pair:
    product = a * b
    return Pair(product, fma(a, b, -product))
