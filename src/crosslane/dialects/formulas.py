"""The body of a `tensor.loop` as an expression, which is how front ends write loops and passes change them.

Formulas are immutable, and equal ones are the same object. So fusing loops is substitution, and finds what they have in
common by itself. A reduction names its indices by its height, which makes that true of reductions too.
"""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial, reduce
from typing import Any, ClassVar, dataclass_transform
from weakref import WeakValueDictionary

from crosslane.abi import sizes
from crosslane.abi.sizes import Dim, Variable
from crosslane.core.ir import OPERATIONS, Operation, Value
from crosslane.core.types import I32, Type, bits_of
from crosslane.dialects import arith
from crosslane.dialects.tensor import NUMBERS, Tensor, spelt

_serial = itertools.count()
_lock = threading.RLock()


class _Interned(type):
    def __call__(cls, *fields: Any) -> Any:
        if (known := Formula.known.get(key := (cls, *fields))) is not None:
            return known
        made = super().__call__(*fields)
        with _lock:  # a weak dictionary's `setdefault` is not atomic
            return Formula.known.setdefault(key, made)


@dataclass_transform(eq_default=False)
class Formula(metaclass=_Interned):
    """One number. Its fields are given by position."""

    known: ClassVar[WeakValueDictionary[tuple[Any, ...], Formula]] = WeakValueDictionary()

    def __init_subclass__(cls) -> None:
        dataclass(cls, eq=False)

    def _derive(self, type: Type, parts: Sequence[Formula], dims: Iterable[Dim] = ()) -> None:
        self.type, self.parts = type, tuple(parts)
        # The indices that it depends on, and how deeply reductions nest in it.
        self.free: frozenset[Variable] = frozenset().union(*(part.free for part in parts), *map(sizes.indices_in, dims))
        self.height: int = max((part.height for part in parts), default=0)

    def rebuilt(self, part: Callable[[Formula], Formula], dim: Callable[[Dim], Dim]) -> Formula:
        """With those functions applied to what it holds directly."""
        raise NotImplementedError

    def walk(self) -> list[Formula]:
        """Each formula within it once, after its own parts."""
        found: dict[Formula, None] = {}

        def visit(formula: Formula) -> None:
            if formula not in found:
                for part in formula.parts:
                    visit(part)
                found[formula] = None

        visit(self)
        return list(found)

    def elements(self) -> list[Element]:
        return [formula for formula in self.walk() if isinstance(formula, Element)]


Coordinate = Dim | Formula


class Apply(Formula):
    """A pure operation on numbers."""

    kind: type[Operation]
    result: Type
    operands: tuple[Formula, ...]
    attributes: tuple[tuple[str, Any], ...]

    def __post_init__(self) -> None:
        self._derive(self.result, self.operands)

    def rebuilt(self, part: Callable[[Formula], Formula], dim: Callable[[Dim], Dim]) -> Formula:
        return Apply(self.kind, self.result, tuple(map(part, self.operands)), self.attributes)


class Position(Formula):
    """An expression in indices and sizes, as an `i32`."""

    dim: Dim

    def __post_init__(self) -> None:
        self._derive(I32, (), [self.dim])

    def rebuilt(self, part: Callable[[Formula], Formula], dim: Callable[[Dim], Dim]) -> Formula:
        return Position(dim(self.dim))


class Element(Formula):
    """As `tensor.read` gives it."""

    tensor: Value
    at: tuple[Coordinate, ...]
    padded: tuple[int, ...]

    def __post_init__(self) -> None:
        self._derive(type_of(self.tensor).number, [one for one in self.at if isinstance(one, Formula)], self.dims)

    @property
    def dims(self) -> list[Dim]:
        """The coordinates that depend on no data."""
        return [one for one in self.at if not isinstance(one, Formula)]

    @property
    def is_plain(self) -> bool:
        return not self.parts and not self.padded

    @property
    def number(self) -> Dim:
        return number_of(type_of(self.tensor), self.at)

    def rebuilt(self, part: Callable[[Formula], Formula], dim: Callable[[Dim], Dim]) -> Formula:
        return element(
            self.tensor, [part(one) if isinstance(one, Formula) else dim(one) for one in self.at], self.padded
        )


