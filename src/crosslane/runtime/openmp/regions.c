// parallel, teams and cancel.

#include <stdarg.h>

#include "support.h"

// A region's body takes two thread numbers, and then one word for each variable that it captures.
typedef void Outlined(void);

typedef struct {
    Outlined *body;
    int count;
    void **captured;
} Region;

// Clauses arrive in calls of their own, just before their region.
typedef struct {
    unsigned threads, binding, teams, thread_limit;
} Clauses;

static _Thread_local Clauses next_clauses;

static Clauses take_clauses(void) {
    Clauses clauses = next_clauses;
    next_clauses = (Clauses){0};
    return clauses;
}

// C cannot make a call of variable length, but the caller pops the arguments, so spare ones do no harm.
enum { FEW_CAPTURES = 16, MOST_CAPTURES = 1024 };
#define TIMES_4(each, at) each(at), each(at + 1), each(at + 2), each(at + 3)
#define TIMES_16(each, at) TIMES_4(each, at), TIMES_4(each, at + 4), TIMES_4(each, at + 8), TIMES_4(each, at + 12)
#define TIMES_64(each, at) \
    TIMES_16(each, at), TIMES_16(each, at + 16), TIMES_16(each, at + 32), TIMES_16(each, at + 48)
#define TIMES_256(each, at) \
    TIMES_64(each, at), TIMES_64(each, at + 64), TIMES_64(each, at + 128), TIMES_64(each, at + 192)
#define TIMES_1024(each, at) \
    TIMES_256(each, at), TIMES_256(each, at + 256), TIMES_256(each, at + 512), TIMES_256(each, at + 768)
#define WORD(at) void *
#define CAPTURED(at) words[at]
#define CALL_WITH(times) ((void (*)(int32_t *, int32_t *, times(WORD, 0)))body)(&thread, &thread, times(CAPTURED, 0))

// Not optimised, since scheduling a thousand loads takes Clang longer than the rest of this library.
__attribute__((optnone, noinline)) static void call_with_many(Outlined *body, int32_t thread, void **words) {
    CALL_WITH(TIMES_1024);
}

static void run_region(void *data) {
    const Region *region = data;
    Outlined *body = region->body;
    void **words = region->captured;
    int32_t thread = omp_get_thread_num();
    if (region->count <= FEW_CAPTURES)
        CALL_WITH(TIMES_16);
    else
        call_with_many(body, thread, words);
}

static void fork_region(bool is_league, Outlined *body, int count, va_list arguments) {
    if (count > MOST_CAPTURES)
        refuse("a region uses more than 1024 variables of the function around it");
    void *captured[MOST_CAPTURES];
    for (int index = 0; index < count; index++)
        captured[index] = va_arg(arguments, void *);
    Region region = {body, count, captured};
    Clauses clauses = take_clauses();
    if (is_league)
        GOMP_teams_reg(run_region, &region, clauses.teams, clauses.thread_limit, 0);
    else
        GOMP_parallel(run_region, &region, clauses.threads, clauses.binding);
}

int32_t __kmpc_global_thread_num(UNUSED void *location) { return 0; }

void __kmpc_push_num_threads(CALLER, int32_t threads) { next_clauses.threads = threads; }

void __kmpc_push_proc_bind(CALLER, int32_t binding) {
    enum { MASTER = 2, PRIMARY = 5 };  // two names for one policy; the other numbers are libgomp's too
    next_clauses.binding = binding == PRIMARY ? MASTER : binding;
}

void __kmpc_push_num_teams(CALLER, int32_t teams, int32_t thread_limit) {
    next_clauses.teams = teams;
    next_clauses.thread_limit = thread_limit;
}

void __kmpc_fork_call(UNUSED void *location, int32_t count, Outlined *body, ...) {
    va_list arguments;
    va_start(arguments, body);
    fork_region(false, body, count, arguments);
    va_end(arguments);
}

void __kmpc_fork_teams(UNUSED void *location, int32_t count, Outlined *body, ...) {
    va_list arguments;
    va_start(arguments, body);
    fork_region(true, body, count, arguments);
    va_end(arguments);
}

// When the `if` clause is false, the program calls the body itself, between these two.
void __kmpc_serialized_parallel(CALLER) {
    take_clauses();
    GOMP_parallel_start(NULL, NULL, 1);
}

void __kmpc_end_serialized_parallel(CALLER) { GOMP_parallel_end(); }

// `cancel` does nothing unless the environment turns it on.
int32_t __kmpc_cancel(CALLER, UNUSED int32_t construct) {
    if (omp_get_cancellation())
        refuse("the cancel construct is not supported with OMP_CANCELLATION=true");
    return false;
}

int32_t __kmpc_cancellationpoint(CALLER, UNUSED int32_t construct) { return false; }

int32_t __kmpc_cancel_barrier(CALLER) {
    GOMP_barrier();
    return false;
}
