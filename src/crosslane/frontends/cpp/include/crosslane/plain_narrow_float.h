// What the 16-bit floats take from Clang and from the prelude, for a C++ file that GCC or a plain Clang compiles.
#pragma once
#pragma GCC system_header

#include <limits>
#include <type_traits>

#include <cuda_runtime.h>

#ifndef __FLT16_MAX__
#error "16-bit floats need a compiler that has _Float16, such as GCC 12; or compile this file with `-x cu`"
#endif

#ifndef __clang__
template <class _T> _T __xl_magnitude(_T __a) { return __builtin_signbit(double(__a)) ? -__a : __a; }
#define __builtin_elementwise_abs __xl_magnitude

template <class _T> double __xl_fused(_T __a, _T __b, _T __c) {
    return __builtin_fma(double(__a), double(__b), double(__c));
}
#define __builtin_elementwise_fma __xl_fused
#endif

#if !defined(__clang__) && !defined(__BFLT16_MAX__)
// It keeps its bits in a _Float16, so that calls pass it in the same registers as the real type.
struct __xl_bfloat16 {
    _Float16 __bits;

    __xl_bfloat16() = default;
    template <class _T, typename std::enable_if<std::is_arithmetic<_T>::value, int>::type = 0>
    explicit constexpr __xl_bfloat16(_T __number) : __bits(__builtin_bit_cast(_Float16, __nearest(__number))) {}

    template <int = 0> __xl_bfloat16(const volatile __xl_bfloat16 &__other) : __bits(__other.__bits) {}
    template <int = 0> void operator=(const volatile __xl_bfloat16 &__other) volatile { __bits = __other.__bits; }

    constexpr operator float() const { return __widened(__bits); }
    operator float() const volatile { return __widened(__bits); }

    static constexpr float __widened(_Float16 __bits) {
        return __builtin_bit_cast(float, unsigned(__builtin_bit_cast(unsigned short, __bits)) << 16);
    }

    // Through a float whose last bit says whether it is inexact, which keeps the second rounding right.
    static unsigned short __nearest(long double __exact) {
        if (__exact != __exact) return 0x7fff;
        float __close = float(__exact);
        unsigned __word = __builtin_bit_cast(unsigned, __close);
        if (__close != __exact) __word = (__word - (__exact < 0 ? __close < __exact : __close > __exact)) | 1;
        return (__word + 0x7fff + (__word >> 16 & 1)) >> 16;
    }

    constexpr __xl_bfloat16 operator-() const {
        return __builtin_bit_cast(__xl_bfloat16, (unsigned short)(__builtin_bit_cast(unsigned short, __bits) ^ 0x8000));
    }
    void operator+=(float __b) { *this = __xl_bfloat16(*this + __b); }
    void operator-=(float __b) { *this = __xl_bfloat16(*this - __b); }
    void operator*=(float __b) { *this = __xl_bfloat16(*this * __b); }
    void operator/=(float __b) { *this = __xl_bfloat16(*this / __b); }
};
#define __bf16 __xl_bfloat16
#endif
