// Complex numbers as float2 and double2, for C and C++. `v` is the vendor's prefix, and `f` the suffix for float.
#pragma once

#include <math.h>

#ifdef __cplusplus
#define __XL_SMALL __XL_ANYWHERE
#else
#define __XL_SMALL static __inline__
#endif

#define __XL_COMPLEX_FUNCTIONS(v, f, C, T)                                                                             \
    __XL_SMALL C make_##C(T __re, T __im) { C __made = {__re, __im}; return __made; }                                  \
    __XL_SMALL T v##Creal##f(C __a) { return __a.x; }                                                                  \
    __XL_SMALL T v##Cimag##f(C __a) { return __a.y; }                                                                  \
    __XL_SMALL T v##Cabs##f(C __a) { return hypot##f(__a.x, __a.y); }                                                  \
    __XL_SMALL T v##Csqabs##f(C __a) { return __a.x * __a.x + __a.y * __a.y; }                                         \
    __XL_SMALL C v##Conj##f(C __a) { return make_##C(__a.x, -__a.y); }                                                 \
    __XL_SMALL C v##Cadd##f(C __a, C __b) { return make_##C(__a.x + __b.x, __a.y + __b.y); }                           \
    __XL_SMALL C v##Csub##f(C __a, C __b) { return make_##C(__a.x - __b.x, __a.y - __b.y); }                           \
    __XL_SMALL C v##Cmul##f(C __a, C __b) {                                                                            \
        return make_##C(__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x);                                 \
    }                                                                                                                  \
    __XL_SMALL C v##Cfma##f(C __a, C __b, C __c) { return v##Cadd##f(v##Cmul##f(__a, __b), __c); }                     \
    /* Scaled first, so that the squares do not overflow. */                                                           \
    __XL_SMALL C v##Cdiv##f(C __a, C __b) {                                                                            \
        T __scale = 1 / (__builtin_fabs##f(__b.x) + __builtin_fabs##f(__b.y));                                         \
        C __divisor = {__b.x * __scale, -__b.y * __scale};                                                             \
        C __product = v##Cmul##f(make_##C(__a.x * __scale, __a.y * __scale), __divisor);                               \
        T __norm = v##Csqabs##f(__divisor);                                                                            \
        return make_##C(__product.x / __norm, __product.y / __norm);                                                   \
    }

#define __XL_COMPLEX(v)                                                                                                \
    typedef float2 v##FloatComplex, v##Complex;                                                                        \
    typedef double2 v##DoubleComplex;                                                                                  \
    __XL_COMPLEX_FUNCTIONS(v, f, v##FloatComplex, float)                                                               \
    __XL_COMPLEX_FUNCTIONS(v, , v##DoubleComplex, double)                                                              \
    __XL_SMALL float2 make_##v##Complex(float __re, float __im) { return make_float2(__re, __im); }                    \
    __XL_SMALL double2 v##ComplexFloatToDouble(float2 __a) { return make_double2(__a.x, __a.y); }                      \
    __XL_SMALL float2 v##ComplexDoubleToFloat(double2 __a) { return make_float2(__a.x, __a.y); }
