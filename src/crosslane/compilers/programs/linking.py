"""From objects to an executable or a shared library, by the system's linker."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from crosslane.compilers.programs import device_code, images, libraries
from crosslane.compilers.programs.job import Goal, Job
from crosslane.errors import CompileError, Diagnostic, Error
from crosslane.toolchain import system

_OPENMP = re.compile(r"-fopenmp|-lgomp|(.*/)?libgomp\..+")
_REFUSED = re.compile(r"xl:unsupported:([^'\n]+)")
_REFERRER = re.compile(r"^(?:>>> referenced by )?(?:\S*ld: )?(.+?):(\d+|\()", re.M)


def link(objects: Sequence[bytes | str], job: Job) -> bytes:
    """`objects` are contents or paths."""
    host = system.installed(job.host_compiler)
    if host.is_bundled and "-fopenmp" in job.link_flags:
        raise Error("OpenMP needs the libgomp that comes with g++, and there is no g++ on PATH")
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
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=os.environ | {"LC_ALL": "C"})
        report = os.fsdecode(done.stdout + done.stderr)
        if done.returncode:
            raise _refusal(report) or Error(f"linking failed:\n{report.rstrip()}")
        sys.stderr.write(report)
        content = output.read_bytes()
    link_device_code([content])
    return content


def link_device_code(binaries: Iterable[bytes]) -> None:
    """A program does this itself when it starts. Doing it now reports what is missing, and fills the cache."""
    if relocatable := [image for binary in binaries for image in images.relocatable_within(binary)]:
        device_code.linked(relocatable)


def _refusal(report: str) -> CompileError | None:
    for line in report.splitlines():
        if refused := _REFUSED.search(line):
            place = _REFERRER.match(line)
            file, number = (place[1], int(place[2].strip("(") or 0)) if place else ("", 0)
            return CompileError([Diagnostic(file, number, 0, f"{refused[1]} is not supported by crosslane")])
    return None
