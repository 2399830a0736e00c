// Queues. Each is a stream that does not block on the vendor's default one: the host API makes that order itself.
#include "gpu_driver.h"

enum { ORDINARY = 0, URGENT = -1 };

struct xl_queue *_Atomic all_queues;
static struct xl_queue *side_queue;
static pthread_mutex_t queues_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

struct host_call {
    void (*function)(void *);
    void *argument;
};

static enum xl_result create_with_priority(int priority, struct xl_queue **created) {
    HOLDING(&queues_lock);
    struct xl_queue *queue = all_queues;
    while (queue && !(queue->is_destroyed && queue->priority == priority && !VENDOR(query_stream(queue->stream))))
        queue = queue->next;
    if (!queue) {
        struct stream *stream;
        TRY(VENDOR(create_stream(&stream, NON_BLOCKING, priority)));
        queue = present(malloc(sizeof *queue));
        *queue = (struct xl_queue){.next = all_queues, .stream = stream, .priority = priority};
        all_queues = queue;
    }
    queue->is_destroyed = false;
    *created = queue;
    return XL_OK;
}

enum xl_result create_queue(struct xl_queue **queue) { return create_with_priority(ORDINARY, queue); }

enum xl_result create_urgent_queue(struct xl_queue **queue) { return create_with_priority(URGENT, queue); }

void destroy_queue(struct xl_queue *queue) {
    HOLDING(&queues_lock);
    queue->is_destroyed = true;
}

// It is urgent because HIP shares a few hardware queues among all streams of one priority.
enum xl_result find_side_queue(struct xl_queue **queue) {
    HOLDING(&queues_lock);
    if (!side_queue) TRY(create_urgent_queue(&side_queue));
    *queue = side_queue;
    return XL_OK;
}

void forget_queues(void) {
    HOLDING(&queues_lock);
    all_queues = side_queue = NULL;
}

// On the library's thread, where a call back into it might never return.
static void run_call(void *given) {
    struct host_call host = *(struct host_call *)given;
    free(given);
    is_in_host_call = true;
    host.function(host.argument);
    is_in_host_call = false;
}

enum xl_result call(struct xl_queue *queue, void (*function)(void *), void *argument) {
    struct host_call *host = present(malloc(sizeof *host));
    *host = (struct host_call){function, argument};
    enum xl_result result = VENDOR(call_host(queue->stream, run_call, host));
    if (result) free(host);
    return result;
}

enum xl_result wait_for(struct xl_queue *queue, bool block) {
    if (is_closed()) return XL_OK;
    if (block)
        TRY(queue ? VENDOR(await_stream(queue->stream)) : VENDOR(synchronize()));
    else if (queue)
        TRY(VENDOR(query_stream(queue->stream)));
    else
        for (queue = all_queues; queue; queue = queue->next) TRY(VENDOR(query_stream(queue->stream)));
    return read_reports(false);
}
