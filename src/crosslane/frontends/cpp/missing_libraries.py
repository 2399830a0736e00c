"""A whole program may include a library that is not here. Only reaching it is refused, in one message.

The stand-ins declare a library's common names. A function that Clang rejects for any other loses its whole body to a
call that the linker reports, so no part of it can run. What cannot be put off in that way is refused at once.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from crosslane.errors import CompileError, Diagnostic
from crosslane.frontends.cpp import diagnostics, libraries, needs, repairs, stand_ins
from crosslane.frontends.cpp.files import Files
from crosslane.frontends.cpp.libraries import UNDECLARED
from crosslane.frontends.cpp.outline import Declaration, Outline, closing
from crosslane.frontends.cpp.reading import Read
from crosslane.frontends.cpp.refused_kernels import PREFIX
from crosslane.frontends.cpp.repairs import Edit
from crosslane.frontends.cpp.stand_ins import FOLDER
from crosslane.frontends.source import Options
from crosslane.toolchain import clang

_ADDITIONS = FOLDER / "__xl_additions"
_CALL = "__xl_lacks_"
_LINES = ("-debug-info-kind=line-tables-only", "-dwarf-version=4")  # for the linker to report

_SCOPE = re.compile(r"in (?:namespace )?'([\w:]+)")
_CLASS = re.compile(r"\b(?:thrust|nvcuda::wmma|wmma|rocwmma)::\w+")


class _Need(NamedTuple):
    name: str
    what: str  # in words
    place: Diagnostic  # in the function that has to go


class MissingLibraries:
    def __init__(self, files: Files, options: Options, read: Read) -> None:
        self.flags: list[str] = []
        self.stand_ins: dict[Path, bytes] = {}
        self._files, self._read = files, read
        self._headers: dict[str, bytes] = {}
        self._included: list[str] = []
        self._outlines: dict[str, Outline] = {}
        self._calls: list[str] = []  # what each stands for
        self._declared: dict[str, str] = {}  # the names that were needed outside any function, and what each is
        self._spoilt: dict[str, str] = {}  # the user's names that no longer mean what they did

    def revise(self, outcome: clang.Outcome) -> set[Edit] | None:
        if outcome.succeeded and not self._reads_a_vendor_header(outcome):
            if PREFIX not in outcome.output or "!DICompileUnit" in outcome.output:
                return None
            self.flags += _LINES
            return set()
        errors = [one for one in outcome.complaints if one.diagnostic.severity == "error"]
        before = dict(self.stand_ins)
        edits = set() if self._stand_in(outcome, errors) else self._put_off(outcome, errors)
        if self._headers or self._calls or self._declared:
            self.stand_ins = {FOLDER / header: text for header, text in self._headers.items()}
            self.stand_ins[_ADDITIONS] = "\n".join(self._additions()).encode()
            self.flags = [f"-I{FOLDER}", "-include", str(_ADDITIONS), "-ferror-limit", "0"]
        return edits if edits or self.stand_ins != before else None

    def _reads_a_vendor_header(self, outcome: clang.Outcome) -> set[str]:
        """Those among the system's own. They belong to another runtime than ours."""
        folders = [f"{folder}/" for folder in self._files.library_folders]
        names = (path.removeprefix(one) for path in outcome.included for one in folders if path.startswith(one))
        return {name for name in names if libraries.of_header(name) in libraries.VENDORS} - self._headers.keys()

    def _stand_in(self, outcome: clang.Outcome, errors: list[clang.Complaint]) -> bool:
        """Whether there are further headers."""
        absent = {header for one in errors if (header := stand_ins.not_found(one.diagnostic.message))}
        wanted = {header for header in absent if stand_ins.library_of(header, self._files)}
        wanted = (stand_ins.for_programs(wanted).keys() | self._reads_a_vendor_header(outcome)) - self._headers.keys()
        if absent and not wanted:
            cut_short = [one for one in errors if stand_ins.not_found(one.diagnostic.message)]
            raise CompileError(diagnostics.for_user(cut_short, self._files, ()))
        for path in [clang.MAIN_FILE, *dict.fromkeys(outcome.included)] if wanted else ():
            wanted |= stand_ins.likely_headers((self._read(path) or b"").decode("latin-1"), self._files)
        self._headers |= stand_ins.for_programs(wanted)
        return bool(wanted)

    def _additions(self) -> Iterator[str]:
        yield "#include <crosslane/absent.h>"
        for number, what in enumerate(self._calls):
            yield f'__XL_KEEPS_ITS_LINE __host__ __device__ void {_CALL}{number}() __XL_REFUSED("{what}");'
        yield from starmap(needs.declaration, self._declared.items())

    def _put_off(self, outcome: clang.Outcome, errors: list[clang.Complaint]) -> set[Edit]:
        self._included, self._outlines = stand_ins.headers_among(outcome.included), {}
        functions: dict[tuple[str, int], tuple[Declaration, dict[str, int]]] = {}
        edits: set[Edit] = set()
        stuck: list[_Need] = []
        known = len(self._declared)
        for need in filter(None, map(self._need, errors)):
            file = self._files.key(need.place.file)
            outline = self._outline(file)
            offset = repairs.place_of(need.place, self._read(file) or b"").offset
            one = outline.at(offset)
            if one and _is_within_body(one, offset):
                what, offset = self._call_around(one, offset) or (need.what, offset)
                functions.setdefault((file, one.start), (one, {}))[1].setdefault(what, offset)
            elif one and one.head[0] == "using" and "=" not in one.head:
                edits.add(Edit(file, one.start, one.end, outline.blanked(one.start, one.end)))
                self._spoilt[one.head[-2]] = need.what
            elif needs.declaration(need.name, need.what) and need.name not in self._declared:
                self._declared[need.name] = need.what
            else:
                stuck.append(need)
        edits.update(self._emptied(file, one, offsets) for (file, _), (one, offsets) in functions.items())
        if stuck and not edits and len(self._declared) == known:
            place, message = stuck[0].place, needs.refusal(stuck[0].what)
            raise CompileError([replace(place, file=self._files.name(place.file), message=message, severity="error")])
        return edits

    def _call_around(self, one: Declaration, offset: int) -> tuple[str, int] | None:
        """Clang says nothing of a function whose argument is wrong, but the call is the better thing to name."""
        tokens = one.tokens
        at = next((at for at, token in enumerate(tokens) if token.start == offset), None)
        if at is None or not re.fullmatch(r"[A-Z\d_]+", tokens[at].text) or tokens[at + 1].text == "(":
            return None
        opening = next(before for before in reversed(range(at)) if closing(tokens, before) > at)
        name = tokens[opening - 1]
        is_call = tokens[opening].text == "(" and not name.text.isupper()
        what = needs.of_name(name.text, self._included) if is_call else None
        return (what, name.start) if what and not libraries.is_runtime_name(name.text) else None

    def _emptied(self, file: str, one: Declaration, offsets: dict[str, int]) -> Edit:
        """The body with nothing but a call where each need was."""
        start = one.tokens[one.body or 0].start + 1
        inside = self._outline(file).blanked(start, one.end - 1)
        for what, offset in sorted(offsets.items(), key=lambda item: -item[1]):
            self._calls += [what] * (what not in self._calls)
            call = f"{_CALL}{self._calls.index(what)}();".encode()
            inside = inside[: offset - start] + call + inside[offset - start :]
        if {"auto", "constexpr", "consteval"} & set(one.head):  # its callers depend on the body
            self._spoilt |= dict.fromkeys(one.names, next(iter(offsets)))
        return Edit(file, start, one.end - 1, inside)

    def _outline(self, file: str) -> Outline:
        if file not in self._outlines:
            self._outlines[file] = Outline(self._read(file) or b"")
        return self._outlines[file]

    def _need(self, complaint: clang.Complaint) -> _Need | None:
        error = complaint.diagnostic
        callers = [one for one in complaint.notes if "in instantiation of" in one.message]
        places = [one for one in (error, *callers) if not self._files.is_library(one.file)]
        if not places:
            return None
        if what := needs.of_device_code(" ".join(one.message for one in (error, *complaint.notes[:1]))):
            return _Need("", what, places[0])
        if (name := self._undeclared(error)) and (what := self._what(name, error)):
            return _Need(name, what, places[0])
        # A template may be sound for other types, so it is its user that has to go.
        conversions = (re.search(r"conversion from '[^']*'", one.message) for one in complaint.notes)
        words = " ".join([error.message, *(one.message for one in callers), *(one[0] for one in conversions if one)])
        for name in _CLASS.findall(words):
            if what := needs.of_name(name, self._included):
                return _Need("", what, places[-1])
        made_up = [self._declared[word] for word in re.findall(r"\w+", words) if word in self._declared]
        made_up += [self._spoilt[word] for word in re.findall(r"\w+", self._line(places[-1])) if word in self._spoilt]
        return _Need("", made_up[0], places[-1]) if made_up else None

    def _undeclared(self, error: Diagnostic) -> str | None:
        """With the namespace that lacks it. A class's member does not count."""
        if not (found := UNDECLARED.search(error.message)):
            return None
        if scope := _SCOPE.search(error.message):
            return f"{scope[1]}::{found[1]}" if "in namespace" in scope[0] else None
        written = re.match(rf"{found[1]}(::\w+)+", self._line(error)[error.column - 1 :])
        return written[0] if written else found[1]

    def _what(self, name: str, error: Diagnostic) -> str | None:
        if what := self._spoilt.get(name) or needs.of_name(name, self._included, error.message):
            return what
        text = (self._read(error.file) or b"").decode("latin-1")
        opened = (found[1] for found in re.finditer(r"using\s+namespace\s+([\w:]+)", text))
        return next(filter(None, (needs.of_name(f"{scope}::{name}", self._included) for scope in opened)), None)

    def _line(self, place: Diagnostic) -> str:
        lines = (self._read(place.file) or b"").splitlines()
        return lines[place.line - 1].decode("latin-1") if 0 < place.line <= len(lines) else ""


def _is_within_body(one: Declaration, offset: int) -> bool:
    """One that was emptied before does not count, or there would be no end."""
    if one.kind != "function" or one.body is None or offset <= one.tokens[one.body].start:
        return False
    inside = [token.text for token in one.tokens[one.body :]]
    is_whole = inside.count("{") == inside.count("}") and "__global__" not in inside
    return is_whole and not inside[1].startswith(_CALL)
