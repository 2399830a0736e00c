"""The `cuda/` headers."""

import subprocess
import sys

import ml_dtypes
import numpy as np
from routes import load

from crosslane.frontends.cpp.prelude import HEADERS

ALL_HEADERS = "".join(
    f"#include <{path.relative_to(HEADERS)}>\n" for path in sorted((HEADERS / "cuda").rglob("*")) if path.is_file()
)


def test_functions_and_types(check, rng):
    a = rng.integers(1, 2**20, 32, dtype=np.uint32)
    numbers = a.tolist()
    check(
        {
            "cuda::ceil_div(a, 7) + cuda::round_up(a, 10)": -(-a.astype(int) // 7) - (-a.astype(int) // 10) * 10,
            "cuda::ilog2(a)": [n.bit_length() - 1 for n in numbers],
            "cuda::std::bit_ceil(a)": [1 << (n - 1).bit_length() for n in numbers],
            "cuda::std::countl_zero(a) + 100 * cuda::std::popcount(a)": [
                32 - n.bit_length() + 100 * n.bit_count() for n in numbers
            ],
            "cuda::std::rotr(a, 36)": a >> 4 | a << 28,
            "cuda::std::bit_cast<int>(float(a))": a.astype(np.float32).view(np.int32),
            "cuda::maximum<>{}(a, 500000l) + cuda::minimum<int>{}(a, 9)": np.maximum(a, 500000) + np.minimum(a, 9),
            "cuda::std::plus<>{}(cuda::std::identity{}(a), cuda::std::numeric_limits<short>::max())": a + 32767,
            "cuda::std::get<1>(cuda::std::make_tuple(1, a)) + cuda::std::is_same_v<cuda::std::int32_t, int>": a + 1,
            "(cuda::std::swap(row[0], row[2]), row[0] - cuda::std::exchange(row[2], 9) + row[2])": a + 8,
        },
        head=ALL_HEADERS,
        body="cuda::std::array<unsigned, 3> row{1, 2, a};",
        a=a,
    )


def test_limits_of_narrow_floats(check):
    types = {
        "half": "float16",
        "nv_bfloat16": "bfloat16",
        "__nv_fp8_e4m3": "float8_e4m3fn",
        "__nv_fp8_e5m2": "float8_e5m2",
    }
    expected = {}
    for name, dtype in types.items():
        it = ml_dtypes.finfo(dtype)
        limits = {"max()": it.max, "lowest()": it.min, "min()": it.tiny, "denorm_min()": it.smallest_subnormal}
        limits |= {"epsilon()": it.eps, "quiet_NaN()": np.nan, "infinity()": 0 if "e4m3" in name else np.inf}
        limits |= {"digits": it.nmant + 1, "min_exponent": it.minexp + 1, "max_exponent": it.maxexp}
        limits |= {"min_exponent10": np.ceil(np.log10(float(it.tiny))), "max_exponent10": np.log10(float(it.max)) // 1}
        expected |= {f"cuda::std::numeric_limits<{name}>::{one}": float(value) for one, value in limits.items()}
    check(expected, "float32", head="#include <cuda/std/limits>\n#include <cuda_fp8.h>", a=np.zeros(32, np.int32))


def test_limits_without_their_namespace(values):
    head = "#include <cuda/std/limits>\nusing namespace cuda::std;\n"
    assert values(head + "__global__ void k(int *out) { *out = numeric_limits<short>::max(); }", 1) == [32767]


def test_complex_numbers(check, rng):
    a, b = rng.uniform(-2, 2, (2, 32))
    z, w = a + 1j * b, b - 3j
    values = {"z * w - 2. * z + 1.": z * w - 2 * z + 1, "z / w": z / w, "pow(z, w)": z**w, "conj(z) / 4.": z.conj() / 4}
    values |= {f"cuda::std::{name}(z)": getattr(np, name)(z) for name in ("exp", "log", "sqrt", "sin", "cos", "sinh")}
    values |= {"(C(z) *= w) += 2": z * w + 2, "cuda::std::polar(abs(z), arg(z))": z}
    expected = {f"({text}).{part}()": getattr(v, part) for text, v in values.items() for part in ("real", "imag")}
    check(
        expected | {"cuda::std::abs(a) + cuda::std::sqrt(norm(z)) + alignof(C)": abs(a) + abs(z) + 16},
        "float64",
        head="#include <cuda/std/complex>\nusing C = cuda::std::complex<double>;",
        body="C z(a, b), w = C(b) - cuda::std::complex<float>(0, 3);",
        rtol=1e-12,
        a=a,
        b=b,
    )


THREADS = """
#include <cooperative_groups/reduce.h>
#include <cuda/pipeline>
#include <cuda/semaphore>
namespace cg = cooperative_groups;

struct Totals {
    cuda::atomic<int, cuda::thread_scope_device> count;
    cuda::std::atomic<float> sum;
    int greatest, product, guarded, reduced;
    int *cursor;
};
__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);

__global__ void atomics(void *memory) {
    Totals &totals = *(Totals *)memory;
    int i = cg::this_grid().thread_rank();
    ++totals.count;
    totals.sum.fetch_add(0.5f * i, cuda::memory_order_relaxed);
    cuda::atomic_ref<int, cuda::thread_scope_device>(totals.greatest).fetch_max(i % 77);
    cuda::atomic_ref<int> product(totals.product);
    for (int old = product.load(); !product.compare_exchange_weak(old, (old + 1) * 3 % 1009);) {}
    lock.acquire();
    totals.guarded += i;
    lock.release();
    cuda::atomic_ref<int *>(totals.cursor) += 2;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    cg::reduce_update_async(warp, cuda::atomic_ref<int>(totals.reduced), i, cg::plus<int>());
}
"""


def test_atomics_and_semaphores():
    totals, product = np.zeros(8, np.int32), 0
    load("cpu", THREADS)("atomics", 5, 64, totals)
    for _ in range(320):
        product = (product + 1) * 3 % 1009
    total = sum(range(320))
    assert totals.view(np.float32)[1] == total / 2
    assert np.delete(totals, 1).tolist() == [320, 76, product, total, total, 320 * 8, 0]


def test_the_headers_pass_both_sides_of_a_program(reference_tool, tmp_path):
    reference_tool("g++")
    main = """
        int main() {
            cuda::atomic<long> n(cuda::ceil_div(10, 3));
            cuda::std::complex<float> z(4, 3);
            return n.fetch_max(0) + abs(z * z);
        }"""
    (tmp_path / "all.cu").write_text(ALL_HEADERS + THREADS + main)
    command = [sys.executable, "-m", "crosslane", "cc", "-c", "all.cu"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
