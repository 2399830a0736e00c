#include "table.h"

constexpr unsigned ALL = ~0u;

__global__ void shuffles(Cell *table, const int *a_, const int *by_) {
    int i = start(table), a = a_[i], by = by_[i];
    PUT(warpSize);
    PUT(__shfl_sync(ALL, a, 37));
    PUT(__shfl_sync(ALL, a, by));
    PUT(__shfl_sync(ALL, a, by, 8));
    PUT(__shfl_up_sync(ALL, a, 1));
    PUT(__shfl_up_sync(ALL, a, 3, 16));
    PUT(__shfl_up_sync(ALL, a, by));
    PUT(__shfl_down_sync(ALL, a, 5));
    PUT(__shfl_down_sync(ALL, a, 1, 2));
    PUT(__shfl_down_sync(ALL, a, by, 16));
    PUT(__shfl_xor_sync(ALL, a, 9));
    PUT(__shfl_xor_sync(ALL, a, 16));
    PUT(__shfl_xor_sync(ALL, a, by));
    PUT(__shfl_xor_sync(ALL, a, 8, 8));
    PUT(__shfl(a, 3)), PUT(__shfl_up(a, 2)), PUT(__shfl_down(a, 2)), PUT(__shfl_xor(a, 2));
    PUT(__shfl_sync(ALL, i / 32, 0));

    PUT_AS(mirrored, __shfl_xor_sync(ALL, short(a), 31));
    PUT_AS(mirrored, __shfl_xor_sync(ALL, unsigned(a), 31));
    PUT_AS(mirrored, __shfl_xor_sync(ALL, long(a) << 28, 31) >> 28);
    PUT_AS(mirrored, __shfl_xor_sync(ALL, u64(a) << 40, 31) >> 40);
    PUT_AS(mirrored, int(__shfl_xor_sync(ALL, float(a), 31)));
    PUT_AS(mirrored, int(__shfl_xor_sync(ALL, a + 0x1p40, 31) - 0x1p40));
}

__global__ void votes(Cell *table, const int *a_) {
    int i = start(table), a = a_[i], same;
    __syncwarp();
    PUT(__ballot_sync(ALL, a & 2)), PUT(__all_sync(ALL, a) != 0), PUT(__any_sync(ALL, !a) != 0);
    PUT(__ballot(a & 2)), PUT(__all(a) != 0), PUT(__any(!a) != 0);
    PUT(__uni_sync(ALL, a & 1) != 0);
    PUT(__activemask());
    PUT_AS(match, __match_any_sync(ALL, a));
    PUT_AS(match, __match_any_sync(ALL, a * 0.5));
    PUT_AS(match, __match_any(u64(a) << 32));
    PUT(__match_all_sync(ALL, a & 1, &same)), PUT(same != 0);
    PUT(__match_all(float(a & 1), &same)), PUT(same != 0);
    PUT(__reduce_add_sync(ALL, a)), PUT(__reduce_min_sync(ALL, a)), PUT(__reduce_max_sync(ALL, a));
    PUT(__reduce_min_sync(ALL, unsigned(a))), PUT(__reduce_max_sync(ALL, unsigned(a)));
    PUT(__reduce_and_sync(ALL, a)), PUT(__reduce_or_sync(ALL, a)), PUT(__reduce_xor_sync(ALL, a));
}

// The lanes that have not returned go two ways, and each side works by itself.
__global__ void subsets(Cell *table, const int *a_, const int *side_) {
    int i = start(table), a = a_[i], side = side_[i];
    if (side == 0) return;
    unsigned left = __activemask(), ones = __ballot_sync(left, side == 1);
    PUT(left);
    if (side == 1) {
        PUT(__activemask());
        PUT(__ballot_sync(ones, a & 1));
        PUT(__all(side == 1) && !__any(side != 1));
        PUT(__shfl_sync(ones, a, __ffs(ones) - 1));
        PUT(__reduce_add_sync(ones, a));
        __syncwarp(ones);
    } else {
        PUT(__match_any_sync(left & ~ones, a & 3));
        PUT(__reduce_max_sync(left & ~ones, a));
        PUT(__shfl(a, 31 - __clz(left & ~ones)));
    }
    PUT(__ballot(1));
}

// All lanes come to one operation, but each group of 8 names only itself.
__global__ void separate_masks(Cell *table, const int *a_) {
    int i = start(table), a = a_[i];
    unsigned mask = 255u << (i & 24);
    PUT(__ballot_sync(mask, a & 1));
    PUT(__all_sync(mask, a > 10) != 0);
    PUT(__shfl_xor_sync(mask, a, 7));
    PUT(__reduce_add_sync(mask, a));
    PUT(__match_any_sync(mask, a & 1));
}

__global__ void absent_lanes(Cell *table, const int *a_) {
    int i = start(table), a = a_[i];
    PUT(__shfl_down_sync(ALL, a, 4));
    if (i % 2) PUT(__shfl_xor(a, 1));
}

// What is the same for a whole warp differs from the next, which may share its 64-wide wave.
__global__ void independent(Cell *table, const int *a_) {
    int i = start(table), a = a_[i], warp = i / 32, turns = 0, sum = a;
    for (int left = a; __any_sync(ALL, left > 0); left -= 10) ++turns;
    PUT(turns);
    for (int turn = 0; turn <= warp; ++turn) sum += __shfl_xor_sync(ALL, sum, 1 << turn);
    PUT(sum);
    int first = __shfl_sync(ALL, a, 0);
    PUT(a_[first % 128]);
    if (warp % 2) PUT(__reduce_min_sync(ALL, a));
    else PUT(__ballot_sync(ALL, a & 1));
    if (warp == 0 || warp == 3) return;
    PUT(__shfl_down_sync(ALL, a, 16));
}

// The classic end of a reduction, and an exchange that `__syncwarp` orders.
__global__ void in_step(Cell *table, const int *a_) {
    __shared__ volatile int sums[128];
    __shared__ int plain[128];
    int i = start(table), a = a_[i];
    sums[i] = a;
    __syncthreads();
    if (i % 64 < 32) {
        for (int distance = 32; distance; distance /= 2) sums[i] += sums[i + distance];
        PUT(sums[i / 64 * 64]);
    }
    plain[i] = a;
    __syncwarp();
    int other = plain[i ^ 31];
    __syncwarp();
    plain[i] = other + 1;
    __syncwarp();
    PUT(plain[i ^ 1]);
}

__global__ void two_arms(int *out, unsigned low, unsigned high) {
    int i = threadIdx.x;
    if (i < 16) out[i] = __shfl_sync(low, i, 3);
    else out[i] = -__shfl_sync(high, i, 20);
}
