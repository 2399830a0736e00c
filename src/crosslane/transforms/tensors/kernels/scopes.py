"""Formulas as code, at a place in a kernel where some indices have values."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial, reduce

from crosslane.abi import sizes
from crosslane.abi.executable import WARP_SIZE
from crosslane.abi.sizes import Variable
from crosslane.core.ir import Value
from crosslane.core.types import I32, Type, integer
from crosslane.dialects import arith, formulas, gpu, memory, tensor
from crosslane.dialects.formulas import Apply, Coordinate, Element, Formula, Position, Reduction, type_of
from crosslane.transforms.tensors.kernels.indices import merged_indices
from crosslane.transforms.tensors.kernels.kernel import Kernel

DISTANCES = [1 << step for step in range(WARP_SIZE.bit_length() - 1)]
Turn = Callable[["Scope", Sequence[Value]], Sequence[Value]]  # from what a loop carries to what it carries on


def unknown(type: Type) -> Formula:
    """Stands for a value that a scope will be given: an element of a tensor that is never read."""
    return formulas.element(Value(formulas.tensor_of(type, ())), ())


class Scope:
    """With a `lane`, a whole warp is here with the same indices, and shares out the reductions."""

    def __init__(
        self, kernel: Kernel, indices: Mapping[Variable, Value], outer: Scope | None = None, lane: Value | None = None
    ) -> None:
        self.kernel, self.b, self.lane = kernel, kernel.b, lane
        self.indices: dict[Variable, Value] = {**(outer.indices if outer else {}), **indices}
        self.values: ChainMap[Formula, Value] = outer.values.new_child() if outer else ChainMap()
        # For a reduction over one index, what to do with each of its terms.
        self.keepers: dict[Reduction, Callable[[Scope, Variable, Value], None]] = {}

    def within(self, indices: Mapping[Variable, Value]) -> Scope:
        return Scope(self.kernel, indices, self)

    def dim(self, dim: sizes.Dim) -> Value:
        return self.kernel.dim(dim, self.indices)

    def where_below(self, place: sizes.Dim, extent: sizes.Dim) -> AbstractContextManager[object]:
        if sizes.is_within(place, extent):
            return nullcontext()
        return self.b.when(self.b.compare("slt", self.dim(place), self.dim(extent)))

    def value_below(self, formula: Formula, place: sizes.Dim, extent: sizes.Dim) -> Value:
        """From the extent on it is zero, and reads nothing."""
        if sizes.is_within(place, extent):
            return self.value(formula)
        b, inner = self.b, self.within({})
        is_below = b.compare("slt", self.dim(place), self.dim(extent))
        return b.choose(is_below, lambda: [inner.value(formula)], lambda: [b.constant(formula.type, 0)])[0]

    def prepare(self, wanted: Iterable[Formula]) -> None:
        """Compute here the parts that need no further index."""
        for formula in wanted:
            for part in formula.walk():
                if part.free.issubset(self.indices):
                    self.value(part)

    def value(self, formula: Formula) -> Value:
        if formula not in self.values:
            self.values[formula] = self._compute(formula)
        return self.values[formula]

    def address(self, base: Value, type: tensor.Tensor, at: Sequence[Coordinate]) -> Value:
        address = self.kernel.address(base, formulas.number_of(type, at), type.number.size, self.indices)
        for axis, one in enumerate(at):
            if isinstance(one, Formula):
                stride = self.kernel.size(sizes.product(type.shape[axis + 1 :]))
                address = self.b.offset(address, (self.kernel.multiply(self.value(one), stride), type.number.size))
        return address

    def repeat(
        self,
        indices: Sequence[Variable],
        wanted: Sequence[Formula],
        carried: Sequence[Value],
        turn: Turn,
        lane: Value | None = None,
    ) -> Sequence[Value]:
        """Nested loops, in which `turn` will want those formulas. The lanes of a warp may share out the innermost."""
        if not indices:
            return turn(self, carried)
        b, (index, *inner) = self.b, indices
        (extent,), step = formulas.extents_of([index]), WARP_SIZE if lane and not inner else 1
        self.prepare(wanted)

        def place(counter: Value) -> Value:
            return self.kernel.add(counter, lane) if lane and not inner else counter

        def work(counter: Value, state: Sequence[Value]) -> Sequence[Value]:
            return self.within({index: place(counter)}).repeat(inner, wanted, state, turn, lane)

        end = self.kernel.size(extent // step * step)
        if extent // step != 0:
            carried = self.kernel.turns(end, step, carried, work)
        if extent % step == 0:
            return carried
        is_left = b.compare("slt", place(end), self.kernel.size(extent))
        return b.choose(is_left, lambda: work(end, carried), lambda: carried)

    def combined(self, combine: str, a: Value, b: Value) -> Value:
        return self.applied(partial(formulas.combined, combine), a, b)

    def applied(self, function: Callable[..., Formula], *values: Value) -> Value:
        scope = Scope(self.kernel, {})
        scope.values.update(known := {unknown(value.type): value for value in values})
        return scope.value(function(*known))

    def _compute(self, formula: Formula) -> Value:
        if isinstance(formula, Position):
            return self.dim(formula.dim)
        if isinstance(formula, Element):
            return self._element(formula)
        if isinstance(formula, Reduction):
            return self._reduction(formula)
        assert isinstance(formula, Apply)
        b, operands, attributes = self.b, [*map(self.value, formula.operands)], dict(formula.attributes)
        if formula.kind is tensor.Require:
            with b.when(b.invert(operands[0])):
                b.op(gpu.Trap, message=attributes["message"])
                b.exit(self.kernel.function)
            return operands[1]
        return b(formula.kind, *operands, type=formula.type, **attributes)

    def _element(self, one: Element) -> Value:
        b, type = self.b, type_of(one.tensor)
        address = self.address(self.kernel.addresses[one.tensor], type, one.at)
        if not one.padded:
            return self._load(address, type)
        places = [self.value(at) if isinstance(at := one.at[axis], Formula) else self.dim(at) for axis in one.padded]
        tests = (
            b.compare("ult", at, self.kernel.size(type.shape[axis]))
            for at, axis in zip(places, one.padded, strict=True)
        )
        inside = reduce(lambda x, y: b(arith.And, x, y), tests)
        return b.choose(inside, lambda: [self._load(address, type)], lambda: [b.constant(one.type, 0)])[0]

    def _load(self, address: Value, type: tensor.Tensor) -> Value:
        value = self.b(memory.Load, address, type=type.number.in_whole_bytes, alignment=type.number.size)
        return value if value.type is type.number else self.b.compare("ne", value, 0)

    def _reduction(self, one: Reduction) -> Value:
        indices, body = one.opened()
        indices, values = merged_indices(indices, [body])
        body = formulas.substitute(body, values)

        def turn(scope: Scope, carried: Sequence[Value]) -> list[Value]:
            if keep := self.keepers.get(one):
                keep(scope, indices[0], scope.value(body))
            return [scope.accumulate(one.combine, carried[0], body)]

        start = self.b.constant(one.type, formulas.neutral(one.combine, one.type))
        (total,) = self.repeat(indices, [body], [start], turn, self.lane)
        for distance in reversed(DISTANCES) if self.lane else ():
            total = self.combined(one.combine, total, self.shuffled(total, "xor", distance))
        return total

    def scanned(self, combine: str, before: Value, value: Value, lane: Value | None) -> tuple[Value, Value]:
        """The value combined with all before it, and what to carry on to the next turn."""
        for distance in DISTANCES if lane else ():
            assert lane is not None
            longer = self.combined(combine, self.shuffled(value, "up", distance), value)
            value = self.b.select(self.b.compare("sge", lane, distance), longer, value)
        value = self.combined(combine, before, value)
        return value, self.shuffled(value, "index", WARP_SIZE - 1) if lane else value

    def accumulate(self, combine: str, total: Value, term: Formula) -> Value:
        if combine == "fadd" and isinstance(term, Apply) and term.kind is arith.FMul:
            return self.multiply_add(total, *map(self.value, term.operands))
        return self.combined(combine, total, self.value(term))

    def multiply_add(self, total: Value, x: Value, y: Value) -> Value:
        b = self.b
        if total.type is integer(total.type.width):
            return b(arith.Add, total, b(arith.Mul, x, y))
        return b(arith.FAdd, b(arith.FMul, x, y, contract=True), total, contract=True)

    def shuffled(self, value: Value, mode: str, distance: int | Value) -> Value:
        b, bits = self.b, integer(value.type.width)
        word = b.resize(b.bitcast(value, bits), I32) if value.type.width < I32.width else value
        operand = b.constant(I32, distance) if isinstance(distance, int) else distance
        word = b(gpu.Shuffle, b.constant(I32, -1), word, operand, b.constant(I32, WARP_SIZE), mode=mode)
        return word if word.type is value.type else b.bitcast(b.resize(word, bits), value.type)
