"""The algebraic rewrites that `simplify` applies. `m.facts` is a `Ranges`.

Canonical forms: a constant stands on the right, subtracting one is adding, and shifting left by one is multiplying.
"""

from __future__ import annotations

from collections.abc import Iterator

from crosslane.core.ir import Operation
from crosslane.core.rewriter import Match, Rule, RuleSet, Variable
from crosslane.core.types import BOOL, bits_of
from crosslane.dialects.arith import (
    MIRRORED,
    OPPOSITE,
    Add,
    And,
    AShr,
    Bitcast,
    FAbs,
    FAdd,
    FCompare,
    FDiv,
    FloatConvert,
    FMul,
    FNeg,
    FSub,
    ICompare,
    LShr,
    Mul,
    Or,
    SDiv,
    Select,
    Shl,
    SignExtend,
    SMax,
    SMin,
    SRem,
    Sub,
    Truncate,
    UDiv,
    UMax,
    UMin,
    URem,
    Xor,
    ZeroExtend,
)
from crosslane.dialects.memory import Cast

x, y, z = Variable("x"), Variable("y"), Variable("z")
c, d = Variable("c", constant=True), Variable("d", constant=True)


def _is_bool(m: Match) -> bool:
    return m.x.type.element is BOOL


def _gives_bool(m: Match) -> bool:
    return m.root.result.type.element is BOOL


def _non_negative(m: Match) -> bool:
    return all(map(m.facts.is_non_negative, m.root.operands))


def _same_type(m: Match) -> bool:
    return m.x.type is m.root.result.type


def _power_of_two(m: Match) -> bool:
    return bool(m.c.constant.bit_count() == 1)


def _both_nsw(m: Match, combined: int) -> bool:
    low, high = m.c.type.signed_range
    return bool(low <= combined <= high and m.root.attributes.get("nsw") and _inner(m).attributes.get("nsw"))


def _inner(m: Match) -> Operation:
    """Of a root with one constant operand, the operation that makes the other."""
    return next(value.op for value in m.root.operands if value.op and value.constant is None)


def _signed(m: Match, name: str) -> int:
    value = getattr(m, name)
    return int(value.type.signed(value.constant))


def _integers() -> Iterator[Rule]:
    kind: type[Operation]
    for kind in (Add, Sub, Or, Xor, Shl, LShr, AShr):
        yield Rule((kind, x, 0), x)
    for kind in (And, Or, SMin, SMax, UMin, UMax):
        yield Rule((kind, x, x), x)
    for kind in (Mul, UDiv, SDiv):
        yield Rule((kind, x, 1), x)
    yield from (Rule(pattern, 0) for pattern in ((Mul, x, 0), (And, x, 0), (Sub, x, x), (Xor, x, x), (SRem, x, 1)))
    yield Rule((And, x, -1), x)
    yield Rule((Or, x, -1), -1)
    yield Rule((Sub, (Add, x, y), y), x)
    yield Rule((Sub, (Add, y, x), y), x)
    yield Rule((Add, (Sub, x, y), y), x)
    nsw = {"nsw": lambda m: m.root.nsw and _signed(m, "c") != m.c.type.signed_range[0]}
    yield Rule((Sub, x, c), (Add, x, lambda m: -m.c.constant, nsw))
    nsw = {"nsw": lambda m: _both_nsw(m, _signed(m, "c") + _signed(m, "d"))}
    yield Rule((Add, (Add, x, c), d), (Add, x, lambda m: m.c.constant + m.d.constant, nsw))
    nsw = {"nsw": lambda m: _both_nsw(m, _signed(m, "c") * _signed(m, "d"))}
    yield Rule((Mul, (Mul, x, c), d), (Mul, x, lambda m: m.c.constant * m.d.constant, nsw))
    yield Rule((And, (And, x, c), d), (And, x, lambda m: m.c.constant & m.d.constant))
    yield Rule((Xor, (Xor, x, c), d), (Xor, x, lambda m: m.c.constant ^ m.d.constant))
    yield Rule((Shl, x, c), (Mul, x, lambda m: 1 << min(m.c.constant, m.c.type.width)))
    yield Rule((UDiv, x, c), (LShr, x, lambda m: m.c.constant.bit_length() - 1), when=_power_of_two)
    yield Rule((URem, x, c), (And, x, lambda m: m.c.constant - 1), when=_power_of_two)
    yield Rule((Sub, x, (Mul, (SDiv, x, y), y)), (SRem, x, y), when=lambda m: m.y.constant)


