"""Inline PTX, as its text and as the IR that it means.

Invariants
- Every register is a local, so a guarded instruction is a plain `if`, and later passes make values of them all.
- An instruction has a meaning only if each of its modifiers has been understood. Else only NVIDIA runs its statement.
- Registers that are declared outside braces, and the carry flag, last from one statement to the next.
"""

from crosslane.frontends.llvm.ptx.carry import share_carry_flags
from crosslane.frontends.llvm.ptx.statements import run_assembly

__all__ = ["run_assembly", "share_carry_flags"]
