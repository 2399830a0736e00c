"""Inline PTX, against the instruction set's definitions written out in Python."""

import math

import numpy as np
import pytest
from frontends.llvm.support import assert_refused, from_cuda
from routes import every_route, load

COUNT = 64
EDGES = [0, 1, 2, 7, 31, 32, 33, 64, 255, 2**31 - 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1]
CODES = {"h": "unsigned short", "r": "unsigned", "l": "unsigned long", "f": "float", "d": "double"}
WIDTHS = {"h": 16, "r": 32, "l": 64, "f": 32, "d": 64}


def signed(x, width=32):
    return x - (x >> (width - 1) << width)


def bit(x, i):
    return x >> i & 1


def from_bits(bits):
    return sum(value << i for i, value in enumerate(bits))


def bfe(a, start, length, width, is_signed):
    start, length = start & 255, length & 255
    fill = bit(a, min(start + length - 1, width - 1)) if is_signed and length else 0
    return from_bits(bit(a, start + i) if i < length and start + i < width else fill for i in range(width))


def bfi(a, b, start, length):
    start, length = start & 255, length & 255
    return from_bits(bit(a, i - start) if start <= i < start + length else bit(b, i) for i in range(64))


def prmt(a, b, c):
    chosen = [((b << 32 | a) >> 8 * (c >> 4 * i & 7) & 255, bit(c, 4 * i + 3)) for i in range(4)]
    return sum((255 * bit(byte, 7) if spread else byte) << 8 * i for i, (byte, spread) in enumerate(chosen))


def lop3(table):
    return lambda a, b, c: from_bits(bit(table, 4 * bit(a, i) + 2 * bit(b, i) + bit(c, i)) for i in range(32))


def clamp(x, least, most):
    return min(max(x, least), most)


def byte(x, i):
    return x >> 8 * i & 255


