// `x` and `y` have any size, `m` is moderate, and `u` is between -1 and 1. Each begins with the special values.
#include <math_constants.h>

#include "precision.h"
#include "table.h"

#define FUNCTIONS(name) __global__ void name(Cell *table, const T *x_, const T *y_, const T *m_, const T *u_)
#define OWN_ARGUMENTS int i = start(table); T x = x_[i], y = y_[i], m = m_[i], u = u_[i]

FUNCTIONS(elementary) {
    OWN_ARGUMENTS;
    T sine, cosine, sides[3] = {m, u, 2};
    PUT(F(exp)(y)), PUT(F(exp2)(y)), PUT(F(exp10)(m)), PUT(F(expm1)(m));
    PUT(F(log)(x)), PUT(F(log2)(x)), PUT(F(log10)(x)), PUT(F(log1p)(u)), PUT(F(pow)(x, m));
    PUT(F(rsqrt)(x)), PUT(F(cbrt)(x)), PUT(F(rcbrt)(x)), PUT(F(hypot)(x, y)), PUT(F(rhypot)(x, y));
    PUT(F(norm3d)(x, y, m)), PUT(F(rnorm3d)(x, y, m)), PUT(F(norm4d)(x, y, m, u)), PUT(F(rnorm4d)(x, y, m, u));
    PUT(F(norm)(3, sides)), PUT(F(rnorm)(3, sides));
    PUT(F(sin)(x)), PUT(F(cos)(x)), PUT(F(tan)(x)), PUT(F(sinpi)(m)), PUT(F(cospi)(m));
    F(sincos)(x, &sine, &cosine), PUT_AS(sincos_sine, sine), PUT_AS(sincos_cosine, cosine);
    F(sincospi)(m, &sine, &cosine), PUT_AS(sincospi_sine, sine), PUT_AS(sincospi_cosine, cosine);
    PUT(F(asin)(u)), PUT(F(acos)(u)), PUT(F(atan)(x)), PUT(F(atan2)(x, y));
    PUT(F(sinh)(m)), PUT(F(cosh)(m)), PUT(F(tanh)(m)), PUT(F(asinh)(x)), PUT(F(acosh)(x)), PUT(F(atanh)(u));
}

FUNCTIONS(special) {
    OWN_ARGUMENTS;
    PUT(F(erf)(m)), PUT(F(erfc)(m)), PUT(F(erfcx)(m)), PUT(F(normcdf)(m));
    PUT(F(erfinv)(u)), PUT(F(erfcinv)(u)), PUT(F(normcdfinv)(u)), PUT(F(tgamma)(m)), PUT(F(lgamma)(m));
    PUT(F(j0)(m)), PUT(F(j1)(m)), PUT(F(jn)(3, m)), PUT(F(y0)(m)), PUT(F(y1)(m)), PUT(F(yn)(2, m));
    PUT(F(cyl_bessel_i0)(m)), PUT(F(cyl_bessel_i1)(m));
}

#ifdef SINGLE
// With `fast_math`, the plain names have the bounds of the intrinsics.
__global__ void approximate(Cell *table, const float *m_, const float *p_) {
    int i = start(table);
    float m = m_[i], p = p_[i], sine, cosine;
    PUT_AS(exp, __expf(m)), PUT_AS(exp, expf(m)), PUT(__exp10f(m)), PUT(__powf(p, m));
    PUT_AS(log, __logf(p)), PUT_AS(log, logf(p)), PUT(__log2f(p)), PUT(__log10f(p)), PUT(__tanhf(m));
    __sincosf(m, &sine, &cosine);
    PUT_AS(sin, __sinf(m)), PUT_AS(sin, sinf(m)), PUT_AS(sin, sine), PUT_AS(cos, __cosf(m)), PUT_AS(cos, cosine);
    PUT(__tanf(m / 4)), PUT_AS(quotient, __fdividef(m, p)), PUT_AS(quotient, m / p), PUT(__fdiv_rn(m, p));
    PUT(exp(double(m))), PUT(CUDART_PI_F), PUT(M_SQRT2);
}
#endif