def _by_range() -> Iterator[Rule]:
    yield Rule((SDiv, x, y), (UDiv, x, y), when=_non_negative)
    yield Rule((SRem, x, y), (URem, x, y), when=_non_negative)
    yield Rule((AShr, x, y), (LShr, x, y), when=lambda m: m.x.type.width > 1 and m.facts.is_non_negative(m.x))
    yield Rule((URem, x, y), x, when=lambda m: m.facts.is_below(m.x, m.facts[m.y][0]))
    yield Rule((And, x, c), x, when=lambda m: m.facts.is_below(m.x, ~m.c.constant & (m.c.constant + 1)))
    yield Rule((And, x, c), 0, when=lambda m: not m.c.constant >> m.facts.trailing_zeros(m.x))
    for a, b in ((x, y), (y, x)):
        first, second = a.name, b.name

        def ordered(m: Match, low: str = first, high: str = second) -> bool:
            return bool(m.x.type.width > 1 and m.facts[getattr(m, low)][1] <= m.facts[getattr(m, high)][0])

        def disjoint(m: Match, low: str = first, high: str = second) -> bool:
            zeros = m.facts.trailing_zeros(getattr(m, high))
            return bool(zeros and m.facts.is_below(getattr(m, low), 1 << zeros))

        yield Rule((SMin, x, y), a, when=ordered)
        yield Rule((SMax, x, y), b, when=ordered)
        yield Rule((Or, x, y), (Add, x, y), when=disjoint)
    for kind in (Add, Sub, Mul):
        fits = lambda m: m.x.type.width > 1 and m.facts.cannot_overflow(m.root)  # noqa: E731
        yield Rule((kind, x, y, {"nsw": False}), (kind, x, y, {"nsw": True}), when=fits)
    for shift in (Shl, LShr, AShr):
        small = lambda m: m.facts.is_below(m.y, m.y.type.width)  # noqa: E731
        yield Rule((shift, x, y, {"in_range": False}), (shift, x, y, {"in_range": True}), when=small)


def _conversions() -> Iterator[Rule]:
    kind: type[Operation]
    for kind in (Bitcast, Cast):
        yield Rule((kind, x), x, when=_same_type)
        yield Rule((kind, (kind, x)), (kind, x))
    yield Rule((Truncate, (Truncate, x)), (Truncate, x))
    yield Rule((Truncate, (Select, z, x, y)), (Select, z, (Truncate, x), (Truncate, y)), when=_gives_bool)
    yield Rule((SignExtend, (ZeroExtend, x)), (ZeroExtend, x))
    for extend in (ZeroExtend, SignExtend):
        yield Rule((extend, (extend, x)), (extend, x))
        yield Rule((Truncate, (extend, x)), x, when=_same_type)
        yield Rule((Truncate, (extend, x)), (extend, x), when=lambda m: m.x.type.width < m.root.result.type.width)
        yield Rule((Truncate, (extend, x)), (Truncate, x), when=lambda m: m.x.type.width > m.root.result.type.width)
    for kind in (Add, Sub, Mul):
        yield Rule(
            (Truncate, (kind, x, y)),
            (kind, (Truncate, x), (Truncate, y)),
            when=lambda m: m.x.type.width == 64 and len(m.root.operands[0].users) == 1,
        )
    yield Rule((FloatConvert, x), x, when=_same_type)
    exact = lambda m: _same_type(m) and m.root.operands[0].type.width > m.x.type.width  # noqa: E731
    yield Rule((FloatConvert, (FloatConvert, x)), x, when=exact)


