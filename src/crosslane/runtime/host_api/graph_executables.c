// Executable graphs. One is a clone of its graph, whose nodes a launch queues one after another.
#include "graph.h"

struct CUgraphExec_st {
    struct handle handle;
    cudaGraph_t graph;
    uint64_t source_id;
    unsigned long long flags;
    bool has_memory_nodes;
    // Of its last launch.
    struct xl_marker *end;
    uint64_t last_stream_id;
};

// Keeps the order in which the nodes were added as far as the edges allow. False if there is a cycle.
static bool order_nodes(cudaGraph_t graph) {
    size_t *done_before = zeroed(graph->nodes.count * sizeof *done_before), followed = 0;
    struct node_list *order = &graph->order;
    EACH_NODE(node, graph->nodes) {
        if (done_before[node->index] == node->dependencies.count) append_node(order, node);
        for (; followed < order->count; followed++)
            EACH_NODE(next, order->items[followed]->dependents)
                if (++done_before[next->index] == next->dependencies.count && next->index < node->index)
                    append_node(order, next);
    }
    free(done_before);
    EACH_NODE(node, graph->nodes)
        if (node->work.type == cudaGraphNodeTypeGraph && !order_nodes(node->work.child)) return false;
    return order->count == graph->nodes.count;
}

static bool is_instantiated(cudaGraph_t graph) {
    EACH_HANDLE(cudaGraphExec_t, executable, EXECUTABLE)
        if (executable->source_id == graph->handle.id) return true;
    return false;
}

static status instantiate(cudaGraphExec_t *created, cudaGraph_t graph, unsigned long long flags,
                          cudaGraphInstantiateResult *result) {
    *result = cudaGraphInstantiateError;
    TRY(ready());
    LOCKED;
    VALID(created && is_handle(graph, GRAPH) && flags < 2 * cudaGraphInstantiateFlagUseNodePriority);
    REQUIRE(!(flags & cudaGraphInstantiateFlagDeviceLaunch), NotSupported);
    bool allocates = has_memory_nodes(graph);
    REQUIRE(!allocates || !is_instantiated(graph), NotSupported);
    cudaGraph_t clone = clone_graph(graph, true);
    if (!order_nodes(clone)) {
        destroy_graph(clone);
        *result = cudaGraphInstantiateInvalidStructure;
        return noted(cudaErrorInvalidValue);
    }
    cudaGraphExec_t executable = *created = new_handle(EXECUTABLE, sizeof *executable);
    flags &= ~cudaGraphInstantiateFlagUpload;
    *executable = (struct CUgraphExec_st){executable->handle, clone, graph->handle.id, flags, allocates, NULL, 0};
    *result = cudaGraphInstantiateSuccess;
    return cudaSuccess;
}

API cudaGraphInstantiateWithFlags(cudaGraphExec_t *created, cudaGraph_t graph, unsigned long long flags) {
    VALID(!(flags & cudaGraphInstantiateFlagUpload));
    return instantiate(created, graph, flags, &(cudaGraphInstantiateResult){0});
}
ALSO_HIP(GraphInstantiateWithFlags);
ALIAS(cudaGraphInstantiate, cudaGraphInstantiateWithFlags);

HIP_API hipGraphInstantiate(hipGraphExec_t *created, hipGraph_t graph, hipGraphNode_t *culprit, char *log,
                            size_t size) {
    if (culprit) *culprit = NULL;
    if (log && size) *log = 0;
    return hipGraphInstantiateWithFlags(created, graph, 0);
}

API cudaGraphInstantiateWithParams(cudaGraphExec_t *created, cudaGraph_t graph, cudaGraphInstantiateParams *wanted) {
    VALID(wanted);
    wanted->errNode_out = NULL;
    return instantiate(created, graph, wanted->flags, &wanted->result_out);
}

HIP_API hipGraphInstantiateWithParams(hipGraphExec_t *created, hipGraph_t graph, hipGraphInstantiateParams *wanted) {
    VALID(wanted);
    wanted->errNode_out = NULL;
    return instantiate((void *)created, (void *)graph, wanted->flags, (void *)&wanted->result_out);
}

API cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long *flags) {
    VALID(flags && is_handle(executable, EXECUTABLE));
    *flags = executable->flags;
    return cudaSuccess;
}
ALSO_HIP(GraphExecGetFlags);

API cudaGraphExecDestroy(cudaGraphExec_t executable) {
    LOCKED;
    VALID(is_handle(executable, EXECUTABLE));
    destroy_graph(executable->graph);
    if (executable->end) driver->destroy_marker(executable->end);
    delete_handle(executable);
    return cudaSuccess;
}
ALSO_HIP(GraphExecDestroy);

static void destroy_executables(void) {
    while (handles[EXECUTABLE]) cudaGraphExecDestroy((cudaGraphExec_t)handles[EXECUTABLE]);
}

static status run_graph(cudaGraph_t graph, cudaStream_t stream) {
    EACH_NODE(node, graph->order)
        if (!node->is_disabled) TRY(run_work(&node->work, stream));
    return cudaSuccess;
}

// What the last launch allocated must have been freed, unless the graph frees it itself.
static status prepare_memory_nodes(cudaGraphExec_t executable, cudaStream_t stream) {
    LOCKED;
    REQUIRE(!stream->capture, NotSupported);
    EACH_NODE(node, executable->graph->nodes) {
        if (node->work.type != cudaGraphNodeTypeMemAlloc || !node->work.memory->is_live) continue;
        VALID(executable->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch);
        set_graph_memory_live(node->work.memory, false);
    }
    return cudaSuccess;
}

API cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
    VALID(is_handle(executable, EXECUTABLE));
    return resolve_stream(&stream);
}
ALSO_HIP(GraphUpload);

// Launches of one executable graph run in turn, even in different streams.
static status follow_last_launch(cudaGraphExec_t executable, cudaStream_t stream) {
    LOCKED;
    if (executable->last_stream_id && executable->last_stream_id != stream->handle.id)
        DRIVER(hold_until(stream->queue, executable->end));
    executable->last_stream_id = 0;
    return cudaSuccess;
}

API cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    VALID(is_handle(executable, EXECUTABLE));
    TRY(resolve_stream(&stream));
    if (executable->has_memory_nodes) TRY(prepare_memory_nodes(executable, stream));
    struct work work = {cudaGraphNodeTypeGraph, .child = executable->graph};
    if (stream->capture) return submit(&work, stream);
    TRY(follow_last_launch(executable, stream) ?: submit(&work, stream));
    LOCKED;
    if (!executable->end) DRIVER(create_marker(&executable->end));
    DRIVER(record(stream->queue, executable->end));
    executable->last_stream_id = stream->handle.id;
    return cudaSuccess;
}
ALSO_HIP(GraphLaunch);

// Updates. Nodes are paired by the order in which they were added.

static cudaGraphExecUpdateResultInfo compare_graphs(cudaGraph_t old, cudaGraph_t new);

static cudaGraphExecUpdateResult compare_work(const struct work *old, const struct work *new) {
    if (old->type != new->type) return cudaGraphExecUpdateErrorNodeTypeChanged;
    if (old->type == cudaGraphNodeTypeGraph) return compare_graphs(old->child, new->child).result;
    if (old->type == cudaGraphNodeTypeKernel &&
        old->launch.geometry.is_cooperative != new->launch.geometry.is_cooperative)
        return cudaGraphExecUpdateErrorAttributesChanged;
    if (old->type == cudaGraphNodeTypeMemcpy && old->copy.kind != new->copy.kind &&
        GREATER(old->copy.kind, new->copy.kind) < cudaMemcpyDefault)
        return cudaGraphExecUpdateErrorParametersChanged;
    return cudaGraphExecUpdateSuccess;
}

