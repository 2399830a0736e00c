"""Kernels that wait for their whole grid."""

import numpy as np
import pytest
from routes import every_route, load

import crosslane as xl
from crosslane.abi.cpu import MAX_COOPERATIVE_BLOCKS

SOURCE = """
#include <cassert>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

// Shared memory, a local array and a plain value all live across the barriers.
__global__ void mirror(unsigned *data, int rounds) {
    cg::grid_group grid = cg::this_grid();
    __shared__ unsigned first[64];
    unsigned i = grid.thread_rank(), own = data[i], history[4] = {};
    first[threadIdx.x] = own;
    for (int round = 0; round < rounds; ++round) {
        unsigned other = history[round % 4] = data[grid.size() - 1 - i];
        grid.sync();
        data[i] = 3 * other + i;
        cg::sync(grid);
    }
    data[i] += own + first[blockDim.x - 1 - threadIdx.x] + history[(rounds - 1) % 4];
}

// Blocks and threads leave at different rounds, and each round counts those that are left.
__global__ void dwindle(int *counts, int *seen) {
    int rounds = (blockIdx.x + threadIdx.x / 8) % 5;
    for (int round = 0;; ++round) {
        if (round == rounds) return;
        atomicAdd(&counts[round], 1);
        cg::this_grid().sync();
        seen[blockIdx.x * blockDim.x + threadIdx.x] += counts[round];
    }
}

// Only a block that has an active thread at a barrier arrives there.
__global__ void skip(int *flag, int *seen) {
    if (threadIdx.x + 64 * (blockIdx.x == 0) < 8) {
        if (blockIdx.x == 1) *flag = 1;
        cg::this_grid().sync();
        seen[blockIdx.x] = flag[1];
    } else if (blockIdx.x == 0) {
        flag[1] = 7;
    }
}

__global__ void smooth(unsigned *from, unsigned *to, int size) {
    cg::grid_group grid = cg::this_grid();
    for (int step = 0; step < 6; ++step) {
        for (int i = grid.thread_rank(); i < size; i += grid.size()) to[i] = from[i] + from[(i + 1) % size];
        grid.sync();
        unsigned *old = from;
        from = to, to = old;
    }
}

__global__ void wait_for_later_block(int *turn, int *order) {
    cg::this_grid().sync();
    if (threadIdx.x == 0) {
        int mine = gridDim.x - 1 - blockIdx.x;
        while (atomicAdd(turn, 0) != mine) {}
        order[mine] = blockIdx.x;
        __threadfence();
        atomicAdd(turn, 1);
    }
    cg::this_grid().sync();
    order[gridDim.x + blockIdx.x] = *turn;
}

__global__ void own_barrier(volatile int *arrived, int *seen) {
    for (int round = 1; round <= 5; ++round) {
        __syncthreads();
        if (threadIdx.x == 0) {
            atomicAdd((int *)&arrived[round], 1);
            while (arrived[round] < gridDim.x) {}
        }
        __syncthreads();
        seen[blockIdx.x * blockDim.x + threadIdx.x] += arrived[round];
    }
}

__global__ void go_wrong(int *address, int way) {
    for (int round = 0;; ++round) {
        if (round < 2 && blockIdx.x % 20 == 0 && threadIdx.x == 0) printf("%d:%d ", round, blockIdx.x);
        cg::this_grid().sync();
        if (round == 2 && blockIdx.x == 17) {
            assert(way != 0);
            *address = 1;
        }
    }
}
"""


def mirrored(data, rounds, threads):
    index, own = np.arange(data.size, dtype=np.uint32), data
    for _ in range(rounds):
        other = data[::-1]
        data = 3 * other + index
    return data + own + own.reshape(-1, threads)[:, ::-1].ravel() + other


def assert_mirrors(run, grid, threads, rounds):
    data = np.random.default_rng(1).integers(0, 2**32, np.prod(grid) * threads, dtype=np.uint32)
    expected = mirrored(data, rounds, threads)
    run("mirror", grid, threads, data, rounds)
    np.testing.assert_array_equal(data, expected)


@pytest.fixture(scope="module")
def on_cpu():
    return load("cpu", SOURCE)


@every_route
def test_blocks_exchange_data_and_keep_their_own(route):
    run = load(route, SOURCE)
    assert_mirrors(run, (2, 1, 2), 40, 5)

    counts, seen = np.zeros(5, np.int32), np.zeros((7, 16), np.int32)
    rounds = (np.arange(7)[:, None] + np.arange(16) // 8) % 5
    run("dwindle", 7, 16, counts, seen)
    assert counts.tolist() == [np.sum(rounds > round) for round in range(5)]
    np.testing.assert_array_equal(seen, np.cumsum([0, *counts])[rounds])

    flag, seen = np.zeros(2, np.int32), np.zeros(3, np.int32)
    run("skip", 3, 16, flag, seen)
    assert seen.tolist() == [0, 7, 7]


def test_time_steps_around_a_grid_stride_loop(on_cpu):
    data = expected = np.arange(1234, dtype=np.uint32) ** 2
    for _ in range(6):
        expected = expected + np.roll(expected, -1)
    on_cpu("smooth", 5, 48, data, np.zeros_like(data), data.size)
    np.testing.assert_array_equal(data, expected)


def test_the_limit_on_blocks(on_cpu):
    assert_mirrors(on_cpu, MAX_COOPERATIVE_BLOCKS, 40, 9)
    with pytest.raises(xl.LaunchError, match=f"'mirror' waits for its grid, .* {MAX_COOPERATIVE_BLOCKS} blocks"):
        assert_mirrors(on_cpu, (MAX_COOPERATIVE_BLOCKS // 2 + 1, 2), 40, 1)


def test_a_block_may_spin_on_a_later_one(on_cpu):
    turn, order = np.zeros(1, np.int32), np.zeros((2, 50), np.int32)
    on_cpu("wait_for_later_block", 50, 32, turn, order)
    assert order.tolist() == [list(range(49, -1, -1)), [50] * 50]


def test_a_few_blocks_may_make_a_barrier_of_their_own(on_cpu):
    seen = np.zeros((256, 32), np.int32)
    on_cpu("own_barrier", 256, 32, np.zeros(6, np.int32), seen)
    assert (seen == 5 * 256).all()


@pytest.mark.parametrize(("way", "words"), [(0, r"way != 0 .*block \(17, 0, 0\)"), (1, "null pointer")])
def test_a_fault_ends_all_blocks_and_output_is_in_order(on_cpu, capsys, way, words):
    with pytest.raises(xl.LaunchError, match=words):
        on_cpu("go_wrong", 50, 32, None, way)
    assert capsys.readouterr().out == "0:0 0:20 0:40 1:0 1:20 1:40 "
    assert_mirrors(on_cpu, 50, 40, 2)
