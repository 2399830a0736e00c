// The runtime API under CUDA's names, for any C or C++ compiler. The kernel language is in crosslane/prelude.h.
#pragma once
#pragma GCC system_header

#define CUDART_VERSION 12040
#define __CUDART_API_VERSION 12040
#define __CUDA_API_VER_MAJOR__ 12
#define __CUDA_API_VER_MINOR__ 4
#define CUDART_CB
#define CUDARTAPI

// Programs test these to learn whether the API is there.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__

#define __XL_API(name) cuda##name
#define __XL_MAKE(name) make_cuda##name
#define __XL_ATTRIBUTE(name) cudaDevAttr##name
#define __XL_TAG(for_cuda, for_hip) for_cuda
#include "crosslane/host_api.h"

#define cudaStreamDefault 0  // a flag, but programs also pass it as the null stream
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif
cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadExit(void);
cudaError_t cudaThreadGetLimit(size_t *, cudaLimit);
cudaError_t cudaThreadSetLimit(cudaLimit, size_t);
cudaError_t cudaThreadGetCacheConfig(cudaFuncCache *);
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *, cudaGraph_t, unsigned long long __flags __XL_OR(0));
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t, cudaGraph_t, cudaGraphExecUpdateResultInfo *);
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t, cudaStreamCaptureStatus *, unsigned long long *__id __XL_OR(0),
                                     cudaGraph_t * __XL_OR(0), const cudaGraphNode_t ** __XL_OR(0),
                                     size_t *__count __XL_OR(0));
#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#ifdef __cplusplus
extern "C++" {
#include "crosslane/host/cuda_versions.h"
}
#endif

#include "crosslane/host/end.h"
