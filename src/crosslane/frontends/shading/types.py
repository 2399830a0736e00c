"""Types as a shader's source has them. Equal types are the same object; each language has its own spelling of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from crosslane.frontends.shading.records import Interned, Record, remembered

if TYPE_CHECKING:
    from crosslane.frontends.shading.layouts import Layout
    from crosslane.frontends.shading.tokens import Token
    from crosslane.frontends.shading.tree import Variable

Decorations = tuple[tuple[Any, ...], ...]  # SPIR-V's, such as (("Location", 0), ("Flat",))


class Type(Record):
    pass


class Special(Type):
    name: str


VOID = Special("void")
TEXT = Special("string")  # of a literal that a shader prints
INVALID = Special("invalid")  # of what is spoilt by a mistake that has been reported


class Numeric(Type, metaclass=Interned):
    """Made of one kind of scalar, to each of which an operator applies."""

    if TYPE_CHECKING:

        @property
        def scalar(self) -> Scalar: ...

    @property
    def components(self) -> int:
        return 1

    def of(self, scalar: Scalar) -> Numeric:
        """The same shape, made of another scalar."""
        return self.but(element=scalar)


class Scalar(Numeric):
    kind: str  # "bool", "int", "uint", "float"; or for a float of another encoding, "bfloat", "e5m2" or "e4m3"
    width: int

    @property
    def scalar(self) -> Scalar:
        return self

    @property
    def is_integer(self) -> bool:
        return self.kind in ("int", "uint")

    @property
    def is_float(self) -> bool:
        return self.kind not in ("bool", "int", "uint")

    def of(self, scalar: Scalar) -> Scalar:
        return scalar


BOOL = Scalar("bool", 32)  # as wide as it is in a buffer
INT8, INT16, INT, INT64 = (Scalar("int", width) for width in (8, 16, 32, 64))
UINT8, UINT16, UINT, UINT64 = (Scalar("uint", width) for width in (8, 16, 32, 64))
HALF, FLOAT, DOUBLE = (Scalar("float", width) for width in (16, 32, 64))
BFLOAT, E5M2, E4M3 = Scalar("bfloat", 16), Scalar("e5m2", 8), Scalar("e4m3", 8)
SMALL_FLOATS = (BFLOAT, E5M2, E4M3)  # they are stored and converted, and no operator takes them


class Shaped(Numeric):
    element: Scalar

    @property
    def scalar(self) -> Scalar:
        return self.element


class Vector(Shaped):
    size: int  # one that has a single component is held as a scalar

    @property
    def components(self) -> int:
        return self.size

    def of(self, scalar: Scalar) -> Vector:
        return Vector(scalar, self.size)


def widened(type: Numeric) -> Numeric:
    """With components of at least 32 bits."""
    return type.of(Scalar(type.scalar.kind, max(type.scalar.width, 32)))


def vector_of(scalar: Scalar, size: int) -> Scalar | Vector:
    return scalar if size == 1 else Vector(scalar, size)


class Matrix(Shaped):
    """Indexing gives a column, as in SPIR-V."""

    columns: int
    rows: int

    @property
    def column(self) -> Vector:
        return Vector(self.element, self.rows)

    @property
    def components(self) -> int:
        return self.columns * self.rows

    @property
    def held_as(self) -> Type:
        """SPIR-V's matrices are of floats, and at least two by two."""
        if 1 in (self.columns, self.rows):
            return vector_of(self.element, self.components)
        return self if self.element.is_float else Array(self.column, self.columns)


class ForeignShaped(Shaped):
    """Only SPIR-V's own instructions take it, and it is never a `Constant`.

    A `Variable` among its parameters is a specialization constant.
    """


class ForeignVector(ForeignShaped):
    """One that is cooperative, or has one component, or has a specialized size."""

    size: int | Variable
    is_cooperative: bool

    @property
    def components(self) -> int:
        """With no specialization."""
        return Array(self.element, self.size).default_length


class CooperativeMatrix(ForeignShaped):
    scope: int | Variable
    rows: int | Variable
    columns: int | Variable
    use: int | Variable | None  # None for NVIDIA's older kind

    @property
    def is_older(self) -> bool:
        return self.use is None


class Array(Type, metaclass=Interned):
    item: Type
    length: int | Variable | None  # a specialization constant; or None, where a buffer or the pipeline decides it

    @property
    def default_length(self) -> int:
        """With no specialization, and 0 if that does not tell."""
        return self.length or 0 if isinstance(self.length, int | None) else max(int(self.length.default), 1)


class Access(Record, metaclass=Interned):
    """What the qualifiers of a variable or a field say about its memory; for an image, about its texels."""

    is_readable: bool = True
    is_writable: bool = True
    is_volatile: bool = False
    is_restricted: bool = False
    coherence: str = ""  # the name of a SPIR-V scope, or "NonPrivate"

    def within(self, outer: Access) -> Access:
        return Access(
            self.is_readable and outer.is_readable,
            self.is_writable and outer.is_writable,
            self.is_volatile or outer.is_volatile,
            self.is_restricted or outer.is_restricted,
            self.coherence or outer.coherence,
        )


ORDINARY = Access()
READ_ONLY = Access(is_writable=False)


