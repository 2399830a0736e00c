"""From a job to its products, in each language."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Protocol

from crosslane.compilers.shader_builds.jobs import LANGUAGES, Job
from crosslane.compilers.source_files import read_source
from crosslane.errors import CompileError, Diagnostic, Location

if TYPE_CHECKING:
    from crosslane.core.ir import Module
    from crosslane.frontends import glsl, hlsl


class Build(Protocol):
    @property
    def includes(self) -> Collection[str]:
        """The files that were included, by the paths that led to them."""

    @property
    def warnings(self) -> Sequence[Diagnostic]:
        """Those that have been given so far."""

    def preprocessed(self) -> str: ...

    def binary(self, checked: bool) -> bytes:
        """`checked` runs the validator on what the compiler has made."""


def start(job: Job) -> Build:
    text = (read_source(job.file) if job.text is None else job.text).removeprefix("\ufeff")
    extension = os.path.splitext(job.file)[1].lower()
    if extension == ".spvasm" and not (job.language or job.stage):
        return _Assembly(job, text)
    if (language := job.chosen_language) not in LANGUAGES:
        message = f"the language '{language}' is not supported; the languages of shaders are {', '.join(LANGUAGES)}"
        raise CompileError.at(Location(job.file), message)
    return _Shader(job, text, _preprocess_hlsl(job, text) if language == "hlsl" else _preprocess_glsl(job, text))


def _preprocess_glsl(job: Job, text: str) -> glsl.Compilation:
    from crosslane.frontends.glsl import Compilation, Settings
    from crosslane.frontends.shading.stages import stage_of_file

    settings = Settings(
        stage=job.stage,
        default_stage=stage_of_file(job.file),
        defines=job.defines,
        spirv_version=job.spirv_version,
        std=job.std,
        binds_automatically=job.binds_automatically,
        locates_automatically=job.locates_automatically,
        binding_bases=job.binding_bases,
    )
    return Compilation(job.file, text, os.path.dirname(job.file), job.include_dirs, settings)


def _preprocess_hlsl(job: Job, text: str) -> hlsl.Compilation:
    from crosslane.frontends.hlsl import Compilation, Settings

    settings = Settings(job.entry, job.stage, job.defines, job.spirv_version, **job.hlsl)
    return Compilation(job.file, text, os.path.dirname(job.file), job.include_dirs, settings)


def _adjust_entry_points(module: Module, job: Job) -> None:
    from crosslane.dialects.shader import EntryPoint

    for entry in module.body:
        if isinstance(entry, EntryPoint):
            entry.entry_name = job.entry_name or entry.entry_name
            entry.modes = tuple(dict.fromkeys((*entry.modes, *job.modes)))


class _Shader:
    def __init__(self, job: Job, text: str, compilation: glsl.Compilation | hlsl.Compilation) -> None:
        self._job, self._text, self._compilation = job, text, compilation
        self.includes = compilation.includes.read
        self.warnings = compilation.reporter.diagnostics
        self.preprocessed = compilation.preprocessed

    def binary(self, checked: bool) -> bytes:
        from crosslane.spirv import binary, edits
        from crosslane.targets import spirv

        job, module = self._job, self._compilation.module()
        _adjust_entry_points(module, job)
        if checked and (location := self._compilation.own_spirv):
            spirv.check_own_spirv(module, location)
        if job.optimises:
            from crosslane.transforms.remove_unused_interface import remove_unused_interface

            spirv.optimise(module)
            remove_unused_interface(module, job.keeps_unused_resources, job.keeps_unused_inputs)
        code = spirv.binary_of(module, lines=job.has_debug_info, checked=checked, extensions=job.allowed_extensions)
        drops_names = job.optimises and not (job.keeps_names or job.has_debug_info)
        if not (drops_names or job.has_debug_info or job.prefers_numbers_to_nans):
            return code
        edited = binary.parse(code)
        if drops_names:
            edits.drop_names(edited)
        if job.has_debug_info:
            edits.add_sources(edited, *self._compilation.source_language, {job.file: self._text, **self.includes})
        if job.prefers_numbers_to_nans:
            edits.prefer_numbers_to_nans(edited)
        return binary.write(edited)


class _Assembly:
    """It is assembled as it is."""

    includes = warnings = ()

    def __init__(self, job: Job, text: str) -> None:
        self._job, self._text = job, text

    def preprocessed(self) -> str:
        return self._text

    def binary(self, checked: bool) -> bytes:
        from crosslane.spirv import binary
        from crosslane.spirv.assembler import assemble

        return binary.write(assemble(self._text, self._job.file, self._job.spirv_version))
