"""The `-o` option."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from crosslane.errors import Error
from crosslane.toolchain import cache


def add_output_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", dest="output", metavar="OUT", default="-", help="the default is standard output")


def protect_input(source: str, destination: str) -> None:
    if destination != "-" and Path(source).is_file() and Path(source).resolve() == Path(destination).resolve():
        raise Error(f"the output {destination} would replace the input")


def write_output(destination: str, content: str | bytes) -> None:
    if destination != "-":
        write_file(destination, content.encode(errors="surrogateescape") if isinstance(content, str) else content)
    elif isinstance(content, str):
        sys.stdout.write(content)
    else:
        sys.stdout.buffer.write(content)


def write_file(destination: str, data: bytes, is_executable: bool = False) -> None:
    path = Path(destination)
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_bytes(data)
        else:
            cache.write_file(path.resolve(), data, 0o777 if is_executable else 0o666)
    except OSError as error:
        raise Error(f"cannot write {destination}: {error.strerror}") from None
