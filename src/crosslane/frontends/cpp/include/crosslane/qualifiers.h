// The qualifiers of the kernel language, and the macros that our other headers are written with.
#pragma once

#define __CROSSLANE__ 1

#ifdef __CUDA__
// The source is a kernel file. Without this, a plain C or C++ compiler is reading the host API.
#define __XL_KERNEL_LANGUAGE 1

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) _Pragma("GCC error \"thread block clusters are not supported\"")

// `used` keeps a static variable that only a template reads, so that the host can set it before any instance exists.
#define __constant__ __attribute__((constant, used))
#ifdef __XL_HOST_PASS
#define __managed__ __attribute__((device, used, section("xl.managed")))  // a mark, which host_module.py takes off
#else
#define __managed__ __attribute__((device, used))
#endif
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __launch_bounds__(...)
#define __constant__
#define __managed__
#endif

#define __grid_constant__
#define __align__(bytes) __attribute__((__aligned__(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __maxnreg__(count)

// Inlining is left to our own passes, which keep the places where threads reconverge. `__noinline__` is a keyword.
#define __forceinline__ __inline__
#define __inline_hint__

#define __XL_DEVICE __device__ __inline__
#define __XL_ANYWHERE __host__ __device__ __inline__

// Names a function whose calls a target may replace by an instruction. The body is its meaning.
#define __XL_BUILTIN(name) __xl_builtin_##name

// Ends a declaration: a call to the function is that IR operation.
#define __XL_IS(operation) __asm__("xl:" operation)
#ifdef __clang__
#define __XL_REFUSED(what) __asm__("xl:unsupported:" what)
#else
// GCC hands the label to its assembler as it is. The symbol comes out the same.
#define __XL_REFUSED(what) __asm__("\"xl:unsupported:" what "\"")
#endif

// The linker reports a refused call by its line. Calls that are merged have none, and one of ours is of no use.
#ifdef __clang__
#define __XL_KEEPS_ITS_LINE __attribute__((__nomerge__))
#define __XL_AT_THE_CALLER __inline__ __attribute__((__always_inline__, __nodebug__))
#else
#define __XL_KEEPS_ITS_LINE
#define __XL_AT_THE_CALLER __inline__
#endif

// Makes a function a template, so that a program's own function of the same signature wins and is no redefinition.
#define __XL_REPLACEABLE template <int = 0>
#define __XL_INLINE_REPLACEABLE __XL_REPLACEABLE __XL_ANYWHERE
