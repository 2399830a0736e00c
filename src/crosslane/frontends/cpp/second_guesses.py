"""Other surroundings for a source that Clang rejects. Each costs time or names, so only a source that fails gets it."""

from __future__ import annotations

import os
import re
from pathlib import Path

from crosslane.frontends.cpp import prelude
from crosslane.frontends.cpp.files import Files
from crosslane.toolchain.clang import Outcome

_LACKS_A_NAME = re.compile(
    r"namespace 'std|template 'std::|type '(const )?std::|^no (template named|matching function for call)"
    r"|^unknown type name|^use of undeclared identifier"
)
_IMPLIED_FLAGS = ["-include", str(prelude.HEADERS / "crosslane" / "implied_by_hip.h")]
# An error, the headers of which the source must have one, and the flags that may mend it.
_OTHER_NAMES: list[tuple[str, list[str], list[str]]] = [
    (
        r"^(unknown type name|use of undeclared identifier) 'uchar'|'uchar' in the global namespace",
        [],
        ["-include", str(prelude.HEADERS / "crosslane" / "uchar.h")],
    ),
    (
        r"^use of undeclared identifier 'cuda'|'cuda' in the global namespace|in namespace 'cuda(::std)?'",
        ["cub/config.cuh", "cooperative_groups.h"],
        ["-include", str(prelude.HEADERS / "crosslane" / "libcu" / "implied.h")],
    ),
    (r"^reference to 'numeric_limits' is ambiguous", ["cuda/std/limits"], ["-D__XL_PLAIN_LIMITS"]),
]
_COMPILER_MACRO = re.compile(rb"\b(?:__NVCC__|__CUDA__)\b")
_THE_OTHER = {b"__NVCC__": b"__CUDA__", b"__CUDA__": b"__NVCC__"}


def implied_headers(outcome: Outcome) -> list[str]:
    """Flags that include the standard headers which AMD's runtime header brings along, if one may be missing."""
    errors = [complaint.diagnostic for complaint in outcome.complaints if complaint.diagnostic.severity == "error"]
    return _IMPLIED_FLAGS if any(_LACKS_A_NAME.search(error.message) for error in errors) else []


def other_names(outcome: Outcome, flags: list[str]) -> list[str]:
    """Flags that declare a name which is missed, or leave out one that clashes, unless they are among `flags`."""
    for error, headers, more in _OTHER_NAMES:
        applies = not headers or any(str(prelude.HEADERS / header) in outcome.included for header in headers)
        if (
            applies
            and more[-1] not in flags
            and any(re.search(error, one.diagnostic.message) for one in outcome.complaints)
        ):
            return more
    return []


def library_told_of_clang(outcome: Outcome, files: Files) -> dict[Path, bytes]:
    """The headers of a library that fails, changed so that they take the compiler for Clang rather than nvcc.

    A library such as Eigen has a way for each, and that for nvcc counts on its not checking the other side's functions.
    The program's own files are left alone: without `__NVCC__` they might quietly do something else.
    """
    errors = (one.diagnostic for one in outcome.complaints if one.diagnostic.severity == "error")
    if not (first := next(errors, None)) or not first.file or files.is_main(first.file):
        return {}
    headers = {files.locate(file) for file in outcome.included}
    texts = {path: path.read_bytes() for path in headers if path.is_file() and not path.is_relative_to(prelude.HEADERS)}
    aware = [path for path, text in texts.items() if all(name in text for name in (*_THE_OTHER, b"__clang__"))]
    folders = [Path(os.path.commonpath([path.parent, files.locate(first.file)])) for path in aware]
    folder = max(folders, key=lambda one: len(one.parts), default=None)
    if not folder or files.locate(os.curdir).is_relative_to(folder):
        return {}
    return {
        path: _COMPILER_MACRO.sub(lambda found: _THE_OTHER[found[0]], text)
        for path, text in texts.items()
        if path.is_relative_to(folder) and _COMPILER_MACRO.search(text)
    }
