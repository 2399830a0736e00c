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
