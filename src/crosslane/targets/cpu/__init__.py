"""The CPU target: blocks go to cores, and threads to vector lanes.

The code is vector code by construction, with masks; nothing is left to LLVM's auto-vectoriser. An executable is
made for one block shape and one processor, and is called as `abi.cpu` says.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from crosslane.abi.cpu import MAX_SHARED_BYTES
from crosslane.abi.executable import Executable, LaunchShape
from crosslane.core.ir import Module
from crosslane.core.limits import collect_new_garbage, deep_recursion
from crosslane.core.passes import PassManager, check_lowered, internal_error
from crosslane.dialects.gpu import Probe
from crosslane.targets.cpu.emitter import CpuEmitter
from crosslane.targets.cpu.machines import machine_named
from crosslane.targets.cpu.pipeline import passes_for
from crosslane.toolchain import llvm, zig
from crosslane.transforms.specialise import checked_shared_bytes, extract_kernel
from crosslane.transforms.thread_code import require_thread_code


def compile_kernel(module: Module, symbol: str, shape: LaunchShape, machine: str | None = None) -> Executable:
    """`machine` is one of LLVM's names for a processor; by default the host."""
    target = machine_named(machine)
    with deep_recursion():
        text, described = _lower(module, symbol, shape, machine)
        make_object = partial(llvm.object_code, text, target.processor)
        try:
            code = zig.make_and_link(make_object, system=target.system, meanwhile=collect_new_garbage)
        except RuntimeError as failure:
            raise internal_error("emit", failure, module) from failure
    return replace(described, code=code)


def emit_llvm(module: Module, symbol: str, shape: LaunchShape, machine: str | None = None) -> str:
    return f'target triple = "{machine_named(machine).processor.triple}"\n' + _lower(module, symbol, shape, machine)[0]


def _lower(module: Module, symbol: str, shape: LaunchShape, machine: str | None) -> tuple[str, Executable]:
    """LLVM's text, and all of the executable but its code."""
    unit = machine_named(machine).unit
    with deep_recursion():
        kernel = extract_kernel(module, symbol)
        has_vectors = require_thread_code(kernel, lambda op: isinstance(op, Probe) and bool(shape.instrument))
        shared_bytes = checked_shared_bytes(kernel, MAX_SHARED_BYTES)
        PassManager().run(kernel, passes_for(shape, unit, has_vectors), original=lambda: module)
        check_lowered(kernel, CpuEmitter.accepts, module)
        emitter = CpuEmitter(kernel, machine_named(machine))
        text = emitter.text()
    variables, sites = tuple(emitter.variables), tuple(emitter.sites)
    return text, Executable(
        b"", emitter.entry, variables, shared_bytes, emitter.scratch_bytes, emitter.cooperation, sites=sites
    )
