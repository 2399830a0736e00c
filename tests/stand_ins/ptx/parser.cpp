// From text to a Program. Every name is resolved here. The types of registers are left for ptxas to check.
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <unordered_map>

#include "machine.h"

namespace ptx {
namespace {

class Lexer {
public:
    explicit Lexer(std::string_view text) : text(text) { advance(); }

    std::string_view token;  // empty at the end
    unsigned line = 1;

    std::string take() {
        if (token.empty()) fail(Error::invalid_ptx, "unexpected end of the text");
        std::string taken(token);
        advance();
        return taken;
    }
    bool accept(std::string_view wanted) { return token == wanted && (advance(), true); }
    void expect(const char* wanted) {
        if (!accept(wanted)) fail(Error::invalid_ptx, "expected %s, found %s", wanted, take().c_str());
    }
    void skip_line() {
        for (const unsigned first = line; line == first && !token.empty();) advance();
    }
    void skip_past(std::string_view last) {
        while (take() != last) {}
    }

private:
    std::string_view text;
    size_t at = 0;

    bool starts(std::string_view prefix) const { return text.substr(at, prefix.size()) == prefix; }
    void move_to(size_t end) {
        for (; at < std::min(end, text.size()); ++at) line += text[at] == '\n';
    }
    static bool in_word(char c) { return std::isalnum(uint8_t(c)) || c == '_' || c == '$' || c == '%' || c == '.'; }

    void advance() {
        while (at < text.size()) {
            if (starts("//")) move_to(text.find('\n', at));
            else if (starts("/*")) move_to(std::min(text.find("*/", at + 2), text.size()) + 2);
            else if (std::isspace(uint8_t(text[at])) || !text[at]) move_to(at + 1);
            else break;
        }
        const size_t start = at;
        if (starts("\"")) move_to(std::min(text.find('"', at + 1), text.size()) + 1);
        else if (at < text.size() && in_word(text[at++])) {
            const bool directive = text[start] == '.';  // .reg.b32 is two tokens, and add.s32 is one
            while (at < text.size() && (in_word(text[at]) || starts("::")) && !(directive && text[at] == '.'))
                at += starts("::") ? 2 : 1;
        }
        token = text.substr(start, at - start);
    }
};

struct Declaration {
    std::string name;
    Type type;
    uint64_t size = 0;  // 0 for name[]
    uint32_t alignment = 1;
};

struct Scope {
    std::unordered_map<std::string, Operand> names;
    std::vector<std::pair<std::string, Operand*>> unresolved;  // labels may be used before they are defined
};

class Parser : Lexer {
public:
    Parser(std::string_view text, const Memory& memory) : Lexer(text), memory(memory) {}

    Program parse() try {
        expect(".version");
        program.version = int(std::atof(take().c_str()) * 10 + 0.5);
        expect(".target");
        if (token.substr(0, 3) != "sm_") fail(Error::invalid_ptx, "unknown target %s", take().c_str());
        program.target = std::atoi(take().c_str() + 3);
        while (accept(",")) take();
        expect(".address_size");
        expect("64");
        while (!token.empty()) parse_top_level();
        for (const Function& caller : program.functions)
            for (const uint32_t index : caller.functions_named)
                if (const Function& callee = program.functions[index]; !callee.defined && !system_call(callee.name))
                    fail(Error::invalid_ptx, "unresolved function %s", callee.name.c_str());
        return std::move(program);
    } catch (const Error& error) {
        fail(error.kind, "line %u: %s", statement_line, error.message.c_str());
    }

private:
    const Memory& memory;
    Program program;
    std::deque<Scope> scopes{1};
    Function* function = nullptr;
    uint64_t constant_bytes = 0;
    unsigned statement_line = 1;

    void define(const std::string& name, const Operand& meaning) {
        if (!scopes.back().names.emplace(name, meaning).second)
            fail(Error::invalid_ptx, "%s is defined twice", name.c_str());
    }

    const Operand* find(const std::string& name) const {
        for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope)
            if (const auto found = scope->names.find(name); found != scope->names.end()) return &found->second;
        return nullptr;
    }

    static Operand constant(uint64_t value, Space space = Space::generic) {
        Operand operand;
        operand.value = value, operand.space = space;
        return operand;
    }

    bool at_number() const { return token == "-" || (!token.empty() && std::isdigit(uint8_t(token[0]))); }

