// Instructions for which threads wait for each other. Lanes meet only here: nothing else brings a warp together.
#include <algorithm>
#include <utility>

#include "machine.h"

namespace ptx {
namespace {

uint64_t source(Thread& thread, unsigned n) { return thread.read(thread.current().operands[n]); }

template <class Test> uint32_t lanes_where(Warp& warp, uint32_t lanes, Test test) {
    uint32_t found = 0;
    for_lanes(warp, lanes, [&](Thread& thread) { found |= uint32_t(bool(test(thread))) << thread.lane; });
    return found;
}

// The first source of each lane, read before any lane writes its result.
std::array<uint64_t, 32> offered(Warp& warp, uint32_t lanes) {
    std::array<uint64_t, 32> values{};
    for_lanes(warp, lanes, [&](Thread& t) { values[t.lane] = extend(source(t, 1), t.current().type); });
    return values;
}

void shuffle(Warp& warp, uint32_t lanes) {
    const auto values = offered(warp, lanes);
    for_lanes(warp, lanes, [&](Thread& thread) {
        const Instruction& i = thread.current();
        const int lane = thread.lane, b = source(thread, 2) & 31, c = source(thread, 3), segment = c >> 8 & 31;
        const int first = lane & segment, bound = first | (c & 31 & ~segment);
        int from = i.has(Mod::up)     ? lane - b
                   : i.has(Mod::down) ? lane + b
                   : i.has(Mod::bfly) ? lane ^ b
                                      : first | (b & ~segment);
        const bool in_range = i.has(Mod::up) ? from >= bound : from <= bound;
        if (!in_range) from = lane;
        thread.write_pair(i.operands[0], lanes >> from & 1 ? values[from] : thread.grid->random(), in_range);
    });
}

void vote(Warp& warp, uint32_t lanes) {
    const uint32_t ayes = lanes_where(warp, lanes, [](Thread& thread) { return source(thread, 1) & 1; });
    for_lanes(warp, lanes, [&](Thread& thread) {
        const Instruction& i = thread.current();
        const bool all = ayes == lanes, any = ayes;
        thread.write(i.operands[0], i.has(Mod::all)   ? all
                                    : i.has(Mod::any) ? any
                                    : i.has(Mod::uni) ? all || !any
                                                      : ayes);
    });
}

void match(Warp& warp, uint32_t lanes) {
    const auto values = offered(warp, lanes);
    for_lanes(warp, lanes, [&](Thread& thread) {
        const uint32_t same =
            lanes_where(warp, lanes, [&](Thread& t) { return values[t.lane] == values[thread.lane]; });
        const Instruction& i = thread.current();
        thread.write_pair(i.operands[0], i.has(Mod::any) || same == lanes ? same : 0, same == lanes);
    });
}

void reduce_lanes(Warp& warp, uint32_t lanes) {
    const auto values = offered(warp, lanes);
    int64_t total = values[__builtin_ctz(lanes)];
    for_lanes(warp, lanes & (lanes - 1), [&](Thread& thread) {
        const Instruction& i = thread.current();
        const int64_t value = values[thread.lane];
        total = i.has(Mod::add)    ? total + value
                : i.has(Mod::min)  ? std::min(total, value)
                : i.has(Mod::max)  ? std::max(total, value)
                : i.has(Mod::and_) ? total & value
                : i.has(Mod::or_)  ? total | value
                                   : total ^ value;
    });
    for_lanes(warp, lanes, [&](Thread& thread) { thread.write(thread.current().operands[0], total); });
}

void elect(Warp& warp, uint32_t lanes) {
    const unsigned leader = 31 - __builtin_clz(lanes);
    for_lanes(warp, lanes, [&](Thread& t) { t.write_pair(t.current().operands[0], leader, t.lane == leader); });
}

void join_collective(Thread& thread, const Instruction& i) {
    const uint32_t mask = thread.read(i.operands.back());
    if (!(mask >> thread.lane & 1)) fail(Error::undefined_behavior, "the mask %#x leaves out this lane", mask);
    thread.wait(State::at_collective, mask);
}

// Lanes meet if they have the same mask and the same instruction with the same qualifiers, at any place in the code.
void try_collective(Thread& thread) {
    if (thread.state != State::at_collective) return;
    Warp& warp = *thread.warp;
    const uint32_t lanes = thread.awaited & warp.live;
    if (lanes & warp.running) return;
    const uint32_t ready = lanes_where(warp, lanes, [&](Thread& other) {
        return other.state == State::at_collective && other.awaited == thread.awaited &&
               (other.next == thread.next || other.current().name == thread.current().name);
    });
    if (ready != lanes) return;
    thread.current().form->collective(warp, lanes);
    for_lanes(warp, lanes, [](Thread& other) { other.resume(); });
}

// A barrier's operands are: [result,] number, [count,] [predicate].
void join_barrier(Thread& thread, const Instruction& i) {
    const uint32_t number = thread.read(i.operands[i.has(Mod::red)]);
    if (number > 15) fail(Error::undefined_behavior, "there is no barrier %u", number);
    thread.wait(State::at_barrier, number);
}

std::optional<uint32_t> expected_count(Thread& thread) {
    const bool reduces = thread.current().has(Mod::red);
    if (thread.current().operands.size() != (reduces ? 4 : 2)) return std::nullopt;
    const uint32_t count = source(thread, reduces ? 2 : 1);
    if (!count || count % 32) fail(Error::undefined_behavior, "a barrier cannot count %u threads", count);
    return count;
}

void check_same_barrier(const Thread& one, const Thread& other, bool must_align) {
    if (one.next == other.next) return;
    const Instruction &a = one.current(), &b = other.current();
    const auto aligned = [](const Instruction& i) { return i.has(Mod::aligned) || i.name.compare(0, 4, "bar.") == 0; };
    if (must_align && (aligned(a) || aligned(b)))
        fail(Error::undefined_behavior, "threads reach an aligned barrier apart, at lines %u and %u", a.line, b.line);
    if (a.has(Mod::red) != b.has(Mod::red))
        fail(Error::undefined_behavior, "only one of the barriers at lines %u and %u reduces", a.line, b.line);
}

Thread& first_live(Warp& warp) { return warp.lanes[__builtin_ctz(warp.live)]; }

// A barrier counts whole warps. One arrives when all its lanes that have not exited are there.
bool try_arrival(Warp& warp) {
    if (!warp.live || warp.running || warp.at_barrier) return false;
    Thread& first = first_live(warp);
    const auto is_there = [&](Thread& t) { return t.state == State::at_barrier && t.awaited == first.awaited; };
    if (lanes_where(warp, warp.live, is_there) != warp.live) return false;
    for_lanes(warp, warp.live, [&](Thread& thread) { check_same_barrier(first, thread, true); });
    Barrier& barrier = first.block->barriers[first.awaited];
    barrier.warps += 1, barrier.expected = expected_count(first);
    if (first.current().has(Mod::arrive)) for_lanes(warp, warp.live, [](Thread& thread) { thread.resume(); });
    else warp.at_barrier = warp.live;
    return true;
}

void try_barrier(Block& block, unsigned number) {
    Barrier& barrier = block.barriers[number];
    if (!barrier.warps) return;
    const unsigned live = std::count_if(block.warps.begin(), block.warps.end(), [](Warp& warp) { return warp.live; });
    if (barrier.warps < (barrier.expected ? *barrier.expected / 32 : live)) return;
    std::vector<Thread*> waiting;
    for (Warp& warp : block.warps)
        if (warp.at_barrier && first_live(warp).awaited == number)
            for_lanes(warp, std::exchange(warp.at_barrier, 0), [&](Thread& thread) { waiting.push_back(&thread); });
    size_t ayes = 0;
    for (Thread* thread : waiting) {
        check_same_barrier(*waiting[0], *thread, !barrier.expected);
        if (thread->current().has(Mod::red)) ayes += thread->read(thread->current().operands.back()) & 1;
    }
    for (Thread* thread : waiting) {
        if (const Instruction& i = thread->current(); i.has(Mod::red))
            thread->write(i.operands[0], i.has(Mod::popc)   ? ayes
                                         : i.has(Mod::and_) ? ayes == waiting.size()
                                                            : ayes > 0);
        thread->resume();
    }
    barrier = {};
}

// Orders threads by how far they have come, taking the order of the text for the order of execution.
bool is_behind(const Thread& a, const Thread& b) {
    const auto place = [](const Thread& t, size_t depth) {
        return depth < t.frames.size() ? t.frames[depth].call : &t.current();
    };
    size_t depth = 1;
    while (depth < std::min(a.frames.size(), b.frames.size()) && place(a, depth) == place(b, depth)) ++depth;
    return place(a, depth) < place(b, depth);
}

Form collective(const char* syntax, const char* operands, void (*complete)(Warp&, uint32_t)) {
    return {syntax, operands, join_collective, nullptr, nullptr, complete};
}

}  // namespace

// PTX promises no more than the lane itself, but programs count on the convergence that hardware has in practice. So
// lanes wait here until the rest of the warp can go no further, and then those that are furthest behind go on together.
void release_activemask(Warp& warp) {
    warp.turns_kept_waiting = 0;
    const uint32_t waiting = lanes_where(warp, warp.live, [](Thread& t) { return t.state == State::at_activemask; });
    Thread* last = nullptr;
    for_lanes(warp, waiting, [&](Thread& thread) { last = !last || is_behind(thread, *last) ? &thread : last; });
    const uint32_t together = lanes_where(warp, waiting, [&](Thread& thread) { return !is_behind(*last, thread); });
    for_lanes(warp, together, [&](Thread& thread) {
        thread.write(thread.current().operands[0], together);
        thread.resume();
    });
}

void release_waiters(Thread& thread) {
    Warp& warp = *thread.warp;
    if (thread.state == State::exited) for_lanes(warp, warp.live & ~warp.running, try_collective);
    else try_collective(thread);
    if (try_arrival(warp) || !warp.live)
        for (unsigned number = 0; number < 16; ++number) try_barrier(*thread.block, number);
    if (!warp.running || thread.grid->launch.never_converge) release_activemask(warp);
}

Forms collective_forms() {
    return {
        collective("shfl sync up|down|bfly|idx b32", "dtuuu", shuffle),
        collective("vote sync all|any|uni pred", "dtu", vote),
        collective("vote sync ballot b32", "dtu", vote),
        collective("match any|all sync b32|b64", "dtu", match),
        collective("redux sync add|min|max u32|s32", "dtu", reduce_lanes),
        collective("redux sync and|or|xor b32", "dtu", reduce_lanes),
        collective("elect sync", "du", elect),
        collective("bar warp sync", "u", [](Warp&, uint32_t) {}),
        {"activemask b32", "d", [](Thread& thread, const Instruction&) { thread.wait(State::at_activemask); }},
        {"bar cta? sync", "u?u", join_barrier},
        {"bar cta? arrive", "uu", join_barrier},
        {"bar cta? red popc|and|or u32|pred", "duu?u", join_barrier},
        {"barrier cta? sync aligned?", "u?u", join_barrier},
        {"barrier cta? arrive aligned?", "uu", join_barrier},
        {"barrier cta? red popc|and|or aligned? u32|pred", "duu?u", join_barrier},
    };
}

}  // namespace ptx
