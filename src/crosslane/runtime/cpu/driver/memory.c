// Device memory, which is the host's.
#include <search.h>

#include "cpu_driver.h"

enum {
    // Kernels that stray a little past an allocation get away with it on a GPU. Unused, the margin costs no memory.
    MARGIN = 64 << 10,
    HUGE_PAGE = 2 << 20,
    // Arrays that all start at one offset within a page would fight over the same sets of the cache.
    STAGGER = 256 * 5,
    STAGGERS = 16,
    KEPT_BLOCKS = 16,
    MOST_KEPT_BYTES = 256 << 20,
};

// Mapping and first touching pages is slow, and programs often allocate what they have just freed.
static struct {
    pthread_mutex_t lock;
    struct block { char *start; size_t size; } blocks[KEPT_BLOCKS];
    size_t bytes, oldest;
    void *in_use;  // a search tree of blocks
} kept = {.lock = PTHREAD_MUTEX_INITIALIZER};

static size_t mapped_size(size_t size) {
    size_t unit = size < HUGE_PAGE ? MARGIN : HUGE_PAGE;
    return (size + 3 * MARGIN + unit - 1) / unit * unit;
}

static int by_place(const void *first, const void *second) {
    const struct block *a = first, *b = second;
    return (a->start >= b->start + b->size) - (b->start >= a->start + a->size);
}

bool is_allocated(const void *pointer) {
    pthread_mutex_lock(&kept.lock);
    bool found = tfind(&(struct block){(char *)pointer, 1}, &kept.in_use, by_place);
    pthread_mutex_unlock(&kept.lock);
    return found;
}

static char *take_kept(size_t size) {
    char *start = NULL;
    pthread_mutex_lock(&kept.lock);
    for (struct block *block = kept.blocks; block < kept.blocks + KEPT_BLOCKS && !start; block++)
        if (block->size == size) start = block->start, kept.bytes -= size, *block = (struct block){0};
    pthread_mutex_unlock(&kept.lock);
    return start;
}

static void drop_oldest(void) {
    struct block *block = &kept.blocks[kept.oldest++ % KEPT_BLOCKS];
    if (block->size) munmap(block->start, block->size);
    kept.bytes -= block->size;
    *block = (struct block){0};
}

static char *map_aligned(size_t size) {
    size_t alignment = size < HUGE_PAGE ? MARGIN : HUGE_PAGE;
    char *whole = mmap(NULL, size + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (whole == MAP_FAILED) return NULL;
    // Cutting it from the top leaves no gap to the mapping above, so the system merges them and counts them as one.
    size_t above = (uintptr_t)whole % alignment, below = alignment - above;
    munmap(whole, below);
    if (above) munmap(whole + below + size, above);
    if (size >= HUGE_PAGE) madvise(whole + below, size, MADV_HUGEPAGE);
    return whole + below;
}

enum xl_result allocate(enum xl_memory kind, size_t size, void **memory) {
    static _Atomic size_t count;
    (void)kind;
    if (size > device.memory_bytes) return XL_NO_MEMORY;
    char *start = take_kept(mapped_size(size));
    if (!start && !(start = map_aligned(mapped_size(size)))) return XL_NO_MEMORY;
    struct block *block = malloc(sizeof *block);
    if (!block) abort();
    *block = (struct block){start, mapped_size(size)};
    pthread_mutex_lock(&kept.lock);
    if (!tsearch(block, &kept.in_use, by_place)) abort();
    pthread_mutex_unlock(&kept.lock);
    *memory = start + MARGIN + count++ % STAGGERS * STAGGER;
    return XL_OK;
}

void release(enum xl_memory kind, size_t size, void *memory) {
    (void)kind, (void)size;
    pthread_mutex_lock(&kept.lock);
    struct block *block = *(struct block **)tfind(&(struct block){memory, 1}, &kept.in_use, by_place), freed = *block;
    tdelete(block, &kept.in_use, by_place);
    free(block);
    if (freed.size > MOST_KEPT_BYTES) {
        pthread_mutex_unlock(&kept.lock);
        munmap(freed.start, freed.size);
        return;
    }
    do drop_oldest();
    while (kept.bytes + freed.size > MOST_KEPT_BYTES);
    kept.blocks[(kept.oldest - 1) % KEPT_BLOCKS] = freed;
    kept.bytes += freed.size;
    pthread_mutex_unlock(&kept.lock);
}
