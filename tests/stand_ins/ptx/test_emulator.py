"""The judge itself: it must compute what the specification says, and see what is undefined."""

import ctypes
import subprocess

import ml_dtypes
import numpy as np
import pytest

from stand_ins import ptx

KINDS = ["invalid", "launch", "illegal", "misaligned", "trap", "assertion", "undefined"]

# A body finds its thread in %t, and that thread's 8 bytes of the one array at [%mine]. They are also in %x and in %a.
MODULE = """
.version 8.6
.target sm_90
.address_size 64
.shared .align 8 .b8 tile[512];
.const .align 4 .u32 table[2] = {5, 6};
DECLARATIONS
.visible .entry k(.param .u64 data) {
  .reg .pred %p, %q;
  .reg .b16 %h, %g;
  .reg .b32 %t, %a, %b, %c;
  .reg .b64 %first, %mine, %x, %y;
  ld.param.u64 %first, [data];
  mov.u32 %t, %tid.x;
  mad.wide.u32 %mine, %t, 8, %first;
  ld.global.u64 %x, [%mine];
  mov.b64 {%a, %b}, %x;
  mov.b32 {%h, %g}, %a;
  BODY
}
"""


class Refused(Exception):
    pass


@pytest.fixture(scope="module")
def run(reference_tool, tmp_path_factory):
    path = tmp_path_factory.mktemp("emulator") / "harness.so"
    command = [reference_tool("g++"), "-std=c++17", "-shared", "-fPIC", ptx.FOLDER / "harness.cc", *ptx.objects()]
    subprocess.run([*command, "-o", path], check=True)
    library = ctypes.CDLL(str(path))

    def run(body, values=range(64), declarations="", seed=0):
        """Gives the array, after a block with one thread for each of `values`."""
        data = np.array(values, np.uint64)
        text = MODULE.replace("DECLARATIONS", declarations).replace("BODY", body).encode()
        array = [ctypes.byref(ctypes.c_uint64(number)) for number in (data.ctypes.data, data.nbytes)]
        message = ctypes.create_string_buffer(2048)
        kind = library.run(text, 1, len(data), ctypes.c_uint64(seed), *array, 1, message, len(message))
        if kind >= 0:
            raise Refused(f"{KINDS[kind]}: {message.value.decode()}")
        return data

    return run


