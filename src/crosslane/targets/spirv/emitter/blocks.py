"""The blocks of a function. They are held back until it is complete, since a phi names later blocks."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from crosslane.core.ir import Operation
from crosslane.core.types import Type
from crosslane.dialects.shader_types import Array, Ref, Struct
from crosslane.errors import NOWHERE, Location
from crosslane.spirv import grammar
from crosslane.targets.spirv.emitter.declarations import Declarations
from crosslane.targets.spirv.emitter.values import Values

# Any other instruction needs the capability to compute with a narrow number.
ONLY_MOVING = {"OpLoad", "OpStore", "OpCopyObject", "OpCopyLogical", "OpFConvert", "OpSConvert", "OpUConvert"}
_CHOOSING = {"OpPhi", "OpSelect"}
_VARIABLE_POINTERS = {"StorageBuffer": "VariablePointersStorageBuffer", "Workgroup": "VariablePointers"}


class _Instruction(NamedTuple):
    name: str
    operands: list[Any]  # the result type first
    result: int
    location: Location


@dataclass(eq=False)
class Block:
    label: int
    instructions: list[_Instruction] = field(default_factory=list)
    has_role: bool = False  # it is a merge block, a continue target, a loop's header or the function's entry
    copies: dict[Any, int] = field(default_factory=dict)  # of values from anywhere, made in this block


class Blocks(Values):
    def __init__(self, declarations: Declarations, function: Operation) -> None:
        super().__init__(declarations, function)
        self.block = self.new_block(has_role=True)
        self._blocks = [self.block]
        self._variables: list[_Instruction] = []

    def new_block(self, has_role: bool = False) -> Block:
        return Block(self.writer.fresh_id(), has_role=has_role)

    def begin(self, block: Block) -> None:
        self._blocks.append(block)
        self.block = block

    def add(self, name: str, type: Type | None, *operands: Any) -> int:
        return self._append(self.block.instructions, name, type, operands).result

    def cast(self, id: int, type: Type) -> int:
        if (id, type) not in self.block.copies:
            self.block.copies[id, type] = self.add("OpBitcast", type, id)
        return self.block.copies[id, type]

    def phi(self, type: Type) -> tuple[int, list[Any]]:
        """Its id, and the list to which pairs of a value and a label are to be added."""
        instruction = self._append(self.block.instructions, "OpPhi", type, ())
        return instruction.result, instruction.operands

    def open_ended(self, name: str, operands: list[Any]) -> list[Any]:
        """Add an instruction, and give its operands, which may still be changed."""
        return self._append(self.block.instructions, name, None, tuple(operands)).operands

    def variable(self, type: Ref) -> int:
        self.types.need_arithmetic(type.pointee)
        return self._append(self._variables, "OpVariable", type, ("Function",)).result

    def write(self, with_lines: bool) -> None:
        writer = self.writer
        self._blocks[0].instructions[:0] = self._variables
        for block in self._blocks:
            writer.add("OpLabel", result=block.label)
            shown, is_merging = NOWHERE, False
            for name, operands, result, writer.location in block.instructions:
                place = writer.location
                if with_lines and place.line and place != shown and not is_merging:
                    writer.add("OpLine", writer.shared("OpString", place.file), place.line, place.column)
                    shown = place
                writer.add(name, *operands, result=result)
                is_merging = name in ("OpSelectionMerge", "OpLoopMerge")

    def _append(self, to: list[_Instruction], name: str, type: Type | None, operands: tuple[Any, ...]) -> _Instruction:
        opcode = grammar.core().by_name[name]
        if type and (name not in ONLY_MOVING or (name == "OpLoad" and isinstance(type, Array | Struct))):
            self.types.need_arithmetic(type)
        if name in _CHOOSING and isinstance(type, Ref) and type.storage in _VARIABLE_POINTERS:
            self.writer.need(_VARIABLE_POINTERS[type.storage])
        typed = [self.types[type] if type else self.types.void] if opcode.has_type else []
        result = self.writer.fresh_id() if opcode.has_result else 0
        to.append(_Instruction(name, [*typed, *operands], result, self.writer.location))
        return to[-1]
