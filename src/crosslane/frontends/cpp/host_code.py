"""Leaving out the host code of a source that needs a library which is not here.

It starts only when Clang misses such a library. The bodies of host functions go first, then each declaration that Clang
still rejects, unless it is device code. The outline may misjudge, so an emptied body calls a function that device code
cannot. A name that went is refused wherever it remains, since it might now mean something else.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from crosslane.errors import CompileError, Diagnostic
from crosslane.frontends.cpp import diagnostics, instances, libraries, repairs, stand_ins
from crosslane.frontends.cpp.files import Files
from crosslane.frontends.cpp.libraries import UNDECLARED
from crosslane.frontends.cpp.outline import Declaration, Outline, Token, closing, words_of
from crosslane.frontends.cpp.repairs import Edit
from crosslane.frontends.cpp.stand_ins import FOLDER, INCLUDE
from crosslane.frontends.source import Options
from crosslane.toolchain import clang

_GUARD = "__xl_host_code"
_GUARD_CALL = f"{_GUARD}();".encode()
_MOST_ERRORS = 20

_DEVICE_WORD = re.compile(r"__(device|global|shared|constant|managed)__|(C10|TORCH|THRUST)_(HOST_)?DEVICE")
_DEVICE_ATTRIBUTES = {"device", "global", "shared", "constant"}
_UNEVALUATED = ("decltype", "sizeof", "noexcept", "requires", "__typeof__", "typeof")


class _Loss(NamedTuple):
    """Why a name is gone."""

    cause: Diagnostic
    thing: str  # what is missing, in words; empty if the cause is a mistake
    reach: str  # where the name may not remain: "anywhere", "unevaluated", or "nowhere" if Clang would notice


class HostCode:
    def __init__(self, files: Files, options: Options, read: Callable[[str], bytes | None]) -> None:
        self.flags: list[str] = []
        self.stand_ins: dict[Path, bytes] = {}
        self._files, self._options, self._read = files, options, read
        self._demanded: set[str] = set()
        self._missing: list[str] = []
        self._outlines: dict[str, Outline] = {}
        self._macros: dict[str, list[list[str]]] = {}  # the words of each definition
        self._device_prototypes: set[str] = set()
        self._lost: dict[str, _Loss] = {}

    def revise(self, outcome: clang.Outcome) -> set[Edit] | None:
        """The edits for another attempt, which takes `flags` and `stand_ins` too. None if this one stands."""
        errors = [one for one in outcome.complaints if one.diagnostic.severity == "error"]
        absent = {header for one in errors if (header := stand_ins.not_found(one.diagnostic.message))}
        if absent and (absent & self._demanded or not all(map(self._is_library, absent))):
            if self.flags or len(errors) > 1:
                cut_short = [one for one in errors if stand_ins.not_found(one.diagnostic.message)]
                raise CompileError(self._for_user(cut_short))
            return None
        undeclared = (found[1] for one in errors if (found := UNDECLARED.search(one.diagnostic.message)))
        if not (self.flags or absent or any(map(libraries.is_runtime_name, undeclared))):
            return None

        is_first = not self.flags
        self._demanded |= absent
        self._survey(outcome)
        before, self.stand_ins = self.stand_ins, self._stand_ins()
        self.flags = ["-idirafter", str(FOLDER), "-include", str(FOLDER / _GUARD), "-ferror-limit", "0"]
        edits = set(self._empty_host_bodies())
        if edits or is_first or absent or before != self.stand_ins:
            return edits
        self._lose_doubtful_macros()
        edits, refusals = self._drop(errors)
        if not edits and refusals:
            raise CompileError(refusals[:_MOST_ERRORS])
        return edits or None

    def _is_library(self, header: str) -> bool:
        return bool(stand_ins.library_of(header, self._files))

    def _survey(self, outcome: clang.Outcome) -> None:
        self._missing = stand_ins.headers_among(outcome.included)
        paths = dict.fromkeys(map(self._files.key, [clang.MAIN_FILE, *outcome.included]))
        self._outlines = {path: Outline(text) for path in paths if (text := self._read(path))}
        self._macros = {name: [words_of(str(value))] for name, value in self._options.defines.items()}
        for outline in self._outlines.values():
            for words in (words_of(directive.text) for directive in outline.directives):
                if words[:1] == ["define"] and len(words) > 1:
                    self._macros.setdefault(words[1], []).append(words[2:])
        # A definition need not repeat the qualifiers of its declaration.
        self._device_prototypes = {
            name
            for outline in self._outlines.values()
            for one in outline.walk()
            if one.kind == "function" and one.body is None and self._has_device_word(one.head)
            for name in one.names
        }

    def _stand_ins(self) -> dict[Path, bytes]:
        """A real header is found before these."""
        code = "\n".join(outline.text for outline in self._outlines.values())
        headers = self._demanded | stand_ins.likely_headers(code, self._files)
        texts = {FOLDER / header: stand_ins.for_kernels(header, code) for header in headers}
        return {**texts, FOLDER / _GUARD: f"void {_GUARD}();\n".encode()}

    def _expanded(self, words: Iterable[str]) -> set[str]:
        """With every word that their macros may bring."""
        result, pending = set(), list(words)
        while pending:
            if (word := pending.pop()) not in result:
                result.add(word)
                pending += [word for definition in self._macros.get(word, ()) for word in definition]
        return result

    def _has_device_word(self, words: Iterable[str]) -> bool:
        every = self._expanded(words)
        return any(map(_DEVICE_WORD.fullmatch, every)) or (
            "__attribute__" in every and bool(every & _DEVICE_ATTRIBUTES)
        )

    def _is_device(self, one: Declaration) -> bool:
        words = [token.text for token in one.tokens]
        if one.kind != "function":
            return self._has_device_word(words)
        # A kernel inside a body means that the brackets were misread.
        is_declared_so = not self._device_prototypes.isdisjoint(one.names) and not self._names_library(one.head)
        return self._has_device_word(one.head) or "__global__" in words or is_declared_so

    def _names_library(self, words: Iterable[str]) -> bool:
        return any(libraries.owner(word, self._missing) for word in words)

    def _is_host_function(self, one: Declaration) -> bool:
        """Whether no more than its signature can matter to device code."""
        if one.kind != "function" or self._is_device(one):
            return False
        head = self._expanded(one.head)
        if self._expanded(one.names) & {"struct", "class", "union", "enum"}:
            return False
        return not head & {"constexpr", "consteval", "namespace"} and ("auto" not in head or "->" in head)

    def _empty_host_bodies(self) -> Iterator[Edit]:
        for file, outline in self._outlines.items():
            for one in outline.walk():
                if one.body is None or not self._is_host_function(one) or _is_emptied(one):
                    continue
                start = one.tokens[one.body].start
                inside = outline.blanked(start + 1, one.end - 1)
                yield Edit(file, start + 1, one.end - 1, _GUARD_CALL + inside.removeprefix(b" " * len(_GUARD_CALL)))

    def _lose_doubtful_macros(self) -> None:
        """A conditional that tests a missing library's macro may take the wrong arm, so only host code may be in it."""
        for file, outline in self._outlines.items():
            tests: list[tuple[Token, str] | None] = []
            lines = [words_of(directive.text) or [""] for directive in outline.directives]
            for number, (directive, (keyword, *words)) in enumerate(zip(outline.directives, lines, strict=True)):
                if keyword.startswith("if"):
                    tests.append(None)
                if keyword.startswith(("if", "elif")) and tests and not tests[-1]:
                    tested = self._doubtful(keyword, words, lines[number + 1 : number + 2])
                    tests[-1] = (directive, tested) if tested else None
                if not (test := next(filter(None, tests), None)):
                    del tests[len(tests) - (keyword == "endif") :]
                    continue
                thing = f"'{test[1]}' from <{libraries.owner(test[1], self._missing)}>, which is not available"
                cause = self._at(file, test[0].start, f"this condition may decide device code, and needs {thing}")
                header = INCLUDE.match(directive.text)
                if keyword in ("define", "undef") and words:
                    self._lost.setdefault(words[0], _Loss(cause, thing, "anywhere"))
                elif (header and not self._is_library(header[1])) or (keyword == "pragma" and "pack" in words):
                    raise CompileError([cause])
                elif keyword == "endif" and tests.pop() is test:
                    for one in outline.declarations:
                        if one.start < directive.start and one.end > test[0].start and not self._is_host_function(one):
                            inner = outline.at(test[0].start)
                            if not (inner and self._is_host_function(inner) and inner.end > directive.start):
                                raise CompileError([cause])

    def _doubtful(self, keyword: str, words: list[str], following: list[list[str]]) -> str | None:
        """The library's macro that a condition tests. An include guard is none, whatever its name."""
        if following == [["define", *words[-1:]]] and (keyword == "ifndef" or words[0] == "defined"):
            return None
        for word in sorted(self._expanded(words).difference(self._options.defines)):
            is_default = any(line[:2] == ["define", word] for line in following)
            if word.isupper() and (is_default or word not in self._macros) and self._names_library([word]):
                return word
        return None

    def _drop(self, errors: list[clang.Complaint]) -> tuple[set[Edit], list[Diagnostic]]:
        """Edits for the declarations that fail and can go, and one message for each other that fails."""
        edits: dict[tuple[str, int], Edit] = {}
        refusals: dict[object, Diagnostic] = {}
        mistakes: list[clang.Complaint] = []

        def drop(file: str, one: Declaration | None, loss: _Loss) -> bool:
            if not (one := self._removable(one)):
                return False
            if (file, one.start) in edits:
                return True
            edits[file, one.start] = Edit(file, one.start, one.end, self._outlines[file].blanked(one.start, one.end))
            is_instantiation = one.head[0] == "template" and one.head[1:2] != ["<"]
            # Where nothing is missing, Clang may just read the declaration otherwise than nvcc does.
            is_explained = loss.thing or UNDECLARED.search(loss.cause.message)
            for name in () if is_instantiation or one.head[:2] == ["using", "namespace"] else one.names:
                reach = self._reach(one, loss.cause) if is_explained else "anywhere"
                if name not in self._lost or (reach == "anywhere" and self._lost[name].reach != reach):
                    self._lost[name] = loss._replace(reach=reach)
            return True

        for file, one, token, name in list(self._remaining_mentions()):
            if not drop(file, one, loss := self._lost[name]):
                refusals.setdefault((file, one.start), self._refusal(file, token.start, name, loss))
        for complaint in errors:
            error = complaint.diagnostic
            place = next((at for at in (error, *complaint.notes) if self._files.key(at.file) in self._outlines), None)
            if not place or error.file == instances.FILE:
                mistakes.append(complaint)
                continue
            file = self._files.key(place.file)
            offset = repairs.place_of(place, self._read(file) or b"").offset
            failing = self._outlines[file].at(offset)
            name, thing = self._missing_thing(complaint, file, offset)
            loss = self._lost.get(name) or _Loss(self._for_user([complaint])[0], thing, "anywhere")
            is_misspelt_qualifier = name.startswith("__") and name.endswith("__")
            if not is_misspelt_qualifier and drop(file, failing, loss):
                continue
            key = (file, failing.start if failing else offset)
            if thing or name in self._lost:
                refusals.setdefault(key, self._refusal(file, offset, name, loss))
            elif key not in refusals:
                mistakes.append(complaint)
        outermost = {
            edit
            for edit in edits.values()
            if not any(by.file == edit.file and by.start < edit.start < by.end for by in edits.values())
        }
        return outermost, list(dict.fromkeys([*refusals.values(), *self._for_user(mistakes)]))

    def _removable(self, one: Declaration | None) -> Declaration | None:
        """What has to go for this to go. A member that shapes its class takes the class with it."""
        if not one or self._is_device(one):
            return None
        head = self._expanded(one.head)
        words = [token.text for token in one.tokens]
        if words.count("{") != words.count("}"):
            return None  # a stray brace may have cut a kernel short
        if one.parent:
            is_special = head & {"virtual", "override", "final", "operator", "~"} or one.names == one.parent.names[:1]
            is_plain = self._is_host_function(one) and not is_special and one.names[0] not in self._macros
            return one if is_plain else self._removable(one.parent)
        # What a macro of the user's declares is not known, and an operator is used without its name.
        for macro in self._macros.keys() & set(one.names):
            if self._is_host_function(one) and all(macro in words for words in self._macros[macro]):
                continue  # it wraps the function of its own name, as one that adds __LINE__ to each call does
            only_instantiates = all("template" in words for words in self._macros[macro])
            if not only_instantiates or head & {"struct", "class", "constexpr", "using", "typedef"}:
                return None
        return None if "operator" in one.names and not self._is_host_function(one) else one

    def _reach(self, one: Declaration, cause: Diagnostic) -> str:
        if self._is_host_function(one):
            # A macro that is not known may stand for `__device__`.
            before = one.head[: one.head.index(one.names[0])]
            unknown = (word for word in before if word.isupper() and word not in self._macros)
            is_unclear = any("_" in word or f"'{word}'" in cause.message for word in unknown)
            may_be_variable = one.body is None and "const" in before
            is_specialisation = before[:3] == ["template", "<", ">"] and not self._names_library(one.head)
            return "anywhere" if is_unclear or may_be_variable or is_specialisation else "unevaluated"
        hides_nothing = one.is_global and one.kind == "other" and not {"using", "typedef", "template"} & set(one.head)
        is_member = any(a == "::" and b in one.names for a, b in zip(one.head, one.head[1:], strict=False))
        return "nowhere" if hides_nothing and not is_member else "anywhere"

    def _remaining_mentions(self) -> Iterator[tuple[str, Declaration, Token, str]]:
        for file, outline in self._outlines.items() if self._lost else ():
            for outer in outline.declarations:
                unevaluated_to = -1
                for at, token in enumerate(outer.tokens):
                    words = self._expanded([token.text])
                    if not words.isdisjoint(_UNEVALUATED):
                        unevaluated_to = max(unevaluated_to, closing(outer.tokens, at + 1))
                    for name in sorted(words & self._lost.keys()):
                        reach = self._lost[name].reach
                        if reach == "anywhere" or (reach == "unevaluated" and at <= unevaluated_to):
                            yield file, outline.at(token.start) or outer, token, name

    def _missing_thing(self, complaint: clang.Complaint, file: str, offset: int) -> tuple[str, str]:
        """The name that an error is about, and in words what is missing, if anything is."""
        written = re.compile(r"\w+(?:::\w+)*").match(self._outlines[file].text, offset)
        found = UNDECLARED.search(complaint.diagnostic.message)
        if _GUARD in complaint.diagnostic.message:
            return "", "a function that was taken for host code; mark its definition __device__"
        name = found[1] if found else written[0] if written else ""
        if written and written[0].startswith(f"{name}::"):
            name = written[0]
        elif scope := re.search(r"in namespace '([\w:]+)'", complaint.diagnostic.message):
            name = f"{scope[1]}::{name}"
        if not found and "::" not in name and not name.isupper():
            return "", ""
        if header := libraries.owner(name, self._missing):
            return name, f"'{name}' from <{header}>, which is not available"
        if libraries.is_runtime_name(name):
            return name, f"'{name}', which crosslane's runtime headers do not declare"
        return (found[1] if found else ""), ""

    def _refusal(self, file: str, offset: int, name: str, loss: _Loss) -> Diagnostic:
        if not loss.thing:
            return self._with_hint(loss.cause)
        if name not in self._lost or f"'{name}'" in loss.thing:
            return self._at(file, offset, f"device code needs {loss.thing}")
        error = self._at(file, offset, f"device code uses '{name}', and that needs {loss.thing}")
        return replace(error, notes=(replace(loss.cause, message="it is needed here", severity="note", notes=()),))

    def _at(self, file: str, offset: int, message: str) -> Diagnostic:
        before = self._outlines[file].text[:offset]
        if f'"{instances.FILE}"' in before:
            return Diagnostic(self._files.name(file), 0, 0, message)
        return Diagnostic(self._files.name(file), before.count("\n") + 1, offset - before.rfind("\n"), message)

    def _for_user(self, complaints: list[clang.Complaint]) -> list[Diagnostic]:
        return list(map(self._with_hint, diagnostics.for_user(complaints, self._files, self._options.instances)))

    def _with_hint(self, error: Diagnostic) -> Diagnostic:
        """A name that no library is known to own is a slip, or comes from one all the same."""
        if not self._missing or not UNDECLARED.search(error.message) or "not available" in error.message:
            return error
        headers = ", ".join(f"<{header}>" for header in list(dict.fromkeys(self._missing))[:4])
        return replace(error, message=f"{error.message} (not available here: {headers})")


def _is_emptied(one: Declaration) -> bool:
    inside = one.tokens[(one.body or 0) + 1 : -1]
    return not inside or inside[0].text == _GUARD
