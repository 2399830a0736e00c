// Runs a launch: a few blocks at a time, and their threads one by one, in a random order and for random stretches.
#include <algorithm>
#include <cstdio>

#include "machine.h"

namespace ptx {
namespace {

constexpr uint64_t RESIDENT_BLOCKS = 3, MAX_SHARED_BYTES = 227 << 10, MAX_LOCAL_BYTES = 512 << 10;
constexpr unsigned ACTIVEMASK_PATIENCE = 20000;  // turns; a lane may be spinning until the waiting ones go on

Dim3 unflatten(uint64_t n, Dim3 shape) {
    return {uint32_t(n % shape[0]), uint32_t(n / shape[0] % shape[1]), uint32_t(n / shape[0] / shape[1])};
}

size_t function_index(const Program& program, const Kernel& kernel) {
    size_t index = 0;
    while (program.functions[index].name != kernel.name) ++index;
    return index;
}

// Places the shared variables that a kernel can reach, and gives the bytes before the dynamic ones.
uint32_t place_shared(const Program& program, const Kernel& kernel, std::vector<uint64_t>& addresses) {
    std::vector<char> reached(program.functions.size()), used(program.shared.size());
    std::vector<uint32_t> pending = program.functions_in_variables;
    for (pending.push_back(function_index(program, kernel)); !pending.empty();) {
        const uint32_t index = pending.back();
        pending.pop_back();
        if (reached[index]) continue;
        reached[index] = true;
        for (const uint32_t variable : program.functions[index].shared_named) used[variable] = true;
        for (const uint32_t callee : program.functions[index].functions_named) pending.push_back(callee);
    }
    addresses.assign(used.size(), 0);
    uint64_t end = SHARED_START, dynamic_alignment = 1;
    for (size_t n = 0; n < used.size(); ++n) {
        const SharedVariable& variable = program.shared[n];
        if (used[n] && variable.dynamic)
            dynamic_alignment = std::max<uint64_t>({dynamic_alignment, variable.alignment, 16});
        else if (used[n]) end = (addresses[n] = round_up(end, variable.alignment)) + variable.size;
    }
    end = round_up(end, dynamic_alignment);
    for (size_t n = 0; n < used.size(); ++n)
        if (program.shared[n].dynamic) addresses[n] = end;
    return end - SHARED_START;
}

void check_launch(const Kernel& kernel, const Launch& launch) {
    const auto &grid = launch.grid, &block = launch.block;
    if (!volume(grid) || grid[0] >> 31 || grid[1] > 65535 || grid[2] > 65535)
        fail(Error::invalid_launch, "no grid is %u x %u x %u", grid[0], grid[1], grid[2]);
    if (!volume(block) || volume(block) > kernel.max_threads || block[2] > 64 ||
        kernel.required_block.value_or(block) != block)
        fail(Error::invalid_launch, "the block cannot be %u x %u x %u", block[0], block[1], block[2]);
    if (uint64_t(kernel.shared_bytes) + launch.dynamic_shared_bytes > MAX_SHARED_BYTES)
        fail(Error::invalid_launch, "too much shared memory");
}

std::string describe(const Thread& thread, const Instruction& instruction) {
    const Dim3 &block = thread.block->index, &index = thread.index;
    char text[256];
    std::snprintf(text, sizeof text, "line %u (%s), block (%u, %u, %u), thread (%u, %u, %u)", instruction.line,
                  instruction.name.c_str(), block[0], block[1], block[2], index[0], index[1], index[2]);
    return text;
}

void start_block(Grid& grid, Block& block, const Function& entry, uint64_t number) {
    block.index = unflatten(number, grid.launch.grid);
    block.live = volume(grid.launch.block);
    block.threads.resize(block.live);
    block.warps.assign((block.live + 31) / 32, Warp{});
    block.barriers = {};
    block.shared.resize(grid.kernel.shared_bytes + grid.launch.dynamic_shared_bytes);
    grid.fill_with_garbage(block.shared.data(), block.shared.size());
    for (unsigned n = 0; n < block.live; ++n) {
        Thread& thread = block.threads[n];
        thread.grid = &grid, thread.block = &block, thread.warp = &block.warps[n / 32];
        thread.index = unflatten(n, grid.launch.block), thread.lane = n % 32;
        thread.warp->lanes = &thread - thread.lane;
        thread.warp->live |= 1u << thread.lane;
        thread.carry = grid.random() & 1;
        thread.frames.clear(), thread.register_stack.clear(), thread.local.clear();
        thread.enter(entry, nullptr);
        thread.resume();
    }
}

void take_turn(Thread& thread, unsigned steps) {
    const Instruction* instruction = nullptr;
    try {
        thread.grid->clock += steps;
        for (; steps && thread.state == State::running; --steps) {
            instruction = thread.next++;
            if (!instruction->guard || thread.read(*instruction->guard) & 1)
                instruction->form->execute(thread, *instruction);
        }
        if (thread.state != State::running) return release_waiters(thread);
        thread.grid->runnable.push_back(&thread);
        if (++thread.warp->turns_kept_waiting > ACTIVEMASK_PATIENCE) release_activemask(*thread.warp);
    } catch (const Error& error) {
        fail(error.kind, "%s: %s", describe(thread, *instruction).c_str(), error.message.c_str());
    } catch (const std::exception&) {
        fail(Error::invalid_ptx, "%s: malformed operands", describe(thread, *instruction).c_str());
    }
}

[[noreturn]] void report_deadlock(const Block& block) {
    std::string places;
    std::vector<std::pair<const Instruction*, uint32_t>> seen;
    for (const Thread& thread : block.threads) {
        const std::pair place(thread.next, thread.awaited);
        if (thread.state == State::exited || std::count(seen.begin(), seen.end(), place)) continue;
        seen.push_back(place);
        char awaited[32];
        std::snprintf(awaited, sizeof awaited, thread.state == State::at_barrier ? "barrier %u" : "mask %#x",
                      thread.awaited);
        places += "\n  " + describe(thread, thread.current()) + " waits for " + awaited;
    }
    fail(Error::undefined_behavior, "deadlock:%s", places.c_str());
}

void run_grid(Grid& grid) {
    const Function& entry = grid.program.functions[function_index(grid.program, grid.kernel)];
    const uint64_t count = volume(grid.launch.grid);
    std::vector<Block> blocks(grid.launch.cooperative ? count : std::min(count, RESIDENT_BLOCKS));
    uint64_t started = 0;
    // Blocks start in order. PTX does not promise it, but hardware does it, and single-pass scans count on it.
    const auto start_next = [&](Block& block) { start_block(grid, block, entry, started++); };
    for (Block& block : blocks) start_next(block);
    while (!grid.runnable.empty()) {
        const uint64_t dice = grid.random();
        std::swap(grid.runnable[uint32_t(dice) * grid.runnable.size() >> 32], grid.runnable.back());
        Thread& thread = *grid.runnable.back();
        grid.runnable.pop_back();
        take_turn(thread, 1 + (dice >> 40 & low_bits(1 + (dice >> 32 & 7))));  // short turns and long ones
        if (!thread.block->live && started < count) start_next(*thread.block);
    }
    for (const Block& block : blocks)
        if (block.live) report_deadlock(block);
}

class LoadedModule : public Module {
public:
    LoadedModule(std::string_view text, Memory memory) : memory(memory), program(parse(text, memory)) {
        std::vector<uint64_t> addresses;
        for (Kernel& kernel : program.kernels) kernel.shared_bytes = place_shared(program, kernel, addresses);
    }

