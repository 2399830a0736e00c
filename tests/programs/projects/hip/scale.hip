#include <hip/hip_runtime.h>

#include "check.h"

__global__ void scale_one(int *values) { values[threadIdx.x] = values[threadIdx.x] * FACTOR + threadIdx.x; }

void scale(int *values, int count) { hipLaunchKernelGGL(scale_one, dim3(1), dim3(count), 0, 0, values); }
