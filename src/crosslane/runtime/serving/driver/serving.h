// What the drivers of all devices share: asking the service, and keeping what it says of device code.
#pragma once
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "driver.h"
#include "transfer.h"

// For a driver's own small records, without which it cannot go on.
static inline void *present(void *allocated) {
    if (!allocated) abort();
    return allocated;
}

// messages.c: a request to ../service.py, and then its answer. ../channel.py describes the form.
struct message {
    char *bytes;
    size_t size, read;
};
extern int service_socket;
struct message request(const char *name);
void put_bytes(struct message *, const void *, size_t);
void put_number(struct message *, uint64_t);
enum xl_result ask(struct message *);  // if this succeeds, the caller takes the answer's fields and frees `bytes`
const void *take_bytes(struct message *, size_t *size);
uint64_t take_number(struct message *);

// modules.c
extern struct xl_device device;
// Fills in the device's limits. The rest of the answer is the driver's own.
enum xl_result ask_about_device(int socket, struct message *);
enum xl_result load(const struct xl_image *const *, size_t, const struct xl_binding *, size_t, struct xl_module **);
void unload(struct xl_module *);
enum xl_result find_variable(struct xl_module *, size_t image, const char *symbol, void **, size_t *size);
enum xl_result find_kernel(struct xl_module *, size_t image, const char *symbol, struct xl_kernel **);
enum xl_result static_shared_bytes(struct xl_kernel *, uint32_t *);
struct code;  // one kernel, ready for one shape of launch
enum xl_result code_for(struct xl_kernel *, const struct xl_geometry *, struct code **);

// Each driver defines the rest.

// From the answer to "executable", whose bytes stay until the code is unloaded.
enum xl_result load_executable(struct message *, struct code **);
void unload_executable(struct code *);

enum xl_result allocate_variables(size_t size, void **memory);  // zeroed
void release_variables(void *memory);
enum xl_result write_variable(void *address, const void *bytes, size_t size);
// Where kernels find a variable that lives in the host's memory.
enum xl_result share_variable(void *on_host, size_t size, void **on_device);

// Around what happens only at a first use. Programs time their kernels with markers, which leave it out.
void stop_clock(void);
void resume_clock(void);
