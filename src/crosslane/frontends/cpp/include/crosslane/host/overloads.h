// The C++ forms, which take a typed pointer, a variable or a kernel where C has `void *`.

#define __XL_ADDRESS_OF(variable) ((const void *)__builtin_addressof(variable))

template <class _T> __XL_CALL(Malloc)(_T **__to, size_t __bytes) { return __XL_API(Malloc)((void **)__to, __bytes); }
template <class _T> __XL_CALL(MallocManaged)(_T **__to, size_t __bytes, unsigned __flags = __XL_API(MemAttachGlobal)) {
    return __XL_API(MallocManaged)((void **)__to, __bytes, __flags);
}
template <class _T> __XL_CALL(MallocHost)(_T **__to, size_t __bytes, unsigned __flags = 0) {
    return __XL_API(HostAlloc)((void **)__to, __bytes, __flags);
}
template <class _T> __XL_CALL(HostAlloc)(_T **__to, size_t __bytes, unsigned __flags = 0) {
    return __XL_API(HostAlloc)((void **)__to, __bytes, __flags);
}
template <class _T> __XL_CALL(MallocPitch)(_T **__to, size_t *__pitch, size_t __width, size_t __height) {
    return __XL_API(MallocPitch)((void **)__to, __pitch, __width, __height);
}
template <class _T> __XL_CALL(MallocAsync)(_T **__to, size_t __bytes, __XL_STREAM __stream) {
    return __XL_API(MallocAsync)((void **)__to, __bytes, __stream);
}
template <class _T> __XL_CALL(MallocAsync)(_T **__to, size_t __bytes, __XL_POOL __pool, __XL_STREAM __stream) {
    return __XL_API(MallocFromPoolAsync)((void **)__to, __bytes, __pool, __stream);
}
template <class _T> __XL_CALL(MallocFromPoolAsync)(_T **__to, size_t __bytes, __XL_POOL __pool, __XL_STREAM __stream) {
    return __XL_API(MallocFromPoolAsync)((void **)__to, __bytes, __pool, __stream);
}
template <class _T> __XL_CALL(HostGetDevicePointer)(_T **__to, void *__host, unsigned __flags) {
    return __XL_API(HostGetDevicePointer)((void **)__to, __host, __flags);
}

template <class _T>
__XL_CALL(MemcpyToSymbol)(const _T &__symbol, const void *__from, size_t __bytes, size_t __offset = 0,
                          __XL_KIND __kind = __XL_API(MemcpyHostToDevice)) {
    return __XL_API(MemcpyToSymbol)(__XL_ADDRESS_OF(__symbol), __from, __bytes, __offset, __kind);
}
template <class _T>
__XL_CALL(MemcpyToSymbolAsync)(const _T &__symbol, const void *__from, size_t __bytes, size_t __offset = 0,
                               __XL_KIND __kind = __XL_API(MemcpyHostToDevice), __XL_STREAM __stream = 0) {
    return __XL_API(MemcpyToSymbolAsync)(__XL_ADDRESS_OF(__symbol), __from, __bytes, __offset, __kind, __stream);
}
template <class _T>
__XL_CALL(MemcpyFromSymbol)(void *__to, const _T &__symbol, size_t __bytes, size_t __offset = 0,
                            __XL_KIND __kind = __XL_API(MemcpyDeviceToHost)) {
    return __XL_API(MemcpyFromSymbol)(__to, __XL_ADDRESS_OF(__symbol), __bytes, __offset, __kind);
}
template <class _T>
__XL_CALL(MemcpyFromSymbolAsync)(void *__to, const _T &__symbol, size_t __bytes, size_t __offset = 0,
                                 __XL_KIND __kind = __XL_API(MemcpyDeviceToHost), __XL_STREAM __stream = 0) {
    return __XL_API(MemcpyFromSymbolAsync)(__to, __XL_ADDRESS_OF(__symbol), __bytes, __offset, __kind, __stream);
}
template <class _T> __XL_CALL(GetSymbolAddress)(void **__address, const _T &__symbol) {
    return __XL_API(GetSymbolAddress)(__address, __XL_ADDRESS_OF(__symbol));
}
template <class _T> __XL_CALL(GetSymbolSize)(size_t *__bytes, const _T &__symbol) {
    return __XL_API(GetSymbolSize)(__bytes, __XL_ADDRESS_OF(__symbol));
}

