"""The host pass's LLVM IR, made ready to compile: it gets the device code, and registers that before anything runs."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from crosslane.errors import CompileError, Location
from crosslane.frontends.cpp.files import Files
from crosslane.frontends.llvm.editing import quoted, rename_debug_files

_IMAGE = re.compile(r'^(@[\w.]+ = private constant ).*, section "(?:\.nv_fatbin|__nv_relfatbin)".*', re.M)
_MANAGED = re.compile(r'^(@(\S+) = .*?\bglobal )(.*) undef, section "xl\.managed"(.*)', re.M)
_ALIGNMENT = re.compile(r", align (\d+)")
_PAGE = 4096
_CONSTRUCTOR = "{ i32 65535, ptr @__cuda_module_ctor,"
_EARLY_CONSTRUCTOR = "{ i32 100, ptr @__cuda_module_ctor,"  # the user's priorities start at 101
# Clang names these after the file, so two files of one name would clash.
_LINKED_BINARY = re.compile(r"@__cudaRegisterLinkedBinary__nv_\w+")
# Without what is static, what the importer provides, and dynamic shared memory.
_SHARED_WITH_OTHER_FILES = re.compile(
    r"^(?:define|(?P<declared>declare)) (?!internal |private )[^@\n]*@(?!__|vprintf\()(?P<function>\w+)\("
    r"|^@(?!__)(?P<variable>\w+) = (?!internal |private |.*addrspace\(3\) global)(?P<external>external )?",
    re.M,
)
_WRAPPER_ALIAS = re.compile(r"^@__fatbinwrap__nv_.*", re.M)


def managed_variables(llvm_ir: str) -> list[str]:
    return [found[2] for found in _MANAGED.finditer(llvm_ir)]


def completed(llvm_ir: str, files: Files, image: bytes, managed: Mapping[str, bytes]) -> str:
    """`managed` has the initial bytes of each `__managed__` variable, whose home is the host's memory."""

    def initialised(found: re.Match[str]) -> str:
        if found[2] not in managed:
            raise CompileError.at(Location(files.source.name), f"the device pass does not see the variable {found[2]}")
        # In pages of its own, since a GPU maps whole ones.
        initial = managed[found[2]] + bytes(-len(managed[found[2]]) % _PAGE)
        rest = _ALIGNMENT.sub(lambda given: f", align {max(int(given[1]), _PAGE)}", found[4])
        return f"{found[1]}{_bytes(initial)}{rest}"

    llvm_ir = _MANAGED.sub(initialised, llvm_ir)
    for symbol in managed:
        call = rf"@__cudaRegisterVar(?=\(ptr %\w+, ptr @{re.escape(symbol)},)"
        llvm_ir = re.sub(call, "@__xl_register_managed_variable", llvm_ir)
    llvm_ir += "declare void @__xl_register_managed_variable(ptr, ptr, ptr, ptr, i32, i64, i32, i32)\n"
    llvm_ir = _WRAPPER_ALIAS.sub("", _LINKED_BINARY.sub("@__xl_register_relocatable", llvm_ir))
    llvm_ir = llvm_ir.replace(_CONSTRUCTOR, _EARLY_CONSTRUCTOR)
    llvm_ir = _IMAGE.sub(lambda found: f"{found[1]}{_bytes(image)}, align 8", llvm_ir)
    name = quoted(os.fsencode(files.source.name))
    llvm_ir = re.sub(r"^source_filename = .*", lambda _: f"source_filename = {name}", llvm_ir, count=1, flags=re.M)
    return rename_debug_files(llvm_ir, lambda path: os.path.abspath(files.name(path)))


def device_symbols(device_ir: str) -> str:
    """Host IR that shows a linker what relocatable device code defines and needs, so it finds that in libraries.

    Nothing refers to these symbols, so one that stays undefined is reported where the device code is linked.
    """
    lines = []
    for found in _SHARED_WITH_OTHER_FILES.finditer(device_ir):
        marker = f"xl.device.{found['function'] or found['variable']}"
        is_needed = found["declared"] or found["external"]
        lines += [f".globl {marker}"] if is_needed else [f".weak {marker}", f".hidden {marker}", f".set {marker}, 0"]
    return "".join(f'module asm "{line}"\n' for line in lines)


def _bytes(data: bytes) -> str:
    return f"[{len(data)} x i8] " + (f"c{quoted(data)}" if any(data) else "zeroinitializer")
