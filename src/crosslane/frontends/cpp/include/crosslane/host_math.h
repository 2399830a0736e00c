// The math functions that CUDA gives host code, and the C library does not. It comes after <math.h>.
// All are templates, so a C library that has one of them wins, as does a program's own.
#pragma once
#pragma clang system_header

#define __XL_HOST_MATH __XL_REPLACEABLE __host__

namespace __xl {
constexpr double __pi = 3.14159265358979323846, __root_two = 1.41421356237309504880;
constexpr double __half_root_pi = 0.88622692545275801365;

// The sine of a number of half turns between -1/2 and 1/2.
__XL_HOST_MATH double __small_sinpi(double __x) {
    return fabs(__x) <= 0.25 ? sin(__pi * __x) : copysign(cos(__pi * (0.5 - fabs(__x))), __x);
}
}  // namespace __xl

__XL_HOST_MATH double rsqrt(double __x) { return 1 / sqrt(__x); }
__XL_HOST_MATH double rcbrt(double __x) { return 1 / cbrt(__x); }

__XL_HOST_MATH double sinpi(double __x) {
    double __turn = remainder(__x, 2.0);
    if (fabs(__turn) > 0.5) __turn = copysign(1.0, __turn) - __turn;
    return __turn == 0 ? copysign(0.0, __x) : __xl::__small_sinpi(__turn);
}
__XL_HOST_MATH double cospi(double __x) {
    double __turn = fabs(remainder(__x, 2.0));
    return __turn <= 0.25 ? cos(__xl::__pi * __turn) : __xl::__small_sinpi(0.5 - __turn);
}
__XL_HOST_MATH void sincospi(double __x, double *__s, double *__c) { *__s = sinpi(__x), *__c = cospi(__x); }

__XL_HOST_MATH double erfcx(double __x) {
    if (__x < -27) return HUGE_VAL;
    // The fused product gives back what rounding took from the square.
    if (__x < 25) return exp(__x * __x) * erfc(__x) * (1 + fma(__x, __x, -(__x * __x)));
    double __fraction = __x;
    for (int __depth = 8; __depth > 0; --__depth) __fraction = __x + 0.5 * __depth / __fraction;
    return 0.5 / __xl::__half_root_pi / __fraction;
}

// Both by Newton's method on a concave function, which cannot diverge: erf near zero, and log(erfc) in the tail.
namespace __xl {
__XL_HOST_MATH double __central_erfinv(double __y) {
    double __x = __y * __half_root_pi;
    for (int __step = 0; __step < 5 && __x != 0; ++__step) __x -= (erf(__x) - __y) * __half_root_pi * exp(__x * __x);
    return __x;
}
__XL_HOST_MATH double __tail_erfcinv(double __y) {
    if (__y == 0) return HUGE_VAL;
    double __wanted = log(__y), __x = sqrt(-__wanted);
    for (int __step = 0; __step < 6; ++__step) {
        double __scaled = erfcx(__x);
        __x += (log(__scaled) - fma(__x, __x, __wanted)) * __scaled * __half_root_pi;
    }
    return __x;
}
}  // namespace __xl

__XL_HOST_MATH double erfinv(double __y) {
    return fabs(__y) <= 0.5 ? __xl::__central_erfinv(__y) : copysign(__xl::__tail_erfcinv(1 - fabs(__y)), __y);
}
__XL_HOST_MATH double erfcinv(double __y) { return __y < 0.5 ? __xl::__tail_erfcinv(__y) : erfinv(1 - __y); }
__XL_HOST_MATH double normcdf(double __x) {
    if (!(__x < -1 && __x > -40)) return erfc(-__x / __xl::__root_two) / 2;
    // In the tail, erfc would magnify the rounding of its argument.
    return erfcx(-__x / __xl::__root_two) / 2 * (1 - fma(__x, __x, -(__x * __x)) / 2) * exp(-(__x * __x) / 2);
}
__XL_HOST_MATH double normcdfinv(double __y) { return 0 - __xl::__root_two * erfcinv(2 * __y); }

// The overloads of a function that has a double form and an `f` form.
#define __XL_OVERLOADS(name)                                                                                           \
    __XL_HOST_MATH float name(float __x) { return name##f(__x); }                                                      \
    template <class _T> __host__ typename __xl::__promoted<double, _T>::type name(_T __x) { return name(double(__x)); }
#define __XL_THROUGH_DOUBLE(name)                                                                                      \
    __XL_HOST_MATH float name##f(float __x) { return name(double(__x)); }                                              \
    __XL_OVERLOADS(name)

__XL_THROUGH_DOUBLE(rsqrt)
__XL_THROUGH_DOUBLE(rcbrt)
__XL_THROUGH_DOUBLE(sinpi)
__XL_THROUGH_DOUBLE(cospi)
__XL_THROUGH_DOUBLE(erfcx)
__XL_THROUGH_DOUBLE(erfinv)
__XL_THROUGH_DOUBLE(erfcinv)
__XL_THROUGH_DOUBLE(normcdf)
__XL_THROUGH_DOUBLE(normcdfinv)
__XL_OVERLOADS(exp10)
__XL_OVERLOADS(j0)
__XL_OVERLOADS(j1)
__XL_OVERLOADS(y0)
__XL_OVERLOADS(y1)
__XL_HOST_MATH float jn(int __n, float __x) { return jnf(__n, __x); }
__XL_HOST_MATH float yn(int __n, float __x) { return ynf(__n, __x); }
__XL_HOST_MATH void sincos(float __x, float *__s, float *__c) { sincosf(__x, __s, __c); }
__XL_HOST_MATH void sincospif(float __x, float *__s, float *__c) { *__s = sinpif(__x), *__c = cospif(__x); }
__XL_HOST_MATH void sincospi(float __x, float *__s, float *__c) { sincospif(__x, __s, __c); }

#undef __XL_HOST_MATH
#undef __XL_OVERLOADS
#undef __XL_THROUGH_DOUBLE
