// A run of lanes within a warp, and the reduction and scan over it that all of CUB's collectives are made of.
#pragma once

namespace __xl_cub {

// Operands always meet in the order of their lanes, since an operator need not commute.
template <int _Size> struct __logical_warp {
    static_assert(_Size >= 1 && _Size <= 32, "a logical warp has 1 to 32 threads");

    static __device__ int __rank() { return __xl_lane() % _Size; }
    static __device__ int __first_lane() { return __xl_lane() - __rank(); }
    static __device__ unsigned __mask() { return ~0u >> (32 - _Size) << __first_lane(); }
    static __device__ unsigned __votes(bool __vote) { return __xl_ballot(__mask(), __vote) >> __first_lane(); }

#define __XL_BY_WORDS(name, shuffle, operand)                                                                          \
    template <class _T> static __device__ _T name(_T __value, int __n) {                                               \
        unsigned __words[(sizeof(_T) + 3) / 4] = {};                                                                   \
        __builtin_memcpy(__words, (const void *)&__value, sizeof(_T));                                                 \
        _Pragma("unroll") for (unsigned __i = 0; __i < (sizeof(_T) + 3) / 4; ++__i)                                    \
            __words[__i] = shuffle<0>(__mask(), __words[__i], operand);                                                \
        __builtin_memcpy((void *)&__value, __words, sizeof(_T));                                                       \
        return __value;                                                                                                \
    }
    __XL_BY_WORDS(__from_below, __shfl_up_sync, __n)
    __XL_BY_WORDS(__from_above, __shfl_down_sync, __n)
    __XL_BY_WORDS(__from_rank, __shfl_sync, __first_lane() + __n)
#undef __XL_BY_WORDS

    // Each thread gets the reduction from its own rank to just before `__end`.
    template <class _T, class _Op> static __device__ _T __reduce(_T __value, _Op &__op, int __end) {
#pragma unroll
        for (int __distance = 1; __distance < _Size; __distance *= 2) {
            _T __later = __from_above(__value, __distance);
            if (__rank() + __distance < __end) __value = __op(__value, __later);
        }
        return __value;
    }

    template <class _T, class _Op> static __device__ _T __scan(_T __value, _Op &__op) {
#pragma unroll
        for (int __distance = 1; __distance < _Size; __distance *= 2) {
            _T __earlier = __from_below(__value, __distance);
            if (__rank() >= __distance) __value = __op(__earlier, __value);
        }
        return __value;
    }
};

// A collective of a few threads may be one of several in a warp, each for a row of the block.
constexpr int __lanes_for(int __threads) { return __threads < 32 && !(__threads & (__threads - 1)) ? __threads : 32; }

}  // namespace __xl_cub
