// A whole program, as for nvcc:  crosslane run examples/vector_add.cu
#include <cuda_runtime.h>
#include <stdio.h>

__global__ void add(int n, const float *a, const float *b, float *sum) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}

int main() {
    const int n = 1 << 20;
    float *a, *b, *sum;
    cudaMallocManaged(&a, n * sizeof(float));
    cudaMallocManaged(&b, n * sizeof(float));
    cudaMallocManaged(&sum, n * sizeof(float));
    for (int i = 0; i < n; i++) a[i] = i, b[i] = 2 * i;

    add<<<(n + 255) / 256, 256>>>(n, a, b, sum);
    if (cudaError_t error = cudaDeviceSynchronize()) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        return 1;
    }

    int wrong = 0;
    for (int i = 0; i < n; i++) wrong += sum[i] != 3 * i;
    printf("%d of %d sums are wrong\n", wrong, n);
    return wrong != 0;
}
