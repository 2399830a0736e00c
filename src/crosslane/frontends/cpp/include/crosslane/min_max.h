// min, max and abs. Mixed operands convert as in C: to unsigned, or to double.
#pragma once

#define __XL_CHOICE(name, Result, A, B, operation, relation)                                                           \
    __XL_REPLACEABLE __device__ Result name(A, B) __XL_IS("arith." operation "::" #Result);                            \
    __XL_REPLACEABLE __host__ Result name(A a, B b) { return (Result)b relation (Result)a || a != a ? b : a; }

#define __XL_MIN_MAX(prefix, Result, A, B, kind)                                                                       \
    __XL_CHOICE(prefix##min, Result, A, B, kind "min", <)                                                              \
    __XL_CHOICE(prefix##max, Result, A, B, kind "max", >)

#define __XL_INTEGER_MIN_MAX(T)                                                                                        \
    __XL_MIN_MAX(, T, T, T, "s")                                                                                       \
    __XL_MIN_MAX(, unsigned T, unsigned T, unsigned T, "u")                                                            \
    __XL_MIN_MAX(, unsigned T, T, unsigned T, "u")                                                                     \
    __XL_MIN_MAX(, unsigned T, unsigned T, T, "u")

__XL_INTEGER_MIN_MAX(int)
__XL_INTEGER_MIN_MAX(long)
__XL_INTEGER_MIN_MAX(long long)
__XL_MIN_MAX(u, unsigned, unsigned, unsigned, "u")
__XL_MIN_MAX(ll, long long, long long, long long, "s")
__XL_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long, "u")
__XL_MIN_MAX(, float, float, float, "f")
__XL_MIN_MAX(, double, double, double, "f")

__XL_REPLACEABLE __XL_ANYWHERE double min(float a, double b) { return min(double(a), b); }
__XL_REPLACEABLE __XL_ANYWHERE double min(double a, float b) { return min(a, double(b)); }
__XL_REPLACEABLE __XL_ANYWHERE double max(float a, double b) { return max(double(a), b); }
__XL_REPLACEABLE __XL_ANYWHERE double max(double a, float b) { return max(a, double(b)); }

#ifdef __CROSSLANE_HIP__
// hipcc takes `min(size, 4)` for the function of two ints. This gives the same wherever both fit in one.
#define __XL_MIXED_WIDTHS(Wide, Narrow)                                                                                \
    __XL_INLINE_REPLACEABLE long min(Wide a, Narrow b) { return min(long(a), long(b)); }                               \
    __XL_INLINE_REPLACEABLE long min(Narrow a, Wide b) { return min(long(a), long(b)); }                               \
    __XL_INLINE_REPLACEABLE long max(Wide a, Narrow b) { return max(long(a), long(b)); }                               \
    __XL_INLINE_REPLACEABLE long max(Narrow a, Wide b) { return max(long(a), long(b)); }

__XL_MIXED_WIDTHS(long, int)
__XL_MIXED_WIDTHS(unsigned long, int)
__XL_MIXED_WIDTHS(long long, int)
__XL_MIXED_WIDTHS(unsigned long long, int)
#endif

__XL_DEVICE int abs(int a) { return __builtin_elementwise_abs(a); }
__XL_DEVICE long abs(long a) { return __builtin_elementwise_abs(a); }
__XL_DEVICE long long abs(long long a) { return __builtin_elementwise_abs(a); }
__XL_DEVICE long labs(long a) { return __builtin_elementwise_abs(a); }
__XL_DEVICE long long llabs(long long a) { return __builtin_elementwise_abs(a); }
__device__ float abs(float) __XL_IS("arith.fabs::float");
__device__ double abs(double) __XL_IS("arith.fabs::double");
