// Addresses, and the instructions that move data.
#include <algorithm>

#include "machine.h"

namespace ptx {
namespace {

const char* const SPACE_NAMES[] = {"global", "shared", "local", "param", "const", "generic"};

Space space_of(uint64_t generic) {
    return generic >> 56 < uint64_t(Space::generic) ? Space(generic >> 56) : Space::global;
}

char* within(const Allocation& range, uint64_t address, unsigned size) {
    const uint64_t offset = address - range.address;
    return offset < range.size && size <= range.size - offset ? static_cast<char*>(range.host) + offset : nullptr;
}

// The cache behind ld.global.nc is not coherent with any store of the same launch, earlier or later.
void check_coherence(Touched& touched, uint64_t address, unsigned size, Access access) {
    if (!touched.history) touched.history.reset(static_cast<uint8_t*>(std::calloc(touched.allocation.size, 1)));
    uint8_t* history = touched.history.get() + (address - touched.allocation.address);
    for (unsigned n = 0; n < size; ++n)
        if ((history[n] |= access == Access::write ? 1 : 2) == 3)
            fail(Error::undefined_behavior, "%#lx is both written and read with ld.global.nc", address + n);
}

char* locate_global(Grid& grid, uint64_t address, unsigned size, Access access) {
    auto found = std::find_if(grid.touched.begin(), grid.touched.end(),
                              [&](const Touched& touched) { return within(touched.allocation, address, 1); });
    if (found == grid.touched.end()) {
        const std::optional<Allocation> allocation = grid.memory.find(address);
        if (!allocation) return nullptr;
        found = grid.touched.insert(found, Touched{*allocation});
    }
    char* const host = within(found->allocation, address, size);
    if (host && access != Access::read && grid.program.reads_noncoherently)
        check_coherence(*found, address, size, access);
    return host;
}

char* locate_constant(const Program& program, uint64_t address, unsigned size) {
    for (const Variable& variable : program.variables) {
        const Allocation range{variable.constant_address, variable.storage.size, variable.storage.host};
        if (char* host = within(range, address, size); host && variable.constant_address) return host;
    }
    return nullptr;
}

// A variable's name gives its address in its own space, which an instruction with no space makes generic.
uint64_t address_in(Space space, Thread& thread, const Operand& operand) {
    const uint64_t address = thread.read(operand);
    if (operand.kind == Operand::reg && operand.mask == low_bits(32)) return uint32_t(address);
    return address + (space == Space::generic && operand.space != Space::generic ? window(operand.space) : 0);
}

char* locate_operand(Thread& thread, const Instruction& i, const Operand& operand, Access access) {
    return thread.locate(i.space, address_in(i.space, thread, operand), i.type.bytes() * i.vector, access);
}

const Operand& element(const Instruction& i, const Operand& operand, unsigned n) {
    const bool is_list = operand.kind == Operand::list;
    if ((is_list ? operand.elements.size() : 1) != i.vector)
        fail(Error::invalid_ptx, "the vector has the wrong length");
    return is_list ? operand.elements[n] : operand;
}

uint64_t get(const char* host, Type type) {
    uint64_t value = 0;
    std::memcpy(&value, host, type.bytes());
    return type.lanes == 1 ? uint64_t(extend(value, type)) : value;
}

void put(char* host, Type type, uint64_t value) { std::memcpy(host, &value, type.bytes()); }

void load(Thread& thread, const Instruction& i) {
    const char* host =
        locate_operand(thread, i, i.operands[1], i.has(Mod::nc) ? Access::read_noncoherent : Access::read);
    for (unsigned n = 0; n < i.vector; ++n)
        thread.write(element(i, i.operands[0], n), get(host + n * i.type.bytes(), i.type));
}

void store(Thread& thread, const Instruction& i) {
    char* host = locate_operand(thread, i, i.operands[0], Access::write);
    for (unsigned n = 0; n < i.vector; ++n)
        put(host + n * i.type.bytes(), i.type, thread.read(element(i, i.operands[1], n)));
}

uint64_t combine_floats(const Instruction& i, uint64_t old, uint64_t given, bool flush) {
    uint64_t result = 0;
    for (unsigned shift = 0; shift < i.type.bytes() * 8; shift += i.type.bits) {
        const double a = to_real(old >> shift, i.type, flush), b = to_real(given >> shift, i.type, flush);
        const double value = i.has(Mod::add) ? a + b : i.has(Mod::min) ? minimum(a, b) : maximum(a, b);
        result |= from_real(value, i.type, flush) << shift;
    }
    return result;
}

uint64_t combine_integers(const Instruction& i, Wide old, Wide b, Wide c) {
    if (i.has(Mod::add)) return old + b;
    if (i.has(Mod::min)) return std::min(old, b);
    if (i.has(Mod::max)) return std::max(old, b);
    if (i.has(Mod::inc)) return old >= b ? 0 : old + 1;
    if (i.has(Mod::dec)) return old == 0 || old > b ? b : old - 1;
    if (i.has(Mod::cas)) return old == b ? c : old;
    return i.has(Mod::and_) ? old & b : i.has(Mod::or_) ? old | b : i.has(Mod::xor_) ? old ^ b : b;
}

// atom has a destination before its address, and red has none.
void atomic(Thread& thread, const Instruction& i) {
    const unsigned at = !i.operands[0].bracketed;
    const Space space = i.space == Space::generic ? space_of(address_in(i.space, thread, i.operands[at])) : i.space;
    if (space != Space::global && space != Space::shared)
        fail(Error::illegal_address, "an atomic operation on %s memory", SPACE_NAMES[int(space)]);
    char* host = locate_operand(thread, i, i.operands[at], Access::write);
    for (unsigned n = 0; n < i.vector; ++n, host += i.type.bytes()) {
        const uint64_t old = get(host, i.type), b = thread.read(element(i, i.operands[at + 1], n));
        const uint64_t c = i.has(Mod::cas) ? thread.read(i.operands.back()) : 0;
        put(host, i.type,
            i.type.is_float() ? combine_floats(i, old, b, i.type.bits == 32 && space == Space::global)
                              : combine_integers(i, extend(old, i.type), extend(b, i.type), extend(c, i.type)));
        if (at) thread.write(element(i, i.operands[0], n), old);
    }
}

// Also packs a list of registers into one, or unpacks one.
void move(Thread& thread, const Instruction& i) {
    const Operand &to = i.operands[0], &from = i.operands[1];
    const unsigned bits = i.type.bytes() * 8;
    uint64_t value = from.kind == Operand::list ? 0 : thread.read(from);
    for (size_t n = 0, count = from.elements.size(); n < count; ++n)
        value |= (thread.read(from.elements[n]) & low_bits(bits / count)) << (n * bits / count);
    if (to.kind != Operand::list) return thread.write(to, value);
    for (size_t n = 0, count = to.elements.size(); n < count; ++n)
        thread.write(to.elements[n], value >> (n * bits / count));
}

void convert_address(Thread& thread, const Instruction& i) {
    const uint64_t address = thread.read(i.operands[1]);
    thread.write(i.operands[0], i.has(Mod::to) ? address - window(i.space) : address + window(i.space));
}

void is_in_space(Thread& thread, const Instruction& i) {
    const Space space = space_of(thread.read(i.operands[1]));
    thread.write(i.operands[0], space == i.space || (i.space == Space::global && space == Space::param));
}

void allocate_on_stack(Thread& thread, const Instruction& i) {
    const uint64_t alignment = i.operands.size() > 2 ? thread.read(i.operands[2]) : 8;
    thread.write(i.operands[0], thread.grow_local(thread.read(i.operands[1]), std::max<uint64_t>(alignment, 8)));
}

void restore_stack(Thread& thread, const Instruction& i) {
    const uint64_t size = thread.read(i.operands[0]) - LOCAL_START;
    if (size > thread.local.size()) fail(Error::undefined_behavior, "the stack pointer did not come from stacksave");
    thread.local.resize(size);
}

}  // namespace

char* Thread::locate(Space space, uint64_t address, unsigned size, Access access) {
    if (space == Space::generic) space = space_of(address), address -= window(space);
    if (space == Space::param && address < PARAM_START) space = Space::local;  // a call's parameters are in its frame
    const auto refuse = [&](Error::Kind kind, const char* why) {
        fail(kind, "%s %u bytes at the %s address %#lx: %s", access == Access::write ? "writing" : "reading", size,
             SPACE_NAMES[int(space)], address, why);
    };
    if (access == Access::write && (space == Space::param || space == Space::constant))
        refuse(Error::illegal_address, "read-only");
    const auto in = [&](uint64_t start, uint64_t bytes, const void* host) {
        return within({start, bytes, const_cast<void*>(host)}, address, size);
    };
    char* host;
    switch (space) {
    case Space::shared: host = in(SHARED_START, block->shared.size(), block->shared.data()); break;
    case Space::local: host = in(LOCAL_START, local.size(), local.data()); break;
    case Space::param: host = in(PARAM_START, grid->kernel.parameter_bytes, grid->launch.parameters); break;
    case Space::constant: host = locate_constant(grid->program, address, size); break;
    default: host = locate_global(*grid, address, size, access);
    }
    if (!host) refuse(Error::illegal_address, "out of bounds");
    if (address & (size - 1)) refuse(Error::misaligned_address, "misaligned");
    return host;
}

#define SCOPES "cta|cluster|gpu|sys"
#define SHARED "shared|shared::cta|shared::cluster"
#define EVICTION "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate? "
#define PREFETCH "L2::64B|L2::128B|L2::256B? "
#define DATA "v2|v4|v8? b8|b16|b32|b64|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64"
#define ATOMIC " relaxed|acquire|release|acq_rel? " SCOPES "? global|" SHARED "? "
#define ATOM_AND_RED(rest) {"atom" ATOMIC rest, "dmt", atomic}, {"red" ATOMIC rest, "mt", atomic}

Forms memory_forms() {
    return {
        {"mov pred|b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64", "dt", move},
        {"ld weak? global|local|const|param|param::entry|param::func|" SHARED
         "? ca|cg|cs|lu|cv? " EVICTION PREFETCH DATA,
         "dm", load},
        {"ld global nc ca|cg|cs? " EVICTION PREFETCH DATA, "dm", load},
        {"ld volatile global|local|" SHARED "? " PREFETCH DATA, "dm", load},
        {"ld mmio? relaxed|acquire " SCOPES " global|" SHARED "? " EVICTION PREFETCH DATA, "dm", load},
        {"ldu global? " DATA, "dm", load},
        {"st weak? global|local|param|param::func|" SHARED "? wb|cg|cs|wt? " EVICTION DATA, "mt", store},
        {"st volatile global|local|" SHARED "? " DATA, "mt", store},
        {"st mmio? relaxed|release " SCOPES " global|" SHARED "? " EVICTION DATA, "mt", store},
        ATOM_AND_RED("and|or|xor b32|b64"),
        ATOM_AND_RED("add u32|s32|u64|f64"),
        ATOM_AND_RED("add v2|v4? f32"),
        ATOM_AND_RED("add noftz v2|v4|v8? f16|f16x2|bf16|bf16x2"),
        ATOM_AND_RED("min|max noftz v2|v4|v8 f16|f16x2|bf16|bf16x2"),
        ATOM_AND_RED("min|max u32|s32|u64|s64"),
        ATOM_AND_RED("inc|dec u32"),
        {"atom" ATOMIC "exch b32|b64", "dmt", atomic},
        {"atom" ATOMIC "cas b16|b32|b64", "dmtt", atomic},
        {"cvta to? global|local|const|param|" SHARED " u64", "dt", convert_address},
        {"isspacep global|local|const|param|" SHARED, "dt", is_in_space},
        {"alloca u64", "dt?u", allocate_on_stack},
        {"stacksave u64", "d",
         [](Thread& t, const Instruction& i) { t.write(i.operands[0], LOCAL_START + t.local.size()); }},
        {"stackrestore u64", "t", restore_stack},
    };
}

}  // namespace ptx
