"""Functions that no machine computes exactly. `expand-math` turns them into `arith`.

Special values are those of C's Annex F, and error bounds those of the CUDA programming guide.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import ClassVar

from crosslane.core.ir import Attribute
from crosslane.core.types import bits_of
from crosslane.dialects import math_meanings as meanings
from crosslane.dialects.arith import Computation, float_type


class MathFunction(Computation, typing="float:T -> T"):
    """`ulps` is the furthest that the result may be from the correctly rounded one, for `f32` and for `f64`.

    `approximate` allows an `f32` function the looser bound of its CUDA intrinsic, where it has one.
    Without a `meaning`, only the expansion can compute the function, and `evaluate` raises NotImplementedError.
    """

    top_only = True
    approximate = Attribute(bool, False)
    ulps: ClassVar[tuple[int, int]] = 0, 0
    meaning: ClassVar[Callable[..., float] | None] = None

    def evaluate(self, *bits: int) -> int:
        meaning = type(self).meaning
        if meaning is None:
            raise NotImplementedError
        numbers = [
            float_type(operand.type).decode(pattern)
            if operand.type is self.result.type
            else operand.type.signed(pattern)
            for operand, pattern in zip(self.operands, bits, strict=True)
        ]
        try:
            return bits_of(self.result.type, meaning(*numbers))
        except ValueError:  # how Python reports an argument outside the domain
            return bits_of(self.result.type, math.nan)

    def problem(self) -> str | None:
        types = [value.type for value in (*self.operands, self.result)]
        fits = all(type.lanes == self.result.type.lanes and type.width > 1 for type in types)
        return None if fits else "needs numbers, all with as many lanes"


class BinaryFunction(MathFunction, typing="float:T, T -> T"):
    pass


# Exponentials, logarithms and roots.


class Exp(MathFunction, name="math.exp"):
    """e to the x."""

    ulps, meaning = (2, 1), meanings.exp


class Exp2(MathFunction, name="math.exp2"):
    """2 to the x."""

    ulps, meaning = (2, 1), meanings.exp2


class Exp10(MathFunction, name="math.exp10"):
    """10 to the x."""

    ulps, meaning = (2, 1), meanings.exp10


class Expm1(MathFunction, name="math.expm1"):
    """`exp(x) - 1`, accurate near zero."""

    ulps, meaning = (1, 1), meanings.expm1


class Log(MathFunction, name="math.log"):
    """The natural logarithm."""

    ulps, meaning = (1, 1), meanings.log


class Log2(MathFunction, name="math.log2"):
    """The logarithm to base 2."""

    ulps, meaning = (1, 1), meanings.log2


class Log10(MathFunction, name="math.log10"):
    """The logarithm to base 10."""

    ulps, meaning = (2, 1), meanings.log10


class Log1p(MathFunction, name="math.log1p"):
    """`log(1 + x)`, accurate near zero."""

    ulps, meaning = (1, 1), meanings.log1p


class Pow(BinaryFunction, name="math.pow"):
    """x to the y."""

    ulps, meaning = (4, 2), meanings.power


class Rsqrt(MathFunction, name="math.rsqrt"):
    """`1 / sqrt(x)`."""

    ulps, meaning = (2, 1), meanings.rsqrt


class Cbrt(MathFunction, name="math.cbrt"):
    """The cube root."""

    ulps, meaning = (1, 1), meanings.cbrt


class Rcbrt(MathFunction, name="math.rcbrt"):
    """`1 / cbrt(x)`."""

    ulps = 1, 1


class Hypot(MathFunction, name="math.hypot", typing="float:T, T, T... -> T"):
    """The length of the vector of its operands, with no overflow on the way."""

    ulps, meaning = (3, 2), math.hypot


class Rhypot(MathFunction, name="math.rhypot", typing="float:T, T, T... -> T"):
    """`1 / hypot(x, y, ...)`."""

    ulps = 2, 1


# Circular and hyperbolic functions.


class Sin(MathFunction, name="math.sin"):
    """The sine."""

    ulps, meaning = (2, 2), math.sin


class Cos(MathFunction, name="math.cos"):
    """The cosine."""

    ulps, meaning = (2, 2), math.cos


class Tan(MathFunction, name="math.tan"):
    """The tangent."""

    ulps, meaning = (4, 2), math.tan


class Sinpi(MathFunction, name="math.sinpi"):
    """`sin(pi * x)`."""

    ulps = 1, 2


class Cospi(MathFunction, name="math.cospi"):
    """`cos(pi * x)`."""

    ulps = 1, 2


class Asin(MathFunction, name="math.asin"):
    """The arc sine."""

    ulps, meaning = (2, 2), math.asin


class Acos(MathFunction, name="math.acos"):
    """The arc cosine."""

    ulps, meaning = (2, 2), math.acos


class Atan(MathFunction, name="math.atan"):
    """The arc tangent."""

    ulps, meaning = (2, 2), math.atan


class Atan2(BinaryFunction, name="math.atan2"):
    """The angle of the point whose y is the first operand and whose x is the second."""

    ulps, meaning = (3, 2), math.atan2


class Sinh(MathFunction, name="math.sinh"):
    """The hyperbolic sine."""

    ulps, meaning = (3, 2), meanings.sinh


class Cosh(MathFunction, name="math.cosh"):
    """The hyperbolic cosine."""

    ulps, meaning = (2, 1), meanings.cosh


class Tanh(MathFunction, name="math.tanh"):
    """The hyperbolic tangent."""

    ulps, meaning = (2, 1), meanings.tanh


class Asinh(MathFunction, name="math.asinh"):
    """The inverse of `sinh`."""

    ulps, meaning = (3, 3), math.asinh


class Acosh(MathFunction, name="math.acosh"):
    """The inverse of `cosh`."""

    ulps, meaning = (4, 3), math.acosh


class Atanh(MathFunction, name="math.atanh"):
    """The inverse of `tanh`."""

    ulps, meaning = (3, 2), meanings.atanh


# Special functions.


class Erf(MathFunction, name="math.erf"):
    """The error function."""

    ulps, meaning = (2, 2), math.erf


class Erfc(MathFunction, name="math.erfc"):
    """`1 - erf(x)`."""

    ulps, meaning = (4, 5), math.erfc


class Erfcx(MathFunction, name="math.erfcx"):
    """`exp(x * x) * erfc(x)`."""

    ulps = 4, 4


class Erfinv(MathFunction, name="math.erfinv"):
    """The inverse of `erf`."""

    ulps = 2, 5


class Erfcinv(MathFunction, name="math.erfcinv"):
    """The inverse of `erfc`."""

    ulps = 4, 6


class Normcdf(MathFunction, name="math.normcdf"):
    """The standard normal distribution function."""

    ulps = 5, 5


class Normcdfinv(MathFunction, name="math.normcdfinv"):
    """The inverse of `normcdf`."""

    ulps = 5, 8


class Lgamma(MathFunction, name="math.lgamma"):
    """`log(abs(tgamma(x)))`. Among its negative zeros, in the intervals `unbounded`, the relative error is larger."""

    ulps = 6, 4
    unbounded: ClassVar[tuple[tuple[float, float], ...]] = (-10.001, -2.264), (-23.0001, -2.2637)


class Tgamma(MathFunction, name="math.tgamma"):
    """The gamma function."""

    ulps = 5, 10


class Bessel(MathFunction):
    """A Bessel function. `ulps` holds for orders 0 and 1 where `abs(x) < 8`, and `absolute_error` beyond."""

    ulps = 9, 7
    absolute_error: ClassVar[tuple[float, float]] = 2.2e-6, 5e-12


class J0(Bessel, name="math.j0"):
    """Of the first kind and order 0."""


class J1(Bessel, name="math.j1"):
    """Of the first kind and order 1."""


class Y0(Bessel, name="math.y0"):
    """Of the second kind and order 0."""


class Y1(Bessel, name="math.y1"):
    """Of the second kind and order 1."""


class Jn(Bessel, name="math.jn", typing="int, float:T -> T"):
    """Of the first kind; the first operand is the order. A negative order gives NaN."""


class Yn(Bessel, name="math.yn", typing="int, float:T -> T"):
    """Of the second kind; the first operand is the order. A negative order gives NaN."""


class I0(MathFunction, name="math.i0"):
    """The modified Bessel function of the first kind and order 0."""

    ulps = 6, 6


class I1(MathFunction, name="math.i1"):
    """The modified Bessel function of the first kind and order 1."""

    ulps = 6, 6


# Exact functions.


class Fmod(BinaryFunction, name="math.fmod"):
    """`x - n * y`, where n is `x / y` rounded toward zero."""

    meaning = math.fmod


class Remainder(BinaryFunction, name="math.remainder"):
    """`x - n * y`, where n is `x / y` rounded to nearest, ties to even."""

    meaning = math.remainder


class GivesWord(MathFunction):
    def problem(self) -> str | None:
        return super().problem() if self.result.type.width == 32 else "must give an i32"


class Quotient(GivesWord, name="math.quotient", typing="float:T, T -> int"):
    """The sign and the three lowest bits of the n of `remainder`, as C's `remquo` stores them."""


