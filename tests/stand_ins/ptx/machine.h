// The state of a running launch. Memory is sequentially consistent: what is unfriendly is the order of threads.
#pragma once

#include <cstdlib>

#include "program.h"

namespace ptx {

inline uint64_t volume(Dim3 shape) { return uint64_t(shape[0]) * shape[1] * shape[2]; }

inline uint64_t scramble(uint64_t x) {  // SplitMix64
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

struct Grid;
struct Block;

struct Frame {
    const Function* function;
    const Instruction* call;  // in the caller
    size_t first_register;
    uint64_t local_start, callers_local_end;
};

enum class State : uint8_t { running, at_collective, at_barrier, at_activemask, exited };
enum class Access { read, read_noncoherent, write };

struct Thread {
    Grid* grid;
    Block* block;
    Warp* warp;
    Dim3 index;
    unsigned lane;
    State state;
    bool carry;
    const Instruction* next;
    uint32_t awaited;  // the mask of the collective, or the number of the barrier
    uint64_t* registers;
    std::vector<Frame> frames;
    std::vector<uint64_t> register_stack;
    std::vector<char> local;

    const Instruction& current() const { return next[-1]; }  // of a thread that waits

    uint64_t read(const Operand& operand) {
        if (operand.kind == Operand::reg)
            return ((registers[operand.index] ^ operand.negated) & operand.mask) + operand.value;
        return operand.kind == Operand::constant ? operand.value ^ operand.negated : read_other(operand);
    }
    void write(const Operand& operand, uint64_t value) {
        if (operand.kind == Operand::reg) registers[operand.index] = value;
        else if (operand.kind != Operand::sink) fail(Error::invalid_ptx, "the destination is not a register");
    }
    void write_pair(const Operand& operand, uint64_t first, uint64_t second) {  // d or d|p
        if (operand.kind != Operand::list) return write(operand, first);
        write(operand.elements.at(0), first);
        write(operand.elements.at(1), second);
    }
    uint64_t read_other(const Operand& operand);
    char* locate(Space space, uint64_t address, unsigned size, Access access);
    uint64_t grow_local(uint64_t size, uint64_t alignment);
    void enter(const Function& function, const Instruction* call);
    void wait(State reason, uint32_t what = 0);
    void resume();
};

struct Warp {
    Thread* lanes;
    uint32_t live, running;  // masks
    uint32_t at_barrier;     // the lanes that a barrier has counted
    unsigned turns_kept_waiting;
};

struct Barrier {
    unsigned warps = 0;                // that have arrived
    std::optional<uint32_t> expected;  // threads; all that have not exited, if empty
};

struct Block {
    Dim3 index;
    std::vector<Thread> threads;
    std::vector<Warp> warps;
    std::vector<char> shared;
    std::array<Barrier, 16> barriers;
    unsigned live;
};

// A global allocation that the launch has touched. `history` has a byte for each of its bytes, to check ld.global.nc.
struct Touched {
    Allocation allocation;
    std::unique_ptr<uint8_t, void (*)(void*)> history{nullptr, std::free};
};

struct Grid {
    const Program& program;
    const Memory& memory;
    const Kernel& kernel;
    const Launch& launch;
    std::vector<uint64_t> shared_addresses;
    uint64_t random_state;
    uint64_t clock = 0;
    std::vector<Thread*> runnable{};
    std::vector<Touched> touched{};

    uint64_t random() { return scramble(random_state += 0x9e3779b97f4a7c15); }
    void fill_with_garbage(void* start, size_t size);
};

template <class Visit> void for_lanes(Warp& warp, uint32_t lanes, Visit visit) {
    for (; lanes; lanes &= lanes - 1) visit(warp.lanes[__builtin_ctz(lanes)]);
}

// Lets go the threads that no longer have a reason to wait, after `thread` has begun to wait or has exited.
void release_waiters(Thread& thread);
void release_activemask(Warp& warp);

using SystemCall = uint64_t (*)(Thread&, const std::vector<uint64_t>& arguments);
SystemCall system_call(std::string_view name);

double to_real(uint64_t bits, Type type, bool flush = false);
uint64_t from_real(long double value, Type type, bool flush = false);  // in the host's rounding mode
double minimum(double a, double b), maximum(double a, double b);

}  // namespace ptx
