#include <bitset>

// An integer of more than 64 bits, with the operators of the built-in ones.
template <int count, bool is_signed> struct Wide {
    u64 words[count];

    Wide() = default;
    template <class T, class = std::enable_if_t<std::is_integral_v<T>>> explicit Wide(T number) {
        for (u64& word : words) word = std::is_signed_v<T> && i64(number) < 0 ? ~u64(0) : 0;
        words[0] = u64(number);
    }
    template <int other_count, bool other_sign> explicit Wide(const Wide<other_count, other_sign>& other) {
        for (int n = 0; n < count; ++n) words[n] = other.word(n);
    }
    template <class T, class = std::enable_if_t<std::is_integral_v<T>>> explicit operator T() const {
        return T(words[0]);
    }

    // Of the number as it goes on for ever in both directions.
    u64 word(int n) const {
        return n < 0 ? 0 : n < count ? words[n] : is_signed && i64(words[count - 1]) < 0 ? ~u64(0) : 0;
    }

    Wide shifted_down(int bits) const {
        Wide result;
        for (int n = 0, whole = bits >> 6, part = bits & 63; n < count; ++n)
            result.words[n] = word(n + whole) >> part | word(n + whole + 1) << 1 << (63 - part);
        return result;
    }

    // Adds `amount` to the words from `n` up.
    void add(int n, u64 amount) {
        for (; n < count; ++n) amount = (words[n] += amount) < amount;
    }

    friend Wide operator+(Wide a, Wide b) {
        for (int n = 0; n < count; ++n) a.add(n, b.words[n]);
        return a;
    }
    friend Wide operator*(Wide a, Wide b) {
        Wide product(0);
        for (int i = 0; i < count; ++i)
            for (int j = 0; i + j < count; ++j) {
                const u64 x = a.words[i], y = b.words[j];
                const u64 first = (x >> 32) * u32(y) + (u64(u32(x)) * u32(y) >> 32);
                const u64 second = u32(x) * (y >> 32) + u32(first);
                product.add(i + j, x * y);
                product.add(i + j + 1, (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32));
            }
        return product;
    }
    friend Wide operator&(Wide a, Wide b) {
        for (int n = 0; n < count; ++n) a.words[n] &= b.words[n];
        return a;
    }
    friend Wide operator^(Wide a, Wide b) {
        for (int n = 0; n < count; ++n) a.words[n] ^= b.words[n];
        return a;
    }
    friend bool operator<(Wide a, Wide b) {
        if (a.word(count) != b.word(count)) return a.word(count) != 0;
        int n = count - 1;
        while (n > 0 && a.words[n] == b.words[n]) --n;
        return a.words[n] < b.words[n];
    }
    friend Wide operator~(Wide a) { return a ^ Wide(-1); }
    friend Wide operator|(Wide a, Wide b) { return a ^ b ^ (a & b); }
    friend Wide operator-(Wide a, Wide b) { return ~(~a + b); }
    friend Wide operator<<(Wide a, u32 bits) { return a.shifted_down(-int(bits)); }
    friend Wide operator>>(Wide a, u32 bits) { return a.shifted_down(int(bits)); }
    friend bool operator>(Wide a, Wide b) { return b < a; }
    friend bool operator<=(Wide a, Wide b) { return !(b < a); }
    friend bool operator>=(Wide a, Wide b) { return !(a < b); }
    friend bool operator!=(Wide a, Wide b) { return a < b || b < a; }
    friend bool operator==(Wide a, Wide b) { return !(a != b); }
    friend u32 count_ones(Wide a) {
        u32 total = 0;
        for (u64 word : a.words) total += u32(std::bitset<64>(word).count());
        return total;
    }
};

template <int bits> using Unsigned = Wide<bits / 64, false>;
template <int bits> using Signed = Wide<bits / 64, true>;

// The lowest word comes first.
template <class... Words> inline Wide<sizeof...(Words), false> from_words(Words... words) {
    const u64 all[] = {words...};
    return bit_cast<Wide<sizeof...(Words), false>>(all);
}
