"""Addresses and accesses as expressions. An access to a vector is spelt for one lane."""

from __future__ import annotations

from crosslane.core.ir import Operation, Value
from crosslane.core.types import BLOCK_SPACES, I64, Type, space_of
from crosslane.dialects import memory, vector
from crosslane.targets.cpp.arithmetic import bitcast
from crosslane.targets.cpp.spelling import bits_name, container_width, literal, type_name
from crosslane.targets.cpp.text import LANE, Expressions, FunctionText


def _offset(out: FunctionText, op: memory.Offset) -> str:
    def sign(number: int) -> str:
        return " - " if number < 0 else " + "

    text = out.operand(op.operands[0])
    for index, stride in op.terms:
        wide = out.operand(index) if index.type.element is I64 else f"u64({out.signed(index)})"
        text += sign(stride) + f"{abs(stride) & I64.mask}u * " * (abs(stride) != 1) + wide
    return text + f"{sign(op.constant)}{abs(op.constant) & I64.mask}u" * bool(op.constant)


def _plain(out: FunctionText, op: Operation, type: Type) -> str:
    address, size = op.operands[0], type.element.size
    place = out.of(address) if address.type.lanes == type.lanes else f"{out.operand(address)} + {size}u * {LANE}"
    types = type_name(type) + f", {size}" * (8 * size != container_width(type))
    return f"load<{types}>({place})" if op.results else f"store<{types}>({place}, {out.of(op.operands[1])})"


def _access(out: FunctionText, op: memory.PlainAccess) -> str:
    type = op.accessed
    # Only one thread ever runs a block, so its own memory needs nothing.
    is_seen_by_others = op.volatile and space_of(op.address.type) not in BLOCK_SPACES
    if is_seen_by_others and type.lanes == 1 and type.size in (1, 2, 4, 8) and op.alignment >= type.size:
        return _atomically(out, op, "atomic_load" if op.results else "relaxed_store")
    return _plain(out, op, type)


def _masked(out: FunctionText, op: vector.MaskedAccess) -> str:
    mask, type = op.operands[-1], (op.results[0] if op.results else op.operands[1]).type
    access = _plain(out, op, type)
    if mask.constant == 1:
        return access
    return f"{out.operand(mask)} ? {access} : {literal(type, 0)}" if op.results else f"if ({out.of(mask)}) {access}"


def _atomically(out: FunctionText, op: memory.Access, function: str) -> str:
    out.support.add("atomics")
    name, bits = type_name(op.accessed), bits_name(op.accessed)

    def as_bits(value: Value) -> str:
        return bitcast(name, out.of(value), bits)

    call = f"{function}<{bits}>({', '.join([out.of(op.address), *map(as_bits, op.operands[1:])])})"
    return bitcast(bits, call, name) if op.results else call


def _fence(out: FunctionText, op: Operation) -> str:
    out.support.add("atomics")
    return "fence()"


EXPRESSIONS: Expressions = {
    memory.Offset: _offset,
    memory.Cast: lambda out, op: out.of(op.operands[0]),
    **dict.fromkeys((memory.Load, memory.Store), _access),
    **dict.fromkeys((vector.MaskedLoad, vector.MaskedStore, vector.Gather, vector.Scatter), _masked),
    memory.AtomicLoad: lambda out, op: _atomically(out, op, "atomic_load"),
    memory.AtomicStore: lambda out, op: _atomically(
        out, op, "relaxed_store" if op.ordering == "relaxed" else "atomic_exchange"
    ),
    memory.Atomic: lambda out, op: _atomically(out, op, f"atomic_{op.kind}"),
    memory.CompareExchange: lambda out, op: _atomically(out, op, "compare_exchange"),
    memory.Fence: _fence,
    memory.Prefetch: lambda out, op: f"static_cast<void>({out.of(op.operands[0])})",
}
