"""Compile a file of kernels for a GPU, or to C++, LLVM IR or IR text."""

from __future__ import annotations

import argparse
import sys

from crosslane.abi.executable import Dim3
from crosslane.cli.output import add_output_option, protect_input, write_output
from crosslane.compilers import listings
from crosslane.compilers.request import Request, make_request
from crosslane.errors import Diagnostic, Error

_TARGETS = ("ptx", "amdgpu", "cpp", "llvm", "ir")
_UNSUPPORTED_TARGETS = ("spirv",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE")
    add("--target", required=True, choices=_TARGETS + _UNSUPPORTED_TARGETS, metavar="|".join(_TARGETS))
    add("--arch", help="the processor (default: sm_75 for ptx, gfx90a for amdgpu, this machine's for llvm)")
    add("--language", "-x", help="the default follows from the extension")
    add("-D", dest="defines", metavar="NAME[=VALUE]", action="append", default=[], help="define a macro")
    add("-I", dest="include_dirs", metavar="DIR", action="append", default=[], help="search DIR for headers")
    add("-O", dest="optimise", action="store_true", help="optimise the IR; the other targets always are")
    add("-O1", "-O2", "-O3", dest="optimise", action="store_true", help=argparse.SUPPRESS)
    add("--std", "-std", default="c++17", help="the C++ standard (default: %(default)s)")
    add("--fast-math", action="store_true", help="allow less exact floating point")
    add("--kernel", dest="kernels", metavar="NAME", action="append", default=[], help="a kernel or template instance")
    add("--block", metavar="X[,Y[,Z]]", type=_block, help="the block to specialise on (for llvm, default: 256)")
    add("--namespace", metavar="NAME", help="for cpp, that of the launch functions (default: FILE's stem + _kernels)")
    add_output_option(parser)


def _block(text: str) -> Dim3:
    sizes = text.split(",")
    if len(sizes) > 3 or not all(size.strip().isdecimal() for size in sizes):
        raise argparse.ArgumentTypeError(f"'{text}' is not one to three numbers with commas between them")
    x, y, z = [*map(int, sizes), 1, 1][:3]
    return x, y, z


def run(arguments: argparse.Namespace) -> None:
    if arguments.target in _UNSUPPORTED_TARGETS:
        raise Error(f"the target '{arguments.target}' is not supported by this version; use {', '.join(_TARGETS)}")
    if arguments.target == "amdgpu" and arguments.output == "-" and sys.stdout.isatty():
        raise Error("a code object is not text; name a file for it with -o")
    definitions = (define.partition("=") for define in arguments.defines)
    request = make_request(
        arguments.file,
        language=arguments.language,
        defines={name: value if equals else None for name, equals, value in definitions},
        include_dirs=arguments.include_dirs,
        std=arguments.std,
        fast_math=arguments.fast_math,
    )
    if not request.language == arguments.target == "ir":  # IR may be optimised in place
        protect_input(arguments.file, arguments.output)
    write_output(arguments.output, _compiled(request, arguments))
    if arguments.target != "ir" and not arguments.kernels and not listings.has_kernels(request):
        print(Diagnostic(request.file, 0, 0, listings.NO_KERNEL, "warning"), file=sys.stderr)


def _compiled(request: Request, arguments: argparse.Namespace) -> str | bytes:
    match arguments.target:
        case "ir":
            return listings.ir_listing(request, arguments.kernels, arguments.optimise)
        case "cpp":
            return listings.cpp_listing(request, arguments.kernels, arguments.block, arguments.namespace)
        case "llvm":
            return listings.llvm_listing(request, arguments.kernels, arguments.block, arguments.arch)
    return listings.gpu_module(request, arguments.target, arguments.kernels, arguments.block, arguments.arch)
