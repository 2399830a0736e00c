"""Half, bfloat16 and 8-bit floats."""

import operator
from typing import Any

import ml_dtypes
import numpy as np

from crosslane.tools.conform.cases import Group
from crosslane.tools.conform.comparing import among, near
from crosslane.tools.conform.cpp.rounding import (
    MODES,
    clipped,
    each_rounded,
    fused,
    hard_for_bytes,
    operands,
    operation,
    saturated,
)
from crosslane.tools.conform.launching import Launcher

group = Group(__file__)
half, bfloat16 = group.source("narrow_floats.cu", defines={"HALF": 1}), group.source("narrow_floats.cu")


def _dtype(kernel: Launcher) -> Any:
    return np.float16 if kernel.kernel.source is half else ml_dtypes.bfloat16


@group.case("halves ieee-floats", half("arithmetic", 128), name="half-arithmetic")
@group.case("halves ieee-floats", bfloat16("arithmetic", 128), name="bfloat16-arithmetic")
def arithmetic(kernel: Launcher) -> None:
    i, dtype = kernel.index, _dtype(kernel)
    inputs = operands(kernel.random, dtype)
    x, y, z = inputs.values()
    once, unordered = operation(fused, dtype, "rn", x, y, z), np.isnan(x) | np.isnan(y)
    a, b = x.astype(float), y.astype(float)
    greater = np.where(a == b, np.where(np.signbit(a), b, a), np.fmax(a, b))  # +0 is greater than -0
    lesser = np.where(a == b, np.where(np.signbit(a), a, b), np.fmin(a, b))
    expected = {
        **dict.fromkeys(["__hadd(x, y)", "__hadd2(p, q).x"], x + y),
        **dict.fromkeys(["__hdiv(x, y)", "__h2div(p, q).x"], x / y),
        **dict.fromkeys(["__hfma(x, y, z)", "__hfma2(p, q, __lowhigh2highlow(q)).x"], once),
        **{"x - y": x - y, "__hmul(x, y)": x * y, "__hneg(__habs(x))": -abs(x), "++z": z + dtype(1)},
        "__hadd_rn(__hmul_rn(x, y), z)": x * y + z,
        "__hsub_sat(x, y)": among(x != y, np.clip(np.nan_to_num((x - y).astype(float)), 0, 1)),
        "__hfma_relu(x, y, z)": among(once != 0, np.maximum(once, 0)),
        **{"__hmax(x, y)": greater, "__hmin(x, y)": lesser, "__hmin_nan(x, y)": np.where(unordered, np.nan, lesser)},
        "__hisinf(x)": (a == np.inf) * 1 - (a == -np.inf),
        "__hisnan(x)": np.isnan(x),
        **{"x != y": x != y, "x >= y": x >= y, "__hsub2(p, q).y": y - z, "(p * q).y": y * z, "__high2float(-p)": -y},
        "__hlt2(p, q).y": 1.0 * (y < z),
        "__hbgt2(p, q)": (x > y) & (y > z),
        "__hle2_mask(p, q) >> 15 & 3": (x <= y) + 2 * (y <= z),
        "__shfl_xor_sync(~0u, x, 9)": x[i ^ 9],
        "__shfl_sync(~0u, p, 3).y": y[i // 32 * 32 + 3],
    }
    for test in ("eq", "ne", "lt", "le", "gt", "ge"):
        holds = getattr(operator, test)(x, y) & ~unordered
        expected |= {f"__h{test}(x, y)": holds, f"__h{test}u(x, y)": holds | unordered}
    kernel.table(expected, **inputs)


@group.case("halves edge-cases", half("conversions"), name="half-conversions")
@group.case("halves edge-cases", bfloat16("conversions"), name="bfloat16-conversions")
def conversions(kernel: Launcher) -> None:
    dtype = _dtype(kernel)
    x = operands(kernel.random, dtype)["x"][[*range(0, 64, 8), *range(64, 120)]]
    f = (kernel.random.standard_normal(64) * 10.0 ** kernel.random.integers(-9, 7, 64)).astype(np.float32)
    f[:11] = [0, -0.0, np.inf, -np.inf, np.nan, 65520, -3.4e38, 2049, 257, 1e-42, 2**-25]
    n = kernel.random.integers(-(2**63), 2**63, 64) >> kernel.index
    n[:3] = [2**62 + 1, -(2**62) - 1, 2**62 + 2**54 + 1]
    expected = {
        "FROM(ull, ru)(n)": each_rounded(n.view(np.uint64), dtype, "ru"),
        "FROM(int, rn)(n)": each_rounded(n.astype(np.int32), dtype, "rn"),
        "FROM(int, rd)(n)": each_rounded(n.astype(np.int32), dtype, "rd"),
        "FROM(ushort, rz)(n)": each_rounded(n.astype(np.uint16), dtype, "rz"),
        "TO(uint_ru)(x)": saturated(x, np.uint32, "ru"),
        "TO(short_rn)(x)": saturated(x, np.int16, "rn"),
        "TO(ushort_rd)(x)": saturated(x, np.uint16, "rd"),
        "from_double": each_rounded(f.astype(float) * (1 + 2**-40), dtype, "rn"),  # not by way of a float
        "in_a_pair": f.astype(dtype),
        "bits": x.view(np.uint16),
        "TO(float)(x)": x,
    }
    for mode in MODES:
        expected[f"FROM(float, {mode})(f)"] = each_rounded(f, dtype, mode)
        expected[f"FROM(ll, {mode})(n)"] = each_rounded(n, dtype, mode)
        expected[f"TO(int_{mode})(x)"] = saturated(x, np.int32, mode)
    kernel.table(expected, x=x, f=f, n=n)


@group.case("halves atomic-functions", half("functions", 32), name="half-functions")
@group.case("halves atomic-functions", bfloat16("functions", 32), name="bfloat16-functions")
def functions(kernel: Launcher) -> None:
    dtype = _dtype(kernel)
    narrow, sums = kernel.random.uniform(0.1, 4, 32).astype(dtype), np.zeros(4, dtype)
    x = narrow.astype(float)
    results = {"hrcp(x)": 1 / x, "hexp10(x)": 10**x, "h2rsqrt(H2(x, x)).y": x**-0.5}
    for name in ("sqrt", "exp", "exp2", "log", "log2", "log10", "sin", "cos", "tanh"):
        results[f"h{name}(x)"] = getattr(np, name)(x)
    expected: dict[str, Any] = {call: near(values.astype(dtype), 1) for call, values in results.items()}
    expected |= {f"h{name}(x)": getattr(np, name)(x) for name in ("ceil", "floor", "rint", "trunc")}
    kernel.table(expected | {"shared.x - shared.y": 16.0}, x=narrow, sums=sums)
    kernel.expect("a sum by atomicAdd", sums, [0.0, 32, 64, -32])


@group.case("float8", half("bytes", 128, grid=2))
def float8(kernel: Launcher) -> None:
    f = hard_for_bytes(kernel.random)
    expected: dict[str, Any] = {}
    for name, dtype in {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2}.items():
        expected |= {
            f"__builtin_bit_cast(__nv_fp8_{name}, char(i))": np.arange(256, dtype=np.uint8).view(dtype).astype(float),
            name: clipped(f, dtype),
            f"unsaturated_{name}": f.astype(dtype).astype(float),
        }
    kernel.table(expected, f=f)
