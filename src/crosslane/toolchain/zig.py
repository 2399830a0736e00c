"""Clang and LLD, as the `ziglang` wheel bundles them."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from crosslane.errors import Error, InternalError
from crosslane.systems import OperatingSystem, host, system_named

_C_FLAGS = """
    --no-default-config -std=gnu11 -O2 -fPIC -fvisibility=hidden -fno-stack-protector -Wall -Wextra -Werror -nostdinc
"""
LINUX = system_named("linux")  # whose formats and headers are also those of device code


@functools.cache
def _package_dir() -> Path:
    spec = importlib.util.find_spec("ziglang")
    if spec is None or spec.origin is None:
        raise Error(
            "reading C++ needs Clang, and making code for AMD or the cpu needs LLD;"
            " both are in the `ziglang` package: pip install ziglang"
        )
    return Path(spec.origin).parent


def zig_path() -> Path:
    """The executable behind `zig clang` and `zig ld.lld`."""
    return _package_dir() / f"zig{host.program_suffix}"


def lib_dir() -> Path:
    """Clang's resource directory, which also holds the C and C++ library headers."""
    return _package_dir() / "lib"


def run_tool(tool: str | Path, *arguments: str | Path) -> None:
    """Run `clang`, `ar` or a linker on input of our own making, so that a failure is our bug."""
    done = subprocess.run([zig_path(), tool, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    _check(tool, done.returncode, done.stderr)


def _check(tool: str | Path, status: int, report: bytes) -> None:
    if status:
        raise InternalError(f"{tool} ended with status {status}:\n{report.decode(errors='replace')}")


def libc_folders(architecture: str, system: OperatingSystem = LINUX) -> list[Path]:
    """Clang's own headers, and those of a system's C library."""
    return [lib_dir() / "include", *(lib_dir() / "libc/include" / name for name in system.header_folders(architecture))]


def compile_c(sources: Sequence[Path], architecture: str, *flags: str, system: OperatingSystem = host) -> bytes:
    """Our own C files as one object, with no header from the machine.

    They make one translation unit, so that calls between them are inlined.
    """
    arguments = [f"--target={system.triple(architecture)}", *_C_FLAGS.split(), *system.c_flags, *flags]
    arguments += ["-mno-outline-atomics"] if architecture == "aarch64" else []
    arguments += [f"-isystem{folder}" for folder in libc_folders(architecture, system)]
    arguments += [word for source in sources for word in ("-include", str(source))]
    with tempfile.TemporaryDirectory(prefix="crosslane-") as folder:
        output = Path(folder, "native.o")
        run_tool("clang", *arguments, "-c", "-x", "c", "-", "-o", output)
        return output.read_bytes()


def archive(members: Mapping[str, bytes]) -> bytes:
    """Objects as a static library."""
    with tempfile.TemporaryDirectory(prefix="crosslane-") as folder:
        for name, content in members.items():
            Path(folder, name).write_bytes(content)
        run_tool("ar", "rcsD", Path(folder, "library"), *(Path(folder, name) for name in members))
        return Path(folder, "library").read_bytes()


def link_shared(object_code: bytes, *flags: str, system: OperatingSystem = host) -> bytes:
    """One relocatable object as a shared object. Undefined symbols are left to the loader."""
    return make_and_link(lambda: object_code, *flags, system=system)


def make_and_link(
    make_object: Callable[[], bytes],
    *flags: str,
    system: OperatingSystem = host,
    meanwhile: Callable[[], None] = lambda: None,
) -> bytes:
    """As `link_shared`. A linker spends most of its time on starting and ending, so where it can, it starts during
    `make_object` and ends during `meanwhile`.
    """
    if system.piped_input and host.piped_input:
        command, pipe = [zig_path(), *system.link_command(host.piped_input, Path("-"), flags)], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as linker:
            feed, linker.stdin = linker.stdin, None
            assert feed is not None
            with contextlib.suppress(BrokenPipeError), feed:  # its report says why it has gone
                feed.write(make_object())
            meanwhile()
            library, report = linker.communicate()
        _check(command[1], linker.returncode, report)
        return library
    with tempfile.TemporaryDirectory(prefix="crosslane-") as folder:
        source, linked = Path(folder, "code.o"), Path(folder, "code.so")
        source.write_bytes(make_object())
        run_tool(*system.link_command(source, linked, flags))
        return linked.read_bytes()
