// A 16-bit float, its pair, and their conversions. Read once for half and once for bfloat16, with these set:
//   __XL_H, __XL_H2, __XL_H_RAW, __XL_H2_RAW   the structs
//   __XL_NATIVE                                the compiler's own type
//   __XL_NAMED(before, after)                  pastes `half` or `bfloat16` into a name
//   __XL_CONVERSION                            `explicit`, or nothing

#ifndef __XL_ROUNDINGS
#define __XL_ROUNDINGS

// `__nearest` is `__exact` rounded to nearest; these move it one step where that went the other way.
template <class _N, class _W> __XL_ANYWHERE _N __xl_step(_N __nearest, _W __steps) {
    return __builtin_bit_cast(_N, (unsigned short)(__builtin_bit_cast(unsigned short, __nearest) + __steps));
}
template <class _N, class _W> __XL_ANYWHERE _N __xl_round_rn(_W __exact) { return _N(__exact); }
template <class _N, class _W> __XL_ANYWHERE _N __xl_round_rz(_W __exact) {
    _N __nearest = _N(__exact);
    return __xl_step(__nearest, -(__builtin_elementwise_abs(_W(__nearest)) > __builtin_elementwise_abs(__exact)));
}
template <class _N, class _W> __XL_ANYWHERE _N __xl_round_rd(_W __exact) {
    _N __nearest = _N(__exact);
    return __xl_step(__nearest, (_W(__nearest) > __exact) * (2 * (__exact < 0) - 1));
}
template <class _N, class _W> __XL_ANYWHERE _N __xl_round_ru(_W __exact) { return -__xl_round_rd<_N>(-__exact); }

// An integer as a double that rounds to 16 bits as the integer does: what is cut off leaves its trace in the last bit.
template <class _I> __XL_ANYWHERE double __xl_roundable(_I __number) {
    if (sizeof(_I) < 8 || __builtin_fabs(double(__number)) < 9007199254740992.0) return double(__number);
    return double((__number & ~_I(2047)) | _I((__number & 2047) != 0) << 11);
}

#ifdef __XL_KERNEL_LANGUAGE
// A device's conversion saturates by itself.
template <class _I> __XL_DEVICE _I __xl_saturated(float __number) { return _I(__number); }
#endif
template <class _I> __host__ _I __xl_saturated(float __number) {
    const _I __least = (std::numeric_limits<_I>::min)(), __most = (std::numeric_limits<_I>::max)();
    return __number != __number ? 0 : __number <= __least ? __least : __number >= float(__most) ? __most : _I(__number);
}

// NaN gives zero, but the top bit of a 64-bit integer.
template <class _I> __XL_ANYWHERE _I __xl_whole(float __number) {
    return __xl_saturated<_I>(__number) | _I((unsigned long long)(__number != __number) << 63);
}

template <class _I>
using __xl_if_integer = typename std::enable_if<std::is_integral<_I>{} && !std::is_same<_I, bool>{}>::type;
#endif

struct __align__(2) __XL_H_RAW { unsigned short x; };
struct __align__(4) __XL_H2_RAW { unsigned short x, y; };

struct __align__(2) __XL_H {
    __XL_NATIVE __x;

    __XL_H() = default;
    constexpr __XL_H(__XL_H_RAW __raw) : __x(__builtin_bit_cast(__XL_NATIVE, __raw.x)) {}
    __XL_CONVERSION constexpr __XL_H(float __number) : __x(__XL_NATIVE(__number)) {}
    template <class _T, typename std::enable_if<std::is_arithmetic<_T>{}, int>::type = 0>
    __XL_CONVERSION constexpr __XL_H(_T __number) : __x(__XL_NATIVE(__number)) {}

    __XL_CONVERSION constexpr operator float() const { return float(__x); }
    __XL_CONVERSION __XL_ANYWHERE operator float() const volatile { return float(__x); }
    // A cast saturates on the host too.
    template <class _I, class = __xl_if_integer<_I>> explicit __XL_ANYWHERE operator _I() const {
        return __xl_whole<_I>(float(__x));
    }
    constexpr operator __XL_H_RAW() const { return {__builtin_bit_cast(unsigned short, __x)}; }
    __XL_ANYWHERE operator __XL_H_RAW() const volatile { return __builtin_bit_cast(__XL_H_RAW, __XL_NATIVE(__x)); }

    // As templates these leave the struct trivially copyable.
    template <int = 0> __XL_ANYWHERE __XL_H(const volatile __XL_H &__other) : __x(__other.__x) {}
    template <int = 0> __XL_ANYWHERE __XL_H &operator=(const volatile __XL_H &__other) {
        return __x = __other.__x, *this;
    }
    template <int = 0> __XL_ANYWHERE void operator=(const volatile __XL_H &__other) volatile { __x = __other.__x; }
    template <int = 0> __XL_ANYWHERE void operator=(const __XL_H &__other) volatile { __x = __other.__x; }
};

struct __align__(4) __XL_H2 {
    __XL_H x, y;

    __XL_H2() = default;
    constexpr __XL_H2(const __XL_H &__low, const __XL_H &__high) : x(__low), y(__high) {}
    constexpr __XL_H2(__XL_H2_RAW __raw) : x(__XL_H_RAW{__raw.x}), y(__XL_H_RAW{__raw.y}) {}
    __XL_ANYWHERE operator __XL_H2_RAW() const { return __builtin_bit_cast(__XL_H2_RAW, *this); }
};

