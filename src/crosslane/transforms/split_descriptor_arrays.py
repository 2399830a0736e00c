"""Give each element of an array of descriptors a variable and a binding of its own."""

from __future__ import annotations

from collections.abc import Sequence

from crosslane.core.ir import Module, Value
from crosslane.dialects import shader
from crosslane.dialects.builder import Builder
from crosslane.dialects.shader_types import Array, Ref

_CONSECUTIVE = ("Binding", "InputAttachmentIndex")


def split_descriptor_arrays(module: Module) -> None:
    """Calls must be inlined and picks expanded. An index that is not constant leaves work for `branch_on_resources`."""
    arrays = [op for op in module.body if isinstance(op, shader.Variable) and _length(op)]
    elements = {array.symbol: _elements(module, array) for array in arrays}
    for whole in module.walk(shader.Reference):
        if not (choices := elements.get(whole.symbol)):
            continue
        for part in list(whole.result.users):
            b, (_, index, *rest) = Builder.before(part), part.operands
            while isinstance(index.op, shader.NonUniform):
                index = index.op.operands[0]
            part.replace_with(b.part(_chosen(b, choices, index, 0, len(choices)), *rest))
        whole.erase()
    names = {symbol: [each.symbol for each in choices] for symbol, choices in elements.items()}
    for entry in module.walk(shader.EntryPoint):
        entry.interface = tuple(name for symbol in entry.interface for name in names.get(symbol, [symbol]))
    for array in arrays:
        array.erase()


def _length(variable: shader.Variable) -> int:
    """0 for what stays as it is."""
    held, is_bound = variable.type.pointee, any(name == "Binding" for name, *_ in variable.decorations)
    return held.length if is_bound and isinstance(held, Array) and isinstance(held.length, int) else 0


def _elements(module: Module, array: shader.Variable) -> list[shader.Variable]:
    assert isinstance(array.type.pointee, Array)
    elements = []
    for number in range(_length(array)):
        element = module.body.insert(array.clone({}), array)
        element.symbol, element.debug_name = f"{array.symbol}[{number}]", f"{array.debug_name}[{number}]"
        element.type = Ref(array.type.pointee.item, array.type.storage)
        element.decorations = tuple(
            (each[0], each[1] + number) if each[0] in _CONSECUTIVE else each for each in array.decorations
        )
        elements.append(element)
    return elements


def _chosen(b: Builder, elements: Sequence[shader.Variable], index: Value, start: int, end: int) -> Value:
    """By halving, so that the branches stay shallow. An index that is out of range gives the last."""
    if index.constant is not None and start <= index.constant < end:
        start, end = index.constant, index.constant + 1
    if end - start == 1:
        return b(shader.Reference, type=elements[start].type, symbol=elements[start].symbol)
    middle = (start + end) // 2
    halves = _chosen(b, elements, index, start, middle), _chosen(b, elements, index, middle, end)
    return b.select(b.compare("ult", index, middle), *halves)