    int version() const override { return program.version; }
    int target() const override { return program.target; }
    const std::vector<Kernel>& kernels() const override { return program.kernels; }

    std::optional<Allocation> variable(std::string_view name) const override {
        for (const Variable& variable : program.variables)
            if (variable.name == name) return variable.storage;
        return std::nullopt;
    }

    std::optional<Error> run(const Kernel& kernel, const Launch& launch) override try {
        check_launch(kernel, launch);
        Grid grid{program, memory, kernel, launch, {}, scramble(launch.seed)};
        place_shared(program, kernel, grid.shared_addresses);
        run_grid(grid);
        return std::nullopt;
    } catch (const Error& error) {
        return Error{error.kind, kernel.name + ": " + error.message};
    }

private:
    Memory memory;
    Program program;
};

}  // namespace

std::unique_ptr<Module> Module::load(std::string_view text, Memory memory, Error& error) try {
    return std::make_unique<LoadedModule>(text, memory);
} catch (const Error& thrown) {
    error = thrown;
    return nullptr;
}

void Grid::fill_with_garbage(void* start, size_t size) {
    uint64_t word = random();
    char* at = static_cast<char*>(start);
    for (; size >= 8; at += 8, size -= 8, word += 0x9e3779b97f4a7c15) std::memcpy(at, &word, 8);
    if (size) std::memcpy(at, &word, size);
}

uint64_t Thread::grow_local(uint64_t size, uint64_t alignment) {
    const uint64_t start = round_up(local.size(), alignment);
    if (size > MAX_LOCAL_BYTES || start + size > MAX_LOCAL_BYTES || frames.size() > 4096)
        fail(Error::illegal_address, "stack overflow");
    local.resize(start + size);
    grid->fill_with_garbage(local.data() + start, size);
    return LOCAL_START + start;
}

void Thread::enter(const Function& function, const Instruction* call) {
    const size_t first = register_stack.size(), local_end = local.size();
    frames.push_back({&function, call, first, grow_local(function.frame_bytes, function.frame_alignment), local_end});
    register_stack.resize(first + function.registers);
    registers = register_stack.data() + first;
    grid->fill_with_garbage(registers, function.registers * sizeof *registers);
    next = function.code.data();
}

void Thread::wait(State reason, uint32_t what) {
    state = reason, awaited = what;
    warp->running &= ~(1u << lane);
}

void Thread::resume() {
    state = State::running;
    warp->running |= 1u << lane;
    grid->runnable.push_back(this);
}

}  // namespace ptx
