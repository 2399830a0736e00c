"""From one source file to an object."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from crosslane.compilers.programs import images
from crosslane.compilers.programs.assembly import check_assembly
from crosslane.compilers.programs.images import Image
from crosslane.compilers.programs.job import Job, NeedsLinkingError
from crosslane.compilers.programs.plain import compile_plain
from crosslane.compilers.programs.requests import request_for
from crosslane.compilers.request import Request
from crosslane.compilers.translation import unit_of
from crosslane.dialects.interface import interface_of
from crosslane.errors import CompileError, Location
from crosslane.frontends.cpp import disagreements, host_module, programs, refused_kernels
from crosslane.frontends.cpp.files import Files
from crosslane.frontends.llvm import editing, import_module
from crosslane.frontends.llvm.refusals import UNDEFINED
from crosslane.frontends.source import Options, Source
from crosslane.toolchain import clang, system


class Output(NamedTuple):
    content: bytes
    dependencies: tuple[Path, ...]  # the user's headers


def compile_source(path: str, language: str, job: Job, preprocess: bool = False) -> Output:
    request = request_for(path, job)
    if language in ("c", "c++"):
        return Output(*compile_plain(path, language, job, "-E" if preprocess else "-c"))
    with request.reporting():
        readings = _readings(request, language, job)
        if preprocess:
            outcome = readings.host.preprocess()
            text = outcome.output.replace(f'"{clang.MAIN_FILE}"', f'"{path}"').encode(errors="surrogateescape")
            return Output(text, readings.host.files.of_the_user(outcome.included))
        return _compile_both_sides(readings, language, job)


def _readings(request: Request, language: str, job: Job) -> programs.Readings:
    forced = [f"-U{name}" for name in job.undefines]
    for header in job.forced_includes:
        forced += ["-include", os.path.abspath(header) if os.path.exists(header) else header]
    host_system = system.installed(job.host_compiler)
    return programs.readings(
        Source(request.text, request.file, request.directory),
        Options(dict(request.defines), request.roots[1:], request.std),
        programs.Settings(language, host_system, tuple(job.host_flags), tuple(forced), job.contract, job.relocatable),
    )


def _compile_both_sides(readings: programs.Readings, language: str, job: Job) -> Output:
    files = readings.device.files
    with ThreadPoolExecutor(1) as beside:
        reading_for_host = beside.submit(readings.host.compile)
        device = readings.device.compile()
        device_ir, refused = refused_kernels.leave_out(editing.merge_renamed_variables(device.output), files)
        image = _image(device_ir, files, language, job)
        host = reading_for_host.result()
    disagreements.check_layouts(host.output, device_ir, files)
    disagreements.check_lambdas(host.output, device.output, files)
    managed = _initial_values(host_module.managed_variables(host.output), device_ir, files)
    llvm_ir = host_module.completed(refused_kernels.refuse_launches(host.output, refused), files, bytes(image), managed)
    if job.relocatable:
        llvm_ir += host_module.device_symbols(device_ir)
    content = clang.host_object(llvm_ir, readings.host.prelude.side.system, job.host_flags)
    return Output(content, files.of_the_user([*host.included, *device.included]))


def _image(llvm_ir: str, files: Files, language: str, job: Job) -> Image:
    if job.relocatable:
        text = editing.rename_debug_files(
            llvm_ir, lambda path: images.LIBRARY_FILE if files.is_library(path) else files.name(path)
        )
        return Image(files.source.name, language, text.encode(), None, job.fast_math)
    try:
        module = import_module(llvm_ir, fast_math=job.fast_math, is_library_file=files.is_library, file_name=files.name)
    except CompileError as error:
        if not (first := error.diagnostics[0]).message.endswith(UNDEFINED):
            raise
        hint = "; if another file defines it, build both with " + ("-fgpu-rdc" if language == "hip" else "-rdc=true")
        raise NeedsLinkingError([replace(first, message=first.message + hint)]) from None
    unit = unit_of(module)
    check_assembly(unit.interface)
    return Image(files.source.name, language, unit.text, unit.interface)


def _initial_values(symbols: Sequence[str], llvm_ir: str, files: Files) -> dict[str, bytes]:
    if not symbols:
        return {}
    module = import_module(llvm_ir, is_library_file=files.is_library, file_name=files.name, variables_only=True)
    renamed = editing.renamed_variables(llvm_ir)
    on_host = {renamed.get(symbol, symbol): symbol for symbol in symbols}
    variables = {on_host[one.symbol]: one for one in interface_of(module).variables if one.symbol in on_host}
    for variable in variables.values():
        if variable.relocations:
            problem = f"the __managed__ variable '{variable.name}' cannot start as the address of a variable"
            raise CompileError.at(module.symbols()[variable.symbol].location or Location(files.source.name), problem)
    return {symbol: variable.initial.ljust(variable.layout.size, b"\0") for symbol, variable in variables.items()}
