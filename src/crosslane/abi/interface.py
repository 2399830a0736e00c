"""What a compiled module offers to its caller: kernels and variables, or shaders and their constants."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from crosslane.abi.layout import ArrayOf, Layout, Pointer, Scalar, Struct
from crosslane.errors import CompileError, Location


@dataclass(frozen=True)
class Parameter:
    name: str
    layout: Layout
    offset: int  # in the packed arguments


@dataclass(frozen=True)
class Signature:
    """A kernel's parameters, packed one after another at their C alignment."""

    name: str  # as the source spells it: `ns::reduce<float, 256>`
    symbol: str
    parameters: tuple[Parameter, ...]
    size: int
    max_threads: int = 0  # from `__launch_bounds__`; 0 where there is none
    min_blocks: int = 0  # likewise: how many should fit on a multiprocessor


class PointerArgument(NamedTuple):
    offset: int  # in the packed arguments
    name: str  # as `params.rows[2]`
    layout: Pointer


def pointers_among(signature: Signature) -> list[PointerArgument]:
    """Also within structs and arrays. Of those in a union, the last stands for all."""
    found = (each for one in signature.parameters for each in _pointers(one.layout, one.offset, one.name))
    return list({pointer.offset: pointer for pointer in found}.values())


def _pointers(layout: Layout, offset: int, name: str) -> Iterator[PointerArgument]:
    if isinstance(layout, Pointer):
        yield PointerArgument(offset, name, layout)
    elif isinstance(layout, Struct):
        for field in layout.fields:
            yield from _pointers(field.layout, offset + field.offset, f"{name}.{field.name}")
    elif isinstance(layout, ArrayOf) and any(_pointers(layout.element, 0, "")):
        for index in range(layout.count):
            yield from _pointers(layout.element, offset + index * layout.element.size, f"{name}[{index}]")


@dataclass(frozen=True)
class Relocation:
    """The address of `symbol`, plus `addend`, belongs at `offset` of an initial value."""

    offset: int
    symbol: str
    addend: int = 0


@dataclass(frozen=True)
class Variable:
    """Memory that the module owns, shared by all its kernels and template instances."""

    name: str  # as the source spells it; empty where the user cannot name it
    symbol: str
    layout: Layout
    alignment: int
    initial: bytes = b""  # the rest is zero
    relocations: tuple[Relocation, ...] = ()


@dataclass(frozen=True)
class Obstacle:
    """Something in the source that some devices must refuse."""

    file: str
    line: int
    column: int
    message: str

    def refusal(self, hint: str = "") -> CompileError:
        return CompileError.at(Location(self.file, self.line, self.column), self.message + hint)


@dataclass(frozen=True)
class EntryPoint:
    name: str
    stage: str  # a SPIR-V execution model
    symbol: str


@dataclass(frozen=True)
class SpecializationConstant:
    name: str  # empty where the module has no names
    id: int
    layout: Scalar


@dataclass(frozen=True)
class Interface:
    kernels: tuple[Signature, ...]
    variables: tuple[Variable, ...]
    needs_ptx: Obstacle | None = None  # the first inline assembly that only NVIDIA can run
    entry_points: tuple[EntryPoint, ...] = ()
    constants: tuple[SpecializationConstant, ...] = ()
