// H is half or bfloat16, and the macros spell the names that differ between them.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "table.h"

#ifdef HALF
typedef __half H;
typedef __half2 H2;
#define NAMED(before, after) before##half##after
#else
typedef __nv_bfloat16 H;
typedef __nv_bfloat162 H2;
#define NAMED(before, after) before##bfloat16##after
#endif
#define TO(name) NAMED(__, 2##name)
#define FROM(source, mode) NAMED(__##source##2, _##mode)

__global__ void arithmetic(Cell *table, const H *x_, const H *y_, const H *z_) {
    int i = start(table);
    H x = x_[i], y = y_[i], z = z_[i];
    H2 p = NAMED(__halves2, 2)(x, y), q = NAMED(make_, 2)(y, z);
    PUT(__hadd(x, y)), PUT(x - y), PUT(__hmul(x, y)), PUT(__hdiv(x, y)), PUT(__hneg(__habs(x)));
    PUT(__hadd_rn(__hmul_rn(x, y), z)), PUT(__hsub_sat(x, y)), PUT(__hfma(x, y, z)), PUT(__hfma_relu(x, y, z));
    PUT(__hmax(x, y)), PUT(__hmin(x, y)), PUT(__hmin_nan(x, y)), PUT(__hisinf(x)), PUT(__hisnan(x));
    PUT(__heq(x, y)), PUT(__hne(x, y)), PUT(__hlt(x, y)), PUT(__hle(x, y)), PUT(__hgt(x, y)), PUT(__hge(x, y));
    PUT(__hequ(x, y)), PUT(__hneu(x, y)), PUT(__hltu(x, y)), PUT(__hleu(x, y)), PUT(__hgtu(x, y)), PUT(__hgeu(x, y));
    PUT(x != y), PUT(x >= y);
    PUT(__hadd2(p, q).x), PUT(__hsub2(p, q).y), PUT((p * q).y), PUT(__h2div(p, q).x);
    PUT(__hfma2(p, q, __lowhigh2highlow(q)).x), PUT(__high2float(-p));
    PUT(__hlt2(p, q).y), PUT(__hbgt2(p, q)), PUT(__hle2_mask(p, q) >> 15 & 3);
    PUT(__shfl_xor_sync(~0u, x, 9)), PUT(__shfl_sync(~0u, p, 3).y);
    PUT(++z);
}

__global__ void conversions(Cell *table, const H *x_, const float *f_, const long long *n_) {
    int i = start(table);
    H x = x_[i];
    float f = f_[i];
    long long n = n_[i];
    PUT(FROM(float, rn)(f)), PUT(FROM(float, rz)(f)), PUT(FROM(float, ru)(f)), PUT(FROM(float, rd)(f));
    PUT(FROM(ll, rn)(n)), PUT(FROM(ll, rz)(n)), PUT(FROM(ll, ru)(n)), PUT(FROM(ll, rd)(n));
    PUT(FROM(ull, ru)(n)), PUT(FROM(int, rn)(n)), PUT(FROM(int, rd)(n)), PUT(FROM(ushort, rz)(n));
    PUT(TO(int_rn)(x)), PUT(TO(int_rz)(x)), PUT(TO(int_ru)(x)), PUT(TO(int_rd)(x));
    PUT(TO(uint_ru)(x)), PUT(TO(short_rn)(x)), PUT(TO(ushort_rd)(x));
    PUT_AS(from_double, H(f * (1 + 0x1p-40))), PUT_AS(in_a_pair, NAMED(__floats2, 2_rn)(0, f).y);
    PUT_AS(bits, NAMED(__, _as_ushort)(x)), PUT(TO(float)(x));
}

__global__ void functions(Cell *table, const H *x_, H *sums) {
    __shared__ H2 shared;
    int i = start(table);
    H x = x_[i];
    PUT(hceil(x)), PUT(hfloor(x)), PUT(hrint(x)), PUT(htrunc(x)), PUT(hsqrt(x)), PUT(hrcp(x));
    PUT(hexp(x)), PUT(hexp2(x)), PUT(hexp10(x)), PUT(hlog(x)), PUT(hlog2(x)), PUT(hlog10(x));
    PUT(hsin(x)), PUT(hcos(x)), PUT(htanh(x)), PUT(h2rsqrt(H2(x, x)).y);
    if (i == 0) shared = H2(0, 0);
    __syncthreads();
    atomicAdd(sums + 1, H(1)), atomicAdd((H2 *)sums + 1, H2(2, -1)), atomicAdd(&shared, H2(1, 0.5f));
    __syncthreads();
    PUT(shared.x - shared.y);
}

#ifdef HALF
__global__ void bytes(Cell *table, const float *f_) {
    int i = start(table);
    float f = f_[i];
    PUT(__builtin_bit_cast(__nv_fp8_e4m3, char(i))), PUT(__builtin_bit_cast(__nv_fp8_e5m2, char(i)));
    PUT_AS(e4m3, __nv_fp8_e4m3(f)), PUT_AS(e4m3, float4(__nv_fp8x4_e4m3(make_float4(0, 0, 0, f))).w);
    PUT_AS(e5m2, __nv_fp8_e5m2(f)), PUT_AS(e5m2, float2(__nv_fp8x2_e5m2(make_float2(0, f))).y);
    PUT_AS(unsaturated_e4m3, H(__nv_cvt_fp8_to_halfraw(__nv_cvt_float_to_fp8(f, __NV_NOSAT, __NV_E4M3), __NV_E4M3)));
    PUT_AS(unsaturated_e5m2, H(__nv_cvt_fp8_to_halfraw(__nv_cvt_float_to_fp8(f, __NV_NOSAT, __NV_E5M2), __NV_E5M2)));
}
#endif
