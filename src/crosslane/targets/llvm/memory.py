"""The `memory` dialect. Globals are the target's own business, and so are casts where it has several address spaces."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from crosslane.core.ir import Operation
from crosslane.core.types import I64
from crosslane.dialects import memory, vector
from crosslane.targets.llvm.text import FunctionText

_ATOMIC_NAMES = {"exchange": "xchg", "smin": "min", "smax": "max", "increment": "uinc_wrap", "decrement": "udec_wrap"}


def _offset(out: FunctionText, op: memory.Offset) -> str:
    base = op.operands[0]
    # With a scalar base in sight, LLVM gathers by 32-bit indices.
    address = out.typed(base.op.operands[0] if isinstance(base.op, vector.Splat) and op.strides else base)
    name, type = "", out.type(op.result.type)
    for index, stride in op.terms:
        if stride > 0:
            name = out.add(f"getelementptr [{stride} x i8], {address}, {out.typed(index)}")
        else:
            wide = index.type.with_element(I64)
            number = out.names[index] if index.type is wide else out.add(f"sext {out.typed(index)} to {out.type(wide)}")
            scaled = out.add(f"mul {out.type(wide)} {number}, {out.constant(wide, stride & I64.mask)}")
            name = out.add(f"getelementptr i8, {address}, {out.type(wide)} {scaled}")
        address = f"{type} {name}"
    return out.add(f"getelementptr i8, {address}, i64 {op.constant}") if op.constant or not name else name


def _ordering(out: FunctionText, op: memory.Ordered) -> str:
    return out.sync_scope(op.scope) + ("monotonic" if op.ordering == "relaxed" else op.ordering)


def _access(out: FunctionText, op: memory.Access) -> str | None:
    if isinstance(op, memory.AtomicAccess):
        is_unfit = op.ordering in ("acq_rel", "release" if op.results else "acquire")  # LLVM has no such access
        ordering = out.sync_scope(op.scope) + "seq_cst" if is_unfit else _ordering(out, op)
        kind, ending = "atomic ", f" {ordering}, align {op.accessed.size}"
    else:
        kind, ending = "volatile " * op.attributes.get("volatile", False), f", align {op.alignment}"
    if op.results:
        return out.add(f"load {kind}{out.type(op.accessed)}, {out.typed(op.address)}{ending}")
    out.add_void(f"store {kind}{out.typed(op.operands[1])}, {out.typed(op.address)}{ending}")
    return None


def atomic(out: FunctionText, op: memory.Atomic, typed_operand: str = "") -> str:
    operands = f"{out.typed(op.address)}, {typed_operand or out.typed(op.operands[1])}"
    return out.add(f"atomicrmw {_ATOMIC_NAMES.get(op.kind, op.kind)} {operands} {_ordering(out, op)}")


def _compare_exchange(out: FunctionText, op: memory.CompareExchange) -> str:
    on_failure = {"relaxed": "monotonic", "release": "monotonic", "acq_rel": "acquire"}.get(op.ordering, op.ordering)
    pair = out.add(f"cmpxchg {', '.join(map(out.typed, op.operands))} {_ordering(out, op)} {on_failure}")
    return out.add(f"extractvalue {{{out.type(op.accessed)}, i1}} {pair}, 0")


def _fence(out: FunctionText, op: memory.Fence) -> None:
    if op.ordering != "relaxed":
        out.add_void(f"fence {_ordering(out, op)}")


def _prefetch(out: FunctionText, op: memory.Prefetch) -> None:
    out.call("void", "llvm.prefetch.p0", out.typed(op.operands[0]), f"i32 {op.for_writing:d}", "i32 3", "i32 1")


HANDLERS: dict[type[Operation], Callable[[Any, Any], str | None]] = {
    memory.Local: lambda out, op: out.add_to_prologue(f"alloca [{op.size} x i8], align {op.alignment}"),
    memory.Offset: _offset,
    memory.Cast: lambda out, op: out.names[op.operands[0]],
    **dict.fromkeys((memory.Load, memory.Store, memory.AtomicLoad, memory.AtomicStore), _access),
    memory.Atomic: atomic,
    memory.CompareExchange: _compare_exchange,
    memory.Fence: _fence,
    memory.Prefetch: _prefetch,
}
