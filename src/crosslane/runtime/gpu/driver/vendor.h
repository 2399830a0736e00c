// What the driver needs of a vendor's library. The two are alike in most signatures, flags and error codes.
#pragma once
#include "driver.h"

struct stream;
struct event;
struct binary;
struct function;

enum vendor_code {
    VENDOR_INVALID_VALUE = 1,
    VENDOR_OUT_OF_MEMORY = 2,
    VENDOR_INVALID_CONFIGURATION = 9,
    VENDOR_UNCORRECTABLE_MEMORY = 214,
    VENDOR_NOT_READY = 600,
    VENDOR_ILLEGAL_ADDRESS = 700,
    VENDOR_TIMEOUT = 702,
    VENDOR_ASSERT = 710,
    VENDOR_ALREADY_REGISTERED = 712,
    VENDOR_STACK_ERROR = 714,
    VENDOR_ILLEGAL_INSTRUCTION = 715,
    VENDOR_MISALIGNED_ADDRESS = 716,
    VENDOR_INVALID_ADDRESS_SPACE = 717,
    VENDOR_INVALID_PC = 718,
    VENDOR_LAUNCH_FAILED = 719,
    VENDOR_TOO_MANY_BLOCKS = 720,
};

enum { PORTABLE_AND_MAPPED = 3, PIN_READ_ONLY = 8, ATTACH_GLOBAL = 1, NON_BLOCKING = 1, THE_HOST = -1 };

// Those that return an int give 0 or an error code.
struct vendor {
    // The library's own entry points.
    int (*init)(unsigned flags);
    int (*get_device)(int *device, int index);
    int (*get_name)(char *name, int size, int device);
    int (*get_attribute)(int *value, int attribute, int device);
    int (*synchronize)(void);
    int (*measure_memory)(size_t *available, size_t *total);
    int (*allocate)(void **, size_t);
    int (*allocate_managed)(void **, size_t, unsigned flags);
    int (*allocate_pinned)(void **, size_t, unsigned flags);
    int (*release)(void *);
    int (*release_pinned)(void *);
    int (*pin)(void *, size_t, unsigned flags);
    int (*unpin)(void *);
    int (*find_on_device)(void **on_device, void *on_host, unsigned flags);
    int (*prefetch)(const void *, size_t, int device, struct stream *);
    int (*advise)(const void *, size_t, int advice, int device);
    int (*fill_8)(void *, uint8_t, size_t count, struct stream *);
    int (*fill_16)(void *, uint16_t, size_t count, struct stream *);
    int (*fill_32)(void *, uint32_t, size_t count, struct stream *);
    int (*fill_rows)(void *, size_t pitch, uint32_t byte, size_t width, size_t height, struct stream *);
    int (*create_stream)(struct stream **, unsigned flags, int priority);
    int (*query_stream)(struct stream *);
    int (*await_stream)(struct stream *);
    int (*hold_stream)(struct stream *, struct event *, unsigned flags);
    int (*call_host)(struct stream *, void (*)(void *), void *);
    int (*create_event)(struct event **, unsigned flags);
    int (*destroy_event)(struct event *);
    int (*record_event)(struct event *, struct stream *);
    int (*query_event)(struct event *);
    int (*await_event)(struct event *);
    int (*time_events)(float *milliseconds, struct event *, struct event *);
    int (*unload_binary)(struct binary *);
    int (*find_function)(struct function **, struct binary *, const char *name);
    int (*count_resident_blocks)(int *, struct function *, int threads, size_t dynamic_shared_bytes);
    int (*launch)(struct function *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned shared_bytes,
                  struct stream *, void **parameters, void **extra);
    int (*launch_together)(struct function *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                           unsigned shared_bytes, struct stream *, void **parameters);

    // Where the two differ, a file of vendors/ adapts its own.
    int (*open_context)(int device);
    int (*enter_context)(int device);  // on this thread
    int (*reset_context)(int device);
    const char *(*explain)(int code);
    int (*copy)(void *to, const void *from, size_t, struct stream *);
    int (*copy_rows)(void *to, const void *from, const struct xl_rows *, struct stream *);
    int (*load_binary)(struct binary **, const void *code, char *log, size_t log_size);
    int (*allow_shared_bytes)(struct function *, int static_and_dynamic);

    int last_advice;  // of the host API's that the library knows
    struct {
        int processors, threads_per_processor, shared_bytes_per_processor, clock_kilohertz, cache_bytes;
        int memory_clock_kilohertz, memory_bus_bits, pci_domain, pci_bus, pci_device;
        int is_integrated, has_concurrent_managed_access, pins_in_place, launches_together;
    } attributes;
};
extern struct vendor vendor;

struct entry_point {
    void *pointer;  // to the pointer that gets its address
    const char *symbol;
};
extern const struct entry_point ENTRY_POINTS[];  // up to one of zeros
