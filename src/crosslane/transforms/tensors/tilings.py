"""The numbers by which one set of kernel generators serves every kind of device."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from crosslane.abi import sizes
from crosslane.abi.sizes import Dim
from crosslane.analysis.attention import Attention
from crosslane.analysis.nests import Product, count_of, runs_along, typical
from crosslane.dialects.formulas import Packing
from crosslane.transforms.widen import VectorUnit

_WORD = 4
_LEAST_ROWS = 2
_LEAST_TELLING_FACTOR = 16
_FEW_QUERIES = 8  # from here on a tile with idle lanes is quicker than reading the keys once for each query
_OVERHEAD = 0.6  # of a tile's side, in rows or columns: what a smaller tile loses to loads


class Tile(NamedTuple):
    """Each thread holds `rows` by `columns` sums. Its columns are `lanes` apart, with its neighbours' in between."""

    rows: int
    columns: int
    lanes: int

    @property
    def panel(self) -> int:
        return self.columns * self.lanes


@dataclass(frozen=True)
class Tiling:
    """The defaults are for a GPU."""

    lanes: int = 16  # threads along a product's columns, for sums of four bytes
    row_groups: int = 8  # and along its rows
    columns: int = 4  # the most that a thread holds
    rows: int = 8
    sums: int = 32
    least_threads: int = 128  # in a block of any other kernel
    most_threads: int = 256
    busy_threads: int = 32768  # enough to fill the device
    cache_bytes: int = 0  # of a core that runs neighbouring blocks one after another
    multiplies_pairs: bool = False  # of 16-bit integers, and adds them, as quickly as it does one float
    byte_packing: Packing | None = None  # of four bytes to a word, for which that holds too

    def tile(self, product: Product) -> Tile:
        lanes = self.lanes * _WORD // max(product.sum.type.size, _WORD)
        columns = _best_side(count_of(product.columns), self.columns, lanes)
        rows = min(self.rows, self.sums // columns)
        sums = typical(count_of([*product.batch, *product.rows, *product.columns]))
        while rows > _LEAST_ROWS and sums < rows * columns * self.busy_threads:
            rows //= 2
        return Tile(_best_side(count_of(product.rows), rows, 1), columns, lanes)

    def attention_tile(self, queries: Dim) -> Tile:
        """The rows are a power of two, as head sizes are."""
        return Tile(min(1 << (self.sums // 2).bit_length() - 1, 8), _best_side(queries, 2, self.lanes), self.lanes)

    def tiles_queries(self, attention: Attention) -> Dim:
        """1 in the runs that take tiles of queries, and 0 in those that take them one by one."""
        queries = count_of(attention.queries)
        # Where they are as many as the keys, or are an area, few of them are too quick or too rare to matter.
        may_decode = queries != count_of([attention.key]) and len(sizes.variables_in(queries)) <= 1
        if not may_decode or not all(runs_along(attention.value, last) for last in attention.channels[-1:]):
            return 1
        return sizes.minimum(queries // min(self.lanes, _FEW_QUERIES), 1)


def tiling_for(unit: VectorUnit | None) -> Tiling:
    """For a processor with that vector unit, or with none for a GPU."""
    if unit is None:
        return Tiling()
    lanes = unit.register_bytes // _WORD
    return Tiling(
        lanes=lanes,
        row_groups=1,
        columns=unit.registers // 8,
        sums=unit.registers * 3 // 4,
        least_threads=lanes,
        busy_threads=8 * lanes,
        cache_bytes=unit.register_bytes << 13,
        multiplies_pairs=True,
        byte_packing={"signed": Packing.SIGNED_BYTES, "mixed": Packing.MIXED_BYTES}.get(unit.byte_products),
    )


# For a pass that is run by its name. With it, each has something to do.
DEFAULT_TILING = tiling_for(VectorUnit(byte_products="mixed"))


def _best_side(extent: Dim, most: int, lanes: int) -> int:
    """The largest that wastes little at the edge. Of an open extent, a large constant factor tells as much."""
    factors = list(sizes.terms_of(extent).values())
    if not isinstance(extent, int) and (len(factors) > 1 or factors[0] < _LEAST_TELLING_FACTOR * lanes):
        return most
    return min(range(most, 0, -1), key=lambda side: -(-max(factors, default=1) // (side * lanes)) * (side + _OVERHEAD))
