"""The `-o` option."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from crosslane.errors import Error
from crosslane.toolchain.files import writing_whole

if TYPE_CHECKING:
    import argparse


def add_output_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", dest="output", metavar="OUT", default="-", help="the default is standard output")


def write_output(destination: str, content: str | bytes) -> None:
    if destination != "-":
        write_file(destination, content.encode(errors="surrogateescape") if isinstance(content, str) else content)
    elif isinstance(content, str):
        sys.stdout.write(content)
    else:
        sys.stdout.buffer.write(content)


def write_file(destination: str, data: bytes, is_executable: bool = False) -> None:
    with opened_output(destination, is_executable) as file:
        file.write(data)


@contextlib.contextmanager
def opened_output(destination: str, is_executable: bool = False) -> Iterator[BinaryIO]:
    try:
        if os.path.exists(destination) and not os.path.isfile(destination):  # a device or a pipe must not be replaced
            with open(destination, "wb") as device:
                yield device
        else:
            with writing_whole(os.path.realpath(destination), 0o777 if is_executable else 0o666) as file:
                yield file
    except OSError as error:
        raise Error(f"cannot write {destination}: {error.strerror}") from None
