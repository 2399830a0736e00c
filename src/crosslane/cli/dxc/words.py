"""How DXC spells a command line: `-T x`, `/T x`, `-Tx`, `-flag=x`, and `@FILE` for the words in a file."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from crosslane.compilers.source_files import read_flags
from crosslane.errors import FlagError

Flag = tuple[str, list[str]]  # its name without the dash, and its values

_LONGEST_JOINED = 2  # a longer name is not followed at once by its value, unless it ends in "=" or "-"
_MOST_RESPONSE_FILES = 100


def read_words(words: Sequence[str], arities: Mapping[str, int]) -> tuple[list[str], list[Flag]]:
    """The files and the flags. `arities` has the number of values that each flag takes."""
    files: list[str] = []
    flags: list[Flag] = []
    rest = deque(_expanded(words))
    while rest:
        word = rest.popleft()
        is_file = word == "-" or word[:1] not in ("-", "/") or (word[0] == "/" and os.path.isfile(word))
        if word == "--":
            return [*files, *rest], flags
        if not is_file and (flag := _matched(word[1:].removeprefix("-"), arities)):
            name, values = flag
            if (lacking := arities[name] - len(values)) > len(rest):
                raise FlagError(f"-{name} needs {'a value' if arities[name] == 1 else f'{arities[name]} values'}")
            flags.append((name, [*values, *(rest.popleft() for _ in range(lacking))]))
        elif not is_file and not (word[0] == "/" and ("." in word or "/" in word[1:])):
            raise FlagError(f"the flag '{word}' is not supported; -help lists those that are")
        elif word:  # scripts pass empty words for the flags that they leave out
            files.append(word)
    return files, flags


def _matched(spelling: str, arities: Mapping[str, int]) -> Flag | None:
    if (name := spelling.replace("_", "-")) in arities and not name.endswith("="):
        return name, []
    joined = (name for name, arity in arities.items() if arity and (len(name) <= _LONGEST_JOINED or name[-1] in "=-"))
    name = max(filter(spelling.startswith, joined), key=len, default="")
    return (name, [spelling[len(name) :]]) if name else None


def _expanded(words: Sequence[str]) -> Iterator[str]:
    rest, opened = deque(words), 0
    while rest:
        if not (word := rest.popleft()).startswith("@"):
            yield word
        elif (opened := opened + 1) > _MOST_RESPONSE_FILES:
            raise FlagError(f"there are more than {_MOST_RESPONSE_FILES} response files; does {word} name itself?")
        else:
            rest.extendleft(reversed(_words_in(word[1:])))


def _words_in(path: str) -> list[str]:
    """A backslash stays, as it must in a path."""
    import shlex

    lexer = shlex.shlex(read_flags(path), posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        return list(lexer)
    except ValueError as error:
        raise FlagError(f"@{path}: {str(error).lower()}") from None
