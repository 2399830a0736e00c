"""The command lines of `run`, `capture` and `profile`: their own flags among a program's words, then `-- ARGS`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from crosslane import registry
from crosslane.cli.device_choice import add_device_option
from crosslane.compilers.programs.job import Goal, Job
from crosslane.errors import Error, FlagError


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
        from crosslane.compilers.programs import flags

        job = flags.parse(["-O2", *self.program])
        if job.goal is not Goal.EXECUTABLE or job.output or not (job.sources or job.objects):
            raise FlagError("it takes a program's files, and no flag that names an output; its arguments follow --")
        if strays := [source.path for source in job.sources[1:] if not os.path.exists(source.path)]:
            raise Error(f"there is no file '{strays[0]}'; the program's own arguments follow --")
        return job

    def inputs(self) -> Iterator[str | Path]:
        """The files that it names, and then those that they bring in."""
        for word in self.words:
            yield from (word, word.partition("=")[2])
        if self.names_a_model:
            from crosslane.compilers.models.origins import files_of

            yield from files_of(next(filter(registry.is_model, self.program)))
        elif self.program and self.names_sources:
            from crosslane.compilers.programs import running

            yield from running.headers(self.job())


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
