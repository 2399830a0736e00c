// Streams and events. Work is a graph, and a wait runs only what it must, so whatever was left unordered runs too late.
#include <chrono>
#include <cstdio>
#include <map>

#include "core.h"

namespace stand_in {

struct Work {
    int card;
    std::function<void()> action;
    std::vector<std::shared_ptr<Work>> after;
    bool is_done = false;
    int polls = 0;
    std::chrono::steady_clock::time_point time = {};
};

namespace {

constexpr unsigned NON_BLOCKING = 1, NO_TIMING = 2;
constexpr int POLLS_BEFORE_PROGRESS = 2;

struct Stream {
    int card;
    bool is_blocking, is_destroyed = false;
    std::shared_ptr<Work> last = nullptr;
};

struct Event {
    int card;
    bool has_timing;
    std::shared_ptr<Work> recorded = nullptr;
};

auto& streams = *new std::map<Handle, Stream>;
auto& events = *new std::map<Handle, Event>;
auto& legacy_streams = *new std::map<int, Handle>;

Stream& stream_of(Handle handle) {
    thread_local auto& own_streams = *new std::map<int, Handle>;
    if (handle <= 2) {
        Handle& known = (handle == 2 ? own_streams : legacy_streams)[current_card()];
        handle = known = known ? known : create_stream(0);
    }
    auto found = streams.find(handle);
    require(found != streams.end() && !found->second.is_destroyed, INVALID_HANDLE, "no such stream");
    return found->second;
}

Event& event_of(Handle handle) {
    require(events.count(handle), INVALID_HANDLE, "no such event");
    return events[handle];
}

bool is_legacy(const Stream& stream) {
    return legacy_streams.count(stream.card) && &stream == &streams[legacy_streams[stream.card]];
}

std::shared_ptr<Work> append(Stream& stream, std::function<void()> action, std::shared_ptr<Work> also_after = nullptr) {
    auto work = std::make_shared<Work>(Work{stream.card, action, {also_after, stream.last}});
    if (stream.is_blocking)
        for (auto& [handle, other] : streams)
            if (other.card == stream.card && other.is_blocking && (is_legacy(stream) || is_legacy(other)))
                work->after.push_back(other.last);
    stream.last = work;
    return work;
}

void perform(Work& work) {
    context_stack().push_back(work.card);
    try {
        if (work.action && !card(work.card).fault) work.action();
    } catch (Failure& failure) {
        card(work.card).fault = failure.result;
        fprintf(stderr, "stand-in driver: fault %d: %s\n", failure.result, failure.why.c_str());
    }
    context_stack().pop_back();
    work.action = nullptr;
    work.is_done = true;
    work.time = std::chrono::steady_clock::now();
}

void run(const std::shared_ptr<Work>& goal) {
    for (std::vector<std::shared_ptr<Work>> path{goal}; !path.empty();) {
        auto work = path.back();
        if (!work || work->is_done) {
            path.pop_back();
        } else if (work->after.empty()) {
            perform(*work);
        } else {
            path.push_back(work->after.back());
            work->after.pop_back();
        }
    }
}

void poll(const std::shared_ptr<Work>& work) {
    if (work && !work->is_done && work->polls++ < POLLS_BEFORE_PROGRESS) fail(NOT_READY);
    finish(work);
}

}  // namespace

Handle new_handle() {
    static Handle last = 0x10000;
    return last += 16;
}

Handle create_stream(unsigned flags) {
    require(flags <= NON_BLOCKING, INVALID_VALUE, "unknown flags");
    Handle handle = new_handle();
    streams[handle] = {current_card(), flags != NON_BLOCKING};
    return handle;
}

void destroy_stream(Handle handle) {
    require(handle > 2, INVALID_HANDLE, "a default stream");
    stream_of(handle).is_destroyed = true;
}

int card_of_stream(Handle handle) { return stream_of(handle).card; }

std::shared_ptr<Work> enqueue(Handle stream, std::function<void()> action) {
    static const bool is_eager = !setting("STAND_IN_EAGER").empty();
    auto work = append(stream_of(stream), action);
    if (is_eager) run(work);
    return work;
}

void finish(const std::shared_ptr<Work>& work) {
    run(work);
    if (work && card(work->card).fault) fail(card(work->card).fault, "after a fault");
}

void synchronize_stream(Handle handle) {
    Stream& stream = stream_of(handle);
    finish(is_legacy(stream) ? append(stream, nullptr) : stream.last);
}

void query_stream(Handle handle) {
    poll(stream_of(handle).last);
    synchronize_stream(handle);
}

void synchronize_card(int index) {
    for (auto newest = streams.rbegin(); newest != streams.rend(); ++newest)
        if (newest->second.card == index) run(newest->second.last);
    if (card(index).fault) fail(card(index).fault, "after a fault");
}

Handle create_event(unsigned flags) {
    Handle handle = new_handle();
    events[handle] = {current_card(), !(flags & NO_TIMING)};
    return handle;
}

void destroy_event(Handle handle) { require(events.erase(handle), INVALID_HANDLE, "no such event"); }

void record_event(Handle event, Handle stream) {
    require(event_of(event).card == card_of_stream(stream), INVALID_HANDLE, "the event is another card's");
    event_of(event).recorded = enqueue(stream, nullptr);
}

void wait_for_event(Handle stream, Handle event) { append(stream_of(stream), nullptr, event_of(event).recorded); }

void synchronize_event(Handle handle) { finish(event_of(handle).recorded); }

void query_event(Handle handle) { poll(event_of(handle).recorded); }

float milliseconds_between(Handle first, Handle second) {
    for (Event* event : {&event_of(first), &event_of(second)}) {
        require(event->recorded && event->has_timing, INVALID_HANDLE, "the event has no time");
        require(event->recorded->is_done, NOT_READY, "the event has not happened");
    }
    auto elapsed = events[second].recorded->time - events[first].recorded->time;
    return std::chrono::duration<float, std::milli>(elapsed).count();
}

}  // namespace stand_in
