"""Compile kernels, shaders or a model for a GPU, or to SPIR-V, C++, LLVM IR, IR text or an .xlm file."""

from __future__ import annotations

import argparse
import sys

from crosslane import registry
from crosslane.abi.executable import Dim3
from crosslane.cli.inputs import piped
from crosslane.cli.output import add_output_option, write_output
from crosslane.compilers import includes, listings, spirv_modules
from crosslane.compilers.request import Request, make_request
from crosslane.compilers.translation import translate
from crosslane.errors import Diagnostic, Error
from crosslane.toolchain.files import protect_inputs

_TARGETS = ("spirv", "ptx", "amdgpu", "cpp", "llvm", "ir")
_BINARIES = {"amdgpu": "a code object", "spirv": "SPIR-V"}
_SIZE_HELP = "fix an open size of a model, or the whole shape of an input"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a source or a model; - is standard input, and needs -x")
    add("--target", choices=_TARGETS, metavar="|".join(_TARGETS), help="left out for a model's -o NAME.xlm")
    add("--arch", help="the processor, such as sm_90, gfx942 or haswell; for spirv, such as vulkan1.3")
    add("--language", "-x", help="the default follows from the extension")
    add("--stage", help="of a shader whose extension does not tell it, such as fragment")
    add("--entry", metavar="NAME", help="the function at which an HLSL shader starts")
    add("-D", dest="defines", metavar="NAME[=VALUE]", action="append", default=[], help="define a macro")
    add("-I", dest="include_dirs", metavar="DIR", action="append", default=[], help="search DIR for headers")
    add("-O", dest="optimise", action="store_true", help="optimise IR and shaders; kernels always are")
    add("-O1", "-O2", "-O3", dest="optimise", action="store_true", help=argparse.SUPPRESS)
    add("--std", "-std", help="the standard of C++ (default: c++17) or of HLSL (default: 2021)")
    add("--s", "--st", dest="std", help=argparse.SUPPRESS)  # abbreviations that are older than --stage
    add("--fast-math", action="store_true", help="allow less exact floating point")
    add("--kernel", dest="kernels", metavar="NAME", action="append", default=[], help="a kernel or template instance")
    add("--block", metavar="X[,Y[,Z]]", type=_block, help="the block to specialise on (for llvm, default: 256)")
    add("--namespace", metavar="NAME", help="for cpp, that of the launch functions (default: FILE's stem + _kernels)")
    add("--size", dest="sizes", metavar="NAME=N[,N...]", type=_size, action="append", default=[], help=_SIZE_HELP)
    add("--inputs", metavar="FILE.npz", action="append", default=[], help="a run that an .xlm file must serve")
    add_output_option(parser)


def _block(text: str) -> Dim3:
    sizes = text.split(",")
    if len(sizes) > 3 or not all(size.strip().isdecimal() for size in sizes):
        raise argparse.ArgumentTypeError(f"'{text}' is not one to three numbers with commas between them")
    x, y, z = [*map(int, sizes), 1, 1][:3]
    return x, y, z


def _size(text: str) -> tuple[str, tuple[int, ...]]:
    name, _, numbers = text.rpartition("=")
    if not name or not all(number.strip().isdecimal() for number in numbers.split(",")):
        raise argparse.ArgumentTypeError(f"'{text}' is not like batch=1 or image=1,3,224,224")
    return name, tuple(map(int, numbers.split(",")))


def run(arguments: argparse.Namespace) -> None:
    if arguments.target in _BINARIES and arguments.output == "-" and sys.stdout.isatty():
        raise Error(f"{_BINARIES[arguments.target]} is not text; name a file for it with -o")
    if registry.is_model(arguments.file) and not arguments.language:
        from crosslane.cli.models import compile_model

        return compile_model(arguments)
    if not arguments.target:
        raise argparse.ArgumentError(None, "the following arguments are required: --target")
    if arguments.sizes or arguments.inputs:
        raise argparse.ArgumentError(None, "--size and --inputs are for models")
    if arguments.file == "-" and not arguments.language:
        raise argparse.ArgumentError(None, "standard input needs -x LANGUAGE")
    definitions = (define.partition("=") for define in arguments.defines)
    request = make_request(
        *piped(arguments.file),
        language=arguments.language,
        defines={name: value if equals else None for name, equals, value in definitions},
        include_dirs=arguments.include_dirs,
        std=arguments.std,
        fast_math=arguments.fast_math,
        stage=arguments.stage,
        entry=arguments.entry,
    )
    unit = translate(request)
    if not request.language == arguments.target == "ir":  # IR may be optimised in place
        protect_inputs([arguments.file, *includes.paths(request, unit.included)], arguments.output)
    write_output(arguments.output, _compiled(request, arguments))
    for warning in unit.located_warnings(request):
        print(warning, file=sys.stderr)
    if arguments.target != "ir" and not (arguments.kernels or unit.interface.kernels or unit.interface.entry_points):
        print(Diagnostic(request.file, 0, 0, listings.NO_KERNEL, "warning"), file=sys.stderr)


def _compiled(request: Request, arguments: argparse.Namespace) -> str | bytes:
    match arguments.target:
        case "ir":
            return listings.ir_listing(request, arguments.kernels, arguments.optimise)
        case "spirv":
            return spirv_modules.compiled(
                request, arguments.kernels, arguments.block, arguments.arch, arguments.optimise
            )
        case "cpp":
            return listings.cpp_listing(request, arguments.kernels, arguments.block, arguments.namespace)
        case "llvm":
            return listings.llvm_listing(request, arguments.kernels, arguments.block, arguments.arch)
    return listings.gpu_module(request, arguments.target, arguments.kernels, arguments.block, arguments.arch)
