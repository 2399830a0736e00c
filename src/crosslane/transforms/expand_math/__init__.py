"""Replace each `math` operation on scalars by `arith`, `flow` and `memory` operations.

Invariants
- An expansion keeps its operation's error bound over the whole domain, with C's special values and subnormals.
- The usual arguments take a straight line of selects and fused multiply-adds, with no table: it vectorises.
- Every coefficient is in `tables.py`, which `scripts/fit_math.py` derives.
- The formulas rely on each operation rounding as written, so none that they create allows contraction.
"""

from __future__ import annotations

from crosslane.core.ir import Module, Operation
from crosslane.dialects.math import MathFunction
from crosslane.errors import CompileError

__all__ = ["expand_math"]


def expand_math(
    module: Module, estimate: type[Operation] | None = None, only: tuple[type[MathFunction], ...] = (MathFunction,)
) -> None:
    """`estimate` is the machine's operation for the reciprocal of a float within 1 ulp, which spares divisions."""
    for function in module.body:
        if ops := [op for op in function.walk() if isinstance(op, only)]:
            # Most kernels have no math, and need not wait for the formulas to load.
            from crosslane.transforms.expand_math.expander import Expander

            expander = Expander(module, function, estimate)
            for op in ops:
                if op.result.type.lanes > 1:
                    raise CompileError.at(op.location, f"'{op.name}' of a vector is not supported in a kernel")
                expander.replace(op)
