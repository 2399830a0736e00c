// Tiles of several warps, which meet through shared memory. Part of cooperative_groups.h.
#pragma once

#include "words.h"

namespace cooperative_groups {

[[noreturn]] __device__ void __xl_partial_tile()
    __XL_IS("gpu.trap:message=a tile of several warps reaches past the end of its block");

template <unsigned _Size> class __wide_tile {
    static_assert(_Size <= 1024 && !(_Size & (_Size - 1)), "the size of a tile must be a power of two, up to 1024");

    // How many warps have come to the tile's barrier, ever.
    static __device__ unsigned *__arrivals() {
        __shared__ unsigned __counts[1024 / _Size];
        return &__counts[__xl_thread_index() / _Size];
    }

    static __device__ unsigned *__word_of_each() {
        __shared__ unsigned __words[1024];
        return &__words[__xl_thread_index() & -_Size];
    }

  public:
    static constexpr unsigned __warps = _Size / 32;
    unsigned __number, __parts;

    template <class _Parent> __device__ void __cut_from(const _Parent &__parent) {
        __parent.sync();
        if (thread_rank() == 0) *__arrivals() = 0;
        __parent.sync();
    }

    // Where `__gives`, a thread gives the value of its warp. Every thread then reads those of the tile's warps.
    template <class _T, class _Read> __device__ auto __share(_T __value, bool __gives, _Read __read) const
        -> decltype(__read(&__value)) {
        __shared__ __align__(alignof(_T)) char __room[32 * sizeof(_T)];
        if (__gives) __builtin_memcpy((_T *)__room + __xl_thread_index() / 32, &__value, sizeof(_T));
        sync();
        auto __result = __read((_T *)__room + __xl_thread_index() / _Size * __warps);
        sync();
        return __result;
    }

    static constexpr unsigned num_threads() { return _Size; }
    static constexpr unsigned size() { return _Size; }
    static __device__ unsigned thread_rank() { return __xl_thread_index() % _Size; }
    __device__ unsigned meta_group_rank() const { return __number; }
    __device__ unsigned meta_group_size() const { return __parts; }

    __device__ void sync() const {
        // It would wait for ever.
        if ((__xl_thread_index() & -_Size) + _Size - 32 >= blockDim.x * blockDim.y * blockDim.z) __xl_partial_tile();
        unsigned __lanes = __xl_ballot(~0u, true), __leader = __ffs(__lanes) - 1, __ticket = 0;
        __threadfence_block();
        if (__xl_lane() == __leader) __ticket = atomicAdd_block(__arrivals(), 1u);
        unsigned __goal = (__shfl_sync(__lanes, __ticket, __leader) | (__warps - 1)) + 1;
        while (int(*(volatile unsigned *)__arrivals() - __goal) < 0) {}
        __threadfence_block();
    }

    // On AMD a tile of 64 is one wave, so HIP has all of these, and each thread may name a rank of its own.
    template <class _T> __device__ _T shfl(_T __value, unsigned __rank) const {
        return __by_words(__value, [&](unsigned __word) {
            __word_of_each()[thread_rank()] = __word;
            sync();
            __word = __word_of_each()[__rank % _Size];
            sync();
            return __word;
        });
    }
    template <class _T> __device__ _T shfl_up(_T __value, unsigned __distance) const {
        return shfl(__value, thread_rank() - (__distance <= thread_rank() ? __distance : 0));
    }
    template <class _T> __device__ _T shfl_down(_T __value, unsigned __distance) const {
        return shfl(__value, thread_rank() + (__distance < _Size - thread_rank() ? __distance : 0));
    }
    template <class _T> __device__ _T shfl_xor(_T __value, unsigned __bits) const {
        return shfl(__value, thread_rank() ^ (__bits < _Size ? __bits : 0));
    }
    __device__ unsigned long long ballot(int __vote) const {
        static_assert(_Size == 64, "a ballot has room for 64 threads");
        return __share(__xl_ballot(~0u, __vote), __xl_lane() == 0,
                       [](const unsigned *__votes) { return __xl_join(__votes[0], __votes[1]); });
    }

    __device__ int any(int __vote) const {
        return __share(__xl_ballot(~0u, __vote), __xl_lane() == 0, [](const unsigned *__votes) {
            unsigned __all = 0;
            for (unsigned __warp = 0; __warp < __warps; ++__warp) __all |= __votes[__warp];
            return __all != 0;
        });
    }
    __device__ int all(int __vote) const { return !any(!__vote); }
};

}  // namespace cooperative_groups