__XL_ANYWHERE float __XL_NAMED(__, 2float)(__XL_H __a) { return float(__a.__x); }
__XL_ANYWHERE __XL_H __XL_NAMED(__float2, )(float __a) { return __XL_H(__a); }
__XL_ANYWHERE __XL_H __XL_NAMED(__double2, )(double __a) { return __XL_H(__a); }
__XL_ANYWHERE signed char __XL_NAMED(__, 2char_rz)(__XL_H __a) { return __xl_whole<signed char>(float(__a.__x)); }
__XL_ANYWHERE unsigned char __XL_NAMED(__, 2uchar_rz)(__XL_H __a) { return __xl_whole<unsigned char>(float(__a.__x)); }

#define __XL_INTEGER_CONVERSIONS(T, from, to, mode, whole)                                                             \
    __XL_ANYWHERE __XL_H __XL_NAMED(from, mode)(T __a) {                                                               \
        return __XL_H(__xl_round##mode<__XL_NATIVE>(__xl_roundable(__a)));                                             \
    }                                                                                                                  \
    __XL_ANYWHERE T __XL_NAMED(__, to##mode)(__XL_H __a) { return __xl_whole<T>(whole(float(__a.__x))); }

#define __XL_ROUNDED_CONVERSIONS(mode, whole)                                                                          \
    __XL_ANYWHERE __XL_H __XL_NAMED(__float2, mode)(float __a) { return __XL_H(__xl_round##mode<__XL_NATIVE>(__a)); }  \
    __XL_INTEGER_CONVERSIONS(short, __short2, 2short, mode, whole)                                                     \
    __XL_INTEGER_CONVERSIONS(unsigned short, __ushort2, 2ushort, mode, whole)                                          \
    __XL_INTEGER_CONVERSIONS(int, __int2, 2int, mode, whole)                                                           \
    __XL_INTEGER_CONVERSIONS(unsigned, __uint2, 2uint, mode, whole)                                                    \
    __XL_INTEGER_CONVERSIONS(long long, __ll2, 2ll, mode, whole)                                                       \
    __XL_INTEGER_CONVERSIONS(unsigned long long, __ull2, 2ull, mode, whole)

__XL_ROUNDED_CONVERSIONS(_rn, __builtin_rintf)
__XL_ROUNDED_CONVERSIONS(_rz, __builtin_truncf)
__XL_ROUNDED_CONVERSIONS(_rd, __builtin_floorf)
__XL_ROUNDED_CONVERSIONS(_ru, __builtin_ceilf)

__XL_ANYWHERE short __XL_NAMED(__, _as_short)(__XL_H __a) { return __builtin_bit_cast(short, __a.__x); }
__XL_ANYWHERE unsigned short __XL_NAMED(__, _as_ushort)(__XL_H __a) { return __builtin_bit_cast(short, __a.__x); }
__XL_ANYWHERE __XL_H __XL_NAMED(__short_as_, )(short __a) { return __builtin_bit_cast(__XL_H, __a); }
__XL_ANYWHERE __XL_H __XL_NAMED(__ushort_as_, )(unsigned short __a) { return __builtin_bit_cast(__XL_H, __a); }

__XL_ANYWHERE __XL_H2 __XL_NAMED(make_, 2)(__XL_H __low, __XL_H __high) { return {__low, __high}; }
__XL_ANYWHERE __XL_H2 __XL_NAMED(__halves2, 2)(__XL_H __low, __XL_H __high) { return {__low, __high}; }
__XL_ANYWHERE __XL_H2 __XL_NAMED(__floats2, 2_rn)(float __low, float __high) { return {__XL_H(__low), __XL_H(__high)}; }
__XL_ANYWHERE __XL_H2 __XL_NAMED(__float2, 2_rn)(float __a) { return {__XL_H(__a), __XL_H(__a)}; }
__XL_ANYWHERE __XL_H2 __XL_NAMED(__float22, 2_rn)(float2 __a) { return {__XL_H(__a.x), __XL_H(__a.y)}; }
__XL_ANYWHERE float2 __XL_NAMED(__, 22float2)(__XL_H2 __a) { return {float(__a.x.__x), float(__a.y.__x)}; }
__XL_ANYWHERE float __low2float(__XL_H2 __a) { return float(__a.x.__x); }
__XL_ANYWHERE float __high2float(__XL_H2 __a) { return float(__a.y.__x); }
__XL_ANYWHERE __XL_H __XL_NAMED(__low2, )(__XL_H2 __a) { return __a.x; }
__XL_ANYWHERE __XL_H __XL_NAMED(__high2, )(__XL_H2 __a) { return __a.y; }
__XL_ANYWHERE __XL_H2 __XL_NAMED(__low2, 2)(__XL_H2 __a) { return {__a.x, __a.x}; }
__XL_ANYWHERE __XL_H2 __XL_NAMED(__high2, 2)(__XL_H2 __a) { return {__a.y, __a.y}; }
__XL_ANYWHERE __XL_H2 __XL_NAMED(__lows2, 2)(__XL_H2 __a, __XL_H2 __b) { return {__a.x, __b.x}; }
__XL_ANYWHERE __XL_H2 __XL_NAMED(__highs2, 2)(__XL_H2 __a, __XL_H2 __b) { return {__a.y, __b.y}; }
__XL_ANYWHERE __XL_H2 __lowhigh2highlow(__XL_H2 __a) { return {__a.y, __a.x}; }

#include "narrow_float_functions.h"

#undef __XL_H
#undef __XL_H2
#undef __XL_H_RAW
#undef __XL_H2_RAW
#undef __XL_NATIVE
#undef __XL_NAMED
#undef __XL_CONVERSION
