"""SPIR-V's own instructions, for all that shaders do and the other dialects lack: `dot`, images, subgroups, stages.

Each means what the SPIR-V specification says. There is one class for each kind of effect, which is all that general
passes need to know.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from crosslane.core.ir import Attribute, Operation
from crosslane.dialects.shader_types import DECORATIONS, Decorations, is_form, symbols_in_forms
from crosslane.dialects.shader_types import VALUE as VALUE


class Instruction(Operation, typing="any... -> any..."):
    """`opcode` is a name of the core grammar ("OpDot"), or of the extended `set` ("Normalize").

    `form` lists the instruction's operands, as `shader_types.is_form` says; a text in the place of an id is an
    OpString. An empty form stands for a `VALUE` for each operand. `signed` lists the operands, and with -1 the result,
    whose integers must be declared signed, and `unsigned` likewise; the others may be either. The `decorations` are
    those of the result.
    """

    opcode = Attribute(str)
    set = Attribute(str, "")
    form = Attribute[tuple[Any, ...]](tuple, ())
    signed = Attribute[tuple[int, ...]](tuple, ())
    unsigned = Attribute[tuple[int, ...]](tuple, ())
    decorations = Attribute[Decorations](tuple, (), must_be=DECORATIONS)

    @property
    def has_offset(self) -> bool:
        """Whether it has the image operand for an offset that need not be constant."""
        return self.opcode.startswith("OpImage") and any("Offset" in str(item).split("|") for item in self.form)

    def references(self) -> Iterable[str]:
        return symbols_in_forms(self.form, *self.decorations)

    def problem(self) -> str | None:
        from crosslane.spirv import grammar

        instructions = grammar.extended_set(self.set) if self.set else grammar.core()
        if not instructions or not (entry := instructions.by_name.get(self.opcode)):
            return f"names '{self.opcode}', which is no instruction of {self.set or 'SPIR-V'}"
        if len(self.results) != entry.has_type if not self.set else len(self.results) > 1:
            return f"has {len(self.results)} results, which does not suit '{self.opcode}'"
        if not is_form(self.form) or (self.form and self.form.count(VALUE) != len(self.operands)):
            return "needs a form with a place for each operand"
        least = sum(not operand.quantifier for operand in entry.operands)
        if len(self.form or self.operands) < least:
            return f"has too few operands for '{self.opcode}'"
        if not all(index in range(-1, len(self.operands)) for index in (*self.signed, *self.unsigned)):
            return "gives a sign to an operand that it lacks"
        return None


class Compute(Instruction, name="spirv.compute", typing="any... -> any"):
    """Its result follows from its operands alone, and it is harmless for any of them."""


class Read(Instruction, name="spirv.read"):
    """It reads memory or the thread's state, or may fault."""

    reads = True


class Exchange(Instruction, name="spirv.exchange"):
    """It may read, and depends on which threads reach it together: a subgroup operation or a derivative."""

    reads = convergent = True


class Effect(Instruction, name="spirv.effect"):
    """It may do anything."""

    reads = writes = convergent = True


class Stop(Instruction, name="spirv.stop", typing="any... ->"):
    """It ends the thread, as OpKill does."""

    writes = terminator = True

    def problem(self) -> str | None:
        return "is no jump, so it takes no 'depth'" if self.target else super().problem()
