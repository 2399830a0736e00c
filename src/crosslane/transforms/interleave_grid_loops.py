"""Run the threads of a block in step through a grid-stride loop, by giving each turn a barrier.

Gang by gang, such a loop takes a cache line or two from every page. In step, a block reads what it has of each page at
once. A barrier meets only the threads that are active at it, so adding one changes no result.
"""

from __future__ import annotations

from crosslane.analysis.loops import is_grid_stride, is_spin_loop
from crosslane.core.ir import Region
from crosslane.core.passes import function_pass
from crosslane.dialects import flow, gpu, memory
from crosslane.dialects.builder import Builder


@function_pass
def interleave_grid_loops(function: flow.Function) -> None:
    _interleave(function.body)


def _interleave(region: Region) -> None:
    may_spin = False  # since the last barrier; a thread that spins would never get to the new one
    for op in region:
        may_spin = not isinstance(op, gpu.BlockBarrier) and (may_spin or any(map(is_spin_loop, op.walk(flow.Loop))))
        if may_spin or not isinstance(op, flow.Loop | flow.Scope):
            continue
        if op.walk(gpu.BlockBarrier):  # as the loop over time steps of a cooperative kernel does
            _interleave(op.body)
        elif isinstance(op, flow.Loop) and is_grid_stride(op) and op.walk(memory.PlainAccess):
            Builder.before(op.continues[0]).op(gpu.Barrier)
