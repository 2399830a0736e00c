"""Reading the text that `printer` writes."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeVar

from crosslane.abi.annotations import fields_of, is_of
from crosslane.core import types
from crosslane.core.ir import Module, Operation, Region, Value, operation_named
from crosslane.core.limits import MAX_NESTING, deep_recursion
from crosslane.core.named_types import NAMED_TYPES
from crosslane.core.printer import PREFIX
from crosslane.core.types import Space, Type
from crosslane.core.verifier import InvalidIR, attribute_problem, verify
from crosslane.errors import NOWHERE, CompileError, Location

T = TypeVar("T")

_TOKEN = re.compile(
    r"""(?:\s|//.*)*+(
      "(?:[^"\\\n]|\\.)*+"
    | (?:!xl\.)?vector<[^>\s]*>>? | !xl\.ptr<\w*>
    | -> | -?\d[\d.]*(?:e[-+]?\d+)? | [%^!]?[\w.$]+ | \S | \Z)""",
    re.VERBOSE | re.ASCII,
)
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t"}
_MAX_ATTRIBUTE_NESTING = 200
_MAX_TYPE_NESTING = 1024


def parse_module(text: str, file: str = "<ir>", check: bool = True) -> Module:
    """Parse and, unless the text is known to be our own, verify. Either failure is a CompileError at its line."""
    return _Parser(text, file, check).whole([verify] * check)


def parse_source(text: str, file: str, *checks: Callable[[Module], None]) -> Module:
    """Text that is a user's program, with further `checks` that raise InvalidIR.

    If it gives no locations, each operation gets its place in the text, for the messages of later stages.
    """
    parser = _Parser(text, file, checks=True)
    module = parser.whole([verify, *checks])
    if not any(op.location.file for op in parser.starts):
        places = parser.places(parser.starts.values())
        for op, start in parser.starts.items():
            op.location = NOWHERE if op is module else places[start]
    return module


@lru_cache(1024)
def _type(text: str) -> Type | None:
    if match := re.fullmatch(r"i([1-9]\d{0,2})", text):
        return types.integer(int(match[1]))
    if match := re.fullmatch(rf"!xl\.ptr<({'|'.join(Space)})>", text):
        return types.pointer(Space(match[1]))
    if (match := re.fullmatch(r"(?:!xl\.)?vector<([1-9]\d{0,3})x(.+)>", text)) and (element := _type(match[2])):
        return types.vector(element, int(match[1])) if element.lanes == 1 else None
    return types.FLOATS.get(text)


def _unescape(match: re.Match[bytes]) -> bytes:
    return bytes.fromhex(match[1].decode()) if len(match[1]) == 2 else _NAMED_ESCAPES.get(match[1], match[1])


class _Parser:
    def __init__(self, text: str, file: str, checks: bool) -> None:
        self.text, self.file, self.checks = text, file, checks
        self.tokens: list[str] = [*_TOKEN.findall(text), ""]
        self.at = 0
        self.values: dict[str, Value] = {}
        self.aliases: dict[str, Type] = {}
        self.starts: dict[Operation, int] = {}
        # An operation is built after its regions, so jumps wait here for it, one list for each open level.
        self.waiting: list[list[Operation]] = []

    def whole(self, checks: Iterable[Callable[[Module], None]]) -> Module:
        with deep_recursion():
            module = self.module()
            try:
                for check in checks:
                    check(module)
            except InvalidIR as invalid:
                raise self.error(str(invalid), self.starts[invalid.op]) from None
        return module

    def places(self, tokens: Iterable[int]) -> dict[int, Location]:
        offsets = [*(match.start(1) for match in _TOKEN.finditer(self.text)), len(self.text)]
        places, line, line_start, seen = {}, 1, -1, 0
        for at in sorted(tokens):
            offset = offsets[min(at, len(offsets) - 1)]
            line += self.text.count("\n", seen, offset)
            line_start, seen = max(line_start, self.text.rfind("\n", seen, offset)), offset
            places[at] = Location(self.file, line, offset - line_start)
        return places

    def error(self, message: str, at: int | None = None) -> CompileError:
        at = self.at if at is None else at
        return CompileError.at(self.places([at])[at], message)

    def expected(self, what: str) -> CompileError:
        token = self.tokens[self.at]
        return self.error(f"expected {what}, found {repr(token[:40]) if token else 'the end of the file'}")

    def accept(self, token: str) -> bool:
        found = self.tokens[self.at] == token
        self.at += found
        return found

    def expect(self, token: str) -> None:
        if self.tokens[self.at] != token:
            raise self.expected(repr(token))
        self.at += 1

    def listed(self, item: Callable[[], T], close: str) -> list[T]:
        items: list[T] = []
        while not self.accept(close):
            if items:
                self.expect(",")
            items.append(item())
        return items

    def module(self) -> Module:
        while self.tokens[self.at].startswith("!"):
            self.alias()
        module = self.operation()
        if not isinstance(module, Module):
            raise self.error(f'expected "{PREFIX}{Module.name}"', 0)
        if self.tokens[self.at]:
            raise self.expected("the end of the file")
        return module

    def alias(self) -> None:
        start, name = self.at, self.tokens[self.at]
        self.at += 1
        self.expect("=")
        if not (kind := NAMED_TYPES.get(self.tokens[self.at].removeprefix(f"!{PREFIX}"))):
            raise self.expected("a kind of type")
        self.at += 1
        self.expect("<")
        parameters = self.attribute(0)
        self.expect(">")
        try:
            if self.checks and not all(is_of(parameters[name], fields_of(kind)[name]) for name in parameters):
                raise TypeError
            declared = kind(**parameters)
            problem = declared.problem()
        except (TypeError, ValueError, LookupError):
            raise self.error(f"these are not the parameters of a type '{kind.kind}'", start) from None
        if problem or declared.nesting > _MAX_TYPE_NESTING:
            raise self.error(f"the type {problem or f'nests more than {_MAX_TYPE_NESTING} deep'}", start)
        if self.aliases.setdefault(name, declared) is not declared:
            raise self.error(f"{name} is defined twice", start)

    def operation(self) -> Operation:
        start = self.at
        names = self.listed(self.value_name, "=") if self.tokens[start].startswith("%") else []
        spelt = self.string()
        name = spelt.removeprefix(PREFIX)
        if name == spelt or not (kind := operation_named(name)):
            raise self.error(f"unknown operation '{spelt}'; a newer crosslane may have written this file", self.at - 1)
        self.expect("(")
        operands = self.listed(self.operand, ")")
        self.waiting.append([])
        if len(self.waiting) > 2 * MAX_NESTING:
            raise self.error(f"regions nest more than {2 * MAX_NESTING} deep")
        regions = self.listed(self.region, ")") if self.accept("(") else []
        jumps = self.waiting.pop()
        attributes = self.attribute(0) if self.tokens[self.at] == "{" else {}
        self.expect(":")
        self.expect("(")
        if self.listed(self.type, ")") != [operand.type for operand in operands]:
            raise self.error("the operand types differ from those of the values", start)
        self.expect("->")
        result_types = self.listed(self.type, ")") if self.accept("(") else [self.type()]
        if len(names) != len(result_types):
            raise self.error(f"{len(names)} names for {len(result_types)} results", start)
        depth = attributes.pop("depth", None)
        op = self.build(kind, operands, result_types, attributes, start)
        if len(regions) != len(op.regions):
            raise self.error(f"'{name}' takes {len(op.regions)} regions, not {len(regions)}", start)
        if regions:
            op.regions = regions
            for region in regions:
                region.owner = op
        for jump in jumps:
            jump.set_target(op)
        if depth is not None:
            if type(depth) is not int or not 0 <= depth < len(self.waiting):
                raise self.error("'depth' names no enclosing operation", start)
            self.waiting[-1 - depth].append(op)
        self.define(names, op.results, start)
        return op

    def build(
        self, kind: type[Operation], operands: list[Value], results: list[Type], attributes: dict[str, Any], start: int
    ) -> Operation:
        location = self.location()
        try:
            attributes = kind.read_attributes(attributes, results)
            defaults = {name for name, declared in kind.declared.items() if attributes.get(name) == declared.default}
            op = kind(operands, results, {k: v for k, v in attributes.items() if k not in defaults}, location)
        except (ValueError, TypeError, LookupError, OverflowError):
            raise self.error(f"the attributes of '{kind.name}' do not suit its types", start) from None
        self.starts[op] = start
        # At once, since the verifier's other rules read the attributes of operations that it has not come to.
        if self.checks and (problem := attribute_problem(op)):
            raise self.error(f"'{kind.name}' {problem}", start)
        return op

    def region(self) -> Region:
        region = Region(Module())
        visible = len(self.values)
        self.expect("{")
        if self.tokens[self.at].startswith("^"):
            start = self.at
            self.at += 1
            arguments = self.listed(self.argument, ")") if self.accept("(") else []
            self.define([name for name, _ in arguments], [region.add_argument(type) for _, type in arguments], start)
            self.expect(":")
        while not self.accept("}"):
            region.insert(self.operation())
        while len(self.values) > visible:
            self.values.popitem()
        return region

    def define(self, names: list[str], values: list[Value], at: int) -> None:
        for name, value in zip(names, values, strict=True):
            if self.values.setdefault(name, value) is not value:
                raise self.error(f"{name} is defined twice", at)

    def value_name(self) -> str:
        if not self.tokens[self.at].startswith("%"):
            raise self.expected("a value")
        self.at += 1
        return self.tokens[self.at - 1]

    def operand(self) -> Value:
        name = self.value_name()
        if name not in self.values:
            raise self.error(f"{name} is not defined here", self.at - 1)
        return self.values[name]

    def argument(self) -> tuple[str, Type]:
        name = self.value_name()
        self.expect(":")
        return name, self.type()

    def type(self) -> Type:
        type = _type(self.tokens[self.at]) or self.aliases.get(self.tokens[self.at])
        if not type:
            raise self.expected("a type")
        self.at += 1
        return type

    def string(self) -> str:
        token = self.tokens[self.at]
        if len(token) < 2 or token[0] != '"':
            raise self.expected("a quoted string")
        self.at += 1
        if "\\" not in token:
            return token[1:-1]
        escaped = token[1:-1].encode("utf-8", "surrogateescape")
        return _ESCAPE.sub(_unescape, escaped).decode("utf-8", "surrogateescape")

    def number(self, kind: Callable[[str], T]) -> T:
        try:
            number = kind(self.tokens[self.at])
        except ValueError:
            raise self.expected("a number") from None
        self.at += 1
        return number

    def attribute(self, nesting: int) -> Any:
        if nesting > _MAX_ATTRIBUTE_NESTING:
            raise self.error(f"attributes nest more than {_MAX_ATTRIBUTE_NESTING} deep")
        token = self.tokens[self.at]
        if token.startswith('"'):
            return self.string()
        if self.accept("true") or self.accept("false"):
            return token == "true"
        if self.accept("["):
            return tuple(self.listed(lambda: self.attribute(nesting + 1), "]"))
        if self.accept("{"):
            return dict(self.listed(lambda: self.named_attribute(nesting + 1), "}"))
        if token.startswith("!") or _type(token):
            return self.type()
        number = self.number(float if "." in token else int)
        if number in (math.inf, -math.inf):
            raise self.error("this number is too large", self.at - 1)
        if self.accept(":"):
            self.type()
        return number

    def named_attribute(self, nesting: int) -> tuple[str, Any]:
        name = self.tokens[self.at]
        if not name.isidentifier():
            raise self.expected("an attribute name")
        self.at += 1
        self.expect("=")
        return name, self.attribute(nesting)

    def location(self) -> Location:
        if not self.accept("loc"):
            return NOWHERE
        self.expect("(")
        file = self.string()
        self.expect(":")
        line = self.number(int)
        self.expect(":")
        column = self.number(int)
        self.expect(")")
        return Location(file, line, column)
