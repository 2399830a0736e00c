#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>

#include "table.h"

namespace cg = cooperative_groups;

struct Odd { short a; char b; short c; };

template <class Group> __device__ void collectives(Cell *table, Group g, int a) {
    g.sync();
    PUT(g.size()), PUT(g.thread_rank());
    PUT(g.shfl(a, 1)), PUT(g.shfl(Odd{1, char(a), 2}, 0).b), PUT(int(g.shfl_up(a * 1.0, 2))), PUT(g.shfl_down(a, 3));
    PUT(g.ballot(a & 1)), PUT(g.any(a == 0) + 2 * g.all(a)), PUT(g.match_any(a));
    PUT(cg::reduce(g, a, cg::plus<int>())), PUT(cg::reduce(g, a, [](int p, int q) { return p ^ q; }));
    PUT(cg::inclusive_scan(g, a, cg::greater<int>())), PUT(cg::exclusive_scan(g, a));
}

__global__ void tiles(Cell *table, const int *a_) {
    int a = a_[start(table)];
    collectives(table, cg::tiled_partition<8>(cg::this_thread_block()), a);
}

__global__ void labelled(Cell *table, const int *a_) {
    int a = a_[start(table)];
    collectives(table, cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), a % 3), a);
}

__device__ int neighbour(cg::thread_group g, int *room, int value) {
    room[g.thread_rank()] = value;
    cg::sync(g);
    int other = room[(g.thread_rank() + 1) % g.size()];
    __syncthreads();
    return other;
}

__global__ void partitions(Cell *table, const int *a_) {
    __shared__ int room[64], copied[64];
    int a = a_[start(table)], t = threadIdx.x;
    cg::thread_block block = cg::this_thread_block();
    cg::grid_group grid = cg::this_grid();
    auto tile = cg::tiled_partition<16>(block);
    PUT(block.thread_rank()), PUT(block.group_index().x), PUT(grid.thread_rank()), PUT(grid.size());
    PUT(tile.meta_group_rank()), PUT(tile.meta_group_size()), PUT(tile.shfl_xor(a, 5));
    if (a % 2) PUT(cg::coalesced_threads().size());
    PUT_AS(binary_rank, cg::binary_partition(cg::tiled_partition<32>(block), a % 2).thread_rank());
    PUT(neighbour(block, room, a)), PUT(neighbour(cg::tiled_partition(block, 4), room + t / 4 * 4, a));
    cg::memcpy_async(block, copied, a_ + blockIdx.x * 64, sizeof copied);
    cg::wait(block);
    PUT(copied[63 - t]);

    typedef cuda::atomic_ref<int, cuda::thread_scope_block> Total;
    cg::reduce_store_async(tile, &room[t / 16], a, cg::plus<int>());
    block.sync();
    cg::reduce_update_async(tile, Total(room[t / 16]), a, cg::plus<int>());
    block.sync();
    PUT(room[t / 16]);
}

__global__ void wide_tiles(Cell *table, const int *a_) {
    __shared__ int room[128];
    int i = start(table), a = a_[i];
    cg::thread_block_tile<64> pair = cg::tiled_partition<64>(cg::this_thread_block());
    PUT(pair.thread_rank()), PUT(pair.shfl(a, 47)), PUT(cg::reduce(pair, a, cg::plus<int>()));
    PUT(cg::inclusive_scan(pair, a));
    for (int turn = 0; turn <= i / 64; ++turn) {  // each tile waits a different number of times
        room[i] = a;
        pair.sync();
        a = room[i / 64 * 64 + (i + 1) % 64];
        pair.sync();
    }
    PUT_AS(rotated, a);
}
