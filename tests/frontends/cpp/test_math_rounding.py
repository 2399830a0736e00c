"""The intrinsics that name a rounding mode are exact, judged by rational arithmetic.

The conformance suite checks them on every device; here their expansions meet many more operands.
"""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest
from transforms.math_kernels import FLOATS, all_combinations, assert_within, c_type, evaluate, samples, special_values

from crosslane.tools.conform.cpp.rounding import MODES, fused, rounded, square_root

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

INTEGERS = {"int": np.int32, "uint": np.uint32, "ll": np.int64, "ull": np.uint64}


def check_modes(name, dtype, arguments, wanted):
    calls = [f"{name}_{mode}({', '.join('xyz'[: len(arguments)])})" for mode in MODES]
    rows = list(zip(*(a.tolist() for a in arguments), strict=True))
    for mode, got in zip(MODES, evaluate(calls, dtype, *arguments), strict=True):
        assert_within(0, got, np.array([wanted(mode, *row) for row in rows], dtype), *arguments)


def operands(dtype, arity):
    special = special_values(dtype)
    drawn = [samples(dtype, 400, seed=seed)[:380] for seed in range(arity)]
    groups = [all_combinations(special if arity < 3 else special[[0, 2, 5, 8, 9, 11, 12, 14, 21, 23]], arity), drawn]
    if arity > 1:  # results that cancel, wholly or nearly
        groups.append([*drawn[:-1], -np.prod(drawn[:-1], axis=0)])
    return [np.concatenate(parts) for parts in zip(*groups, strict=True)]


ARITHMETIC = {
    "add": (2, operator.add),
    "sub": (2, operator.sub),
    "mul": (2, operator.mul),
    "div": (2, operator.truediv),
    "rcp": (1, lambda x: 1 / x),
    "sqrt": (1, square_root),
    "fma": (3, fused),
}


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", ARITHMETIC)
def test_arithmetic(name, dtype):
    arity, function = ARITHMETIC[name]

    def wanted(mode, *row):
        try:
            if exact := function(*map(Fraction, row)):
                return rounded(exact, dtype, mode)
        except (ArithmeticError, ValueError):
            pass
        # Zeros, infinities and NaN are alike in all modes, except that a sum which cancels downward is -0.
        *rest, last = map(np.longdouble, row)
        if name == "fma" and not np.isfinite(last) and np.isfinite(rest).all():
            return last
        if mode == "rd" and name in ("add", "sub", "fma"):
            return -function(-rest[0], *rest[1:], -last)
        return function(*rest, last)

    is_single = dtype is np.float32
    intrinsic = f"__fma{'f' * is_single}" if name == "fma" else f"__{'f' if is_single else 'd'}{name}"
    check_modes(intrinsic, dtype, operands(dtype, arity), wanted)


def test_reciprocal_root_is_correctly_rounded():
    x = np.abs(samples(np.float32, 100_000))
    wanted = (1 / np.sqrt(x.astype(np.longdouble))).astype(np.float32)
    assert_within(0, evaluate(["__frsqrt_rn(x)"], np.float32, x)[0], wanted, x)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("integer", INTEGERS)
def test_floats_to_integers_saturate(integer, dtype):
    info = np.iinfo(INTEGERS[integer])
    edges = np.array([2.5, -2.5, 2**31 - 0.5, -(2**31) - 0.5, 2**32 - 0.5, 2.0**63, -(2.0**63), 2.0**64], dtype)

    def wanted(mode, x):
        return 0 if math.isnan(x) else min(max(x if math.isinf(x) else MODES[mode](x), info.min), info.max)

    check_modes(f"__{c_type(dtype)}2{integer}", info.dtype, [np.append(operands(dtype, 1)[0], edges)], wanted)


@pytest.mark.parametrize(
    ("integer", "dtype"), [*((name, np.float32) for name in INTEGERS), ("ll", np.float64), ("ull", np.float64)]
)
def test_integers_to_floats(integer, dtype):
    rng, info = np.random.default_rng(0), np.iinfo(INTEGERS[integer])
    n = rng.integers(info.min, info.max, 500, info.dtype) >> rng.integers(0, info.bits, 500, info.dtype)
    n = np.append(n, np.array([0, info.min, info.max, info.max // 2 + 2, 2**24 + 1], info.dtype))
    check_modes(f"__{integer}2{c_type(dtype)}", dtype, [n], lambda mode, n: n and rounded(Fraction(n), dtype, mode))


def test_doubles_to_floats():
    x = np.concatenate([operands(np.float64, 1)[0], operands(np.float32, 1)[0] * np.float64(1 + 2**-24)])

    def wanted(mode, x):
        return rounded(Fraction(x), np.float32, mode) if x and math.isfinite(x) else x

    check_modes("__double2float", np.float32, [x], wanted)
