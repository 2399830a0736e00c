"""What is particular to NVIDIA's code, on the cuda device. `test_running.py` runs this with the stand-in driver."""

import ctypes
from pathlib import Path

import ml_dtypes
import numpy as np
from cuda.bindings import driver

import crosslane as xl
from crosslane.compilers.request import make_request
from crosslane.compilers.translation import translate
from crosslane.targets import ptx

SOURCE = Path(__file__).with_suffix(".cu")
module = xl.load(SOURCE)
rng = np.random.default_rng(0)


def exponentials():
    special = [0, -0.0, np.inf, -np.inf, np.nan, 88.72, 88.73, -87.4, -103.9, -104.1, 38.53, -44.8, 1e30, -1e30]
    x = np.concatenate([special, rng.uniform(-110, 95, 4096 - len(special))]).astype(np.float32)
    results = np.zeros_like(x), np.zeros_like(x)
    module["exponentials"][64, 64](x, *results)
    for actual, base in zip(results, (np.e, 10.0), strict=True):
        with np.errstate(over="ignore"):
            expected = (base ** x.astype(np.float64)).astype(np.float32)
        distance = abs(actual.view(np.int32).astype(np.int64) - expected.view(np.int32))
        assert (np.isnan(actual) == np.isnan(x)).all()
        assert distance[~np.isnan(x)].max() <= 2


def pairs():
    a, b = rng.uniform(-1, 1, (32, 2)).astype(np.float16), rng.uniform(-9, 9, (32, 2)).astype(ml_dtypes.bfloat16)
    sums, products, expected = np.zeros_like(a), np.zeros_like(b), a
    module["pairs"][1, 32](a, b, sums, products, 5)
    for turn in range(5):
        expected = (expected[:, ::-1].astype(np.float64) * a - a[turn]).astype(np.float16)
    np.testing.assert_array_equal(sums, expected)
    np.testing.assert_array_equal(products, b * b[0, 0])


def nulls_and_zeros():
    flags, kept = (np.arange(32, dtype=np.int32) + 1) % 2, np.ones((32, 2), np.uint64)
    results = flags.copy()
    module["nulls"][1, 32](results, kept)
    np.testing.assert_array_equal(results, flags * 10)
    np.testing.assert_array_equal(kept != 0, np.stack([flags, flags], axis=1))
    module["guarded"][1, 1](results, 0)
    assert results[0] == -1


def sign_bits():
    """PTX's `neg` and `abs` do not keep the bits of a NaN."""
    bits = np.array([0x7FC00000, 0xFFFFFFFE, 0x7F800001, 0x3F800000], np.uint32)
    results = np.zeros((3, 4), np.uint32)
    module["sign_bits"][1, 4](bits.view(np.float32), *results, np.zeros(4, np.float32))
    np.testing.assert_array_equal(results, [bits ^ 1 << 31, bits % 2**31, np.where(bits >> 31, ~bits, bits | 1 << 31)])


def shifted():
    data, is_tiled = np.ones(32, np.int32), np.arange(32) % 3 > 0
    module["shifted"][1, 32](data, 5000, is_tiled)
    np.testing.assert_array_equal(data, np.where(is_tiled, 10 * np.arange(32), 1) + 10)


def standing_alone():
    """Under a loader that knows nothing of us."""
    code = ptx.compile_module(translate(make_request(str(SOURCE))).module(), ["alone"], None, "sm_75")
    driver.cuCtxSetCurrent(driver.cuDevicePrimaryCtxRetain(0)[1])
    loaded = driver.cuModuleLoadData(code + b"\0")[1]
    assert driver.cuModuleGetGlobal(loaded, b"numbers")[2] == 12
    function = driver.cuModuleGetFunction(loaded, b"alone")[1]
    for limit, outcome in ((28, "CUDA_SUCCESS"), (27, "CUDA_ERROR_ASSERT")):
        driver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, ((limit,), (ctypes.c_int,)), 0)
        assert driver.cuCtxSynchronize()[0].name == outcome


for check in (exponentials, pairs, nulls_and_zeros, sign_bits, shifted, standing_alone):
    check()
