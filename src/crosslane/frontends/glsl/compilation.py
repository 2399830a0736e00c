"""The steps from a shader's text to its module."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crosslane.core.ir import Module
from crosslane.core.limits import deep_recursion
from crosslane.errors import CompileError, Location
from crosslane.frontends.glsl.checker import check_shader
from crosslane.frontends.glsl.directives import GlslPreprocessor
from crosslane.frontends.glsl.keywords import SPIRV_CLAUSES
from crosslane.frontends.glsl.language import Language
from crosslane.frontends.glsl.parser import Parser
from crosslane.frontends.glsl.settings import Settings
from crosslane.frontends.shading.compilation import ShaderCompilation
from crosslane.frontends.shading.lowering import lower
from crosslane.frontends.shading.stages import stage_of_file
from crosslane.frontends.shading.tokens import DIRECTIVE, Token

if TYPE_CHECKING:
    from crosslane.frontends.source import Options, Source, Translation


class Compilation(ShaderCompilation[Settings]):
    _BEFORE_LINE_MARKS = "#extension GL_GOOGLE_cpp_style_line_directive : enable\n"
    _SPELLING_SPIRV = frozenset([*SPIRV_CLAUSES, "spirv_type"])

    def _preprocess(self, text: str, folder: str | None) -> list[Token]:
        name, settings = self._name, self._settings
        self._language = language = Language(self.reporter, settings.stage or "", settings.spirv_version)
        self._preprocessor = GlslPreprocessor(language, self.includes, settings)
        with deep_recursion():
            tokens = list(self._preprocessor.tokens(name, text, folder))
        self.reporter.raise_harmful_errors()
        return tokens

    @property
    def source_language(self) -> tuple[str, int]:
        return "ESSL" if self._language.is_es else "GLSL", self._language.version

    def module(self) -> Module:
        language = self._language
        if not self._preprocessor.has_version:
            self.reporter.fatal(self.tokens[0], "a shader for Vulkan must start with its version, as in '#version 450'")
        language.stage = language.stage or self._settings.default_stage or ""
        if not language.stage:
            message = "the file's name does not tell the shader's stage; name one, or use '#pragma shader_stage(...)'"
            raise CompileError.at(Location(self._name), message)
        with deep_recursion():
            parser = Parser([token for token in self.tokens if token.kind != DIRECTIVE], language)
            return lower(check_shader(language, parser.declarations(), self.tokens[-1], self._settings))


def translate(source: Source, options: Options) -> Translation:
    """A shader whose stage nothing tells is a compute shader. The module is for Vulkan 1.2."""
    settings = Settings(options.stage, stage_of_file(source.name) or "GLCompute", options.defines, (1, 5))
    return Compilation.translation(source, options, settings)
