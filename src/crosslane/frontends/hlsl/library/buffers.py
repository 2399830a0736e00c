"""The methods of structured and byte-address buffers."""

from __future__ import annotations

from collections.abc import Iterator

from crosslane.frontends.hlsl.checker.conversions import with_scalar
from crosslane.frontends.hlsl.library.atomics import ATOMICS, interlocked
from crosslane.frontends.hlsl.library.bits import same_bits
from crosslane.frontends.hlsl.library.calls import Call, Table
from crosslane.frontends.hlsl.objects import RESOURCES
from crosslane.frontends.hlsl.types import holds_objects
from crosslane.frontends.shading import nodes, tree, types
from crosslane.frontends.shading.intrinsics import bits
from crosslane.frontends.shading.intrinsics import synchronisation as sync
from crosslane.frontends.shading.layouts import Layout, extent_of
from crosslane.frontends.shading.places import as_value
from crosslane.frontends.shading.tree import Expression
from crosslane.frontends.shading.types import BOOL, INT, UINT, UINT16, Matrix, Scalar, Struct, Type, Vector, vector_of

STRUCTURED, BYTES = Table(), Table()


def _elements(call: Call, buffer: Expression | None = None, view: str = "variable") -> tree.Member:
    block = call.context.descriptors.place_of(buffer or call.object, view)
    return tree.Member(call.object.at, types.part_of(block.type), block, 0)


def _element(call: Call, elements: Expression, index: Expression) -> Expression:
    return tree.Index(call.at, types.part_of(elements.type), elements, index)


def _only_for(call: Call, *prefixes: str) -> None:
    call.require(call.object_type.name.replace("RasterizerOrdered", "RW").startswith(prefixes))


def _without_status(call: Call) -> None:
    if len(call.arguments) == 2:
        call.refuse("cannot give a status: Vulkan tells what is resident only of images", call.arguments[1].at)


@STRUCTURED.of("[]")
def _index(call: Call) -> Expression:
    _only_for(call, "Structured", "RW")
    return _element(call, _elements(call), *call.values(UINT))


@STRUCTURED.of("Load")
def _load_element(call: Call) -> Expression:
    _without_status(call)
    return as_value(call.at, _index(call) or call.refuse())


@STRUCTURED.of("GetDimensions")
def _count_elements(call: Call) -> None:
    call.count(2)
    elements = _elements(call)
    call.give(0, with_scalar(tree.Length(call.at, INT, elements), UINT))
    layout = call.context.descriptors.layout(is_constant=False)
    block = elements.whole.type
    assert isinstance(block, Struct)
    call.give(1, call.constant(UINT, extent_of(elements.type, layout.for_field(block.fields[0])).stride))


def _counted(call: Call, buffer: Expression, step: int) -> Expression:
    """The counter before a step up, or after one down."""
    counter = _elements(call, buffer, "counter")
    old = with_scalar(call.of(INT, sync.atomic("add"), counter, call.constant(INT, step), ways=["place"]), UINT)
    return call.steps.keep(old if step > 0 else call.binary("-", old, 1))


@STRUCTURED.of("IncrementCounter DecrementCounter")
def _step_counter(call: Call) -> Expression:
    _only_for(call, "RW")
    call.count(0)
    return _counted(call, call.object, 1 if call.name.startswith("Inc") else -1)


@STRUCTURED.of("Append")
def _append(call: Call) -> None:
    _only_for(call, "Append")
    buffer, value = call.kept_resource(), call.steps.keep(*call.values(call.object_type.element))
    call.steps.do(
        tree.Assign(call.at, value.type, _element(call, _elements(call, buffer), _counted(call, buffer, 1)), value)
    )


@STRUCTURED.of("Consume")
def _consume(call: Call) -> Expression:
    _only_for(call, "Consume")
    call.count(0)
    buffer = call.kept_resource()
    return as_value(call.at, _element(call, _elements(call, buffer), _counted(call, buffer, -1)))


@BYTES.of("GetDimensions")
def _count_bytes(call: Call) -> None:
    call.count(1)
    call.give(0, call.binary("*", with_scalar(tree.Length(call.at, INT, _elements(call)), UINT), 4))


