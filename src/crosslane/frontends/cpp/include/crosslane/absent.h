// What the stand-ins for libraries that are not here are written with. For C and C++.
#pragma once

#include "qualifiers.h"

#include <stddef.h>
#include <stdint.h>

// A function that takes anything, and is refused where a program reaches it. A program's own overload wins.
#ifdef __cplusplus
#define __XL_ABSENT_FUNCTION(result, name, what)                                                                       \
    extern "C++" __XL_KEEPS_ITS_LINE __host__ __device__ result name(...) __XL_REFUSED(what)
#else
#define __XL_ABSENT_FUNCTION(result, name, what) result name() __XL_REFUSED(what)
#endif
#define __XL_ABSENT(library, result, name) __XL_ABSENT_FUNCTION(result, name, #name " from " library)

// A stand-in is written in CUDA's names. Respelling it for HIP turns the first of these into the second.
#define __XL_PICK_FOR_CUDA(for_cuda, for_hip) for_cuda
#define __XL_PICK_FOR_HIP(for_cuda, for_hip) for_hip

// __XL_OPAQUE declares a handle or a status of which only the name is known. __xl_unknown is the type of a result or a
// constant of which no more is known; its value comes from a refused symbol, so a program that runs never has one.
#ifdef __cplusplus
extern "C++" {
// Any argument. Unlike `...`, it takes classes that cannot be copied as bytes.
struct __xl_anything {
    constexpr __xl_anything() {}
    template <class _T> constexpr __xl_anything(const _T &) {}
};

struct __xl_unknown {
    intptr_t __it;
    // Out of line, so that the symbol is used at the user's line.
    template <class _T> __attribute__((__noinline__, __noipa__)) operator _T() const { return *(const _T *)this; }
    template <class _T> friend bool operator==(const _T &, __xl_unknown __other) { return __other.__it; }
    template <class _T> friend bool operator!=(const _T &, __xl_unknown __other) { return !__other.__it; }
};
}

#define __XL_OPAQUE(name)                                                                                              \
    struct name { void *__it; name() = default; constexpr name(decltype(nullptr)) : __it() {} }

// The inside of a class that can be named, measured and copied, but not made.
#define __XL_ABSENT_CLASS(name, what)                                                                                  \
    __XL_KEEPS_ITS_LINE __host__ __device__ explicit name(__xl_anything = {}, __xl_anything = {}, __xl_anything = {})  \
        __XL_REFUSED(what)
#else
typedef intptr_t __xl_unknown;
#define __XL_OPAQUE(name) typedef intptr_t name
#endif
