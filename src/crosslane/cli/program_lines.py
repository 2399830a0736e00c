"""The command lines of `run`, `capture` and `profile`: their own flags among a program's words, then `-- ARGS`."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from crosslane import registry
from crosslane.cli.device_choice import add_device_option
from crosslane.compilers.programs import flags, running
from crosslane.compilers.programs.job import Goal, Job
from crosslane.compilers.programs.languages import EXTENSIONS
from crosslane.compilers.request import language_by_extension
from crosslane.errors import CompileError, Error, FlagError, Location
from crosslane.systems import host

_ARGUMENTS_FOLLOW = "the program's own arguments follow --"


class ProgramLine(NamedTuple):
    own: argparse.Namespace
    program: list[str]  # its files, and a compiler's flags
    arguments: list[str]

    @property
    def wants_help(self) -> bool:
        return self.own.help or self.program == ["-h"]

    @property
    def names_a_model(self) -> bool:
        return any(map(registry.is_model, self.program[2:3] if self.program[:1] == ["-o"] else self.program[:1]))

    @property
    def words(self) -> list[str]:
        return [*self.program, *self.arguments]

    @property
    def names_sources(self) -> bool:
        """Not a model, a script or an executable."""
        from crosslane.tools.launching import executable_named

        return not (self.names_a_model or self.program[0].endswith(".py") or executable_named(self.program[0]))

    def job(self) -> Job:
        """Of sources."""
        host.require_linux("running a whole program")
        try:
            job = flags.parse(["-O2", *self.program])
        except flags.UnknownFlagError as error:
            raise FlagError(f"{error}; {_ARGUMENTS_FOLLOW}") from None
        if not (job.sources or job.objects):
            raise FlagError("it takes a program's files, such as app.cu; --help says more")
        if job.goal is not Goal.EXECUTABLE or job.output:
            raise FlagError(f"a flag that names an output, or its kind, is for `crosslane cc`; {_ARGUMENTS_FOLLOW}")
        if strays := [source.path for source in job.sources[1:] if not os.path.exists(source.path)]:
            raise Error(f"there is no file '{strays[0]}'; {_ARGUMENTS_FOLLOW}")
        for path, language in reversed(job.sources):
            if not language and os.path.splitext(path)[1] not in EXTENSIONS and (advice := _advice_on(path)):
                raise CompileError.at(Location(path), advice)
        return job

    def check_observable(self) -> None:
        """For `capture` and `profile`, which also take scripts and executables."""
        if all(word.startswith("-") for word in self.program):
            raise FlagError("it needs a program: HIP or CUDA files, an executable, a Python script or a model")
        first, *others = self.program
        if re.fullmatch(r"python[0-9.]*", os.path.basename(first)) and others[:1] and others[0].endswith(".py"):
            raise FlagError(f"name the script without '{first}', since it must run in this command's own process")
        if self.names_sources:
            self.job()
        elif others and not self.names_a_model:
            raise FlagError(f"'{others[0]}' is not a flag of this command; {_ARGUMENTS_FOLLOW}")

    def inputs(self) -> Iterator[str | Path]:
        """The files that it names, and then those that they bring in."""
        for word in self.words:
            yield from (word, word.partition("=")[2])
        if self.names_a_model:
            from crosslane.compilers.models.origins import files_of

            yield from files_of(next(filter(registry.is_model, self.program)))
        elif self.names_sources:
            yield from running.headers(self.job())


def _advice_on(path: str) -> str | None:
    """For a file that is no source of a program, if it is of another kind that crosslane knows."""
    from crosslane.tools.launching import executable_named

    if registry.is_model(path):
        return "a model comes first, and then its inputs"
    if language_by_extension(path):
        return "it is no whole program; crosslane.load launches it from Python, and `crosslane compile` compiles it"
    if path.endswith(".py") or (os.path.isfile(path) and executable_named(path)):
        return "it needs no building, so run it by itself, with CROSSLANE_DEVICE=D or CROSSLANE_CHECK=1 if need be"
    return None


def own_flags() -> argparse.ArgumentParser:
    """Those that all have. A command adds the others."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    add_device_option(parser)
    parser.add_argument("--help", action="store_true")
    return parser


def read_line(parser: argparse.ArgumentParser, words: Sequence[str]) -> ProgramLine:
    end = words.index("--") if "--" in words else len(words)
    try:
        return ProgramLine(*parser.parse_known_args(words[:end]), list(words[end + 1 :]))
    except argparse.ArgumentError as error:
        raise FlagError(str(error)) from None
