// cub::BlockReduce. The result is in the first thread.
#pragma once

#include "warp_reduce.h"

namespace __xl_cub {

// They differ only in speed on a GPU, and are all the same here.
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };

template <class _T, int _X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int _Y = 1, int _Z = 1, int _Arch = 0>
class BlockReduce {
    static constexpr int __threads = _X * _Y * _Z, __warps = (__threads + 31) / 32;

public:
    struct TempStorage {
        Uninitialized<_T> __of_warp[__warps];
    };

    __device__ BlockReduce() : __storage(__private_storage<TempStorage>()) {}
    __device__ BlockReduce(TempStorage &__given) : __storage(__given) {}

    template <class _Op> __device__ _T Reduce(_T __input, _Op __op, int __valid = __threads) {
        int __rank = __rank_within<_X, _Y, _Z>();
        if (__valid > __threads) __valid = __threads;
        _T __result = WarpReduce<_T, __lanes_for(__threads)>().Reduce(__input, __op, __valid - (__rank & ~31));
        if (__warps == 1) return __result;
        if (__xl_lane() == 0 && __rank < __valid) __storage.__of_warp[__rank / 32].Alias() = __result;
        __syncthreads();
        if (__rank == 0)
            for (int __i = 1; __i * 32 < __valid; ++__i) __result = __op(__result, __storage.__of_warp[__i].Alias());
        // Programs often reuse the storage without the barrier that CUB asks for, and get away with it on a GPU.
        __syncthreads();
        return __result;
    }
    template <int _Items, class _Op> __device__ _T Reduce(const _T (&__inputs)[_Items], _Op __op) {
        _T __own = __inputs[0];
#pragma unroll
        for (int __i = 1; __i < _Items; ++__i) __own = __op(__own, __inputs[__i]);
        return Reduce(__own, __op);
    }

    __device__ _T Sum(_T __input, int __valid = __threads) { return Reduce(__input, __xl_cub::Sum(), __valid); }
    template <int _Items> __device__ _T Sum(const _T (&__inputs)[_Items]) { return Reduce(__inputs, __xl_cub::Sum()); }

private:
    TempStorage &__storage;
};

}  // namespace __xl_cub
