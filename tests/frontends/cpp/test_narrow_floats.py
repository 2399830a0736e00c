import ml_dtypes
import numpy as np
import pytest

HEAD = "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n"

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(params=["half", "bfloat16"])
def name(request):
    return request.param


@pytest.fixture
def dtype(name):
    return np.float16 if name == "half" else ml_dtypes.bfloat16


def test_hip_types(check, rng):
    f = rng.uniform(-9, 9, 32).astype(np.float32)
    b = f.astype(ml_dtypes.bfloat16)
    check(
        {
            "hip_bfloat16(f)": b,
            "hip_bfloat16(f, hip_bfloat16::truncate)": (f.view(np.uint32) & 0xFFFF0000).view(np.float32),
            "-hip_bfloat16(f) * hip_bfloat16(f)": -b * b,
            "__hip_bfloat16(f) + __hip_bfloat16(1)": b + b.dtype.type(1),
            "(cell = half(f), cell)": f.astype(np.float16),
        },
        "float32",
        head="#include <hip/hip_bf16.h>\n#include <hip/hip_bfloat16.h>\n#include <hip/hip_fp16.h>",
        body="volatile half cell;",
        language="hip",
        f=f,
    )


def test_canonical_nans_volatile_copies_and_the_other_type(check, rng, name, dtype):
    a = rng.uniform(-2, 2, 32).astype(dtype)
    other = ml_dtypes.bfloat16 if name == "half" else np.float16
    expected = {
        f"__{name}_as_ushort({call})": 0x7FFF
        for call in ("__hmax(odd, odd)", "__hmin(odd, odd)", "__hmax_nan(a, odd)", "__hfma_relu(a, a, odd)")
    }
    expected |= {"copy": a, "(odd = cells[1])": a, f"{'nv_bfloat16' if name == 'half' else 'half'}(a)": a.astype(other)}
    expected["fabsf(float(htanh_approx(a)) - tanhf(a)) < 0.01f"] = 1
    body = f"""
        auto odd = __ushort_as_{name}(0xffc1);
        volatile decltype(a) cells[2];
        cells[0] = a, cells[1] = cells[0];
        decltype(a) copy = cells[1];
        static_assert(std::is_trivially_copyable<decltype(a)>::value);
    """
    check(expected, "float32", head=HEAD, body=body, a=a)


def test_four_float8s_from_pairs_and_from_doubles(check, rng):
    a = rng.uniform(-9, 9, 32).astype(np.float16)
    packed = np.stack([a, -a, 2 * a, a], 1).astype(ml_dtypes.float8_e4m3fn).view(np.uint32).ravel()
    made = ("half2(a, -a), half2(a + a, a)", "make_double4(a, -a, a + a, a)", "make_float4(a, -a, a + a, a)")
    check({f"__nv_fp8x4_e4m3({one}).__x": packed for one in made}, head="#include <cuda_fp8.h>", a=a)


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_long_integers_round_to_bfloat16_once(check, dtype):
    """Each is a tie or next to one, and a double could not tell the largest apart."""
    signs = (1, -1) if dtype is np.int64 else (1, 2)
    cases = [
        (sign, 1 << shift, tie, step)
        for sign in signs
        for shift, tie, step in [(54, 257, 1), (54, 257, 0), (53, 259, -1), (53, 259, 0)]
        + [(shift, 257, step) for shift in (1, 10, 24, 25, 45, 46) for step in (-1, 1)]
    ]
    a = np.array([sign * (unit * tie + step) for sign, unit, tie, step in cases], dtype)
    nearest = [sign * unit * (tie + (step or (1 if tie % 4 == 3 else -1))) for sign, unit, tie, step in cases]
    check({"__nv_bfloat16(a)": np.array(nearest, np.float64)}, "float32", head=HEAD, a=a)
