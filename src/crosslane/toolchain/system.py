"""The C and C++ libraries that source is compiled against, and the compiler that links against them.

Kernels alone use the bundled libc++, so their IR is the same on every machine. Whole programs use the libraries of the
system's compiler, so that their objects mix with its own; where there is none, they use the bundled ones too.
"""

from __future__ import annotations

import functools
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from crosslane.errors import Error
from crosslane.toolchain import zig

FOLDER_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH")  # these stand for `-I` and `-isystem`

# Zig passes these where another libc++ would have a generated header.
_BUNDLED_SETTINGS = """
    __GLIBC_MINOR__=31 _LIBCPP_ABI_VERSION=1 _LIBCPP_ABI_NAMESPACE=__1 _LIBCPP_HAS_THREADS=1
    _LIBCPP_HAS_MONOTONIC_CLOCK _LIBCPP_HAS_TERMINAL _LIBCPP_HAS_MUSL_LIBC=0 _LIBCPP_HAS_FILESYSTEM=1
    _LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0 _LIBCPP_HAS_RANDOM_DEVICE _LIBCPP_HAS_LOCALIZATION
    _LIBCPP_HAS_UNICODE _LIBCPP_HAS_WIDE_CHARACTERS _LIBCPP_HAS_TIME_ZONE_DATABASE _LIBCPP_PSTL_BACKEND_SERIAL
    _LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS _LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE
    _LIBCPP_ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE
"""
_SEARCH_PATH = re.compile(r"^#include <\.\.\.> search starts here:\n(.*?)^End of search list", re.M | re.S)


@dataclass(frozen=True)
class System:
    architecture: str
    compiler: tuple[str, ...]  # the command that compiles plain C++ and links
    folders: tuple[Path, ...]  # of headers, in the order of search
    defines: tuple[str, ...] = ()
    version: str = ""  # changes when the headers may have

    @property
    def is_bundled(self) -> bool:
        return self.compiler[0] == str(zig.zig_path())

    def has_library(self, name: str) -> bool:
        query = [*self.compiler, f"-print-file-name=lib{name}.so"]
        answer = subprocess.run(query, stdin=subprocess.DEVNULL, capture_output=True).stdout.strip()
        return os.path.isabs(answer) and os.path.exists(answer)


def environment() -> dict[str, str]:
    """For the compiler: messages in English, and none of the user's folders but those that flags name."""
    return {name: value for name, value in os.environ.items() if name not in FOLDER_VARIABLES} | {"LC_ALL": "C"}


@functools.cache
def bundled(architecture: str = "x86_64") -> System:
    command = (str(zig.zig_path()), "c++", "-target", f"{architecture}-linux-gnu.2.31")
    folders = (zig.lib_dir() / "libcxx/include", zig.lib_dir() / "libcxxabi/include", *zig.libc_folders(architecture))
    return System(architecture, command, folders, tuple(_BUNDLED_SETTINGS.split()))


@functools.cache
def installed(compiler: str | None = None) -> System:
    """`compiler` is a program or its folder. The default is `g++`, else `c++`, else the bundled one."""
    architecture = os.uname().machine
    folder = compiler if compiler and os.path.isdir(compiler) else None
    names = [compiler] if compiler and not folder else ["g++", "c++"]
    program = next(filter(None, (shutil.which(name, path=folder) for name in names)), None)
    if not program:
        if compiler:
            raise Error(f"there is no host compiler '{compiler}'")
        return bundled(architecture)
    query = [program, "-x", "c++", "-E", "-v", os.devnull]
    report = os.fsdecode(subprocess.run(query, capture_output=True, env=environment()).stderr)
    if not (search_path := _SEARCH_PATH.search(report)):
        raise Error(f"the host compiler '{program}' does not say where its C++ headers are:\n{report[-500:]}")
    listed = (Path(os.path.realpath(line.strip())) for line in search_path[1].splitlines())
    # A compiler's own headers, such as its intrinsics, are for it alone.
    folders = tuple(zig.lib_dir() / "include" if (path / "stdarg.h").exists() else path for path in listed)
    version = " ".join(str(folder.stat().st_mtime_ns) for folder in folders)
    return System(architecture, (program,), folders, version=version)
