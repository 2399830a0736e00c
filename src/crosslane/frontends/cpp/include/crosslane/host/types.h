// Handles, errors, and the types and constants of memory, streams and events.

typedef enum __XL_TAG(cudaError, hipError_t) {
    __XL_API(Success) = 0,
#define __XL_ERROR(code, name, text) __XL_API(Error##name) = code,
#include "errors.h"
#undef __XL_ERROR
#ifdef __XL_HIP_ERROR
#include "hip_errors.h"
#endif
} __XL_API(Error_t);

// Projects declare these tags themselves, to keep the runtime out of their own headers.
typedef struct __XL_TAG(CUstream_st, ihipStream_t) *__XL_STREAM;
typedef struct __XL_TAG(CUevent_st, ihipEvent_t) *__XL_EVENT;
typedef struct __XL_TAG(CUmemPoolHandle_st, ihipMemPoolHandle_t) *__XL_POOL;
typedef struct __XL_TAG(CUgraph_st, ihipGraph) *__XL_GRAPH;
typedef struct __XL_TAG(CUgraphNode_st, hipGraphNode) *__XL_NODE;
typedef struct __XL_TAG(CUgraphExec_st, hipGraphExec) *__XL_EXEC;
typedef struct __XL_TAG(CUuserObject_st, hipUserObject) *__XL_API(UserObject_t);
typedef struct __XL_TAG(CUfunc_st, ihipModuleSymbol_t) *__XL_API(Function_t);
typedef struct __XL_API(Array) __XL_API(Array), *__XL_API(Array_t);

typedef void (*__XL_API(HostFn_t))(void *);
typedef void (*__XL_API(StreamCallback_t))(__XL_STREAM, __XL_API(Error_t), void *);

__XL_CONSTANT(StreamNonBlocking, 1);

__XL_CONSTANT(EventDefault, 0);
__XL_CONSTANT(EventBlockingSync, 1);
__XL_CONSTANT(EventDisableTiming, 2);
__XL_CONSTANT(EventInterprocess, 4);
__XL_CONSTANT(EventRecordDefault, 0);
__XL_CONSTANT(EventRecordExternal, 1);
__XL_CONSTANT(EventWaitDefault, 0);
__XL_CONSTANT(EventWaitExternal, 1);

__XL_CONSTANT(MemAttachGlobal, 1);
__XL_CONSTANT(MemAttachHost, 2);
__XL_CONSTANT(MemAttachSingle, 4);

__XL_CONSTANT(HostAllocDefault, 0);
__XL_CONSTANT(HostAllocPortable, 1);
__XL_CONSTANT(HostAllocMapped, 2);
__XL_CONSTANT(HostAllocWriteCombined, 4);

__XL_CONSTANT(HostRegisterDefault, 0);
__XL_CONSTANT(HostRegisterPortable, 1);
__XL_CONSTANT(HostRegisterMapped, 2);
__XL_CONSTANT(HostRegisterIoMemory, 4);
__XL_CONSTANT(HostRegisterReadOnly, 8);

__XL_CONSTANT(CpuDeviceId, -1);
__XL_CONSTANT(InvalidDeviceId, -2);

__XL_ENUM(MemcpyKind, {
    __XL_API(MemcpyHostToHost),
    __XL_API(MemcpyHostToDevice),
    __XL_API(MemcpyDeviceToHost),
    __XL_API(MemcpyDeviceToDevice),
    __XL_API(MemcpyDefault),
    __XL_API(MemcpyDeviceToDeviceNoCU) = 1024,
});

__XL_ENUM(MemoryType, {
    __XL_API(MemoryTypeUnregistered),
    __XL_API(MemoryTypeHost),
    __XL_API(MemoryTypeDevice),
    __XL_API(MemoryTypeManaged),
    __XL_API(MemoryTypeArray) = 10,
    __XL_API(MemoryTypeUnified),
});

typedef struct __XL_POINTER_ATTRIBUTES {
    __XL_API(MemoryType) type;
    int device;
    void *devicePointer, *hostPointer;
    int isManaged;
    unsigned allocationFlags;
} __XL_POINTER_ATTRIBUTES;

__XL_ENUM(MemoryAdvise, {
    __XL_API(MemAdviseSetReadMostly) = 1,
    __XL_API(MemAdviseUnsetReadMostly),
    __XL_API(MemAdviseSetPreferredLocation),
    __XL_API(MemAdviseUnsetPreferredLocation),
    __XL_API(MemAdviseSetAccessedBy),
    __XL_API(MemAdviseUnsetAccessedBy),
    __XL_API(MemAdviseSetCoarseGrain) = 100,
    __XL_API(MemAdviseUnsetCoarseGrain),
});

