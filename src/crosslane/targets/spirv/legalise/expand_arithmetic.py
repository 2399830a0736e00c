"""Spell out the `arith` operations for which Vulkan has no instruction, or none with that meaning."""

from __future__ import annotations

from crosslane.core.ir import Operation, Value
from crosslane.core.passes import function_pass
from crosslane.core.types import BOOL, I32, integer
from crosslane.dialects import arith, flow, spirv
from crosslane.dialects.builder import Builder

# What they come to on one bit, where true is -1 as a signed number.
_ON_ONE_BIT: dict[type[Operation], type[Operation]] = {
    **dict.fromkeys([arith.Add, arith.Sub], arith.Xor),
    **dict.fromkeys([arith.Mul, arith.UMin, arith.SMax], arith.And),
    **dict.fromkeys([arith.UMax, arith.SMin], arith.Or),
}


@function_pass
def expand_arithmetic(function: flow.Construct) -> None:
    for op in function.walk(arith.Computation):
        if op.operands and (value := _expand(Builder.before(op), op)):
            op.replace_with(value)


def _expand(b: Builder, op: Operation) -> Value | None:
    x = op.operands[0]
    if (x.type.element is BOOL or op.result.type.element is BOOL) and (value := _expand_on_bits(b, op)):
        return value
    match op:
        case arith.SRem():  # OpSRem is undefined for negative operands
            return b(arith.Sub, x, b(arith.Mul, op.operands[1], b(arith.SDiv, *op.operands)))
        case arith.CopySign():
            element = integer(x.type.width)
            magnitude = b.binary(arith.And, b.bitcast(x, element), element.mask >> 1)
            sign = b.binary(arith.And, b.bitcast(op.operands[1], element), 1 << element.width - 1)
            return b.bitcast(b(arith.Or, magnitude, sign), x.type.element)
        case arith.FCompare(predicate="ord" | "uno"):
            first, *other = (_is_nan(b, value) for value in dict.fromkeys(op.operands))
            either = b(arith.Or, first, *other) if other else first
            return either if op.predicate == "uno" else b.invert(either)
        case _ if x.type.width > 64:
            return None  # what follows takes two words at most, and the emitter refuses the type
        case arith.PopCount() if x.type.width != 32:
            low, *high = (b(arith.PopCount, word) for word in _words(b, x))
            return b.resize(b(arith.Add, low, *high) if high else low, x.type.element)
        case arith.BitReverse() if x.type.width != 32:
            return _reverse(b, x)
        case arith.LeadingZeros():
            return b.resize(_leading_zeros(b, x), x.type.element)
        case arith.TrailingZeros():
            return b.resize(_trailing_zeros(b, x), x.type.element)
    return None


def _expand_on_bits(b: Builder, op: Operation) -> Value | None:
    """A boolean is no number in SPIR-V."""
    x, result = op.operands[0], op.result.type
    match op:
        case arith.Truncate():
            return b.compare("ne", b.binary(arith.And, x, 1), 0)
        case arith.ZeroExtend() | arith.SignExtend() | arith.IntToFloat():
            return b.select(x, b.constant(result, -1 if op.signed else 1), 0)
        case arith.FloatToInt():
            predicate, bound = ("ole", -1) if op.signed else ("oge", 1)
            return b(arith.FCompare, x, b.like(x, bound), predicate=predicate)
        case arith.ICompare() if x.type.element is BOOL and op.predicate not in ("eq", "ne"):
            less, greater = op.operands[:: 1 if (op.predicate[0] == "u") == (op.predicate[1] == "l") else -1]
            return b(arith.And if op.predicate[2] == "t" else arith.Or, b.invert(less), greater)
        case arith.SDiv() | arith.UDiv() | arith.AShr() | arith.PopCount() | arith.BitReverse() | arith.Bitcast():
            return x
        case arith.SRem() | arith.URem():
            return b.constant(result, 0)
        case arith.Shl() | arith.LShr():
            return b(arith.And, x, b.invert(op.operands[1]))
        case arith.LeadingZeros() | arith.TrailingZeros():
            return b.invert(x)
    return b(_ON_ONE_BIT[type(op)], *op.operands) if type(op) in _ON_ONE_BIT else None


def _is_nan(b: Builder, value: Value) -> Value:
    return b(spirv.Compute, value, type=value.type.with_element(BOOL), opcode="OpIsNan")


def _words(b: Builder, value: Value) -> list[Value]:
    """From the lowest. Vulkan's bit instructions take 32 bits only."""
    shifts = range(32, value.type.width, 32)
    return [b.resize(part, I32) for part in (value, *(b.binary(arith.LShr, value, shift) for shift in shifts))]


def _reverse(b: Builder, value: Value) -> Value:
    element = value.type.element
    low, *high = (b(arith.BitReverse, word) for word in _words(b, value))
    if not high:
        return b.resize(b.binary(arith.LShr, low, 32 - element.width), element)
    return b(arith.Or, b.binary(arith.Shl, b.resize(low, element), 32), b.resize(high[0], element))


def _find(b: Builder, name: str, word: Value) -> Value:
    """The number of a set bit, or -1."""
    return b(spirv.Compute, word, type=word.type, opcode=name, set="GLSL.std.450")


def _leading_zeros(b: Builder, value: Value) -> Value:
    low, *high = _words(b, value)
    highest = _find(b, "FindUMsb", low)
    for word in high:
        highest = b.select(b.compare("eq", word, 0), highest, b.binary(arith.Add, _find(b, "FindUMsb", word), 32))
    return b(arith.Sub, b.like(highest, value.type.width - 1), highest)


def _trailing_zeros(b: Builder, value: Value) -> Value:
    low, *high = _words(b, value)
    lowest = _find(b, "FindILsb", low)
    for word in high:
        lowest = b(arith.UMin, lowest, b.binary(arith.Or, _find(b, "FindILsb", word), 32))
    return b.binary(arith.UMin, lowest, value.type.width)
