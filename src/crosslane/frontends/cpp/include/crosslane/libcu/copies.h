// `memcpy_async`, which is done when it returns, whatever barrier or pipeline it is tied to.
#pragma once

#include "namespace.h"

namespace cuda {

template <size_t _Alignment> struct aligned_size_t {
    static constexpr size_t align = _Alignment;
    size_t value;

    explicit constexpr aligned_size_t(size_t __size) : value(__size) {}
    constexpr operator size_t() const { return value; }
};

template <class _T, class _Sync>
__XL_ANYWHERE void memcpy_async(_T *__to, const void *__from, size_t __bytes, _Sync &) {
    __builtin_memcpy(__to, __from, __bytes);
}

template <class _Group, class _T, class _Sync>
__XL_DEVICE void memcpy_async(const _Group &__group, _T *__to, const void *__from, size_t __bytes, _Sync &) {
    typedef typename ::std::conditional<::std::is_void<_T>::value, char, _T>::type _Piece;
    size_t __count = __bytes / sizeof(_Piece), __rest = __bytes % sizeof(_Piece);
    for (size_t __i = __group.thread_rank(); __i < __count; __i += __group.size())
        __builtin_memcpy((_Piece *)__to + __i, (const _Piece *)__from + __i, sizeof(_Piece));
    if (__rest && __group.thread_rank() == 0)
        __builtin_memcpy((_Piece *)__to + __count, (const _Piece *)__from + __count, __rest);
}

}  // namespace cuda
