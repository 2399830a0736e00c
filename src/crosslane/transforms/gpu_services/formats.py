"""Code that finds out, on the device, which arguments of a `printf` are strings and how much of each it prints."""

from __future__ import annotations

from collections.abc import Sequence

from crosslane.core.ir import Value
from crosslane.core.types import BOOL, I8, I32, I64
from crosslane.dialects import arith
from crosslane.dialects.builder import Builder

_MAX_STRING = 1 << 24
_NO_PRECISION, _PRECISION_IS_ARGUMENT = -1, -2


def string_length(b: Builder, text: Value, limit: Value | None = None) -> Value:
    """Reads no further than `limit`, which is unsigned."""
    most = b.binary(arith.UMin, limit, _MAX_STRING) if limit else b.constant(I32, _MAX_STRING)
    loop = b.loop(b.constant(I32, 0), types=[I32], unroll=1)
    (length,) = loop.body.arguments
    with b.inside(loop.body):
        with b.when(b.compare("uge", length, most)):
            b.exit(loop, length)
        with b.when(b.compare("eq", b.load(b.offset(text, (length, 1)), I8), 0)):
            b.exit(loop, length)
        b.continue_(loop, b.binary(arith.Add, length, 1))
    return loop.result


def string_argument(b: Builder, format: Value, values: Sequence[Value], index: int) -> tuple[Value, Value]:
    """Whether `values[index]` is a string for `%s` and not null, and its length, which is otherwise 0."""
    is_for_s, precision = _conversion(b, format, index)
    if index and values[index - 1].type is I32:
        precision = b.select(b.compare("eq", precision, _PRECISION_IS_ARGUMENT), values[index - 1], precision)
    is_string = b(arith.And, is_for_s, b.compare("ne", b.bitcast(values[index], I64), 0))
    return is_string, string_length(b, values[index], b.select(is_string, precision, 0))


def _conversion(b: Builder, format: Value, wanted: int) -> tuple[Value, Value]:
    """Whether the conversion that takes that argument is `%s`, and its precision."""
    zero, none, no = b.constant(I32, 0), b.constant(I32, _NO_PRECISION), b.constant(BOOL, 0)
    loop = b.loop(zero, zero, none, no, types=[BOOL, I32], unroll=1)
    at, argument, precision, is_inside = loop.body.arguments
    with b.inside(loop.body):
        letter = b.resize(b.load(b.offset(format, (at, 1)), I8), I32)
        following = b.binary(arith.Add, at, 1)
        with b.when(b.compare("eq", letter, 0)):
            b.exit(loop, no, none)
        with b.when(b.invert(is_inside)):
            b.continue_(loop, following, argument, none, _is_among(b, letter, "%"))
        with b.when(_is_among(b, letter, "diouxXeEfFgGaAcsp")):
            with b.when(b.compare("eq", argument, wanted)):
                b.exit(loop, _is_among(b, letter, "s"), precision)
            b.continue_(loop, following, b.binary(arith.Add, argument, 1), none, no)
        is_star, has_precision = _is_among(b, letter, "*"), b.compare("sge", precision, 0)
        digits = b(arith.Add, b.binary(arith.Mul, precision, 10), b.binary(arith.Sub, letter, ord("0")))
        read = b.select(_is_among(b, letter, "0123456789"), b.binary(arith.UMin, digits, _MAX_STRING), precision)
        read = b.select(is_star, b.constant(I32, _PRECISION_IS_ARGUMENT), read)
        precision = b.select(_is_among(b, letter, "."), zero, b.select(has_precision, read, precision))
        goes_on = b(arith.Or, _is_among(b, letter, "-+ #.*0123456789"), _is_among(b, letter, "hlzjtL"))
        b.continue_(loop, following, b(arith.Add, argument, b.resize(is_star, I32)), precision, goes_on)
    return loop.results[0], loop.results[1]


def _is_among(b: Builder, letter: Value, letters: str) -> Value:
    """`letters` lie within 64 of each other. A shift clamps, so all others give 0."""
    first = ord(min(letters))
    if len(letters) == 1:
        return b.compare("eq", letter, first)
    table = b.constant(I64, sum(1 << ord(each) - first for each in letters))
    return b.resize(b(arith.LShr, table, b.resize(b.binary(arith.Sub, letter, first), I64)), BOOL)
