// What the files of the cpu driver share. It runs inside a whole program, with the thread pool of ../native/.
#pragma once
#include <pthread.h>
#include <stdlib.h>

#include "driver.h"
#include "internal.h"
#include "transfer.h"

// messages.c: a request to ../service.py, and then its answer. runtime/serving.py describes the form.
struct message {
    char *bytes;
    size_t size, read;
};
extern int service_socket;
extern _Thread_local uint64_t nanoseconds_asking;
struct message request(const char *name);
void put_bytes(struct message *, const void *, size_t);
void put_number(struct message *, uint64_t);
enum xl_result ask(struct message *);  // if this succeeds, the caller takes the answer's fields and frees `bytes`
const void *take_bytes(struct message *, size_t *size);
uint64_t take_number(struct message *);

// memory.c
enum xl_result allocate(enum xl_memory, size_t size, void **memory);
void release(enum xl_memory, size_t size, void *memory);
bool is_allocated(const void *);

// transfers.c
enum xl_result copy(struct xl_queue *, void *to, const void *from, const struct xl_rows *);
enum xl_result fill(struct xl_queue *, void *to, uint32_t value, size_t value_size, const struct xl_rows *);

// modules.c
enum xl_result load(const struct xl_image *const *, size_t, const struct xl_binding *, size_t, struct xl_module **);
void unload(struct xl_module *);
enum xl_result find_variable(struct xl_module *, size_t image, const char *symbol, void **, size_t *size);
enum xl_result find_kernel(struct xl_module *, size_t image, const char *symbol, struct xl_kernel **);
enum xl_result static_shared_bytes(struct xl_kernel *, uint32_t *);

// One kernel's code for one shape of launch.
struct executable {
    struct executable *next;
    uint32_t block[3];
    bool huge_grid;
    enum xl_result result;  // of making it
    uint64_t number, static_shared_bytes;
    struct xl_launch launch;
    void *library;
    char *answer;  // which holds the table of variables
};
const struct executable *executable_for(struct xl_kernel *, const struct xl_geometry *);

// launches.c
enum xl_result launch(struct xl_queue *, struct xl_kernel *, const struct xl_geometry *, const void *arguments);
void write_output(void);
void fail_later(enum xl_result);
enum xl_result report(void);  // what a wait gives, and what kernels have printed

// queues.c. Work is a function and its data, which is copied if it has to wait.
typedef enum xl_result work_function(const void *data);
enum xl_result run_in_turn(struct xl_queue *, work_function *, const void *data, size_t size);
enum xl_result defer(struct xl_queue *, work_function *, const void *data, size_t size);
bool is_busy(const struct xl_queue *);  // NULL stands for any
void await_idle(const struct xl_queue *);
enum xl_result create_queue(struct xl_queue **);
void destroy_queue(struct xl_queue *);
enum xl_result call(struct xl_queue *, void (*function)(void *), void *argument);
enum xl_result wait_for(struct xl_queue *, bool block);
enum xl_result create_marker(struct xl_marker **);
void destroy_marker(struct xl_marker *);
enum xl_result record(struct xl_queue *, struct xl_marker *);
enum xl_result hold_until(struct xl_queue *, struct xl_marker *);
enum xl_result wait_for_marker(struct xl_marker *, bool block);
enum xl_result seconds_between(struct xl_marker *first, struct xl_marker *second, double *);

// table.c
extern struct xl_device device;
extern uint64_t ordinary_grid_threads;
