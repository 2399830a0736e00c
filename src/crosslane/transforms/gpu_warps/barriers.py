"""Make a barrier meet exactly the threads that are active at it.

A hardware barrier waits until every thread that is alive has come to some barrier, or on AMD every wave. That is right
if those that skip it go on to return, and if whole waves take the two arms of a branch. Other constructs in which the
block may part around a barrier are flattened: all threads go through all their barriers, and one that has jumped ahead
only notes where to, and sits out the code in between.
"""

from __future__ import annotations

from itertools import dropwhile, groupby

from crosslane.abi.executable import WARP_SIZE, Dim3
from crosslane.analysis.structure import containing, crossed
from crosslane.analysis.uniformity import PathUniformity
from crosslane.analysis.warp_uniformity import WarpUniformity
from crosslane.core.ir import Module, Operation, Region, Value
from crosslane.core.types import I32
from crosslane.dialects import flow, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.transforms.gpu_warps.guards import pass_through_locals, read_from
from crosslane.transforms.gpu_warps.waits import before_some_wait
from crosslane.transforms.plain_barriers import (
    lower_barrier_counts,
    pair_barriers,
    straighten,
    trap_if_both_are_taken,
)
from crosslane.transforms.promote_locals import promote_locals

_ACTIVE = 0


def gather_at_barriers(module: Module, block: Dim3 | None = None, wave_size: int = WARP_SIZE) -> None:
    """Kernels must be without switches, and with one `continue` in each loop."""
    for function in module.walk(flow.Function):
        if not function.walk(gpu.BlockBarrier) or not _Partings(function, block, wave_size).outermost:
            continue
        lower_barrier_counts(module, function)
        pair_barriers(module, function)
        partings = _Partings(function, block, wave_size)
        for root in partings.outermost:
            b = Builder.before(root)
            place = b.variable(I32)
            b.store(place, b.constant(I32, _ACTIVE))
            for branch in reversed([op for op in root.walk(flow.If) if op in partings.holding]):
                if partings.has_two_sides(branch):
                    trap_if_both_are_taken(module, branch)
                scope = straighten(branch)
                root = scope if branch is root else root
            _Flattener(root, place).construct(root)
        promote_locals(module)


class _Partings:
    def __init__(self, function: flow.Function, block: Dim3 | None, wave_size: int) -> None:
        self.holding = containing(function.walk(gpu.BlockBarrier))
        self.in_block = PathUniformity(function)
        parted = [op for op in function.walk() if op in self.holding and op in self.in_block.parted]
        unfinished = before_some_wait(function) if parted else set()
        in_wave = WarpUniformity(function, block, wave_size) if parted else self.in_block
        skipping = {op for op in parted if op is not function and self.lets_some_skip(op)}
        faulty = skipping & unfinished
        for branch in filter(self.has_two_sides, parted):
            if branch in in_wave.parted or in_wave.jumps_of_some(branch) or not faulty.isdisjoint(branch.walk()):
                faulty.add(branch)
        self.outermost = [op for op in parted if op in faulty and faulty.isdisjoint(op.ancestors())]

    def has_two_sides(self, op: Operation) -> bool:
        is_varying = isinstance(op, flow.If) and op.operands[0] in self.in_block.varying
        return is_varying and all(not self.holding.isdisjoint(arm) for arm in op.regions)

    def lets_some_skip(self, op: Operation) -> bool:
        """Whether threads may come to its end while others have yet to pass a barrier in it."""
        if isinstance(op, flow.If) and op.operands[0] in self.in_block.varying and not self.has_two_sides(op):
            return True
        return any(map(self.skips_barrier, op.jumps))

    def skips_barrier(self, jump: Operation) -> bool:
        path = list(dropwhile(lambda op: op not in self.in_block.parted, crossed(jump)))
        if path and isinstance(jump.target, flow.Loop):
            return True
        return any(op in self.holding or not self.holding.isdisjoint(op.following()) for op in path)


class _Flattener:
    """Of scopes and loops. `place` is the number of the construct at whose end a thread waits."""

    def __init__(self, root: Operation, place: Value) -> None:
        self.place = place
        holding = containing(root.walk(gpu.Barrier))
        skeleton = [op for op in root.walk(flow.Construct) if op in holding]
        self.numbers: dict[Operation, int] = {op: number for number, op in enumerate(skeleton, 1)}
        assert place.op is not None
        self.home = place.op
        for local in root.walk(memory.Local):
            local.move_before(self.home)
        for op in skeleton:
            self.demote(op.results, [*op.exits])
            op.results = []
            if isinstance(op, flow.Loop):
                self.demote(op.body.arguments, [op, *op.continues])
                op.body.arguments = []

    def demote(self, receivers: list[Value], sources: list[Operation]) -> None:
        slots = [Builder.before(self.home).variable(value.type) for value in receivers]
        for slot, value in zip(slots, receivers, strict=True):
            read_from(slot, value, list(value.users))
        for source in sources:
            for slot, value in zip(slots, source.operands, strict=True):
                Builder.before(source).store(slot, value)
            source.set_operands(())

    def is_active(self, b: Builder) -> Value:
        return b.compare("eq", b.load(self.place, I32), _ACTIVE)

    def any_is_active(self, b: Builder) -> Value:
        return b.compare("ne", b(gpu.BarrierCount, self.is_active(b)), 0)

    def construct(self, op: Operation) -> None:
        last = op.body.terminator
        repeats = isinstance(last, flow.Continue) and last.target is op
        if repeats or isinstance(last, flow.Unreachable):
            last.erase()
        self.region(op.body)
        b = Builder(op.body, location=op.location)
        if repeats:
            with b.when(b.invert(self.any_is_active(b))):
                b.exit(op)
            b.continue_(op)
        else:
            b.exit(op)
        b = Builder.after(op)
        place = b.load(self.place, I32)
        b.store(self.place, b.select(b.compare("ne", place, self.numbers[op]), place, _ACTIVE))

    def region(self, region: Region) -> None:
        def holds_barrier(op: Operation) -> bool:
            return op in self.numbers or isinstance(op, gpu.Barrier)

        while_active = []
        for holds, group in groupby(list(region), holds_barrier):
            if not holds:
                while_active.append(self.guard(list(group)))
                continue
            for op in group:
                if op.regions:
                    self.construct(op)
                elif isinstance(op, gpu.GridBarrier):  # a block with no active thread must not count as having arrived
                    b = Builder.before(op)
                    with b.when(self.any_is_active(b)):
                        b.insert(op.detach())
        for guard in while_active:
            pass_through_locals(guard, self.home)

    def guard(self, run: list[Operation]) -> flow.If:
        b = Builder.before(run[0])
        with b.when(self.is_active(b)) as guard:
            guard.body.take(run)
        for jump in guard.walk(flow.Exit):
            if jump.target in self.numbers:
                b = Builder.before(jump)
                b.store(self.place, b.constant(I32, self.numbers[jump.target]))
                jump.set_target(guard)
        return guard
