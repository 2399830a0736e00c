"""The `nvidia` dialect. LLVM declares all of these intrinsics convergent."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from crosslane.core.ir import Operation
from crosslane.dialects import nvidia
from crosslane.targets.gpu import GpuEmitter


def _call(out: GpuEmitter, op: Operation, name: str) -> str:
    return out.call("i32" if op.results else "void", f"llvm.nvvm.{name}", *map(out.typed, op.operands))


def _reduce(out: GpuEmitter, op: nvidia.Reduce) -> str:
    mask, value = map(out.typed, op.operands)
    return out.call("i32", f"llvm.nvvm.redux.sync.{op.kind.removeprefix('s')}", value, mask)


def _barrier(out: GpuEmitter, op: nvidia.Barrier) -> None:
    out.call("void", f"llvm.nvvm.barrier.cta.sync{'.aligned' * op.aligned}.all", "i32 0")


def _barrier_count(out: GpuEmitter, op: nvidia.BarrierCount) -> str:
    name = f"llvm.nvvm.barrier.cta.red.popc{'.aligned' * op.aligned}.all"
    return out.call("i32", name, "i32 0", out.typed(op.operands[0]))


HANDLERS: dict[type[Operation], Callable[[Any, Any], str | None]] = {
    nvidia.WarpBarrier: lambda out, op: _call(out, op, "bar.warp.sync"),
    nvidia.Ballot: lambda out, op: _call(out, op, "vote.ballot.sync"),
    nvidia.Shuffle: lambda out, op: _call(out, op, f"shfl.sync.{op.mode}.i32"),
    nvidia.Match: lambda out, op: _call(out, op, f"match.any.sync.{op.operands[1].type}"),
    nvidia.Reduce: _reduce,
    nvidia.Barrier: _barrier,
    nvidia.BarrierCount: _barrier_count,
}
