// The operations that a group reduces or scans with. `less` and `greater` give the operand, not a truth value.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

// Combines a value into an atomic object or reference, and gives what that held.
template <class _Target, class _T, class _Operation>
__XL_DEVICE _T __update(_Target &__to, _T __value, _Operation __operation) {
    auto __old = __to.load();
    while (!__to.compare_exchange_weak(__old, __operation(__old, __value))) {}
    return __old;
}

#define __XL_FUNCTOR(name, fetch, result)                                                                              \
    template <class _T> struct name {                                                                                  \
        __device__ _T operator()(_T __a, _T __b) const { return result; }                                              \
    };                                                                                                                 \
    template <class _Target, class _T> __XL_DEVICE _T __update(_Target &__to, _T __value, name<_T>) {                  \
        return __to.fetch(__value);                                                                                    \
    }

__XL_FUNCTOR(plus, fetch_add, __a + __b)
__XL_FUNCTOR(less, fetch_min, __b < __a ? __b : __a)
__XL_FUNCTOR(greater, fetch_max, __a < __b ? __b : __a)
__XL_FUNCTOR(bit_and, fetch_and, __a & __b)
__XL_FUNCTOR(bit_or, fetch_or, __a | __b)
__XL_FUNCTOR(bit_xor, fetch_xor, __a ^ __b)
#undef __XL_FUNCTOR

}  // namespace cooperative_groups
