"""What a kernel may not exceed on a machine."""

from __future__ import annotations

from dataclasses import dataclass

from crosslane.abi.encoding import decode
from crosslane.abi.layout import POINTER_SIZE
from crosslane.analysis.structure import reachable
from crosslane.core.ir import Module
from crosslane.core.types import Space
from crosslane.dialects import flow, memory
from crosslane.errors import CompileError

MOVED_SHARED = "xl.moved_shared"  # a dynamic array whose size the runtime adds to that of the launch


@dataclass(frozen=True)
class Limits:
    machine: str
    static_shared_bytes: int
    parameter_bytes: int
    private_bytes: int  # for each thread
    shared_alignment: int = 1  # what the back end may raise that of a shared array to


def kernels_of(module: Module) -> list[flow.Function]:
    return [op for op in module.body if isinstance(op, flow.Function) and op.is_kernel]


def globals_of(module: Module, kernel: flow.Function) -> list[memory.Global]:
    return [op for op in reachable(module, [kernel]) if isinstance(op, memory.Global)]


def static_shared_bytes(used: list[memory.Global]) -> int:
    return sum(op.size for op in used if op.space == Space.SHARED and not op.dynamic)


def moved_shared_bytes(module: Module) -> int:
    return sum(op.size for op in module.body if isinstance(op, memory.Global) and op.symbol == MOVED_SHARED)


def parameter_bytes(kernel: flow.Function, hidden: int) -> int:
    size: int = decode(kernel.signature).size
    return (-(-size // POINTER_SIZE) + hidden) * POINTER_SIZE if hidden else size


def padded_bytes(arrays: list[memory.Global] | list[memory.Local], raised: int = 1) -> int:
    """Each takes a multiple of its alignment."""
    total = 0
    for op in arrays:
        total += op.size + -op.size % max(op.alignment, min(raised, 1 << (op.size - 1).bit_length()))
    return total


def check_limits(module: Module, limits: Limits, standalone: bool) -> None:
    def check(size: int, limit: int, what: str, culprits: list[memory.Global] | list[memory.Local]) -> None:
        if size > limit:
            place = max(culprits, key=lambda op: op.size).location if culprits else kernel.location
            message = f"the kernel has {size:,} bytes of {what}, which is past the limit of {limit:,}"
            raise CompileError.at(place if place.file else kernel.location, f"{message} on {limits.machine}")

    for kernel in kernels_of(module):
        used, arrays = globals_of(module, kernel), kernel.walk(memory.Local)
        shared = [op for op in used if op.space == Space.SHARED and not op.dynamic]
        hidden = 0 if standalone else sum(bool(op.variable) for op in used)
        check(padded_bytes(shared, limits.shared_alignment), limits.static_shared_bytes, "static shared memory", shared)
        check(parameter_bytes(kernel, hidden), limits.parameter_bytes, "parameters", [])
        check(padded_bytes(arrays), limits.private_bytes, "local memory", arrays)
