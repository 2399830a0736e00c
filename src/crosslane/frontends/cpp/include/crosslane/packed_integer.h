// Intrinsics that treat a 32-bit word as two 16-bit or four 8-bit numbers.
#pragma once

// `result` is an expression of `a` and `b`: one element of each operand, of type T, widened to int.
#define __XL_PACKED_2(name, T, result)                                                                                 \
    __XL_INTRINSIC unsigned name##2(unsigned x, unsigned y) {                                                          \
        auto each = [](int a, int b) -> unsigned { return (result) & 0xffff; };                                        \
        return each(T(x), T(y)) | each(T(x >> 16), T(y >> 16)) << 16;                                                  \
    }
#define __XL_PACKED_4(name, T, result)                                                                                 \
    __XL_INTRINSIC unsigned name##4(unsigned x, unsigned y) {                                                          \
        auto each = [](int a, int b) -> unsigned { return (result) & 0xff; };                                          \
        return each(T(x), T(y)) | each(T(x >> 8), T(y >> 8)) << 8 | each(T(x >> 16), T(y >> 16)) << 16 |               \
               each(T(x >> 24), T(y >> 24)) << 24;                                                                     \
    }

// Each comparison twice: `cmp` gives all ones where it holds, and `set` gives 1.
#define __XL_PACKED_TEST(n, name, T, relation)                                                                         \
    __XL_PACKED_##n(__vcmp##name, T, -(a relation b))                                                                  \
    __XL_PACKED_##n(__vset##name, T, a relation b)

#define __XL_PACKED_ORDER(n, sign, T)                                                                                  \
    __XL_PACKED_##n(__vmin##sign, T, min(a, b))                                                                        \
    __XL_PACKED_##n(__vmax##sign, T, max(a, b))                                                                        \
    __XL_PACKED_##n(__vabsdiff##sign, T, abs(a - b))                                                                   \
    __XL_PACKED_TEST(n, lt##sign, T, <)                                                                                \
    __XL_PACKED_TEST(n, le##sign, T, <=)                                                                               \
    __XL_PACKED_TEST(n, gt##sign, T, >)                                                                                \
    __XL_PACKED_TEST(n, ge##sign, T, >=)                                                                               \
    __XL_INTRINSIC unsigned __vsad##sign##n(unsigned x, unsigned y) { return __xl_sum##n(__vabsdiff##sign##n(x, y)); }

#define __XL_PACKED(n, Signed, Unsigned, most)                                                                         \
    __XL_PACKED_##n(__vadd, Unsigned, a + b)                                                                           \
    __XL_PACKED_##n(__vsub, Unsigned, a - b)                                                                           \
    __XL_PACKED_##n(__vaddss, Signed, max(min(a + b, most), -most - 1))                                                \
    __XL_PACKED_##n(__vsubss, Signed, max(min(a - b, most), -most - 1))                                                \
    __XL_PACKED_##n(__vaddus, Unsigned, min(a + b, 2 * most + 1))                                                      \
    __XL_PACKED_##n(__vsubus, Unsigned, max(a - b, 0))                                                                 \
    __XL_PACKED_##n(__vavgs, Signed, (a + b + (a + b >= 0)) >> 1)                                                      \
    __XL_PACKED_##n(__vavgu, Unsigned, (a + b + 1) >> 1)                                                               \
    __XL_PACKED_##n(__vhaddu, Unsigned, (a + b) >> 1)                                                                  \
    __XL_PACKED_TEST(n, eq, Unsigned, ==)                                                                              \
    __XL_PACKED_TEST(n, ne, Unsigned, !=)                                                                              \
    __XL_PACKED_ORDER(n, s, Signed)                                                                                    \
    __XL_PACKED_ORDER(n, u, Unsigned)                                                                                  \
    __XL_INTRINSIC unsigned __vneg##n(unsigned x) { return __vsub##n(0, x); }                                          \
    __XL_INTRINSIC unsigned __vnegss##n(unsigned x) { return __vsubss##n(0, x); }                                      \
    __XL_INTRINSIC unsigned __vabs##n(unsigned x) { return __vabsdiffs##n(x, 0); }                                     \
    __XL_INTRINSIC unsigned __vabsss##n(unsigned x) { return __vmaxs##n(x, __vnegss##n(x)); }

__XL_DEVICE unsigned __xl_sum2(unsigned x) { return (x & 0xffff) + (x >> 16); }
__XL_DEVICE unsigned __xl_sum4(unsigned x) { return __xl_sum2((x & 0xff00ff) + (x >> 8 & 0xff00ff)); }

__XL_PACKED(2, int16_t, uint16_t, 32767)
__XL_PACKED(4, int8_t, uint8_t, 127)

__device__ bool __xl_has_ptx() __XL_IS("ptx.has_instructions");

// The last addition is unsigned, because it may wrap.
#define __XL_DOT_PRODUCTS(T, types, Half, Byte, Halves, Bytes)                                                         \
    __XL_TERNARY(T, __dp4a, dp4a_##types, T, a, b, sum) {                                                              \
        return Byte(a) * Byte(b) + Byte(a >> 8) * Byte(b >> 8) + Byte(a >> 16) * Byte(b >> 16) +                       \
               Byte(a >> 24) * Byte(b >> 24) + unsigned(sum);                                                          \
    }                                                                                                                  \
    __XL_TERNARY(T, __dp2a_lo, dp2a_lo_##types, T, a, b, sum) {                                                        \
        return Half(a) * Byte(b) + Half(a >> 16) * Byte(b >> 8) + unsigned(sum);                                       \
    }                                                                                                                  \
    __XL_TERNARY(T, __dp2a_hi, dp2a_hi_##types, T, a, b, sum) { return __dp2a_lo<0>(a, b >> 16, sum); }                \
    __XL_INTRINSIC T __dp4a(Bytes a, Bytes b, T sum) {                                                                 \
        if (__xl_has_ptx()) return __dp4a<0>(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum);                 \
        return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w + unsigned(sum);                                          \
    }                                                                                                                  \
    __XL_INTRINSIC T __dp2a_lo(Halves a, Bytes b, T sum) { return a.x * b.x + a.y * b.y + unsigned(sum); }             \
    __XL_INTRINSIC T __dp2a_hi(Halves a, Bytes b, T sum) { return a.x * b.z + a.y * b.w + unsigned(sum); }

__XL_DOT_PRODUCTS(int, s32_s32, int16_t, int8_t, short2, char4)
__XL_DOT_PRODUCTS(unsigned, u32_u32, uint16_t, uint8_t, ushort2, uchar4)
