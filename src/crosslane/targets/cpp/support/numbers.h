#include <bitset>
#include <cfloat>
#include <cstring>
#include <limits>
#include <math.h>

// Integers are unsigned, so that they wrap, and are read as signed only where that matters.
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

// A lane of a condition: 0 or 1. Compilers vectorise loops over these more readily than over bools.
using Mask = u32;

// An address is a number, since one that is computed and never used may lie anywhere.
using Address = u64;

static_assert(sizeof(void*) == 8 && sizeof(int) == 4, "kernels need pointers of 64 bits");
static_assert(i32(~0u) >> 1 == -1, "kernels need two's complement");
static_assert(std::numeric_limits<float>::is_iec559 && FLT_EVAL_METHOD <= 0, "kernels need IEEE floats");
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "kernels need a little-endian machine"
#endif
#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "build this file with -fno-fast-math: its math functions rely on each operation rounding as written"
#endif

template <class To, class From> inline To bit_cast(const From& from) {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

inline Address address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
template <class T = void> inline T* pointer_to(Address address) { return reinterpret_cast<T*>(address); }

template <class T, int size = sizeof(T)> inline T load(Address address) {
    T value{};
    std::memcpy(static_cast<void*>(&value), pointer_to(address), size);
    return value;
}

template <class T, int size = sizeof(T)> inline void store(Address address, T value) {
    std::memcpy(pointer_to(address), &value, size);
}

template <class T> inline T lesser(T a, T b) { return b < a ? b : a; }
template <class T> inline T greater(T a, T b) { return a < b ? b : a; }
template <class T> inline T float_min(T a, T b) { return b < a || a != a ? b : a; }
template <class T> inline T float_max(T a, T b) { return b > a || a != a ? b : a; }
template <class T> inline bool unordered(T a, T b) { return a != a || b != b; }

// a * b + c, in one rounding where that is the faster.
#if defined(FP_FAST_FMAF) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
inline float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
inline double multiply_add(double a, double b, double c) { return fma(a, b, c); }
#else
template <class T> inline T multiply_add(T a, T b, T c) { return a * b + c; }
#endif

// Dividing by zero, or the least number by -1, gives some value and no signal.
template <class T> inline bool divides(T a, T b) {
    return b != 0 && !(std::numeric_limits<T>::is_signed && b == T(-1) && a == std::numeric_limits<T>::min());
}
template <class T> inline T quotient(T a, T b) { return divides(a, b) ? T(a / b) : a; }
template <class T> inline T modulo(T a, T b) { return divides(a, b) ? T(a % b) : T(0); }

// Rounds toward zero and saturates, to the low `width` bits of T. NaN gives 0.
template <class T, int width = 8 * sizeof(T), class Float> inline T saturate(Float number) {
    constexpr T most = std::numeric_limits<T>::max() >> (8 * sizeof(T) - width);
    constexpr T least = std::numeric_limits<T>::is_signed ? T(~most) : T(0);
    constexpr Float past_most = Float(most / 2 + 1) * 2;
    return number >= past_most ? most : number > Float(least) ? T(number) : number == number ? least : T(0);
}

inline u32 count_ones(u64 bits) { return u32(std::bitset<64>(bits).count()); }

template <int width, class T> inline u32 trailing_zeros(T bits) {
    return bits == T(0) ? width : count_ones(T(T(~bits) & T(bits - T(1))));
}

template <int width, class T> inline u32 leading_zeros(T bits) {
    for (u32 step = 1; step < width; step *= 2) bits = T(bits | bits >> step);
    return width - count_ones(bits);
}

template <int width, class T> inline T reverse_bits(T bits) {
    T reversed = T(0);
    for (u32 bit = 0; bit < width; ++bit) reversed = T(reversed << 1u | (bits >> bit & T(1)));
    return reversed;
}
