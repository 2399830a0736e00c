"""Why input is refused. Whoever catches one of these knows the line."""

import re

# Reading does not check each step: bad text ends in one of these, which becomes a diagnostic at the line being read.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, AssertionError, ArithmeticError, RecursionError)

UNDEFINED = "is not defined in device code"

_NAME_PREFIX = re.compile(r"_Z(?:N[rVK]*[RO]?|Z)?(St)?")
_NAME_LENGTH = re.compile(r"L?(\d+)")
_OPERATORS = {
    **{"nw": " new", "na": " new[]", "dl": " delete", "da": " delete[]"},
    **{"cl": "()", "ix": "[]", "aS": "=", "eq": "==", "lt": "<", "pl": "+", "mi": "-", "ml": "*", "dv": "/"},
}


class Refusal(Exception):
    """The text is well formed, but the program cannot run. It is reported at the user's line."""


class Unsupported(Refusal):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is not supported in device code")


def source_name(symbol: str) -> str:
    """A mangled name's leading identifiers: enough for a user to recognise it."""
    if not (prefix := _NAME_PREFIX.match(symbol)):
        return symbol
    parts, position = ["std"] if prefix[1] else [], prefix.end()
    while length := _NAME_LENGTH.match(symbol, position):
        position = length.end() + int(length[1])
        parts.append(symbol[length.end() : position])
        if symbol[2] != "N":
            return "::".join(parts)
    rest = symbol[position : position + 2]
    if rest in _OPERATORS:
        parts.append(f"operator{_OPERATORS[rest]}")
    elif parts and re.fullmatch(r"[CD]\d", rest):
        parts.append("~" * (rest[0] == "D") + parts[-1])
    return "::".join(part for part in parts if not part.startswith("_GLOBAL__N")) or symbol
