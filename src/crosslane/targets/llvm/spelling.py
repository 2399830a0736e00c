"""How LLVM spells vectors, overloaded names and strings."""

from __future__ import annotations

from collections.abc import Iterable

from crosslane.core.types import F32, F64, PointerType, Type


def shaped(like: Type, element: str) -> str:
    return f"<{like.lanes} x {element}>" if like.lanes > 1 else element


def suffix(type: Type) -> str:
    """As the names of overloaded intrinsics spell a type."""
    element = (
        "p0"
        if isinstance(type.element, PointerType)
        else type.element.text
        if type.element in (F32, F64)
        else f"i{type.width}"
    )
    return f"v{type.lanes}{element}" if type.lanes > 1 else element


def leading_type(typed: str) -> str:
    """Of a value with its type."""
    if typed[0] == "<":
        return typed[: typed.index(">") + 1]
    return typed[: typed.index(")") + 1] if typed.startswith("ptr addrspace(") else typed.partition(" ")[0]


def lane_list(lanes: Iterable[int]) -> str:
    items = [f"i32 {lane}" if lane >= 0 else "i32 poison" for lane in lanes]
    return f"<{len(items)} x i32> <{', '.join(items)}>"


def byte_string(data: bytes) -> str:
    return (
        'c"' + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in data) + '"'
    )


def quoted(text: str) -> str:
    return byte_string(text.encode("utf-8", "surrogateescape"))[1:]
