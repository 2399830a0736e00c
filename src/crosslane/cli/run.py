"""Build a whole HIP or CUDA program and run it, or run a model."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Sequence

from crosslane.cli import serve
from crosslane.cli.program_lines import own_flags, read_line
from crosslane.compilers.programs import running
from crosslane.errors import FlagError
from crosslane.systems.linux import memory_file
from crosslane.toolchain.files import protect_inputs

_USAGE = """\
usage: crosslane run FILE... [--device D] [--check] [--check-json FILE] [FLAGS] [-- ARGS]
       crosslane run MODEL [INPUTS...] [--device D] [-o OUT.npz]

Builds a HIP or CUDA program, unless the cache has it, and runs it with ARGS. The exit status is the program's.
FLAGS are those of `crosslane cc`; host code is optimised unless they say -O0.

--check runs the kernels on the cpu under the checker; after a finding, the exit status is 1.
--check-json does too, and writes each finding to FILE as a line of JSON, or with - to standard error.

A MODEL is an .onnx, .mlir or .xlm file. Each of INPUTS is a .npz file of arrays by name, NAME=FILE.npy, or a .npy file
that is named after its input or else comes in its place. The outputs are printed, unless -o saves them.
"""


def run_words(words: Sequence[str]) -> None:
    parser = own_flags()
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--check-json")
    own, _, arguments = line = read_line(parser, words)
    if line.wants_help:
        return print(_USAGE, end="")
    if line.names_a_model:
        if own.check or own.check_json:
            raise FlagError("--check is for programs, not models")
        from crosslane.cli.models import run_model

        return run_model(line.words, own.device)
    job = line.job()
    protect_inputs(line.inputs(), own.check_json or "-")
    if own.device is not None:
        os.environ["CROSSLANE_DEVICE"] = own.device
    name = os.path.splitext(job.sources[0].path if job.sources else job.objects[0])[0]
    executable = running.executable(job)
    if own.check or own.check_json:
        os.environ["CROSSLANE_CHECK"] = "1"
    if own.check_json:
        if own.check_json != "-":
            open(own.check_json, "w").close()
        os.environ["CROSSLANE_CHECK_JSON"] = own.check_json
    serve.leave_behind()
    _become(executable, [os.path.join(".", name), *arguments])


def _become(executable: bytes, arguments: list[str]) -> None:
    """The program takes this process's place, and so has its streams, signals and exit status."""
    descriptor = memory_file()
    with open(descriptor, "wb", closefd=False) as file:
        file.write(executable)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    sys.stdout.flush()
    os.execve(descriptor, arguments, os.environ)
