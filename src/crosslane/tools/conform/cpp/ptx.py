"""Inline PTX, against the instruction set's definitions."""

import operator

import ml_dtypes
import numpy as np

from crosslane.tools.conform.cases import Group
from crosslane.tools.conform.comparing import Expected, near, only
from crosslane.tools.conform.cpp.models import ballot, mask_of, signed, words
from crosslane.tools.conform.cpp.rounding import fused, operation
from crosslane.tools.conform.launching import Launcher

group = Group(__file__)
source = group.source("ptx.cu")


def _byte(word: int, n: int) -> int:
    return word >> 8 * n & 255


def _extracted(a: int, start: int, length: int, width: int, is_signed: bool) -> int:
    fill = a >> min(start + length - 1, width - 1) & 1 if is_signed and length else 0
    return mask_of(a >> start + n & 1 if n < length and start + n < width else fill for n in range(width))


def _inserted(a: int, b: int, start: int, length: int) -> int:
    return mask_of(a >> n - start & 1 if start <= n < start + length else b >> n & 1 for n in range(32))


def _permuted(a: int, b: int, c: int) -> int:
    chosen = [(_byte(b << 32 | a, c >> 4 * n & 7), c >> 4 * n & 8) for n in range(4)]
    return sum((255 * (byte >> 7) if spreads_sign else byte) << 8 * n for n, (byte, spreads_sign) in enumerate(chosen))


@group.case("ptx-integers ptx-bits ptx-moves", source("integers", 128))
def integers(kernel: Launcher) -> None:
    of_32_bits = {
        "add": lambda a: a - 16,
        "sub": lambda a, b: min(max(signed(a) - signed(b), -(2**31)), 2**31 - 1),
        "mul24": lambda a, b: a % 2**24 * (b % 2**24),
        "mad24": lambda a, b, c: (signed(a, 24) * signed(b, 24) >> 16) + c,
        "addc": lambda a, b, c: (a + b >> 32) + c >> 32,
        "subc": lambda a, b, c: c - (a < b),
        "madc": lambda a, b, c: a * b + c >> 32,
        "div": lambda a: a // 7 % 8,
        "abs": lambda a: -abs(signed(a) >> 1),
        "min": lambda a, b, c: max(signed(min(a, b)), signed(c)),
        "sad": lambda a, b, c: abs(signed(a) - signed(b)) + c,
        "dp4a": lambda a, b, c: c + sum(signed(_byte(a, n), 8) * _byte(b, n) for n in range(4)),
        "dp2a": lambda a, b, c: c + a % 65536 * _byte(b, 2) + (a >> 16) * _byte(b, 3),
        "logic": lambda a, b, c: ~((a & b | 5) ^ c),
        "cnot": lambda a: not a,
        "lop3": lambda a, b, c: a & b | ~a & c,
        "shf_wrap": lambda a, b, c: (b << 32 | a) << c % 32 >> 32,
        "shf_clamp": lambda a, b, c: (b << 32 | a) >> min(c % 40, 32),
        "popc": lambda a, c: a.bit_count() + c.bit_count(),
        "clz": lambda a: (a & -a).bit_length() - 1 if a else 32,
        "bfind": lambda a: max(signed(a), ~signed(a)).bit_length() - 1,
        "bfe": lambda a, b, c: _extracted(a, b % 40, c % 40, 32, False),
        "bfi": lambda a, b, c: _inserted(a, b, b % 40, c % 40),
        "prmt": _permuted,
        "parts": lambda a: a << 16 | a >> 16,
        "cvt": lambda a: min(max(signed(a), 0), 255),
        "setp": lambda a, b, c: 1 if signed(a) < signed(b) else 4 + c,
        "set": lambda a, b: -(signed(a) > signed(b)),
        "slct": lambda a, b, c: a if signed(c) >= 0 else b,
    }
    of_64_bits = {
        "mul": lambda a, b, c: signed(a << 32 | c, 64) * signed(b << 32 | a, 64) >> 64,
        "mad": lambda a, b, c: a * b + (a << 32 | c),
        "shl": lambda a, b, c: (a << 32 | c) << min(b, 64),
        "bfe_signed": lambda a, b, c: _extracted(a << 32 | c, b % 40, c % 40, 64, True),
        "mov": lambda a, b: b << 32 | a,
    }
    expected = {name: Expected(model, dtype=np.uint32) for name, model in of_32_bits.items()}
    kernel.table({**expected, **of_64_bits}, **words(kernel.random))


@group.case("ptx-floats ptx-moves", source("floats"))
def floats(kernel: Launcher) -> None:
    x, y = kernel.random.uniform(-3, 3, 64).astype(np.float32), kernel.random.uniform(0.1, 8, 64).astype(np.float32)
    expected = {
        "add": np.clip(x - 0.25, 0, 1),
        "sub": operation(operator.sub, np.float32, "rd", x, y),
        "mul": operation(operator.mul, np.float32, "rz", x, y),
        "fma": operation(fused, np.float32, "rn", x, y, 2 + 0 * x),
        "flushed": 0.0,
        "div": np.maximum(x.astype(float) / y, 1),
        "sqrt": np.minimum(-np.sqrt(y), x),
        "copysign": np.copysign(y, x),
        "floor": np.floor(x).astype(int),
        "half": x.astype(np.float16) ** 2,
        "relu": np.maximum(x, 0).astype(ml_dtypes.bfloat16).view(np.uint16),
        "rcp": near(1 / y, 2),
        "rsqrt": near(y**-0.5, 4),
        "ex2": near(np.exp2(x), 4),
        "lg2": near(np.log2(y), 4, 2**-21),
        "sin": near(np.sin(x), absolute=2**-20),
        "cos": near(np.cos(x), absolute=2**-20),
        "tanh": near(np.tanh(x), absolute=2**-10),
    }
    kernel.table(expected, x=x, y=y)


@group.case("ptx-threads ptx-registers ptx-memory ptx-moves", source("threads", (16, 4), grid=2))
def threads(kernel: Launcher) -> None:
    i, lane = kernel.index, kernel.index % 32
    data, counters = np.arange(0, 512, 2, dtype=np.uint32), np.zeros(131, np.uint32)
    counters[2] = 77
    registers = {"tid.y": i % 64 // 16, "ntid.x": 16, "ctaid.x": i // 64, "nctaid.x": 2, "laneid": lane}
    registers |= {"lanemask_lt": (1 << lane) - 1, "lanemask_ge": 2**32 - (1 << lane), "dynamic_smem_size": 256}
    expected = {
        **{f'SPECIAL("%%{name}")': values for name, values in registers.items()},
        "up": np.where(i % 16 >= 3, 2 * i - 3, i),
        "index": i // 8 * 8 + 5,
        "butterfly": i ^ 6,
        "vote": ballot(i % 3 == 0),
        "match": 15 << (i & 28),
        "redux": i | 31,
        "count": 32,
        "active": only(i % 2, 0xAAAAAAAA),
        "byte": (4 * (i ^ 63)).astype(np.int8).astype(int),
        "uniform": 77,
        "exchanged": 0,
    }
    kernel.shared_bytes = 256
    kernel.table(expected, data=data, counters=counters)
    kernel.expect("what st.v2 swapped", data, 2 * (np.arange(256) ^ 1))
    kernel.expect("the cell of red or atom", counters, [i.sum(), 20, 77, *(9 * (1 - i % 2))])