def result(run, instructions, values, dtype):
    """What `instructions` leave in %h, %c or %y, by the size of `dtype`."""
    size = np.dtype(dtype).itemsize
    store = f"st.global.b{8 * size} [%mine], { {2: '%h', 4: '%c', 8: '%y'}[size] };"
    return run(f"{instructions}; {store}", values).view(dtype)[:: 8 // size]


@pytest.mark.parametrize(
    ("instructions", "expected"),
    [
        ("mul.hi.s32 %c, -2, 3", 0xFFFFFFFF),
        ("mul.hi.u64 %y, -1, -1; cvt.u32.u64 %c, %y", 0xFFFFFFFE),
        ("add.sat.s32 %c, 0x7fffffff, 1", 0x7FFFFFFF),
        ("add.cc.u32 %c, -1, 1; addc.u32 %c, 5, 0", 6),
        ("sub.cc.u32 %c, 0, 1; subc.u32 %c, 5, 0", 4),
        ("sub.cc.u32 %c, 1, 0; addc.u32 %c, 5, 0", 6),  # as ptxas folds it
        ("mul24.lo.s32 %c, 0x1ffffff, 3", 0xFFFFFFFD),
        ("shl.b32 %c, 1, 32", 0),
        ("shr.s32 %c, -8, 200", 0xFFFFFFFF),
        ("shf.l.wrap.b32 %c, 0x80000000, 1, 33", 3),
        ("shf.r.clamp.b32 %c, 7, 9, 33", 9),
        ("bfe.s32 %c, 0x80000f00, 8, 4", 0xFFFFFFFF),
        ("bfe.s32 %c, 0x80000000, 28, 8", 0xFFFFFFF8),
        ("bfi.b32 %c, 5, 0xffff, 4, 4", 0xFF5F),
        ("bfind.s32 %c, -5", 2),
        ("brev.b32 %c, 6", 0x60000000),
        ("prmt.b32 %c, 0x33228100, 0x77665544, 0x9740", 0xFF774400),
        ("lop3.b32 %c, 0xf0, 0xcc, 0xaa, 0x1a", 0x1A),
        ("dp4a.s32.u32 %c, 0xff02, 0xff03, 1000", 1000 - 255 + 6),
        ("cvt.sat.u8.s32 %c, 300", 255),
        ("cvt.s32.s8 %c, 0x180", 0xFFFFFF80),
        ("cvt.rzi.s32.f32 %c, 0f7FC00000", 0),
        ("cvt.rzi.s32.f64 %c, 0d7FF8000000000000", 0x80000000),
        ("cvt.rni.u32.f32 %c, 2.5", 2),
        ("cvt.rmi.s32.f32 %c, -1e20", 0x80000000),
        ("cvt.rp.f32.s32 %c, 16777217", 0x4B800001),
        ("cvt.rn.f16x2.f32 %c, 1.0, 1e6", 0x3C007C00),
        ("cvt.rz.f16x2.f32 %c, -1e6, 1e6", 0xFBFF7BFF),
        ("add.rp.f32 %c, 1.0, 1e-30", 0x3F800001),
        ("add.rm.f32 %c, 1.0, -1.0", 0x80000000),
        ("div.rz.f64 %y, 1.0, 10.0; cvt.u32.u64 %c, %y", 0x99999999),
        ("add.ftz.f32 %c, 0f00000001, 0f00000001", 0),
        ("fma.rn.f32 %c, 0f3F800800, 0f3F800800, 0f00000001", 0x3F801001),  # just above a tie
        ("min.f32 %c, 0.0, -0.0", 0x80000000),
        ("max.f32 %c, 0f7FC00000, 1.0", 0x3F800000),
        ("max.NaN.f32 %c, 0f7FC00000, 1.0", 0x7FFFFFFF),
        ("copysign.f32 %c, -1.0, 2.0", 0xC0000000),
        ("setp.ltu.f32 %p|%q, 0f7FC00000, 1.0; selp.u32 %c, 1, 2, %q", 2),
        ("set.gt.u32.s32 %c, 1, -1", 0xFFFFFFFF),
        ("cvta.const.u64 %y, table; ld.u32 %c, [%y+4]", 6),
        ("mov.u32 %a, 1; T: .branchtargets A, B; brx.idx %a, T; A: trap; B: mov.u32 %c, 9", 9),
    ],
)
def test_an_instruction_gives_what_the_specification_says(run, instructions, expected):
    assert hex(result(run, instructions, [0], np.uint32)[0]) == hex(expected)


@pytest.mark.parametrize(("name", "dtype"), [("f16", np.float16), ("bf16", ml_dtypes.bfloat16)])
@np.errstate(all="ignore")
def test_narrow_floats_round_as_numpy_does(run, name, dtype):
    rng = np.random.default_rng(0)
    singles = (rng.standard_normal(1024) * 2.0 ** rng.integers(-30, 20, 1024)).astype(np.float32)
    singles.view(np.uint32)[::2] &= 0xFFFFF000  # ties
    narrowed = result(run, f"cvt.rn.{name}.f32 %h, %a", singles.view(np.uint32), np.uint16)
    np.testing.assert_array_equal(narrowed, singles.astype(dtype).view(np.uint16))
    pairs = rng.integers(0, 2**32, 1024, np.uint32)
    left, right = pairs.view(dtype).reshape(-1, 2).T
    products = result(run, f"mul.rn.{name} %h, %h, %g", pairs, dtype)
    np.testing.assert_array_equal(products.astype(np.float32), (left * right).astype(np.float32))


def test_an_approximation_is_inexact_but_within_its_bound(run):
    x = np.linspace(-20, 20, 1000, dtype=np.float32)
    exact = np.exp2(x.astype(np.float64))
    got = result(run, "ex2.approx.f32 %c, %a", x.view(np.uint32), np.float32)
    assert 1 < (abs(got - exact) / np.spacing(exact.astype(np.float32))).max() <= 2


def test_lanes_meet_at_different_instructions_and_those_that_exited_are_excused(run):
    body = """setp.ge.u32 %p, %t, 20; @%p exit;
        setp.lt.u32 %p, %t, 7; @%p redux.sync.add.u32 %c, %t, -1; @!%p redux.sync.add.u32 %c, 100, -1"""
    assert list(result(run, body, range(32), np.uint32)[:20]) == [21 + 1300] * 20


def test_a_shuffle_from_a_lane_that_is_not_there_gives_garbage(run):
    got = result(run, "shfl.sync.down.b32 %c, %t, 1, 31, -1", range(8), np.uint32)
    assert list(got[:7]) == list(range(1, 8))
    assert got[7] > 32


@pytest.mark.parametrize(("barrier", "is_right"), [("bar.warp.sync -1;", True), ("bar.sync 0;", True), ("", False)])
def test_a_warp_is_not_in_lockstep(run, barrier, is_right):
    body = f"""mov.u32 %a, tile; mad.lo.u32 %a, %t, 4, %a; st.shared.u32 [%a], %t; {barrier}
        xor.b32 %a, %a, 4; ld.shared.u32 %c, [%a]"""
    assert (result(run, body, range(64), np.uint32) == np.arange(64) ^ 1).all() == is_right


def test_the_seed_chooses_the_order_of_threads(run):
    body = "mov.u32 %a, 0; atom.global.add.u32 %c, [%first+4], 1; st.global.u32 [%mine], %c;"
    first, again, other = (list(run(body, seed=seed).view(np.uint32)[::2]) for seed in (1, 1, 2))
    assert sorted(first) == list(range(64))
    assert first == again != other


def test_a_recursive_call_has_a_frame_of_its_own(run):
    call = "{ .param .b32 in; .param .b32 out; st.param.b32 [in], %a; call (out), sum, (in); ld.param.b32 %c, [out]; }"
    function = f""".func (.param .b32 total) sum(.param .b32 n) {{
        .reg .b32 %n, %a, %c; .reg .pred %p;
        ld.param.b32 %n, [n]; mov.b32 %c, 0; setp.eq.b32 %p, %n, 0; @%p bra DONE;
        sub.s32 %a, %n, 1; {call}
        DONE: add.s32 %c, %c, %n; st.param.b32 [total], %c; ret; }}"""
    assert list(run(call + "st.global.u32 [%mine], %c;", range(6), function)) == [0, 1, 3, 6, 10, 15]


ODD = "and.b32 %a, %t, 1; setp.eq.u32 %p, %a, 1;"


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("frobnicate.b32 %a;", "invalid: line 19: unknown instruction"),
        ("add.wild.s32 %a, 1, 2;", "invalid: .* unknown modifiers"),
        ("bra NOWHERE;", "invalid: .* NOWHERE is not defined"),
        ("ld.global.u32 %a, [%mine+8];", r"illegal: .* thread \(63, 0, 0\): .* out of bounds"),
        ("ld.global.u32 %a, [%first+2];", "misaligned"),
        ("ld.global.v2.u64 {%x, %y}, [%mine];", "misaligned"),
        ("ld.shared.u32 %a, [tile+512];", "illegal"),
        ("mov.u64 %x, tile; ld.u32 %a, [%x];", "illegal: .* global address"),
        ("cvta.shared.u64 %x, tile; ld.shared.u32 %a, [%x];", "illegal: .* shared address"),
        ("cvta.const.u64 %x, table; st.u32 [%x], 1;", "illegal: .* read-only"),
        (".local .b32 own; cvta.local.u64 %x, own; red.add.u32 [%x], 1;", "illegal: .* atomic operation on local"),
        ("ld.global.nc.u32 %a, [%mine]; st.global.u8 [%mine+3], 1;", "undefined: .* ld.global.nc"),
        ("bar.warp.sync 0xffff;", "undefined: .* leaves out this lane"),
        (ODD + "selp.b32 %a, -1, 0x55555555, %p; bar.warp.sync %a; bar.sync 0;", "undefined: .* deadlock"),
        (ODD + "@%p bar.warp.sync -1; @!%p vote.sync.any.pred %q, %p, -1;", "undefined: .* deadlock"),
        (ODD + "@%p bar.sync 0; @!%p bar.sync 0;", "undefined: .* aligned barrier apart"),
        ("setp.lt.u32 %p, %t, 32; @%p bar.sync 0; @!%p bar.sync 0;", "undefined: .* aligned barrier apart"),
        ("trap;", "trap"),
    ],
)
def test_what_is_wrong_or_undefined_is_refused(run, body, complaint):
    with pytest.raises(Refused, match=f"^{complaint}"):
        run(body)


def test_a_barrier_that_is_not_aligned_may_be_reached_apart(run):
    body = ODD + "@%p barrier.red.popc.u32 %c, 0, %p; @!%p barrier.red.popc.u32 %c, 0, %p"
    assert set(result(run, body, range(50), np.uint32)) == {25}
