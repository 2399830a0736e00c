"""Writing a file whole or not at all, and never over an input."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from crosslane.errors import Error


def protect_inputs(inputs: Iterable[str | os.PathLike[str]], destination: str, refusal: type[Error] = Error) -> None:
    """`inputs` are looked at only if the destination exists, so a generator may take time to find them."""
    for path in inputs if destination != "-" and os.path.isfile(destination) else ():
        if os.path.isfile(path) and os.path.samefile(path, destination):
            raise refusal(f"the output {destination} would replace the input {path}")


def write_whole(path: str | os.PathLike[str], data: bytes, mode: int = 0o666) -> None:
    with writing_whole(path, mode) as file:
        file.write(data)


@contextlib.contextmanager
def writing_whole(path: str | os.PathLike[str], mode: int = 0o666) -> Iterator[BinaryIO]:
    """Readers of `path` see its old content or all of the new."""
    partial = os.path.join(os.path.dirname(path), f".{os.urandom(8).hex()}.partial")
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        os.replace(partial, path)
    except BaseException as error:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(partial)
        if isinstance(error, OSError) and error.filename == partial:  # a name that the user never gave
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
