// Half precision.
#pragma once
#pragma GCC system_header

#ifndef __XL_KERNEL_LANGUAGE
#include "crosslane/plain_narrow_float.h"
#endif

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#define __XL_H __half
#define __XL_H2 __half2
#define __XL_H_RAW __half_raw
#define __XL_H2_RAW __half2_raw
#define __XL_NATIVE _Float16
#define __XL_NAMED(before, after) before##half##after
#if defined(__CUDA_NO_HALF_CONVERSIONS__) || defined(__HIP_NO_HALF_CONVERSIONS__)
#define __XL_CONVERSION explicit
#else
#define __XL_CONVERSION
#endif
#include "crosslane/narrow_float.h"

__XL_ANYWHERE __half2 __half2half2(__half __a) { return {__a, __a}; }

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
