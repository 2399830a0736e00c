"""A SPIR-V module in memory: the header, and a flat list of instructions."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from crosslane.errors import CompileError, Location
from crosslane.spirv.grammar import Entry, Kind, Version

LATEST_VERSION = (1, 6)


@dataclass(slots=True)
class Instruction:
    """`operands` leaves out the result and its type, and `kinds` has the kind of each operand.

    A string is a `str`. All else is an unsigned `int`: a number of several words is one operand, and holds its bits.
    The halves of a pair, and the parameters of an enumerant, are operands of their own.
    """

    opcode: Entry
    type_id: int  # 0 if it has none
    result_id: int  # likewise
    operands: tuple[Any, ...]
    kinds: tuple[Kind, ...]
    offset: int = field(default=0, compare=False)  # in words, in the binary that it was parsed from

    @property
    def name(self) -> str:
        return self.opcode.name

    @property
    def ids(self) -> list[int]:
        """The operands that are ids."""
        return [operand for operand, kind in zip(self.operands, self.kinds, strict=True) if kind.is_id]

    def enumerant(self, index: int) -> str:
        """The name of an operand that is a ValueEnum."""
        return self.kinds[index].by_number[self.operands[index]].name


@dataclass
class Module:
    instructions: list[Instruction] = field(default_factory=list)
    bound: int = 1  # as the header claims it: never size anything by it
    version: Version = LATEST_VERSION
    generator: int = 0
    file: str = field(default="", compare=False)  # for messages

    def definitions(self) -> dict[int, Instruction]:
        return {instruction.result_id: instruction for instruction in self.instructions if instruction.result_id}


def error_at(file: str, offset: int, message: str) -> CompileError:
    return CompileError.at(Location(file), f"word {offset}: {message}")
