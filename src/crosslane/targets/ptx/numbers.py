"""Arithmetic that is one instruction in PTX, and that LLVM would spell out or not know."""

from __future__ import annotations

from crosslane.core.ir import Operation
from crosslane.core.types import BF16, F16, F32, F64, I16, I32, I64, FloatType
from crosslane.dialects import arith, memory
from crosslane.targets.gpu import GpuEmitter
from crosslane.targets.ptx.rounding import Rounded, RoundedConversion

_ROUNDINGS = {"even": "rn", "down": "rm", "up": "rp", "zero": "rz"}
_HALF_ARITHMETIC = arith.Contractable | arith.Fma | arith.FMin | arith.FMax | arith.FNeg | arith.FAbs | arith.FCompare
_FIRST_WITH_BFLOAT = 80


def is_native(op: Operation, capability: int) -> bool:
    """Of arithmetic on half and bfloat16: whether LLVM selects instructions for it that round once."""
    types = {value.type for value in (*op.operands, op.result)}
    if BF16 in types and capability < _FIRST_WITH_BFLOAT:
        return False
    if isinstance(op, arith.FloatConvert):
        return F32 in types or types == {F16, F64}
    return isinstance(op, _HALF_ARITHMETIC)


def saturating_conversion(out: GpuEmitter, op: arith.FloatToInt) -> str:
    """`cvt` saturates. It makes 0 of a NaN only from a float to 32 bits."""
    value, type, toward = op.operands[0], op.result.type, "zero"
    if isinstance(rounding := value.op, arith.Round):
        value, toward = rounding.operands[0], rounding.toward
    wide = I32 if type.width <= 32 else I64
    result = f"{'' if op.signed else 'u'}{'i' if wide is I32 else 'll'}"
    intrinsic = f"llvm.nvvm.{'f' if value.type is F32 else 'd'}2{result}.{_ROUNDINGS[toward]}"
    name = out.call(wide.text, intrinsic, out.typed(value))
    if (value.type, wide) != (F32, I32):
        is_number = out.add(f"fcmp ord {out.typed(value)}, 0.0")
        name = out.add(f"select i1 {is_number}, {wide} {name}, {wide} 0")
    if type is wide:
        return name
    least, greatest = type.signed_range
    for clamp, limit in (("smax", least), ("smin", greatest)) if op.signed else (("umin", type.mask),):
        name = out.call(wide.text, f"llvm.{clamp}.{wide}", f"{wide} {name}", f"{wide} {limit}")
    return out.add(f"trunc {wide} {name} to {type}")


def exposes_sign(op: arith.Bitcast) -> bool:
    """Whether integer arithmetic may reach a float's sign. LLVM would make `neg` or `abs` of it, which alter a NaN."""
    is_used = any(not isinstance(user, memory.Access | arith.ICompare) for user in op.result.users)
    return is_used and isinstance(op.operands[0].type, FloatType) and op.result.type in (I16, I32, I64)


def rounded(out: GpuEmitter, op: Rounded) -> str:
    name = f"llvm.nvvm.{op.kind}.{_ROUNDINGS[op.toward]}.{'f' if op.result.type is F32 else 'd'}"
    return out.call(out.type(op.result.type), name, *map(out.typed, op.operands))


def rounded_conversion(out: GpuEmitter, op: RoundedConversion) -> str:
    value, type = op.operands[0], op.result.type
    source = "d" if value.type is F64 else "u" * (not op.signed) + ("i" if value.type is I32 else "ll")
    name = f"llvm.nvvm.{source}2{'f' if type is F32 else 'd'}.{_ROUNDINGS[op.toward]}"
    return out.call(out.type(type), name, out.typed(value))


def function(out: GpuEmitter, op: Operation) -> str:
    """Of `ptx.instruction`."""
    name, type = op.attributes["function"], op.result.type
    if name == "tanh.approx":
        out.declarations["declare float @llvm.tanh.f32(float)"] = None
        return out.add(f"call afn float @llvm.tanh.f32({out.typed(op.operands[0])})")
    suffix = type.text if name.startswith("ex2") else "f" if type is F32 else "d"
    return out.call(out.type(type), f"llvm.nvvm.{name}.{suffix}", out.typed(op.operands[0]))
