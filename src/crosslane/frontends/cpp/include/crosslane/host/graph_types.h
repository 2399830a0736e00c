// The types of graphs and of stream capture.

__XL_ENUM(StreamCaptureMode, {
    __XL_API(StreamCaptureModeGlobal),
    __XL_API(StreamCaptureModeThreadLocal),
    __XL_API(StreamCaptureModeRelaxed),
});

__XL_ENUM(StreamCaptureStatus, {
    __XL_API(StreamCaptureStatusNone),
    __XL_API(StreamCaptureStatusActive),
    __XL_API(StreamCaptureStatusInvalidated),
});

__XL_ENUM(StreamUpdateCaptureDependenciesFlags, {
    __XL_API(StreamAddCaptureDependencies),
    __XL_API(StreamSetCaptureDependencies),
});

__XL_ENUM(GraphNodeType, {
    __XL_API(GraphNodeTypeKernel),
    __XL_API(GraphNodeTypeMemcpy),
    __XL_API(GraphNodeTypeMemset),
    __XL_API(GraphNodeTypeHost),
    __XL_API(GraphNodeTypeGraph),
    __XL_API(GraphNodeTypeEmpty),
    __XL_API(GraphNodeTypeWaitEvent),
    __XL_API(GraphNodeTypeEventRecord),
    __XL_API(GraphNodeTypeExtSemaphoreSignal),
    __XL_API(GraphNodeTypeExtSemaphoreWait),
    __XL_API(GraphNodeTypeMemAlloc),
    __XL_API(GraphNodeTypeMemFree),
    __XL_API(GraphNodeTypeConditional) = 13,
    __XL_API(GraphNodeTypeCount),
});

// Programs fill these two by position as well, and HIP has the fields in alphabetical order.
#if __XL_TAG(1, 0)
__XL_STRUCT(KernelNodeParams, {
    void *func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
});
__XL_STRUCT(MemsetParams, {
    void *dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
});
#else
__XL_STRUCT(KernelNodeParams, {
    dim3 blockDim;
    void **extra, *func;
    dim3 gridDim;
    void **kernelParams;
    unsigned sharedMemBytes;
});
__XL_STRUCT(MemsetParams, {
    void *dst;
    unsigned elementSize;
    size_t height, pitch;
    unsigned value;
    size_t width;
});
#endif

__XL_STRUCT(HostNodeParams, {
    __XL_API(HostFn_t) fn;
    void *userData;
});

__XL_STRUCT(MemcpyNodeParams, {
    int flags, reserved[3];
    __XL_API(Memcpy3DParms) copyParams;
});

__XL_STRUCT(MemAllocNodeParams, {
    __XL_API(MemPoolProps) poolProps;
    const __XL_API(MemAccessDesc) *accessDescs;
    size_t accessDescCount, bytesize;
    void *dptr;
});

__XL_STRUCT(MemFreeNodeParams, { void *dptr; });
__XL_STRUCT(ChildGraphNodeParams, { __XL_GRAPH graph; });
__XL_STRUCT(EventRecordNodeParams, { __XL_EVENT event; });
__XL_STRUCT(EventWaitNodeParams, { __XL_EVENT event; });

typedef unsigned long long __XL_API(GraphConditionalHandle);
__XL_CONSTANT(GraphCondAssignDefault, 1);
__XL_ENUM(GraphConditionalNodeType, {
    __XL_API(GraphCondTypeIf),
    __XL_API(GraphCondTypeWhile),
    __XL_API(GraphCondTypeSwitch),
});
__XL_STRUCT(ConditionalNodeParams, {
    __XL_API(GraphConditionalHandle) handle;
    __XL_API(GraphConditionalNodeType) type;
    unsigned size;
    __XL_GRAPH *phGraph_out;
});

