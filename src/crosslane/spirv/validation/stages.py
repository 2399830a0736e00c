"""The instructions and storage classes that only some execution models have."""

from .entry_points import MESH, WORKGROUPS
from .program import EntryPoint, Node, Program
from .rules import opcodes, words
from .synchronization import Scope

_TRACERS = words("RayGenerationKHR ClosestHitKHR MissKHR")
_HITS = words("IntersectionKHR AnyHitKHR ClosestHitKHR")
_INSTRUCTION_TABLE = {
    "Kill TerminateInvocation DemoteToHelperInvocation IsHelperInvocationEXT": words("Fragment"),
    "EmitVertex EndPrimitive EmitStreamVertex EndStreamPrimitive": words("Geometry"),
    "TraceRayKHR": _TRACERS,
    "ExecuteCallableKHR": _TRACERS | {"CallableKHR"},
    "ReportIntersectionKHR": words("IntersectionKHR"),
    "IgnoreIntersectionKHR TerminateRayKHR": words("AnyHitKHR"),
    "EmitMeshTasksEXT": words("TaskEXT"),
    "SetMeshOutputsEXT": words("MeshEXT"),
}
_MODELS_OF = {name: models for names, models in _INSTRUCTION_TABLE.items() for name in opcodes(names)}
_STORAGE = {
    "RayPayloadKHR": _TRACERS,
    "IncomingRayPayloadKHR": words("AnyHitKHR ClosestHitKHR MissKHR"),
    "HitAttributeKHR": _HITS,
    "CallableDataKHR": _TRACERS | {"CallableKHR"},
    "IncomingCallableDataKHR": words("CallableKHR"),
    "TaskPayloadWorkgroupEXT": words("TaskEXT MeshEXT"),
}
_STORAGE_IN_VULKAN = _STORAGE | {
    "Workgroup": WORKGROUPS,
    "ShaderRecordBufferKHR": _TRACERS | _HITS | {"CallableKHR"},
    "Output": MESH | words("Vertex TessellationControl TessellationEvaluation Geometry Fragment TaskNV TaskEXT"),
}


def check(program: Program) -> None:
    storage_models = _STORAGE_IN_VULKAN if program.vulkan else _STORAGE
    limited = {name for name in program.opcodes if name in _MODELS_OF or _takes_derivatives(name)}
    limited |= {"OpControlBarrier", "OpImageRead"}
    for entry in program.entry_points:
        for variable, user in entry.used.items():
            storage = variable.args[0]
            user.require(entry.model in storage_models.get(storage, [entry.model]), f"{entry.model} has no {storage}")
        for function in entry.functions:
            for block in function.blocks:
                for node in block.body:
                    if node.name in limited and not _is_available(node, entry, program):
                        raise node.fault(f"the execution model {entry.model} does not have it")


def _takes_derivatives(name: str) -> bool:
    return name.startswith(("OpDPd", "OpFwidth")) or name.endswith(("ImplicitLod", "QueryLod"))


def _is_available(node: Node, entry: EntryPoint, program: Program) -> bool:
    if node.name in _MODELS_OF:
        return entry.model in _MODELS_OF[node.name]
    if _takes_derivatives(node.name):
        has_groups = any(mode.startswith("DerivativeGroup") for mode in entry.modes)
        return entry.model == "Fragment" or (entry.model in WORKGROUPS and has_groups)
    if node.name == "OpControlBarrier" and entry.model not in WORKGROUPS | {"TessellationControl"}:
        return program.version >= (1, 3) and (not program.vulkan or node.ids[0].value == Scope.SUBGROUP)
    if node.name == "OpImageRead" and node.ids[0].type.args[1] == "SubpassData":
        return entry.model == "Fragment"
    return True
