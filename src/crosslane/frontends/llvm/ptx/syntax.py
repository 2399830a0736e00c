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
_BRACE_OR_DECLARATION = re.compile(r"[{}]|(?<![\w.])\.reg\b[^;${}]*;")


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


def split_declarations(text: str, depth: int) -> tuple[str, str]:
    """Those of registers outside all braces, and the rest. Inlining and unrolling would declare them twice."""
    declarations = []

    def taken(found: re.Match[str]) -> str:
        nonlocal depth
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if depth or len(found[0]) == 1:
            return found[0]
        declarations.append(" ".join(found[0].split()))
        return ""

    rest = _BRACE_OR_DECLARATION.sub(taken, _COMMENT.sub(" ", text))
    return "".join(declarations), rest


def _squeezed(text: str | None) -> str:
    return "".join((text or "").split())
