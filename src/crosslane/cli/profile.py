"""Time the kernels and transfers of a program, a Python script or a model."""

from __future__ import annotations

import argparse
import io
import os
import shlex
import sys
from collections.abc import Sequence

from crosslane.cli.output import write_file
from crosslane.cli.program_lines import ProgramLine, own_flags, read_line
from crosslane.errors import Error, FlagError
from crosslane.toolchain.files import protect_inputs

_USAGE = """\
usage: crosslane profile PROGRAM [--device D] [--lines] [--html OUT] [--trace OUT] [--json OUT] [-- ARGS]

Runs PROGRAM with ARGS, and prints each kernel's calls, device time, bytes moved and bandwidth. PROGRAM is a Python
script, an executable that crosslane built, or what `crosslane run` takes: files and flags, or a model and its
inputs. The exit status is the program's.

  --device D   the default is $CROSSLANE_DEVICE, else a GPU, else cpu
  --lines      count bytes, flops, coalescing, bank conflicts and divergence for each source line
  --html OUT   write a page with the source, a timeline and a roofline; it counts lines, unless --no-lines is given
  --trace OUT  write the timeline for Perfetto
  --json OUT   write the totals
"""
_OUTPUTS = ("html", "trace", "json")


def run_words(words: Sequence[str]) -> None:
    parser = own_flags()
    for flag in _OUTPUTS:
        parser.add_argument(f"--{flag}")
    parser.add_argument("--lines", action=argparse.BooleanOptionalAction)
    own, program, arguments = line = read_line(parser, words)
    if line.wants_help:
        return print(_USAGE, end="")
    line.check_observable()
    outputs = {kind: path for kind in _OUTPUTS if (path := getattr(own, kind)) is not None}
    _check_outputs(list(outputs.values()), line)

    from crosslane.tools.launching import run_observed
    from crosslane.tools.profiling import terminal
    from crosslane.tools.profiling.recorder import Recorder
    from crosslane.tools.profiling.results import Profile

    recorder = Recorder(counts_lines="html" in outputs if own.lines is None else own.lines)
    if line.names_a_model:
        from crosslane.cli.models import run_model

        run_model(line.words, own.device, recorder.measure)
        status = 0
    else:
        status = run_observed(program, arguments, recorder, own.device)
    profile = Profile(recorder, shlex.join(line.words))
    if not status or profile.kernels or profile.transfers:  # else it has said why, and an earlier report may stay
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            terminal.show(profile)
        finally:  # the tables may have gone to `head`
            makers = {"html": profile._html, "trace": profile._trace, "json": profile._json}
            for kind, path in outputs.items():
                write_file(path, makers[kind]())
    if status:
        sys.exit(status)


def _check_outputs(paths: Sequence[str], line: ProgramLine) -> None:
    """Before a run that may be long."""
    if len({*map(os.path.realpath, paths)}) < len(paths):
        raise FlagError("two outputs have the same path")
    for path in paths:
        if path == "-":
            raise FlagError("an output needs a file, since standard output has the program's own and the tables")
        protect_inputs(line.inputs(), path)
        if os.path.isdir(os.path.realpath(path)):
            raise Error(f"cannot write {path}: it is a folder")
        if not os.access(path if os.path.exists(path) else os.path.dirname(os.path.realpath(path)), os.W_OK):
            raise Error(f"cannot write {path}: its folder is missing, or writing there is not permitted")