class Reduction(Formula):
    """`reduction` makes one."""

    combine: str
    indices: tuple[Variable, ...]
    body: Formula

    def __post_init__(self) -> None:
        self._derive(self.body.type, [self.body])
        self.free -= frozenset(self.indices)
        self.height += 1

    def opened(self) -> tuple[list[Variable], Formula]:
        """Its body over new indices, which nothing that is put into it can be mistaken for."""
        indices = fresh_indices(extents_of(self.indices))
        return indices, substitute(self.body, {old: new.dim for old, new in zip(self.indices, indices, strict=True)})

    def rebuilt(self, part: Callable[[Formula], Formula], dim: Callable[[Dim], Dim]) -> Formula:
        indices, body = self.opened()
        return reduction(self.combine, indices, part(body))


def type_of(tensor: Value) -> Tensor:
    assert isinstance(tensor.type, Tensor)
    return tensor.type


def number_of(type: Tensor, at: Sequence[Coordinate]) -> Dim:
    """An element's place in the tensor's memory, as far as that depends on no data."""
    return sizes.linear([0 if isinstance(one, Formula) else one for one in at], type.shape)


def tensor_of(number: Type, shape: Iterable[Dim]) -> Tensor:
    """For a temporary, whose sign nobody looks at."""
    return Tensor(next(dtype for dtype, type in NUMBERS.items() if type is number), spelt(shape))


def extents_of(indices: Iterable[Variable]) -> tuple[Dim, ...]:
    return tuple(index.extent for index in indices if index.extent is not None)


def fresh_indices(extents: Iterable[Dim]) -> list[Variable]:
    return [Variable(f"_{next(_serial)}", extent) for extent in extents]


def apply(kind: type[Operation], *operands: Formula, type: Type | None = None, **attributes: Any) -> Formula:
    result = type or kind.typing.result_types([operand.type for operand in operands])[0]
    given = ((name, value) for name, value in attributes.items() if value != kind.declared[name].default)
    return Apply(kind, result, operands, tuple(sorted(given)))


def constant(type: Type, number: float) -> Formula:
    return apply(arith.Constant, type=type, bits=bits_of(type, number))


def element(tensor: Value, at: Sequence[Coordinate], padded: Iterable[int] = ()) -> Formula:
    """It stays padded only where a coordinate may be outside."""
    shape = type_of(tensor).shape
    if 0 in shape:
        return constant(type_of(tensor).number, 0)
    unsure = (axis for axis in padded if isinstance(one := at[axis], Formula) or not sizes.is_within(one, shape[axis]))
    return Element(tensor, tuple(at), tuple(sorted(unsure)))


def neutral(combine: str, type: Type) -> float:
    """What a reduction over nothing gives."""
    special = {"mul": 1, "fmul": 1, "fadd": 0, "fminimum": float("inf"), "fmaximum": float("-inf")}
    return special[combine] if combine in special else arith.neutral(combine, type)


def combined(combine: str, a: Formula, b: Formula) -> Formula:
    if combine not in ("fminimum", "fmaximum"):
        return apply(OPERATIONS[f"arith.{combine}"], a, b)
    beats = apply(arith.FCompare, a, b, predicate="olt" if combine == "fminimum" else "ogt")
    return apply(arith.Select, apply(arith.Or, beats, apply(arith.FCompare, a, a, predicate="uno")), a, b)


class Packing(Enum):
    """How two words hold the factors of several terms. The parts of the right one are signed."""

    HALVES = 16, True
    SIGNED_BYTES = 8, True
    MIXED_BYTES = 8, False

    def __init__(self, width: int, is_left_signed: bool) -> None:
        self.width, self.is_left_signed = width, is_left_signed


def word_product(packing: Packing, left: Formula, right: Formula) -> Formula:
    """Of two `i32`: the sum of the products of their parts, from the lowest up."""
    spare = I32.width - packing.width

    def part(word: Formula, is_signed: bool, above: int) -> Formula:
        highest = apply(arith.Shl, word, constant(I32, above)) if above else word
        return apply(arith.AShr if is_signed else arith.LShr, highest, constant(I32, spare))

    places = range(spare, -1, -packing.width)
    terms = (apply(arith.Mul, part(left, packing.is_left_signed, above), part(right, True, above)) for above in places)
    return reduce(partial(apply, arith.Add), terms)


def reduction(combine: str, indices: Sequence[Variable], body: Formula) -> Formula:
    if 0 in extents_of(indices):
        return constant(body.type, neutral(combine, body.type))
    indices = [index for index in indices if index.extent != 1]
    named = tuple(Variable(f"k{body.height}_{n}", index.extent) for n, index in enumerate(indices))
    renamed = substitute(body, {old: new.dim for old, new in zip(indices, named, strict=True) if old != new})
    return Reduction(combine, named, renamed) if indices else body


