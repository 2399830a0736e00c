"""What compiling a shader offers in every language."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from crosslane.core.ir import Module
from crosslane.errors import Location
from crosslane.frontends.shading.preprocessor import Includes
from crosslane.frontends.shading.reports import Reporter
from crosslane.frontends.shading.tokens import Token

if TYPE_CHECKING:
    from crosslane.frontends.source import Options, Source, Translation

Settings = TypeVar("Settings")


class ShaderCompilation(ABC, Generic[Settings]):
    """Making one preprocesses the text. `reporter` has the warnings, and `includes` the files that were read."""

    _BEFORE_LINE_MARKS = ""  # what the language needs before it takes a listing's `#line`
    _SPELLING_SPIRV: Container[str]  # the words by which a shader names parts of SPIR-V itself

    def __init__(
        self,
        name: str,
        text: str,
        folder: str | None,
        include_dirs: Sequence[str | os.PathLike[str]],
        settings: Settings,
    ) -> None:
        self.reporter, self.includes = Reporter(), Includes(include_dirs)
        self._name, self._settings = name, settings
        self.tokens = self._preprocess(text, folder)

    @abstractmethod
    def _preprocess(self, text: str, folder: str | None) -> list[Token]: ...

    @abstractmethod
    def module(self) -> Module: ...

    @property
    @abstractmethod
    def source_language(self) -> tuple[str, int]:
        """As OpSource gives it."""

    @property
    def own_spirv(self) -> Location | None:
        """Where it first spells SPIR-V itself, for which the checker cannot vouch."""
        return next((token.location for token in self.tokens if token.text in self._SPELLING_SPIRV), None)

    def preprocessed(self) -> str:
        from crosslane.frontends.shading.preprocessor.listing import listing_of

        self.reporter.raise_errors()
        return listing_of(self.tokens, self._name, self._BEFORE_LINE_MARKS)

    @classmethod
    def translation(cls, source: Source, options: Options, settings: Settings) -> Translation:
        from pathlib import Path

        from crosslane.frontends.source import Translation

        folder = os.fspath(source.directory) if source.directory else None
        compilation = cls(source.name, source.text, folder, options.include_dirs, settings)
        module, includes = compilation.module(), compilation.includes
        read = tuple(map(Path, dict.fromkeys((*includes.read, *includes.asked))))
        warnings = tuple(compilation.reporter.diagnostics)
        return Translation(module, read, warnings=warnings, own_spirv=compilation.own_spirv)
