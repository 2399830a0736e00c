// The device functions that HIP has and CUDA has not.
#pragma once

#define __XL_HIP_FLOAT_ATOMICS(T, size)                                                                                \
    __XL_ATOMIC(atomicMin, T, size, "fmin")                                                                            \
    __XL_ATOMIC(atomicMax, T, size, "fmax")                                                                            \
    __XL_SCOPED_ATOMIC(unsafeAtomicAdd, T, size, "fadd", "device")                                                     \
    __XL_SCOPED_ATOMIC(unsafeAtomicMin, T, size, "fmin", "device")                                                     \
    __XL_SCOPED_ATOMIC(unsafeAtomicMax, T, size, "fmax", "device")                                                     \
    __XL_SCOPED_ATOMIC(safeAtomicAdd, T, size, "fadd", "device")                                                       \
    __XL_SCOPED_ATOMIC(safeAtomicMin, T, size, "fmin", "device")                                                       \
    __XL_SCOPED_ATOMIC(safeAtomicMax, T, size, "fmax", "device")

#define __XL_HIP_FLOAT_SCOPE(T, Bits, scope)                                                                           \
    __XL_INTRINSIC T atomicSub##scope(T *__at, T __a) { return atomicAdd##scope(__at, -__a); }                         \
    __XL_INTRINSIC T atomicCAS##scope(T *__at, T __expected, T __new) {                                                \
        return __builtin_bit_cast(                                                                                     \
            T, atomicCAS##scope((Bits *)__at, __builtin_bit_cast(Bits, __expected), __builtin_bit_cast(Bits, __new))); \
    }

__XL_HIP_FLOAT_ATOMICS(float, 4)
__XL_HIP_FLOAT_ATOMICS(double, 8)
__XL_HIP_FLOAT_SCOPE(float, unsigned, )
__XL_HIP_FLOAT_SCOPE(float, unsigned, _system)
__XL_HIP_FLOAT_SCOPE(double, unsigned long long, )
__XL_HIP_FLOAT_SCOPE(double, unsigned long long, _system)
__XL_ATOMIC(atomicExch, double, 8, "exchange")
__XL_INTRINSIC void atomicAddNoRet(float *__at, float __a) { atomicAdd(__at, __a); }

// The scopes that Clang's __hip_atomic_* built-ins take.
#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5

__XL_INTRINSIC unsigned __lane_id() { return __xl_lane(); }
__XL_INTRINSIC unsigned long long __lanemask_eq() { return 1u << __xl_lane(); }
__XL_INTRINSIC unsigned long long __lanemask_lt() { return (1u << __xl_lane()) - 1; }
__XL_INTRINSIC unsigned long long __lanemask_gt() { return ~1u << __xl_lane(); }
__XL_INTRINSIC unsigned long long __ballot64(int __vote) { return __ballot(__vote); }

#define __XL_BIT_FIELDS(T, bits)                                                                                       \
    __XL_INTRINSIC T __bitextract_u##bits(T __word, unsigned __offset, unsigned __width) {                             \
        return __word >> __offset % bits & (((T)1 << __width % bits) - 1);                                             \
    }                                                                                                                  \
    __XL_INTRINSIC T __bitinsert_u##bits(T __word, T __field, unsigned __offset, unsigned __width) {                   \
        T __mask = (((T)1 << __width % bits) - 1) << __offset % bits;                                                  \
        return (__word & ~__mask) | (__field << __offset % bits & __mask);                                             \
    }

__XL_BIT_FIELDS(unsigned, 32)
__XL_BIT_FIELDS(unsigned long long, 64)

__XL_INTRINSIC int __fns32(unsigned long long __mask, unsigned __base, int __offset) {
    return __fns(__mask, __base, __offset);
}
__XL_INTRINSIC int __fns64(unsigned long long __mask, unsigned __base, int __offset) {
    if (__offset == 0) return __mask >> __base & 1 ? __base : -1;
    unsigned long long __bits = __offset > 0 ? __mask >> __base : __brevll(__mask) >> (63 - __base);
    for (unsigned __left = abs(__offset) - 1; __left && __bits; --__left) __bits &= __bits - 1;
    int __distance = __xl_ctz((long long)__bits);
    return !__bits ? -1 : __offset > 0 ? __base + __distance : __base - __distance;
}

// Dot products of two, four or, from plain words, eight elements.
#define __XL_MIXED_DOTS(T, Halves, Bytes, least, most)                                                                 \
    __XL_DEVICE T __xl_accumulate(long long __products, T __sum, bool __saturate) {                                    \
        return __saturate ? max(min(__products + __sum, (long long)most), (long long)least) : __products + __sum;      \
    }                                                                                                                  \
    __XL_INTRINSIC T amd_mixed_dot(Halves __a, Halves __b, T __sum, bool __saturate) {                                 \
        return __xl_accumulate((long long)__a.x * __b.x + (long long)__a.y * __b.y, __sum, __saturate);                \
    }                                                                                                                  \
    __XL_INTRINSIC T amd_mixed_dot(Bytes __a, Bytes __b, T __sum, bool __saturate) {                                   \
        return __xl_accumulate(__dp4a(__a, __b, T(0)), __sum, __saturate);                                             \
    }                                                                                                                  \
    __XL_INTRINSIC T amd_mixed_dot(T __a, T __b, T __sum, bool __saturate) {                                           \
        T __products = 0;                                                                                              \
        _Pragma("unroll") for (int __i = 0; __i < 32; __i += 4) __products += (__a << __i >> 28) * (__b << __i >> 28); \
        return __xl_accumulate(__products, __sum, __saturate);                                                         \
    }

__XL_MIXED_DOTS(int, short2, char4, INT_MIN, INT_MAX)
__XL_MIXED_DOTS(unsigned, ushort2, uchar4, 0, UINT_MAX)

__device__ long long wall_clock64() __XL_IS("gpu.clock");
__XL_INTRINSIC long long __clock64() { return clock64(); }
__XL_INTRINSIC long long __clock() { return clock64(); }
__XL_INTRINSIC unsigned __smid() { return 0; }

// Those of AMD's compiler built-ins that mean the same whatever a warp's width. The hints do nothing.
__XL_INTRINSIC void __builtin_amdgcn_s_barrier() { __syncthreads(); }
__XL_INTRINSIC void __builtin_amdgcn_wave_barrier() { __syncwarp(__xl_active()); }
__XL_INTRINSIC void __builtin_amdgcn_fence(unsigned, const char *) { __threadfence_system(); }
__XL_INTRINSIC float __builtin_amdgcn_rcpf(float __a) { return 1 / __a; }
__XL_INTRINSIC float __builtin_amdgcn_rsqf(float __a) { return rsqrtf(__a); }
__XL_INTRINSIC float __builtin_amdgcn_sqrtf(float __a) { return sqrtf(__a); }
__XL_INTRINSIC void __builtin_amdgcn_sched_barrier(int) {}
__XL_INTRINSIC void __builtin_amdgcn_sched_group_barrier(int, int, int) {}
__XL_INTRINSIC void __builtin_amdgcn_s_setprio(short) {}
__XL_INTRINSIC void __builtin_amdgcn_s_sleep(int) {}

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE
