"""Functions of our headers that some machine has an instruction for.

A builtin is an ordinary function with a reserved name. Its body is its meaning, and is what other machines inline.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from crosslane.core.ir import Value
from crosslane.core.passes import function_pass
from crosslane.core.types import I32, integer
from crosslane.dialects import flow
from crosslane.dialects.builder import Builder

_PREFIX = "__xl_builtin_"

Builtin = Callable[[Builder, flow.Call], Sequence[Value]]  # gives what replaces the results


@function_pass
def replace_builtins(function: flow.Function, builtins: Mapping[str, Builtin]) -> None:
    for call in function.walk(flow.Call):
        if call.callee.startswith(_PREFIX) and (builtin := builtins.get(call.callee.removeprefix(_PREFIX))):
            call.replace_with(*builtin(Builder.before(call), call))


# What both vendors' instructions compute. The results may need cutting to a word.


def pieces(word: int, width: int, signed: bool = False) -> list[int]:
    type = integer(width)
    found = [word >> shift & type.mask for shift in range(0, I32.width, width)]
    return list(map(type.signed, found)) if signed else found


def dot_product(width: int, first_byte: int, signed: bool, a: int, b: int, total: int) -> int:
    pairs = zip(pieces(a, width, signed), pieces(b, 8, signed)[first_byte:], strict=False)
    return total + sum(x * y for x, y in pairs)


def funnel_left(low: int, high: int, shift: int) -> int:
    return (high << 32 | low) << (shift & 31) >> 32


def funnel_right(low: int, high: int, shift: int) -> int:
    return (high << 32 | low) >> (shift & 31)
