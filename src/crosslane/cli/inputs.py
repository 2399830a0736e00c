"""A command's FILE, for which `-` is standard input."""

from __future__ import annotations

import sys

from crosslane.errors import unreadable


def piped(file: str) -> tuple[str, bytes | None]:
    """Its name in messages, and its content if it has no place on a disk."""
    return ("<stdin>", sys.stdin.buffer.read()) if file == "-" else (file, None)


def read_input(file: str) -> tuple[str, bytes]:
    name, content = piped(file)
    if content is not None:
        return name, content
    try:
        with open(file, "rb") as opened:
            return name, opened.read()
    except OSError as error:
        raise unreadable(file, error) from None
