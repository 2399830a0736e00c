"""Split a kernel at its barriers into `gpu.each_thread` regions, around which the code runs once for the block.

The constructs that hold barriers are the skeleton; they stay outside the regions, with uniform conditions. A thread
that jumps ahead of the others notes where it is going and sits out the regions until the block gets there, so a
barrier meets exactly the threads that are active at it.

Invariants, afterwards
- Values outside the regions are the same for the whole block, and so is the memory of a local there.
- The only barriers left are those for the grid, outside the regions.
- A value that lives across a barrier is kept once if uniform, recomputed if cheap, and else saved for each thread.
"""

from __future__ import annotations

from crosslane.core.ir import Module
from crosslane.dialects import flow
from crosslane.transforms.plain_barriers import lower_barrier_counts, pair_barriers, straighten_varying_branches
from crosslane.transforms.split_barriers.crossing import Crossings
from crosslane.transforms.split_barriers.regions import Splitter


def split_barriers(module: Module, threads: int = 1024) -> None:
    """Split each kernel into per-thread regions, for blocks of at most `threads`.

    Kernels must be inlined, without switches, and with one `continue` in each loop.
    """
    for function in module.body:
        if isinstance(function, flow.Function):
            lower_barrier_counts(module, function)
            pair_barriers(module, function)
            straighten_varying_branches(module, function)
            crossings = Crossings(function)
            Splitter(function, crossings).run()
            crossings.resolve(module, threads)
