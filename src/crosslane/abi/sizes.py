"""Integer expressions over sizes that only a run knows, and over the indices of loops.

They are the extents of tensors, the coordinates of their elements and the grids of launches. A `Dim` is a plain int
wherever it is constant. Otherwise it is a polynomial in one normal form, so `==` proves two of them equal. An index
carries its extent, which lets `//` and `%` undo a reshape as they are built.
"""

from __future__ import annotations

import ast
import math
import operator
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

MAX_TEXT = 4000
_atoms: WeakValueDictionary[tuple[Any, ...], Atom] = WeakValueDictionary()
_lock = threading.RLock()
_TEXT = operator.attrgetter("text")


class _Interned(type):
    """Equal atoms are one object, so that a monomial is hashed and compared without calling Python."""

    def __call__(cls, first: str, second: Any = None, *others: Any) -> Any:
        if (known := _atoms.get(key := (first, second, *others))) is not None:
            return known
        made = super().__call__(*key)
        made._arguments = key
        with _lock:  # a weak dictionary's `setdefault` is not atomic
            return _atoms.setdefault(key, made)


class Atom(metaclass=_Interned):
    """A factor that the polynomial does not look into. Its value is at least `least`."""

    _arguments: tuple[Any, ...]

    def __init__(self, text: str, variables: frozenset[Variable], least: float) -> None:
        self.text, self.variables, self.least = text, variables, least

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments  # a copy must be interned too

    def __repr__(self) -> str:
        return self.text


class Variable(Atom):
    """An index, from 0 to below its `extent`. Without one it is a size, and at least 1."""

    def __init__(self, name: str, extent: Dim | None = None) -> None:
        self.extent = extent
        super().__init__(name, frozenset({self}), int(extent is None))

    @cached_property
    def dim(self) -> Dim:
        return 0 if self.extent == 1 else Polynomial({(self,): 1})


class Call(Atom):
    """`function` is "//", "%", "min" or "max". A divisor is positive, and the quotient is rounded down."""

    def __init__(self, function: str, a: Dim, b: Dim, least: float) -> None:
        self.function, self.a, self.b = function, a, b
        text = f"{function}({a}, {b})" if function.isalpha() else f"({_grouped(a)} {function} {_grouped(b)})"
        super().__init__(text, variables_in(a) | variables_in(b), least)


Monomial = tuple[Atom, ...]


