"""The instructions that compute values. Each reader starts after the opcode, and gives the leaves of the result."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from crosslane.core.ir import Operation, Value
from crosslane.core.types import BOOL, F32, I64, PTR, Type, integer
from crosslane.dialects import arith, math
from crosslane.dialects.builder import Builder
from crosslane.frontends.llvm.cursor import Cursor
from crosslane.frontends.llvm.frame import Frame, Values
from crosslane.frontends.llvm.refusals import Unsupported
from crosslane.frontends.llvm.types import SHORT_POINTER, LlvmType

Reader = Callable[[Frame, Cursor], Values]

_BINARY: dict[str, type[Operation]] = {
    kind.name.removeprefix("arith."): kind
    for kind in (
        *(arith.Add, arith.Sub, arith.Mul, arith.SDiv, arith.UDiv, arith.SRem, arith.URem),
        *(arith.And, arith.Or, arith.Xor, arith.Shl, arith.LShr, arith.AShr),
        *(arith.FAdd, arith.FSub, arith.FMul, arith.FDiv),
    )
}


def _pair(frame: Frame, cursor: Cursor) -> zip[tuple[Value, Value]]:
    type = cursor.type()
    left = frame.operand(cursor, type)
    cursor.expect(",")
    return zip(left, frame.operand(cursor, type), strict=True)


def _binary(kind: type[Operation], frame: Frame, cursor: Cursor) -> Values:
    flags = cursor.flags()
    attributes: dict[str, Any] = {flag: True for flag in ("nsw", "contract") if flag in flags and flag in kind.declared}
    if "fast" in flags and "contract" in kind.declared:
        attributes["contract"] = True
    if frame.program.fast_math and "approximate" in kind.declared:
        attributes["approximate"] = True
    builder = frame.builder
    return [
        builder.insert(kind(pair, (pair[0].type,), attributes, builder.location)).result
        for pair in _pair(frame, cursor)
    ]


def math_function(frame: Frame, kind: type[Operation], *operands: Value) -> Value:
    """The 16-bit formats compute in `f32`."""
    builder, type = frame.builder, operands[0].type
    if type.width >= 32:
        return frame.compute(kind, *operands)
    wide = [builder(arith.FloatConvert, value, type=F32) if value.type is type else value for value in operands]
    return builder(arith.FloatConvert, frame.compute(kind, *wide), type=type)


def _float_remainder(frame: Frame, cursor: Cursor) -> Values:
    cursor.flags()
    return [math_function(frame, math.Fmod, a, b) for a, b in _pair(frame, cursor)]


def _negate(frame: Frame, cursor: Cursor) -> Values:
    cursor.flags()
    return [frame.builder(arith.FNeg, value) for value in frame.typed(cursor)]


def as_integer(builder: Builder, value: Value) -> Value:
    return builder.bitcast(value, integer(value.type.width))


def _compare_integers(frame: Frame, cursor: Cursor) -> Values:
    builder, predicate = frame.builder, cursor.flags()[-1]
    return [builder.compare(predicate, as_integer(builder, a), as_integer(builder, b)) for a, b in _pair(frame, cursor)]


def _compare_floats(frame: Frame, cursor: Cursor) -> Values:
    predicate = cursor.flags()[-1]
    if predicate in ("true", "false"):
        return [frame.constant(BOOL, int(predicate == "true")) for _ in _pair(frame, cursor)]
    return [frame.builder(arith.FCompare, a, b, type=BOOL, predicate=predicate) for a, b in _pair(frame, cursor)]


def _select(frame: Frame, cursor: Cursor) -> Values:
    cursor.flags()
    conditions = frame.typed(cursor)
    cursor.expect(",")
    chosen = frame.typed(cursor)
    cursor.expect(",")
    if len(conditions) == 1:
        conditions = [*conditions] * len(chosen)
    return [frame.builder.select(*lane) for lane in zip(conditions, chosen, frame.typed(cursor), strict=True)]


def _conversion_operands(frame: Frame, cursor: Cursor) -> tuple[Values, tuple[Type, ...]]:
    cursor.flags()
    values = frame.typed(cursor)
    cursor.expect("to")
    return values, cursor.type().scalars


def _convert(kind: type[Operation], attributes: dict[str, Any], frame: Frame, cursor: Cursor) -> Values:
    builder = frame.builder
    lanes = zip(*_conversion_operands(frame, cursor), strict=True)
    return [builder.insert(kind((value,), (type,), attributes, builder.location)).result for value, type in lanes]


def _pointer_to_integer(frame: Frame, cursor: Cursor) -> Values:
    lanes = zip(*_conversion_operands(frame, cursor), strict=True)
    return [frame.builder.resize(frame.builder.bitcast(value, I64), type) for value, type in lanes]


def _integer_to_pointer(frame: Frame, cursor: Cursor) -> Values:
    values = frame.typed(cursor)
    cursor.expect("to")
    if cursor.type() is SHORT_POINTER:
        raise Unsupported("making a 32-bit pointer of an integer")
    return [frame.builder.bitcast(frame.builder.resize(value, I64), PTR) for value in values]


def _bitcast(frame: Frame, cursor: Cursor) -> Values:
    builder = frame.builder
    values, types = _conversion_operands(frame, cursor)
    width, new_width = values[0].type.width, types[0].width
    if width * len(values) != new_width * len(types):
        raise ValueError("a bitcast must keep the number of bits")
    if width == new_width:
        return [builder.bitcast(value, type) for value, type in zip(values, types, strict=True)]
    results = []
    for index, type in enumerate(types):
        start, bits = index * new_width, frame.constant(integer(new_width), 0)
        for lane in range(start // width, (start + new_width - 1) // width + 1):
            piece, shift = as_integer(builder, values[lane]), lane * width - start
            piece = builder.resize(builder.binary(arith.LShr, piece, max(-shift, 0)), bits.type)
            bits = builder(arith.Or, bits, builder.binary(arith.Shl, piece, max(shift, 0)))
        results.append(builder.bitcast(bits, type))
    return results


def _freeze(frame: Frame, cursor: Cursor) -> Values:
    return frame.typed(cursor)


def _member_leaves(cursor: Cursor, type: LlvmType) -> slice:
    start = 0
    while cursor.accept(","):
        index = int(cursor.take())
        start, type = start + type.first_leaf(index), type.member(index)[1]
    return slice(start, start + type.leaf_count)


def _extract_value(frame: Frame, cursor: Cursor) -> Values:
    type = cursor.type()
    values = frame.values[cursor.take()] if cursor.peek().startswith("%") else frame.operand(cursor, type)
    return values[_member_leaves(cursor, type)]


def _insert_value(frame: Frame, cursor: Cursor) -> Values:
    type = cursor.type()
    values = list(frame.operand(cursor, type))
    cursor.expect(",")
    member = frame.typed(cursor)
    values[_member_leaves(cursor, type)] = member
    return values


def _extract_element(frame: Frame, cursor: Cursor) -> Values:
    lanes = frame.typed(cursor)
    cursor.expect(",")
    index = frame.typed_scalar(cursor)
    if index.constant is not None:
        return (lanes[index.constant % len(lanes)],)
    chosen = lanes[0]
    for number, lane in enumerate(lanes[1:], 1):
        chosen = frame.builder.select(frame.builder.compare("eq", index, number), lane, chosen)
    return (chosen,)


def _insert_element(frame: Frame, cursor: Cursor) -> Values:
    builder, lanes = frame.builder, frame.typed(cursor)
    cursor.expect(",")
    value = frame.typed_scalar(cursor)
    cursor.expect(",")
    index = frame.typed_scalar(cursor)
    if index.constant is not None:
        return [value if number == index.constant else lane for number, lane in enumerate(lanes)]
    return [builder.select(builder.compare("eq", index, number), value, lane) for number, lane in enumerate(lanes)]


def _shuffle_vector(frame: Frame, cursor: Cursor) -> Values:
    lanes = [*frame.typed(cursor)]
    cursor.expect(",")
    lanes += frame.typed(cursor)
    cursor.expect(",")
    return [lanes[index.constant or 0] for index in frame.typed(cursor)]


VALUE_READERS: dict[str, Reader] = {opcode: partial(_binary, kind) for opcode, kind in _BINARY.items()} | {
    "frem": _float_remainder,
    "fneg": _negate,
    "icmp": _compare_integers,
    "fcmp": _compare_floats,
    "select": _select,
    "freeze": _freeze,
    "trunc": partial(_convert, arith.Truncate, {}),
    "zext": partial(_convert, arith.ZeroExtend, {}),
    "sext": partial(_convert, arith.SignExtend, {}),
    "fptrunc": partial(_convert, arith.FloatConvert, {}),
    "fpext": partial(_convert, arith.FloatConvert, {}),
    "uitofp": partial(_convert, arith.IntToFloat, {}),
    "sitofp": partial(_convert, arith.IntToFloat, {"signed": True}),
    "fptoui": partial(_convert, arith.FloatToInt, {}),
    "fptosi": partial(_convert, arith.FloatToInt, {"signed": True}),
    "ptrtoint": _pointer_to_integer,
    "ptrtoaddr": _pointer_to_integer,
    "inttoptr": _integer_to_pointer,
    "bitcast": _bitcast,
    "addrspacecast": _bitcast,
    "extractvalue": _extract_value,
    "insertvalue": _insert_value,
    "extractelement": _extract_element,
    "insertelement": _insert_element,
    "shufflevector": _shuffle_vector,
}
