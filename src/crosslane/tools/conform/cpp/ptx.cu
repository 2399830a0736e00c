// NVIDIA's assembler gets this text as it is, unless an instruction is too new for the card.
#include "table.h"

#define RESULT(T, code, text, ...) [&] { T result; asm(text : "=" code(result) : __VA_ARGS__); return result; }()

// %1 to %3 are the words a, b and c; %4 and %5 have 64 bits; %6 and %7 are a place and a length.
#define INTEGERS "r"(a), "r"(b), "r"(c), "l"(p), "l"(q), "r"(b % 40), "r"(c % 40)
#define WORD(text) RESULT(unsigned, "r", text, INTEGERS)
#define LONG(text) RESULT(u64, "l", text, INTEGERS)

__global__ void integers(Cell *table, const unsigned *a_, const unsigned *b_, const unsigned *c_) {
    int i = start(table);
    unsigned a = a_[i], b = b_[i], c = c_[i];
    u64 p = u64(a) << 32 | c, q = u64(b) << 32 | a;
    PUT_AS(add, WORD("add.s32 %0, %1, -0x10;"));
    PUT_AS(sub, WORD("sub.sat.s32 %0, %1, %2;"));
    PUT_AS(mul, LONG("mul.hi.s64 %0, %4, %5;"));
    PUT_AS(mad, LONG("mad.wide.u32 %0, %1, %2, %4;"));
    PUT_AS(mul24, WORD("mul24.lo.u32 %0, %1, %2;"));
    PUT_AS(mad24, WORD("mad24.hi.s32 %0, %1, %2, %3;"));
    PUT_AS(addc, WORD("add.cc.u32 %0, %1, %2; addc.cc.u32 %0, %3, 0; addc.u32 %0, 0, 0;"));
    PUT_AS(subc, WORD("sub.cc.u32 %0, %1, %2; subc.u32 %0, %3, 0;"));
    PUT_AS(madc, WORD("mad.lo.cc.u32 %0, %1, %2, %3; madc.hi.u32 %0, %1, %2, 0;"));
    PUT_AS(div, WORD("div.u32 %0, %1, 7; rem.u32 %0, %0, 010;"));
    PUT_AS(abs, WORD("shr.s32 %0, %1, 1; abs.s32 %0, %0; neg.s32 %0, %0;"));
    PUT_AS(min, WORD("min.u32 %0, %1, %2; max.s32 %0, %0, %3;"));
    PUT_AS(sad, WORD("sad.s32 %0, %1, %2, %3;"));
    PUT_AS(dp4a, WORD("dp4a.s32.u32 %0, %1, %2, %3;"));
    PUT_AS(dp2a, WORD("dp2a.hi.u32.u32 %0, %1, %2, %3;"));

    PUT_AS(logic, WORD("and.b32 %0, %1, %2; or.b32 %0, %0, 5; xor.b32 %0, %0, %3; not.b32 %0, %0;"));
    PUT_AS(cnot, WORD("cnot.b32 %0, %1;"));
    PUT_AS(lop3, WORD("lop3.b32 %0, %1, %2, %3, 0xCA;"));
    PUT_AS(shl, LONG("shl.b64 %0, %4, %2;"));
    PUT_AS(shf_wrap, WORD("shf.l.wrap.b32 %0, %1, %2, %3;"));
    PUT_AS(shf_clamp, WORD("shf.r.clamp.b32 %0, %1, %2, %7;"));
    PUT_AS(popc, WORD("popc.b64 %0, %4;"));
    PUT_AS(clz, WORD("brev.b32 %0, %1; clz.b32 %0, %0;"));
    PUT_AS(bfind, WORD("bfind.s32 %0, %1;"));
    PUT_AS(bfe, WORD("bfe.u32 %0, %1, %6, %7;"));
    PUT_AS(bfe_signed, LONG("bfe.s64 %0, %4, %6, %7;"));
    PUT_AS(bfi, WORD("bfi.b32 %0, %1, %2, %6, %7;"));
    PUT_AS(prmt, WORD("prmt.b32 %0, %1, %2, %3;"));

    PUT_AS(mov, LONG("mov.b64 %0, {%1, %2};"));
    PUT_AS(parts, WORD("{ .reg .b16 part<2>; mov.b32 {part0, part1}, %1; mov.b32 %0, {part1, part0}; }"));
    PUT_AS(cvt, WORD("cvt.sat.u8.s32 %0, %1;"));
    PUT_AS(setp, WORD("{ .reg .pred p; setp.lt.s32 p, %1, %2; selp.u32 %0, 1, 4, p; @!p add.u32 %0, %0, %3; }"));
    PUT_AS(set, WORD("set.gt.u32.s32 %0, %1, %2;"));
    PUT_AS(slct, WORD("slct.u32.s32 %0, %1, %2, %3;"));
}

// %1 and %2 are the floats x and y, and %3 and %4 the same as doubles.
#define FLOATS "f"(x), "f"(y), "d"(double(x)), "d"(double(y))
#define FLOAT(text) RESULT(float, "f", text, FLOATS)

