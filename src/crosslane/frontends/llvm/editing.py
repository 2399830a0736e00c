"""Changes to the text of LLVM IR as Clang writes it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable

from crosslane.frontends.llvm.cursor import string_of

_DEBUG_FILE = re.compile(r'!DIFile\(filename: ("[^"]*"), directory: ("[^"]*")')
_RENAMED_VARIABLE = re.compile(r"^@((\w+)__static__[0-9a-f]+) = ", re.M)


def quoted(data: bytes) -> str:
    """As a string of LLVM's."""
    return '"' + "\\" * bool(data) + data.hex("\\") + '"'


def rename_debug_files(llvm_ir: str, rename: Callable[[str], str]) -> str:
    def renamed(found: re.Match[str]) -> str:
        name, folder = string_of(found[1]), string_of(found[2])
        path = rename(name if folder in (".", "/") else posixpath.join(folder, name))
        return f'!DIFile(filename: {quoted(os.fsencode(path))}, directory: "."'

    return _DEBUG_FILE.sub(renamed, llvm_ir)


def renamed_variables(llvm_ir: str) -> dict[str, str]:
    """The static variables of relocatable code that the host uses: the host's symbol for each, and the device's."""
    return {found[2]: found[1] for found in _RENAMED_VARIABLE.finditer(llvm_ir)}


def merge_renamed_variables(llvm_ir: str) -> str:
    """Clang renames one on meeting the host's first use, and leaves the code before that with a second variable."""
    for old, new in renamed_variables(llvm_ir).items():
        llvm_ir = re.sub(rf"@{old}(?![\w.$])", f"@{new}", re.sub(rf"\n@{old} = .*", "", llvm_ir))
    return llvm_ir
