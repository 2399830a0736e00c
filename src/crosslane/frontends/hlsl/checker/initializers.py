"""Constructors and initializer lists, whose values are flattened into their numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from crosslane.frontends.hlsl import syntax
from crosslane.frontends.hlsl.checker import expressions
from crosslane.frontends.hlsl.checker.context import Context
from crosslane.frontends.hlsl.checker.conversions import (
    cast,
    convert,
    converted,
    count_leaves,
    filled,
    is_spoilt,
    leaves,
)
from crosslane.frontends.hlsl.checker.places import read
from crosslane.frontends.hlsl.types import Class, spelt
from crosslane.frontends.shading import limits, nodes, tree, types
from crosslane.frontends.shading.reports import counted
from crosslane.frontends.shading.steps import Steps
from crosslane.frontends.shading.tokens import Token
from crosslane.frontends.shading.tree import Expression
from crosslane.frontends.shading.types import INVALID, Array, Numeric, Type


def construct(context: Context, at: Token, type: Type, arguments: Sequence[Expression]) -> Expression:
    if type is INVALID:
        return nodes.invalid(at)
    if len(arguments) == 1 and (
        not isinstance(type, Numeric) or type.components == 1 or count_leaves(arguments[0].type) == 1
    ):
        return cast(context, arguments[0], type)
    if not isinstance(type, Numeric):
        return context.error(at, f"{spelt(type)} has no constructor; use an initializer list")
    values = list(map(read, arguments))
    if not all(isinstance(each.type, types.Scalar | types.Vector) for each in values):
        return _flattened(context, at, type, values)
    if (count := sum(count_leaves(each.type) or 0 for each in values)) != type.components:
        return context.error(at, f"{spelt(type)} needs {counted(type.components, 'number')}, and is given {count}")
    return nodes.construct(
        at,
        type,
        [convert(context, each, each.type.of(type.scalar)) for each in values if isinstance(each.type, Numeric)],
    )


def _flattened(context: Context, at: Token, type: Type, values: Sequence[Expression]) -> Expression:
    if is_spoilt(type) or any(is_spoilt(each.type) for each in values):
        return nodes.invalid(at)
    if odd := next((each for each in values if count_leaves(each.type) is None), None):
        return context.error(odd.at, f"{spelt(odd.type)} cannot fill {spelt(type)}")
    given = sum(count_leaves(each.type) or 0 for each in values)
    if isinstance(type, Array) and type.length is None:
        type = Array(type.item, max(-(-given // (count_leaves(type.item) or 1)), 1))
    if (needed := count_leaves(type)) is None:
        return context.error(at, f"a list cannot fill {spelt(type)}")
    if given != needed:
        return context.error(at, f"{spelt(type)} needs {counted(needed, 'number')}, and is given {given}")
    is_table = all(isinstance(each, tree.Constant) and isinstance(each.type, Numeric) for each in values)
    most = limits.MAX_VALUE_NUMBERS if is_table else limits.MAX_PARTS
    if max(given, types.count_numbers(type)) > most:
        return context.error(at, f"this list has more than {most:,} numbers")
    is_plain = isinstance(type, Array) or (isinstance(type, Class) and not type.bit_fields)
    if is_plain and values and [each.type for each in values] == types.parts_of(type):
        return nodes.construct(at, type, values)
    steps = Steps(at)
    return steps.then(filled(context, steps, type, iter([leaf for each in values for leaf in leaves(steps, each)])))


def _listed(context: Context, node: syntax.Expression) -> Iterator[Expression]:
    """Inner braces mean nothing."""
    if isinstance(node, syntax.Braces):
        for item in node.items:
            yield from _listed(context, item)
    else:
        yield expressions.check_value(context, node)


def check_initializer(context: Context, node: syntax.Expression, type: Type) -> Expression:
    """Its type is `type`, with the length that that leaves open."""
    if isinstance(node, syntax.Braces):
        values = list(_listed(context, node))
        return nodes.invalid(node.at) if type is INVALID else _flattened(context, node.at, type, values)
    value = expressions.check_expression(context, node)
    if isinstance(type, Array) and type.length is None and isinstance(value.type, Array):
        type = Array(type.item, value.type.length)
    return converted(context, value, type, "to initialize it")
