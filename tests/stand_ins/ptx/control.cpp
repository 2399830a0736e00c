// Branches, calls, the functions that the driver provides, and special registers.
#include <cstdio>

#include "machine.h"

namespace ptx {
namespace {

char* in_frame(Thread& thread, const Frame& frame, uint64_t offset) {
    return thread.local.data() + (frame.local_start - LOCAL_START) + offset;
}

// call [(results),] function [, (arguments)] [, prototype]
struct Call {
    const std::vector<Operand>*results, *arguments;
    const Operand* callee;

    explicit Call(const Instruction& i) {
        static const std::vector<Operand> none;
        const size_t at = i.operands[0].kind == Operand::list;
        results = at ? &i.operands[0].elements : &none;
        callee = &i.operands.at(at);
        arguments = at + 1 < i.operands.size() ? &i.operands[at + 1].elements : &none;
    }
};

void check_passing(const std::vector<Operand>& given, const std::vector<Parameter>& declared, const Function& callee) {
    bool agree = given.size() == declared.size();
    for (size_t n = 0; agree && n < given.size(); ++n)
        agree = given[n].kind == Operand::frame && given[n].size == declared[n].size;
    if (!agree) fail(Error::undefined_behavior, "the call disagrees with the declaration of %s", callee.name.c_str());
}

void call(Thread& thread, const Instruction& i) {
    const Call call(i);
    const uint64_t index = thread.read(*call.callee) - FUNCTION_START;
    if (index >= thread.grid->program.functions.size()) fail(Error::illegal_address, "the callee is not a function");
    const Function& callee = thread.grid->program.functions[index];
    check_passing(*call.arguments, callee.parameters, callee);
    check_passing(*call.results, callee.results, callee);
    const Frame caller = thread.frames.back();
    if (callee.defined) {
        thread.enter(callee, &i);
        for (size_t n = 0; n < callee.parameters.size(); ++n)
            std::memcpy(in_frame(thread, thread.frames.back(), callee.parameters[n].offset),
                        in_frame(thread, caller, (*call.arguments)[n].value), callee.parameters[n].size);
        return;
    }
    const SystemCall provided = system_call(callee.name);
    if (!provided) fail(Error::invalid_ptx, "unresolved function %s", callee.name.c_str());
    std::vector<uint64_t> values;
    for (const Operand& argument : *call.arguments)
        std::memcpy(&values.emplace_back(), in_frame(thread, caller, argument.value), std::min(argument.size, 8u));
    const uint64_t value = provided(thread, values);
    for (const Operand& result : *call.results)
        std::memcpy(in_frame(thread, caller, result.value), &value, std::min(result.size, 8u));
}

void exit_thread(Thread& thread, const Instruction&) {
    thread.wait(State::exited);
    thread.warp->live &= ~(1u << thread.lane);
    thread.block->live -= 1;
}

void return_to_caller(Thread& thread, const Instruction& i) {
    const Frame left = thread.frames.back();
    if (!left.call) return exit_thread(thread, i);
    thread.frames.pop_back();
    const Frame& caller = thread.frames.back();
    for (size_t n = 0; n < left.function->results.size(); ++n)
        std::memcpy(in_frame(thread, caller, (*Call(*left.call).results)[n].value),
                    in_frame(thread, left, left.function->results[n].offset), left.function->results[n].size);
    thread.local.resize(left.callers_local_end);
    thread.register_stack.resize(left.first_register);
    thread.registers = thread.register_stack.data() + caller.first_register;
    thread.next = left.call + 1;
}

void jump(Thread& thread, uint64_t place) { thread.next = &thread.frames.back().function->code.at(place); }

void jump_by_table(Thread& thread, const Instruction& i) {
    const uint32_t index = thread.read(i.operands[0]);
    if (index >= i.operands[1].size) fail(Error::undefined_behavior, "the table has no target %u", index);
    jump(thread, i.operands[1].value + index);
}

std::string read_string(Thread& thread, uint64_t address) {
    std::string text;
    while (const char c = *thread.locate(Space::generic, address++, 1, Access::read)) text += c;
    return text;
}

template <class Value> std::string formatted(const std::string& conversion, Value value) {
    std::string text(std::max(0, std::snprintf(nullptr, 0, conversion.c_str(), value)), 0);
    std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
    return text;
}

uint64_t print(Thread& thread, const std::vector<uint64_t>& arguments) {
    if (!arguments.at(0)) return -1;
    const std::string format = read_string(thread, arguments[0]);
    uint64_t at = arguments.at(1), count = 0;
    const auto next = [&](unsigned size) {
        uint64_t value = 0;
        at = round_up(at, size) + size, count += 1;
        std::memcpy(&value, thread.locate(Space::generic, at - size, size, Access::read), size);
        return value;
    };
    std::string text;
    for (size_t n = 0; n < format.size(); ++n) {
        const size_t end = format[n] == '%' ? format.find_first_not_of("-+ #0123456789.*hlzjt", n + 1) : format.npos;
        if (end == format.npos) {
            text += format[n];
            continue;
        }
        std::string conversion;
        for (; n < end; ++n)
            conversion += format[n] == '*' ? std::to_string(int32_t(next(4))) : std::string(1, format[n]);
        const char kind = format[end];
        const bool is_long = conversion.find_first_of("lzjt") != conversion.npos;
        conversion += kind;
        if (kind == '%') text += '%';
        else if (kind == 's') text += formatted(conversion, read_string(thread, next(8)).c_str());
        else if (std::strchr("aAeEfFgG", kind)) text += formatted(conversion, bit_cast<double>(next(8)));
        else if (std::strchr("cdiouxXp", kind)) text += formatted(conversion, next(is_long || kind == 'p' ? 8 : 4));
        else fail(Error::undefined_behavior, "printf has no conversion %s", conversion.c_str());
    }
    if (thread.grid->launch.print) thread.grid->launch.print(text);
    else std::fwrite(text.data(), 1, text.size(), stdout), std::fflush(stdout);
    return count;
}

uint64_t allocate(Thread& thread, const std::vector<uint64_t>& arguments) {
    if (arguments.at(0) > 8 << 20) return 0;  // the size of the driver's heap
    const Allocation allocation = thread.grid->memory.allocate(std::max<uint64_t>(arguments[0], 1));
    if (allocation.host) thread.grid->fill_with_garbage(allocation.host, allocation.size);
    return allocation.address;
}

uint64_t fail_assertion(Thread& thread, const std::vector<uint64_t>& arguments) {
    fail(Error::assertion, "%s:%u: Assertion `%s` failed.", read_string(thread, arguments.at(1)).c_str(),
         unsigned(arguments.at(2)), read_string(thread, arguments[0]).c_str());
}

struct SpecialRegister {
    std::string_view name;
    uint64_t (*read)(Thread&, unsigned axis);
};

#define SPECIAL(name, value)                                                                                           \
    {name, []([[maybe_unused]] Thread& t, [[maybe_unused]] unsigned axis) -> uint64_t { return value; }}
const SpecialRegister SPECIAL_REGISTERS[] = {
    SPECIAL("%tid.", t.index[axis]),
    SPECIAL("%ntid.", t.grid->launch.block[axis]),
    SPECIAL("%ctaid.", t.block->index[axis]),
    SPECIAL("%nctaid.", t.grid->launch.grid[axis]),
    SPECIAL("%laneid", t.lane),
    SPECIAL("%warpid", t.warp - t.block->warps.data()),
    SPECIAL("%nwarpid", 64),
    SPECIAL("%smid", t.block->index[0] % 2),
    SPECIAL("%nsmid", 2),
    SPECIAL("%gridid", 1),
    SPECIAL("%lanemask_eq", 1u << t.lane),
    SPECIAL("%lanemask_lt", low_bits(t.lane)),
    SPECIAL("%lanemask_le", low_bits(t.lane + 1)),
    SPECIAL("%lanemask_ge", uint32_t(~low_bits(t.lane))),
    SPECIAL("%lanemask_gt", uint32_t(~low_bits(t.lane + 1))),
    SPECIAL("%clock", uint32_t(++t.grid->clock)),
    SPECIAL("%clock64", ++t.grid->clock),
    SPECIAL("%globaltimer", ++t.grid->clock),
    SPECIAL("%dynamic_smem_size", t.grid->launch.dynamic_shared_bytes),
    SPECIAL("%total_smem_size", t.block->shared.size()),
    SPECIAL("WARP_SZ", 32),
};

void do_nothing(Thread&, const Instruction&) {}

}  // namespace

std::optional<uint32_t> special_register(std::string_view name) {
    const bool has_axis = name.size() > 2 && name.end()[-2] == '.' && name.back() >= 'x' && name.back() <= 'z';
    for (uint32_t n = 0; n < std::size(SPECIAL_REGISTERS); ++n)
        if (SPECIAL_REGISTERS[n].name == name.substr(0, name.size() - has_axis))
            return 3 * n + (has_axis ? name.back() - 'x' : 0);
    return std::nullopt;
}

uint64_t Thread::read_other(const Operand& operand) {
    switch (operand.kind) {
    case Operand::frame: return frames.back().local_start + operand.value;
    case Operand::shared: return grid->shared_addresses[operand.index] + operand.value;
    case Operand::special: return SPECIAL_REGISTERS[operand.index / 3].read(*this, operand.index % 3);
    default: fail(Error::invalid_ptx, "an operand is not a single value");
    }
}

SystemCall system_call(std::string_view name) {
    if (name == "free") return [](Thread&, const std::vector<uint64_t>&) { return uint64_t(0); };
    return name == "vprintf" ? print : name == "malloc" ? allocate : name == "__assertfail" ? fail_assertion : nullptr;
}

Forms control_forms() {
    return {
        {"bra uni?", "u", [](Thread& thread, const Instruction& i) { jump(thread, i.operands[0].value); }},
        {"brx idx uni?", "uu", jump_by_table},
        {"call uni?", "u?u?u?u", call},
        {"ret uni?", "", return_to_caller},
        {"exit", "", exit_thread},
        {"trap", "", [](Thread&, const Instruction&) { fail(Error::trap, "trap"); }},
        {"brkpt", "", [](Thread&, const Instruction&) { fail(Error::trap, "breakpoint"); }},
        {"nanosleep u32", "u", do_nothing},
        {"pmevent mask?", "u", do_nothing},
        {"membar cta|gl|sys", "", do_nothing},
        {"fence sc|acq_rel|acquire|release? cta|cluster|gpu|sys", "", do_nothing},
        {"prefetch global|local? L1|L2|L2::evict_last|L2::evict_normal", "m", do_nothing},
        {"prefetchu L1", "m", do_nothing},
    };
}

}  // namespace ptx
