// Part of cooperative_groups.h.
#pragma once

namespace cooperative_groups {

// Applies a shuffle of 32-bit words to a value of any type.
template <class _T, class _Shuffle> __XL_DEVICE _T __by_words(_T __value, _Shuffle __shuffle) {
    static_assert(__is_trivially_copyable(_T), "only a trivially copyable type can be shuffled");
    unsigned __words[(sizeof(_T) + 3) / 4] = {};
    __builtin_memcpy(__words, &__value, sizeof(_T));
#pragma unroll
    for (unsigned __i = 0; __i < (sizeof(_T) + 3) / 4; ++__i) __words[__i] = __shuffle(__words[__i]);
    __builtin_memcpy(&__value, __words, sizeof(_T));
    return __value;
}

}  // namespace cooperative_groups
