"""`printf`, traps and the heap by the functions that the driver offers, for code that has none of our services."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from crosslane.core.ir import Operation, Value
from crosslane.core.types import PointerType
from crosslane.dialects import gpu, memory
from crosslane.targets.gpu import GpuEmitter


def _typed_generic(out: GpuEmitter, value: Value) -> str:
    return f"ptr {out.generic(value)}" if isinstance(value.type, PointerType) else out.typed(value)


def _print(out: GpuEmitter, op: gpu.Print) -> str:
    format, *values = op.operands
    buffer, end = out.add_to_prologue(f"alloca [{len(values)} x i64], align 8") if values else "null", 0
    for value in values:
        size = value.type.size
        start = -(-end // size) * size
        place, end = out.add(f"getelementptr i8, ptr {buffer}, i64 {start}"), start + size
        out.add_void(f"store {_typed_generic(out, value)}, ptr {place}, align {size}")
    return out.call("i32", "vprintf", _typed_generic(out, format), f"ptr {buffer}")


def _trap(out: GpuEmitter, op: gpu.Trap) -> None:
    """The driver words every message as that of an assertion."""
    kernel = [*op.ancestors()][-2].attributes["signature"]["name"]
    message, file, function = map(out.string, (op.message.removeprefix("assertion failed: "), op.location.file, kernel))
    out.call("void", "__assertfail", message, file, f"i32 {op.location.line % 2**31}", function, "i64 1")


def _allocate(out: GpuEmitter, op: Operation) -> str:
    return out.moved(out.call("ptr", "malloc", out.typed(op.operands[0])), "ptr", out.type(op.result.type))


def _free(out: GpuEmitter, op: Operation) -> None:
    out.call("void", "free", _typed_generic(out, op.operands[0]))


HANDLERS: dict[type[Operation], Callable[[Any, Any], str | None]] = {
    gpu.Print: _print,
    gpu.Trap: _trap,
    memory.Allocate: _allocate,
    memory.Free: _free,
}
