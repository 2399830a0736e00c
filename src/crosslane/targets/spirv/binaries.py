"""Shader IR to a binary that the validator has accepted."""

from __future__ import annotations

import re
import struct
from collections.abc import Collection

from crosslane.abi.vulkan import Profile
from crosslane.core.ir import Module
from crosslane.core.passes import internal_error
from crosslane.errors import CompileError, Error, Location
from crosslane.spirv import binary
from crosslane.spirv.environments import DEFAULT_ENVIRONMENT
from crosslane.spirv.operands import MalformedError
from crosslane.targets.spirv.emitter import emit
from crosslane.targets.spirv.header import header_of

_NEWEST_VULKAN = "vulkan1.4"


def binary_of(
    module: Module,
    profile: Profile | None = None,
    lines: bool = False,
    checked: bool = True,
    extensions: Collection[str] | None = None,
) -> bytes:
    """For that device, or for any consumer. With `lines` it has OpLine. The module is legalised in place.

    Only what will not go to a driver may do without being `checked` by the validator, which takes longer to load.
    `extensions` are the only ones that it may need, and "KHR" stands for all of Khronos's.
    """
    try:
        code = binary.write(emit(module, profile, lines, extensions))
    except Error:
        raise
    except Exception as failure:
        raise internal_error("emit", failure, module) from failure
    if checked:
        _check(code, module, profile)
    return code


def broken_rule(module: Module) -> str | None:
    """Of SPIR-V, in IR that a user wrote. There a name or a number that cannot be written is their mistake."""
    try:
        code = binary.write(emit(module, None, False, None))
    except MalformedError as error:
        return str(error)
    except KeyError as error:
        return f"SPIR-V has no {error}"
    except struct.error:
        return "a number in it does not fit in an unsigned word"
    except Error:
        raise
    except Exception as bug:
        raise internal_error("emit", bug, module) from bug
    failure = _failure(code, DEFAULT_ENVIRONMENT, has_scalar_layout=True)
    return failure.diagnostics[0].message.partition(": ")[2] if failure else None


def check_own_spirv(module: Module, location: Location) -> None:
    """Of a shader whose source spells some SPIR-V itself, there, and so may break rules that no checker knows."""
    code = binary_of(module.clone({}), checked=False)
    if failure := _failure(code, _NEWEST_VULKAN, has_scalar_layout=True):
        rule = re.sub(r"^word \d+: (%\d+ = )?", "", failure.diagnostics[0].message)
        raise CompileError.at(location, f"the SPIR-V that this shader spells itself makes it invalid: {rule}")


def _check(code: bytes, module: Module, profile: Profile | None) -> None:
    has_scalar_layout = profile is None or profile.has("scalarBlockLayout")
    environment = profile.environment if profile else DEFAULT_ENVIRONMENT
    if not (failure := _failure(code, environment, has_scalar_layout)):
        return
    if bug := failure if has_scalar_layout else _failure(code, environment, True):
        raise internal_error("emit", bug, module) from bug
    rule = failure.diagnostics[0].message.rpartition(": ")[2]
    message = f"a block's layout needs scalarBlockLayout, which this Vulkan device lacks ({rule})"
    raise CompileError.at(header_of(module).location, message)


def _failure(code: bytes, environment: str, has_scalar_layout: bool) -> CompileError | None:
    from crosslane.spirv.validation import validate

    try:
        validate(binary.parse(code), environment, scalar_block_layout=has_scalar_layout)
    except CompileError as failure:
        return failure
    return None
