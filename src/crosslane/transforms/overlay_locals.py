"""Give one place to large locals that are never alive together, such as the stacks of two recursive calls.

A GPU sets aside a kernel's local memory for every thread that it can hold. This runs straight after inlining, while
each call is still a scope that ends the lives of its locals. Small ones stay apart, since they may become registers.
"""

from __future__ import annotations

from collections import defaultdict

from crosslane.core.ir import Module, Region
from crosslane.dialects import flow, memory


def overlay_locals(module: Module, large: int = 4096) -> None:
    for function in module.walk(flow.Function):
        places: dict[int, list[memory.Local]] = defaultdict(list)
        _assign(function.body, 0, places, large)
        for first, *others in places.values():
            if others:
                function.body.insert(first.detach(), before=next(iter(function.body)))
            for other in others:
                first.size, first.alignment = max(first.size, other.size), max(first.alignment, other.alignment)
                other.replace_with(first.result)


def _assign(region: Region, alive: int, places: dict[int, list[memory.Local]], large: int) -> None:
    for op in region:
        if isinstance(op, memory.Local) and op.size >= large:
            places[alive].append(op)
            alive += 1
        for inner in op.regions:
            _assign(inner, alive, places, large)
