"""What `compile` and `run` do with a model."""

from __future__ import annotations

import argparse
import zipfile
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from crosslane import runtime
from crosslane.cli.output import opened_output, write_output
from crosslane.compilers.models.declarations import checked_inputs, spelt
from crosslane.compilers.models.model import Model
from crosslane.compilers.models.origins import FileOrigin, files_of, format_of
from crosslane.errors import Error, FlagError
from crosslane.toolchain.files import protect_inputs
from crosslane.tools.model_inputs import read_inputs

_FOR_KERNELS = {"defines": "-D", "include_dirs": "-I", "kernels": "--kernel", "fast_math": "--fast-math"}
_FOR_KERNELS |= {name: f"--{name}" for name in ("stage", "entry", "std", "block", "namespace")}
_SHOWN_ELEMENTS = 100


def compile_model(arguments: argparse.Namespace) -> None:
    file, target, sizes = arguments.file, arguments.target, dict(arguments.sizes)
    if flag := next((flag for name, flag in _FOR_KERNELS.items() if getattr(arguments, name)), None):
        raise argparse.ArgumentError(None, f"{flag} is not for models")
    if target in ("cpp", "llvm"):
        raise argparse.ArgumentError(None, "a model's targets are spirv, ptx, amdgpu and ir, or none for an .xlm file")
    if bool(target) == (format_of(arguments.output) == "xlm"):
        raise argparse.ArgumentError(None, "a model takes either -o NAME.xlm, or a --target")
    if arguments.inputs if target else arguments.arch:
        raise argparse.ArgumentError(None, "--inputs is for an .xlm file" if target else "an .xlm file has no --arch")
    protect_inputs(chain(arguments.inputs, files_of(file)), arguments.output)
    if not target:
        from crosslane.compilers.models.xlm.writing import write_model

        with opened_output(arguments.output) as output:
            write_model(file, sizes, lambda inputs: [read_inputs([one], inputs) for one in arguments.inputs], output)
        return
    from crosslane.compilers.models import listings

    if target == "ir":
        write_output(arguments.output, listings.ir_listing(file, sizes, arguments.optimise, arguments.arch))
    else:
        write_output(arguments.output, listings.gpu_module(file, sizes, target, arguments.arch))


def run_model(
    words: Sequence[str], device: str | None, then: Callable[[Callable[[], object]], None] | None = None
) -> None:
    """`then` gets a function that runs it again."""
    parser = argparse.ArgumentParser("crosslane run", add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("-o", dest="output")
    try:
        own, rest = parser.parse_known_args(words)
    except argparse.ArgumentError as error:
        raise FlagError(str(error)) from None
    if flags := [word for word in rest if word.startswith("-")]:
        raise FlagError(f"'{flags[0]}' is not for models, which take their inputs' files, --device and -o")
    file, *files = rest
    if own.output and format_of(own.output) not in ("npy", "npz"):
        raise FlagError("the name after -o ends in .npz, or in .npy for a model with one output")
    protect_inputs(chain(files, (word.partition("=")[2] for word in files), files_of(file)), own.output or "-")
    origin = FileOrigin(file, {})
    inputs = read_inputs(files, origin.inputs)
    checked_inputs(origin.inputs, inputs, chosen := runtime.device(device))  # before a compile that may be long
    if own.output and format_of(own.output) == "npy" and len(origin.outputs) != 1:
        raise Error(f"the model has {len(origin.outputs)} outputs, so they need a .npz file")
    outputs = (model := Model(origin, chosen)).run(inputs)
    if then:
        then(lambda: model.run(inputs))
    if own.output:
        with opened_output(own.output) as output:
            _save(output, outputs, format_of(own.output))
    else:
        for name, array in outputs.items():
            print(f"{name}: {array.dtype}{spelt(array.shape)}\n{np.array2string(array, threshold=_SHOWN_ELEMENTS)}")


def _save(output: BinaryIO, arrays: Mapping[str, NDArray[Any]], kind: str) -> None:
    """Not `np.savez`, which would take an output named "file" for its own parameter."""
    if kind == "npy":
        return np.save(output, next(iter(arrays.values())))
    with zipfile.ZipFile(output, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array)
