#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>

#include "table.h"

__constant__ char greeting[] = "constant";

__global__ void formats(const char *text, double real, long long large) {
    char local[] = {'o', text[0], 0};
    printf("plain 100%%\n");
    printf("%d %i %u %x %#X %o %c\n", -5, 7, 4000000000u, 255, 255, 8, 'q');
    printf("%5d|%-5d|%05d|%+d|%*d|%hhd %hu\n", 42, 42, 42, 42, 4, 42, 200, 70000);
    printf("%lld %llu %lx %zu\n", -large, large * 2ull, long(large), sizeof large);
    printf("%f %.2f %10.3e %g %g\n", float(real), real, real, real * 1e-9, -real * INFINITY);
    printf("%s %s %s %s %.2s|%6s\n", "literal", greeting, text, local, text, "wide");
}

__global__ void lines() {
    int i = thread_in_grid();
    for (int turn = 0; turn < i % 3; ++turn) printf("%d %d %s\n", i, turn, i % 2 ? "odd" : "even");
}

// The others wait at a barrier for the thread that fails.
__global__ void failing(int *out, int way) {
    int i = thread_in_grid();
    if (i == 70) {
        assert(way != 1);
        if (way == 2) __trap();
        if (way == 3) abort();
        if (way == 4) __brkpt();
    }
    __syncthreads();
    out[i] = __shfl_xor_sync(~0u, i, 1);
}

__global__ void failing_in_a_grid(int *out, int culprit) {
    int i = thread_in_grid();
    cooperative_groups::this_grid().sync();
    if (i == culprit) printf("last words\n");
    assert(i != culprit);
    out[i] = i;
    cooperative_groups::this_grid().sync();
    if (i == 0) out[0] = out[127];
}

__device__ int destroyed;

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() { atomicAdd(&destroyed, 1); }
};
struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
struct alignas(128) Strip : Shape {
    int *cells, count;
    __device__ Strip(int count) : cells(new int[count]), count(count) {
        for (int i = 0; i < count; ++i) cells[i] = i;
    }
    __device__ ~Strip() { delete[] cells; }
    __device__ int area() const override { return size_t(this) % 128 + cells[count - 1]; }
};

__device__ Shape *shapes[80];
__device__ int *words[80];

__global__ void allocate() {
    int i = thread_in_grid();
    if (i % 3) shapes[i] = new Square(i);
    else shapes[i] = new Strip(i % 7 + 1);
    *(words[i] = (int *)malloc(4 + 8 * i)) = i;
    if (i == 0) destroyed = 0;
}

__global__ void release(Cell *table) {
    int i = start(table);
    PUT(shapes[79 - i]->area()), PUT(*words[i] + size_t(words[i]) % 16), PUT(malloc(size_t(1) << 40) == nullptr);
    delete shapes[79 - i];
    free(words[i]), free(nullptr);
}

__global__ void free_badly(int *other, int way) {
    int *own = (int *)malloc(64);
    free(own);
    free(way ? other : own);
}
