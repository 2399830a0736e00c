"""The SPIR-V target: shaders of every stage, and kernels for Vulkan.

Code for a device has passed the validator, and uses only what the device's `Profile` has.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from crosslane.abi.vulkan import Profile, Quirk
from crosslane.core.ir import Module
from crosslane.core.passes import PassManager
from crosslane.dialects import shader
from crosslane.targets.spirv.binaries import binary_of, check_own_spirv
from crosslane.targets.spirv.fit_to_device import fit_to_device, lower_version
from crosslane.targets.spirv.limits import shared_bytes
from crosslane.targets.spirv.nesting import limit_nesting
from crosslane.transforms.flatten_scopes import flatten_scopes

if TYPE_CHECKING:
    from crosslane.abi.executable import Executable

__all__ = ["binary_of", "check_own_spirv", "compile_shader", "lower_version", "optimise"]


def optimise(module: Module) -> None:
    """What is worth doing to shaders that a driver will compile further."""
    from crosslane.transforms.shader_pipelines import optimise_shaders

    optimise_shaders(module)


def compile_shader(module: Module, machine: str | None = None) -> Executable:
    """The module has one entry point, and its constants are settled. `machine` is a `Profile` as text."""
    from crosslane.abi.executable import Executable

    module = module.clone({})
    optimise(module)
    (entry,) = (op for op in module.body if isinstance(op, shader.EntryPoint))
    fit_to_device(module, profile := Profile.parse(machine) if machine else Profile((1, 4)))
    entry.require_subgroups_of(profile.subgroup_size)
    PassManager().run(module, [flatten_scopes, *[limit_nesting] * profile.suffers(Quirk.SHALLOW)])
    code = binary_of(module, profile)
    subgroup_size = profile.subgroup_size if entry.subgroup_sizes else 0
    return Executable(code, entry.entry_name, (), shared_bytes(module), subgroup_size=subgroup_size)
