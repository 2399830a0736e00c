"""An `asm` statement: its text for NVIDIA, and for the others its operands, declarations and instructions."""

from __future__ import annotations

import re
from collections import ChainMap
from contextlib import nullcontext

from crosslane.core.ir import Value
from crosslane.core.types import BOOL, Type
from crosslane.dialects import flow, ptx
from crosslane.frontends.llvm.frame import Frame, Register, Values
from crosslane.frontends.llvm.ptx import accesses, bits, collectives, comparisons, conversions, floats, integers
from crosslane.frontends.llvm.ptx.instruction import KINDS, Instruction
from crosslane.frontends.llvm.ptx.syntax import Statement, split_declarations, statements_of
from crosslane.frontends.llvm.refusals import Refusal, Unsupported

_PLACEHOLDER = re.compile(r"\$(?:\$|(\d+)|\{(\d*):?\w*\}|)")
_NUMBERED = re.compile(r"(.+)<(\d{1,3})>")
_WORD = re.compile(r"[%$\w]+")
_FOR_ANY_TYPE = accesses.HANDLERS | collectives.HANDLERS | comparisons.HANDLERS | conversions.HANDLERS
_FOR_INTEGERS = _FOR_ANY_TYPE | integers.HANDLERS | bits.HANDLERS
_FOR_FLOATS = _FOR_ANY_TYPE | floats.HANDLERS
# As text these would know nothing of our reconvergence, of our way to fail, or of where we put variables.
_BETTER_AS_MEANING = re.compile(
    r"(?<![\w.%])(shfl|vote|match|redux|activemask|bar|barrier|trap|brkpt)\b|\.const\b|%dynamic_smem_size"
)
_USES_CARRY = re.compile(r"(addc|subc|madc)\b|.*\.cc\b")


def run_assembly(
    frame: Frame, template: str, constraints: str, arguments: list[Values], results: tuple[Type, ...], volatile: bool
) -> Values:
    """`template` and `constraints` are as LLVM has them, with the outputs first."""
    b, codes = frame.builder, tuple(code for code in constraints.split(",") if code and code[0] != "~")
    inputs = codes[len(results) :]
    if any("*" in code for code in codes) or [len(values) for values in arguments] != [1] * len(inputs):
        raise Unsupported("inline assembly with an operand that is not a number or a pointer in a register")
    values = [value for (value,) in arguments]
    declarations, text = split_declarations(_PLACEHOLDER.sub(_plain_placeholder, template), _depth(frame))

    operands = {f"${index}": _new_register(frame, type) for index, type in enumerate(results)}
    outputs, depth = list(operands.values()), _depth(frame)
    choice = b.op(flow.If, b(ptx.HasInstructions))
    with b.inside(choice.regions[1]):
        statements = list(statements_of(_with_operands(frame, template, operands, inputs, values)))
        refusal = _run_all(frame, statements, operands, volatile)
    names = tuple(dict.fromkeys(statement.name for statement in statements if statement.name[0].isalpha()))
    with b.inside(choice.regions[0]):
        attributes = {"text": text, "constraints": codes, "declarations": declarations, "instructions": names}
        is_volatile = volatile or "~{memory}" in constraints
        assembly = b.op(ptx.Assembly, *values, types=results, volatile=is_volatile, refusal=refusal, **attributes)
        assembly.location = frame.blame
        for register, result in zip(outputs, assembly.results, strict=True):
            b.store(register.address, result)
    for region in choice.regions:
        b.close(region)

    # Statements that share registers must all go the same way.
    shares_registers = depth != _depth(frame) or any(word in frame.registers for word in _WORD.findall(template))
    is_alone = not shares_registers and not any(map(_USES_CARRY.match, names))
    if refusal or (is_alone and _BETTER_AS_MEANING.search(text)):
        _keep_only(choice, arm=0 if refusal else 1)
    elif is_alone:
        choice.operands[0].op.instructions = names  # type: ignore[union-attr]
    return [b.load(register.address, type) for register, type in zip(outputs, results, strict=True)]


def _depth(frame: Frame) -> int:
    """Of the braces that earlier statements have left open."""
    return len(frame.registers.maps) - 1


def _plain_placeholder(found: re.Match[str]) -> str:
    number = found[1] or found[2]
    return f"${{{int(number)}}}" if number else found[0] if found[0] == "${:uid}" else "$$"


def _keep_only(choice: flow.If, arm: int) -> None:
    for op in list(choice.regions[arm])[:-1]:
        op.move_before(choice)
    question = choice.operands[0].op
    choice.erase()
    question.erase()  # type: ignore[union-attr]


def _with_operands(
    frame: Frame, template: str, operands: dict[str, Register], codes: tuple[str, ...], values: Values
) -> str:
    """Adds the inputs to `operands`, which has the outputs."""
    spellings = list(operands)
    for code, value in zip(codes, values, strict=True):
        spellings.append(_bind(frame, operands, code, value, f"${len(spellings)}"))

    def spelling(found: re.Match[str]) -> str:
        number = found[1] or found[2]
        return spellings[int(number)] if number else "$" * (found[0] in ("$$", "$"))

    return _PLACEHOLDER.sub(spelling, template)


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


def _run_all(frame: Frame, statements: list[Statement], operands: dict[str, Register], volatile: bool) -> str:
    """Gives the first refusal, if any. It goes on past that, to keep count of braces and declarations."""
    refusals = []
    for statement in statements:
        try:
            _run(frame, statement, operands, volatile)
        except Refusal as refusal:
            refusals.append(str(refusal))
    return f"{refusals[0]}; PTX that cannot be translated runs only on NVIDIA's cards" if refusals else ""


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
