"""A formula's operands, from the files that a command line names."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

from crosslane.compilers.algebra.files import read_tensor
from crosslane.frontends.index_notation.parser import Equation


def read_operands(equation: Equation, sources: Mapping[str, str]) -> dict[str, Any]:
    """Each source is a file's path, or for a scalar perhaps a number."""
    dimensions = {operand.name: len(operand.indices) for operand in equation.operands}
    operands: dict[str, Any] = {}
    unsized: set[str] = set()
    for name, source in sources.items():
        if not dimensions[name] and (number := _number(source)) is not None:
            operands[name] = number
            continue
        operands[name], is_sized = read_tensor(source, dimensions[name])
        if not is_sized and dimensions[name]:
            unsized.add(name)
    _grow(equation, operands, unsized)
    return operands


def _number(text: str) -> float | None:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return None


def _grow(equation: Equation, operands: dict[str, Any], unsized: set[str]) -> None:
    """A FROSTT file gives no shape, so each dimension grows to the largest that its index has anywhere."""
    mentions = [one for one in equation.operands if getattr(operands.get(one.name), "ndim", -1) == len(one.indices)]
    sizes: dict[str, int] = {}
    for mention in mentions * (len(mentions) + 1):  # a tensor with several uses passes sizes on
        tensor = operands[mention.name]
        for index, size in zip(mention.index_names, tensor.shape, strict=True):
            sizes[index] = max(sizes.get(index, 0), size)
        if mention.name in unsized and (shape := tuple(sizes[index] for index in mention.index_names)) != tensor.shape:
            operands[mention.name] = type(tensor)((tensor.data, tensor.coords), shape)
