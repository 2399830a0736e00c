"""The user's names as identifiers that mean nothing else to any C++ compiler."""

from __future__ import annotations

import errno
import itertools
import re
from collections.abc import Iterable

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl
    concept const consteval constexpr constinit const_cast continue contract_assert co_await co_return co_yield decltype
    default delete do double dynamic_cast else enum explicit export extern false float for friend goto if import inline
    int long module mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public
    register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch
    template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile
    wchar_t while xor xor_eq
"""
_MACROS = """
    alloca assert errno i386 linux math_errhandling offsetof sched_priority setjmp stderr stdin stdout strdupa strndupa
    unix BIG_ENDIAN BUFSIZ BYTE_ORDER EOF INFINITY LITTLE_ENDIAN MAXFLOAT NAN NULL SNAN WEOF
"""
_RESERVED = frozenset([*_KEYWORDS.split(), *_MACROS.split(), *errno.errorcode.values(), "std", "crosslane"])
_FAMILIES_OF_MACROS = re.compile(
    r"(M|FP|FLT|DBL|LDBL|HUGE|LC|SEEK|EXIT|CLOCK|CLOCKS|SCHED|PTHREAD|ATOMIC|CROSSLANE)_[A-Z0-9]\w*"
    r"|(U?INT\w*|U?L?LONG|U?SHRT|[USW]?CHAR|SIZE|RAND|TMP|PATH|NAME|FILENAME|FOPEN)_(MIN|MAX|WIDTH|BIT)"
    r"|va_(arg|copy|end|start)|(hto[bl]e(16|32|64)|[bl]e(16|32|64)toh)"
)


def identifier(name: str, otherwise: str) -> str:
    """`ns::reduce<float, -1>` becomes `ns_reduce_float_m1`."""
    if not re.fullmatch(r"[A-Za-z]\w*|_[a-z0-9]\w*", name, re.ASCII) or "__" in name:
        name = re.sub(r"-(?=\d)", "m", name.replace("(anonymous namespace)", "").replace("*", " ptr"))
        name = "".join(c if c.isascii() else f" u{ord(c):04x} " for c in name)
        name = "_".join(re.findall(r"[A-Za-z0-9]+", name)) or otherwise
        name = f"{otherwise}_{name}" if name[0].isdigit() else name
    return f"{name}_" if name in _RESERVED or _FAMILIES_OF_MACROS.fullmatch(name) else name


class Scope:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = set(taken)

    def claim(self, name: str, otherwise: str) -> str:
        wanted = identifier(name, otherwise)
        numbered = (f"{wanted.rstrip('_')}_{number}" for number in itertools.count(2))
        free = next(one for one in itertools.chain([wanted], numbered) if one not in self.taken)
        self.taken.add(free)
        return free
