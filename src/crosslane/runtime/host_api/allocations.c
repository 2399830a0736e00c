// The table of the memory that the API has handed out or been told of, by address.
#include "api.h"

static void *allocation_tree;
static struct region lately_freed[64];
static size_t freed_count;

// Regions that overlap are equal, so a search finds the one around a pointer.
static int compare_regions(const void *first, const void *second) {
    const struct region *a = first, *b = second;
    if (a->start < b->start) return (size_t)(b->start - a->start) >= a->size ? -1 : 0;
    return (size_t)(a->start - b->start) >= b->size;
}

static struct allocation *allocation_around(const void *pointer) {
    struct allocation **found = tfind(&(struct region){.start = (char *)pointer, 1}, &allocation_tree, compare_regions);
    return found ? *found : NULL;
}

static struct region region_around(const void *pointer) {
    LOCKED;
    struct allocation *allocation = allocation_around(pointer);
    if (allocation) return allocation->region;
    struct xl_variable variable;
    if (xl_find_variable_around(pointer, &variable))
        return (struct region){variable.address, variable.size, variable.is_managed ? MANAGED : DEVICE, 0, 0};
    return (struct region){.size = SIZE_MAX, .kind = PAGEABLE};
}

static bool was_freed(const void *pointer) {
    LOCKED;
    for (size_t i = 0; i < COUNT(lately_freed); i++)
        if ((uintptr_t)pointer - (uintptr_t)lately_freed[i].start < lately_freed[i].size) return true;
    return false;
}

static bool holds(struct region region, const void *start, size_t size) {
    return size <= region.size - ((uintptr_t)start - (uintptr_t)region.start);
}

// NULL if the region overlaps another.
static struct allocation *add_allocation(struct region region, size_t capacity) {
    LOCKED;
    struct allocation *allocation = zeroed(sizeof *allocation);
    *allocation = (struct allocation){.region = region, .capacity = capacity};
    struct allocation **found = tsearch(allocation, &allocation_tree, compare_regions);
    if (found && *found == allocation) return allocation;
    free(allocation);
    return NULL;
}

static void remove_allocation(struct allocation *allocation) {
    LOCKED;
    if (allocation->region.kind != REGISTERED)
        lately_freed[freed_count++ % COUNT(lately_freed)] = allocation->region;
    else if (driver->unpin)
        driver->unpin(allocation->region.start);
    tdelete(allocation, &allocation_tree, compare_regions);
    free(allocation->hints);
    free(allocation);
}

static status allocate(enum memory_kind kind, size_t size, unsigned flags, struct allocation **allocation) {
    void *start;
    REQUIRE(size <= PTRDIFF_MAX, MemoryAllocation);
    DRIVER(allocate((enum xl_memory)kind, size, &start));
    LOCKED;
    // What is in the way was registered, and then freed by the program without a word.
    struct region region = {start, size, kind, flags, 0};
    for (struct allocation **stale; (stale = tfind(&region, &allocation_tree, compare_regions));)
        remove_allocation(*stale);
    *allocation = add_allocation(region, size);
    REQUIRE(*allocation, MemoryAllocation);
    return cudaSuccess;
}

// No queued work may use the memory any more.
static void release(struct allocation *allocation) {
    struct allocation gone = *allocation;
    remove_allocation(allocation);
    if (gone.region.kind != REGISTERED)
        driver->release((enum xl_memory)gone.region.kind, gone.capacity, gone.region.start);
}

static void release_all_allocations(void) {
    while (allocation_tree) release(*(struct allocation **)allocation_tree);
}
