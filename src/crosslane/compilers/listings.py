"""Compiling ahead of time, for people and other tools to read."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from crosslane.abi.executable import Dim3, LaunchShape
from crosslane.abi.interface import Signature
from crosslane.abi.shaders import usual_variant
from crosslane.compilers.lookup import find_kernel
from crosslane.compilers.request import Request
from crosslane.compilers.shaders import Shaders
from crosslane.compilers.translation import Unit, rename_files, translate, unit_of
from crosslane.errors import CompileError, Location
from crosslane.runtime.cpu import CpuDevice
from crosslane.runtime.geometry import check_geometry

if TYPE_CHECKING:
    from crosslane.core.ir import Module
    from crosslane.core.passes import Pass

_USUAL_BLOCK = 256
NO_KERNEL = "the file defines no kernel; a template is one only when it is instantiated, or named with --kernel"


def ir_listing(request: Request, kernels: Sequence[str], optimise: bool) -> str:
    """The whole module, with any template instances among `kernels`."""
    from crosslane.core.printer import print_module
    from crosslane.transforms import pipelines, shader_pipelines

    unit = translate(request)
    if kernels and not unit.interface.entry_points:
        unit = _with_instances(request, unit, kernels)[0]
    module = unit.module()
    if optimise:
        with request.reporting():
            (shader_pipelines.optimise_shaders if unit.interface.entry_points else pipelines.optimise)(module)
    rename_files(module, request.locate)
    return print_module(module)


def llvm_listing(request: Request, kernels: Sequence[str], block: Dim3 | None, machine: str | None) -> str:
    """The cpu code of the named kernels, or of all, as one LLVM module."""
    from crosslane.targets.cpu import emit_llvm

    unit, kernels, block = _as_kernels(request, kernels, block)
    chosen = [find_kernel(request, unit, name) for name in kernels]
    chosen = chosen or [(unit, signature) for signature in unit.interface.kernels]
    if not chosen:
        raise CompileError.at(Location(request.file), NO_KERNEL)
    modules = []
    for home, signature in {signature.symbol: (home, signature) for home, signature in chosen}.values():
        usual = min(signature.max_threads or _USUAL_BLOCK, _USUAL_BLOCK)
        shape = check_geometry(signature, CpuDevice.limits, 1, block or usual).shape
        rename_files(home.module(), request.locate)
        with request.reporting():
            modules.append(emit_llvm(home.module(), signature.symbol, shape, machine or CpuDevice().machine))
    return modules[0] if len(modules) == 1 else _link(modules)


def cpp_listing(request: Request, kernels: Sequence[str], block: Dim3 | None, namespace: str | None) -> str:
    """The named kernels, or all, as one file of C++."""
    from crosslane.targets.cpp import compile_module

    module, symbols, shape = standalone(request, kernels, block)
    with request.reporting():
        return compile_module(module, symbols, shape, namespace or f"{PurePath(request.file).stem.strip('<>')}_kernels")


def gpu_module(request: Request, target: str, kernels: Sequence[str], block: Dim3 | None, machine: str | None) -> bytes:
    """The named kernels, or all, for any loader. `target` is "ptx" or "amdgpu"."""
    from crosslane.targets import amdgpu, ptx

    module, symbols, shape = standalone(request, kernels, block)
    compile_module = ptx.compile_module if target == "ptx" else amdgpu.compile_module
    with request.reporting():
        return compile_module(module, symbols, shape, machine)


def standalone(
    request: Request, kernels: Sequence[str], block: Dim3 | None
) -> tuple[Module, list[str], LaunchShape | None]:
    """One module that holds the named kernels, or all; their symbols; and the shape that they all accept."""
    unit, kernels, block = _as_kernels(request, kernels, block)
    unit, signatures = _with_instances(request, unit, kernels)
    shapes = [check_geometry(signature, CpuDevice.limits, 1, block).shape for signature in signatures if block]
    rename_files(unit.module(), request.locate)
    return unit.module(), list(dict.fromkeys(s.symbol for s in signatures)), shapes[0] if shapes else None


def _with_instances(request: Request, unit: Unit, kernels: Sequence[str]) -> tuple[Unit, list[Signature]]:
    found = {name: find_kernel(request, unit, name) for name in kernels}
    signatures = [signature for _, signature in found.values()] or list(unit.interface.kernels)
    instances = tuple(name for name, (home, _) in found.items() if home is not unit)
    return translate(request, instances) if instances else unit, signatures


def _as_kernels(
    request: Request, kernels: Sequence[str], block: Dim3 | None
) -> tuple[Unit, Sequence[str], Dim3 | None]:
    """A source of kernels as it is, and one of shaders as the kernel that the chosen shader becomes."""
    unit = translate(request)
    if not unit.interface.entry_points:
        return unit, kernels, block
    shaders = Shaders(request, unit)
    names = kernels or shaders.names or [shaders.entry_points[0].name]
    if len(names) > 1 or block:
        problem = "has a block of its own" if block else f"must be chosen with one --kernel, of {', '.join(names)}"
        raise CompileError.at(Location(request.file), f"a shader {problem}")
    entry = shaders.find(names[0])
    signature = shaders.signature(entry)
    with request.reporting():
        return unit_of(shaders.lowered(entry, signature, usual_variant(signature))), (), signature.workgroup


def _link(modules: Sequence[str]) -> str:
    import llvmlite.binding as llvm

    whole, *others = map(llvm.parse_assembly, modules)
    for other in others:
        whole.link_in(other)
    return str(whole)


def transformed_listing(request: Request, passes: Sequence[Pass], timing: bool, dump: bool, locations: bool) -> str:
    """IR text after exactly these passes, verified after each."""
    import crosslane.dialects  # noqa: F401  (declares the operations that the text names)
    from crosslane.core.parser import parse_module
    from crosslane.core.passes import PassManager
    from crosslane.core.printer import print_module

    with request.reporting():
        module = parse_module(request.text, request.file)
        manager = PassManager(timing=timing, dump=dump, verify_each=True)
        manager.run(module, passes, original=lambda: parse_module(request.text))
    return print_module(module, locations)
