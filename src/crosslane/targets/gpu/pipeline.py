"""The passes that take kernels from the top level to what a `GpuEmitter` accepts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from crosslane.abi.encoding import decode
from crosslane.abi.executable import LaunchShape
from crosslane.core.ir import Module, Operation
from crosslane.core.limits import deep_recursion
from crosslane.core.passes import Pass, PassManager, check_lowered
from crosslane.dialects import memory
from crosslane.targets.gpu.atomics import legalise_atomics
from crosslane.targets.gpu.builtins import Builtin, replace_builtins
from crosslane.targets.gpu.estimates import ReciprocalEstimate
from crosslane.targets.gpu.limits import Limits, check_limits
from crosslane.targets.gpu.pairs import pair_halves
from crosslane.transforms.choose_assembly import choose_assembly
from crosslane.transforms.expand_copies import expand_copies
from crosslane.transforms.expand_math import expand_math
from crosslane.transforms.expand_narrow_floats import expand_narrow_floats
from crosslane.transforms.expand_textures import expand_textures
from crosslane.transforms.expand_wide_integers import expand_wide_integers
from crosslane.transforms.gpu_services import LOWER_SERVICES
from crosslane.transforms.inline import inline
from crosslane.transforms.lower_recursion import lower_recursion
from crosslane.transforms.lower_recursion.machine import StackBytes
from crosslane.transforms.lower_switches import lower_switches
from crosslane.transforms.overlay_locals import overlay_locals
from crosslane.transforms.pipelines import AFTER_INLINING
from crosslane.transforms.remove_dead_code import remove_dead_code, remove_dead_symbols
from crosslane.transforms.simplify import simplify
from crosslane.transforms.specialise import extract_kernel, specialise
from crosslane.transforms.split_inductions import split_inductions
from crosslane.transforms.split_vectors import split_vectors
from crosslane.transforms.thread_code import require_thread_code

_STACK = StackBytes(usual=8 << 10, most=32 << 10)  # a card reserves it for each of some 300,000 threads


@dataclass(frozen=True)
class Vendor:
    """What one machine adds to the pipeline, in the order in which it is used."""

    accepts: Callable[[Operation], bool]  # the emitter's
    limits: Limits
    has_instruction: Callable[[str], bool] | None = None  # of inline PTX, if it takes any
    builtins: Mapping[str, Builtin] = field(default_factory=dict)
    before_services: Sequence[Pass] = ()
    services: Sequence[Pass] = tuple(LOWER_SERVICES)
    instructions: Sequence[Pass] = ()  # they choose the machine's own instructions, before math is expanded
    estimate: type[Operation] | None = ReciprocalEstimate  # for the expansions
    is_native: Callable[[Operation], bool] = lambda op: False  # of arithmetic on half and bfloat16
    has_atomic: Callable[[memory.Atomic], bool] = lambda op: True  # else it becomes a compare-exchange loop
    warps: Sequence[Pass] = ()
    legalise: Sequence[Pass] = ()


def passes_for(shape: LaunchShape | None, vendor: Vendor) -> list[Pass]:
    return [
        partial(choose_assembly, has_instruction=vendor.has_instruction),
        partial(replace_builtins, builtins=vendor.builtins),
        partial(lower_recursion, stack=_STACK),
        inline,
        overlay_locals,
        *([partial(specialise, shape=shape)] if shape else []),
        partial(expand_textures, shape=shape),
        lower_switches,
        split_vectors,
        *(run for run in AFTER_INLINING if run is not split_inductions),  # which hides trip counts from LLVM
        *vendor.before_services,
        *vendor.services,
        expand_copies,
        *vendor.instructions,
        partial(expand_math, estimate=vendor.estimate),
        expand_wide_integers,
        partial(legalise_atomics, has_atomic=vendor.has_atomic),
        partial(expand_narrow_floats, is_native=vendor.is_native),
        simplify,
        partial(pair_halves, is_native=vendor.is_native),
        *vendor.warps,
        *vendor.legalise,
        simplify,
        remove_dead_code,
        remove_dead_symbols,
    ]


def lower(
    module: Module, symbols: Sequence[str], shape: LaunchShape | None, vendor: Vendor, standalone: bool = False
) -> Module:
    """The final IR of those kernels. Standalone code keeps every variable of the module."""
    with deep_recursion():
        lowered = extract_kernel(module, *symbols, *(_variables(module) if standalone else ()))
        require_thread_code(lowered, vendor.accepts)
        PassManager().run(lowered, passes_for(shape, vendor), original=lambda: module)
        check_limits(lowered, vendor.limits, standalone)
        check_lowered(lowered, vendor.accepts, module)
    return lowered


def _variables(module: Module) -> list[str]:
    """With the globals that their initial values point to."""
    owned = [op for op in module.body if isinstance(op, memory.Global) and op.variable]
    return [op.symbol for op in owned] + [to.symbol for op in owned for to in decode(op.variable).relocations]
