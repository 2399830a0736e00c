"""Which language a source is in. One command stands for both nvcc and hipcc, which read the same names differently."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from crosslane.compilers.programs.job import Input, Job
from crosslane.errors import CompileError, Location

EXTENSIONS = {
    **dict.fromkeys((".cu", ".cuh"), "cuda"),
    **dict.fromkeys((".cpp", ".cc", ".cxx", ".c++", ".C", ".cp"), "c++"),
    ".hip": "hip",
    ".c": "c",
}
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.S)
_INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n\0]+)', re.M)
_HIP_HEADER = re.compile(r"(hip|hipcub|hipblas|hiprand|rocblas|rocprim)/.+")
_CUDA_HEADER = re.compile(r"cuda(_\w+)?\.h")
_MOST_FILES = 500


def language_of(source: Input, job: Job) -> str:
    """cuda, hip, c++ or c."""
    if source.language:
        return source.language
    language = EXTENSIONS.get(os.path.splitext(source.path)[1])
    if not language:
        problem = "the extension does not tell the language, so name one with -x"
        raise CompileError.at(Location(source.path), problem)
    if language in ("hip", "c") or job.vendor == "cuda":
        return language
    if job.vendor == "hip" or any(macro.startswith("__HIP_PLATFORM_") for macro in job.defines):
        return "hip"
    headers = set(_included(Path(source.path), job))
    if any(map(_HIP_HEADER.fullmatch, headers)) and not any(map(_CUDA_HEADER.fullmatch, headers)):
        return "hip"
    return "cuda" if re.search(rb"<<<.*>>>", _code(Path(source.path))) else language


def _included(source: Path, job: Job) -> Iterator[str]:
    """The names in the source's #include lines, and in those of the user's headers."""
    files = [source]
    for file in files:
        for name in map(os.fsdecode, _INCLUDE.findall(_code(file))):
            yield name
            places = (Path(folder, name) for folder in (str(file.parent), *job.include_dirs))
            found = next((place.resolve() for place in places if os.path.isfile(place)), None)
            is_vendors = _HIP_HEADER.fullmatch(name) or _CUDA_HEADER.fullmatch(name)
            if found and not is_vendors and found not in files and len(files) < _MOST_FILES:
                files.append(found)


def _code(file: Path) -> bytes:
    return _COMMENT.sub(b" ", file.read_bytes()) if os.access(file, os.R_OK) and file.is_file() else b""
