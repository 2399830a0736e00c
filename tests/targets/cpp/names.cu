// Names and layouts that C++ cannot take as they are. embedder.cpp launches these.
#include <cuda_fp16.h>
#undef errno
#undef EOF
#undef linux

struct Base { char tag; };
struct Empty {};
struct Record : Base {
    alignas(8) short aligned;
    double weights[2][2];
    float3 place;
    union { int whole; float real; };
    Empty nothing;
    const int* errno;
    __half half;
};
struct __attribute__((packed)) Packed { char first; long long second; };
struct Bits { unsigned low : 3; int negative : 9; unsigned : 0; bool flag : 1; short after; };
struct alignas(64) Roomy { int only; };
struct Node { Node* next; int value; };
struct Load { int Load_; };

__global__ void layouts(double* out, Record r, Packed p, Bits b, Roomy roomy, const Record* more, Node* node) {
    double all[] = {
        double(r.tag), double(r.aligned), r.weights[1][0], r.place.z, double(r.whole), double(*r.errno), float(r.half),
        double(p.second), double(b.low), double(b.negative), double(b.flag), double(b.after), double(roomy.only),
        more[1].place.y, double(node->next->value)};
    for (double one : all) *out++ = one;
}

__global__ void load(int* block, int grid, int shared_bytes, int linux, int EOF, int crosslane, struct Load Load, int) {
    *block = grid + shared_bytes + linux + EOF + crosslane + Load.Load_;
}
__global__ void größe(int* $out) { *$out = 1; }
__global__ void twice(int* out, float) { *out = 2; }
__global__ void twice(int* out, long) { *out = 3; }
__global__ void twice(int* out, long long) { *out = 4; }
namespace outer { namespace { template <class T, int N> __global__ void fill(T* out) { *out = N; } } }

__constant__ float table[3] = {1.5f, 2.5f, 3.5f};
__device__ const float* chosen = &table[1];
__device__ const char* greeting = "*/ \"quoted\" ?\?/ \\\n";
namespace outer { __device__ unsigned u8; }

__global__ void variables(float* out) {
    *out = *chosen;
    atomicAdd(&outer::u8, 1);
    if (blockIdx.x + threadIdx.x == 0) printf("%s%5.2f|%-4d|%llx|%c%%\n", greeting, table[2], -7, 1ull << 40, 'x');
}

__global__ void __launch_bounds__(64) checked(int bad_block) {
    __shared__ volatile char used[1000];
    used[threadIdx.x] = 0;
    assert((blockIdx.x != bad_block || threadIdx.y != 1) && "a \"text\" with \\");
}

__global__ void allocate(int** out) { *out = new int(41); }
