"""A `mov` in inline assembly. LLVM cannot see what it gives, and `ptxas` removes it."""

from __future__ import annotations

from crosslane.core.types import Type
from crosslane.targets.gpu import GpuEmitter

_CONSTRAINTS = {16: "h", 32: "r", 64: "l"}
PURE = "nounwind willreturn memory(none)"  # the attributes of assembly that only computes


def opaque_copy(out: GpuEmitter, type: Type, typed_source: str) -> str:
    code = _CONSTRAINTS[type.width]
    text = f'"mov.b{type.width} $0, $1;", "={code},{code}"'
    return out.add(f"call {out.type(type)} asm {text}({typed_source}) {PURE}")


def opaque_value(out: GpuEmitter, type: Type, source: str) -> str:
    """Of a number or a special register, as PTX spells it."""
    text = f'"mov.u{type.width} $0, {source};", "={_CONSTRAINTS[type.width]}"'
    return out.add(f"call {out.type(type)} asm {text}() {PURE}")
