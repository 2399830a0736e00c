"""Math functions by the special function unit, where CUDA's own library uses it too and so states its error.

The others keep the portable expansions.
"""

from __future__ import annotations

from collections.abc import Callable
from math import cos, nan, sin
from typing import TYPE_CHECKING, Any

from crosslane.core.ir import Attribute, Module
from crosslane.core.types import F32, F64, bits_of
from crosslane.dialects import arith, flow, math, math_meanings
from crosslane.dialects.builder import Builder

if TYPE_CHECKING:
    from crosslane.transforms.expand_math.terms import Float

_LOG2_E, _LOG2_10 = 1.4426950408889634, 3.321928094887362
TANH_VERSION = 70  # of PTX

_MEANINGS: dict[str, Callable[[float], float]] = {
    "ex2.approx": math_meanings.exp2,
    "ex2.approx.ftz": math_meanings.exp2,
    "lg2.approx": math_meanings.log2,
    "sin.approx": sin,
    "cos.approx": cos,
    "tanh.approx": math_meanings.tanh,
    "rsqrt.approx": math_meanings.rsqrt,
    "saturate": lambda x: min(x, 1.0) if x > 0 else 0.0,
}


class Instruction(arith.Computation, name="ptx.instruction", typing="float:T -> T"):
    """One of PTX's functions of a number. It is evaluated exactly here, which is within the hardware's error."""

    function = Attribute(str, choices=_MEANINGS)

    def evaluate(self, *bits: int) -> int:
        type = arith.float_type(self.result.type)
        try:
            result = bits_of(type, _MEANINGS[self.function](type.decode(bits[0])))
        except ValueError:
            return bits_of(type, nan)
        return 0 if self.function.endswith("ftz") and not result & type.infinity else result


def _unit(function: str, x: Float) -> Float:
    return x.apply(Instruction, function=function)


def _exponential(x: Float, log2_base: float) -> Float:
    """`2^n 2^r`, where r is in [0, 1] unless n had to be clamped to the exponents of normal numbers."""
    high, shifter = F32.decode(F32.encode(log2_base)), 1.5 * 2**23
    share = _unit("saturate", x.apply(arith.Fma, high / 252, 125.5 / 252))
    biased = share.apply(arith.Fma, 252, shifter + 1)  # its low bits are n + 127
    rest = x.apply(arith.Fma, high, (shifter + F32.bias) - biased)
    rest = x.apply(arith.Fma, log2_base - high, rest)
    return _unit("ex2.approx.ftz", rest) * (biased.bits << F32.fraction_bits).reinterpret()


Formulas = dict[type[math.MathFunction], Callable[..., Any]]

_ACCURATE: Formulas = {
    math.Exp: lambda x: _exponential(x, _LOG2_E),
    math.Exp10: lambda x: _exponential(x, _LOG2_10),
    math.Exp2: lambda x: _unit("ex2.approx", x),
    math.Rsqrt: lambda x: _unit("rsqrt.approx", x),
}
_APPROXIMATE: Formulas = _ACCURATE | {
    math.Exp: lambda x: _unit("ex2.approx", x * _LOG2_E),
    math.Exp10: lambda x: _unit("ex2.approx", x * _LOG2_10),
    math.Log: lambda x: _unit("lg2.approx", x) * (1 / _LOG2_E),
    math.Log2: lambda x: _unit("lg2.approx", x),
    math.Log10: lambda x: _unit("lg2.approx", x) * (1 / _LOG2_10),
    math.Pow: lambda x, y: _unit("ex2.approx", y * _unit("lg2.approx", x)),
    math.Sin: lambda x: _unit("sin.approx", x),
    math.Cos: lambda x: _unit("cos.approx", x),
    math.Tan: lambda x: _unit("sin.approx", x).apply(arith.FDiv, _unit("cos.approx", x), approximate=True),
    math.Tanh: lambda x: _unit("tanh.approx", x),
}


def use_function_unit(module: Module, version: int) -> None:
    """`version` is the newest of PTX that the code may ask for."""
    for function in module.walk(flow.Function):
        for op in function.walk(math.MathFunction):
            if formula := _formula(op, version):
                from crosslane.transforms.expand_math.terms import Emitter

                emit = Emitter(module, function)
                emit.builder = Builder.before(op)
                working = F64 if op.result.type is F64 else F32
                result = formula(*(emit.term(operand).to(working) for operand in op.operands))
                op.replace_with(result.to(op.result.type).value)


def _formula(op: math.MathFunction, version: int) -> Callable[..., Any] | None:
    if op.result.type is F64:
        return _ACCURATE[math.Rsqrt] if isinstance(op, math.Rsqrt) else None
    if isinstance(op, math.Tanh) and version < TANH_VERSION:
        return None
    if isinstance(op, math.Pow) and op.operands[1].constant is not None:
        return None  # products and roots are better, and take a negative base
    return (_APPROXIMATE if op.approximate else _ACCURATE).get(type(op))
