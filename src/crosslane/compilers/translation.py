"""The first half of a compile: source to IR, through the cache."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from crosslane import registry
from crosslane.abi.encoding import decode, encode
from crosslane.abi.interface import Interface
from crosslane.compilers import forks, includes
from crosslane.compilers.request import Request
from crosslane.compilers.source_entries import SourceEntry, extension_uses
from crosslane.errors import Diagnostic
from crosslane.toolchain import cache

if TYPE_CHECKING:
    from crosslane.core.ir import Module
    from crosslane.frontends.source import Translation


@dataclass
class Unit:
    """A source as IR, whose locations have portable file names."""

    interface: Interface
    instances: dict[str, str]  # the symbol of each requested name
    text: bytes
    included: includes.Snapshot = includes.NOTHING
    parsed: Module | None = None
    warnings: tuple[Diagnostic, ...] = ()  # with portable file names too

    def module(self) -> Module:
        if self.parsed is None:
            import crosslane.dialects  # noqa: F401  (declares the operations that the text names)
            from crosslane.core.parser import parse_module

            self.parsed = parse_module(self.text.decode(), check=False)
        return self.parsed

    def located_warnings(self, request: Request) -> tuple[Diagnostic, ...]:
        return tuple(_renamed(each, request.locate) for each in self.warnings)

    def stored(self) -> bytes:
        return json.dumps([encode(self.interface), self.instances, encode(self.warnings)]).encode() + b"\n" + self.text

    @staticmethod
    def restore(stored: bytes, included: includes.Snapshot = includes.NOTHING) -> Unit:
        header, _, text = stored.partition(b"\n")
        interface, instances, warnings = json.loads(header)
        return Unit(decode(interface), instances, text, included, warnings=decode(warnings))


def translate(request: Request, instances: tuple[str, ...] = ()) -> Unit:
    options = (request.language, request.name, request.defines, request.std, request.fast_math, len(request.roots))
    source_key = cache.key(
        cache.fingerprint(), repr((options, request.stage, request.entry, request.hlsl, instances)), request.text
    )
    entry = SourceEntry(cache.IR, source_key, request)
    if found := entry.get():
        return Unit.restore(*found)
    with forks.held_off():
        unit, dependencies = _translate_afresh(request, instances)
    entry.put(unit.stored(), unit.included, dependencies)
    return unit


def unit_of(module: Module) -> Unit:
    """From what a front end made."""
    from crosslane.core.printer import print_module
    from crosslane.dialects.interface import interface_of
    from crosslane.transforms.extensions import dialects_in, lower_dialect
    from crosslane.transforms.pipelines import clean_up

    dialects = dialects_in(module)
    clean_up(module)
    for dialect in dialects:
        extension_uses.count += 1
        lower_dialect(module, dialect)
    return Unit(interface_of(module), {}, print_module(module).encode(), parsed=module)


def rename_files(module: Module, rename: Callable[[str], str]) -> None:
    operations = module.walk()
    names = {file: rename(file) for file in {op.location.file for op in operations}}
    for op in operations:
        if names[op.location.file] != op.location.file:
            op.location = op.location._replace(file=names[op.location.file])


def _renamed(diagnostic: Diagnostic, rename: Callable[[str], str]) -> Diagnostic:
    return replace(diagnostic, file=rename(diagnostic.file), notes=tuple(_renamed(n, rename) for n in diagnostic.notes))


def translate_verbatim(request: Request, instances: tuple[str, ...] = ()) -> Module:
    """Not cleaned up, so that each variable is still a local with its name. It is not cached."""
    with forks.held_off(), request.reporting():
        return _run_front_end(request, instances, keeps_variables=True).module


def _translate_afresh(request: Request, instances: tuple[str, ...]) -> tuple[Unit, tuple[Path, ...]]:
    with request.reporting():
        translation = _run_front_end(request, instances)
        unit = unit_of(translation.module)
    unit.warnings, unit.instances = translation.warnings, dict(translation.instances)
    unit.included = includes.snapshot(request, includes.places_to_watch(request, translation.dependencies))
    return unit, translation.dependencies


def _run_front_end(request: Request, instances: tuple[str, ...], keeps_variables: bool = False) -> Translation:
    """The result has portable file names."""
    from crosslane.frontends.source import Options, Source

    # A temporary folder may be gone by the time that a template is instantiated.
    directory = request.directory if request.directory and request.directory.is_dir() else None
    source = Source(request.text, request.name, directory)
    options = Options(
        defines=dict(request.defines),
        include_dirs=request.roots[1:],
        std=request.std,
        fast_math=request.fast_math,
        instances=instances,
        stage=request.stage,
        entry=request.entry,
        hlsl=request.hlsl,
        keeps_variables=keeps_variables,
    )
    translation: Translation = registry.languages[request.language](source, options)
    if translation.own_spirv:
        from crosslane.targets.spirv import check_own_spirv

        check_own_spirv(translation.module, translation.own_spirv)
    portable = {os.path.abspath(path): request.portable_name(path) for path in translation.dependencies}

    def renamed(file: str) -> str:
        return file if file == source.name else portable.get(os.path.abspath(file), file)

    if portable:
        rename_files(translation.module, renamed)
    return replace(translation, warnings=tuple(_renamed(each, renamed) for each in translation.warnings))
