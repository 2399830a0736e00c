#include <cuda_pipeline.h>

#include "table.h"

__constant__ int squares[4] = {0, 1, 4, 9};
__device__ int variable[64];

struct Cursor { int *at; };
__noinline__ __device__ int fetch(const int *from, int i) { return from[i]; }
__noinline__ __device__ void bump(Cursor cursor, int by) { *cursor.at += by; }

// Neighbouring lanes point into different spaces.
__global__ void generic_pointers(Cell *table, const int *space_, int *global) {
    __shared__ int shared[64];
    __shared__ int *published[64];
    int i = start(table), space = space_[i], local[2] = {-1, -2};
    shared[i] = 100, global[i] = 200, variable[i] = 300;
    int *places[4] = {shared + i, global + i, variable + i, local + i % 2};
    bump({places[space]}, i);
    PUT(shared[i]), PUT(global[i]), PUT(variable[i]), PUT(local[i % 2]);
    PUT(fetch(space == 1 ? squares : places[space], space == 1 ? i % 4 : 0));
    PUT(places[space] == shared + i), PUT(places[space] == nullptr);
    PUT(*(int *)(size_t(places[space]) ^ space_[64]));

    published[i] = i % 2 ? shared + i : global + i;
    __syncthreads();
    PUT(atomicExch(published[63 - i], 7));
    __syncthreads();
    PUT(i % 2 ? shared[i] : global[i]);
    PUT_AS(null_from_shared, (space ? shared : nullptr) == nullptr);
}

__global__ void aliases(Cell *table, int *a, int *b, unsigned char *bytes, const int *__restrict__ apart) {
    __shared__ short halves[64];
    __shared__ char letters[64];
    int i = start(table);
    a[i] = 1, b[i] = apart[i];
    PUT(a[i]);
    ((char *)b)[4 * i + 1] = 3;
    PUT(a[i] >> 8 & 255);
    if (i % 3) bytes[thread_in_block() * gridDim.x + blockIdx.x] = i;  // the blocks share every word
    halves[threadIdx.x] = letters[threadIdx.x] = -1;
    __syncthreads();
    if (i % 3) halves[threadIdx.x] = i, letters[threadIdx.x] = i;
    __syncthreads();
    PUT(halves[threadIdx.x ^ 1]), PUT(letters[threadIdx.x ^ 1]);
}

struct __attribute__((packed)) Packed { char tag; unsigned value; double real; };
struct Record { short key; char name[9]; int count; };

__global__ void accesses(Cell *table, const int *in, int *out, char *bytes, int length) {
    __shared__ int4 staged[32];
    int i = start(table);
    const int *own = in + 4 * i;
    PUT(__ldg(own) + __ldca(own) + __ldcs(own) + __ldlu(own) + __ldcv(own) + __ldcg(own));
    PUT(__ldg((const int4 *)own).w);
    __stwb(out + 4 * i, 1), __stcg(out + 4 * i + 1, 2), __stcs(out + 4 * i + 2, 3), __stwt(out + 4 * i + 3, i);
    int4 stored = ((int4 *)out)[i];
    PUT(stored.x + 10 * stored.y + 100 * stored.z + 1000 * stored.w);

    __pipeline_memcpy_async(&staged[i], own, 16, 8);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    PUT(staged[31 - i].y + staged[31 - i].z);

    Packed &packed = ((Packed *)bytes)[i];
    packed = {1, unsigned(i) << 20, i * 0.5};
    __syncthreads();
    PUT((&packed)[i % 2 ? -1 : 1].value), PUT((&packed)[i % 2 ? -1 : 1].real);

    Record first, second;
    memset(&first, i, sizeof first);
    memset(first.name + 1, 'x', i % length);
    memcpy(&second, &first, sizeof first);
    memcpy(second.name, own, i % 5);
    PUT(second.name[3]), PUT(second.count);
}

__global__ void locals(Cell *table, const int *a_) {
    int i = start(table), a = a_[i], grid[10][15];
    __align__(64) char aligned[3] = {1, 2, 3};
    for (int n = 0; n < 150; ++n) grid[n / 15][n % 15] = n * i;
    grid[a % 10][a % 15] = -1;
    __syncthreads();
    PUT(grid[a % 10][a % 3]);
    PUT(aligned[a % 3] + size_t(aligned) % 64);
}

__global__ void dynamic_shared(Cell *table, int count) {
    __shared__ char fixed[67];
    extern __shared__ int words[];
    extern __shared__ __align__(16) unsigned char same_place[];
    int i = start(table), t = threadIdx.x;
    fixed[t] = i;
    for (int part = 0; part < 4; ++part) words[(count - 64) / 3 * part + t] = 1000 * part + i;
    __syncthreads();
    PUT(words[63 - t]), PUT(words[(count - 64) / 3 + t]), PUT(words[(count - 64) / 3 * 3 + 63 - t]);
    PUT(same_place[4 * t] + size_t(same_place) % 16), PUT(fixed[63 - t]);
    __syncthreads();
    same_place[4 * t] = 1, words[t] = 2;
    PUT(same_place[4 * t]);
}

__global__ void large_static_shared(Cell *table) {
    __shared__ double room[6144];
    int i = start(table);
    room[i] = i, room[6143 - i] = -i;
    __syncthreads();
    PUT(room[63 - i] - room[6080 + i]);
}
