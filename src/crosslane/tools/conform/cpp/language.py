"""C++ and its library."""

import math

import numpy as np

from crosslane.tools.conform.cases import Group
from crosslane.tools.conform.comparing import near
from crosslane.tools.conform.cpp.models import signed, within
from crosslane.tools.conform.launching import Launcher

group = Group(__file__)
source = group.source("language.cu")


def _destroyed(a: int) -> int:
    marks = ""
    for turn in range(3):
        marks += str(2 + turn)
        if a % 4 != turn and a % 5 == turn:
            break
        if a % 4 != turn and a % 7 == turn:
            return int(marks + "1")
    return int(marks + "91")


def _duffs_device(a: int) -> int:
    count, total = a % 11 + 1, 0
    for step in range(-count, 0):
        total = [2 * total, total + 1, total + 2][step % 3]
    return total


@group.case("classes templates types macros qualifiers", source("features"))
def features(kernel: Launcher) -> None:
    expected = {
        "destructors": _destroyed,
        "duffs_device(a % 11 + 1)": _duffs_device,
        "shapes[a % 3]->area()": lambda a: [a * a, 4 * a * a, a + 1][a % 3],
        "static_cast<Named &>(both).name()": lambda a: -a,
        "function_pointer": lambda a: [-a, 5, a * a][a % 3],
        "member_pointer": lambda a: 2 * a if a % 2 else 4 * a * a,
        "lambda": lambda a: (7 + a) * 2 + a,
        "power<3>(a)": lambda a: a**3,
        "bits.low": lambda a: signed(a, 3),
        "bits.middle": lambda a: (a + 2000) % 2048,
        "bits.high": lambda a: -a << 20,
        "word.whole": lambda a: 0x04030201 & ~(255 << a % 4 * 8),
        "low + high": lambda a: a % 10 + a // 10 / 2,
        '"conform"[a % 8]': lambda a: b"conform\0"[a % 8],
        "unrolled": lambda a: sum(a >> n for n in range(4)) + sum(range(a % 8)),
    }
    kernel.table(expected, a=kernel.random.integers(0, 1000, 64, np.int32))


@group.case("library vectors complex-numbers", source("library", 32))
def library(kernel: Launcher) -> None:
    i, (a, b) = kernel.index, kernel.random.uniform(1, 2, (2, 32))
    p, q = a + 1j * b, b - 3j * a
    expected = {
        "std::min(a, b)": np.minimum(a, b),
        "std::clamp(a, 1.25, 1.5)": np.clip(a, 1.25, 1.5),
        "std::sqrt(float(a))": np.sqrt(a.astype(np.float32)),
        "std::abs(i - 9)": abs(i - 9),
        "std::array<double, 2>{a, b}[i % 2]": np.where(i % 2, b, a),
        "std::get<1>(std::make_tuple(1, a))": a,
        "std::numeric_limits<float>::denorm_min()": 2.0**-149,
        "dim3(i).x + dim3(i).z + make_uchar3(1, 2, i).z": 2 * i + 1,
        **dict.fromkeys(["__real__(p * q)", "cuCreal(cuCmul(u, v))"], near((p * q).real, 8)),
        **dict.fromkeys(["__imag__(p * 1e300 / (q * 1e300))", "cuCimag(cuCdiv(u, v))"], near((p / q).imag, 16)),
        "__real__(endless * p)": math.inf,
        "cuCabs(cuCadd(u, cuConj(v)))": near(abs(p + q.conj()), 8),
    }
    kernel.table(expected, a=a, b=b)


@group.case("recursion reconvergence", source("recursion"))
def recursion(kernel: Launcher) -> None:
    def depth(n: int) -> int:
        return n and depth(n - 1) * 3 % 1009 + n

    a = (kernel.random.integers(0, 10**5, 64) // 10 ** (kernel.index % 4)).astype(np.int32)
    expected = {
        "fibonacci(a % 7)": lambda a: [0, 1, 1, 2, 3, 5, 8][a % 7],
        "divisor(a, 360)": lambda a: math.gcd(a, 360),
        "up(a % 6)": lambda a: [1.0, 0.0, 3.0, 1.0, 7.0, 3.0][a % 6],
        "digits(nullptr, a)": lambda a: 10 * a + len(str(a)) - 1,
        "depth(a % 4 * 40)": lambda a: depth(a % 4 * 40),
        "company(a % 4)": within(kernel.index // 32, a % 4, lambda v, n: sum(sum(v > t) << 6 * t for t in range(v[n]))),
        "__activemask()": 2**32 - 1,
    }
    kernel.table(expected, a=a)


@group.case("recursion", source("overflow", 1))
def overflow(kernel: Launcher) -> None:
    kernel.expect_error("stack", np.array([10**6], np.int32))
