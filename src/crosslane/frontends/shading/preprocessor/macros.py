"""Defining macros, and expanding them as C does."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from crosslane.errors import NOWHERE, CompileError
from crosslane.frontends.shading import limits
from crosslane.frontends.shading.preprocessor.lexer import tokens_of
from crosslane.frontends.shading.records import Record
from crosslane.frontends.shading.reports import Note, Reporter
from crosslane.frontends.shading.tokens import DIRECTIVE, NUMBER, STRING, WORD, Token, spelt

POSITIONAL = ("__LINE__", "__FILE__")
_REST = "__VA_ARGS__"

Computed = Callable[[Token, list[Token]], int]  # of a macro's name and the tokens of its arguments


class Macro(Record):
    at: Token
    parameters: list[str] | None  # None if it takes no brackets
    body: Sequence[Token]
    value: Computed | None = None  # in place of its body
    is_open: bool = False  # while its tokens are being read, within which it is not expanded again

    @property
    def spelling(self) -> object:
        return self.parameters, [(token.text, token.is_spaced and at > 0) for at, token in enumerate(self.body)]


class _Spent(Token):
    """A macro's name within its own expansion. It is never expanded."""

    __slots__ = ()


def _copy(token: Token, expanded_at: Token | None, kind: type[Token] = Token) -> Token:
    return kind(token.kind, token.text, token.file, token.line, token.column, token.is_spaced, expanded_at)


def _made(kind: str, text: str, at: Token) -> Token:
    return Token(kind, text, at.file, at.line, at.column, at.is_spaced, at.expanded_at)


def _in_place_of(replaced: Token, tokens: list[Token]) -> list[Token]:
    """With the space before it, which counts in a file's name."""
    if not tokens or tokens[0].is_spaced == replaced.is_spaced:
        return tokens
    first = _copy(tokens[0], tokens[0].expanded_at, type(tokens[0]))
    first.is_spaced = replaced.is_spaced
    return [first, *tokens[1:]]


