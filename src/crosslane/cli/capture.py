"""Run a program, and save chosen launches for `crosslane replay`."""

from __future__ import annotations

import dataclasses
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from crosslane.cli.launch_choices import add_choice_options, choice_of
from crosslane.cli.program_lines import ProgramLine, own_flags, read_line
from crosslane.errors import FlagError
from crosslane.runtime.observing import Observer, observing
from crosslane.toolchain.files import protect_inputs

if TYPE_CHECKING:
    from crosslane.tools.replay.sources import Sources

_USAGE = """\
usage: crosslane capture PROGRAM [-o FILE] [--kernel NAME] [--launch N] [--device D] [-- ARGS]

Runs PROGRAM with ARGS, and saves chosen launches for `crosslane replay`. PROGRAM is a Python script, an executable
that crosslane built, or what `crosslane run` takes: files and flags, or a model and its inputs. The exit status is
the program's.

  -o FILE        the default is the program's name with .xlcap
  --kernel NAME  may have * and ?, and may be repeated
  --launch N     of each kernel, from 1: 3, 2-5, 10- or 1,4
  --device D     the default is $CROSSLANE_DEVICE, else a GPU, else cpu
"""


def run_words(words: Sequence[str]) -> None:
    from crosslane.tools.replay.capturing import capturing

    parser = own_flags()
    parser.add_argument("-o", "--output")
    add_choice_options(parser)
    own, program, _ = line = read_line(parser, words)
    if line.wants_help:
        return print(_USAGE, end="")
    line.check_observable()
    files = [word for word in program if not word.startswith("-")]
    first = next(filter(os.path.isfile, files), files[0])
    output = own.output or os.path.splitext(os.path.basename(first))[0] + ".xlcap"
    if output == "-":
        raise FlagError("a capture cannot go to standard output, which is the program's")
    protect_inputs(line.inputs(), output)

    with capturing(output, choice_of(own), _sources(line)) as capturer:
        status = _run(line, capturer)
        capturer.finish()
        if status and not capturer.captured and not capturer.problem:
            print(f"crosslane: nothing was captured: {capturer.why_nothing()}", file=sys.stderr)
            raise SystemExit(status)
    count = capturer.captured.total()
    launches = f"{count} launch" + "es" * (count > 1)
    print(f"crosslane: captured {launches} in {output} ({os.path.getsize(output):,} bytes)", file=sys.stderr)
    if status:
        raise SystemExit(status)


def _run(line: ProgramLine, observer: Observer) -> int:
    if line.names_a_model:
        from crosslane.cli.models import run_model

        with observing(observer):
            run_model(line.words, line.own.device)
        return 0
    from crosslane.tools.launching import run_observed

    return run_observed(line.program, line.arguments, observer, line.own.device)


def _sources(line: ProgramLine) -> Sources:
    from crosslane.compilers.programs.languages import language_of
    from crosslane.compilers.programs.requests import request_for
    from crosslane.tools.launching import executable_named
    from crosslane.tools.replay.sources import Sources

    if line.names_a_model or line.program[0].endswith(".py"):
        return Sources()
    if executable := executable_named(line.program[0]):
        return Sources(built=os.path.getmtime(executable))
    job = line.job()
    languages = {one.path: language_of(one, job) for one in job.sources}
    return Sources(
        [
            dataclasses.replace(request_for(path, job), language=language)
            for path, language in languages.items()
            if language in ("cuda", "hip")
        ]
    )
