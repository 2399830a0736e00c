// PTX, checked against the driver and the card, and run by the emulator.
#include "modules.h"

#include <cstring>

#include "../ptx/emulator.h"

namespace stand_in {
namespace {

// The newest that each release takes, from the release history in NVIDIA's specification of PTX.
int newest_ptx_version() {
    constexpr std::pair<int, int> releases[] = {{12090, 88}, {12080, 87}, {12070, 86}, {12050, 85}};
    int version = driver_version(), minor = version % 1000 / 10;
    if (version >= 13000) return 90 + minor;
    for (auto [release, newest] : releases)
        if (version >= release) return newest;
    return (version / 1000 - 4) * 10 + minor;
}

int result_of(const ptx::Error& error) {
    switch (error.kind) {
    case ptx::Error::illegal_address: return ILLEGAL_ADDRESS;
    case ptx::Error::misaligned_address: return MISALIGNED_ADDRESS;
    case ptx::Error::assertion: return ASSERT;
    default: return LAUNCH_FAILED;
    }
}

ptx::Memory memory_of_card(int index) {
    auto find = [=](Address address) -> std::optional<ptx::Allocation> {
        const Allocation* found = find_allocation(address);
        if (!found || (found->kind == Kind::DEVICE && found->card != index)) return std::nullopt;
        return ptx::Allocation{found->address, found->size, found->host};
    };
    return {find, [=](uint64_t size) { return *find(allocate(Kind::DEVICE, size ? size : 1).address); }};
}

Function function_of(const std::shared_ptr<ptx::Module>& code, const ptx::Kernel& kernel) {
    require(kernel.shared_bytes <= DEFAULT_SHARED_BYTES, INVALID_PTX, "the entry function uses too much shared data");
    Function made{kernel.name, {}, kernel.shared_bytes, kernel.local_bytes, kernel.max_threads, kernel.required_block};
    for (auto [offset, size] : kernel.parameters) made.parameters.push_back({offset, size});
    made.max_dynamic_shared_bytes = DEFAULT_SHARED_BYTES - kernel.shared_bytes;
    made.run = [code, &kernel](const Launch& launch) {
        static uint64_t seed;
        std::string arguments = launch.arguments;
        arguments.resize(kernel.parameter_bytes);
        ptx::Launch given{launch.grid, launch.block, launch.dynamic_shared_bytes, arguments.data()};
        given.cooperative = launch.is_cooperative;
        given.seed = seed++;
        if (auto error = code->run(kernel, given)) fail(result_of(*error), error->message);
    };
    return made;
}

}  // namespace

Module load_ptx(const char* text) {
    require(text && strstr(text, ".version"), INVALID_IMAGE, "not PTX");
    int index = current_card();
    ptx::Error error;
    std::shared_ptr<ptx::Module> code = ptx::Module::load(text, memory_of_card(index), error);
    if (!code) fail(INVALID_PTX, error.message);
    require(code->version() <= newest_ptx_version(), UNSUPPORTED_PTX_VERSION, "Unsupported .version");
    require(code->target() <= capability(card(index)), INVALID_PTX, "SM version specified by .target is too high");
    Module loaded;
    for (const ptx::Kernel& kernel : code->kernels()) loaded.functions.push_back(function_of(code, kernel));
    loaded.variable = [=](const char* name) -> std::optional<Allocation> {
        auto found = code->variable(name);
        if (!found) return std::nullopt;
        return Allocation{found->address, found->size, static_cast<char*>(found->host), Kind::DEVICE, index};
    };
    return loaded;
}

}  // namespace stand_in
