typedef std::vector<int> Ints;
typedef std::vector<unsigned char> Bytes;

static Bytes counting(size_t size) {
    Bytes bytes(size);
    std::iota(bytes.begin(), bytes.end(), 1);
    return bytes;
}

CHECK(linear_copies) {
    Device<> a, b;
    Stream stream;
    Ints values = {1, 2, 3, 4}, back(4);
    OK(cudaMemcpy(a, values.data(), 16, cudaMemcpyHostToDevice));
    OK(cudaMemcpyAsync(b + 1, a, 8, cudaMemcpyDefault, stream));
    OK(cudaMemcpyPeerAsync(b, 0, a + 3, 0, 4, stream));
    OK(cudaMemcpyPeer(b + 3, 0, a + 2, 0, 4));
    THAT(b.all() == Ints{4, 1, 2, 3});
    OK(cudaMemcpy(back.data(), values.data(), 16, cudaMemcpyHostToHost));
    THAT(back == values);
    OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDefault));
    INVALID(cudaMemcpy(nullptr, a, 4, cudaMemcpyDeviceToHost));
    INVALID(cudaMemcpy(a + 1, values.data(), 16, cudaMemcpyHostToDevice));
    INVALID(cudaMemcpyAsync(back.data(), a, SIZE_MAX, cudaMemcpyDeviceToHost));
    if (!is_on_a_gpu) INVALID(cudaMemcpy((void *)64, a, 4, cudaMemcpyDeviceToHost));
    FAILS(InvalidMemcpyDirection, cudaMemcpy(a, b, 4, cudaMemcpyKind(5)));
    FAILS(InvalidDevice, cudaMemcpyPeer(a, 1, b, 0, 4));
    FAILS(InvalidDevice, cudaMemcpyPeerAsync(a, 0, b, 1, 4));
    THAT(a.all() == values);
}

CHECK(pitched_copies_and_fills) {
    unsigned char *memory;
    size_t pitch;
    Bytes source = counting(5 * 3), back(4 * 3);
    OK(cudaMallocPitch(&memory, &pitch, 4, 3));
    THAT(pitch >= 4 && pitch % 256 == 0);
    OK(cudaMemcpy2D(memory, pitch, source.data(), 5, 4, 3, cudaMemcpyHostToDevice));
    OK(cudaMemset2D(memory + 1, pitch, 0x100 + 77, 1, 3));
    OK(cudaMemset2DAsync(memory + pitch + 2, pitch, 88, 2, 1));
    OK(cudaMemcpy2DAsync(back.data(), 4, memory, pitch, 4, 3, cudaMemcpyDeviceToHost));
    OK(cudaDeviceSynchronize());
    THAT(back == Bytes{1, 77, 3, 4, 6, 77, 88, 88, 11, 77, 13, 14});
    FAILS(InvalidPitchValue, cudaMemcpy2D(memory, pitch, source.data(), 3, 4, 3, cudaMemcpyHostToDevice));
    INVALID(cudaMemcpy2DAsync(memory, pitch, source.data(), 1, 1, 4, cudaMemcpyHostToDevice));
    INVALID(cudaMemset2D(memory, pitch, 0, pitch + 1, 1));
    INVALID(cudaMemset2DAsync(memory, pitch, 0, 1, 4));
    OK(cudaFree(memory));
    INVALID(cudaMallocPitch(&memory, nullptr, 1, 1));
    FAILS(MemoryAllocation, cudaMallocPitch(&memory, &pitch, 1, SIZE_MAX));
}

CHECK(boxes) {
    cudaPitchedPtr box;
    cudaExtent whole = make_cudaExtent(6, 5, 4);
    Bytes source = counting(120), back(120);
    cudaPitchedPtr host = make_cudaPitchedPtr(source.data(), 6, 6, 5);
    OK(cudaMalloc3D(&box, whole));
    OK(cudaMemset3D(box, 200, whole));
    OK(cudaMemset3DAsync(box, 201, make_cudaExtent(1, 2, 3)));
    cudaMemcpy3DParms in = {0, {1, 0, 2}, host, 0, {3, 2, 1}, box, {2, 3, 2}, cudaMemcpyHostToDevice};
    OK(cudaMemcpy3DAsync(&in));
    cudaMemcpy3DPeerParms within = {0, {3, 2, 1}, box, 0, 0, {5, 4, 3}, box, 0, {1, 1, 1}};
    OK(cudaMemcpy3DPeer(&within));
    within.dstPos.x = 4;
    OK(cudaMemcpy3DPeerAsync(&within));
    cudaMemcpy3DParms out = {0, {}, box, 0, {}, make_cudaPitchedPtr(back.data(), 6, 6, 5), whole, cudaMemcpyDefault};
    OK(cudaMemcpy3D(&out));
    for (int i = 0; i < 120; i++) {
        int x = i % 6, y = i / 6 % 5, z = i / 30, expected = x < 1 && y < 2 && z < 3 ? 201 : 200;
        if (x >= 3 && x < 5 && y >= 2 && z >= 1 && z < 3) expected = source[(z + 1) * 30 + (y - 2) * 6 + x - 2];
        if (i >= 118) expected = source[61];
        THAT(back[i] == expected);
    }
    in.dstPos.z = 3;
    INVALID(cudaMemcpy3D(&in));
    in.dstPos = make_cudaPos(0, 3, 0);
    INVALID(cudaMemcpy3DAsync(&in));
    out.dstPtr.pitch = 5;
    FAILS(InvalidPitchValue, cudaMemcpy3D(&out));
    INVALID(cudaMemcpy3D(nullptr));
    within.srcDevice = 1;
    FAILS(InvalidDevice, cudaMemcpy3DPeer(&within));
    INVALID(cudaMemcpy3DPeerAsync(nullptr));
    INVALID(cudaMemset3D(box, 0, make_cudaExtent(1, 2, 5)));
    INVALID(cudaMemset3DAsync(box, 0, make_cudaExtent(1, 6, 2)));
    INVALID(cudaMalloc3D(nullptr, whole));
    OK(cudaFree(box.ptr));
}

