// Ordered sets of a graph's nodes.
#include "graph.h"

static void append_node(struct node_list *list, cudaGraphNode_t node) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 2;
        list->items = present(realloc(list->items, list->capacity * sizeof node));
    }
    list->items[list->count++] = node;
}

static bool has_node(const struct node_list *list, cudaGraphNode_t node) {
    EACH_NODE(member, *list)
        if (member == node) return true;
    return false;
}

static void remove_node(struct node_list *list, cudaGraphNode_t node) {
    size_t kept = 0;
    EACH_NODE(member, *list)
        if (member != node) list->items[kept++] = member;
    list->count = kept;
}

static void merge_nodes(struct node_list *list, const cudaGraphNode_t *nodes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!has_node(list, nodes[i])) append_node(list, nodes[i]);
}

// Without an array, gives the count. With one, fills the `*count` places that it has, and says how many got a node.
static status give_nodes(const struct node_list *list, cudaGraphNode_t *nodes, size_t *count) {
    VALID(count);
    for (size_t i = 0; nodes && i < *count; i++) nodes[i] = i < list->count ? list->items[i] : NULL;
    *count = nodes ? LESSER(*count, list->count) : list->count;
    return cudaSuccess;
}
