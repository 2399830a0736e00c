"""The math functions, within the bounds of docs/math.md."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from math import inf
from typing import Any

import numpy as np

from crosslane.tools.conform.cases import Group
from crosslane.tools.conform.comparing import Expected, Values, near
from crosslane.tools.conform.cpp import series
from crosslane.tools.conform.cpp.rounding import of_any_size, special_values
from crosslane.tools.conform.launching import Launcher

group = Group(__file__)
single, double = group.source("functions.cu", defines={"SINGLE": 1}), group.source("functions.cu")
fast = group.source("functions.cu", defines={"SINGLE": 1}, fast_math=True)

# In ulps, for floats and for doubles.
_BOUNDS_BY_SIZE = {
    (1, 1): "expm1 log log2 log1p cbrt rcbrt",
    (1, 2): "sinpi cospi",
    (2, 1): "exp exp2 exp10 log10 rsqrt rhypot rnorm3d rnorm4d cosh tanh",
    (2, 2): "sin cos asin acos atan erf",
    (2, 5): "erfinv",
    (3, 2): "hypot norm3d norm4d atan2 sinh atanh",
    (3, 3): "asinh",
    (4, 2): "pow tan",
    (4, 3): "acosh",
    (4, 4): "erfcx",
    (4, 5): "erfc",
    (4, 6): "erfcinv",
    (5, 5): "normcdf",
    (5, 8): "normcdfinv",
    (5, 10): "tgamma",
    (6, 4): "lgamma",
    (6, 6): "cyl_bessel_i0 cyl_bessel_i1",
    (9, 7): "j0 j1 y0 y1",
}
BOUNDS = {name: bounds for bounds, names in _BOUNDS_BY_SIZE.items() for name in names.split()}


def _arguments(kernel: Launcher) -> dict[str, Values]:
    dtype = np.float32 if kernel.kernel.source is single else np.float64
    x, y = (of_any_size(kernel.random, dtype, 64) for _ in range(2))
    m, u = kernel.random.uniform(-8, 8, 64).astype(dtype), kernel.random.uniform(-1, 1, 64).astype(dtype)
    special = special_values(dtype)
    x[:8], y[:8], m[:6], u[:6] = special, special[[1, 0, 4, 2, 5, 3, 7, 6]], special[:6], special[:6]
    x[8:14], m[8:14], u[8:14] = [-2, -2, 1, -0.0, 11, -1], [3, 0.5, np.nan, -3, 2, inf], 1 - 2.0 ** -np.arange(3, 21, 3)
    y[16:32] = kernel.random.uniform(-1.1, 0.65, 16) * np.finfo(dtype).maxexp  # exponentials near the ends of the range
    u[14], u[15] = -1, 1e-10
    return {"x": x, "y": y, "m": m, "u": u}


def _within_bounds(results: dict[str, Values], dtype: Any) -> dict[str, Expected]:
    """Calls are written as `exp(x)`."""
    expected = {}
    for call, values in results.items():
        name, _, arguments = call.partition("(")
        expected[f"F({name})({arguments}"] = near(values.astype(dtype), BOUNDS[name][dtype == np.float64])
    return expected


@group.case("math-bounds", single("elementary"), name="float-elementary")
@group.case("math-bounds", double("elementary"), name="double-elementary")
def elementary(kernel: Launcher) -> None:
    inputs = _arguments(kernel)
    dtype, (x, y, m, u) = inputs["x"].dtype, (values.astype(np.longdouble) for values in inputs.values())
    pi, turn = 4 * np.arctan(np.longdouble(1)), m - 2 * np.rint(m / 2)
    folded = np.where(abs(turn) > 0.5, np.sign(turn) - turn, turn)
    results = {
        **{"exp(y)": np.exp(y), "exp2(y)": np.exp2(y), "exp10(m)": 10**m, "expm1(m)": np.expm1(m)},
        **{f"{name}(x)": getattr(np, name)(x) for name in ("log", "log2", "log10", "cbrt", "sin", "cos", "tan")},
        **{"log1p(u)": np.log1p(u), "pow(x, m)": x**m, "rsqrt(x)": 1 / np.sqrt(x), "rcbrt(x)": 1 / np.cbrt(x)},
        "sinpi(m)": np.where(folded == 0, 0 * m, np.sin(pi * folded)),
        "cospi(m)": np.sin(pi * (0.5 - abs(turn))),
        **{"asin(u)": np.arcsin(u), "acos(u)": np.arccos(u), "atan(x)": np.arctan(x), "atan2(x, y)": np.arctan2(x, y)},
        **{"sinh(m)": np.sinh(m), "cosh(m)": np.cosh(m), "tanh(m)": np.tanh(m)},
        **{"asinh(x)": np.arcsinh(x), "acosh(x)": np.arccosh(x), "atanh(u)": np.arctanh(u)},
    }
    for count, call in enumerate(["hypot(x, y)", "norm3d(x, y, m)", "norm4d(x, y, m, u)"], 2):
        length = np.hypot.reduce([x, y, m, u][:count])
        results |= {call: length, f"r{call}": 1 / length}
    expected, length = _within_bounds(results, dtype), np.hypot(np.hypot(m, u), 2)
    expected |= {
        **{"sincos_sine": expected["F(sin)(x)"], "sincos_cosine": expected["F(cos)(x)"]},
        **{"sincospi_sine": expected["F(sinpi)(m)"], "sincospi_cosine": expected["F(cospi)(m)"]},
        "F(norm)(3, sides)": near(length.astype(dtype), 16),  # these two have no bound
        "F(rnorm)(3, sides)": near((1 / length).astype(dtype), 16),
    }
    kernel.table(expected, **inputs)


@group.case("math-bounds", single("special"), name="float-special")
@group.case("math-bounds", double("special"), name="double-special")
def special(kernel: Launcher) -> None:
    inputs = _arguments(kernel)
    m, u = inputs["m"], inputs["u"]
    m[11] = 1e-3

    def of(arguments: Values, function: Callable[[Decimal], Decimal], *special: tuple[float, float]) -> Values:
        return series.tabulate(function, arguments, special)

    zeros, ends = [(0.0, 0.0), (-0.0, -0.0)], [(inf, 0.0), (-inf, 0.0)]
    poles = [(0.0, -inf), (-0.0, -inf)]
    results = {
        "erf(m)": of(m, series.erf, *zeros, (inf, 1), (-inf, -1)),
        "erfc(m)": of(m, lambda x: 1 - series.erf(x), (inf, 0), (-inf, 2)),
        "erfcx(m)": of(m, lambda x: (1 - series.erf(x)) * (x * x).exp(), (inf, 0), (-inf, inf)),
        "normcdf(m)": of(m, series.normcdf, (inf, 1), (-inf, 0)),
        "erfinv(u)": of(u, series.erfinv, *zeros, (1, inf), (-1, -inf)),
        "erfcinv(u)": of(u, lambda y: series.erfinv(1 - y), (0.0, inf), (-0.0, inf), (1, 0)),
        "normcdfinv(u)": of(u, lambda y: series.erfinv(2 * y - 1) * Decimal(2).sqrt(), *poles, (1, inf)),
        "tgamma(m)": of(m, series.gamma, (0.0, inf), (-0.0, -inf), (inf, inf)),
        "lgamma(m)": of(m, lambda x: abs(series.gamma(x)).ln(), (1, 0), (2, 0), *((x, inf) for x, _ in zeros + ends)),
        "j0(m)": of(m, partial(series.bessel_j, 0), *ends),
        "j1(m)": of(m, partial(series.bessel_j, 1), *zeros, (inf, 0.0), (-inf, -0.0)),
        "y0(m)": of(m, partial(series.bessel_y, 0), *poles, (inf, 0)),
        "y1(m)": of(m, partial(series.bessel_y, 1), *poles, (inf, 0)),
        "cyl_bessel_i0(m)": of(m, partial(series.bessel_i, 0), (inf, inf), (-inf, inf)),
        "cyl_bessel_i1(m)": of(m, partial(series.bessel_i, 1), *zeros, (inf, inf), (-inf, -inf)),
    }
    expected, absolute = _within_bounds(results, m.dtype), 2.2e-6 if m.dtype == np.float32 else 5e-12
    logarithm = expected["F(lgamma)(m)"]
    expected["F(lgamma)(m)"] = near(logarithm.values, logarithm.ulps, absolute=np.where(m < -2.26, 10 * absolute, 0))
    expected["F(jn)(3, m)"] = near(of(m, partial(series.bessel_j, 3), *ends), absolute=absolute)
    expected["F(yn)(2, m)"] = near(of(m, partial(series.bessel_y, 2), *poles, (inf, 0)), 9, absolute)
    kernel.table(expected, **inputs)


@group.case("fast-math", fast("approximate"))
def approximate(kernel: Launcher) -> None:
    m, p = kernel.random.uniform(-3.14, 3.14, 64).astype(np.float32), kernel.random.uniform(0.01, 9, 64).astype("f4")
    x, y = m.astype(float), p.astype(float)

    def single_near(values: Values, ulps: Any, absolute: float = 0) -> Expected:
        rounded = values.astype(np.float32)  # the absolute bounds count from the exact value
        return near(rounded, ulps, absolute + abs(values - rounded))

    expected = {
        "exp": single_near(np.exp(x), 2 + np.floor(abs(1.173 * x))),
        "__exp10f(m)": single_near(10**x, 2 + np.floor(abs(2.97 * x))),
        "__powf(p, m)": single_near(y**x, 3 + np.ceil(4 * abs(x) * np.maximum(abs(np.log2(y)), 1))),
        "log": single_near(np.log(y), 3, 2**-21.41),
        "__log2f(p)": single_near(np.log2(y), 2, 2**-22),
        "__log10f(p)": single_near(np.log10(y), 3, 2**-24),
        "__tanhf(m)": near(np.tanh(x), absolute=abs(np.tanh(x)) * 2**-11),
        "sin": near(np.sin(x), absolute=2**-21.41),
        "cos": near(np.cos(x), absolute=2**-21.19),
        "__tanf(m / 4)": near(np.tan(x / 4), absolute=2**-19),
        "quotient": single_near(x / y, 2),
        "__fdiv_rn(m, p)": m / p,
        "exp(double(m))": near(np.exp(m.astype(np.longdouble)).astype(float), 1),
        "CUDART_PI_F": np.float32(np.pi),
        "M_SQRT2": np.sqrt(2),
    }
    kernel.table(expected, m=m, p=p)
