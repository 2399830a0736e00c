// The calls of graphs that both vendors spell alike.

#define __XL_NEW_NODE __XL_NODE *, __XL_GRAPH, const __XL_NODE *__dependencies, size_t __dependency_count
#define __XL_LINEAR_COPY void *__to, const void *__from, size_t, __XL_KIND
#define __XL_COPY_TO_SYMBOL const void *__symbol, const void *__from, size_t, size_t __offset, __XL_KIND
#define __XL_COPY_FROM_SYMBOL void *__to, const void *__symbol, size_t, size_t __offset, __XL_KIND

// Capture.
__XL_CALL(StreamBeginCapture)(__XL_STREAM, __XL_API(StreamCaptureMode));
__XL_CALL(StreamBeginCaptureToGraph)(__XL_STREAM, __XL_GRAPH, const __XL_NODE *, const __XL_API(GraphEdgeData) *,
                                     size_t __count, __XL_API(StreamCaptureMode));
__XL_CALL(StreamEndCapture)(__XL_STREAM, __XL_GRAPH *);
__XL_CALL(StreamIsCapturing)(__XL_STREAM, __XL_API(StreamCaptureStatus) *);
__XL_CALL(StreamGetCaptureInfo_v2)(__XL_STREAM, __XL_API(StreamCaptureStatus) *, unsigned long long *__id __XL_OR(0),
                                   __XL_GRAPH * __XL_OR(0), const __XL_NODE ** __XL_OR(0), size_t *__count __XL_OR(0));
__XL_CALL(StreamUpdateCaptureDependencies)(__XL_STREAM, __XL_NODE *, size_t __count, unsigned __flags __XL_OR(0));
__XL_CALL(ThreadExchangeStreamCaptureMode)(__XL_API(StreamCaptureMode) *);

// Structure.
__XL_CALL(GraphCreate)(__XL_GRAPH *, unsigned __flags);
__XL_CALL(GraphClone)(__XL_GRAPH *, __XL_GRAPH);
__XL_CALL(GraphDestroy)(__XL_GRAPH);
__XL_CALL(GraphDestroyNode)(__XL_NODE);
__XL_CALL(GraphNodeFindInClone)(__XL_NODE *, __XL_NODE __original, __XL_GRAPH __clone);
__XL_CALL(GraphNodeGetType)(__XL_NODE, __XL_API(GraphNodeType) *);
__XL_CALL(GraphGetNodes)(__XL_GRAPH, __XL_NODE *, size_t *);
__XL_CALL(GraphGetRootNodes)(__XL_GRAPH, __XL_NODE *, size_t *);
__XL_CALL(GraphGetEdges)(__XL_GRAPH, __XL_NODE *__from, __XL_NODE *__to, size_t *);
__XL_CALL(GraphNodeGetDependencies)(__XL_NODE, __XL_NODE *, size_t *);
__XL_CALL(GraphNodeGetDependentNodes)(__XL_NODE, __XL_NODE *, size_t *);
__XL_CALL(GraphAddDependencies)(__XL_GRAPH, const __XL_NODE *__from, const __XL_NODE *__to, size_t);
__XL_CALL(GraphRemoveDependencies)(__XL_GRAPH, const __XL_NODE *__from, const __XL_NODE *__to, size_t);
__XL_CALL(GraphDebugDotPrint)(__XL_GRAPH, const char *__path, unsigned __flags);

// Nodes. Each kind is added, read, changed, and changed in an executable graph.
__XL_CALL(GraphAddNode)(__XL_NEW_NODE, __XL_API(GraphNodeParams) *);
__XL_CALL(GraphNodeSetParams)(__XL_NODE, __XL_API(GraphNodeParams) *);
__XL_CALL(GraphExecNodeSetParams)(__XL_EXEC, __XL_NODE, __XL_API(GraphNodeParams) *);

__XL_CALL(GraphAddEmptyNode)(__XL_NEW_NODE);

