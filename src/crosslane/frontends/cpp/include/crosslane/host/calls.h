// The calls that both vendors have, other than those of graphs.

const char *__XL_API(GetErrorName)(__XL_API(Error_t));
const char *__XL_API(GetErrorString)(__XL_API(Error_t));
__XL_CALL(GetLastError)(void);
__XL_CALL(PeekAtLastError)(void);
__XL_CALL(DriverGetVersion)(int *);
__XL_CALL(RuntimeGetVersion)(int *);
__XL_CALL(ProfilerStart)(void);
__XL_CALL(ProfilerStop)(void);

// Devices.
__XL_CALL(GetDeviceCount)(int *);
__XL_CALL(GetDevice)(int *);
__XL_CALL(SetDevice)(int);
__XL_CALL(SetValidDevices)(int *, int __count);
__XL_CALL(InitDevice)(int, unsigned __device_flags, unsigned __flags);
__XL_CALL(ChooseDevice)(int *, const __XL_PROPERTIES *);
__XL_CALL(GetDeviceFlags)(unsigned *);
__XL_CALL(SetDeviceFlags)(unsigned);
__XL_CALL(GetDeviceProperties)(__XL_PROPERTIES *, int __device);
__XL_CALL(DeviceGetAttribute)(int *, __XL_DEVICE_ATTRIBUTE, int __device);
__XL_CALL(DeviceGetPCIBusId)(char *, int __length, int __device);
__XL_CALL(DeviceGetByPCIBusId)(int *, const char *);
__XL_CALL(DeviceGetLimit)(size_t *, __XL_API(Limit));
__XL_CALL(DeviceSetLimit)(__XL_API(Limit), size_t);
__XL_CALL(DeviceGetCacheConfig)(__XL_API(FuncCache) *);
__XL_CALL(DeviceSetCacheConfig)(__XL_API(FuncCache));
__XL_CALL(DeviceGetSharedMemConfig)(__XL_API(SharedMemConfig) *);
__XL_CALL(DeviceSetSharedMemConfig)(__XL_API(SharedMemConfig));
__XL_CALL(DeviceGetStreamPriorityRange)(int *__least, int *__greatest);
__XL_CALL(DeviceCanAccessPeer)(int *, int __device, int __peer);
__XL_CALL(DeviceEnablePeerAccess)(int __peer, unsigned __flags);
__XL_CALL(DeviceDisablePeerAccess)(int __peer);
__XL_CALL(DeviceGetP2PAttribute)(int *, __XL_API(DeviceP2PAttr), int __from_device, int __to_device);
__XL_CALL(CtxResetPersistingL2Cache)(void);
__XL_CALL(DeviceSynchronize)(void);
__XL_CALL(DeviceReset)(void);

// Allocation.
__XL_CALL(Malloc)(void **, size_t);
__XL_CALL(MallocManaged)(void **, size_t, unsigned __flags __XL_OR(__XL_API(MemAttachGlobal)));
__XL_CALL(MallocHost)(void **, size_t);
__XL_CALL(HostAlloc)(void **, size_t, unsigned __flags);
__XL_CALL(MallocPitch)(void **, size_t *__pitch, size_t __width, size_t __height);
__XL_CALL(Malloc3D)(__XL_API(PitchedPtr) *, __XL_API(Extent));
__XL_CALL(Free)(void *);
__XL_CALL(FreeHost)(void *);
__XL_CALL(HostRegister)(void *, size_t, unsigned __flags);
__XL_CALL(HostUnregister)(void *);
__XL_CALL(HostGetDevicePointer)(void **, void *__host, unsigned __flags);
__XL_CALL(HostGetFlags)(unsigned *, void *__host);
__XL_CALL(MemGetInfo)(size_t *__free, size_t *__total);
__XL_CALL(PointerGetAttributes)(__XL_POINTER_ATTRIBUTES *, const void *);

// Hints about managed memory.
__XL_CALL(MemAdvise)(const void *, size_t, __XL_API(MemoryAdvise), int __device);
__XL_CALL(MemAdvise_v2)(const void *, size_t, __XL_API(MemoryAdvise), __XL_API(MemLocation));
__XL_CALL(MemPrefetchAsync)(const void *, size_t, int __device, __XL_STREAM __XL_OR(0));
__XL_CALL(MemPrefetchAsync_v2)(const void *, size_t, __XL_API(MemLocation), unsigned __flags, __XL_STREAM __XL_OR(0));
__XL_CALL(MemRangeGetAttribute)(void *, size_t __size, __XL_API(MemRangeAttribute), const void *__start, size_t);
__XL_CALL(MemRangeGetAttributes)(void **, size_t *__sizes, __XL_API(MemRangeAttribute) *, size_t __count,
                                 const void *__start, size_t);
