"""The text of LLVM functions as it grows: names, types, constants and blocks."""

from __future__ import annotations

import struct

from crosslane.core.ir import Value
from crosslane.core.types import BOOL, F32, F64, PointerType, Type
from crosslane.targets.llvm.spelling import leading_type, shaped


class FunctionText:
    """Half and bfloat16 are `i16` here. A vector of `i1` is a vector of `mask_element`, with all bits set or none."""

    def __init__(self, mask_element: str = "i1") -> None:
        self.mask_element = mask_element
        self.prologue: list[str] = []
        self.lines: list[str] = []
        self.declarations: dict[str, None] = {}
        self.names: dict[Value, str] = {}
        self.block = "start"
        self.source_line = ""  # metadata for the instructions that come next
        self._count = 0
        self._types: dict[Type, str] = {}

    def fresh(self, prefix: str = "%v") -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def add(self, instruction: str) -> str:
        """Gives the name of its result."""
        name = self.fresh()
        self.lines.append(f"  {name} = {instruction}{self.source_line}")
        return name

    def add_void(self, instruction: str) -> None:
        self.lines.append(f"  {instruction}{self.source_line}")

    def add_to_prologue(self, instruction: str) -> str:
        name = self.fresh()
        self.prologue.append(f"  {name} = {instruction}")
        return name

    def start_block(self, label: str) -> None:
        self.block = label
        self.lines.append(f"{label}:")

    def take_function(self, head: str, opening: str, closing: str) -> str:
        """The function so far, with its body between `opening`, which starts the block `start`, and `closing`."""
        text = "\n".join([head + " {", "entry:", *self.prologue, opening, *self.lines, closing, "}"])
        self.prologue, self.lines, self.block = [], [], "start"
        return text

    def call(self, result: str, name: str, *arguments: str) -> str:
        """Each argument is a type and a value."""
        types = ", ".join(map(leading_type, arguments))
        self.declarations[f"declare {result} @{name}({types})"] = None
        instruction = f"call {result} @{name}({', '.join(arguments)})"
        if result == "void":
            self.add_void(instruction)
            return ""
        return self.add(instruction)

    def type(self, type: Type) -> str:
        if type not in self._types:
            element = type.element
            if isinstance(element, PointerType):
                text = "ptr"
            elif element is BOOL and type.lanes > 1:
                text = self.mask_element
            else:
                text = "float" if element is F32 else "double" if element is F64 else f"i{type.width}"
            self._types[type] = shaped(type, text)
        return self._types[type]

    def sync_scope(self, scope: str) -> str:
        """What stands before the ordering of an atomic operation among the threads of `scope`."""
        return ""

    def element(self, type: Type) -> str:
        return self.mask_element if type.element is BOOL and type.lanes > 1 else self.type(type.element)

    def typed(self, value: Value) -> str:
        return f"{self.type(value.type)} {self.names[value]}"

    def constant(self, type: Type, bits: int) -> str:
        if not bits:
            return "zeroinitializer"
        element = self.element(type)
        if type.element is F32 and bits & F32.infinity == F32.infinity:
            text = f"0x{(bits >> 31) << 63 | F64.infinity | (bits & 0x7FFFFF) << 29:016X}"
        elif type.element is F32:
            text = "0x" + struct.pack(">d", F32.decode(bits)).hex().upper()
        elif type.element is F64:
            text = f"0x{bits:016X}"
        else:
            text = f"inttoptr (i64 {bits} to ptr)" if element == "ptr" else str(type.signed(bits))
        return f"splat ({element} {text})" if type.lanes > 1 else text

    def predicate(self, value: Value) -> str:
        """A condition with real `i1` lanes, and its type."""
        type = shaped(value.type, "i1")
        if type == self.type(value.type):
            return self.typed(value)
        if value.constant is not None:
            return f"{type} splat (i1 {value.constant})"
        return f"{type} " + self.add(f"icmp slt {self.typed(value)}, zeroinitializer")

    def from_predicate(self, name: str, type: Type) -> str:
        plain = shaped(type, "i1")
        return name if plain == self.type(type) else self.add(f"sext {plain} {name} to {self.type(type)}")
