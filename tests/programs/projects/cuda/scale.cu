#include "check.h"

#ifdef WHOLE
#include "arithmetic.cu"
#else
__device__ int scaled(int value, int index);
#endif

__global__ void scale_one(int *values) { values[threadIdx.x] = scaled(values[threadIdx.x], threadIdx.x); }

void scale(int *values, int count) {
#pragma omp parallel num_threads(2)
#pragma omp single
    scale_one<<<1, count>>>(values);
}
