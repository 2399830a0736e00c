// barrier, flush, masked, single, critical and reductions.

#include "support.h"

void __kmpc_barrier(CALLER) { GOMP_barrier(); }
void __kmpc_flush(UNUSED void *location) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

int32_t __kmpc_master(CALLER) { return omp_get_thread_num() == 0; }
void __kmpc_end_master(CALLER) {}
int32_t __kmpc_masked(CALLER, int32_t filter) { return omp_get_thread_num() == filter; }
void __kmpc_end_masked(CALLER) {}
int32_t __kmpc_single(CALLER) { return GOMP_single_start(); }
void __kmpc_end_single(CALLER) {}

void __kmpc_copyprivate(CALLER, UNUSED size_t size, void *own, void (*copy)(void *to, void *from), int32_t ran_single) {
    void *offer = NULL;
    void **source = agree_on(&offer);
    if (ran_single)
        *source = own;
    GOMP_barrier();
    if (!ran_single)
        copy(own, *source);
    GOMP_barrier();
}

// Clang gives each name a zeroed variable, which serves as libgomp's lock. The section with no name takes libgomp's own
// lock instead, to keep out the code that g++ compiled too.
extern void *unnamed_section __asm__(".gomp_critical_user_.var") __attribute__((weak, visibility("default")));

void __kmpc_critical(CALLER, void **name) {
    name == &unnamed_section ? GOMP_critical_start() : GOMP_critical_name_start(name);
}

void __kmpc_critical_with_hint(CALLER, void **name, UNUSED uint32_t hint) { __kmpc_critical(NULL, 0, name); }

void __kmpc_end_critical(CALLER, void **name) {
    name == &unnamed_section ? GOMP_critical_end() : GOMP_critical_name_end(name);
}

// Each thread adds its own part to the result, under a lock. Clang adds the barrier, where there is one.
#define REDUCTION_ENTRY_POINTS(reduce)                                                                              \
    int32_t __kmpc_##reduce(CALLER, UNUSED int32_t count, UNUSED size_t size, UNUSED void *own, UNUSED void *merge, \
                            void **lock) {                                                                          \
        enum { COMBINE_THEN_END = 1 };                                                                              \
        GOMP_critical_name_start(lock);                                                                             \
        return COMBINE_THEN_END;                                                                                    \
    }                                                                                                               \
    void __kmpc_end_##reduce(CALLER, void **lock) { GOMP_critical_name_end(lock); }

REDUCTION_ENTRY_POINTS(reduce)
REDUCTION_ENTRY_POINTS(reduce_nowait)
