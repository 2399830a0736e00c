"""Keep AMD's compiler from putting off code that ends in a jump.

LLVM sees no constructs. To it `if (c) { ballot(); break; }` lies after the loop, where the lanes of all turns run it
together, and `if (c) { store(); return; }` may run after a barrier that follows. So all lanes go to the end of such a
construct, and to an operation there that LLVM cannot copy, before any of them jumps on. An arm with no jump needs
that operation too, since LLVM leads it straight to the jump of a later branch whose outcome it decides.
"""

from __future__ import annotations

from crosslane.abi.executable import WARP_SIZE, Dim3
from crosslane.analysis.loops import may_wait, watches_for_failure
from crosslane.analysis.structure import containing, followed_by, has_effect
from crosslane.analysis.warp_uniformity import WarpUniformity
from crosslane.core.ir import Operation
from crosslane.core.passes import function_pass
from crosslane.dialects import amd, flow, gpu
from crosslane.dialects.builder import Builder
from crosslane.transforms.gpu_warps.funnel import funnel
from crosslane.transforms.plain_barriers import straighten

_BARRIER = gpu.BlockBarrier | gpu.WarpBarrier | amd.WaveBarrier


@function_pass
def pin_leaving_arms(function: flow.Function, block: Dim3 | None = None, wave_size: int = WARP_SIZE) -> None:
    """Each loop must have one `continue`, at its end."""
    waiting = [loop for loop in function.walk(flow.Loop) if may_wait(loop) or watches_for_failure(loop)]
    if not waiting and not any(op.convergent for op in function.walk()):
        return
    _put_barriers_last(function, WarpUniformity(function, block, wave_size))
    uniformity = WarpUniformity(function, block, wave_size)
    for op in reversed(_in_danger(function, uniformity, waiting)):
        Builder.after(funnel(op) if uniformity.jumps_of_some(op) else op).op(amd.WaveBarrier)


def _put_barriers_last(function: flow.Function, uniformity: WarpUniformity) -> None:
    """Lanes that skip a barrier on their way to return must be done before it."""
    holding = containing(function.walk(gpu.BlockBarrier))
    effective = containing(filter(has_effect, function.walk()))
    for branch in function.walk(flow.If):
        if branch in holding and branch.operands[0] in uniformity.varying:
            if holding.isdisjoint(branch.regions[1]) and not effective.isdisjoint(branch.regions[1]):
                branch.set_operand(0, Builder.before(branch).invert(branch.operands[0]))
                branch.regions = branch.regions[::-1]
            if holding.isdisjoint(branch.body) and not effective.isdisjoint(branch.body):
                straighten(branch)


def _in_danger(function: flow.Function, uniformity: WarpUniformity, waiting: list[flow.Loop]) -> list[Operation]:
    ops = function.walk()
    meeting = containing(op for op in ops if op.convergent)
    effective = containing(filter(has_effect, ops))
    with_all = uniformity.reached_by_all(function.body)
    awaited = followed_by(function, [*waiting, *(op for op in ops if isinstance(op, _BARRIER) and op not in with_all)])

    def parts(op: Operation) -> bool:
        return op in uniformity.parted or bool(uniformity.jumps_of_some(op))

    def meets_in_turns(op: Operation) -> bool:
        return op in meeting and isinstance(op.owner, flow.Loop) and parts(op.owner)

    constructs = function.walk(flow.Construct)
    return [op for op in constructs if meets_in_turns(op) or (op in effective and op in awaited and parts(op))]
