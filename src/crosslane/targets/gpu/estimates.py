"""What both vendors' function units estimate."""

from __future__ import annotations

from crosslane.core.types import F32
from crosslane.dialects import arith


class ReciprocalEstimate(arith.Computation, name="gpu.reciprocal_estimate", typing="float:T -> T"):
    """Of an `f32`, `1 / x` within 1 ulp. A subnormal operand or result may count as zero."""

    def evaluate(self, *bits: int) -> int:
        return F32.encode(arith.FDiv.meaning(1.0, F32.decode(bits[0])))
