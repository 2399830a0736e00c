"""Leave half and bfloat16 only as storage: compute in `f32`, which rounds the same, and convert by bits.

Conversion between `f16` and `f32` stays, as machines have it.
"""

from __future__ import annotations

from collections.abc import Callable

from crosslane.core.ir import Operation, Value
from crosslane.core.passes import function_pass
from crosslane.core.types import BF16, F16, F32, F64, I16, I32, FloatType, Type
from crosslane.dialects import arith, flow
from crosslane.dialects.builder import Builder

NARROW = (F16, BF16)
_CUT_BITS = 0x7FF  # 11 of 64, which leaves a double's 53
_MOVING_BITS = arith.Constant | arith.Select | arith.Bitcast


@function_pass
def expand_narrow_floats(function: flow.Function, is_native: Callable[[Operation], bool] = lambda op: False) -> None:
    for op in function.walk(arith.Computation):
        if is_narrow_arithmetic(op) and not is_native(op):
            op.replace_with(_expand(Builder.before(op), op))


def is_narrow_arithmetic(op: Operation) -> bool:
    if not isinstance(op, arith.Computation) or isinstance(op, _MOVING_BITS):
        return False
    types = {value.type.element for value in (*op.operands, op.result)}
    return not types.isdisjoint(NARROW) and not (isinstance(op, arith.FloatConvert) and types == {F16, F32})


def _expand(b: Builder, op: Operation) -> Value:
    result = op.result.type
    if isinstance(op, arith.FloatConvert):
        return _convert(b, op.operands[0], result.element)
    # One rounding must be all: these are exact, or as good as exact, only in double.
    working = F64 if isinstance(op, arith.Fma | arith.IntToFloat) else F32
    operands = [_convert(b, value, working) if value.type.element in NARROW else value for value in op.operands]
    if isinstance(op, arith.IntToFloat) and result.element is BF16 and operands[0].type.width > F64.fraction_bits + 1:
        operands = [_fitting_a_double(b, operands[0], op.signed)]
    if result.element not in NARROW:
        return b.insert(type(op)(operands, [result], op.attributes, op.location)).result
    attributes = {name: value for name, value in op.attributes.items() if name != "contract"}
    wide = b.insert(type(op)(operands, [result.with_element(working)], attributes, op.location)).result
    if isinstance(op, arith.Fma) and result.element is BF16:
        wide = _with_lost_addend(b, wide, b(arith.FMul, *operands[:2]), operands[2])
    return _convert(b, wide, result.element)


def _fitting_a_double(b: Builder, number: Value, signed: bool) -> Value:
    """One of up to 64 bits that rounds to bfloat16 the same: the bits that are cut off leave a trace above them."""
    cut = b.binary(arith.And, number, _CUT_BITS)
    rounded_to_odd = b.binary(arith.And, b(arith.Or, number, b.binary(arith.Add, cut, _CUT_BITS)), ~_CUT_BITS)
    is_large = b.compare("uge", b.binary(arith.Add, number, signed << 32), 1 << 33)
    return b.select(is_large, rounded_to_odd, number)


def _with_lost_addend(b: Builder, total: Value, product: Value, addend: Value) -> Value:
    """An addend too small to change the double still decides which way a tie rounds."""
    is_unchanged = b(arith.FCompare, total, product, predicate="oeq")
    is_lost = b(arith.And, is_unchanged, b(arith.FCompare, addend, b.like(addend, 0), predicate="one"))
    nudge = b(arith.CopySign, b.like(total, 2.0**-40), b(arith.FMul, total, addend))
    return b.select(is_lost, b(arith.FMul, total, b(arith.FAdd, b.like(total, 1), nudge)), total)


def _convert(b: Builder, value: Value, to: Type) -> Value:
    def native(value: Value, to: Type) -> Value:
        return value if value.type.element is to else b(arith.FloatConvert, value, type=value.type.with_element(to))

    if value.type.element is BF16:
        value = b.bitcast(b.binary(arith.Shl, b.resize(b.bitcast(value, I16), I32), 16), F32)
    elif value.type.element is F16:
        value = native(value, F32)
    elif value.type.element is F64 and to in NARROW:
        value = _round_to_odd(b, value, native(value, F32))
    if to is not BF16:
        return native(value, to)
    bits = b.bitcast(value, I32)
    tie_breaker = b.binary(arith.And, b.binary(arith.LShr, bits, 16), 1)
    rounded = b.binary(arith.LShr, b(arith.Add, b.binary(arith.Add, bits, 0x7FFF), tie_breaker), 16)
    rounded = b.select(b(arith.FCompare, value, value, predicate="ord"), rounded, 0x7FFF)
    return b.bitcast(b.resize(rounded, I16), BF16)


def _round_to_odd(b: Builder, exact: Value, nearest: Value) -> Value:
    """An `f32` that rounds to any narrower format as the `f64` would."""
    assert isinstance(exact.type.element, FloatType)
    back = b(arith.FloatConvert, nearest, type=exact.type)
    too_large = b(arith.FCompare, b(arith.FAbs, back), b(arith.FAbs, exact), predicate="ogt")
    inexact = b(arith.FCompare, back, exact, predicate="one")
    truncated = b(arith.Sub, b.bitcast(nearest, I32), b.resize(too_large, I32))
    return b.bitcast(b(arith.Or, truncated, b.resize(inexact, I32)), F32)
