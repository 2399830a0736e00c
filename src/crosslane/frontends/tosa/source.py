"""A file as a model: which function is run, and what its inputs and outputs are called."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import crosslane.frontends.tosa.operators  # noqa: F401  (fills the table)
from crosslane.core.ir import Module
from crosslane.core.limits import deep_recursion
from crosslane.errors import CompileError, Location, unreadable
from crosslane.frontends.tensors.assumptions import Assumptions, translated
from crosslane.frontends.tensors.graph import Tensor
from crosslane.frontends.tensors.source import Declared, Example
from crosslane.frontends.tosa.checks import check
from crosslane.frontends.tosa.mlir.elements import DTYPES
from crosslane.frontends.tosa.mlir.parser import parse
from crosslane.frontends.tosa.mlir.syntax import Block, Operation, TensorType, Value
from crosslane.frontends.tosa.node import Node
from crosslane.frontends.tosa.translation import Translation

# Where exporters put the name of an argument or a result. The first that is there counts.
_NAME_ATTRIBUTES = (
    "tosa.tensor_name",
    "tf_saved_model.index_path",
    "ml_program.identifier",
    "iree.abi.name",
    "iree.identifier",
    "onnx.name",
)


def open_model(path: str | os.PathLike[str]) -> TosaSource:
    try:
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise unreadable(path, error) from None
    return TosaSource(text, os.fspath(path))


class TosaSource:
    def __init__(self, text: str, file: str) -> None:
        self.files = [Path(file)]
        self._functions: dict[str, Operation] = {}
        with deep_recursion():
            for function in _functions_in(parse(text, file)):
                name = str(function.attributes.get("sym_name"))
                if self._functions.setdefault(name, function) is not function:
                    raise function.place.error(f"@{name} is defined twice")
            self._entry = _entry_among(self._functions, file)
            check(self._entry, self._functions)
        body = self._entry.regions[0]
        arguments, results = body.arguments, body.operations[-1].operands
        if not results or not all(isinstance(value.type, TensorType) for value in (*arguments, *results)):
            raise self._entry.place.error("the function to run must take only tensors, and return one or more")
        self.inputs = self._declared(arguments, "arg_attrs", "inputs", [value.name for value in arguments])
        self.outputs = self._declared(results, "res_attrs", "outputs", [f"output{n}" for n in range(len(results))])

    def translate(self, example: Example | None) -> Module:
        def build(assumed: Assumptions, inputs: dict[str, Tensor]) -> dict[str, Any]:
            translation = Translation(self._functions, assumed)
            results = translation.block(self._entry.regions[0], [*inputs.values()], Node(self._entry, translation))
            return {output.name: result for output, result in zip(self.outputs, results, strict=True)}

        with deep_recursion():
            return translated(self.inputs, example, build)

    def _declared(self, values: Sequence[Value], notes: str, side: str, own: Sequence[str]) -> list[Declared]:
        """Names that the file gives count only if they tell all apart."""
        noted, listed = self._entry.attributes.get(notes), self._entry.attributes.get("tf.entry_function")
        given = [*map(_name_in, noted)] if isinstance(noted, list) else []
        if not any(given) and isinstance(listed, dict):
            given = str(listed.get(side, "")).split(",")
        names = [name or default for name, default in zip(given, own, strict=True)] if len(given) == len(own) else own
        declared = []
        for name, value in zip(names if len(set(names)) == len(own) else own, values, strict=True):
            type = value.type
            assert isinstance(type, TensorType)
            shape = None if type.shape is None else tuple(extent or "" for extent in type.shape)
            declared.append(Declared(name, DTYPES[type.element], shape))
        return declared


def _name_in(notes: object) -> str:
    name = next((notes[key] for key in _NAME_ATTRIBUTES if key in notes), "") if isinstance(notes, dict) else ""
    name = name[0] if isinstance(name, list) and len(name) == 1 else name
    return name if isinstance(name, str) else ""


def _functions_in(block: Block) -> Iterator[Operation]:
    """Those that have a body."""
    for op in block.operations:
        if op.name == "builtin.module" and op.regions:
            yield from _functions_in(op.regions[0])
        elif op.name == "func.func" and op.regions and op.regions[0].operations:
            yield op


def _entry_among(functions: Mapping[str, Operation], file: str) -> Operation:
    if not functions:
        raise CompileError.at(Location(file, 1, 1), "the file defines no func.func")
    if "main" in functions:
        return functions["main"]
    called = {str(op.attributes.get("callee")) for one in functions.values() for op in one.regions[0].walk()}
    names = [name for name in functions if name not in called] or [*functions]
    names = [name for name in names if functions[name].attributes.get("sym_visibility", "public") == "public"] or names
    if names[1:]:
        listed = ", ".join(f"@{name}" for name in names[:8]) + ", ..." * (len(names) > 8)
        raise functions[names[0]].place.error(f"any of {listed} could be the function to run: name one of them @main")
    return functions[names[0]]