    Operand parse_number() {
        const bool negative = accept("-");
        std::string word = take();
        const char prefix = word.size() > 2 && word[0] == '0' ? std::tolower(word[1]) : 0;
        Operand number;
        char* end;
        if (prefix == 'f' || prefix == 'd') {
            number.literal_bits = prefix == 'f' ? 32 : 64;
            number.value = std::strtoull(word.c_str() + 2, &end, 16);
        } else if (prefix != 'x' && word.find_first_of(".eE") != word.npos) {
            if (std::tolower(word.back()) == 'e') word += take(), word += take();
            number.literal_bits = 64;
            number.value = bit_cast<uint64_t>(std::strtod(word.c_str(), &end));
        } else {
            number.value = std::strtoull(word.c_str() + (prefix == 'b' ? 2 : 0), &end, prefix == 'b' ? 2 : 0);
            end += *end == 'U';
        }
        if (*end || !std::isdigit(uint8_t(word[0]))) fail(Error::invalid_ptx, "%s is not a number", word.c_str());
        if (negative)
            number.value = number.literal_bits ? number.value ^ 1ull << (number.literal_bits - 1) : -number.value;
        return number;
    }

    uint64_t parse_offset() { return accept("+") || token == "-" ? parse_number().value : 0; }

    bool skip_annotation() {
        if (token == ".loc" || token == ".file") skip_line();
        else if (accept(".pragma")) skip_past(";");
        else if (accept(".section")) skip_past("}");
        else return false;
        return true;
    }

    void parse_top_level() {
        statement_line = line;
        if (skip_annotation()) return;
        const bool external = accept(".extern");
        accept(".visible") || accept(".weak") || accept(".common");
        if (token == ".entry" || token == ".func") parse_function(take() == ".entry");
        else if (!parse_variable(external)) fail(Error::invalid_ptx, "unknown directive %s", take().c_str());
    }

    // What follows a state space: .align 4 .b8 name[16]
    Declaration parse_declaration() {
        Declaration declared;
        unsigned lanes = 1;
        for (bool pointee = false; token.substr(0, 1) == ".";) {
            const std::string word = take().substr(1);
            if (const auto type = Type::named(word)) declared.type = *type;
            else if (word == "align" && pointee) parse_number();
            else if (word == "align") declared.alignment = parse_number().value;
            else if (word == "v2" || word == "v4") lanes = word[1] - '0';
            else if (word == "attribute") skip_past(")");
            else if (word == "ptr") pointee = true;
            else if (!pointee) fail(Error::invalid_ptx, "unknown attribute .%s", word.c_str());
        }
        declared.name = take();
        if (!declared.type.bits) fail(Error::invalid_ptx, "%s has no type", declared.name.c_str());
        declared.size = declared.type.bytes() * lanes;
        declared.alignment = std::max<uint32_t>(declared.alignment, declared.size);
        for (; accept("["); expect("]")) declared.size *= token == "]" ? 0 : parse_number().value;
        return declared;
    }

    bool parse_variable(bool external) {
        if (accept(".shared")) {
            const Declaration declared = parse_declaration();
            Operand address = constant(0, Space::shared);
            address.kind = Operand::shared, address.index = program.shared.size();
            program.shared.push_back({uint32_t(declared.size), declared.alignment, external});
            define(declared.name, address);
        } else if (token == ".global" || token == ".const") {
            const Space space = take() == ".global" ? Space::global : Space::constant;
            const Declaration declared = parse_declaration();
            if (external) fail(Error::invalid_ptx, "unresolved variable %s", declared.name.c_str());
            define_variable(declared, space);
        } else if (function && (token == ".local" || token == ".param")) {
            take();
            define_in_frame(parse_declaration());
        } else {
            return false;
        }
        expect(";");
        return true;
    }

    Parameter define_in_frame(const Declaration& declared) {
        Operand address = constant(round_up(function->frame_bytes, declared.alignment), Space::local);
        address.kind = Operand::frame, address.size = declared.size;
        function->frame_bytes = address.value + declared.size;
        function->frame_alignment = std::max(function->frame_alignment, declared.alignment);
        define(declared.name, address);
        return {uint32_t(address.value), address.size};
    }