__XL_CALL(GraphAddKernelNode)(__XL_NEW_NODE, const __XL_API(KernelNodeParams) *);
__XL_CALL(GraphKernelNodeGetParams)(__XL_NODE, __XL_API(KernelNodeParams) *);
__XL_CALL(GraphKernelNodeSetParams)(__XL_NODE, const __XL_API(KernelNodeParams) *);
__XL_CALL(GraphExecKernelNodeSetParams)(__XL_EXEC, __XL_NODE, const __XL_API(KernelNodeParams) *);
__XL_CALL(GraphKernelNodeGetAttribute)(__XL_NODE, __XL_API(KernelNodeAttrID), __XL_API(KernelNodeAttrValue) *);
__XL_CALL(GraphKernelNodeSetAttribute)(__XL_NODE, __XL_API(KernelNodeAttrID), const __XL_API(KernelNodeAttrValue) *);
__XL_CALL(GraphKernelNodeCopyAttributes)(__XL_NODE, __XL_NODE);

__XL_CALL(GraphAddMemcpyNode)(__XL_NEW_NODE, const __XL_API(Memcpy3DParms) *);
__XL_CALL(GraphMemcpyNodeGetParams)(__XL_NODE, __XL_API(Memcpy3DParms) *);
__XL_CALL(GraphMemcpyNodeSetParams)(__XL_NODE, const __XL_API(Memcpy3DParms) *);
__XL_CALL(GraphExecMemcpyNodeSetParams)(__XL_EXEC, __XL_NODE, const __XL_API(Memcpy3DParms) *);
__XL_CALL(GraphAddMemcpyNode1D)(__XL_NEW_NODE, __XL_LINEAR_COPY);
__XL_CALL(GraphMemcpyNodeSetParams1D)(__XL_NODE, __XL_LINEAR_COPY);
__XL_CALL(GraphExecMemcpyNodeSetParams1D)(__XL_EXEC, __XL_NODE, __XL_LINEAR_COPY);
__XL_CALL(GraphAddMemcpyNodeToSymbol)(__XL_NEW_NODE, __XL_COPY_TO_SYMBOL);
__XL_CALL(GraphMemcpyNodeSetParamsToSymbol)(__XL_NODE, __XL_COPY_TO_SYMBOL);
__XL_CALL(GraphExecMemcpyNodeSetParamsToSymbol)(__XL_EXEC, __XL_NODE, __XL_COPY_TO_SYMBOL);
__XL_CALL(GraphAddMemcpyNodeFromSymbol)(__XL_NEW_NODE, __XL_COPY_FROM_SYMBOL);
__XL_CALL(GraphMemcpyNodeSetParamsFromSymbol)(__XL_NODE, __XL_COPY_FROM_SYMBOL);
__XL_CALL(GraphExecMemcpyNodeSetParamsFromSymbol)(__XL_EXEC, __XL_NODE, __XL_COPY_FROM_SYMBOL);

__XL_CALL(GraphAddMemsetNode)(__XL_NEW_NODE, const __XL_API(MemsetParams) *);
__XL_CALL(GraphMemsetNodeGetParams)(__XL_NODE, __XL_API(MemsetParams) *);
__XL_CALL(GraphMemsetNodeSetParams)(__XL_NODE, const __XL_API(MemsetParams) *);
__XL_CALL(GraphExecMemsetNodeSetParams)(__XL_EXEC, __XL_NODE, const __XL_API(MemsetParams) *);

__XL_CALL(GraphAddHostNode)(__XL_NEW_NODE, const __XL_API(HostNodeParams) *);
__XL_CALL(GraphHostNodeGetParams)(__XL_NODE, __XL_API(HostNodeParams) *);
__XL_CALL(GraphHostNodeSetParams)(__XL_NODE, const __XL_API(HostNodeParams) *);
__XL_CALL(GraphExecHostNodeSetParams)(__XL_EXEC, __XL_NODE, const __XL_API(HostNodeParams) *);

