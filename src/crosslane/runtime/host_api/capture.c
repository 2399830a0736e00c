// Stream capture: work goes into a graph instead of running, and events bring other streams in.
#include "graph.h"

struct capture {
    uint64_t id;
    cudaGraph_t graph;
    bool owns_graph, is_invalidated;
    cudaStream_t origin;
    cudaStreamCaptureMode mode;
    pthread_t thread;
    struct node_list let_go;  // what a stream had waited for when the program replaced its dependencies
    struct capture *next;
};

static struct capture *captures;
static uint64_t last_capture_id;
static _Thread_local cudaStreamCaptureMode thread_capture_mode;

#define EACH_CAPTURE(name) for (struct capture *name = captures; name; name = name->next)

static status invalidate(struct capture *capture, status error) {
    LOCKED;
    capture->is_invalidated = true;
    return noted(error);
}

static bool is_anything_captured(void) {
    LOCKED;
    return captures;
}

static struct capture *capture_into(cudaGraph_t graph) {
    EACH_CAPTURE(capture)
        if (capture->graph == graph) return capture;
    return NULL;
}

static bool is_being_captured(cudaGraph_t graph) { return capture_into(graph); }

static struct capture *capture_of_event(cudaEvent_t event) {
    EACH_CAPTURE(capture)
        if (capture->id == event->capture_id) return capture;
    return NULL;
}

static status check_stream_is_live(cudaStream_t stream, status error) {
    LOCKED;
    return stream->capture ? invalidate(stream->capture, error) : cudaSuccess;
}

static status check_event_is_live(cudaEvent_t event) {
    LOCKED;
    struct capture *capture = capture_of_event(event);
    return capture ? invalidate(capture, cudaErrorCapturedEvent) : cudaSuccess;
}

static status check_nothing_is_captured(void) {
    LOCKED;
    status result = cudaSuccess;
    EACH_CAPTURE(capture) result = invalidate(capture, cudaErrorStreamCaptureUnsupported);
    return result;
}

static status check_capture_modes(void) {
    if (thread_capture_mode == cudaStreamCaptureModeRelaxed) return cudaSuccess;
    LOCKED;
    status result = cudaSuccess;
    EACH_CAPTURE(capture) {
        bool forbids = pthread_equal(capture->thread, pthread_self())
                           ? capture->mode != cudaStreamCaptureModeRelaxed
                           : capture->mode == cudaStreamCaptureModeGlobal && thread_capture_mode == capture->mode;
        if (forbids) result = invalidate(capture, cudaErrorStreamCaptureUnsupported);
    }
    return result;
}

API cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
    VALID(mode && *mode <= cudaStreamCaptureModeRelaxed);
    cudaStreamCaptureMode old = thread_capture_mode;
    thread_capture_mode = *mode;
    *mode = old;
    return cudaSuccess;
}
ALSO_HIP(ThreadExchangeStreamCaptureMode);

// Captured work.

static status check_capture(cudaStream_t stream) {
    REQUIRE(stream->capture && !stream->capture->is_invalidated, StreamCaptureInvalidated);
    return cudaSuccess;
}

static void advance_frontier(cudaStream_t stream, cudaGraphNode_t node) {
    stream->frontier.count = 0;
    append_node(&stream->frontier, node);
}

static status capture_work(const struct work *work, cudaStream_t stream) {
    LOCKED;
    cudaGraphNode_t node;
    TRY(check_capture(stream));
    TRY(add_node(&node, stream->capture->graph, stream->frontier.items, stream->frontier.count, work));
    node->hints = stream->hints;
    advance_frontier(stream, node);
    return cudaSuccess;
}

static status capture_allocation(void **pointer, size_t size, cudaStream_t stream) {
    LOCKED;
    cudaGraphNode_t node;
    TRY(check_capture(stream));
    EACH_NODE(freeing, stream->frees) {
        struct allocation *memory = freeing->work.memory;
        if (memory->region.size != size) continue;
        remove_node(&stream->frees, freeing);
        *pointer = memory->region.start;
        return capture_work(&(struct work){cudaGraphNodeTypeMemAlloc, .memory = memory}, stream);
    }
    TRY(add_allocation_node(&node, stream->capture->graph, stream->frontier.items, stream->frontier.count, size));
    advance_frontier(stream, node);
    *pointer = node->work.memory->region.start;
    return cudaSuccess;
}

