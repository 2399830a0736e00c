import numpy as np
import pytest

import crosslane as xl
from crosslane.tools.conform.cpp.models import within

HEAD = """
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
"""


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


def test_a_tile_of_64_is_a_wave_in_hip(check, rng):
    a, i = rng.integers(0, 2**40, 128), np.arange(128)
    rank = i % 64
    check(
        {
            "wave.shfl(a, 63 - i)": a[i ^ 63],
            "wave.shfl_down(int(a % 999), 40)": a[np.where(rank < 24, i + 40, i)] % 999,
            "wave.shfl_up(short(a % 999), 1)": a[i - (rank > 0)] % 999,
            "wave.shfl_xor(i, 33)": i ^ 33,
            "wave.ballot(a & 1)": np.packbits(a & 1, bitorder="little").view(np.int64).repeat(64),
        },
        head="#include <hip/hip_cooperative_groups.h>\nnamespace cg = cooperative_groups;",
        body="auto wave = cg::tiled_partition<64>(cg::this_thread_block());",
        language="hip",
        block=128,
        a=a,
    )


def test_a_tile_that_lacks_a_warp_fails_and_does_not_wait(values):
    source = f"{HEAD}__global__ void k(int *) {{ cg::tiled_partition<64>(cg::this_thread_block()).sync(); }}"
    with pytest.raises(xl.LaunchError, match="past the end of its block"):
        values(source, 1, threads=96)


def test_scans_and_reductions_that_update_an_atomic(check, rng):
    a = rng.integers(1, 100, 32, dtype=np.int32)
    rows = a.reshape(4, 8)
    through, total = rows.cumsum(1).ravel(), rows.sum(1).repeat(8)
    check(
        {
            "cg::exclusive_scan_update(tile, own, a)": 5 + through - a,
            "cg::inclusive_scan_update(tile, own, a, add)": 5 + total + through,
            "(cg::reduce_update_async(tile, own, a, add), decltype(tile)::sync(), own.load())": 5 + 3 * total,
        },
        head=HEAD + "#include <cuda/atomic>",
        body="""
            __shared__ cuda::atomic<int, cuda::thread_scope_block> sums[4];
            auto tile = cg::tiled_partition<8>(cg::this_thread_block());
            auto add = [](int x, int y) { return x + y; };
            auto &own = sums[i / 8];
            own = 5;
            tile.sync();
        """,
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
