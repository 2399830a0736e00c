"""Going through a file's lines, and obeying the directives among them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from itertools import count, islice

from crosslane.frontends.shading import limits
from crosslane.frontends.shading.preprocessor import conditions
from crosslane.frontends.shading.preprocessor.includes import Includes
from crosslane.frontends.shading.preprocessor.lexer import Lexer, file_of, tokens_of
from crosslane.frontends.shading.preprocessor.macros import POSITIONAL, Macros
from crosslane.frontends.shading.preprocessor.readers import Condition, Reader
from crosslane.frontends.shading.reports import Reporter, suggestion
from crosslane.frontends.shading.tokens import END, NUMBER, STRING, WORD, Directive, Token, spelt

_OPENING = ("if", "ifdef", "ifndef")
_CONDITIONAL = (*_OPENING, "elif", "else", "endif")
_OTHERS = ("define", "undef", "include", "line", "error", "warning", "pragma")


class Preprocessor:
    """`left_to_language` names the directives that become `Directive` tokens, as most of `#pragma` do.

    No macro's name may begin with one of the `reserved` prefixes.

    One that `is_like_clang`, as DXC's is, takes `true` for 1 in a condition, obeys `#pragma push_macro`, and looks for
    a quoted name beside every open file. A macro that is defined again, and words after a directive, only get warnings.
    It has `__COUNTER__`, `__has_include` and `_Pragma`.
    """

    def __init__(
        self,
        reporter: Reporter,
        includes: Includes,
        left_to_language: Collection[str] = (),
        reserved: tuple[str, ...] = (),
        is_like_clang: bool = False,
    ) -> None:
        self._is_like_clang = is_like_clang
        self._complain = reporter.warning if is_like_clang else reporter.harmless_error
        self.macros = Macros(reporter, self._complain)
        self._reporter = reporter
        self._includes = includes
        self._left_to_language = left_to_language
        self.reserved = reserved
        self._readers: list[Reader] = []  # the file that includes each comes before it
        self._once: set[str] = set()  # real paths
        self._guards: dict[str, str] = {}  # by path, the macro that makes all of a file be skipped
        self._included = 0
        self.lines_read = 0  # that have tokens
        self.refuses_unknown_words = False  # in a condition, where they are otherwise 0
        if is_like_clang:
            counter = count()
            self.macros.predefine_computed("__COUNTER__", lambda at, operands: next(counter))
            self.macros.predefine_computed("__has_include(name)", self._has_include)

    def tokens(self, name: str, text: str, folder: str | None) -> Iterator[Token]:
        """Of the main file, and then an `END`. Its quoted includes are looked for in `folder` first."""
        file = file_of(name, text)
        self._readers.append(Reader(file, folder, self._reporter))
        expanded = self.macros.expand(self._unexpanded())
        yield from self._obeying_pragmas(expanded) if self._is_like_clang else expanded
        lines = file.text.rstrip().split("\n")
        yield Token(END, "", file, len(lines), len(lines[-1]) + 1)

    def _unexpanded(self) -> Iterator[Token]:
        while self._readers:
            reader = self._readers[-1]
            if not (line := reader.next_line()):
                self._close(self._readers.pop())
                continue
            self.lines_read += 1
            self.macros.count(len(line), line[0])
            if line[0].kind != "#":
                yield from line if reader.is_taken else ()
            elif len(line) > 1 and line[1].text in _CONDITIONAL:
                self._follow(reader.conditions, line[1], line[2:])
            elif len(line) > 1 and reader.is_taken and (left := self._obey(reader, line[1], line[2:])):
                yield left

    def _obeying_pragmas(self, tokens: Iterator[Token]) -> Iterator[Token]:
        """`_Pragma("...")` is a `#pragma` that a macro can give."""
        for at in tokens:
            if at.text != "_Pragma":
                yield at
                continue
            operands = list(islice(tokens, 3))
            if [token.kind for token in operands] != ["(", STRING, ")"] or not self._readers:
                self._reporter.fatal(at, "'_Pragma' needs a string, in brackets")
            text = re.sub(r'\\(["\\])', r"\1", operands[1].text[1:-1])
            directive, *words = (
                Token(each.kind, each.text, at.file, at.line, at.column, each.is_spaced, at.expanded_at)
                for each in tokens_of(f"pragma {text}", at.file.name, self._reporter)
            )
            if left := self._obey(self._readers[-1], directive, words):
                yield left

    def _close(self, reader: Reader) -> None:
        if reader.conditions:
            opening = reader.conditions[-1].at
            self._reporter.fatal(opening, f"this #{opening.text} has no #endif")
        if reader.guard:
            self._guards[reader.path] = reader.guard

    def _follow(self, open: list[Condition], directive: Token, operands: list[Token]) -> None:
        name = directive.text
        if name in ("else", "endif") and operands:
            self._complain(operands[0], f"#{name} takes nothing after it")
        if name in _OPENING:
            is_reached = not open or open[-1].is_taken
            holds = is_reached and self._holds(directive, operands)
            open.append(Condition(directive, holds, holds or not is_reached))
        elif not open:
            self._reporter.error(directive, f"this #{name} has no #if")
        elif name == "endif":
            open.pop()
        else:
            if (last := open[-1]).has_else:
                self._reporter.error(directive, f"this #{name} follows the #else", (last.at, "the #if is here"))
            last.is_taken = not last.is_decided and (name == "else" or self._holds(directive, operands))
            last.is_decided, last.has_else = last.is_decided or last.is_taken, last.has_else or name == "else"

    def _holds(self, directive: Token, operands: list[Token]) -> bool:
        if directive.text in ("if", "elif"):
            expanded = list(self.macros.expand(operands, is_condition=True))
            return bool(conditions.evaluate(directive, expanded, self.macros, self._reporter, self._value_of))
        name = self._macro_name(directive, operands, is_alone=True)
        return bool(name) and (name in self.macros) == (directive.text == "ifdef")

    def _value_of(self, word: str) -> int | None:
        return None if self.refuses_unknown_words else int(self._is_like_clang and word == "true")

    def _number(self, directive: Token, operands: list[Token]) -> int:
        return conditions.evaluate(directive, operands, self.macros, self._reporter, lambda word: None)

    def _macro_name(self, directive: Token, operands: list[Token], is_alone: bool) -> str:
        if not operands or operands[0].kind != WORD:
            self._reporter.error(operands[0] if operands else directive, f"#{directive.text} needs a macro's name")
            return ""
        if is_alone and operands[1:]:
            self._complain(operands[1], f"#{directive.text} takes one name, and nothing after it")
        return operands[0].text

    def _obey(self, reader: Reader, directive: Token, operands: list[Token]) -> Directive | None:
        """Or return it, if it is left to the language."""
        reporter, name = self._reporter, directive.text
        if name in ("define", "undef"):
            self._change_macro(directive, operands)
        elif name == "include":
            self._include(directive, operands)
        elif name == "line":
            self._renumber(reader.lexer, directive, list(self.macros.expand(operands)))
        elif name in ("error", "warning"):
            (reporter.harmless_error if name == "error" else reporter.warning)(directive, f"#{name} {spelt(operands)}")
        elif name == "pragma" and spelt(operands) == "once":
            self._once.add(os.path.realpath(reader.path))
        elif name == "pragma" and self._is_like_clang and spelt(operands[:1]) in ("push_macro", "pop_macro"):
            self._stack_macro(*operands)
        elif name == "pragma" or name in self._left_to_language:
            return Directive(directive, operands)
        else:
            known = (*_CONDITIONAL, *_OTHERS, *self._left_to_language)
            reporter.error(directive, f"there is no directive named '{name}'{suggestion(name, known)}")
        return None

    def _change_macro(self, directive: Token, operands: list[Token]) -> None:
        if not (name := self._macro_name(directive, operands, is_alone=directive.text == "undef")):
            return
        if name.startswith(self.reserved) or name in ("defined", *POSITIONAL):
            self._reporter.error(operands[0], f"the name '{name}' is reserved, so #{directive.text} cannot take it")
        elif directive.text == "define":
            self.macros.define(operands[0], operands[1:])
        else:
            self.macros.undefine(name)

    def _stack_macro(self, pragma: Token, *operands: Token) -> None:
        if [token.kind for token in operands] != ["(", STRING, ")"]:
            self._reporter.error(pragma, f"'{pragma.text}' needs a macro's name, in quotes and brackets")
        else:
            (self.macros.push if pragma.text == "push_macro" else self.macros.pop)(operands[1].text[1:-1])

    def _search_for(self, name: str, at: Token, asker: str) -> tuple[str, list[str]]:
        """The name without its marks, and the folders to look in first."""
        if name[:1] + name[1:][-1:] not in ('""', "<>") or len(name) < 3:
            self._reporter.fatal(at, f'{asker} needs "a file" or <a file>')
        readers = self._readers[::-1] if self._is_like_clang else self._readers[-1:]
        return name[1:-1], [each.folder for each in readers if each.folder is not None and name[0] == '"']

    def _has_include(self, at: Token, operands: list[Token]) -> int:
        if operands and operands[0].kind == WORD:
            operands = list(self.macros.expand(operands))
        return int(self._includes.has(*self._search_for(spelt(operands), at, at.text)))

    def _include(self, directive: Token, operands: list[Token]) -> None:
        if operands and operands[0].kind == WORD:
            operands = list(self.macros.expand(operands))
        name, at = spelt(operands), operands[0] if operands else directive
        file = self._includes.open(at, *self._search_for(name, at, "#include"), self._reporter)
        if self._guards.get(file.name) in self.macros or (self._once and os.path.realpath(file.name) in self._once):
            return
        self._included += 1
        if len(self._readers) > limits.MAX_INCLUDE_DEPTH:
            message = f"includes are nested more than {limits.MAX_INCLUDE_DEPTH} deep; does {name} include itself?"
            self._reporter.fatal(at, message)
        if self._included > limits.MAX_INCLUDES:
            self._reporter.fatal(at, f"files are included more than {limits.MAX_INCLUDES:,} times")
        self._readers.append(Reader(file, os.path.dirname(file.name), self._reporter))

    def _renumber(self, lexer: Lexer, directive: Token, operands: list[Token]) -> None:
        """After the line's number may come a file's name, or a number for `__FILE__`."""
        file, kinds = lexer.file, [token.kind for token in operands[-2:]]
        if kinds[1:] == [STRING]:
            file = file.but(name=operands.pop().text[1:-1])
        elif kinds in ([NUMBER, NUMBER], [")", NUMBER]):
            file = file.but(number=self._number(directive, [operands.pop()]))
        line = self._number(directive, operands)
        if not 0 <= line < 2**31:
            self._reporter.error(directive, f"there can be no line {line}")
        else:
            lexer.file = file.but(line_shift=line - lexer.next_line)