# The text, the constraints of the output and of each input, and the meaning.
INTEGERS = [
    ("add.s32 %0, %1, -0x10;", "rr", lambda a: a - 16),
    ("sub.sat.s32 %0, %1, %2;", "rrr", lambda a, b: clamp(signed(a) - signed(b), -(2**31), 2**31 - 1)),
    ("mul.hi.s32 %0, %1, %2;", "rrr", lambda a, b: signed(a) * signed(b) >> 32),
    ("mul.hi.u64 %0, %1, %2;", "lll", lambda a, b: a * b >> 64),
    ("mul.hi.s64 %0, %1, %2;", "lll", lambda a, b: signed(a, 64) * signed(b, 64) >> 64),
    ("mul.wide.s16 %0, %1, %2;", "rhh", lambda a, b: signed(a, 16) * signed(b, 16)),
    ("mad.wide.u32 %0, %1, %2, %3;", "lrrl", lambda a, b, c: a * b + c),
    ("mad24.hi.s32 %0, %1, %2, %3;", "rrrr", lambda a, b, c: (signed(a % 2**24, 24) * signed(b % 2**24, 24) >> 16) + c),
    (
        "add.cc.u32 %0, %1, %2; addc.cc.u32 %0, %3, 0; addc.u32 %0, 0, 0;",
        "rrrr",
        lambda a, b, c: (a + b >> 32) + c >> 32,
    ),
    ("sub.cc.u64 %0, %1, %2; subc.cc.u64 %0, %3, %3; subc.u64 %0, %3, 0;", "llll", lambda a, b, c: c - (a < b)),
    ("mad.lo.cc.u32 %0, %1, %2, %3; madc.hi.u32 %0, %1, %2, 0;", "rrrr", lambda a, b, c: a * b + c >> 32),
    ("sub.cc.u32 %0, %1, %2; addc.u32 %0, 0, 0;", "rrr", lambda a, b: a >= b),  # as ptxas folds it
    ("sad.s32 %0, %1, %2, %3;", "rrrr", lambda a, b, c: abs(signed(a) - signed(b)) + c),
    ("abs.s32 %0, %1; min.u32 %0, %0, %2;", "rrr", lambda a, b: min(abs(signed(a)), b)),
    ("rem.u32 %0, %1, 010;", "rr", lambda a: a % 8),
    (
        "dp4a.s32.u32 %0, %1, %2, %3;",
        "rrrr",
        lambda a, b, c: c + sum(signed(byte(a, i), 8) * byte(b, i) for i in range(4)),
    ),
    ("dp2a.hi.u32.u32 %0, %1, %2, 0;", "rrr", lambda a, b: a % 65536 * byte(b, 2) + (a >> 16) * byte(b, 3)),
    ("bfe.u32 %0, %1, %2, %3;", "rrrr", lambda a, b, c: bfe(a, b, c, 32, False)),
    ("bfe.s32 %0, %1, %2, %3;", "rrrr", lambda a, b, c: bfe(a, b, c, 32, True)),
    ("bfe.s64 %0, %1, %2, %3;", "llrr", lambda a, b, c: bfe(a, b, c, 64, True)),
    ("bfi.b32 %0, %1, %2, %3, %4;", "rrrrr", bfi),
    ("bfi.b64 %0, %1, %2, %3, %4;", "lllrr", bfi),
    ("prmt.b32 %0, %1, %2, %3;", "rrrr", prmt),
    ("prmt.b32 %0, %1, 0, 0x0123;", "rr", lambda a: prmt(a, 0, 0x123)),
    *((f"lop3.b32 %0, %1, %2, %3, {table};", "rrrr", lop3(table)) for table in (0x96, 0xE8, 0xCA, 0x01, 0x1B)),
    ("shf.l.wrap.b32 %0, %1, %2, %3;", "rrrr", lambda a, b, c: (b << 32 | a) << c % 32 >> 32),
    ("shf.r.clamp.b32 %0, %1, %2, %3;", "rrrr", lambda a, b, c: (b << 32 | a) >> min(c, 32)),
    ("shr.s16 %0, %1, %2;", "hhr", lambda a, b: signed(a, 16) >> b),
    ("shl.b64 %0, %1, %2;", "llr", lambda a, b: a << min(b, 64)),
    ("popc.b64 %0, %1;", "rl", int.bit_count),
    ("clz.b32 %0, %1;", "rr", lambda a: 32 - a.bit_length()),
    ("brev.b32 %0, %1; not.b32 %0, %0;", "rr", lambda a: ~int(f"{a:032b}"[::-1], 2)),
    ("bfind.s32 %0, %1;", "rr", lambda a: max(signed(a), ~signed(a)).bit_length() - 1),
    ("bfind.shiftamt.u64 %0, %1;", "rl", lambda a: 64 - a.bit_length() if a else -1),
    ("mov.b64 %0, {%1, %2};", "lrr", lambda a, b: b << 32 | a),
    (
        "{ .reg .b16 part<2>; mov.b32 {part0, part1}, %1; mov.b32 %0, {part1, part0}; }",
        "rr",
        lambda a: a << 16 | a >> 16,
    ),
    ("mov.b64 {_, %0}, %1; // the upper half", "rl", lambda a: a >> 32),
    ("cvt.s32.s8 %0, %1;", "rr", lambda a: signed(a & 255, 8)),
    ("cvt.sat.u8.s32 %0, %1;", "rr", lambda a: clamp(signed(a), 0, 255)),
    ("cvt.sat.s16.u64 %0, %1;", "hl", lambda a: min(a, 32767)),
    ("cvt.u64.s32 %0, %1;", "lr", signed),
    (
        "{ .reg .pred p, q; setp.lt.s32 p, %1, %2; setp.hs.and.u32 p|q, %1, %3, !p; selp.u32 %0, 1, 0, p;"
        " @q add.u32 %0, %0, 2; }",
        "rrrr",
        lambda a, b, c: (signed(a) >= signed(b)) * (1 if a >= c else 2),
    ),
    ("set.gt.u32.s32 %0, %1, %2;", "rrr", lambda a, b: -(signed(a) > signed(b))),
    ("slct.u32.s32 %0, %1, %2, %3;", "rrrr", lambda a, b, c: a if signed(c) >= 0 else b),
]


