// Reduction over a tile or a coalesced group. Every thread gets the result.
#pragma once

#include "scan.h"

namespace cooperative_groups {

template <unsigned _Size, class _T, class _Operation>
__XL_DEVICE auto reduce(const __narrow_tile<_Size> &__tile, _T __value, _Operation __operation) -> __XL_COMBINED {
    __XL_COMBINED __sum = __value;
#pragma unroll
    for (unsigned __distance = _Size / 2; __distance; __distance /= 2)
        __sum = __operation(__sum, __tile.shfl_xor(__sum, __distance));
    return __sum;
}

template <unsigned _Size, class _T, class _Operation>
__XL_DEVICE auto reduce(const __wide_tile<_Size> &__tile, _T __value, _Operation __operation) -> __XL_COMBINED {
    auto __of_warp = reduce(tiled_partition<32>(__tile), __value, __operation);
    return __tile.__share(__of_warp, __xl_lane() == 0, [&](const decltype(__of_warp) *__sums) {
        return __fold(__sums, _Size / 32, __operation);
    });
}

template <class _T, class _Operation>
__XL_DEVICE auto reduce(const coalesced_group &__group, _T __value, _Operation __operation) -> __XL_COMBINED {
    return __group.shfl(inclusive_scan(__group, __value, __operation), __group.size() - 1);
}

// The result goes to an atomic object or reference, or to an address.
template <class _Group, class _Target, class _T, class _Operation>
__XL_DEVICE void reduce_store_async(const _Group &__group, _Target &&__to, _T __value, _Operation __operation) {
    auto __sum = reduce(__group, __value, __operation);
    if (__group.thread_rank() != 0) return;
    if constexpr (::std::is_pointer<typename ::std::decay<_Target>::type>{}) *__to = __sum;
    else __to.store(__sum);
}

template <class _Group, class _Target, class _T, class _Operation>
__XL_DEVICE void reduce_update_async(const _Group &__group, _Target &&__to, _T __value, _Operation __operation) {
    auto __sum = reduce(__group, __value, __operation);
    if (__group.thread_rank() == 0) __update(__to, __sum, __operation);
}

}  // namespace cooperative_groups
