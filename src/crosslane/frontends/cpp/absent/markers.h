// Markers speak only to a profiler. With none attached they do nothing, so these are the real thing.
#ifndef NVTX_VERSION
#define NVTX_VERSION 3
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t, roctx_range_id_t;
typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE } nvtxMessageType_t;

typedef struct {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union { uint64_t ullValue; int64_t llValue; double dValue; int32_t iValue; float fValue; } payload;
    int32_t messageType;
    union { const char *ascii; const wchar_t *unicode; } message;
} nvtxEventAttributes_t;

#define __XL_IT static __inline__
__XL_IT void nvtxMarkA(const char *__text) {}
__XL_IT void nvtxMarkEx(const nvtxEventAttributes_t *__event) {}
__XL_IT int nvtxRangePushA(const char *__text) { return NVTX_NO_PUSH_POP_TRACKING; }
__XL_IT int nvtxRangePushEx(const nvtxEventAttributes_t *__event) { return NVTX_NO_PUSH_POP_TRACKING; }
__XL_IT int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
__XL_IT nvtxRangeId_t nvtxRangeStartA(const char *__text) { return 0; }
__XL_IT nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *__event) { return 0; }
__XL_IT void nvtxRangeEnd(nvtxRangeId_t __range) {}
__XL_IT void nvtxNameOsThreadA(uint32_t __id, const char *__name) {}
__XL_IT void nvtxNameCudaDeviceA(int __device, const char *__name) {}
__XL_IT void nvtxNameCudaStreamA(const void *__stream, const char *__name) {}
__XL_IT void nvtxNameCudaEventA(const void *__event, const char *__name) {}
#undef __XL_IT

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameOsThread nvtxNameOsThreadA

#define roctxMark nvtxMarkA
#define roctxMarkA nvtxMarkA
#define roctxRangePush nvtxRangePushA
#define roctxRangePushA nvtxRangePushA
#define roctxRangePop nvtxRangePop
#define roctxRangeStart nvtxRangeStartA
#define roctxRangeStartA nvtxRangeStartA
#define roctxRangeStop nvtxRangeEnd

#endif
