"""What HLSL allows and Vulkan does not.

Resources may be values, an offset may be constant only once loops are unrolled, and code that all stages share may do a
pixel's work under a condition that proves to be false.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn

from crosslane.core.ir import Module, Operation, Value
from crosslane.dialects import composite, flow, shader, spirv, vector
from crosslane.dialects.shader_types import Array
from crosslane.errors import Location
from crosslane.frontends.hlsl.settings import Settings
from crosslane.frontends.shading.tokens import Token

_BOUND = ("Uniform", "UniformConstant", "StorageBuffer")
_DISCARDING = ("OpKill", "OpDemoteToHelperInvocation")
_DERIVING = ("OpDPd", "OpFwidth", "ImplicitLod", "QueryLod")  # parts of opcodes


def legalise(
    module: Module,
    settings: Settings,
    must_be_dead: Mapping[str, Sequence[tuple[Token, str]]],
    refuse: Callable[[Location, str], NoReturn],
) -> None:
    """Most shaders need nothing, and are left as they are."""
    if not (must_be_dead or any(_needs_work(op, settings) for op in module.walk())):
        return
    from crosslane.analysis.structure import reachable
    from crosslane.core.passes import PassManager
    from crosslane.transforms.branch_on_resources import branch_on_resources
    from crosslane.transforms.expand_picks import expand_picks
    from crosslane.transforms.shader_pipelines import CLEAN_UP_SHADERS, OPTIMISE_SHADER_CODE
    from crosslane.transforms.split_descriptor_arrays import split_descriptor_arrays
    from crosslane.transforms.unroll import unroll_innermost

    splitting = [split_descriptor_arrays] * settings.splits_arrays
    PassManager().run(module, [*OPTIMISE_SHADER_CODE, expand_picks, *splitting, *CLEAN_UP_SHADERS])
    live = reachable(module, [symbol for symbol in module.symbols().values() if symbol.is_root])
    for op in module.body:
        is_argument = settings.keeps_unused and not isinstance(op, flow.Function) and not _is_unbound(op)
        if op not in live and not is_argument:
            op.erase()
    for function in module.walk(flow.Function):
        while any(map(_has_free_offset, function.walk())) and unroll_innermost(function):
            PassManager().run(module, CLEAN_UP_SHADERS * 2)  # once for the indices into a table, once for its items
        branch_on_resources(function)
    for entry in module.walk(shader.EntryPoint):
        if messages := {at.location: message for at, message in must_be_dead.get(entry.entry_name, ())}:
            for stray in module.symbols()[entry.function].walk(spirv.Instruction):
                if _is_lacking(stray.opcode, entry):
                    refuse(stray.location, messages.get(stray.location) or next(iter(messages.values())))
    for op in module.walk():
        if _is_unbound(op):
            refuse(op.location, "this resource has no value: the shader declares none of its type")
        if isinstance(op, spirv.Instruction) and _has_free_offset(op):
            if not _is_constant(op.operands[-2 if "MinLod" in str(op.form) else -1]):
                refuse(op.location, "this needs an offset that is constant, or is so once loops are unrolled")
            op.form = tuple(
                item.replace("Offset", "ConstOffset") if isinstance(item, str) else item for item in op.form
            )


def _needs_work(op: Operation, settings: Settings) -> bool:
    is_split = settings.splits_arrays and isinstance(op, shader.Variable) and isinstance(op.type.pointee, Array)
    return is_split or isinstance(op, shader.Pick) or _has_free_offset(op) or _is_unbound(op)


def _is_lacking(opcode: str, entry: shader.EntryPoint) -> bool:
    """In an entry point that is not a pixel shader."""
    return opcode in _DISCARDING or (not entry.workgroup and any(part in opcode for part in _DERIVING))


def _is_unbound(op: Operation) -> bool:
    is_resource = isinstance(op, shader.Variable) and op.type.storage in _BOUND
    return is_resource and all(name != "Binding" for name, *_ in op.attributes.get("decorations", ()))


def _has_free_offset(op: Operation) -> bool:
    """Only a gather may have one."""
    return isinstance(op, spirv.Instruction) and op.has_offset and "Gather" not in op.opcode


def _is_constant(value: Value) -> bool:
    is_composite = isinstance(value.op, composite.Construct | vector.Splat) and all(
        map(_is_constant, value.op.operands)
    )
    return is_composite or value.constant is not None
