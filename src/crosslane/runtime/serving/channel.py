"""The line between a program's driver and its service.

A message is its length and its fields, and a field is its length and its bytes, padded to eight.
"""

from __future__ import annotations

import contextlib
import io
import os
import socket
from collections.abc import Callable, Sequence

from crosslane.errors import CompileError, Error

Field = int | str | bytes | bytearray

_DRIVER_MARK = b"\177driver\n"
_OK, _NOT_FOUND, _BAD_CODE = 0, 3, 5  # of `enum xl_result`


class NotFoundError(Error):
    """The device code has no such kernel or variable."""


def number(field: bytes) -> int:
    return int.from_bytes(field, "little")


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._incoming = connection.makefile("rb")

    def send_driver(self, driver: bytes) -> None:
        """Until now standard error went to the program too, for whatever kept us from starting."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        self._connection.sendall(_DRIVER_MARK + _counted(driver))

    def answer(self, respond: Callable[[str, list[bytes]], Sequence[Field]]) -> None:
        """A request starts with its name, and an answer with a result and what the driver should print."""
        while message := self._incoming.read(number(self._incoming.read(8))):
            name, *arguments = _fields(message)
            result = _BAD_CODE
            fields: Sequence[Field] = ()
            with contextlib.redirect_stderr(io.StringIO()) as report:
                try:
                    result, fields = _OK, respond(name.decode(), arguments)
                except CompileError as error:
                    print(error, file=report)
                except Error as error:
                    result = _NOT_FOUND if isinstance(error, NotFoundError) else _BAD_CODE
                    print(f"crosslane: error: {error}", file=report)
                except Exception as error:
                    print(f"crosslane: error: a bug in crosslane ({type(error).__name__}: {error})", file=report)
            self._connection.sendall(_counted(b"".join(map(_encoded, (result, report.getvalue(), *fields)))))


def _counted(data: bytes | bytearray) -> bytes:
    return len(data).to_bytes(8, "little") + data


def _encoded(field: Field) -> bytes:
    data = field.to_bytes(8, "little") if isinstance(field, int) else field
    data = os.fsencode(data) + b"\0" if isinstance(data, str) else data
    return _counted(data) + bytes(-len(data) % 8)


def _fields(message: bytes) -> list[bytes]:
    fields, at = [], 0
    while at < len(message):
        size = number(message[at : at + 8])
        fields.append(message[at + 8 : at + 8 + size])
        at += 8 + size + -size % 8
    return fields
