// Linked beside names.cu, and compiled for one block.
__global__ void load(int* out) { out[threadIdx.y * blockDim.x + threadIdx.x] = __shfl_xor_sync(~0u, threadIdx.y, 8); }
__global__ void release(int* memory, int* out) {
    *out = *memory;
    __syncthreads();
    if (!threadIdx.x && !threadIdx.y) delete memory;
}
