"""Which formula expands which operation, and in what precision."""

from __future__ import annotations

from collections.abc import Callable

from crosslane.core.ir import Module, Operation, Value
from crosslane.core.types import F32, F64, FloatType
from crosslane.dialects import arith, math
from crosslane.dialects.builder import Builder
from crosslane.transforms.expand_math import (
    bessel,
    circular,
    directed,
    error_function,
    exact,
    exponential,
    exponents,
    gamma,
    logarithm,
    power,
)
from crosslane.transforms.expand_math.terms import Emitter, Float, Int, Term

Formulas = dict[type[math.MathFunction], Callable[..., Term]]

_FORMULAS: Formulas = {
    math.Exp: exponential.exp,
    math.Exp2: exponential.exp2,
    math.Exp10: exponential.exp10,
    math.Expm1: exponential.expm1,
    math.Sinh: exponential.sinh,
    math.Cosh: exponential.cosh,
    math.Tanh: exponential.tanh,
    math.Log: logarithm.log,
    math.Log2: logarithm.log2,
    math.Log10: logarithm.log10,
    math.Log1p: logarithm.log1p,
    math.Asinh: logarithm.asinh,
    math.Acosh: logarithm.acosh,
    math.Atanh: logarithm.atanh,
    math.Pow: power.power,
    math.Rsqrt: power.rsqrt,
    math.Cbrt: power.cbrt,
    math.Rcbrt: power.rcbrt,
    math.Hypot: power.hypot,
    math.Rhypot: power.rhypot,
    math.Sin: lambda x: circular.sincos(x)[0],
    math.Cos: lambda x: circular.sincos(x)[1],
    math.Tan: circular.tan,
    math.Sinpi: lambda x: circular.sincospi(x)[0],
    math.Cospi: lambda x: circular.sincospi(x)[1],
    math.Asin: circular.asin,
    math.Acos: circular.acos,
    math.Atan: circular.atan,
    math.Atan2: circular.atan2,
    math.Erf: error_function.erf,
    math.Erfc: error_function.erfc,
    math.Erfcx: error_function.erfcx,
    math.Erfinv: error_function.erfinv,
    math.Erfcinv: error_function.erfcinv,
    math.Normcdf: error_function.normcdf,
    math.Normcdfinv: error_function.normcdfinv,
    math.Lgamma: gamma.lgamma,
    math.Tgamma: gamma.tgamma,
    math.J0: bessel.j0,
    math.J1: bessel.j1,
    math.Y0: bessel.y0,
    math.Y1: bessel.y1,
    math.Jn: bessel.jn,
    math.Yn: bessel.yn,
    math.I0: bessel.i0,
    math.I1: bessel.i1,
    math.Fmod: exact.fmod,
    math.Remainder: exact.remainder,
    math.Quotient: exact.quotient,
    math.Round: exact.round_away,
    math.Ldexp: exponents.ldexp,
    math.Fraction: lambda x: exponents.frexp(x)[0],
    math.Exponent: lambda x: exponents.frexp(x)[1],
    math.Add: directed.add,
    math.Sub: directed.subtract,
    math.Mul: directed.multiply,
    math.Div: directed.divide,
    math.Fma: directed.fused,
    math.Sqrt: directed.sqrt,
}

# For the other functions, a looser bound would save nothing worth having.
_APPROXIMATIONS: Formulas = {
    math.Exp: lambda x: exponential.exp(x, parts=1),
    math.Exp10: lambda x: exponential.exp10(x, parts=1),
    math.Pow: power.approximate_power,
    math.Sin: circular.approximate_sin,
    math.Cos: circular.approximate_cos,
    math.Tan: lambda x: circular.approximate_sin(x) / circular.approximate_cos(x),
}


class Expander:
    """Replaces the math operations of one function, which it must be given in text order."""

    def __init__(self, module: Module, function: Operation, estimate: type[Operation] | None) -> None:
        self.emit = Emitter(module, function, estimate)
        self.partners: dict[Operation, Float] = {}

    def replace(self, op: math.MathFunction) -> None:
        self.emit.builder = Builder.before(op)
        op.replace_with(self._expand(op).value)

    def _expand(self, op: math.MathFunction) -> Term:
        operands, type = [self.emit.term(operand) for operand in op.operands], op.result.type
        match op:
            case math.Nextafter():
                return exact.nextafter(*operands)
            case math.Narrow():
                return directed.narrow(operands[0], arith.float_type(type), op.toward)
            case math.FromInt():
                return directed.from_int(operands[0], arith.float_type(type), op.signed, op.toward)
            case math.ToInt():
                x = _widened(operands[0], F32)
                whole = exact.round_away(x) if op.toward == "away" else x.round(op.toward)
                return Int(self.emit, self.emit.builder(arith.FloatToInt, whole.value, type=type, signed=op.signed))
        least = F64 if isinstance(op, math.Bessel) else F32
        result = self._compute(op, [_widened(x, least) if isinstance(x, Float) else x for x in operands])
        if not isinstance(result, Float):
            return result
        assert isinstance(type, FloatType)
        return directed.narrow(result, type, op.toward) if isinstance(op, math.Directed) else result.to(type)

    def _compute(self, op: math.MathFunction, operands: list[Term]) -> Term:
        kind = type(op)
        if isinstance(op, math.Directed):
            return _FORMULAS[kind](*operands, op.toward)
        if _is_approximate(op):
            return _APPROXIMATIONS[kind](*operands)
        if op in self.partners:
            return self.partners.pop(op)
        if kind in (math.Sin, math.Cos) and (partners := _later_partners(op)):
            assert isinstance(operands[0], Float)
            sine, cosine = circular.sincos(operands[0])
            self.partners |= {other: sine if isinstance(other, math.Sin) else cosine for other in partners}
            return sine if kind is math.Sin else cosine
        return _FORMULAS[kind](*operands)


def _widened(x: Float, least: FloatType) -> Float:
    return x.to(least) if x.type.width < least.width else x


def _is_approximate(op: math.MathFunction) -> bool:
    return op.approximate and type(op) in _APPROXIMATIONS and op.result.type is not F64


def _later_partners(op: math.MathFunction) -> list[Operation]:
    """The other sines and cosines of the same angle that can share this one's reduction, which lies in a branch."""
    angle: Value = op.operands[0]
    return [
        user
        for user in angle.users
        if isinstance(user, math.Sin | math.Cos) and user is not op and not _is_approximate(user)
        if any(outer.parent is op.parent for outer in (user, *user.ancestors()))
    ]
