// for, sections and distribute. Clang numbers a loop's iterations in steps of one, and its upper bounds are inclusive.

#include "support.h"

enum {
    STATIC_CHUNKED = 33,
    STATIC = 34,
    DYNAMIC = 35,
    GUIDED = 36,
    RUNTIME = 37,
    AUTO = 38,
    GUIDED_SIMD = 46,
    RUNTIME_SIMD = 47,
    ORDERED = 32,  // added to the first six
    DISTRIBUTE_CHUNKED = 91,
    DISTRIBUTE = 92,
    MODIFIERS = 3 << 29,  // monotonic and nonmonotonic; being monotonic satisfies both
};

// A thread's first chunk, counted from the loop's lower bound, and the distance to each of its later ones.
typedef struct {
    uint64_t first, end, stride;
    bool has_last;
} Share;

static Share static_share(int32_t schedule, uint64_t count, int64_t asked_chunk) {
    schedule &= ~MODIFIERS;
    bool among_teams = schedule == DISTRIBUTE || schedule == DISTRIBUTE_CHUNKED;
    uint64_t parts = among_teams ? omp_get_num_teams() : omp_get_num_threads();
    uint64_t own = among_teams ? omp_get_team_num() : omp_get_thread_num();
    if (schedule == STATIC || schedule == DISTRIBUTE || !count) {
        uint64_t first = even_cut(count, parts, own), end = even_cut(count, parts, own + 1);
        return (Share){first, end, count, first < end && end == count};
    }
    uint64_t chunk = smaller(asked_chunk < 1 ? 1 : asked_chunk, count), chunks = (count - 1) / chunk + 1;
    if (own >= chunks)
        return (Share){count, count, count, false};
    return (Share){own * chunk, (own + 1) * chunk, smaller(parts, chunks) * chunk, (chunks - 1) % parts == own};
}

// A loop whose chunks come from libgomp, which hands out the first one when the loop starts.
typedef struct Loop {
    struct Loop *outer;
    uint64_t lower, count, first, end;
    GompNext *next;
    bool started, has_chunk;
} Loop;

static _Thread_local Loop *innermost_loop;

static void start_loop(int32_t schedule, uint64_t lower, uint64_t count, int64_t asked_chunk) {
    Loop *loop = allocate(_Alignof(Loop), sizeof(Loop));
    *loop = (Loop){.outer = innermost_loop, .lower = lower, .count = count};
    innermost_loop = loop;
    uint64_t chunk = smaller(asked_chunk < 1 ? 1 : asked_chunk, count ? count : 1);
#define START(kind, ...)                                                                                     \
    loop->has_chunk = GOMP_loop_ull_##kind##_start(true, 0, count, __VA_ARGS__, &loop->first, &loop->end); \
    loop->next = GOMP_loop_ull_##kind##_next;                                                                \
    return
    switch (schedule & ~MODIFIERS) {
    case STATIC:
    case AUTO: START(static, 1, 0);
    case STATIC_CHUNKED: START(static, 1, chunk);
    case DYNAMIC: START(dynamic, 1, chunk);
    case GUIDED:
    case GUIDED_SIMD: START(guided, 1, chunk);
    case RUNTIME:
    case RUNTIME_SIMD: START(runtime, 1);
    case ORDERED + STATIC:
    case ORDERED + AUTO: START(ordered_static, 1, 0);
    case ORDERED + STATIC_CHUNKED: START(ordered_static, 1, chunk);
    case ORDERED + DYNAMIC: START(ordered_dynamic, 1, chunk);
    case ORDERED + GUIDED: START(ordered_guided, 1, chunk);
    case ORDERED + RUNTIME: START(ordered_runtime, 1);
    default: refuse("a loop has a schedule that is not supported");
    }
#undef START
}

// The loop with the thread's next chunk in it, or null when the thread is done with it.
static const Loop *advance_loop(void) {
    Loop *loop = innermost_loop;
    if (loop->started)
        loop->has_chunk = loop->next(&loop->first, &loop->end);
    loop->started = true;
    if (loop->has_chunk)
        return loop;
    GOMP_loop_end_nowait();  // Clang adds the barrier, where there is one
    innermost_loop = loop->outer;
    free(loop);
    return NULL;
}

#define ITERATIONS(lower, upper) ((upper) < (lower) ? 0 : (uint64_t)(upper) - (uint64_t)(lower) + 1)

#define LOOP_ENTRY_POINTS(suffix, Index, Step)                                                                     \
    void __kmpc_for_static_init_##suffix(CALLER, int32_t schedule, int32_t *has_last, Index *lower, Index *upper, \
                                         Step *stride, UNUSED Step step, Step chunk) {                             \
        Share share = static_share(schedule, ITERATIONS(*lower, *upper), chunk);                                   \
        *upper = *lower + share.end - 1;                                                                           \
        *lower += share.first;                                                                                     \
        *stride = share.stride;                                                                                    \
        *has_last = share.has_last;                                                                                \
    }                                                                                                              \
    void __kmpc_dispatch_init_##suffix(CALLER, int32_t schedule, Index lower, Index upper, UNUSED Step step,       \
                                       Step chunk) {                                                               \
        start_loop(schedule, lower, ITERATIONS(lower, upper), chunk);                                              \
    }                                                                                                              \
    int32_t __kmpc_dispatch_next_##suffix(CALLER, int32_t *has_last, Index *lower, Index *upper, Step *step) {     \
        const Loop *loop = advance_loop();                                                                         \
        if (!loop)                                                                                                 \
            return false;                                                                                          \
        *lower = loop->lower + loop->first;                                                                        \
        *upper = loop->lower + loop->end - 1;                                                                      \
        *step = 1;                                                                                                 \
        *has_last = loop->end == loop->count;                                                                      \
        return true;                                                                                               \
    }                                                                                                              \
    /* This ends an iteration of an ordered loop. libgomp passes the turn on at the end of a chunk instead. */     \
    void __kmpc_dispatch_fini_##suffix(CALLER) {}

LOOP_ENTRY_POINTS(4, int32_t, int32_t)
LOOP_ENTRY_POINTS(4u, uint32_t, int32_t)
LOOP_ENTRY_POINTS(8, int64_t, int64_t)
LOOP_ENTRY_POINTS(8u, uint64_t, int64_t)

void __kmpc_for_static_fini(CALLER) {}
void __kmpc_dispatch_deinit(CALLER) {}

void __kmpc_ordered(CALLER) { GOMP_ordered_start(); }
void __kmpc_end_ordered(CALLER) { GOMP_ordered_end(); }
