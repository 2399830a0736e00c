// Shuffles, votes, matches and reductions. The forms without a mask meet whichever lanes are active.
#pragma once

// HIP gives sets of lanes in 64 bits. The upper half is always clear, and is dropped from a mask that comes in.
#ifdef __CROSSLANE_HIP__
typedef unsigned long long __xl_lanes;
#else
typedef unsigned __xl_lanes;
#endif

__device__ unsigned __xl_active() __XL_IS("gpu.active_mask");
__device__ unsigned __xl_ballot(unsigned mask, bool) __XL_IS("gpu.ballot");
__device__ unsigned __xl_match(unsigned mask, unsigned) __XL_IS("gpu.match_any::32");
__device__ unsigned __xl_match(unsigned mask, unsigned long long) __XL_IS("gpu.match_any::64");

__device__ void __syncwarp(unsigned mask) __XL_IS("gpu.warp_barrier");
#ifdef __CROSSLANE_HIP__
__XL_DEVICE void __syncwarp() { __syncwarp(__xl_active()); }
#else
__device__ void __syncwarp(unsigned mask = ~0u);
#endif

__XL_DEVICE __xl_lanes __activemask() { return __xl_active(); }

__XL_REPLACEABLE __XL_DEVICE __xl_lanes __ballot_sync(unsigned mask, int vote) { return __xl_ballot(mask, vote); }
__XL_REPLACEABLE __XL_DEVICE int __any_sync(unsigned mask, int vote) { return __xl_ballot(mask, vote) != 0; }
__XL_REPLACEABLE __XL_DEVICE int __all_sync(unsigned mask, int vote) { return __xl_ballot(mask, !vote) == 0; }
__XL_REPLACEABLE __XL_DEVICE int __uni_sync(unsigned mask, int vote) {
    return (__xl_ballot(mask, vote) == 0) | (__xl_ballot(mask, !vote) == 0);
}
__XL_REPLACEABLE __XL_DEVICE __xl_lanes __ballot(int vote) { return __xl_ballot(__xl_active(), vote); }
__XL_REPLACEABLE __XL_DEVICE int __any(int vote) { return __xl_ballot(__xl_active(), vote) != 0; }
__XL_REPLACEABLE __XL_DEVICE int __all(int vote) { return __xl_ballot(__xl_active(), !vote) == 0; }

#define __XL_SHUFFLE(name, T, By, mode)                                                                                \
    __XL_REPLACEABLE __device__ T name##_sync(unsigned mask, T, By, int width = 32)                                    \
        __XL_IS("gpu.shuffle:mode=" mode ":" #T);                                                                      \
    __XL_REPLACEABLE __XL_DEVICE T name(T value, By operand, int width = 32) {                                         \
        return name##_sync<0>(__xl_active(), value, operand, width);                                                   \
    }

#define __XL_WARP_FUNCTIONS(T, Bits)                                                                                   \
    __XL_SHUFFLE(__shfl, T, int, "index")                                                                              \
    __XL_SHUFFLE(__shfl_up, T, unsigned, "up")                                                                         \
    __XL_SHUFFLE(__shfl_down, T, unsigned, "down")                                                                     \
    __XL_SHUFFLE(__shfl_xor, T, int, "xor")                                                                            \
    __XL_REPLACEABLE __XL_DEVICE __xl_lanes __match_any_sync(unsigned mask, T value) {                                 \
        return __xl_match(mask, __builtin_bit_cast(Bits, value));                                                      \
    }                                                                                                                  \
    __XL_REPLACEABLE __XL_DEVICE __xl_lanes __match_all_sync(unsigned mask, T value, int *same) {                      \
        *same = __xl_match(mask, __builtin_bit_cast(Bits, value)) == __xl_ballot(mask, true);                          \
        return mask & -*same;                                                                                          \
    }                                                                                                                  \
    __XL_REPLACEABLE __XL_DEVICE __xl_lanes __match_any(T value) { return __match_any_sync(__xl_active(), value); }    \
    __XL_REPLACEABLE __XL_DEVICE __xl_lanes __match_all(T value, int *same) {                                          \
        return __match_all_sync(__xl_active(), value, same);                                                           \
    }

__XL_WARP_FUNCTIONS(int, unsigned)
__XL_WARP_FUNCTIONS(unsigned, unsigned)
__XL_WARP_FUNCTIONS(float, unsigned)
__XL_WARP_FUNCTIONS(long, unsigned long long)
__XL_WARP_FUNCTIONS(unsigned long, unsigned long long)
__XL_WARP_FUNCTIONS(long long, unsigned long long)
__XL_WARP_FUNCTIONS(unsigned long long, unsigned long long)
__XL_WARP_FUNCTIONS(double, unsigned long long)

#define __XL_REDUCE(name, T, kind)                                                                                     \
    __XL_REPLACEABLE __device__ T __reduce_##name##_sync(unsigned mask, T) __XL_IS("gpu.warp_reduce:kind=" kind);

__XL_REDUCE(add, int, "add")
__XL_REDUCE(min, int, "smin")
__XL_REDUCE(max, int, "smax")
__XL_REDUCE(add, unsigned, "add")
__XL_REDUCE(min, unsigned, "umin")
__XL_REDUCE(max, unsigned, "umax")
__XL_REDUCE(and, unsigned, "and")
__XL_REDUCE(or, unsigned, "or")
__XL_REDUCE(xor, unsigned, "xor")
