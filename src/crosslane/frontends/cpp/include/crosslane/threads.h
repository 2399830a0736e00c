// Where a thread is, and how it waits for others.
#pragma once

// `x`, `y` and `z` are properties, so that reading one is the operation itself and touches no memory.
#define __XL_AXIS(name, operation, number)                                                                             \
    static __device__ unsigned __get_##name() __XL_IS("gpu." operation ":axis=" #number);                              \
    __declspec(property(get = __get_##name)) unsigned name;

#define __XL_COORDINATES(variable, operation)                                                                          \
    struct __xl_##variable {                                                                                           \
        __XL_AXIS(x, operation, 0)                                                                                     \
        __XL_AXIS(y, operation, 1)                                                                                     \
        __XL_AXIS(z, operation, 2)                                                                                     \
        __device__ operator uint3() const { return {x, y, z}; }                                                        \
        __device__ operator dim3() const { return {x, y, z}; }                                                         \
    };                                                                                                                 \
    __attribute__((nodebug)) constexpr __xl_##variable variable{};

__XL_COORDINATES(threadIdx, "thread_id")
__XL_COORDINATES(blockIdx, "block_id")
__XL_COORDINATES(blockDim, "block_size")
__XL_COORDINATES(gridDim, "grid_size")

constexpr int warpSize = 32;

__device__ unsigned __xl_thread_index() __XL_IS("gpu.thread_index");
__XL_DEVICE unsigned __xl_lane() { return __xl_thread_index() & 31; }

// Clang knows the real name, and would make an NVVM intrinsic of it.
#define __syncthreads __xl_syncthreads
__device__ void __xl_syncthreads() __XL_IS("gpu.barrier");

__device__ int __xl_barrier_count(bool) __XL_IS("gpu.barrier_count");
__XL_DEVICE int __syncthreads_count(int predicate) { return __xl_barrier_count(predicate); }
__XL_DEVICE int __syncthreads_and(int predicate) { return __xl_barrier_count(!predicate) == 0; }
__XL_DEVICE int __syncthreads_or(int predicate) { return __xl_barrier_count(predicate) != 0; }
__XL_REPLACEABLE __XL_DEVICE int syncthreads_count(bool predicate) { return __syncthreads_count(predicate); }
__XL_REPLACEABLE __XL_DEVICE bool syncthreads_and(bool predicate) { return __syncthreads_and(predicate); }
__XL_REPLACEABLE __XL_DEVICE bool syncthreads_or(bool predicate) { return __syncthreads_or(predicate); }

__XL_REPLACEABLE __XL_DEVICE void __barrier_sync(unsigned) { __syncthreads(); }
__device__ void __barrier_sync_count(unsigned, unsigned) __XL_REFUSED("a barrier for part of a block");

__device__ void __threadfence_block() __XL_IS("memory.fence:scope=block,ordering=seq_cst");
__device__ void __threadfence() __XL_IS("memory.fence:scope=device,ordering=seq_cst");
__device__ void __threadfence_system() __XL_IS("memory.fence:scope=system,ordering=seq_cst");

// Sleeping for no time at all is within what is documented.
__XL_DEVICE void __nanosleep(unsigned) {}

// There are no counters to raise.
__XL_DEVICE void __prof_trigger(int) {}
