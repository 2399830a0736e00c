// HIP's older bfloat16: a type of its own, which only an explicit conversion makes.
#pragma once

#include <hip/hip_runtime.h>
#ifndef __XL_KERNEL_LANGUAGE
#include <crosslane/plain_narrow_float.h>
#endif

struct hip_bfloat16 {
    unsigned short data;

    enum truncate_t { truncate };

    hip_bfloat16() = default;
    explicit constexpr hip_bfloat16(float __a) : data(__builtin_bit_cast(unsigned short, __bf16(__a))) {}
    // A NaN whose set bits are all cut off must not become an infinity.
    explicit constexpr hip_bfloat16(float __a, truncate_t)
        : data(__builtin_bit_cast(unsigned, __a) >> 16 | (__a != __a)) {}

    constexpr operator float() const { return __builtin_bit_cast(float, unsigned(data) << 16); }
    __XL_ANYWHERE hip_bfloat16 &operator=(const float &__a) { return *this = hip_bfloat16(__a); }

    static constexpr hip_bfloat16 round_to_bfloat16(float __a) { return hip_bfloat16(__a); }
    static constexpr hip_bfloat16 round_to_bfloat16(float __a, truncate_t __how) { return hip_bfloat16(__a, __how); }
};

#define __XL_BFLOAT_OPERATOR(symbol)                                                                                   \
    __XL_ANYWHERE hip_bfloat16 operator symbol(hip_bfloat16 __a, hip_bfloat16 __b) {                                   \
        return hip_bfloat16(float(__a) symbol float(__b));                                                             \
    }                                                                                                                  \
    __XL_ANYWHERE hip_bfloat16 &operator symbol##=(hip_bfloat16 &__a, hip_bfloat16 __b) { return __a = __a symbol __b; }

__XL_BFLOAT_OPERATOR(+)
__XL_BFLOAT_OPERATOR(-)
__XL_BFLOAT_OPERATOR(*)
__XL_BFLOAT_OPERATOR(/)

__XL_ANYWHERE hip_bfloat16 operator+(hip_bfloat16 __a) { return __a; }
__XL_ANYWHERE hip_bfloat16 operator-(hip_bfloat16 __a) { return __a.data ^= 0x8000, __a; }
__XL_ANYWHERE hip_bfloat16 &operator++(hip_bfloat16 &__a) { return __a = float(__a) + 1; }
__XL_ANYWHERE hip_bfloat16 &operator--(hip_bfloat16 &__a) { return __a = float(__a) - 1; }
__XL_ANYWHERE hip_bfloat16 operator++(hip_bfloat16 &__a, int) { hip_bfloat16 __old = __a; return ++__a, __old; }
__XL_ANYWHERE hip_bfloat16 operator--(hip_bfloat16 &__a, int) { hip_bfloat16 __old = __a; return --__a, __old; }
