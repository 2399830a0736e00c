// The structure of graphs: their nodes and edges, cloning and destruction.
#include "graph.h"

static status check_graph(cudaGraph_t graph) { return is_handle(graph, GRAPH) ? cudaSuccess : cudaErrorInvalidValue; }

static status check_node(cudaGraphNode_t node) { return is_handle(node, NODE) ? cudaSuccess : cudaErrorInvalidValue; }

static bool is_node_of(cudaGraphNode_t node, cudaGraph_t graph) {
    return is_handle(node, NODE) && node->graph == graph;
}

static status check_dependencies(cudaGraph_t graph, const cudaGraphNode_t *nodes, size_t count) {
    TRY(check_graph(graph));
    VALID((nodes || !count) && count <= graph->nodes.count);
    for (size_t i = 0; i < count; i++) {
        VALID(is_node_of(nodes[i], graph));
        VALID(!has_node(&(struct node_list){(cudaGraphNode_t *)nodes, i, i}, nodes[i]));
    }
    return cudaSuccess;
}

static bool is_memory_work(const struct work *work) {
    return work->type == cudaGraphNodeTypeMemAlloc || work->type == cudaGraphNodeTypeMemFree;
}

static bool has_memory_nodes(cudaGraph_t graph) {
    EACH_NODE(node, graph->nodes)
        if (is_memory_work(&node->work)) return true;
    return false;
}

// One block holds the packed arguments, and after them a pointer to each.
static void keep_arguments(struct kernel_launch *launch) {
    const struct xl_kernel *kernel = launch->kernel;
    size_t packed_size = ROUND_UP(kernel->packed_size, ARGUMENT_ALIGNMENT);
    size_t size = packed_size + ROUND_UP((kernel->parameter_count + 1) * sizeof(void *), ARGUMENT_ALIGNMENT);
    char *packed = present(aligned_alloc(ARGUMENT_ALIGNMENT, size));
    pack_arguments(launch, packed);
    launch->arguments = (void **)(packed + packed_size);
    for (uint32_t i = 0; i < kernel->parameter_count; i++) launch->arguments[i] = packed + kernel->parameters[i].offset;
}

static struct work copy_of_work(const struct work *work) {
    struct work copy = *work;
    if (work->type == cudaGraphNodeTypeKernel) keep_arguments(&copy.launch);
    if (work->type == cudaGraphNodeTypeGraph) copy.child = clone_graph(work->child, true);
    if (is_memory_work(work)) work->memory->node_references++;
    return copy;
}

static void drop_work(struct work *work) {
    if (work->type == cudaGraphNodeTypeKernel) free(work->launch.packed);
    if (work->type == cudaGraphNodeTypeGraph) destroy_graph(work->child);
    if (is_memory_work(work)) drop_graph_memory(work->memory);
}

static void replace_work(cudaGraphNode_t node, const struct work *work) {
    struct work old = node->work;
    node->work = copy_of_work(work);
    drop_work(&old);
}

static cudaGraphNode_t create_node(cudaGraph_t graph, const struct work *work) {
    struct work copy = copy_of_work(work);  // first, as it may clone this very graph
    cudaGraphNode_t node = new_handle(NODE, sizeof *node);
    node->graph = graph;
    node->index = graph->nodes.count;
    node->work = copy;
    append_node(&graph->nodes, node);
    return node;
}

static void connect_nodes(cudaGraphNode_t from, cudaGraphNode_t to) {
    append_node(&from->dependents, to);
    append_node(&to->dependencies, from);
}

static status add_node(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
                       const struct work *work) {
    LOCKED;
    VALID(node);
    TRY(check_dependencies(graph, after, count));
    REQUIRE(!graph->is_embedded || !is_memory_work(work), NotSupported);
    cudaGraphNode_t added = create_node(graph, work);
    for (size_t i = 0; i < count; i++) connect_nodes(after[i], added);
    *node = added;  // last, as `after` may point here
    return cudaSuccess;
}

static void delete_node(cudaGraphNode_t node) {
    drop_work(&node->work);
    free(node->dependencies.items);
    free(node->dependents.items);
    delete_handle(node);
}

static cudaGraph_t clone_graph(cudaGraph_t graph, bool is_embedded) {
    cudaGraph_t clone = new_handle(GRAPH, sizeof *clone);
    clone->is_embedded = is_embedded;
    EACH_NODE(node, graph->nodes) {
        cudaGraphNode_t copy = create_node(clone, &node->work);
        copy->original_id = node->handle.id;
        copy->hints = node->hints;
        copy->is_disabled = node->is_disabled;
    }
    EACH_NODE(to, graph->nodes)
        EACH_NODE(from, to->dependencies) connect_nodes(clone->nodes.items[from->index], clone->nodes.items[to->index]);
    share_user_objects(clone, graph);
    return clone;
}

static cudaGraphNode_t find_clone_of(cudaGraphNode_t original, cudaGraph_t clone, bool in_children_too) {
    uint64_t id = original->handle.id;
    if (original->index < clone->nodes.count && clone->nodes.items[original->index]->original_id == id)
        return clone->nodes.items[original->index];
    EACH_NODE(node, clone->nodes) {
        if (node->original_id == id) return node;
        bool descends = in_children_too && node->work.type == cudaGraphNodeTypeGraph;
        cudaGraphNode_t nested = descends ? find_clone_of(original, node->work.child, true) : NULL;
        if (nested) return nested;
    }
    return NULL;
}

