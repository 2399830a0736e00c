"""An `asm` statement: its operands, its declarations, and the dispatch over its instructions."""

from __future__ import annotations

import re
from collections import ChainMap
from contextlib import nullcontext

from crosslane.core.ir import Value
from crosslane.core.types import BOOL, Type
from crosslane.frontends.llvm.frame import Frame, Register, Values
from crosslane.frontends.llvm.ptx import accesses, bits, collectives, comparisons, conversions, floats, integers
from crosslane.frontends.llvm.ptx.instruction import KINDS, Instruction
from crosslane.frontends.llvm.ptx.syntax import Statement, statements_of
from crosslane.frontends.llvm.refusals import Refusal, Unsupported

_PLACEHOLDER = re.compile(r"\$(?:\$|(\d+)|\{(\d*):?\w*\})")
_NUMBERED = re.compile(r"(.+)<(\d{1,3})>")
_FOR_ANY_TYPE = accesses.HANDLERS | collectives.HANDLERS | comparisons.HANDLERS | conversions.HANDLERS
_FOR_INTEGERS = _FOR_ANY_TYPE | integers.HANDLERS | bits.HANDLERS
_FOR_FLOATS = _FOR_ANY_TYPE | floats.HANDLERS


def run_assembly(
    frame: Frame, template: str, constraints: str, arguments: list[Values], results: tuple[Type, ...], volatile: bool
) -> Values:
    """`template` and `constraints` are as LLVM has them, with the outputs first."""
    codes = [code for code in constraints.split(",") if code and code[0] != "~"]
    inputs = codes[len(results) :]
    if any("*" in code for code in codes) or [len(values) for values in arguments] != [1] * len(inputs):
        raise Unsupported("inline assembly with an operand that is not a number or a pointer in a register")
    operands = {f"${index}": _new_register(frame, type) for index, type in enumerate(results)}
    spellings = list(operands)
    for code, (value,) in zip(inputs, arguments, strict=True):
        spellings.append(_bind(frame, operands, code, value, f"${len(spellings)}"))

    def spelling(found: re.Match[str]) -> str:
        number = found[1] or found[2]
        return spellings[int(number)] if number else "$" * (found[0] == "$$")

    for statement in statements_of(_PLACEHOLDER.sub(spelling, template)):
        _run(frame, statement, operands, volatile)
    return [frame.builder.load(operands[f"${index}"].address, type) for index, type in enumerate(results)]


def _bind(frame: Frame, operands: dict[str, Register], code: str, value: Value, name: str) -> str:
    """Gives what stands for the input in the text."""
    if code in ("n", "i") and value.constant is not None:
        return str(value.constant if value.type is BOOL else value.type.signed(value.constant))
    if code.isdigit():
        name = f"${code}"
    else:
        operands[name] = _new_register(frame, value.type)
    frame.builder.store(operands[name].address, value)
    return name


def _new_register(frame: Frame, type: Type) -> Register:
    return Register(frame.prologue.variable(type), type.width)


def _run(frame: Frame, statement: Statement, operands: dict[str, Register], volatile: bool) -> None:
    if statement.name == "{":
        frame.registers = frame.registers.new_child()
    elif statement.name == "}":
        frame.registers = frame.registers.parents
    elif statement.name.startswith(".reg."):
        _declare(frame, statement)
    elif statement.name != ".pragma":
        op = Instruction(frame, statement, ChainMap(operands, frame.registers), volatile)
        handler = (_FOR_FLOATS if any(kind.is_float for kind in op.kinds) else _FOR_INTEGERS).get(op.opcode)
        if not handler:
            raise op.unsupported()
        with frame.builder.when(op.read(statement.guard, BOOL)) if statement.guard else nullcontext():
            handler(op)
        if op.modifiers:
            raise op.unsupported()


def _declare(frame: Frame, statement: Statement) -> None:
    if not (kind := KINDS.get(statement.name.removeprefix(".reg."))):
        raise Refusal(f"the PTX declaration '{statement.name}' is not supported")
    for name in statement.operands:
        numbered = _NUMBERED.fullmatch(name)
        for each in [f"{numbered[1]}{index}" for index in range(int(numbered[2]))] if numbered else [name]:
            size = kind.type.size * kind.elements
            frame.registers[each] = Register(frame.prologue.local(size, size), kind.type.width * kind.elements)
