"""Arithmetic that rounds down, up or toward zero, which PTX has as modifiers."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from math import isfinite

from crosslane.core.ir import Attribute
from crosslane.core.passes import function_pass
from crosslane.core.types import F32, F64, I32, I64, FloatType
from crosslane.dialects import arith, flow, math
from crosslane.dialects.builder import Builder

_KINDS: dict[str, tuple[type[arith.FloatComputation], Callable[..., Fraction]]] = {
    "add": (arith.FAdd, operator.add),
    "mul": (arith.FMul, operator.mul),
    "div": (arith.FDiv, operator.truediv),
    "fma": (arith.Fma, lambda a, b, c: a * b + c),
    "sqrt": (arith.Sqrt, operator.pos),  # the square of the result
}
_CONVERSIONS = ((I32, F32), (I64, F32), (I64, F64), (F64, F32))


class Rounded(arith.Computation, name="ptx.rounded", typing="float:T, T... -> T"):
    """The exact result of the `math` operation `kind`, rounded once `toward` that direction."""

    kind = Attribute(str, choices=_KINDS)
    toward = Attribute(str, choices=("down", "up", "zero"))

    def evaluate(self, *bits: int) -> int:
        type, (to_nearest, exactly) = arith.float_type(self.result.type), _KINDS[self.kind]
        numbers, sign = [type.decode(pattern) for pattern in bits], 1 << type.width - 1
        nearest = type.encode(to_nearest.meaning(*numbers))
        is_special = not all(map(isfinite, numbers)) or (self.kind == "div" and not numbers[1])
        if is_special or nearest & ~sign > type.infinity:
            return nearest
        exact, size = abs(exactly(*map(Fraction, numbers))), abs(type.decode(nearest))
        if not exact and self.toward == "down" and self.kind in ("add", "fma"):  # a zero sum is then negative
            return sign ^ type.encode(to_nearest.meaning(-numbers[0], *numbers[1:-1], -numbers[-1]))
        found = Fraction(size) ** (1 + (self.kind == "sqrt")) if isfinite(size) else size
        outward = self.toward == ("down" if nearest & sign else "up")
        return nearest + (found < exact) if outward else nearest - (found > exact)


class RoundedConversion(arith.Computation, name="ptx.rounded_conversion", typing="any -> float"):
    """An integer or a wider float, rounded once `toward` that direction."""

    toward = Attribute(str, choices=("down", "up", "zero"))
    signed = Attribute(bool, False)

    def evaluate(self, *bits: int) -> int:
        source, type = self.operands[0].type, arith.float_type(self.result.type)
        exact: float = source.signed(bits[0]) if self.signed else bits[0]
        if isinstance(source, FloatType):
            exact = source.decode(bits[0])
        nearest = type.encode(exact if isinstance(exact, float) else Fraction(exact))
        found, outward = abs(type.decode(nearest)), self.toward == ("down" if exact < 0 else "up")
        return nearest + (found < abs(exact)) if outward else nearest - (found > abs(exact))


@function_pass
def use_rounding_modes(function: flow.Function) -> None:
    for op in function.walk(math.Directed):
        b, kind, operands = Builder.before(op), op.name.removeprefix("math."), op.operands
        if op.result.type in (F32, F64) and (kind in _KINDS or kind == "sub"):
            if kind == "sub":
                kind, operands = "add", [operands[0], b(arith.FNeg, operands[1])]
            op.replace_with(b(Rounded, *operands, kind=kind, toward=op.toward))
        elif isinstance(op, math.Narrow | math.FromInt) and (operands[0].type, op.result.type) in _CONVERSIONS:
            signed = isinstance(op, math.FromInt) and op.signed
            op.replace_with(b(RoundedConversion, *operands, type=op.result.type, toward=op.toward, signed=signed))
