"""Turn each `gpu.each_thread` into loops, for a block whose shape may not be known until its launch.

A region that needs its warps in step, or is mostly arithmetic, becomes a loop over gangs of 32 threads. Any other
becomes plain loops.
"""

from __future__ import annotations

import math
from contextlib import ExitStack

from crosslane.abi.executable import WARP_SIZE, Dim3
from crosslane.analysis.uniformity import Uniformity
from crosslane.core.ir import Operation, Value
from crosslane.core.passes import function_pass
from crosslane.core.types import I32
from crosslane.dialects import arith, flow, gpu
from crosslane.dialects.builder import Builder
from crosslane.transforms.control_flow import retarget
from crosslane.transforms.form_gangs import bound_on_x, needs_warps

_FRACTION_BITS = 21
_TURNS = 16  # a guess, for each level of loop
_LEAST_ARITHMETIC = 32  # operations
_ARITHMETIC_FOR_EACH_OTHER = 3  # access or branch

Place = tuple[list[Value], Value]  # a thread's position and its index


@function_pass
def loop_over_threads(function: flow.Function, block: Dim3 | None = None) -> None:
    b = Builder.at_start(function.body)
    sizes = [b.constant(I32, block[axis]) if block else b(gpu.BlockSize, axis=axis) for axis in range(3)]
    for each in function.walk(gpu.EachThread):
        b = Builder.before(each)
        with ExitStack() as loops:
            over = _over_warps if needs_warps(each) or _is_mostly_arithmetic(each) else _over_threads
            turn, (position, index) = over(b, loops, each, sizes)
        for op in each.walk():
            if isinstance(op, gpu.ThreadId | gpu.ThreadIndex):
                op.replace_with(position[op.axis] if isinstance(op, gpu.ThreadId) else index)
        turn.body.take(each.body)
        retarget(each, turn)
        each.erase()


def _is_mostly_arithmetic(each: gpu.EachThread) -> bool:
    """A C++ compiler vectorises loops over lanes, but not a loop over threads with loops or calls in it."""
    varying = Uniformity(each).varying
    often: dict[Operation | None, int] = {each.owner: 1}
    arithmetic = others = 0
    for op in each.walk():
        weight = often[op.owner]
        if op.regions:
            often[op] = weight * (_TURNS if isinstance(op, flow.Loop) else 1)
        if varying.isdisjoint(op.operands):
            continue
        if isinstance(op, arith.FloatComputation):
            arithmetic += weight
        elif not (op.pure or op.terminator):
            others += weight
    return arithmetic >= max(_ARITHMETIC_FOR_EACH_OTHER * others, _LEAST_ARITHMETIC)


def _over_threads(b: Builder, loops: ExitStack, each: gpu.EachThread, sizes: list[Value]) -> tuple[Operation, Place]:
    def count(end: Value) -> Value:
        return b.constant(I32, 0) if end.constant == 1 else loops.enter_context(b.counting(end))

    width, height, depth = sizes
    columns = b(arith.UMin, bound, width) if (bound := bound_on_x(each)) else width
    z = count(depth)
    y = count(height)
    first = b(arith.Mul, b(arith.Add, b(arith.Mul, z, height), y), width)
    x = count(columns)
    index = b(arith.Add, first, x)
    return b.op(flow.Scope), ([x, y, z], index)


def _over_warps(b: Builder, loops: ExitStack, each: gpu.EachThread, sizes: list[Value]) -> tuple[Operation, Place]:
    width, height, depth = sizes
    threads = b(arith.Mul, b(arith.Mul, width, height), depth)
    is_one_row, zero = b.compare("eq", threads, width), b.constant(I32, 0)
    end = b.select(is_one_row, b(arith.UMin, bound, threads), threads) if (bound := bound_on_x(each)) else threads
    first = loops.enter_context(b.counting(end, WARP_SIZE))
    gang = b.op(gpu.Gang, lanes=WARP_SIZE)
    with b.inside(gang.body):
        index = b(arith.Add, first, b.lane_constant(I32, range(WARP_SIZE)), nsw=True)
        row, x = (zero, index) if height.constant == depth.constant == 1 else _divide(b, index, width)
        z, y = (zero, row) if depth.constant == 1 else _divide(b, row, height)
        if math.prod(size.constant or 1 for size in sizes) % WARP_SIZE:
            with b.when(b.compare("uge", index, threads)):
                b.exit(gang)
    return gang, ([x, y, z], index)


def _divide(b: Builder, index: Value, size: Value) -> tuple[Value, Value]:
    """The quotient and the remainder. No processor divides vectors, and a product is exact for numbers so small."""
    if size.constant:
        return b(arith.UDiv, index, size), b(arith.URem, index, size)
    reciprocal = b(arith.UDiv, b.binary(arith.Add, size, (1 << _FRACTION_BITS) - 1), size)
    quotient = b.binary(arith.LShr, b(arith.Mul, index, reciprocal), _FRACTION_BITS)
    return quotient, b(arith.Sub, index, b(arith.Mul, quotient, size))
