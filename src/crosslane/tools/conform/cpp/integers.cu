#include "table.h"

#define WORDS(name) __global__ void name(Cell *table, const unsigned *a_, const unsigned *b_, const unsigned *c_)
#define OWN_WORDS int i = start(table); unsigned a = a_[i], b = b_[i], c = c_[i]

WORDS(operators) {
    OWN_WORDS;
    int x = a, y = b;
    PUT(a + b), PUT(a - b), PUT(a * b), PUT(a & ~b | c ^ a), PUT(a < b), PUT(x < y);
    PUT(a / b), PUT(a % b), PUT(x / y), PUT(x % y), PUT(x / 7), PUT(x % -1000), PUT(a / 10), PUT(x / 16);
    PUT(short(a) / (signed char)(b | 1)), PUT(char(a) * (unsigned char)b), PUT(short(a) >> 3);
    PUT(a << i), PUT(a >> i), PUT(x >> i), PUT(a << b), PUT(x >> b);
}

WORDS(narrow) {
    OWN_WORDS;
    int x = a, y = b;
    PUT(__popc(a)), PUT(__clz(a)), PUT(__ffs(a)), PUT(__brev(a)), PUT(__fns(a, b % 32, int(c % 9) - 4));
    PUT(__byte_perm(a, b, c)), PUT(__nv_bswap16(a)), PUT(__nv_bswap32(a));
    PUT(__funnelshift_l(a, b, i)), PUT(__funnelshift_r(a, b, i));
    PUT(__funnelshift_lc(a, b, i)), PUT(__funnelshift_rc(a, b, i));
    PUT(__hadd(x, y)), PUT(__rhadd(x, y)), PUT(__uhadd(a, b)), PUT(__urhadd(a, b));
    PUT(__sad(a, b, c)), PUT(__usad(a, b, c));
    PUT(__mul24(a, b)), PUT(__umul24(a, b)), PUT(__mulhi(a, b)), PUT(__umulhi(a, b));
    PUT(min(x, y)), PUT(max(x, b)), PUT(umin(a, b)), PUT(umax(a, b)), PUT(abs(x | 1));
    PUT_AS(dp4a, __dp4a(x, y, int(c))), PUT_AS(dp4a, __dp4a(((char4 *)a_)[i], ((char4 *)b_)[i], int(c)));
    PUT_AS(dp2a_lo, __dp2a_lo(x, y, int(c))), PUT_AS(dp2a_lo, __dp2a_lo(((short2 *)a_)[i], ((char4 *)b_)[i], int(c)));
    PUT_AS(dp2a_hi, __dp2a_hi(x, y, int(c))), PUT_AS(dp2a_hi, __dp2a_hi(((short2 *)a_)[i], ((char4 *)b_)[i], int(c)));
    PUT_AS(udp4a, __dp4a(a, b, c)), PUT_AS(udp4a, __dp4a(((uchar4 *)a_)[i], ((uchar4 *)b_)[i], c));
    PUT_AS(udp2a_lo, __dp2a_lo(a, b, c)), PUT_AS(udp2a_lo, __dp2a_lo(((ushort2 *)a_)[i], ((uchar4 *)b_)[i], c));
    PUT_AS(udp2a_hi, __dp2a_hi(a, b, c)), PUT_AS(udp2a_hi, __dp2a_hi(((ushort2 *)a_)[i], ((uchar4 *)b_)[i], c));
}

__global__ void wide(Cell *table, const u64 *a_, const u64 *b_) {
    int i = start(table);
    u64 a = a_[i], b = b_[i];
    long long x = a, y = b;
    PUT(a + b), PUT(a * b), PUT(a / b), PUT(a % b), PUT(x / y), PUT(x % y), PUT(x / 1000003);
    PUT(a << i), PUT(a >> i), PUT(x >> i);
    PUT(__popcll(a)), PUT(__clzll(a)), PUT(__ffsll(a)), PUT(__brevll(a)), PUT(__nv_bswap64(a));
    PUT(__umul64hi(a, b)), PUT(__mul64hi(a, b)), PUT(llmin(x, y)), PUT(max(a, b)), PUT(llabs(x | 1));
    __int128 product = __int128(x) * y;
    PUT(u64(product >> i)), PUT(u64(product % 1000000007)), PUT(double(product));
}

WORDS(pairs) {
    OWN_WORDS;
    PUT(__vneg2(a)), PUT(__vabs2(a)), PUT(__vnegss2(a)), PUT(__vabsss2(a));
    PUT(__vadd2(a, b)), PUT(__vsub2(a, b)), PUT(__vaddss2(a, b)), PUT(__vsubss2(a, b)), PUT(__vaddus2(a, b));
    PUT(__vsubus2(a, b)), PUT(__vavgs2(a, b)), PUT(__vavgu2(a, b)), PUT(__vhaddu2(a, b)), PUT(__vmins2(a, b));
    PUT(__vminu2(a, b)), PUT(__vmaxs2(a, b)), PUT(__vmaxu2(a, b)), PUT(__vabsdiffs2(a, b)), PUT(__vabsdiffu2(a, b));
    PUT(__vsads2(a, b)), PUT(__vsadu2(a, b));
    PUT(__vcmpeq2(a, b)), PUT(__vcmpne2(a, b)), PUT(__vcmplts2(a, b)), PUT(__vcmpltu2(a, b)), PUT(__vcmples2(a, b));
    PUT(__vcmpleu2(a, b)), PUT(__vcmpgts2(a, b)), PUT(__vcmpgtu2(a, b)), PUT(__vcmpges2(a, b)), PUT(__vcmpgeu2(a, b));
    PUT(__vseteq2(a, b)), PUT(__vsetne2(a, b)), PUT(__vsetlts2(a, b)), PUT(__vsetltu2(a, b)), PUT(__vsetles2(a, b));
    PUT(__vsetleu2(a, b)), PUT(__vsetgts2(a, b)), PUT(__vsetgtu2(a, b)), PUT(__vsetges2(a, b)), PUT(__vsetgeu2(a, b));
}

