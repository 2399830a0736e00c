"""The canonical form of `memory.offset`: one operation from the root, with every constant drawn out of its indices."""

from __future__ import annotations

from crosslane.analysis.ranges import Ranges
from crosslane.core.ir import Operation, Value
from crosslane.core.types import BLOCK_SPACES, I32, I64, Space, space_of
from crosslane.dialects import arith, memory
from crosslane.dialects.builder import Builder

_MAX_TERMS = 8  # else each step of a long walk `p += n` would repeat all the steps before it
_EXTENSIONS = arith.SignExtend | arith.ZeroExtend
_LINEAR = arith.Add | arith.Mul


def canonical_offset(op: memory.Offset, ranges: Ranges) -> Value | None:
    """A simpler value for the same address, or None if there is none."""
    base, terms, constant = original = op.operands[0], op.terms, op.constant
    if isinstance(base.op, memory.Cast) and space_of(base.type) is Space.GENERIC:
        b = Builder.before(op)
        return b(memory.Cast, b.offset(base.op.operands[0], *terms, constant=constant), type=base.type)
    inner = base.op
    if isinstance(inner, memory.Offset) and (not terms or len({*inner.operands[1:], *op.operands[1:]}) <= _MAX_TERMS):
        base, terms, constant = inner.operands[0], inner.terms + terms, constant + inner.constant
    strides: dict[Value, int] = {}
    for index, stride in terms:
        if index.type is I64 and space_of(base.type) in BLOCK_SPACES:
            index = Builder.before(op).resize(index, I32)
        index, stride, moved = _peel(op, index, stride, ranges)
        constant += moved
        strides[index] = strides.get(index, 0) + stride
    terms = [(index, I64.signed(stride & I64.mask)) for index, stride in strides.items() if stride & I64.mask]
    if (base, terms, constant) == original and (terms or constant):
        return None
    return Builder.before(op).offset(base, *terms, constant=I64.signed(constant & I64.mask))


def _peel(user: memory.Offset, index: Value, stride: int, ranges: Ranges) -> tuple[Value, int, int]:
    """A simpler index and stride, and the bytes that they leave out."""
    moved = 0
    while index.constant is None:
        op = index.op
        extends = isinstance(op, _EXTENSIONS) and op.operands[0].type.width >= 32
        if op and extends and (isinstance(op, arith.SignExtend) or ranges.is_non_negative(op.operands[0])):
            index = op.operands[0]
        elif op and extends and (addition := op.operands[0].op) and _carries_nothing(addition, ranges):
            moved += (addition.operands[1].constant or 0) * stride
            index = Builder.before(user).resize(addition.operands[0], index.type)
        elif isinstance(op, _LINEAR) and (op.nsw or index.type is I64 or _carries_nothing(op, ranges)):
            if (bits := op.operands[1].constant) is None:
                return index, stride, moved
            if isinstance(op, arith.Add):
                moved += index.type.signed(bits) * stride
            else:
                stride *= index.type.signed(bits)
            index = op.operands[0]
        else:
            return index, stride, moved
    return index, 0, moved + index.type.signed(index.constant) * stride


def _carries_nothing(op: Operation, ranges: Ranges) -> bool:
    """As `4 * i + 3` does not, however `4 * i` wraps. This is what makes neighbours of unsigned indices."""
    if not isinstance(op, arith.Add) or (bits := op.operands[1].constant) is None:
        return False
    return bits.bit_length() <= min(ranges.trailing_zeros(op.operands[0]), op.result.type.width - 1)
