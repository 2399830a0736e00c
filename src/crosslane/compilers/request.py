"""What the user asked to compile, and the names of their files.

Cached IR must not depend on where the files live. It calls the main file by its bare name, and an included one
`<N>/relative/path`, where N counts through `Request.roots`. Messages turn those back into the user's paths.
"""

from __future__ import annotations

import contextlib
import dataclasses
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

import numpy as np

from crosslane import registry
from crosslane.abi import stages
from crosslane.compilers.hlsl_options import HlslOptions, hlsl_settings
from crosslane.compilers.source_files import read_source
from crosslane.errors import NOWHERE, CompileError, Diagnostic, Location

StrPath = str | os.PathLike[str]

_EXTENSIONS = {
    **dict.fromkeys((".cu", ".cuh"), "cuda"),
    **dict.fromkeys((".glsl", *(f".{extension}" for extension in stages.BY_EXTENSION)), "glsl"),
    **dict.fromkeys((".hip", ".hip.cpp"), "hip"),
    ".hlsl": "hlsl",
    ".spv": "spirv",
    ".ll": "llvm",
    ".xlir": "ir",
}
_BINARY_LANGUAGES = ("spirv",)
_ROOTED = re.compile(r"<(\d+)>/")
_MACRO = re.compile(r"[A-Za-z_$][\w$]*(\([\w\s,.]*\))?")


@dataclass(frozen=True)
class Request:
    text: str
    language: str
    file: str  # as the user gave it
    directory: Path | None  # of the file; None for a string
    roots: tuple[Path, ...]  # absolute: that directory or the current one, then the include directories
    given_roots: tuple[str, ...]  # the same, as the user spelled them
    defines: tuple[tuple[str, str], ...]
    std: str
    fast_math: bool
    stage: str | None = None  # a SPIR-V execution model
    entry: str | None = None
    hlsl: Mapping[str, object] = field(default_factory=dict, hash=False)  # fields of its settings

    @property
    def name(self) -> str:
        return os.path.basename(self.file) if self.directory else self.file

    def place_of(self, path: Path) -> tuple[int, str]:
        """An included file as a root's number and a path from there: the nearest root, else the first."""
        path = Path(os.path.abspath(path))
        inside = [(len(root.parts), -i) for i, root in enumerate(self.roots) if path.is_relative_to(root)]
        index = -max(inside)[1] if inside else 0
        return index, os.path.relpath(path, self.roots[index])

    def portable_name(self, path: Path) -> str:
        return "<{}>/{}".format(*self.place_of(path))

    def locate(self, text: str) -> str:
        """A portable name, or a message that starts with one, with the user's own path in its place."""
        if text == self.name or text.startswith(f"{self.name}:"):
            return self.file + text[len(self.name) :]
        if (rooted := _ROOTED.match(text)) and int(rooted[1]) < len(self.roots):
            return os.path.join(self.given_roots[int(rooted[1])], text[rooted.end() :])
        return text

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Give each CompileError from within the user's paths and source lines."""
        try:
            yield
        except CompileError as error:
            error.diagnostics[:] = map(self._complete, error.diagnostics)
            raise

    def _complete(self, diagnostic: Diagnostic) -> Diagnostic:
        file = diagnostic.file
        if file != self.file and any(Path(file).is_relative_to(root) for root in self.roots):
            file = self.portable_name(Path(file))  # a front end gives an included file's absolute path
        file = self.locate(file)
        line = diagnostic.source_line or self._source_line(file, diagnostic.line)
        printable = line.encode(errors="replace").decode()
        notes = tuple(map(self._complete, diagnostic.notes))
        return dataclasses.replace(diagnostic, file=file, source_line=printable, notes=notes)

    def _source_line(self, file: str, number: int) -> str:
        if self.language in _BINARY_LANGUAGES:  # the source that it names may have changed since it was compiled
            return ""
        try:
            lines = (self.text if file == self.file else read_source(file)).split("\n")
        except CompileError:
            return ""
        return lines[number - 1].rstrip("\r") if 0 < number <= len(lines) else ""


def make_request(
    file: str,
    text: str | bytes | None = None,
    language: str | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: StrPath | Iterable[StrPath] = (),
    std: str | int | None = None,
    fast_math: bool = False,
    stage: str | None = None,
    entry: str | None = None,
    **hlsl: Unpack[HlslOptions],
) -> Request:
    """With no `text`, `file` is read."""
    language = language or language_by_extension(file)
    is_binary, directory = language in _BINARY_LANGUAGES, None
    if text is None:
        text, directory = read_source(file, is_binary), Path(file).parent.resolve()
    elif isinstance(text, bytes):
        text = text.decode(errors="surrogateescape")
    given_roots = (os.path.dirname(file) if directory else "", *folders_of(include_dirs))
    language = _check_language(file, language)
    return Request(
        text=text if is_binary else text.removeprefix("\ufeff"),
        language=language,
        file=file,
        directory=directory,
        roots=tuple(Path(root).resolve() for root in given_roots),
        given_roots=given_roots,
        defines=checked_defines(defines),
        std=f"c++{std or 17}" if str(std or 17).isdecimal() else str(std),
        fast_math=bool(fast_math),
        stage=checked_stage(file, stage),
        entry=entry,
        hlsl=hlsl_settings(file, language, std, hlsl),
    )


def language_by_extension(file: str) -> str | None:
    return next((known for end, known in _EXTENSIONS.items() if file.lower().endswith(end)), None)


def folders_of(include_dirs: StrPath | Iterable[StrPath]) -> list[str]:
    folders = [include_dirs] if isinstance(include_dirs, str | os.PathLike) else include_dirs
    return [os.fspath(folder) for folder in folders]


def checked_defines(defines: Mapping[str, object] | None) -> tuple[tuple[str, str], ...]:
    if not isinstance(defines, Mapping | None):
        raise TypeError(f"defines is a dict of macros' names and values, not a {type(defines).__name__}")
    return tuple(_define(name, value) for name, value in (defines or {}).items())


def checked_stage(file: str, name: str | None) -> str | None:
    if name and not stages.stage_named(name):
        raise CompileError.at(Location(file), stages.no_such_stage(name))
    return stages.stage_named(name or "")


def _check_language(file: str, language: str | None) -> str:
    if language and language in registry.languages:
        return language
    if not language and registry.is_model(file):
        raise CompileError.at(Location(file), "it is a model, which load_model takes")
    problem = (
        f"no language is named '{language}'" if language else "the extension does not tell the language, so name one"
    )
    raise CompileError.at(Location(file), f"{problem}; the languages are {', '.join(registry.languages.names())}")


def _define(name: str, value: object) -> tuple[str, str]:
    text = "1" if value is None else str(int(value) if isinstance(value, bool | np.bool_) else value)
    if not _MACRO.fullmatch(name) or re.search(r"[\0\r\n]", text):
        raise CompileError.at(NOWHERE, f"cannot define a macro {name!r} as {text!r}")
    return name, text
