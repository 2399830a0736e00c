// What the files of graphs share. Everything here needs the lock, except running a graph.
#pragma once
#include "api.h"

struct CUgraphNode_st {
    struct handle handle;
    cudaGraph_t graph;
    size_t index;          // among its graph's nodes
    uint64_t original_id;  // of the node that it was cloned from
    struct work work;      // whose arguments and child graph it owns
    struct node_list dependencies, dependents;
    struct hints hints;
    bool is_disabled;
};

struct CUgraph_st {
    struct handle handle;
    struct node_list nodes;
    struct node_list order;  // in which they run, once it is part of an executable graph
    struct retention *retained;
    bool is_embedded;  // in a node or an executable graph, which destroys it
};

#define EACH_NODE(name, list)                                                                                          \
    for (cudaGraphNode_t *each = (list).items, name; each != (list).items + (list).count && (name = *each); each++)

// node_lists.c
static void append_node(struct node_list *, cudaGraphNode_t);
static bool has_node(const struct node_list *, cudaGraphNode_t);
static void remove_node(struct node_list *, cudaGraphNode_t);
static void merge_nodes(struct node_list *, const cudaGraphNode_t *, size_t count);
static status give_nodes(const struct node_list *, cudaGraphNode_t *, size_t *count);

// graphs.c
static status check_dependencies(cudaGraph_t, const cudaGraphNode_t *, size_t count);
static status add_node(cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *after, size_t count, const struct work *);
static void replace_work(cudaGraphNode_t, const struct work *);
static cudaGraph_t clone_graph(cudaGraph_t, bool is_embedded);
static cudaGraphNode_t find_clone_of(cudaGraphNode_t original, cudaGraph_t clone, bool in_children_too);
static bool is_memory_work(const struct work *);
static bool has_memory_nodes(cudaGraph_t);
static void destroy_graph(cudaGraph_t);

// graph_executables.c
static status set_executable_node(cudaGraphExec_t, cudaGraphNode_t original, struct work *);
static void destroy_executables(void);

// graph_memory.c
static status add_allocation_node(cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *after, size_t count,
                                  size_t size);
static cudaGraphNode_t last_node_for(const struct allocation *, cudaGraph_t);
static status describe_free(struct work *, cudaGraph_t, void *pointer);
static void drop_graph_memory(struct allocation *);

// graph_objects.c
static void share_user_objects(cudaGraph_t to, cudaGraph_t from);
static void release_user_objects(cudaGraph_t);

// capture.c
static bool is_being_captured(cudaGraph_t);
static void abandon_captures_into(cudaGraph_t);
