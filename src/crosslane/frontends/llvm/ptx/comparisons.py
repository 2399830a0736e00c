"""Comparing and selecting."""

from __future__ import annotations

from crosslane.core.ir import OPERATIONS, Value
from crosslane.core.types import BOOL
from crosslane.dialects import arith
from crosslane.frontends.llvm.ptx.floats import flushed
from crosslane.frontends.llvm.ptx.instruction import Handler, Instruction, Kind

_ORDERS = ("lt", "le", "gt", "ge")
_FOR_UNSIGNED = {"eq": "eq", "ne": "ne", "lo": "ult", "ls": "ule", "hi": "ugt", "hs": "uge"} | {
    order: f"u{order}" for order in _ORDERS
}
_FOR_SIGNED = {"eq": "eq", "ne": "ne"} | {order: f"s{order}" for order in _ORDERS}
_FOR_FLOATS = {"num": "ord", "nan": "uno"} | {
    relation + suffix: (suffix or "o") + relation for relation in ("eq", "ne", *_ORDERS) for suffix in ("", "u")
}


def _compare(op: Instruction, kind: Kind, predicate: str, x: Value, y: Value) -> Value:
    if kind.elements > 1:
        raise op.unsupported()
    if not kind.is_float:
        return op.b.compare(predicate, x, y)
    if op.take("ftz"):
        x, y = flushed(op.b, x), flushed(op.b, y)
    return op.b(arith.FCompare, x, y, predicate=predicate)


def _predicates(kind: Kind) -> dict[str, str]:
    return _FOR_FLOATS if kind.is_float else _FOR_SIGNED if kind.signed else _FOR_UNSIGNED


def _test(op: Instruction, kind: Kind) -> list[Value]:
    """The outcome and its opposite, each combined with the last operand if there is one."""
    b, predicates, logic = op.b, _predicates(kind), op.take("and", "or", "xor")
    x, y, *other = op.sources(kind.type, kind.type, *[BOOL] * bool(logic))
    holds = _compare(op, kind, predicates[op.need(*predicates)], x, y)
    return [b(OPERATIONS[f"arith.{logic}"], value, *other) if logic else value for value in (holds, b.invert(holds))]


def _two_kinds(op: Instruction) -> list[Kind]:
    if len(op.kinds) != 2 or op.kinds[0].elements > 1:
        raise op.unsupported()
    return op.kinds


def _set_predicate(op: Instruction) -> None:
    op.give_with_predicate(*_test(op, op.kind))


def _set(op: Instruction) -> None:
    result, compared = _two_kinds(op)
    op.give(op.b.select(_test(op, compared)[0], op.b.constant(result.type, 1 if result.is_float else -1), 0))


def _select(op: Instruction) -> None:
    x, y, condition = op.sources(op.kind.type, op.kind.type, BOOL)
    op.give(op.b.select(condition, x, y))


def _select_by_sign(op: Instruction) -> None:
    result, tested = _two_kinds(op)
    x, y, value = op.sources(result.type, result.type, tested.type)
    op.give(op.b.select(_compare(op, tested, _predicates(tested)["ge"], value, op.b.like(value, 0)), x, y))


HANDLERS: dict[str, Handler] = {"setp": _set_predicate, "set": _set, "selp": _select, "slct": _select_by_sign}