    void define_variable(const Declaration& declared, Space space) {
        if (!declared.size) fail(Error::invalid_ptx, "%s has no size", declared.name.c_str());
        Variable variable{declared.name, memory.allocate(declared.size), 0};
        if (!variable.storage.host) fail(Error::invalid_ptx, "no memory for %s", declared.name.c_str());
        variable.storage.size = declared.size;
        if (space == Space::constant) {
            constant_bytes = round_up(constant_bytes, declared.alignment) + declared.size;
            if (constant_bytes > 65536) fail(Error::invalid_ptx, "more than 64 KiB of constants");
            variable.constant_address = CONSTANT_START + constant_bytes - declared.size;
        }
        program.variables.push_back(variable);
        define(declared.name,
               constant(space == Space::global ? variable.storage.address : variable.constant_address, space));
        char* const bytes = static_cast<char*>(std::memset(variable.storage.host, 0, declared.size));
        if (!accept("=")) return;
        for (uint64_t at = 0; token != ";";) {
            if (accept("{") || accept("}") || accept(",")) continue;
            if (at == declared.size) fail(Error::invalid_ptx, "too many values for %s", declared.name.c_str());
            const uint64_t value = parse_initial_value(declared.type);
            std::memcpy(bytes + at, &value, declared.type.bytes());
            at += declared.type.bytes();
        }
    }

    uint64_t parse_initial_value(Type type) {
        if (at_number()) {
            const Operand number = parse_number();
            if (number.literal_bits == 64 && type.bits == 32)
                return bit_cast<uint32_t>(float(bit_cast<double>(number.value)));
            if (!number.value || !accept("(")) return number.value;
            const uint64_t whole = parse_initial_value(type);  // 0xFF00(address) is one byte of it
            expect(")");
            return (whole & number.value) >> __builtin_ctzll(number.value);
        }
        const bool generic = accept("generic") && accept("(");
        const std::string name = take();
        const Operand* named = find(name);
        if (!named || named->kind != Operand::constant) fail(Error::invalid_ptx, "%s has no address", name.c_str());
        if (named->space == Space::generic) program.functions_in_variables.push_back(named->value - FUNCTION_START);
        if (generic) expect(")");
        return named->value + (generic ? window(named->space) : 0) + parse_offset();
    }

    std::vector<Declaration> parse_parameters() {
        std::vector<Declaration> parameters;
        if (accept("("))
            while (!accept(")")) {
                if (!parameters.empty()) expect(",");
                expect(".param");
                parameters.push_back(parse_declaration());
            }
        return parameters;
    }

    Dim3 parse_dimensions() {
        Dim3 dimensions{1, 1, 1};
        for (unsigned n = 0; n < 3 && (n == 0 || accept(",")); ++n) dimensions[n] = parse_number().value;
        return dimensions;
    }

    void parse_function(bool is_kernel) {
        const std::vector<Declaration> results = parse_parameters();
        Kernel kernel;
        kernel.name = take();
        if (!find(kernel.name)) {
            define(kernel.name, constant(FUNCTION_START + program.functions.size()));
            program.functions.emplace_back();
        }
        const uint64_t index = find(kernel.name)->value - FUNCTION_START;
        if (index >= program.functions.size() || program.functions[index].defined)
            fail(Error::invalid_ptx, "%s is defined twice", kernel.name.c_str());
        function = &(program.functions[index] = Function{});
        function->name = kernel.name;
        scopes.emplace_back();
        for (const Declaration& result : results) function->results.push_back(define_in_frame(result));
        for (const Declaration& parameter : parse_parameters()) {
            if (is_kernel) define_kernel_parameter(kernel, parameter);
            else function->parameters.push_back(define_in_frame(parameter));
        }
        while (token != "{" && token != ";") parse_tuning(kernel);
        if (take() == "{") {
            function->defined = true;
            parse_block();
            Instruction& end = function->code.emplace_back();
            end.name = "ret", end.line = statement_line;
            decode(end);
            kernel.local_bytes = function->frame_bytes;
            if (is_kernel) program.kernels.push_back(kernel);
        }
        if (const auto& unknown = scopes.back().unresolved; !unknown.empty())
            fail(Error::invalid_ptx, "%s is not defined in %s", unknown[0].first.c_str(), kernel.name.c_str());
        scopes.pop_back();
        function = nullptr;
    }

    void define_kernel_parameter(Kernel& kernel, const Declaration& declared) {
        const uint32_t offset = round_up(kernel.parameter_bytes, declared.alignment);
        kernel.parameters.push_back({offset, uint32_t(declared.size)});
        kernel.parameter_bytes = offset + declared.size;
        define(declared.name, constant(PARAM_START + offset, Space::param));
    }

    void parse_tuning(Kernel& kernel) {
        if (token == ".maxntid" || token == ".reqntid") {
            const bool required = take() == ".reqntid";
            const Dim3 block = parse_dimensions();
            kernel.max_threads = std::min<uint64_t>(1024, volume(block));
            if (required) kernel.required_block = block;
        } else if (accept(".minnctapersm") || accept(".maxnreg")) {
            parse_number();
        } else if (!accept(".noreturn") && !skip_annotation()) {
            fail(Error::invalid_ptx, "unknown directive %s", take().c_str());
        }
    }