#define __XL_NEW_NODE_PARAMETERS __XL_NODE *__node, __XL_GRAPH __graph, const __XL_NODE *__after, size_t __count
#define __XL_NEW_NODE_ARGUMENTS __node, __graph, __after, __count
#define __XL_SYMBOL_NODE_CALLS(call, parameters, ...)                                                                  \
    template <class _T>                                                                                                \
    __XL_CALL(call##ToSymbol)(__XL_LIST parameters, const _T &__symbol, const void *__from, size_t __bytes,            \
                              size_t __offset, __XL_KIND __kind) {                                                     \
        return __XL_API(call##ToSymbol)(__VA_ARGS__, __XL_ADDRESS_OF(__symbol), __from, __bytes, __offset, __kind);    \
    }                                                                                                                  \
    template <class _T>                                                                                                \
    __XL_CALL(call##FromSymbol)(__XL_LIST parameters, void *__to, const _T &__symbol, size_t __bytes,                  \
                                size_t __offset, __XL_KIND __kind) {                                                   \
        return __XL_API(call##FromSymbol)(__VA_ARGS__, __to, __XL_ADDRESS_OF(__symbol), __bytes, __offset, __kind);    \
    }
#define __XL_LIST(...) __VA_ARGS__
__XL_SYMBOL_NODE_CALLS(GraphAddMemcpyNode, (__XL_NEW_NODE_PARAMETERS), __XL_NEW_NODE_ARGUMENTS)
__XL_SYMBOL_NODE_CALLS(GraphMemcpyNodeSetParams, (__XL_NODE __node), __node)
__XL_SYMBOL_NODE_CALLS(GraphExecMemcpyNodeSetParams, (__XL_EXEC __exec, __XL_NODE __node), __exec, __node)

inline __XL_CALL(EventCreate)(__XL_EVENT *__event, unsigned __flags) {
    return __XL_API(EventCreateWithFlags)(__event, __flags);
}
inline __XL_CALL(MemAdvise)(const void *__start, size_t __bytes, __XL_API(MemoryAdvise) __advice,
                            __XL_API(MemLocation) __where) {
    return __XL_API(MemAdvise_v2)(__start, __bytes, __advice, __where);
}
inline __XL_CALL(MemPrefetchAsync)(const void *__start, size_t __bytes, __XL_API(MemLocation) __where, unsigned __flags,
                                   __XL_STREAM __stream = 0) {
    return __XL_API(MemPrefetchAsync_v2)(__start, __bytes, __where, __flags, __stream);
}
template <class _T>
__XL_CALL(UserObjectCreate)(__XL_API(UserObject_t) *__to, _T *__object, unsigned __references, unsigned __flags) {
    return __XL_API(UserObjectCreate)(__to, __object, [](void *__it) { delete (_T *)__it; }, __references, __flags);
}

template <class _K>
__XL_CALL(LaunchKernel)(_K *__kernel, dim3 __grid, dim3 __block, void **__arguments, size_t __shared = 0,
                        __XL_STREAM __stream = 0) {
    return __XL_API(LaunchKernel)((const void *)__kernel, __grid, __block, __arguments, __shared, __stream);
}
template <class _K>
__XL_CALL(LaunchCooperativeKernel)(_K *__kernel, dim3 __grid, dim3 __block, void **__arguments, size_t __shared = 0,
                                   __XL_STREAM __stream = 0) {
    return __XL_API(LaunchCooperativeKernel)((const void *)__kernel, __grid, __block, __arguments, __shared, __stream);
}
template <class _K> __XL_CALL(FuncGetAttributes)(__XL_API(FuncAttributes) *__attributes, _K *__kernel) {
    return __XL_API(FuncGetAttributes)(__attributes, (const void *)__kernel);
}
template <class _K> __XL_CALL(FuncSetAttribute)(_K *__kernel, __XL_API(FuncAttribute) __which, int __value) {
    return __XL_API(FuncSetAttribute)((const void *)__kernel, __which, __value);
}
template <class _K> __XL_CALL(FuncSetCacheConfig)(_K *__kernel, __XL_API(FuncCache) __preference) {
    return __XL_API(FuncSetCacheConfig)((const void *)__kernel, __preference);
}
template <class _K> __XL_CALL(FuncSetSharedMemConfig)(_K *__kernel, __XL_API(SharedMemConfig) __banks) {
    return __XL_API(FuncSetSharedMemConfig)((const void *)__kernel, __banks);
}
template <class _K>
__XL_CALL(OccupancyMaxActiveBlocksPerMultiprocessor)(int *__count, _K *__kernel, int __block, size_t __shared) {
    return __XL_API(OccupancyMaxActiveBlocksPerMultiprocessor)(__count, (const void *)__kernel, __block, __shared);
}
template <class _K>
__XL_CALL(OccupancyMaxPotentialBlockSize)(int *__grid, int *__block, _K *__kernel, size_t __shared = 0,
                                          int __most = 0) {
    return __XL_API(OccupancyMaxPotentialBlockSize)(__grid, __block, (const void *)__kernel, __shared, __most);
}
template <class _K>
__XL_CALL(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int *__count, _K *__kernel, int __block, size_t __shared,
                                                              unsigned __flags = 0) {
    const void *__address = (const void *)__kernel;
    return __XL_API(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(__count, __address, __block, __shared, __flags);
}
template <class _K>
__XL_CALL(OccupancyAvailableDynamicSMemPerBlock)(size_t *__bytes, _K *__kernel, int __blocks, int __block) {
    return __XL_API(OccupancyAvailableDynamicSMemPerBlock)(__bytes, (const void *)__kernel, __blocks, __block);
}
template <class _F, class _K>
__XL_CALL(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)(int *__grid, int *__block, _K __kernel, _F __shared_for,
                                                               int __most = 0, unsigned __flags = 0) {
    auto __ask = [](void *__function, int __size) -> size_t { return (*(_F *)__function)(__size); };
    return __XL_API(XlBestBlockSize)(__grid, __block, (const void *)__kernel, __ask, &__shared_for, __most, __flags);
}
template <class _F, class _K>
__XL_CALL(OccupancyMaxPotentialBlockSizeVariableSMem)(int *__grid, int *__block, _K __kernel, _F __shared_for,
                                                      int __most = 0) {
    return __XL_API(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)(__grid, __block, __kernel, __shared_for,
                                                                         __most);
}
template <class _K>
__XL_CALL(OccupancyMaxPotentialBlockSizeWithFlags)(int *__grid, int *__block, _K __kernel, size_t __shared = 0,
                                                   int __most = 0, unsigned __flags = 0) {
    return __XL_API(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)(
        __grid, __block, __kernel, [=](int) { return __shared; }, __most, __flags);
}

// The inner call converts each argument to its parameter's type.
template <class... _Parameters>
__XL_CALL(XlLaunchConverted)(const __XL_API(LaunchConfig_t) *__config, const void *__kernel, _Parameters... __values) {
    void *__arguments[] = {(void *)__builtin_addressof(__values)..., nullptr};
    return __XL_API(LaunchKernelExC)(__config, __kernel, __arguments);
}
template <class... _Parameters, class... _Arguments>
__XL_CALL(LaunchKernelEx)(const __XL_API(LaunchConfig_t) *__config, void (*__kernel)(_Parameters...),
                          _Arguments &&...__arguments) {
    __XL_API(Error_t) (*__launch)(const __XL_API(LaunchConfig_t) *, const void *, _Parameters...) =
        __XL_API(XlLaunchConverted);
    return __launch(__config, (const void *)__kernel, static_cast<_Arguments &&>(__arguments)...);
}
