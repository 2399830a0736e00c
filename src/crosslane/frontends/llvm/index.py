"""Where each function, variable, type and metadata node stands in the text. They are parsed when first needed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from crosslane.errors import CompileError, Location
from crosslane.frontends.llvm.cursor import Cursor, ParameterAttributes, symbol_of
from crosslane.frontends.llvm.refusals import MALFORMED
from crosslane.frontends.llvm.types import LlvmType

SYMBOL = re.compile(r'@(?:"[^"]*"|[-\w.$]+)')
_IGNORED = re.compile(r"\s*($|;)|source_filename|target |\$|module asm|uselistorder|\^")
_KERNEL_CONVENTION = re.compile(r"\b(?:ptx|amdgpu|spir)_kernel\b")
_ALIAS = re.compile(r"(?:[a-z_]+ )*alias ")
_ATTRIBUTE_GROUP = re.compile(r" (#\d+)")
_DEBUG_ATTACHMENT = re.compile(r"!dbg (!\d+)")


class Argument(NamedTuple):
    name: str
    type: LlvmType
    attributes: ParameterAttributes
    is_shared: bool  # a pointer into shared memory


class Header(NamedTuple):
    """The first line of a function."""

    returns: LlvmType
    arguments: list[Argument]
    unnamed: int  # how many numbers the arguments use up
    is_variadic: bool
    attributes: str
    debug: str | None


class ModuleIndex:
    """Lines are counted from 0 here."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.lines = text.split("\n")
        self.definitions: dict[str, range] = {}  # from the header up to the closing brace
        self.declarations: dict[str, int] = {}
        self.variables: dict[str, int] = {}
        self.aliases: dict[str, str] = {}
        self.metadata: dict[str, str] = {}
        self.kernels: list[str] = []
        self._attribute_groups: dict[str, str] = {}
        self._type_lines: dict[str, int] = {}
        self._types: dict[str, LlvmType] = {}
        self._headers: dict[str, Header] = {}
        self._short_spaces: list[str] = []  # the address spaces whose pointers have 32 bits
        self._scan()

    def _scan(self) -> None:
        lines, metadata, number = self.lines, self.metadata, 0
        try:
            while number < len(lines):
                line = lines[number]
                if line[:1] == "!":
                    name, _, metadata[name] = line.partition(" = ")
                elif line:
                    number = self._scan_entity(line, number)
                number += 1
        except MALFORMED as error:
            raise self.malformed(number, error) from error

    def _scan_entity(self, line: str, number: int) -> int:
        """Gives its last line."""
        if line.startswith(("define ", "declare ", "@")):
            if not (found := SYMBOL.search(line)):
                raise ValueError("expected a name")
            symbol = symbol_of(found[0])
            if line[0] == "@" and _ALIAS.match(line, found.end() + 3):
                self.aliases[symbol] = symbol_of(SYMBOL.findall(line)[-1])
            elif line[0] == "@":
                self.variables[symbol] = number
            elif line.startswith("declare"):
                self.declarations[symbol] = number
            else:
                try:
                    self.definitions[symbol] = range(number, self.lines.index("}", number))
                except ValueError:
                    raise ValueError("this function has no line with its closing brace") from None
                if _KERNEL_CONVENTION.search(line, 0, found.start()):
                    self.kernels.append(symbol)
                return self.definitions[symbol].stop
        elif line[0] == "%" and " = type " in line:
            self._type_lines[line.partition(" = type ")[0]] = number
        elif line.startswith("attributes "):
            self._attribute_groups[line.split()[1]] = line
        elif line.startswith("target datalayout"):
            self._short_spaces = re.findall(r"-p(\d*):32", line)
            if "" in self._short_spaces:
                raise CompileError.at(self.location(number), "a target with 32-bit addresses is not supported")
        elif line.startswith("target triple") and "amdgcn" in line:
            self._short_spaces = ["2", "3", "5", "6"]
        elif not _IGNORED.match(line):
            raise ValueError("expected a function, a variable, a type or metadata")
        return number

    def location(self, number: int) -> Location:
        return Location(self.name, number + 1, 1)

    def malformed(self, number: int, error: Exception) -> CompileError:
        reason = f": {error}" if type(error) is ValueError else ""
        if isinstance(error, KeyError):
            reason = f": {error} is not known here"
        return CompileError.at(self.location(number), f"malformed LLVM IR{reason}")

    @contextmanager
    def reading(self, number: int) -> Iterator[None]:
        try:
            yield
        except MALFORMED as error:
            raise self.malformed(number, error) from error

    def cursor(self, line: str) -> Cursor:
        return Cursor(line, self.named_type, self._short_spaces)

    def named_type(self, name: str) -> LlvmType:
        if name not in self._types:
            # Taking the line out makes a type that holds itself an unknown one.
            number = self._type_lines.pop(name)
            with self.reading(number):
                self._types[name] = self.cursor(self.lines[number].partition(" = type ")[2]).type()
        return self._types[name]

    def symbol(self, token: str) -> str:
        symbol = symbol_of(token)
        return self.aliases.get(symbol, symbol)

    def is_function(self, symbol: str) -> bool:
        return symbol in self.definitions or symbol in self.declarations

    def header(self, symbol: str) -> Header:
        if symbol not in self._headers:
            number = self.definitions[symbol].start if symbol in self.definitions else self.declarations[symbol]
            with self.reading(number):
                self._headers[symbol] = self._read_header(self.lines[number])
        return self._headers[symbol]

    def _read_header(self, line: str) -> Header:
        cursor = self.cursor(line)
        cursor.flags()
        returns = cursor.type()
        cursor.take()
        cursor.expect("(")
        arguments, unnamed, is_variadic = [], 0, False
        for _ in cursor.items(")"):
            if is_variadic := cursor.accept("..."):
                continue
            type = cursor.type()
            is_shared = "addrspace(3)" in "".join(cursor.tokens[max(cursor.position - 5, 0) : cursor.position])
            attributes = cursor.parameter_attributes()
            name = cursor.take() if cursor.peek().startswith("%") else f"%{unnamed}"
            unnamed += name[1:].isdigit()
            arguments.append(Argument(name, type, attributes, is_shared))
        rest = "".join(cursor.tokens[cursor.position :])
        groups = [self._attribute_groups.get(name, "") for name in _ATTRIBUTE_GROUP.findall(line)]
        return Header(returns, arguments, unnamed, is_variadic, " ".join([rest, *groups]), debug_attachment(line))


def debug_attachment(line: str) -> str | None:
    found = _DEBUG_ATTACHMENT.search(line, line.rfind('"') + 1)
    return found[1] if found else None
