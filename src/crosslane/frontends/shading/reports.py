"""Collecting errors and warnings, each with the macros and includes that led to its place."""

from __future__ import annotations

import os
from bisect import bisect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from crosslane.errors import CompileError, Diagnostic
from crosslane.frontends.shading.tokens import File, Token

MAX_ERRORS = 20
_SHOWN_STEPS = 6  # of macros, and of includes
_LONGEST_SUGGESTED = 80

Note = tuple[Token, str]


class Reporter:
    """Its `diagnostics` are in the order of the text, whichever stage finds each."""

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.errors = 0
        self._harmless_errors = 0
        self._orders: list[list[tuple[int, int]]] = []
        self._notes: list[Note] = []
        self._trials: list[list[str]] = []
        self._said: set[tuple[object, ...]] = set()
        self._faulty_lines: set[tuple[object, ...]] = set()
        self._lines: dict[File, list[str]] = {}

    def error(self, at: Token, message: str, *notes: Note) -> None:
        if self._add("error", at, message, notes):
            self.errors += 1
            self._faulty_lines.add(at.location[:2])
        if self.errors == MAX_ERRORS:
            self.diagnostics.append(Diagnostic(at.location.file, 0, 0, f"stopping after {MAX_ERRORS} errors", "note"))
            self.raise_errors()

    def harmless_error(self, at: Token, message: str, *notes: Note) -> None:
        """One of the preprocessor that spoils no token, so that the text is still worth checking."""
        before = self.errors
        self.error(at, message, *notes)
        self._harmless_errors += self.errors - before

    def raise_harmful_errors(self) -> None:
        if self.errors > self._harmless_errors:
            self.raise_errors()

    def has_error_on_line(self, at: Token) -> bool:
        return at.location[:2] in self._faulty_lines

    def warning(self, at: Token, message: str, *notes: Note) -> None:
        self._add("warning", at, message, notes)

    def fatal(self, at: Token, message: str, *notes: Note) -> NoReturn:
        """An error after which nothing useful can be said."""
        self._trials.clear()
        self._add("error", at, message, notes)
        raise self._refusal()

    @contextmanager
    def noting(self, at: Token, text: str) -> Iterator[None]:
        """Add a note to all that is said meanwhile."""
        self._notes.append((at, text))
        yield
        self._notes.pop()

    @contextmanager
    def trying(self) -> Iterator[list[str]]:
        """Say nothing meanwhile, and list the errors that would have been said."""
        self._trials.append([])
        yield self._trials[-1]
        self._trials.pop()

    @property
    def is_trying(self) -> bool:
        return bool(self._trials)

    def raise_errors(self) -> None:
        if self.errors:
            raise self._refusal()

    def _refusal(self) -> CompileError:
        """With only the first warnings, since many would bury the errors."""
        spare = {id(each) for each in [each for each in self.diagnostics if each.severity == "warning"][MAX_ERRORS:]}
        return CompileError([each for each in self.diagnostics if id(each) not in spare])

    def _add(self, severity: str, at: Token, message: str, notes: Iterable[Note]) -> bool:
        if self._trials:
            self._trials[-1] += [message] * (severity == "error")
            return False
        if (key := (at.location, message)) in self._said:
            return False
        self._said.add(key)
        outermost, expansions = _expansions(at)
        steps = (*expansions[:_SHOWN_STEPS], *list(_includes(outermost.file))[:_SHOWN_STEPS])
        given = ((_expansions(token)[0], text) for token, text in (*notes, *self._notes[::-1][:_SHOWN_STEPS]))
        added = tuple(self._diagnostic("note", token, text) for token, text in (*steps, *given))
        order = _order(outermost)
        position = bisect(self._orders, order)
        self._orders.insert(position, order)
        self.diagnostics.insert(position, self._diagnostic(severity, outermost, message, added))
        return True

    def _diagnostic(self, severity: str, at: Token, message: str, notes: tuple[Diagnostic, ...] = ()) -> Diagnostic:
        file = at.file
        if file not in self._lines:
            self._lines[file] = file.text.split("\n")
        lines, index = self._lines[file], at.line - file.line_shift - 1
        shown = lines[index].rstrip("\r").encode(errors="replace").decode() if 0 <= index < len(lines) else ""
        return Diagnostic(file.name, at.line, at.column, message, severity, shown, notes)


def _expansions(token: Token) -> tuple[Token, list[Note]]:
    notes = []
    while macro := token.expanded_at:
        notes.append((token, f"expanded from the macro '{macro.text}'"))
        token = macro
    return token, notes[::-1]


def _order(token: Token) -> list[tuple[int, int]]:
    places = [token, *(at for at, _ in _includes(token.file))]
    return [(each.line - each.file.line_shift, each.column) for each in reversed(places)]


def _includes(file: File) -> Iterator[Note]:
    while file.included_at:
        yield file.included_at, f"'{os.path.basename(file.name)}' is included here"
        file = file.included_at.file


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that may be misspelt."""
    from difflib import get_close_matches

    if len(name) > _LONGEST_SUGGESTED:
        return ""
    by_lower_case = {each.lower(): each for each in known if each != name}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.74)
    return f"; did you mean '{by_lower_case[close[0]]}'?" if close else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