static status capture_free(void *pointer, cudaStream_t stream) {
    LOCKED;
    struct work work;
    TRY(check_capture(stream));
    TRY(describe_free(&work, stream->capture->graph, pointer));
    bool is_allocated_here = last_node_for(work.memory, stream->capture->graph);
    TRY(capture_work(&work, stream));
    if (is_allocated_here) append_node(&stream->frees, stream->frontier.items[0]);
    return cudaSuccess;
}

static status capture_record(cudaEvent_t event, cudaStream_t stream) {
    LOCKED;
    TRY(check_capture(stream));
    event->is_recorded = false;
    event->capture_id = stream->capture->id;
    event->frontier.count = 0;
    merge_nodes(&event->frontier, stream->frontier.items, stream->frontier.count);
    return cudaSuccess;
}

static bool is_captured_wait(cudaEvent_t event, cudaStream_t stream) {
    LOCKED;
    return stream->capture || capture_of_event(event);
}

static status capture_wait(cudaEvent_t event, cudaStream_t stream) {
    LOCKED;
    struct capture *capture = capture_of_event(event);
    if (!capture && !event->is_recorded) return cudaSuccess;
    if (!capture) return check_stream_is_live(stream, cudaErrorStreamCaptureIsolation);
    if (stream == legacy_stream) return invalidate(capture, cudaErrorStreamCaptureImplicit);
    if (stream->capture && stream->capture != capture) {
        stream->capture->is_invalidated = true;
        return invalidate(capture, cudaErrorStreamCaptureMerge);
    }
    stream->capture = capture;
    merge_nodes(&stream->frontier, event->frontier.items, event->frontier.count);
    return check_capture(stream);
}

// Beginning and ending.

static status check_can_begin(cudaStream_t *stream, cudaStreamCaptureMode mode) {
    if (!*stream && has_per_thread_default()) *stream = cudaStreamPerThread;
    TRY(resolve_stream(stream));
    VALID(mode <= cudaStreamCaptureModeRelaxed);
    REQUIRE(*stream != legacy_stream, StreamCaptureUnsupported);
    REQUIRE(!(*stream)->capture, IllegalState);
    return cudaSuccess;
}

static void begin_capture(cudaStream_t stream, cudaGraph_t graph, bool owns_graph, cudaStreamCaptureMode mode) {
    struct capture *capture = zeroed(sizeof *capture);
    *capture = (struct capture){++last_capture_id, graph, owns_graph, .origin = stream, .mode = mode,
                                .thread = pthread_self(), .next = captures};
    stream->capture = captures = capture;
}

API cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    LOCKED;
    TRY(check_can_begin(&stream, mode));
    begin_capture(stream, new_handle(GRAPH, sizeof(struct CUgraph_st)), true, mode);
    return cudaSuccess;
}
ALSO_HIP(StreamBeginCapture);

API cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t *after,
                                  UNUSED const cudaGraphEdgeData *edges, size_t count, cudaStreamCaptureMode mode) {
    LOCKED;
    TRY(check_can_begin(&stream, mode) ?: check_dependencies(graph, after, count));
    begin_capture(stream, graph, false, mode);
    merge_nodes(&stream->frontier, after, count);
    return cudaSuccess;
}
ALSO_HIP(StreamBeginCaptureToGraph);

// Whether the stream that began the capture has waited for the work of all that joined it.
static bool is_joined(const struct capture *capture) {
    bool *is_awaited = zeroed(capture->graph->nodes.count * sizeof *is_awaited), all = true;
    struct node_list pending = {0};
    EACH_NODE(node, capture->origin->frontier) append_node(&pending, node);
    EACH_NODE(node, capture->let_go) append_node(&pending, node);
    while (pending.count) {
        cudaGraphNode_t node = pending.items[--pending.count];
        if (!is_awaited[node->index]) EACH_NODE(earlier, node->dependencies) append_node(&pending, earlier);
        is_awaited[node->index] = true;
    }
    EACH_HANDLE(cudaStream_t, stream, STREAM)
        if (stream->capture == capture) EACH_NODE(node, stream->frontier) all &= is_awaited[node->index];
    free(pending.items);
    free(is_awaited);
    return all;
}