class Ldexp(MathFunction, name="math.ldexp", typing="float:T, int -> T"):
    """x times 2 to the power of an `i32`."""

    meaning = meanings.ldexp


class Fraction(MathFunction, name="math.fraction"):
    """The result of C's `frexp`: x scaled into [0.5, 1). Zeros, infinities and NaN stay."""

    meaning = meanings.fraction


class Exponent(GivesWord, name="math.exponent", typing="float -> int"):
    """The `i32` that C's `frexp` stores: 0 for zeros, infinities and NaN."""


class Nextafter(BinaryFunction, name="math.nextafter"):
    """The neighbour of x in the direction of y."""


class Round(MathFunction, name="math.round"):
    """The nearest whole number, ties away from zero."""

    meaning = meanings.round_away


# Directed rounding.


class Directed(MathFunction):
    """The exact result, rounded once `toward` that direction. `arith` has the ones that round to nearest."""

    toward = Attribute(str, choices=("down", "up", "zero"))


class Add(Directed, name="math.add", typing="float:T, T -> T"):
    """The sum."""


class Sub(Directed, name="math.sub", typing="float:T, T -> T"):
    """The difference."""


class Mul(Directed, name="math.mul", typing="float:T, T -> T"):
    """The product."""


class Div(Directed, name="math.div", typing="float:T, T -> T"):
    """The quotient."""


class Fma(Directed, name="math.fma", typing="float:T, T, T -> T"):
    """`a * b + c`."""


class Sqrt(Directed, name="math.sqrt"):
    """The square root."""


class Narrow(Directed, name="math.narrow", typing="float -> float"):
    """The number in a narrower format."""

    def problem(self) -> str | None:
        fits = self.result.type.width <= self.operands[0].type.width and self.result.type is not self.operands[0].type
        return super().problem() if fits else "must give a narrower type"


class FromInt(Directed, name="math.itof", typing="int -> float"):
    """An integer as a float."""

    signed = Attribute(bool, False)


class ToInt(MathFunction, name="math.ftoi", typing="float -> int"):
    """`arith.round`, then `arith.ftoi`; "away" is `math.round`."""

    toward = Attribute(str, choices=("even", "away", "down", "up"))
    signed = Attribute(bool, False)
