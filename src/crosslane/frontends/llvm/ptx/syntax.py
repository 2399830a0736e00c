"""The text of an `asm` statement, as a series of braces, declarations and instructions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from crosslane.frontends.llvm.refusals import Refusal

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_NAME = r"[%$\w]+"
_STATEMENT = re.compile(
    rf"""[\s;]*(?:
        (?P<brace>[{{}}])
      | {_NAME}\s*:(?!:)  # a label, which means nothing while `bra` is refused
      | (?:@\s*(?P<guard>!?\s*{_NAME})\s+)? (?P<name>\.?[\w:]+(?:\s*\.[\w:]+)*) (?P<operands>[^;]*) (?:;|$)
    )""",
    re.VERBOSE,
)
_OPERAND = re.compile(r"(?:\{[^}]*\}|\[[^]]*\]|[^,])+")


class Statement(NamedTuple):
    name: str  # with its modifiers; or a brace
    operands: list[str]  # without white space
    guard: str = ""


def statements_of(text: str) -> Iterator[Statement]:
    text, position = _COMMENT.sub(" ", text).rstrip("; \t\r\n"), 0
    while position < len(text):
        if not (found := _STATEMENT.match(text, position)):
            raise Refusal(f'this inline assembly cannot be read as PTX: "{" ".join(text[position:].split())[:60]}"')
        position = found.end()
        if name := found["brace"] or found["name"]:
            operands = _OPERAND.findall(_squeezed(found["operands"]))
            yield Statement(_squeezed(name), operands, _squeezed(found["guard"]))


def _squeezed(text: str | None) -> str:
    return "".join((text or "").split())