static void end_capture(struct capture *capture, bool keeps_graph) {
    EACH_HANDLE(cudaStream_t, stream, STREAM)
        if (stream->capture == capture) stream->capture = NULL, stream->frontier.count = stream->frees.count = 0;
    struct capture **link = &captures;
    while (*link != capture) link = &(*link)->next;
    *link = capture->next;
    if (capture->owns_graph && !keeps_graph) destroy_graph(capture->graph);
    free(capture->let_go.items);
    free(capture);
}

static void abandon_captures_into(cudaGraph_t graph) {
    for (struct capture *capture; (capture = capture_into(graph));) end_capture(capture, true);
}

static void abandon_capture(cudaStream_t stream) {
    if (stream->capture && stream->capture->origin == stream) end_capture(stream->capture, false);
}

API cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    TRY(resolve_stream(&stream));
    LOCKED;
    struct capture *capture = stream->capture;
    REQUIRE(capture, IllegalState);
    VALID(graph || !capture->owns_graph);
    if (graph) *graph = NULL;
    if (capture->origin != stream) return invalidate(capture, cudaErrorStreamCaptureUnmatched);
    bool may_end = capture->mode == cudaStreamCaptureModeRelaxed || pthread_equal(capture->thread, pthread_self());
    REQUIRE(may_end, StreamCaptureWrongThread);
    status result = check_capture(stream) ?: is_joined(capture) ? cudaSuccess : cudaErrorStreamCaptureUnjoined;
    if (graph && !result) *graph = capture->graph;
    end_capture(capture, !result);
    return noted(result);
}
ALSO_HIP(StreamEndCapture);

// Queries.

API cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *state, unsigned long long *id,
                             cudaGraph_t *graph, const cudaGraphNode_t **frontier, size_t *count) {
    VALID(state);
    TRY(resolve_stream(&stream));
    LOCKED;
    if (stream == legacy_stream)
        EACH_HANDLE(cudaStream_t, other, STREAM)
            REQUIRE(!other->capture || !blocks_on_legacy(other), StreamCaptureImplicit);
    const struct capture *capture = stream->capture;
    *state = !capture                  ? cudaStreamCaptureStatusNone
             : capture->is_invalidated ? cudaStreamCaptureStatusInvalidated
                                       : cudaStreamCaptureStatusActive;
    if (id) *id = capture ? capture->id : 0;
    if (graph) *graph = capture ? capture->graph : NULL;
    if (frontier) *frontier = stream->frontier.items;
    if (count) *count = stream->frontier.count;
    return cudaSuccess;
}
ALIAS(cudaStreamGetCaptureInfo_v2, cudaStreamGetCaptureInfo);
ALIAS(hipStreamGetCaptureInfo_v2, cudaStreamGetCaptureInfo);

HIP_API hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *state, unsigned long long *id) {
    return hipStreamGetCaptureInfo_v2(stream, state, id, NULL, NULL, NULL);
}

API cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *state) {
    return cudaStreamGetCaptureInfo(stream, state, NULL, NULL, NULL, NULL);
}
ALSO_HIP(StreamIsCapturing);

API cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *nodes, size_t count, unsigned flags) {
    TRY(resolve_stream(&stream));
    LOCKED;
    REQUIRE(stream->capture, IllegalState);
    VALID(flags <= cudaStreamSetCaptureDependencies);
    TRY(check_dependencies(stream->capture->graph, nodes, count));
    if (flags == cudaStreamSetCaptureDependencies) {
        EACH_NODE(node, stream->frontier) append_node(&stream->capture->let_go, node);
        stream->frontier.count = stream->frees.count = 0;
    }
    merge_nodes(&stream->frontier, nodes, count);
    return cudaSuccess;
}
ALSO_HIP(StreamUpdateCaptureDependencies);
