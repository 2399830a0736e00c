"""Seeded one-place changes to a module that leave it parsable, most of the time."""

from dataclasses import replace
from random import Random

from crosslane.spirv import binary
from crosslane.spirv.module import Instruction, Module

_DEBUG = {"OpName", "OpMemberName", "OpSource", "OpSourceExtension", "OpString", "OpLine"}


def mutate(module: Module, random: Random) -> bytes:
    instructions = list(module.instructions)
    index = random.choice([index for index, each in enumerate(instructions) if each.name not in _DEBUG])
    choice = random.randrange(10)
    if choice == 0:
        del instructions[index]
    elif choice == 1:
        instructions.insert(max(0, index + random.choice((-9, -2, -1, 1, 2, 9))), instructions.pop(index))
    elif choice == 2:
        instructions[index] = _change_opcode(instructions[index], module, random)
    elif choice == 3 and instructions[index].type_id:
        instructions[index] = replace(instructions[index], type_id=random.choice(instructions).type_id or 1)
    elif instructions[index].operands:
        instructions[index] = _change_operand(instructions[index], module, random)
    else:
        instructions.insert(index, instructions[index])
    return binary.write(replace(module, instructions=instructions))


def _change_opcode(instruction: Instruction, module: Module, random: Random) -> Instruction:
    def form(each: Instruction) -> object:
        return each.kinds, each.opcode.has_type, each.opcode.has_result

    alike = [each.opcode for each in module.instructions if form(each) == form(instruction)]
    return replace(instruction, opcode=random.choice(list(dict.fromkeys(alike))))


def _change_operand(instruction: Instruction, module: Module, random: Random) -> Instruction:
    operands = list(instruction.operands)
    position = random.randrange(len(operands))
    kind, old = instruction.kinds[position], operands[position]
    if kind.is_id:
        # Mostly an id of the same sort, which only the deeper rules can tell from the right one.
        definitions = module.definitions()
        alike = [number for number, each in definitions.items() if each.opcode.group == definitions[old].opcode.group]
        operands[position] = random.choice(alike if random.random() < 0.7 else list(definitions))
    elif kind.by_number:
        operands[position] = random.choice(list(kind.by_number)[:48])
    elif isinstance(old, int):
        operands[position] = random.choice((0, 1, 2, 3, old + 1, old + 4, old * 2, old // 2)) % 2**32
    return replace(instruction, operands=tuple(operands))
