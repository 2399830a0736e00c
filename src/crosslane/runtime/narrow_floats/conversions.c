// What Clang calls to convert half and bfloat16 in host code. libgcc has the first from version 12, and the second
// from 13. They are weak, so that a program may have another library's.
#include <stdint.h>

#define HELPER __attribute__((weak, visibility("hidden")))
#define CAST(To, From, value) (((union { From from; To to; }){value}).to)

// The bits of the nearest 16-bit float that has so many bits of fraction. Ties go to even.
static inline uint16_t narrowed(double number, int fraction_bits) {
    const uint64_t bits = CAST(uint64_t, double, number), size = bits & INT64_MAX;
    const int bias = (1 << (14 - fraction_bits)) - 1, infinity = (2 * bias + 1) << fraction_bits;
    const uint16_t sign = bits >> 63 << 15;
    if (number != number) return 0x7fff;

    const int exponent = (int)(size >> 52) - 1023 + bias;
    const int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53) return sign;
    const uint64_t significand = (size & ((1ull << 52) - 1)) | 1ull << 52;
    const uint64_t rounded = (significand + (1ull << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    const uint64_t code = ((uint64_t)(exponent < 1 ? 0 : exponent - 1) << fraction_bits) + rounded;
    return sign | (code < (uint64_t)infinity ? code : infinity);
}

HELPER _Float16 __truncdfhf2(double number) { return CAST(_Float16, uint16_t, narrowed(number, 10)); }
HELPER _Float16 __truncsfhf2(float number) { return CAST(_Float16, uint16_t, narrowed(number, 10)); }
HELPER __bf16 __truncdfbf2(double number) { return CAST(__bf16, uint16_t, narrowed(number, 7)); }
HELPER __bf16 __truncsfbf2(float number) { return CAST(__bf16, uint16_t, narrowed(number, 7)); }

HELPER float __extendhfsf2(_Float16 number) {
    const uint32_t bits = CAST(uint16_t, _Float16, number), size = bits & 0x7fff;
    const uint32_t widened = size < 0x400    ? CAST(uint32_t, float, size * 0x1p-24f)
                             : size < 0x7c00 ? (size << 13) + ((127 - 15) << 23)
                                             : size << 13 | 0x7f800000;
    return CAST(float, uint32_t, widened | bits >> 15 << 31);
}
