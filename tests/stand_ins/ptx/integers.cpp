// Integer and logical instructions.
#include <algorithm>

#include "machine.h"

namespace ptx {
namespace {

Type operand_type(const Instruction& i, char letter) {
    if (letter == 'u') return {Type::unsigned_, 32};
    if (letter == 'w') return {i.type.kind, uint8_t(2 * i.type.bits)};
    return letter == 's' ? i.second_type : i.type;
}

// Each source is extended by its letter: `t` is the instruction's type, `s` its second type, `w` twice as wide as `t`,
// and `u` is .u32. The destination's register truncates the result.
void integer(Thread& thread, const Instruction& i) {
    uint64_t result = 0;
    for (unsigned lane = 0; lane < i.type.lanes; ++lane) {
        Wide sources[4] = {};
        for (size_t n = 1; n < i.operands.size(); ++n)
            sources[n - 1] = extend(thread.read(i.operands[n]) >> 16 * lane, operand_type(i, i.form->operands[n]));
        Wide value = i.form->integer(i, sources[0], sources[1], sources[2], sources[3]);
        if (i.has(Mod::sat)) value = std::clamp<Wide>(value, INT32_MIN, INT32_MAX);
        if (i.has(Mod::relu)) value = std::max<Wide>(value, 0);
        result = lane ? (result & 0xffff) | uint64_t(value) << 16 : uint64_t(value);
    }
    thread.write(i.operands[0], result);
}

Wide product(Wide a, Wide b) { return Wide(__uint128_t(a) * __uint128_t(b)); }
Wide half_product(const Instruction& i, Wide a, Wide b) { return product(a, b) >> (i.has(Mod::hi) ? i.type.bits : 0); }

Wide product24(const Instruction& i, Wide a, Wide b) {
    return extend(a, {i.type.kind, 24}) * extend(b, {i.type.kind, 24}) >> (i.has(Mod::hi) ? 16 : 0);
}

// A subtraction adds the complement, so its flag says that there was no borrow. `addc` after `sub.cc` can tell.
template <bool subtracts, bool takes_carry> void with_carry(Thread& thread, const Instruction& i) {
    const auto source = [&](size_t n) { return extend(thread.read(i.operands[n]), i.type); };
    const uint64_t mask = low_bits(i.type.bits);
    const Wide a = i.operands.size() == 4 ? half_product(i, source(1), source(2)) : source(1);
    const Wide b = source(i.operands.size() - 1);
    const Wide sum = (a & mask) + ((subtracts ? ~b : b) & mask) + (takes_carry ? thread.carry : subtracts);
    if (i.has(Mod::cc)) thread.carry = sum >> i.type.bits;
    thread.write(i.operands[0], sum);
}

int highest_bit(uint64_t value) { return value ? 63 - __builtin_clzll(value) : -1; }

Wide find_leading_bit(const Instruction& i, Wide a) {
    const int place = highest_bit(a < 0 ? ~a : a);
    return place >= 0 && i.has(Mod::shiftamt) ? i.type.bits - 1 - place : place;
}

Wide reverse_bits(Wide a, unsigned bits) {
    uint64_t reversed = 0;
    for (unsigned n = 0; n < bits; ++n) reversed = reversed << 1 | (a >> n & 1);
    return reversed;
}

// `a` is extended, so a field that passes its end is padded as the specification says.
Wide extract_field(Type type, Wide a, unsigned start, unsigned length) {
    return length ? extend(a >> std::min(start, 127u), {type.kind, uint8_t(std::min(length, 64u))}) : 0;
}

Wide insert_field(Wide field, Wide base, unsigned start, unsigned length) {
    if (start >= 64) return base;
    const uint64_t mask = low_bits(length) << start;
    return (base & ~mask) | (uint64_t(field) << start & mask);
}

Wide find_nth_set(uint32_t mask, unsigned base, int offset) {
    if (!offset) return base < 32 && mask >> base & 1 ? Wide(base) : -1;
    for (int left = std::abs(offset); base < 32; base += offset > 0 ? 1 : -1)
        if (mask >> base & 1 && !--left) return base;
    return -1;
}

Wide permute(const Instruction& i, uint64_t bytes, unsigned selectors) {
    static const std::pair<Mod, std::array<unsigned, 4>> modes[] = {
        {Mod::f4e, {0x3210, 0x4321, 0x5432, 0x6543}}, {Mod::b4e, {0x5670, 0x6701, 0x7012, 0x0123}},
        {Mod::rc8, {0x0000, 0x1111, 0x2222, 0x3333}}, {Mod::ecl, {0x3210, 0x3211, 0x3222, 0x3333}},
        {Mod::ecr, {0x0000, 0x1110, 0x2210, 0x3210}}, {Mod::rc16, {0x1010, 0x3232, 0x1010, 0x3232}},
    };
    for (const auto& [mode, table] : modes)
        if (i.has(mode)) selectors = table[selectors & 3];
    uint32_t result = 0;
    for (unsigned n = 0; n < 4; ++n, selectors >>= 4) {
        const int8_t byte = bytes >> 8 * (selectors & 7);
        result |= uint32_t(uint8_t(selectors & 8 ? byte >> 7 : byte)) << 8 * n;
    }
    return result;
}

Wide look_up_bits(Wide a, Wide b, Wide c, unsigned table) {
    Wide result = 0;
    for (unsigned row = 0; row < 8; ++row)
        if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

Wide dot_product(const Instruction& i, Wide a, Wide b, unsigned count) {
    const uint8_t bits = 32 / count;
    Wide sum = 0;
    for (unsigned n = 0; n < count; ++n)
        sum += extend(a >> n * bits, {i.type.kind, bits}) * extend(b >> n * 8, {i.second_type.kind, 8});
    return sum;
}

unsigned amount(const Instruction& i, Wide value) { return i.has(Mod::clamp) ? std::min<Wide>(value, 32) : value & 31; }

constexpr Wide UNSPECIFIED = 0x5bad5bad5bad5bad;

}  // namespace

#define INTEGER(syntax, operands, value)                                                                               \
    {syntax, operands, integer,                                                                                        \
     []([[maybe_unused]] const Instruction& i, Wide a, [[maybe_unused]] Wide b, [[maybe_unused]] Wide c,               \
        [[maybe_unused]] Wide d) -> Wide { return value; }}
#define INTEGERS "u16|u32|u64|s16|s32|s64"
#define WORDS "u32|s32|u64|s64"
#define BITS "b16|b32|b64"

Forms integer_forms() {
    return {
        INTEGER("add u16x2|s16x2|" INTEGERS, "dtt", a + b),
        INTEGER("add sat s32", "dtt", a + b),
        INTEGER("sub " INTEGERS, "dtt", a - b),
        INTEGER("sub sat s32", "dtt", a - b),
        INTEGER("mul lo|hi " INTEGERS, "dtt", half_product(i, a, b)),
        INTEGER("mul wide u16|u32|s16|s32", "dtt", a * b),
        INTEGER("mad lo|hi " INTEGERS, "dttt", uint64_t(half_product(i, a, b)) + c),
        INTEGER("mad hi sat s32", "dttt", half_product(i, a, b) + c),
        INTEGER("mad wide u16|u32|s16|s32", "dttw", a * b + c),
        INTEGER("mul24 lo|hi u32|s32", "dtt", product24(i, a, b)),
        INTEGER("mad24 lo|hi sat? u32|s32", "dttt", product24(i, a, b) + c),
        INTEGER("sad " INTEGERS, "dttt", (a < b ? b - a : a - b) + c),
        INTEGER("div " INTEGERS, "dtt", b ? a / b : UNSPECIFIED),
        INTEGER("rem " INTEGERS, "dtt", b ? a % b : UNSPECIFIED),
        INTEGER("abs s16|s32|s64", "dt", a < 0 ? -a : a),
        INTEGER("neg s16|s32|s64", "dt", -a),
        INTEGER("min relu? u16x2|s16x2|" INTEGERS, "dtt", std::min(a, b)),
        INTEGER("max relu? u16x2|s16x2|" INTEGERS, "dtt", std::max(a, b)),
        INTEGER("dp4a u32|s32 u32|s32", "dtsu", dot_product(i, a, b, 4) + c),
        INTEGER("dp2a lo|hi u32|s32 u32|s32", "dtsu", dot_product(i, a, i.has(Mod::hi) ? b >> 16 : b, 2) + c),
        {"add cc " WORDS, "dtt", with_carry<false, false>},
        {"addc cc? " WORDS, "dtt", with_carry<false, true>},
        {"sub cc " WORDS, "dtt", with_carry<true, false>},
        {"subc cc? " WORDS, "dtt", with_carry<true, true>},
        {"mad lo|hi cc " WORDS, "dttt", with_carry<false, false>},
        {"madc lo|hi cc? " WORDS, "dttt", with_carry<false, true>},

        INTEGER("and pred|" BITS, "dtt", a & b),
        INTEGER("or pred|" BITS, "dtt", a | b),
        INTEGER("xor pred|" BITS, "dtt", a ^ b),
        INTEGER("not pred|" BITS, "dt", ~a),
        INTEGER("cnot " BITS, "dt", !a),
        INTEGER("lop3 b32", "dtttu", look_up_bits(a, b, c, d)),
        INTEGER("shl " BITS, "dtu", b < 64 ? uint64_t(a) << b : 0),
        INTEGER("shr " BITS "|" INTEGERS, "dtu", a >> std::min<Wide>(b, 64)),
        INTEGER("shf l|r clamp|wrap b32", "dttu", (b << 32 | a) >> (i.has(Mod::l) ? 32 - amount(i, c) : amount(i, c))),
        INTEGER("popc b32|b64", "dt", __builtin_popcountll(a)),
        INTEGER("clz b32|b64", "dt", i.type.bits - 1 - highest_bit(a)),
        INTEGER("bfind shiftamt? " WORDS, "dt", find_leading_bit(i, a)),
        INTEGER("brev b32|b64", "dt", reverse_bits(a, i.type.bits)),
        INTEGER("bfe " WORDS, "dtuu", extract_field(i.type, a, b & 255, c & 255)),
        INTEGER("bfi b32|b64", "dttuu", insert_field(a, b, c & 255, d & 255)),
        INTEGER("fns b32", "dtuu", find_nth_set(a, b, c)),
        INTEGER("szext clamp|wrap u32|s32", "dtu", extract_field(i.type, a, 0, amount(i, b))),
        INTEGER("bmsk clamp|wrap b32", "duu", low_bits(amount(i, b)) << amount(i, a)),
        INTEGER("prmt b32 f4e|b4e|rc8|ecl|ecr|rc16?", "dttu", permute(i, b << 32 | a, c)),
        INTEGER("selp f32|f64|" BITS "|" INTEGERS, "dttu", c & 1 ? a : b),
        INTEGER("slct f32|f64|" BITS "|" INTEGERS " s32", "dtts", c >= 0 ? a : b),
        INTEGER("copysign f32|f64", "dtt", insert_field(b, a, 0, i.type.bits - 1)),
    };
}

}  // namespace ptx
