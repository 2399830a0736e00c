"""The kernel for attention with too few queries to fill the lanes, as in a decoder's step.

A warp takes one query through the keys, one for each lane at a time, and rescales what it has so far. Its lanes lie
along the head, so that keys and values are read in the order in which a cache holds them.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import inf

from crosslane.abi.executable import WARP_SIZE
from crosslane.abi.sizes import Dim, Variable
from crosslane.analysis.attention import Attention
from crosslane.analysis.nests import count_of, runs_along
from crosslane.core.ir import Value
from crosslane.core.types import F32
from crosslane.dialects import arith, formulas, gpu, math, memory
from crosslane.dialects.formulas import Formula, Nest, type_of
from crosslane.transforms.tensors.kernels.attention import LOWEST_SCORE, after_sums
from crosslane.transforms.tensors.kernels.indices import spread
from crosslane.transforms.tensors.kernels.kernel import Kernel
from crosslane.transforms.tensors.kernels.scopes import DISTANCES, Scope

_KEYS_TOGETHER = 8  # whose products are summed across the lanes by the same shuffles
_KEYS_AHEAD = 16


def generate_few_queries(kernel: Kernel, nest: Nest, attention: Attention) -> None:
    generator = _Generator(kernel, attention)
    generator.finish(nest, *generator.weigh_values())


class _Generator:
    def __init__(self, kernel: Kernel, attention: Attention) -> None:
        self.kernel, self.b, self.attention = kernel, kernel.b, attention
        outer = [*attention.batch, *attention.queries]
        block, number = kernel.start(count_of(outer), (WARP_SIZE, 1, 1))
        places = {index: kernel.dim(dim, {block: number}) for index, dim in spread(outer, block.dim).items()}
        (self.lane_index,), self.lane = formulas.fresh_indices([WARP_SIZE]), self.b(gpu.ThreadId, axis=0)
        self.scope = Scope(kernel, {**places, self.lane_index: self.lane})
        self.keys, self.zero = count_of([attention.key]), self.b.constant(F32, 0)

    def weigh_values(self) -> tuple[Value, Sequence[Value]]:
        """The total of the weights, and this lane's share of the weighted sums."""
        b, kernel, attention = self.b, self.kernel, self.attention
        along_keys = runs_along(attention.key_side, attention.key)
        query = [] if along_keys else self.share_of(attention.query_side, attention.dot.indices, self.scope)

        def turn(first: Value, carried: Sequence[Value]) -> list[Value]:
            before, total, *sums = carried
            count = b(arith.SMin, b(arith.Sub, kernel.size(self.keys), first), kernel.size(WARP_SIZE))
            scope = self.at_key(first, self.lane)
            if not along_keys:
                scope.values[attention.dot] = self.dots(query, first, count)
            score = b.select(b.compare("slt", self.lane, count), scope.value(attention.score), b.constant(F32, -inf))
            greatest = self.greater(before, score)
            for distance in DISTANCES:
                greatest = self.greater(greatest, scope.shuffled(greatest, "xor", distance))
            scale, power = (b(math.Exp, b(arith.FSub, one, greatest)) for one in (before, score))
            total, *sums = (b(arith.FMul, one, scale) for one in (total, *sums))
            total = b(arith.FAdd, total, power)
            return [greatest, total, *kernel.turns(count, 1, sums, partial(self.add_value, first, power))]

        start = [b.constant(F32, LOWEST_SCORE), self.zero, *(self.zero for _ in self.places(attention.channels))]
        _, total, *sums = kernel.turns(kernel.size(self.keys), WARP_SIZE, start, turn)
        return self.summed_across([total]), sums

    def dots(self, query: Sequence[Value], first: Value, count: Value) -> Value:
        """Each lane gets its key's."""
        b, attention = self.b, self.attention

        def turn(start: Value, carried: Sequence[Value]) -> list[Value]:
            parts = []
            for number in range(_KEYS_TOGETHER):
                scope, part = self.at_key(self.kernel.add(first, start), self.kernel.size(number)), self.zero
                for pair in zip(query, self.share_of(attention.key_side, attention.dot.indices, scope), strict=True):
                    part = scope.multiply_add(part, *pair)
                parts.append(part)
                self.prefetch(attention.key_side, attention.dot.indices, scope)
            return [b.select(b.compare("sge", self.lane, start), self.summed_across(parts), carried[0])]

        return self.kernel.turns(count, _KEYS_TOGETHER, [self.zero], turn)[0]

    def add_value(self, first: Value, powers: Value, number: Value, sums: Sequence[Value]) -> list[Value]:
        scope = self.scope.within({self.attention.key: self.kernel.add(first, number)})
        power = scope.shuffled(powers, "index", number)
        self.prefetch(self.attention.value, self.attention.channels, scope)
        values = self.share_of(self.attention.value, self.attention.channels, scope)
        return [scope.multiply_add(total, power, value) for total, value in zip(sums, values, strict=True)]

    def finish(self, nest: Nest, total: Value, sums: Sequence[Value]) -> None:
        channels, (rest, unknowns) = self.attention.channels, after_sums(nest, self.attention)
        for place, weighted in zip(self.places(channels), sums, strict=True):
            one, scope = rest.over([], spread(channels, place)), self.scope.within({})
            scope.values.update(zip(unknowns, (weighted, total), strict=True))
            with scope.where_below(place, count_of(channels)):
                self.b.store(scope.address(self.kernel.result, one.type, one.at), scope.value(one.value))

    def prefetch(self, formula: Formula, indices: Sequence[Variable], scope: Scope) -> None:
        """Keys and values come in bursts, which the hardware does not run ahead of."""
        key = self.attention.key
        for place in self.places(indices):
            for one in formulas.substitute(formula, {**spread(indices, place), key: key.dim + _KEYS_AHEAD}).elements():
                if one.is_plain:
                    address = scope.address(self.kernel.addresses[one.tensor], type_of(one.tensor), one.at)
                    self.b.op(memory.Prefetch, address)

    def at_key(self, first: Value, number: Value) -> Scope:
        """Past the last key, that one is repeated."""
        key = self.b(arith.SMin, self.kernel.add(first, number), self.kernel.size(self.keys - 1))
        return self.scope.within({self.attention.key: key})

    def places(self, indices: Sequence[Variable]) -> list[Dim]:
        """The points of those indices that this lane has. The last may be past their end."""
        count = count_of(indices)
        assert isinstance(count, int)
        return [first + self.lane_index.dim for first in range(0, count, WARP_SIZE)]

    def share_of(self, formula: Formula, indices: Sequence[Variable], scope: Scope) -> list[Value]:
        """At each of this lane's places, and zero past the end."""
        return [
            scope.value_below(formulas.substitute(formula, spread(indices, place)), place, count_of(indices))
            for place in self.places(indices)
        ]

    def summed_across(self, parts: Sequence[Value]) -> Value:
        """Lane `n` gets the sum over all lanes of `parts[n % len(parts)]`. Each step halves the parts."""
        b, shuffled = self.b, self.scope.shuffled
        for distance in DISTANCES:
            is_upper = b.compare("ne", b.binary(arith.And, self.lane, distance), 0)
            pairs = zip(parts[::2], parts[1::2] or parts, strict=True)
            parts = [
                b(arith.FAdd, b.select(is_upper, y, x), shuffled(b.select(is_upper, x, y), "xor", distance))
                for x, y in pairs
            ]
        return parts[0]

    def greater(self, old: Value, new: Value) -> Value:
        """A NaN is passed over, since it spoils the powers by itself."""
        return self.b.select(self.b(arith.FCompare, new, old, predicate="ogt"), new, old)
