// Integer intrinsics. Programs that define one for older hardware keep their own.
#pragma once

#define __XL_INTRINSIC __XL_REPLACEABLE __XL_DEVICE

// Starts the definition of an intrinsic of three words, through a builtin.
#define __XL_TERNARY(R, name, builtin, T, a, b, c)                                                                     \
    extern "C" __XL_DEVICE R __XL_BUILTIN(builtin)(T, T, R);                                                           \
    __XL_INTRINSIC R name(T a, T b, R c) { return __XL_BUILTIN(builtin)(a, b, c); }                                    \
    extern "C" __XL_DEVICE R __XL_BUILTIN(builtin)(T a, T b, R c)

__XL_REPLACEABLE __device__ int __popc(unsigned) __XL_IS("arith.popcount::32");
__XL_REPLACEABLE __device__ int __clz(int) __XL_IS("arith.clz::32");
__XL_REPLACEABLE __device__ unsigned __brev(unsigned) __XL_IS("arith.bitreverse::32");
__XL_REPLACEABLE __device__ unsigned long long __brevll(unsigned long long) __XL_IS("arith.bitreverse::64");
__device__ long long __xl_clz(long long) __XL_IS("arith.clz::64");
__device__ int __xl_ctz(int) __XL_IS("arith.ctz::32");
__device__ long long __xl_ctz(long long) __XL_IS("arith.ctz::64");

__XL_INTRINSIC int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
__XL_INTRINSIC int __clzll(long long a) { return __xl_clz(a); }
__XL_INTRINSIC int __ffs(int a) { return (__xl_ctz(a) + 1) & -(a != 0); }
__XL_INTRINSIC int __ffsll(long long a) { return (__xl_ctz(a) + 1) & -(a != 0); }

// The position of the set bit that is `offset` set bits from `base`, which counts too; all ones if there is none.
__XL_INTRINSIC unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) return mask >> base & 1 ? base : ~0u;
    unsigned bits = offset > 0 ? mask >> base : __brev(mask) >> (31 - base);
    for (unsigned left = abs(offset) - 1; left && bits; --left) bits &= bits - 1;
    unsigned distance = __xl_ctz(int(bits));
    return !bits ? ~0u : offset > 0 ? base + distance : base - distance;
}

__XL_INLINE_REPLACEABLE unsigned short __nv_bswap16(unsigned short a) { return __builtin_bswap16(a); }
__XL_INLINE_REPLACEABLE unsigned __nv_bswap32(unsigned a) { return __builtin_bswap32(a); }
__XL_INLINE_REPLACEABLE unsigned long long __nv_bswap64(unsigned long long a) { return __builtin_bswap64(a); }

__XL_DEVICE unsigned long long __xl_join(unsigned low, unsigned high) { return (unsigned long long)high << 32 | low; }

__XL_TERNARY(unsigned, __byte_perm, byte_perm, unsigned, x, y, selector) {
    unsigned long long bytes = __xl_join(x, y);
    return (bytes >> (selector << 3 & 56) & 255) | (bytes >> (selector >> 1 & 56) & 255) << 8 |
           (bytes >> (selector >> 5 & 56) & 255) << 16 | (bytes >> (selector >> 9 & 56) & 255) << 24;
}

__XL_TERNARY(unsigned, __funnelshift_l, shf_l_wrap_b32, unsigned, low, high, shift) {
    return high << (shift & 31) | low >> 1 >> (~shift & 31);
}
__XL_TERNARY(unsigned, __funnelshift_r, shf_r_wrap_b32, unsigned, low, high, shift) {
    return low >> (shift & 31) | high << 1 << (~shift & 31);
}
__XL_INTRINSIC unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return __xl_join(low, high) << min(shift, 32u) >> 32;
}
__XL_INTRINSIC unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return __xl_join(low, high) >> min(shift, 32u);
}

// Averages that cannot overflow: rounded down, or with `r` up.
__XL_INTRINSIC int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__XL_INTRINSIC int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__XL_INTRINSIC unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__XL_INTRINSIC unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

__XL_TERNARY(unsigned, __sad, sad_s32, int, a, b, sum) { return unsigned(max(a, b)) - min(a, b) + sum; }
__XL_TERNARY(unsigned, __usad, sad_u32, unsigned, a, b, sum) { return max(a, b) - min(a, b) + sum; }

__XL_INTRINSIC int __mul24(int a, int b) { return unsigned(a << 8 >> 8) * unsigned(b << 8 >> 8); }
__XL_INTRINSIC unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__XL_INTRINSIC int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__XL_INTRINSIC unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }

// From 32-bit products, which vector units have.
__XL_INTRINSIC unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    unsigned long long a_low = unsigned(a), a_high = a >> 32, b_low = unsigned(b), b_high = b >> 32;
    unsigned long long first = a_high * b_low + (a_low * b_low >> 32), second = a_low * b_high + unsigned(first);
    return a_high * b_high + (first >> 32) + (second >> 32);
}
__XL_INTRINSIC long long __mul64hi(long long a, long long b) {
    return __umul64hi<0>(a, b) - (a >> 63 & b) - (b >> 63 & a);
}
