"""The device code that an object holds for one source file. `abi/driver.h` has the header.

In version 1 the header is followed by a zlib stream of one line of JSON and then text. That is our IR, or for a
relocatable image LLVM IR, whose debug information names the user's files as messages do and the others `<library>`.
"""

from __future__ import annotations

import json
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from crosslane.abi.encoding import decode, encode
from crosslane.abi.interface import Interface
from crosslane.errors import Error

VERSION = 1
LIBRARY_FILE = "<library>"

_MAGIC = b"XLIMAGE\0"
_HEADER = struct.Struct("<8sIIQ")
_RELOCATABLE, _HIP = 1, 2


@dataclass(frozen=True)
class Image:
    file: str
    language: str
    text: bytes
    interface: Interface | None  # not known until a relocatable image is linked
    fast_math: bool = False  # which linking has yet to apply

    @property
    def is_relocatable(self) -> bool:
        return self.interface is None

    def __bytes__(self) -> bytes:
        described = {"file": self.file, "interface": encode(self.interface), "fast_math": self.fast_math}
        body = zlib.compress(json.dumps(described).encode() + b"\n" + self.text, 1)
        flags = _RELOCATABLE * self.is_relocatable | _HIP * (self.language == "hip")
        return _HEADER.pack(_MAGIC, VERSION, flags, _HEADER.size + len(body)) + body


def read(data: bytes, start: int = 0) -> Image:
    _, version, flags, size = _HEADER.unpack_from(data, start)
    if version > VERSION:
        raise Error("this program was built by a later version of crosslane; upgrade this one, or build it again")
    line, _, text = zlib.decompress(data[start + _HEADER.size : start + size]).partition(b"\n")
    described = json.loads(line)
    language = "hip" if flags & _HIP else "cuda"
    return Image(described["file"], language, text, decode(described["interface"]), described["fast_math"])


def relocatable_within(binary: bytes) -> Iterator[Image]:
    """Of an object, a library or an executable."""
    starts = [_MAGIC + struct.pack("<II", VERSION, _RELOCATABLE | language) for language in (0, _HIP)]
    at = -1
    while (at := binary.find(_MAGIC, at + 1)) >= 0:
        if binary.startswith(tuple(starts), at):
            yield read(binary, at)
