// Loads and stores with a hint for the cache. Only those that bypass it mean more than a plain access.
#pragma once

template <class T> struct __xl_same { typedef T __type; };

extern "C" __XL_DEVICE const void *__XL_BUILTIN(read_only)(const void *from) { return from; }
extern "C" __XL_DEVICE void *__XL_BUILTIN(streaming)(void *place) { return place; }

template <class T> __XL_DEVICE T __ldg(const T *from) {
    return *(const T *)__XL_BUILTIN(read_only)((const void *)from);
}
template <class T> __XL_DEVICE T __ldca(const T *from) { return *from; }
template <class T> __XL_DEVICE T __ldcs(const T *from) { return *(const T *)__XL_BUILTIN(streaming)((void *)from); }
template <class T> __XL_DEVICE T __ldlu(const T *from) { return *from; }

// Programs poll with these two, so the load must be made each time.
template <class T> __XL_DEVICE T __ldcv(const T *from) {
    typedef typename std::conditional<alignof(T) % 4 == 0, unsigned, unsigned char>::type Piece;
    typedef typename std::conditional<std::is_scalar<T>::value, T, Piece>::type Word;
    struct { Word words[sizeof(T) / sizeof(Word)]; } copy;
#pragma unroll
    for (unsigned i = 0; i < sizeof(T) / sizeof(Word); ++i) copy.words[i] = ((const volatile Word *)from)[i];
    return __builtin_bit_cast(T, copy);
}
template <class T> __XL_DEVICE T __ldcg(const T *from) { return __ldcv(from); }

template <class T> __XL_DEVICE void __stwb(T *to, typename __xl_same<T>::__type value) { *to = value; }
template <class T> __XL_DEVICE void __stcg(T *to, typename __xl_same<T>::__type value) { *to = value; }
template <class T> __XL_DEVICE void __stcs(T *to, typename __xl_same<T>::__type value) {
    *(T *)__XL_BUILTIN(streaming)((void *)to) = value;
}
template <class T> __XL_DEVICE void __stwt(T *to, typename __xl_same<T>::__type value) { *to = value; }

__device__ unsigned __isGlobal(const void *) __XL_REFUSED("__isGlobal");
__device__ unsigned __isShared(const void *) __XL_REFUSED("__isShared");
__device__ unsigned __isConstant(const void *) __XL_REFUSED("__isConstant");
__device__ unsigned __isLocal(const void *) __XL_REFUSED("__isLocal");
__device__ unsigned __isGridConstant(const void *) __XL_REFUSED("__isGridConstant");

// An address within a space is for inline PTX. Programs cut it to 32 bits, so there is no way back.
#define __XL_SPACE_CONVERSIONS(space, name)                                                                            \
    __XL_DEVICE size_t __cvta_generic_to_##space(const void *pointer) {                                                \
        size_t address;                                                                                                \
        __asm__("cvta.to." name ".u64 %0, %1;" : "=l"(address) : "l"(pointer));                                        \
        return address;                                                                                                \
    }                                                                                                                  \
    __device__ void *__cvta_##space##_to_generic(size_t) __XL_REFUSED("__cvta_" #space "_to_generic");

__XL_SPACE_CONVERSIONS(global, "global")
__XL_SPACE_CONVERSIONS(shared, "shared")
__XL_SPACE_CONVERSIONS(constant, "const")
__XL_SPACE_CONVERSIONS(local, "local")
