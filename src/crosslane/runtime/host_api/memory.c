// Allocating and freeing device, pinned and managed memory, and registering the host's.
#include "api.h"

static status allocate_for_program(void **pointer, enum memory_kind kind, size_t size, unsigned flags) {
    VALID(pointer);
    TRY(ready() ?: check_capture_modes());
    *pointer = NULL;
    if (!size) return cudaSuccess;
    struct allocation *allocation;
    TRY(allocate(kind, size, flags, &allocation));
    *pointer = allocation->region.start;
    return cudaSuccess;
}

API cudaMalloc(void **pointer, size_t size) { return allocate_for_program(pointer, DEVICE, size, 0); }
ALSO_HIP(Malloc);

HIP_API hipExtMallocWithFlags(void **pointer, size_t size, unsigned flags) {
    VALID(flags <= hipDeviceMallocContiguous);
    return allocate_for_program(pointer, DEVICE, size, flags);
}

API cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    return allocate_for_program(pointer, MANAGED, size, flags);
}

HIP_API hipMallocManaged(void **pointer, size_t size, unsigned flags) {
    VALID(size);
    return (status)cudaMallocManaged(pointer, size, flags);
}

enum { PINNING_FLAGS = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined };

API cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    VALID(!(flags & ~PINNING_FLAGS));
    return allocate_for_program(pointer, PINNED, size, flags);
}

HIP_API hipHostMalloc(void **pointer, size_t size, unsigned flags) {
    unsigned coherence = hipHostMallocCoherent | hipHostMallocNonCoherent;
    VALID(!(flags & ~(PINNING_FLAGS | coherence | hipHostMallocNumaUser | hipHostMallocUncached)));
    VALID((flags & coherence) != coherence);
    return allocate_for_program(pointer, PINNED, size, flags);
}
ALIAS(hipHostAlloc, hipHostMalloc);

API cudaMallocHost(void **pointer, size_t size) { return cudaHostAlloc(pointer, size, 0); }
ALSO_HIP(MallocHost);
ALIAS(hipMemAllocHost, cudaMallocHost);

API cudaMalloc3D(cudaPitchedPtr *pitched, cudaExtent extent) {
    VALID(pitched);
    size_t pitch = ROUND_UP(extent.width, PITCH_ALIGNMENT), size;
    VALID(pitch >= extent.width);
    bool overflows =
        __builtin_mul_overflow(pitch, extent.height, &size) || __builtin_mul_overflow(size, extent.depth, &size);
    REQUIRE(!overflows, MemoryAllocation);
    void *start;
    TRY(cudaMalloc(&start, size));
    *pitched = make_cudaPitchedPtr(start, size ? pitch : 0, extent.width, extent.height);
    return cudaSuccess;
}
ALSO_HIP(Malloc3D);

API cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    VALID(pointer && pitch);
    cudaPitchedPtr pitched;
    TRY(cudaMalloc3D(&pitched, make_cudaExtent(width, height, 1)));
    *pointer = pitched.ptr;
    *pitch = pitched.pitch;
    return cudaSuccess;
}
ALSO_HIP(MallocPitch);

HIP_API hipMemAllocPitch(hipDeviceptr_t *pointer, size_t *pitch, size_t width, size_t height, unsigned element) {
    VALID(width && height && (element == 4 || element == 8 || element == 16));
    return hipMallocPitch(pointer, pitch, width, height);
}

// `kinds` has a bit for each kind of memory that the call frees.
static status free_for_program(void *pointer, unsigned kinds) {
    TRY(ready());
    if (!pointer) return cudaSuccess;
    TRY(check_capture_modes() ?: wait_for_device());
    LOCKED;
    struct allocation *allocation = allocation_around(pointer);
    VALID(allocation && allocation->region.start == pointer && kinds >> allocation->region.kind & 1);
    if (allocation->is_of_graph) return set_graph_memory_live(allocation, false);
    if (allocation->pool) {
        TRY(return_to_pool(allocation, NULL));
        trim_pools();
    } else {
        release(allocation);
    }
    return cudaSuccess;
}

API cudaFree(void *pointer) { return free_for_program(pointer, 1 << DEVICE | 1 << MANAGED); }

HIP_API hipFree(void *pointer) { return free_for_program(pointer, 1 << DEVICE | 1 << MANAGED | 1 << PINNED); }

API cudaFreeHost(void *pointer) { return free_for_program(pointer, 1 << PINNED); }
ALSO_HIP(FreeHost);
ALIAS(hipHostFree, cudaFreeHost);

API cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    VALID(pointer && size && size <= PTRDIFF_MAX && flags < 2 * cudaHostRegisterReadOnly);
    TRY(ready());
    enum memory_kind kind = region_around(pointer).kind;
    VALID(kind == PAGEABLE || kind == REGISTERED);
    void *on_device = pointer;
    if (driver->pin) DRIVER(pin(pointer, size, flags & cudaHostRegisterReadOnly, &on_device));
    struct region region = {pointer, size, REGISTERED, flags, (uintptr_t)on_device - (uintptr_t)pointer};
    REQUIRE(add_allocation(region, 0), HostMemoryAlreadyRegistered);
    return cudaSuccess;
}
ALSO_HIP(HostRegister);

API cudaHostUnregister(void *pointer) {
    VALID(pointer);
    TRY(ready());
    TRY(wait_for_device());
    LOCKED;
    struct allocation *allocation = allocation_around(pointer);
    REQUIRE(allocation && allocation->region.kind == REGISTERED, HostMemoryNotRegistered);
    VALID(allocation->region.start == pointer);
    release(allocation);
    return cudaSuccess;
}
ALSO_HIP(HostUnregister);

API cudaMemGetInfo(size_t *available, size_t *total) {
    TRY(ready());
    if (available) *available = driver->free_bytes();
    if (total) *total = driver->device->memory_bytes;
    return cudaSuccess;
}
ALSO_HIP(MemGetInfo);
