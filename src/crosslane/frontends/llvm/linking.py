"""Several files' device code as one LLVM module, which is then imported as a whole.

Calls through pointers and virtual calls need the whole program, so linking comes before the import. It runs no pass.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from crosslane.errors import NOWHERE, CompileError
from crosslane.frontends.llvm.refusals import source_name

_STATIC_FOR_THE_HOST = re.compile(r"(?<=[@$])[\w.]+__(static|intern)__[0-9a-f]+\b")  # Clang makes these external
_DEFINED_TWICE = re.compile(r"named '(.*)': symbol multiply defined")


def link(modules: Sequence[tuple[str, str]], own_symbol: Callable[[str, int], str]) -> str:
    """Takes each file's name and text. `own_symbol` names what is static, from its name and its file's number."""
    import llvmlite.binding as llvm

    context = llvm.create_context()
    whole = None
    for number, (name, text) in enumerate(modules):
        module = llvm.parse_assembly(_with_own_symbols(text, number, own_symbol), context)
        for value in (*module.functions, *module.global_variables):
            if value.linkage == llvm.Linkage.internal:
                value.name = own_symbol(value.name, number)
                value.linkage = llvm.Linkage.external  # or the linker would drop what only the host refers to
            elif value.linkage == llvm.Linkage.linkonce_odr:
                value.linkage = llvm.Linkage.weak_odr
        try:
            whole.link_in(module) if whole else (whole := module)
        except RuntimeError as error:
            twice = _DEFINED_TWICE.search(str(error))
            problem = f"'{source_name(twice[1])}' is defined in another file too" if twice else str(error).strip()
            raise CompileError.at(NOWHERE._replace(file=name), f"cannot link device code: {problem}") from None
    return str(whole)


def _with_own_symbols(text: str, file: int, own_symbol: Callable[[str, int], str]) -> str:
    """In the text, since llvmlite cannot rename a symbol's comdat."""
    return _STATIC_FOR_THE_HOST.sub(lambda found: own_symbol(found[0], file), text)
