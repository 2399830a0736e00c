// What the stand-ins for libraries that are not here are written with. For C and C++.
#pragma once

#include "qualifiers.h"

#include <stddef.h>
#include <stdint.h>

// A function that takes anything, and is refused where a program reaches it. A program's own overload wins.
#ifdef __cplusplus
#define __XL_ABSENT(library, result, name)                                                                             \
    extern "C++" __XL_KEEPS_ITS_LINE __host__ __device__ result name(...) __XL_REFUSED(#name " from " library)
#else
#define __XL_ABSENT(library, result, name) result name() __XL_REFUSED(#name " from " library)
#endif

// A stand-in is written in CUDA's names. Respelling it for HIP turns the first of these into the second.
#define __XL_PICK_FOR_CUDA(for_cuda, for_hip) for_cuda
#define __XL_PICK_FOR_HIP(for_cuda, for_hip) for_hip

#ifdef __cplusplus
extern "C++" {
// Any argument. Unlike `...`, it takes classes that cannot be copied as bytes.
struct __xl_anything {
    constexpr __xl_anything() {}
    template <class _T> constexpr __xl_anything(const _T &) {}
};
}

// A handle or a status of which only the name is known.
#define __XL_OPAQUE(name)                                                                                              \
    struct name { void *__it; name() = default; constexpr name(decltype(nullptr)) : __it() {} }

// The inside of a class that can be named, measured and copied, but not made.
#define __XL_ABSENT_CLASS(name, what)                                                                                  \
    __XL_KEEPS_ITS_LINE __host__ __device__ explicit name(__xl_anything = {}, __xl_anything = {}, __xl_anything = {})  \
        __XL_REFUSED(what)
#endif
