// User objects: counted references to something of the program's, which graphs can hold.
#include "graph.h"

struct CUuserObject_st {
    struct handle handle;
    void *object;
    cudaHostFn_t destroy;
    uint64_t references;
};

// The references that one graph holds to one object.
struct retention {
    cudaUserObject_t object;
    uint64_t count;
    struct retention *next;
};

static bool is_reference_count(unsigned count) { return count > 0 && count <= INT_MAX; }

static void release_references(cudaUserObject_t object, uint64_t count) {
    if (!count || !is_handle(object, USER_OBJECT) || (object->references -= LESSER(count, object->references))) return;
    wait_for_device();  // a graph that held it may still be running
    object->destroy(object->object);
    delete_handle(object);
}

static struct retention *retention_of(cudaGraph_t graph, cudaUserObject_t object) {
    for (struct retention *known = graph->retained; known; known = known->next)
        if (known->object == object) return known;
    struct retention *added = zeroed(sizeof *added);
    *added = (struct retention){object, 0, graph->retained};
    return graph->retained = added;
}

static void share_user_objects(cudaGraph_t to, cudaGraph_t from) {
    for (struct retention *held = from->retained; held; held = held->next) {
        if (!held->count || !is_handle(held->object, USER_OBJECT)) continue;
        retention_of(to, held->object)->count += held->count;
        held->object->references += held->count;
    }
}

static void release_user_objects(cudaGraph_t graph) {
    for (struct retention *held; (held = graph->retained); free(held)) {
        graph->retained = held->next;
        release_references(held->object, held->count);
    }
}

API cudaUserObjectCreate(cudaUserObject_t *created, void *object, cudaHostFn_t destroy, unsigned references,
                         unsigned flags) {
    VALID(created && destroy && is_reference_count(references) && flags == cudaUserObjectNoDestructorSync);
    TRY(ready());
    LOCKED;
    cudaUserObject_t counted = *created = new_handle(USER_OBJECT, sizeof *counted);
    *counted = (struct CUuserObject_st){counted->handle, object, destroy, references};
    return cudaSuccess;
}
ALSO_HIP(UserObjectCreate);

API cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
    LOCKED;
    VALID(is_handle(object, USER_OBJECT) && is_reference_count(count));
    object->references += count;
    return cudaSuccess;
}
ALSO_HIP(UserObjectRetain);

API cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
    LOCKED;
    VALID(is_handle(object, USER_OBJECT) && is_reference_count(count));
    release_references(object, count);
    return cudaSuccess;
}
ALSO_HIP(UserObjectRelease);

API cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count, unsigned flags) {
    LOCKED;
    VALID(is_handle(graph, GRAPH) && is_handle(object, USER_OBJECT) && is_reference_count(count));
    VALID(flags <= cudaGraphUserObjectMove);
    retention_of(graph, object)->count += count;
    if (flags != cudaGraphUserObjectMove) object->references += count;
    return cudaSuccess;
}
ALSO_HIP(GraphRetainUserObject);

API cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
    LOCKED;
    VALID(is_handle(graph, GRAPH) && is_handle(object, USER_OBJECT) && is_reference_count(count));
    struct retention *held = retention_of(graph, object);
    count = LESSER(count, held->count);
    held->count -= count;
    release_references(object, count);
    return cudaSuccess;
}
ALSO_HIP(GraphReleaseUserObject);
