"""Keep AMD's compiler from putting off code that ends in a jump.

LLVM sees no constructs. To it `if (c) { ballot(); break; }` lies after the loop, where the lanes of all turns run it
together, and `if (c) { store(); return; }` may run after a barrier that follows. So all lanes go to the end of such a
construct, and to an operation there that LLVM cannot copy, before any of them jumps on.
"""

from __future__ import annotations

from crosslane.abi.executable import WARP_SIZE, Dim3
from crosslane.analysis.loops import may_wait
from crosslane.analysis.structure import containing, followed_by, has_effect
from crosslane.analysis.warp_uniformity import WarpUniformity
from crosslane.core.passes import function_pass
from crosslane.dialects import amd, flow, gpu
from crosslane.dialects.builder import Builder
from crosslane.transforms.gpu_warps.funnel import funnel


@function_pass
def pin_leaving_arms(function: flow.Function, block: Dim3 | None = None, wave_size: int = WARP_SIZE) -> None:
    """Each loop must have one `continue`, at its end."""
    ops = function.walk()
    meeting = containing(op for op in ops if op.convergent)
    waiting = {op for op in ops if isinstance(op, flow.Loop) and may_wait(op)}
    if not meeting and not waiting:
        return
    effective = containing(filter(has_effect, ops))
    barriers = [op for op in ops if isinstance(op, gpu.BlockBarrier | gpu.WarpBarrier | amd.WaveBarrier)]
    awaited = followed_by(function, [*barriers, *waiting])
    uniformity = WarpUniformity(function, block, wave_size)
    pinned = [
        op
        for op in ops
        if (op in meeting and isinstance(op.owner, flow.Loop)) or (op in effective and op in awaited)
        if uniformity.jumps_of_some(op)
    ]
    # A later branch may decide on the jump, and LLVM would lead an arm straight to that.
    for loop in (op for op in ops if isinstance(op, flow.Loop) and op in meeting):
        if loop in uniformity.parted or uniformity.jumps_of_some(loop):
            for op in [op for op in loop.body if op.regions and op in meeting and op not in pinned]:
                Builder.after(op).op(amd.WaveBarrier)
    for op in reversed(pinned):
        Builder.after(funnel(op)).op(amd.WaveBarrier)
