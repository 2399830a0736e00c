// Runs a module's first kernel for the emulator's own tests, with no driver between. Each parameter is an array.
#include <cstdio>
#include <cstdlib>

#include "emulator.h"

// Gives the kind of the error, or -1.
extern "C" int run(const char* text, uint32_t blocks, uint32_t threads, uint64_t seed, const uint64_t* addresses,
                   const uint64_t* sizes, unsigned count, char* message, unsigned message_size) {
    std::vector<ptx::Allocation> allocations;
    for (unsigned n = 0; n < count; ++n) allocations.push_back({addresses[n], sizes[n], (void*)addresses[n]});
    ptx::Memory memory;
    memory.find = [&](uint64_t address) -> std::optional<ptx::Allocation> {
        for (const ptx::Allocation& allocation : allocations)
            if (address - allocation.address < allocation.size) return allocation;
        return std::nullopt;
    };
    memory.allocate = [&](uint64_t size) {
        void* host = std::aligned_alloc(256, (size + 255) / 256 * 256);
        return allocations.emplace_back(ptx::Allocation{uint64_t(host), size, host});
    };
    std::optional<ptx::Error> error = ptx::Error{};
    if (const auto module = ptx::Module::load(text, memory, *error)) {
        ptx::Launch launch;
        launch.grid[0] = blocks, launch.block[0] = threads, launch.seed = seed, launch.parameters = addresses;
        error = module->run(module->kernels().at(0), launch);
    }
    for (size_t n = count; n < allocations.size(); ++n) std::free(allocations[n].host);
    if (!error) return -1;
    std::snprintf(message, message_size, "%s", error->message.c_str());
    return error->kind;
}
