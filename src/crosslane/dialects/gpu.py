"""The thread hierarchy, and what threads do together.

A warp is 32 consecutive threads of a block, counted with x fastest. A warp operation meets the lanes that are active
at it. Its first operand is the mask of lanes that the source expects there, which may differ from lane to lane.
"""

from __future__ import annotations

from crosslane.core.constraints import NUMBER, between, each
from crosslane.core.ir import Attribute, Operation
from crosslane.core.types import F64, I32, I64, PointerType
from crosslane.dialects.flow import Enclosure

REDUCTIONS = ("add", "and", "or", "xor", "smin", "smax", "umin", "umax")
LIMIT = between(0, 2**32)


class Coordinate(Operation, typing="-> i32"):
    """Its value is below `limit`, where that is known."""

    axis = Attribute(int, choices=(0, 1, 2))
    limit = Attribute(int, 0, must_be=LIMIT)


class ThreadId(Coordinate, name="gpu.thread_id"):
    """The thread's position in its block."""


class BlockId(Coordinate, name="gpu.block_id"):
    """The block's position in the grid."""


class BlockSize(Coordinate, name="gpu.block_size"):
    """The extent of a block, in threads."""


class GridSize(Coordinate, name="gpu.grid_size"):
    """The extent of the grid, in blocks."""


class ThreadIndex(Operation, name="gpu.thread_index", typing="-> i32"):
    """The thread's number in its block, with x fastest. Its low five bits are its lane."""

    limit = Attribute(int, 0, must_be=LIMIT)


class LaneId(Operation, name="gpu.lane_id", typing="-> i32"):
    """The thread's number among the `lanes` that the hardware runs together, which may be two warps."""

    lanes = Attribute(int, 32, choices=(32, 64))


class DynamicSharedSize(Operation, name="gpu.dynamic_shared_size", typing="-> i32"):
    """The bytes of dynamic shared memory that the launch gave."""


class Clock(Operation, name="gpu.clock", typing="-> i64"):
    """A counter that grows with time."""

    reads = writes = True


class BlockBarrier(Operation):
    """Waits for the threads of the block that have not returned, and makes their accesses visible to each other."""

    reads = writes = convergent = True


class Barrier(BlockBarrier, name="gpu.barrier", typing="->"):
    """A plain barrier."""


class GridBarrier(Barrier, name="gpu.grid_barrier", typing="->"):
    """A barrier for all threads of the grid that have not returned. The launch must keep all blocks alive at once."""


class GiveWay(Operation, name="gpu.give_way", typing="->"):
    """A hint that the block is spinning, so that other blocks had better run."""

    reads = writes = True


class BarrierCount(BlockBarrier, name="gpu.barrier_count", typing="i1 -> i32"):
    """A barrier that counts the threads whose operand is true."""


class WarpOperation(Operation):
    convergent = True


class ActiveMask(WarpOperation, name="gpu.active_mask", typing="-> i32"):
    """A bit for each lane of the warp that is active here."""


class WarpMeeting(WarpOperation):
    """A warp operation whose first operand names the lanes that take part."""


class WarpBarrier(WarpMeeting, name="gpu.warp_barrier", typing="i32 ->"):
    """Makes the lanes' accesses visible to each other."""

    reads = writes = True


class Ballot(WarpMeeting, name="gpu.ballot", typing="i32, i1 -> i32"):
    """A bit for each active lane of the mask whose operand is true."""


class Shuffle(WarpMeeting, name="gpu.shuffle", typing="i32, scalar number:T, i32, i32 -> T"):
    """Of (mask, value, operand, width): the value of another lane, or zero if that lane is not active.

    The warp is cut into segments of `width` lanes, a power of two, and the operand counts modulo 32. The source is lane
    `operand % width` of the own segment ("index"), `lane - operand` ("up"), `lane + operand` ("down") or
    `lane ^ operand` ("xor"). A lane whose source lies in a later segment, or for "up" an earlier one, keeps its value.
    """

    mode = Attribute(str, choices=("index", "up", "down", "xor"))


class MatchAny(WarpMeeting, name="gpu.match_any", typing="i32, scalar int -> i32"):
    """A bit for each active lane of the mask whose value equals this lane's."""


class WarpReduce(WarpMeeting, name="gpu.warp_reduce", typing="i32, i32 -> i32"):
    """The values of the active lanes of the mask, combined by the `arith` operation that `kind` names."""

    kind = Attribute(str, choices=REDUCTIONS)


class Print(Operation, name="gpu.print", typing="scalar ptr, scalar any... -> i32"):
    """C's `printf`, with the arguments promoted to `i32`, `i64`, `f64` or a pointer. Gives their number."""

    reads = writes = True

    def problem(self) -> str | None:
        fits = all(value.type in (I32, I64, F64) or isinstance(value.type, PointerType) for value in self.operands)
        return None if fits else "needs arguments that are promoted"


class Trap(Operation, name="gpu.trap", typing="i32... ->"):
    """Ends the launch with an error that shows this operation's location and the `message`.

    Where the target needs them, the operands are the block's and the thread's three coordinates.
    """

    writes = True
    message = Attribute(str)

    @property
    def located_message(self) -> str:
        return f"{self.location}: " * bool(self.location.file) + self.message

    def problem(self) -> str | None:
        return None if len(self.operands) in (0, 6) else "takes six coordinates or none"


class Probe(Operation, name="gpu.probe", typing="i64... -> i64..."):
    """Shows its operands to the launch's instrument, which answers with its results.

    The active lanes of a warp make it together, but unlike a warp operation it waits for no other lane. `kind` and
    `details` (numbers and strings) mean what the instrument says. `locate-probes` adds two operands: the numbers of the
    block and of the warp.
    """

    reads = writes = convergent = True
    kind = Attribute(str)
    details = Attribute[tuple[int | str, ...]](tuple, ())


class WarpProbe(Operation, name="gpu.warp_probe", typing="i64, i64, i32, int... -> int..."):
    """A probe, widened: of the block, the warp, the mask of active lanes, and a vector for each operand."""

    reads = writes = True
    kind = Attribute(str)
    details = Attribute[tuple[int | str, ...]](tuple, ())


class EachThread(Enclosure, name="gpu.each_thread", typing="->"):
    """Runs its body once for each thread of the block, in any order, and waits for them all.

    Splitting at barriers makes these. The code around them then runs once for the whole block.
    One that is `rare` is better small than fast.
    """

    top_only = True
    rare = Attribute(bool, False)


class Gang(Enclosure, name="gpu.gang", typing="->"):
    """Runs its body for `lanes` threads in step. A warp operation sees it as the warp."""

    top_only = True
    lanes = Attribute(int, must_be=between(1, 1024))


class LaneConstant(Operation, name="gpu.lane_constant", typing="-> scalar int"):
    """In each lane of the enclosing gang, the bits that `lanes` lists for it."""

    top_only = True
    lanes = Attribute[tuple[int, ...]](tuple, must_be=each(NUMBER))

    def problem(self) -> str | None:
        gang = next((op for op in self.ancestors() if isinstance(op, Gang)), None)
        fits = gang and len(self.lanes) == gang.lanes
        return None if fits else "needs a number for each lane of the gang around it"
