// 8-bit floats, which are only stored and converted. `v` is the vendor's prefix.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

// E4M3 has no infinity. The "fnuz" formats have none either, and use the code of -0 for NaN.
enum __xl_fp8_format { __xl_e4m3, __xl_e5m2, __xl_e4m3_fnuz, __xl_e5m2_fnuz };

struct __xl_fp8 {
    int __fraction_bits, __bias, __greatest;
    bool __fnuz;

    constexpr __xl_fp8(int __format)
        : __fraction_bits(3 - __format % 2), __bias(7 + __format % 2 * 8 + __format / 2),
          __greatest(__format == __xl_e4m3 ? 0x7e : __format == __xl_e5m2 ? 0x7b : 0x7f), __fnuz(__format / 2) {}

    static __XL_ANYWHERE int __lower(int __a, int __b) { return __a < __b ? __a : __b; }
    static __XL_ANYWHERE int __higher(int __a, int __b) { return __a > __b ? __a : __b; }

    static __XL_ANYWHERE double __power_of_two(int __exponent) {
        return __builtin_bit_cast(double, (long long)(__exponent + 1023) << 52);
    }

    __XL_ANYWHERE unsigned char __encode(double __number, bool __saturate) const {
        double __size = __builtin_fmin(__builtin_fabs(__number), 1e9);
        int __exponent = __higher(int(__builtin_bit_cast(long long, __size) >> 52) - 1023, 1 - __bias);
        int __steps = int(__builtin_rint(__size * __power_of_two(__fraction_bits - __exponent)));
        int __code = __lower(((__exponent + __bias - 1) << __fraction_bits) + __steps, __greatest + !__saturate);
        if (__number != __number) return __fnuz ? 0x80 : 0x7f;
        if (__fnuz && __builtin_isinf(__number)) return 0x80;
        return __code | (__builtin_bit_cast(long long, __number) < 0 && (__code || !__fnuz)) << 7;
    }

    __XL_ANYWHERE float __decode(unsigned char __byte) const {
        int __code = __byte & 0x7f, __exponent = __higher(__code >> __fraction_bits, 1);
        int __steps = __code - ((__exponent - 1) << __fraction_bits);
        float __size = float(__steps * __power_of_two(__exponent - __bias - __fraction_bits));
        if (__code > __greatest) __size = __code == 0x7c ? __builtin_inff() : __builtin_nanf("");
        return __fnuz && __byte == 0x80 ? __builtin_nanf("") : __byte & 0x80 ? -__size : __size;
    }
};

#define __XL_FP8_FUNCTIONS(v)                                                                                          \
    typedef unsigned char v##_fp8_storage_t;                                                                           \
    typedef unsigned short v##_fp8x2_storage_t;                                                                        \
    typedef unsigned v##_fp8x4_storage_t;                                                                              \
    __XL_FP8_FROM(v, float, float, float2, float)                                                                      \
    __XL_FP8_FROM(v, double, double, double2, double)                                                                  \
    __XL_FP8_FROM(v, halfraw, __half_raw, __half2_raw, __xl_from_raw<__half>)                                          \
    __XL_FP8_FROM(v, bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw, __xl_from_raw<__nv_bfloat16>)                 \
    __XL_ANYWHERE __half_raw v##_cvt_fp8_to_halfraw(unsigned char __a, v##_fp8_interpretation_t __format) {            \
        return __half(__xl_fp8(__format).__decode(__a));                                                               \
    }                                                                                                                  \
    __XL_ANYWHERE __half2_raw v##_cvt_fp8x2_to_halfraw2(unsigned short __a, v##_fp8_interpretation_t __format) {       \
        return {v##_cvt_fp8_to_halfraw(__a, __format).x, v##_cvt_fp8_to_halfraw(__a >> 8, __format).x};                \
    }

template <class _H, class _Raw> __XL_ANYWHERE float __xl_from_raw(_Raw __raw) {
    return float(__builtin_bit_cast(_H, __raw));
}

