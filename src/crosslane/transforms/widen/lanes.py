"""The widened form of each value of a gang, and the mask under which code is being built."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from crosslane.analysis.uniformity import Uniformity
from crosslane.core.ir import Operation, Region, Value
from crosslane.core.types import BOOL, I32, FloatType, Type, integer, vector
from crosslane.dialects import arith, gpu, memory
from crosslane.dialects import vector as vectors
from crosslane.dialects.builder import Builder
from crosslane.errors import CompileError
from crosslane.transforms.widen.unit import VectorUnit

T = TypeVar("T")
_MAX_INDEX_DEPTH = 16


class Lanes:
    """Indices and addresses are widened only where something asks for them, since most are needed for one lane only."""

    def __init__(self, gang: gpu.Gang, unit: VectorUnit) -> None:
        self.count = gang.lanes
        self.unit = unit
        uniformity = Uniformity(gang)
        self.varying, self.parted = uniformity.varying, uniformity.parted
        if own := [value for value in self.varying if value.type.lanes > 1]:
            place = min((value.op or value.home.owner).location for value in own)
            raise CompileError.at(place, "a vector that differs between threads is not supported in such a kernel")
        self.b = Builder.before(gang)
        self.mask = self.b.constant(self.wide(BOOL), 1)
        self.values: dict[Value, Value] = {}
        self.index_depth: dict[Value, int] = {}  # of values made from lane constants and uniform values alone
        self._built: dict[object, Any] = {}  # on demand, and visible from where the builder stands

    @property
    def all_on(self) -> bool:
        return self.mask.constant == 1

    def wide(self, type: Type) -> Type:
        return vector(type, self.count)

    def type_of(self, value: Value) -> Type:
        return self.wide(value.type) if value in self.varying else value.type

    def once(self, key: object, build: Callable[[], T]) -> T:
        if key not in self._built:
            self._built[key] = build()
        return self._built[key]  # type: ignore[no-any-return]

    @contextmanager
    def inside(self, region: Region) -> Iterator[None]:
        visible, mask = len(self._built), self.mask
        with self.b.inside(region):
            yield
        self.mask = mask
        while len(self._built) > visible:
            self._built.popitem()

    def choose(
        self, condition: Value, then: Callable[[], Sequence[Value]], otherwise: Callable[[], Sequence[Value]]
    ) -> list[Value]:
        """`Builder.choose`, for arms that ask for values. The first is the usual one."""

        def scoped(build: Callable[[], Sequence[Value]]) -> Sequence[Value]:
            with self.inside(self.b.region):
                return build()

        return self.b.choose(condition, lambda: scoped(then), lambda: scoped(otherwise), likely=True)

    def scalar(self, value: Value) -> Value:
        return self.values.get(value, value)

    def vector(self, value: Value) -> Value:
        if value not in self.varying:
            return self.once(value, lambda: self.b.splat(self.scalar(value), self.count))
        return self.values.get(value) or self.once(value, lambda: self._widen(value.op))  # type: ignore[arg-type]

    def adopt(self, vector: Value) -> Value:
        """A varying value of the gang, whose widened form this is."""
        value = Value(vector.type.element)
        self.varying.add(value)
        self.values[value] = vector
        return value

    def natural(self, value: Value) -> Value:
        return self.vector(value) if value in self.varying else self.scalar(value)

    def of_some_lane(self, value: Value) -> Value:
        """As a scalar: that of the last active lane, where lanes differ."""
        if value not in self.varying:
            return self.scalar(value)
        b, type = self.b, integer(max(self.count, 32))
        zeros = b(arith.LeadingZeros, b.resize(b.mask_bits(self.mask), type))
        return b.lane(self.vector(value), b.resize(b.binary(arith.Xor, zeros, type.width - 1), I32))

    def shaped_like(self, value: Value, receiver: Value) -> Value:
        return self.vector(value) if receiver in self.varying else self.scalar(value)

    def both(self, a: Value, b: Value) -> Value:
        return b if a.constant == 1 else self.b(arith.And, a, b)

    def compute(self, op: Operation) -> None:
        """A pure operation."""
        result = op.result
        if result not in self.varying:
            self.b.insert(op.clone(self.values))
            return
        depths = [self.index_depth.get(operand, _MAX_INDEX_DEPTH) for operand in op.operands if operand in self.varying]
        if (depth := max(depths, default=0) + 1) <= _MAX_INDEX_DEPTH and not isinstance(result.type, FloatType):
            self.index_depth[result] = depth
        elif not isinstance(op, memory.Offset | memory.Cast):
            self.values[result] = self._widen(op)

    def _widen(self, op: Operation) -> Value:
        type = self.wide(op.result.type)
        if isinstance(op, gpu.LaneConstant):
            return self.b(vectors.Literal, type=type, lanes=op.lanes)
        if isinstance(op, arith.Select):
            operands = [self.natural(op.operands[0]), *map(self.vector, op.operands[1:])]
        else:
            operands = [self.vector(operand) for operand in op.operands]
        # Promises hold for active lanes only, and later passes would take them to hold for all.
        attributes = {name: value for name, value in op.attributes.items() if name != "nsw"}
        return self.b.insert(op.__class__(operands, [type], attributes, op.location)).result
