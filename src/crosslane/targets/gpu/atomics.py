"""Leave only the atomics that a machine has, on numbers in memory that other threads can see."""

from __future__ import annotations

from collections.abc import Callable

from crosslane.core.passes import function_pass
from crosslane.core.types import IntType, Space, integer, pointer, space_of
from crosslane.dialects import flow, memory
from crosslane.dialects.builder import Builder
from crosslane.transforms.expand_atomics import make_loop, make_plain


@function_pass
def legalise_atomics(function: flow.Function, has_atomic: Callable[[memory.Atomic], bool]) -> None:
    for op in function.walk(memory.AtomicAccess):
        b, space = Builder.before(op), space_of(op.address.type)
        if space is Space.PRIVATE or (space is Space.CONSTANT and isinstance(op, memory.AtomicLoad)):
            make_plain(b, op)
            continue
        if space is Space.CONSTANT:  # the user's mistake. LLVM would see through a generic pointer, and give up
            op.set_operand(0, b(memory.Cast, op.address, type=pointer(Space.GLOBAL)))
        if not isinstance(op.accessed, IntType) and op.attributes.get("kind", "exchange") == "exchange":
            op = _on_bits(b, op)
        if isinstance(op, memory.Atomic) and not has_atomic(op):
            make_loop(Builder.before(op), op)


def _on_bits(b: Builder, op: memory.AtomicAccess) -> memory.AtomicAccess:
    bits = integer(op.accessed.width)
    values = [b.bitcast(value, bits) for value in op.operands[1:]]
    moved = b.op(type(op), op.address, *values, types=[bits] * len(op.results), **op.attributes)
    op.replace_with(*(b.bitcast(result, op.accessed) for result in moved.results))
    return moved
