// T is float or double, and F names its functions.
#include "precision.h"
#include "table.h"

#define FLOATS(name) __global__ void name(Cell *table, const T *x_, const T *y_, const T *z_)
#define OWN_FLOATS int i = start(table); T x = x_[i], y = y_[i], z = z_[i]

FLOATS(operators) {
    OWN_FLOATS;
    PUT(x + y), PUT(x - y), PUT(x * y), PUT(x / y), PUT(-x), PUT(x / 3), PUT(x + 0), PUT(x * 0), PUT(x - x);
    PUT(x < y), PUT(x <= y), PUT(x == y), PUT(x != y), PUT(!(x >= y)), PUT(x > y ? x : y);
    PUT(F(sqrt)(x)), PUT(F(fma)(x, y, z)), PUT(F(fabs)(x)), PUT(F(copysign)(x, y));
    PUT(F(fmin)(x, y)), PUT(F(fmax)(x, y)), PUT(min(x, y)), PUT(F(fdim)(x, y));
    PUT(isnan(x)), PUT(isinf(x)), PUT(isfinite(x)), PUT(signbit(x));
    PUT(F(floor)(x)), PUT(F(ceil)(x)), PUT(F(trunc)(x)), PUT(F(rint)(x)), PUT(F(nearbyint)(x)), PUT(F(round)(x));
    PUT(int(x)), PUT(unsigned(x)), PUT((long long)x), PUT(u64(x)), PUT(float(x));
}

FLOATS(parts) {
    OWN_FLOATS;
    int exponent, quotient;
    T whole;
    PUT(F(frexp)(x, &exponent)), PUT(exponent), PUT(F(modf)(x, &whole)), PUT(whole);
    PUT(F(logb)(x)), PUT(F(ilogb)(x)), PUT(F(nextafter)(x, y)), PUT(F(llrint)(x)), PUT(F(lround)(x));
    PUT(F(ldexp)(x, 5 * i - 300)), PUT(F(scalbn)(x, -3)), PUT(F(scalbln)(x, 1L << 40));
    PUT(F(fmod)(x, y)), PUT(F(remainder)(x, y)), PUT(F(remquo)(x, y, &quotient)), PUT(abs(quotient) % 8);
}

#define JOIN(a, b, c) a##b##c
#define NAME(a, b, c) JOIN(a, b, c)
#ifdef SINGLE
#define R(name) __f##name
#define FMA(mode) __fmaf_##mode
#else
#define R(name) __d##name
#define FMA(mode) __fma_##mode
#endif

FLOATS(directed) {
    OWN_FLOATS;
    PUT(R(add_rn)(x, y)), PUT(R(add_rz)(x, y)), PUT(R(add_ru)(x, y)), PUT(R(add_rd)(x, y));
    PUT(R(sub_rn)(x, y)), PUT(R(sub_rz)(x, y)), PUT(R(sub_ru)(x, y)), PUT(R(sub_rd)(x, y));
    PUT(R(mul_rn)(x, y)), PUT(R(mul_rz)(x, y)), PUT(R(mul_ru)(x, y)), PUT(R(mul_rd)(x, y));
    PUT(R(div_rn)(x, y)), PUT(R(div_rz)(x, y)), PUT(R(div_ru)(x, y)), PUT(R(div_rd)(x, y));
    PUT(R(rcp_rn)(x)), PUT(R(rcp_rz)(x)), PUT(R(rcp_ru)(x)), PUT(R(rcp_rd)(x));
    PUT(R(sqrt_rn)(x)), PUT(R(sqrt_rz)(x)), PUT(R(sqrt_ru)(x)), PUT(R(sqrt_rd)(x));
    PUT(FMA(rn)(x, y, z)), PUT(FMA(rz)(x, y, z)), PUT(FMA(ru)(x, y, z)), PUT(FMA(rd)(x, y, z));
    PUT_AS(unfused, R(mul_rn)(y, z) + x), PUT_AS(unfused, R(add_rn)(z * y, x));
}

#define TO(name) NAME(__, REAL, 2##name)
#define FROM(source, mode) NAME(__##source##2, REAL, _##mode)

__global__ void conversions(Cell *table, const T *x_, const long long *n_) {
    int i = start(table);
    T x = x_[i];
    long long n = n_[i];
    PUT(TO(int_rn)(x)), PUT(TO(int_rz)(x)), PUT(TO(int_ru)(x)), PUT(TO(int_rd)(x));
    PUT(TO(uint_rn)(x)), PUT(TO(uint_rz)(x)), PUT(TO(uint_ru)(x)), PUT(TO(uint_rd)(x));
    PUT(TO(ll_rn)(x)), PUT(TO(ll_rz)(x)), PUT(TO(ll_ru)(x)), PUT(TO(ll_rd)(x));
    PUT(TO(ull_rn)(x)), PUT(TO(ull_rz)(x)), PUT(TO(ull_ru)(x)), PUT(TO(ull_rd)(x));
    PUT(FROM(ll, rn)(n)), PUT(FROM(ll, rz)(n)), PUT(FROM(ll, ru)(n)), PUT(FROM(ll, rd)(n));
    PUT(FROM(ull, rn)(n)), PUT(FROM(ull, rz)(n)), PUT(FROM(ull, ru)(n)), PUT(FROM(ull, rd)(n));
    PUT(FROM(int, rn)(n)), PUT(FROM(uint, rn)(n));
    if (sizeof(T) == 4) {
        PUT(__int2float_rz(n)), PUT(__int2float_ru(n)), PUT(__int2float_rd(n));
        PUT(__uint2float_rz(n)), PUT(__uint2float_ru(n)), PUT(__uint2float_rd(n));
        PUT_AS(bits, __float_as_int(x)), PUT_AS(bits, __float_as_uint(x));
        PUT_AS(from_bits, __int_as_float(n)), PUT_AS(from_bits, __uint_as_float(n));
        PUT(__saturatef(x)), PUT(__frsqrt_rn(x));
    } else {
        PUT(__double2float_rn(x)), PUT(__double2float_rz(x)), PUT(__double2float_ru(x)), PUT(__double2float_rd(x));
        PUT_AS(bits, __double_as_longlong(x));
        PUT_AS(bits, u64(__double2hiint(x)) << 32 | unsigned(__double2loint(x)));
        PUT_AS(from_bits, __longlong_as_double(n)), PUT_AS(from_bits, __hiloint2double(n >> 32, n));
    }
}
