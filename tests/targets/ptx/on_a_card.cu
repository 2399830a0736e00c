#include <assert.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void exponentials(const float* x, float* e, float* ten) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    e[i] = expf(x[i]);
    ten[i] = exp10f(x[i]);
}

__global__ void pairs(const __half2* a, const __nv_bfloat162* b, __half2* sums, __nv_bfloat162* products, int n) {
    int i = threadIdx.x;
    __half2 sum = a[i];
    for (int turn = 0; turn < n; turn++) sum = __hfma2(__lowhigh2highlow(sum), a[i], __hneg2(a[turn]));
    sums[i] = sum;
    products[i] = b[i] * __low2bfloat162(b[0]);
}

__global__ void nulls(int* flags, int** kept) {
    __shared__ int first[32];
    int own[32], i = threadIdx.x;
    own[flags[i]] = first[i] = 5;
    int* shared = flags[i] ? first + i : nullptr;
    int* local = flags[i] ? own + flags[i] : nullptr;
    kept[2 * i] = shared;
    kept[2 * i + 1] = local;
    flags[i] = (shared ? *shared : 0) + (local ? *local : 0);
}

// The quotient is computed ahead of the test.
__global__ void guarded(int* p, int divisor) { p[0] = divisor != 0 ? 6u / unsigned(divisor) % 1000 : -1; }

__device__ int numbers[3] = {7, 8, 9};
__device__ struct { char tag; int* where; } pointing = {'x', numbers + 2};
__constant__ int scale = 3;

extern "C" __global__ void alone(int limit) {
    int* made = (int*)malloc(4);
    *made = *pointing.where * scale;
    printf("%c %.1f %d %s\n", pointing.tag, 0.5, *made, "end");
    assert(*made < limit);
    free(made);
}

// These floats carry integers, whose bits look like NaNs.
__global__ void sign_bits(const float* x, unsigned* flipped, unsigned* cleared, unsigned* keys, float* doubled) {
    int i = threadIdx.x;
    float value = x[i];
    unsigned bits = __float_as_uint(value);
    flipped[i] = bits ^ 0x80000000;
    cleared[i] = bits & 0x7fffffff;
    keys[i] = bits >> 31 ? ~bits : bits | 0x80000000;
    doubled[i] = 2 * value;
}

// The tile is indexed by positions in the whole, so its base lies before the start of shared memory.
__global__ void shifted(int* data, int first, const bool* is_tiled) {
    __shared__ int tile[32];
    __shared__ int* kept;
    int i = threadIdx.x;
    tile[i] = 10 * i;
    kept = tile - first;
    __syncthreads();
    int* base = is_tiled[i] ? tile - first : data - first;
    data[i] = base[first + i] + kept[first + 1];
}
