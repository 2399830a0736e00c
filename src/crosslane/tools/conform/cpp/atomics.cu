#include <cooperative_groups.h>

#include "table.h"

#define UPDATE(scope, cell, x, taken)                                                                      \
    atomicAdd##scope(cell, x), atomicSub##scope(cell + 1, x);                                              \
    atomicMin##scope(cell + 2, x), atomicMax##scope(cell + 3, x);                                          \
    atomicAnd##scope(cell + 4, x | 0x50), atomicOr##scope(cell + 5, x & 0xff0), atomicXor##scope(cell + 6, x); \
    taken = atomicExch##scope(cell + 7, x);                                                                \
    for (T seen = 0, now; (now = atomicCAS##scope(cell + 8 + i % 8, seen, seen + 3)) != seen;) seen = now

// There are 16 cells for the device, 16 for the system, and 16 for each block, which works on them in shared memory.
template <class T> __device__ void integers(T *cells, const T *xs, T *taken) {
    __shared__ T shared[16];
    int i = thread_in_grid(), count = gridDim.x * blockDim.x;
    T x = xs[i], *own = cells + 32 + 16 * blockIdx.x;
    if (threadIdx.x < 16) shared[threadIdx.x] = own[threadIdx.x];
    __syncthreads();
    UPDATE(, cells, x, taken[i]);
    UPDATE(_system, cells + 16, x, taken[count + i]);
    UPDATE(_block, shared, x, taken[2 * count + i]);
    __syncthreads();
    if (threadIdx.x < 16) own[threadIdx.x] = shared[threadIdx.x];
}

__global__ void of_int(int *cells, const int *xs, int *taken) { integers(cells, xs, taken); }
__global__ void of_unsigned(unsigned *cells, const unsigned *xs, unsigned *taken) { integers(cells, xs, taken); }
__global__ void of_long(long long *cells, const long long *xs, long long *taken) { integers(cells, xs, taken); }
__global__ void of_unsigned_long(u64 *cells, const u64 *xs, u64 *taken) { integers(cells, xs, taken); }

__global__ void others(Cell *table, unsigned *counts, float *floats, double *doubles, int *tickets) {
    __shared__ unsigned wrapping[2];
    __shared__ unsigned short narrow[2];
    __shared__ float single;
    __shared__ double twofold;
    int i = start(table);
    if (threadIdx.x == 0) wrapping[0] = wrapping[1] = narrow[1] = single = twofold = 0, narrow[0] = 77;
    __syncthreads();
    atomicInc_block(wrapping, 9), atomicDec_block(wrapping + 1, 9), atomicAdd_block(&single, 0.5f);
    atomicAdd(&twofold, 0.25);
    if (i % 8 == 0)
        for (unsigned short seen = 0, now; (now = atomicCAS(narrow + 1, seen, seen + 1)) != seen;) seen = now;

    atomicInc(counts, 99), atomicDec(counts + 1, 99), atomicInc_system(counts + 2, 6), atomicDec_system(counts + 3, 6);
    if (i % 3) tickets[i] = atomicAdd(counts + 4, 1);
    atomicAdd(counts + 5 + i % 3, i);
    atomicAdd((float4 *)floats, make_float4(1, 2, 3, 4)), atomicAdd((float2 *)floats + 2, make_float2(i, -1));
    atomicAdd(floats + 6, 0.5f), atomicAdd_system(doubles, 0x1p-40 + 1);
    PUT(atomicExch(floats + 8 + i, 2.5f)), PUT(atomicAdd(floats + 8 + i, 1.0f));
    PUT(atomicCAS(counts + 8 + i, i % 2, 5u)), PUT(counts[8 + i]);
    __syncthreads();
    PUT(wrapping[0]), PUT(wrapping[1]), PUT(narrow[0]), PUT(narrow[1]), PUT(single), PUT(twofold);
}

// Whichever block is last sees what all the others wrote.
__global__ void last_block(int *parts, unsigned *arrived, int *total) {
    __shared__ bool is_last;
    parts[thread_in_grid()] = thread_in_grid() + 1;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) is_last = atomicInc(arrived, gridDim.x) == gridDim.x - 1;
    __syncthreads();
    if (!is_last) return;
    __threadfence();
    for (int block = 0; block < gridDim.x; ++block) atomicAdd(total, parts[block * blockDim.x + threadIdx.x]);
}

// Each block goes on from the sums of the one before.
__global__ void chain(volatile int *ready, int *sums) {
    int i = thread_in_grid();
    if (blockIdx.x == 0) sums[i] = 1;
    if (threadIdx.x == 0 && blockIdx.x > 0) {
        while (!ready[blockIdx.x - 1]) {}
        __threadfence();
    }
    __syncthreads();
    if (blockIdx.x > 0) sums[i] = sums[(i - blockDim.x) ^ 63] + threadIdx.x;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 5) ready[blockIdx.x] = 1;
}

// The first 64 threads wait for the others, which then wait for an answer.
__global__ void messages(Cell *table) {
    __shared__ int flags[128], letters[128];
    int i = start(table);
    flags[i] = 0;
    __syncthreads();
    if (i >= 64) {
        letters[i] = 3 * i;
        __threadfence_block();
        atomicExch_block(&flags[i], 1);
    }
    while (!atomicAdd_block(&flags[i ^ 64], 0)) {}
    __threadfence_block();
    PUT(letters[i ^ 64]);
    if (i < 64) {
        letters[i] = letters[i ^ 64] + 1;
        __threadfence_block();
        atomicExch_block(&flags[i], 1);
    }
}

__global__ void locked(int *lock, unsigned *total, int every) {
    if (threadIdx.x % every) return;
    for (int round = 0; round < 2; ++round) {
        while (atomicCAS(lock, 0, 1)) {}
        __threadfence();
        *total = 3 * *total + 1;
        __threadfence();
        atomicExch(lock, 0);
    }
}

// Each thread waits for the one after it, so the block finishes backwards.
__global__ void relay(Cell *table) {
    __shared__ volatile int baton[41];
    int i = start(table);
    baton[i] = 0;
    if (i == 0) baton[40] = 100;
    __syncthreads();
    while (!baton[i + 1]) {}
    baton[i] = baton[i + 1] + i;
    PUT(baton[i]), PUT(__popc(__activemask()));
}

// Threads and blocks leave at different rounds. Shared memory and locals live across the barriers.
__global__ void grid_rounds(Cell *table, const int *rounds_, int *counts, int *data) {
    __shared__ int kept[40];
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int i = start(table), seen = 0;
    kept[threadIdx.x] = data[i] = 7 * i;
    grid.sync();
    PUT(data[grid.size() - 1 - grid.thread_rank()] + kept[39 - threadIdx.x]);
    for (int round = 0;; ++round) {
        if (round == rounds_[i]) {
            PUT(seen);
            return;
        }
        atomicAdd(&counts[round], 1);
        cooperative_groups::sync(grid);
        seen += counts[round];
    }
}
