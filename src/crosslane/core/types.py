"""The types of values, and the bit patterns that stand for their numbers."""

from __future__ import annotations

import math
from enum import StrEnum
from fractions import Fraction
from typing import ClassVar

from crosslane.identity import unique


class Type:
    """A scalar has one lane and is its own element, so that code can treat scalars and vectors alike."""

    __slots__ = ("element", "lanes", "mask", "size", "text", "width")

    has_values: ClassVar[bool] = True  # else it only stands in declarations

    def __init__(self, text: str, width: int) -> None:
        self.text = text
        self.width = width  # of one element, in bits
        self.mask = (1 << width) - 1
        self.size = (width + 7) // 8  # of the whole value in memory
        self.element: Type = self
        self.lanes = 1

    def __repr__(self) -> str:
        return self.text

    def with_element(self, element: Type) -> Type:
        return vector(element, self.lanes)

    @property
    def in_whole_bytes(self) -> Type:
        """The type in which memory holds it. LLVM would pack the lanes of a `vector<8xi5>` bit by bit."""
        return self.with_element(integer(8 * self.element.size)) if self.width % 8 else self

    def signed(self, bits: int) -> int:
        return bits - (1 << self.width) if bits >> (self.width - 1) else bits

    @property
    def signed_range(self) -> tuple[int, int]:
        return -(self.mask >> 1) - 1, self.mask >> 1


class IntType(Type):
    """Signedness belongs to operations, not to the type."""

    __slots__ = ()


class FloatType(Type):
    """An IEEE 754 binary format."""

    __slots__ = ("bias", "fraction_bits", "infinity")

    def __init__(self, text: str, width: int, fraction_bits: int) -> None:
        super().__init__(text, width)
        self.fraction_bits = fraction_bits
        self.bias = (1 << (width - fraction_bits - 2)) - 1
        self.infinity = (2 * self.bias + 1) << fraction_bits

    def decode(self, bits: int) -> float:
        magnitude = bits & (self.mask >> 1)
        if magnitude >= self.infinity:
            number = math.inf if magnitude == self.infinity else math.nan
        else:
            exponent = max(magnitude >> self.fraction_bits, 1)
            significand = magnitude - ((exponent - 1) << self.fraction_bits)
            number = math.ldexp(significand, exponent - self.bias - self.fraction_bits)
        return -number if bits != magnitude else number

    def encode(self, number: float | Fraction) -> int:
        """The nearest value, ties to even, rounded once."""
        sign = (number < 0 if number else math.copysign(1, number) < 0) << (self.width - 1)
        if isinstance(number, float) and not math.isfinite(number):
            return self.infinity | (1 << (self.fraction_bits - 1) if math.isnan(number) else sign)
        if not number:
            return sign
        top, bottom = number.as_integer_ratio()
        top = abs(top)
        exponent = top.bit_length() - bottom.bit_length()
        if top << max(-exponent, 0) < bottom << max(exponent, 0):
            exponent -= 1
        exponent = max(exponent, 1 - self.bias)
        shift = self.fraction_bits - exponent
        top, bottom = top << max(shift, 0), bottom << max(-shift, 0)
        significand, rest = divmod(top, bottom)
        significand += 2 * rest + (significand & 1) > bottom
        return sign | min(((exponent + self.bias - 1) << self.fraction_bits) + significand, self.infinity)


class FiniteFloatType(FloatType):
    """It has numbers where IEEE 754 has infinities and all but the last NaN. What is too large becomes that NaN."""

    __slots__ = ()

    def __init__(self, text: str, width: int, fraction_bits: int) -> None:
        super().__init__(text, width, fraction_bits)
        self.infinity = self.mask >> 1

    def decode(self, bits: int) -> float:
        return number if math.isfinite(number := super().decode(bits)) else math.nan


class Space(StrEnum):
    """Who shares a piece of memory, and whether it can change while a kernel runs."""

    GENERIC = "generic"  # any of the others
    GLOBAL = "global"  # all threads
    SHARED = "shared"  # the threads of one block
    PRIVATE = "private"  # one thread
    CONSTANT = "constant"  # all threads, read-only; a kernel's by-value structs are here too


BLOCK_SPACES = (Space.SHARED, Space.PRIVATE)  # small, and seen by no other block


class PointerType(Type):
    """An untyped 64-bit address."""

    __slots__ = ("space",)

    def __init__(self, space: Space) -> None:
        super().__init__(f"!xl.ptr<{space}>", 64)
        self.space = space


class VectorType(Type):
    __slots__ = ()

    def __init__(self, element: Type, lanes: int) -> None:
        # MLIR's own vectors cannot hold a foreign type.
        prefix = "!xl." if isinstance(element, PointerType) else ""
        super().__init__(f"{prefix}vector<{lanes}x{element}>", element.width)
        self.element = element
        self.lanes = lanes
        self.size = element.size * lanes


@unique
def integer(width: int) -> IntType:
    return IntType(f"i{width}", width)


@unique
def pointer(space: Space) -> PointerType:
    return PointerType(space)


@unique
def vector(element: Type, lanes: int) -> Type:
    return element if lanes == 1 else VectorType(element, lanes)


BOOL, I8, I16, I32, I64 = (integer(width) for width in (1, 8, 16, 32, 64))
F16 = FloatType("f16", 16, 10)
BF16 = FloatType("bf16", 16, 7)
F32 = FloatType("f32", 32, 23)
F64 = FloatType("f64", 64, 52)
# Only a shader has these two, and only SPIR-V's own instructions take them.
F8E5M2, F8E4M3 = FloatType("f8E5M2", 8, 2), FiniteFloatType("f8E4M3FN", 8, 3)
FLOATS = {type.text: type for type in (F16, BF16, F32, F64, F8E5M2, F8E4M3)}
PTR = pointer(Space.GENERIC)


def bits_of(type: Type, number: float | Fraction) -> int:
    """The bit pattern of `number` as an element of `type`. Integers wrap."""
    element = type.element
    return element.encode(number) if isinstance(element, FloatType) else int(number) & element.mask


def space_of(type: Type) -> Space:
    assert isinstance(type.element, PointerType)
    return type.element.space