__global__ void floats(Cell *table, const float *x_, const float *y_) {
    int i = start(table);
    float x = x_[i], y = y_[i];
    PUT_AS(add, FLOAT("add.sat.f32 %0, %1, -0.25;"));
    PUT_AS(sub, FLOAT("sub.rm.f32 %0, %1, %2;"));
    PUT_AS(mul, FLOAT("mul.rz.f32 %0, %1, %2;"));
    PUT_AS(fma, FLOAT("fma.rn.f32 %0, %1, %2, 0f40000000;"));
    PUT_AS(fma, FLOAT("mad.rn.f32 %0, %1, %2, 2.0;"));
    PUT_AS(flushed, FLOAT("mul.rn.f32 %0, %1, 0f00080000; mul.rn.ftz.f32 %0, %0, 1e30; abs.f32 %0, %0;"));
    PUT_AS(div, RESULT(double, "d", "div.rn.f64 %0, %3, %4; max.f64 %0, %0, 0d3FF0000000000000;", FLOATS));
    PUT_AS(sqrt, FLOAT("sqrt.rn.f32 %0, %2; neg.f32 %0, %0; min.f32 %0, %0, %1;"));
    PUT_AS(copysign, FLOAT("copysign.f32 %0, %1, %2;"));
    PUT_AS(floor, RESULT(int, "r", "cvt.rmi.s32.f32 %0, %1;", FLOATS));
    PUT_AS(half, FLOAT("{ .reg .b16 h; cvt.rn.f16.f32 h, %1; mul.rn.f16 h, h, h; cvt.f32.f16 %0, h; }"));
    PUT_AS(relu, RESULT(unsigned short, "h", "cvt.rn.relu.bf16.f32 %0, %1;", FLOATS));
    PUT_AS(rcp, FLOAT("rcp.approx.ftz.f32 %0, %2;"));
    PUT_AS(rsqrt, FLOAT("rsqrt.approx.f32 %0, %2;"));
    PUT_AS(ex2, FLOAT("ex2.approx.ftz.f32 %0, %1;"));
    PUT_AS(lg2, FLOAT("lg2.approx.f32 %0, %2;"));
    PUT_AS(sin, FLOAT("sin.approx.f32 %0, %1;"));
    PUT_AS(cos, FLOAT("cos.approx.f32 %0, %1;"));
    PUT_AS(tanh, FLOAT("tanh.approx.f32 %0, %1;"));
}

#define ORDERED(text, ...) \
    [&] { unsigned result; asm volatile(text : "=r"(result) : __VA_ARGS__ : "memory"); return result; }()
#define SPECIAL(name) ORDERED("mov.u32 %0, " name ";", )

__global__ void threads(Cell *table, unsigned *data, unsigned *counters) {
    unsigned i = start(table), x, y;
    u64 global, times[2];
    PUT(SPECIAL("%%tid.y")), PUT(SPECIAL("%%ntid.x")), PUT(SPECIAL("%%ctaid.x")), PUT(SPECIAL("%%nctaid.x"));
    PUT(SPECIAL("%%laneid")), PUT(SPECIAL("%%lanemask_lt")), PUT(SPECIAL("%%lanemask_ge"));
    PUT(SPECIAL("%%dynamic_smem_size"));
    SPECIAL("%%clock"), SPECIAL("%%warpid"), SPECIAL("%%smid"), SPECIAL("%%nsmid");  // which may have any value
    asm volatile("mov.u64 %0, %%clock64; mov.u64 %1, %%globaltimer; nanosleep.u32 1;" : "=l"(times[0]), "=l"(times[1]));
    if (i > 999) asm volatile("trap;");

    PUT_AS(up, ORDERED("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 3, 0x1000, -1; @p add.u32 %0, %0, %1; }", "r"(i)));
    PUT_AS(index, ORDERED("shfl.sync.idx.b32 %0, %1, 5, 0x181f, 0xffffffff;", "r"(i)));
    PUT_AS(butterfly, ORDERED("shfl.sync.bfly.b32 %0, %1, 6, 31, 0xffffffff;", "r"(i)));
    PUT_AS(vote, ORDERED("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, !p, -1; }", "r"(i % 3)));
    PUT_AS(match, ORDERED("bar.warp.sync -1; match.any.sync.b32 %0, %1, -1;", "r"(i / 4)));
    PUT_AS(redux, ORDERED("redux.sync.max.u32 %0, %1, -1;", "r"(i)));
    PUT_AS(count, ORDERED("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }", "r"(i % 2)));
    if (i % 2) PUT_AS(active, ORDERED("activemask.b32 %0;", ));

    unsigned *own = data + 2 * i;
    asm("cvta.to.global.u64 %0, %1;" : "=l"(global) : "l"(own));
    asm volatile("prefetch.global.L2 [%0];" :: "l"(global));
    asm volatile("ld.global.cg.v2.u32 {%0, %1}, [%2];" : "=r"(x), "=r"(y) : "l"(global) : "memory");
    asm volatile("bar.sync 0;" ::: "memory");
    asm volatile("st.global.cs.v2.u32 [%0+-8], {%2, %1};" :: "l"(global + 8), "r"(x), "r"(y) : "memory");
    asm volatile("membar.gl; fence.acq_rel.gpu; barrier.sync.aligned 0;" ::: "memory");
    PUT_AS(byte, int(ORDERED("ld.s8 %0, [%1+4];", "l"(data + 2 * (i ^ 63)))));
    PUT_AS(uniform, ORDERED("ldu.global.u32 %0, [%1+8];", "l"(counters)));
    PUT_AS(exchanged, ORDERED("atom.relaxed.gpu.cas.b32 %0, [%1], %2, 9;", "l"(counters + 3 + i), "r"(i % 2)));
    asm volatile("red.global.add.u32 [%0], %1;" :: "l"(counters), "r"(i) : "memory");
    ORDERED("atom.global.max.s32 %0, [%1+4], %2;", "l"(counters), "r"(20 - i));
}
