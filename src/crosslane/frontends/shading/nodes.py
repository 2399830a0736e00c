"""Making expressions from operands that have been checked. What is constant is folded."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from typing import Any

from crosslane.frontends.shading import numbers, tree
from crosslane.frontends.shading.tokens import Token
from crosslane.frontends.shading.tree import Constant, Expression, WideConstant
from crosslane.frontends.shading.types import (
    BOOL,
    INVALID,
    ForeignShaped,
    Matrix,
    Numeric,
    Pointer,
    Scalar,
    Type,
    Vector,
    count_numbers,
    leaves_of,
    part_of,
    parts_of,
    unfixed_lengths,
    vector_of,
)

_MOST_ZEROS = 1024  # that are spelt out as a constant


def invalid(at: Token) -> Expression:
    return Expression(at, INVALID)


def any_invalid(*operands: Expression) -> bool:
    return any(operand.type is INVALID for operand in operands)


def name(variable: tree.Variable, at: Token | None = None) -> tree.Name:
    """At its declaration, unless told."""
    return tree.Name(at or variable.at, variable.type, variable)


def _constants(*operands: Expression) -> list[Any] | None:
    values = [operand.value for operand in operands if isinstance(operand, Constant)]
    return values if len(values) == len(operands) else None


def _folded(at: Token, type: Type, value: Any, *operands: Expression) -> Constant:
    """A numeric value need only have the right components. It is as wide as the widest operand."""
    is_wide = any(isinstance(operand, WideConstant) for operand in operands)
    if isinstance(type, Numeric):
        value = numbers.shaped(type, numbers.components(value), numbers.widely if is_wide else numbers.fitted)
    return (WideConstant if is_wide else Constant)(at, type, value)


def convert(operand: Expression, type: Type) -> Expression:
    if operand.type is type:
        return operand
    if address := _constant_address(operand):
        return convert(address, type) if isinstance(type, Scalar | Pointer) else tree.Convert(operand.at, type, operand)
    if isinstance(operand, Constant) and isinstance(type, Numeric) and isinstance(operand.type, Numeric):
        return _folded(operand.at, type, operand.value, operand)
    return tree.Convert(operand.at, type, operand)


def _constant_address(pointer: Expression) -> Constant | None:
    """So that `uint64_t(Block(0ul) + 1)`, the size of a block, is a constant."""
    match pointer:
        case tree.Convert(type=Pointer(), operand=Constant(type=Scalar()) as address):
            return address
    return None


def with_scalar(operand: Expression, scalar: Scalar) -> Expression:
    assert isinstance(operand.type, Numeric)
    return operand if operand.type.scalar is scalar else convert(operand, operand.type.of(scalar))


def construct(at: Token, type: Type, parts: Sequence[Expression]) -> Expression:
    """The components of a numeric type are converted here."""
    if isinstance(type, Numeric):
        parts = [with_scalar(part, type.scalar) for part in parts]
    if (values := _constants(*parts)) is None or isinstance(type, ForeignShaped):
        return tree.Construct(at, type, parts)
    if not isinstance(type, Numeric):
        return _folded(at, type, tuple(values), *parts)
    only = parts[0].type if len(parts) == 1 else None
    if isinstance(type, Matrix) and isinstance(only, Scalar | Matrix):
        given: Any
        given, diagonal = (values[0], 1) if isinstance(only, Matrix) else ((), values[0])
        components = (
            given[column][row] if column < len(given) and row < len(given[0]) else diagonal if row == column else 0
            for column in range(type.columns)
            for row in range(type.rows)
        )
        return _folded(at, type, tuple(components), *parts)
    return _folded(at, type, tuple(values * type.components if isinstance(only, Scalar) else values), *parts)


def zero(at: Token, type: Type) -> Expression:
    """Of a type that is made of numbers."""
    if (
        unfixed_lengths(type)
        or count_numbers(type) > _MOST_ZEROS
        or any(isinstance(leaf, ForeignShaped) for leaf in leaves_of(type))
    ):
        return tree.Zero(at, type)
    return Constant(at, type, _zeros(type))


def _zeros(type: Type) -> Any:
    return numbers.shaped(type, repeat(0)) if isinstance(type, Numeric) else tuple(map(_zeros, parts_of(type)))


def member(at: Token, whole: Expression, index: int) -> Expression:
    type = part_of(whole.type, index)
    if isinstance(whole, Constant):
        return _folded(whole.at, type, whole.value[index], whole)
    return tree.Member(at, type, whole, index)


def index(at: Token, whole: Expression, index: Expression) -> Expression:
    """A constant index is in range."""
    if isinstance(whole, Constant) and isinstance(index, Constant):
        return _folded(whole.at, part_of(whole.type), whole.value[index.value], whole)
    return tree.Index(at, part_of(whole.type), whole, index)


def swizzle(at: Token, whole: Expression, lanes: tuple[int, ...]) -> Expression:
    assert isinstance(whole.type, Scalar | Vector)
    type = vector_of(whole.type.scalar, len(lanes))
    if isinstance(whole, Constant):
        components = list(numbers.components(whole.value))
        return _folded(whole.at, type, tuple(components[lane] for lane in lanes), whole)
    return tree.Swizzle(at, type, whole, lanes)


def unary(at: Token, operator: str, operand: Expression) -> Expression:
    if isinstance(operand, Constant) and isinstance(type := operand.type, Numeric):
        return _folded(at, type, numbers.componentwise(type, numbers.UNARY[operator], operand.value), operand)
    return tree.Unary(at, operand.type, operator, operand)


def binary(at: Token, type: Numeric, operator: str, left: Expression, right: Expression) -> Expression:
    if (values := _constants(left, right)) is None:
        return tree.Binary(at, type, operator, left, right)
    if operator == "@":
        return _folded(at, type, numbers.product(*values), left, right)
    if type is BOOL and operator in ("==", "!="):
        are_equal = all(a == b for a, b in zip(*map(numbers.components, values), strict=True))
        return Constant(at, type, are_equal == (operator == "=="))
    return _folded(at, type, numbers.componentwise(type, numbers.BINARY[operator], *values), left, right)


def conditional(at: Token, condition: Expression, then: Expression, otherwise: Expression) -> Expression:
    if values := _constants(condition, then, otherwise):
        return _folded(at, then.type, values[1] if values[0] else values[2], then, otherwise)
    if isinstance(condition, Constant) and _constant_address(then) and _constant_address(otherwise):
        return then if condition.value else otherwise
    return tree.Conditional(at, then.type, condition, then, otherwise)


def logical(at: Token, operator: str, left: Expression, right: Expression) -> Expression:
    """`&&` or `||` of two bools, which evaluates `right` only if it must."""
    decided = Constant(at, BOOL, operator == "||")
    return conditional(at, left, *((decided, right) if decided.value else (right, decided)))


def intrinsic_call(
    at: Token,
    type: Type,
    intrinsic: tree.Intrinsic,
    parameters: Sequence[tree.Parameter],
    arguments: Sequence[Expression],
) -> Expression:
    if intrinsic.fold and _constants(*arguments) is not None:
        return _folded(at, type, intrinsic.fold(type, *arguments), *arguments)
    return tree.IntrinsicCall(at, type, intrinsic, parameters, arguments)
