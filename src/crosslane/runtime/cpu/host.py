"""What Linux says about this machine, and how it loads code."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import itertools
import math
import os
import sys
import tempfile
from _ctypes import dlclose
from collections.abc import Iterator
from pathlib import Path

from crosslane.errors import DeviceError, InternalError

_ELF_MACHINES = {"x86_64": 62, "aarch64": 183}
_IDENTIFYING_FIELDS = ("vendor_id", "cpu family", "model", "flags", "CPU implementer", "CPU part", "Features")
_loads = itertools.count()


def architecture() -> str:
    if sys.platform != "linux" or os.uname().machine not in _ELF_MACHINES:
        raise DeviceError("the cpu device runs on Linux, on x86-64 or AArch64")
    return os.uname().machine


@functools.cache
def _first_processor() -> dict[str, str]:
    with contextlib.suppress(OSError), open("/proc/cpuinfo", errors="replace") as lines:
        fields = (line.partition(":") for line in itertools.takewhile(str.strip, lines))
        return {name.strip(): value.strip() for name, _, value in fields}
    return {}


def processor_name() -> str:
    return _first_processor().get("model name") or architecture()


def processor_identity() -> str:
    """All that LLVM's choice of instructions for the host depends on, without loading LLVM."""
    fields = [_first_processor().get(name, "") for name in _IDENTIFYING_FIELDS]
    return "|".join([architecture(), *(fields if any(fields) else [os.uname().nodename])])


def usable_cores() -> int:
    return min(len(os.sched_getaffinity(0)), quota_in_cores() or sys.maxsize)


@functools.cache
def quota_in_cores(membership: Path = Path("/proc/self/cgroup"), mount: Path = Path("/sys/fs/cgroup")) -> int | None:
    """The tightest CPU quota on this process's control groups, of version 1 or 2, rounded up."""
    quotas = []
    for files in _quota_files(membership, mount):
        with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = (int(word) for file in files for word in file.read_text().split())
            if quota > 0:
                quotas.append(math.ceil(quota / period))
    return min(quotas, default=None)


def _quota_files(membership: Path, mount: Path) -> Iterator[list[Path]]:
    with contextlib.suppress(OSError):
        for line in membership.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            group = Path(path.lstrip("/"))
            if not controllers:
                yield from ([mount / folder / "cpu.max"] for folder in (group, *group.parents))
            elif "cpu" in controllers.split(","):
                for folder in (group, *group.parents):
                    yield [mount / "cpu" / folder / name for name in ("cpu.cfs_quota_us", "cpu.cfs_period_us")]


def check_architecture(code: bytes) -> None:
    """The loader would report a foreign shared object as a missing file."""
    if int.from_bytes(code[18:20], "little") != _ELF_MACHINES[architecture()]:
        raise DeviceError(f"$CROSSLANE_CPU names a processor whose code cannot run on {architecture()}")


def load_library(code: bytes) -> ctypes.PyDLL:
    """A shared object from memory, so that no folder need be writable or allow execution. Its calls keep the GIL."""
    with contextlib.suppress(OSError), open(os.memfd_create("crosslane"), "wb") as memory:
        memory.write(code)
        memory.flush()
        # The loader takes a path that it has seen for the library that it loaded then, and descriptors are reused.
        unique = f"{next(_loads):b}".replace("0", "/").replace("1", "./")
        process = os.path.realpath("/proc/self")  # a debugger opens the same path, and must not get its own file
        return ctypes.PyDLL(f"{process}/fd/{unique}{memory.fileno()}")
    try:
        with tempfile.NamedTemporaryFile(prefix="crosslane-", suffix=".so") as file:
            file.write(code)
            file.flush()
            return ctypes.PyDLL(file.name)
    except OSError as error:
        raise InternalError(f"the system cannot load compiled code: {error}") from error


def unload_library(library: ctypes.PyDLL) -> None:
    dlclose(library._handle)


def memory_bytes() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
