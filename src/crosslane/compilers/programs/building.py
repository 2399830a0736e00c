"""Carrying out a job: what `crosslane cc` does."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from crosslane.compilers.make_rules import for_make
from crosslane.compilers.programs import libraries, linking
from crosslane.compilers.programs.job import Goal, Job
from crosslane.compilers.programs.languages import language_of
from crosslane.compilers.programs.objects import Output, compile_source
from crosslane.errors import FlagError
from crosslane.toolchain import system, zig
from crosslane.toolchain.files import protect_inputs

_DEFAULT_NAMES = {Goal.STATIC_LIBRARY: "a.a", Goal.DEVICE_LINK: "a_dlink.o"}


class File(NamedTuple):
    path: str | None  # None is standard output
    content: bytes
    is_executable: bool = False


def build(job: Job) -> list[File]:
    """Nothing is written here, so a job that fails leaves nothing behind."""
    _check(job)
    is_text = job.goal in (Goal.PREPROCESSED, Goal.DEPENDENCIES)
    with libraries.built_meanwhile() if job.goal in (Goal.EXECUTABLE, Goal.SHARED_LIBRARY) else nullcontext():
        outputs = {one.path: compile_source(one.path, language_of(one, job), job, is_text) for one in job.sources}
    files = _products(job, outputs)
    headers = [header for output in outputs.values() for header in output.dependencies]
    for file in files:
        protect_inputs([*outputs, *headers, *job.objects, *job.link_flags], file.path or "-")
    return files


def _products(job: Job, outputs: Mapping[str, Output]) -> list[File]:
    contents = [output.content for output in outputs.values()]
    if job.goal is Goal.DEPENDENCIES:
        rules = (_rule(job, _named_after(path, ".o", job), path, output) for path, output in outputs.items())
        return [File(job.rules.file or job.output, b"".join(rules))]
    if job.goal is Goal.PREPROCESSED:
        return [File(job.output, b"".join(contents))]
    if job.goal is Goal.OBJECTS:
        return [file for path, output in outputs.items() for file in _with_rule(job, path, output)]
    name = job.output or os.path.join(job.output_folder, _DEFAULT_NAMES.get(job.goal, "a.out"))
    files = [File(name, _combined(job, contents), job.goal not in _DEFAULT_NAMES)]
    if job.rules.wanted:
        rules = (_rule(job, name, path, output) for path, output in outputs.items())
        files.append(File(job.rules.file or f"{os.path.splitext(name)[0]}.d", b"".join(rules)))
    return files


def _check(job: Job) -> None:
    inputs = [*(source.path for source in job.sources), *job.objects]
    if not inputs and not any(map(os.path.isfile, job.link_flags)):
        raise FlagError("there are no input files")
    if job.goal is Goal.OBJECTS and job.output and len(job.sources) > 1:
        raise FlagError("-o names one object, but there are several sources")
    protect_inputs(inputs, job.output or "-", FlagError)  # before a compile that may be long


def _combined(job: Job, contents: Sequence[bytes]) -> bytes:
    if job.goal not in _DEFAULT_NAMES:
        return linking.link([*contents, *job.objects], job)
    members = [*contents, *(Path(path).read_bytes() for path in job.objects)]
    if job.goal is Goal.STATIC_LIBRARY:
        return zig.archive({f"{number}.o": member for number, member in enumerate(members)})
    # Which members of a library count is known only at the last link.
    if not any(flag.startswith("-l") or flag.endswith(".a") for flag in job.link_flags):
        linking.link_device_code(members)
    return zig.compile_c([], system.installed(job.host_compiler).architecture)


def _with_rule(job: Job, source: str, output: Output) -> Iterator[File]:
    name = job.output or _named_after(source, ".o", job)
    yield File(name, output.content)
    if job.rules.wanted:
        yield File(job.rules.file or f"{os.path.splitext(name)[0]}.d", _rule(job, name, source, output))


def _named_after(source: str, suffix: str, job: Job) -> str:
    return os.path.join(job.output_folder, Path(source).stem + suffix)


def _rule(job: Job, target: str, source: str, output: Output) -> bytes:
    headers = [for_make(str(header)) for header in output.dependencies]
    lines = [" ".join(job.rules.targets or [for_make(target)]) + ": " + " \\\n  ".join([for_make(source), *headers])]
    lines += [f"{header}:" for header in headers if job.rules.phony]
    return os.fsencode("\n".join(lines) + "\n")
