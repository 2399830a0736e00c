#include <cuda_fp16.h>

#include "table.h"

enum class Colour : unsigned char { RED, BLUE = 200 };

// Each size follows another, so that padding matters.
__global__ void scalars(Cell *table, char c, double d, short s, bool b, long long l, unsigned char u, float f,
                        Colour e, __half h, unsigned n, const int *nothing) {
    start(table);
    PUT(c), PUT(d), PUT(s), PUT(b), PUT(l), PUT(u), PUT(f), PUT(e), PUT(h), PUT(n), PUT(nothing == nullptr);
}

struct Mixed {
    char tag;
    double real;
    short row[3];
    struct { bool flag; int *where; } inner;
};
struct Odd { char bytes[3]; };
struct Large { int words[500]; };

__noinline__ __device__ int word(const Large &large, int i) { return large.words[i]; }

__global__ void aggregates(Cell *table, Odd odd, Mixed mixed, char gap, float4 four, short3 three,
                           const __grid_constant__ Large large) {
    int i = start(table);
    PUT(odd.bytes[i % 3]), PUT(gap), PUT(four.x + 2 * four.w), PUT(three.z);
    PUT(mixed.tag), PUT(mixed.real), PUT(mixed.inner.flag), PUT(mixed.inner.where[i]);
    mixed.row[i % 3] += i;  // in the thread's own copy
    __syncthreads();
    PUT(mixed.row[0] + mixed.row[1] + mixed.row[2]);
    PUT(word(large, 499 - 7 * i));
}

struct Pair { short low; float high; };

__constant__ int weights[4] = {3, 5, 7, 11};
__constant__ Pair pairs[2];
__device__ int counter;
__device__ double initialised[3] = {0.5, -2};
__device__ double *pointed = &initialised[1];
__managed__ int managed = 5;
static __device__ __align__(64) char hidden[3] = {6, 7, 8};

__global__ void variables(Cell *table) {
    int i = start(table);
    PUT(weights[i % 4]), PUT(pairs[i % 2].low * pairs[1].high), PUT(initialised[i % 3]), PUT(*pointed);
    PUT(managed), PUT(hidden[i % 3] + size_t(hidden) % 64);
    atomicAdd(&counter, 1);
}

namespace scaling {
struct Twice { __device__ int operator()(int a) const { return 2 * a; } };

template <class F, int N> static __global__ void apply(Cell *table) {
    int i = start(table);
    PUT(F()(i) + weights[N] + counter);
}
}
