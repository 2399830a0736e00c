"""Every failure that reaches a user, and the source positions that they carry."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Location(NamedTuple):
    """A place in a source file. Lines and columns count from 1; 0 means not known.

    A binary has no lines, and its column is an offset in words.
    """

    file: str = ""
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        if self.column and not self.line:
            return f"{self.file}: word {self.column}"
        return ":".join(str(part) for part in self if part)


NOWHERE = Location()
_SHOWN_CHARACTERS = 20_000  # of a message, which may quote a token of any length
_SHOWN_COLUMNS = 240  # of a source line, around the caret
_CONTROLS = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - {ord("\t")}, "?")  # a binary must not steer the terminal


@dataclass(frozen=True)
class Diagnostic:
    """One message about one place in the user's source."""

    file: str
    line: int
    column: int
    message: str
    severity: str = "error"
    source_line: str = ""
    notes: tuple[Diagnostic, ...] = ()

    def __str__(self) -> str:
        place = str(Location(self.file, self.line, self.column))
        message = self.message[:_SHOWN_CHARACTERS] + "..." * (len(self.message) > _SHOWN_CHARACTERS)
        lines = [f"{place}: " * bool(place) + f"{self.severity}: {message}"]
        if self.source_line:
            column = max(self.column - 1, 0)
            start = max(column - _SHOWN_COLUMNS // 2, 0) if len(self.source_line) > _SHOWN_COLUMNS else 0
            indent = "".join(c if c == "\t" else " " for c in self.source_line[start:column])
            lines += [self.source_line[start : start + _SHOWN_COLUMNS].translate(_CONTROLS), indent + "^"]
        return "\n".join(lines + [str(note) for note in self.notes])


class Error(Exception):
    """The base of everything that crosslane raises."""


class CompileError(Error):
    """The source is wrong, or uses what is not supported."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__(self.diagnostics)

    @classmethod
    def at(cls, location: Location, message: str) -> CompileError:
        return cls([Diagnostic(*location, message)])

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class MissingFileError(CompileError, FileNotFoundError):
    """There is no such file."""


def unreadable(path: str | os.PathLike[str], cause: Exception) -> CompileError:
    """For any file that a user names."""
    kind = MissingFileError if isinstance(cause, FileNotFoundError) else CompileError
    return kind.at(Location(os.fspath(path)), f"cannot read the file: {getattr(cause, 'strerror', None) or cause}")


class FlagError(Error):
    """A command line is wrong, or asks for what is not supported."""


class LaunchError(Error):
    """The call is wrong, or the kernel trapped or failed an `assert`."""


class DeviceError(Error):
    """There is no such device, it is out of memory, or it was lost."""


class Side(NamedTuple):
    """The other thread of a finding, and where it was."""

    file: str
    line: int
    column: int
    access: str
    block: tuple[int, int, int]
    thread: tuple[int, int, int]

    @property
    def place(self) -> Location:
        return Location(self.file, self.line, self.column)


@dataclass(frozen=True)
class Finding:
    """One fault in a checked launch, as it first happened. `count` includes its repeats."""

    kind: str
    file: str
    line: int
    message: str
    column: int = 0
    kernel: str = ""
    variable: str = ""
    index: tuple[int, ...] = ()
    access: str = ""  # "read", "write" or "atomic"
    block: tuple[int, int, int] | None = None
    thread: tuple[int, int, int] | None = None
    other: Side | None = None
    count: int = 1

    def json(self) -> str:
        """One object with these fields, on one line."""
        import json

        return json.dumps(vars(self) | {"other": self.other and self.other._asdict()})

    def __str__(self) -> str:
        remarks = [f"in {self.kernel}"] * bool(self.kernel) + [f"{self.count:,} times"] * (self.count > 1)
        place = Location(self.file, self.line, self.column)
        return f"{place}: {self.kind}: {self.message}" + f" ({', '.join(remarks)})" * bool(remarks)


class CheckError(Error):
    """A launch under `check=True` found faults."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = list(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


class InternalError(Error):
    """A bug in crosslane itself. The message names the pass, and the saved IR that reproduces it."""