__XL_ENUM(MemRangeAttribute, {
    __XL_API(MemRangeAttributeReadMostly) = 1,
    __XL_API(MemRangeAttributePreferredLocation),
    __XL_API(MemRangeAttributeAccessedBy),
    __XL_API(MemRangeAttributeLastPrefetchLocation),
});

__XL_ENUM(MemLocationType, {
    __XL_API(MemLocationTypeInvalid),
    __XL_API(MemLocationTypeNone) = 0,
    __XL_API(MemLocationTypeDevice),
    __XL_API(MemLocationTypeHost),
    __XL_API(MemLocationTypeHostNuma),
    __XL_API(MemLocationTypeHostNumaCurrent),
});

__XL_STRUCT(MemLocation, {
    __XL_API(MemLocationType) type;
    int id;
});

__XL_ENUM(MemPoolAttr, {
    __XL_API(MemPoolReuseFollowEventDependencies) = 1,
    __XL_API(MemPoolReuseAllowOpportunistic),
    __XL_API(MemPoolReuseAllowInternalDependencies),
    __XL_API(MemPoolAttrReleaseThreshold),
    __XL_API(MemPoolAttrReservedMemCurrent),
    __XL_API(MemPoolAttrReservedMemHigh),
    __XL_API(MemPoolAttrUsedMemCurrent),
    __XL_API(MemPoolAttrUsedMemHigh),
});

__XL_ENUM(MemAccessFlags, {
    __XL_API(MemAccessFlagsProtNone),
    __XL_API(MemAccessFlagsProtRead),
    __XL_API(MemAccessFlagsProtReadWrite) = 3,
});

__XL_STRUCT(MemAccessDesc, {
    __XL_API(MemLocation) location;
    __XL_API(MemAccessFlags) flags;
});

__XL_ENUM(MemAllocationType, {
    __XL_API(MemAllocationTypeInvalid),
    __XL_API(MemAllocationTypePinned),
    __XL_API(MemAllocationTypeMax) = 0x7fffffff,
});

__XL_ENUM(MemAllocationHandleType, {
    __XL_API(MemHandleTypeNone) = 0,
    __XL_API(MemHandleTypePosixFileDescriptor) = 1,
    __XL_API(MemHandleTypeWin32) = 2,
    __XL_API(MemHandleTypeWin32Kmt) = 4,
    __XL_API(MemHandleTypeFabric) = 8,
});

__XL_STRUCT(MemPoolProps, {
    __XL_API(MemAllocationType) allocType;
    __XL_API(MemAllocationHandleType) handleTypes;
    __XL_API(MemLocation) location;
    void *win32SecurityAttributes;
    size_t maxSize;
    unsigned short usage;
    unsigned char reserved[54];
});

__XL_STRUCT(Extent, { size_t width, height, depth; });
__XL_STRUCT(Pos, { size_t x, y, z; });
__XL_STRUCT(PitchedPtr, {
    void *ptr;
    size_t pitch, xsize, ysize;
});

__XL_STRUCT(Memcpy3DParms, {
    __XL_API(Array_t) srcArray;
    __XL_API(Pos) srcPos;
    __XL_API(PitchedPtr) srcPtr;
    __XL_API(Array_t) dstArray;
    __XL_API(Pos) dstPos;
    __XL_API(PitchedPtr) dstPtr;
    __XL_API(Extent) extent;
    __XL_KIND kind;
});

__XL_STRUCT(Memcpy3DPeerParms, {
    __XL_API(Array_t) srcArray;
    __XL_API(Pos) srcPos;
    __XL_API(PitchedPtr) srcPtr;
    int srcDevice;
    __XL_API(Array_t) dstArray;
    __XL_API(Pos) dstPos;
    __XL_API(PitchedPtr) dstPtr;
    int dstDevice;
    __XL_API(Extent) extent;
});

__XL_INLINE __XL_API(Extent) __XL_MAKE(Extent)(size_t __width, size_t __height, size_t __depth) {
    __XL_API(Extent) __made = {__width, __height, __depth};
    return __made;
}
__XL_INLINE __XL_API(Pos) __XL_MAKE(Pos)(size_t __x, size_t __y, size_t __z) {
    __XL_API(Pos) __made = {__x, __y, __z};
    return __made;
}
__XL_INLINE __XL_API(PitchedPtr) __XL_MAKE(PitchedPtr)(void *__start, size_t __pitch, size_t __width, size_t __height) {
    __XL_API(PitchedPtr) __made = {__start, __pitch, __width, __height};
    return __made;
}
