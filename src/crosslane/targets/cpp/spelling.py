"""How C++ spells the IR's types and constants, and text that must stay text."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Iterable

import numpy as np

from crosslane.core.types import BOOL, F32, F64, PointerType, Type, integer

LINE_WIDTH = 120
_PLAIN_IN_STRINGS = frozenset(range(32, 127)) - frozenset(b'"\\?')  # `?` may start a trigraph
_PUNCTUATION = re.compile(r"[()\[\] ]")


def container_width(type: Type) -> int:
    """An integer of an odd width is kept in the next larger one, whose other bits are zero."""
    return max(8, 1 << (type.width - 1).bit_length())


def is_mask(type: Type) -> bool:
    return type.element is BOOL and type.lanes > 1


def type_name(type: Type) -> str:
    """Of one lane. Half and bfloat16 are their bits."""
    element, width = type.element, container_width(type)
    if isinstance(element, PointerType):
        return "Address"
    if is_mask(type):
        return "Mask"
    plain = {BOOL: "bool", F32: "float", F64: "double"}
    return plain.get(element) or (f"u{width}" if width <= 64 else f"Unsigned<{width}>")


def signed_name(type: Type) -> str:
    width = container_width(type)
    return f"i{width}" if width <= 64 else f"Signed<{width}>"


def bits_name(type: Type) -> str:
    return type_name(integer(type.width))


def literal(type: Type, bits: int) -> str:
    """It has exactly the type that `type_name` gives."""
    element, name = type.element, type_name(type)
    if element is BOOL:
        return f"{bits}u" if is_mask(type) else "true" if bits else "false"
    if element is F32 or element is F64:
        number = (F32 if element is F32 else F64).decode(bits)
        if not math.isfinite(number):
            return f"bit_cast<{name}>({literal(integer(type.width), bits)})"
        return f"{np.float32(number)!s}f" if element is F32 else repr(number)
    if type.width == container_width(type) and -1024 <= type.signed(bits) < 0:
        return f"{name}({type.signed(bits)})"
    if bits >> 64:
        words = (literal(integer(64), bits >> at & (1 << 64) - 1) for at in range(0, container_width(type), 64))
        return f"from_words({', '.join(words)})"
    digits = f"{bits}u" if bits < 1 << 16 else f"{bits:#x}u"
    return digits if name == "u32" else f"{name}({digits})"


def enclosed(expression: str) -> str:
    """In parentheses, unless it is a name, a call or an element already."""
    depth = 0
    for mark in _PUNCTUATION.findall(expression):
        if mark == " " and not depth:
            return f"({expression})"
        depth += (mark in "([") - (mark in ")]")
    return f"({expression})" if expression[0] in "-!~" else expression


def string(text: str) -> str:
    data = text.encode("utf-8", "surrogateescape")
    return '"' + "".join(chr(byte) if byte in _PLAIN_IN_STRINGS else f"\\{byte:03o}" for byte in data) + '"'


def comment(text: str) -> str:
    """One line of ASCII, which cannot end in a splice."""
    return "// " + re.sub(r"[^ -~]|[\\?]", "_", text)


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" if line else line for line in lines]


def listed(opening: str, items: Iterable[str], closing: str) -> list[str]:
    """On one line if they fit there."""
    glue = "\0"  # keeps an item on one line
    text = ", ".join(item.replace(" ", glue) for item in items)
    fits = len(opening + text + closing) <= LINE_WIDTH - 4
    rows = textwrap.wrap(text, LINE_WIDTH - 12, break_long_words=False, break_on_hyphens=False)
    lines = [opening + text] if fits or not rows else [opening.rstrip(), *indented(rows)]
    return [line.replace(glue, " ") for line in (*lines[:-1], lines[-1] + closing)]


def byte_array(head: str, data: bytes) -> list[str]:
    return listed(f"{head} = {{", map(str, data), "};")
