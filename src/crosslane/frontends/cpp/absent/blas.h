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
#define CUBLAS_VERSION 120400
typedef enum {
    CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7, CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13, CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_NOT_SUPPORTED,
    CUBLAS_STATUS_LICENSE_ERROR,
} cublasStatus_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
typedef enum { CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99 } cublasGemmAlgo_t;
typedef enum {
    CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH,
} cublasMath_t;
typedef enum {
    CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC, CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_PEDANTIC,
    CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC,
    CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32,
} cublasComputeType_t;
__XL_ABSENT("cuBLAS", const char *, cublasGetStatusName);
__XL_ABSENT("cuBLAS", const char *, cublasGetStatusString);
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
__XL_ABSENT("hipBLAS", const char *, hipblasStatusToString);
#endif

#define __XL_IT(name) __XL_ABSENT("cuBLAS", cublasStatus_t, cublas##name);
__XL_IT(Create) __XL_IT(Destroy) __XL_IT(GetVersion) __XL_IT(SetStream) __XL_IT(GetStream) __XL_IT(SetMathMode)
__XL_IT(SetPointerMode) __XL_IT(SetAtomicsMode) __XL_IT(SetWorkspace) __XL_IT(LtCreate) __XL_IT(LtDestroy)
__XL_IT(SetVector) __XL_IT(GetVector) __XL_IT(SetMatrix) __XL_IT(GetMatrix)
__XL_IT(Sasum) __XL_IT(Dasum) __XL_IT(Saxpy) __XL_IT(Daxpy) __XL_IT(Scopy) __XL_IT(Dcopy) __XL_IT(Sdot) __XL_IT(Ddot)
__XL_IT(Snrm2) __XL_IT(Dnrm2) __XL_IT(Sscal) __XL_IT(Dscal) __XL_IT(Isamax) __XL_IT(Idamax)
__XL_IT(Sgemv) __XL_IT(Dgemv) __XL_IT(Sger) __XL_IT(Dger) __XL_IT(Sgeam) __XL_IT(Dgeam) __XL_IT(Strsm) __XL_IT(Dtrsm)
__XL_IT(Hgemm) __XL_IT(Sgemm) __XL_IT(Dgemm) __XL_IT(Cgemm) __XL_IT(Zgemm) __XL_IT(SgemmBatched) __XL_IT(DgemmBatched)
__XL_IT(SgemmStridedBatched) __XL_IT(DgemmStridedBatched) __XL_IT(GemmEx) __XL_IT(GemmStridedBatchedEx)
#undef __XL_IT

#endif
