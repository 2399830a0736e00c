static cudaPointerAttributes attributes_of(const void *pointer) {
    cudaPointerAttributes attributes = {};
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes;
}

CHECK(device_memory) {
    char *memory, on_stack;
    OK(cudaMalloc(&memory, 100));
    THAT((uintptr_t)memory % 256 == 0 && attributes_of(memory + 99).type == cudaMemoryTypeDevice);
    THAT(attributes_of(memory).devicePointer == memory && !attributes_of(memory).hostPointer);
    THAT(attributes_of(memory + 100).type == cudaMemoryTypeUnregistered);
    INVALID(cudaPointerGetAttributes(nullptr, memory));
    INVALID(cudaFree(memory + 1));
    INVALID(cudaFreeHost(memory));
    INVALID(cudaFree(&on_stack));
    OK(cudaFree(memory));
    INVALID(cudaFree(memory));
    INVALID(cudaMemcpy(memory, &on_stack, 1, cudaMemcpyHostToDevice));
    OK(cudaFree(nullptr));
    OK(cudaMalloc(&memory, 0));
    THAT(!memory);
    INVALID(cudaMalloc(nullptr, 1));
    FAILS(MemoryAllocation, cudaMalloc(&memory, SIZE_MAX));
    FAILS(MemoryAllocation, cudaMalloc(&memory, size_t(1) << 60));
    size_t available, total;
    OK(cudaMemGetInfo(&available, &total));
    THAT(available > 0 && available <= total);
}

CHECK(freeing_waits_for_the_work_that_uses_the_memory) {
    Stream stream(cudaStreamNonBlocking);
    int *source, *result;
    OK(cudaMalloc(&source, 4));
    OK(cudaMallocHost((void **)&result, 4));
    assign<<<1, 1, 0, stream>>>(source, 7);
    OK(cudaMemcpyAsync(result, source, 4, cudaMemcpyDeviceToHost, stream));
    OK(cudaFree(source));
    THAT(*result == 7);
    OK(cudaFreeHost(result));
}

CHECK(pinned_memory) {
    int *memory, *on_device;
    unsigned flags;
    OK(cudaHostAlloc(&memory, 8, cudaHostAllocMapped | cudaHostAllocPortable));
    OK(cudaHostGetFlags(&flags, memory));
    OK(cudaHostGetDevicePointer(&on_device, memory + 1, 0));
    assign<<<1, 1>>>(on_device, 3);
    OK(cudaDeviceSynchronize());
    THAT(memory[1] == 3 && flags == 3 && attributes_of(memory).type == cudaMemoryTypeHost);
    OK(cudaMemset(memory, 0, 8));
    THAT(memory[1] == 0);
    INVALID(cudaHostGetDevicePointer(&on_device, memory, 1));
    INVALID(cudaHostGetDevicePointer(&on_device, &flags, 0));
    INVALID(cudaHostGetFlags(&flags, &flags));
    INVALID(cudaHostRegister(memory, 8, 0));
#ifdef __HIPCC__
    OK(hipFree(memory));
#else
    INVALID(cudaFree(memory));
    OK(cudaFreeHost(memory));
#endif
    INVALID(cudaFreeHost(memory));
    INVALID(cudaHostAlloc(&memory, 8, 64));
    INVALID(cudaMallocHost(nullptr, 8));
}

CHECK(registered_memory) {
    std::vector<int> memory(100);
    int *on_device;
    OK(cudaHostRegister(&memory[10], 40, cudaHostRegisterMapped));
    FAILS(HostMemoryAlreadyRegistered, cudaHostRegister(&memory[0], 44, 0));
    FAILS(HostMemoryAlreadyRegistered, cudaHostRegister(&memory[19], 4, 0));
    OK(cudaHostGetDevicePointer(&on_device, &memory[12], 0));
    assign<<<1, 1>>>(on_device, 3);
    THAT(attributes_of(&memory[19]).type == cudaMemoryTypeHost);
    INVALID(cudaFreeHost(&memory[10]));
    OK(cudaHostUnregister(&memory[10]));
    THAT(memory[12] == 3);
    FAILS(HostMemoryNotRegistered, cudaHostUnregister(&memory[10]));
    INVALID(cudaHostRegister(&memory[0], 0, 0));
    INVALID(cudaHostUnregister(nullptr));
}

