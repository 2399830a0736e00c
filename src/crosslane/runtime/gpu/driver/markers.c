// Markers, which are the vendor's events, and the time between them.
#include "gpu_driver.h"

// While the driver compiled or loaded. Its events bracket just the time for which that left a queue idle.
struct pause {
    struct pause *earlier;
    struct event *start, *end;
};

struct xl_marker {
    struct event *event;
    struct xl_queue *queue;  // where it was last recorded
    struct pause *pauses;    // that came before it there
};

// Where this thread last recorded a marker, which may be the start of a measurement.
static _Thread_local struct xl_queue *timed_queue;
static _Thread_local struct pause *open_pause;

enum xl_result create_marker(struct xl_marker **marker) {
    struct event *event;
    TRY(VENDOR(create_event(&event, 0)));
    *(*marker = present(malloc(sizeof **marker))) = (struct xl_marker){.event = event};
    return XL_OK;
}

void destroy_marker(struct xl_marker *marker) {
    QUIETLY(destroy_event(marker->event));
    free(marker);
}

enum xl_result record(struct xl_queue *queue, struct xl_marker *marker) {
    if (is_closed()) return XL_OK;
    marker->queue = timed_queue = queue;
    marker->pauses = queue->pauses;
    return VENDOR(record_event(marker->event, queue->stream));
}

enum xl_result hold_until(struct xl_queue *queue, struct xl_marker *marker) {
    return is_closed() ? XL_OK : VENDOR(hold_stream(queue->stream, marker->event, 0));
}

enum xl_result wait_for_marker(struct xl_marker *marker, bool block) {
    if (is_closed()) return XL_OK;
    return (block ? VENDOR(await_event(marker->event)) : VENDOR(query_event(marker->event))) ?: read_reports(false);
}

// While another queue works, the time is not lost, and leaving it out would flatter that work.
static bool is_alone(const struct xl_queue *queue) {
    bool exists = false;  // a reset may have taken it
    for (struct xl_queue *other = all_queues; other; other = other->next) {
        exists |= other == queue;
        if (other != queue && VENDOR(query_stream(other->stream))) return false;
    }
    return exists;
}

static enum xl_result record_new_event(struct event **event) {
    return VENDOR(create_event(event, 0)) ?: VENDOR(record_event(*event, timed_queue->stream));
}

void stop_clock(void) {
    struct event *start;
    if (timed_queue && is_alone(timed_queue) && !record_new_event(&start))
        (open_pause = present(malloc(sizeof *open_pause)))->start = start;
}

void resume_clock(void) {
    struct pause *pause = open_pause;
    open_pause = NULL;
    if (!pause || record_new_event(&pause->end)) {
        free(pause);
        return;
    }
    pause->earlier = timed_queue->pauses;
    while (!atomic_compare_exchange_weak(&timed_queue->pauses, &pause->earlier, pause)) {}
}

enum xl_result seconds_between(struct xl_marker *first, struct xl_marker *second, double *seconds) {
    float whole, part;
    TRY(VENDOR(time_events(&whole, first->event, second->event)));
    double paused = 0;
    struct pause *pause = first->queue == second->queue && whole > 0 ? second->pauses : first->pauses;
    for (; pause && pause != first->pauses; pause = pause->earlier)
        if (!VENDOR(time_events(&part, pause->start, pause->end))) paused += part;
    *seconds = (paused < whole ? whole - paused : whole) * 1e-3;
    return XL_OK;
}
