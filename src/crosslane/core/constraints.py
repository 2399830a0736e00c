"""What a declaration may demand of an attribute's value, beyond its type."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple


class Constraint(NamedTuple):
    wording: str  # completes "needs 'size' to be"
    holds: Callable[[Any], bool]


def _is_number(value: Any) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def between(least: int, most: int) -> Constraint:
    return Constraint(f"from {least:,} to {most:,}", lambda n: _is_number(n) and least <= n <= most)


def at_least(least: int) -> Constraint:
    return Constraint(f"{least} or more", lambda n: _is_number(n) and n >= least)


def each(item: Constraint) -> Constraint:
    return Constraint(f"a list in which each is {item.wording}", lambda items: all(map(item.holds, items)))


NUMBER = Constraint("a number", _is_number)
ALIGNMENT = Constraint("a power of two, up to 2**32", lambda n: _is_number(n) and 0 < n <= 2**32 and not n & n - 1)
