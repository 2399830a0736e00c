static cudaGraph_t captured(cudaStream_t stream) {
    cudaGraph_t graph = nullptr;
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static cudaStreamCaptureStatus capture_state(cudaStream_t stream) {
    cudaStreamCaptureStatus state;
    OK(cudaStreamIsCapturing(stream, &state));
    return state;
}

CHECK(captured_work_runs_only_when_it_is_launched) {
    Device<> number;
    Stream stream, side;
    Event fork, join;
    int calls = 0, back = -1, *scratch;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&scratch, 4, stream));
    OK(cudaMemsetAsync(scratch, 0, 4, stream));
    OK(cudaEventRecord(fork, stream));
    OK(cudaStreamWaitEvent(side, fork));
    THAT(capture_state(side) == cudaStreamCaptureStatusActive);
    for (int digit : {1, 2}) append<<<1, 1, 0, side>>>(scratch, digit);
    OK(cudaEventRecord(join, side));
    OK(cudaLaunchHostFunc(stream, count_call, &calls));
    OK(cudaStreamWaitEvent(stream, join));
    OK(cudaMemcpyAsync(&back, scratch, 4, cudaMemcpyDeviceToHost, stream));
    OK(cudaFreeAsync(scratch, stream));
    Graph graph(captured(stream));
    OK(cudaDeviceSynchronize());
    size_t edges;
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, &edges));
    THAT(graph.size() == 7 && edges == 7 && calls == 0 && back == -1);
    THAT(capture_state(side) == cudaStreamCaptureStatusNone);
    Executable executable(graph);
    executable.run();
    executable.run();
    THAT(calls == 2 && back == 12);
}

CHECK(a_captured_stream_uses_the_memory_that_it_freed_again) {
    Stream stream, side;
    Event fork, join;
    int *first, *again, *elsewhere;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaEventRecord(fork, stream));
    OK(cudaStreamWaitEvent(side, fork));
    OK(cudaMallocAsync(&first, 64, stream));
    OK(cudaFreeAsync(first, stream));
    INVALID(cudaFreeAsync(first, stream));
    OK(cudaMallocAsync(&elsewhere, 64, side));
    OK(cudaMallocAsync(&again, 64, stream));
    OK(cudaFreeAsync(elsewhere, side));
    OK(cudaFreeAsync(again, stream));
    OK(cudaEventRecord(join, side));
    OK(cudaStreamWaitEvent(stream, join));
    Executable executable{Graph(captured(stream))};
    executable.run();
    executable.run();
    THAT(again == first && elsewhere != first && graph_bytes(cudaGraphMemAttrUsedMemCurrent) == 0);
}

CHECK(a_capture_takes_nodes_graphs_and_external_events) {
    Device<> number;
    Stream stream;
    Event timed;
    Graph graph, inner;
    add_append(inner, number, 4);
    Executable launched(inner);
    Node first = add_append(graph, number, 1);
    OK(cudaStreamBeginCaptureToGraph(stream, graph, &first, nullptr, 1, cudaStreamCaptureModeThreadLocal));
    append<<<1, 1, 0, stream>>>(number, 2);
    cudaStreamCaptureStatus state;
    unsigned long long id = 0;
    cudaGraph_t current;
    const Node *frontier;
    size_t count;
    OK(cudaStreamGetCaptureInfo(stream, &state, &id));
    OK(cudaStreamGetCaptureInfo_v2(stream, &state, nullptr, &current, &frontier, &count));
    THAT(state == cudaStreamCaptureStatusActive && id && current == graph && count == 1);
    Node added = add_append(current, number, 3, {frontier[0]});
    OK(cudaStreamUpdateCaptureDependencies(stream, &added, 1, cudaStreamSetCaptureDependencies));
    OK(cudaGraphLaunch(launched, stream));
    OK(cudaEventRecordWithFlags(timed, stream, cudaEventRecordExternal));
    OK(cudaStreamWaitEvent(stream, timed, cudaEventWaitExternal));
    FAILS(IllegalState, cudaGraphDestroy(graph));
    THAT(captured(stream) == graph);
    THAT(graph.size() == 6 && spelt_by(Executable(graph), number) == 1234);
    float milliseconds;
    OK(cudaEventElapsedTime(&milliseconds, timed, timed));
    FAILS(IllegalState, cudaStreamUpdateCaptureDependencies(stream, &added, 1));
    INVALID(cudaStreamBeginCaptureToGraph(stream, inner, &first, nullptr, 1, cudaStreamCaptureModeGlobal));
    INVALID(cudaStreamGetCaptureInfo(stream, nullptr));
    INVALID(cudaStreamIsCapturing(stream, nullptr));
}

