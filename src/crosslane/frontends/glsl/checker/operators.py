"""Operators, on operands that have been checked and are not `INVALID`."""

from __future__ import annotations

from crosslane.frontends.glsl.checker import places
from crosslane.frontends.glsl.checker.context import Context
from crosslane.frontends.glsl.checker.conversions import common_scalar, converted, is_only_stored, rank, scalar_rank
from crosslane.frontends.glsl.type_names import spelt
from crosslane.frontends.shading import nodes, tree, types
from crosslane.frontends.shading.layouts import extent_of, round_up
from crosslane.frontends.shading.numbers import fitted
from crosslane.frontends.shading.places import as_value
from crosslane.frontends.shading.tokens import Token
from crosslane.frontends.shading.tree import Constant, Expression
from crosslane.frontends.shading.types import (
    BOOL,
    INT64,
    INVALID,
    UINT64,
    CooperativeMatrix,
    ForeignVector,
    Matrix,
    Numeric,
    Pointer,
    Scalar,
    Type,
    Vector,
)

_OF_INTEGERS = ("%", "&", "|", "^")
_ORDERS = {"<": "lessThan", "<=": "lessThanEqual", ">": "greaterThan", ">=": "greaterThanEqual"}


def _is_number(type: Type) -> bool:
    return isinstance(type, Numeric) and type.scalar not in (BOOL, *types.SMALL_FLOATS)


def _is_integer(type: Type) -> bool:
    return isinstance(type, Scalar | Vector | ForeignVector) and type.scalar.is_integer


def _is_bool_vector(type: Type) -> bool:
    return isinstance(type, Vector) and type.scalar is BOOL


def condition(context: Context, value: Expression) -> Expression:
    if value.type in (BOOL, INVALID):
        return value
    hint = "; did you mean '=='?" if value.at.kind == "=" else "; use 'all' or 'any'" * _is_bool_vector(value.type)
    return context.error(value.at, f"a condition must be one 'bool', not {spelt(value.type)}{hint}")


def unary(context: Context, at: Token, operand: Expression) -> Expression:
    type, operator = operand.type, at.text
    if not (type is BOOL if operator == "!" else _is_integer(type) if operator == "~" else _is_number(type)):
        hint = "; use 'not'" if operator == "!" and _is_bool_vector(type) else ""
        return context.error(at, f"'{operator}' cannot take {spelt(type)}{hint}")
    if not places.can_compute(context, at, type):
        return nodes.invalid(at)
    return nodes.unary(at, operator, operand) if operator != "+" else as_value(at, operand)


def binary(context: Context, at: Token, operator: str, left: Expression, right: Expression) -> Expression:
    if not all(places.can_compute(context, at, each.type) for each in (left, right)):
        return nodes.invalid(at)
    if result := _binary(context, at, operator, left, right):
        return result
    return _cannot_take(context, at, operator, left.type, right.type)


def _cannot_take(context: Context, at: Token, operator: str, left: Type, right: Type) -> Expression:
    others = {}
    if left is right is BOOL:
        others = {"&": "&&", "|": "||", "^": "^^"}
    elif isinstance(left, Scalar | Vector):
        others = (_ORDERS if isinstance(left, Vector) else {}) | (
            {"%": "mod", "^": "pow"} if left.scalar.is_float else {}
        )
    hint = f"; use '{others[operator]}'" if operator in others else ""
    return context.error(at, f"'{at.text}' cannot take {spelt(left)} and {spelt(right)}{hint}")


def _binary(context: Context, at: Token, operator: str, left: Expression, right: Expression) -> Expression | None:
    a, b = left.type, right.type
    if operator in ("&&", "||", "^^"):
        if a is not BOOL or b is not BOOL:
            return None
        return (
            nodes.binary(at, BOOL, "^", left, right) if operator == "^^" else nodes.logical(at, operator, left, right)
        )
    if operator in ("==", "!="):
        both = alike(context, left, right)
        return nodes.binary(at, BOOL, operator, *both) if both and _is_comparable(both[0].type) else None
    if isinstance(a, Pointer) or isinstance(b, Pointer):
        return _of_pointers(context, at, operator, left, right)
    if not (isinstance(a, Numeric) and isinstance(b, Numeric) and _is_number(a) and _is_number(b)):
        return None
    if operator in ("<<", ">>"):
        fits = _is_integer(a) and _is_integer(b) and (b is b.scalar or b.of(a.scalar) is a)
        return nodes.binary(at, a, operator, left, right) if fits else None
    is_cooperative = isinstance(a, CooperativeMatrix) or isinstance(b, CooperativeMatrix)
    if is_cooperative:
        return _of_cooperative(context, at, operator, left, right)
    if not (scalar := common_scalar(context.language, a.scalar, b.scalar)):
        return None
    left, right, a, b = nodes.with_scalar(left, scalar), nodes.with_scalar(right, scalar), a.of(scalar), b.of(scalar)
    if operator in _ORDERS:
        return nodes.binary(at, BOOL, operator, left, right) if a is b is scalar else None
    is_foreign = isinstance(a, ForeignVector) or isinstance(b, ForeignVector)
    if operator == "*" and scalar not in (a, b) and not is_foreign and (isinstance(a, Matrix) or isinstance(b, Matrix)):
        return nodes.binary(at, product, "@", left, right) if (product := _product(a, b)) else None
    if (a is not b and scalar not in (a, b)) or (operator in _OF_INTEGERS and not scalar.is_integer):
        return None
    return nodes.binary(at, b if a is scalar else a, "mod" if operator == "%" else operator, left, right)