__XL_CALL(GraphAddChildGraphNode)(__XL_NEW_NODE, __XL_GRAPH __child);
__XL_CALL(GraphChildGraphNodeGetGraph)(__XL_NODE, __XL_GRAPH *);
__XL_CALL(GraphExecChildGraphNodeSetParams)(__XL_EXEC, __XL_NODE, __XL_GRAPH __child);

__XL_CALL(GraphAddEventRecordNode)(__XL_NEW_NODE, __XL_EVENT);
__XL_CALL(GraphEventRecordNodeGetEvent)(__XL_NODE, __XL_EVENT *);
__XL_CALL(GraphEventRecordNodeSetEvent)(__XL_NODE, __XL_EVENT);
__XL_CALL(GraphExecEventRecordNodeSetEvent)(__XL_EXEC, __XL_NODE, __XL_EVENT);
__XL_CALL(GraphAddEventWaitNode)(__XL_NEW_NODE, __XL_EVENT);
__XL_CALL(GraphEventWaitNodeGetEvent)(__XL_NODE, __XL_EVENT *);
__XL_CALL(GraphEventWaitNodeSetEvent)(__XL_NODE, __XL_EVENT);
__XL_CALL(GraphExecEventWaitNodeSetEvent)(__XL_EXEC, __XL_NODE, __XL_EVENT);

__XL_CALL(GraphAddMemAllocNode)(__XL_NEW_NODE, __XL_API(MemAllocNodeParams) *);
__XL_CALL(GraphMemAllocNodeGetParams)(__XL_NODE, __XL_API(MemAllocNodeParams) *);
__XL_CALL(GraphAddMemFreeNode)(__XL_NEW_NODE, void *);
__XL_CALL(GraphMemFreeNodeGetParams)(__XL_NODE, void *__where_to_put_the_pointer);
__XL_CALL(DeviceGetGraphMemAttribute)(int __device, __XL_API(GraphMemAttributeType), void *);
__XL_CALL(DeviceSetGraphMemAttribute)(int __device, __XL_API(GraphMemAttributeType), void *);
__XL_CALL(DeviceGraphMemTrim)(int __device);

// Executable graphs.
__XL_CALL(GraphInstantiateWithFlags)(__XL_EXEC *, __XL_GRAPH, unsigned long long __flags __XL_OR(0));
__XL_CALL(GraphInstantiateWithParams)(__XL_EXEC *, __XL_GRAPH, __XL_API(GraphInstantiateParams) *);
__XL_CALL(GraphExecGetFlags)(__XL_EXEC, unsigned long long *);
__XL_CALL(GraphNodeGetEnabled)(__XL_EXEC, __XL_NODE, unsigned *);
__XL_CALL(GraphNodeSetEnabled)(__XL_EXEC, __XL_NODE, unsigned);
__XL_CALL(GraphUpload)(__XL_EXEC, __XL_STREAM);
__XL_CALL(GraphLaunch)(__XL_EXEC, __XL_STREAM);
__XL_CALL(GraphExecDestroy)(__XL_EXEC);

// Objects that live as long as a graph does.
__XL_CALL(UserObjectCreate)(__XL_API(UserObject_t) *, void *, __XL_API(HostFn_t) __destroy, unsigned __references,
                            unsigned __flags);
__XL_CALL(UserObjectRetain)(__XL_API(UserObject_t), unsigned __count __XL_OR(1));
__XL_CALL(UserObjectRelease)(__XL_API(UserObject_t), unsigned __count __XL_OR(1));
__XL_CALL(GraphRetainUserObject)(__XL_GRAPH, __XL_API(UserObject_t), unsigned __count __XL_OR(1),
                                 unsigned __flags __XL_OR(0));
__XL_CALL(GraphReleaseUserObject)(__XL_GRAPH, __XL_API(UserObject_t), unsigned __count __XL_OR(1));
