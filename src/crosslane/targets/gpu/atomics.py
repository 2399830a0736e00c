"""Leave only the atomics that a machine has, on numbers in memory that other threads can see."""

from __future__ import annotations

from collections.abc import Callable

from crosslane.analysis.aliasing import split_constant
from crosslane.core.passes import function_pass
from crosslane.core.types import I16, I32, IntType, Space, integer, pointer, space_of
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


def second_of_pair(op: memory.Atomic) -> memory.Atomic | None:
    """The sum into the high half of a word, if it comes right after this one into the low half."""
    if op.kind != "fadd" or op.accessed.size != I16.size or op.alignment < I32.size or op.ordering != "relaxed":
        return None
    after = op.next.next if isinstance(op.next, memory.Offset) else op.next
    if not isinstance(after, memory.Atomic) or op.result in after.operands or after.accessed is not op.accessed:
        return None
    base, start = split_constant(op.address)
    is_alike = (after.kind, after.scope, after.ordering) == (op.kind, op.scope, op.ordering)
    return after if is_alike and split_constant(after.address) == (base, start + I16.size) else None


def _on_bits(b: Builder, op: memory.AtomicAccess) -> memory.AtomicAccess:
    bits = integer(op.accessed.width)
    values = [b.bitcast(value, bits) for value in op.operands[1:]]
    moved = b.op(type(op), op.address, *values, types=[bits] * len(op.results), **op.attributes)
    op.replace_with(*(b.bitcast(result, op.accessed) for result in moved.results))
    return moved
