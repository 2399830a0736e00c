"""Sums of the products of two words' halves or bytes, which a processor may have as one instruction."""

from __future__ import annotations

from crosslane.core.ir import Attribute, Operation, Value
from crosslane.core.passes import function_pass
from crosslane.core.types import I32
from crosslane.dialects import arith, flow
from crosslane.dialects.builder import Builder
from crosslane.transforms.widen import VectorUnit


class PairProduct(Operation, name="cpu.pair_product", typing="int:T, T -> T"):
    """The product of the signed low halves of two words, plus that of their high halves."""


class AddByteProducts(Operation, name="cpu.add_byte_products", typing="int:T, T, T -> T"):
    """A total plus the four products of the bytes of two words. Those of the second are signed."""

    signed = Attribute(bool, False)


@function_pass
def use_word_products(function: flow.Function, unit: VectorUnit) -> None:
    """It comes before the passes that would regroup the sum."""
    signed = unit.byte_products == "signed"
    for op in function.walk(arith.Add):
        if words := _words_in(op.result, 16, arith.AShr):
            op.replace_with(Builder.before(op)(PairProduct, *words))
        elif unit.byte_products and (words := _words_in(op.operands[1], 8, arith.AShr if signed else arith.LShr)):
            op.replace_with(Builder.before(op)(AddByteProducts, op.operands[0], *words, signed=signed))


def _words_in(total: Value, width: int, left_shift: type[Operation]) -> tuple[Value, Value] | None:
    """Those of which it is `formulas.word_product`."""
    terms: list[Value] = []  # from the highest part down
    for _ in range(I32.width // width - 1):
        if total.type is not I32 or not isinstance(total.op, arith.Add):
            return None
        total, term = total.op.operands
        terms.append(term)
    shifts: list[type[Operation]] = [left_shift, arith.AShr]
    found = set()
    for number, term in enumerate([*terms, total]):
        if not isinstance(term.op, arith.Mul):
            return None
        sides = zip(term.op.operands, shifts, strict=True)
        x, y = (_shifted(_shifted(part, kind, I32.width - width), arith.Shl, number * width) for part, kind in sides)
        if not x or not y:
            return None
        found.add((x, y))
    return found.pop() if len(found) == 1 else None


def _shifted(value: Value | None, kind: type[Operation], distance: int) -> Value | None:
    """What that shift gave the value from."""
    if not value or not distance:
        return value
    return op.operands[0] if isinstance(op := value.op, kind) and op.operands[1].constant == distance else None
