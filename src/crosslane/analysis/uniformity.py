"""Which values are the same in all active threads of a group, and where those threads part.

The group is the block when the root is a function, and the gang when it is a `gpu.gang`.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

from crosslane.abi.executable import WARP_SIZE
from crosslane.analysis.structure import containing, crossed
from crosslane.core.ir import Operation, Region, Value
from crosslane.core.types import Space, space_of
from crosslane.dialects import amd, flow, gpu, memory, nvidia, ptx, subgroup

_VARY = (
    *(gpu.ThreadId, gpu.ThreadIndex, gpu.LaneId, gpu.LaneConstant, gpu.MatchAny, gpu.Print, gpu.Probe),
    *(memory.Local, memory.Atomic, memory.CompareExchange, memory.Allocate),
    *(flow.Call, nvidia.Meeting, amd.WaveOperation, ptx.Assembly, subgroup.Position),
)
# A gang does these once for all its lanes, but each gang of a block at its own time.
_VARY_BY_GANG = memory.AtomicLoad | gpu.Clock | gpu.WarpOperation


class Uniformity:
    def __init__(self, root: Operation) -> None:
        self.varying: set[Value] = set()
        # Constructs whose end threads may reach separately: varying branches, and the targets of jumps that only
        # some threads take.
        self.parted: set[Operation] = set()
        self._in_gang = isinstance(root, gpu.Gang)
        self._pending: list[Value] = []
        self._leaving: dict[Operation, list[flow.Jump]] = {}
        for op in root.walk():
            if isinstance(op, flow.Jump):
                for construct in crossed(op):
                    self._leaving.setdefault(construct, []).append(op)
            elif op.results and self._is_source(op):
                self._vary(op.results)
        if not self._in_gang:
            self._vary_overwritten_loads(root)
            if acquiring := containing(filter(_may_acquire, root.walk())):
                self._vary_loads_in_turn(root.body, acquiring, False)
        self._settle()

    def _settle(self) -> None:
        while self._pending:
            value = self._pending.pop()
            for user in value.users:
                self._spread(value, user)

    def assume(self, varying: list[Value], parted: Iterable[Operation]) -> None:
        """Add what the code does not show, and all that follows from it."""
        self._vary(varying)
        for construct in parted:
            self._part(construct)
        self._settle()

    def is_uniform(self, value: Value) -> bool:
        return value not in self.varying

    def jumps_of_some(self, construct: Operation) -> list[flow.Jump]:
        """The jumps out of a construct that some of the threads in it may take while others do not."""
        return [jump for jump in self._leaving.get(construct, ()) if self._parts_within(jump, construct)]

    def reached_by_all(self, region: Region) -> set[Operation]:
        """The operations to which the threads that start the region come all together, or not at all."""
        found: set[Operation] = set()
        for op in region:
            found.add(op)
            loses = bool(self.jumps_of_some(op))
            is_loop = isinstance(op, flow.Loop)
            parts = (loses or op in self.parted) if is_loop else not self.varying.isdisjoint(op.operands)
            for inner in () if parts else op.regions:
                found |= self.reached_by_all(inner)
            if loses:
                break
        return found

    def _parts_within(self, jump: flow.Jump, construct: Operation) -> bool:
        inner = takewhile(lambda ancestor: ancestor is not construct.owner, jump.ancestors())
        return not self.parted.isdisjoint(inner)

    def _is_source(self, op: Operation) -> bool:
        if isinstance(op, _VARY):
            return True
        return not self._in_gang and (isinstance(op, _VARY_BY_GANG) or (isinstance(op, memory.Load) and op.volatile))

    def _vary_overwritten_loads(self, root: Operation) -> None:
        """All threads may read a word that one of them then changes. That one must still have the old value."""
        loaded: dict[Value, list[Value]] = {}
        for op in root.walk():
            if isinstance(op, gpu.BlockBarrier):
                loaded.clear()
            elif isinstance(op, memory.Load):
                loaded.setdefault(op.address, []).append(op.result)
            elif isinstance(op, memory.Access):
                self._vary(loaded.pop(op.address, []))

    def _vary_loads_in_turn(self, region: Region, acquiring: set[Operation], in_turn: bool) -> None:
        """Until the next barrier, threads that may have taken a lock read one address at different times."""
        for op in region:
            if isinstance(op, gpu.BlockBarrier):
                in_turn = False
            elif in_turn and isinstance(op, memory.Load) and space_of(op.address.type) is not Space.CONSTANT:
                self._vary(op.results)
            for inner in op.regions:
                self._vary_loads_in_turn(inner, acquiring, in_turn or (isinstance(op, flow.Loop) and op in acquiring))
            in_turn |= op in acquiring

    def _vary(self, values: list[Value]) -> None:
        for value in values:
            if value not in self.varying:
                self.varying.add(value)
                self._pending.append(value)

    def _spread(self, value: Value, user: Operation) -> None:
        if user.pure:
            self._vary(user.results)
        elif isinstance(user, flow.Jump | flow.Loop):
            self._vary([to for operand, to in zip(user.operands, user.receivers, strict=False) if operand is value])
        elif isinstance(user, flow.If | flow.Switch):
            self._part(user)
        elif isinstance(user, gpu.Ballot | gpu.WarpReduce):
            self._vary(user.results if value is user.operands[0] else [])
        elif isinstance(user, gpu.Shuffle) and user.mode == "index" and user.operands[3].constant == WARP_SIZE:
            self._vary(user.results if value is user.operands[2] else [])
        elif not isinstance(user, gpu.BlockBarrier):
            self._vary(user.results)

    def _part(self, first: Operation) -> None:
        pending = [first]
        while pending:
            construct = pending.pop()
            if construct in self.parted:
                continue
            self.parted.add(construct)
            self._vary(construct.results)
            # Some threads may be waiting at its end, so a jump out of it is taken by only the others.
            for jump in self._leaving.get(construct, ()):
                pending.append(jump.target)
                if isinstance(jump, flow.Continue):
                    self._vary(jump.receivers)


class PathUniformity(Uniformity):
    """Also follows jumps, to see that a barrier stands on every path from an atomic to a load.

    So the test of a loop that takes its work from a queue, by one thread and between barriers, is uniform.
    """

    def _vary_loads_in_turn(self, region: Region, acquiring: set[Operation], in_turn: bool) -> None:
        self._follow(region, in_turn, set())

    def _follow(self, region: Region, in_turn: bool, taken_in_turn: set[Operation]) -> None:
        for op in region:
            if isinstance(op, gpu.BlockBarrier):
                in_turn = False
            elif in_turn and isinstance(op, memory.Load) and space_of(op.address.type) is not Space.CONSTANT:
                self._vary(op.results)
            elif in_turn and isinstance(op, flow.Jump):
                taken_in_turn.add(op)
            elif isinstance(op, flow.Construct):
                again = op.continues if isinstance(op, flow.Loop) else []
                at_start = in_turn or not taken_in_turn.isdisjoint(again)
                for inner in op.regions:
                    self._follow(inner, at_start, taken_in_turn)
                if not at_start and not taken_in_turn.isdisjoint(again):
                    self._follow(op.body, True, taken_in_turn)
                in_turn = not taken_in_turn.isdisjoint(op.exits)
            in_turn |= _may_acquire(op)


def _may_acquire(op: Operation) -> bool:
    sees_others = isinstance(op, memory.AtomicAccess) or (isinstance(op, memory.Load) and op.volatile)
    return isinstance(op, memory.Fence) or (sees_others and any(result.users for result in op.results))
