"""What the stand-ins for shader compilers share: they compile each file as their flags say, and write what it gives."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from crosslane.cli.inputs import piped
from crosslane.cli.output import write_output
from crosslane.compilers.make_rules import make_rule
from crosslane.compilers.shader_builds import formats
from crosslane.compilers.shader_builds.builds import start
from crosslane.compilers.shader_builds.jobs import Job
from crosslane.errors import CompileError, Diagnostic, FlagError
from crosslane.frontends.shading.records import Record
from crosslane.toolchain.files import protect_inputs

T = TypeVar("T")


class Output(Record):
    file: str  # "-" is standard output
    format: formats.Format | None  # of the binary; None is for the preprocessed text


class Step(Record):
    """One input, which is standard input if its file is "-"."""

    job: Job
    outputs: Sequence[Output] = ()
    rule_file: str | None = None  # for make
    rule_target: str = ""  # as make reads it
    warnings: str = "shown"  # or "hidden", or "errors"


def chosen(flag: str, value: str, choices: Mapping[str, T]) -> T:
    if value not in choices:
        raise FlagError(f"{flag.rstrip('=')} takes one of {', '.join(choices)}, not '{value}'")
    return choices[value]


def run_steps(steps: Iterable[Step]) -> None:
    """A file with errors writes nothing, and does not stop the others."""
    failures: list[Diagnostic] = []
    for step in steps:
        try:
            _run(step)
        except CompileError as error:
            failures += _as_asked(step, error.diagnostics)
    if failures:
        raise CompileError(failures)


def _run(step: Step) -> None:
    job = step.job
    name, data = piped(job.file)
    if data is not None:
        job = job.but(file=name, text=data.decode(errors="surrogateescape"))
    build = start(job)
    binary = cache(partial(build.binary, checked=False))  # loading the validator would add a third to the time
    outputs = [(each.file, each.format(binary()) if each.format else build.preprocessed()) for each in step.outputs]
    if step.rule_file:
        sources = [job.file] * (job.text is None) + [*build.includes]
        # First, or a failure to write it would leave a product that seems up to date and depends on nothing.
        outputs.insert(0, (step.rule_file, make_rule(step.rule_target, sources)))
    if build.warnings and step.warnings == "errors":
        raise CompileError(build.warnings)
    for warning in _as_asked(step, build.warnings):
        print(warning, file=sys.stderr)
    for destination, _ in outputs:
        protect_inputs([job.file, *build.includes], destination)
    for destination, content in outputs:
        write_output(destination, content.encode(errors="surrogateescape") if isinstance(content, str) else content)


def _as_asked(step: Step, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    if step.warnings == "errors":
        return [replace(each, severity="error") if each.severity == "warning" else each for each in diagnostics]
    return [each for each in diagnostics if each.severity != "warning" or step.warnings == "shown"]
