// The calls that are declared in full are in runtime/blas. The rest are refused.
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_
#define CUBLAS_V2_H_

#include <cuComplex.h>
#include <library_types.h>
#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

typedef struct cublasContext *cublasHandle_t;
typedef struct cublasLtContext *cublasLtHandle_t;
typedef struct cublasXtContext *cublasXtHandle_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;
typedef enum { CUBLAS_OP_N = __XL_PICK_FOR_CUDA(0, 111), CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_DIAG_NON_UNIT = __XL_PICK_FOR_CUDA(0, 131), CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT = __XL_PICK_FOR_CUDA(0, 141), CUBLAS_SIDE_RIGHT } cublasSideMode_t;

#if __XL_PICK_FOR_CUDA(1, 0)
#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 4
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120400
typedef enum {
    CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7, CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13, CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_NOT_SUPPORTED,
    CUBLAS_STATUS_LICENSE_ERROR,
} cublasStatus_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
#define __XL_IT(first, second, third, fourth, how)                                                                     \
    CUBLAS_GEMM_ALGO##first##how, CUBLAS_GEMM_ALGO##second##how, CUBLAS_GEMM_ALGO##third##how,                         \
    CUBLAS_GEMM_ALGO##fourth##how
typedef enum {
    CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DFALT = -1, __XL_IT(0, 1, 2, 3, ), __XL_IT(4, 5, 6, 7, ),
    __XL_IT(8, 9, 10, 11, ), __XL_IT(12, 13, 14, 15, ), __XL_IT(16, 17, 18, 19, ), __XL_IT(20, 21, 22, 23, ),
    CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, CUBLAS_GEMM_DFALT_TENSOR_OP = 99, __XL_IT(0, 1, 2, 3, _TENSOR_OP),
    __XL_IT(4, 5, 6, 7, _TENSOR_OP), __XL_IT(8, 9, 10, 11, _TENSOR_OP), __XL_IT(12, 13, 14, 15, _TENSOR_OP),
} cublasGemmAlgo_t;
#undef __XL_IT
typedef enum {
    CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
} cublasMath_t;
typedef enum {
    CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC, CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_PEDANTIC,
    CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC,
    CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
} cublasComputeType_t;
typedef cudaDataType cublasDataType_t;
#else
typedef enum {
    HIPBLAS_STATUS_SUCCESS, HIPBLAS_STATUS_NOT_INITIALIZED, HIPBLAS_STATUS_ALLOC_FAILED, HIPBLAS_STATUS_INVALID_VALUE,
    HIPBLAS_STATUS_MAPPING_ERROR, HIPBLAS_STATUS_EXECUTION_FAILED, HIPBLAS_STATUS_INTERNAL_ERROR,
    HIPBLAS_STATUS_NOT_SUPPORTED, HIPBLAS_STATUS_ARCH_MISMATCH, HIPBLAS_STATUS_HANDLE_IS_NULLPTR,
    HIPBLAS_STATUS_INVALID_ENUM, HIPBLAS_STATUS_UNKNOWN,
} hipblasStatus_t;
typedef enum { HIPBLAS_FILL_MODE_UPPER = 121, HIPBLAS_FILL_MODE_LOWER, HIPBLAS_FILL_MODE_FULL } hipblasFillMode_t;
typedef enum { HIPBLAS_GEMM_DEFAULT = 160 } hipblasGemmAlgo_t;
typedef enum {
    HIPBLAS_COMPUTE_16F, HIPBLAS_COMPUTE_16F_PEDANTIC, HIPBLAS_COMPUTE_32F, HIPBLAS_COMPUTE_32F_PEDANTIC,
    HIPBLAS_COMPUTE_32F_FAST_16F, HIPBLAS_COMPUTE_32F_FAST_16BF, HIPBLAS_COMPUTE_32F_FAST_TF32, HIPBLAS_COMPUTE_64F,
    HIPBLAS_COMPUTE_64F_PEDANTIC, HIPBLAS_COMPUTE_32I, HIPBLAS_COMPUTE_32I_PEDANTIC,
} hipblasComputeType_t;
typedef enum {
    HIPBLAS_DEFAULT_MATH, HIPBLAS_XF32_XDL_MATH, HIPBLAS_PEDANTIC_MATH, HIPBLAS_TF32_TENSOR_OP_MATH,
    HIPBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION, HIPBLAS_TENSOR_OP_MATH,
} hipblasMath_t;
typedef enum {
    HIPBLAS_R_16F = 150, HIPBLAS_R_32F, HIPBLAS_R_64F, HIPBLAS_C_16F, HIPBLAS_C_32F, HIPBLAS_C_64F, HIPBLAS_R_8I = 160,
    HIPBLAS_R_8U, HIPBLAS_R_32I, HIPBLAS_R_32U, HIPBLAS_C_8I, HIPBLAS_C_8U, HIPBLAS_C_32I, HIPBLAS_C_32U, HIPBLAS_R_16B,
    HIPBLAS_C_16B, HIPBLAS_DATATYPE_INVALID = 255,
} hipblasDatatype_t;
#if defined(__cplusplus) && defined(HIPBLAS_USE_HIP_HALF)
typedef __half hipblasHalf;
#else
typedef uint16_t hipblasHalf;
#endif
typedef struct hipblasBfloat16 { uint16_t data; } hipblasBfloat16;
typedef int8_t hipblasInt8;
typedef int64_t hipblasStride;
#endif

