// Streams. Each is a queue of the driver's, and markers give the legacy stream its order with those that block on it.
#include "api.h"

static status create_stream(cudaStream_t *created, unsigned flags, int priority) {
    struct xl_queue *queue;
    struct xl_marker *end;
    DRIVER(create_marker(&end));
    bool is_urgent = priority < LEAST_PRIORITY && driver->create_urgent_queue;
    enum xl_result result = is_urgent ? driver->create_urgent_queue(&queue) : driver->create_queue(&queue);
    if (result != XL_OK) {
        driver->destroy_marker(end);
        return noted(from_driver(result));
    }
    LOCKED;
    cudaStream_t stream = *created = new_handle(STREAM, sizeof *stream);
    stream->queue = queue;
    stream->end = end;
    stream->flags = flags;
    stream->hints.policy = cudaSyncPolicyAuto;
    return write_hint(&stream->hints, cudaLaunchAttributePriority, &(cudaLaunchAttributeValue){.priority = priority});
}

static bool blocks_on_legacy(cudaStream_t stream) {
    return stream != legacy_stream && !(stream->flags & cudaStreamNonBlocking);
}

// Makes `later` wait for the work of `earlier`, unless `seen` says that it already does.
static status order_streams(cudaStream_t earlier, cudaStream_t later, uint64_t *seen) {
    uint64_t submitted = earlier->submitted;
    if (*seen == submitted) return cudaSuccess;
    DRIVER(record(earlier->queue, earlier->end));
    DRIVER(hold_until(later->queue, earlier->end));
    *seen = submitted;
    return cudaSuccess;
}

static status before_queueing(cudaStream_t stream) {
    if (stream->flags & cudaStreamNonBlocking) return cudaSuccess;
    LOCKED;
    if (stream != legacy_stream) return order_streams(legacy_stream, stream, &stream->seen_of_legacy);
    EACH_HANDLE(cudaStream_t, other, STREAM) {
        if (!blocks_on_legacy(other)) continue;
        if (other->capture) TRY(check_stream_is_live(other, cudaErrorStreamCaptureImplicit));
        TRY(order_streams(other, stream, &other->seen_by_legacy));
    }
    return cudaSuccess;
}

// Counted afterwards, so that whoever sees the count can put a marker behind the work.
static void after_queueing(cudaStream_t stream) { stream->submitted++; }

static void destroy_stream(cudaStream_t stream) {
    abandon_capture(stream);
    driver->destroy_queue(stream->queue);
    driver->destroy_marker(stream->end);
    free(stream->frontier.items);
    free(stream->frees.items);
    delete_handle(stream);
}

static void destroy_streams(void) {
    legacy_stream = NULL;
    while (handles[STREAM]) destroy_stream((cudaStream_t)handles[STREAM]);
}

// A reset of the device destroys a thread's own stream too, which the id tells.
static _Thread_local struct {
    cudaStream_t stream;
    uint64_t id;
} own;
static pthread_key_t own_stream_key;

static bool has_own_stream(void) { return is_handle(own.stream, STREAM) && own.stream->handle.id == own.id; }

static void destroy_own_stream(UNUSED void *stream) {
    if (has_own_stream()) cudaStreamDestroy(own.stream);
}

static void create_own_stream_key(void) { pthread_key_create(&own_stream_key, destroy_own_stream); }

static status find_own_stream(cudaStream_t *stream) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!has_own_stream()) {
        TRY(create_stream(&own.stream, cudaStreamDefault, 0));
        own.id = own.stream->handle.id;
        pthread_once(&once, create_own_stream_key);
        pthread_setspecific(own_stream_key, own.stream);
    }
    *stream = own.stream;
    return cudaSuccess;
}

static status create_legacy_stream(void) {
    LOCKED;
    cudaStream_t stream = legacy_stream;
    if (!stream) TRY(create_stream(&stream, cudaStreamDefault, 0));
    legacy_stream = stream;
    return cudaSuccess;
}

// Defined by the files that are built with `--default-stream per-thread`.
XL_EXPORT extern char __xl_per_thread_default_stream __attribute__((weak));

