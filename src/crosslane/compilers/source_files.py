"""Reading the file that a user named."""

from __future__ import annotations

import os

from crosslane.errors import FlagError, unreadable


def read_source(path: str | os.PathLike[str], is_binary: bool = False) -> str:
    """Bytes that are not UTF-8, as in a Latin-1 comment, pass through as surrogates."""
    encoding, newline = ("utf-8", "") if is_binary else ("utf-8-sig", None)
    try:
        with open(path, encoding=encoding, errors="surrogateescape", newline=newline) as file:
            return file.read()
    except OSError as error:
        raise unreadable(path, error) from None


def read_flags(path: str) -> str:
    """The text of a file that stands for words of a command line."""
    if "\0" in (text := read_source(path)):
        raise FlagError(f"@{path} is not UTF-8 text")
    return text
