"""Logic, shifts and bit fields. The IR's shifts clamp as PTX's do, so an oversized amount needs no care."""

from __future__ import annotations

from functools import partial

from crosslane.core.ir import OPERATIONS, Operation, Value
from crosslane.core.types import I8, I32, I64
from crosslane.dialects import arith
from crosslane.dialects.builder import Builder
from crosslane.frontends.llvm.ptx.instruction import Handler, Instruction


def _logic(op: Instruction) -> None:
    op.give(op.b(OPERATIONS[f"arith.{op.opcode}"], *op.sources(op.kind.type, op.kind.type)))


def _invert(op: Instruction) -> None:
    b, (value,) = op.b, op.sources(op.kind.type)
    op.give(b.invert(value) if op.opcode == "not" else b.resize(b.compare("eq", value, 0), value.type))


def _unary(kind: type[Operation], op: Instruction) -> None:
    result = op.b(kind, *op.sources(op.kind.type))
    op.give(result if kind is arith.BitReverse else op.b.resize(result, I32))


def _find_highest(op: Instruction) -> None:
    b, (value,), top = op.b, op.sources(op.kind.type), op.kind.type.width - 1
    if op.kind.signed:
        value = b(arith.Xor, value, b.binary(arith.AShr, value, top))
    zeros = b.resize(b(arith.LeadingZeros, value), I32)
    found = zeros if op.take("shiftamt") else b.binary(arith.Xor, zeros, top)
    op.give(b.select(b.compare("ne", value, 0), found, -1))


def _shift(op: Instruction) -> None:
    b, (value, amount) = op.b, op.sources(op.kind.type, I32)
    if value.type.width < I32.width:
        amount = b.binary(arith.UMin, amount, value.type.width)
    kind = arith.Shl if op.opcode == "shl" else arith.AShr if op.kind.signed else arith.LShr
    op.give(b(kind, value, b.resize(amount, value.type)))


def _funnel_shift(op: Instruction) -> None:
    b, (low, high, amount) = op.b, op.sources(I32, I32, I32)
    clamps = op.need("clamp", "wrap") == "clamp"
    near = b.binary(arith.UMin, amount, 32) if clamps else b.binary(arith.And, amount, 31)
    far = b(arith.Sub, b.constant(I32, 32), near)
    up, down = (near, far) if op.need("l", "r") == "l" else (far, near)
    op.give(b(arith.Or, b(arith.Shl, high, up), b(arith.LShr, low, down)))


def _field(op: Instruction, start: Value, length: Value) -> tuple[Value, Value, Value]:
    """Its start and length, which count modulo 256, and a mask of that length."""
    b, type = op.b, op.kind.type
    start, length = (b.resize(b.binary(arith.And, value, 255), type) for value in (start, length))
    return start, length, b.invert(b(arith.Shl, b.constant(type, -1), length))


def _extract(op: Instruction) -> None:
    b, (value, *place) = op.b, op.sources(op.kind.type, I32, I32)
    start, length, mask = _field(op, *place)
    field = b(arith.And, b(arith.AShr if op.kind.signed else arith.LShr, value, start), mask)
    if op.kind.signed:
        sign = b(arith.Shl, b.like(value, 1), b.binary(arith.Sub, length, 1))
        field = b(arith.Sub, b(arith.Xor, field, sign), sign)
    op.give(field)


def _insert(op: Instruction) -> None:
    b, (field, base, *place) = op.b, op.sources(op.kind.type, op.kind.type, I32, I32)
    start, _, mask = _field(op, *place)
    op.give(_choose_bits(b, b(arith.Shl, mask, start), b(arith.Shl, field, start), base))


def _choose_bits(b: Builder, mask: Value, where_set: Value, where_clear: Value) -> Value:
    return b(arith.Xor, where_clear, b(arith.And, mask, b(arith.Xor, where_set, where_clear)))


def _permute(op: Instruction) -> None:
    b, (low, high, control) = op.b, op.sources(I32, I32, I32)

    def byte(selector: Value) -> Value:
        word = b.select(b.compare("ne", b.binary(arith.And, selector, 4), 0), high, low)
        chosen = b.resize(b(arith.LShr, word, b.binary(arith.Shl, b.binary(arith.And, selector, 3), 3)), I8)
        return b.select(b.compare("ne", b.binary(arith.And, selector, 8), 0), b.binary(arith.AShr, chosen, 7), chosen)

    op.give(op.joined(byte(b.binary(arith.LShr, control, 4 * index)) for index in range(4)))


def _look_up(op: Instruction) -> None:
    b, (*inputs, table) = op.b, op.sources(I32, I32, I32, I64)
    if table.constant is None:
        raise op.malformed("needs a constant table")

    def function(bits: int, inputs: list[Value]) -> Value:
        """The first input chooses the half of the table."""
        if not inputs:
            return b.constant(I32, -bits)
        half = 1 << (len(inputs) - 1)
        ones = (1 << half) - 1
        upper, lower = bits >> half, bits & ones
        where_clear = function(lower, inputs[1:])
        if upper == lower:
            return where_clear
        return b(arith.Xor, where_clear, b(arith.And, inputs[0], function(upper ^ lower, inputs[1:])))

    op.give(function(table.constant & 255, inputs))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("and", "or", "xor"), _logic),
    **dict.fromkeys(("not", "cnot"), _invert),
    **dict.fromkeys(("shl", "shr"), _shift),
    "popc": partial(_unary, arith.PopCount),
    "clz": partial(_unary, arith.LeadingZeros),
    "brev": partial(_unary, arith.BitReverse),
    "bfind": _find_highest,
    "shf": _funnel_shift,
    "bfe": _extract,
    "bfi": _insert,
    "prmt": _permute,
    "lop3": _look_up,
}
