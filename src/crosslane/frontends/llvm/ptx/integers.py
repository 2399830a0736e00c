"""Integer arithmetic, with and without the carry flag."""

from __future__ import annotations

from functools import partial

from crosslane.core.ir import Operation, Value
from crosslane.core.types import BOOL, I32, I64, integer
from crosslane.dialects import arith
from crosslane.frontends.llvm.ptx.carry import carry_flag
from crosslane.frontends.llvm.ptx.instruction import Handler, Instruction


def _binary(if_signed: type[Operation], if_unsigned: type[Operation], op: Instruction) -> None:
    op.give(op.b(if_signed if op.kind.signed else if_unsigned, *op.sources(op.kind.type, op.kind.type)))


def _negate(op: Instruction) -> None:
    (value,) = op.sources(op.kind.type)
    negated = op.b(arith.Sub, op.b.like(value, 0), value)
    op.give(op.b(arith.SMax, value, negated) if op.opcode == "abs" else negated)


def _add(op: Instruction) -> None:
    _give_sum(op, arith.Add if op.opcode.startswith("add") else arith.Sub, *op.sources(op.kind.type, op.kind.type))


def _give_sum(op: Instruction, kind: type[Operation], x: Value, y: Value) -> None:
    b = op.b
    if x.type is I32 and op.kind.signed and op.take("sat"):
        exact, (least, most) = b(kind, b.resize(x, I64, True), b.resize(y, I64, True)), I32.signed_range
        op.give(b.resize(b.binary(arith.SMin, b.binary(arith.SMax, exact, least), most), I32))
        return
    wraps = "ult" if kind is arith.Add else "ugt"

    def as_flag(bit: Value) -> Value:
        """To or from the flag, which holds the opposite of a borrow. That shows where `addc` follows `sub.cc`."""
        return bit if kind is arith.Add else b.invert(bit)

    total = b(kind, x, y)
    carry = b.compare(wraps, total, x)
    if op.opcode.endswith("c"):
        partial_total, total = total, b(kind, total, b.resize(as_flag(b.load(carry_flag(op.frame), BOOL)), x.type))
        carry = b(arith.Or, carry, b.compare(wraps, total, partial_total))
    if op.take("cc"):
        b.store(carry_flag(op.frame), as_flag(carry))
    op.give(total)


def _multiply(op: Instruction) -> None:
    b, type, signed = op.b, op.kind.type, op.kind.signed
    part, wide, adds = op.need("lo", "hi", "wide"), integer(2 * type.width), op.opcode.startswith("mad")
    x, y, *addend = op.sources(type, type, *[wide if part == "wide" else type] * adds)
    is_short = op.opcode.endswith("24")
    if is_short:
        x, y = (b.binary(arith.AShr if signed else arith.LShr, b.binary(arith.Shl, value, 8), 8) for value in (x, y))
    if part != "lo":
        x, y = b.resize(x, wide, signed), b.resize(y, wide, signed)
    product = b(arith.Mul, x, y)
    if part == "hi":
        product = b.resize(b.binary(arith.LShr, product, 16 if is_short else type.width), type)
    if adds:
        _give_sum(op, arith.Add, product, *addend)
    else:
        op.give(product)


def _add_distance(op: Instruction) -> None:
    b, (x, y, addend) = op.b, op.sources(*[op.kind.type] * 3)
    greater, lesser = (arith.SMax, arith.SMin) if op.kind.signed else (arith.UMax, arith.UMin)
    op.give(b(arith.Add, addend, b(arith.Sub, b(greater, x, y), b(lesser, x, y))))


def _dot_product(op: Instruction) -> None:
    if len(op.kinds) != 2:
        raise op.unsupported()
    b, (x, y, total) = op.b, op.sources(I32, I32, I32)
    count, first = (4, 0) if op.opcode == "dp4a" else (2, 2 * (op.need("lo", "hi") == "hi"))
    for pair in zip(op.pieces(x, count), op.pieces(y, 4)[first:], strict=False):
        factors = [b.resize(piece, I32, kind.signed) for piece, kind in zip(pair, op.kinds, strict=True)]
        total = b(arith.Add, total, b(arith.Mul, *factors))
    op.give(total)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("add", "addc", "sub", "subc"), _add),
    **dict.fromkeys(("mul", "mul24", "mad", "mad24", "madc"), _multiply),
    **dict.fromkeys(("neg", "abs"), _negate),
    **dict.fromkeys(("dp4a", "dp2a"), _dot_product),
    "sad": _add_distance,
    "div": partial(_binary, arith.SDiv, arith.UDiv),
    "rem": partial(_binary, arith.SRem, arith.URem),
    "min": partial(_binary, arith.SMin, arith.UMin),
    "max": partial(_binary, arith.SMax, arith.UMax),
}
