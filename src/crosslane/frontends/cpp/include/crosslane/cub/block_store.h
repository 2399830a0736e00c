// cub::BlockStore. Each thread writes its own items, so the algorithms that transpose need no shared memory.
#pragma once

#include "storage.h"

namespace __xl_cub {

enum BlockStoreAlgorithm {
    BLOCK_STORE_DIRECT,
    BLOCK_STORE_STRIPED,
    BLOCK_STORE_VECTORIZE,
    BLOCK_STORE_TRANSPOSE,
    BLOCK_STORE_WARP_TRANSPOSE,
    BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};

template <class _T, int _X, int _Items, BlockStoreAlgorithm _How = BLOCK_STORE_DIRECT, int _Y = 1, int _Z = 1,
          int _Arch = 0>
class BlockStore {
    static __device__ int __place(int __item) {
        int __rank = __rank_within<_X, _Y, _Z>();
        return _How == BLOCK_STORE_STRIPED ? __item * (_X * _Y * _Z) + __rank : __rank * _Items + __item;
    }

public:
    struct TempStorage {};

    __device__ BlockStore() {}
    __device__ BlockStore(TempStorage &) {}

    template <class _Iterator> __device__ void Store(_Iterator __tile, const _T (&__items)[_Items]) {
#pragma unroll
        for (int __i = 0; __i < _Items; ++__i) __tile[__place(__i)] = __items[__i];
    }
    template <class _Iterator> __device__ void Store(_Iterator __tile, const _T (&__items)[_Items], int __valid) {
#pragma unroll
        for (int __i = 0; __i < _Items; ++__i)
            if (__place(__i) < __valid) __tile[__place(__i)] = __items[__i];
    }
};

}  // namespace __xl_cub
