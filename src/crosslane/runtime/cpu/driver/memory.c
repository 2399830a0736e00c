// Device memory, which is the host's, and copies that use every core.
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
    PIECE = 256 << 10,
};

// Mapping and first touching pages is slow, and programs often allocate what they have just freed.
static struct {
    pthread_mutex_t lock;
    struct block { char *start; size_t size; } blocks[KEPT_BLOCKS];
    size_t bytes, oldest;
} kept = {.lock = PTHREAD_MUTEX_INITIALIZER};

static size_t mapped_size(size_t size) {
    size_t unit = size < HUGE_PAGE ? MARGIN : HUGE_PAGE;
    return (size + 3 * MARGIN + unit - 1) / unit * unit;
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
    *memory = start + MARGIN + count++ % STAGGERS * STAGGER;
    return XL_OK;
}

void release(enum xl_memory kind, size_t size, void *memory) {
    (void)kind;
    struct block freed = {(char *)memory - (uintptr_t)memory % MARGIN - MARGIN, mapped_size(size)};
    if (freed.size > MOST_KEPT_BYTES) {
        munmap(freed.start, freed.size);
        return;
    }
    pthread_mutex_lock(&kept.lock);
    do drop_oldest();
    while (kept.bytes + freed.size > MOST_KEPT_BYTES);
    kept.blocks[(kept.oldest - 1) % KEPT_BLOCKS] = freed;
    kept.bytes += freed.size;
    pthread_mutex_unlock(&kept.lock);
}

struct transfer {
    char *to;
    const char *from;  // NULL for a fill
    uint32_t pattern;
    struct xl_rows rows;
};

static void fill_bytes(char *to, uint32_t pattern, size_t size) {
    if (pattern == (pattern & 255) * 0x01010101u) {
        memset(to, pattern & 255, size);
        return;
    }
    for (size_t at = 0; at + 4 <= size; at += 4) memcpy(to + at, &pattern, 4);
    memcpy(to + size / 4 * 4, &pattern, size % 4);
}

// A kernel whose blocks are pieces of the rows, laid end to end.
static void transfer_pieces(const void *arguments, const struct xl_context *context, void *scratch, uint64_t first,
                            uint64_t end) {
    (void)context, (void)scratch;
    const struct transfer *work = arguments;
    size_t width = work->rows.width, all = width * work->rows.height, stop = end * PIECE < all ? end * PIECE : all;
    for (size_t at = first * PIECE, size; at < stop; at += size) {
        size_t row = at / width, column = at % width;
        size = width - column < stop - at ? width - column : stop - at;
        char *to = work->to + row * work->rows.to_pitch + column;
        if (work->from)
            memmove(to, work->from + row * work->rows.from_pitch + column, size);
        else
            fill_bytes(to, work->pattern, size);
    }
}

// As a launch, it also turns a fault into a status.
static enum xl_result transfer(const struct transfer *work) {
    size_t bytes = work->rows.width * work->rows.height, pieces = (bytes + PIECE - 1) / PIECE;
    size_t distance = work->to > work->from ? work->to - work->from : work->from - work->to;
    bool overlaps = work->from && distance < bytes;
    struct xl_launch launch = {
        .context.grid = {pieces, 1, 1}, .entry = transfer_pieces, .threads = overlaps ? 1 : device.processors};
    return !pieces || xl_launch(&launch, work) == XL_DONE ? XL_OK : XL_BAD_POINTER;
}

enum xl_result copy(struct xl_queue *queue, void *to, const void *from, const struct xl_rows *rows) {
    (void)queue;
    return from ? transfer(&(struct transfer){.to = to, .from = from, .rows = *rows}) : XL_BAD_POINTER;
}

enum xl_result fill(struct xl_queue *queue, void *to, uint32_t value, size_t value_size, const struct xl_rows *rows) {
    (void)queue;
    uint32_t pattern = value_size == 1 ? (value & 0xff) * 0x01010101u
                       : value_size == 2 ? (value & 0xffff) * 0x00010001u : value;
    return transfer(&(struct transfer){.to = to, .pattern = pattern, .rows = *rows});
}
