"""The variables that an entry point lists, and in Vulkan their locations and bindings."""

from .entry_points import MESH, TESSELLATION
from .program import Decorations, EntryPoint, Node, Program
from .rules import words
from .sections import VARIABLES
from .types import ARRAYS
from .variables import is_built_in

_INTERPOLATIONS = words("Flat NoPerspective Centroid Sample")
_GRAPHICS = TESSELLATION | words("Vertex Geometry Fragment")
_AT_MOST_ONE = ("PushConstant", "IncomingRayPayloadKHR", "HitAttributeKHR", "IncomingCallableDataKHR")
_MOST_LOCATIONS = 4096  # overlaps beyond this are not looked for

_Slot = tuple[int, int]  # a location and a component


def check(program: Program) -> None:
    for entry in program.entry_points:
        _check_list(entry, program)
        _check_workgroup_blocks(entry, program)
        if program.vulkan:
            _check_resources(entry, program)
            if entry.model in _GRAPHICS:
                _check_locations(entry)


def is_arrayed(variable: Node, model: str) -> bool:
    """Whether the variable has an outer array with an element for each vertex or primitive."""
    if "Patch" in variable.decorations:
        return False
    if variable.args[0] == "Input":
        return model in TESSELLATION or model == "Geometry" or "PerVertexKHR" in variable.decorations
    return model == "TessellationControl" or model in MESH


def _check_list(entry: EntryPoint, program: Program) -> None:
    lists_all, listed = program.version >= (1, 4), set(entry.interface)
    for variable in entry.interface:
        if variable.name not in VARIABLES or variable.function is not None:
            raise entry.node.fault(f"{variable} must be a global variable")
        if not lists_all and variable.args[0] not in ("Input", "Output"):
            raise entry.node.fault(f"before SPIR-V 1.4 it lists only inputs and outputs, and {variable} is neither")
    entry.node.require(not lists_all or len(listed) == len(entry.interface), "it lists a variable twice")
    for variable in entry.used:
        if variable not in listed and (lists_all or variable.args[0] in ("Input", "Output")):
            raise entry.node.fault(f"it uses {variable} and must list it")


def _check_workgroup_blocks(entry: EntryPoint, program: Program) -> None:
    shared = [each for each in entry.interface if each.name == "OpVariable" and each.args[0] == "Workgroup"]
    blocks = [each for each in shared if "Block" in each.type.pointee.decorations]
    if blocks and "WorkgroupMemoryExplicitLayoutKHR" in program.capabilities:
        entry.node.require(len(blocks) == len(shared), "either all its Workgroup variables are blocks or none is")
        for block in blocks:
            block.require(
                len(blocks) == 1 or "Aliased" in block.decorations, "several Workgroup blocks must be Aliased"
            )


def _check_resources(entry: EntryPoint, program: Program) -> None:
    for storage in _AT_MOST_ONE:
        count = sum(variable.args[0] == storage for variable in entry.used)
        has_banks = storage == "PushConstant" and "PushConstantBanksNV" in program.capabilities
        entry.node.require(count <= 1 or has_banks, f"it may use only one variable in {storage}")
    for variable in (*entry.used, *entry.interface):
        if variable.args[0] in ("Uniform", "UniformConstant", "StorageBuffer") and not is_built_in(variable):
            for name in ("DescriptorSet", "Binding"):
                variable.require(name in variable.decorations, f"in Vulkan a resource needs a {name}")


def _check_locations(entry: EntryPoint) -> None:
    taken: dict[object, set[_Slot]] = {}
    for variable in dict.fromkeys(entry.interface):
        storage, held, decorations = variable.args[0], variable.type.pointee, variable.decorations
        if storage not in ("Input", "Output"):
            continue
        if (entry.model, storage) in (("Vertex", "Input"), ("Fragment", "Output")):
            variable.require(not decorations.keys() & _INTERPOLATIONS, f"a {entry.model} {storage} is not interpolated")
        elif entry.model == "Fragment" and (held.core.scalar.name == "OpTypeInt" or held.core.width == 64):
            is_flat = decorations.keys() & {"Flat", "PerVertexKHR"}
            variable.require(is_flat, "an integer or double input of a fragment shader must be Flat")
        if "PerPrimitiveEXT" in decorations and entry.model == "Fragment":
            variable.require(storage == "Input", "in a fragment shader only an input can be PerPrimitiveEXT")
        if is_built_in(variable):
            variable.require(not decorations.keys() & {"Location", "Component"}, "a built-in has no location")
            variable.require(
                "BuiltIn" in decorations or "Block" in held.core.decorations, "built-ins must be in a Block"
            )
            continue
        if is_arrayed(variable, entry.model) and held.name in ARRAYS:
            held = held.ids[0]
        space = (storage, "Patch" in decorations, *decorations.get("Index", [0]), *decorations.get("Stream", [0]))
        slots = taken.setdefault(space, set())
        if "Location" in decorations:
            has_own = any("Location" in member for member in held.member_decorations.values())
            variable.require(not has_own, "either a variable has a Location or its members do")
            _occupy(variable, held, decorations, slots)
        else:
            variable.require("Block" in held.decorations, "in Vulkan an input or output needs a Location")
            for index, member in enumerate(held.ids):
                variable.require("Location" in held.member(index), f"member {index} of its block needs a Location")
                _occupy(variable, member, held.member(index), slots)


def _occupy(variable: Node, held: Node, decorations: Decorations, slots: set[_Slot]) -> None:
    (location,), (first,) = decorations["Location"], decorations.get("Component", [0])
    if "Component" in decorations:
        size = held.core.count * (2 if held.core.width == 64 else 1)
        variable.require(held.core.width and first + size <= 4, "its components must fit into one location")
    pending = [held]
    for _ in range(_MOST_LOCATIONS):
        if not pending or len(pending) > _MOST_LOCATIONS:
            return
        inner = pending.pop()
        if inner.name == "OpTypeStruct":
            pending += reversed(inner.ids)
        elif inner.name == "OpTypeMatrix":
            pending += [inner.ids[0]] * inner.args[1]
        elif inner.name == "OpTypeArray":
            pending += [inner.ids[0]] * min(inner.ids[1].value or 1, _MOST_LOCATIONS)
        else:
            size = min(inner.count, 4) * (2 if inner.width == 64 else 1) or 2
            for component in range(first, first + size):
                slot = (location + component // 4, component % 4)
                variable.require(slot not in slots, f"location {slot[0]}, component {slot[1]} is already taken")
                slots.add(slot)
            location += (first + size + 3) // 4