static bool has_per_thread_default(void) { return &__xl_per_thread_default_stream; }

// HIP has a code of its own for a stream that has been destroyed.
static const void *lately_destroyed_by_hip[64];

static status error_for_stale(cudaStream_t stream) {
    LOCKED;
    for (size_t i = 0; stream && i < COUNT(lately_destroyed_by_hip); i++)
        if (lately_destroyed_by_hip[i] == stream) return hipErrorContextIsDestroyed;
    return cudaErrorInvalidResourceHandle;
}

static status resolve_stream(cudaStream_t *stream) {
    TRY(ready());
    if (!legacy_stream) TRY(create_legacy_stream());
    // The legacy stream orders all that a thread's own would, which suits a program that mixes both kinds of file.
    // Only a capture can tell them apart.
    if (!*stream && has_per_thread_default() && is_anything_captured()) *stream = cudaStreamPerThread;
    if (*stream == cudaStreamPerThread) return find_own_stream(stream);
    if (!*stream || *stream == cudaStreamLegacy) *stream = legacy_stream;
    return *stream == legacy_stream || is_handle(*stream, STREAM) ? cudaSuccess : noted(error_for_stale(*stream));
}

API cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    VALID(stream && flags <= cudaStreamNonBlocking);
    TRY(ready());
    return create_stream(stream, flags, priority);
}
ALSO_HIP(StreamCreateWithPriority);

API cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, 0);
}
ALSO_HIP(StreamCreateWithFlags);

API cudaStreamCreate(cudaStream_t *stream) { return cudaStreamCreateWithPriority(stream, cudaStreamDefault, 0); }
ALSO_HIP(StreamCreate);

API cudaStreamDestroy(cudaStream_t stream) {
    TRY(ready());
    LOCKED;
    if (!is_handle(stream, STREAM)) return noted(error_for_stale(stream));
    if (blocks_on_legacy(stream)) TRY(order_streams(stream, legacy_stream, &stream->seen_by_legacy));
    destroy_stream(stream);
    return cudaSuccess;
}

HIP_API hipStreamDestroy(hipStream_t stream) {
    static size_t count;
    TRY(cudaStreamDestroy((cudaStream_t)stream));
    LOCKED;
    lately_destroyed_by_hip[count++ % COUNT(lately_destroyed_by_hip)] = stream;
    return hipSuccess;
}

static status wait_for_stream(cudaStream_t stream, bool block) {
    TRY(check_stream_is_live(stream, cudaErrorStreamCaptureUnsupported));
    if (stream == legacy_stream) TRY(before_queueing(stream));
    DRIVER(wait(stream->queue, block));
    return noted(kernel_fault);
}

API cudaStreamSynchronize(cudaStream_t stream) {
    TRY(resolve_stream(&stream) ?: wait_for_stream(stream, true) ?: check_capture_modes());
    trim_pools();
    return cudaSuccess;
}
ALSO_HIP(StreamSynchronize);

API cudaStreamQuery(cudaStream_t stream) { return resolve_stream(&stream) ?: wait_for_stream(stream, false); }
ALSO_HIP(StreamQuery);

API cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *argument) {
    VALID(function);
    return submit(&(struct work){cudaGraphNodeTypeHost, .host = {function, argument}}, stream);
}
ALSO_HIP(LaunchHostFunc);

struct callback {
    cudaStreamCallback_t function;
    cudaStream_t stream;  // as the program named it
    void *argument;
};

static void run_callback(void *record) {
    struct callback callback = *(struct callback *)record;
    free(record);
    callback.function(callback.stream, kernel_fault, callback.argument);
}

API cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *argument, unsigned flags) {
    VALID(function && !flags);
    cudaStream_t named = stream;
    TRY(resolve_stream(&stream));
    TRY(check_stream_is_live(stream, cudaErrorStreamCaptureUnsupported));
    struct callback *callback = zeroed(sizeof *callback);
    *callback = (struct callback){function, named, argument};
    status result = cudaLaunchHostFunc(stream, run_callback, callback);
    if (result) free(callback);
    return result;
}
ALSO_HIP(StreamAddCallback);
