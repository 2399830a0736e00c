"""NVIDIA's instructions for threads that work together.

The lanes of a warp need not run in step there. So an instruction's first operand names the lanes that it waits for.
That mask must name the lane itself, and every lane that it names must come with the same mask, or have returned.
"""

from __future__ import annotations

from crosslane.core.ir import Attribute, Operation
from crosslane.dialects import gpu


class Meeting(Operation):
    reads = writes = convergent = True


class WarpBarrier(Meeting, name="nvidia.warp_barrier", typing="i32 ->"):
    """`bar.warp.sync`: makes the lanes' accesses visible to each other."""


class Query(Meeting):
    """It may be dropped if nothing uses its result."""

    reads = writes = False


class Ballot(Query, name="nvidia.ballot", typing="i32, i1 -> i32"):
    """`vote.sync.ballot`: a bit for each lane whose operand is true."""


class Shuffle(Query, name="nvidia.shuffle", typing="i32, i32, i32, i32 -> i32"):
    """`shfl.sync` of (mask, a, b, c). A lane that does not take part gives any value."""

    mode = Attribute(str, choices=("idx", "up", "down", "bfly"))


class Match(Query, name="nvidia.match", typing="i32, scalar int -> i32"):
    """`match.any.sync`: a bit for each lane whose `i32` or `i64` equals this lane's."""


class Reduce(Query, name="nvidia.reduce", typing="i32, i32 -> i32"):
    """`redux.sync`, from sm_80 on: the lanes' values, combined by the `arith` operation that `kind` names."""

    kind = Attribute(str, choices=gpu.REDUCTIONS)


class Barrier(gpu.BlockBarrier, name="nvidia.barrier", typing="->"):
    """`barrier.sync 0`. It is `aligned` only if the whole block comes to this very instruction."""

    aligned = Attribute(bool, False)


class BarrierCount(gpu.BlockBarrier, name="nvidia.barrier_count", typing="i1 -> i32"):
    """`barrier.red.popc` on barrier 0, `aligned` as above."""

    aligned = Attribute(bool, False)
