"""One instruction being translated: its modifiers, and the reading and writing of its operands."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from crosslane.abi.executable import WARP_SIZE
from crosslane.core.ir import Value
from crosslane.core.types import BF16, BOOL, F16, F32, F64, I32, PTR, FloatType, Type, integer
from crosslane.dialects import arith
from crosslane.frontends.llvm.frame import Frame, Register
from crosslane.frontends.llvm.nvvm import special_register
from crosslane.frontends.llvm.ptx.syntax import Statement
from crosslane.frontends.llvm.refusals import Refusal, Unsupported

_INTEGER = re.compile(r"([-+~]?)(0x[\da-f]+|0b[01]+|\d+)u?", re.IGNORECASE)
_FLOAT_BITS = re.compile(r"0(?:f[\da-f]{8}|d[\da-f]{16})", re.IGNORECASE)
_DECIMAL = re.compile(r"[-+]?(?:\d+\.\d*|\.\d+|\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
_ADDRESS = re.compile(r"\[([^-+]+)(?:\+?(.+))?\]")


class Kind(NamedTuple):
    """One of PTX's types."""

    type: Type
    signed: bool = False
    elements: int = 1  # in one register

    @property
    def is_float(self) -> bool:
        return isinstance(self.type, FloatType)


KINDS = {
    **{f"{letter}{width}": Kind(integer(width), letter == "s") for letter in "bus" for width in (8, 16, 32, 64)},
    **{name: Kind(type) for name, type in (("pred", BOOL), ("f16", F16), ("bf16", BF16), ("f32", F32), ("f64", F64))},
    "f16x2": Kind(F16, elements=2),
    "bf16x2": Kind(BF16, elements=2),
}


class Instruction:
    def __init__(self, frame: Frame, statement: Statement, registers: Mapping[str, Register], volatile: bool) -> None:
        self.frame, self.b = frame, frame.builder
        self.name, self.operands = statement.name, statement.operands
        self.opcode, *words = statement.name.split(".")
        self.kinds = [KINDS[word] for word in words if word in KINDS]
        self.modifiers = [word for word in words if word not in KINDS]  # those that nothing has taken yet
        self.registers = registers
        self.volatile = volatile

    def unsupported(self, detail: str = "") -> Refusal:
        return Unsupported(f"the PTX instruction '{self.name}'{detail}")

    def malformed(self, problem: str) -> Refusal:
        return Refusal(f"the PTX instruction '{self.name}' {problem}")

    @property
    def kind(self) -> Kind:
        if len(self.kinds) != 1:
            raise self.unsupported()
        return self.kinds[0]

    def take(self, *choices: str) -> str:
        """The one of these modifiers that the instruction has, if any."""
        found = next((word for word in self.modifiers if word in choices), "")
        if found:
            self.modifiers.remove(found)
        return found

    def need(self, *choices: str) -> str:
        if not (found := self.take(*choices)):
            raise self.unsupported()
        return found

    def expect_operands(self, count: int) -> list[str]:
        if len(self.operands) != count:
            raise self.malformed(f"needs {count} operands here, not {len(self.operands)}")
        return self.operands

    def sources(self, *types: Type) -> list[Value]:
        """All operands after the first."""
        return [
            self.read(text, type) for text, type in zip(self.expect_operands(len(types) + 1)[1:], types, strict=True)
        ]

    def give(self, value: Value, *, signed: bool = False) -> None:
        self.write(self.operands[0], value, signed)

    def give_with_predicate(self, value: Value, predicate: Value) -> None:
        """To `d` or `d|p`."""
        for text, part in zip(self.operands[0].split("|"), (value, predicate), strict=False):
            self.write(text, part)

    def read(self, text: str, type: Type) -> Value:
        """A wider register gives its low bits."""
        b = self.b
        if text.startswith("!") and type is BOOL:
            return b.invert(self.read(text[1:], type))
        if text.startswith("{"):
            parts = elements_of(text)
            return b.bitcast(self.joined(self.read(part, integer(type.width // len(parts))) for part in parts), type)
        if text in self.registers:
            return b.load(self._fitting(text, type).address, type)
        if text.startswith("%"):
            value = special_register(b, text[1:].replace("lanemask_", "lanemask."))
            return b.bitcast(b.resize(value, integer(type.width)), type)
        return self._literal(text, type)

    def write(self, text: str, value: Value, signed: bool = False) -> None:
        """A wider register gets the value extended."""
        b = self.b
        if text.startswith("{"):
            parts = elements_of(text)
            for part, piece in zip(parts, self.pieces(value, len(parts)), strict=True):
                self.write(part, piece)
        elif text != "_":
            register = self._fitting(text, value.type)
            if register.width > value.type.width:
                value = b.resize(b.bitcast(value, integer(value.type.width)), integer(register.width), signed)
            b.store(register.address, value)

    def address(self, text: str) -> Value:
        if not (found := _ADDRESS.fullmatch(text)) or found[1] not in self.registers:
            raise self.unsupported(f" with the address '{text}'")
        if self.registers[found[1]].width != PTR.width:
            raise self.unsupported(" with a 32-bit address")
        offset = self._literal(found[2], I32).constant if found[2] else 0
        return self.b.offset(self.read(found[1], PTR), constant=I32.signed(offset or 0))

    def pieces(self, value: Value, count: int) -> list[Value]:
        """Equal parts of its bits, the lowest first."""
        b, width = self.b, value.type.width // count
        bits = b.bitcast(value, integer(value.type.width))
        return [b.resize(b.binary(arith.LShr, bits, index * width), integer(width)) for index in range(count)]

    def joined(self, pieces: Iterable[Value]) -> Value:
        b, pieces = self.b, list(pieces)
        width = pieces[0].type.width
        whole = b.constant(integer(width * len(pieces)), 0)
        for index, piece in enumerate(pieces):
            bits = b.resize(b.bitcast(piece, integer(width)), whole.type)
            whole = b(arith.Or, whole, b.binary(arith.Shl, bits, index * width))
        return whole

    def _fitting(self, text: str, type: Type) -> Register:
        if text not in self.registers:
            raise self.malformed(f"names '{text}', which is no register")
        register = self.registers[text]
        if register.width < type.width or (register.width == 1) != (type is BOOL):
            raise self.malformed(f"has an operand of {register.width} bits where it needs {type.width}")
        return register

    def _literal(self, text: str, type: Type) -> Value:
        b, text = self.b, text.removeprefix("(").removesuffix(")")
        if _FLOAT_BITS.fullmatch(text):
            value = b.bits(F32 if text[1] in "fF" else F64, int(text[2:], 16))
            if value.type.width == type.width:
                return b.bitcast(value, type)
            if isinstance(type, FloatType):
                return b(arith.FloatConvert, value, type=type)
        elif isinstance(type, FloatType):
            if _DECIMAL.fullmatch(text):
                return b.constant(type, float(text))
        elif found := _INTEGER.fullmatch(str(WARP_SIZE) if text == "WARP_SZ" else text):
            number = int(found[2], 8 if re.fullmatch(r"0\d+", found[2]) else 0)
            number = {"-": -number, "~": ~number}.get(found[1], number)
            return b.bits(type, int(number != 0) if type is BOOL else number & type.mask)
        raise self.unsupported(f" with the operand '{text}'")


def elements_of(text: str) -> list[str]:
    """Of `{a, b}`, or of a single operand."""
    return text.strip("{}").split(",")


Handler = Callable[[Instruction], None]
