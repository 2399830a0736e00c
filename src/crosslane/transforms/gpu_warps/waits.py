"""Where threads may be waiting for each other. A pass that adds a wait must not close a circle with these."""

from __future__ import annotations

from collections import defaultdict

from crosslane.analysis.loops import may_wait
from crosslane.analysis.structure import containing, followed_by
from crosslane.core.ir import Operation, Region
from crosslane.core.types import Space, space_of
from crosslane.dialects import flow, gpu, memory
from crosslane.transforms.gpu_warps.lanes import names_all_active


def volatile_accesses(function: flow.Function) -> list[memory.PlainAccess]:
    """Those that another thread can see."""
    volatile = (op for op in function.walk(memory.PlainAccess) if op.volatile)
    return [op for op in volatile if space_of(op.address.type) is not Space.PRIVATE]


def before_some_wait(function: flow.Function) -> set[Operation]:
    """The operations after which a thread may still have to wait for another."""
    waits = [op for op in function.walk() if op.convergent or (isinstance(op, flow.Loop) and may_wait(op))]
    return followed_by(function, [*waits, *volatile_accesses(function)])


def as_good_as_returns(function: flow.Function) -> set[Operation]:
    """The exits after which a thread will return without waiting for anyone, so that others may wait for that.

    Lanes that leave a loop are not counted unless a barrier must wait for them: hardware tends to park them at its end.
    """
    unfinished, with_barriers = before_some_wait(function), containing(function.walk(gpu.BlockBarrier))
    targets = [op for op in function.walk(flow.Construct) if op in with_barriers or not isinstance(op, flow.Loop)]
    return {exit for target in targets if target not in unfinished for exit in target.exits}


def beside_waiting_lanes(function: flow.Function) -> set[Operation]:
    """The operations that a lane may reach while another of its warp still spins, perhaps on a lock that it holds."""
    loops = set(filter(may_wait, function.walk(flow.Loop)))
    found: set[Operation] = set()
    brought: defaultdict[tuple[type, Operation], bool] = defaultdict(bool)

    def visit(region: Region, is_waiting: bool) -> None:
        for op in region:
            if is_waiting:
                found.add(op)
            if isinstance(op, flow.Jump):
                brought[type(op), op.target] |= is_waiting
            elif op.regions:
                for inner in op.regions:
                    visit(inner, is_waiting or op in loops or brought[flow.Continue, op])
                is_waiting = brought[flow.Exit, op]
            elif _gathers_warp(op):
                is_waiting = False

    known = -1
    while loops and known != sum(brought.values()):
        known = sum(brought.values())
        visit(function.body, False)
    return found


def _gathers_warp(op: Operation) -> bool:
    return names_all_active(op.operands[0]) if isinstance(op, gpu.WarpMeeting) else op.convergent
