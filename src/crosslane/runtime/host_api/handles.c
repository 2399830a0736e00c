// The objects that a program holds handles to. Knowing them all turns a stale handle into an error code.
#include "api.h"

static void *handle_tree;
static uint64_t last_handle_id;

static void *present(void *memory) {
    if (memory) return memory;
    fputs("crosslane: the host is out of memory\n", stderr);
    abort();
}

static void *zeroed(size_t size) { return present(calloc(1, size ?: 1)); }

static int compare_handles(const void *a, const void *b) { return (a > b) - (a < b); }

static void *new_handle(enum handle_kind kind, size_t size) {
    LOCKED;
    struct handle *handle = zeroed(size);
    *handle = (struct handle){kind, ++last_handle_id, NULL, handles[kind]};
    if (handle->next) handle->next->previous = handle;
    handles[kind] = handle;
    present(tsearch(handle, &handle_tree, compare_handles));
    return handle;
}

static void delete_handle(void *object) {
    LOCKED;
    struct handle *handle = object;
    *(handle->previous ? &handle->previous->next : &handles[handle->kind]) = handle->next;
    if (handle->next) handle->next->previous = handle->previous;
    tdelete(handle, &handle_tree, compare_handles);
    free(handle);
}

static bool is_handle(const void *object, enum handle_kind kind) {
    LOCKED;
    return tfind(object, &handle_tree, compare_handles) && ((const struct handle *)object)->kind == kind;
}