class Field(Record):
    at: Token
    name: str
    type: Type
    access: Access = ORDINARY
    decorations: Decorations = ()  # those that are not about layout or access
    offset: int | None = None  # the least that it may have
    alignment: int = 1  # the least that it may have
    is_row_major: bool | None = None  # None leaves it to what holds the struct
    layout: Layout | None = None  # in place of the rules of what holds the struct
    is_precise: bool = False


class Struct(Type):
    """Each declaration is a type of its own. It has offsets only where a `Layout` is applied to it."""

    at: Token
    name: str
    fields: list[Field]
    is_block: bool = False

    def index_of(self, name: str) -> int | None:
        """Fields may be added at the end, but not renamed."""
        indices, known = self.__dict__.get("_indices", ({}, 0))
        for index in range(known, len(self.fields)):
            indices.setdefault(self.fields[index].name, index)
        self.__dict__["_indices"] = indices, len(self.fields)
        found: int | None = indices.get(name)
        return found


class Pointer(Type):
    """A device address. The fields of its `block`, and the rest, may be filled in after its first use."""

    block: Struct
    layout: Layout | None = None
    alignment: int = 16
    access: Access = ORDINARY


class Opaque(Type, metaclass=Interned):
    """It is never copied: a function gets the variable itself."""


class Image(Opaque):
    """The parameters are those of OpTypeImage."""

    texel: Scalar
    dimension: str
    use: str  # "texture", "combined" (with a sampler) or "storage" (which an input attachment is too)
    is_arrayed: bool = False
    is_multisampled: bool = False
    is_shadow: bool = False
    format: str = "Unknown"  # it plays no part in choosing an overload


class Sampler(Opaque):
    is_shadow: bool = False


class Tensor(Opaque):
    element: Scalar
    rank: int


class WrittenType(Opaque):
    """One that the shader spells in SPIR-V's terms. Its `form` has literals, types and `Variable`s."""

    opcode: str
    form: tuple[Any, ...]


class Handle(Opaque):
    opcode: str  # of a SPIR-V type with no operands, such as "OpTypeRayQueryKHR"


# The opaque types that a thread declares for itself, rather than being given.
THREAD_STATES = frozenset(map(Handle, ("OpTypeRayQueryKHR", "OpTypeHitObjectNV", "OpTypeHitObjectEXT")))


def innermost(type: Type) -> Type:
    """What an array, or an array of arrays, is made of."""
    while isinstance(type, Array):
        type = type.item
    return type


def part_of(whole: Type, index: int = 0) -> Type:
    match whole:
        case Struct():
            return whole.fields[index].type
        case Array():
            return whole.item
        case Matrix():
            return whole.column
    assert isinstance(whole, Shaped)
    return whole.element


def is_its_part(whole: Type) -> bool:
    """Whether it is held as its only column or component is."""
    return (whole.columns if isinstance(whole, Matrix) else whole.size if isinstance(whole, Vector) else 0) == 1


def parts_of(whole: Type) -> list[Type]:
    """The type of each field, element, column or component."""
    match whole:
        case Struct():
            return [field.type for field in whole.fields]
        case Array():
            return [whole.item] * whole.default_length
        case Matrix():
            return [whole.column] * whole.columns
    assert isinstance(whole, Vector | ForeignVector)
    return [whole.element] * whole.components


def types_within(whole: Type) -> set[Type]:
    """It, and the types of its fields and elements at any depth."""
    found, pending = set(), [whole]
    while pending:
        if (type := pending.pop()) not in found:
            found.add(type)
            if isinstance(type, Struct):
                pending += [field.type for field in type.fields]
            elif isinstance(type, Array):
                pending.append(type.item)
    return found


@remembered
def leaves_of(type: Type) -> frozenset[Type]:
    """The types within it that are neither structs nor arrays."""
    if isinstance(type, Struct):
        return frozenset().union(*(leaves_of(field.type) for field in type.fields))
    return leaves_of(type.item) if isinstance(type, Array) else frozenset([type])


def holds_pointers(type: Type) -> bool:
    return any(isinstance(leaf, Pointer) for leaf in leaves_of(type))


@remembered
def unfixed_lengths(type: Type) -> frozenset[Variable | None]:
    """Those of the arrays within it that are not numbers."""
    if isinstance(type, Struct):
        return frozenset().union(*(unfixed_lengths(field.type) for field in type.fields))
    if not isinstance(type, Array):
        return frozenset()
    return unfixed_lengths(type.item).union(() if isinstance(type.length, int) else [type.length])


@remembered
def count_numbers(type: Type) -> int:
    """An empty struct counts as one, so that a limit on this also bounds the work on an array of those."""
    if isinstance(type, Array):
        return count_numbers(type.item) * type.default_length
    if isinstance(type, Struct):
        return sum(count_numbers(field.type) for field in type.fields) or 1
    return type.components if isinstance(type, Numeric) else 1


@remembered
def longest_array(type: Type) -> int:
    """The length of the longest within it."""
    if isinstance(type, Struct):
        return max((longest_array(field.type) for field in type.fields), default=0)
    return max(type.default_length, longest_array(type.item)) if isinstance(type, Array) else 0


@remembered
def depth_of(type: Type) -> int:
    if isinstance(type, Struct):
        return 1 + max((depth_of(field.type) for field in type.fields), default=0)
    return 1 + depth_of(type.item) if isinstance(type, Array) else 0
