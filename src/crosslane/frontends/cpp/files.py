"""Whose file a path of Clang's is, and what the user calls it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from crosslane.frontends.cpp import instances, prelude
from crosslane.frontends.source import Source
from crosslane.toolchain import clang


@dataclass(frozen=True)
class Files:
    source: Source
    library_folders: tuple[Path, ...]

    def is_main(self, path: str) -> bool:
        return os.path.basename(path) == clang.MAIN_FILE

    def is_library(self, path: str) -> bool:
        """Whether the file is ours, the standard library's, or made up by Clang."""
        if not path or os.path.basename(path) in ("<built-in>", "<command line>", "<scratch space>", instances.FILE):
            return True
        return path.startswith(tuple(f"{folder}{os.sep}" for folder in (prelude.HEADERS, *self.library_folders)))

    def locate(self, path: str) -> Path:
        """Clang names a file relative to the source's folder where it was found from there."""
        return Path(os.path.abspath(os.path.join(self.source.directory or "", path)))

    def key(self, path: str) -> str:
        """The same for every way in which Clang names one file."""
        if self.is_main(path):
            return clang.MAIN_FILE
        return path if self.is_library(path) else str(self.locate(path))

    def name(self, path: str) -> str:
        return self.source.name if self.is_main(path) else str(self.locate(path))

    def of_the_user(self, included: Iterable[str]) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(self.locate(path) for path in included if not self.is_library(path)))
