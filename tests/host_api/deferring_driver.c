// A driver over the cpu's that runs work as late as it may, so that a wait which the host API omits shows.
// It is compiled in place of connection.c, which it includes under another name.
#include "program.h"
#define xl_connect connect_eagerly
#include "connection.c"
#undef xl_connect

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const struct xl_driver *eager;
static pthread_mutex_t deferring_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static void unlock_deferring(int *unused) { (void)unused, pthread_mutex_unlock(&deferring_lock); }
#define EXCLUSIVE __attribute__((cleanup(unlock_deferring), unused)) int held = pthread_mutex_lock(&deferring_lock)

// Queues and markers are never freed, since deferred steps refer to them.
struct xl_queue {
    struct step *first, *last;
    size_t added, done;
    struct xl_queue *next;
};

struct point {
    struct xl_queue *queue;
    size_t steps;
};

struct xl_marker {
    struct xl_marker *clock;
    struct point point;
};

struct step {
    _Alignas(128) char arguments[256];
    enum { STEP_LAUNCH, STEP_COPY, STEP_FILL, STEP_CALL, STEP_RECORD, STEP_HOLD } kind;
    struct xl_kernel *kernel;
    struct xl_geometry geometry;
    void *to;
    const void *from;
    struct xl_rows rows;
    uint32_t value, value_size;
    void (*function)(void *);
    struct point point;
    struct step *next;
};

static struct xl_queue *all_queues;
static struct { char *start; size_t size; } known_blocks[256];

static void run_up_to(struct point point) {
    for (struct xl_queue *queue = point.queue; queue->done < point.steps; queue->done++) {
        struct step *step = queue->first;
        enum xl_result result = XL_OK;
        switch (step->kind) {
        case STEP_LAUNCH: result = eager->launch(NULL, step->kernel, &step->geometry, step->arguments); break;
        case STEP_COPY: result = eager->copy(NULL, step->to, step->from, &step->rows); break;
        case STEP_FILL: result = eager->fill(NULL, step->to, step->value, step->value_size, &step->rows); break;
        case STEP_CALL: result = eager->call(NULL, step->function, step->to); break;
        case STEP_RECORD: result = eager->record(NULL, step->to); break;
        case STEP_HOLD: run_up_to(step->point);
        }
        if (result) abort();
        queue->first = step->next;
        free(step);
    }
}

static struct point end_of(struct xl_queue *queue) { return (struct point){queue, queue->added}; }

static enum xl_result defer(struct xl_queue *queue, struct step step) {
    EXCLUSIVE;
    struct step *kept = aligned_alloc(128, sizeof *kept);
    *kept = step;
    *(queue->first ? &queue->last->next : &queue->first) = kept;
    queue->last = kept;
    queue->added++;
    return XL_OK;
}

static enum xl_result reach(struct point point, bool block) {
    EXCLUSIVE;
    if (!block && point.queue->done < point.steps) return XL_NOT_READY;
    run_up_to(point);
    return eager->wait(NULL, true);
}

static enum xl_result late_wait(struct xl_queue *queue, bool block) {
    EXCLUSIVE;
    if (queue) return reach(end_of(queue), block);
    for (queue = all_queues; queue; queue = queue->next) run_up_to(end_of(queue));
    return eager->wait(NULL, true);
}

static enum xl_result late_allocate(enum xl_memory kind, size_t size, void **memory) {
    EXCLUSIVE;
    enum xl_result result = eager->allocate(kind, size, memory);
    size_t slot = 0;
    while (known_blocks[slot].start) slot++;
    if (!result) known_blocks[slot].start = *memory, known_blocks[slot].size = size;
    return result;
}

static int block_around(const void *pointer) {
    for (int slot = 0; slot < 256; slot++)
        if ((uintptr_t)pointer - (uintptr_t)known_blocks[slot].start < known_blocks[slot].size) return slot;
    return -1;
}

static void late_release(enum xl_memory kind, size_t size, void *memory) {
    EXCLUSIVE;
    memset(&known_blocks[block_around(memory)], 0, sizeof *known_blocks);
    memset(memory, 0xdd, size);
    eager->release(kind, size, memory);
}

static enum xl_result late_launch(struct xl_queue *queue, struct xl_kernel *kernel, const struct xl_geometry *geometry,
                                  const void *arguments) {
    struct step step = {.kind = STEP_LAUNCH, .kernel = kernel, .geometry = *geometry};
    memcpy(step.arguments, arguments, kernel->packed_size);
    return defer(queue, step);
}

static enum xl_result late_copy(struct xl_queue *queue, void *to, const void *from, const struct xl_rows *rows) {
    EXCLUSIVE;
    if (block_around(to) >= 0 && block_around(from) >= 0)
        return defer(queue, (struct step){.kind = STEP_COPY, .to = to, .from = from, .rows = *rows});
    run_up_to(end_of(queue));
    return eager->copy(NULL, to, from, rows);
}

static enum xl_result late_fill(struct xl_queue *queue, void *to, uint32_t value, size_t size,
                                const struct xl_rows *rows) {
    return defer(queue, (struct step){.kind = STEP_FILL, .to = to, .value = value, .value_size = size, .rows = *rows});
}

static enum xl_result late_call(struct xl_queue *queue, void (*function)(void *), void *argument) {
    return defer(queue, (struct step){.kind = STEP_CALL, .function = function, .to = argument});
}

static enum xl_result late_create_queue(struct xl_queue **queue) {
    EXCLUSIVE;
    *queue = calloc(1, sizeof **queue);
    (*queue)->next = all_queues;
    all_queues = *queue;
    return XL_OK;
}

static enum xl_result late_create_marker(struct xl_marker **marker) {
    *marker = calloc(1, sizeof **marker);
    return eager->create_marker(&(*marker)->clock);
}

static void keep_queue(struct xl_queue *queue) { (void)queue; }
static void keep_marker(struct xl_marker *marker) { (void)marker; }

static enum xl_result late_record(struct xl_queue *queue, struct xl_marker *marker) {
    EXCLUSIVE;
    defer(queue, (struct step){.kind = STEP_RECORD, .to = marker->clock});
    marker->point = end_of(queue);
    return XL_OK;
}

static enum xl_result late_hold(struct xl_queue *queue, struct xl_marker *marker) {
    EXCLUSIVE;
    return defer(queue, (struct step){.kind = STEP_HOLD, .point = marker->point});
}

static enum xl_result late_wait_for_marker(struct xl_marker *marker, bool block) { return reach(marker->point, block); }

static enum xl_result late_seconds(struct xl_marker *first, struct xl_marker *second, double *seconds) {
    return eager->seconds_between(first->clock, second->clock, seconds);
}

const struct xl_driver *xl_connect(void) {
    static struct xl_driver late;
    EXCLUSIVE;
    if (eager) return &late;
    late = *(eager = connect_eagerly());
    late.allocate = late_allocate, late.release = late_release;
    late.create_queue = late_create_queue, late.destroy_queue = keep_queue, late.wait = late_wait;
    late.launch = late_launch, late.copy = late_copy, late.fill = late_fill, late.call = late_call;
    late.create_marker = late_create_marker, late.destroy_marker = keep_marker, late.record = late_record;
    late.hold_until = late_hold, late.wait_for_marker = late_wait_for_marker, late.seconds_between = late_seconds;
    return &late;
}
