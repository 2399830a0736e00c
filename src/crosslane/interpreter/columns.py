"""A value in many lanes."""

from __future__ import annotations

from functools import cache
from typing import Any

from crosslane.core.ir import OPERATIONS, Value
from crosslane.core.types import Type
from crosslane.dialects import arith

Lanes = list[int]  # the active ones, ascending
Column = dict[int, Any]  # one value's bits, by lane; a tuple of bits for a short vector


@cache
def combiner(kind: str, type: Type) -> arith.Computation:
    op = OPERATIONS[f"arith.{kind}"]((Value(type), Value(type)), (type,))
    assert isinstance(op, arith.Computation)
    return op
