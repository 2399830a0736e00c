// The part of cuBLAS and hipBLAS that is here. frontends/cpp/absent/blas.h declares it, with each vendor's numbers.
//
// It is a member of the library by itself, which only a program that calls it links, and it stands on the host API's
// public calls. The files are compiled as one translation unit.
#pragma once
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cuda_runtime.h>
#include <library_types.h>

#include "driver.h"
#include "products.h"

// A program's own definition of a call wins.
#define API __attribute__((visibility("default"), weak))
#pragma GCC diagnostic ignored "-Wattributes"
#define ALSO_V2(name) API __typeof__(name) name##_v2 __attribute__((alias(#name)))

enum vendor { CUDA, HIP };
typedef enum {
    SUCCESS, NOT_INITIALIZED, ALLOC_FAILED, INVALID_VALUE, MAPPING_ERROR, EXECUTION_FAILED, INTERNAL_ERROR,
    NOT_SUPPORTED, ARCH_MISMATCH, HANDLE_IS_NULLPTR, INVALID_ENUM, UNKNOWN,
} status;  // as hipBLAS numbers them

// statuses.c
static int numbered(enum vendor, status);

// Defines both vendors' calls. `work` gives a status, and may use `vendor` and the call's `name`.
#define FOR_VENDOR(which, called, parameters, work)                                                                    \
    API int called parameters {                                                                                        \
        const enum vendor vendor = which;                                                                              \
        __attribute__((unused)) const char *name = #called;                                                            \
        return numbered(vendor, work);                                                                                 \
    }
#define FOR_BOTH(called, parameters, ...)                                                                              \
    FOR_VENDOR(CUDA, cublas##called, parameters, (__VA_ARGS__))                                                        \
    FOR_VENDOR(HIP, hipblas##called, parameters, (__VA_ARGS__))

// handles.c
struct handle {
    uint64_t mark;  // tells a live handle from most other pointers
    cudaStream_t stream;
    int pointer_mode, math_mode, atomics_mode;
    cudaMemPool_t pool;  // for workspace, unless the program has given enough
    void *workspace;
    size_t workspace_bytes;
};
static bool is_live(const struct handle *);

// launches.c
struct operand {
    const void *start;
    int64_t stride;  // in bytes
};
struct batch {
    struct operand a, b, c;
    const void *alpha, *beta;
    int count;
};
static cudaError_t run_products(const struct handle *, const struct xl_product *, const struct batch *);
