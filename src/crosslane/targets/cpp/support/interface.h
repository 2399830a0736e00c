#include <cstddef>
#include <cstdint>
#include <string>

#ifndef CROSSLANE_INTERFACE_1
#define CROSSLANE_INTERFACE_1
namespace crosslane {
inline namespace interface_1 {

// The size of a grid or a block: 256, {16, 16} or {8, 8, 4}.
struct Dim3 {
    std::uint32_t x, y, z;
    constexpr Dim3(std::uint32_t width = 1, std::uint32_t height = 1, std::uint32_t depth = 1)
        : x(width), y(height), z(depth) {}
};

struct [[nodiscard]] Status {
    enum Code {
        success,
        bad_launch,        // the grid, the block or the shared memory is past a limit; nothing has run
        out_of_resources,  // the system lacks the memory or the threads; nothing has run
        kernel_failed,     // an assert or a trap ended the launch
    };
    Code code = success;
    std::string message;
    bool ok() const { return code == success; }
};

struct Settings {
    unsigned threads = 0;  // the most that a launch uses, the caller's included; 0 for one on each core
    // Takes the text of each printf, one at a time, in place of standard output.
    void (*print)(const char* text, std::size_t size) = nullptr;
};
inline Settings settings;  // for all generated files of the program; change it only between launches

// The bits of IEEE's binary16, and the upper half of those of a float.
struct Half { std::uint16_t bits; };
struct BFloat16 { std::uint16_t bits; };

}  // namespace interface_1
}  // namespace crosslane
#endif