def half(x):
    return int(np.float16(x).view(np.uint16))


def toward_zero(exact):
    nearest = np.float32(exact)
    return np.nextafter(nearest, np.float32(0)) if abs(float(nearest)) > abs(exact) else nearest


# Inputs are floats between -8 and 8.
FLOATS = [
    ("fma.rn.f32 %0, %1, %2, 0f40000000;", "fff", lambda a, b: a * b + 2),
    ("mul.rz.f32 %0, %1, %2;", "fff", lambda a, b: toward_zero(a * b)),
    ("add.sat.f32 %0, %1, -0.25;", "ff", lambda a: clamp(a - 0.25, 0, 1)),
    ("mul.f32 %0, %1, 0f00080000; mul.ftz.f32 %0, %0, 1e30; abs.f32 %0, %0;", "ff", lambda a: 0),
    ("div.rn.f64 %0, %1, %2; max.f64 %0, %0, 0d3FF0000000000000;", "ddd", lambda a, b: max(a / b, 1)),
    ("copysign.f32 %0, %1, %2;", "fff", lambda a, b: math.copysign(b, a)),
    ("cvt.rmi.s32.f32 %0, %1;", "rf", math.floor),
    ("cvt.rzi.u8.f32 %0, %1;", "rf", lambda a: max(int(a), 0)),
    ("cvt.rni.f32.f32 %0, %1;", "ff", lambda a: math.copysign(round(a), a)),
    (
        "mul.f64 %0, %1, %1; { .reg .f32 t; cvt.rz.f32.f64 t, %0; cvt.f64.f32 %0, t; }",
        "dd",
        lambda a: toward_zero(a * a),
    ),
    ("cvt.rn.f16.f32 %0, %1;", "hf", half),
    ("cvt.rn.relu.f16x2.f32 %0, %1, %2;", "rff", lambda a, b: half(max(a, 0)) << 16 | half(max(b, 0))),
    (
        "cvt.rn.f16x2.f32 %0, %1, %2; mul.f16x2 %0, %0, %0;",
        "rff",
        lambda a, b: half(np.float16(a) ** 2) << 16 | half(np.float16(b) ** 2),
    ),
    ("{ .reg .s16 t; cvt.rpi.s16.f32 t, %1; cvt.rn.f32.s16 %0, t; }", "ff", math.ceil),
    ("{ .reg .pred p; setp.ltu.f32 p, %1, %2; selp.f32 %0, %1, %2, p; }", "fff", min),
    ("ex2.approx.ftz.f32 %0, %1;", "ff", lambda a: 2**a),
    ("abs.f32 %0, %1; lg2.approx.f32 %0, %0;", "ff", lambda a: math.log2(abs(a))),
    ("abs.f32 %0, %1; rsqrt.approx.f32 %0, %0;", "ff", lambda a: abs(a) ** -0.5),
    ("rcp.approx.ftz.f32 %0, %1;", "ff", lambda a: 1 / a),
    ("tanh.approx.f32 %0, %1;", "ff", math.tanh),
    ("sin.approx.f32 %0, %1;", "ff", math.sin),
]


def kernel_for(cases, element):
    lines = [f"__global__ void k(unsigned long *out, const {element} *in) {{"]
    for row, (text, (result, *inputs), _) in enumerate(cases):
        operands = (f'"{code}"(({CODES[code]})in[{n * COUNT} + threadIdx.x])' for n, code in enumerate(inputs))
        lines += [
            f'{{ {CODES[result]} r; asm("{text}" : "={result}"(r) : {", ".join(operands)});',
            f"memcpy(&out[{row * COUNT} + threadIdx.x], &r, sizeof r); }}",
        ]
    return "\n".join([*lines, "}"])


