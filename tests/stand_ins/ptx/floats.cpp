// Floating-point instructions, and the comparisons and conversions, which take every type.
//
// Narrow formats are computed in double and rounded once more, which changes no sum, product, quotient or root.
#include <algorithm>
#include <cfenv>
#include <cmath>

#include "machine.h"

namespace ptx {
namespace {

// Gives the host an instruction's rounding mode for a while.
class Rounding {
public:
    explicit Rounding(const Instruction& i)
        : mode(i.has(Mod::rz) || i.has(Mod::rzi)   ? FE_TOWARDZERO
               : i.has(Mod::rm) || i.has(Mod::rmi) ? FE_DOWNWARD
               : i.has(Mod::rp) || i.has(Mod::rpi) ? FE_UPWARD
                                                   : FE_TONEAREST) {
        if (mode != FE_TONEAREST) std::fesetround(mode);
    }
    ~Rounding() {
        if (mode != FE_TONEAREST) std::fesetround(FE_TONEAREST);
    }
    const int mode;
};

int fraction_bits(Type type) { return type.bits == 64 ? 52 : type.bits == 32 ? 23 : type.kind == Type::ieee ? 10 : 7; }
uint64_t sign_bit(Type type) { return 1ull << (type.bits - 1); }
uint64_t infinity_bits(Type type) { return sign_bit(type) - (1ull << fraction_bits(type)); }
uint64_t flushed(uint64_t bits, Type type) { return bits & infinity_bits(type) ? bits : bits & sign_bit(type); }

uint64_t encode_16_bits(long double value, Type type) {
    const uint64_t sign = std::signbit(value) ? sign_bit(type) : 0, infinity = infinity_bits(type);
    if (std::isinf(value) || value == 0) return sign | (value == 0 ? 0 : infinity);
    const int fraction = fraction_bits(type), least = type.kind == Type::ieee ? -14 : -126;
    const int exponent = std::max(std::ilogb(value), least);
    const uint64_t units = std::fabs(std::nearbyint(std::scalbn(value, fraction - exponent)));
    const uint64_t magnitude = (uint64_t(exponent - least) << fraction) + units;
    if (magnitude < infinity) return sign | magnitude;
    const int mode = std::fegetround();
    return sign | (mode == FE_TONEAREST || mode == (sign ? FE_DOWNWARD : FE_UPWARD) ? infinity : infinity - 1);
}

uint64_t finish(const Instruction& i, long double value, bool flush) {
    if (i.has(Mod::sat)) value = value > 0 ? std::min(value, 1.0L) : 0;
    if (i.has(Mod::relu) && value <= 0) value = 0;
    const uint64_t bits = from_real(value, i.type, flush);
    return bits - (i.has(Mod::satfinite) && (bits & ~sign_bit(i.type)) == infinity_bits(i.type));
}

void real(Thread& thread, const Instruction& i) {
    const Rounding rounding(i);
    uint64_t result = 0;
    for (unsigned shift = 0; shift < i.type.bytes() * 8; shift += i.type.bits) {
        double sources[3] = {};
        for (size_t n = 1; n < i.operands.size(); ++n)
            sources[n - 1] = to_real(thread.read(i.operands[n]) >> shift, i.type, i.has(Mod::ftz));
        result |= finish(i, i.form->real(i, sources[0], sources[1], sources[2]), i.has(Mod::ftz)) << shift;
    }
    thread.write(i.operands[0], result);
}

// For a narrow format the product is exact, and the sum is rounded to odd so that the second rounding is right.
double fused(const Instruction& i, double a, double b, double c) {
    if (i.type.bits == 64 || !i.has(Mod::rn)) return std::fma(a, b, c);
    const double product = a * b, sum = product + c, part = sum - product;
    const double lost = (product - (sum - part)) + (c - part);
    if (!std::isfinite(sum) || lost == 0 || bit_cast<uint64_t>(sum) & 1) return sum;
    return std::nextafter(sum, lost * INFINITY);
}

double extreme(const Instruction& i, double (*choose)(double, double), double a, double b) {
    if (i.has(Mod::NaN) && std::isunordered(a, b)) return NAN;
    if (!i.has(Mod::xorsign)) return choose(a, b);
    return std::copysign(choose(std::fabs(a), std::fabs(b)), std::signbit(a) != std::signbit(b) ? -1 : 1);
}

// The error of an approximate instruction, which depends only on its input, as on hardware. Zeros, infinities and
// powers of two stay exact. The bounds leave room for the rounding that follows.
double perturbed(double exact, double relative, double absolute = 0) {
    const uint64_t bits = bit_cast<uint64_t>(exact);
    if (!std::isfinite(exact) || !(bits & low_bits(52))) return exact;
    return exact + int64_t(scramble(bits)) * 0x1p-63 * std::max(relative * std::fabs(exact), absolute);
}

double approximate_quotient(double a, double b) {
    return a * (std::fabs(b) > 0x1p126 ? std::copysign(0.0, b) : perturbed(1 / b, 0x1p-24));
}

// These two keep the bounds that the CUDA programming guide gives for __sinf and __log2f, which are the tighter ones.
double approximate_sine(double exact, double angle) {
    return std::clamp(perturbed(exact, 0, 0x1.4p-22 * std::max(1.0, std::fabs(angle) / M_PI)), -1.0, 1.0);
}

double approximate_logarithm(double a) {
    const double exact = std::log2(a);
    return exact == std::trunc(exact) ? exact : perturbed(exact, 0x1.8p-24, std::fabs(exact) < 1 ? 0x1.8p-23 : 0);
}

double upper_word(double value) {
    return std::isnan(value) ? value : bit_cast<double>(bit_cast<uint64_t>(value) >> 32 << 32);
}

bool holds(const Instruction& i, uint64_t left, uint64_t right) {
    const Type type = i.second_type;
    bool less, equal, unordered = false;
    if (type.is_float()) {
        const double a = to_real(left, type, i.has(Mod::ftz)), b = to_real(right, type, i.has(Mod::ftz));
        less = a < b, equal = a == b, unordered = std::isunordered(a, b);
    } else {
        less = extend(left, type) < extend(right, type), equal = extend(left, type) == extend(right, type);
    }
    const auto any = [&](auto... modifiers) { return (i.has(modifiers) || ...); };
    using M = Mod;
    if (unordered) return any(M::equ, M::neu, M::ltu, M::leu, M::gtu, M::geu, M::nan);
    if (less) return any(M::ne, M::lt, M::le, M::lo, M::ls, M::neu, M::ltu, M::leu, M::num);
    if (equal) return any(M::eq, M::le, M::ge, M::ls, M::hs, M::equ, M::leu, M::geu, M::num);
    return any(M::ne, M::gt, M::ge, M::hi, M::hs, M::neu, M::gtu, M::geu, M::num);
}

bool compare_lane(Thread& thread, const Instruction& i, unsigned lane, bool negate = false) {
    const bool truth =
        holds(i, thread.read(i.operands[1]) >> 16 * lane, thread.read(i.operands[2]) >> 16 * lane) != negate;
    if (i.operands.size() == 3) return truth;
    const bool other = thread.read(i.operands[3]) & 1;
    return i.has(Mod::and_) ? truth && other : i.has(Mod::or_) ? truth || other : truth != other;
}

void set_predicate(Thread& thread, const Instruction& i) {
    const bool is_pair = i.type.lanes == 2, wants_second = i.operands[0].kind == Operand::list;
    thread.write_pair(i.operands[0], compare_lane(thread, i, 0),
                      wants_second && compare_lane(thread, i, is_pair, !is_pair));
}

void set_value(Thread& thread, const Instruction& i) {
    const unsigned lanes = i.second_type.lanes;
    const uint64_t truth = i.type.is_float() ? from_real(1, i.type) : low_bits(i.type.bits / lanes);
    uint64_t result = 0;
    for (unsigned lane = 0; lane < lanes; ++lane) result |= compare_lane(thread, i, lane) ? truth << 16 * lane : 0;
    thread.write(i.operands[0], result);
}

void test_class(Thread& thread, const Instruction& i) {
    const uint64_t bits = thread.read(i.operands[1]) & (sign_bit(i.type) - 1), infinity = infinity_bits(i.type);
    const bool subnormal = flushed(bits, i.type) != bits;  // zero counts as normal
    thread.write(i.operands[0], i.has(Mod::finite)       ? bits < infinity
                                : i.has(Mod::infinite)   ? bits == infinity
                                : i.has(Mod::number)     ? bits <= infinity
                                : i.has(Mod::notanumber) ? bits > infinity
                                : i.has(Mod::normal)     ? bits < infinity && !subnormal
                                                         : subnormal);
}

uint64_t converted(const Instruction& i, uint64_t bits) {
    const Type to = i.type, from = i.second_type;
    const Wide least = to.kind == Type::signed_ ? -Wide(sign_bit(to)) : 0, most = least + low_bits(to.bits);
    if (!to.is_float() && !from.is_float())
        return extend(i.has(Mod::sat) ? std::clamp(extend(bits, from), least, most) : extend(bits, from), to);
    const Rounding rounding(i);
    long double value = from.kind == Type::signed_ ? int64_t(extend(bits, from))
                        : !from.is_float() ? uint64_t(extend(bits, from))
                                           : (long double)to_real(bits, from, i.has(Mod::ftz) && from.bits == 32);
    if (i.has(Mod::rni) || i.has(Mod::rzi) || i.has(Mod::rmi) || i.has(Mod::rpi)) value = std::nearbyint(double(value));
    if (to.is_float()) return finish(i, value, i.has(Mod::ftz) && to.bits == 32);
    if (std::isnan(value)) return from.bits == 64 || to.bits == 64 ? extend(sign_bit(to), to) : 0;
    return Wide(std::clamp<long double>(value, least, most));
}

// With two sources, the first goes to the upper half.
void convert(Thread& thread, const Instruction& i) {
    uint64_t result = 0;
    for (size_t n = 1; n < i.operands.size(); ++n) result = result << 16 | converted(i, thread.read(i.operands[n]));
    thread.write(i.operands[0], result);
}

}  // namespace

double to_real(uint64_t bits, Type type, bool flush) {
    if (flush) bits = flushed(bits, type);
    if (type.bits == 64) return bit_cast<double>(bits);
    if (type.bits == 32 || type.kind == Type::bfloat) return bit_cast<float>(uint32_t(bits << (32 - type.bits)));
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                                            : std::ldexp(fraction + (exponent ? 1024 : 0), std::max(exponent, 1) - 25);
    return std::copysign(magnitude, bits & 0x8000 ? -1 : 1);
}

// Only double precision keeps a NaN's sign and payload.
uint64_t from_real(long double value, Type type, bool flush) {
    if (type.bits < 64 && std::isnan(value)) return sign_bit(type) - 1;
    const uint64_t bits = type.bits == 64   ? bit_cast<uint64_t>(double(value))
                          : type.bits == 32 ? bit_cast<uint32_t>(float(value))
                                            : encode_16_bits(value, type);
    return flush ? flushed(bits, type) : bits;
}

double minimum(double a, double b) { return std::isnan(a) || b < a || (a == b && std::signbit(b)) ? b : a; }
double maximum(double a, double b) { return std::isnan(a) || b > a || (a == b && std::signbit(a)) ? b : a; }

#define REAL(syntax, operands, value)                                                                                  \
    {syntax, operands, real, nullptr,                                                                                  \
     []([[maybe_unused]] const Instruction& i, double a, [[maybe_unused]] double b,                                    \
        [[maybe_unused]] double c) -> double { return value; }}
#define ROUND "rn|rz|rm|rp"
#define HALVES "f16|f16x2|bf16|bf16x2"
#define FLOATS "f16|bf16|f32|f64"
#define ANY_INTEGER "u8|u16|u32|u64|s8|s16|s32|s64"
#define ARITHMETIC(opcode, value)                                                                                      \
    REAL(opcode " " ROUND "? ftz? sat? f32|f32x2", "dtt", value), REAL(opcode " " ROUND "? f64", "dtt", value),        \
    REAL(opcode " rn? ftz? sat? " HALVES, "dtt", value)
#define UNORDERED "equ|neu|ltu|leu|gtu|geu|num|nan"
#define COMPARISONS(opcode, execute, result)                                                                           \
    {opcode " eq|ne and|or|xor? " result "b16|b32|b64", "dtt?u", execute},                                             \
    {opcode " eq|ne|lt|le|gt|ge and|or|xor? " result "s16|s32|s64", "dtt?u", execute},                                 \
    {opcode " eq|ne|lt|le|gt|ge|lo|ls|hi|hs and|or|xor? " result "u16|u32|u64", "dtt?u", execute},                     \
    {opcode " eq|ne|lt|le|gt|ge|" UNORDERED " and|or|xor? ftz? " result "f32|f64|" HALVES, "dtt?u", execute}

Forms float_forms() {
    return {
        ARITHMETIC("add", a + b),
        ARITHMETIC("sub", a - b),
        ARITHMETIC("mul", a * b),
        REAL("fma " ROUND " ftz? sat? f32|f32x2|f64", "dttt", fused(i, a, b, c)),
        REAL("fma rn ftz? sat|relu? " HALVES, "dttt", fused(i, a, b, c)),
        REAL("mad " ROUND " ftz? sat? f32|f64", "dttt", fused(i, a, b, c)),
        REAL("div " ROUND " ftz? f32|f64", "dtt", a / b),
        REAL("rcp " ROUND " ftz? f32|f64", "dt", 1 / a),
        REAL("sqrt " ROUND " ftz? f32|f64", "dt", std::sqrt(a)),
        REAL("abs ftz? f32|f64|" HALVES, "dt", std::fabs(a)),
        REAL("neg ftz? f32|f64|" HALVES, "dt", -a),
        REAL("min ftz? NaN? xorsign? abs? f32|f64|" HALVES, "dtt", extreme(i, minimum, a, b)),
        REAL("max ftz? NaN? xorsign? abs? f32|f64|" HALVES, "dtt", extreme(i, maximum, a, b)),
        REAL("min ftz? NaN? f32", "dttt", extreme(i, minimum, extreme(i, minimum, a, b), c)),
        REAL("max ftz? NaN? f32", "dttt", extreme(i, maximum, extreme(i, maximum, a, b), c)),

        REAL("div approx ftz? f32", "dtt", approximate_quotient(a, b)),
        REAL("div full ftz? f32", "dtt", a * perturbed(1 / b, 0x1p-24)),
        REAL("rcp approx ftz? f32", "dt", perturbed(1 / a, 0x1p-25)),
        REAL("rcp approx ftz f64", "dt", upper_word(1 / upper_word(a))),
        REAL("sqrt approx ftz? f32", "dt", perturbed(std::sqrt(a), 0x1p-24)),
        REAL("rsqrt approx ftz? f32", "dt", perturbed(1 / std::sqrt(a), 0x1p-24)),
        REAL("rsqrt approx f64", "dt", 1 / std::sqrt(a)),
        REAL("rsqrt approx ftz f64", "dt", upper_word(1 / std::sqrt(upper_word(a)))),
        REAL("sin approx ftz? f32", "dt", approximate_sine(std::sin(a), a)),
        REAL("cos approx ftz? f32", "dt", approximate_sine(std::cos(a), a)),
        REAL("lg2 approx ftz? f32", "dt", approximate_logarithm(a)),
        REAL("ex2 approx ftz? f32", "dt", perturbed(std::exp2(a), 0x1.8p-24)),
        REAL("ex2 approx f16|f16x2", "dt", perturbed(std::exp2(a), 0x1p-11)),
        REAL("ex2 approx ftz bf16|bf16x2", "dt", perturbed(std::exp2(a), 0x1p-8)),
        REAL("tanh approx f32|" HALVES, "dt", std::clamp(perturbed(std::tanh(a), 0x1p-12), -1.0, 1.0)),

        COMPARISONS("setp", set_predicate, ""),
        COMPARISONS("set", set_value, "u16|s16|u32|s32|f32|" HALVES " "),
        {"testp finite|infinite|number|notanumber|normal|subnormal f32|f64", "dt", test_class},
        {"cvt sat? " ANY_INTEGER " " ANY_INTEGER, "ds", convert},
        {"cvt rni|rzi|rmi|rpi ftz? sat? " ANY_INTEGER " " FLOATS, "ds", convert},
        {"cvt " ROUND " ftz? sat? " FLOATS " " ANY_INTEGER, "ds", convert},
        {"cvt " ROUND "|rni|rzi|rmi|rpi? ftz? sat? relu? satfinite? " FLOATS " " FLOATS, "ds", convert},
        {"cvt rn|rz relu? satfinite? f16x2|bf16x2 f32", "dss", convert},
    };
}

}  // namespace ptx
