"""The steps from a shader's text to its module."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from crosslane.core.ir import Module
from crosslane.core.limits import deep_recursion
from crosslane.dialects import shader
from crosslane.errors import Location
from crosslane.frontends.hlsl.attributes import VULKAN
from crosslane.frontends.hlsl.checker import check_declarations
from crosslane.frontends.hlsl.entry import make_program
from crosslane.frontends.hlsl.legalising import legalise
from crosslane.frontends.hlsl.parser import Parser
from crosslane.frontends.hlsl.preprocessing import first_16_bit_type, preprocess, stage_of_pragma, warn_of_kernel_macros
from crosslane.frontends.hlsl.settings import Settings
from crosslane.frontends.shading.compilation import ShaderCompilation
from crosslane.frontends.shading.lowering import lower
from crosslane.frontends.shading.reports import Reporter
from crosslane.frontends.shading.stages import stage_of_file
from crosslane.frontends.shading.tokens import Token

if TYPE_CHECKING:
    from crosslane.frontends.source import Options, Source, Translation


class Compilation(ShaderCompilation[Settings]):
    _SPELLING_SPIRV = frozenset(name.removeprefix("vk::") for name in VULKAN if name.startswith("vk::ext_"))

    def _preprocess(self, text: str, folder: str | None) -> list[Token]:
        name, settings = self._name, self._settings
        may_tell_stage = not (settings.stage or settings.is_library)
        if may_tell_stage:
            settings = settings.but(stage=stage_of_file(name))
        tokens = preprocess(name, text, folder, self.includes, settings, self.reporter)
        if settings.infers_16_bit_types and not settings.has_16_bit_types and first_16_bit_type(tokens):
            settings, self.reporter = settings.but(has_16_bit_types=True), Reporter()  # and a macro says so
            tokens = preprocess(name, text, folder, self.includes, settings, self.reporter)
        if may_tell_stage:
            settings = settings.but(stage=stage_of_pragma(tokens, self.reporter) or settings.stage)
        warn_of_kernel_macros(tokens, self.reporter)
        self._settings = settings
        return tokens

    @property
    def source_language(self) -> tuple[str, int]:
        major, minor = self._settings.shader_model
        return "HLSL", 100 * major + 10 * minor

    def module(self) -> Module:
        if not self._settings.has_16_bit_types and (named := first_16_bit_type(self.tokens)):
            self.reporter.fatal(named, f"the type '{named.text}' needs -enable-16bit-types")
        with deep_recursion():
            parser = Parser(self.tokens, self._settings, self.reporter)
            context = check_declarations(parser.declarations(), self._settings, self.reporter)
            module = lower(make_program(context, self.tokens[-1]))
        for entry_point in module.walk(shader.EntryPoint):
            entry_point.language = "HLSL"
        legalise(module, self._settings, context.pipeline.must_be_dead, self._refuse)
        return module

    def _refuse(self, location: Location, message: str) -> NoReturn:
        self.reporter.fatal(next((each for each in self.tokens if each.location == location), self.tokens[-1]), message)


def translate(source: Source, options: Options) -> Translation:
    """The module is for Vulkan 1.2."""
    settings = Settings(options.entry, options.stage, options.defines, (1, 5), parts_clashes=True, **options.hlsl)
    return Compilation.translation(source, options, settings)
