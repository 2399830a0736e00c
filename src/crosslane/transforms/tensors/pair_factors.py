"""Where both sides of an integer product fit in 16 bits, as quantised ones do, put two terms into each word.

A processor multiplies and adds such pairs in one instruction, and the weights take half the memory.
"""

from __future__ import annotations

from crosslane.core.ir import Module
from crosslane.dialects.formulas import Formula, Packing
from crosslane.dialects.nests import models_in
from crosslane.transforms.tensors.tilings import DEFAULT_TILING, Tiling
from crosslane.transforms.tensors.words import Words, bounds_of, change_integer_products

_HALVES = range(-1 << 15, 1 << 15)


def pair_factors(module: Module, tiling: Tiling = DEFAULT_TILING) -> None:
    for model in models_in(module) if tiling.multiplies_pairs else ():
        change_integer_products(model, _in_pairs)


def _in_pairs(words: Words) -> Formula | None:
    fits = all(end in _HALVES for side in (words.product.left, words.product.right) for end in bounds_of(side))
    return words.sum(Packing.HALVES) if fits else None
