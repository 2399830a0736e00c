"""Implicit conversions, casts, and flattening values into their numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, repeat

from crosslane.frontends.hlsl.checker.context import Context
from crosslane.frontends.hlsl.checker.literals import Literal, LiteralChoice, constant, is_loose, is_wide
from crosslane.frontends.hlsl.checker.places import read
from crosslane.frontends.hlsl.checker.selections import bit_field, contents_of, is_constant_buffer
from crosslane.frontends.hlsl.objects import fits_heap
from crosslane.frontends.hlsl.types import BufferPointer, Class, Enum, Object, Resource, Resources, holds_objects, spelt
from crosslane.frontends.shading import limits, nodes, tree
from crosslane.frontends.shading.records import remembered
from crosslane.frontends.shading.steps import Steps, part
from crosslane.frontends.shading.tree import Expression
from crosslane.frontends.shading.types import (
    BOOL,
    FLOAT,
    INT,
    INVALID,
    UINT64,
    Array,
    Matrix,
    Numeric,
    Scalar,
    Struct,
    Type,
    Vector,
    count_numbers,
    leaves_of,
    parts_of,
)

_SAME_SHAPE, _RESHAPED, _SPLAT, _TRUNCATED = 0, 10, 20, 30
_MOST_FLATTENED = limits.MAX_PARTS


def _scalar_rank(source: Scalar, target: Scalar) -> int:
    if source is target:
        return 0
    if source.is_float != target.is_float or BOOL in (source, target):
        return 5 if target in (FLOAT, INT) and source is not BOOL else 4 if target is INT else 6
    is_promotion = source.kind == target.kind and target.width > source.width
    return 1 if is_promotion and target.width == 32 else 2 if is_promotion else 3 if target.width == source.width else 4


def _shape_rank(source: Numeric, target: Numeric) -> int | None:
    if source.of(target.scalar) is target:
        return _SAME_SHAPE
    if source.components == 1:
        return _RESHAPED if target.components == 1 else _SPLAT
    if target.components == 1:
        return _TRUNCATED
    if isinstance(source, Matrix) and isinstance(target, Matrix):
        return _TRUNCATED if target.columns <= source.columns and target.rows <= source.rows else None
    if source.components == target.components:
        return _RESHAPED
    is_line = all(not isinstance(each, Matrix) or 1 in (each.columns, each.rows) for each in (source, target))
    return _TRUNCATED if is_line and target.components < source.components else None


def rank(source: Type, target: Type) -> int | None:
    """As `overloads.Ranking` says."""
    if source is target:
        return 0
    if isinstance(target, Enum):
        return None
    if isinstance(source, Enum):
        return None if (found := rank(source.scalar, target)) is None else found + 1
    if isinstance(source, Numeric) and isinstance(target, Numeric):
        shape = _shape_rank(source, target)
        return None if shape is None else shape + _scalar_rank(source.scalar, target.scalar)
    if isinstance(source, Array) and isinstance(target, Array):
        are_alike = isinstance(source.item, Numeric) and count_leaves(source.item) == count_leaves(target.item)
        return rank(source.item, target.item) if source.length == target.length and are_alike else None
    if fits_heap(source, target) or (isinstance(target, Resources) and getattr(source, "item", None) is target.item):
        return 1
    if isinstance(source, Object) and is_constant_buffer(source):
        return None if (found := rank(source.element, target)) is None else found + 1
    if isinstance(source, Class) and (further := source.plain or source.base):
        return None if (found := rank(further, target)) is None else found + (not source.plain)
    return None


def _are_twins(source: Type, target: Type) -> bool:
    """Structs with the same fields, which DXC assigns to each other."""
    return isinstance(source, Class) and isinstance(target, Class) and parts_of(source) == parts_of(target)


def is_spoilt(type: Type) -> bool:
    """By a mistake that has been reported."""
    return INVALID in leaves_of(type) if isinstance(type, Array) or getattr(type, "fields", None) else type is INVALID


def as_number(value: Expression) -> Expression:
    """Not as an enum."""
    return nodes.convert(read(value), value.type.scalar) if isinstance(value.type, Enum) else value


def converted(context: Context, value: Expression, type: Type, purpose: str) -> Expression:
    """`purpose` completes "cannot convert 'float3' to 'Light' ..."."""
    if INVALID in (value.type, type):
        return nodes.invalid(value.at)
    if (found := rank(value.type, type)) is None:
        is_integer = isinstance(value.type, Scalar) and value.type.is_integer and not isinstance(value.type, Enum)
        if _are_twins(value.type, type) or (is_integer and isinstance(type, Enum)):
            return cast(context, value, type)
        hint = " without a cast" * (isinstance(type, Enum) and isinstance(value.type, Scalar))
        return context.error(value.at, f"cannot convert {spelt(value.type)} to {spelt(type)} {purpose}".strip() + hint)
    if not isinstance(type, Numeric) and count_numbers(type) > limits.MAX_VALUE_NUMBERS:
        return context.error(
            value.at, f"a value of type {spelt(type)} has more than {limits.MAX_VALUE_NUMBERS:,} numbers"
        )
    if found >= _TRUNCATED:
        context.reporter.warning(value.at, f"{spelt(value.type)} is cut short to {spelt(type)}")
    return convert(context, value, type)


def convert(context: Context, value: Expression, type: Type) -> Expression:
    """Where `rank` says that it can be."""
    if isinstance(type, Resource) and fits_heap(value.type, type):
        return context.descriptors.from_heap(value, type)
    if isinstance(type, Resources) and value.type is not type:
        return context.descriptors.as_open_array(value, type)
    if is_constant_buffer(value.type) and value.type is not type:
        value = contents_of(context, value)
    if isinstance(value.type, Class) and value.type.base and type not in (value.type, value.type.plain):
        return convert(context, part(value, 0), type)
    value = read(value if value.type is type else as_number(value))
    if isinstance(value.type, Numeric) and not isinstance(type, Enum) and isinstance(type, Numeric):
        if isinstance(value.type, Scalar):
            return reshaped(with_scalar(value, type.scalar), type)
        return with_scalar(reshaped(value, type.of(value.type.scalar)), type.scalar)
    return value if value.type in (type, INVALID) else _refilled(context, value, type)


def with_scalar(value: Expression, scalar: Scalar) -> Expression:
    if isinstance(value, Literal):
        return constant(value.at, scalar, value.exact)
    if isinstance(value, LiteralChoice):
        arms = (with_scalar(arm, scalar) for arm in (value.then, value.otherwise))
        return nodes.conditional(value.at, value.condition, *arms)
    return nodes.with_scalar(value, scalar) if value.type is not INVALID else value


def reshaped(value: Expression, type: Numeric) -> Expression:
    """With the same scalar."""
    source, at = value.type, value.at
    assert isinstance(source, Numeric)
    if source is type:
        return value
    if source.components == 1 and not isinstance(source, Scalar):
        return reshaped(nodes.construct(at, source.scalar, [value]), type)
    if isinstance(source, Scalar) and isinstance(type, Matrix):
        steps = Steps(at)
        return steps.then(
            nodes.construct(at, type, [steps.keep(nodes.construct(at, type.column, [value]))] * type.columns)
        )
    return nodes.construct(at, type, [value])


def cast(context: Context, value: Expression, type: Type) -> Expression:
    if is_spoilt(value.type) or is_spoilt(type):
        return nodes.invalid(value.at)
    if rank(value.type, type) is not None:
        return convert(context, value, type)
    if isinstance(value.type, BufferPointer) and isinstance(type, Scalar):
        return cast(context, nodes.convert(read(value), UINT64), type)
    if isinstance(type, BufferPointer) and isinstance(value.type, Scalar | BufferPointer):
        if not (isinstance(value.type, Scalar) and value.type.is_integer):
            return context.error(value.at, f"cannot cast {spelt(value.type)} to {spelt(type)}")
        return nodes.convert(convert(context, value, UINT64), type)
    if isinstance(type, Enum):
        number = cast(context, value, type.scalar)
        return number if number.type is INVALID else nodes.convert(number, type)
    value = read(contents_of(context, value) if is_constant_buffer(value.type) else value)
    has, needs = count_leaves(value.type), count_leaves(type)
    are_matrices = isinstance(value.type, Matrix) and isinstance(type, Matrix)
    if (
        has is None
        or needs is None
        or are_matrices
        or (has < needs and not (has == 1 and isinstance(value.type, Numeric)))
    ):
        return context.error(value.at, f"cannot cast {spelt(value.type)} to {spelt(type)}")
    return _refilled(context, value, type)


def _refilled(context: Context, value: Expression, type: Type) -> Expression:
    steps = Steps(value.at)
    is_zero = isinstance(value, tree.Constant) and repr(value.value) in ("0", "0.0")
    if is_zero and not holds_objects(type) and all(isinstance(each, Numeric) for each in leaves_of(type)):
        return nodes.zero(value.at, type)
    if max(count_leaves(type) or 0, *map(count_numbers, (type, value.type))) > _MOST_FLATTENED:
        return context.error(value.at, f"this cast would copy more than {_MOST_FLATTENED:,} numbers one by one")
    found = list(leaves(steps, value))
    is_splat = len(found) == 1 and isinstance(value.type, Numeric)
    return steps.then(filled(context, steps, type, repeat(found[0]) if is_splat else iter(found)))


@remembered
def count_leaves(type: Type) -> int | None:
    """Its numbers and objects. None if it has no values, or no length."""
    if isinstance(type, Numeric | Object | BufferPointer):
        return type.components if isinstance(type, Numeric) else 1
    if isinstance(type, Array):
        count = count_leaves(type.item)
        return count * type.length if count is not None and isinstance(type.length, int) else None
    if not isinstance(type, Struct):
        return None
    counts = [len(_bit_fields(type, index)) or count_leaves(field.type) for index, field in enumerate(type.fields)]
    return None if None in counts else sum(filter(None, counts))


def _bit_fields(struct: Type, index: int) -> list[str]:
    fields = struct.bit_fields or {} if isinstance(struct, Class) else {}
    return [name for name, field in fields.items() if field.index == index]


def leaves(steps: Steps, value: Expression) -> Iterator[Expression]:
    """Each may be used many times."""
    return _leaves(steps.keep(value))


def _leaves(value: Expression) -> Iterator[Expression]:
    if isinstance(value.type, Scalar | Object | BufferPointer):
        yield value
        return
    for index in range(len(parts_of(value.type))):
        if names := _bit_fields(value.type, index):
            yield from (read(bit_field(value.at, value, name)) for name in names)
        else:
            yield from _leaves(part(value, index))


def filled(context: Context, steps: Steps, type: Type, source: Iterator[Expression]) -> Expression:
    """A value whose leaves are the next from the source, which has enough."""
    at = steps.at
    if isinstance(type, Scalar | Object | BufferPointer):
        leaf = next(source)
        if isinstance(type, Object) and isinstance(leaf, tree.Constant) and leaf.value == 0:
            return tree.Constant(at, type, tuple(0 for _ in type.fields))
        return (
            cast(context, leaf, type)
            if isinstance(type, Enum | BufferPointer)
            else converted(context, leaf, type, "to fill it")
        )
    parts = [
        _packed(context, steps, type, names, list(islice(source, len(names))))
        if (names := _bit_fields(type, index))
        else filled(context, steps, each, source)
        for index, each in enumerate(parts_of(type))
    ]
    if nodes.any_invalid(*parts):
        return nodes.invalid(at)
    return nodes.construct(at, type, parts) if parts else tree.Constant(at, type, ())


def _packed(context: Context, steps: Steps, struct: Type, names: list[str], values: Sequence[Expression]) -> Expression:
    assert isinstance(struct, Class) and struct.bit_fields
    at, type = steps.at, struct.fields[struct.bit_fields[names[0]].index].type
    assert isinstance(type, Scalar)
    word: Expression = constant(at, type, 0)
    for name, value in zip(names, values, strict=True):
        field = struct.bit_fields[name]
        bits = nodes.binary(
            at, type, "&", converted(context, value, type, "to fill it"), constant(at, type, (1 << field.width) - 1)
        )
        word = nodes.binary(at, type, "|", word, nodes.binary(at, type, "<<", bits, constant(at, type, field.offset)))
    return word


def common_type(operands: Sequence[Expression]) -> Numeric | None:
    """What the usual conversions bring numbers to. None if one is not a number, or if the shapes do not go together."""
    given = [each.type for each in operands if isinstance(each.type, Numeric)]
    if len(given) != len(operands):
        return None
    shapes = [each for each in given if each.components > 1] or [each for each in given if not isinstance(each, Scalar)]
    shape = min(shapes or given, key=lambda each: each.components)
    if matrices := [each for each in shapes if isinstance(each, Matrix)] if isinstance(shape, Matrix) else []:
        shape = Matrix(shape.scalar, min(each.columns for each in matrices), min(each.rows for each in matrices))
    type = shape.of(common_scalar(operands))
    return type if all(_shape_rank(each, type) is not None for each in given) else None


def common_scalar(operands: Sequence[Expression]) -> Scalar:
    typed, loose = list[Scalar](), list[Scalar]()
    for each in operands:
        if isinstance(each.type, Numeric):
            (loose if is_loose(each) and not is_wide(each) else typed).append(each.type.scalar)
    best = max(typed, key=_strength, default=BOOL)
    is_left_to_literals = best is BOOL or (FLOAT in loose and not best.is_float)
    return max(loose, key=_strength, default=best) if is_left_to_literals else best


def _strength(scalar: Scalar) -> tuple[bool, bool, int, bool]:
    return scalar is not BOOL, scalar.is_float, scalar.width, scalar.kind == "uint"


def as_vector(type: Numeric) -> Scalar | Vector:
    return type.scalar if type.components == 1 else Vector(type.scalar, type.components)
