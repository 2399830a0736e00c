"""What the kernel language's headers give to host code, judged by mpmath, NumPy and ml_dtypes."""

import subprocess

import ml_dtypes
import mpmath
import numpy as np
import pytest

from crosslane.cli import main


def erfcinv(y):
    with mpmath.workdps(350):
        return mpmath.erfinv(1 - y)


TURNS = [-1e9 - 0.25, -2.5, -1.0, -0.75, -1e-20, 0.0, 0.2, 0.499999, 0.5, 0.999999, 1.3, 2.0**60]
CHANCES = [1e-300, 1e-30, 1e-5, 0.1, 0.249, 0.3, 0.5, 0.8, 1 - 1e-12]
MATH = {
    "rsqrt": (lambda x: 1 / mpmath.sqrt(x), [1e-30, 0.3, 2.0, 1e30]),
    "rcbrt": (lambda x: 1 / mpmath.cbrt(x), [1e-30, 0.3, 27.0]),
    "sinpi": (mpmath.sinpi, TURNS),
    "cospi": (mpmath.cospi, TURNS),
    "erfcx": (lambda x: mpmath.exp(x * x) * mpmath.erfc(x), [-20.1, -1.0, 0.0, 0.7, 9.9, 24.9, 25.1, 1e8]),
    "erfinv": (mpmath.erfinv, [-1.0, -0.9, -0.5, 0.0, 1e-30, 0.3, 0.51, 1 - 1e-15, 1.0]),
    "erfcinv": (erfcinv, [0.0, *CHANCES, 1.2, 1.999, 2.0]),
    "normcdf": (mpmath.ncdf, [-50.0, -30.3, -7.7, -1.1, -0.5, 0.0, 3.0, 50.0]),
    "normcdfinv": (lambda y: -mpmath.sqrt(2) * erfcinv(2 * y), [0.0, *CHANCES, 1.0]),
}
CONVERSIONS = {
    "half of double": "double(__half(x))",
    "half of float": "__half2float(__float2half(x))",
    "bfloat16 of double": "double(__nv_bfloat16(x))",
    "bfloat16 of float": "__bfloat162float(__float2bfloat16(x))",
    "short of half": "__half2short_rz(__half(x))",
    "unsigned of bfloat16": "__bfloat162uint_rz(__nv_bfloat16(x))",
    "byte of half": "(unsigned char)__half(x)",
    "byte of float8": "(signed char)__nv_fp8_e4m3(x)",
    "abs": "abs(float(x))",
    "zeroed": "sum_of_zeroed(x)",
}
EXPRESSIONS = {name: f"{name}(x)" for name in MATH} | {f"{name}f": f"{name}f(x)" for name in MATH} | CONVERSIONS
CASES = "\n".join(f'if (!strcmp(argv[1], "{name}")) x = {text};' for name, text in EXPRESSIONS.items())
SOURCE = f"""
#include <cuda_fp8.h>
static_assert(sizeof(sqrt(1.0f)) == 4 && sizeof(rsqrt(1.0f)) == 4 && sizeof(exp10(1.0f)) == 4, "");
__host__ __device__ float anywhere(float x) {{ return rsqrtf(x) + sinpi(x) + normcdf(1); }}
int sum_of_zeroed(int n) {{
    int counts[n] = {{0}}, sum = 0;
    for (int &count : counts) sum += count, *(volatile int *)&count = 1;
    return sum;
}}
int main(int, char **argv) {{
    static_assert(sizeof(sqrt(1.0f)) == 4 && sizeof(rsqrt(1.0f)) == 4 && sizeof(rsqrt(1)) == 8, "");
    for (double x; fread(&x, sizeof x, 1, stdin); fwrite(&x, sizeof x, 1, stdout)) {{ {CASES} }}
}}
"""


@pytest.fixture(scope="module")
def on_host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    (folder / "main.cu").write_text(SOURCE)
    assert main(["cc", str(folder / "main.cu"), "-o", str(folder / "main")]) == 0

    def apply(name, numbers):
        given = np.asarray(numbers, np.float64).tobytes()
        return np.frombuffer(subprocess.run([folder / "main", name], input=given, capture_output=True).stdout)

    return apply


@pytest.mark.parametrize("name", MATH)
@pytest.mark.parametrize(("suffix", "dtype"), [("", np.float64), ("f", np.float32)])
def test_the_math_functions_that_only_cuda_has(on_host, name, suffix, dtype):
    reference, numbers = MATH[name]
    numbers = np.array(numbers, dtype)
    with mpmath.workdps(60), np.errstate(over="ignore"):
        expected = np.array([float(reference(mpmath.mpf(float(x)))) for x in numbers]).astype(dtype)
    np.testing.assert_allclose(on_host(name + suffix, numbers), expected, rtol=4 * np.finfo(dtype).eps)


@pytest.mark.parametrize(("name", "dtype"), [("half", np.float16), ("bfloat16", ml_dtypes.bfloat16)])
@pytest.mark.parametrize("source", ["float", "double"])
def test_narrowing_rounds_to_nearest_even(on_host, name, dtype, source):
    with np.errstate(invalid="ignore", over="ignore"):
        exact = np.arange(1 << 16, dtype=np.uint16).view(dtype).astype(np.float64)
        ties = ((exact[:-1] + exact[1:]) / 2).astype(np.float32)
        beside = [np.nextafter(ties, np.float32(toward)) for toward in (0, np.inf)]
        numbers = np.concatenate([exact.astype(np.float32), ties, *beside, np.float32([65520, 3.4e38, 1e-45])])
        np.testing.assert_array_equal(on_host(f"{name} of {source}", numbers), numbers.astype(dtype).astype(np.float64))


def test_conversions_to_integers_saturate(on_host):
    numbers = [-1e5, -2.5, np.nan, 7.5, 2.0**40]
    assert on_host("short of half", numbers).tolist() == [-32768, -2, 0, 7, 32767]
    assert on_host("unsigned of bfloat16", numbers).tolist() == [0, 0, 0, 7, 2**32 - 1]
    assert on_host("byte of half", numbers).tolist() == [0, 0, 0, 7, 255]
    assert on_host("byte of float8", numbers).tolist() == [-128, -2, 0, 7, 127]


def test_abs_of_a_float_needs_no_include(on_host):
    assert on_host("abs", [-0.5]).tolist() == [0.5]


def test_an_array_of_variable_size_starts_as_zeros_each_time(on_host):
    assert on_host("zeroed", [50, 50]).tolist() == [0, 0]
