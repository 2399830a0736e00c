"""What C's `printf` formats mean."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Callable, Sequence

CONVERSION = re.compile(rb"%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|[lzjtL]|)([diouxXeEfFgGaAcsp%])")
_WIDTHS = {b"hh": 8, b"h": 16, b"": 32}
_FIELD_LIMIT = 1 << 20  # on a width or a precision


def format_text(format: bytes, values: Sequence[int], string_at: Callable[[int], bytes]) -> bytes:
    """`values` are bit patterns. A conversion that is unknown, or has no value left, stays as it was written."""
    remaining = list(reversed(values))

    def field(text: bytes) -> int:
        number = _signed(remaining.pop(), 32) if text == b"*" else int(text.lstrip(b"0")[:9] or 0)
        return max(-_FIELD_LIMIT, min(number, _FIELD_LIMIT))

    def convert(match: re.Match[bytes]) -> bytes:
        flags, width_text, precision_text, length, kind = match.groups()
        if kind == b"%":
            return kind
        if len(remaining) <= match[0].count(b"*"):
            return match[0]
        width, precision = field(width_text), -1 if precision_text is None else field(precision_text)
        bits = remaining.pop()
        prefix, digits, pads_with_zeros = b"", b"", False
        if kind in b"diouxX":
            prefix, digits = _integer(bits, _WIDTHS.get(length, 64), flags, precision, kind)
            pads_with_zeros = precision < 0
        elif kind in b"eEfFgGaA":
            prefix, digits = _real(bits, flags, precision, kind)
            pads_with_zeros = digits[:1].isdigit()
        elif kind == b"s":
            digits = (string_at(bits) if bits else b"(null)")[: precision if precision >= 0 else None]
        else:
            digits = bytes([bits & 0xFF]) if kind == b"c" else b"%#x" % bits if bits else b"(nil)"
        if b"-" in flags or width < 0:
            return (prefix + digits).ljust(abs(width))
        if b"0" in flags and pads_with_zeros:
            return prefix + digits.rjust(width - len(prefix), b"0")
        return (prefix + digits).rjust(width)

    return CONVERSION.sub(convert, format)


def _signed(bits: int, width: int) -> int:
    return (bits + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def _sign(is_negative: bool, flags: bytes) -> bytes:
    return b"-" if is_negative else b"+" if b"+" in flags else b" " * (b" " in flags)


def _integer(bits: int, width: int, flags: bytes, precision: int, kind: bytes) -> tuple[bytes, bytes]:
    number = _signed(bits, width) if kind in b"di" else bits % (1 << width)
    digits = ((b"%" + kind) % abs(number) if number or precision else b"").rjust(precision, b"0")
    if kind in b"di":
        return _sign(number < 0, flags), digits
    if b"#" in flags and kind == b"o" and not digits.startswith(b"0"):
        return b"", b"0" + digits
    return (b"0" + kind) * (b"#" in flags and kind in b"xX" and number != 0), digits


def _real(bits: int, flags: bytes, precision: int, kind: bytes) -> tuple[bytes, bytes]:
    magnitude = abs(struct.unpack("<d", bits.to_bytes(8, "little"))[0])
    sign, keeps_point = _sign(bits >> 63 == 1, flags), b"#" in flags
    if kind not in b"aA" or not math.isfinite(magnitude):
        letter = {b"a": b"e", b"A": b"E"}.get(kind, kind)
        return sign, (b"%" + b"#" * keeps_point + b".*" + letter) % (6 if precision < 0 else precision, magnitude)
    mantissa, _, exponent = magnitude.hex()[2:].partition("p")
    digits = mantissa.replace(".", "").ljust(14, "0")
    if 0 <= precision < 13:
        step = 16 ** (13 - precision)
        kept, rest = divmod(int(digits, 16), step)
        digits = f"{kept + (2 * rest + kept % 2 > step):0{precision + 1}x}"
    fraction = digits[1:].rstrip("0") if precision < 0 else digits[1:].ljust(precision, "0")
    text = f"{digits[0]}{'.' * (keeps_point or bool(fraction))}{fraction}p{exponent}".encode()
    return (sign + b"0X", text.upper()) if kind == b"A" else (sign + b"0x", text)
