// Programs include the driver API's header mostly by habit, and for the version.
#pragma once

#include <cuda_runtime.h>

#define CUDA_VERSION 12040

// The driver API itself is not here. Its handles can be named, and a call is refused where a program reaches it.
#include "crosslane/absent.h"

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef cudaStream_t CUstream;
typedef cudaEvent_t CUevent;
typedef enum cudaError_enum { CUDA_SUCCESS } CUresult;

__XL_ABSENT("the driver API", CUresult, cuInit);
__XL_ABSENT("the driver API", CUresult, cuGetErrorName);
__XL_ABSENT("the driver API", CUresult, cuGetErrorString);
