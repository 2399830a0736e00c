import numpy as np
import pytest

import crosslane as xl

HEAD = """
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
"""
INDEX = np.arange(128)


def within(groups, a, function):
    """`function` of the values of each thread's group, and of the thread's rank in it."""
    return [function(a[groups == group], np.sum(groups[:i] == group)) for i, group in enumerate(groups)]


def bits(votes):
    return sum(int(vote) << rank for rank, vote in enumerate(votes))


def collectives(groups, a):
    functions = {
        "g.size()": lambda v, rank: len(v),
        "g.thread_rank()": lambda v, rank: rank,
        "g.shfl(a, 1)": lambda v, rank: v[1 % len(v)],
        "g.shfl(Odd{1, char(a), 2}, 0).b": lambda v, rank: v[0],
        "g.shfl_up(a * 1.0, 2)": lambda v, rank: v[rank - 2 if rank >= 2 else rank],
        "g.shfl_down(short(a), 3)": lambda v, rank: v[rank + 3 if rank + 3 < len(v) else rank],
        "g.ballot(a & 1)": lambda v, rank: bits(v & 1),
        "g.any(a == 0) + 2 * g.all(a)": lambda v, rank: 2 if v.all() else 1,
        "g.match_any(a)": lambda v, rank: bits(v == v[rank]),
        "cg::reduce(g, a, cg::plus<int>())": lambda v, rank: v.sum(),
        "cg::reduce(g, a, cg::less<int>())": lambda v, rank: v.min(),
        "cg::reduce(g, a, [](int p, int q) { return p ^ q; })": lambda v, rank: np.bitwise_xor.reduce(v),
        "cg::inclusive_scan(g, a, cg::greater<int>())": lambda v, rank: v[: rank + 1].max(),
        "cg::exclusive_scan(g, a)": lambda v, rank: v[:rank].sum(),
    }
    return {expression: within(groups, a, function) for expression, function in functions.items()}


@pytest.mark.parametrize(
    ("group", "members"),
    [
        ("cg::tiled_partition<8>(warp)", lambda a: INDEX // 8),
        ("warp", lambda a: INDEX // 32),
        ("cg::labeled_partition(warp, a % 3)", lambda a: INDEX // 32 * 3 + a % 3),
    ],
)
def test_collectives(check, rng, group, members):
    a = rng.integers(0, 12, 128, dtype=np.int32)
    body = f"""
        struct Odd {{ short a; char b; short c; }};
        cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
        auto g = {group};
        g.sync();
    """
    check(collectives(members(a), a), head=HEAD, body=body, block=64, a=a)


def test_ranks_and_partitions(check, rng):
    a = rng.integers(0, 12, 128, dtype=np.int32)
    sides = INDEX // 32 * 2 + a % 2
    check(
        {
            "block.thread_rank() + 1000 * block.size()": INDEX % 64 + 64000,
            "block.group_index().x + block.thread_index().x": INDEX // 64 + INDEX % 64,
            "grid.thread_rank() + 1000 * grid.size()": INDEX + 128000,
            "tile.meta_group_rank() + 10 * tile.meta_group_size()": INDEX % 64 // 16 + 40,
            "tile.shfl_xor(a, 5)": a[INDEX ^ 5],
            "a % 2 ? cg::coalesced_threads().size() : 0": within(sides, a, lambda v, rank: np.sum(v % 2)),
            "cg::binary_partition(cg::tiled_partition<32>(block), a % 2).thread_rank()": within(
                sides, a, lambda v, rank: rank
            ),
            "sum(block, room, a)": np.repeat(a.reshape(-1, 64).sum(1), 64),
            "sum(tile, room + threadIdx.x / 16 * 16, a)": np.repeat(a.reshape(-1, 16).sum(1), 16),
            "sum(cg::tiled_partition(block, 4), room + threadIdx.x / 4 * 4, a)": np.repeat(a.reshape(-1, 4).sum(1), 4),
            "copied[63 - threadIdx.x]": a[INDEX ^ 63],
        },
        head=HEAD
        + """
        __device__ int sum(cg::thread_group g, int *room, int value) {
            room[g.thread_rank()] = value;
            cg::sync(g);
            int total = 0;
            for (int i = 0; i < g.size(); ++i) total += room[i];
            __syncthreads();
            return total;
        }""",
        body="""
            __shared__ int room[64], copied[64];
            cg::thread_block block = cg::this_thread_block();
            cg::grid_group grid = cg::this_grid();
            auto tile = cg::tiled_partition<16>(block);
            cg::memcpy_async(block, copied, a_ + blockIdx.x * 64, sizeof copied);
            cg::wait(block);
        """,
        block=64,
        a=a,
    )


def test_tiles_of_several_warps(check, rng):
    a, index = rng.integers(0, 200, 512, dtype=np.int32), np.arange(512)
    pairs, halves = index // 64, index // 128
    check(
        {
            "pair.thread_rank() + 100 * pair.meta_group_rank() + 1000 * pair.meta_group_size()": index % 64
            + 100 * (pairs % 2)
            + 2000,
            "half.shfl(a * 1.0, 77)": a[halves * 128 + 77],
            "pair.any(a < 2) + 2 * pair.all(a < 198)": within(pairs, a, lambda v, _: any(v < 2) + 2 * all(v < 198)),
            "cg::reduce(half, a, cg::plus<int>())": within(halves, a, lambda v, rank: v.sum()),
            "cg::inclusive_scan(half, a)": within(halves, a, lambda v, rank: v[: rank + 1].sum()),
            "cg::exclusive_scan(half, a)": within(halves, a, lambda v, rank: v[:rank].sum()),
            "rotated": a[pairs * 64 + (index + pairs % 4) % 64],
        },
        head=HEAD,
        body="""
            __shared__ int room[256];
            auto half = cg::tiled_partition<128>(cg::this_thread_block());
            cg::thread_block_tile<64> pair = cg::tiled_partition<64>(half);
            int rotated = a;
            for (int turn = 0; turn < threadIdx.x / 64; ++turn) {  // each tile waits a different number of times
                room[threadIdx.x] = rotated;
                pair.sync();
                rotated = room[threadIdx.x / 64 * 64 + (threadIdx.x + 1) % 64];
                pair.sync();
            }
        """,
        block=256,
        a=a,
    )


def test_the_size_of_a_tile_is_a_power_of_two():
    source = f"{HEAD}__global__ void k() {{\ncg::tiled_partition<3>(cg::this_thread_block());\n}}"
    with pytest.raises(xl.CompileError, match="power of two") as caught:
        xl.compile(source, language="cuda", device="cpu")
    assert caught.value.diagnostics[0].line == HEAD.count("\n") + 2


def test_broadcast_of_one_call_and_position_in_the_grid(check):
    i = np.arange(64, dtype=np.int32)
    check(
        {
            "cg::invoke_one_broadcast(cg::tiled_partition<8>(block), [](int x) { return 2 * x; }, n)": i // 8 * 16,
            "cg::this_grid().thread_index().x": i,
            "cg::this_grid().dim_threads().x": 64,
        },
        head="#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;",
        body="__shared__ cg::block_tile_memory<32> room; auto block = cg::this_thread_block(room);",
        n=i,
    )
