"""The function being built: its values by name, and the constants and locals at its start."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Sequence
from typing import Any, NamedTuple

from crosslane.core.ir import Operation, Value
from crosslane.core.types import I64, PTR, Space, Type, pointer
from crosslane.dialects import arith, flow, memory
from crosslane.dialects.builder import Builder
from crosslane.errors import NOWHERE, Location
from crosslane.frontends.llvm.constants import Reference, read_image, read_scalar
from crosslane.frontends.llvm.cursor import Cursor
from crosslane.frontends.llvm.program import Program
from crosslane.frontends.llvm.slots import Slot
from crosslane.frontends.llvm.types import LlvmType, ScalarType

Values = Sequence[Value]  # the leaves of one LLVM value

# Constant expressions that addresses can take part in, so that they have no value until the kernel runs.
_LATE_ARITHMETIC = {"add": arith.Add, "sub": arith.Sub, "mul": arith.Mul, "xor": arith.Xor}


class Register(NamedTuple):
    """One of inline assembly's."""

    address: Value
    width: int


class Frame:
    def __init__(self, program: Program, function: flow.Function) -> None:
        self.program = program
        self.function = function
        self.builder = Builder(function.body)
        self._marker = self.builder.bits(I64, 0).op
        self.prologue = Builder(function.body, self._marker)
        self.values: dict[str, Values] = {}
        self.slots: dict[str, Slot] = {}
        self.allocated: dict[Value, LlvmType] = {}  # what each local holds
        self.references: dict[Value, Reference] = {}  # where each constant address points
        self.virtual_offsets: dict[Value, int] = {}  # for a pointer into a virtual table, or loaded from one
        self.registers: ChainMap[str, Register] = ChainMap()  # that inline assembly has declared, by its braces
        self.launch_tables: dict[str, Value] = {}  # by the intrinsic that gives their address
        self.messages: dict[Value, Values] = {}  # what each unfinished `printf` of AMD's has been given
        self._constants: dict[tuple[Type, int | Reference], Value] = {}
        self._spills: dict[Value, Value] = {}

    def finish(self) -> None:
        assert self._marker is not None
        self._marker.erase()
        for slot in self.slots.values():
            slot.finish()

    @property
    def blame(self) -> Location:
        """The user's line that is to answer for what is being built."""
        location = self.builder.location
        return location if location.file else self.program.reached_from.get(self.function.symbol, NOWHERE)

    def compute(self, kind: type[Operation], /, *operands: Value, type: Type | None = None, **attributes: Any) -> Value:
        """An operation that `fast_math` may loosen."""
        if self.program.fast_math and "approximate" in kind.declared:
            attributes["approximate"] = True
        return self.builder(kind, *operands, type=type, **attributes)

    def local(self, size: int, alignment: int) -> Value:
        return self.prologue(memory.Cast, self.prologue.local(size, alignment), type=PTR)

    def constant(self, type: Type, value: int | Reference) -> Value:
        if (type, value) not in self._constants:
            made = self.prologue.bits(type, value) if isinstance(value, int) else self._address(type, value)
            self._constants[type, value] = made
        return self._constants[type, value]

    def _address(self, type: Type, reference: Reference) -> Value:
        if type is not PTR:
            return self.prologue.resize(self.prologue.bitcast(self.constant(PTR, reference), I64), type)
        target = self.program.variables.resolve(reference)
        if isinstance(target, int):
            return self.prologue.bits(PTR, target)
        if reference.addend:
            address = self.prologue.offset(self.constant(PTR, Reference(reference.symbol)), constant=reference.addend)
        else:
            own = self.prologue(memory.Address, type=pointer(target.space), symbol=target.symbol)
            address = self.prologue(memory.Cast, own, type=PTR)
        self.references[address] = reference
        return address

    def string(self, address: Value) -> str | None:
        """The text of the literal that a pointer points at."""
        reference = self.references.get(address)
        target = self.program.variables.resolve(reference) if reference else 0
        if not reference or isinstance(target, int) or target.space is not Space.CONSTANT:
            return None
        return target.image.data[reference.addend :].partition(b"\0")[0].decode("utf-8", "replace")

    def visible(self, value: Value) -> Value:
        """A value from a region that has ended comes by way of a local."""
        op = value.op
        if op is None or not op.parent.last.terminator:  # type: ignore[union-attr]
            return value
        if value not in self._spills:
            self._spills[value] = self.prologue.variable(value.type)
            Builder.after(op).store(self._spills[value], value)
        return self.builder.load(self._spills[value], value.type)

    def operand(self, cursor: Cursor, type: LlvmType) -> Values:
        if isinstance(type, ScalarType):
            return (self.scalar(cursor, type.type),)
        if cursor.peek().startswith("%"):
            values = [self.visible(value) for value in self.values[cursor.take()]]
            if tuple(value.type for value in values) != type.scalars:
                raise ValueError("an operand is not of the type that it is given")
            return values
        image = read_image(cursor, type)
        return [self.constant(leaf, image.read(offset, leaf)) for offset, leaf in type.leaves]

    def scalar(self, cursor: Cursor, type: Type) -> Value:
        token = cursor.tokens[cursor.position]
        if token[0] == "%":
            cursor.position += 1
            (value,) = self.values[token]
            if value.type is not type:
                raise ValueError(f"{token} is not of the type that it is given")
            return self.visible(value)
        if token in _LATE_ARITHMETIC or token == "trunc":
            return self._late_constant(cursor, type)
        return self.constant(type, read_scalar(cursor, type))

    def _late_constant(self, cursor: Cursor, type: Type) -> Value:
        kind = _LATE_ARITHMETIC.get(cursor.take())
        while not cursor.accept("("):
            cursor.take()
        value = self.typed_scalar(cursor)
        cursor.expect("," if kind else "to")
        if kind:
            value = self.builder(kind, value, self.typed_scalar(cursor))
        else:
            cursor.type()
        cursor.expect(")")
        return self.builder.resize(value, type)

    def typed(self, cursor: Cursor) -> Values:
        return self.operand(cursor, cursor.type())

    def typed_scalar(self, cursor: Cursor) -> Value:
        (value,) = self.operand(cursor, cursor.type())
        return value
