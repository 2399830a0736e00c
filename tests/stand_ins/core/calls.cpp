// Entering the driver: the lock, the cards, injected failures and the log.
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "core.h"

namespace stand_in {
namespace {

struct Injection {
    int result, calls_to_spare;
};

// Never destroyed, here and in the other files: a process calls its driver until its very end.
auto& lock = *new std::recursive_mutex;
auto& cards = *new std::vector<Card>;
auto& notes = *new std::string;
pid_t started_in;
int depth;

std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> parts;
    for (size_t at = 0, end; at < text.size(); at = end + 1)
        parts.push_back(text.substr(at, (end = std::min(text.find(separator, at), text.size())) - at));
    return parts;
}

std::map<std::string, Injection>& injections() {
    static auto& all = *[] {
        auto* configured = new std::map<std::string, Injection>;
        for (auto& item : split(setting("STAND_IN_FAIL"), ',')) {
            auto parts = split(item + ":0", ':');
            (*configured)[parts[0]] = {std::stoi(parts[1]), std::stoi(parts[2])};
        }
        return configured;
    }();
    return all;
}

void check_entry(const std::string& name, Needs needs) {
    require(depth == 1, NOT_PERMITTED, "a host function called the driver");
    if (auto found = injections().find(name); found != injections().end() && !found->second.calls_to_spare--) {
        int result = found->second.result;
        injections().erase(found);
        fail(result, "injected");
    }
    if (needs == NOTHING) return;
    if (!NEEDS_CONTEXTS) initialise();
    require(started_in == getpid(), NOT_INITIALIZED, started_in ? "a forked child called the driver" : "not started");
    if (needs == CONTEXT)
        if (int fault = card(current_card()).fault) fail(fault, "after a fault");
}

}  // namespace

void fail(int result, std::string why) { throw Failure{result, why}; }

std::string setting(const char* name, const char* otherwise) { return getenv(name) ? getenv(name) : otherwise; }

void note(const char* key, const std::string& json) { notes += ", \"" + std::string(key) + "\": " + json; }

void log_line(const std::string& fields) {
    static int file = open(setting("STAND_IN_LOG").c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    std::string line = "{" + fields + "}\n";
    if (file >= 0 && write(file, line.data(), line.size()) < 0) abort();
}

int call(const char* symbol, Needs needs, std::initializer_list<uint64_t> logged, const std::function<void()>& body) {
    std::lock_guard held(lock);
    std::string name(symbol, strcspn(symbol, "_")), arguments;
    int result = SUCCESS;
    depth++;
    try {
        check_entry(name, needs);
        body();
    } catch (Failure& failure) {
        result = failure.result;
        for (char& c : failure.why) c = c < ' ' || c == '"' || c == '\\' ? ' ' : c;
        note("why", '"' + failure.why + '"');
    }
    depth--;
    for (uint64_t value : logged) arguments += (arguments.empty() ? "" : ", ") + std::to_string(value);
    int current = context_stack().empty() ? -1 : context_stack().back();
    log_line("\"call\": \"" + name + "\", \"arguments\": [" + arguments + "], \"result\": " + std::to_string(result) +
             ", \"card\": " + std::to_string(current) + notes);
    notes.clear();
    return result;
}

void initialise() {
    require(!started_in || started_in == getpid(), NOT_INITIALIZED, "a forked child called the driver");
    if (!started_in)
        for (auto& architecture : split(configured_cards(), ',')) cards.push_back({architecture});
    require(!cards.empty(), NO_DEVICE, "no cards");
    started_in = getpid();
}

uint64_t memory_bytes() { return std::stoull(setting("STAND_IN_MEMORY", "4294967296")); }

int card_count() { return cards.size(); }

Card& card(int index) {
    require(0 <= index && index < card_count(), INVALID_DEVICE, "no such card");
    return cards[index];
}

std::vector<int>& context_stack() {
    thread_local auto& stack = *new std::vector<int>(NEEDS_CONTEXTS ? 0 : 1);
    return stack;
}

int current_card() {
    require(!context_stack().empty(), INVALID_CONTEXT, "this thread has no current context");
    int index = context_stack().back();
    require(!NEEDS_CONTEXTS || card(index).retained, INVALID_CONTEXT, "the context has been released");
    return index;
}

// Make one later call of `name` fail.
ENTRY stand_in_fail(const char* name, int result, int calls_to_spare) {
    std::lock_guard held(lock);
    injections()[name] = {result, calls_to_spare};
    return SUCCESS;
}

}  // namespace stand_in