WORDS(quads) {
    OWN_WORDS;
    PUT(__vneg4(a)), PUT(__vabs4(a)), PUT(__vnegss4(a)), PUT(__vabsss4(a));
    PUT(__vadd4(a, b)), PUT(__vsub4(a, b)), PUT(__vaddss4(a, b)), PUT(__vsubss4(a, b)), PUT(__vaddus4(a, b));
    PUT(__vsubus4(a, b)), PUT(__vavgs4(a, b)), PUT(__vavgu4(a, b)), PUT(__vhaddu4(a, b)), PUT(__vmins4(a, b));
    PUT(__vminu4(a, b)), PUT(__vmaxs4(a, b)), PUT(__vmaxu4(a, b)), PUT(__vabsdiffs4(a, b)), PUT(__vabsdiffu4(a, b));
    PUT(__vsads4(a, b)), PUT(__vsadu4(a, b));
    PUT(__vcmpeq4(a, b)), PUT(__vcmpne4(a, b)), PUT(__vcmplts4(a, b)), PUT(__vcmpltu4(a, b)), PUT(__vcmples4(a, b));
    PUT(__vcmpleu4(a, b)), PUT(__vcmpgts4(a, b)), PUT(__vcmpgtu4(a, b)), PUT(__vcmpges4(a, b)), PUT(__vcmpgeu4(a, b));
    PUT(__vseteq4(a, b)), PUT(__vsetne4(a, b)), PUT(__vsetlts4(a, b)), PUT(__vsetltu4(a, b)), PUT(__vsetles4(a, b));
    PUT(__vsetleu4(a, b)), PUT(__vsetgts4(a, b)), PUT(__vsetgtu4(a, b)), PUT(__vsetges4(a, b)), PUT(__vsetgeu4(a, b));
}

WORDS(fused) {
    OWN_WORDS;
    bool high, low;
    PUT(__vimin3_s32(a, b, c)), PUT(__viaddmin_s32(a, b, c)), PUT(__vimin3_s32_relu(a, b, c));
    PUT(__viaddmin_s32_relu(a, b, c)), PUT(__vimin_s32_relu(a, b)), PUT(__vimax3_s32(a, b, c));
    PUT(__viaddmax_s32(a, b, c)), PUT(__vimax3_s32_relu(a, b, c)), PUT(__viaddmax_s32_relu(a, b, c));
    PUT(__vimax_s32_relu(a, b));
    PUT(__vibmin_s32(a, b, &low)), PUT_AS(chosen_min_s32, low);
    PUT(__vibmax_s32(a, b, &low)), PUT_AS(chosen_max_s32, low);
    PUT(__vimin3_u32(a, b, c)), PUT(__viaddmin_u32(a, b, c)), PUT(__vimax3_u32(a, b, c)), PUT(__viaddmax_u32(a, b, c));
    PUT(__vibmin_u32(a, b, &low)), PUT_AS(chosen_min_u32, low);
    PUT(__vibmax_u32(a, b, &low)), PUT_AS(chosen_max_u32, low);
    PUT(__vimin3_s16x2(a, b, c)), PUT(__viaddmin_s16x2(a, b, c)), PUT(__vimin3_s16x2_relu(a, b, c));
    PUT(__viaddmin_s16x2_relu(a, b, c)), PUT(__vimin_s16x2_relu(a, b)), PUT(__vimax3_s16x2(a, b, c));
    PUT(__viaddmax_s16x2(a, b, c)), PUT(__vimax3_s16x2_relu(a, b, c)), PUT(__viaddmax_s16x2_relu(a, b, c));
    PUT(__vimax_s16x2_relu(a, b));
    PUT(__vibmin_s16x2(a, b, &high, &low)), PUT_AS(chosen_min_s16x2, low + 2 * high);
    PUT(__vibmax_s16x2(a, b, &high, &low)), PUT_AS(chosen_max_s16x2, low + 2 * high);
    PUT(__vimin3_u16x2(a, b, c)), PUT(__viaddmin_u16x2(a, b, c)), PUT(__vimax3_u16x2(a, b, c));
    PUT(__viaddmax_u16x2(a, b, c));
    PUT(__vibmin_u16x2(a, b, &high, &low)), PUT_AS(chosen_min_u16x2, low + 2 * high);
    PUT(__vibmax_u16x2(a, b, &high, &low)), PUT_AS(chosen_max_u16x2, low + 2 * high);
}
