#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>

struct Job {
    char tag;
    const int* from;
    int* to[2];
};

__device__ int bias = 7;

extern "C" {
__global__ void increment(const int* from, int* to) { to[threadIdx.x] = from[threadIdx.x] + 1; }
__global__ void chain(int* first, const int* second, int* third) { *first = 5, *third = *second; }
__global__ void indirect(Job job) { *job.to[1] = *job.from + job.tag; }
__global__ void biased(int* to) { *to = bias++; }
__global__ void numbers(bool a, signed char b, double c, unsigned short d, float e, const float4* f, long g) {}
__global__ void say(int number, int* to) {
    if (to) *to = number;
    printf("said %d\n", number);
    assert(number >= 0);
}
__global__ void tiled(int* to) {
    __shared__ volatile int fixed[256];
    extern __shared__ volatile int sized[];
    *to = sized[20000] = fixed[*to] = 1;
}
__global__ void together() { cooperative_groups::this_grid().sync(); }
}
