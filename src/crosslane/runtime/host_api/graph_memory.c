// Memory that graphs allocate and free. Its address must not change, so it is taken when its node is made.
#include "graph.h"

static uint64_t graph_bytes[cudaGraphMemAttrReservedMemHigh + 1];

// The attribute after each current count is its highest.
static void count_graph_bytes(cudaGraphMemAttributeType current, int64_t change) {
    graph_bytes[current] += change;
    graph_bytes[current + 1] = GREATER(graph_bytes[current + 1], graph_bytes[current]);
}

static void release_if_unreachable(struct allocation *memory) {
    if (memory->node_references || memory->is_live) return;
    wait_for_device();
    count_graph_bytes(cudaGraphMemAttrReservedMemCurrent, -memory->region.size);
    release(memory);
}

static void drop_graph_memory(struct allocation *memory) {
    memory->node_references--;
    release_if_unreachable(memory);
}

static status set_graph_memory_live(struct allocation *memory, bool is_live) {
    LOCKED;
    VALID(memory->is_live != is_live);
    memory->is_live = is_live;
    count_graph_bytes(cudaGraphMemAttrUsedMemCurrent, is_live ? memory->region.size : -memory->region.size);
    release_if_unreachable(memory);
    return cudaSuccess;
}

static void forget_graph_memory(void) { memset(graph_bytes, 0, sizeof graph_bytes); }

static status add_allocation_node(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
                                  size_t size) {
    struct work work = {.type = cudaGraphNodeTypeMemAlloc};
    TRY(allocate(DEVICE, size, 0, &work.memory));
    work.memory->is_of_graph = true;
    count_graph_bytes(cudaGraphMemAttrReservedMemCurrent, size);
    status result = add_node(node, graph, after, count, &work);
    release_if_unreachable(work.memory);
    return result;
}

API cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
                             cudaMemAllocNodeParams *wanted) {
    VALID(wanted && wanted->bytesize && wanted->poolProps.allocType == cudaMemAllocationTypePinned);
    VALID(is_the_device(wanted->poolProps.location));
    TRY(ready());
    LOCKED;
    TRY(add_allocation_node(node, graph, after, count, wanted->bytesize));
    wanted->dptr = (*node)->work.memory->region.start;
    return cudaSuccess;
}
ALSO_HIP(GraphAddMemAllocNode);

API cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams *found) {
    VALID(found && is_handle(node, NODE) && node->work.type == cudaGraphNodeTypeMemAlloc);
    *found = (cudaMemAllocNodeParams){
        .poolProps = {.allocType = cudaMemAllocationTypePinned, .location = {cudaMemLocationTypeDevice, 0}},
        .bytesize = node->work.memory->region.size,
        .dptr = node->work.memory->region.start,
    };
    return cudaSuccess;
}
ALSO_HIP(GraphMemAllocNodeGetParams);

static cudaGraphNode_t last_node_for(const struct allocation *memory, cudaGraph_t graph) {
    for (size_t i = graph->nodes.count; i--;) {
        cudaGraphNode_t node = graph->nodes.items[i];
        if (is_memory_work(&node->work) && node->work.memory == memory) return node;
    }
    return NULL;
}

static status describe_free(struct work *work, cudaGraph_t graph, void *pointer) {
    struct allocation *memory = allocation_around(pointer);
    VALID(is_handle(graph, GRAPH) && memory && memory->is_of_graph && memory->region.start == pointer);
    cudaGraphNode_t last = last_node_for(memory, graph);
    VALID(!last || last->work.type == cudaGraphNodeTypeMemAlloc);
    *work = (struct work){cudaGraphNodeTypeMemFree, .memory = memory};
    return cudaSuccess;
}

API cudaGraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
                            void *pointer) {
    LOCKED;
    struct work work;
    return describe_free(&work, graph, pointer) ?: add_node(node, graph, after, count, &work);
}
ALSO_HIP(GraphAddMemFreeNode);

API cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer) {
    VALID(pointer && is_handle(node, NODE) && node->work.type == cudaGraphNodeTypeMemFree);
    *(void **)pointer = node->work.memory->region.start;
    return cudaSuccess;
}
ALSO_HIP(GraphMemFreeNodeGetParams);

API cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void *value) {
    TRY(check_ordinal(device));
    VALID(value && attribute < COUNT(graph_bytes));
    LOCKED;
    *(uint64_t *)value = graph_bytes[attribute];
    return cudaSuccess;
}
ALSO_HIP(DeviceGetGraphMemAttribute);

API cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void *value) {
    TRY(check_ordinal(device));
    VALID(attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh);
    VALID(value && *(uint64_t *)value == 0);
    LOCKED;
    graph_bytes[attribute] = graph_bytes[attribute - 1];
    return cudaSuccess;
}
ALSO_HIP(DeviceSetGraphMemAttribute);

// Memory goes back as soon as no graph refers to it, so there is never any to trim.
API cudaDeviceGraphMemTrim(int device) { return noted(check_ordinal(device)); }
ALSO_HIP(DeviceGraphMemTrim);