__XL_CALL(StreamAttachMemAsync)(__XL_STREAM, void *, size_t __XL_OR(0),
                                unsigned __flags __XL_OR(__XL_API(MemAttachSingle)));

// Stream-ordered allocation.
__XL_CALL(MallocAsync)(void **, size_t, __XL_STREAM);
__XL_CALL(MallocFromPoolAsync)(void **, size_t, __XL_POOL, __XL_STREAM);
__XL_CALL(FreeAsync)(void *, __XL_STREAM);
__XL_CALL(DeviceGetDefaultMemPool)(__XL_POOL *, int __device);
__XL_CALL(DeviceGetMemPool)(__XL_POOL *, int __device);
__XL_CALL(DeviceSetMemPool)(int __device, __XL_POOL);
__XL_CALL(MemPoolCreate)(__XL_POOL *, const __XL_API(MemPoolProps) *);
__XL_CALL(MemPoolDestroy)(__XL_POOL);
__XL_CALL(MemPoolGetAttribute)(__XL_POOL, __XL_API(MemPoolAttr), void *);
__XL_CALL(MemPoolSetAttribute)(__XL_POOL, __XL_API(MemPoolAttr), void *);
__XL_CALL(MemPoolGetAccess)(__XL_API(MemAccessFlags) *, __XL_POOL, __XL_API(MemLocation) *);
__XL_CALL(MemPoolSetAccess)(__XL_POOL, const __XL_API(MemAccessDesc) *, size_t __count);
__XL_CALL(MemPoolTrimTo)(__XL_POOL, size_t);

// Copies and fills.
__XL_CALL(Memcpy)(void *__to, const void *__from, size_t, __XL_KIND);
__XL_CALL(MemcpyAsync)(void *__to, const void *__from, size_t, __XL_KIND, __XL_STREAM __XL_OR(0));
__XL_CALL(Memcpy2D)(void *__to, size_t __to_pitch, const void *__from, size_t __from_pitch, size_t __width,
                    size_t __height, __XL_KIND);
__XL_CALL(Memcpy2DAsync)(void *__to, size_t __to_pitch, const void *__from, size_t __from_pitch, size_t __width,
                         size_t __height, __XL_KIND, __XL_STREAM __XL_OR(0));
__XL_CALL(Memcpy3D)(const __XL_API(Memcpy3DParms) *);
__XL_CALL(Memcpy3DAsync)(const __XL_API(Memcpy3DParms) *, __XL_STREAM __XL_OR(0));
__XL_CALL(MemcpyPeer)(void *__to, int __to_device, const void *__from, int __from_device, size_t);
__XL_CALL(MemcpyPeerAsync)(void *__to, int __to_device, const void *__from, int __from_device, size_t,
                           __XL_STREAM __XL_OR(0));
__XL_CALL(Memcpy3DPeer)(const __XL_API(Memcpy3DPeerParms) *);
__XL_CALL(Memcpy3DPeerAsync)(const __XL_API(Memcpy3DPeerParms) *, __XL_STREAM __XL_OR(0));
__XL_CALL(Memset)(void *, int, size_t);
__XL_CALL(MemsetAsync)(void *, int, size_t, __XL_STREAM __XL_OR(0));
__XL_CALL(Memset2D)(void *, size_t __pitch, int, size_t __width, size_t __height);
__XL_CALL(Memset2DAsync)(void *, size_t __pitch, int, size_t __width, size_t __height, __XL_STREAM __XL_OR(0));
__XL_CALL(Memset3D)(__XL_API(PitchedPtr), int, __XL_API(Extent));
__XL_CALL(Memset3DAsync)(__XL_API(PitchedPtr), int, __XL_API(Extent), __XL_STREAM __XL_OR(0));

// Device variables.
__XL_CALL(MemcpyToSymbol)(const void *__symbol, const void *__from, size_t, size_t __offset __XL_OR(0),
                          __XL_KIND __XL_OR(__XL_API(MemcpyHostToDevice)));
__XL_CALL(MemcpyToSymbolAsync)(const void *__symbol, const void *__from, size_t, size_t __offset __XL_OR(0),
                               __XL_KIND __XL_OR(__XL_API(MemcpyHostToDevice)), __XL_STREAM __XL_OR(0));
__XL_CALL(MemcpyFromSymbol)(void *__to, const void *__symbol, size_t, size_t __offset __XL_OR(0),
                            __XL_KIND __XL_OR(__XL_API(MemcpyDeviceToHost)));
