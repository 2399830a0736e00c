"""The NVIDIA target: PTX text, which the driver compiles for its card.

The code needs no libdevice, and asks for the oldest PTX version that has what it uses.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from crosslane.abi.cpu import MAX_SHARED_BYTES
from crosslane.abi.executable import Executable, LaunchShape
from crosslane.core.ir import Module
from crosslane.core.passes import internal_error
from crosslane.targets import gpu
from crosslane.targets.ptx import instruction_set
from crosslane.targets.ptx.atomics import has_atomic
from crosslane.targets.ptx.builtins import builtins_for
from crosslane.targets.ptx.emitter import PtxEmitter
from crosslane.targets.ptx.functions import use_function_unit
from crosslane.targets.ptx.large_shared import move_large_shared
from crosslane.targets.ptx.machines import Machine, machine_named
from crosslane.targets.ptx.numbers import is_native
from crosslane.targets.ptx.rounding import use_rounding_modes
from crosslane.toolchain import llvm
from crosslane.transforms import gpu_services, gpu_warps


def compile_kernel(module: Module, symbol: str, shape: LaunchShape, machine: str | None = None) -> Executable:
    """`machine` is named as `abi.nvidia` says; by default the oldest, whose code runs on all."""
    emitter = PtxEmitter(lower(module, symbol, shape, machine), shape, machine_named(machine))
    return emitter.executable(_generate(emitter, module))


def compile_module(
    module: Module, symbols: Sequence[str], shape: LaunchShape | None, machine: str | None = None
) -> bytes:
    """Those kernels and all variables, for any loader."""
    target = machine_named(machine)
    lowered = gpu.lower(module, symbols, shape, _vendor(target, shape, standalone=True), standalone=True)
    return _generate(PtxEmitter(lowered, shape, target, standalone=True), module)


def lower(module: Module, symbol: str, shape: LaunchShape | None, machine: str | None = None) -> Module:
    """The IR that `compile_kernel` emits from."""
    return gpu.lower(module, [symbol], shape, _vendor(machine_named(machine), shape, standalone=False))


def _vendor(machine: Machine, shape: LaunchShape | None, standalone: bool) -> gpu.Vendor:
    room = machine.limits.static_shared_bytes
    return gpu.Vendor(
        PtxEmitter.accepts,
        machine.limits,
        has_instruction=partial(instruction_set.is_in, machine.capability),
        builtins=builtins_for(machine.capability),
        before_services=gpu_warps.before_services(shape),
        services=[gpu_services.lower_grid_barriers] if standalone else gpu_services.LOWER_SERVICES,
        instructions=[partial(use_function_unit, version=machine.newest_version), use_rounding_modes],
        is_native=partial(is_native, capability=machine.capability),
        has_atomic=partial(has_atomic, capability=machine.capability),
        warps=gpu_warps.for_nvidia(shape, machine.capability),
        legalise=[] if standalone else [partial(move_large_shared, room=room, most=MAX_SHARED_BYTES)],
    )


def _generate(emitter: PtxEmitter, source: Module) -> bytes:
    text = emitter.text()
    try:
        return llvm.assembly(text, emitter.machine.processor(emitter.version)).encode()
    except RuntimeError as failure:
        raise internal_error("emit", failure, source) from failure
