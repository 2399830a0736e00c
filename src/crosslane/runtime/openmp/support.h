// What several constructs need.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "gomp.h"

static _Noreturn void refuse(const char *reason) {
    fprintf(stderr, "crosslane: error: OpenMP: %s\n", reason);
    abort();
}

static void *allocate(size_t alignment, size_t size) {
    void *memory;
    if (posix_memalign(&memory, alignment < sizeof(void *) ? sizeof(void *) : alignment, size))
        refuse("out of memory");
    return memory;
}

// Every thread of the team offers a pointer, and all get the same one of them.
static void *agree_on(void *offer) {
    void *chosen = GOMP_single_copy_start();
    if (chosen)
        return chosen;
    GOMP_single_copy_end(offer);
    return offer;
}

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

// Where part `index` begins, when `count` iterations are cut into `parts` that differ by at most one.
static uint64_t even_cut(uint64_t count, uint64_t parts, uint64_t index) {
    return count / parts * index + smaller(index, count % parts);
}
