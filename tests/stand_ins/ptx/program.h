// A parsed module, and the table of instruction forms that gives each instruction its meaning.
#pragma once

#include <bitset>
#include <cstring>
#include <deque>

#include "emulator.h"

namespace ptx {

using Wide = __int128;  // holds any integer operand, signed or not

[[noreturn]] void fail(Error::Kind kind, const char* format, ...) __attribute__((format(printf, 2, 3)));

struct Type {
    enum Kind : uint8_t { untyped, unsigned_, signed_, ieee, bfloat, predicate } kind = untyped;
    uint8_t bits = 0;   // of one lane
    uint8_t lanes = 1;  // 2 for .f16x2

    static std::optional<Type> named(std::string_view name);
    unsigned bytes() const { return bits * lanes / 8; }
    bool is_float() const { return kind == ieee || kind == bfloat; }
};

inline uint64_t low_bits(unsigned count) { return count >= 64 ? ~0ull : (1ull << count) - 1; }
inline uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

inline Wide extend(uint64_t value, Type type) {
    const unsigned spare = 64 - type.bits;
    return type.kind == Type::signed_ ? Wide(int64_t(value << spare) >> spare) : Wide(value << spare >> spare);
}

template <class To, class From> To bit_cast(From from) {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

// Each state space has its own range of addresses, and its own window among the generic ones, so that an address that
// is used in the wrong space is out of bounds. Generic and global addresses are the same.
enum class Space : uint8_t { global, shared, local, param, constant, generic };
constexpr uint64_t SHARED_START = 0x400, LOCAL_START = 1 << 24, PARAM_START = 2 << 24, CONSTANT_START = 3 << 24;
constexpr uint64_t FUNCTION_START = 4 << 24;
constexpr uint64_t window(Space space) { return space == Space::global ? 0 : uint64_t(space) << 56 | 0x80000000; }

// The modifiers that change a result. Those that do not, such as cache hints, appear only in the forms' syntax.
#define PTX_MODIFIERS(X)                                                                                               \
    X(rn) X(rz) X(rm) X(rp) X(rni) X(rzi) X(rmi) X(rpi) X(ftz) X(sat) X(satfinite) X(relu) X(NaN) X(xorsign)    \
    X(eq) X(ne) X(lt) X(le) X(gt) X(ge) X(lo) X(ls) X(hi) X(hs) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) X(num)       \
    X(nan) X(and_) X(or_) X(xor_) X(add) X(min) X(max) X(inc) X(dec) X(exch) X(cas) X(popc) X(cc) X(l) X(clamp)        \
    X(shiftamt) X(f4e) X(b4e) X(rc8) X(ecl) X(ecr) X(rc16) X(finite) X(infinite) X(number) X(notanumber) X(normal)     \
    X(nc) X(to) X(up) X(down) X(bfly) X(all) X(any) X(uni) X(aligned) X(arrive) X(red)
#define PTX_ENUMERATOR(name) name,
enum class Mod { PTX_MODIFIERS(PTX_ENUMERATOR) count };

struct Operand {
    enum Kind : uint8_t {
        reg,       // `index` in the frame's registers
        constant,  // `value`: a literal, a label, or the address of a function, a parameter or a variable
        frame,     // the address `value` bytes into the frame's local memory
        shared,    // the address of the shared variable `index`, plus `value`
        special,   // the special register `index`
        list,      // {a, b}, (a, b) or a|b
        sink,      // _
    } kind = constant;
    bool negated = false;
    bool bracketed = false;
    Space space = Space::generic;  // of the variable that it names
    uint8_t literal_bits = 0;      // 32 or 64 for a floating-point literal
    uint32_t index = 0;
    uint64_t mask = ~0ull;  // a register's bits
    uint64_t value = 0;     // also the offset in [register+offset]
    uint32_t size = 0;      // of the variable that it names
    std::vector<Operand> elements;
};

struct Thread;
struct Warp;
struct Instruction;

// One line of the instruction set. `syntax` is the opcode and then groups of modifiers, such as "add rn|rz? f32|f64".
// `operands` has a letter for each: see `integer` in integers.cpp; `m` is an address and `?` makes the rest optional.
struct Form {
    const char* syntax;
    const char* operands;
    void (*execute)(Thread&, const Instruction&);
    Wide (*integer)(const Instruction&, Wide, Wide, Wide, Wide) = nullptr;
    double (*real)(const Instruction&, double, double, double) = nullptr;
    void (*collective)(Warp&, uint32_t lanes) = nullptr;
};

using Forms = std::vector<Form>;
Forms integer_forms(), float_forms(), memory_forms(), control_forms(), collective_forms();

struct Instruction {
    const Form* form = nullptr;
    std::vector<Operand> operands;
    std::optional<Operand> guard;
    std::bitset<size_t(Mod::count)> modifiers;
    Type type, second_type;  // as written; the second is the first again if there is only one
    Space space = Space::generic;
    uint8_t vector = 1;
    unsigned line = 0;
    std::string name;

    bool has(Mod modifier) const { return modifiers[size_t(modifier)]; }
};

// Finds the form for `name` and `operands`, and fills in the rest.
void decode(Instruction& instruction);
std::optional<uint32_t> special_register(std::string_view name);

struct Function {
    std::string name;
    bool defined = false;
    std::vector<Parameter> results, parameters;  // in the frame; a kernel's are in the parameter space
    uint32_t registers = 0, frame_bytes = 0, frame_alignment = 1;
    std::vector<Instruction> code;
    std::vector<uint32_t> functions_named, shared_named;
};

struct SharedVariable {
    uint32_t size, alignment;
    bool dynamic;
};

struct Variable {
    std::string name;
    Allocation storage;
    uint64_t constant_address;  // 0 for a .global one
};

struct Program {
    int version = 0, target = 0;
    bool reads_noncoherently = false;
    std::deque<Function> functions;
    std::vector<Kernel> kernels;
    std::vector<SharedVariable> shared;
    std::vector<Variable> variables;
    std::vector<uint32_t> functions_in_variables;
};

Program parse(std::string_view text, const Memory& memory);

}  // namespace ptx
