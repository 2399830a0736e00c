// Matches an instruction's spelling against the table of forms.
#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <unordered_map>

#include "program.h"

namespace ptx {
namespace {

using Words = std::vector<std::string_view>;

Words split(std::string_view text, char separator) {
    Words words;
    for (size_t end; (end = text.find(separator)) != text.npos; text.remove_prefix(end + 1))
        words.push_back(text.substr(0, end));
    words.push_back(text);
    return words;
}

struct Group {
    Words choices;
    bool optional;
};

struct Pattern {
    Form form;
    std::vector<Group> groups;
};

std::unordered_map<std::string_view, std::vector<Pattern>> patterns_by_opcode() {
    std::unordered_map<std::string_view, std::vector<Pattern>> patterns;
    for (auto forms : {integer_forms, float_forms, memory_forms, control_forms, collective_forms})
        for (const Form& form : forms()) {
            const Words words = split(form.syntax, ' ');
            Pattern pattern{form, {}};
            for (size_t n = 1; n < words.size(); ++n) {
                const bool optional = words[n].back() == '?';
                pattern.groups.push_back({split(words[n].substr(0, words[n].size() - optional), '|'), optional});
            }
            patterns[words[0]].push_back(pattern);
        }
    return patterns;
}

// Like ptxas, this takes modifiers in any order.
bool modifiers_match(const Pattern& pattern, const Words& modifiers) {
    Words left = modifiers;
    for (const Group& group : pattern.groups) {
        const auto found = std::find_first_of(left.begin(), left.end(), group.choices.begin(), group.choices.end());
        if (found != left.end()) left.erase(found);
        else if (!group.optional) return false;
    }
    return left.empty();
}

bool operands_match(std::string_view letters, const std::vector<Operand>& operands) {
    size_t count = 0;
    for (const char letter : letters) {
        if (count == operands.size()) return letter == '?';
        if (letter != '?' && operands[count++].bracketed != (letter == 'm')) return false;
    }
    return count == operands.size();
}

void apply_modifier(Instruction& instruction, std::string_view word) {
#define PTX_SPELLING(name) #name,
    static const Words modifiers{PTX_MODIFIERS(PTX_SPELLING)};
    static const Words spaces{"global", "shared", "local", "param", "const"};
    if (const auto type = Type::named(word)) {
        if (!instruction.type.bits) instruction.type = *type;
        instruction.second_type = *type;
    }
    if (word == "v2" || word == "v4" || word == "v8") instruction.vector = word[1] - '0';
    for (size_t n = 0; n < spaces.size(); ++n)
        if (word.substr(0, word.find(':')) == spaces[n]) instruction.space = Space(n);
    for (size_t n = 0; n < modifiers.size(); ++n)
        if (word == modifiers[n].substr(0, modifiers[n].find('_'))) instruction.modifiers.set(n);
}

// A floating-point literal takes the precision of the instruction that uses it.
void convert_literals(std::vector<Operand>& operands, Type type) {
    for (Operand& operand : operands) {
        convert_literals(operand.elements, type);
        if (operand.literal_bits == 64 && type.bits == 32)
            operand.value = bit_cast<uint32_t>(float(bit_cast<double>(operand.value)));
        if (operand.literal_bits == 32 && type.bits == 64)
            operand.value = bit_cast<uint64_t>(double(bit_cast<float>(uint32_t(operand.value))));
    }
}

}  // namespace

void fail(Error::Kind kind, const char* format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    throw Error{kind, message};
}

std::optional<Type> Type::named(std::string_view name) {
    static const std::pair<std::string_view, Type> types[] = {
        {"b8", {untyped, 8}},   {"b16", {untyped, 16}},      {"b32", {untyped, 32}},     {"b64", {untyped, 64}},
        {"u8", {unsigned_, 8}}, {"u16", {unsigned_, 16}},    {"u32", {unsigned_, 32}},   {"u64", {unsigned_, 64}},
        {"s8", {signed_, 8}},   {"s16", {signed_, 16}},      {"s32", {signed_, 32}},     {"s64", {signed_, 64}},
        {"f16", {ieee, 16}},    {"f16x2", {ieee, 16, 2}},    {"f32", {ieee, 32}},        {"f64", {ieee, 64}},
        {"bf16", {bfloat, 16}}, {"bf16x2", {bfloat, 16, 2}}, {"pred", {predicate, 1}},   {"f32x2", {ieee, 32, 2}},
        {"u16x2", {unsigned_, 16, 2}}, {"s16x2", {signed_, 16, 2}},
    };
    for (const auto& [spelling, type] : types)
        if (spelling == name) return type;
    return std::nullopt;
}

void decode(Instruction& instruction) {
    static const auto& patterns = *new auto(patterns_by_opcode());  // kernels may run during exit
    Words modifiers = split(instruction.name, '.');
    const auto candidates = patterns.find(modifiers[0]);
    if (candidates == patterns.end()) fail(Error::invalid_ptx, "unknown instruction %s", instruction.name.c_str());
    modifiers.erase(modifiers.begin());
    for (const Pattern& pattern : candidates->second) {
        if (!modifiers_match(pattern, modifiers) || !operands_match(pattern.form.operands, instruction.operands))
            continue;
        instruction.form = &pattern.form;
        for (const std::string_view word : modifiers) apply_modifier(instruction, word);
        if (instruction.second_type.is_float()) convert_literals(instruction.operands, instruction.second_type);
        return;
    }
    fail(Error::invalid_ptx, "unknown modifiers or wrong operands for %s", instruction.name.c_str());
}

}  // namespace ptx
