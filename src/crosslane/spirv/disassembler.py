"""A module as text, in the form of SPIRV-Tools."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from crosslane.spirv import grammar
from crosslane.spirv.grammar import Kind, NumberType
from crosslane.spirv.module import Instruction, Module
from crosslane.spirv.names import FriendlyNames
from crosslane.spirv.numbers import format_number

_OPCODE_COLUMN = 15
_NUMBERED_SETS = ("NonSemantic.DebugPrintf", "NonSemantic.DebugBreak")  # spirv-as does not know their names


def disassemble(module: Module, friendly_names: bool = True) -> str:
    printer = Printer(module, friendly_names)
    major, minor = module.version
    lines = [
        "; SPIR-V",
        f"; Version: {major}.{minor}",
        f"; Generator: {module.generator >> 16}; {module.generator & 0xFFFF}",
        f"; Bound: {module.bound}",
        "; Schema: 0",
    ]
    lines += [printer.line(instruction, _OPCODE_COLUMN) for instruction in module.instructions]
    return "\n".join(lines) + "\n"


class Printer:
    """Writes the instructions of one module."""

    def __init__(self, module: Module, friendly_names: bool = True) -> None:
        self._name: Callable[[int], str] = FriendlyNames(module) if friendly_names else str
        self._sets = {
            instruction.result_id: grammar.extended_set(instruction.operands[0])
            for instruction in module.instructions
            if instruction.name == "OpExtInstImport" and instruction.operands[0] not in _NUMBERED_SETS
        }

    def name(self, id: int) -> str:
        return "%" + self._name(id)

    def line(self, instruction: Instruction, opcode_column: int = 0) -> str:
        result = f"{self.name(instruction.result_id)} = " if instruction.result_id else ""
        parts = [result.rjust(opcode_column) + instruction.name]
        if instruction.type_id:
            parts.append(self.name(instruction.type_id))
        for value, kind in zip(instruction.operands, instruction.kinds, strict=True):
            parts.append(self.name(value) if kind.is_id else self._literal(value, kind, instruction))
        return " ".join(parts)

    def _literal(self, value: Any, kind: Kind, instruction: Instruction) -> str:
        if kind.number_type:
            return format_number(value, kind.number_type)
        if kind.by_number:
            return "|".join(map(str, kind.enumerants(value))) or str(kind.by_number.get(0, "None"))
        match kind.name:
            case "LiteralString":
                return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
            case "LiteralFloat":
                return format_number(value, NumberType(32, is_float=True))
            case "LiteralSpecConstantOpInteger":
                return grammar.core().by_number[value].name.removeprefix("Op")
            case "LiteralExtInstInteger" if imported := self._sets.get(instruction.operands[0]):
                return str(imported.by_number.get(value, value))
        return str(value)
