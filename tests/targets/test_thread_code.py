"""IR text can hold more than front ends give. A target compiles it, or refuses it at its line."""

import numpy as np
import pytest

import crosslane as xl

PTR, QUAD = "!xl.ptr<global>", "vector<4xf32>"


def run(code, threads=4):
    """The code starts on line 5, where `%at` is the address of the thread's own row."""
    text = f"""
    "xl.module"() ({{ "xl.flow.function"() ({{ ^entry(%p: {PTR}):
      %t = "xl.gpu.thread_id"() {{axis = 0}} : () -> i32
      %at = "xl.memory.offset"(%p, %t) {{strides = [16]}} : ({PTR}, i32) -> {PTR}
      {code}
      "xl.flow.exit"() {{depth = 0}} : () -> ()
    }}) {{signature = {{is = "Signature", name = "k", size = 8, symbol = "k",
         parameters = [{{is = "Parameter", name = "p", layout = {{is = "Pointer"}}, offset = 0}}]}},
        symbol = "k"}} : () -> ()
    }}) {{version = 1}} : () -> ()"""
    rows = np.arange(4 * threads, dtype=np.float32).reshape(threads, 4)
    xl.compile(text, "ir")["k"][1, threads](rows)
    return rows


def between_accesses(code, type):
    return f"""%x = "xl.memory.load"(%at) : ({PTR}) -> {type} {code}
      "xl.memory.store"(%at, %y) : ({PTR}, {type}) -> ()"""


def test_threads_may_have_vectors_of_their_own():
    code = between_accesses(f'%y = "xl.arith.fmul"(%x, %x) : ({QUAD}, {QUAD}) -> {QUAD}', QUAD)
    np.testing.assert_array_equal(run(code).ravel(), np.arange(16) ** 2)


def test_an_exponent_of_any_width_and_a_conversion_to_the_same_type():
    code = """%n = "xl.arith.zext"(%t) : (i32) -> i64  %same = "xl.arith.fconvert"(%x) : (f32) -> f32
      %y = "xl.math.ldexp"(%same, %n) : (f32, i64) -> f32"""
    np.testing.assert_array_equal(run(between_accesses(code, "f32"))[:, 0], [0, 8, 32, 96])


@pytest.mark.parametrize(
    ("code", "threads", "words"),
    [
        ('"xl.amd.wave_barrier"() : () -> ()', 4, "cannot stand in a kernel"),
        ('"xl.gpu.probe"() {kind = "x"} : () -> ()', 4, "cannot stand in a kernel"),
        ('"xl.ptx.assembly"() {text = "exit;"} : () -> ()', 4, "only on NVIDIA"),
        (f'%x = "xl.memory.load"(%at) {{volatile = true}} : ({PTR}) -> f8E5M2', 4, "no kernel can hold"),
        (f'%x = "xl.memory.load"(%at) {{volatile = true}} : ({PTR}) -> {QUAD}', 4, "differs between threads"),
        (between_accesses(f'%y = "xl.math.exp"(%x) : ({QUAD}) -> {QUAD}', QUAD), 1, "of a vector"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_rest_is_refused_at_its_line(code, threads, words):
    with pytest.raises(xl.CompileError, match=words) as raised:
        run(code, threads)
    assert raised.value.diagnostics[0].line == 5
