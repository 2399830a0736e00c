// OpenMP for host code: the `__kmpc_*` calls that Clang emits, answered by GCC's libgomp.
//
// libgomp owns every thread and team, so that a program's objects from g++ share them with ours. Nothing here may
// assume that it started the enclosing region. Clang's source locations and global thread numbers are not used.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The first two parameters of nearly every entry point.
#define CALLER __attribute__((unused)) void *location, __attribute__((unused)) int32_t global_thread
#define UNUSED __attribute__((unused))

#pragma GCC visibility push(default)

int omp_get_thread_num(void);
int omp_get_num_threads(void);
int omp_get_team_num(void);
int omp_get_num_teams(void);
int omp_get_cancellation(void);

void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned binding);
void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads);
void GOMP_parallel_end(void);
void GOMP_teams_reg(void (*body)(void *), void *data, unsigned teams, unsigned thread_limit, unsigned flags);

void GOMP_barrier(void);
void GOMP_critical_start(void);
void GOMP_critical_end(void);
void GOMP_critical_name_start(void **lock);
void GOMP_critical_name_end(void **lock);
bool GOMP_single_start(void);
void *GOMP_single_copy_start(void);
void GOMP_single_copy_end(void *data);

// Each start and next gives the calling thread the iterations from *first up to, but without, *end.
typedef bool GompStart(bool up, uint64_t from, uint64_t to, uint64_t step, uint64_t chunk, uint64_t *first,
                       uint64_t *end);
typedef bool GompRuntimeStart(bool up, uint64_t from, uint64_t to, uint64_t step, uint64_t *first, uint64_t *end);
typedef bool GompNext(uint64_t *first, uint64_t *end);
GompStart GOMP_loop_ull_static_start, GOMP_loop_ull_dynamic_start, GOMP_loop_ull_guided_start;
GompStart GOMP_loop_ull_ordered_static_start, GOMP_loop_ull_ordered_dynamic_start, GOMP_loop_ull_ordered_guided_start;
GompRuntimeStart GOMP_loop_ull_runtime_start, GOMP_loop_ull_ordered_runtime_start;
GompNext GOMP_loop_ull_static_next, GOMP_loop_ull_dynamic_next, GOMP_loop_ull_guided_next, GOMP_loop_ull_runtime_next;
GompNext GOMP_loop_ull_ordered_static_next, GOMP_loop_ull_ordered_dynamic_next, GOMP_loop_ull_ordered_guided_next;
GompNext GOMP_loop_ull_ordered_runtime_next;
void GOMP_loop_end_nowait(void);
void GOMP_ordered_start(void);
void GOMP_ordered_end(void);

enum { GOMP_TASK_FINAL = 2 };
void GOMP_task(void (*body)(void *), void *data, void (*copy)(void *, void *), long size, long alignment,
               bool deferrable, unsigned flags, void **dependences, int priority, void *detach);
void GOMP_taskwait(void);
void GOMP_taskyield(void);
void GOMP_taskgroup_start(void);
void GOMP_taskgroup_end(void);

#pragma GCC visibility pop