@pytest.mark.parametrize("route", ["imported", "cpu"])
def test_integers(route):
    rng, out = np.random.default_rng(3), np.zeros((len(INTEGERS), COUNT), np.uint64)
    numbers = rng.integers(0, 2**64, (4, COUNT), dtype=np.uint64)
    numbers = np.where(rng.random(numbers.shape) < 0.5, numbers, rng.choice(np.array(EDGES, np.uint64), numbers.shape))
    load(route, kernel_for(INTEGERS, "unsigned long"))("k", 1, COUNT, out, numbers)
    for got, (text, (result, *inputs), meaning) in zip(out, INTEGERS, strict=True):
        columns = [[int(x) % 2 ** WIDTHS[code] for x in row] for code, row in zip(inputs, numbers, strict=False)]
        assert got.tolist() == [meaning(*row) % 2 ** WIDTHS[result] for row in zip(*columns, strict=True)], text


def test_floats():
    numbers = np.random.default_rng(4).uniform(-8, 8, (2, COUNT)).astype(np.float32)
    out = np.zeros((len(FLOATS), COUNT), np.uint64)
    load("cpu", kernel_for(FLOATS, "float"))("k", 1, COUNT, out, numbers)
    for bits, (text, (result, *inputs), meaning) in zip(out, FLOATS, strict=True):
        got = {"f": bits.view(np.float32)[::2], "d": bits.view(np.float64)}.get(result, bits.view(np.int32)[::2])
        expected = np.array([meaning(*row) for row in numbers[: len(inputs)].T.tolist()]).astype(got.dtype)
        tolerance = 2e-5 * ("approx" in text)
        np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance, err_msg=text)


THREADS = r"""
#define OUT(row) out[row * 64 + threadIdx.x]
__device__ unsigned add_cc(unsigned a, unsigned b) {
    asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}
__device__ unsigned addc(unsigned a, unsigned b) {
    asm volatile("addc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}
__device__ unsigned upper(unsigned a) { return addc(a, 0); }

__global__ void k(unsigned *out, unsigned *data, unsigned *counters) {
    unsigned i = threadIdx.x, x, y;
    asm("mov.u32 %0, %laneid;" : "=r"(OUT(0)));
    asm("mov.u32 %0, %%lanemask_lt; add.u32 %0, %0, %1;" : "=r"(OUT(1)) : "n"(-5));
    asm("mov.u32 %0, %%ntid.x; mad.lo.u32 %0, %0, WARP_SZ, 1;" : "=r"(OUT(2)));
    add_cc(i << 26, 1u << 31);
    OUT(3) = upper(i);

    asm volatile("{ .reg .u32 r; .reg .pred p;\n\t shfl.sync.up.b32 r|p, %0, 3, 0x1000, -1;\n"
                 "@p add.u32 %0, %0, r; }" : "+r"(x = i));
    OUT(4) = x;
    asm volatile("shfl.sync.idx.b32 %0, %1, 5, 0x181f, 0xffffffff;" : "=r"(OUT(5)) : "r"(i));
    asm volatile("shfl.sync.bfly.b32 %0, %1, 6, 31, 0xffffffff;" : "=r"(OUT(6)) : "r"(i));
    asm volatile(".reg .pred odd;");
    asm volatile("setp.ne.u32 odd, %0, 0;" :: "r"(i % 2));
    asm volatile("vote.sync.ballot.b32 %0, !odd, -1;" : "=r"(OUT(7)));
    asm volatile("bar.red.popc.u32 %0, 0, odd;" : "=r"(OUT(8)));
    asm volatile("redux.sync.max.u32 %0, %1, -1;" : "=r"(OUT(9)) : "r"(i));
    asm volatile("match.any.sync.b32 %0, %1, -1;" : "=r"(OUT(10)) : "r"(i / 4));

    asm volatile("prefetch.global.L2 [%0];" :: "l"(data));
    asm volatile("ld.global.nc.L1::no_allocate.v2.u32 {%0, %1}, [%2];" : "=r"(x), "=r"(y) : "l"(data + 2 * i));
    asm volatile("bar.sync 0;");
    asm volatile("st.global.cs.v2.u32 [%0+-8], {%2, %1};" :: "l"(data + 2 * i + 2), "r"(x), "r"(y) : "memory");
    asm volatile("membar.gl; fence.acq_rel.gpu; barrier.sync.aligned 0;");
    asm volatile("ld.s8 %0, [%1 + 4];" : "=r"(OUT(11)) : "l"(data + 2 * (63 - i)));
    asm volatile("red.global.add.u32 [%0], %1;" :: "l"(counters), "r"(i));
    asm volatile("atom.relaxed.gpu.global.max.s32 %0, [%1+4], %2;" : "=r"(x) : "l"(counters), "r"(20 - i));
    asm volatile("atom.cas.b32 %0, [%1], %2, 9;" : "=r"(OUT(12)) : "l"(&OUT(0)), "r"(1));

    if (i == 63) asm volatile("st.release.gpu.u32 [%0+8], 7;" :: "l"(counters));
    if (i == 0) do asm volatile("ld.acquire.gpu.u32 %0, [%1+8];" : "=r"(counters[3]) : "l"(counters));
    while (!counters[3]);
}
"""


