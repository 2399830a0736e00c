"""Cut one kernel out of a module, and tell it the shape of its launches."""

from __future__ import annotations

from crosslane.abi.executable import LaunchShape
from crosslane.analysis.structure import reachable
from crosslane.core.ir import Module
from crosslane.core.passes import function_pass
from crosslane.core.types import Space
from crosslane.dialects import flow, gpu, memory
from crosslane.dialects.builder import Builder


def extract_kernel(module: Module, *symbols: str) -> Module:
    """A copy of the kernel, or of several symbols, and of all that they refer to."""
    extract, known = Module.empty(), module.symbols()
    for op in reachable(module, [known[symbol] for symbol in reversed(symbols)]):
        extract.body.insert(op.clone({}))
    return extract


def static_shared(kernel: Module) -> list[memory.Global]:
    return [op for op in kernel.walk(memory.Global) if op.space == Space.SHARED and not op.dynamic]


@function_pass
def specialise(function: flow.Function, shape: LaunchShape) -> None:
    for op in function.walk():
        if isinstance(op, gpu.BlockSize):
            op.replace_with(Builder.before(op).constant(op.result.type, shape.block[op.axis]))
        elif isinstance(op, gpu.ThreadId):
            op.limit = shape.block[op.axis]
        elif isinstance(op, gpu.ThreadIndex):
            op.limit = shape.threads
        elif isinstance(op, gpu.BlockId):
            op.limit = shape.max_grid[op.axis]
        elif isinstance(op, gpu.GridSize):
            op.limit = shape.max_grid[op.axis] + 1
