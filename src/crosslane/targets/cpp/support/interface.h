#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#ifndef CROSSLANE_INTERFACE_1
#define CROSSLANE_INTERFACE_1
namespace crosslane {
inline namespace interface_1 {

// The size of a grid or a block: 256, {16, 16} or {8, 8, 4}.
struct Dim3 {
    std::uint32_t x, y, z;

    template <class X = int, class Y = int, class Z = int, class = std::enable_if_t<std::is_scalar_v<X>>>
    constexpr Dim3(X width = 1, Y height = 1, Z depth = 1) : x(size(width)), y(size(height)), z(size(depth)) {}

private:
    // One that is negative or too large is refused at the launch, and does not wrap.
    static constexpr std::uint32_t size(std::uint64_t n) { return n >> 32 ? ~std::uint32_t(0) : std::uint32_t(n); }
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