class _Bytes:
    """The words of a buffer, from an address on. Values lie as C would pack them."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._words = _elements(call, call.kept_resource())
        self._address = call.steps.keep(call.value(0, UINT))
        self._first = call.steps.keep(call.binary(">>", self._address, 2))
        self._layout = Layout("dx_structured", not call.context.settings.has_legacy_matrix_order)

    def word(self, offset: int) -> Expression:
        return _element(
            self._call, self._words, self._call.binary("+", self._first, offset // 4) if offset else self._first
        )

    def _half(self, offset: int) -> tuple[Expression, Expression]:
        """Its word, and its shift."""
        call = self._call
        address = call.steps.keep(call.binary("+", self._address, offset))
        return _element(call, self._words, call.binary(">>", address, 2)), call.binary(
            "*", call.binary("&", address, 2), 8
        )

    def _parts(self, type: Type, offset: int, layout: Layout, step: int = 0) -> Iterator[tuple[Type, int, Layout, int]]:
        """Each with its offset, its layout, and the distance between its components if that is not their size."""
        extent = extent_of(type, layout)
        for index, each in enumerate(types.parts_of(type)):
            if isinstance(type, Struct):
                yield each, offset + extent.offsets[index], layout.for_field(type.fields[index]), 0
            elif isinstance(type, Matrix):
                size = type.element.width // 8
                yield (
                    each,
                    offset + index * size * (1 if layout.is_row_major else type.rows),
                    layout,
                    size * type.columns * layout.is_row_major,
                )
            else:
                yield each, offset + index * (step or extent.stride or extent_of(each, layout).size), layout, 0

    def load(self, type: Type, offset: int = 0, layout: Layout | None = None, step: int = 0) -> Expression:
        call = self._call
        if isinstance(type, types.Pointer):
            return nodes.convert(self.load(types.UINT64, offset), type)
        if not isinstance(type, Scalar):
            return nodes.construct(
                call.at, type, [self.load(*each) for each in self._parts(type, offset, layout or self._layout, step)]
            )
        if type.width == 16:
            return same_bits(call, with_scalar(call.binary(">>", *self._half(offset)), UINT16), type)
        if type.width == 64:
            return call.of(type, bits.SAME_BITS, self.load(Vector(UINT, 2), offset))
        return (
            with_scalar(self.word(offset), BOOL)
            if type is BOOL
            else same_bits(call, as_value(call.at, self.word(offset)), type)
        )

    def store(self, value: Expression, offset: int = 0, layout: Layout | None = None, step: int = 0) -> None:
        call, type = self._call, value.type
        if isinstance(type, types.Pointer):
            self.store(nodes.convert(value, types.UINT64), offset)
        elif not isinstance(type, Scalar):
            for each, where in zip(
                call.steps.parts(value), self._parts(type, offset, layout or self._layout, step), strict=True
            ):
                self.store(each, *where[1:])
        elif type.width == 16:  # another thread may be storing the other half
            word, shift = self._half(offset)
            mask = nodes.unary(call.at, "~", call.binary("<<", call.constant(UINT, 0xFFFF), shift))
            half = call.binary("<<", with_scalar(same_bits(call, value, UINT16), UINT), shift)
            for kind, operand in (("and", mask), ("or", half)):
                call.steps.do(call.of(UINT, sync.atomic(kind), word, operand, ways=["place"]))
        elif type.width == 64:
            self.store(call.of(Vector(UINT, 2), bits.SAME_BITS, value), offset)
        else:
            word = with_scalar(value, UINT) if type is BOOL else same_bits(call, value, UINT)
            call.steps.do(tree.Assign(call.at, UINT, self.word(offset), word))


def accessed_type(call: Call, default: Type) -> Type:
    if call.name[-1].isdigit():
        return vector_of(UINT, int(call.name[-1]))
    type = call.explicit[0] if call.explicit else default
    if (
        not isinstance(type, types.Numeric | Struct | types.Array | types.Pointer)
        or holds_objects(type)
        or types.count_numbers(type) > 4096
    ):
        call.refuse("needs a type that is made of up to 4,096 numbers")
    if types.unfixed_lengths(type):
        call.refuse("cannot take an array whose length is open, or a specialization constant")
    return type


@BYTES.of("Load Load2 Load3 Load4")
def _load(call: Call) -> Expression:
    _without_status(call)
    call.count(1)
    return _Bytes(call).load(accessed_type(call, UINT))


def _writable(call: Call) -> None:
    if not RESOURCES[call.object_type.name].is_writable:
        call.refuse("needs an 'RWByteAddressBuffer'")


@BYTES.of("Store Store2 Store3 Store4")
def _store(call: Call) -> None:
    call.count(2)
    _writable(call)
    _Bytes(call).store(call.steps.keep(call.value(1, accessed_type(call, call.stored_type(1)))))


@BYTES.of(" ".join([*ATOMICS, *(f"{name}64" for name in ATOMICS if "Float" not in name), "InterlockedExchangeFloat"]))
def _atomic(call: Call) -> None:
    call.count(2, 4)
    _writable(call)
    name, is_wide = call.name.removesuffix("64"), call.name.endswith("64")
    is_signed = name.endswith(("Min", "Max")) and call.numeric(1).scalar.kind == "int"
    scalar = Scalar("int" if is_signed else "uint", 64 if is_wide else 32)
    words = _elements(call, call.kept_resource(), "wide" if is_wide else "variable")
    word = _element(call, words, call.steps.keep(call.binary(">>", call.value(0, UINT), 3 if is_wide else 2)))
    interlocked(call, name, scalar, lambda kind, *xs: call.of(scalar, sync.atomic(kind), word, *xs, ways=["place"]))
