"""Each operation as C++ against its own `evaluate`, at widths that C++ lacks and operands that it leaves undefined."""

import itertools
import math

import numpy as np
import pytest
from devices.cpp import SANITISED, TUNED, CppDevice

import crosslane as xl
from crosslane.abi.encoding import encode
from crosslane.abi.interface import Parameter, Signature
from crosslane.abi.layout import Pointer
from crosslane.core.ir import Module
from crosslane.core.printer import print_module
from crosslane.core.types import F32, F64, I64, FloatType, Space, bits_of, integer, pointer
from crosslane.dialects import arith, flow, gpu
from crosslane.dialects.builder import Builder

CELL = integer(128)
INTEGERS = [integer(width) for width in (1, 8, 16, 24, 32, 33, 64, 96, 128)]
BINARY = [
    *(arith.Add, arith.Sub, arith.Mul, arith.And, arith.Or, arith.Xor, arith.Shl, arith.LShr, arith.AShr),
    *(arith.SDiv, arith.UDiv, arith.SRem, arith.URem, arith.SMin, arith.SMax, arith.UMin, arith.UMax),
]
UNARY = [arith.PopCount, arith.LeadingZeros, arith.TrailingZeros, arith.BitReverse]


def samples(type):
    if isinstance(type, FloatType):
        numbers = [0.0, -0.0, -0.75, 2.5, -129.5, 2.0**23, 2.0**31, -(2.0**63), 2.0**64, -1e30, math.inf, math.nan]
        return [bits_of(type, number) for number in numbers]
    top = type.mask >> 1
    numbers = [0, 1, 7, type.width - 1, type.width, 65, -1, -3, top, top + 1, 0x9E3779B97F4A7C15F39CC0605CEDC835, 3**70]
    return [number & type.mask for number in numbers]


def operations(b, x, y):
    type = x.type
    compare = arith.FCompare if isinstance(type, FloatType) else arith.ICompare
    yield from (b(compare, x, y, predicate=predicate) for predicate in compare.declared["predicate"].choices)
    if isinstance(type, FloatType):
        yield from (b(arith.Round, x, toward=toward) for toward in ("even", "down", "up", "zero"))
        yield from (b(arith.FloatToInt, x, type=to, signed=signed) for to in INTEGERS for signed in (False, True))
        return
    yield from (b(kind, x, y) for kind in BINARY)
    yield from (b(kind, x) for kind in UNARY)
    yield from (b.resize(x, to, signed=True) for to in INTEGERS if to is not type)
    yield from (b(arith.IntToFloat, x, type=F32, signed=signed) for signed in (False, True))


def add_kernel(module, name, type, in_lanes):
    """Each thread has a row of cells, of which the first two are its operands. Gives an operation for each other."""
    signature = Signature(name, name, (Parameter("rows", Pointer(), 0),), 8)
    function = Builder(module.body).op(flow.Function, symbol=name, signature=encode(signature))
    b = Builder(function.body)
    row = b.offset(function.body.add_argument(pointer(Space.GLOBAL)), (b(gpu.ThreadId, axis=0), 64 * CELL.size))
    if in_lanes:
        b.op(gpu.WarpBarrier, b.constant(integer(32), -1))
    bits = [b.resize(b.load(b.offset(row, constant=n * CELL.size), CELL, 8), integer(type.width)) for n in range(2)]
    results = list(operations(b, *(b.bitcast(value, type) for value in bits)))
    for n, result in enumerate(results, 2):
        wide = b.resize(b.bitcast(result, integer(result.type.width)), CELL)
        for half in range(2):
            word = b.resize(b.binary(arith.LShr, wide, 64 * half), I64)
            b.store(b.offset(row, constant=n * CELL.size + 8 * half), word)
    b.exit(function)
    return [result.op for result in results]


def is_free(op, x, y):
    """Whether it may give any value."""
    return isinstance(op, arith.Division) and (y == 0 or (op.signed and y == op.result.type.mask))


def test_every_operation_gives_what_it_evaluates_to(reference_tool):
    reference_tool("g++")
    module = Module.empty()
    ways = [(type, False) for type in (*INTEGERS, F32, F64)] + [(integer(1), True), (integer(24), True)]
    kernels = {f"k{n}": (type, add_kernel(module, f"k{n}", type, in_lanes)) for n, (type, in_lanes) in enumerate(ways)}
    loaded = xl.compile(print_module(module), language="ir", device=CppDevice(SANITISED))
    for name, (type, ops) in kernels.items():
        pairs = list(itertools.product(samples(type), repeat=2))
        cells = b"".join((x | y << 128).to_bytes(64 * CELL.size, "little") for x, y in pairs)
        rows = np.frombuffer(bytearray(cells), np.uint8).reshape(len(pairs), 64, CELL.size)
        loaded[name][1, len(pairs)](rows)
        for (x, y), row in zip(pairs, rows, strict=True):
            for op, cell in zip(ops, row[2:], strict=False):
                got, expected = int.from_bytes(cell, "little"), op.evaluate(*(x, y)[: len(op.operands)])
                assert got == expected or is_free(op, x, y), f"{op.name} {op.attributes} of {type} {x:#x}, {y:#x}"


ROUNDED = """
__global__ void k(float* out, const float* x) {
    float a = x[threadIdx.x];
    out[threadIdx.x] = __fadd_rn(__fmul_rn(a, a), -1.0f);
}
"""


@pytest.mark.skipif(not np._core._multiarray_umath.__cpu_features__.get("FMA3"), reason="needs x86's FMA")
def test_the_compiler_fuses_nothing_by_itself(reference_tool):
    reference_tool("g++")
    x = 1 + np.random.default_rng(0).random(64, np.float32)
    out = np.zeros_like(x)
    xl.compile(ROUNDED, device=CppDevice(TUNED))["k"][1, 64](out, x)
    np.testing.assert_array_equal(out, x * x - 1)
