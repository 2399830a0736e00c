// The part of the C library that device code has, as overloads of the host's functions.
#pragma once

extern "C" {
__device__ int printf(const char *format, ...);
__device__ void *malloc(__SIZE_TYPE__) noexcept __XL_IS("memory.allocate");
__device__ void free(void *) noexcept __XL_IS("memory.free");
}

[[noreturn]] __device__ void __assert_fail(const char *, const char *, unsigned, const char *) __XL_IS("assert");
[[noreturn]] __device__ void __trap() __XL_IS("gpu.trap:message=the kernel called __trap");
[[noreturn]] __device__ void __brkpt() __XL_IS("gpu.trap:message=the kernel called __brkpt");
[[noreturn]] __device__ void abort() __XL_IS("gpu.trap:message=the kernel called abort");

__XL_DEVICE void *memcpy(void *to, const void *from, __SIZE_TYPE__ size) { return __builtin_memcpy(to, from, size); }
__XL_DEVICE void *memset(void *to, int byte, __SIZE_TYPE__ size) { return __builtin_memset(to, byte, size); }

__device__ long clock() __XL_IS("gpu.clock");
__device__ long long clock64() __XL_IS("gpu.clock");
