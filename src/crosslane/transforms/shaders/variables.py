"""Gives each of a shader's variables its place, when it is first used."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

from crosslane.abi.encoding import encode
from crosslane.abi.layout import POINTER_SIZE
from crosslane.abi.shaders import ShaderSignature, Variant
from crosslane.core.ir import Module, Operation, Symbol, Value
from crosslane.core.types import I32, Space, Type, pointer
from crosslane.dialects import arith, flow, gpu, memory, shader
from crosslane.dialects.builder import Builder
from crosslane.dialects.shader_types import Foreign, Struct, is_data, value_type
from crosslane.transforms.shaders import accesses
from crosslane.transforms.shaders.built_ins import built_in
from crosslane.transforms.shaders.constants import table_of, value_of
from crosslane.transforms.shaders.descriptors import Resource, add_arguments
from crosslane.transforms.shaders.layouts import WIDEST_ACCESS, Layout, alignment_of, debug_layout, is_composite
from crosslane.transforms.shaders.places import Place
from crosslane.transforms.shaders.sites import unsupported
from crosslane.transforms.shaders.values import Data, assemble, scalar_types

_SHARED = pointer(Space.SHARED)


class Variables:
    """What they need is built in the kernel's `prologue`."""

    def __init__(
        self,
        symbols: dict[str, Symbol],
        entry: Operation,
        signature: ShaderSignature,
        variant: Variant,
        prologue: Builder,
        constant: Callable[[str], Data],
        has_squares: bool,
    ) -> None:
        kernel = prologue.region.owner
        assert isinstance(kernel, flow.Function) and isinstance(kernel.owner, Module)
        self.symbols, self.signature, self.b, self.constant = symbols, signature, prologue, constant
        self.kernel, self.module, self.has_squares = kernel, kernel.owner, has_squares
        arguments = add_arguments(kernel, signature, variant)
        self.bindings = {
            (descriptor.set, descriptor.binding): (descriptor, slots, arguments[descriptor])
            for descriptor, slots in zip(signature.descriptors, variant, strict=True)
        }
        self.push_constants = signature.push_constants and kernel.body.add_argument(pointer(Space.CONSTANT))
        self.references: dict[str, list[Value]] = {}
        for op in entry.walk(shader.Reference):
            self.references.setdefault(op.symbol, []).append(op.result)
        self.known: dict[str, Place | Resource] = {}

    def named(self, use: shader.Reference) -> Place | Resource:
        if use.symbol not in self.known:
            self.b.location = use.location
            self.known[use.symbol] = self._place(self._variable(use.symbol), use)
        return self.known[use.symbol]

    def local(self, b: Builder, op: shader.Local) -> Place:
        type = _held(op.result.type)
        return self._table(type, [op.result], None) or accesses.new_local(b, type)

    def _variable(self, symbol: str) -> shader.Variable:
        variable = self.symbols[symbol]
        assert isinstance(variable, shader.Variable)
        return variable

    def _place(self, variable: shader.Variable, use: Operation) -> Place | Resource:
        b, type, storage = self.b, _held(variable.type), variable.type.storage
        decorations = {name: values for name, *values in variable.decorations}
        if isinstance(type, Foreign):
            raise unsupported(use, f"a variable of {type.opcode}")
        if storage in ("Uniform", "StorageBuffer", "UniformConstant") and "Binding" in decorations:
            binding = self.bindings[decorations.get("DescriptorSet", [0])[0], decorations["Binding"][0]]
            return Resource(type, *binding, is_volatile="Coherent" in decorations or "Volatile" in decorations)
        if storage == "PushConstant" and self.push_constants:
            layout = Layout(type, is_explicit=True)
            return Place(layout, self.push_constants, layout.size, POINTER_SIZE, is_fixed=True)
        if storage in ("Workgroup", "Private") and not is_data(type):
            raise unsupported(use, "a variable that holds an image, a sampler or a reference")
        if storage == "Workgroup":
            return self._shared(variable)
        if storage == "Private":
            initial = value_of(self.symbols[variable.initial]) if variable.initial else None
            if table := self._table(type, self.references[variable.symbol], initial):
                return table
            return (
                accesses.copy_of(b, type, self.constant(variable.initial)) if initial else accesses.new_local(b, type)
            )
        if storage != "Input" or "BuiltIn" not in decorations:
            raise unsupported(use, f"this variable in {storage} storage")
        if not (lanes := built_in(b, name := decorations["BuiltIn"][0], self.signature.workgroup, self.has_squares)):
            raise unsupported(use, f"the built-in {name}")
        return accesses.copy_of(b, type, assemble(type, map(b.resize, lanes, scalar_types(type))))

    def _table(self, type: Type, references: list[Value], initial: Value | None) -> Place | None:
        """If all that is ever put in the variable is one constant, and threads index it."""
        uses = list(_uses(references))
        if not is_composite(type) or not any(map(_indexes, uses)):
            return None
        writes = [op for op in uses if not isinstance(op, memory.Load | shader.Part)]
        if not all(isinstance(op, memory.Store) and op.address in references for op in writes):
            return None
        values = {op.operands[1] for op in writes} | ({initial} if initial else set())
        return table_of(values.pop(), self.symbols, self.module, self.b) if len(values) == 1 else None

    def _shared(self, variable: shader.Variable) -> Place:
        """Blocks have a layout, and all of them lie at one address."""
        b, type = self.b, _held(variable.type)
        layout = Layout(type, _is_block(type))
        symbol, size, alignment = f"shared.{variable.symbol}", layout.size, alignment_of(type)
        if layout.is_explicit:
            used = [self._variable(name).type for name in self.references]
            blocks = [_held(ref) for ref in used if ref.storage == "Workgroup" and _is_block(_held(ref))]
            symbol, size, alignment = "shared", max(Layout(block, True).size for block in blocks), WIDEST_ACCESS
        size += -size % I32.size
        if symbol not in self.module.symbols():
            attributes: dict[str, Any] = {
                "symbol": symbol,
                "space": Space.SHARED.value,
                "size": size,
                "alignment": max(alignment, I32.size),
                "debug_name": variable.debug_name,
                "debug_layout": encode(debug_layout(layout)),
            }
            Builder(self.module.body, self.kernel, b.location).op(memory.Global, **attributes)
        base = b(memory.Address, type=_SHARED, symbol=symbol)
        if variable.initial:
            self._clear_together(base, size // I32.size)
        return Place(layout, base, layout.size, alignment)

    def _clear_together(self, base: Value, words: int) -> None:
        b = self.b
        with b.counting(b.constant(I32, words), math.prod(self.signature.workgroup)) as start:
            index = b(arith.Add, start, b(gpu.ThreadIndex))
            with b.when(b.compare("ult", index, words)):
                b.store(b.offset(base, (index, I32.size)), b.constant(I32, 0))
        b.op(gpu.Barrier)


def _held(reference: Type) -> Type:
    return value_type(reference.pointee)  # type: ignore[attr-defined]


def _is_block(type: Type) -> bool:
    return isinstance(type, Struct) and ("Block",) in type.decorations


def _indexes(op: Operation) -> bool:
    return isinstance(op, shader.Part) and any(index.constant is None for index in op.operands[1:])


def _uses(references: Iterable[Value]) -> Iterable[Operation]:
    for reference in references:
        for user in reference.users:
            yield user
            yield from _uses(user.results if isinstance(user, shader.Part) else ())
