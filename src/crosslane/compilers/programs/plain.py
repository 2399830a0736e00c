"""From a C or C++ source to an object. Without kernels, the system's compiler does it all."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from crosslane.compilers.programs.job import Job
from crosslane.compilers.programs.requests import include_folders
from crosslane.errors import CompileError, Error, Location
from crosslane.frontends.cpp import libraries, needs, prelude, stand_ins
from crosslane.frontends.cpp.refused_kernels import PREFIX
from crosslane.toolchain import system
from crosslane.toolchain.system import System

_FURTHER_NAMES = "crosslane_further_names.h"
_NOT_FOUND = re.compile(r"fatal error: (?:'(.*)' file not found|(.*): No such file or directory)")
_ERROR = re.compile(r"^(.+?):(\d+):(\d+): (?:error|warning): (.*)", re.M)
# GCC's words, in which the missing name is the first to be quoted.
_UNDECLARED = re.compile(
    r"was not declared|has not been declared|does not name a|is not a member of|undeclared|unknown type name"
    r"|implicit declaration|has no member named|no (template|member|type) named"
)
_QUOTED = re.compile(r"'(?:struct |class |const )*([\w:]+)")


def compile_plain(path: str, language: str, job: Job, stage: str) -> tuple[bytes, tuple[Path, ...]]:
    """The output, and the user's headers. The compiler's own messages are the right ones, but for what we lack."""
    host = system.installed(job.host_compiler)
    with tempfile.TemporaryDirectory(prefix="crosslane-") as folder:
        output, rule, supplies = Path(folder, "output"), Path(folder, "rule"), _Supplies(Path(folder, "absent"), host)
        command = [*host.compiler, *_flags(language, job), stage, "-x", language, path]
        command += ["-o", str(output), "-MMD", "-MT", "_", "-MF", str(rule)]
        while True:
            succeeded, report = _run([*command, *supplies.written()])
            if not supplies.extend(report):
                break
        for name, need in sorted(supplies.needs.items(), key=lambda item: needs.is_constant(item[0])):
            if not succeeded and name.rpartition("::")[2] in report:
                raise CompileError.at(need.place, needs.refusal(need.what))
        sys.stderr.write(report)
        if not succeeded:
            raise Error(f"the host compiler rejects {path}")
        if stage == "-c" and PREFIX.encode() in output.read_bytes():
            _run([*command, *supplies.written(), "-g", "-gdwarf-4"])  # so that the linker can tell the line
        names = re.findall(r"(?:\\ |[^\s\\]|\\(?!\n))+", os.fsdecode(rule.read_bytes()))[2:]
        included = (re.sub(r"\\([ #])|\$(\$)", r"\1\2", name) for name in names)
        headers = (Path(os.path.abspath(header)) for header in included)
        return output.read_bytes(), tuple(header for header in headers if not header.is_relative_to(folder))


class _Need(NamedTuple):
    what: str
    place: Location
    declaration: str


class _Supplies:
    """Stand-ins for the headers that the compiler misses, and a refused symbol for each further name that it needs."""

    def __init__(self, folder: Path, host: System) -> None:
        self.needs: dict[str, _Need] = {}
        self._folder = folder
        # A vendor's own header among the system's belongs to another runtime than ours.
        self._headers = {one for one in libraries.VENDOR_HEADERS if any((at / one).exists() for at in host.folders)}

    def extend(self, report: str) -> bool:
        """Whether another attempt may go better."""
        before = len(self._headers), len(self.needs)
        self._headers |= stand_ins.for_programs(found[1] or found[2] for found in _NOT_FOUND.finditer(report)).keys()
        for file, line, column, message in _ERROR.findall(report):
            if _UNDECLARED.search(message) and (names := _QUOTED.findall(message.partition(";")[0])):
                name = f"{names[1]}::{names[0]}" if re.search(r"member of '|in namespace '", message) else names[0]
                if what := needs.of_name(name, sorted(self._headers), message):
                    place = Location(file, int(line), int(column))
                    is_called = bool(re.search(rf"\b{name}\s*\(", report))  # which quotes the source
                    self.needs.setdefault(name, _Need(what, place, needs.declaration(name, what, is_called)))
        return before != (len(self._headers), len(self.needs))

    def written(self) -> list[str]:
        """The flags that bring them in."""
        files = stand_ins.for_programs(self._headers)
        if self.needs:
            declarations = (need.declaration for need in self.needs.values())
            files[_FURTHER_NAMES] = "\n".join(["#include <crosslane/absent.h>", *declarations]).encode()
        for name, text in files.items():
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_bytes(text)
        return ["-isystem", str(self._folder), *["-include", _FURTHER_NAMES] * bool(self.needs)]


def _flags(language: str, job: Job) -> list[str]:
    flags = [f"-std={job.std}"] if language == "c++" else []
    flags += [flag for flag in job.plain_flags if language == "c" or not flag.startswith("-std=")]
    flags += ["-fPIC", "-ffunction-sections", "-fdata-sections", *job.host_flags, "-isystem", str(prelude.HEADERS)]
    flags += [f"-I{folder}" for folder in include_folders(job.include_dirs)]
    flags += [word for folder in include_folders(job.system_dirs) for word in ("-isystem", folder)]
    flags += [*(f"-D{name}={value}" for name, value in job.defines.items()), *(f"-U{name}" for name in job.undefines)]
    return flags + [word for header in job.forced_includes for word in ("-include", header)]


def _run(command: list[str]) -> tuple[bool, str]:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, env=system.environment())
    return not done.returncode, done.stderr.decode(errors="replace")
