"""`mov`, `cvt` and `cvta`."""

from __future__ import annotations

from crosslane.core.ir import Value
from crosslane.core.types import F32, I32, I64, PTR, Type, integer
from crosslane.dialects import arith, math
from crosslane.frontends.llvm.ptx.floats import DIRECTIONS, flushed, result_rules
from crosslane.frontends.llvm.ptx.instruction import Handler, Instruction, Kind

_TO_WHOLE = {"rni": "even", "rzi": "zero", "rmi": "down", "rpi": "up"}


def _move(op: Instruction) -> None:
    op.give(*op.sources(op.kind.type if op.kind.elements == 1 else I32))


def _convert_address(op: Instruction) -> None:
    """An address is the same in every space, so it needs all its 64 bits."""
    op.take("to")
    op.need("global", "shared", "shared::cta", "local", "const")
    if op.kind.type is not I64:
        raise op.unsupported()
    op.give(*op.sources(PTR))


def _convert(op: Instruction) -> None:
    if len(op.kinds) != 2 or op.kinds[1].elements > 1:
        raise op.unsupported()
    b, (to, source) = op.b, op.kinds
    values, flushes = op.sources(*[source.type] * to.elements), op.take("ftz")
    if flushes and source.type is F32:
        values = [flushed(b, value) for value in values]
    if source.is_float and (not to.is_float or to.type is source.type) and (mode := op.take(*_TO_WHOLE)):
        if mode != "rzi" or to.is_float:
            values = [b(arith.Round, value, toward=_TO_WHOLE[mode]) for value in values]
    elif source.is_float and not to.is_float:
        raise op.malformed("needs a rounding mode")
    if not to.is_float:
        op.give(_to_integer(op, values[0], source, to), signed=to.signed)
        return
    finish = result_rules(op)
    toward = DIRECTIONS.get(op.take("rn", *(DIRECTIONS if to.type.width >= F32.width else ())))
    values = [finish(_to_float(op, value, source, to.type, toward)) for value in values]
    if flushes and to.type is F32:
        values = [flushed(b, value) for value in values]
    op.give(values[0] if to.elements == 1 else op.joined(values[::-1]))


def _to_integer(op: Instruction, value: Value, source: Kind, to: Kind) -> Value:
    b, saturates = op.b, op.take("sat")
    if source.is_float:
        return b(arith.FloatToInt, value, type=to.type, signed=to.signed)
    if saturates:
        (least, most), (source_least, source_most) = _range(to), _range(source)
        if least > source_least:
            value = b.binary(arith.SMax, value, least)
        if most < source_most:
            value = b.binary(arith.SMin if source.signed else arith.UMin, value, most)
    return b.resize(value, to.type, source.signed)


def _range(kind: Kind) -> tuple[int, int]:
    return kind.type.signed_range if kind.signed else (0, kind.type.mask)


def _to_float(op: Instruction, value: Value, source: Kind, to: Type, toward: str | None) -> Value:
    b = op.b
    if source.is_float:
        if toward and to.width < source.type.width:
            return b(math.Narrow, value, type=to, toward=toward)
        if to is not source.type and to.width == source.type.width:
            value = b(arith.FloatConvert, value, type=F32)
        return value if value.type is to else b(arith.FloatConvert, value, type=to)
    value = b.resize(value, integer(max(value.type.width, I32.width)), source.signed)
    if toward and value.type.width >= to.width:
        return b(math.FromInt, value, type=to, signed=source.signed, toward=toward)
    return b(arith.IntToFloat, value, type=to, signed=source.signed)


HANDLERS: dict[str, Handler] = {"mov": _move, "cvt": _convert, "cvta": _convert_address}
