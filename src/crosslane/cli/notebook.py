"""The cell magics `%%cuda` and `%%hip`: `crosslane run` for a cell with a `main`, and `compile` for one without."""

from __future__ import annotations

import functools
import shlex
from collections.abc import Sequence
from typing import Any

from crosslane.cli.cell_programs import CELL, EXTENSIONS, run_program
from crosslane.compilers import kernels
from crosslane.compilers.programs.flags import parse
from crosslane.compilers.programs.requests import include_folders
from crosslane.errors import Error
from crosslane.frontends.cpp.outline import Outline
from crosslane.systems import host

_HELP = """%%{language} [-n NAME] [COMPILER FLAGS] [-- ARGUMENTS]

A cell with a `main` is built and run. In any other, each kernel becomes a Python variable of the same name.
With `-n NAME` nothing is run, and the variable NAME is the cell's module.
"""


class CellError(Error):
    """Fails the cell with a message alone."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def register(shell: Any) -> None:
    """`shell` is IPython's."""
    for language in EXTENSIONS:
        magic = functools.partial(_run_cell, shell, language)
        magic.__doc__ = _HELP.format(language=language)
        shell.register_magic_function(magic, "cell", language)


def _run_cell(shell: Any, language: str, line: str, cell: str) -> None:
    text = "\n" + cell  # the magic is the cell's first line
    try:
        name, flags, arguments = _read_line(line)
        if name is None and _has_main(text):
            host.require_linux("a cell with a `main`")
            run_program(text, language, flags, arguments)
        elif arguments:
            raise Error("the words after -- are for a program, and this cell is not run as one")
        else:
            shell.push(_variables(text, language, flags, name))
    except (Error, OSError) as error:
        raise CellError(str(error)) from None


def _read_line(line: str) -> tuple[str | None, list[str], list[str]]:
    """The module's name, the compiler's flags and the program's arguments."""
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise Error(f"cannot read the cell's first line: {str(error).lower()}") from None
    end = words.index("--") if "--" in words else len(words)
    flags, arguments = words[:end], words[end + 1 :]
    at = next((at for at, flag in enumerate(flags) if flag in ("-n", "--name")), None)
    if at is None:
        return None, flags, arguments
    name = "".join(flags[at + 1 : at + 2])
    if not name.isidentifier():
        raise Error(f"{flags[at]} takes the name of a Python variable, not '{name}'")
    return name, flags[:at] + flags[at + 2 :], arguments


def _has_main(text: str) -> bool:
    words = [token.text for token in Outline(text.encode(errors="replace")).tokens]
    return any(words[at : at + 3] in (["int", "main", "("], ["auto", "main", "("]) for at in range(len(words)))


def _variables(text: str, language: str, flags: Sequence[str], name: str | None) -> dict[str, object]:
    module = _compile(text, language, flags)
    if name:
        return {name: module}
    names = module.kernels
    if not names or not all(map(str.isidentifier, names)) or len(set(names)) < len(names):
        raise Error("a cell needs a `main`, or kernels with plain names, or `-n NAME` to name its module")
    return {kernel: module[kernel] for kernel in names}


def _compile(text: str, language: str, flags: Sequence[str]) -> kernels.Module:
    job = parse(flags, language)
    if job.sources or job.objects or job.undefines or job.forced_includes or not job.contract:
        raise Error("other files, -U, -include and --fmad=false are only for a cell with a `main`")
    return kernels.compile(
        text,
        language,
        name=CELL,
        defines=job.defines,
        include_dirs=include_folders([*job.include_dirs, *job.system_dirs]),
        std=job.std.replace("gnu", "c"),
        fast_math=job.fast_math,
    )
