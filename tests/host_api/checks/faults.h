__global__ void insist(int value) { assert(value); }

CHECK(a_fault_comes_from_the_next_wait_and_stays_until_a_reset) {
    int *memory, back;
    cudaStream_t stream;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaMalloc(&memory, 4));
    OK(cudaStreamCreate(&stream));
    OK(cudaEventCreate(&event));
    OK(cudaGraphCreate(&graph, 0));
    add_append(graph, memory, 1);
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cudaMemcpyToSymbol(table, &(back = 9), 4));
    OK(LAUNCHED(assign<<<1, 1>>>(nullptr, 1)));
    FAILS(IllegalAddress, cudaMemcpy(&back, memory, 4, cudaMemcpyDeviceToHost));
    GIVES(cudaErrorIllegalAddress, cudaGetLastError());
    FAILS(IllegalAddress, cudaMalloc(&memory, 4));
    FAILS(IllegalAddress, cudaEventRecord(event));
    std::thread([] { FAILS(IllegalAddress, cudaDeviceSynchronize()); }).join();

    OK(cudaDeviceReset());
    OK(cudaGetLastError());
    INVALID(cudaGraphLaunch(executable, 0));
    THAT(cudaStreamDestroy(stream) != cudaSuccess);
    FAILS(InvalidResourceHandle, cudaEventDestroy(event));
    INVALID(cudaFree(memory));
    OK(cudaMemcpyFromSymbol(&back, table, 4));
    THAT(back == 1);
    Device<> number;
    append<<<1, 1, 0, cudaStreamPerThread>>>(number, 4);
    THAT(number.first() == 4);
}

CHECK(a_failed_assertion_has_its_own_code) {
    OK(LAUNCHED(insist<<<1, 1>>>(0)));
    FAILS(Assert, cudaStreamSynchronize(0));
    OK(cudaDeviceReset());
}