    void parse_block() {
        scopes.emplace_back();
        while (statement_line = line, !accept("}")) {
            if (accept("{")) parse_block();
            else if (accept(".reg")) parse_registers();
            else if (!skip_annotation() && !parse_variable(false)) parse_statement();
        }
        const Scope closed = std::move(scopes.back());
        scopes.pop_back();
        for (const auto& [name, use] : closed.unresolved) {
            if (const auto found = closed.names.find(name); found != closed.names.end()) *use = found->second;
            else scopes.back().unresolved.emplace_back(name, use);
        }
    }

    void parse_registers() {
        const auto type = Type::named(take().substr(1));
        if (!type) fail(Error::invalid_ptx, "unknown type of register");
        const auto add = [&](const std::string& name) {
            Operand reg;
            reg.kind = Operand::reg, reg.index = function->registers++, reg.mask = low_bits(type->bits * type->lanes);
            define(name, reg);
        };
        do {
            const std::string name = take();
            if (accept("<")) {
                for (uint64_t n = 0, count = parse_number().value; n < count; ++n) add(name + std::to_string(n));
                expect(">");
            } else {
                add(name);
            }
        } while (accept(","));
        expect(";");
    }

    void parse_statement() {
        Instruction instruction;
        instruction.line = line;
        if (accept("@")) instruction.guard = parse_operand();
        instruction.name = take();
        if (accept(":")) return parse_labelled(instruction.name);
        const bool is_branch = instruction.name == "bra" || instruction.name == "bra.uni";
        if (is_branch) {
            // Moving a vector keeps its elements in place, so this pointer stays good.
            scopes.back().unresolved.emplace_back(take(), &instruction.operands.emplace_back());
        } else if (token != ";") {
            do instruction.operands.push_back(parse_operand());
            while (accept(","));
        }
        expect(";");
        decode(instruction);
        program.reads_noncoherently |= instruction.has(Mod::nc);
        function->code.push_back(std::move(instruction));
    }

    void parse_labelled(const std::string& label) {
        Operand meaning = constant(function->code.size());
        if (accept(".callprototype") || accept(".calltargets")) skip_past(";");
        if (!accept(".branchtargets")) return define(label, meaning);
        std::vector<std::string> targets;
        do targets.push_back(take());
        while (accept(","));
        expect(";");
        // A table is a run of branches that control steps over, and its label holds their place and number.
        add_branch().value = ++meaning.value + targets.size();
        for (const std::string& target : targets) scopes.back().unresolved.emplace_back(target, &add_branch());
        meaning.size = targets.size();
        define(label, meaning);
    }

    Operand& add_branch() {
        Instruction& branch = function->code.emplace_back();
        branch.name = "bra", branch.line = statement_line, branch.operands.emplace_back();
        decode(branch);
        return branch.operands[0];
    }

    Operand parse_operand() {
        Operand operand;
        if (accept("[")) {
            operand = parse_simple_operand();
            operand.bracketed = true;
            expect("]");
            return operand;
        }
        operand.kind = Operand::list;
        if (token == "{" || token == "(") {
            for (const char* close = take() == "{" ? "}" : ")"; !accept(close); accept(","))
                operand.elements.push_back(parse_simple_operand());
            return operand;
        }
        const Operand first = parse_simple_operand();
        if (!accept("|")) return first;
        operand.elements = {first, parse_simple_operand()};
        return operand;
    }

    Operand parse_simple_operand() {
        const bool negated = accept("!");
        Operand operand = at_number() ? parse_number() : named_operand(take());
        operand.negated = negated;
        operand.value += parse_offset();
        return operand;
    }

    Operand named_operand(const std::string& name) {
        Operand operand;
        if (const Operand* named = find(name)) {
            operand = *named;
            if (operand.kind == Operand::shared) function->shared_named.push_back(operand.index);
            if (operand.space == Space::generic && operand.value >= FUNCTION_START)
                function->functions_named.push_back(operand.value - FUNCTION_START);
        } else if (const auto index = special_register(name)) {
            operand.kind = Operand::special, operand.index = *index;
        } else if (name == "_") {
            operand.kind = Operand::sink;
        } else {
            fail(Error::invalid_ptx, "%s is not defined", name.c_str());
        }
        return operand;
    }
};

}  // namespace

Program parse(std::string_view text, const Memory& memory) { return Parser(text, memory).parse(); }

}  // namespace ptx
