"""Choose between the text of each piece of inline PTX and its meaning."""

from __future__ import annotations

from collections.abc import Callable

from crosslane.core.ir import Module
from crosslane.core.types import BOOL
from crosslane.dialects import ptx
from crosslane.dialects.builder import Builder
from crosslane.errors import CompileError
from crosslane.transforms.simplify import simplify


def choose_assembly(module: Module, has_instruction: Callable[[str], bool] | None = None) -> None:
    """`has_instruction` is None for a target that takes no PTX."""
    statements = module.walk(ptx.Assembly)
    for op in statements:
        if op.refusal and not has_instruction:
            raise CompileError.at(op.location, op.refusal)
    if questions := module.walk(ptx.HasInstructions):
        for question in questions:
            answer = has_instruction is not None and all(map(has_instruction, question.instructions))
            question.replace_with(Builder.before(question).constant(BOOL, answer))
        simplify(module)
    if statements and not has_instruction and (left := module.walk(ptx.Assembly)):
        raise CompileError.at(left[0].location, "inline PTX runs only on NVIDIA's devices")
