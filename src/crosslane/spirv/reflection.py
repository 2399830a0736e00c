"""What a module needs from the program that runs it, as data for JSON. docs/spirv.md gives the form, which is frozen.

The module need not be valid. What is needed and is missing or of the wrong kind is an error at its word offset.
"""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

from crosslane.errors import CompileError
from crosslane.spirv.disassembler import Printer
from crosslane.spirv.module import Instruction, Module, error_at
from crosslane.spirv.numbers import number_value

Json = dict[str, Any]

_DEEPEST_TYPE = 100
_MOST_TEXT = 50_000_000  # roughly, in bytes; a type is written out at each use, so nesting can multiply it
_VARIABLES = ("OpVariable", "OpUntypedVariableKHR")
_ARRAYS = ("OpTypeArray", "OpTypeRuntimeArray")
_DECORATIONS = ("OpDecorate", "OpDecorateId", "OpDecorateString")
_MEMBER_DECORATIONS = ("OpMemberDecorate", "OpMemberDecorateString")
_INTERFACE_NUMBERS = {"Location": "location", "Component": "component", "Index": "index", "BuiltIn": "built_in"}
_OPAQUE_KINDS = {
    "OpTypeSampler": "sampler",
    "OpTypeSampledImage": "combined_image_sampler",
    "OpTypeAccelerationStructureKHR": "acceleration_structure",
    "OpTypeTensorARM": "tensor",
}


def reflect(module: Module) -> Json:
    return _Reflector(module).describe()


