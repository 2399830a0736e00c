// Handing work to the driver, in the order that its stream promises.
#include "api.h"

static status run_fill(const cudaMemsetParams *fill, struct xl_queue *queue) {
    size_t width = fill->width * fill->elementSize, size = width * fill->height;
    if (!size) return cudaSuccess;
    bool is_dense = fill->height == 1 || fill->pitch == width;
    struct xl_rows rows = is_dense ? (struct xl_rows){size, 1, size, 0}
                                   : (struct xl_rows){width, fill->height, fill->pitch, 0};
    return from_driver(driver->fill(queue, fill->dst, fill->value, fill->elementSize, &rows));
}

static status run_work(const struct work *work, cudaStream_t stream) {
    const struct kernel_launch *launch = &work->launch;
    switch (work->type) {
    case cudaGraphNodeTypeKernel:
        return from_driver(driver->launch(stream->queue, launch->kernel, &launch->geometry, launch->packed));
    case cudaGraphNodeTypeMemcpy: return run_copy(&work->copy, stream->queue);
    case cudaGraphNodeTypeMemset: return run_fill(&work->fill, stream->queue);
    case cudaGraphNodeTypeHost: return from_driver(driver->call(stream->queue, work->host.fn, work->host.userData));
    case cudaGraphNodeTypeEventRecord: return record_event(work->event, stream);
    case cudaGraphNodeTypeWaitEvent: return hold_for_event(work->event, stream);
    case cudaGraphNodeTypeGraph: return run_graph(work->child, stream);
    case cudaGraphNodeTypeMemAlloc: return set_graph_memory_live(work->memory, true);
    case cudaGraphNodeTypeMemFree: return set_graph_memory_live(work->memory, false);
    default: return cudaSuccess;
    }
}

static status submit(const struct work *work, cudaStream_t stream) {
    TRY(resolve_stream(&stream));
    if (stream->capture) return capture_work(work, stream);
    TRY(before_queueing(stream));
    status result = run_work(work, stream);
    after_queueing(stream);
    return noted(result);
}

static status submit_and_wait(const struct work *work, cudaStream_t stream) {
    TRY(resolve_stream(&stream));
    return submit(work, stream) ?: wait_for_stream(stream, true);
}
