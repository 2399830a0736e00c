"""A shader's tokens, and the settings that its text implies."""

from __future__ import annotations

from collections.abc import Sequence

from crosslane.abi.stages import no_such_stage, stage_named
from crosslane.core.limits import deep_recursion
from crosslane.frontends.hlsl.predefined import macros_of
from crosslane.frontends.hlsl.settings import Settings
from crosslane.frontends.shading.preprocessor import Includes, Preprocessor
from crosslane.frontends.shading.reports import Reporter
from crosslane.frontends.shading.tokens import Directive, Token, spelt

_16_BIT_SCALARS = ("float16_t", "int16_t", "uint16_t")
_FEATURES = ("hlsl_vk_buffer_pointer",)


def preprocess(
    name: str, text: str, folder: str | None, includes: Includes, settings: Settings, reporter: Reporter
) -> list[Token]:
    preprocessor = Preprocessor(reporter, includes, is_like_clang=True)
    preprocessor.macros.predefine_computed("__has_feature(name)", lambda at, name: int(spelt(name) in _FEATURES))
    for macro, replacement in (*macros_of(settings).items(), *settings.defines.items()):
        preprocessor.macros.predefine(macro, replacement)
    with deep_recursion():
        tokens = list(preprocessor.tokens(name, text, folder))
    reporter.raise_harmful_errors()
    return tokens


def first_16_bit_type(tokens: Sequence[Token]) -> Token | None:
    """The first name that DXC has only with -enable-16bit-types, unless the shader defines such names for itself."""
    for at, token in enumerate(tokens):
        if token.text.startswith(_16_BIT_SCALARS) and token.text.rstrip("1234x") in _16_BIT_SCALARS:
            is_defined = tokens[at + 1].text == ";" or tokens[at - 1].text == "using"
            return None if is_defined else token
    return None


def warn_of_kernel_macros(tokens: Sequence[Token], reporter: Reporter) -> None:
    """Unity's `#pragma kernel NAME MACRO...` asks its editor to define those, and a compiler never hears of it."""
    for token in tokens:
        if isinstance(token, Directive):
            match token.operands:
                case [first, _, macro, *_] if first.text == "kernel":
                    reporter.warning(macro, f"'#pragma kernel' does not define '{macro.text}'; give it as an option")


def stage_of_pragma(tokens: Sequence[Token], reporter: Reporter) -> str | None:
    """glslc's `#pragma shader_stage(NAME)`."""
    for token in tokens:
        if isinstance(token, Directive):
            match [operand.text for operand in token.operands]:
                case ["shader_stage", "(", name, ")"]:
                    return stage_named(name) or reporter.fatal(token.operands[2], no_such_stage(name))
    return None
