// cub::BlockLoad. Each thread reads its own items, so the algorithms that transpose need no shared memory.
#pragma once

#include "storage.h"

namespace __xl_cub {

enum BlockLoadAlgorithm {
    BLOCK_LOAD_DIRECT,
    BLOCK_LOAD_STRIPED,
    BLOCK_LOAD_VECTORIZE,
    BLOCK_LOAD_TRANSPOSE,
    BLOCK_LOAD_WARP_TRANSPOSE,
    BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};

template <class _T, int _X, int _Items, BlockLoadAlgorithm _How = BLOCK_LOAD_DIRECT, int _Y = 1, int _Z = 1,
          int _Arch = 0>
class BlockLoad {
    static __device__ int __place(int __item) {
        int __rank = __rank_within<_X, _Y, _Z>();
        return _How == BLOCK_LOAD_STRIPED ? __item * (_X * _Y * _Z) + __rank : __rank * _Items + __item;
    }

public:
    struct TempStorage {};

    __device__ BlockLoad() {}
    __device__ BlockLoad(TempStorage &) {}

    template <class _Iterator> __device__ void Load(_Iterator __tile, _T (&__items)[_Items]) {
#pragma unroll
        for (int __i = 0; __i < _Items; ++__i) __items[__i] = __tile[__place(__i)];
    }
    template <class _Iterator> __device__ void Load(_Iterator __tile, _T (&__items)[_Items], int __valid) {
#pragma unroll
        for (int __i = 0; __i < _Items; ++__i)
            if (__place(__i) < __valid) __items[__i] = __tile[__place(__i)];
    }
    template <class _Iterator, class _Default>
    __device__ void Load(_Iterator __tile, _T (&__items)[_Items], int __valid, _Default __otherwise) {
#pragma unroll
        for (int __i = 0; __i < _Items; ++__i) __items[__i] = __otherwise;
        Load(__tile, __items, __valid);
    }
};

}  // namespace __xl_cub
