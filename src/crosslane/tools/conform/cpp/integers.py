"""Integer operators and intrinsics."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from crosslane.tools.conform.cases import Group
from crosslane.tools.conform.comparing import among
from crosslane.tools.conform.cpp.models import nth_set, signed, words
from crosslane.tools.conform.launching import Launcher

group = Group(__file__)
source = group.source("integers.cu")


def quotient(x: int, y: int) -> int:
    return y and abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def remainder(x: int, y: int) -> int:
    return x - quotient(x, y) * y


@group.case("edge-cases types", source("operators", 128))
def operators(kernel: Launcher) -> None:
    inputs = words(kernel.random)
    inputs["b"][64:] >>= kernel.random.integers(0, 32, 64, np.uint32)
    nonzero = inputs["b"] != 0
    fits = nonzero & ((inputs["a"] != 2**31) | (inputs["b"] != 2**32 - 1))
    expected = {
        "a + b": lambda a, b: a + b,
        "a - b": lambda a, b: a - b,
        "a * b": lambda a, b: a * b,
        "a & ~b | c ^ a": lambda a, b, c: a & ~b | c ^ a,
        "a < b": lambda a, b: a < b,
        "x < y": lambda a, b: signed(a) < signed(b),
        "a / b": among(nonzero, lambda a, b: quotient(a, b)),
        "a % b": among(nonzero, lambda a, b: remainder(a, b)),
        "x / y": among(fits, lambda a, b: quotient(signed(a), signed(b))),
        "x % y": among(fits, lambda a, b: remainder(signed(a), signed(b))),
        "x / 7": lambda a: quotient(signed(a), 7),
        "x % -1000": lambda a: remainder(signed(a), -1000),
        "a / 10": lambda a: a // 10,
        "x / 16": lambda a: quotient(signed(a), 16),
        "short(a) / (signed char)(b | 1)": lambda a, b: quotient(signed(a, 16), signed(b | 1, 8)),
        "char(a) * (unsigned char)b": lambda a, b: signed(a, 8) * (b % 256),
        "short(a) >> 3": lambda a: signed(a, 16) >> 3,
        "a << i": lambda a, i: a << i,
        "a >> i": lambda a, i: a >> i,
        "x >> i": lambda a, i: signed(a) >> i,
        "a << b": lambda a, b: a << min(b, 32),
        "x >> b": lambda a, b: signed(a) >> b,
    }
    kernel.table(expected, np.uint32, **inputs)


@group.case("integer-functions packed-integers", source("narrow", 128))
def narrow(kernel: Launcher) -> None:
    inputs = words(kernel.random)
    expected: dict[str, Any] = {
        "__popc(a)": lambda a: a.bit_count(),
        "__clz(a)": lambda a: 32 - a.bit_length(),
        "__ffs(a)": lambda a: (a & -a).bit_length(),
        "__brev(a)": lambda a: int(f"{a:032b}"[::-1], 2),
        "__fns(a, b % 32, int(c % 9) - 4)": lambda a, b, c: nth_set(a, b % 32, c % 9 - 4),
        "__byte_perm(a, b, c)": lambda a, b, c: sum(
            ((b << 32 | a) >> 8 * (c >> 4 * n & 7) & 255) << 8 * n for n in range(4)
        ),
        "__nv_bswap16(a)": inputs["a"].astype(np.uint16).byteswap(),
        "__nv_bswap32(a)": inputs["a"].byteswap(),
        "__funnelshift_l(a, b, i)": lambda a, b, i: (b << 32 | a) << i % 32 >> 32,
        "__funnelshift_r(a, b, i)": lambda a, b, i: (b << 32 | a) >> i % 32,
        "__funnelshift_lc(a, b, i)": lambda a, b, i: (b << 32 | a) << min(i, 32) >> 32,
        "__funnelshift_rc(a, b, i)": lambda a, b, i: (b << 32 | a) >> min(i, 32),
        "__hadd(x, y)": lambda a, b: signed(a) + signed(b) >> 1,
        "__rhadd(x, y)": lambda a, b: signed(a) + signed(b) + 1 >> 1,
        "__uhadd(a, b)": lambda a, b: a + b >> 1,
        "__urhadd(a, b)": lambda a, b: a + b + 1 >> 1,
        "__sad(a, b, c)": lambda a, b, c: abs(signed(a) - signed(b)) + c,
        "__usad(a, b, c)": lambda a, b, c: abs(a - b) + c,
        "__mul24(a, b)": lambda a, b: signed(a, 24) * signed(b, 24),
        "__umul24(a, b)": lambda a, b: a % 2**24 * (b % 2**24),
        "__mulhi(a, b)": lambda a, b: signed(a) * signed(b) >> 32,
        "__umulhi(a, b)": lambda a, b: a * b >> 32,
        "min(x, y)": lambda a, b: min(signed(a), signed(b)),
        "max(x, b)": lambda a, b: max(a, b),
        "umin(a, b)": lambda a, b: min(a, b),
        "umax(a, b)": lambda a, b: max(a, b),
        "abs(x | 1)": lambda a: abs(signed(a | 1)),
    }
    for kind, prefix in (("i", ""), ("u", "u")):
        a, b = (inputs[name].view(f"{kind}1").reshape(-1, 4).astype(int) for name in "ab")
        halves = inputs["a"].view(f"{kind}2").reshape(-1, 2).astype(int)
        for name, products in {"dp4a": a * b, "dp2a_lo": halves * b[:, :2], "dp2a_hi": halves * b[:, 2:]}.items():
            expected[prefix + name] = products.sum(1) + inputs["c"]
    kernel.table(expected, np.uint32, **inputs)


@group.case("edge-cases integer-functions types", source("wide", 128))
def wide(kernel: Launcher) -> None:
    high, low, other = (array.astype(np.uint64) for array in words(kernel.random).values())
    a, b = high << 32 | low, (low << 32 | other) >> kernel.random.integers(0, 64, 128, np.uint64)
    a[24], b[24], b[25] = 2**63, 2**64 - 1, 0
    fits = (b != 0) & (kernel.index != 24)

    def with_signs(model: Callable[[int, int], Any]) -> Callable[[int, int], Any]:
        return lambda a, b: model(signed(a, 64), signed(b, 64))

    expected = {
        "a + b": a + b,
        "a * b": a * b,
        "a / b": among(b != 0, a // b),
        "a % b": among(b != 0, a % b),
        "x / y": among(fits, with_signs(quotient)),
        "x % y": among(fits, with_signs(remainder)),
        "x / 1000003": with_signs(lambda x, _: quotient(x, 1000003)),
        "a << i": lambda a, i: a << i,
        "a >> i": lambda a, i: a >> i,
        "x >> i": lambda a, i: signed(a, 64) >> i,
        "__popcll(a)": lambda a: a.bit_count(),
        "__clzll(a)": lambda a: 64 - a.bit_length(),
        "__ffsll(a)": lambda a: (a & -a).bit_length(),
        "__brevll(a)": lambda a: int(f"{a:064b}"[::-1], 2),
        "__nv_bswap64(a)": a.byteswap(),
        "__umul64hi(a, b)": lambda a, b: a * b >> 64,
        "__mul64hi(a, b)": with_signs(lambda x, y: x * y >> 64),
        "llmin(x, y)": with_signs(min),
        "max(a, b)": np.maximum(a, b),
        "llabs(x | 1)": with_signs(lambda x, _: abs(x | 1)),
        "u64(product >> i)": lambda a, b, i: signed(a, 64) * signed(b, 64) >> i,
        "u64(product % 1000000007)": with_signs(lambda x, y: remainder(x * y, 1000000007)),
        "double(product)": with_signs(lambda x, y: float(x * y)),
    }
    kernel.table(expected, a=a, b=b)


@group.case("packed-integers", source("pairs", 128), name="pairs")
@group.case("packed-integers", source("quads", 128), name="quads")
def packed(kernel: Launcher) -> None:
    inputs, count = words(kernel.random), 2 if kernel.kernel.name == "pairs" else 4
    size = 4 // count
    ua, ub, sa, sb = (inputs[name].view(f"{kind}{size}").astype(int) for kind in "ui" for name in "ab")
    most = 2 ** (8 * size - 1) - 1
    binary = {
        "add": ua + ub,
        "sub": ua - ub,
        "addss": np.clip(sa + sb, -most - 1, most),
        "subss": np.clip(sa - sb, -most - 1, most),
        "addus": np.minimum(ua + ub, 2 * most + 1),
        "subus": np.maximum(ua - ub, 0),
        "avgs": np.sign(sa + sb) * ((abs(sa + sb) + 1) // 2),
        "avgu": (ua + ub + 1) // 2,
        "haddu": (ua + ub) // 2,
    }
    tests = {"eq": ua == ub, "ne": ua != ub}
    for sign, x, y in (("s", sa, sb), ("u", ua, ub)):
        binary |= {f"min{sign}": np.minimum(x, y), f"max{sign}": np.maximum(x, y), f"absdiff{sign}": abs(x - y)}
        tests |= {name + sign: getattr(operator, name)(x, y) for name in ("lt", "le", "gt", "ge")}
    for name, holds in tests.items():
        binary |= {f"cmp{name}": -1 * holds, f"set{name}": holds}
    unary = {"neg": -sa, "abs": abs(sa), "negss": np.minimum(-sa, most), "absss": np.minimum(abs(sa), most)}
    calls = {f"__v{name}{count}(a, b)": result for name, result in binary.items()}
    calls |= {f"__v{name}{count}(a)": result for name, result in unary.items()}
    expected = {call: result.astype(f"u{size}").view(np.uint32) for call, result in calls.items()}
    expected[f"__vsads{count}(a, b)"] = abs(sa - sb).reshape(-1, count).sum(1)
    expected[f"__vsadu{count}(a, b)"] = abs(ua - ub).reshape(-1, count).sum(1)
    kernel.table(expected, np.uint32, **inputs)


@group.case("fused-min-max", source("fused", 128))
def fused(kernel: Launcher) -> None:
    inputs = words(kernel.random)
    expected: dict[str, Any] = {}
    for suffix, kind in {"s32": "i4", "u32": "u4", "s16x2": "i2", "u16x2": "u2"}.items():
        a, b, c = (inputs[name].view(kind) for name in "abc")
        for which, choose in (("min", np.minimum), ("max", np.maximum)):
            calls = {
                f"{which}3_{suffix}(a, b, c)": choose(choose(a, b), c),
                f"add{which}_{suffix}(a, b, c)": choose(a + b, c),
            }
            if suffix[0] == "s":
                calls |= {call.replace("(", "_relu("): np.maximum(result, 0) for call, result in calls.items()}
                calls[f"{which}_{suffix}_relu(a, b)"] = np.maximum(choose(a, b), 0)
            calls[f"b{which}_{suffix}(a, b, {'&high, ' * ('x' in suffix)}&low)"] = choose(a, b)
            expected |= {f"__vi{call}": result.view(np.uint32) for call, result in calls.items()}
            is_first = (choose(a, b) == a).reshape(128, -1)
            expected[f"chosen_{which}_{suffix}"] = is_first @ [1, 2][: is_first.shape[1]]
    kernel.table(expected, np.uint32, **inputs)