CHECK(managed_memory) {
    int *memory;
    OK(cudaMallocManaged(&memory, 3 * 4096));
    *memory = 1;
    append<<<1, 1>>>(memory, 2);
    OK(cudaDeviceSynchronize());
    THAT(*memory == 12 && attributes_of(memory).type == cudaMemoryTypeManaged);
    THAT(attributes_of(&shared_counter).type == cudaMemoryTypeManaged);

    auto range = [&](cudaMemRangeAttribute which, size_t size) {
        int value = 9;
        OK(cudaMemRangeGetAttribute(&value, 4, which, memory, size));
        return value;
    };
    cudaMemLocation host = {cudaMemLocationTypeHost, 0};
    OK(cudaMemAdvise(memory, 4096, cudaMemAdviseSetReadMostly, 0));
    THAT(range(cudaMemRangeAttributeReadMostly, 4096) == 1 && range(cudaMemRangeAttributeReadMostly, 4097) == 0);
    THAT(range(cudaMemRangeAttributePreferredLocation, 1) == cudaInvalidDeviceId);
    OK(cudaMemAdvise(memory, 8192, cudaMemAdviseSetPreferredLocation, host));
    THAT(range(cudaMemRangeAttributePreferredLocation, 8192) == cudaCpuDeviceId);
    OK(cudaMemPrefetchAsync(memory, 8192, 0));
    THAT(range(cudaMemRangeAttributeLastPrefetchLocation, 8192) == 0);
    OK(cudaMemPrefetchAsync(memory, 8192, host, 0));
    THAT(range(cudaMemRangeAttributeLastPrefetchLocation, 8192) == cudaCpuDeviceId);
    OK(cudaMemAdvise(memory, 4096, cudaMemAdviseSetAccessedBy, 0));
    int accessors[2];
    void *answer = accessors;
    size_t size = sizeof accessors;
    cudaMemRangeAttribute which = cudaMemRangeAttributeAccessedBy;
    OK(cudaMemRangeGetAttributes(&answer, &size, &which, 1, memory, 4096));
    THAT(accessors[0] == 0 && accessors[1] == cudaInvalidDeviceId);

    Device<> plain;
    Stream stream;
    OK(cudaStreamAttachMemAsync(stream, memory));
    OK(cudaStreamAttachMemAsync(stream, &shared_counter, sizeof(int), cudaMemAttachGlobal));
    INVALID(cudaStreamAttachMemAsync(stream, memory, 4));
    INVALID(cudaStreamAttachMemAsync(0, memory, 0, cudaMemAttachSingle));
    INVALID(cudaMemAdvise(plain, 4, cudaMemAdviseSetReadMostly, 0));
    INVALID(cudaMemAdvise(memory, 4, cudaMemoryAdvise(0), 0));
    INVALID(cudaMemPrefetchAsync(memory, 3 * 4096 + 1, 0));
    FAILS(InvalidDevice, cudaMemPrefetchAsync(memory, 4, 1));
    INVALID(cudaMemRangeGetAttribute(accessors, 8, cudaMemRangeAttributeReadMostly, memory, 4));
    INVALID(cudaMemRangeGetAttributes(&answer, &size, &which, 0, memory, 4));
    OK(cudaFree(memory));
    INVALID(cudaMallocManaged(&memory, 4, 0));
    GIVES(BY_VENDOR(cudaSuccess, cudaErrorInvalidValue), cudaMallocManaged(&memory, 0));
    cudaGetLastError();
}

static uint64_t pool_count(cudaMemPool_t pool, cudaMemPoolAttr which) {
    uint64_t value = -1;
    OK(cudaMemPoolGetAttribute(pool, which, &value));
    return value;
}

CHECK(a_pool_keeps_memory_up_to_its_threshold) {
    Stream stream;
    cudaMemPool_t pool;
    int *first, *second;
    uint64_t threshold = UINT64_MAX, zero = 0;
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    OK(cudaMallocAsync(&first, 1000, stream));
    THAT(pool_count(pool, cudaMemPoolAttrUsedMemCurrent) == 1000);
    OK(cudaFreeAsync(first, stream));
    INVALID(cudaFreeAsync(first, stream));
    OK(cudaMallocAsync(&second, 900, stream));
    THAT(second == first);
    OK(cudaFree(second));
    THAT(pool_count(pool, cudaMemPoolAttrUsedMemCurrent) == 0 && pool_count(pool, cudaMemPoolAttrUsedMemHigh) == 1000);
    THAT(pool_count(pool, cudaMemPoolAttrReservedMemCurrent) >= 1000);
    OK(cudaMemPoolTrimTo(pool, 0));
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
    THAT(pool_count(pool, cudaMemPoolAttrReservedMemCurrent) == 0 && pool_count(pool, cudaMemPoolAttrUsedMemHigh) == 0);

    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &zero));
    OK(cudaMallocAsync(&first, 1000, stream));
    OK(cudaFreeAsync(first, stream));
    OK(cudaStreamSynchronize(stream));
    THAT(pool_count(pool, cudaMemPoolAttrReservedMemCurrent) == 0);
    OK(cudaMalloc(&first, 4));
    OK(cudaFreeAsync(first, stream));

    INVALID(cudaMallocAsync(nullptr, 4, stream));
    FAILS(MemoryAllocation, cudaMallocAsync(&first, SIZE_MAX, stream));
    INVALID(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &zero));
    INVALID(cudaMemPoolGetAttribute(pool, cudaMemPoolAttr(0), &zero));
    INVALID(cudaMemPoolTrimTo(nullptr, 0));
    INVALID(cudaMemPoolDestroy(pool));
    FAILS(InvalidDevice, cudaDeviceGetDefaultMemPool(&pool, 1));
}

