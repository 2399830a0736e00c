"""The parser's fast path. Few words of an instruction decide the kinds of its operands, so the grammar is walked once
for each combination of them. Whatever is new or wrong is left to that walk, which also words the errors.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass
from typing import Any

from crosslane.spirv.grammar import Entry, Kind
from crosslane.spirv.module import Instruction
from crosslane.spirv.operands import Context


@dataclass(slots=True)
class _Shape:
    """Positions count the words of an instruction."""

    opcode: Entry
    kinds: tuple[Kind, ...]
    count: int
    first_operand: int
    ids: tuple[int, ...]  # among the operands
    tail: int  # where a last operand starts that is a string or a wide number; else 0
    declares: bool


@dataclass(slots=True)
class _Choice:
    position: int
    by_word: dict[int, _Choice | _Shape]


_OF_ANY_MODULE: dict[int, _Choice | _Shape] = {}  # by first word


class Shapes:
    """What has been learnt from the instructions so far."""

    def __init__(self, words: tuple[int, ...], bound: int, context: Context) -> None:
        self._words, self._bound, self._context = words, bound, context
        self._of_this_module: dict[int, _Choice | _Shape] = {}  # those that an id decides

    def read_known(self, offset: int, instructions: list[Instruction]) -> int:
        """Append instructions up to the first that is new or wrong, and return its offset."""
        words, total, bound, types = self._words, len(self._words), self._bound, self._context.types
        operands: tuple[Any, ...]
        while offset < total:
            shape = _OF_ANY_MODULE.get(words[offset]) or self._of_this_module.get(words[offset])
            while type(shape) is _Choice and offset + shape.position < total:
                shape = shape.by_word.get(words[offset + shape.position])
            if type(shape) is not _Shape or (end := offset + shape.count) > total:
                break
            first = shape.first_operand
            operands = words[offset + first : end]
            if 0 in operands:
                for index in shape.ids:
                    if not operands[index]:
                        return offset
            if shape.tail:
                if (last := _join(words[offset + shape.tail : end], shape.kinds[-1])) is None:
                    break
                operands = (*operands[: shape.tail - first], last)
            type_id = result_id = 0
            if first > 1:
                result_id = words[offset + first - 1]
                if (
                    not 0 < result_id < bound
                    or result_id in types
                    or (first > 2 and not (type_id := words[offset + 1]))
                ):
                    break
                types[result_id] = type_id
            instructions.append(Instruction(shape.opcode, type_id, result_id, operands, shape.kinds, offset))
            if shape.declares:
                self._context.declare(instructions[-1])
            offset = end
        return offset

    def remember(self, instruction: Instruction) -> None:
        opcode, kinds, offset = instruction.opcode, instruction.kinds, instruction.offset
        if opcode.name in ("OpSwitch", "OpExtInstImport") or any(map(_is_long, kinds[:-1])):
            return
        first = 1 + opcode.has_type + opcode.has_result
        table, ids, deciding = _OF_ANY_MODULE, [], []
        for position, kind in enumerate(kinds, first):
            if kind.is_id:
                ids.append(position - first)
            elif kind.by_number or kind.name == "LiteralSpecConstantOpInteger":
                deciding.append(position)
            elif kind.name == "LiteralExtInstInteger":
                table = self._of_this_module
                deciding += [position - 1, position]  # the set too
            elif kind.number_type:
                table = self._of_this_module
                deciding.append(1)  # the result type
        key = self._words[offset]
        for position in deciding:
            choice = table.setdefault(key, _Choice(position, {}))
            assert isinstance(choice, _Choice)
            table, key = choice.by_word, self._words[offset + position]
        tail = first + len(kinds) - 1 if kinds and _is_long(kinds[-1]) else 0
        count, declares = self._words[offset] >> 16, opcode.name in Context.DECLARATIONS
        table[key] = _Shape(opcode, kinds, count, first, tuple(ids), tail, declares)


def _is_long(kind: Kind) -> bool:
    return kind.words > 1 or kind.name == "LiteralString"


def _join(words: tuple[int, ...], kind: Kind) -> str | int | None:
    """None for a string that does not end in the last word."""
    data = struct.pack(f"<{len(words)}I", *words)
    if kind.number_type:
        return int.from_bytes(data, "little")
    end = data.find(0)
    return data[:end].decode(errors="surrogateescape") if end >= len(data) - 4 else None
