"""A whole program may include a library that is not here. Only using it is refused, in one message."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from crosslane.errors import CompileError
from crosslane.frontends.cpp import diagnostics, libraries, prelude
from crosslane.frontends.cpp.files import Files
from crosslane.frontends.cpp.reading import Read
from crosslane.frontends.cpp.repairs import Edit
from crosslane.frontends.source import Options
from crosslane.toolchain import clang

_FOLDER = prelude.HEADERS / "absent"  # exists only in Clang's overlay
_NOT_FOUND = re.compile(r"'(.*)' file not found")
_UNDECLARED = re.compile(r"(?:undeclared identifier|unknown type name|no (?:template|member|type) named) '(\w+)'")


class MissingLibraries:
    def __init__(self, files: Files, options: Options, read: Read) -> None:
        self.flags: list[str] = []
        self.stand_ins: dict[Path, bytes] = {}
        self._files = files
        self._missing: list[str] = []

    def revise(self, outcome: clang.Outcome) -> set[Edit] | None:
        errors = [one for one in outcome.complaints if one.diagnostic.severity == "error"]
        for error in errors:
            found = _NOT_FOUND.match(error.diagnostic.message)
            if found and libraries.is_known(found[1]) and found[1] not in self._missing:
                self._missing.append(found[1])
                self.stand_ins[_FOLDER / found[1]] = b""
                self.flags = ["-idirafter", str(_FOLDER)]
                return set()
        for error in errors:
            if found := _UNDECLARED.search(error.diagnostic.message):
                header = libraries.owner(found[1], self._missing)
                if header or libraries.is_runtime_name(found[1]):
                    message = f"'{found[1]}'" + f" from <{header}>" * bool(header) + " is not supported by crosslane"
                    place = diagnostics.for_user([error], self._files, ())[0]
                    raise CompileError([replace(place, message=message, notes=())])
        return None
