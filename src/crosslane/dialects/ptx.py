"""NVIDIA's inline assembly, kept as text for the targets that can take it.

Where a statement's meaning is known, it stands as `if (ptx.has_instructions) ptx.assembly else its meaning`.
"""

from __future__ import annotations

import re

from crosslane.core.ir import Attribute, Operation

PLACEHOLDER = re.compile(r"\$(?:\$|\{(\d{1,4}|:uid)\}|)")


class NamesInstructions(Operation):
    instructions = Attribute[tuple[str, ...]](tuple, ())  # each with its modifiers


class HasInstructions(NamesInstructions, name="ptx.has_instructions", typing="-> i1"):
    """Whether the target takes PTX, and its processor has all of the `instructions`."""


class Assembly(NamesInstructions, name="ptx.assembly", typing="scalar any... -> scalar any..."):
    """One `asm` statement. Its `text` and `constraints` are as LLVM has them: `${0}` is the first result.

    It needs the `declarations` of registers once in its function. `refusal` says why no other target can run it.
    """

    reads = writes = convergent = True
    text = Attribute(str)
    constraints = Attribute[tuple[str, ...]](tuple, ())  # one for each result, then for each operand
    declarations = Attribute(str, "")
    volatile = Attribute(bool, False)
    refusal = Attribute(str, "")

    def problem(self) -> str | None:
        count = len(self.results) + len(self.operands)
        if len(self.constraints) != count:
            return "needs a constraint for each result and operand"
        for found in PLACEHOLDER.finditer(self.text):
            if found[0] == "$" or (found[1] and found[1].isdigit() and int(found[1]) >= count):
                return "has a '$' that names no operand"
        return None