CHECK(fills) {
    Device<> memory;
    int on_stack;
    OK(cudaMemset(memory + 1, 1, 8));
    OK(cudaMemsetAsync(memory + 2, -1, 8));
    THAT(memory.all() == Ints{0, 0x01010101, -1, -1});
    OK(cudaMemset(nullptr, 0, 0));
    INVALID(cudaMemset(nullptr, 0, 4));
    INVALID(cudaMemset(&on_stack, 0, 4));
    INVALID(cudaMemsetAsync(memory + 1, 0, 16));
}

__constant__ int factor;
__device__ int unnamed[2] = {8, 9};
__device__ int *points_to_unnamed = unnamed;
__global__ void scale_table() { table[threadIdx.x] *= factor, shared_counter = 6; }

CHECK(symbols) {
    int three = 3, ten = 10, *address;
    Ints back(4);
    size_t size;
    OK(cudaMemcpyToSymbol(factor, &three, 4));
    OK(cudaMemcpyToSymbolAsync(table, &ten, 4, 8));
    scale_table<<<1, 4>>>();
    OK(cudaMemcpyFromSymbol(back.data(), table, 16));
    THAT(back == Ints{3, 6, 30, 12} && shared_counter == 6);
    OK(cudaGetSymbolAddress((void **)&address, table));
    OK(cudaGetSymbolSize(&size, table));
    THAT(size == 16 && attributes_of(address).type == cudaMemoryTypeDevice);
    OK(cudaMemset(address, 0, 8));
    OK(cudaMemcpyFromSymbolAsync(back.data(), table, 8, 4));
    OK(cudaDeviceSynchronize());
    THAT(back == Ints{0, 30, 30, 12});
    INVALID(cudaMemset(address, 0, 17));

    OK(cudaMemcpyFromSymbol(&address, points_to_unnamed, sizeof address));
    OK(cudaMemset(address, 0, 4));
    OK(cudaMemcpy(back.data(), address, 8, cudaMemcpyDeviceToHost));
    THAT(back[0] == 0 && back[1] == 9);

    FAILS(InvalidSymbol, cudaMemcpyToSymbol(three, &ten, 4));
    FAILS(InvalidSymbol, cudaMemcpyToSymbol("factor", &ten, 4));
    FAILS(InvalidSymbol, cudaGetSymbolAddress((void **)&address, three));
    FAILS(InvalidSymbol, cudaGetSymbolSize(&size, three));
    INVALID(cudaMemcpyToSymbolAsync(table, back.data(), 16, 4));
    INVALID(cudaMemcpyFromSymbol(back.data(), table, 4, SIZE_MAX));
    FAILS(InvalidMemcpyDirection, cudaMemcpyToSymbol(factor, &ten, 4, 0, cudaMemcpyDeviceToHost));
    FAILS(InvalidMemcpyDirection, cudaMemcpyFromSymbolAsync(&ten, factor, 4, 0, cudaMemcpyHostToDevice));
}

#ifdef __HIPCC__
CHECK(hip_only_copies_and_fills) {
    Device<> a(6);
    Stream stream;
    Ints values = {1, 2}, back(6);
    OK(hipMemcpyHtoD(a, &values[0], 4));
    OK(hipMemcpyHtoDAsync(a + 1, &values[1], 4, stream));
    OK(hipMemcpyDtoD(a + 2, a, 8));
    OK(hipMemcpyDtoDAsync(a + 4, a + 1, 8, stream));
    OK(hipMemcpyDtoHAsync(&back[0], a, 8, stream));
    OK(hipMemcpyDtoH(&back[2], a + 2, 8));
    OK(hipMemcpyWithStream(&back[4], a + 4, 8, hipMemcpyDeviceToHost, stream));
    THAT(back == Ints{1, 2, 1, 2, 2, 1});
    OK(hipMemsetD8(a, 1, 3));
    OK(hipMemsetD8Async(a + 1, 2, 4, stream));
    OK(hipMemsetD16(a + 2, 0x304, 2));
    OK(hipMemsetD16Async(a + 3, 0x506, 1, stream));
    OK(hipMemsetD32(a + 4, 70000, 2));
    OK(hipMemsetD32Async(a + 5, -8, 1, stream));
    THAT(a.all() == Ints{0x010101, 0x02020202, 0x03040304, 0x506, 70000, -8});
    INVALID(hipMemsetD32(a, 0, 7));
    INVALID(hipMemsetD16((char *)a.at + 1, 0, 1));
    INVALID(hipMemcpyHtoD(a, nullptr, 4));
    INVALID(hipMemcpyWithStream(back.data(), a, 28, hipMemcpyDeviceToHost, stream));
}
#endif
