"""Turn warp operations into NVIDIA's, which must be told whom to wait for.

The hardware does not know which lanes are active in the IR's sense, so the code keeps track: a ballot at each branch
that parts a warp before a warp operation. The hardware does know who has returned. Those lanes may stay in a mask, and
so most masks are the constant for which `ptxas` makes the best code.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from crosslane.abi.executable import WARP_SIZE, Dim3
from crosslane.analysis.loops import is_spin_loop
from crosslane.analysis.positions import by_thread
from crosslane.analysis.structure import containing
from crosslane.analysis.uniformity import PathUniformity
from crosslane.analysis.warp_uniformity import WarpUniformity
from crosslane.core.ir import Operation, Region, Value
from crosslane.core.passes import function_pass
from crosslane.core.types import BOOL, I32, Space, space_of
from crosslane.dialects import arith, flow, gpu, memory, nvidia
from crosslane.dialects.builder import Builder
from crosslane.transforms.gpu_warps.funnel import funnel
from crosslane.transforms.gpu_warps.lanes import ALL_LANES, has_whole_warps, names_all_active, shuffle_words
from crosslane.transforms.gpu_warps.waits import as_good_as_returns, beside_waiting_lanes

_MODES = {"index": "idx", "up": "up", "down": "down", "xor": "bfly"}


@function_pass
def select_nvidia_lanes(function: flow.Function, block: Dim3 | None = None) -> None:
    _select_barriers(function)
    _trust_narrow_masks(function)
    _mark_polls(function)
    holding = containing(function.walk(gpu.WarpOperation))
    if not holding:
        return
    everyone = Builder.at_start(function.body).bits(I32, ALL_LANES)
    _Tracker(function, block).region(function.body, _Lanes(everyone, everyone if has_whole_warps(block) else None))


def _select_barriers(function: flow.Function) -> None:
    barriers = function.walk(gpu.BlockBarrier)
    with_all = PathUniformity(function).reached_by_all(function.body) if barriers else ()
    for op in barriers:
        kind = nvidia.BarrierCount if op.results else nvidia.Barrier
        op.replace_with(*Builder.before(op).op(kind, *op.operands, aligned=op in with_all).results)


def _trust_narrow_masks(function: flow.Function) -> None:
    """A part of a warp may hold a lock that the rest is spinning on, and must then not wait for the rest."""
    spinning = beside_waiting_lanes(function)
    for op in function.walk(gpu.WarpMeeting):
        if op in spinning and not names_all_active(op.operands[0]):
            op.replace_with(*_select(Builder.before(op), op, _Lanes(op.operands[0], None)))


def _mark_polls(function: flow.Function) -> None:
    """`ptxas` lets a warp's other lanes run only in a loop with a volatile or atomic read. A fence is not enough."""
    for loop in filter(is_spin_loop, function.walk(flow.Loop)):
        for load in loop.walk(memory.Load) if loop.walk(memory.Fence) else ():
            load.volatile |= space_of(load.address.type) not in (Space.PRIVATE, Space.CONSTANT)


@dataclass
class _Lanes:
    awaited: Value  # those that are active, and perhaps some that have returned or never were
    active: Value | None  # if that is known

    def exactly(self, b: Builder) -> Value:
        self.active = self.active or b(nvidia.Ballot, self.awaited, b.constant(BOOL, 1))
        return self.active


