// Advice and prefetches for managed memory. They are checked, passed on, and kept page by page for queries.
#include "api.h"

enum { HINT_PAGE = 4096 };

// A location is kept as its distance from cudaInvalidDeviceId, so that zero means none.
struct page_hints {
    uint8_t is_read_mostly, preferred, last_prefetch, is_accessed_by_host, is_accessed_by_device;
};
#define HINT(field) offsetof(struct page_hints, field)

static status check_managed_range(const void *start, size_t size) {
    TRY(ready());
    struct region region = region_around(start);
    VALID(start && size && holds(region, start, size));
    VALID(region.kind == MANAGED || (region.kind == PAGEABLE && driver->device->shares_host_memory));
    return cudaSuccess;
}

// The hints of the pages that a range touches. Memory that the API did not allocate has none.
static struct page_hints *hints_of_range(const void *start, size_t size, size_t *count) {
    struct allocation *allocation = allocation_around(start);
    *count = 0;
    if (!allocation) return NULL;
    if (!allocation->hints)
        allocation->hints = zeroed((allocation->region.size / HINT_PAGE + 1) * sizeof *allocation->hints);
    size_t offset = (const char *)start - allocation->region.start;
    *count = (offset + size - 1) / HINT_PAGE - offset / HINT_PAGE + 1;
    return allocation->hints + offset / HINT_PAGE;
}

static void set_hint(const void *start, size_t size, size_t field, uint8_t value) {
    LOCKED;
    size_t count;
    struct page_hints *pages = hints_of_range(start, size, &count);
    for (size_t i = 0; i < count; i++) ((uint8_t *)&pages[i])[field] = value;
}

// Zero unless every page agrees.
static int common_hint(const void *start, size_t size, size_t field) {
    LOCKED;
    size_t count;
    struct page_hints *pages = hints_of_range(start, size, &count);
    uint8_t first = count ? ((uint8_t *)pages)[field] : 0;
    for (size_t i = 1; i < count; i++)
        if (((uint8_t *)&pages[i])[field] != first) return 0;
    return first;
}

static status check_processor(int device) { return device == cudaCpuDeviceId ? cudaSuccess : check_ordinal(device); }

static int processor_at(cudaMemLocation location) {
    if (location.type == cudaMemLocationTypeDevice) return location.id < 0 ? cudaInvalidDeviceId : location.id;
    bool is_host = location.type >= cudaMemLocationTypeHost && location.type <= cudaMemLocationTypeHostNumaCurrent;
    return is_host ? cudaCpuDeviceId : cudaInvalidDeviceId;
}

API cudaMemAdvise(const void *start, size_t size, cudaMemoryAdvise advice, int device) {
    TRY(check_managed_range(start, size));
    switch (advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly:
        set_hint(start, size, HINT(is_read_mostly), advice == cudaMemAdviseSetReadMostly);
        break;
    case cudaMemAdviseSetPreferredLocation:
        TRY(check_processor(device));
        set_hint(start, size, HINT(preferred), device - cudaInvalidDeviceId);
        break;
    case cudaMemAdviseUnsetPreferredLocation: set_hint(start, size, HINT(preferred), 0); break;
    case cudaMemAdviseSetAccessedBy:
    case cudaMemAdviseUnsetAccessedBy:
        TRY(check_processor(device));
        set_hint(start, size, device == cudaCpuDeviceId ? HINT(is_accessed_by_host) : HINT(is_accessed_by_device),
                 advice == cudaMemAdviseSetAccessedBy);
        break;
    default: VALID(advice == cudaMemAdviseSetCoarseGrain || advice == cudaMemAdviseUnsetCoarseGrain);
    }
    if (driver->advise) driver->advise(start, size, advice, device == cudaCpuDeviceId);
    return cudaSuccess;
}
ALSO_HIP(MemAdvise);

API cudaMemAdvise_v2(const void *start, size_t size, cudaMemoryAdvise advice, cudaMemLocation location) {
    return cudaMemAdvise(start, size, advice, processor_at(location));
}
ALSO_HIP(MemAdvise_v2);

API cudaMemPrefetchAsync(const void *start, size_t size, int device, cudaStream_t stream) {
    TRY(check_managed_range(start, size) ?: check_processor(device) ?: resolve_stream(&stream));
    set_hint(start, size, HINT(last_prefetch), device - cudaInvalidDeviceId);
    if (!driver->prefetch || stream->capture) return cudaSuccess;
    TRY(before_queueing(stream));
    driver->prefetch(stream->queue, start, size, device == cudaCpuDeviceId);
    after_queueing(stream);
    return cudaSuccess;
}
ALSO_HIP(MemPrefetchAsync);

API cudaMemPrefetchAsync_v2(const void *start, size_t size, cudaMemLocation location, unsigned flags,
                            cudaStream_t stream) {
    VALID(!flags);
    return cudaMemPrefetchAsync(start, size, processor_at(location), stream);
}
ALSO_HIP(MemPrefetchAsync_v2);

API cudaMemRangeGetAttribute(void *answer, size_t answer_size, cudaMemRangeAttribute attribute, const void *start,
                             size_t size) {
    TRY(check_managed_range(start, size));
    int *values = answer;
    size_t count = answer_size / sizeof *values, filled = 0;
    VALID(answer && count && answer_size % sizeof *values == 0 && region_around(start).kind == MANAGED);
    VALID(count == 1 || attribute == cudaMemRangeAttributeAccessedBy);
    switch (attribute) {
    case cudaMemRangeAttributeReadMostly: *values = common_hint(start, size, HINT(is_read_mostly)); break;
    case cudaMemRangeAttributePreferredLocation:
        *values = cudaInvalidDeviceId + common_hint(start, size, HINT(preferred));
        break;
    case cudaMemRangeAttributeLastPrefetchLocation:
        *values = cudaInvalidDeviceId + common_hint(start, size, HINT(last_prefetch));
        break;
    case cudaMemRangeAttributeAccessedBy:
        if (common_hint(start, size, HINT(is_accessed_by_device))) values[filled++] = 0;
        if (filled < count && common_hint(start, size, HINT(is_accessed_by_host))) values[filled++] = cudaCpuDeviceId;
        while (filled < count) values[filled++] = cudaInvalidDeviceId;
        break;
    default: return noted(cudaErrorInvalidValue);
    }
    return cudaSuccess;
}
ALSO_HIP(MemRangeGetAttribute);

API cudaMemRangeGetAttributes(void **answers, size_t *sizes, cudaMemRangeAttribute *attributes, size_t count,
                              const void *start, size_t size) {
    VALID(answers && sizes && attributes && count);
    for (size_t i = 0; i < count; i++) TRY(cudaMemRangeGetAttribute(answers[i], sizes[i], attributes[i], start, size));
    return cudaSuccess;
}
ALSO_HIP(MemRangeGetAttributes);

API cudaStreamAttachMemAsync(cudaStream_t stream, void *start, size_t size, unsigned flags) {
    TRY(resolve_stream(&stream));
    struct region region = region_around(start);
    if (region.kind == MANAGED) VALID(!size || (start == region.start && size == region.size));
    else TRY(check_managed_range(start, size));
    VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
          (flags == cudaMemAttachSingle && stream != legacy_stream));
    return cudaSuccess;
}
ALSO_HIP(StreamAttachMemAsync);