static cudaGraphExecUpdateResultInfo compare_graphs(cudaGraph_t old, cudaGraph_t new) {
    typedef cudaGraphExecUpdateResultInfo verdict;
    if (old->nodes.count != new->nodes.count) return (verdict){cudaGraphExecUpdateErrorTopologyChanged, NULL, NULL};
    EACH_NODE(node, new->nodes) {
        cudaGraphNode_t pair = old->nodes.items[node->index];
        if (pair->dependencies.count != node->dependencies.count)
            return (verdict){cudaGraphExecUpdateErrorTopologyChanged, node, NULL};
        EACH_NODE(from, node->dependencies)
            if (!has_node(&pair->dependencies, old->nodes.items[from->index]))
                return (verdict){cudaGraphExecUpdateErrorTopologyChanged, node, from};
        cudaGraphExecUpdateResult result = compare_work(&pair->work, &node->work);
        if (result) return (verdict){result, node, NULL};
    }
    return (verdict){cudaGraphExecUpdateSuccess, NULL, NULL};
}

static void update_graph(cudaGraph_t old, cudaGraph_t new);

// A child keeps its nodes, and so their order and the originals that name them.
static void update_node(cudaGraphNode_t node, const struct work *work) {
    if (work->type == cudaGraphNodeTypeGraph) update_graph(node->work.child, work->child);
    else replace_work(node, work);
}

static void update_graph(cudaGraph_t old, cudaGraph_t new) {
    EACH_NODE(node, new->nodes) update_node(old->nodes.items[node->index], &node->work);
    struct CUgraph_st before = {.retained = old->retained};
    old->retained = NULL;
    share_user_objects(old, new);
    release_user_objects(&before);
}

API cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *verdict) {
    VALID(verdict);
    *verdict = (cudaGraphExecUpdateResultInfo){cudaGraphExecUpdateError, NULL, NULL};
    LOCKED;
    VALID(is_handle(executable, EXECUTABLE) && is_handle(graph, GRAPH));
    *verdict = compare_graphs(executable->graph, graph);
    REQUIRE(verdict->result == cudaGraphExecUpdateSuccess, GraphExecUpdateFailure);
    update_graph(executable->graph, graph);
    return cudaSuccess;
}

HIP_API hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t *culprit,
                           hipGraphExecUpdateResult *result) {
    VALID(culprit && result);
    cudaGraphExecUpdateResultInfo verdict;
    status error = cudaGraphExecUpdate((cudaGraphExec_t)executable, (cudaGraph_t)graph, &verdict);
    *culprit = (hipGraphNode_t)verdict.errorNode;
    *result = (int)verdict.result;
    return error;
}

static status find_executable_node(cudaGraphExec_t executable, cudaGraphNode_t *node) {
    VALID(is_handle(executable, EXECUTABLE) && is_handle(*node, NODE));
    VALID(*node = find_clone_of(*node, executable->graph, true));
    return cudaSuccess;
}

static status set_executable_node(cudaGraphExec_t executable, cudaGraphNode_t node, struct work *work) {
    LOCKED;
    TRY(find_executable_node(executable, &node));
    VALID(work->type == node->work.type);
    if (work->type == cudaGraphNodeTypeKernel)
        work->launch.geometry.is_cooperative = node->work.launch.geometry.is_cooperative;
    VALID(compare_work(&node->work, work) == cudaGraphExecUpdateSuccess);
    update_node(node, work);
    return cudaSuccess;
}

// Only kernels, copies and fills can be switched off.

API cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled) {
    LOCKED;
    TRY(find_executable_node(executable, &node));
    VALID(node->work.type <= cudaGraphNodeTypeMemset);
    node->is_disabled = !is_enabled;
    return cudaSuccess;
}
ALSO_HIP(GraphNodeSetEnabled);

API cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned *is_enabled) {
    LOCKED;
    TRY(find_executable_node(executable, &node));
    VALID(is_enabled && node->work.type <= cudaGraphNodeTypeMemset);
    *is_enabled = !node->is_disabled;
    return cudaSuccess;
}
ALSO_HIP(GraphNodeGetEnabled);