def _is_comparable(type: Type) -> bool:
    """An array of a specialized length is not, nor is a cooperative vector."""
    leaves = types.leaves_of(type)
    if any(isinstance(each, ForeignVector) and each.is_cooperative for each in leaves):
        return False
    return not types.unfixed_lengths(type) and all(
        isinstance(each, Scalar | Vector | ForeignVector | Matrix) and each.scalar not in types.SMALL_FLOATS
        for each in leaves
    )


def alike(context: Context, left: Expression, right: Expression) -> tuple[Expression, Expression] | None:
    """The two, with one converted to the other's type."""
    for type in (right.type, left.type):
        if all(rank(context.language, each.type, type) is not None for each in (left, right)):
            return nodes.convert(left, type), nodes.convert(right, type)
    return None


def _product(a: Numeric, b: Numeric) -> Numeric | None:
    if isinstance(a, Matrix) and isinstance(b, Matrix):
        return Matrix(a.scalar, b.columns, a.rows) if a.columns == b.rows else None
    if isinstance(a, Matrix):
        return a.column if a.columns == b.components else None
    return Vector(a.scalar, b.columns) if isinstance(b, Matrix) and a.components == b.rows else None


def _of_cooperative(
    context: Context, at: Token, operator: str, left: Expression, right: Expression
) -> Expression | None:
    type = left.type if isinstance(left.type, CooperativeMatrix) else right.type
    assert isinstance(type, CooperativeMatrix)
    if left.type is right.type:
        return tree.Binary(at, type, operator, left, right) if operator in ("+", "-", "*", "/") else None
    factor, matrix = (right, left) if left.type is type else (left, right)
    if operator != "*" or rank(context.language, factor.type, type.scalar) is None:
        return None
    return tree.Binary(at, type, operator, matrix, nodes.convert(factor, type.scalar))


def _of_pointers(context: Context, at: Token, operator: str, left: Expression, right: Expression) -> Expression | None:
    """A step is the block's size, rounded up to its alignment."""
    pointer, other = (left, right) if isinstance(left.type, Pointer) else (right, left)
    type = pointer.type
    assert isinstance(type, Pointer)
    is_step = isinstance(other.type, Scalar) and other.type.is_integer and (operator == "+" or pointer is left)
    if operator not in ("+", "-") or not (is_step or (operator == "-" and other.type is type)) or not type.layout:
        return None
    if not context.language.require(at, "arithmetic on a buffer reference", "EXT_buffer_reference2"):
        return nodes.invalid(at)
    if any(isinstance(field.type, types.Array) and field.type.length is None for field in type.block.fields):
        return context.error(at, f"{spelt(type)} ends in an array with no size, so it has no size to step by")
    size = Constant(at, INT64, round_up(extent_of(type.block, type.layout).size, type.alignment))
    addresses = [
        nodes.convert(nodes.convert(each, UINT64), INT64) if each.type is type else None for each in (left, right)
    ]
    if addresses[0] and addresses[1]:
        return nodes.binary(at, INT64, "/", nodes.binary(at, INT64, "-", addresses[0], addresses[1]), size)
    distance = nodes.binary(at, INT64, "*", nodes.convert(other, INT64), size)
    return nodes.convert(nodes.binary(at, INT64, operator, *(each or distance for each in addresses)), type)


def assign(context: Context, at: Token, target: Expression, value: Expression) -> Expression:
    """`=`, or an operator and `=`."""
    if not places.is_writable(context, target):
        return nodes.invalid(at)
    if at.text != "=":
        given, value = value.type, _updated(context, at, _old(context, target), value)
        if value.type not in (target.type, INVALID):
            return _cannot_take(context, at, "", target.type, given)
    value = converted(context, value, target.type, "to assign it")
    return tree.Assign(at, value.type, target, value)


def _updated(context: Context, at: Token, old: Expression, value: Expression) -> Expression:
    """As in glslc, `+=` and its like take types that are only stored. Those are computed with in 32 bits."""
    language, operator, a, b = context.language, at.text[:-1], old.type, value.type
    if (
        operator in ("+", "-", "*", "/", "%")
        and isinstance(a, Scalar | Vector)
        and isinstance(b, Scalar | Vector)
        and any(is_only_stored(language, each.scalar) for each in (a, b))
        and scalar_rank(language, b.scalar, a.scalar) is not None
    ):
        wide = types.widened(a).scalar
        value = nodes.with_scalar(nodes.with_scalar(value, a.scalar), wide)
        result = binary(context, at, operator, nodes.with_scalar(old, wide), value)
        return result if result.type is INVALID else nodes.with_scalar(result, a.scalar)
    return binary(context, at, operator, old, value)


def _old(context: Context, target: Expression) -> Expression:
    places.readable(context, target, overlooks_writeonly=True)
    return tree.Old(target.at, target.type)


def step(context: Context, at: Token, target: Expression, gives_old: bool) -> Expression:
    """`++` or `--`."""
    type = target.type
    if not isinstance(type, Scalar | Vector | ForeignVector | Matrix) or not _is_number(type):
        return context.error(at, f"'{at.text}' cannot take {spelt(type)}")
    if not places.is_writable(context, target):
        return nodes.invalid(at)
    value = binary(context, at, at.text[0], _old(context, target), Constant(at, type.scalar, fitted(type.scalar, 1)))
    return tree.Assign(at, value.type, target, value, gives_old)


def choice(context: Context, at: Token, test: Expression, then: Expression, otherwise: Expression) -> Expression:
    if (test := condition(context, test)).type is INVALID:
        return test
    if not (both := alike(context, then, otherwise)):
        return context.error(
            at, f"the arms of '?:' must have one type, not {spelt(then.type)} and {spelt(otherwise.type)}"
        )
    if isinstance(types.innermost(then.type), types.Opaque) or then.type is types.TEXT:
        return context.error(at, f"'?:' cannot choose between values of type {spelt(then.type)}")
    return nodes.conditional(at, test, *both)
