"""The text of a function as it grows, and what each value is called in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from crosslane.core.ir import Operation, Value
from crosslane.core.types import BOOL, Type
from crosslane.targets.cpp.spelling import container_width, enclosed, listed, literal, signed_name, type_name

LANE = "lane"
# From the emitter and an operation to its value, or to its statement if it has no result.
Expressions = dict[type[Operation], Callable[[Any, Any], str]]


class FunctionText:
    """A vector is only ever spelt one lane at a time, so the same expressions serve scalars and vectors."""

    def __init__(self) -> None:
        self.prologue: list[str] = []
        self.lines: list[str] = []
        self.support: set[str] = set()  # the optional headers that the text needs
        self.texts: dict[Value, str] = {}  # of scalars, and of vectors that live within one loop over lanes
        self.vectors: dict[Value, Callable[[str], str]] = {}  # from a lane's number to its value
        self.inlined: set[Value] = set()  # whose text is an expression for their one user
        self._tables: dict[tuple[str, ...], str] = {}
        self._count = 0

    def fresh(self, prefix: str = "v") -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    @contextmanager
    def apart(self) -> Iterator[list[str]]:
        """Collect lines for the caller to place."""
        outer, self.lines = self.lines, []
        yield self.lines
        self.lines = outer

    def of(self, value: Value) -> str:
        return self.vectors[value](LANE) if value in self.vectors else self.texts[value]

    def at(self, value: Value, lane: str) -> str:
        """Where all lanes are equal, `lane` is still mentioned, so that nothing in it seems unused."""
        return self.vectors[value](lane) if value in self.vectors else f"(static_cast<void>({lane}), {self.of(value)})"

    def operand(self, value: Value) -> str:
        return enclosed(self.of(value))

    def declare(self, value: Value, ending: str = "", type: str = "") -> None:
        """As a variable or an array, to be assigned."""
        name, is_vector = self.fresh(), value.type.lanes > 1
        extent = f"[{value.type.lanes}]" * is_vector
        self.lines.append(
            "[[maybe_unused]] " * (not value.users) + f"{type or type_name(value.type)} {name}{extent}{ending};"
        )
        if is_vector:
            self.vectors[value] = lambda lane: f"{name}[{lane}]"
        else:
            self.texts[value] = name

    def define(self, type: Type, expression: str) -> str:
        name = self.fresh()
        self.lines.append(f"const {type_name(type)} {name} = {expression};")
        return name

    def table(self, element: str, items: list[str]) -> str:
        if (key := (element, *items)) not in self._tables:
            name = self._tables[key] = self.fresh("table_")
            self.prologue += listed(f"static const {element} {name}[] = {{", items, "};")
        return self._tables[key]

    def signed(self, value: Value) -> str:
        """An integer as the signed type of its container."""
        type, name = value.type, signed_name(value.type)
        if value.constant is not None and name == "i32" and abs(number := type.signed(value.constant)) < 1 << 31:
            return enclosed(str(number))
        if type.element is BOOL:
            return f"{name}(-int({self.of(value)}))"
        if spare := container_width(type) - type.width:
            return f"{name}({name}({self.operand(value)} << {spare}u) >> {spare}u)"
        return f"{name}({self.of(value)})"


def converted(type: Type, expression: str) -> str:
    """Any integer, wrapped to `type`."""
    name = type_name(type)
    if type.element is BOOL:
        return f"{name}(u32({expression}) & 1u)"
    if type.width != container_width(type):
        return f"{name}({name}({expression}) & {literal(type, type.mask)})"
    return f"{name}({expression})"


def wrapped(type: Type, expression: str) -> str:
    """What an operator made of operands of `type`."""
    return expression if 32 <= type.width == container_width(type) else converted(type, expression)
