"""The native side of instruments: the C that listens to an executable's probes. `native/launch.h` says how."""

from __future__ import annotations

import ctypes
from pathlib import Path
from typing import Any, NamedTuple

from crosslane.identity import unique
from crosslane.runtime.cpu.library import SOURCES
from crosslane.systems import host
from crosslane.toolchain import native


class Listener(NamedTuple):
    function: Any  # an `xl_probe`, as ctypes has it
    state: int  # the address that it finds in the context's `instrument`


@unique
def instrument_library(folder: Path) -> ctypes.PyDLL:
    return host.load_library(instrument_code(folder))


def instrument_code(folder: Path) -> bytes:
    """The C files of one of our folders, built once into the cache. They may include `launch.h`."""
    host.require_linux("checking, counting or following a kernel's accesses")
    return native.shared_object(sorted(folder.glob("*.c")), [SOURCES])