class _Tracker:
    def __init__(self, function: flow.Function, block: Dim3 | None) -> None:
        self.function = function
        self.block = block
        self.analyse()
        while self.funnel_jumps(function.body):
            self.analyse()

    def analyse(self) -> None:
        self.holding = containing(self.function.walk(gpu.WarpOperation))
        self.uniformity = WarpUniformity(self.function, self.block)
        self.returns = as_good_as_returns(self.function)

    def needing_lanes(self, region: Region) -> list[Operation]:
        """The start of a region, as far as it matters which lanes are active."""
        ops = list(region)
        while ops and ops[-1] not in self.holding:
            if isinstance(ops[-1], flow.Continue) and ops[-1].target in self.holding:
                break
            ops.pop()
        return ops

    def jumps_ahead(self, op: Operation) -> list[flow.Jump]:
        return [jump for jump in self.uniformity.jumps_of_some(op) if jump not in self.returns]

    def loses_to_returns(self, op: Operation) -> bool:
        return not self.returns.isdisjoint(self.uniformity.jumps_of_some(op))

    def staying_arm(self, op: Operation) -> int | None:
        """Of a branch whose condition alone says who jumps ahead."""
        if isinstance(op, flow.If) and op.operands[0] in self.uniformity.varying:
            for index, arm in enumerate(op.regions):
                inside = {inner for top in arm for inner in top.walk()}
                if inside.issuperset(op.exits) and inside.isdisjoint(self.jumps_ahead(op)):
                    return index
        return None

    def funnel_jumps(self, region: Region) -> bool:
        """Lanes cannot tell who has jumped out of an arm that they did not take. Says whether anything changed."""
        changed, ops = False, self.needing_lanes(region)
        for op in ops:
            if op is not ops[-1] and self.jumps_ahead(op) and self.staying_arm(op) is None:
                funnel(op, self.returns)
                changed = True
            else:
                for inner in op.regions:
                    changed |= self.funnel_jumps(inner)
        return changed

    def region(self, region: Region, lanes: _Lanes) -> None:
        ops = self.needing_lanes(region)
        for op in ops:
            if isinstance(op, gpu.WarpOperation):
                op.replace_with(*_select(Builder.before(op), op, lanes))
            elif isinstance(op, flow.Continue):
                op.add_operand(lanes.awaited)
            elif op.regions:
                lanes = self.construct(op, lanes, op is not ops[-1])

    def construct(self, op: Operation, lanes: _Lanes, matters_after: bool) -> _Lanes:
        staying = self.staying_arm(op) if matters_after and self.jumps_ahead(op) else None
        if isinstance(op, flow.Loop) and op in self.holding:
            self.loop(op, lanes)
        elif op in self.holding or staying is not None:
            arms = [lanes] * len(op.regions)
            if isinstance(op, flow.If) and op.operands[0] in self.uniformity.varying:
                b, condition = Builder.before(op), op.operands[0]
                arms = [self.taking(b, vote, lanes) for vote in (condition, b.invert(condition))]
            for region, arm in zip(op.regions, arms, strict=True):
                self.region(region, replace(arm))
            lanes = lanes if staying is None else arms[staying]
        return _Lanes(lanes.awaited, None) if self.loses_to_returns(op) else lanes

    def taking(self, b: Builder, condition: Value, lanes: _Lanes) -> _Lanes:
        """`threadIdx.x < 16` picks the same lanes in every warp in which it picks any."""
        if self.block and lanes.awaited.constant is not None and (votes := by_thread(condition, self.block)):
            warps = (votes[first : first + WARP_SIZE] for first in range(0, len(votes), WARP_SIZE))
            masks = {sum(vote << lane for lane, vote in enumerate(warp)) & lanes.awaited.constant for warp in warps}
            if len(masks - {0}) == 1:
                mask = b.bits(I32, max(masks))
                return _Lanes(mask, lanes.active and b(arith.And, lanes.active, mask))
        mask = b(nvidia.Ballot, lanes.awaited, condition)
        return _Lanes(mask, mask)

    def loop(self, loop: flow.Loop, lanes: _Lanes) -> None:
        """Where no lane leaves alone, the new argument is unused, and `remove_dead_code` takes it out."""
        returns = self.loses_to_returns(loop)
        shrinks = any(self.jumps_ahead(op) for op in loop.body if op.regions)
        loop.add_operand(lanes.exactly(Builder.before(loop)) if shrinks and not returns else lanes.awaited)
        argument = loop.body.add_argument(I32)
        awaited = argument if shrinks else lanes.awaited
        self.region(loop.body, _Lanes(awaited, None if returns else awaited if shrinks else lanes.active))


def _select(b: Builder, op: gpu.WarpOperation, lanes: _Lanes) -> list[Value]:
    """All active lanes meet, whichever of them the source's mask names. That mask only trims the answer."""
    if isinstance(op, gpu.ActiveMask):
        return [lanes.exactly(b)]
    if isinstance(op, gpu.WarpBarrier):
        return b.op(nvidia.WarpBarrier, lanes.awaited).results
    if isinstance(op, gpu.Shuffle):
        return [_shuffle(b, op, lanes)]
    mask, value = op.operands
    if isinstance(op, gpu.WarpReduce):
        return [b(nvidia.Reduce, lanes.awaited, value, kind=op.kind)]
    answer = b(nvidia.Ballot if isinstance(op, gpu.Ballot) else nvidia.Match, lanes.awaited, value)
    return [answer if mask is lanes.active else b(arith.And, answer, mask)]


def _shuffle(b: Builder, op: gpu.Shuffle, lanes: _Lanes) -> Value:
    _, _, operand, width = op.operands
    segment = b.binary(arith.And, b(arith.Sub, b.constant(I32, WARP_SIZE), width), WARP_SIZE - 1)
    bounds = b.binary(arith.Or, b.binary(arith.Shl, segment, 8), 0 if op.mode == "up" else WARP_SIZE - 1)
    if operand.constant is not None:
        operand = b.constant(I32, operand.constant % WARP_SIZE)

    def move(word: Value) -> Value:
        return b(nvidia.Shuffle, lanes.awaited, word, operand, bounds, mode=_MODES[op.mode])

    return shuffle_words(b, op, b(gpu.LaneId), lanes.exactly(b), move)
