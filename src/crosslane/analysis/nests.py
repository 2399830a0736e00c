"""What a tensor loop costs, how it walks memory, and whether it is a matrix product."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from crosslane.abi import sizes
from crosslane.abi.sizes import Dim, Variable
from crosslane.core.ir import Value
from crosslane.core.types import I32
from crosslane.dialects import arith, tensor
from crosslane.dialects.formulas import (
    Apply,
    Element,
    Formula,
    Nest,
    Packing,
    Reduction,
    extents_of,
    type_of,
    word_product,
)

_TYPICAL_SIZE = 64
# A guess may break the model's guards, which keep its divisors positive.
_ON_GUESSES = sizes.FUNCTIONS | {"//": lambda a, b: a // max(b, 1), "%": lambda a, b: a % max(b, 1)}
_MATH_COST = 16
_MIN_COLUMNS = 4
_IRREGULAR = 1 << 40


def typical(dim: Dim, size: int = _TYPICAL_SIZE) -> int:
    """A guess, with each open size at `size`, for choices that change only the speed."""
    return int(sizes.evaluate(dim, dict.fromkeys(sizes.variables_in(dim), size), _ON_GUESSES))


def count_of(indices: Iterable[Variable]) -> Dim:
    return sizes.product(extents_of(indices))


def cost_of(formula: Formula) -> int:
    kinds = [one.kind for one in formula.walk() if isinstance(one, Apply) and one.operands]
    return sum(_MATH_COST if kind.name.startswith("math.") else 1 for kind in kinds)


def reductions_in(formula: Formula | Nest) -> list[Reduction]:
    return [one for one in formula.walk() if isinstance(one, Reduction)]


def is_constant(value: Value) -> bool:
    return isinstance(value.op, tensor.Constant)


def step_along(element: Element, index: Variable) -> int:
    """About how many elements one step of the index moves. It is 0 if none, and huge if that depends on data."""
    if any(index in part.free for part in element.parts):
        return _IRREGULAR
    if (stride := sizes.stride_along(element.number, index)) is not None:
        return abs(typical(stride))
    axis = max(
        axis for axis, one in enumerate(element.at) if not isinstance(one, Formula) and index in sizes.indices_in(one)
    )
    return typical(sizes.product(type_of(element.tensor).shape[axis + 1 :]))


def largest(elements: Sequence[Element]) -> Element | None:
    """The one whose tensor it matters most to walk in order. A constant can be rearranged instead."""
    computed = [one for one in elements if one.free and not is_constant(one.tensor)]
    return max(computed, key=lambda one: typical(sizes.product(type_of(one.tensor).shape)), default=None)


class Product(NamedTuple):
    """The sum of `left * right`, where `left` does not depend on the `columns`, nor `right` on the `rows`."""

    sum: Reduction
    left: Formula
    right: Formula
    batch: list[Variable]
    rows: list[Variable]
    columns: list[Variable]

    @property
    def is_packed(self) -> bool:
        """Whether each term is a `word_product` of the two sides."""
        return isinstance(self.sum.body, Apply) and self.sum.body.kind is arith.Add


def product_in(nest: Nest) -> Product | None:
    """The columns are those of the weights, if there are any, and else those of the last index."""
    match reductions_in(nest):
        case [Reduction(combine="add" | "fadd", body=term) as total] if factors := _factors_of(term):
            indices, (a, b) = [index for index in nest.indices if index.extent != 1], factors
        case _:
            return None
    if nest.combine or nest.updated or not total.free.issuperset(indices):
        return None
    found = []
    for left, right in ((a, b), (b, a)):
        batch, rows, columns = (
            [index for index in indices if (index in left.free, index in right.free) == sides]
            for sides in ((True, True), (True, False), (False, True))
        )
        if typical(count_of(columns)) >= _MIN_COLUMNS and (right.free & set(total.indices)) and not _slides(right):
            are_weights = all(is_constant(one.tensor) for one in right.elements())
            found.append(((are_weights, indices.index(columns[-1])), Product(total, left, right, batch, rows, columns)))
    best = max(found, key=lambda each: each[0], default=None)
    if best and not best[1].rows and not best[0][0] and not runs_along(best[1].right, best[1].columns[-1]):
        return None  # it would be rearranged for one use
    return best and best[1]


def _factors_of(term: Formula) -> Sequence[Formula]:
    match term:
        case Apply(kind=arith.Mul | arith.FMul):
            return term.parts
        case Apply(kind=arith.Add, operands=(_, Apply(operands=(Apply(operands=(a, _)), Apply(operands=(b, _)))))):
            is_packed = a.type is b.type is I32 and any(term is word_product(packing, a, b) for packing in Packing)
            return (a, b) if is_packed else ()
    return ()


def _slides(formula: Formula) -> bool:
    """As the window of a convolution does, which meets each element several times."""
    return any(
        typical(count_of(one.free)) > typical(sizes.product(type_of(one.tensor).shape)) or one.padded
        for one in formula.elements()
    )


def runs_along(formula: Formula, index: Variable) -> bool:
    return all(step_along(one, index) <= 1 for one in formula.elements())
