// Textures and surfaces are declared only so that using one is refused in plain words.
#pragma once

#define __XL_TEXTURE(name)                                                                                             \
    template <class T, class... Rest> __device__ T name(unsigned long long, Rest...)                                   \
        __XL_REFUSED(#name ": texture access");                                                                        \
    template <class T, class... Rest> __device__ void name(T *, unsigned long long, Rest...)                           \
        __XL_REFUSED(#name ": texture access");

__XL_TEXTURE(tex1Dfetch)
__XL_TEXTURE(tex1D)
__XL_TEXTURE(tex2D)
__XL_TEXTURE(tex3D)
__XL_TEXTURE(tex1DLod)
__XL_TEXTURE(tex2DLod)
__XL_TEXTURE(tex3DLod)
__XL_TEXTURE(tex1DLayered)
__XL_TEXTURE(tex2DLayered)
__XL_TEXTURE(tex2Dgather)
__XL_TEXTURE(texCubemap)

#define __XL_SURFACE(name)                                                                                             \
    template <class T, class... Rest> __device__ T name##read(unsigned long long, Rest...)                             \
        __XL_REFUSED("surface access");                                                                                \
    template <class T, class... Rest> __device__ void name##read(T *, unsigned long long, Rest...)                     \
        __XL_REFUSED("surface access");                                                                                \
    template <class T, class... Rest> __device__ void name##write(T, unsigned long long, Rest...)                      \
        __XL_REFUSED("surface access");

__XL_SURFACE(surf1D)
__XL_SURFACE(surf2D)
__XL_SURFACE(surf3D)
