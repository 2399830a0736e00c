#include "table.h"

// `next()` is true when a thread's turn has come. Each row records who is active at one place.
#define TURNS int turn = 0; auto next = [&] { return turn++ == own; }
#define HERE __activemask()

struct Guard {
    int &count;
    __device__ ~Guard() { count += 0; }
};

__global__ void leaving_loops(Cell *table, const int *own_, int yes) {
    int own = own_[start(table)];
    { TURNS; for (int i = 0; i < 9; ++i) if (next()) { PUT_AS(before_break, HERE); break; } }
    { TURNS; for (int i = 0; i < 9; ++i) if (next()) break; PUT_AS(after_break, HERE); }
    { TURNS; for (;;) if (next()) { PUT_AS(before_only_break, HERE); break; } }
    { TURNS; for (;;) if (next()) break; PUT_AS(after_only_break, HERE); }
    { TURNS; while (true) { if (!next()) continue; PUT_AS(past_continue, HERE); break; } }
    { TURNS; while (!next()) {} PUT_AS(after_while, HERE); }
    { TURNS; do { if (next()) { PUT_AS(in_do, HERE); break; } } while (true); }
    { TURNS; do {} while (!next()); PUT_AS(after_do, HERE); }
    { TURNS; for (;;) if (next()) { PUT_AS(before_goto, HERE); goto out; } out:; }
    { TURNS; for (;;) for (;;) if (next()) goto far; far: PUT_AS(after_goto, HERE); }
    { TURNS; again: if (!next()) goto again; PUT_AS(after_goto_loop, HERE); }
    { TURNS; for (;;) { Guard guard{turn}; if (next()) { PUT_AS(before_destructor, HERE); break; } } }
    { TURNS; for (Guard a{turn}; turn < 9;) { Guard b{turn}; if (next()) break; } PUT_AS(after_destructor, HERE); }
    { TURNS; for (;;) { for (;;) if (next()) goto on; on: if (yes) break; } PUT_AS(after_inner_goto, HERE); }
    { TURNS; [&] { while (turn < 9) if (next()) { PUT_AS(before_inner_return, HERE); return; } }(); }
    PUT_AS(after_call, HERE);
    { TURNS; while (true) { if (!next()) continue; PUT_AS(before_return, HERE); return; } }
}

__global__ void branches(Cell *table, const int *own_, int yes) {
    int own = own_[start(table)], count = 0;
    unsigned seen;
    if (own & 1) seen = HERE;  // the two arms are alike, but must not be merged
    else seen = HERE;
    PUT_AS(in_like_arms, seen);
    PUT_AS(after_if, HERE);
    PUT_AS(in_conditional, own > 1 ? HERE : 0);
    if (own == 0 || own == 2 || yes) PUT_AS(in_or, HERE);
    if (own != 0 && PUT_AS(in_and, HERE)) ++count;
    if (own < 2) count += own_[own];
    PUT_AS(between_like_tests, HERE);  // must not be copied into the arms of either neighbour
    if (own < 2) count *= own_[own + 2];
    switch (own) {
    case 0: ++count;
    case 1: PUT_AS(fallen_through, HERE); break;
    case 2: PUT_AS(in_case, HERE);
    default: ++count;
    }
    PUT_AS(after_switch, HERE);
    PUT(count);
}

__global__ void loops(Cell *table, const int *own_, const int *a_) {
    int i = start(table), own = own_[i], a = a_[i], company = 0, sum = 0, last = 0;
    for (int turn = 0;; ++turn) {
        company = company * 64 + __popc(__ballot(1));
        if (turn == own) break;
    }
    PUT(company);
    for (int turn = 0; turn < 4; ++turn) {
        if (turn == own) continue;
        sum += __reduce_add_sync(HERE, a);
    }
    PUT(sum);
    for (int turn = 0; turn <= own; ++turn) last = __popc(HERE);  // the same for all at each turn, but not afterwards
    PUT(last);
    for (bool served = false; !served;) {  // each turn serves the lanes that are like the first one left
        served = __shfl(own, __ffs(HERE) - 1) == own;
        if (served) PUT_AS(served_with, HERE);
    }
}

__global__ void idle_threads(Cell *table, const int *own_, int *nothing, int *counter, int zero) {
    int i = start(table), own = own_[i];
    const int *maybe = own ? own_ + i : nothing;
    PUT(maybe ? *maybe : -1);
    if (own > 3) *nothing = atomicAdd(nothing, 1);
    if (own > 3) __trap();
    if (own) PUT(12 / own);
    for (int turn = 0; turn < zero; ++turn) nothing[turn] += *nothing;
    if (own == 1) atomicAdd(counter, 1);
}
