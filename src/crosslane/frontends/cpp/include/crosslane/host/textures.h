// The host's side of textures, surfaces and arrays. A program that mentions them builds; one that uses them is refused.

typedef unsigned long long __XL_API(TextureObject_t), __XL_API(SurfaceObject_t);
typedef const struct __XL_API(Array) *__XL_API(Array_const_t);
typedef struct __XL_API(MipmappedArray) *__XL_API(MipmappedArray_t);
typedef const struct __XL_API(MipmappedArray) *__XL_API(MipmappedArray_const_t);

__XL_CONSTANT(ArrayDefault, 0);
__XL_CONSTANT(ArrayLayered, 1);
__XL_CONSTANT(ArraySurfaceLoadStore, 2);
__XL_CONSTANT(ArrayCubemap, 4);
__XL_CONSTANT(ArrayTextureGather, 8);
__XL_CONSTANT(TextureType1D, 1);
__XL_CONSTANT(TextureType2D, 2);
__XL_CONSTANT(TextureType3D, 3);

__XL_ENUM(ChannelFormatKind, {
    __XL_API(ChannelFormatKindSigned),
    __XL_API(ChannelFormatKindUnsigned),
    __XL_API(ChannelFormatKindFloat),
    __XL_API(ChannelFormatKindNone),
});
__XL_ENUM(ResourceType, {
    __XL_API(ResourceTypeArray),
    __XL_API(ResourceTypeMipmappedArray),
    __XL_API(ResourceTypeLinear),
    __XL_API(ResourceTypePitch2D),
});
__XL_ENUM(TextureAddressMode, {
    __XL_API(AddressModeWrap),
    __XL_API(AddressModeClamp),
    __XL_API(AddressModeMirror),
    __XL_API(AddressModeBorder),
});
__XL_ENUM(TextureFilterMode, {__XL_API(FilterModePoint), __XL_API(FilterModeLinear)});
__XL_ENUM(TextureReadMode, {__XL_API(ReadModeElementType), __XL_API(ReadModeNormalizedFloat)});
__XL_ENUM(SurfaceBoundaryMode, {__XL_API(BoundaryModeZero), __XL_API(BoundaryModeClamp), __XL_API(BoundaryModeTrap)});

__XL_STRUCT(ChannelFormatDesc, {
    int x, y, z, w;
    __XL_API(ChannelFormatKind) f;
});

__XL_STRUCT(ResourceDesc, {
    __XL_API(ResourceType) resType;
    union {
        struct { __XL_API(Array_t) array; } array;
        struct { __XL_API(MipmappedArray_t) mipmap; } mipmap;
        struct { void *devPtr; __XL_API(ChannelFormatDesc) desc; size_t sizeInBytes; } linear;
        struct { void *devPtr; __XL_API(ChannelFormatDesc) desc; size_t width, height, pitchInBytes; } pitch2D;
    } res;
});

__XL_STRUCT(ResourceViewDesc, {
    int format;
    size_t width, height, depth;
    unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
});

__XL_STRUCT(TextureDesc, {
    __XL_API(TextureAddressMode) addressMode[3];
    __XL_API(TextureFilterMode) filterMode;
    __XL_API(TextureReadMode) readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    __XL_API(TextureFilterMode) mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
});

#define __XL_FOR_TEXTURES(result, name) __XL_LACKING(result, __XL_API(name), " for textures")
#define __XL_TEXTURE_CALL(name) __XL_FOR_TEXTURES(__XL_API(Error_t), name)

__XL_FOR_TEXTURES(__XL_API(ChannelFormatDesc), CreateChannelDesc);
__XL_FOR_TEXTURES(__XL_API(ChannelFormatDesc), CreateChannelDescHalf);
#ifdef __cplusplus
extern "C++" template <class _T> __XL_AT_THE_CALLER __XL_API(ChannelFormatDesc) __XL_API(CreateChannelDesc)() {
    return __XL_API(CreateChannelDesc)(sizeof(_T));
}
#endif

__XL_TEXTURE_CALL(MallocArray);
__XL_TEXTURE_CALL(Malloc3DArray);
__XL_TEXTURE_CALL(MallocMipmappedArray);
__XL_TEXTURE_CALL(GetMipmappedArrayLevel);
__XL_TEXTURE_CALL(FreeArray);
__XL_TEXTURE_CALL(FreeMipmappedArray);
__XL_TEXTURE_CALL(ArrayGetInfo);
__XL_TEXTURE_CALL(GetChannelDesc);
__XL_TEXTURE_CALL(MemcpyToArray);
__XL_TEXTURE_CALL(MemcpyToArrayAsync);
__XL_TEXTURE_CALL(MemcpyFromArray);
__XL_TEXTURE_CALL(MemcpyFromArrayAsync);
__XL_TEXTURE_CALL(MemcpyArrayToArray);
__XL_TEXTURE_CALL(Memcpy2DToArray);
__XL_TEXTURE_CALL(Memcpy2DToArrayAsync);
__XL_TEXTURE_CALL(Memcpy2DFromArray);
__XL_TEXTURE_CALL(Memcpy2DFromArrayAsync);
__XL_TEXTURE_CALL(Memcpy2DArrayToArray);
__XL_TEXTURE_CALL(CreateTextureObject);
__XL_TEXTURE_CALL(DestroyTextureObject);
__XL_TEXTURE_CALL(GetTextureObjectResourceDesc);
__XL_TEXTURE_CALL(GetTextureObjectTextureDesc);
__XL_TEXTURE_CALL(CreateSurfaceObject);
__XL_TEXTURE_CALL(DestroySurfaceObject);
__XL_TEXTURE_CALL(BindTexture);
__XL_TEXTURE_CALL(BindTexture2D);
__XL_TEXTURE_CALL(BindTextureToArray);
__XL_TEXTURE_CALL(UnbindTexture);
