"""A kernel that needs what is not supported is left out, and the linker refuses a program that reaches its launch."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from crosslane.errors import NOWHERE, Location
from crosslane.frontends.cpp.files import Files
from crosslane.frontends.llvm.index import SYMBOL, ModuleIndex, debug_attachment
from crosslane.frontends.llvm.metadata import Metadata

PREFIX = "xl:unsupported:"

_LONG_DOUBLE = '"long double"'  # it is `double` in device code, and wider on the host
_CALLEE = re.compile(rf"\bcall [^@]*({SYMBOL.pattern})\(")


class Refusal(NamedTuple):
    what: str
    place: Location

    @property
    def symbol(self) -> str:
        place = f" at {quote(os.fsencode(self.place.file))}:{self.place.line}" if self.place.file else ""
        return f"{PREFIX}{self.what}{place}"

    @classmethod
    def of_symbol(cls, symbol: str) -> Refusal:
        if found := re.fullmatch(r"(.*) at (\S+):(\d+)", what := symbol.removeprefix(PREFIX)):
            return cls(found[1], Location(os.fsdecode(unquote_to_bytes(found[2])), int(found[3])))
        return cls(what, NOWHERE)


def leave_out(llvm_ir: str, files: Files) -> tuple[str, dict[str, Refusal]]:
    """The device pass's IR, in which those are kernels no longer, and why each is not."""
    if PREFIX not in llvm_ir and _LONG_DOUBLE not in llvm_ir:
        return llvm_ir, {}
    index = ModuleIndex(llvm_ir, files.source.name)
    search = _Search(index, Metadata(index, files.is_library, files.name))
    refusals = {kernel: search.within(kernel) or search.among_parameters(kernel) for kernel in index.kernels}
    refused = {kernel: refusal for kernel, refusal in refusals.items() if refusal}
    for header in (index.definitions[kernel].start for kernel in refused):
        index.lines[header] = index.lines[header].replace("ptx_kernel ", "", 1)
    return "\n".join(index.lines), refused


def refuse_launches(llvm_ir: str, refused: Mapping[str, Refusal]) -> str:
    """In the host pass's IR. A kernel that is not registered keeps its stub only if something refers to it."""
    for kernel, refusal in refused.items():
        if not (name := re.search(rf'^(@[\w.]+) = .* c"{re.escape(kernel)}\\00"', llvm_ir, re.M)):
            continue
        registration = rf"^.*@__cudaRegisterFunction\(ptr \S+, ptr (\S+), ptr {re.escape(name[1])},.*\n"
        if registered := re.search(registration, llvm_ir, re.M):
            opening = rf"^define [^@]*{re.escape(registered[1])}\(.*\n(?:[\w.]+:.*\n)?"
            call = rf'\g<0>  call void @"{refusal.symbol}"()\n'
            llvm_ir = re.sub(opening, call, llvm_ir.replace(registered[0], ""), flags=re.M)
    return llvm_ir + "".join(sorted({f'declare void @"{refusal.symbol}"()\n' for refusal in refused.values()}))


class _Search:
    def __init__(self, index: ModuleIndex, metadata: Metadata) -> None:
        self._index, self._metadata = index, metadata
        self._found: dict[str, Refusal | None] = {}

    def among_parameters(self, kernel: str) -> Refusal | None:
        subprogram = self._index.header(kernel).debug
        types = self._metadata.node(self._metadata.node(subprogram).get("type")).get("types")
        if any(map(self._leads_to_long_double, self._metadata.elements(types))):
            return Refusal("passing long double data to a kernel", self._metadata.declared_at(subprogram))
        return None

    def _leads_to_long_double(self, type: str | None) -> bool:
        """Through pointers, arrays and typedefs. `disagreements.py` sees to classes."""
        node = self._metadata.node(type)
        return self._leads_to_long_double(node["baseType"]) if "baseType" in node else node.get("name") == _LONG_DOUBLE

    def within(self, function: str) -> Refusal | None:
        """The first that it reaches, at the innermost line of the user's."""
        if function.startswith(PREFIX):
            return Refusal.of_symbol(function)
        if function not in self._found:
            self._found[function] = None
            for line in map(self._index.lines.__getitem__, self._index.definitions.get(function, ())):
                if (callee := _CALLEE.search(line)) and (refusal := self.within(self._index.symbol(callee[1]))):
                    if not refusal.place.file and (attachment := debug_attachment(line)):
                        refusal = refusal._replace(place=self._metadata.location(attachment))
                    self._found[function] = refusal
                    break
        return self._found[function]