static void destroy_graph(cudaGraph_t graph) {
    abandon_captures_into(graph);
    EACH_NODE(node, graph->nodes) delete_node(node);
    release_user_objects(graph);
    free(graph->nodes.items);
    free(graph->order.items);
    delete_handle(graph);
}

static void destroy_graphs(void) {
    destroy_executables();
    while (handles[GRAPH]) {
        cudaGraph_t graph = (cudaGraph_t)handles[GRAPH];
        while (graph->is_embedded) graph = (cudaGraph_t)graph->handle.next;
        destroy_graph(graph);
    }
}

API cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    VALID(graph && !flags);
    TRY(ready());
    *graph = new_handle(GRAPH, sizeof **graph);
    return cudaSuccess;
}
ALSO_HIP(GraphCreate);

API cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    LOCKED;
    VALID(clone && is_handle(graph, GRAPH));
    REQUIRE(!has_memory_nodes(graph), NotSupported);
    *clone = clone_graph(graph, false);
    return cudaSuccess;
}
ALSO_HIP(GraphClone);

API cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t original, cudaGraph_t clone) {
    LOCKED;
    TRY(check_node(original) ?: check_graph(clone));
    cudaGraphNode_t node = find_clone_of(original, clone, false);
    VALID(found && node);
    *found = node;
    return cudaSuccess;
}
ALSO_HIP(GraphNodeFindInClone);

API cudaGraphDestroy(cudaGraph_t graph) {
    LOCKED;
    VALID(is_handle(graph, GRAPH) && !graph->is_embedded);
    REQUIRE(!is_being_captured(graph), IllegalState);
    destroy_graph(graph);
    return cudaSuccess;
}
ALSO_HIP(GraphDestroy);

API cudaGraphDestroyNode(cudaGraphNode_t node) {
    LOCKED;
    TRY(check_node(node));
    cudaGraph_t graph = node->graph;
    REQUIRE(!has_memory_nodes(graph), NotSupported);
    REQUIRE(!is_being_captured(graph), IllegalState);
    EACH_NODE(from, node->dependencies) remove_node(&from->dependents, node);
    EACH_NODE(to, node->dependents) remove_node(&to->dependencies, node);
    remove_node(&graph->nodes, node);
    for (size_t i = node->index; i < graph->nodes.count; i++) graph->nodes.items[i]->index = i;
    delete_node(node);
    return cudaSuccess;
}
ALSO_HIP(GraphDestroyNode);

static status check_edges(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count) {
    TRY(check_graph(graph));
    VALID((from && to) || !count);
    for (size_t i = 0; i < count; i++)
        VALID(is_node_of(from[i], graph) && is_node_of(to[i], graph) && from[i] != to[i]);
    return cudaSuccess;
}

API cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count) {
    LOCKED;
    TRY(check_edges(graph, from, to, count));
    for (size_t i = 0; i < count; i++) {
        VALID(!has_node(&to[i]->dependencies, from[i]));
        connect_nodes(from[i], to[i]);
    }
    return cudaSuccess;
}
ALSO_HIP(GraphAddDependencies);

API cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                size_t count) {
    LOCKED;
    TRY(check_edges(graph, from, to, count));
    REQUIRE(!count || !has_memory_nodes(graph), NotSupported);
    for (size_t i = 0; i < count; i++) {
        VALID(has_node(&to[i]->dependencies, from[i]));
        remove_node(&to[i]->dependencies, from[i]);
        remove_node(&from[i]->dependents, to[i]);
    }
    return cudaSuccess;
}
ALSO_HIP(GraphRemoveDependencies);

API cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    LOCKED;
    TRY(check_graph(graph));
    return give_nodes(&graph->nodes, nodes, count);
}
ALSO_HIP(GraphGetNodes);

API cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    LOCKED;
    TRY(check_graph(graph));
    struct node_list roots = {0};
    EACH_NODE(node, graph->nodes)
        if (!node->dependencies.count) append_node(&roots, node);
    status result = give_nodes(&roots, nodes, count);
    free(roots.items);
    return result;
}
ALSO_HIP(GraphGetRootNodes);

API cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count) {
    LOCKED;
    VALID(is_handle(graph, GRAPH) && count && !from == !to);
    struct node_list starts = {0}, ends = {0};
    EACH_NODE(end, graph->nodes)
        EACH_NODE(start, end->dependencies) append_node(&starts, start), append_node(&ends, end);
    give_nodes(&starts, from, &(size_t){from ? *count : 0});
    give_nodes(&ends, to, count);
    free(starts.items);
    free(ends.items);
    return cudaSuccess;
}
ALSO_HIP(GraphGetEdges);

API cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
    LOCKED;
    TRY(check_node(node));
    return give_nodes(&node->dependencies, nodes, count);
}
ALSO_HIP(GraphNodeGetDependencies);

API cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
    LOCKED;
    TRY(check_node(node));
    return give_nodes(&node->dependents, nodes, count);
}
ALSO_HIP(GraphNodeGetDependentNodes);

API cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type) {
    VALID(type && is_handle(node, NODE));
    *type = node->work.type;
    return cudaSuccess;
}
ALSO_HIP(GraphNodeGetType);
