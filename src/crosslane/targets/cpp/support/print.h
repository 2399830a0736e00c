#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <mutex>

// One conversion of a printf format, such as %-8.3lf.
struct Conversion {
    std::string flags;
    const char *width, *precision = nullptr, *end;
    int bits = 32;  // of an integer
    char kind;

    explicit Conversion(const char* at) {
        const auto skip = [&](const char* characters) { return at += std::strspn(at, characters); };
        const auto skip_number = [&] { return *at == '*' ? ++at : skip("0123456789"); };
        const char* const first_flag = ++at;
        flags.assign(first_flag, width = skip("-+ #0"));
        if (*skip_number() == '.') {
            precision = ++at;
            skip_number();
        }
        if (*at && std::strchr("hlzjtL", *at)) {
            const bool is_doubled = (*at == 'h' || *at == 'l') && at[1] == *at;
            bits = *at != 'h' ? 64 : is_doubled ? 8 : 16;
            at += 1 + is_doubled;
        }
        kind = *at;
        end = at + 1;
    }

    bool is(const char* kinds) const { return kind && std::strchr(kinds, kind); }
    int values_needed() const { return 1 + (*width == '*') + (precision && *precision == '*'); }

    void append(std::string& text, const u64*& values) const {
        const auto field = [&](const char* written) {
            const bool has_digits = *written >= '0' && *written <= '9';
            const long number = *written == '*' ? i32(*values++) : has_digits ? std::strtol(written, nullptr, 10) : 0;
            return int(greater(-(1L << 20), lesser(number, 1L << 20)));
        };
        const int least = field(width), most = precision ? field(precision) : -1;
        const auto put = [&](const std::string& ending, auto... arguments) {
            const std::string format = '%' + flags + ending;
            const std::size_t start = text.size();
            const int size = greater(std::snprintf(nullptr, 0, format.c_str(), least, arguments...), 0);
            text.resize(start + size + 1);
            std::snprintf(&text[start], size + 1, format.c_str(), least, arguments...);
            text.pop_back();
        };
        const u64 value = *values++, at_top = value << (64 - bits);
        if (is("di")) put("*.*lld", most, 0ll + (i64(at_top) >> (64 - bits)));
        else if (is("ouxX")) put(std::string("*.*ll") + kind, most, 0ull + (at_top >> (64 - bits)));
        else if (is("s")) put("*.*s", most, value ? pointer_to<const char>(value) : "(null)");
        else if (is("c")) put("*c", int(u8(value)));
        else if (is("p")) put("*p", pointer_to(value));
        else put(std::string("*.*") + kind, most, bit_cast<double>(value));
    }
};

// Each value is an integer, an address, or the bits of a double. A conversion that is unknown, or has no value left,
// stays as it was written.
inline u32 print(Address format, std::initializer_list<u64> values) {
    std::string text;
    const u64* next = values.begin();
    for (const char* at = format ? pointer_to<const char>(format) : ""; *at;) {
        if (*at == '%') {
            const Conversion conversion(at);
            const bool takes_value = conversion.is("diouxXeEfFgGaAcsp");
            if (conversion.is("%") || (takes_value && conversion.values_needed() <= values.end() - next)) {
                takes_value ? conversion.append(text, next) : text.push_back('%');
                at = conversion.end;
                continue;
            }
        }
        text += *at++;
    }
    static std::mutex lock;
    const std::lock_guard<std::mutex> hold(lock);
    if (settings.print) settings.print(text.data(), text.size());
    else std::fwrite(text.data(), 1, text.size(), stdout);
    return u32(values.size());
}
