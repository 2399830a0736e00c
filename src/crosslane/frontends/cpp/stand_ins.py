"""What is read in place of the headers of a library that is not here."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from crosslane.frontends.cpp import libraries, prelude
from crosslane.frontends.cpp.files import Files
from crosslane.frontends.cpp.libraries import Library

FOLDER = prelude.HEADERS / "absent"  # exists only in Clang's overlay
INCLUDE = re.compile(r'#\s*include\s*[<"]([^>"\n]+)')

_DECLARATIONS = Path(__file__).with_name("absent")
_NOT_FOUND = re.compile(r"'(.*)' file not found")
_ASKED_ABOUT = re.compile(r'__has_include\s*\(\s*[<"]([^>"\n]+)')

# What the libraries' headers include and sources take for granted. Each is slow, so it comes only if it is named.
_BROUGHT_ALONG = {
    "algorithm": r"\bstd\s*::\s*(min|max|clamp)\b",
    "array": r"\bstd\s*::\s*array\b",
    "cuda_fp16.h": r"\b__half|\bhalf2?\s*[*>]",
    "cuda_bf16.h": r"\b(__)?nv_bfloat16",
    "cuComplex.h": r"\bcu(Float|Double)?Complex\b",
}
_SPELLINGS_OF_HIP = {
    r"<cuComplex\.h>": "<hip/hip_complex.h>",
    r"<cuda_": "<hip/hip_",
    r"<library_types": "<hip/library_types",
    r"(?<![a-z])cu(?=blas|rand|fft|sparse|BLAS|RAND|FFT|SPARSE)": "hip",
    r"CUDA|CU(?=BLAS|RAND|FFT|SPARSE)": "HIP",
}


def not_found(message: str) -> str | None:
    """The header that an error of Clang's misses."""
    return found[1] if (found := _NOT_FOUND.match(message)) else None


def library_of(header: str, files: Files) -> Library | None:
    """A folder of the user's may have a library's name."""
    top, slash, _ = header.partition("/")
    folder = files.source.directory
    return None if slash and folder and (folder / top).is_dir() else libraries.of_header(header)


def likely_headers(code: str, files: Files) -> set[str]:
    """A compiler stops at the first missing header, so the others are guessed. One that is asked about stays absent."""
    return {header for header in INCLUDE.findall(code) if library_of(header, files)} - set(_ASKED_ABOUT.findall(code))


def headers_among(included: Iterable[str]) -> list[str]:
    return [Path(path).relative_to(FOLDER).as_posix() for path in included if path.startswith(f"{FOLDER}/")]


def for_kernels(header: str, user_code: str) -> bytes:
    """Nothing of the library itself, since host code is left out."""
    if not re.match(r"torch/|ATen/|c10/|THC/|thrust/|cublas|cufft|cusparse|cusolver", header):
        return b""
    needed = [name for name, use in _BROUGHT_ALONG.items() if re.search(use, user_code)]
    if re.match(r"(ATen|c10)/cuda/|THC/", header) and "CUDA_VERSION" in user_code:
        needed.append("cuda.h")
    return "".join(map("#include <{}>\n".format, needed)).encode()


def for_programs(headers: Iterable[str]) -> dict[str, bytes]:
    """For those that are a vendor's, and for what their stand-ins include in turn. Any compiler can read them."""
    result: dict[str, bytes] = {}
    pending = sorted(headers)
    while pending:
        header = pending.pop()
        if header not in result and (library := libraries.of_header(header)) in libraries.VENDORS and library:
            result[header] = (text := _declarations(library)).encode()
            pending += [one for one in INCLUDE.findall(text) if not (prelude.HEADERS / one).exists()]
    return result


def _declarations(library: Library) -> str:
    text = "#pragma GCC system_header\n#include <crosslane/absent.h>\n"
    text += f"#include <{library.runtime}>\n" if library.runtime else ""
    if library.stand_in.startswith("<"):
        text += f"#include {library.stand_in}\n"
    elif library.stand_in:
        text += (_DECLARATIONS / library.stand_in).read_text()
    for pattern, spelling in _SPELLINGS_OF_HIP.items() if library.runtime == libraries.HIP else ():
        text = re.sub(pattern, spelling, text)
    return text
