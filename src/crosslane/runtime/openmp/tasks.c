// task, taskloop, taskgroup and taskwait.
//
// Tasks go to libgomp's queue, but for two kinds that run at once in the thread that makes them. A task with
// dependences then finds all earlier ones finished, and the tasks of a reduction can all update the result itself.

#include <string.h>

#include "support.h"

typedef struct Task Task;
typedef int32_t TaskFunction(int32_t global_thread, Task *);

// Clang's layout. The task's private variables follow, and after them we put the addresses of its shared ones.
struct Task {
    void *shared;
    TaskFunction *body;
    int32_t part;
    TaskFunction *destroy;
};

enum { TASK_FINAL = 2, TASK_HAS_DESTRUCTORS = 8, TASK_ALIGNMENT = 128 };

// Ours, in front of each task.
typedef struct {
    _Alignas(TASK_ALIGNMENT) size_t task_size;
    size_t shared_size;
    int32_t flags;
    bool running, has_more_parts;
} Header;

static _Thread_local int open_groups;
static _Thread_local int reducing_group;  // the depth of the outermost open group with a reduction, or 0

static Header *header_of(Task *task) { return (Header *)task - 1; }

static Task *new_task(int32_t flags, size_t task_size, size_t shared_size) {
    task_size = (task_size + sizeof(void *) - 1) & -sizeof(void *);
    Header *header = allocate(TASK_ALIGNMENT, sizeof(Header) + task_size + shared_size);
    *header = (Header){.task_size = task_size, .shared_size = shared_size, .flags = flags};
    Task *task = (Task *)(header + 1);
    task->shared = (char *)task + task_size;
    return task;
}

static Task *copy_of(Task *pattern) {
    const Header *header = header_of(pattern);
    Task *task = new_task(header->flags, header->task_size, header->shared_size);
    void *shared = task->shared;
    memcpy(task, pattern, header->task_size + header->shared_size);
    task->shared = shared;
    return task;
}

// The body of an untied task returns at each scheduling point, after asking to be queued again.
static void finish_task(Task *task) {
    Header *header = header_of(task);
    while (header->has_more_parts) {
        header->has_more_parts = false;
        task->body(0, task);
    }
    if (header->flags & TASK_HAS_DESTRUCTORS)
        task->destroy(0, task);
    free(header);
}

static void run_task(void *data) {
    Task *task = *(Task **)data;
    header_of(task)->running = true;
    task->body(0, task);
    finish_task(task);
}

static void submit_task(Task *task, bool deferrable) {
    unsigned flags = header_of(task)->flags & TASK_FINAL ? GOMP_TASK_FINAL : 0;
    deferrable &= !reducing_group;
    GOMP_task(run_task, &task, NULL, sizeof task, _Alignof(Task *), deferrable, flags, NULL, 0, NULL);
}

Task *__kmpc_omp_task_alloc(CALLER, int32_t flags, size_t task_size, size_t shared_size, TaskFunction *body) {
    Task *task = new_task(flags, task_size, shared_size);
    task->body = body;
    task->part = 0;
    return task;
}

Task *__kmpc_omp_target_task_alloc(CALLER, int32_t flags, size_t task_size, size_t shared_size, TaskFunction *body,
                                   UNUSED int64_t device) {
    return __kmpc_omp_task_alloc(NULL, 0, flags, task_size, shared_size, body);
}

int32_t __kmpc_omp_task(CALLER, Task *task) {
    if (header_of(task)->running)
        header_of(task)->has_more_parts = true;
    else
        submit_task(task, true);
    return 0;
}

// The dependences follow, here and in the next.
int32_t __kmpc_omp_task_with_deps(CALLER, Task *task) {
    submit_task(task, false);
    return 0;
}

void __kmpc_omp_taskwait_deps_51(CALLER) {}

// When the `if` clause is false, the program calls the body itself, between these two.
void __kmpc_omp_task_begin_if0(CALLER, Task *task) { header_of(task)->running = true; }
void __kmpc_omp_task_complete_if0(CALLER, Task *task) { finish_task(task); }

int32_t __kmpc_omp_taskwait(CALLER) {
    GOMP_taskwait();
    return 0;
}

int32_t __kmpc_omp_taskyield(CALLER, UNUSED int32_t ends_part) {
    GOMP_taskyield();
    return 0;
}

void __kmpc_taskgroup(CALLER) {
    open_groups++;
    GOMP_taskgroup_start();
}

void __kmpc_end_taskgroup(CALLER) {
    GOMP_taskgroup_end();
    if (reducing_group == open_groups--)
        reducing_group = 0;
}

void *__kmpc_taskred_init(UNUSED int32_t global_thread, UNUSED int32_t count, UNUSED void *items) {
    if (!reducing_group)
        reducing_group = open_groups;
    return NULL;
}

void *__kmpc_task_reduction_get_th_data(UNUSED int32_t global_thread, UNUSED void *group, void *item) { return item; }

enum { BY_GRAIN_SIZE = 1, BY_TASK_COUNT = 2, TASKS_PER_THREAD = 4, MOST_TASKS = 1 << 20 };
typedef void CopyPrivates(Task *to, Task *from, int32_t has_last);

// `lower` and `upper` point into the pattern. Clang puts the taskgroup around this call, unless there is to be none.
void __kmpc_taskloop_5(CALLER, Task *pattern, int32_t deferrable, int64_t *lower, int64_t *upper, UNUSED int64_t step,
                       UNUSED int32_t no_group, int32_t cut_by, uint64_t amount, int32_t strict, CopyPrivates *copy) {
    uint64_t count = *upper < *lower ? 0 : *upper - *lower + 1;
    amount = amount ? amount : 1;
    bool exact_grains = cut_by == BY_GRAIN_SIZE && strict;
    uint64_t tasks = cut_by == BY_TASK_COUNT ? amount : (uint64_t)omp_get_num_threads() * TASKS_PER_THREAD;
    if (exact_grains)
        tasks = (count + amount - 1) / amount;
    else if (cut_by == BY_GRAIN_SIZE)  // with a limit, since an empty unsigned loop arrives as a very long one
        tasks = count < amount ? 1 : smaller(count / amount, MOST_TASKS);
    tasks = smaller(tasks, count);
    for (uint64_t index = 0, first = 0, end; index < tasks; index++, first = end) {
        end = exact_grains ? smaller(first + amount, count) : even_cut(count, tasks, index + 1);
        Task *task = copy_of(pattern);
        ((int64_t *)task)[lower - (int64_t *)pattern] = *lower + first;
        ((int64_t *)task)[upper - (int64_t *)pattern] = *lower + end - 1;
        if (copy)
            copy(task, pattern, end == count);
        submit_task(task, deferrable);
    }
    finish_task(pattern);
}

void __kmpc_taskloop(CALLER, Task *pattern, int32_t deferrable, int64_t *lower, int64_t *upper, int64_t step,
                     int32_t no_group, int32_t cut_by, uint64_t amount, CopyPrivates *copy) {
    __kmpc_taskloop_5(NULL, 0, pattern, deferrable, lower, upper, step, no_group, cut_by, amount, false, copy);
}