CHECK(memory_that_one_stream_still_uses_does_not_go_to_another) {
    Stream slow(cudaStreamNonBlocking), quick(cudaStreamNonBlocking);
    Device<> result;
    int *first, *second;
    OK(cudaMallocAsync(&first, 4, slow));
    assign<<<1, 1, 0, slow>>>(first, 1);
    OK(cudaStreamSynchronize(slow));
    OK(cudaMemcpyAsync(result, first, 4, cudaMemcpyDeviceToDevice, slow));
    OK(cudaFreeAsync(first, slow));
    OK(cudaMallocAsync(&second, 4, quick));
    assign<<<1, 1, 0, quick>>>(second, 2);
    OK(cudaStreamSynchronize(quick));
    OK(cudaFreeAsync(second, quick));
    OK(cudaStreamSynchronize(slow));
    THAT(result.first() == 1);
}

CHECK(pools_of_ones_own) {
    cudaMemPoolProps wanted = {};
    cudaMemPool_t pool, current;
    INVALID(cudaMemPoolCreate(&pool, &wanted));
    wanted.allocType = cudaMemAllocationTypePinned;
    wanted.location = {cudaMemLocationTypeDevice, 0};
    wanted.maxSize = 1 << 20;
    OK(cudaMemPoolCreate(&pool, &wanted));
    OK(cudaDeviceSetMemPool(0, pool));
    OK(cudaDeviceGetMemPool(&current, 0));
    THAT(current == pool);
    INVALID(cudaDeviceSetMemPool(0, nullptr));
    INVALID(cudaDeviceGetMemPool(nullptr, 0));

    cudaMemAccessDesc access = {wanted.location, cudaMemAccessFlagsProtReadWrite};
    cudaMemAccessFlags flags;
    OK(cudaMemPoolSetAccess(pool, &access, 1));
    OK(cudaMemPoolGetAccess(&flags, pool, &access.location));
    THAT(flags == cudaMemAccessFlagsProtReadWrite);
    access.location.id = 1;
    FAILS(InvalidDevice, cudaMemPoolSetAccess(pool, &access, 1));
    INVALID(cudaMemPoolGetAccess(&flags, pool, &access.location));

    int *memory, *more;
    OK(cudaMallocFromPoolAsync(&memory, 1 << 20, pool, 0));
    FAILS(MemoryAllocation, cudaMallocAsync(&more, 1, 0));
    OK(cudaMemPoolDestroy(pool));
    INVALID(cudaMallocFromPoolAsync(&more, 4, pool, 0));
    OK(cudaDeviceGetMemPool(&current, 0));
    THAT(current != pool);
    OK(cudaMemset(memory, 0, 1 << 20));
    OK(cudaFreeAsync(memory, 0));
}

#ifdef __HIPCC__
CHECK(hip_only_allocation) {
    char *memory;
    void *start;
    size_t size, pitch;
    unsigned type;
    OK(hipHostMalloc(&memory, 8, hipHostMallocCoherent));
    OK(hipHostFree(memory));
    INVALID(hipHostFree(memory));
    INVALID(hipHostMalloc(&memory, 8, hipHostMallocCoherent | hipHostMallocNonCoherent));
    OK(hipMemAllocHost(&start, 8));
    OK(hipHostFree(start));
    OK(hipExtMallocWithFlags((void **)&memory, 100, hipDeviceMallocFinegrained));
    OK(hipMemGetAddressRange(&start, &size, memory + 50));
    THAT(start == memory && size == 100);
    OK(hipMemPtrGetInfo(memory, &(size = 0)));
    OK(hipPointerGetAttribute(&type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, memory));
    THAT(size == 100 && type == hipMemoryTypeDevice);
    OK(hipFree(memory));
    FAILS(NotFound, hipMemGetAddressRange(&start, &size, memory));
    INVALID(hipMemPtrGetInfo(memory, &size));
    INVALID(hipPointerGetAttribute(&type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, memory));
    INVALID(hipExtMallocWithFlags(&start, 100, 99));
    OK(hipMemAllocPitch(&start, &pitch, 10, 2, 4));
    OK(hipFree(start));
    INVALID(hipMemAllocPitch(&start, &pitch, 10, 2, 3));
}
#endif