// A program that was written before these came has its own, which wins.
#ifdef __cplusplus
#define __XL_TEXT_OF_STATUS(name)                                                                                      \
    extern "C" const char *__xl_##name(cublasStatus_t) __asm__(#name);                                                 \
    extern "C++" template <class = void> const char *name(cublasStatus_t __status) { return __xl_##name(__status); }
#else
#define __XL_TEXT_OF_STATUS(name) const char *name(cublasStatus_t);
#endif

// Types are given as `int`, since both vendors take an older enumeration too.
#define __XL_IT(name, ...) cublasStatus_t cublas##name(__VA_ARGS__);
#define __XL_SETTING(name, type) __XL_IT(Set##name, cublasHandle_t, type) __XL_IT(Get##name, cublasHandle_t, type *)
#define __XL_COPY(name, ...)                                                                                           \
    __XL_IT(name, __VA_ARGS__, const void *, int, void *, int)                                                         \
    __XL_IT(name##Async, __VA_ARGS__, const void *, int, void *, int, __XL_PICK_FOR_CUDA(cudaStream_t, hipStream_t))
#define __XL_GEMM(name, ...)                                                                                           \
    __XL_IT(name, cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, __VA_ARGS__)
#define __XL_STRIDE __XL_PICK_FOR_CUDA(long long, hipblasStride)
#define __XL_PLAIN_GEMM(name, T) __XL_GEMM(name, const T *, const T *, int, const T *, int, const T *, T *, int)
#define __XL_GEMMS(letter, T)                                                                                          \
    __XL_PLAIN_GEMM(letter##gemm, T)                                                                                   \
    __XL_GEMM(letter##gemmBatched, const T *, const T *const *, int, const T *const *, int, const T *, T *const *,     \
              int, int)                                                                                                \
    __XL_GEMM(letter##gemmStridedBatched, const T *, const T *, int, __XL_STRIDE, const T *, int, __XL_STRIDE,         \
              const T *, T *, int, __XL_STRIDE, int)
#define __XL_GEMMS_OF_ANY_TYPE(suffix)                                                                                 \
    __XL_GEMM(GemmEx##suffix, const void *, const void *, int, int, const void *, int, int, const void *, void *, int, \
              int, int, cublasGemmAlgo_t)                                                                              \
    __XL_GEMM(GemmBatchedEx##suffix, const void *, const void *const *, int, int, const void *const *, int, int,       \
              const void *, void *const *, int, int, int, int, cublasGemmAlgo_t)                                       \
    __XL_GEMM(GemmStridedBatchedEx##suffix, const void *, const void *, int, int, __XL_STRIDE, const void *, int, int, \
              __XL_STRIDE, const void *, void *, int, int, __XL_STRIDE, int, int, cublasGemmAlgo_t)
#define __XL_HANDLES(suffix)                                                                                           \
    __XL_IT(Create##suffix, cublasHandle_t *) __XL_IT(Destroy##suffix, cublasHandle_t)                                 \
    __XL_IT(SetWorkspace##suffix, cublasHandle_t, void *, size_t)                                                      \
    __XL_SETTING(Stream##suffix, __XL_PICK_FOR_CUDA(cudaStream_t, hipStream_t))                                        \
    __XL_SETTING(PointerMode##suffix, cublasPointerMode_t)

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif
__XL_HANDLES() __XL_SETTING(MathMode, cublasMath_t) __XL_SETTING(AtomicsMode, cublasAtomicsMode_t)
__XL_COPY(SetVector, int, int) __XL_COPY(GetVector, int, int)
__XL_COPY(SetMatrix, int, int, int) __XL_COPY(GetMatrix, int, int, int)
__XL_GEMMS(S, float) __XL_GEMMS(D, double) __XL_GEMMS_OF_ANY_TYPE()
#if __XL_PICK_FOR_CUDA(1, 0)
__XL_HANDLES(_v2) __XL_PLAIN_GEMM(Sgemm_v2, float) __XL_PLAIN_GEMM(Dgemm_v2, double)
__XL_IT(GetVersion, cublasHandle_t, int *) __XL_IT(GetVersion_v2, cublasHandle_t, int *)
__XL_IT(LtCreate, cublasLtHandle_t *) __XL_IT(LtDestroy, cublasLtHandle_t)
__XL_GEMM(SgemmEx, const float *, const void *, int, int, const void *, int, int, const float *, void *, int, int)
__XL_TEXT_OF_STATUS(cublasGetStatusName) __XL_TEXT_OF_STATUS(cublasGetStatusString)
#ifdef __cplusplus
__XL_GEMMS(H, __half)
#endif
#else
__XL_GEMMS(H, hipblasHalf) __XL_GEMMS_OF_ANY_TYPE(_v2) __XL_TEXT_OF_STATUS(hipblasStatusToString)
#endif
#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#undef __XL_IT
#define __XL_IT(name) __XL_ABSENT("cuBLAS", cublasStatus_t, cublas##name);
__XL_IT(Sasum) __XL_IT(Dasum) __XL_IT(Saxpy) __XL_IT(Daxpy) __XL_IT(Scopy) __XL_IT(Dcopy) __XL_IT(Sdot) __XL_IT(Ddot)
__XL_IT(Snrm2) __XL_IT(Dnrm2) __XL_IT(Sscal) __XL_IT(Dscal) __XL_IT(Isamax) __XL_IT(Idamax)
__XL_IT(Sgemv) __XL_IT(Dgemv) __XL_IT(Sger) __XL_IT(Dger) __XL_IT(Sgeam) __XL_IT(Dgeam) __XL_IT(Strsm) __XL_IT(Dtrsm)
__XL_IT(Cgemm) __XL_IT(Zgemm)
#if __XL_PICK_FOR_CUDA(0, 1)
__XL_IT(GetVersion) __XL_IT(LtCreate) __XL_IT(LtDestroy)
#endif
#undef __XL_IT
#undef __XL_TEXT_OF_STATUS
#undef __XL_SETTING
#undef __XL_COPY
#undef __XL_GEMM
#undef __XL_STRIDE
#undef __XL_PLAIN_GEMM
#undef __XL_GEMMS
#undef __XL_GEMMS_OF_ANY_TYPE
#undef __XL_HANDLES

#endif
