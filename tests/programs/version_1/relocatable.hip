// relocatable.o is this, from `crosslane cc -O1 -fgpu-rdc -c`.
static __device__ int result;
__device__ int defined_later(int);
static __global__ void kernel(int x) { result = defined_later(__shfl(x, 0)); }

extern "C" int linked() {
    int value;
    hipLaunchKernelGGL(kernel, 1, 1, 0, 0, 6);
    hipMemcpyFromSymbol(&value, HIP_SYMBOL(result), sizeof value);
    return value;
}
