"""One pass of Clang over a source, repeated for as long as there is something to repair."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from crosslane.errors import CompileError, InternalError
from crosslane.frontends.cpp import diagnostics, instances, layers, prelude, repairs, second_guesses
from crosslane.frontends.cpp.files import Files
from crosslane.frontends.cpp.prelude import Prelude
from crosslane.frontends.source import Options, Source
from crosslane.toolchain import clang

_MOST_ATTEMPTS = 50  # Clang stops at 20 errors, so a file with many things to repair takes several
_COMPLEX_CALL = re.compile(r"^declare .*@__(?:mul|div)[sd]c3\(", re.M)
_COMPLEX_FLAGS = ("-include", str(prelude.HEADERS / "crosslane" / "complex_arithmetic.h"))

Read = Callable[[str], bytes | None]  # the present text of a file that may be edited


class Remedy(Protocol):
    """What is done about libraries that a source includes, and that are not here."""

    flags: list[str]
    stand_ins: dict[Path, bytes]

    def revise(self, outcome: clang.Outcome) -> set[repairs.Edit] | None:
        """The edits for another attempt, which takes `flags` and `stand_ins` too. None if this one stands."""


@dataclass(frozen=True)
class Reading:
    source: Source
    options: Options
    prelude: Prelude
    remedy: Callable[[Files, Options, Read], Remedy]
    forced: Sequence[str] = ()  # the `-include` and `-U` flags
    is_program: bool = False

    @cached_property
    def files(self) -> Files:
        return Files(self.source, self.prelude.side.system.folders)

    def compile(self) -> clang.Outcome:
        """Raises CompileError."""
        if not self.forced and (layer := layers.precompiled(self.source, self.options, self.prelude, self.is_program)):
            # A failure is left to the plain path: the layer may have been evicted, and it hides who included what.
            with contextlib.suppress(CompileError, InternalError):
                return self._compile_after(layer)
        return self._compile_after(self.prelude.precompiled())

    def preprocess(self) -> clang.Outcome:
        flags = ["-include", str(prelude.HEADERS / "crosslane" / "prelude.h"), *self._flags()]
        text, side = self._text(), self.prelude.side
        remedy = self.remedy(self.files, self.options, lambda file: text if self.files.is_main(file) else None)
        while True:
            outcome = side.preprocess(text, flags + remedy.flags, self.source.directory, remedy.stand_ins)
            if outcome.succeeded or remedy.revise(outcome) is None:
                return self._checked(outcome)

    def _compile_after(self, precompiled: Path) -> clang.Outcome:
        flags, files, text, side = self._flags(), self.files, self._text(), self.prelude.side
        repaired_headers: dict[Path, bytes] = {}
        has_guessed = False

        def read(file: str) -> bytes | None:
            if files.is_main(file):
                return text
            if files.is_library(file) or not (path := files.locate(file)).is_file():
                return None
            return repaired_headers.get(path) or path.read_bytes()

        def guess_again(outcome: clang.Outcome) -> bool:
            """Whether it found something to change."""
            nonlocal has_guessed
            if outcome.succeeded or has_guessed:
                return False
            if self.prelude.language == "hip":
                flags.extend(more := second_guesses.implied_headers(outcome))
                has_guessed = bool(more)
            else:
                repaired_headers.update(library := second_guesses.library_told_of_clang(outcome, files))
                has_guessed = bool(library)
            return has_guessed

        remedy = self.remedy(files, self.options, read)
        for _ in range(_MOST_ATTEMPTS):
            replaced = repaired_headers | remedy.stand_ins
            outcome = side.compile(text, flags + remedy.flags, precompiled, self.source.directory, replaced)
            if more := second_guesses.other_names(outcome, flags):
                flags += more
                continue
            if not (edits := repairs.edits_for(outcome.complaints, read)):
                if (revision := remedy.revise(outcome)) is not None:
                    edits = revision
                elif guess_again(outcome):
                    continue
                elif not (side.is_device and _COMPLEX_CALL.search(outcome.output)) or _COMPLEX_FLAGS[1] in flags:
                    break
                else:
                    # Clang finds these functions only outside a precompiled header, and few should pay for them.
                    flags += _COMPLEX_FLAGS
            for file in {edit.file for edit in edits}:
                repaired = repairs.apply(read(file) or b"", [edit for edit in edits if edit.file == file])
                if files.is_main(file):
                    text = repaired
                else:
                    repaired_headers[files.locate(file)] = repaired
        else:
            if outcome.succeeded and remedy.flags:
                raise InternalError(f"what needs a missing library in {self.source.name} could not be set apart")
        return self._checked(outcome)

    def _checked(self, outcome: clang.Outcome) -> clang.Outcome:
        if not outcome.succeeded:
            raise CompileError(diagnostics.for_user(outcome.complaints, self.files, self.options.instances))
        return outcome

    def _text(self) -> bytes:
        text = self.source.text.removeprefix("\ufeff") + instances.requests(self.options.instances)
        return text.encode(errors="surrogateescape")

    def _flags(self) -> list[str]:
        flags = [*self.prelude.flags, *(f"-I{os.path.abspath(folder)}" for folder in self.options.include_dirs)]
        flags += [f"-D{name}={value}" for name, value in self.options.defines.items()]
        flags += ["-include", str(prelude.HEADERS / "crosslane" / "after_defines.h"), *self.forced]
        return [*flags, f"-fmacro-prefix-map={clang.MAIN_FILE}={self.source.name}"]
