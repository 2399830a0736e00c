// cub::BlockScan. An aggregate includes neither the initial value nor a callback's prefix.
#pragma once

#include "warp_scan.h"

namespace __xl_cub {

// They differ only in speed on a GPU, and are all the same here.
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

template <class _T, int _X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int _Y = 1, int _Z = 1, int _Arch = 0>
class BlockScan {
    static constexpr int __threads = _X * _Y * _Z, __warps = (__threads + 31) / 32;
    static __device__ int __own_rank() { return __rank_within<_X, _Y, _Z>(); }

public:
    struct TempStorage {
        Uninitialized<_T> __of_warp[__warps], __prefix;
    };

    __device__ BlockScan() : __storage(__private_storage<TempStorage>()) {}
    __device__ BlockScan(TempStorage &__given) : __storage(__given) {}

    // The forms that the exclusive and the inclusive scan have in common, each for one item and for an array.
#define __XL_SCANS(Kind, inclusive)                                                                                    \
    template <int _Items, class _Op>                                                                                   \
    __device__ void Kind##Scan(const _T (&__input)[_Items], _T (&__output)[_Items], _T __initial, _Op __op,            \
                               _T &__aggregate) {                                                                      \
        _Sums __sums = __across_threads(__input, __op);                                                                \
        __within_thread<inclusive>(__input, __output, __op, __after(__initial, __sums, __op), true);                   \
        __aggregate = __sums.__all;                                                                                    \
    }                                                                                                                  \
    template <int _Items, class _Op, class = __if_operator<_Op, _T>>                                                   \
    __device__ void Kind##Scan(const _T (&__input)[_Items], _T (&__output)[_Items], _T __initial, _Op __op) {          \
        Kind##Scan(__input, __output, __initial, __op, __initial);                                                     \
    }                                                                                                                  \
    template <int _Items, class _Op, class = __if_operator<_Op, _T>>                                                   \
    __device__ void Kind##Scan(const _T (&__input)[_Items], _T (&__output)[_Items], _Op __op, _T &__aggregate) {       \
        _Sums __sums = __across_threads(__input, __op);                                                                \
        __within_thread<inclusive>(__input, __output, __op, __sums.__before, __own_rank() != 0);                       \
        __aggregate = __sums.__all;                                                                                    \
    }                                                                                                                  \
    template <int _Items, class _Op>                                                                                   \
    __device__ void Kind##Scan(const _T (&__input)[_Items], _T (&__output)[_Items], _Op __op) {                        \
        _T __unused = __input[0];                                                                                      \
        Kind##Scan(__input, __output, __op, __unused);                                                                 \
    }                                                                                                                  \
    template <int _Items, class _Op, class _Callback, class = __if_operator<_Op, _T>,                                  \
              class = __if_operator<_Callback, _T>>                                                                    \
    __device__ void Kind##Scan(const _T (&__input)[_Items], _T (&__output)[_Items], _Op __op, _Callback &__callback) { \
        _Sums __sums = __across_threads(__input, __op);                                                                \
        _T __prefix = __ask(__callback, __sums.__all);                                                                 \
        __within_thread<inclusive>(__input, __output, __op, __after(__prefix, __sums, __op), true);                    \
    }                                                                                                                  \
    template <class... _Rest> __device__ void Kind##Scan(_T __input, _T &__output, _Rest &&...__rest) {                \
        _T __items[1] = {__input};                                                                                     \
        Kind##Scan(__items, __items, __rest...);                                                                       \
        __output = __items[0];                                                                                         \
    }                                                                                                                  \
    template <class... _Rest> __device__ void Kind##Sum(_T __input, _T &__output, _Rest &...__rest) {                  \
        _T __items[1] = {__input};                                                                                     \
        Kind##Sum(__items, __items, __rest...);                                                                        \
        __output = __items[0];                                                                                         \
    }
    __XL_SCANS(Exclusive, false)
    __XL_SCANS(Inclusive, true)