#define __XL_FP8_FROM(v, name, One, Two, widen)                                                                        \
    __XL_ANYWHERE unsigned char v##_cvt_##name##_to_fp8(One __a, v##_saturation_t __saturate,                          \
                                                        v##_fp8_interpretation_t __format) {                           \
        return __xl_fp8(__format).__encode(widen(__a), __saturate);                                                    \
    }                                                                                                                  \
    __XL_ANYWHERE unsigned short v##_cvt_##name##2_to_fp8x2(Two __a, v##_saturation_t __saturate,                      \
                                                            v##_fp8_interpretation_t __format) {                       \
        __xl_fp8 __to(__format);                                                                                       \
        return __to.__encode(widen(__a.x), __saturate) | __to.__encode(widen(__a.y), __saturate) << 8;                 \
    }

template <class _T> __XL_ANYWHERE _T __xl_fp8_as(float __a, long) { return _T(__a); }
template <class _T, class = __xl_if_integer<_T>> __XL_ANYWHERE _T __xl_fp8_as(float __a, int) {
    return __xl_whole<_T>(__a);
}

// The constructors saturate.
#define __XL_FP8_TYPES(v, format)                                                                                      \
    struct v##_fp8_##format {                                                                                          \
        unsigned char __x;                                                                                             \
        static constexpr v##_saturation_t __default_saturation = v##_saturation_t(1);                                  \
        static constexpr v##_fp8_interpretation_t __default_interpret = v##_fp8_interpretation_t(__xl_##format);       \
        v##_fp8_##format() = default;                                                                                  \
        template <class _T, class = decltype(double(_T()))>                                                            \
        __XL_FP8_CONVERSION __XL_ANYWHERE v##_fp8_##format(_T __a)                                                     \
            : __x(__xl_fp8(__xl_##format).__encode(double(__a), true)) {}                                              \
        __XL_FP8_CONVERSION __XL_ANYWHERE operator float() const { return __xl_fp8(__xl_##format).__decode(__x); }     \
        template <class _T, class = decltype(_T(1.0f))> explicit __XL_ANYWHERE operator _T() const {                   \
            return __xl_fp8_as<_T>(operator float(), 0);                                                               \
        }                                                                                                              \
    };                                                                                                                 \
    struct v##_fp8x2_##format {                                                                                        \
        unsigned short __x;                                                                                            \
        v##_fp8x2_##format() = default;                                                                                \
        template <class _Pair, class = decltype(_Pair().y)>                                                            \
        __XL_FP8_CONVERSION __XL_ANYWHERE v##_fp8x2_##format(_Pair __a)                                                \
            : __x(v##_fp8_##format(__a.x).__x | v##_fp8_##format(__a.y).__x << 8) {}                                   \
        __XL_FP8_CONVERSION __XL_ANYWHERE operator float2() const {                                                    \
            return {__xl_fp8(__xl_##format).__decode(__x), __xl_fp8(__xl_##format).__decode(__x >> 8)};                \
        }                                                                                                              \
        explicit __XL_ANYWHERE operator __half2() const { return __float22half2_rn(operator float2()); }               \
    };                                                                                                                 \
    struct v##_fp8x4_##format {                                                                                        \
        unsigned __x;                                                                                                  \
        v##_fp8x4_##format() = default;                                                                                \
        template <class _Pair, class = decltype(_Pair().y)>                                                            \
        __XL_FP8_CONVERSION __XL_ANYWHERE v##_fp8x4_##format(_Pair __low, _Pair __high)                                \
            : __x(v##_fp8x2_##format(__low).__x | unsigned(v##_fp8x2_##format(__high).__x) << 16) {}                   \
        __XL_FP8_CONVERSION __XL_ANYWHERE v##_fp8x4_##format(float4 __a)                                               \
            : v##_fp8x4_##format(float2{__a.x, __a.y}, float2{__a.z, __a.w}) {}                                        \
        __XL_FP8_CONVERSION __XL_ANYWHERE v##_fp8x4_##format(double4 __a)                                              \
            : v##_fp8x4_##format(double2{__a.x, __a.y}, double2{__a.z, __a.w}) {}                                      \
        __XL_FP8_CONVERSION __XL_ANYWHERE operator float4() const {                                                    \
            __xl_fp8 __from(__xl_##format);                                                                            \
            return {__from.__decode(__x), __from.__decode(__x >> 8), __from.__decode(__x >> 16),                       \
                    __from.__decode(__x >> 24)};                                                                       \
        }                                                                                                              \
    };