def _comparisons() -> Iterator[Rule]:
    def changed(predicate: str, table: dict[str, str]) -> str:
        return predicate[:-2] + table[predicate[-2:]]

    yield Rule((ICompare, x, x), lambda m: m.root.predicate[-2:] in ("eq", "le", "ge"))
    yield Rule((ICompare, c, x), (ICompare, x, c, {"predicate": lambda m: changed(m.root.predicate, MIRRORED)}))
    yield Rule((ICompare, (ZeroExtend, x), 0, {"predicate": "ne"}), x, when=_is_bool)
    yield Rule((ICompare, (ZeroExtend, x), 0, {"predicate": "eq"}), (Xor, x, 1), when=_is_bool)
    opposite = {"predicate": lambda m: changed(_inner(m).attributes["predicate"], OPPOSITE)}
    yield Rule((Xor, (ICompare, x, y), 1), (ICompare, x, y, opposite))
    # Floats compare the same after an exact widening, so `f > 0.5` need not be done in double.
    yield Rule(
        (FCompare, (FloatConvert, x), c),
        (FCompare, x, lambda m: m.c.type.element.decode(m.c.constant), {"predicate": lambda m: m.root.predicate}),
        when=lambda m: m.x.type.width < m.c.type.width and _fits_exactly(m),
    )


def _fits_exactly(m: Match) -> bool:
    number = m.c.type.element.decode(m.c.constant)
    return bool(m.x.type.element.decode(bits_of(m.x.type, number)) == number)


def _selects() -> Iterator[Rule]:
    def lanes_agree(m: Match) -> bool:
        return bool(_gives_bool(m) and m.x.type is m.y.type)

    yield Rule((Select, c, x, y), lambda m: m.x if m.c.constant else m.y)
    yield Rule((Select, z, x, x), x)
    yield Rule((Select, (Xor, z, 1), x, y), (Select, z, y, x))
    yield Rule((Select, x, y, 0), (And, x, y), when=lanes_agree)
    yield Rule((Select, x, 1, y), (Or, x, y), when=lanes_agree)
    yield Rule((Select, x, 0, y), (And, (Xor, x, 1), y), when=lanes_agree)
    yield Rule((Select, x, y, 1), (Or, (Xor, x, 1), y), when=lanes_agree)
    yield Rule((Select, x, y, x), (And, x, y))
    yield Rule((Select, x, x, y), (Or, x, y))
    for sign, least, greatest in (("s", SMin, SMax), ("u", UMin, UMax)):
        for relation in ("lt", "le", "gt", "ge"):
            first, second = (least, greatest) if relation[0] == "l" else (greatest, least)
            test = (ICompare, x, y, {"predicate": sign + relation})
            yield Rule((Select, test, x, y), (first, x, y))
            yield Rule((Select, test, y, x), (second, x, y))


def _reciprocal(m: Match) -> float:
    """Of the constant, or 0 where that is no normal number."""
    type = m.c.type.element
    number = type.decode(m.c.constant)
    return float(1 / number) if 2.0 ** (2 - type.bias) < abs(number) < 2.0 ** (type.bias - 2) else 0.0


def _floats() -> Iterator[Rule]:
    yield Rule((FMul, x, 1.0), x)
    yield Rule((FAdd, x, -0.0), x)
    yield Rule((FSub, x, 0.0), x)
    yield Rule((FNeg, (FNeg, x)), x)
    yield Rule((FAbs, (FNeg, x)), (FAbs, x))
    yield Rule((FDiv, x, c), (FMul, x, _reciprocal, {"contract": True}), when=_reciprocal, needs="approximate")
    yield Rule((FDiv, x, c), (FMul, x, _reciprocal), when=lambda m: _reciprocal(m) and _exact_power(m))


def _exact_power(m: Match) -> bool:
    return not m.c.constant & ((1 << m.c.type.element.fraction_bits) - 1)


RULES = RuleSet([*_integers(), *_by_range(), *_conversions(), *_comparisons(), *_selects(), *_floats()])
