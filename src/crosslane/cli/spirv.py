"""Assemble, disassemble, validate, optimise and inspect SPIR-V."""

from __future__ import annotations

import argparse
import codecs
import json
from typing import TYPE_CHECKING

from crosslane.cli.inputs import read_input
from crosslane.cli.output import add_output_option, write_output
from crosslane.errors import Error
from crosslane.spirv.environments import DEFAULT_ENVIRONMENT, ENVIRONMENTS
from crosslane.toolchain.files import protect_inputs

# Each action imports its part of the library, so that the other commands start no slower.
if TYPE_CHECKING:
    from crosslane.spirv.module import Module


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    parsers = {}
    for name, action in _ACTIONS.items():
        parsers[name] = actions.add_parser(name, help=action.__doc__, description=action.__doc__)
        parsers[name].add_argument("file", metavar="FILE", help="the input, or - for standard input")
        add_output_option(parsers[name])
    parsers["as"].add_argument(
        "--target-env", metavar="ENV", choices=ENVIRONMENTS, help="sets the version: spv1.3, vulkan1.2 and so on"
    )
    parsers["dis"].add_argument("--raw-id", action="store_true", help="write ids as numbers, not as names")
    parsers["val"].add_argument(
        "--target-env",
        metavar="ENV",
        choices=ENVIRONMENTS,
        default=DEFAULT_ENVIRONMENT,
        help="whose rules apply: spv1.6 (the default), vulkan1.2 and so on",
    )
    parsers["val"].add_argument("--scalar-block-layout", action="store_true", help="blocks need only scalar alignment")


def run(arguments: argparse.Namespace) -> None:
    if arguments.action != "opt":
        protect_inputs([arguments.file], arguments.output)
    write_output(arguments.output, _ACTIONS[arguments.action](arguments))


def _assemble(arguments: argparse.Namespace) -> bytes:
    """Turn text into a binary."""
    from crosslane.spirv import binary
    from crosslane.spirv.assembler import assemble

    file, data = read_input(arguments.file)
    if binary.byte_order_of(data):
        raise Error(f"{file} is a SPIR-V binary, not text")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Error(f"{file} is UTF-16 text; save it as UTF-8")
    version = ENVIRONMENTS[arguments.target_env].newest_version if arguments.target_env else None
    return binary.write(assemble(data.decode(errors="surrogateescape"), file, version))


def _disassemble(arguments: argparse.Namespace) -> bytes:
    """Turn a binary into text."""
    from crosslane.spirv.disassembler import disassemble

    return disassemble(_read_binary(arguments), not arguments.raw_id).encode(errors="surrogateescape")


def _validate(arguments: argparse.Namespace) -> bytes:
    """Check a binary against the rules of SPIR-V and Vulkan."""
    from crosslane.spirv.validation import validate

    validate(_read_binary(arguments), arguments.target_env, scalar_block_layout=arguments.scalar_block_layout)
    return b""


def _optimise(arguments: argparse.Namespace) -> bytes:
    """Make a shader smaller and simpler, keeping its interface."""
    from crosslane.compilers.shader_builds.optimising import optimised

    return optimised(_read_binary(arguments))


def _reflect(arguments: argparse.Namespace) -> bytes:
    """Describe a binary's entry points and resources as JSON."""
    from crosslane.spirv.reflection import reflect

    return (json.dumps(reflect(_read_binary(arguments)), indent=2) + "\n").encode()


def _read_binary(arguments: argparse.Namespace) -> Module:
    from crosslane.spirv import binary

    file, data = read_input(arguments.file)
    return binary.parse(data, file)


_ACTIONS = {"as": _assemble, "dis": _disassemble, "val": _validate, "opt": _optimise, "reflect": _reflect}
