"""What widening must know of a machine."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class VectorUnit:
    """The sets hold sizes of elements, in bytes."""

    register_bytes: int = 64
    registers: int = 32
    has_mask_registers: bool = True  # then masking an access costs nothing
    masked_sizes: frozenset[int] = frozenset({1, 2, 4, 8})
    gather_sizes: frozenset[int] = frozenset({4, 8})
    scatter_sizes: frozenset[int] = frozenset({4, 8})
    converts_half: bool = True
    converts_long: bool = True  # to and from doubles
    table_bytes: int = 1024  # of the longest table that permutations look up sooner than a gather does
    has_windows: bool = True  # consecutive elements move faster than scattered ones, so patterns are worth finding
    byte_products: Literal["", "mixed", "signed"] = ""  # it sums four at once: unsigned by signed, or both signed
