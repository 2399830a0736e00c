// Prefix sums over a tile or a coalesced group.
#pragma once

#include "functors.h"

namespace cooperative_groups {

#define __XL_COMBINED typename ::std::decay<decltype(__operation(__value, __value))>::type

template <class _T, class _Operation>
__XL_DEVICE _T __fold(const _T *__items, unsigned __count, _Operation __operation) {
    _T __sum = __items[0];
    for (unsigned __i = 1; __i < __count; ++__i) __sum = __operation(__sum, __items[__i]);
    return __sum;
}

// These two give the inclusive sum, and leave in `__sum` that of the thread before, if there is one.
template <class _Group, class _T, class _Operation>
__XL_DEVICE _T __scan(const _Group &__group, const __part *, _T &__sum, _Operation __operation) {
#pragma unroll
    for (unsigned __distance = 1; __distance < __group.size(); __distance *= 2) {
        _T __before = __group.shfl_up(__sum, __distance);
        if (__group.thread_rank() >= __distance) __sum = __operation(__before, __sum);
    }
    _T __inclusive = __sum;
    __sum = __group.shfl_up(__sum, 1);
    return __inclusive;
}

template <class _Group, unsigned _Size, class _T, class _Operation>
__XL_DEVICE _T __scan(const _Group &__tile, const __wide_tile<_Size> *, _T &__sum, _Operation __operation) {
    auto __warp = tiled_partition<32>(__tile);
    _T __in_warp = __scan(__warp, &__warp, __sum, __operation);
    return __tile.__share(__in_warp, __xl_lane() == 31, [&](const _T *__of_warps) -> _T {
        if (__warp.meta_group_rank() == 0) return __in_warp;
        _T __earlier = __fold(__of_warps, __warp.meta_group_rank(), __operation);
        __sum = __xl_lane() ? _T(__operation(__earlier, __sum)) : __earlier;
        return __operation(__earlier, __in_warp);
    });
}

template <class _Group, class _T, class _Operation = plus<_T>>
__XL_DEVICE auto inclusive_scan(const _Group &__group, _T __value, _Operation __operation = {}) -> __XL_COMBINED {
    __XL_COMBINED __sum = __value;
    return __scan(__group, &__group, __sum, __operation);
}

// The first thread gets a value-initialised result.
template <class _Group, class _T, class _Operation = plus<_T>>
__XL_DEVICE auto exclusive_scan(const _Group &__group, _T __value, _Operation __operation = {}) -> __XL_COMBINED {
    __XL_COMBINED __sum = __value;
    __scan(__group, &__group, __sum, __operation);
    return __group.thread_rank() ? __sum : decltype(__sum){};
}

// The last thread adds the group's sum to an atomic, and all get what that held.
template <class _Group, class _Target, class _T, class _Operation>
__XL_DEVICE _T __carried(const _Group &__group, _Target &__to, _T __inclusive, _Operation __operation) {
    if (__group.thread_rank() == __group.size() - 1) __inclusive = __update(__to, __inclusive, __operation);
    return __group.shfl(__inclusive, __group.size() - 1);
}

template <class _Group, class _Target, class _T, class _Operation = plus<_T>>
__XL_DEVICE auto inclusive_scan_update(const _Group &__group, _Target &&__to, _T __value, _Operation __operation = {})
    -> __XL_COMBINED {
    auto __inclusive = inclusive_scan(__group, __value, __operation);
    return __operation(__carried(__group, __to, __inclusive, __operation), __inclusive);
}

template <class _Group, class _Target, class _T, class _Operation = plus<_T>>
__XL_DEVICE auto exclusive_scan_update(const _Group &__group, _Target &&__to, _T __value, _Operation __operation = {})
    -> __XL_COMBINED {
    __XL_COMBINED __sum = __value;
    auto __old = __carried(__group, __to, __scan(__group, &__group, __sum, __operation), __operation);
    return __group.thread_rank() ? __operation(__old, __sum) : __old;
}

}  // namespace cooperative_groups