class _Input:
    """Tokens, in front of which a macro's can be put."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._rest = iter(tokens)
        self.pending: list[Token | Macro] = []  # the next is last; a macro marks the end of its expansion

    def take(self) -> Token | None:
        while self.pending:
            if isinstance(item := self.pending.pop(), Token):
                return item
            item.is_open = False
        return next(self._rest, None)


class Macros:
    """`complain` reports one that is defined again."""

    def __init__(self, reporter: Reporter, complain: Callable[[Token, str, Note], None]) -> None:
        self._complain = complain
        self._reporter = reporter
        self._defined: dict[str, Macro | str] = {}  # a text is one that was given from outside, and is not yet read
        self._pushed: dict[str, list[Macro | str | None]] = {}
        self._made_in_all = 0
        self._made_by_this_use = 0
        self._depth = 0

    def __contains__(self, name: object) -> bool:
        return name in self._defined or name in POSITIONAL

    def predefine(self, name: str, text: str) -> None:
        """`name` may have parameters."""
        bare, bracket, rest = name.partition("(")
        if not (bare.isidentifier() and bare.isascii()) or "\n" in text.replace("\\\n", "").rstrip():
            raise CompileError.at(NOWHERE, f"cannot define a macro {name!r} as {text!r}")
        self._defined[bare] = f"{bare}{bracket}{rest} {text}"

    def predefine_computed(self, name: str, value: Computed) -> None:
        self.predefine(name, "")
        macro = self._find(name.partition("(")[0])
        assert macro
        macro.value = value

    def undefine(self, name: str) -> None:
        self._defined.pop(name, None)

    def push(self, name: str) -> None:
        """Keep its definition, or that it has none, for `pop` to bring back."""
        self._pushed.setdefault(name, []).append(self._defined.get(name))

    def pop(self, name: str) -> None:
        if pushed := self._pushed.get(name):
            self.undefine(name)
            if earlier := pushed.pop():
                self._defined[name] = earlier

    def define(self, name: Token, rest: Sequence[Token]) -> None:
        if not (macro := self._read_definition(name, rest)):
            return
        if (earlier := self._find(name.text)) and earlier.spelling != macro.spelling:
            message = f"the macro '{name.text}' is defined again, differently"
            self._complain(name, message, (earlier.at, "it was defined here"))
        self._defined[name.text] = macro

    def count(self, tokens: int, at: Token) -> None:
        self._made_in_all += tokens
        if self._made_in_all > limits.MAX_TOKENS:
            self._reporter.fatal(at, f"with its macros and includes, the shader has over {limits.MAX_TOKENS:,} tokens")

    def _find(self, name: str) -> Macro | None:
        if isinstance(found := self._defined.get(name), str):
            first, *rest = tokens_of(found, "<command line>", self._reporter)
            found = self._defined[name] = self._read_definition(first, rest) or Macro(first, None, ())
        return found

    def _read_definition(self, name: Token, rest: Sequence[Token]) -> Macro | None:
        parameters = None
        if rest and rest[0].kind == "(" and not rest[0].is_spaced:
            end = next((at for at, token in enumerate(rest) if token.kind == ")"), 0)
            listed = " ".join(token.text for token in rest[1:end]).replace(". . .", _REST)
            parameters, rest = listed.split(" , ") if listed else [], rest[end + 1 :]
            if not end or not all(map(str.isidentifier, parameters)) or len(set(parameters)) < len(parameters):
                self._reporter.error(name, f"the parameters of '{name.text}' must be different names, in brackets")
                return None
        if pasting := next((token for token in (*rest[:1], *rest[-1:]) if token.kind == "##"), None):
            self._reporter.error(pasting, "'##' needs a token on each side")
            return None
        return Macro(name, parameters, rest)

    def expand(self, tokens: Iterable[Token], is_condition: bool = False) -> Iterator[Token]:
        """In a condition, the operand of `defined` is left alone."""
        source, defined, is_operand = _Input(tokens), self._defined, False
        while token := source.take():
            name = token.text
            if token.kind != WORD or type(token) is _Spent:
                yield token
            elif is_operand or (is_condition and name == "defined"):
                is_operand = not is_operand
                yield token
            elif name not in defined:
                yield self._position(token) if name in POSITIONAL else token
            elif not self._open(token, source):
                yield _copy(token, token.expanded_at, _Spent) if self._is_open(name) else token

    def _is_open(self, name: str) -> bool:
        return isinstance(macro := self._defined.get(name), Macro) and macro.is_open

    @staticmethod
    def _position(token: Token) -> Token:
        outermost = token
        while outermost.expanded_at:
            outermost = outermost.expanded_at
        return _made(NUMBER, str(outermost.line if token.text == "__LINE__" else outermost.file.number), token)

    def _open(self, name: Token, source: _Input) -> bool:
        """Put the macro's expansion in front of the input, if this is a use of it."""
        macro = self._find(name.text)
        if not macro or macro.is_open:
            return False
        if not source.pending and not self._depth:
            self._made_by_this_use = 0
        arguments: dict[str, list[Token]] = {}
        if macro.parameters is not None:
            if not (following := source.take()) or following.kind != "(":
                source.pending += [following] if following else []
                return False
            arguments = self._arguments(name, macro, source)
        tokens = _in_place_of(name, self._substituted(name, macro, arguments))
        self._spend(len(tokens) + 1, name)
        macro.is_open = True
        source.pending += (macro, *reversed(tokens))
        return True

    def _spend(self, tokens: int, name: Token) -> None:
        self.count(tokens, name)
        self._made_by_this_use += tokens
        if self._made_by_this_use > limits.MAX_EXPANSION:
            self._reporter.fatal(name, f"this macro expands to more than {limits.MAX_EXPANSION:,} tokens")

    def _arguments(self, name: Token, macro: Macro, source: _Input) -> dict[str, list[Token]]:
        parameters, given, depth = macro.parameters or [], list[list[Token]]([[]]), 0
        most = len(parameters) if parameters[-1:] == [_REST] else None
        while (token := source.take()) and (token.kind != ")" or depth):
            depth += (token.kind == "(") - (token.kind == ")")
            if token.kind == "," and not depth and len(given) != most:
                given.append([])
            elif token.kind != DIRECTIVE:
                is_spent = token.kind == WORD and self._is_open(token.text)
                given[-1].append(_copy(token, token.expanded_at, _Spent) if is_spent else token)
        if not token:
            self._reporter.fatal(name, f"the arguments of the macro '{name.text}' have no closing ')'")
        self._spend(sum(map(len, given)), name)
        if given == [[]] and not parameters:
            return {}
        if len(given) != len(parameters) and len(given) + 1 != most:
            message = f"the macro '{name.text}' takes {len(parameters)} arguments, not {len(given)}"
            self._reporter.fatal(name, message, (macro.at, "it is defined here"))
        return dict(zip(parameters, [*given, []], strict=False))

    def _substituted(self, name: Token, macro: Macro, arguments: dict[str, list[Token]]) -> list[Token]:
        if macro.value:
            number = macro.value(name, [token for argument in arguments.values() for token in argument])
            return [_copy(_made(NUMBER, str(number), name), name)]
        result: list[Token] = []
        expanded: dict[str, list[Token]] = {}
        body, at, is_pasted, left_is_empty = macro.body, 0, False, False
        while at < len(body):
            token, at = body[at], at + 1
            if token.kind == "##":
                is_pasted = True
                continue
            if token.kind == "#" and at < len(body) and body[at].text in arguments:
                piece, at = [self._quoted(_copy(token, name), arguments[body[at].text])], at + 1
            elif token.text not in arguments:
                piece = [_copy(token, name)]
            elif is_pasted or (at < len(body) and body[at].kind == "##"):
                piece = _in_place_of(token, arguments[token.text])
            else:
                if token.text not in expanded:
                    expanded[token.text] = self._expanded_argument(name, arguments[token.text])
                piece = _in_place_of(token, expanded[token.text])
            if is_pasted and token.text == _REST and body[at - 3].kind == ",":
                if not piece:  # `, ## __VA_ARGS__` joins nothing, and keeps its comma only before an argument
                    result.pop()
            elif is_pasted and piece and not left_is_empty:
                piece = [*self._pasted(result.pop(), piece[0]), *piece[1:]]
            result += piece
            if len(result) > limits.MAX_EXPANSION:
                self._spend(len(result), name)
            left_is_empty, is_pasted = not piece and (left_is_empty or not is_pasted), False
        return result

    def _expanded_argument(self, name: Token, tokens: list[Token]) -> list[Token]:
        self._depth += 1
        if self._depth > limits.MAX_NESTING:
            self._reporter.fatal(name, f"macros are nested more than {limits.MAX_NESTING} deep")
        expanded = list(self.expand(tokens))
        self._depth -= 1
        return expanded

    def _check_length(self, text: str, at: Token) -> str:
        if len(text) > limits.MAX_TOKEN_LENGTH:
            self._reporter.fatal(at, f"this makes a token of more than {limits.MAX_TOKEN_LENGTH:,} characters")
        return text

    def _quoted(self, at: Token, tokens: list[Token]) -> Token:
        text = spelt(tokens)
        return _made(STRING, self._check_length('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"', at), at)

    def _pasted(self, left: Token, right: Token) -> list[Token]:
        text = self._check_length(left.text + right.text, left)
        if text.startswith(("//", "/*")) or len(tokens := tokens_of(text, "", self._reporter)) != 1:
            self._reporter.error(left, f"'##' makes '{text}', which is not one token")
            return [left, right]
        return [_made(tokens[0].kind, text, left)]
