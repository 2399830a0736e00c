"""What one call of a recursive function keeps on the stack: its locals, and the values that later steps need."""

from __future__ import annotations

from collections.abc import Callable

from crosslane.core.ir import Operation, Value
from crosslane.core.types import I32
from crosslane.dialects import memory
from crosslane.dialects.builder import Builder
from crosslane.transforms.lower_recursion.steps import Step, Steps


class Frame:
    """Its first word is the number of the step to return to."""

    def __init__(self, steps: Steps, locals: list[memory.Local], address: Callable[[Builder, int], Value]) -> None:
        """`address` builds that of a byte in the current frame."""
        self.address = address
        self.size = self.alignment = I32.size
        self.offsets = {local.result: self.reserve(local.size, local.alignment) for local in locals}
        self.locals = set(self.offsets)
        self.step_of = {op: step for step in steps.in_order for op in step.holder.walk()}
        self.made_in = {value: step for step in steps.in_order for value in step.parameters}

    def reserve(self, size: int, alignment: int) -> int:
        offset = -(-self.size // alignment) * alignment
        self.size, self.alignment = offset + size, max(self.alignment, alignment)
        return offset

    def carry_values(self) -> None:
        for op, step in reversed(self.step_of.items()):  # so that what is made again still has its own operands
            if any(self._is_foreign(value, step) for value in op.operands):
                b = Builder.before(op)
                op.set_operands([self._fetch(b, value, step) for value in op.operands])
        for value in self.locals:
            assert value.op is not None
            value.op.erase()

    def _is_foreign(self, value: Value, step: Step) -> bool:
        home = self.made_in.get(value) or self.step_of[value.op or value.home.owner]
        return value in self.locals or home is not step

    def _fetch(self, b: Builder, value: Value, step: Step) -> Value:
        if not self._is_foreign(value, step):
            return value
        if value in self.locals:
            return self.address(b, self.offsets[value])
        if value.op and value not in self.made_in and self._is_remade(value.op):
            return b.insert(value.op.clone({v: self._fetch(b, v, step) for v in value.op.operands})).result
        if value not in self.offsets:
            self.offsets[value] = self.reserve(value.type.size, value.type.element.size & -value.type.element.size)
            if value in self.made_in:
                maker = Builder.at_start(self.made_in[value].holder.body)
            else:
                maker = Builder.after(value.op) if value.op else Builder.at_start(value.home)
            maker.store(self.address(maker, self.offsets[value]), value)
        return b.load(self.address(b, self.offsets[value]), value.type)

    def _is_remade(self, op: Operation) -> bool:
        """Constants, positions and addresses, which later passes want to see for what they are."""
        return op.pure and (not op.operands or (len(op.operands) == 1 and isinstance(op, memory.Cast | memory.Offset)))
