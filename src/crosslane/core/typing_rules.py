"""The one-line signatures by which operations declare their operand and result types.

`"int:T, T -> bool:T"` reads: an integer type T, the same again, giving one `i1` for each lane of T.

    int, float, ptr, number, any    a scalar of that kind, or a vector of them; `kind:T` also names it
    address                         a `ptr`, or a dialect's type that `is_address`
    T                               the type already named T
    bool:T, element:T               T with `i1` elements; T's element
    i1, i32, i64                    exactly that
    scalar kind, vector kind        only with one lane; only with several
    kind...                         any number more, at the end of the operands or the results
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from crosslane.core.named_types import NamedType
from crosslane.core.types import BOOL, I32, I64, FloatType, IntType, PointerType, Type

_KINDS: dict[str, type[Type] | tuple[type[Type], ...]] = {
    "int": IntType,
    "float": FloatType,
    "ptr": PointerType,
    "number": (IntType, FloatType),
    "address": (PointerType, NamedType),
    "any": Type,
}
_EXACT: dict[str, Type] = {type.text: type for type in (BOOL, I32, I64)}


class _Term(NamedTuple):
    kind: str
    variable: str
    repeats: bool
    form: str  # "scalar", "vector", or "" for either

    @classmethod
    @cache
    def parse(cls, text: str) -> _Term:
        form, _, rest = text.strip().rpartition(" ")
        kind, _, variable = rest.removesuffix("...").partition(":")
        if kind.isupper():
            kind, variable = "any", kind
        return cls(kind, variable, rest.endswith("..."), form)

    def derive(self, named: Type) -> Type:
        return named.with_element(BOOL) if self.kind == "bool" else named.element if self.kind == "element" else named


class TypingRule:
    def __init__(self, text: str) -> None:
        self.text = text
        self.operands, self.results = (
            [_Term.parse(t) for t in side.split(",") if t.strip()] for side in text.split("->")
        )
        self._verdict = lru_cache(maxsize=1024)(self._judge)  # a program has few combinations of types
        self._naming_operand: dict[str, int] = {}
        for index, term in enumerate(self.operands):
            if term.variable and term.kind in _KINDS:
                self._naming_operand.setdefault(term.variable, index)

    def result_types(self, operand_types: Sequence[Type]) -> list[Type]:
        """The results that follow from the operands. Those that don't are left to the caller."""
        types = []
        for term in self.results:
            if term.kind in _EXACT:
                types.append(_EXACT[term.kind])
            elif term.variable in self._naming_operand:
                types.append(term.derive(operand_types[self._naming_operand[term.variable]]))
        return types

    def accepts(self, operand_types: Iterable[Type], result_types: Iterable[Type]) -> bool:
        return self._verdict(tuple(operand_types), tuple(result_types))

    def _judge(self, operand_types: tuple[Type, ...], result_types: tuple[Type, ...]) -> bool:
        pairs: list[tuple[_Term, Type]] = []
        for terms, types in ((self.operands, operand_types), (self.results, result_types)):
            if terms and terms[-1].repeats:
                terms = terms[:-1] + terms[-1:] * (len(types) - len(terms) + 1)
            if len(terms) != len(types):
                return False
            pairs += zip(terms, types, strict=True)
        named: dict[str, Type] = {}
        for term, type in pairs:
            if not type.has_values or term.form == ("scalar" if type.lanes > 1 else "vector"):
                return False
            if term.kind in _KINDS and not isinstance(type.element, _KINDS[term.kind]):
                return False
            if term.kind == "address" and isinstance(type, NamedType) and not type.is_address:
                return False
            if term.kind in _KINDS and term.variable and named.setdefault(term.variable, type) is not type:
                return False
        return all(
            type is (_EXACT.get(term.kind) or term.derive(named[term.variable]))
            for term, type in pairs
            if term.kind not in _KINDS
        )
