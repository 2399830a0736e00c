"""From objects to an executable or a shared library, by the system's linker."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from crosslane.compilers.programs import device_code, images, libraries, unresolved
from crosslane.compilers.programs.assembly import check_assembly
from crosslane.compilers.programs.job import Goal, Job
from crosslane.errors import Error
from crosslane.frontends.cpp.refused_kernels import PREFIX
from crosslane.toolchain import cache, system

_OPENMP = re.compile(r"-fopenmp|-lgomp|(.*/)?libgomp\..+")


def link(objects: Sequence[bytes | str], job: Job) -> bytes:
    """`objects` are contents or paths."""
    host = system.installed(job.host_compiler)
    if host.is_bundled and "-fopenmp" in job.link_flags:
        raise Error("OpenMP needs the libgomp that comes with g++, and there is no g++ on PATH")
    if host.is_bundled and cache.ONE_TIME.get(warned := cache.key("bundled link", host.architecture)) is None:
        print("crosslane: there is no g++, so the first link builds a C++ library, for minutes", file=sys.stderr)
        cache.ONE_TIME.put(warned, b"")
    with tempfile.TemporaryDirectory(prefix="crosslane-") as folder:
        paths = [one if isinstance(one, str) else f"{folder}/{number}.o" for number, one in enumerate(objects)]
        for path, one in zip(paths, objects, strict=True):
            if isinstance(one, bytes):
                Path(path).write_bytes(one)
        library, output = Path(folder, "libcudart.a"), Path(folder, "output")
        library.symlink_to(libraries.static_library_file())
        command = [*host.compiler, *["-shared"] * (job.goal is Goal.SHARED_LIBRARY), *paths, *job.link_flags]
        # A `-ccbin gcc` would not bring the C++ library by itself.
        command += [str(library), "-lstdc++", "-lm", "-ldl", "-pthread", "-Wl,--gc-sections", "-o", str(output)]
        if any(map(_OPENMP.fullmatch, job.link_flags)):
            command += ["-Wl,--as-needed", *libraries.needed_for_openmp(host)]
        succeeded, report = _run(command)
        if not succeeded:
            raise unresolved.refusal(report) or Error(f"linking failed:\n{unresolved.readable(report, folder)}")
        content = output.read_bytes()
        # A shared library may leave symbols undefined, but nothing will ever define these.
        may_lack = job.goal is Goal.SHARED_LIBRARY and PREFIX.encode() in content
        if may_lack and (refusal := unresolved.refusal(_run([*command, "-Wl,-z,defs"])[1])):
            raise refusal
        sys.stderr.write(report)
    link_device_code([content])
    return content


def _run(command: Sequence[str]) -> tuple[bool, str]:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=system.environment())
    return not done.returncode, os.fsdecode(done.stdout + done.stderr)


def link_device_code(binaries: Iterable[bytes]) -> None:
    """A program does this itself when it starts. Doing it now reports what is missing, and fills the cache."""
    if relocatable := [image for binary in binaries for image in images.relocatable_within(binary)]:
        check_assembly(device_code.linked(relocatable).interface)
