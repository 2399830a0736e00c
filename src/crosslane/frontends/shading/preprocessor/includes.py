"""Finding and reading the files that a shader includes."""

from __future__ import annotations

import os
from collections.abc import Sequence

from crosslane.frontends.shading.preprocessor.lexer import file_of
from crosslane.frontends.shading.reports import Reporter
from crosslane.frontends.shading.tokens import File, Token


class Includes:
    """`read` lists each file that was read, by the path that led to it, and `asked` where `has` has looked."""

    def __init__(self, folders: Sequence[str | os.PathLike[str]]) -> None:
        self.folders = [os.fspath(folder) for folder in folders]
        self.read: dict[str, str] = {}
        self.asked: list[str] = []

    def _paths(self, name: str, beside: Sequence[str]) -> list[str]:
        """Where it may be. `beside` has the folders to look in first."""
        folders = dict.fromkeys((*beside, *self.folders))
        return [os.path.join(folder, name.replace("\\", "/")) for folder in folders or [""] * os.path.isabs(name)]

    def has(self, name: str, beside: Sequence[str]) -> bool:
        self.asked += (paths := self._paths(name, beside))
        return any(map(os.path.isfile, paths))

    def open(self, at: Token, name: str, beside: Sequence[str], reporter: Reporter) -> File:
        paths = self._paths(name, beside)
        if not (path := next(filter(os.path.isfile, paths), None)):
            reporter.fatal(at, f"cannot find the included file '{name}'{_in_another_case(paths)}")
        if path not in self.read:
            try:
                with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
                    self.read[path] = file.read()
            except OSError as error:
                reporter.fatal(at, f"cannot read '{path}': {error.strerror}")
        return file_of(path, self.read[path], at)


def _in_another_case(paths: list[str]) -> str:
    """Windows would have found it."""
    import glob

    for path in paths:
        pattern = "".join(f"[{c.lower()}{c.upper()}]" if c.isascii() and c.isalpha() else glob.escape(c) for c in path)
        if "\0" not in path and (found := glob.glob(pattern)):
            return f"; '{found[0]}' differs from it only in letter case"
    return ""
