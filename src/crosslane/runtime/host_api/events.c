// Events. Each is a marker of the driver's.
#include "api.h"

static status check_event(cudaEvent_t event) {
    TRY(ready());
    REQUIRE(is_handle(event, EVENT), InvalidResourceHandle);
    return cudaSuccess;
}

API cudaEventCreateWithFlags(cudaEvent_t *created, unsigned flags) {
    VALID(created && flags < 2 * cudaEventInterprocess);
    VALID(!(flags & cudaEventInterprocess) || flags & cudaEventDisableTiming);
    TRY(ready());
    struct xl_marker *marker;
    DRIVER(create_marker(&marker));
    LOCKED;
    cudaEvent_t event = *created = new_handle(EVENT, sizeof *event);
    event->marker = marker;
    event->flags = flags;
    return cudaSuccess;
}

HIP_API hipEventCreateWithFlags(hipEvent_t *created, unsigned flags) {
    unsigned fences = flags & (hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem);
    VALID(!(fences & (fences - 1)));
    return (status)cudaEventCreateWithFlags((cudaEvent_t *)created, flags & ~fences);
}

API cudaEventCreate(cudaEvent_t *created) { return cudaEventCreateWithFlags(created, cudaEventDefault); }
ALSO_HIP(EventCreate);

static void destroy_event(cudaEvent_t event) {
    driver->destroy_marker(event->marker);
    free(event->frontier.items);
    delete_handle(event);
}

static void destroy_events(void) {
    while (handles[EVENT]) destroy_event((cudaEvent_t)handles[EVENT]);
}

API cudaEventDestroy(cudaEvent_t event) {
    TRY(check_event(event));
    destroy_event(event);
    return cudaSuccess;
}
ALSO_HIP(EventDestroy);

static status record_event(cudaEvent_t event, cudaStream_t stream) {
    TRY(check_event(event));
    DRIVER(record(stream->queue, event->marker));
    LOCKED;
    event->is_recorded = true;
    event->capture_id = 0;
    return cudaSuccess;
}

static status hold_for_event(cudaEvent_t event, cudaStream_t stream) {
    TRY(check_event(event));
    if (event->is_recorded) DRIVER(hold_until(stream->queue, event->marker));
    return cudaSuccess;
}

API cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    TRY(check_event(event));
    VALID(flags <= cudaEventRecordExternal);
    TRY(resolve_stream(&stream));
    if (stream->capture && !flags) return capture_record(event, stream);
    return submit(&(struct work){cudaGraphNodeTypeEventRecord, .event = event}, stream);
}
ALSO_HIP(EventRecordWithFlags);

API cudaEventRecord(cudaEvent_t event, cudaStream_t stream) { return cudaEventRecordWithFlags(event, stream, 0); }
ALSO_HIP(EventRecord);

API cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    TRY(check_event(event));
    VALID(flags <= cudaEventWaitExternal);
    TRY(resolve_stream(&stream));
    if (!(flags && stream->capture) && is_captured_wait(event, stream)) return capture_wait(event, stream);
    return submit(&(struct work){cudaGraphNodeTypeWaitEvent, .event = event}, stream);
}
ALSO_HIP(StreamWaitEvent);

static status wait_for_event(cudaEvent_t event, bool block) {
    TRY(check_event(event) ?: check_event_is_live(event));
    if (event->is_recorded) DRIVER(wait_for_marker(event->marker, block));
    return noted(kernel_fault);
}

API cudaEventQuery(cudaEvent_t event) { return wait_for_event(event, false); }
ALSO_HIP(EventQuery);

API cudaEventSynchronize(cudaEvent_t event) {
    TRY(wait_for_event(event, true) ?: check_capture_modes());
    trim_pools();
    return cudaSuccess;
}
ALSO_HIP(EventSynchronize);

API cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    VALID(milliseconds);
    TRY(check_event(start) ?: check_event(end));
    REQUIRE(!((start->flags | end->flags) & cudaEventDisableTiming), InvalidResourceHandle);
    TRY(wait_for_event(start, false) ?: wait_for_event(end, false));
    REQUIRE(start->is_recorded && end->is_recorded, InvalidResourceHandle);
    double seconds;
    DRIVER(seconds_between(start->marker, end->marker, &seconds));
    *milliseconds = seconds * 1e3;
    return cudaSuccess;
}
ALSO_HIP(EventElapsedTime);
