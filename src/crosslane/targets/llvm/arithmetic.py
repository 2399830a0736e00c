"""The `arith` dialect. Shifts and conversions must be `in_range`, and divisions unable to trap."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from crosslane.core.ir import Operation
from crosslane.core.types import BOOL, F16, PointerType
from crosslane.dialects import arith, flow
from crosslane.targets.llvm.spelling import shaped
from crosslane.targets.llvm.text import FunctionText

_INSTRUCTIONS = (
    *(arith.Add, arith.Sub, arith.Mul, arith.SDiv, arith.UDiv, arith.SRem, arith.URem, arith.And, arith.Or, arith.Xor),
    *(arith.Shl, arith.LShr, arith.AShr, arith.FAdd, arith.FSub, arith.FMul, arith.FDiv),
)
_INTRINSICS: dict[type[Operation], str] = {
    **{kind: kind.name.removeprefix("arith.") for kind in (arith.SMin, arith.SMax, arith.UMin, arith.UMax)},
    **{kind: kind.name.removeprefix("arith.") for kind in (arith.Fma, arith.FAbs, arith.CopySign, arith.Sqrt)},
    arith.BitReverse: "bitreverse",
    arith.PopCount: "ctpop",
    arith.LeadingZeros: "ctlz",
    arith.TrailingZeros: "cttz",
    arith.FMin: "minimumnum",
    arith.FMax: "maximumnum",
}
_ROUNDINGS = {"even": "roundeven", "down": "floor", "up": "ceil", "zero": "trunc"}


def _instruction(out: FunctionText, op: Operation) -> str:
    flags = " contract" if op.attributes.get("contract") else " nsw" if steps_a_counter(op) else ""
    name = out.add(f"{op.name[6:]}{flags} {out.typed(op.operands[0])}, {out.names[op.operands[1]]}")
    may_be_poison = isinstance(op, arith.Shift) and op.operands[1].constant is None
    return out.add(f"freeze {out.type(op.result.type)} {name}") if may_be_poison else name


def steps_a_counter(op: Operation) -> bool:
    """The one promise that is passed on: it lets LLVM strength-reduce addresses, and is never speculated."""
    if not op.attributes.get("nsw") or op.operands[0].op or op.operands[1].constant is None:
        return False
    return isinstance(op, arith.Add) and any(isinstance(user, flow.Continue) for user in op.result.users)


def _intrinsic(out: FunctionText, op: Operation) -> str:
    name = _ROUNDINGS[op.toward] if isinstance(op, arith.Round) else _INTRINSICS[type(op)]
    arguments = [out.typed(operand) for operand in op.operands] + ["i1 false"] * (name in ("ctlz", "cttz"))
    result = op.result.type
    overload = f"v{result.lanes}" * (result.lanes > 1) + result.element.text
    return out.call(out.type(result), f"llvm.{name}.{overload}", *arguments)


def _compare(out: FunctionText, op: arith.ICompare | arith.FCompare) -> str:
    name = out.add(f"{op.name[6:]} {op.predicate} {out.typed(op.operands[0])}, {out.names[op.operands[1]]}")
    return out.from_predicate(name, op.result.type)


def _select(out: FunctionText, op: Operation) -> str:
    return out.add(f"select {out.predicate(op.operands[0])}, {out.typed(op.operands[1])}, {out.typed(op.operands[2])}")


def _cast(out: FunctionText, op: Operation, instruction: str) -> str:
    source, type = op.operands[0], op.result.type
    operand = out.predicate(source) if source.type.element is BOOL else out.typed(source)
    if type.element is BOOL:
        return out.from_predicate(out.add(f"{instruction} {operand} to {shaped(type, 'i1')}"), type)
    return out.add(f"{instruction} {operand} to {out.type(type)}")


def _float_to_int(out: FunctionText, op: arith.FloatToInt) -> str:
    return out.add(f"freeze {out.type(op.result.type)} {_cast(out, op, 'fptosi' if op.signed else 'fptoui')}")


def _float_convert(out: FunctionText, op: Operation) -> str:
    source, type = op.operands[0], op.result.type
    half = shaped(type, "half")
    if source.type.element is F16:
        return out.add(f"fpext {half} {out.add(f'bitcast {out.typed(source)} to {half}')} to {out.type(type)}")
    if type.element is F16:
        return out.add(f"bitcast {half} {out.add(f'fptrunc {out.typed(source)} to {half}')} to {out.type(type)}")
    return _cast(out, op, "fpext" if type.width > source.type.width else "fptrunc")


def _bitcast(out: FunctionText, op: Operation) -> str:
    value, type = op.operands[0], op.result.type
    from_pointer, to_pointer = (isinstance(t.element, PointerType) for t in (value.type, type))
    if from_pointer == to_pointer:
        return out.add(f"bitcast {out.typed(value)} to {out.type(type)}")
    number = shaped(type, "i64")
    bits = out.add(f"{'ptrtoint' if from_pointer else 'bitcast'} {out.typed(value)} to {number}")
    return out.add(f"{'inttoptr' if to_pointer else 'bitcast'} {number} {bits} to {out.type(type)}")


HANDLERS: dict[type[Operation], Callable[[Any, Any], str | None]] = {
    **dict.fromkeys(_INSTRUCTIONS, _instruction),
    **dict.fromkeys([*_INTRINSICS, arith.Round], _intrinsic),
    **dict.fromkeys((arith.Truncate, arith.SignExtend, arith.ZeroExtend), lambda out, op: _cast(out, op, op.name[6:])),
    arith.Constant: lambda out, op: out.constant(op.result.type, op.bits),
    arith.FNeg: lambda out, op: out.add(f"fneg {out.typed(op.operands[0])}"),
    arith.ICompare: _compare,
    arith.FCompare: _compare,
    arith.Select: _select,
    arith.IntToFloat: lambda out, op: _cast(out, op, "sitofp" if op.signed else "uitofp"),
    arith.FloatToInt: _float_to_int,
    arith.FloatConvert: _float_convert,
    arith.Bitcast: _bitcast,
}
