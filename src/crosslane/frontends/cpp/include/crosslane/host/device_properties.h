// What a program can learn about a device, or set on it.

__XL_CONSTANT(DeviceScheduleAuto, 0);
__XL_CONSTANT(DeviceScheduleSpin, 1);
__XL_CONSTANT(DeviceScheduleYield, 2);
__XL_CONSTANT(DeviceScheduleBlockingSync, 4);
__XL_CONSTANT(DeviceBlockingSync, 4);
__XL_CONSTANT(DeviceScheduleMask, 7);
__XL_CONSTANT(DeviceMapHost, 8);
__XL_CONSTANT(DeviceLmemResizeToMax, 16);
__XL_CONSTANT(DeviceSyncMemops, 128);
__XL_CONSTANT(DeviceMask, 255);
__XL_CONSTANT(InitDeviceFlagsAreValid, 1);
__XL_CONSTANT(PeerAccessDefault, 0);

typedef enum __XL_TAG(cudaLimit, hipLimit_t) {
    __XL_API(LimitStackSize),
    __XL_API(LimitPrintfFifoSize),
    __XL_API(LimitMallocHeapSize),
    __XL_API(LimitDevRuntimeSyncDepth),
    __XL_API(LimitDevRuntimePendingLaunchCount),
    __XL_API(LimitMaxL2FetchGranularity),
    __XL_API(LimitPersistingL2CacheSize),
} __XL_API(Limit);

__XL_ENUM(ComputeMode, {
    __XL_API(ComputeModeDefault),
    __XL_API(ComputeModeExclusive),
    __XL_API(ComputeModeProhibited),
    __XL_API(ComputeModeExclusiveProcess),
});

__XL_ENUM(DeviceP2PAttr, {
    __XL_API(DevP2PAttrPerformanceRank) = __XL_TAG(1, 0),
    __XL_API(DevP2PAttrAccessSupported),
    __XL_API(DevP2PAttrNativeAtomicSupported),
    __XL_TAG(cudaDevP2PAttrCudaArrayAccessSupported, hipDevP2PAttrHipArrayAccessSupported),
});

typedef struct __XL_TAG(CUuuid_st, hipUUID_t) {
    char bytes[16];
} __XL_TAG(cudaUUID_t, hipUUID);

// CUDA 12's fields, which include those that CUDA 13 dropped. HIP's start with the same.
typedef struct __XL_PROPERTIES {
    char name[256];
    __XL_TAG(cudaUUID_t, hipUUID) uuid;
    char luid[8];
    unsigned luidDeviceNodeMask;
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize;
    size_t memPitch;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
    size_t totalConstMem;
    int major, minor;
    size_t textureAlignment, texturePitchAlignment;
    int deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory, computeMode;
    int maxTexture1D, maxTexture1DMipmap, maxTexture1DLinear;
    int maxTexture2D[2], maxTexture2DMipmap[2], maxTexture2DLinear[3], maxTexture2DGather[2];
    int maxTexture3D[3], maxTexture3DAlt[3], maxTextureCubemap;
    int maxTexture1DLayered[2], maxTexture2DLayered[3], maxTextureCubemapLayered[2];
    int maxSurface1D, maxSurface2D[2], maxSurface3D[3], maxSurface1DLayered[2], maxSurface2DLayered[3];
    int maxSurfaceCubemap, maxSurfaceCubemapLayered[2];
    size_t surfaceAlignment;
    int concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver, asyncEngineCount;
    int unifiedAddressing, memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize;
    int maxThreadsPerMultiProcessor, streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported;
    size_t sharedMemPerMultiprocessor;
    int regsPerMultiprocessor, managedMemory, isMultiGpuBoard, multiGpuBoardGroupID, hostNativeAtomicSupported;
    int singleToDoublePrecisionPerfRatio, pageableMemoryAccess, concurrentManagedAccess, computePreemptionSupported;
    int canUseHostPointerForRegisteredMem, cooperativeLaunch, cooperativeMultiDeviceLaunch;
    size_t sharedMemPerBlockOptin;
    int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost, maxBlocksPerMultiProcessor;
    int accessPolicyMaxWindowSize;
    size_t reservedSharedMemPerBlock;
    int hostRegisterSupported, __XL_TAG(sparseCudaArraySupported, sparseHipArraySupported);
    int hostRegisterReadOnlySupported, timelineSemaphoreInteropSupported, memoryPoolsSupported, gpuDirectRDMASupported;
    unsigned gpuDirectRDMAFlushWritesOptions;
    int gpuDirectRDMAWritesOrdering;
    unsigned memoryPoolSupportedHandleTypes;
    int __XL_TAG(deferredMappingCudaArraySupported, deferredMappingHipArraySupported);
    int ipcEventSupported, clusterLaunch, unifiedFunctionPointers, deviceNumaConfig, deviceNumaId, mpsEnabled;
    int hostNumaId;
    unsigned gpuPciDeviceID, gpuPciSubsystemID;
    int hostNumaMultinodeIpcSupported, reserved[56];
#ifdef __XL_MORE_PROPERTIES
    __XL_MORE_PROPERTIES
#endif
} __XL_PROPERTIES;
