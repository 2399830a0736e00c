// Memory of every kind, and a table of it: a copy must know which is the program's own, and may not span two kinds.
#include <search.h>

#include "gpu_driver.h"

atomic_bool is_any_shifted;

static struct {
    pthread_mutex_t lock;
    void *tree;
} regions = {.lock = PTHREAD_MUTEX_INITIALIZER};

// Regions that overlap are equal.
static int by_place(const void *first, const void *second) {
    const struct region *a = first, *b = second;
    if (a->start < b->start) return (size_t)(b->start - a->start) >= a->size ? -1 : 0;
    return (size_t)(a->start - b->start) >= b->size;
}

static struct region *any_region_within(const void *start, size_t size) {
    struct region **found = tfind(&(struct region){.start = (char *)start, .size = size}, &regions.tree, by_place);
    return found ? *found : NULL;
}

static void remove_region(struct region *region) {
    if (region->kind == REGISTERED) QUIETLY(unpin(region->start));
    tdelete(region, &regions.tree, by_place);
    free(region);
}

static void add_region(struct region region) {
    HOLDING(&regions.lock);
    // What is in the way was pinned, and then freed by the program without a word.
    for (struct region *stale; (stale = any_region_within(region.start, region.size));) remove_region(stale);
    present(tsearch(memcpy(present(malloc(sizeof region)), &region, sizeof region), &regions.tree, by_place));
    if (region.shift) is_any_shifted = true;
}

static void remove_region_at(const void *start, enum kind kind) {
    HOLDING(&regions.lock);
    struct region *region = any_region_within(start, 1);
    if (region && region->start == start && region->kind == kind) remove_region(region);
}

struct region first_piece(const void *from, size_t size) {
    HOLDING(&regions.lock);
    char *start = (char *)from;
    struct region *found;
    while ((found = any_region_within(start, size)) && found->start > start) size = found->start - start;
    if (!found) return (struct region){start, size, UNKNOWN, 0};
    size_t left = found->size - (start - found->start);
    return (struct region){start, size < left ? size : left, found->kind, found->shift};
}

void forget_memory(void) {
    HOLDING(&regions.lock);
    tdestroy(regions.tree, free);
    regions.tree = NULL;
}

enum xl_result allocate(enum xl_memory kind, size_t size, void **memory) {
    enum xl_result result = kind == XL_DEVICE_MEMORY   ? VENDOR(allocate(memory, size))
                            : kind == XL_PINNED_MEMORY ? VENDOR(allocate_pinned(memory, size, PORTABLE_AND_MAPPED))
                                                       : VENDOR(allocate_managed(memory, size, ATTACH_GLOBAL));
    if (!result) add_region((struct region){*memory, size, (enum kind)kind, 0});
    return result == XL_BAD_POINTER ? XL_NO_MEMORY : result;  // the size is all that can be invalid
}

enum xl_result allocate_zeroed(size_t size, size_t zeroed, void **memory) {
    void *start;
    TRY(allocate(XL_DEVICE_MEMORY, size, &start));
    enum xl_result result = zero_now(NULL, start, zeroed);
    if (result)
        release(XL_DEVICE_MEMORY, size, start);
    else
        *memory = start;
    return result;
}

void release(enum xl_memory kind, __attribute__((unused)) size_t size, void *memory) {
    remove_region_at(memory, (enum kind)kind);
    if (kind == XL_PINNED_MEMORY)
        QUIETLY(release_pinned(memory));
    else
        QUIETLY(release(memory));
}

uint64_t free_bytes(void) {
    size_t available = 0;
    QUIETLY(measure_memory(&available, &(size_t){0}));
    return available;
}

static enum xl_result pin_as(enum kind kind, void *memory, size_t size, unsigned flags, void **on_device) {
    struct region first = first_piece(memory, size);
    if (first.kind != UNKNOWN || first.size < size) return XL_ALREADY_PINNED;
    TRY(VENDOR(pin(memory, size, PORTABLE_AND_MAPPED | flags)));
    enum xl_result result = VENDOR(find_on_device(on_device, memory, 0));
    if (result)
        QUIETLY(unpin(memory));
    else
        add_region((struct region){memory, size, kind, (uintptr_t)*on_device - (uintptr_t)memory});
    return result;
}

enum xl_result pin(void *memory, size_t size, bool is_read_only, void **on_device) {
    return pin_as(REGISTERED, memory, size, is_read_only ? PIN_READ_ONLY : 0, on_device);
}

void unpin(void *memory) { remove_region_at(memory, REGISTERED); }

void prefetch(struct xl_queue *queue, const void *memory, size_t size, bool to_host) {
    if (first_piece(memory, size).kind == MANAGED && device.has_concurrent_managed_access)
        QUIETLY(prefetch(memory, size, to_host ? THE_HOST : vendors_device, queue->stream));
}

void advise(const void *memory, size_t size, int advice, bool is_about_host) {
    if (first_piece(memory, size).kind == MANAGED && advice <= vendor.last_advice)
        QUIETLY(advise(memory, size, advice, is_about_host ? THE_HOST : vendors_device));
}

enum xl_result allocate_variables(size_t size, void **memory) { return allocate_zeroed(size, size, memory); }

void release_variables(void *memory) { release(XL_DEVICE_MEMORY, 0, memory); }

enum xl_result write_variable(void *address, const void *bytes, size_t size) {
    return copy_now(NULL, address, bytes, size);
}

// Its pages stay pinned, since other variables may lie in them.
enum xl_result share_variable(void *on_host, size_t size, void **on_device) {
    uintptr_t page = getpagesize();
    char *first = (char *)((uintptr_t)on_host & -page), *end = (char *)(((uintptr_t)on_host + size + page - 1) & -page);
    ptrdiff_t shift = 0;
    for (char *at = first; at < end;) {
        struct region piece = first_piece(at, end - at);
        if (piece.kind == UNKNOWN) {
            enum xl_result result = pin_as(VARIABLE_PAGES, at, piece.size, 0, &(void *){NULL});
            if (result) fputs("crosslane: error: the device cannot map a __managed__ variable\n", stderr);
            TRY(result);
            continue;
        }
        if (at > first && piece.shift != shift) {
            fputs("crosslane: error: the device maps a __managed__ variable in pieces; compile it again\n", stderr);
            return XL_BAD_CODE;
        }
        shift = piece.shift;
        at += piece.size;
    }
    *on_device = (char *)on_host + shift;
    return XL_OK;
}
