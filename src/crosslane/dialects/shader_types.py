"""The types that shaders add: composites, references, and resources that can only be handed on.

A value's integers have no sign. What is *declared* (a member, an element, what a reference holds) keeps the source's
sign, since a shader's interface depends on it. Storage classes, decorations and image formats have SPIR-V's names.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from crosslane.core.constraints import Constraint
from crosslane.core.named_types import REMEMBERED_TYPES, NamedType, symbols_in
from crosslane.core.types import FloatType, IntType, Type

Decorations = tuple[tuple[Any, ...], ...]  # such as (("Binding", 2), ("BuiltIn", "Position"), ("Flat",))
VALUE = ()  # in a form, the place of the next operand


def are_numbers(items: Iterable[Any], least: int = 0) -> bool:
    return all(type(item) is int and item >= least for item in items)


def is_form(form: Any) -> bool:
    """A form lists SPIR-V operands. Each is `VALUE`, a type, a literal as `spirv.Builder` takes it, or a tuple of one
    symbol, which stands for its id.
    """
    return isinstance(form, tuple) and all(
        isinstance(item, Type | str | int | float) or (isinstance(item, tuple) and [*map(type, item)] in ([], [str]))
        for item in form
    )


def are_decorations(decorations: Any) -> bool:
    """Each is a name, and then the form of its parameters. Execution modes are written alike."""
    return isinstance(decorations, tuple) and all(
        is_form(each) and each and isinstance(each[0], str) and VALUE not in each for each in decorations
    )


DECORATIONS = Constraint("a list in which each is a name and its parameters", are_decorations)


def symbols_in_forms(*forms: tuple[Any, ...]) -> Iterator[str]:
    for form in forms:
        for item in form:
            if isinstance(item, tuple):
                yield from (name for name in item if isinstance(name, str))
            elif isinstance(item, Type):
                yield from symbols_in(item)


class Signed(NamedType, name="signed"):
    """A signed integer, or a vector of them, where it is declared. No value has this type."""

    has_values = False
    bits: Type

    def problem(self) -> str | None:
        fits = isinstance(self.bits.element, IntType) and self.bits.width > 1
        return None if fits else "needs integers"


def value_type(declared: Type) -> Type:
    return declared.bits if isinstance(declared, Signed) else declared


class Matrix(NamedType, name="matrix"):
    """Its layout belongs to the member that holds it."""

    column: Type
    columns: int

    def problem(self) -> str | None:
        fits = isinstance(self.column.element, FloatType) and self.column.lanes > 1
        return None if fits and self.columns in (2, 3, 4) else "needs two to four vectors of floats"


class Array(NamedType, name="array"):
    item: Type
    length: int | str  # 0 if the buffer decides it; a str names a `shader.constant`
    stride: int = 0  # 0 where it has no layout
    named_stride: str = ""  # in a descriptor heap, the `shader.constant` that gives it instead

    def references(self) -> Iterable[str]:
        return [name for name in (self.length, self.named_stride) if name and isinstance(name, str)]

    def problem(self) -> str | None:
        extents = [extent for extent in (self.length, self.stride) if not isinstance(extent, str)]
        return None if are_numbers(extents) and self.length != "" else "needs a type, a length and a stride"


class Member(NamedTuple):
    name: str
    type: Type
    offset: int = -1  # -1 where it has no layout
    matrix_stride: int = 0  # of the matrix that it is, or is an array of
    row_major: bool = False
    decorations: Decorations = ()  # those that are not about layout


class Struct(NamedType, name="struct"):
    name: str
    members: tuple[Member, ...]
    decorations: Decorations = ()

    def __post_init__(self) -> None:
        self.members = tuple(Member(*member) for member in self.members)
        super().__post_init__()

    def references(self) -> Iterable[str]:
        return symbols_in_forms(*self.decorations, *(each for member in self.members for each in member.decorations))

    def problem(self) -> str | None:
        for member in self.members:
            if not (member.offset >= -1 and member.matrix_stride >= 0 and are_decorations(member.decorations)):
                return f"has a malformed layout or decorations for its member '{member.name}'"
        return None if are_decorations(self.decorations) else "has malformed decorations"


class Ref(NamedType, name="ref"):
    """A typed place. A device address is a `ptr<global>`, and `shader.view` types it.

    Only a source with variable pointers stores one, selects one or carries one out of a construct. No pass does.
    """

    is_address = True
    pointee: Type
    storage: str


class Image(NamedType, name="image"):
    """The parameters are those of OpTypeImage."""

    texel: Type  # one channel, as the shader sees it
    dimension: str
    depth: int = 0
    arrayed: bool = False
    multisampled: bool = False
    sampled: int = 1  # 1 for use with a sampler, 2 for storage
    format: str = "Unknown"

    def problem(self) -> str | None:
        return None if {self.depth, self.sampled} <= {0, 1, 2} else "needs the parameters of OpTypeImage"


class Sampler(NamedType, name="sampler"):
    """How an image is filtered and addressed."""

    def __init__(self) -> None:
        self.__post_init__()


class SampledImage(NamedType, name="sampled_image"):
    image: Image


class Foreign(NamedType, name="foreign"):
    """Any other type of SPIR-V's, such as a ray query. Its `form` has no `VALUE`."""

    opcode: str
    form: tuple[Any, ...] = ()

    def references(self) -> Iterable[str]:
        return symbols_in_forms(self.form)

    def problem(self) -> str | None:
        return None if is_form(self.form) and VALUE not in self.form else "needs a form"


UNTYPED = Foreign("OpTypeVoid")  # what an untyped pointer refers to; but for a texel, only `spirv` can use one


def is_data(type: Type) -> bool:
    """Whether it is made only of numbers, so that it may be kept in a variable and be a construct's result."""
    return not isinstance(type, NamedType) or _is_data(type)


@lru_cache(REMEMBERED_TYPES)
def _is_data(type: NamedType) -> bool:
    return isinstance(type, Signed | Matrix | Array | Struct) and all(map(_is_data, type.named_parts()))


def part_of(composite: Type, index: int = 0) -> Type:
    """The declared type of a member, an element, a column or a lane. Raises LookupError if there is none."""
    if isinstance(composite, Struct):
        return composite.members[index].type
    if isinstance(composite, Array):
        return composite.item
    if isinstance(composite, Matrix):
        return composite.column
    if isinstance(composite, Signed):
        return Signed(part_of(composite.bits))
    if composite.lanes > 1:
        return composite.element
    raise LookupError(f"{composite} has no parts")


def count_parts(composite: Type) -> int | None:
    """None for what has no parts, and for an array whose length is not a number."""
    if isinstance(composite, Struct):
        return len(composite.members)
    if isinstance(composite, Array):
        return composite.length if isinstance(composite.length, int) and composite.length else None
    if isinstance(composite, Matrix):
        return composite.columns
    return lanes if (lanes := value_type(composite).lanes) > 1 else None


def part_at(composite: Type, path: Iterable[int]) -> Type:
    """The declared type of a part, of a part of that, and so on."""
    for index in path:
        composite = part_of(composite, index)
    return composite