class _Reflector:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._definitions = module.definitions()
        self._by_name: defaultdict[str, list[Instruction]] = defaultdict(list)
        self._text_left = _MOST_TEXT
        # By id, or by id and member:
        self._names: dict[tuple[int, ...], str] = {}
        self._decorations: defaultdict[tuple[int, ...], Json] = defaultdict(dict)
        self._modes: defaultdict[int, dict[str, Instruction]] = defaultdict(dict)
        for instruction in module.instructions:
            self._by_name[instruction.name].append(instruction)
            self._note(instruction)
        sized = (key[0] for key, each in self._decorations.items() if each.get("BuiltIn") == "WorkgroupSize")
        constants = (self._definitions[id] for id in sized if id in self._definitions)
        self._workgroup_size = next((each for each in constants if each.name.endswith("ConstantComposite")), None)

    def _note(self, instruction: Instruction) -> None:
        name, operands = instruction.name, instruction.operands
        if name in ("OpName", "OpMemberName"):
            self._names[operands[:-1]] = operands[-1]
        elif name in _DECORATIONS or name in _MEMBER_DECORATIONS:
            at = 1 if name in _DECORATIONS else 2
            decoration, value = instruction.enumerant(at), operands[at + 1] if len(operands) > at + 1 else True
            self._decorations[operands[:at]][decoration] = (
                instruction.enumerant(at + 1) if decoration == "BuiltIn" else value
            )
        elif name in ("OpGroupDecorate", "OpGroupMemberDecorate"):
            step = 1 if name == "OpGroupDecorate" else 2
            for at in range(1, len(operands), step):
                self._decorations[operands[at : at + step]].update(self._decorations[operands[:1]])
        elif name in ("OpExecutionMode", "OpExecutionModeId"):
            self._modes[operands[0]][instruction.enumerant(1)] = instruction

    def describe(self) -> Json:
        variables = defaultdict(list)
        for instruction in self._module.instructions:
            if instruction.name in _VARIABLES:
                variables[instruction.enumerant(0)].append(instruction)
        resources = variables["UniformConstant"] + variables["Uniform"] + variables["StorageBuffer"]
        descriptors = [self._descriptor(each) for each in resources if "Binding" in self._decorations[each.result_id,]]
        constants = [
            self._specialization_constant(each)
            for name in ("OpSpecConstant", "OpSpecConstantTrue", "OpSpecConstantFalse")
            for each in self._by_name[name]
            if "SpecId" in self._decorations[each.result_id,]
        ]
        return {
            "version": "{}.{}".format(*self._module.version),
            "capabilities": [each.enumerant(0) for each in self._by_name["OpCapability"]],
            "extensions": [each.operands[0] for each in self._by_name["OpExtension"]],
            "entry_points": [self._entry_point(each) for each in self._by_name["OpEntryPoint"]],
            "descriptors": sorted(descriptors, key=lambda each: (each["set"], each["binding"])),
            "push_constants": [self._variable(each) for each in variables["PushConstant"]],
            "specialization_constants": sorted(constants, key=lambda each: each["id"]),
        }

    def _entry_point(self, entry: Instruction) -> Json:
        _, function, name, *ids = entry.operands
        interface = [self._definition(id, entry, "a variable", _VARIABLES) for id in ids]
        size, spec_ids = self._size_of_workgroup(entry, self._modes[function])
        return {
            "name": name,
            "stage": entry.enumerant(0),
            "workgroup_size": size,
            "workgroup_size_ids": spec_ids,
            "inputs": [self._interface_variable(each) for each in interface if each.enumerant(0) == "Input"],
            "outputs": [self._interface_variable(each) for each in interface if each.enumerant(0) == "Output"],
        }

    def _size_of_workgroup(self, entry: Instruction, modes: dict[str, Instruction]) -> tuple[Any, Any]:
        """Also the specialization constant that sets each dimension."""
        if self._workgroup_size and entry.enumerant(0).startswith(("GLCompute", "Kernel", "Task", "Mesh")):
            user, ids = self._workgroup_size, self._workgroup_size.ids  # it overrides the modes
        elif "LocalSizeId" in modes:
            user, ids = modes["LocalSizeId"], modes["LocalSizeId"].ids[1:]
        elif "LocalSize" in modes:
            return list(modes["LocalSize"].operands[2:]), [None] * 3
        else:
            return None, None
        return [self._count(id, user) for id in ids], [self._decorations[id,].get("SpecId") for id in ids]

    def _variable(self, variable: Instruction) -> Json:
        held = self._held_type(variable)
        return {"name": self._name((variable.result_id,)), "type": held and self._type(held)}

    def _interface_variable(self, variable: Instruction) -> Json:
        return self._variable(variable) | self._interface_numbers((variable.result_id,))

    def _interface_numbers(self, target: tuple[int, ...]) -> Json:
        decorations = self._decorations[target]
        return {key: decorations[name] for name, key in _INTERFACE_NUMBERS.items() if name in decorations}

    def _descriptor(self, variable: Instruction) -> Json:
        described, decorations = self._variable(variable), self._decorations[variable.result_id,]
        element, count = self._held_type(variable), 1
        while element and element.name in _ARRAYS:
            length = described["type"]["length"]
            count = count and length and count * length
            element, described["type"] = self._definitions[element.operands[0]], described["type"]["element"]
        members = len(element.operands) if element and element.name == "OpTypeStruct" else 0

        def has(decoration: str) -> bool:
            of_members = [decoration in self._decorations[element.result_id, n] for n in range(members) if element]
            return decoration in decorations or (bool(of_members) and all(of_members))

        kind = self._descriptor_kind(variable, element)
        result = {
            "name": described["name"],
            "set": decorations.get("DescriptorSet", 0),
            "binding": decorations["Binding"],
            "kind": kind,
            "count": count,
            "readable": not has("NonReadable"),
            "writable": kind.startswith(("storage_", "tensor")) and not has("NonWritable"),
        }
        if "InputAttachmentIndex" in decorations:
            result["input_attachment_index"] = decorations["InputAttachmentIndex"]
        return result | {"type": described["type"]}

    def _descriptor_kind(self, variable: Instruction, element: Instruction | None) -> str:
        """As VkDescriptorType names it."""
        if variable.enumerant(0) != "UniformConstant":
            is_old_storage = element and "BufferBlock" in self._decorations[element.result_id,]
            return "storage_buffer" if is_old_storage or variable.enumerant(0) == "StorageBuffer" else "uniform_buffer"
        if element is None:
            return "unknown"
        image = self._definitions[element.operands[0]] if element.name == "OpTypeSampledImage" else element
        if image.name == "OpTypeImage":
            dimension, is_storage = image.enumerant(1), image.operands[5] == 2
            if dimension == "Buffer":
                return "storage_texel_buffer" if is_storage else "uniform_texel_buffer"
            if dimension == "SubpassData":
                return "input_attachment"
            if image is element:
                return "storage_image" if is_storage else "sampled_image"
        return _OPAQUE_KINDS.get(element.name, "unknown")

    def _specialization_constant(self, constant: Instruction) -> Json:
        default: Any = constant.name == "OpSpecConstantTrue"
        if constant.kinds and (number_type := constant.kinds[0].number_type):
            default = number_value(constant.operands[0], number_type)
            if isinstance(default, float) and not math.isfinite(default):
                default = str(default)  # JSON has no such numbers
        return {
            "name": self._name((constant.result_id,)),
            "id": self._decorations[constant.result_id,]["SpecId"],
            "default": default,
            "type": self._type(self._definition(constant.type_id, constant, "a type")),
        }

    def _held_type(self, variable: Instruction) -> Instruction | None:
        if variable.name == "OpUntypedVariableKHR":
            return self._definition(variable.ids[0], variable, "a type") if variable.ids else None
        pointer = self._definition(variable.type_id, variable, "a pointer type", ("OpTypePointer",))
        return self._definition(pointer.operands[1], pointer, "a type")

    def _type(self, declared: Instruction, depth: int = 0, member: Json | None = None) -> Json:
        """`member` has the decorations of the member that holds the type: they give the layout of its matrices."""
        self._text_left -= 100 * (depth + 1)
        if not declared.name.startswith("OpType"):
            raise self._error(declared, "it is used as a type")
        if depth > _DEEPEST_TYPE or self._text_left < 0:
            raise self._error(declared, "the type holds itself, or is too deep or too large to write out")
        operands, member = declared.operands, member or {}

        def part(index: int = 0) -> Json:
            return self._type(self._definition(operands[index], declared, "a type"), depth + 1, member)

        match declared.name:
            case "OpTypeBool":
                return {"kind": "bool"}
            case "OpTypeInt":
                return {"kind": "int" if operands[1] else "uint", "bits": operands[0], "size": operands[0] // 8}
            case "OpTypeFloat":
                encoding = {"encoding": declared.enumerant(1)} if len(operands) > 1 else {}
                return {"kind": "float", "bits": operands[0], "size": operands[0] // 8} | encoding
            case "OpTypeVector":
                element = part()
                size = _product(operands[1], element.get("size"))
                return {"kind": "vector", "length": operands[1], "size": size, "element": element}
            case "OpTypeMatrix":
                self._definition(operands[0], declared, "a vector type", ("OpTypeVector",))
                column, stride, is_row_major = part(), member.get("MatrixStride"), "RowMajor" in member
                rows, columns = column["length"], operands[1]
                size = _product(rows if is_row_major else columns, stride)
                layout = {"row_major": is_row_major, "stride": stride, "size": size}
                return {"kind": "matrix", "columns": columns, "rows": rows, **layout, "element": column["element"]}
            case "OpTypeArray" | "OpTypeRuntimeArray":
                length = self._count(operands[1], declared) if len(operands) > 1 else 0
                stride = self._decorations[declared.result_id,].get("ArrayStride")
                spec_id = self._decorations[operands[1:]].get("SpecId")
                lengths = {"length": length} | ({} if spec_id is None else {"length_id": spec_id})
                return {
                    "kind": "array",
                    **lengths,
                    "stride": stride,
                    "size": _product(length, stride),
                    "element": part(),
                }
            case "OpTypeStruct":
                return self._struct(declared, depth)
            case "OpTypePointer" | "OpTypeUntypedPointerKHR":  # not followed: a block may point at its own type
                size = 8 if declared.enumerant(0) == "PhysicalStorageBuffer" else None
                return {"kind": "pointer", "storage_class": declared.enumerant(0), "size": size}
            case "OpTypeImage":
                flags = {"depth": operands[2] == 1, "arrayed": bool(operands[3]), "multisampled": bool(operands[4])}
                shape = {"dimension": declared.enumerant(1), **flags, "format": declared.enumerant(6)}
                return {"kind": "image", **shape, "element": part()}
            case "OpTypeSampledImage":
                return part()
        return {"kind": "opaque", "opcode": declared.name}

    def _struct(self, declared: Instruction, depth: int) -> Json:
        members: list[Json] = []
        for index, type_id in enumerate(declared.operands):
            target = declared.result_id, index
            decorations = self._decorations[target]
            described = self._type(self._definition(type_id, declared, "a type"), depth + 1, decorations)
            place = {"name": self._name(target), "offset": decorations.get("Offset")}
            members.append(place | self._interface_numbers(target) | {"type": described})
        extents = [(each["offset"], each["type"].get("size")) for each in members]
        size = None if any(None in each for each in extents) else max(map(sum, extents), default=0)
        return {"kind": "struct", "name": self._name((declared.result_id,)), "size": size, "members": members}

    def _name(self, target: tuple[int, ...]) -> str:
        name = self._names.get(target, "")
        self._text_left -= len(name)
        return name

    def _count(self, id: int, user: Instruction) -> int | None:
        """The value of an integer constant, or its default. None for one that is computed."""
        constant = self._definition(id, user, "a constant")
        number_type = constant.kinds[0].number_type if constant.kinds else None
        if number_type is None or number_type.is_float:
            return None
        return int(number_value(constant.operands[0], number_type))

    def _definition(self, id: int, user: Instruction, what: str, names: tuple[str, ...] = ()) -> Instruction:
        definition = self._definitions.get(id)
        if definition is None or (names and definition.name not in names):
            raise self._error(user, f"{Printer(self._module).name(id)} is not {what}")
        return definition

    def _error(self, instruction: Instruction, message: str) -> CompileError:
        return error_at(self._module.file, instruction.offset, f"{instruction.name}: {message}")


def _product(count: int | None, size: int | None) -> int | None:
    return None if count is None or size is None else count * size
