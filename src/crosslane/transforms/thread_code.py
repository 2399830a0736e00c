"""What a target takes: code for one thread, on numbers and pointers.

Front ends give nothing else. IR text may, since the IR also holds shaders, models and what a target's own passes make.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from crosslane.core.ir import Module, Operation
from crosslane.core.types import F8E4M3, F8E5M2, Type
from crosslane.dialects import gpu
from crosslane.errors import CompileError

_DIALECTS = ("arith", "flow", "gpu", "math", "memory", "ptx", "texture", "vector")
_MADE_BY_TARGETS = (gpu.EachThread, gpu.Gang, gpu.LaneConstant, gpu.LaneId, gpu.Probe, gpu.WarpProbe)


def require_thread_code(kernel: Module, also_takes: Callable[[Operation], bool] = lambda op: False) -> bool:
    """Gives whether it has vectors of its own."""
    ops = kernel.walk()[1:]
    types = {value.type for op in ops for value in (op.defined if op.regions else op.results)}
    others = {kind for kind in set(map(type, ops)) if not _is_for_threads(kind)}
    if others and (op := next((op for op in ops if type(op) in others and not also_takes(op)), None)):
        raise CompileError.at(op.location, f"'{op.name}' cannot stand in a kernel that is given to this target")
    if not all(map(_is_held_by_threads, types)):
        op, value = next((op, value) for op in ops for value in op.defined if not _is_held_by_threads(value.type))
        raise CompileError.at(op.location, f"'{op.name}' has a value of type {value.type}, which no kernel can hold")
    return any(type.lanes > 1 for type in types)


@cache
def _is_for_threads(kind: type[Operation]) -> bool:
    return kind.name.partition(".")[0] in _DIALECTS and kind not in _MADE_BY_TARGETS


def _is_held_by_threads(type: Type) -> bool:
    return type.width > 0 and type.element not in (F8E4M3, F8E5M2)
