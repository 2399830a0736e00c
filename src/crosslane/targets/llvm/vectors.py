"""The `vector` dialect."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from crosslane.core.ir import Operation, Value
from crosslane.core.types import BOOL, vector
from crosslane.dialects import vector as dialect
from crosslane.targets.llvm.spelling import lane_list, shaped, suffix
from crosslane.targets.llvm.text import FunctionText


def _splat(out: FunctionText, op: Operation) -> str:
    value, type = op.operands[0], op.result.type
    if value.type is BOOL:
        return out.add(
            f"select {out.typed(value)}, {out.type(type)} {out.constant(type, 1)}, {out.type(type)} zeroinitializer"
        )
    first = out.add(f"insertelement {out.type(type)} poison, {out.typed(value)}, i32 0")
    return out.add(
        f"shufflevector {out.type(type)} {first}, {out.type(type)} poison, <{type.lanes} x i32> zeroinitializer"
    )


def _literal(out: FunctionText, op: dialect.Literal) -> str:
    type = op.result.type
    element = out.element(type)
    return "<" + ", ".join(f"{element} {type.signed(bits)}" for bits in op.lanes) + ">"


def _concatenate(out: FunctionText, op: Operation) -> str:
    type, parts = op.operands[0].type, [out.names[operand] for operand in op.operands]
    if type.lanes == 1:
        whole, made = "poison", shaped(op.result.type, "i1") if type is BOOL else out.type(op.result.type)
        for lane, operand in enumerate(op.operands):
            whole = out.add(f"insertelement {made} {whole}, {out.typed(operand)}, i32 {lane}")
        return out.from_predicate(whole, op.result.type) if type is BOOL else whole
    while len(parts) > 1:
        text, lanes = out.type(type), min(2 * type.lanes, op.result.type.lanes)
        pairs = zip(parts[::2], [*parts[1::2], "zeroinitializer"], strict=False)
        parts = [out.add(f"shufflevector {text} {a}, {text} {b}, {lane_list(range(lanes))}") for a, b in pairs]
        type = vector(type.element, lanes)
    return parts[0]


def _extract(out: FunctionText, op: Operation) -> str:
    value, lane = op.operands
    return out.add(
        f"extractelement {out.predicate(value) if value.type.element is BOOL else out.typed(value)}, {out.typed(lane)}"
    )


def _swizzle(out: FunctionText, op: dialect.Swizzle) -> str:
    return out.add(f"shufflevector {out.typed(op.operands[0])}, {out.typed(op.operands[1])}, {lane_list(op.lanes)}")


def _permute(out: FunctionText, op: Operation) -> str:
    value, indices = op.operands
    type = op.result.type
    array = out.add_to_prologue(f"alloca {out.type(value.type)}, align 64")
    out.add_void(f"store {out.typed(value)}, ptr {array}, align 64")
    addresses = out.add(f"getelementptr {out.type(type.element)}, ptr {array}, {out.typed(indices)}")
    arguments = (
        f"{shaped(type, 'ptr')} {addresses}",
        f"{shaped(type, 'i1')} splat (i1 true)",
        f"{out.type(type)} zeroinitializer",
    )
    return out.call(out.type(type), f"llvm.masked.gather.{suffix(type)}.v{type.lanes}p0", *arguments)


def _reinterpret(out: FunctionText, op: Operation) -> str:
    value, type = op.operands[0], op.result.type
    operand = out.predicate(value) if value.type.element is BOOL else out.typed(value)
    if type.element is BOOL:
        return out.from_predicate(out.add(f"bitcast {operand} to {shaped(type, 'i1')}"), type)
    return out.add(f"bitcast {operand} to {out.type(type)}")


def _reduce(out: FunctionText, op: dialect.Reduce) -> str:
    value, element = op.operands[0], out.type(op.result.type)
    if op.result.type is BOOL:
        return out.call("i1", f"llvm.vector.reduce.{op.kind}.{suffix(value.type)}", out.predicate(value))
    name = f"llvm.vector.reduce.{op.kind}.{suffix(value.type)}"
    if op.kind != "fadd":
        return out.call(element, name, out.typed(value))
    out.declarations[f"declare {element} @{name}({element}, {out.type(value.type)})"] = None
    return out.add(f"call reassoc {element} @{name}({element} -0.0, {out.typed(value)})")


def _masked(out: FunctionText, op: dialect.MaskedAccess) -> str:
    address: Value = op.operands[0]
    type = (op.results[0] if op.results else op.operands[1]).type
    name = (
        f"llvm.masked.{op.name.removeprefix('vector.').removeprefix('masked_')}.{suffix(type)}.{suffix(address.type)}"
    )
    place, mask = f"{out.type(address.type)} align {op.alignment} {out.names[address]}", out.predicate(op.operands[-1])
    if op.results:
        return out.call(out.type(type), name, place, mask, f"{out.type(type)} zeroinitializer")
    return out.call("void", name, out.typed(op.operands[1]), place, mask)


HANDLERS: dict[type[Operation], Callable[[Any, Any], str | None]] = {
    dialect.Splat: _splat,
    dialect.Literal: _literal,
    dialect.Concatenate: _concatenate,
    dialect.Extract: _extract,
    dialect.Swizzle: _swizzle,
    dialect.Permute: _permute,
    dialect.Reinterpret: _reinterpret,
    dialect.Reduce: _reduce,
    **dict.fromkeys((dialect.MaskedLoad, dialect.MaskedStore, dialect.Gather, dialect.Scatter), _masked),
}
