// char1 to double4, and dim3. In CUDA a vector is a plain struct; in HIP it has constructors as well.
#pragma once
#pragma GCC system_header

#include "qualifiers.h"

#if defined(__CROSSLANE_HIP__) && defined(__cplusplus)
#define __XL_CONSTRUCTORS_1(V, T) V() = default; constexpr V(T x) : x(x) {}
#define __XL_CONSTRUCTORS_2(V, T) V() = default; constexpr explicit V(T all) : x(all), y(all) {}                       \
    constexpr V(T x, T y) : x(x), y(y) {}
#define __XL_CONSTRUCTORS_3(V, T) V() = default; constexpr explicit V(T all) : x(all), y(all), z(all) {}               \
    constexpr V(T x, T y, T z) : x(x), y(y), z(z) {}
#define __XL_CONSTRUCTORS_4(V, T) V() = default; constexpr explicit V(T all) : x(all), y(all), z(all), w(all) {}       \
    constexpr V(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {}
#else
#define __XL_CONSTRUCTORS_1(V, T)
#define __XL_CONSTRUCTORS_2(V, T)
#define __XL_CONSTRUCTORS_3(V, T)
#define __XL_CONSTRUCTORS_4(V, T)
#endif

#ifdef __cplusplus
// Has members only for the built-in vectors.
template <class V> struct __xl_vector {};

#define __XL_VECTOR(V, T, count, alignment, ...)                                                                       \
    struct alignas(alignment) V {                                                                                      \
        T __VA_ARGS__;                                                                                                 \
        __XL_CONSTRUCTORS_##count(V, T)                                                                                \
    };                                                                                                                 \
    template <> struct __xl_vector<V> {                                                                                \
        typedef V __type;                                                                                              \
        typedef T __element;                                                                                           \
        enum { __count = count };                                                                                      \
    };
#define __XL_MAKER(V, parameters, ...) __XL_ANYWHERE constexpr V make_##V parameters { return {__VA_ARGS__}; }
#else
#define __XL_VECTOR(V, T, count, alignment, ...) typedef struct __align__(alignment) V { T __VA_ARGS__; } V;
#define __XL_MAKER(V, parameters, ...) static __inline__ V make_##V parameters { return (V){__VA_ARGS__}; }
#endif

#define __XL_VECTOR_OF_4(V, T, alignment)                                                                              \
    __XL_VECTOR(V, T, 4, alignment, x, y, z, w)                                                                        \
    __XL_MAKER(V, (T x, T y, T z, T w), x, y, z, w)

#define __XL_VECTORS(name, T)                                                                                          \
    __XL_VECTOR(name##1, T, 1, sizeof(T), x)                                                                           \
    __XL_VECTOR(name##2, T, 2, 2 * sizeof(T), x, y)                                                                    \
    __XL_VECTOR(name##3, T, 3, sizeof(T), x, y, z)                                                                     \
    __XL_MAKER(name##1, (T x), x)                                                                                      \
    __XL_MAKER(name##2, (T x, T y), x, y)                                                                              \
    __XL_MAKER(name##3, (T x, T y, T z), x, y, z)                                                                      \
    __XL_VECTOR_OF_4(name##4, T, sizeof(T) < 8 ? 4 * sizeof(T) : 16)

// CUDA 13 states the alignment of the widest vectors in their names.
#define __XL_WIDE_VECTORS(name, T)                                                                                     \
    __XL_VECTORS(name, T)                                                                                              \
    __XL_VECTOR_OF_4(name##4_16a, T, 16)                                                                               \
    __XL_VECTOR_OF_4(name##4_32a, T, 32)

__XL_VECTORS(char, signed char)
__XL_VECTORS(uchar, unsigned char)
__XL_VECTORS(short, short)
__XL_VECTORS(ushort, unsigned short)
__XL_VECTORS(int, int)
__XL_VECTORS(uint, unsigned)
__XL_WIDE_VECTORS(long, long)
__XL_WIDE_VECTORS(ulong, unsigned long)
__XL_WIDE_VECTORS(longlong, long long)
__XL_WIDE_VECTORS(ulonglong, unsigned long long)
__XL_VECTORS(float, float)
__XL_WIDE_VECTORS(double, double)

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;