__XL_CALL(MemcpyFromSymbolAsync)(void *__to, const void *__symbol, size_t, size_t __offset __XL_OR(0),
                                 __XL_KIND __XL_OR(__XL_API(MemcpyDeviceToHost)), __XL_STREAM __XL_OR(0));
__XL_CALL(GetSymbolAddress)(void **, const void *__symbol);
__XL_CALL(GetSymbolSize)(size_t *, const void *__symbol);

// Streams.
__XL_CALL(StreamCreate)(__XL_STREAM *);
__XL_CALL(StreamCreateWithFlags)(__XL_STREAM *, unsigned __flags);
__XL_CALL(StreamCreateWithPriority)(__XL_STREAM *, unsigned __flags, int __priority);
__XL_CALL(StreamGetFlags)(__XL_STREAM, unsigned *);
__XL_CALL(StreamGetPriority)(__XL_STREAM, int *);
__XL_CALL(StreamGetId)(__XL_STREAM, unsigned long long *);
__XL_CALL(StreamGetDevice)(__XL_STREAM, int *);
__XL_CALL(StreamGetAttribute)(__XL_STREAM, __XL_API(StreamAttrID), __XL_API(StreamAttrValue) *);
__XL_CALL(StreamSetAttribute)(__XL_STREAM, __XL_API(StreamAttrID), const __XL_API(StreamAttrValue) *);
__XL_CALL(StreamCopyAttributes)(__XL_STREAM __to, __XL_STREAM __from);
__XL_CALL(StreamQuery)(__XL_STREAM);
__XL_CALL(StreamSynchronize)(__XL_STREAM);
__XL_CALL(StreamAddCallback)(__XL_STREAM, __XL_API(StreamCallback_t), void *, unsigned __flags);
__XL_CALL(StreamDestroy)(__XL_STREAM);
__XL_CALL(LaunchHostFunc)(__XL_STREAM, __XL_API(HostFn_t), void *);

// Events.
__XL_CALL(EventCreate)(__XL_EVENT *);
__XL_CALL(EventCreateWithFlags)(__XL_EVENT *, unsigned __flags);
__XL_CALL(EventRecord)(__XL_EVENT, __XL_STREAM __XL_OR(0));
__XL_CALL(EventRecordWithFlags)(__XL_EVENT, __XL_STREAM __XL_OR(0), unsigned __flags __XL_OR(0));
__XL_CALL(StreamWaitEvent)(__XL_STREAM, __XL_EVENT, unsigned __flags __XL_OR(0));
__XL_CALL(EventQuery)(__XL_EVENT);
__XL_CALL(EventSynchronize)(__XL_EVENT);
__XL_CALL(EventElapsedTime)(float *__milliseconds, __XL_EVENT __start, __XL_EVENT __end);
__XL_CALL(EventDestroy)(__XL_EVENT);

// Kernels.
__XL_CALL(LaunchKernel)(const void *, dim3 __grid, dim3 __block, void **, size_t __shared __XL_OR(0),
                        __XL_STREAM __XL_OR(0));
__XL_CALL(LaunchCooperativeKernel)(const void *, dim3 __grid, dim3 __block, void **, size_t __shared __XL_OR(0),
                                   __XL_STREAM __XL_OR(0));
__XL_CALL(LaunchKernelExC)(const __XL_API(LaunchConfig_t) *, const void *, void **);
__XL_CALL(FuncGetAttributes)(__XL_API(FuncAttributes) *, const void *);
__XL_CALL(FuncGetParamInfo)(const void *, size_t __index, size_t *__offset, size_t *__size);
__XL_CALL(FuncSetAttribute)(const void *, __XL_API(FuncAttribute), int);
__XL_CALL(FuncSetCacheConfig)(const void *, __XL_API(FuncCache));
__XL_CALL(FuncSetSharedMemConfig)(const void *, __XL_API(SharedMemConfig));
__XL_CALL(OccupancyMaxActiveBlocksPerMultiprocessor)(int *, const void *, int __block, size_t __shared);
__XL_CALL(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int *, const void *, int __block, size_t __shared,
                                                              unsigned __flags __XL_OR(0));
__XL_CALL(OccupancyAvailableDynamicSMemPerBlock)(size_t *, const void *, int __blocks, int __block);
__XL_CALL(OccupancyMaxPotentialBlockSize)(int *__grid, int *__block, const void *, size_t __shared __XL_OR(0),
                                          int __most __XL_OR(0));
// What every form of the last one comes to. `__shared_for` gives the dynamic shared bytes of a block size.
__XL_CALL(XlBestBlockSize)(int *__grid, int *__block, const void *, size_t (*__shared_for)(void *, int), void *,
                           int __most, unsigned __flags);
