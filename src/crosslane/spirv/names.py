"""Friendly names for ids, the same that `spirv-dis` chooses."""

from __future__ import annotations

import re
from collections import Counter

from crosslane.spirv.module import Instruction, Module
from crosslane.spirv.numbers import format_number

_LONGEST_NAME = 1024  # a name is repeated at each use, and those of nested types hold each other
_NOT_IN_NAMES = re.compile(rb"\W")

_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long"}
_FLOATS = {16: "half", 32: "float", 64: "double"}
_ENCODINGS = {"BFloat16KHR": "bfloat16", "Float8E4M3EXT": "fp8e4m3", "Float8E5M2EXT": "fp8e5m2"}
_FIXED = {
    "OpTypeVoid": "void",
    "OpTypeBool": "bool",
    "OpTypeEvent": "Event",
    "OpTypeDeviceEvent": "DeviceEvent",
    "OpTypeReserveId": "ReserveId",
    "OpTypeQueue": "Queue",
    "OpTypePipeStorage": "PipeStorage",
    "OpTypeNamedBarrier": "NamedBarrier",
    "OpConstantTrue": "true",
    "OpConstantFalse": "false",
}
_GLSL_BUILT_INS = re.compile(
    "Position|Point(Size|Coord)|(Clip|Cull)Distance|(Vertex|Instance)(Id|Index)|(Primitive|Invocation)Id|Layer"
    "|ViewportIndex|Tess(LevelOuter|LevelInner|Coord)|PatchVertices|Frag(Coord|Depth)|FrontFacing"
    "|Sample(Id|Position|Mask)|HelperInvocation|NumWorkgroups|Workgroup(Size|Id)|LocalInvocation(Id|Index)"
    "|GlobalInvocationId|BaseInstance"
)
_OPENCL_BUILT_INS = re.compile(
    "WorkDim|Global(Size|Offset|LinearId)|EnqueuedWorkgroupSize|Num(Enqueued)?Subgroups"
    "|Subgroup(Size|MaxSize|Id|LocalInvocationId)"
)
_SUBGROUP_MASKS = re.compile("Subgroup..Mask")


class FriendlyNames:
    """An id has the first name that is suggested for it, or else its number. No two ids have the same name."""

    def __init__(self, module: Module) -> None:
        self._names: dict[int, str] = {}
        self._taken: set[str] = set()
        self._suffixes: Counter[str] = Counter()
        for instruction in module.instructions:
            if result := instruction.result_id:
                self._suggest(result, self._describe(instruction))
            elif instruction.name == "OpName":
                self._suggest(instruction.operands[0], instruction.operands[1] or "_")
            elif instruction.name == "OpDecorate" and instruction.enumerant(1) == "BuiltIn":
                name = _built_in_name(instruction.enumerant(2))
                if name:
                    self._suggest(instruction.operands[0], name)

    def __call__(self, id: int) -> str:
        if id not in self._names:
            self._suggest(id, "")
        return self._names[id]

    def _suggest(self, id: int, suggestion: str) -> None:
        if id in self._names:
            return
        name = stem = str(id)
        if 0 < len(suggestion) <= _LONGEST_NAME:
            name = stem = _NOT_IN_NAMES.sub(b"_", suggestion.encode(errors="surrogateescape")).decode()
        while name in self._taken:
            name = f"{stem}_{self._suffixes[stem]}"
            self._suffixes[stem] += 1
        self._names[id] = name
        self._taken.add(name)

    def _describe(self, instruction: Instruction) -> str:
        operands = instruction.operands
        match instruction.name:
            case "OpTypeInt":
                width, is_signed = operands
                return ("u" if not is_signed else "" if width in _INTEGERS else "i") + _INTEGERS.get(width, str(width))
            case "OpTypeFloat" if len(operands) > 1:
                return _ENCODINGS.get(instruction.enumerant(1), "")
            case "OpTypeFloat":
                return _FLOATS.get(operands[0], f"fp{operands[0]}")
            case "OpTypeVector":
                return f"v{operands[1]}{self._part(operands[0])}"
            case "OpTypeMatrix":
                return f"mat{operands[1]}{self._part(operands[0])}"
            case "OpTypeArray":
                return f"_arr_{self._part(operands[0])}_{self._part(operands[1])}"
            case "OpTypeRuntimeArray":
                return f"_runtimearr_{self._part(operands[0])}"
            case "OpTypeNodePayloadArrayAMDX":
                return f"_payloadarr_{self._part(operands[0])}"
            case "OpTypePointer":
                return f"_ptr_{instruction.enumerant(0)}_{self._part(operands[1])}"
            case "OpTypeUntypedPointerKHR":
                return f"_ptr_{instruction.enumerant(0)}"
            case "OpTypePipe":
                return f"Pipe{instruction.enumerant(0)}"
            case "OpTypeOpaque":
                return f"Opaque_{operands[0]}"
            case "OpTypeStruct":
                return f"_struct_{instruction.result_id}"
            case "OpConstant" if number_type := instruction.kinds[0].number_type:
                return f"{self._part(instruction.type_id)}_{format_number(operands[0], number_type).replace('-', 'n')}"
        return _FIXED.get(instruction.name, "")

    def _part(self, id: int) -> str:
        """Does not name an id that is declared further down."""
        return self._names.get(id, str(id))


def _built_in_name(built_in: str) -> str:
    if _GLSL_BUILT_INS.fullmatch(built_in):
        return "gl_" + built_in.replace("Id", "ID").replace("Workgroup", "WorkGroup")
    if _SUBGROUP_MASKS.fullmatch(built_in):
        return built_in + "KHR"
    return built_in if _OPENCL_BUILT_INS.fullmatch(built_in) else ""