class Polynomial:
    """It has no truth value and no order: `is_at_most` says what can be proved."""

    def __init__(self, terms: Mapping[Monomial, int]) -> None:
        self.terms = terms
        self._hash, self._text = 0, ""  # when they are first wanted: most are only steps of a calculation

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return frozenset().union(*(atom.variables for monomial in self.terms for atom in monomial))

    @cached_property
    def indices(self) -> frozenset[Variable]:
        return frozenset(variable for variable in self.variables if variable.extent is not None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Polynomial, (self.terms,)  # without the hash, which holds only in this process

    def __hash__(self) -> int:
        self._hash = self._hash or hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __bool__(self) -> bool:
        raise TypeError(f"whether {self} is zero is known only when the model runs")

    def __add__(self, other: Dim) -> Dim:
        if type(other) is int and not other:
            return self
        return _sum(terms_of(other).items(), self.terms) if is_dim(other) else NotImplemented

    def __mul__(self, other: Dim) -> Dim:
        if isinstance(other, Polynomial):
            return _times(self, other)
        if not is_dim(other):
            return NotImplemented
        if (scale := operator.index(other)) in (0, 1):
            return self if scale else 0
        return Polynomial({monomial: factor * scale for monomial, factor in self.terms.items()})

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Dim:
        return self * -1

    def __sub__(self, other: Dim) -> Dim:
        return self + -other

    def __rsub__(self, other: Dim) -> Dim:
        return -self + other

    def __floordiv__(self, other: Dim) -> Dim:
        return _quotient(self, other)

    def __rfloordiv__(self, other: Dim) -> Dim:
        return _quotient(other, self)

    def __mod__(self, other: Dim) -> Dim:
        return _remainder(self, other)

    def __rmod__(self, other: Dim) -> Dim:
        return _remainder(other, self)

    def __repr__(self) -> str:
        self._text = self._text or self._spelt()
        return self._text

    def _spelt(self) -> str:
        text = ""
        for monomial, factor in sorted(self.terms.items(), key=lambda term: (not term[0], repr(term[0]))):
            factors = [str(abs(factor))] * (abs(factor) != 1 or not monomial) + [atom.text for atom in monomial]
            text += (" - " if factor < 0 else " + ") + " * ".join(factors)
        return text[3:] if text[1] == "+" else "-" + text[3:]


Dim: TypeAlias = int | Polynomial


def is_dim(value: object) -> bool:
    return isinstance(value, Polynomial) or hasattr(value, "__index__")


def size(name: str) -> Dim:
    return Variable(name).dim


def terms_of(dim: Dim) -> Mapping[Monomial, int]:
    return dim.terms if isinstance(dim, Polynomial) else {(): operator.index(dim)} if dim else {}


def variables_in(dim: Dim) -> frozenset[Variable]:
    return dim.variables if isinstance(dim, Polynomial) else frozenset()


def indices_in(dim: Dim) -> frozenset[Variable]:
    return dim.indices if isinstance(dim, Polynomial) else frozenset()


def calls_in(dim: Dim) -> list[Call]:
    """Inner ones come first."""
    return [call for atom in _outer_calls(dim) for call in (*calls_in(atom.a), *calls_in(atom.b), atom)]


def content(dim: Dim) -> int:
    """A constant itself, or the greatest common factor of a polynomial's terms."""
    return math.gcd(*dim.terms.values()) if isinstance(dim, Polynomial) else dim


def by_indices(dim: Dim) -> dict[Monomial, Dim]:
    """Each product of atoms that depend on indices, with its factor in sizes alone."""
    factors: dict[Monomial, Dim] = {}
    for monomial, factor in terms_of(dim).items():
        moving = tuple(atom for atom in monomial if any(one.extent is not None for one in atom.variables))
        fixed = tuple(atom for atom in monomial if atom not in moving)
        factors[moving] = factors.get(moving, 0) + _sum([(fixed, factor)])
    return factors


def product(dims: Iterable[Dim]) -> Dim:
    result: Dim = 1
    for dim in dims:
        result = result * dim
    return result


def ceiling(a: Dim, b: Dim) -> Dim:
    return (a + b - 1) // b


def minimum(a: Dim, b: Dim) -> Dim:
    if is_at_most(a, b) or is_at_most(b, a):
        return a if is_at_most(a, b) else b
    a, b = sorted((a, b), key=repr)
    return _atom(Call("min", a, b, min(_least(a), _least(b))))


def maximum(a: Dim, b: Dim) -> Dim:
    if is_at_most(a, b) or is_at_most(b, a):
        return b if is_at_most(a, b) else a
    a, b = sorted((a, b), key=repr)
    return _atom(Call("max", a, b, max(_least(a), _least(b))))


FUNCTIONS: dict[str, Callable[[Any, Any], Any]] = {
    "//": operator.floordiv,
    "%": operator.mod,
    "min": minimum,
    "max": maximum,
}


def evaluate(dim: Dim, values: Mapping[Variable, Any], functions: Mapping[str, Any] = FUNCTIONS) -> Any:
    """With `values` in place of those variables. They may be dims, or arrays if the `functions` take those."""
    if not isinstance(dim, Polynomial) or values.keys().isdisjoint(dim.variables):
        return dim
    total: Any = 0
    for monomial, factor in dim.terms.items():
        term: Any = factor
        for atom in monomial:
            if isinstance(atom, Call):
                a, b = (evaluate(part, values, functions) for part in (atom.a, atom.b))
                term = term * functions[atom.function](a, b)
            else:
                term = term * (values[atom] if atom in values else _atom(atom))  # type: ignore[index]
        total = total + term
    return total


def evaluator(dim: Dim) -> Callable[[Mapping[str, int]], int]:
    """From the values of all its sizes, by their names. It is several times quicker than `evaluate`."""
    terms = [(factor, [*map(_atom_evaluator, monomial)]) for monomial, factor in terms_of(dim).items()]

    def value(known: Mapping[str, int]) -> int:
        total = 0
        for term, atoms in terms:
            for atom in atoms:
                term *= atom(known)
            total += term
        return total

    return value


def linear(coordinates: Sequence[Dim], shape: Sequence[Dim]) -> Dim:
    """The number of an element, with the last axis fastest."""
    number: Dim = 0
    for coordinate, extent in zip(coordinates, shape, strict=True):
        number = number * extent + coordinate
    return _rejoined(number)


def coordinates_of(number: Dim, shape: Sequence[Dim]) -> list[Dim]:
    """The inverse of `linear`."""
    if 0 in shape:
        return [0] * len(shape)
    first = next((axis for axis, extent in enumerate(shape) if extent != 1), 0)
    wholes = [number // product(shape[axis + 1 :]) for axis in range(len(shape))]
    return [whole if axis == first and shape[axis] != 1 else whole % shape[axis] for axis, whole in enumerate(wholes)]


@lru_cache(maxsize=16384)
def stride_along(dim: Dim, index: Variable) -> Dim | None:
    """What one step of the index adds, if that is always the same."""
    step: Dim = evaluate(dim, {index: _atom(index) + 1}) - dim
    is_plain = not any(index in call.variables for call in calls_in(dim))
    return step if is_plain and not indices_in(step) else None


def is_at_most(a: Dim, b: Dim) -> bool:
    """Whether that can be proved for all values of the variables."""
    return _least(b - a) >= 0


def is_within(dim: Dim, extent: Dim) -> bool:
    return is_at_most(0, dim) and is_at_most(dim, extent - 1)


@lru_cache(maxsize=16384)
def bounds(dim: Dim) -> tuple[Dim, Dim] | None:
    """The least and the greatest that it can be as its indices run, in terms of sizes."""
    low: Dim = 0
    high: Dim = 0
    for monomial, factor in terms_of(dim).items():
        ends: list[Dim] = [factor, factor]
        for atom in monomial:
            if not (span := _bounds_of_atom(atom)) or (len(monomial) > 1 and atom.least < 0):
                return None
            ends = [ends[0] * span[0], ends[1] * span[1]]
        low, high = low + ends[factor < 0], high + ends[factor > 0]
    return low, high


@lru_cache(maxsize=16384)
def parse(text: str, indices: tuple[Variable, ...] = ()) -> Dim:
    """The inverse of `str`. Any other name than those of the `indices` is a size. Raises ValueError."""
    known = {index.text: index.dim for index in indices}
    binary: dict[type, Callable[[Any, Any], Dim]] = {
        ast.Add: operator.add,
        ast.Sub: operator.sub,
        ast.Mult: operator.mul,
        ast.FloorDiv: operator.floordiv,
        ast.Mod: operator.mod,
    }

    def read(node: ast.expr) -> Dim:
        match node:
            case ast.Constant(value=int() as number):
                return int(number)
            case ast.Name(id=name):
                return known[name] if name in known else size(name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -read(operand)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in binary:
                return binary[type(op)](read(left), read(right))
            case ast.Call(func=ast.Name(id="min" | "max" as name), args=[a, b]):
                return (minimum if name == "min" else maximum)(read(a), read(b))
        raise SyntaxError

    try:
        if len(text) > MAX_TEXT:
            raise SyntaxError
        return read(ast.parse(text, mode="eval").body)
    except (SyntaxError, ZeroDivisionError, RecursionError):
        raise ValueError(f"'{text[:80]}' is no expression of sizes and indices") from None


def _grouped(dim: Dim) -> str:
    is_one_factor = len(terms := terms_of(dim)) == 1 and all(len(atoms) == n == 1 for atoms, n in terms.items())
    return str(dim) if is_one_factor or isinstance(dim, int) else f"({dim})"


def _atom_evaluator(atom: Atom) -> Callable[[Mapping[str, int]], int]:
    if not isinstance(atom, Call):
        return operator.itemgetter(atom.text)
    function, a, b = (FUNCTIONS | {"min": min, "max": max})[atom.function], evaluator(atom.a), evaluator(atom.b)
    return lambda known: function(a(known), b(known))


def _atom(atom: Atom) -> Dim:
    return Polynomial({(atom,): 1})


def _sum(terms: Iterable[tuple[Monomial, int]], start: Mapping[Monomial, int] | None = None) -> Dim:
    total = dict(start or ())
    for monomial, factor in terms:
        total[monomial] = total.get(monomial, 0) + factor
    if 0 in total.values():
        total = {monomial: factor for monomial, factor in total.items() if factor}
    return Polynomial(total) if any(total) else total.get((), 0)


@lru_cache(maxsize=16384)
def _times(a: Polynomial, b: Polynomial) -> Dim:
    pairs = [(x + y, m * n) for x, m in a.terms.items() for y, n in b.terms.items()]
    return _sum((tuple(sorted(monomial, key=_TEXT)), factor) for monomial, factor in pairs)


def _bounds_of_atom(atom: Atom) -> tuple[Dim, Dim] | None:
    if not indices_in(whole := _atom(atom)):
        return whole, whole
    if isinstance(atom, Variable):
        assert atom.extent is not None
        return 0, atom.extent - 1
    assert isinstance(atom, Call)
    if not (a := bounds(atom.a)) or not (b := bounds(atom.b)):
        return None
    if atom.function == "%":
        return 0, b[1] - 1
    function = FUNCTIONS[atom.function]
    return None if atom.function == "//" and b[0] != b[1] else (function(a[0], b[0]), function(a[1], b[1]))


@lru_cache(maxsize=16384)
def _least(dim: Dim) -> float:
    """Measured from each atom's least value, a polynomial with no negative factor is at least its constant."""
    if not isinstance(dim, Polynomial):
        return dim
    if indices_in(dim):
        return _least(span[0]) if (span := bounds(dim)) else -math.inf
    if any(atom.least == -math.inf for monomial in dim.terms for atom in monomial):
        return -math.inf
    shifted: Dim = 0
    for monomial, factor in dim.terms.items():
        shifted = shifted + factor * product(_atom(atom) + int(atom.least) for atom in monomial)
    terms = terms_of(shifted)
    return terms.get((), 0) if all(factor > 0 for monomial, factor in terms.items() if monomial) else -math.inf


def _leading(dim: Dim) -> tuple[Monomial, int]:
    return min(terms_of(dim).items(), key=lambda term: (-len(term[0]), [atom.text for atom in term[0]]))


def _exactly(a: Dim, b: Dim) -> Dim | None:
    """The quotient of polynomials, if nothing remains."""
    (divisor, times), whole = _leading(b), []
    while a != 0:
        monomial, factor = _leading(a)
        others = Counter(monomial)
        others.subtract(divisor)
        if factor % times or min(others.values(), default=0) < 0:
            return None
        whole.append((tuple(others.elements()), factor // times))
        a = a - _sum(whole[-1:]) * b
    return _sum(whole)


def _split(a: Dim, b: Dim) -> tuple[Dim, Dim]:
    """`a` as `whole * b + rest`, by the terms that `b` visibly divides."""
    if len(terms_of(b)) == 1:
        parts = [_sum([term]) for term in terms_of(a).items()]
    else:
        parts = [_sum([(moving, 1)]) * factor for moving, factor in by_indices(a).items()]
    wholes = (part // b if isinstance(part, int) and isinstance(b, int) else _exactly(part, b) for part in parts)
    whole = sum(one for one in wholes if one is not None)
    return whole, a - whole * b


def _common_factors(rest: Dim, b: Dim) -> Iterable[tuple[Dim, Dim, Dim]]:
    """Each `factor` of `b` for which `rest` is `upper * factor + lower`, with `lower` below the factor."""
    for step in sorted(by_indices(rest).values(), key=lambda step: (-abs(content(step)), repr(step))):
        shape = _exactly(step, content(step))
        common = math.gcd(content(step), content(b)) * (
            shape if shape is not None and _exactly(b, shape) is not None else 1
        )
        if common not in (1, b) and is_at_most(1, common):
            upper, lower = _split(rest, common)
            if is_within(lower, common):
                yield common, upper, lower


def _lone_call(dim: Dim, function: str) -> Call | None:
    match list(terms_of(dim).items()):
        case [((Call() as call,), 1)] if call.function == function:
            return call
    return None


@lru_cache(maxsize=16384)
def _quotient(a: Dim, b: Dim) -> Dim:
    if b == 0:
        raise ZeroDivisionError
    if isinstance(b, int) and b < 0:
        return -a // -b
    whole, rest = _split(a, b)
    if rest == 0 or is_within(rest, b):
        return whole
    if is_within(rest + b, b):
        return whole - 1
    for common, upper, _ in _common_factors(rest, b):
        return whole + upper // (b // common)
    if inner := _lone_call(rest, "//"):
        return whole + inner.a // (inner.b * b)
    least = _least(rest)
    least = least // b if isinstance(b, int) and math.isfinite(least) else 0 if least >= 0 else -math.inf
    return whole + _atom(Call("//", rest, b, least))


@lru_cache(maxsize=16384)
def _remainder(a: Dim, b: Dim) -> Dim:
    if b == 0:
        raise ZeroDivisionError
    if isinstance(b, int) and b < 0:
        return -(-a % -b)
    _, rest = _split(a, b)
    if rest == 0 or is_within(rest, b):
        return rest
    for common, upper, lower in _common_factors(rest, b):
        return upper % (b // common) * common + lower
    if (inner := _lone_call(rest, "%")) and _split(inner.b, b)[1] == 0:
        return inner.a % b
    return _atom(Call("%", rest, b, 0))


def _outer_calls(dim: Dim) -> list[Call]:
    return list(dict.fromkeys(atom for monomial in terms_of(dim) for atom in monomial if isinstance(atom, Call)))


@lru_cache(maxsize=16384)
def _rejoined(dim: Dim) -> Dim:
    """`a // b * b + a % b` is `a`."""
    calls = _outer_calls(dim)
    for call in calls if len(calls) > 1 else ():
        if call.function == "%":
            joined: Dim = 0
            for monomial, factor in terms_of(dim).items():
                atoms = (call.a - call.a // call.b * call.b if atom == call else _atom(atom) for atom in monomial)
                joined = joined + factor * product(atoms)
            if len(_outer_calls(joined)) < len(calls):
                return _rejoined(joined)
    return dim
