"""Assemble, disassemble and inspect SPIR-V."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from crosslane.cli.output import add_output_option, protect_input, write_output
from crosslane.errors import Error

# Each action imports its part of the library, so that the other commands start no slower.
if TYPE_CHECKING:
    from crosslane.spirv.module import Module

# The newest SPIR-V that each environment takes.
_ENVIRONMENTS = {f"spv1.{minor}": (1, minor) for minor in range(7)} | {
    f"vulkan1.{vulkan}": (1, minor) for vulkan, minor in enumerate([0, 3, 5, 6, 6])
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    parsers = {}
    for name, action in _ACTIONS.items():
        parsers[name] = actions.add_parser(name, help=action.__doc__, description=action.__doc__)
        parsers[name].add_argument("file", metavar="FILE", help="the input, or - for standard input")
        add_output_option(parsers[name])
    parsers["as"].add_argument(
        "--target-env", metavar="ENV", choices=_ENVIRONMENTS, help="sets the version: spv1.3, vulkan1.2 and so on"
    )
    parsers["dis"].add_argument("--raw-id", action="store_true", help="write ids as numbers, not as names")


def run(arguments: argparse.Namespace) -> None:
    protect_input(arguments.file, arguments.output)
    write_output(arguments.output, _ACTIONS[arguments.action](arguments))


def _assemble(arguments: argparse.Namespace) -> bytes:
    """Turn text into a binary."""
    from crosslane.spirv import binary
    from crosslane.spirv.assembler import assemble

    data, file = _read(arguments.file)
    if binary.byte_order_of(data):
        raise Error(f"{file} is a SPIR-V binary, not text")
    return binary.write(assemble(data.decode(errors="surrogateescape"), file, _ENVIRONMENTS.get(arguments.target_env)))


def _disassemble(arguments: argparse.Namespace) -> bytes:
    """Turn a binary into text."""
    from crosslane.spirv.disassembler import disassemble

    return disassemble(_read_binary(arguments), not arguments.raw_id).encode(errors="surrogateescape")


def _reflect(arguments: argparse.Namespace) -> bytes:
    """Describe a binary's entry points and resources as JSON."""
    from crosslane.spirv.reflection import reflect

    return (json.dumps(reflect(_read_binary(arguments)), indent=2) + "\n").encode()


def _read_binary(arguments: argparse.Namespace) -> Module:
    from crosslane.spirv import binary

    return binary.parse(*_read(arguments.file))


def _read(file: str) -> tuple[bytes, str]:
    try:
        return (sys.stdin.buffer.read(), "<stdin>") if file == "-" else (Path(file).read_bytes(), file)
    except OSError as error:
        raise Error(f"cannot read {file}: {error.strerror}") from None


_ACTIONS = {"as": _assemble, "dis": _disassemble, "reflect": _reflect}
