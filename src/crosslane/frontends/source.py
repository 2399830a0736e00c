"""What every front end takes and gives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crosslane.core.ir import Module
    from crosslane.errors import Diagnostic, Location


@dataclass(frozen=True)
class Source:
    """A program's main file. Bytes that are not UTF-8 may stand in `text` as surrogate escapes."""

    text: str
    name: str = "<source>"  # what diagnostics call it
    directory: Path | None = None  # where its quoted includes are looked for first

    @property
    def data(self) -> bytes:
        """Of a binary language."""
        return self.text.encode(errors="surrogateescape")


@dataclass(frozen=True)
class Options:
    defines: Mapping[str, str] = field(default_factory=dict)  # macro name to replacement text
    include_dirs: tuple[Path, ...] = ()
    std: str = "c++17"
    fast_math: bool = False
    instances: tuple[str, ...] = ()  # kernel templates to instantiate, each as C++ names it
    stage: str | None = None  # of a shader whose text does not tell it: a SPIR-V execution model
    entry: str | None = None  # the function at which a shader starts, in a language that has a choice
    hlsl: Mapping[str, Any] = field(default_factory=dict)  # fields of that language's `Settings`
    keeps_variables: bool = False  # for debugging: each stays a named local, and pointers tell their structs


@dataclass(frozen=True)
class Translation:
    module: Module
    dependencies: tuple[Path, ...] = ()  # the user's files that the source included, or asked after
    instances: dict[str, str] = field(default_factory=dict)  # each requested instance's kernel symbol
    warnings: tuple[Diagnostic, ...] = ()
    own_spirv: Location | None = None  # where a shader spells SPIR-V itself, so that the module needs validating
