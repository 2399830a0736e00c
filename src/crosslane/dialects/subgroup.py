"""Vulkan's instructions for the invocations of a subgroup, as kernels use them.

Subgroups are full, and all invocations of one come to each of its meetings together.
"""

from __future__ import annotations

from crosslane.core.constraints import at_least, each
from crosslane.core.ir import Attribute, Operation
from crosslane.dialects import gpu


class Workgroup(Operation, name="subgroup.workgroup", typing="->"):
    """Declares that the kernel runs a block as a workgroup of that `size`. Its threads are now invocations.

    `subgroup_size` is 0 if any will do. With `reconverges`, a subgroup that parts by itself must come together again.
    """

    writes = True
    size = Attribute[tuple[int, int, int]](tuple, must_be=each(at_least(1)))
    subgroup_size = Attribute(int, 0, must_be=at_least(0))
    reconverges = Attribute(bool, False)


class Position(Operation, typing="-> i32"):
    """Its value is below `limit`. It has nothing to do with `gpu.thread_id`."""

    limit = Attribute(int, must_be=gpu.LIMIT)


class Id(Position, name="subgroup.id"):
    """The subgroup's number in its workgroup."""


class Lane(Position, name="subgroup.lane"):
    """The invocation's number in its subgroup."""


class Meeting(Operation):
    convergent = True


class Barrier(Meeting, name="subgroup.barrier", typing="->"):
    """Makes the invocations' accesses visible to each other."""

    reads = writes = True


class Any(Meeting, name="subgroup.any", typing="i1 -> i1"):
    """Whether the operand is true in some invocation."""


class Ballot(Meeting, name="subgroup.ballot", typing="i1 -> vector int"):
    """Four words, with a bit for each invocation whose operand is true."""


class Shuffle(Meeting, name="subgroup.shuffle", typing="i32, i32 -> i32"):
    """Of (value, lane): that invocation's value. With `is_relative`, the lane is `own ^ lane`, the same in all."""

    is_relative = Attribute(bool, False)


class Reduce(Meeting, name="subgroup.reduce", typing="i32 -> i32"):
    """All values, combined by the `arith` operation that `kind` names."""

    kind = Attribute(str, choices=gpu.REDUCTIONS)