__XL_STRUCT(GraphNodeParams, {
    __XL_API(GraphNodeType) type;
    int reserved0[3];
    union {
        long long reserved1[29];
        __XL_API(KernelNodeParams) kernel;
        __XL_API(MemcpyNodeParams) memcpy;
        __XL_API(MemsetParams) memset;
        __XL_API(HostNodeParams) host;
        __XL_API(ChildGraphNodeParams) graph;
        __XL_API(EventWaitNodeParams) eventWait;
        __XL_API(EventRecordNodeParams) eventRecord;
        __XL_API(MemAllocNodeParams) alloc;
        __XL_API(MemFreeNodeParams) free;
        __XL_API(ConditionalNodeParams) conditional;
    };
    long long reserved2;
});

__XL_STRUCT(GraphEdgeData, { unsigned char from_port, to_port, type, reserved[5]; });

__XL_ENUM(GraphInstantiateFlags, {
    __XL_API(GraphInstantiateFlagAutoFreeOnLaunch) = 1,
    __XL_API(GraphInstantiateFlagUpload) = 2,
    __XL_API(GraphInstantiateFlagDeviceLaunch) = 4,
    __XL_API(GraphInstantiateFlagUseNodePriority) = 8,
});

__XL_ENUM(GraphInstantiateResult, {
    __XL_API(GraphInstantiateSuccess),
    __XL_API(GraphInstantiateError),
    __XL_API(GraphInstantiateInvalidStructure),
    __XL_API(GraphInstantiateNodeOperationNotSupported),
    __XL_API(GraphInstantiateMultipleDevicesNotSupported),
});

#if __XL_TAG(1, 0)
__XL_STRUCT(GraphInstantiateParams, {
    unsigned long long flags;
    __XL_STREAM uploadStream;
    __XL_NODE errNode_out;
    __XL_API(GraphInstantiateResult) result_out;
});
#else
__XL_STRUCT(GraphInstantiateParams, {
    __XL_NODE errNode_out;
    unsigned long long flags;
    __XL_API(GraphInstantiateResult) result_out;
    __XL_STREAM uploadStream;
});
#endif

__XL_ENUM(GraphExecUpdateResult, {
    __XL_API(GraphExecUpdateSuccess),
    __XL_API(GraphExecUpdateError),
    __XL_API(GraphExecUpdateErrorTopologyChanged),
    __XL_API(GraphExecUpdateErrorNodeTypeChanged),
    __XL_API(GraphExecUpdateErrorFunctionChanged),
    __XL_API(GraphExecUpdateErrorParametersChanged),
    __XL_API(GraphExecUpdateErrorNotSupported),
    __XL_API(GraphExecUpdateErrorUnsupportedFunctionChange),
    __XL_API(GraphExecUpdateErrorAttributesChanged),
});

__XL_STRUCT(GraphExecUpdateResultInfo, {
    __XL_API(GraphExecUpdateResult) result;
    __XL_NODE errorNode, errorFromNode;
});

__XL_ENUM(GraphMemAttributeType, {
    __XL_API(GraphMemAttrUsedMemCurrent),
    __XL_API(GraphMemAttrUsedMemHigh),
    __XL_API(GraphMemAttrReservedMemCurrent),
    __XL_API(GraphMemAttrReservedMemHigh),
});

__XL_ENUM(GraphDebugDotFlags, {
    __XL_API(GraphDebugDotFlagsVerbose) = 1,
    __XL_API(GraphDebugDotFlagsKernelNodeParams) = 1 << 2,
    __XL_API(GraphDebugDotFlagsMemcpyNodeParams) = 1 << 3,
    __XL_API(GraphDebugDotFlagsMemsetNodeParams) = 1 << 4,
    __XL_API(GraphDebugDotFlagsHostNodeParams) = 1 << 5,
    __XL_API(GraphDebugDotFlagsEventNodeParams) = 1 << 6,
    __XL_API(GraphDebugDotFlagsKernelNodeAttributes) = 1 << 9,
    __XL_API(GraphDebugDotFlagsHandles) = 1 << 10,
});

__XL_CONSTANT(UserObjectNoDestructorSync, 1);
__XL_CONSTANT(GraphUserObjectMove, 1);
