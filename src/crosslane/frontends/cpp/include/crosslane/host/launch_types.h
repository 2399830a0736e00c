// The attributes of kernels, of launches and of streams.

__XL_CONSTANT(OccupancyDefault, 0);
__XL_CONSTANT(OccupancyDisableCachingOverride, 1);

typedef enum __XL_TAG(cudaFuncCache, hipFuncCache_t) {
    __XL_API(FuncCachePreferNone),
    __XL_API(FuncCachePreferShared),
    __XL_API(FuncCachePreferL1),
    __XL_API(FuncCachePreferEqual),
} __XL_API(FuncCache);

__XL_ENUM(SharedMemConfig, {
    __XL_API(SharedMemBankSizeDefault),
    __XL_API(SharedMemBankSizeFourByte),
    __XL_API(SharedMemBankSizeEightByte),
});

__XL_ENUM(SharedCarveout, {
    __XL_API(SharedmemCarveoutDefault) = -1,
    __XL_API(SharedmemCarveoutMaxL1) = 0,
    __XL_API(SharedmemCarveoutMaxShared) = 100,
});

__XL_ENUM(FuncAttribute, {
    __XL_API(FuncAttributeMaxDynamicSharedMemorySize) = 8,
    __XL_API(FuncAttributePreferredSharedMemoryCarveout),
    __XL_API(FuncAttributeClusterDimMustBeSet),
    __XL_API(FuncAttributeRequiredClusterWidth),
    __XL_API(FuncAttributeRequiredClusterHeight),
    __XL_API(FuncAttributeRequiredClusterDepth),
    __XL_API(FuncAttributeNonPortableClusterSizeAllowed),
    __XL_API(FuncAttributeClusterSchedulingPolicyPreference),
    __XL_API(FuncAttributeMax),
});

__XL_STRUCT(FuncAttributes, {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
    int maxDynamicSharedSizeBytes, preferredShmemCarveout;
    int clusterDimMustBeSet, requiredClusterWidth, requiredClusterHeight, requiredClusterDepth;
    int clusterSchedulingPolicyPreference, nonPortableClusterSizeAllowed, reserved[16];
});

__XL_ENUM(AccessProperty, {
    __XL_API(AccessPropertyNormal),
    __XL_API(AccessPropertyStreaming),
    __XL_API(AccessPropertyPersisting),
});

__XL_STRUCT(AccessPolicyWindow, {
    void *base_ptr;
    size_t num_bytes;
    float hitRatio;
    __XL_API(AccessProperty) hitProp, missProp;
});

__XL_ENUM(SynchronizationPolicy, {
    __XL_API(SyncPolicyAuto) = 1,
    __XL_API(SyncPolicySpin),
    __XL_API(SyncPolicyYield),
    __XL_API(SyncPolicyBlockingSync),
});

__XL_ENUM(ClusterSchedulingPolicy, {
    __XL_API(ClusterSchedulingPolicyDefault),
    __XL_API(ClusterSchedulingPolicySpread),
    __XL_API(ClusterSchedulingPolicyLoadBalancing),
});

__XL_ENUM(LaunchMemSyncDomain, {__XL_API(LaunchMemSyncDomainDefault), __XL_API(LaunchMemSyncDomainRemote)});
__XL_STRUCT(LaunchMemSyncDomainMap, { unsigned char default_, remote; });

__XL_ENUM(LaunchAttributeID, {
    __XL_API(LaunchAttributeIgnore),
    __XL_API(LaunchAttributeAccessPolicyWindow),
    __XL_API(LaunchAttributeCooperative),
    __XL_API(LaunchAttributeSynchronizationPolicy),
    __XL_API(LaunchAttributeClusterDimension),
    __XL_API(LaunchAttributeClusterSchedulingPolicyPreference),
    __XL_API(LaunchAttributeProgrammaticStreamSerialization),
    __XL_API(LaunchAttributeProgrammaticEvent),
    __XL_API(LaunchAttributePriority),
    __XL_API(LaunchAttributeMemSyncDomainMap),
    __XL_API(LaunchAttributeMemSyncDomain),
    __XL_API(LaunchAttributePreferredClusterDimension),
    __XL_API(LaunchAttributeLaunchCompletionEvent),
    __XL_API(LaunchAttributeDeviceUpdatableKernelNode),
    __XL_API(LaunchAttributePreferredSharedMemoryCarveout),

    __XL_API(StreamAttributeAccessPolicyWindow) = 1,
    __XL_API(StreamAttributeSynchronizationPolicy) = 3,
    __XL_API(StreamAttributePriority) = 8,
    __XL_API(KernelNodeAttributeAccessPolicyWindow) = 1,
    __XL_API(KernelNodeAttributeCooperative) = 2,
    __XL_API(KernelNodeAttributePriority) = 8,
});

typedef union __XL_API(LaunchAttributeValue) {
    char pad[64];
    __XL_API(AccessPolicyWindow) accessPolicyWindow;
    int cooperative, priority, programmaticStreamSerializationAllowed;
    unsigned sharedMemCarveout;
    __XL_API(SynchronizationPolicy) syncPolicy;
    __XL_API(ClusterSchedulingPolicy) clusterSchedulingPolicyPreference;
    __XL_API(LaunchMemSyncDomainMap) memSyncDomainMap;
    __XL_API(LaunchMemSyncDomain) memSyncDomain;
    struct { unsigned x, y, z; } clusterDim, preferredClusterDim;
    struct { __XL_EVENT event; int flags, triggerAtBlockStart; } programmaticEvent;
    struct { __XL_EVENT event; int flags; } launchCompletionEvent;
} __XL_API(LaunchAttributeValue);

typedef __XL_API(LaunchAttributeID) __XL_API(StreamAttrID), __XL_API(KernelNodeAttrID);
typedef __XL_API(LaunchAttributeValue) __XL_API(StreamAttrValue), __XL_API(KernelNodeAttrValue);

__XL_STRUCT(LaunchAttribute, {
    __XL_API(LaunchAttributeID) id;
    char pad[4];
    union { __XL_API(LaunchAttributeValue) val, value; };
});

__XL_STRUCT(LaunchConfig_t, {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    __XL_STREAM stream;
    __XL_API(LaunchAttribute) *attrs;
    unsigned numAttrs;
});
