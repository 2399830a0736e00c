"""Run passes on IR text."""

from __future__ import annotations

import argparse
import sys

from crosslane import registry
from crosslane.cli.inputs import piped
from crosslane.cli.output import add_output_option, write_output
from crosslane.compilers import listings
from crosslane.compilers.request import make_request


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", nargs="?", help="IR text, or - for standard input")
    add("--passes", metavar="A,B", default="", help="the passes, in order; with none, the text is only verified")
    add("--time-passes", action="store_true", help="write each pass's time to standard error")
    add("--dump-ir", action="store_true", help="write the IR after each pass to standard error")
    add("--no-locations", action="store_true", help="leave source locations out of the result")
    add("--list", action="store_true", help="list the passes")
    add_output_option(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.list:
        write_output(arguments.output, "".join(map(_summary, registry.passes.names())))
        return
    if arguments.file is None:
        raise argparse.ArgumentError(None, "give a FILE, or --list")
    try:
        passes = [registry.passes[name] for name in arguments.passes.replace(",", " ").split()]
    except registry.UnknownNameError as error:
        raise argparse.ArgumentError(None, str(error)) from None
    listing = listings.transformed_listing(
        make_request(*piped(arguments.file), "ir"),
        passes,
        timing=arguments.time_passes,
        dump=arguments.dump_ir,
        locations=not arguments.no_locations,
    )
    write_output(arguments.output, listing)


def _summary(name: str) -> str:
    run = registry.passes[name]
    description = run.__doc__ or sys.modules[run.__module__].__doc__ or ""
    return f"{name:<24} {description.strip().partition(chr(10))[0]}".rstrip() + "\n"