def substitute(formula: Formula, values: Mapping[Variable, Dim]) -> Formula:
    """With other expressions in the place of those indices."""
    done: dict[Formula, Formula] = {}

    def dim(one: Dim) -> Dim:
        return sizes.evaluate(one, values)  # type: ignore[no-any-return]

    def part(one: Formula) -> Formula:
        if one not in done:
            done[one] = one if values.keys().isdisjoint(one.free) else one.rebuilt(part, dim)
        return done[one]

    return part(formula)


def replace_elements(formula: Formula, tensor: Value, change: Callable[[Element], Formula]) -> Formula:
    """`change` gets each element of the tensor, with the indices of reductions around it renamed."""
    done: dict[Formula, Formula] = {}
    reads: dict[Formula, bool] = {}

    def is_read_in(one: Formula) -> bool:
        if one not in reads:
            reads[one] = (isinstance(one, Element) and one.tensor is tensor) or any(map(is_read_in, one.parts))
        return reads[one]

    def part(one: Formula) -> Formula:
        if one not in done:
            new = one.rebuilt(part, lambda dim: dim) if is_read_in(one) else one
            done[one] = change(new) if isinstance(new, Element) and new.tensor is tensor else new
        return done[one]

    return part(formula)


def replace_parts(formula: Formula, changes: Mapping[Formula, Formula]) -> Formula:
    """The new parts may use the indices of the reductions around the old ones."""
    done = dict(changes)

    def part(one: Formula) -> Formula:
        if one not in done:
            if isinstance(one, Reduction):
                done[one] = reduction(one.combine, one.indices, part(one.body))
            else:
                done[one] = one.rebuilt(part, lambda dim: dim)
        return done[one]

    return part(formula)


@dataclass(frozen=True)
class Nest:
    """A `tensor.loop` that gives a tensor. The last index is the one that neighbouring threads will share out."""

    type: Tensor
    indices: tuple[Variable, ...]
    value: Formula
    at: tuple[Coordinate, ...]
    label: str = ""
    combine: str = ""
    updated: Value | None = None

    @property
    def extents(self) -> tuple[Dim, ...]:
        return extents_of(self.indices)

    @property
    def is_direct(self) -> bool:
        """Whether the element at its indices is its value."""
        in_place = self.extents == self.type.shape and self.at == tuple(index.dim for index in self.indices)
        return in_place and not self.combine and not self.updated

    @property
    def is_scan(self) -> bool:
        return bool(self.combine) and not self.updated

    @property
    def formulas(self) -> list[Formula]:
        return [self.value, *(one for one in self.at if isinstance(one, Formula))]

    def walk(self) -> Iterator[Formula]:
        return iter(dict.fromkeys(inner for formula in self.formulas for inner in formula.walk()))

    def elements(self) -> list[Element]:
        return [formula for formula in self.walk() if isinstance(formula, Element)]

    def tensors(self) -> list[Value]:
        return list(dict.fromkeys([*(one.tensor for one in self.elements()), *filter(None, [self.updated])]))

    def reading(self, new: Value, old: Value) -> Nest:
        changes: dict[Formula, Formula] = {}
        for one in self.elements():
            if one.tensor is old:
                at = tuple(replace_parts(part, changes) if isinstance(part, Formula) else part for part in one.at)
                changes[one] = Element(new, at, one.padded)
        return self.changed(lambda formula: replace_parts(formula, changes))

    def changed(self, part: Callable[[Formula], Formula], dim: Callable[[Dim], Dim] = lambda dim: dim) -> Nest:
        at = tuple(part(one) if isinstance(one, Formula) else dim(one) for one in self.at)
        return replace(self, value=part(self.value), at=at)

    def over(self, indices: Iterable[Variable], values: Mapping[Variable, Dim]) -> Nest:
        """The same points by other indices, in terms of which `values` gives the old ones."""
        changed = self.changed(lambda one: substitute(one, values), lambda dim: sizes.evaluate(dim, values))
        return replace(changed, indices=tuple(indices))

    def value_at(self, coordinates: Sequence[Dim]) -> Formula:
        return substitute(self.value, dict(zip(self.indices, coordinates, strict=True)))
