// Fills, of bytes or of wider elements.
#include "api.h"

static status describe_fill(struct work *work, cudaMemsetParams fill) {
    TRY(ready());
    VALID(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4);
    *work = (struct work){cudaGraphNodeTypeMemset, .fill = fill};
    if (!fill.width || !fill.height) return cudaSuccess;
    size_t row, size;
    VALID(!__builtin_mul_overflow(fill.width, fill.elementSize, &row) && (fill.height == 1 || row <= fill.pitch));
    VALID(!__builtin_mul_overflow(fill.height - 1, fill.pitch, &size) && !__builtin_add_overflow(size, row, &size));
    struct region region = region_around(fill.dst);
    if (region.kind == PAGEABLE) {  // or a variable whose address came from a kernel
        xl_locate_variables();
        region = region_around(fill.dst);
    }
    VALID(region.kind != PAGEABLE && holds(region, fill.dst, size) && (uintptr_t)fill.dst % fill.elementSize == 0);
    return cudaSuccess;
}

static status fill_in_stream(cudaMemsetParams fill, void *stream) {
    struct work work;
    return describe_fill(&work, fill) ?: submit(&work, stream);
}

// A fill without a stream is awaited only where the host can look at the memory.
static status finish_fill(const void *start) {
    if (region_around(start).kind == DEVICE) return cudaSuccess;
    cudaStream_t stream = NULL;
    return resolve_stream(&stream) ?: wait_for_stream(stream, true);
}

API cudaMemset2DAsync(void *start, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
    VALID(width <= pitch || !height);
    return fill_in_stream((cudaMemsetParams){start, pitch, (uint8_t)value, 1, width, height}, stream);
}
ALSO_HIP(Memset2DAsync);

API cudaMemset2D(void *start, size_t pitch, int value, size_t width, size_t height) {
    return (status)cudaMemset2DAsync(start, pitch, value, width, height, NULL) ?: finish_fill(start);
}
ALSO_HIP(Memset2D);

API cudaMemsetAsync(void *start, int value, size_t size, cudaStream_t stream) {
    return cudaMemset2DAsync(start, size, value, size, 1, stream);
}
ALSO_HIP(MemsetAsync);

API cudaMemset(void *start, int value, size_t size) { return cudaMemset2D(start, size, value, size, 1); }
ALSO_HIP(Memset);

API cudaMemset3DAsync(cudaPitchedPtr memory, int value, cudaExtent extent, cudaStream_t stream) {
    if (!extent.width || !extent.height || !extent.depth) return cudaMemsetAsync(memory.ptr, value, 0, stream);
    size_t rows;
    VALID(extent.depth == 1 || extent.height <= memory.ysize);
    VALID(!__builtin_mul_overflow(extent.depth - 1, memory.ysize, &rows) &&
          !__builtin_add_overflow(rows, extent.height, &rows));
    if (extent.depth == 1 || extent.height == memory.ysize)
        return cudaMemset2DAsync(memory.ptr, memory.pitch, value, extent.width, rows, stream);
    struct work whole;  // checked first, so that a box which does not fit changes nothing
    TRY(describe_fill(&whole, (cudaMemsetParams){memory.ptr, memory.pitch, 0, 1, extent.width, rows}));
    for (size_t z = 0; z < extent.depth; z++) {
        char *slice = (char *)memory.ptr + z * memory.ysize * memory.pitch;
        TRY(cudaMemset2DAsync(slice, memory.pitch, value, extent.width, extent.height, stream));
    }
    return cudaSuccess;
}
ALSO_HIP(Memset3DAsync);

API cudaMemset3D(cudaPitchedPtr memory, int value, cudaExtent extent) {
    return (status)cudaMemset3DAsync(memory, value, extent, NULL) ?: finish_fill(memory.ptr);
}
ALSO_HIP(Memset3D);

HIP_API hipMemsetD8Async(hipDeviceptr_t start, unsigned char value, size_t count, hipStream_t stream) {
    return hipMemsetAsync(start, value, count, stream);
}

HIP_API hipMemsetD16Async(hipDeviceptr_t start, unsigned short value, size_t count, hipStream_t stream) {
    return fill_in_stream((cudaMemsetParams){start, 0, value, 2, count, 1}, stream);
}

HIP_API hipMemsetD32Async(hipDeviceptr_t start, int value, size_t count, hipStream_t stream) {
    return fill_in_stream((cudaMemsetParams){start, 0, value, 4, count, 1}, stream);
}

HIP_API hipMemsetD8(hipDeviceptr_t start, unsigned char value, size_t count) { return hipMemset(start, value, count); }

HIP_API hipMemsetD16(hipDeviceptr_t start, unsigned short value, size_t count) {
    return (status)hipMemsetD16Async(start, value, count, NULL) ?: finish_fill(start);
}

HIP_API hipMemsetD32(hipDeviceptr_t start, int value, size_t count) {
    return (status)hipMemsetD32Async(start, value, count, NULL) ?: finish_fill(start);
}
