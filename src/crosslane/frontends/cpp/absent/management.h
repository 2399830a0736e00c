// The questions that the runtime can answer too are answered by it. Sensors and settings are refused.
#ifndef __nvml_nvml_h__
#define __nvml_nvml_h__
#define NVML_DEVICE_NAME_BUFFER_SIZE 64

#include <string.h>

typedef struct nvmlDevice_st *nvmlDevice_t;  // the device's number plus one
typedef enum { NVML_CLOCK_GRAPHICS, NVML_CLOCK_SM, NVML_CLOCK_MEM, NVML_CLOCK_VIDEO } nvmlClockType_t;
typedef enum {
    NVML_SUCCESS, NVML_ERROR_UNINITIALIZED, NVML_ERROR_INVALID_ARGUMENT, NVML_ERROR_NOT_SUPPORTED,
    NVML_ERROR_NO_PERMISSION, NVML_ERROR_ALREADY_INITIALIZED, NVML_ERROR_NOT_FOUND, NVML_ERROR_INSUFFICIENT_SIZE,
    NVML_ERROR_UNKNOWN = 999,
} nvmlReturn_t;

#define __XL_IT static __inline__ nvmlReturn_t
__XL_IT __xl_nvml_status(cudaError_t __error) { return __error ? NVML_ERROR_INVALID_ARGUMENT : NVML_SUCCESS; }
__XL_IT __xl_nvml_properties(nvmlDevice_t __device, const void *__result, struct cudaDeviceProp *__all) {
    if (!__device || !__result) return NVML_ERROR_INVALID_ARGUMENT;
    return __xl_nvml_status(cudaGetDeviceProperties(__all, (int)(uintptr_t)__device - 1));
}

__XL_IT nvmlInit(void) { return NVML_SUCCESS; }
__XL_IT nvmlShutdown(void) { return NVML_SUCCESS; }
__XL_IT nvmlDeviceGetCount(unsigned *__count) {
    return __count ? __xl_nvml_status(cudaGetDeviceCount((int *)__count)) : NVML_ERROR_INVALID_ARGUMENT;
}
__XL_IT nvmlDeviceGetHandleByIndex(unsigned __index, nvmlDevice_t *__device) {
    unsigned __count;
    if (!__device || nvmlDeviceGetCount(&__count) || __index >= __count) return NVML_ERROR_INVALID_ARGUMENT;
    *__device = (nvmlDevice_t)(uintptr_t)(__index + 1);
    return NVML_SUCCESS;
}
__XL_IT nvmlDeviceGetHandleByPciBusId(const char *__bus, nvmlDevice_t *__device) {
    int __index;
    if (cudaDeviceGetByPCIBusId(&__index, __bus)) return cudaGetLastError(), NVML_ERROR_NOT_FOUND;
    return nvmlDeviceGetHandleByIndex(__index, __device);
}
__XL_IT nvmlDeviceGetName(nvmlDevice_t __device, char *__name, unsigned __room) {
    struct cudaDeviceProp __all;
    if (__xl_nvml_properties(__device, __name, &__all)) return NVML_ERROR_INVALID_ARGUMENT;
    if (strlen(__all.name) >= __room) return NVML_ERROR_INSUFFICIENT_SIZE;
    strcpy(__name, __all.name);
    return NVML_SUCCESS;
}
__XL_IT nvmlDeviceGetClockInfo(nvmlDevice_t __device, nvmlClockType_t __type, unsigned *__megahertz) {
    struct cudaDeviceProp __all;
    if (__xl_nvml_properties(__device, __megahertz, &__all)) return NVML_ERROR_INVALID_ARGUMENT;
    if (__type > NVML_CLOCK_MEM) return NVML_ERROR_NOT_SUPPORTED;
    *__megahertz = (__type == NVML_CLOCK_MEM ? __all.memoryClockRate : __all.clockRate) / 1000;
    return NVML_SUCCESS;
}
#undef __XL_IT

static __inline__ const char *nvmlErrorString(nvmlReturn_t __status) {
    static const char *const __words[] = {"Success", "Uninitialized", "Invalid Argument", "Not Supported",
        "Insufficient Permissions", "Already Initialized", "Not Found", "Insufficient Size"};
    return __status <= NVML_ERROR_INSUFFICIENT_SIZE ? __words[__status] : "Unknown Error";
}

#define nvmlInit_v2 nvmlInit
#define nvmlDeviceGetCount_v2 nvmlDeviceGetCount
#define nvmlDeviceGetHandleByIndex_v2 nvmlDeviceGetHandleByIndex
#define nvmlDeviceGetHandleByPciBusId_v2 nvmlDeviceGetHandleByPciBusId

#endif
