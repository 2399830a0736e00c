"""Cut one kernel out of a module, and tell it the shape of its launches."""

from __future__ import annotations

from crosslane.abi.executable import LaunchShape
from crosslane.analysis.structure import reachable
from crosslane.core.ir import Module
from crosslane.core.passes import function_pass
from crosslane.core.types import Space
from crosslane.dialects import flow, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.errors import CompileError


def extract_kernel(module: Module, *symbols: str) -> Module:
    """A copy of the kernel, or of several symbols, and of all that they refer to."""
    extract, known = Module.empty(), module.symbols()
    for op in reachable(module, [known[symbol] for symbol in reversed(symbols)]):
        extract.body.insert(op.clone({}))
    return extract


def static_shared(kernel: Module) -> list[memory.Global]:
    return [op for op in kernel.walk(memory.Global) if op.space == Space.SHARED and not op.dynamic]


def checked_shared_bytes(kernel: Module, limit: int) -> int:
    shared = static_shared(kernel)
    if (total := sum(op.size for op in shared)) > limit:
        message = f"the kernel has {total:,} bytes of shared memory, which is past the limit of {limit:,}"
        raise CompileError.at(max(shared, key=lambda op: op.size).location, message)
    return total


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
