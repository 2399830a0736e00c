// whole.o is this, from `crosslane cc -O1 -c`.
extern "C" int linked();

struct Affine { float scale; char offset; };
__constant__ int table[2] = {3, 4};
__managed__ int total = 100;

template <class T> __global__ void apply(T *x, Affine f) {
    extern __shared__ int exchanged[];
    exchanged[threadIdx.x] = threadIdx.x * table[1];
    __syncthreads();
    x[threadIdx.x] = exchanged[blockDim.x - 1 - threadIdx.x] * f.scale + f.offset;
    atomicAdd(&total, 1);
}

int main() {
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    double *x, first;
    cudaMalloc(&x, 40 * sizeof *x);
    apply<<<1, 40, 160>>>(x, {0.5, 1});
    cudaMemcpy(&first, x, sizeof first, cudaMemcpyDeviceToHost);
    printf("%g %d %d %d", first, total, properties.warpSize, linked());
}
