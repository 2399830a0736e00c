"""Floats by rational arithmetic, and values that are hard to round."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import ml_dtypes
import numpy as np

from crosslane.tools.conform.comparing import Values

MODES: dict[str, Callable[[Any], int]] = {"rn": round, "rz": math.trunc, "ru": math.ceil, "rd": math.floor}
_info: Callable[[Any], Any] = ml_dtypes.finfo  # unlike NumPy's, it knows bfloat16 and the 8-bit floats


def rounded(number: float | Fraction, dtype: Any, mode: str = "rn") -> float:
    if not number or (isinstance(number, float) and not math.isfinite(number)):
        return float(number)
    info, exact, sign = _info(dtype), Fraction(number), 1.0 if number > 0 else -1.0
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    exponent -= abs(exact) < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, int(info.minexp)) - int(info.nmant))
    size = abs(MODES[mode](exact / unit) * unit)
    if size > float(info.max):
        return sign * (math.inf if mode in ("rn", "ru" if number > 0 else "rd") else float(info.max))
    return sign * float(size)


def each_rounded(numbers: Values, dtype: Any, mode: str) -> Values:
    return np.array([rounded(number, dtype, mode) for number in numbers.tolist()])


def saturated(floats: Values, integer: Any, mode: str = "rz") -> Values:
    least, most = np.iinfo(integer).min, np.iinfo(integer).max
    whole = (0 if math.isnan(x) else x if math.isinf(x) else MODES[mode](x) for x in floats.astype(float).tolist())
    return np.array([min(max(x, least), most) for x in whole], integer)


def operation(function: Callable[..., Any], dtype: Any, mode: str, *operands: Values, is_sum: bool = False) -> Values:
    """`function` with one rounding. It takes fractions, and long doubles for what has no rational answer."""

    def one(*row: float) -> float:
        try:
            if exact := function(*map(Fraction, row)):
                return rounded(exact, dtype, mode)
        except (ArithmeticError, ValueError):
            pass
        first, *others = map(np.longdouble, row)
        if mode == "rd" and is_sum:  # which cancels to -0
            return float(-function(-first, *others[:-1], -others[-1]))
        return float(function(first, *others))

    return np.array(list(map(one, *(operand.astype(float).tolist() for operand in operands))))


def fused(a: Any, b: Any, c: Any) -> Any:
    return a * b + c


def special_values(dtype: Any) -> Values:
    info = _info(dtype)
    return np.array(
        [0.0, -0.0, np.inf, -np.inf, np.nan, 1, -float(info.max), 3 * float(info.smallest_subnormal)], dtype
    )


def of_any_size(random: np.random.Generator, dtype: Any, count: int) -> Values:
    """Half are of ordinary sizes."""
    info = _info(dtype)
    exponents = random.integers(int(info.minexp) - int(info.nmant), int(info.maxexp) - 1, count)
    exponents[::2] = random.integers(-4, 12, len(exponents[::2]))
    return np.asarray(np.ldexp(random.uniform(-2, 2, count), exponents).astype(dtype))


def operands(random: np.random.Generator, dtype: Any) -> dict[str, Values]:
    """For 128 threads: every pair of special values, then ties, cancellations and numbers of any size."""
    x, y, z = (of_any_size(random, dtype, 128) for _ in range(3))
    x[:64], y[:64] = np.repeat(special_values(dtype), 8), np.tile(special_values(dtype), 8)
    x[64:76] = np.array([0.5, -0.5, 1.5, 2.5, -2.5, -1, 2**31, -(2**31) - 256, 2**32, 2**63, -(2**63), 2**64], float)
    z[76:90], y[90:94] = -x[76:90] * y[76:90], -x[90:94]
    return {"x": x, "y": y, "z": z}


def hard_for_bytes(random: np.random.Generator) -> Values:
    f = (random.integers(-64, 64, 256) * 2.0 ** random.integers(-22, 13, 256)).astype(np.float32)
    f[:2] = np.nan, 464
    return f


def clipped(f: Values, dtype: Any) -> Values:
    most = float(_info(dtype).max)
    return np.asarray(np.clip(f, -most, most).astype(dtype).astype(float))


def square_root(x: Any) -> Any:
    """Close enough to round as the root does, since it is exact only where the root is."""
    if not isinstance(x, Fraction):
        return np.sqrt(x)
    scaled = int(x * 4**1200)
    root = math.isqrt(scaled)
    return Fraction(2 * root + (root * root != scaled), 2**1201)
