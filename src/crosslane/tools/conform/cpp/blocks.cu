#include "table.h"

__device__ unsigned flat(uint3 at, const dim3 &size) { return (at.z * size.y + at.y) * size.x + at.x; }

__global__ void __launch_bounds__(24, 2) positions(Cell *table) {
    start(table);
    PUT(threadIdx.x), PUT(threadIdx.y), PUT(threadIdx.z), PUT(blockIdx.x), PUT(blockIdx.y), PUT(blockIdx.z);
    PUT(blockDim.x), PUT(blockDim.y), PUT(blockDim.z), PUT(gridDim.x), PUT(gridDim.y), PUT(gridDim.z);
    PUT(flat(threadIdx, blockDim)), PUT(flat(blockIdx, gridDim));
}

__global__ void barriers(Cell *table, const int *a_, int turns) {
    __shared__ int room[96];
    int i = start(table), t = threadIdx.x, a = a_[i], history[3];
    long long begun = clock64();
    room[t] = a;
    __threadfence_block(), __threadfence(), __threadfence_system();
    __nanosleep(clock() & 1), __prof_trigger(0);
    __syncthreads();
    PUT(room[95 - t]);
    PUT(__syncthreads_count(a & 2));
    PUT(__syncthreads_and(a) != 0);
    PUT(__syncthreads_or(!a) != 0);
    for (int turn = 0; turn < turns; ++turn) {
        history[turn % 3] = room[(t + 33) % 96];
        __barrier_sync(0);
        room[t] = history[turn % 3];
        __syncthreads();
    }
    PUT(history[turns % 3]);
    int counted = 0;
    while (__syncthreads_or(a > 0)) counted += __syncthreads_count(a-- > 0);
    PUT(counted);
    PUT(clock64() >= begun);
}

// Single threads and whole warps return before the barriers, and between them.
__global__ void after_returns(Cell *table, const int *rounds_) {
    __shared__ int arrived[4];
    int i = start(table), rounds = rounds_[i], seen = 0, counted = 0;
    if (i < 4) arrived[i] = 0;
    __syncthreads();
    if (rounds == 0) return;
    PUT(__syncthreads_count(1));
    PUT(__syncthreads_and(rounds) != 0);
    for (int round = 0;; ++round) {
        if (round == rounds) {
            PUT(seen), PUT(counted);
            return;
        }
        atomicAdd(&arrived[round], 1);
        __syncthreads();
        seen += arrived[round];
        counted += __syncthreads_count(i % 2);
    }
}

// Threads that leave the loop wait at its end, and take no part in the barriers of later turns.
__global__ void after_breaks(Cell *table, const int *rounds_) {
    __shared__ int room[96];
    int i = start(table), counted = 0;
    for (int round = 0;; ++round) {
        if (round == rounds_[i]) break;
        counted += __syncthreads_count(1);
    }
    room[i] = counted;
    __syncthreads();
    PUT(room[95 - i]);
    if (i / 32 == 1) PUT(__syncthreads_count(i % 2));
    PUT(__syncthreads_count(1));
}

__global__ void largest(int *data) {
    __shared__ int room[1024];
    int t = threadIdx.x;
    room[t] = data[t];
    int odd = __syncthreads_count(data[t] & 1);
    data[t] = room[1023 - t] + odd + __shfl_sync(~0u, t, 0);
}

__global__ void paired(Cell *table, const int *side_) {
    __shared__ int room[64];
    int i = start(table), result;
    if (side_[i]) {
        room[i] = i, __syncthreads(), result = room[63 - i];
    } else {
        room[i] = -i, __syncthreads(), result = 2 * room[63 - i];
    }
    PUT(result);
}

__global__ void unpaired(int *out) {
    if (out[threadIdx.x]) __syncthreads();
    else __syncthreads(), out[threadIdx.x] = 2, __syncthreads();
    ++out[threadIdx.x];
}
