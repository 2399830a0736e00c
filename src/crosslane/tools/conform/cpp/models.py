"""Small models that several groups share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from crosslane.tools.conform.comparing import Values


def signed(number: int, bits: int = 32) -> int:
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def mask_of(votes: Any) -> int:
    return sum(bool(vote) << place for place, vote in enumerate(votes))


def within(groups: Any, values: Values, function: Callable[[Values, int], Any]) -> Values:
    """For each thread, `function` of the values of its group, and of its own rank there."""
    return np.array([function(values[groups == own], int(sum(groups[:i] == own))) for i, own in enumerate(groups)])


def ballot(votes: Values) -> Values:
    """What each thread of one block gets."""
    return within(np.arange(len(votes)) // 32, votes, lambda warp, _: mask_of(warp))


def company(keys: Values) -> Values:
    """For each thread of one block, the lanes of its warp that have the same key."""
    return within(np.arange(len(keys)) // 32, keys, lambda warp, lane: mask_of(warp == warp[lane]))


def words(random: np.random.Generator, count: int = 128) -> dict[str, Values]:
    """Three arrays, which start with every pair of edge values."""
    edges = [0, 1, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x80807F7F, 0x00FF8000, 0x7F0180FF]
    a, b, c = random.integers(0, 2**32, (3, count), dtype=np.uint32)
    a[:64], b[:64] = np.repeat(edges, 8), np.tile(edges, 8)
    return {"a": a, "b": b, "c": c}


def nth_set(mask: int, base: int, offset: int, bits: int = 32) -> int:
    places = range(base, bits) if offset > 0 else range(base, -1, -1) if offset < 0 else range(base, base + 1)
    return [*[place for place in places if mask >> place & 1][max(abs(offset), 1) - 1 :], -1][0]