@every_route
def test_threads_and_memory(route):
    out, data, counters = np.zeros((13, 64), np.uint32), np.arange(0, 256, 2, dtype=np.uint32), np.zeros(4, np.uint32)
    load(route, THREADS)("k", 1, 64, out, data, counters)
    i = np.arange(64)
    expected = [
        np.where(i % 32 == 1, 9, i % 32),
        (1 << i % 32) - 6,
        64 * 32 + 1,
        i + (i >= 32),
        np.where(i % 16 >= 3, 2 * i - 3, i),
        i // 8 * 8 + 5,
        i ^ 6,
        0x55555555,
        32,
        i | 31,
        15 << (i & 28),
        (4 * (63 - i)).astype(np.int8),
        i % 32,
    ]
    for row, (got, wanted) in enumerate(zip(out, expected, strict=True)):
        np.testing.assert_array_equal(got, np.broadcast_to(wanted, 64).astype(np.uint32), err_msg=str(row))
    np.testing.assert_array_equal(data, 2 * (np.arange(128) ^ 1))
    assert counters.tolist() == [sum(range(64)), 20, 7, 7]


def test_a_barrier_for_the_compiler_makes_a_load_fresh():
    source = """__global__ void k(int *flag, int *seen) {
        if (blockIdx.x) *flag = 5;
        else {
            while (!*flag) asm volatile("" ::: "memory");
            *seen = *flag;
        } }"""
    flag, seen = np.zeros((2, 1), np.int32)
    load("cpu", source)("k", 2, 1, flag, seen)
    assert seen == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mma.sync.aligned.m8n8k4.f64 %0;", "instruction 'mma.sync.aligned.m8n8k4.f64' is not supported"),
        ("prmt.b32.f4e %0, %0, %0, %0;", "instruction 'prmt.b32.f4e' is not supported"),
        ("again: bra again;", "instruction 'bra' is not supported"),
        ("v_mov_b32 %0, 0", "instruction 'v_mov_b32' is not supported"),
        ("bar.sync 1, 64;", "'bar.sync' for part of a block is not supported"),
        ("ld.shared.u32 %0, [%0];", "'ld.shared.u32' with a 32-bit address is not supported"),
        ("mov.u32 %0, %%envreg3;", "special register 'envreg3' is not supported"),
        ("add.u32 %0, %0;", "'add.u32' needs 3 operands here, not 2"),
        ("add.u64 %0, %0, 1;", "'add.u64' has an operand of 32 bits where it needs 64"),
        ("{ .reg .u32 t; } mov.u32 t, 1;", "names 't', which is no register"),
        ("+ 3", "cannot be read as PTX"),
    ],
)
def test_refusals(text, message):
    assert_refused(from_cuda, f'__global__ void k(int *p) {{\nasm volatile("{text}" : "+r"(*p));  // HERE\n}}', message)