#define INVALIDATES(error, ...)                                                                                        \
    do {                                                                                                               \
        OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));                                               \
        OK(cudaEventRecord(inside, stream));                                                                           \
        FAILS(error, __VA_ARGS__);                                                                                     \
        THAT(capture_state(stream) == cudaStreamCaptureStatusInvalidated);                                             \
        FAILS(StreamCaptureInvalidated, cudaMemsetAsync(number, 0, 4, stream));                                        \
        FAILS(StreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));                                         \
        THAT(!graph && capture_state(stream) == cudaStreamCaptureStatusNone);                                          \
    } while (0)

CHECK(what_a_graph_cannot_repeat_invalidates_the_capture) {
    Device<> number;
    Stream stream, other;
    Event inside, outside;
    cudaGraph_t graph;
    int *memory;
    OK(cudaEventRecord(outside, other));
    INVALIDATES(StreamCaptureUnsupported, cudaStreamSynchronize(stream));
    INVALIDATES(StreamCaptureUnsupported, cudaStreamSynchronize(other));
    INVALIDATES(StreamCaptureUnsupported, cudaStreamQuery(stream));
    INVALIDATES(StreamCaptureUnsupported, cudaDeviceSynchronize());
    INVALIDATES(StreamCaptureUnsupported, cudaMalloc(&memory, 4));
    INVALIDATES(StreamCaptureUnsupported, cudaFree(number));
    cudaStreamCallback_t callback = [](cudaStream_t, cudaError_t, void *) {};
    INVALIDATES(StreamCaptureUnsupported, cudaStreamAddCallback(stream, callback, nullptr, 0));
    INVALIDATES(StreamCaptureImplicit, cudaMemset(number, 0, 4));
    INVALIDATES(StreamCaptureImplicit, LAUNCHED(append<<<1, 1>>>(number, 1)));
    INVALIDATES(StreamCaptureImplicit, cudaStreamWaitEvent(0, inside));
    INVALIDATES(CapturedEvent, cudaEventQuery(inside));
    INVALIDATES(CapturedEvent, cudaEventSynchronize(inside));
    INVALIDATES(StreamCaptureIsolation, cudaStreamWaitEvent(stream, outside));
    INVALIDATES(StreamCaptureUnmatched, (cudaStreamWaitEvent(other, inside), cudaStreamEndCapture(other, &graph)));
    OK(cudaStreamBeginCapture(other, cudaStreamCaptureModeRelaxed));
    INVALIDATES(StreamCaptureMerge, cudaStreamWaitEvent(other, inside));
    FAILS(StreamCaptureInvalidated, cudaStreamEndCapture(other, &graph));
    THAT(number.first() == 0);
}

CHECK(a_capture_ends_where_it_began_with_all_streams_joined) {
    Device<> number;
    Stream stream, side;
    Event fork;
    cudaGraph_t graph;
    cudaStreamCaptureStatus state;
    FAILS(StreamCaptureUnsupported, cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    INVALID(cudaStreamBeginCapture(stream, cudaStreamCaptureMode(3)));
    FAILS(IllegalState, cudaStreamEndCapture(stream, &graph));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    FAILS(IllegalState, cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    FAILS(StreamCaptureImplicit, cudaStreamIsCapturing(0, &state));
    std::thread([&] { FAILS(StreamCaptureWrongThread, cudaStreamEndCapture(stream, &graph)); }).join();
    OK(cudaEventRecord(fork, stream));
    OK(cudaStreamWaitEvent(side, fork));
    append<<<1, 1, 0, side>>>(number, 1);
    FAILS(StreamCaptureUnjoined, cudaStreamEndCapture(stream, &graph));

    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, stream>>>(number, 1);
    OK(cudaEventRecord(fork, stream));
    OK(cudaStreamWaitEvent(side, fork));
    OK(cudaStreamUpdateCaptureDependencies(stream, nullptr, 0, cudaStreamSetCaptureDependencies));
    THAT(Graph(captured(stream)).size() == 1);
    Stream abandoned;
    OK(cudaStreamBeginCapture(abandoned, cudaStreamCaptureModeGlobal));
}

CHECK(capture_modes_say_who_may_allocate) {
    Stream stream(cudaStreamNonBlocking);
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    std::thread([] { Device<> allowed; }).join();
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    THAT(mode == cudaStreamCaptureModeGlobal && Device<>().first() == 0);
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    INVALID(cudaThreadExchangeStreamCaptureMode(nullptr));
    THAT(Graph(captured(stream)).size() == 0);

    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    void *memory;
    cudaGraph_t graph;
    std::thread([&] { FAILS(StreamCaptureUnsupported, cudaMalloc(&memory, 4)); }).join();
    FAILS(StreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));
}
