#ifndef _CUFFT_H_
#define _CUFFT_H_

#include <cuComplex.h>
#include <library_types.h>

#define CUFFT_FORWARD (-1)
#if __XL_PICK_FOR_CUDA(1, 0)
#define CUFFT_INVERSE 1
typedef int cufftHandle;
#else
#define HIPFFT_BACKWARD 1
typedef struct hipfftHandle_t *hipfftHandle;
#endif

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef float2 cufftComplex;
typedef double2 cufftDoubleComplex;

typedef enum cufftResult_t {
    CUFFT_SUCCESS, CUFFT_INVALID_PLAN, CUFFT_ALLOC_FAILED, CUFFT_INVALID_TYPE, CUFFT_INVALID_VALUE,
    CUFFT_INTERNAL_ERROR, CUFFT_EXEC_FAILED, CUFFT_SETUP_FAILED, CUFFT_INVALID_SIZE, CUFFT_UNALIGNED_DATA,
    CUFFT_INCOMPLETE_PARAMETER_LIST, CUFFT_INVALID_DEVICE, CUFFT_PARSE_ERROR, CUFFT_NO_WORKSPACE,
    CUFFT_NOT_IMPLEMENTED, CUFFT_LICENSE_ERROR, CUFFT_NOT_SUPPORTED, CUFFT_MISSING_DEPENDENCY, CUFFT_NVRTC_FAILURE,
    CUFFT_NVJITLINK_FAILURE, CUFFT_NVSHMEM_FAILURE,
} cufftResult;
typedef enum cufftType_t {
    CUFFT_C2C = 41, CUFFT_R2C, CUFFT_C2R = 44, CUFFT_Z2Z = 105, CUFFT_D2Z, CUFFT_Z2D = 108,
} cufftType;

#define __XL_IT(name) __XL_ABSENT("cuFFT", cufftResult, cufft##name);
__XL_IT(Create) __XL_IT(Destroy) __XL_IT(SetStream) __XL_IT(Plan1d) __XL_IT(Plan2d) __XL_IT(Plan3d) __XL_IT(PlanMany)
__XL_IT(ExecC2C) __XL_IT(ExecR2C) __XL_IT(ExecC2R) __XL_IT(ExecZ2Z) __XL_IT(ExecD2Z) __XL_IT(ExecZ2D)
#undef __XL_IT

#endif
