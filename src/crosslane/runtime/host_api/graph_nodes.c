// The kinds of node: adding one, reading its parameters, and changing them in a graph or an executable graph.
#include "graph.h"

static status check_node_type(cudaGraphNode_t node, cudaGraphNodeType type) {
    return is_handle(node, NODE) && node->work.type == type ? cudaSuccess : cudaErrorInvalidValue;
}

static status set_node(cudaGraphNode_t node, struct work *work) {
    LOCKED;
    TRY(check_node_type(node, work->type));
    if (work->type == cudaGraphNodeTypeKernel)
        work->launch.geometry.is_cooperative = node->work.launch.geometry.is_cooperative;
    replace_work(node, work);
    return cudaSuccess;
}

// Each of these defines a call that ends with the given parameters. `description` turns those into `work`.
#define DEFINE_ADD(vendor, name, description, ...)                                                                     \
    XL_EXPORT vendor##Error_t vendor##name(vendor##GraphNode_t *node, vendor##Graph_t graph,                           \
                                           const vendor##GraphNode_t *after, size_t count, __VA_ARGS__) {              \
        struct work work;                                                                                              \
        return (description) ?: add_node((void *)node, (void *)graph, (const void *)after, count, &work);              \
    }
#define DEFINE_SET(vendor, name, description, ...)                                                                     \
    XL_EXPORT vendor##Error_t vendor##name(vendor##GraphNode_t node, __VA_ARGS__) {                                    \
        struct work work;                                                                                              \
        return (description) ?: set_node((void *)node, &work);                                                         \
    }
#define DEFINE_EXEC_SET(vendor, name, description, ...)                                                                \
    XL_EXPORT vendor##Error_t vendor##name(vendor##GraphExec_t executable, vendor##GraphNode_t node, __VA_ARGS__) {    \
        struct work work;                                                                                              \
        return (description) ?: set_executable_node((void *)executable, (void *)node, &work);                          \
    }
#define DEFINE_THREE(vendor, added, setter, ...)                                                                       \
    DEFINE_ADD(vendor, GraphAdd##added, __VA_ARGS__)                                                                   \
    DEFINE_SET(vendor, Graph##setter, __VA_ARGS__)                                                                     \
    DEFINE_EXEC_SET(vendor, GraphExec##setter, __VA_ARGS__)
#define DEFINE_FOR_BOTH(added, setter, ...)                                                                            \
    DEFINE_THREE(cuda, added, setter, __VA_ARGS__)                                                                     \
    ALSO_HIP(GraphAdd##added);                                                                                         \
    ALSO_HIP(Graph##setter);                                                                                           \
    ALSO_HIP(GraphExec##setter)

API cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count) {
    return add_node(node, graph, after, count, &(struct work){.type = cudaGraphNodeTypeEmpty});
}
ALSO_HIP(GraphAddEmptyNode);

// Kernels. The vendors order the fields of these parameters, and of a fill's, differently.

#define KERNEL_FIELDS(from)                                                                                            \
    {.func = (from).func, .gridDim = (from).gridDim, .blockDim = (from).blockDim,                                      \
     .sharedMemBytes = (from).sharedMemBytes, .kernelParams = (from).kernelParams, .extra = (from).extra}

static status describe_kernel_node(struct work *work, const cudaKernelNodeParams *kernel) {
    VALID(kernel && !(kernel->extra && kernel->kernelParams));
    REQUIRE(!kernel->extra, NotSupported);
    cudaLaunchConfig_t config = {kernel->gridDim, kernel->blockDim, .dynamicSmemBytes = kernel->sharedMemBytes};
    return describe_launch(work, &config, kernel->func, kernel->kernelParams);
}

static status describe_hip_kernel_node(struct work *work, const hipKernelNodeParams *kernel) {
    VALID(kernel);
    return describe_kernel_node(work, &(cudaKernelNodeParams)KERNEL_FIELDS(*kernel));
}

DEFINE_THREE(cuda, KernelNode, KernelNodeSetParams, describe_kernel_node(&work, kernel),
             const cudaKernelNodeParams *kernel)
DEFINE_THREE(hip, KernelNode, KernelNodeSetParams, describe_hip_kernel_node(&work, kernel),
             const hipKernelNodeParams *kernel)

API cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams *kernel) {
    VALID(kernel);
    TRY(check_node_type(node, cudaGraphNodeTypeKernel));
    const struct kernel_launch *launch = &node->work.launch;
    const uint32_t *grid = launch->geometry.grid, *block = launch->geometry.block;
    *kernel = (cudaKernelNodeParams){(void *)launch->stub, {grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]},
                                     launch->geometry.dynamic_shared_bytes, launch->arguments, NULL};
    return cudaSuccess;
}

HIP_API hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *kernel) {
    cudaKernelNodeParams found;
    VALID(kernel);
    TRY(cudaGraphKernelNodeGetParams((cudaGraphNode_t)node, &found));
    *kernel = (hipKernelNodeParams)KERNEL_FIELDS(found);
    return hipSuccess;
}

API cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                    cudaKernelNodeAttrValue *value) {
    TRY(check_node_type(node, cudaGraphNodeTypeKernel));
    VALID(value && attribute != cudaLaunchAttributeSynchronizationPolicy);
    if (attribute != cudaLaunchAttributeCooperative) return read_hint(&node->hints, attribute, value);
    value->cooperative = node->work.launch.geometry.is_cooperative;
    return cudaSuccess;
}
ALSO_HIP(GraphKernelNodeGetAttribute);

API cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                    const cudaKernelNodeAttrValue *value) {
    TRY(check_node_type(node, cudaGraphNodeTypeKernel));
    VALID(value && attribute != cudaLaunchAttributeSynchronizationPolicy);
    if (attribute != cudaLaunchAttributeCooperative) return write_hint(&node->hints, attribute, value);
    node->work.launch.geometry.is_cooperative = value->cooperative;
    return cudaSuccess;
}
ALSO_HIP(GraphKernelNodeSetAttribute);

API cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
    TRY(check_node_type(from, cudaGraphNodeTypeKernel) ?: check_node_type(to, cudaGraphNodeTypeKernel));
    to->hints = from->hints;
    to->work.launch.geometry.is_cooperative = from->work.launch.geometry.is_cooperative;
    return cudaSuccess;
}

HIP_API hipGraphKernelNodeCopyAttributes(hipGraphNode_t from, hipGraphNode_t to) {
    return (status)cudaGraphKernelNodeCopyAttributes((cudaGraphNode_t)to, (cudaGraphNode_t)from);
}

// Copies.

DEFINE_FOR_BOTH(MemcpyNode, MemcpyNodeSetParams, describe_copy(&work, copy), const cudaMemcpy3DParms *copy);
DEFINE_FOR_BOTH(MemcpyNode1D, MemcpyNodeSetParams1D, describe_linear_copy(&work, to, from, size, kind), void *to,
                const void *from, size_t size, cudaMemcpyKind kind);
DEFINE_FOR_BOTH(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol,
                describe_copy_to_symbol(&work, symbol, from, size, offset, kind), const void *symbol, const void *from,
                size_t size, size_t offset, cudaMemcpyKind kind);
DEFINE_FOR_BOTH(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol,
                describe_copy_from_symbol(&work, to, symbol, size, offset, kind), void *to, const void *symbol,
                size_t size, size_t offset, cudaMemcpyKind kind);

API cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms *copy) {
    VALID(copy);
    TRY(check_node_type(node, cudaGraphNodeTypeMemcpy));
    *copy = node->work.copy;
    return cudaSuccess;
}
ALSO_HIP(GraphMemcpyNodeGetParams);

// Fills.

#define FILL_FIELDS(from)                                                                                              \
    {.dst = (from).dst, .pitch = (from).pitch, .value = (from).value, .elementSize = (from).elementSize,               \
     .width = (from).width, .height = (from).height}

static status describe_fill_node(struct work *work, const cudaMemsetParams *fill) {
    VALID(fill && fill->width && fill->height);
    return describe_fill(work, *fill);
}

static status describe_hip_fill_node(struct work *work, const hipMemsetParams *fill) {
    VALID(fill);
    return describe_fill_node(work, &(cudaMemsetParams)FILL_FIELDS(*fill));
}

DEFINE_THREE(cuda, MemsetNode, MemsetNodeSetParams, describe_fill_node(&work, fill), const cudaMemsetParams *fill)
DEFINE_THREE(hip, MemsetNode, MemsetNodeSetParams, describe_hip_fill_node(&work, fill), const hipMemsetParams *fill)

API cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams *fill) {
    VALID(fill);
    TRY(check_node_type(node, cudaGraphNodeTypeMemset));
    *fill = node->work.fill;
    return cudaSuccess;
}

HIP_API hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *fill) {
    cudaMemsetParams found;
    VALID(fill);
    TRY(cudaGraphMemsetNodeGetParams((cudaGraphNode_t)node, &found));
    *fill = (hipMemsetParams)FILL_FIELDS(found);
    return hipSuccess;
}

// Host functions.

static status describe_host_node(struct work *work, const cudaHostNodeParams *host) {
    VALID(host && host->fn);
    *work = (struct work){cudaGraphNodeTypeHost, .host = *host};
    return cudaSuccess;
}

DEFINE_FOR_BOTH(HostNode, HostNodeSetParams, describe_host_node(&work, host), const cudaHostNodeParams *host);

API cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams *host) {
    VALID(host);
    TRY(check_node_type(node, cudaGraphNodeTypeHost));
    *host = node->work.host;
    return cudaSuccess;
}
ALSO_HIP(GraphHostNodeGetParams);

// Child graphs.

