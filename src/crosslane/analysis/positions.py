"""Values that follow from a thread's position in a block of known shape, and nothing else."""

from __future__ import annotations

import math

from crosslane.abi.executable import Dim3
from crosslane.core.ir import Value
from crosslane.dialects import arith, gpu

_MAX_DEPTH = 6


def by_thread(value: Value, block: Dim3, depth: int = _MAX_DEPTH) -> list[int] | None:
    """The integer's bits in each thread."""
    op, threads = value.op, range(math.prod(block))
    if value.constant is not None:
        return [value.constant] * len(threads)
    if isinstance(op, gpu.ThreadIndex):
        return list(threads)
    if isinstance(op, gpu.ThreadId):
        step = math.prod(block[: op.axis])
        return [thread // step % block[op.axis] for thread in threads]
    if not depth or not isinstance(op, arith.IntegerComputation | arith.ICompare) or value.type.lanes > 1:
        return None
    columns = []
    for operand in op.operands:
        if not (column := by_thread(operand, block, depth - 1)):
            return None
        columns.append(column)
    rows = list(zip(*columns, strict=True))
    results = {row: op.evaluate(*row) for row in set(rows)}
    return [results[row] for row in rows]
