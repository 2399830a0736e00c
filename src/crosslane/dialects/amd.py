"""AMD's instructions for the lanes of a wave, which is one warp or two. They meet whichever lanes are switched on."""

from __future__ import annotations

from crosslane.core.constraints import between
from crosslane.core.ir import Attribute, Operation


class WaveOperation(Operation):
    convergent = True


class WaveBarrier(WaveOperation, name="amd.wave_barrier", typing="->"):
    """Orders the lanes' accesses. It is no instruction, but a compiler may neither copy it nor move accesses past."""

    reads = writes = True


class Ballot(WaveOperation, name="amd.ballot", typing="i1 -> scalar int"):
    """A bit for each lane whose operand is true, in an integer as wide as the wave."""


class Permute(WaveOperation, name="amd.permute", typing="i32, i32 -> i32"):
    """`ds_bpermute_b32` of (4 * a lane's number, value). A lane that is switched off gives any value."""


class Swizzle(WaveOperation, name="amd.swizzle", typing="i32 -> i32"):
    """`ds_swizzle_b32`: the value of lane `(lane & keep | set) ^ flip` of the same 32, with the same proviso.

    The `pattern` is `keep | set << 5 | flip << 10`.
    """

    pattern = Attribute(int, must_be=between(0, 2**15 - 1))
