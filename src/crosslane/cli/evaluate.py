"""Evaluate a formula in index notation over Matrix Market, FROSTT and NumPy files."""

from __future__ import annotations

import argparse
import gzip
from collections.abc import Sequence
from typing import TYPE_CHECKING

from crosslane.cli.device_choice import add_device_option
from crosslane.cli.output import add_output_option, write_output
from crosslane.toolchain.files import protect_inputs

if TYPE_CHECKING:
    from crosslane.frontends.index_notation.parser import Equation

_STAGES = {"formula": 0, "loops": 2, "kernels": 3}  # how many passes have run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("formula", metavar="FORMULA", help='such as "y(i) = A(i,j) * x(j)"')
    add("operands", metavar="NAME=FILE", nargs="+", help="a .mtx, .tns or .npy file, perhaps gzipped; or a number")
    add("--format", help="of the result, such as csr or coo; the default is dense")
    add("--store", metavar="NAME=FORMAT", action="append", default=[], help="the format to hold an operand in")
    add_device_option(parser)
    add(
        "--print", nargs="?", const="kernels", choices=_STAGES, help="write IR, by default the kernels, and run nothing"
    )
    add_output_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from crosslane.compilers.algebra import files
    from crosslane.compilers.algebra.formulas import Formula
    from crosslane.compilers.algebra.operand_files import read_operands
    from crosslane.compilers.algebra.tensors import SparseTensor
    from crosslane.frontends.index_notation.parser import parse

    equation, output = parse(arguments.formula), arguments.output
    formula = Formula(arguments.formula, device=arguments.device, format=arguments.format)
    sources, formats = _by_name(arguments.operands, equation), _by_name(arguments.store, equation)
    dimensions, stem = len(equation.result.indices), output.lower().removesuffix(".gz")
    if dimensions > 2 and stem.endswith(files.MATRIX_MARKET) and not arguments.print:
        raise argparse.ArgumentError(None, f"Matrix Market cannot hold {dimensions} dimensions; name a .tns file")
    if stem.endswith(files.NUMPY) and not (formula._is_dense or arguments.print):
        raise argparse.ArgumentError(None, "a .npy file is dense; for a sparse result, name a .mtx or .tns file")
    protect_inputs(sources.values(), output)
    operands = read_operands(equation, sources)
    for name, format in formats.items():
        if name in operands:
            operands[name] = SparseTensor(operands[name], format, arguments.device)
    if arguments.print:
        return write_output(output, formula._listing(operands, _STAGES[arguments.print]))
    result = formula(**operands)
    if isinstance(result, SparseTensor):
        result = result.to_scipy()
        result.eliminate_zeros()
    elif hasattr(result, "numpy"):
        result = result.numpy()
    usual = files.MATRIX_MARKET if dimensions in (1, 2) else files.FROSTT
    kind = next(filter(stem.endswith, (files.MATRIX_MARKET, files.FROSTT, files.NUMPY)), usual)
    content = files.file_content(result, kind)
    return write_output(output, content if stem == output.lower() else gzip.compress(content, compresslevel=6))


def _by_name(words: Sequence[str], equation: Equation) -> dict[str, str]:
    given: dict[str, str] = {}
    for word in words:
        name, _, value = word.partition("=")
        if not value or name not in equation.names:
            raise argparse.ArgumentError(None, f"'{word}' must be NAME=..., with one of {', '.join(equation.names)}")
        if given.setdefault(name, value) != value:
            raise argparse.ArgumentError(None, f"'{name}' is given twice")
    return given
