"""Integer and floating-point arithmetic, comparisons and conversions. All of it works on vectors, lane by lane."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, ClassVar

from crosslane.core.ir import Attribute, Operation
from crosslane.core.types import FloatType, Type, bits_of


class Computation(Operation):
    """A pure function of its operands, lane by lane."""

    def evaluate(self, *bits: int) -> int:
        """The bits of one lane of the result, from those of the operands."""
        raise NotImplementedError


class Constant(Computation, name="arith.constant", typing="-> any"):
    """The same `bits` in every lane. The text shows them as a `value`, unless they are an infinity or a NaN."""

    bits = Attribute(int)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.results[0].constant = self.attributes["bits"]

    def evaluate(self, *bits: int) -> int:
        return self.bits

    def problem(self) -> str | None:
        return None if self.result.type.width and 0 <= self.bits <= self.result.type.mask else "does not fit its type"

    def text_attributes(self) -> dict[str, Any]:
        type = self.result.type.element
        if isinstance(type, FloatType):
            return {"value": number} if math.isfinite(number := type.decode(self.bits)) else self.attributes
        return {"value": type.signed(self.bits) if type.width > 1 else self.bits}

    @classmethod
    def read_attributes(cls, attributes: dict[str, Any], result_types: Sequence[Type]) -> dict[str, Any]:
        if "value" in attributes:
            return {"bits": bits_of(result_types[0], attributes["value"])}
        return attributes | {"bits": operator.index(attributes["bits"])}


class Select(Computation, name="arith.select", typing="int, any:T, T -> T"):
    """The second operand where the first is true, else the third. One `i1` may choose between whole vectors."""

    def evaluate(self, *bits: int) -> int:
        return bits[1] if bits[0] else bits[2]

    def problem(self) -> str | None:
        condition = self.operands[0].type
        fits = condition.width == 1 and condition.lanes in (1, self.result.type.lanes)
        return None if fits else "needs one i1, or one for each lane"


# Integers.


class IntegerComputation(Computation, typing="int:T, T -> T"):
    """`meaning` takes the operands, as signed numbers if `signed`; its result wraps."""

    signed: ClassVar[bool] = False
    meaning: ClassVar[Callable[..., int]]

    def evaluate(self, *bits: int) -> int:
        source = self.operands[0].type
        return type(self).meaning(*(map(source.signed, bits) if self.signed else bits)) & self.result.type.mask


class Wrapping(IntegerComputation):
    """`nsw` promises that no active thread overflows as a signed number. One that does still gets the wrapped value."""

    nsw = Attribute(bool, False)


class Add(Wrapping, name="arith.add"):
    """The sum."""

    commutative, meaning = True, operator.add


class Sub(Wrapping, name="arith.sub"):
    """The difference."""

    meaning = operator.sub


class Mul(Wrapping, name="arith.mul"):
    """The low half of the product."""

    commutative, meaning = True, operator.mul


def _quotient(a: int, b: int) -> int:
    return a if b == 0 else abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def _remainder(a: int, b: int) -> int:
    return 0 if b == 0 else a - b * _quotient(a, b)


class Division(IntegerComputation):
    """Rounds toward zero. Dividing by zero, or the least number by -1, gives some value and no signal."""


class SDiv(Division, name="arith.sdiv"):
    """The signed quotient."""

    signed, meaning = True, _quotient


class UDiv(Division, name="arith.udiv"):
    """The unsigned quotient."""

    meaning = _quotient


class SRem(Division, name="arith.srem"):
    """The signed remainder, with the sign of the dividend."""

    signed, meaning = True, _remainder


class URem(Division, name="arith.urem"):
    """The unsigned remainder."""

    meaning = _remainder


class And(IntegerComputation, name="arith.and"):
    """Bitwise and."""

    commutative, meaning = True, operator.and_


class Or(IntegerComputation, name="arith.or"):
    """Bitwise or."""

    commutative, meaning = True, operator.or_


class Xor(IntegerComputation, name="arith.xor"):
    """Bitwise exclusive or."""

    commutative, meaning = True, operator.xor


class SMin(IntegerComputation, name="arith.smin"):
    """The lesser, as signed numbers."""

    commutative, signed, meaning = True, True, staticmethod(min)


class SMax(IntegerComputation, name="arith.smax"):
    """The greater, as signed numbers."""

    commutative, signed, meaning = True, True, staticmethod(max)


class UMin(IntegerComputation, name="arith.umin"):
    """The lesser, as unsigned numbers."""

    commutative, meaning = True, staticmethod(min)


class UMax(IntegerComputation, name="arith.umax"):
    """The greater, as unsigned numbers."""

    commutative, meaning = True, staticmethod(max)


class Shift(IntegerComputation):
    """The amount is unsigned and clamps at the width. `in_range` promises that active threads stay below it."""

    in_range = Attribute(bool, False)

    def evaluate(self, *bits: int) -> int:
        result = self.result.type
        number = result.signed(bits[0]) if self.signed else bits[0]
        return type(self).meaning(number, min(bits[1], result.width)) & result.mask


class Shl(Shift, name="arith.shl"):
    """Shift left."""

    meaning = operator.lshift


class LShr(Shift, name="arith.lshr"):
    """Shift right, filling with zeros."""

    meaning = operator.rshift


class AShr(Shift, name="arith.ashr"):
    """Shift right, filling with the sign."""

    signed, meaning = True, operator.rshift


class PopCount(IntegerComputation, name="arith.popcount", typing="int:T -> T"):
    """The number of set bits."""

    meaning = int.bit_count


class LeadingZeros(Computation, name="arith.clz", typing="int:T -> T"):
    """The number of zeros above the highest set bit; the width, for zero."""

    def evaluate(self, *bits: int) -> int:
        return self.result.type.width - bits[0].bit_length()


class TrailingZeros(Computation, name="arith.ctz", typing="int:T -> T"):
    """The number of zeros below the lowest set bit; the width, for zero."""

    def evaluate(self, *bits: int) -> int:
        return (bits[0] & -bits[0]).bit_length() - 1 if bits[0] else self.result.type.width


class BitReverse(Computation, name="arith.bitreverse", typing="int:T -> T"):
    """The bits in the opposite order."""

    def evaluate(self, *bits: int) -> int:
        return int(f"{bits[0]:0{self.result.type.width}b}"[::-1], 2)


_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}


class ICompare(Computation, name="arith.icmp", typing="int:T, T -> bool:T"):
    """Compares as signed (`s`) or unsigned (`u`) numbers."""

    predicate = Attribute(str, choices=("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"))

    def evaluate(self, *bits: int) -> int:
        numbers = map(self.operands[0].type.signed, bits) if self.predicate[0] == "s" else bits
        return int(_RELATIONS[self.predicate[-2:]](*numbers))


# Floats.


def float_type(type: Type) -> FloatType:
    assert isinstance(type.element, FloatType)
    return type.element


class FloatComputation(Computation, typing="float:T, T -> T"):
    """`meaning` works in double precision or exactly, and is rounded to nearest. Any NaN may stand for another."""

    meaning: ClassVar[Callable[..., float | Fraction]]

    def evaluate(self, *bits: int) -> int:
        return bits_of(self.result.type, type(self).meaning(*map(float_type(self.operands[0].type).decode, bits)))


class Contractable(FloatComputation):
    """A product and a sum that both allow it to `contract` may be fused, and round once."""

    contract = Attribute(bool, False)


class FAdd(Contractable, name="arith.fadd"):
    """The sum."""

    commutative, meaning = True, operator.add


class FSub(Contractable, name="arith.fsub"):
    """The difference."""

    meaning = operator.sub


class FMul(Contractable, name="arith.fmul"):
    """The product."""

    commutative, meaning = True, operator.mul


class FDiv(FloatComputation, name="arith.fdiv"):
    """The quotient; if `approximate`, within 2 ulp where the divisor and its reciprocal are normal numbers."""

    approximate = Attribute(bool, False)

    @staticmethod
    def meaning(a: float, b: float) -> float:
        return a / b if b else a * math.copysign(math.inf, b)


class Fma(FloatComputation, name="arith.fma", typing="float:T, T, T -> T"):
    """`a * b + c`, rounded once."""

    @staticmethod
    def meaning(a: float, b: float, c: float) -> float | Fraction:
        if not (a and b and math.isfinite(a) and math.isfinite(b)):
            return a * b + c
        return Fraction(a) * Fraction(b) + Fraction(c) if math.isfinite(c) else c


class FMin(FloatComputation, name="arith.fmin"):
    """The lesser, or the other operand where one is NaN. Between -0 and +0 it may give either."""

    commutative = True

    @staticmethod
    def meaning(a: float, b: float) -> float:
        return b if b < a or math.isnan(a) else a


class FMax(FloatComputation, name="arith.fmax"):
    """The greater, or the other operand where one is NaN. Between -0 and +0 it may give either."""

    commutative = True

    @staticmethod
    def meaning(a: float, b: float) -> float:
        return b if b > a or math.isnan(a) else a


class FNeg(Computation, name="arith.fneg", typing="float:T -> T"):
    """The sign flipped."""

    def evaluate(self, *bits: int) -> int:
        return bits[0] ^ (1 << (self.result.type.width - 1))


class FAbs(Computation, name="arith.fabs", typing="float:T -> T"):
    """The sign cleared."""

    def evaluate(self, *bits: int) -> int:
        return bits[0] & (self.result.type.mask >> 1)


class CopySign(Computation, name="arith.copysign", typing="float:T, T -> T"):
    """The magnitude of the first operand with the sign of the second."""

    def evaluate(self, *bits: int) -> int:
        magnitude = self.result.type.mask >> 1
        return bits[0] & magnitude | bits[1] & ~magnitude


class Sqrt(FloatComputation, name="arith.sqrt", typing="float:T -> T"):
    """The square root, correctly rounded."""

    @staticmethod
    def meaning(a: float) -> float:
        return math.sqrt(a) if a >= 0 else math.nan


_ROUNDINGS: dict[str, Callable[[float], int]] = {"even": round, "down": math.floor, "up": math.ceil, "zero": math.trunc}


class Round(Computation, name="arith.round", typing="float:T -> T"):
    """The whole number next to the operand `toward` that direction; "even" is to nearest, ties to even."""

    toward = Attribute(str, choices=_ROUNDINGS)

    def evaluate(self, *bits: int) -> int:
        type = float_type(self.result.type)
        number = type.decode(bits[0])
        return type.encode(math.copysign(_ROUNDINGS[self.toward](number), number) if math.isfinite(number) else number)


class FCompare(Computation, name="arith.fcmp", typing="float:T, T -> bool:T"):
    """Where an operand is NaN, the ordered (`o`) predicates are false and the unordered (`u`) ones true."""

    predicate = Attribute(str, choices=("ord", "uno", *(order + name for order in "ou" for name in _RELATIONS)))

    def evaluate(self, *bits: int) -> int:
        a, b = map(float_type(self.operands[0].type).decode, bits)
        if math.isnan(a) or math.isnan(b):
            return int(self.predicate[0] == "u")
        relation = _RELATIONS.get(self.predicate[1:])
        return int(relation(a, b) if relation else self.predicate == "ord")


# Conversions.


class Conversion(Computation):
    """To the type of the result."""

    widens: ClassVar[bool | None] = None

    def problem(self) -> str | None:
        source, result = self.operands[0].type, self.result.type
        if self.widens is not None and (source is result or (result.width > source.width) != self.widens):
            return f"must give a {'wider' if self.widens else 'narrower'} type"
        return None if source.lanes == result.lanes else "must keep the number of lanes"


class Truncate(Conversion, IntegerComputation, name="arith.trunc", typing="int -> int"):
    """The low bits."""

    widens, meaning = False, int


class SignExtend(Conversion, IntegerComputation, name="arith.sext", typing="int -> int"):
    """The same signed number."""

    widens, signed, meaning = True, True, int


class ZeroExtend(Conversion, IntegerComputation, name="arith.zext", typing="int -> int"):
    """The same unsigned number."""

    widens, meaning = True, int


class FloatConvert(Conversion, FloatComputation, name="arith.fconvert", typing="float -> float"):
    """The nearest number of another format."""

    meaning = float


class IntToFloat(Conversion, name="arith.itof", typing="int -> float"):
    """The nearest float."""

    signed = Attribute(bool, False)

    def evaluate(self, *bits: int) -> int:
        return bits_of(self.result.type, self.operands[0].type.signed(bits[0]) if self.signed else bits[0])


class FloatToInt(Conversion, name="arith.ftoi", typing="float -> int"):
    """Rounds toward zero and saturates; NaN gives 0. With `in_range`, what does not fit gives any value instead."""

    signed = Attribute(bool, False)
    in_range = Attribute(bool, False)

    def evaluate(self, *bits: int) -> int:
        type, number = self.result.type, float_type(self.operands[0].type).decode(bits[0])
        low, high = type.signed_range if self.signed else (0, type.mask)
        return 0 if math.isnan(number) else int(min(max(number, low), high)) & type.mask


class Bitcast(Conversion, name="arith.bitcast", typing="any -> any"):
    """The same bits in each lane, as another type. This also converts between `i64` and pointers."""

    def evaluate(self, *bits: int) -> int:
        return bits[0]

    def problem(self) -> str | None:
        fits = self.operands[0].type.width == self.result.type.width > 0
        return super().problem() if fits else "must keep the width"


def neutral(kind: str, type: Type) -> float:
    """What the operation of that name combines with any value to give that value."""
    least, greatest = type.signed_range
    special = {"and": -1, "umin": -1, "smin": greatest, "smax": least, "fadd": -0.0, "fmin": math.nan, "fmax": math.nan}
    return special.get(kind, 0)