#undef __XL_SCANS

    // The rest is nothing, an aggregate or a callback.
    template <int _Items, class... _Rest>
    __device__ void InclusiveSum(const _T (&__input)[_Items], _T (&__output)[_Items], _Rest &...__rest) {
        InclusiveScan(__input, __output, Sum(), __rest...);
    }
    template <int _Items> __device__ void ExclusiveSum(const _T (&__input)[_Items], _T (&__output)[_Items]) {
        ExclusiveScan(__input, __output, _T(), Sum());
    }
    template <int _Items>
    __device__ void ExclusiveSum(const _T (&__input)[_Items], _T (&__output)[_Items], _T &__aggregate) {
        ExclusiveScan(__input, __output, _T(), Sum(), __aggregate);
    }
    template <int _Items, class _Callback, class = __if_operator<_Callback, _T>>
    __device__ void ExclusiveSum(const _T (&__input)[_Items], _T (&__output)[_Items], _Callback &__callback) {
        ExclusiveScan(__input, __output, Sum(), __callback);
    }

private:
    TempStorage &__storage;

    // Of the items of earlier threads, which means nothing in the first one, and of all items.
    struct _Sums {
        _T __before, __all;
    };

    template <int _Items, class _Op> __device__ _Sums __across_threads(const _T (&__input)[_Items], _Op &__op) {
        typedef __logical_warp<__lanes_for(__threads)> _Warp;
        int __rank = __own_rank(), __warp = __rank / 32;
        _T __own = __input[0];
#pragma unroll
        for (int __i = 1; __i < _Items; ++__i) __own = __op(__own, __input[__i]);
        __own = _Warp::__scan(__own, __op);
        _T __in_warp = _Warp::__from_below(__own, 1);
        if (__warps == 1) return {__in_warp, _Warp::__from_rank(__own, __threads - 1)};

        if (__xl_lane() == 31 || __rank == __threads - 1) __storage.__of_warp[__warp].Alias() = __own;
        __syncthreads();
        if (__rank == 0) {
            _T __running = __storage.__of_warp[0].Alias();
            for (int __i = 1; __i < __warps; ++__i) {
                __running = __op(__running, __storage.__of_warp[__i].Alias());
                __storage.__of_warp[__i].Alias() = __running;
            }
        }
        __syncthreads();
        _Sums __sums = {__in_warp, __storage.__of_warp[__warps - 1].Alias()};
        if (__warp) {
            __sums.__before = __storage.__of_warp[__warp - 1].Alias();
            if (__xl_lane()) __sums.__before = __op(__sums.__before, __in_warp);
        }
        // Programs often reuse the storage without the barrier that CUB asks for, and get away with it on a GPU.
        __syncthreads();
        return __sums;
    }

    template <class _Op> static __device__ _T __after(_T __prefix, _Sums &__sums, _Op &__op) {
        if (__own_rank()) __prefix = __op(__prefix, __sums.__before);
        return __prefix;
    }

    // The whole first warp calls, and its first thread's answer counts.
    template <class _Callback> __device__ _T __ask(_Callback &__callback, _T __aggregate) {
        if (__own_rank() < 32) {
            _T __answer = __callback(__aggregate);
            if (__own_rank() == 0) __storage.__prefix.Alias() = __answer;
        }
        __syncthreads();
        _T __prefix = __storage.__prefix.Alias();
        __syncthreads();
        return __prefix;
    }

    // The input and the output may be one array.
    template <bool _Inclusive, int _Items, class _Op>
    static __device__ void __within_thread(const _T (&__input)[_Items], _T (&__output)[_Items], _Op &__op,
                                           _T __before, bool __any_before) {
#pragma unroll
        for (int __i = 0; __i < _Items; ++__i) {
            _T __through = __input[__i];
            if (__i || __any_before) __through = __op(__before, __through);
            __output[__i] = _Inclusive ? __through : __before;
            __before = __through;
        }
    }
};

}  // namespace __xl_cub
