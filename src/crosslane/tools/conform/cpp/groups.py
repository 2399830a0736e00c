"""Cooperative groups."""

from collections.abc import Callable
from typing import Any

import numpy as np

from crosslane.runtime.promises import Promise
from crosslane.tools.conform.cases import Group
from crosslane.tools.conform.comparing import Values, only
from crosslane.tools.conform.cpp.models import mask_of, within
from crosslane.tools.conform.launching import Launcher

group = Group(__file__)
source = group.source("groups.cu")


@group.case("cooperative-groups", source("tiles"), name="tiles")
@group.case("cooperative-groups", source("labelled"), name="labelled")
def collectives(kernel: Launcher) -> None:
    i, a = kernel.index, kernel.random.integers(0, 12, 64, np.int32)
    members = i // 8 if kernel.kernel.name == "tiles" else i // 32 * 3 + a % 3
    models: dict[str, Callable[[Values, int], Any]] = {
        "g.size()": lambda v, rank: len(v),
        "g.thread_rank()": lambda v, rank: rank,
        "g.shfl(a, 1)": lambda v, rank: v[1],
        "g.shfl(Odd{1, char(a), 2}, 0).b": lambda v, rank: v[0],
        "int(g.shfl_up(a * 1.0, 2))": lambda v, rank: v[rank - 2 if rank >= 2 else rank],
        "g.shfl_down(a, 3)": lambda v, rank: v[rank + 3 if rank + 3 < len(v) else rank],
        "g.ballot(a & 1)": lambda v, rank: mask_of(v & 1),
        "g.any(a == 0) + 2 * g.all(a)": lambda v, rank: 2 if v.all() else 1,
        "g.match_any(a)": lambda v, rank: mask_of(v == v[rank]),
        "cg::reduce(g, a, cg::plus<int>())": lambda v, rank: v.sum(),
        "cg::reduce(g, a, [](int p, int q) { return p ^ q; })": lambda v, rank: np.bitwise_xor.reduce(v),
        "cg::inclusive_scan(g, a, cg::greater<int>())": lambda v, rank: v[: rank + 1].max(),
        "cg::exclusive_scan(g, a)": lambda v, rank: v[:rank].sum(),
    }
    kernel.table({call: within(members, a, model) for call, model in models.items()}, a=a)


@group.case("cooperative-groups", source("partitions", grid=2))
def partitions(kernel: Launcher) -> None:
    i, a = kernel.index, kernel.random.integers(0, 99, 128, np.int32)
    sides = i // 32 * 2 + a % 2
    expected = {
        **{"block.thread_rank()": i % 64, "block.group_index().x": i // 64},
        **{"grid.thread_rank()": i, "grid.size()": 128},
        **{"tile.meta_group_rank()": i % 64 // 16, "tile.meta_group_size()": 4, "tile.shfl_xor(a, 5)": a[i ^ 5]},
        "cg::coalesced_threads().size()": only(a % 2, within(sides, a, lambda v, _: len(v))),
        "binary_rank": within(sides, a, lambda _, rank: rank),
        "neighbour(block, room, a)": a[i // 64 * 64 + (i + 1) % 64],
        "neighbour(cg::tiled_partition(block, 4), room + t / 4 * 4, a)": a[i // 4 * 4 + (i + 1) % 4],
        "copied[63 - t]": a[i ^ 63],
        "room[t / 16]": within(i // 16, a, lambda v, _: 2 * v.sum()),
    }
    kernel.table(expected, a=a)


@group.case("cooperative-groups", source("wide_tiles", 128), needs=Promise.SPINNING_APART)
def wide_tiles(kernel: Launcher) -> None:
    i, pair, a = kernel.index, kernel.index // 64, kernel.random.integers(0, 99, 128, np.int32)
    expected = {
        "pair.thread_rank()": i % 64,
        "pair.shfl(a, 47)": a[pair * 64 + 47],
        "cg::reduce(pair, a, cg::plus<int>())": within(pair, a, lambda v, _: v.sum()),
        "cg::inclusive_scan(pair, a)": within(pair, a, lambda v, rank: v[: rank + 1].sum()),
        "rotated": a[pair * 64 + (i + pair + 1) % 64],
    }
    kernel.table(expected, a=a)
