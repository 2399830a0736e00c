// An emulator of PTX for machines with no GPU, written from NVIDIA's specification of the instruction set.
//
// It is a judge, so it is strict where hardware is undefined and it refuses what it does not know. To build it, compile
// every .cpp file in this folder as C++17. Nothing here throws. A module runs one launch at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ptx {

using Dim3 = std::array<uint32_t, 3>;

struct Error {
    enum Kind {
        invalid_ptx,
        invalid_launch,
        illegal_address,
        misaligned_address,
        trap,
        assertion,
        undefined_behavior,  // a deadlock, a wrong mask, a divergent barrier: hardware might hang or compute anything
    } kind;
    std::string message;  // with the line of PTX, and the block and thread if one was running
};

// One allocation of global memory: `size` bytes from the device address `address`, kept at `host`.
struct Allocation {
    uint64_t address = 0, size = 0;
    void* host = nullptr;
};

// Global memory belongs to the caller. Its addresses must be below 2^56.
struct Memory {
    std::function<std::optional<Allocation>(uint64_t address)> find;  // the allocation that holds this byte
    std::function<Allocation(uint64_t size)> allocate;  // 256-byte aligned; for a module's variables and for `malloc`
};

struct Parameter {
    uint32_t offset, size;
};

struct Kernel {
    std::string name;
    std::vector<Parameter> parameters;
    uint32_t parameter_bytes = 0;
    uint32_t shared_bytes = 0;  // static
    uint32_t local_bytes = 0;
    uint32_t max_threads = 1024;  // the product of .maxntid or of .reqntid
    std::optional<Dim3> required_block;
};

struct Launch {
    Dim3 grid{1, 1, 1}, block{1, 1, 1};
    uint32_t dynamic_shared_bytes = 0;
    const void* parameters = nullptr;  // `Kernel::parameter_bytes` of them, packed
    bool cooperative = false;          // all blocks are resident at once; otherwise few are, the earliest first
    bool never_converge = false;       // `activemask` gives only the lane itself, which is all that PTX promises
    uint64_t seed = 0;                 // of the scheduler and of garbage
    std::function<void(std::string_view)> print;  // takes what `vprintf` writes; standard output if empty
};

class Module {
public:
    // Parses and checks the text, and allocates and initialises its .global and .const variables.
    static std::unique_ptr<Module> load(std::string_view text, Memory memory, Error& error);
    virtual ~Module() = default;

    virtual int version() const = 0;  // 84 for `.version 8.4`
    virtual int target() const = 0;   // 90 for `.target sm_90`
    virtual const std::vector<Kernel>& kernels() const = 0;
    virtual std::optional<Allocation> variable(std::string_view name) const = 0;
    // `kernel` is an element of `kernels()`. Returns when the grid has finished, or at the first error.
    virtual std::optional<Error> run(const Kernel& kernel, const Launch& launch) = 0;
};

}  // namespace ptx
