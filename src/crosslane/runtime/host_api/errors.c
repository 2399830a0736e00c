// The names and texts of errors, each thread's last error, and the fault of a kernel, which every thread then sees.
#include "api.h"

static _Thread_local status last_error;

static status noted(status result) {
    if (result != cudaSuccess && result != cudaErrorNotReady) last_error = result;
    return result;
}

static status keep_fault(status fault) {
    status earlier = cudaSuccess;
    return atomic_compare_exchange_strong(&kernel_fault, &earlier, fault) ? fault : earlier;
}

static status from_driver(enum xl_result result) {
    switch (result) {
    case XL_OK: return cudaSuccess;
    case XL_NOT_READY: return cudaErrorNotReady;
    case XL_NO_MEMORY: return cudaErrorMemoryAllocation;
    case XL_NOT_FOUND: return cudaErrorSymbolNotFound;
    case XL_BAD_POINTER:
    case XL_TOO_MUCH_SHARED: return cudaErrorInvalidValue;
    case XL_BAD_CODE: return cudaErrorNoKernelImageForDevice;
    case XL_TOO_MANY_BLOCKS: return cudaErrorCooperativeLaunchTooLarge;
    case XL_ILLEGAL_ADDRESS: return keep_fault(cudaErrorIllegalAddress);
    case XL_MISALIGNED_ADDRESS: return keep_fault(cudaErrorMisalignedAddress);
    case XL_ASSERTION_FAILED: return keep_fault(cudaErrorAssert);
    case XL_KERNEL_FAILED: return keep_fault(cudaErrorLaunchFailure);
    case XL_BAD_GEOMETRY: return cudaErrorInvalidConfiguration;
    case XL_ALREADY_PINNED: return cudaErrorHostMemoryAlreadyRegistered;
    case XL_NOT_PERMITTED: return cudaErrorNotPermitted;
    case XL_DEVICE_ERROR: return cudaErrorUnknown;
    }
    return cudaErrorUnknown;  // from a later driver
}

API cudaPeekAtLastError(void) { return kernel_fault ?: last_error; }
ALSO_HIP(PeekAtLastError);

API cudaGetLastError(void) {
    status result = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return result;
}
ALSO_HIP(GetLastError);
ALIAS(hipExtGetLastError, cudaGetLastError);

static const char UNRECOGNIZED[] = "unrecognized error code";

XL_EXPORT const char *cudaGetErrorName(cudaError_t error) {
    switch (error) {
    case cudaSuccess: return "cudaSuccess";
#define __XL_ERROR(code, name, text) case code: return "cudaError" #name;
#include <crosslane/host/errors.h>
#undef __XL_ERROR
    }
    return UNRECOGNIZED;
}

XL_EXPORT const char *cudaGetErrorString(cudaError_t error) {
    switch (error) {
    case cudaSuccess: return "no error";
#define __XL_ERROR(code, name, text) case code: return text;
#include <crosslane/host/errors.h>
#undef __XL_ERROR
    }
    return UNRECOGNIZED;
}

static const char *hip_error_name(status error) {
    switch (error) {
    case hipSuccess: return "hipSuccess";
#define __XL_HIP_ERROR(code, name) case code: return "hipError" #name;
#include <crosslane/host/hip_errors.h>
#undef __XL_HIP_ERROR
    }
    switch (error) {
#define __XL_ERROR(code, name, text) case code: return "hipError" #name;
#include <crosslane/host/errors.h>
#undef __XL_ERROR
    }
    return NULL;
}

XL_EXPORT const char *hipGetErrorName(hipError_t error) { return hip_error_name(error) ?: "hipErrorUnknown"; }

XL_EXPORT const char *hipGetErrorString(hipError_t error) {
    switch (error) {
    case hipErrorNoDevice: return "no ROCm-capable device is detected";
    case hipErrorInsufficientDriver: return "driver version is insufficient for runtime version";
    case hipErrorContextAlreadyCurrent: return "context is already current context";
    case hipErrorInvalidKernelFile: return "invalid kernel file";
    case hipErrorRuntimeMemory: return "runtime memory call returned error";
    case hipErrorRuntimeOther: return "runtime call other than memory returned error";
    default: break;
    }
    const char *text = cudaGetErrorString((status)error);
    return text == UNRECOGNIZED ? "unknown error" : text;
}

HIP_API hipDrvGetErrorName(hipError_t error, const char **name) {
    VALID(name && hip_error_name(error));
    *name = hipGetErrorName(error);
    return hipSuccess;
}

HIP_API hipDrvGetErrorString(hipError_t error, const char **text) {
    VALID(text && hip_error_name(error));
    *text = hipGetErrorString(error);
    return hipSuccess;
}
