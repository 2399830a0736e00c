"""Our own IR text as a source language.

The verifier knows the IR's own rules. A file must also keep those of what the IR only carries: `abi`'s records, and
SPIR-V's decorations, modes and storage classes. Front ends get those right, and a person may not.
"""

from __future__ import annotations

import re
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from crosslane.abi.encoding import decode, is_encoded
from crosslane.abi.interface import Signature, Variable
from crosslane.abi.layout import POINTER_SIZE, ArrayOf, Layout, Pointer, Scalar, Struct, Vector
from crosslane.core.constraints import ALIGNMENT, between
from crosslane.core.ir import Module
from crosslane.core.limits import deep_recursion
from crosslane.core.parser import parse_module, parse_source
from crosslane.core.verifier import InvalidIR
from crosslane.dialects import flow, memory, shader
from crosslane.errors import CompileError
from crosslane.frontends.source import Options, Source, Translation

_is_size = between(0, 2**63 - 1).holds


def translate(source: Source, options: Options) -> Translation:
    module = parse_source(source.text, source.name, _verify_records, _verify_no_cycles)
    if entry := next((op for op in module.body if isinstance(op, shader.EntryPoint)), None):
        with deep_recursion():
            if rule := _broken_shader_rule(source):
                raise CompileError.at(entry.location._replace(file=entry.location.file or source.name), rule)
    return Translation(module, (), {})


def _verify_records(module: Module) -> None:
    for op in module.walk():
        if isinstance(op, memory.Named) and op.debug_layout and not _is_encoded_layout(op.debug_layout):
            raise InvalidIR(op, "has a malformed 'debug_layout'")
        if isinstance(op, memory.Global) and op.variable and not _describes_global(op):
            raise InvalidIR(op, f"has a 'variable' that does not describe '{op.symbol}'")
        if isinstance(op, flow.Function) and op.is_kernel and not _describes_kernel(op):
            raise InvalidIR(op, f"has a 'signature' that does not describe '{op.symbol}'")


def _verify_no_cycles(module: Module) -> None:
    """A shader's constant or variable cannot be declared in terms of itself, nor through its type or decorations."""
    declared = {name: op for name, op in module.symbols().items() if isinstance(op, shader.Constant | shader.Variable)}
    uses = {name: [used for inner in op.walk() for used in inner.named_symbols()] for name, op in declared.items()}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as cycle:
        name = cycle.args[1][0]
        raise InvalidIR(declared[name], f"defines '{name}' in terms of itself") from None


def _is_encoded_layout(record: object) -> bool:
    return is_encoded(record, Layout) and _is_sound(decode(record))


def _is_sound(layout: Layout) -> bool:
    match layout:
        case Scalar(dtype, size):
            return bool(re.fullmatch(f"(u?int|b?float){8 * size}" + "|bool" * (size == 1), dtype))
        case Pointer(pointee, _, size):
            return size == POINTER_SIZE and (not pointee or _is_sound(pointee))
        case Vector(element, _, size) | ArrayOf(element, _, size):
            return _is_size(size) and _is_sound(element)
        case Struct(_, fields, size):
            return _is_size(size) and all(_is_size(field.offset) and _is_sound(field.layout) for field in fields)


def _describes_global(op: memory.Global) -> bool:
    if not is_encoded(op.variable, Variable):
        return False
    variable: Variable = decode(op.variable)
    size = variable.layout.size
    return (
        variable.symbol == op.symbol
        and _is_sound(variable.layout)
        and ALIGNMENT.holds(variable.alignment)
        and max(op.size, len(variable.initial)) <= size
        and all(0 <= relocation.offset <= size - POINTER_SIZE for relocation in variable.relocations)
    )


def _describes_kernel(op: flow.Function) -> bool:
    if not is_encoded(op.signature, Signature):
        return False
    signature: Signature = decode(op.signature)
    parameters = signature.parameters
    numbers = (signature.size, signature.max_threads, signature.min_blocks, *(one.offset for one in parameters))
    return (
        signature.symbol == op.symbol != ""
        and "\0" not in op.symbol
        and all(map(_is_size, numbers))
        and all(_is_sound(one.layout) and one.offset + one.layout.size <= signature.size for one in parameters)
    )


def _broken_shader_rule(source: Source) -> str | None:
    """What SPIR-V merely lacks is none: optimising may remove it, and other targets may have it."""
    from crosslane.targets.spirv import optimise
    from crosslane.targets.spirv.binaries import broken_rule

    for is_optimised in (False, True):
        module = parse_module(source.text, source.name, check=False)
        with suppress(CompileError):
            if is_optimised:
                optimise(module)
            return (rule := broken_rule(module)) and f"this is no valid shader: {rule}"
    return None
