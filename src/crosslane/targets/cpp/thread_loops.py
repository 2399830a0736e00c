"""Turn each `gpu.each_thread` into loops, for a block whose shape may not be known until its launch.

A region that needs its warps in step becomes a loop over gangs of 32 threads. Any other becomes plain loops.
"""

from __future__ import annotations

import math
from contextlib import ExitStack

from crosslane.abi.executable import WARP_SIZE, Dim3
from crosslane.core.ir import Operation, Value
from crosslane.core.passes import function_pass
from crosslane.core.types import I32
from crosslane.dialects import arith, flow, gpu
from crosslane.dialects.builder import Builder
from crosslane.transforms.control_flow import retarget
from crosslane.transforms.form_gangs import bound_on_x, needs_warps

Place = tuple[list[Value], Value]  # a thread's position and its index


@function_pass
def loop_over_threads(function: flow.Function, block: Dim3 | None = None) -> None:
    b = Builder.at_start(function.body)
    sizes = [b.constant(I32, block[axis]) if block else b(gpu.BlockSize, axis=axis) for axis in range(3)]
    for each in function.walk(gpu.EachThread):
        b = Builder.before(each)
        with ExitStack() as loops:
            turn, (position, index) = (_over_warps if needs_warps(each) else _over_threads)(b, loops, each, sizes)
        for op in each.walk():
            if isinstance(op, gpu.ThreadId | gpu.ThreadIndex):
                op.replace_with(position[op.axis] if isinstance(op, gpu.ThreadId) else index)
        turn.body.take(each.body)
        retarget(each, turn)
        each.erase()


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

        def divided() -> list[Value]:
            row = b(arith.UDiv, index, width)
            return [b(arith.URem, index, width), b(arith.URem, row, height), b(arith.UDiv, row, height)]

        position = b.choose(is_one_row, lambda: [index, zero, zero], divided)
        if math.prod(size.constant or 1 for size in sizes) % WARP_SIZE:
            with b.when(b.compare("uge", index, threads)):
                b.exit(gang)
    return gang, (position, index)