static status describe_child(struct work *work, cudaGraph_t child) {
    VALID(is_handle(child, GRAPH));
    REQUIRE(!has_memory_nodes(child), NotSupported);
    *work = (struct work){cudaGraphNodeTypeGraph, .child = child};
    return cudaSuccess;
}

DEFINE_ADD(cuda, GraphAddChildGraphNode, describe_child(&work, child), cudaGraph_t child)
ALSO_HIP(GraphAddChildGraphNode);
DEFINE_EXEC_SET(cuda, GraphExecChildGraphNodeSetParams, describe_child(&work, child), cudaGraph_t child)
ALSO_HIP(GraphExecChildGraphNodeSetParams);

API cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child) {
    VALID(child);
    TRY(check_node_type(node, cudaGraphNodeTypeGraph));
    *child = node->work.child;
    return cudaSuccess;
}
ALSO_HIP(GraphChildGraphNodeGetGraph);

// Events.

static status describe_event_node(struct work *work, cudaGraphNodeType type, cudaEvent_t event) {
    VALID(is_handle(event, EVENT));
    *work = (struct work){type, .event = event};
    return cudaSuccess;
}

DEFINE_FOR_BOTH(EventRecordNode, EventRecordNodeSetEvent,
                describe_event_node(&work, cudaGraphNodeTypeEventRecord, event), cudaEvent_t event);
DEFINE_FOR_BOTH(EventWaitNode, EventWaitNodeSetEvent, describe_event_node(&work, cudaGraphNodeTypeWaitEvent, event),
                cudaEvent_t event);

static status get_event_of_node(cudaGraphNode_t node, cudaGraphNodeType type, cudaEvent_t *event) {
    VALID(event);
    TRY(check_node_type(node, type));
    *event = node->work.event;
    return cudaSuccess;
}

API cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event) {
    return get_event_of_node(node, cudaGraphNodeTypeEventRecord, event);
}
ALSO_HIP(GraphEventRecordNodeGetEvent);

API cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event) {
    return get_event_of_node(node, cudaGraphNodeTypeWaitEvent, event);
}
ALSO_HIP(GraphEventWaitNodeGetEvent);

// Any kind, by its type.

static status describe_node(struct work *work, const cudaGraphNodeParams *any, enum vendor vendor) {
    VALID(any);
    const hipGraphNodeParams *hip = (const hipGraphNodeParams *)any;
    switch (any->type) {
    case cudaGraphNodeTypeKernel:
        return vendor == HIP ? describe_hip_kernel_node(work, &hip->kernel) : describe_kernel_node(work, &any->kernel);
    case cudaGraphNodeTypeMemset:
        return vendor == HIP ? describe_hip_fill_node(work, &hip->memset) : describe_fill_node(work, &any->memset);
    case cudaGraphNodeTypeMemcpy: return describe_copy(work, &any->memcpy.copyParams);
    case cudaGraphNodeTypeHost: return describe_host_node(work, &any->host);
    case cudaGraphNodeTypeGraph: return describe_child(work, any->graph.graph);
    case cudaGraphNodeTypeEventRecord: return describe_event_node(work, any->type, any->eventRecord.event);
    case cudaGraphNodeTypeWaitEvent: return describe_event_node(work, any->type, any->eventWait.event);
    case cudaGraphNodeTypeEmpty: *work = (struct work){.type = any->type}; return cudaSuccess;
    default: return noted(any->type < cudaGraphNodeTypeCount ? cudaErrorNotSupported : cudaErrorInvalidValue);
    }
}

static status add_any_node(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
                           cudaGraphNodeParams *any, enum vendor vendor) {
    VALID(any);
    if (any->type == cudaGraphNodeTypeMemAlloc) return cudaGraphAddMemAllocNode(node, graph, after, count, &any->alloc);
    if (any->type == cudaGraphNodeTypeMemFree)
        return cudaGraphAddMemFreeNode(node, graph, after, count, any->free.dptr);
    struct work work;
    return describe_node(&work, any, vendor) ?: add_node(node, graph, after, count, &work);
}

API cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
                     cudaGraphNodeParams *any) {
    return add_any_node(node, graph, after, count, any, CUDA);
}

HIP_API hipGraphAddNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                        hipGraphNodeParams *any) {
    return add_any_node((void *)node, (void *)graph, (const void *)after, count, (void *)any, HIP);
}

DEFINE_SET(cuda, GraphNodeSetParams, describe_node(&work, any, CUDA), cudaGraphNodeParams *any)
DEFINE_SET(hip, GraphNodeSetParams, describe_node(&work, (void *)any, HIP), hipGraphNodeParams *any)
DEFINE_EXEC_SET(cuda, GraphExecNodeSetParams, describe_node(&work, any, CUDA), cudaGraphNodeParams *any)
DEFINE_EXEC_SET(hip, GraphExecNodeSetParams, describe_node(&work, (void *)any, HIP), hipGraphNodeParams *any)
