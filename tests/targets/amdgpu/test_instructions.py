"""The instructions that kernels become. No test here runs them."""

import re

import pytest


def kernel(body):
    return f"__global__ void k(float* x, int* n, const float* __restrict__ table) {{ int t = threadIdx.x; {body} }}"


def matching(code, pattern):
    return [line for line in code.instructions() if re.match(pattern, line)]


@pytest.mark.parametrize("machine", ["gfx90a", "gfx1201"])
def test_floats_are_ieee(build, machine):
    code = build(kernel("x[t] = sqrtf(x[t]) / x[t + 1];"), machine)
    assert matching(code, "v_div_fixup_f32") and len(matching(code, "v_fma")) > 4
    assert re.findall(r"float_denorm_mode_\w+ (\d)", code.descriptors()) == ["3", "3"]


def test_what_is_uniform_is_loaded_once_for_the_wave(build):
    code = build("__constant__ float c[99];" + kernel("x[t] = c[blockIdx.x] * table[blockIdx.y];"))
    assert not matching(code, "(global|flat|buffer)_load")


def test_a_barrier_waits_for_the_accesses_before_it(build):
    code = build(kernel("__shared__ float s[256]; s[t] = t; x[t] = 1; __syncthreads(); x[t] = s[t ^ 99];"), "gfx1100")
    text = "\n".join(code.instructions())
    assert re.search(r"(?s)ds_store.*lgkmcnt\(0\).*s_waitcnt_vscnt.*s_barrier\nbuffer_gl0_inv.*ds_load", text)


@pytest.mark.parametrize("machine", ["gfx90a", "gfx1100"])
def test_only_atomics_that_pcie_has_reach_memory_that_may_be_the_host_s(build, machine):
    code = build(
        kernel("atomicAdd(x + t, 1); atomicMax(n + t, t); atomicOr(n - t, t); atomicAdd(n + 2 * t, t);"), machine
    )
    kinds = {re.sub("_[bu]32", "", line.split()[0]) for line in matching(code, "global_atomic")}
    assert kinds == {"global_atomic_add", "global_atomic_cmpswap"}


def test_the_scope_of_a_fence_decides_which_caches_it_writes_back(build):
    fences = ("__threadfence_block", "__threadfence", "__threadfence_system")
    code = build(kernel("".join(f"x[t + {n}] = 1; {fence}();" for n, fence in enumerate(fences))), "gfx942")
    assert matching(code, "buffer_wbl2") == ["buffer_wbl2 sc1", "buffer_wbl2 sc0 sc1"]


def test_like_warp_operations_in_two_arms_stay_apart(build):
    shuffle = "__shfl_sync(__activemask(), v, n[1])"
    code = build(kernel(f"int v = n[t]; if (v & 1) v = {shuffle}; else v = {shuffle}; n[t] = v;"), "gfx1100")
    assert len(matching(code, "ds_bpermute")) == 2


def test_a_warp_operation_is_not_sunk_into_the_branch_that_uses_it(build):
    code = build(kernel("int v = __shfl_xor_sync(~0u, n[t], 1); if (t & 2) n[t] = v;"), "gfx1100")
    assert matching(code, "ds_swizzle|s_and_save|v_cmpx")[0].startswith("ds_swizzle")


@pytest.mark.parametrize(
    "turn",
    [
        "if (i == own) { n[t] = __ballot_sync(__activemask(), x[t]); break; }",
        "int done = 0; if (i == own) { n[t] = __ballot_sync(__activemask(), x[t]); done = 1; } if (done) break;",
    ],
    ids=["at once", "later"],
)
def test_a_warp_operation_before_a_break_stays_in_its_loop(build, turn):
    text = "\n".join(build(kernel(f"for (int own = n[t], i = 0;; ++i) {{ {turn} }}")).instructions())
    branches_back = [found.start() for found in re.finditer(r"branch\w* 6\d{4}", text)]  # an offset of 16 bits
    assert re.search(r"v_cmp_\w+_f32", text).start() < max(branches_back, default=0)


def test_a_small_array_stays_in_registers_though_its_index_varies(build):
    code = build(kernel("float a[8] = {}; for (int i = 0; i < *n; ++i) a[n[i + t] & 7] += x[i]; x[t] = a[t & 7];"))
    assert [kernel.fields["private_segment_fixed_size"] for kernel in code.kernels.values()] == ["0"]


@pytest.mark.parametrize("quotient", ["(n[t] & 0xffffff) / (n[0] & 255)", "short(n[t]) / short(n[0])"])
def test_division_is_not_left_to_floats_where_they_would_be_wrong(build, quotient):
    assert matching(build(kernel(f"n[t] = {quotient};")), "v_mul_hi_u32")


def test_an_approximate_division_does_not_stand_in_for_an_exact_one(build):
    code = build(kernel("float a = x[t], b = x[0]; x[t] = __fdividef(a, b); x[t + 256] = a / b;"))
    assert len(matching(code, "v_div_fixup")) == 1 and len(matching(code, "v_rcp_f32")) == 2


@pytest.mark.parametrize("array", ["__shared__ float a[256]", "float a[256]"])
@pytest.mark.parametrize("test", ["p >= a", "p - a >= 0"])
def test_a_pointer_that_steps_back_past_address_0_stays_below_its_array(build, array, test):
    code = build(kernel(f"{array}; a[t] = t; for (float* p = a + t; {test}; p -= *n) x[t] += *p;"))
    assert {line.split("_")[3] for line in matching(code, "v_cmp")} == {"i32"}
