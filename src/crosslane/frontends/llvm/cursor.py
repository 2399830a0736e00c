"""The tokens of one line, and the grammar that all kinds of line share: types, names and attributes."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from crosslane.frontends.llvm.refusals import Unsupported
from crosslane.frontends.llvm.types import (
    POINTER,
    PRIMITIVES,
    SHORT_POINTER,
    ArrayType,
    LlvmType,
    StructType,
    integer_type,
)

_TOKEN = re.compile(r'[%@!$c]?"[^"]*"|[-+\w.%@!$#]+|\S')
_ESCAPE = re.compile(rb"\\(\\|[0-9a-fA-F]{2})")
_INTEGER_TYPE = re.compile(r"i\d+")
_WIDE_FLOATS = ("fp128", "x86_fp80", "ppc_fp128")
_POINTER_SUFFIXES = ("addrspace", "*")

# The words that start a constant. Any other word between a type and its value is an attribute.
ZERO_WORDS = frozenset(("false", "null", "undef", "poison", "zeroinitializer"))
CAST_WORDS = frozenset(("addrspacecast", "bitcast", "ptrtoint", "ptrtoaddr", "inttoptr"))
_EXPRESSION_WORDS = frozenset(("splat", "blockaddress", "getelementptr", "trunc", "add", "sub", "mul", "xor"))
_CONSTANT_WORDS = ZERO_WORDS | CAST_WORDS | _EXPRESSION_WORDS | {"true"}


def unescape(quoted: str) -> bytes:
    """The bytes between the quotes of a token."""
    text = quoted[quoted.index('"') + 1 : -1].encode("utf-8", "surrogateescape")
    return _ESCAPE.sub(lambda match: b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)]), text)


def string_of(quoted: str) -> str:
    return unescape(quoted).decode("utf-8", "surrogateescape")


def symbol_of(token: str) -> str:
    """`@name` or `@"name"`, without the mark by which LLVM turns off a target's prefixes."""
    return string_of(token).removeprefix("\x01") if token[1] == '"' else token[1:]


class ParameterAttributes(NamedTuple):
    alignment: int = 0
    by_value: LlvmType | None = None
    no_alias: bool = False
    by_reference: LlvmType | None = None  # how AMD's kernels take a struct


class Cursor:
    __slots__ = ("named_type", "position", "short_spaces", "tokens")

    def __init__(self, line: str, named_type: Callable[[str], LlvmType], short_spaces: Container[str]) -> None:
        self.short_spaces = short_spaces
        self.tokens: list[str] = _TOKEN.findall(line)
        self.tokens.append("")
        self.position = 0
        self.named_type = named_type

    def peek(self) -> str:
        return self.tokens[self.position]

    def take(self) -> str:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, token: str) -> bool:
        found = self.tokens[self.position] == token
        self.position += found
        return found

    def expect(self, token: str) -> None:
        if (found := self.take()) != token:
            raise ValueError(f"expected '{token}', found '{found}'")

    def items(self, closer: str) -> Iterator[int]:
        """Stop at each item of a list whose opening bracket has been taken."""
        index = 0
        while not self.accept(closer):
            if index:
                self.expect(",")
            yield index
            index += 1

    def skip_parentheses(self) -> None:
        depth = int(self.accept("("))
        while depth:
            token = self.take()
            depth += (token == "(") - (token == ")")

    def at_type(self) -> bool:
        token = self.tokens[self.position]
        return (
            token in PRIMITIVES or token[:1] in "%[{<" or token in _WIDE_FLOATS or bool(_INTEGER_TYPE.fullmatch(token))
        )

    def flags(self) -> list[str]:
        """Take all that stands before the next type."""
        start = self.position
        while not self.at_type():
            self.position += 1
            self.skip_parentheses()
        return self.tokens[start : self.position]

    def number_after(self, word: str, default: int = 0) -> int:
        """The number that follows `word` in the rest of the line."""
        rest = self.tokens[self.position :]
        return int(rest[rest.index(word) + 1]) if word in rest else default

    def type(self) -> LlvmType:
        token = self.take()
        type = PRIMITIVES.get(token) or self._compound_type(token)
        while self.tokens[self.position] in _POINTER_SUFFIXES:
            is_short = False
            if self.take() == "addrspace":
                is_short = self.tokens[self.position + 1] in self.short_spaces
                self.skip_parentheses()
                self.accept("*")
            type = SHORT_POINTER if is_short else POINTER
        return type

    def _compound_type(self, token: str) -> LlvmType:
        if token.startswith("%"):
            return POINTER if self.peek() in _POINTER_SUFFIXES else self.named_type(token)
        if token == "{":
            return StructType([self.type() for _ in self.items("}")])
        if token == "<" and self.accept("{"):
            fields = [self.type() for _ in self.items("}")]
            self.expect(">")
            return StructType(fields, packed=True)
        if token in ("[", "<"):
            count = int(self.take())
            self.expect("x")
            element = self.type()
            self.expect("]" if token == "[" else ">")
            return ArrayType(element, count, is_vector=token == "<")
        if token == "opaque":
            return StructType([])
        if token in _WIDE_FLOATS:
            raise Unsupported("floating point of more than 64 bits")
        if _INTEGER_TYPE.fullmatch(token):
            return integer_type(int(token[1:]))
        raise ValueError(f"expected a type, found '{token}'")

    def parameter_attributes(self) -> ParameterAttributes:
        """Take what stands between a type and its value."""
        alignment, no_alias, pointees = 0, False, {}
        while (token := self.peek())[:1].isalpha() and token not in _CONSTANT_WORDS and token[:2] != 'c"':
            self.position += 1
            if token == "align":
                alignment = int(self.take())
            elif token in ("byval", "byref"):
                self.expect("(")
                pointees[token] = self.type()
                self.expect(")")
            else:
                no_alias |= token == "noalias"
                self.skip_parentheses()
        return ParameterAttributes(alignment, pointees.get("byval"), no_alias, pointees.get("byref"))
