"""Barriers and warp operations, and the few instructions that act on the thread itself."""

from __future__ import annotations

from crosslane.abi.executable import WARP_SIZE
from crosslane.core.ir import Value
from crosslane.core.types import BOOL, I32, Type
from crosslane.dialects import arith, gpu
from crosslane.frontends.llvm.nvvm import special_register
from crosslane.frontends.llvm.ptx.instruction import Handler, Instruction


def _mask_and_sources(op: Instruction, *types: Type) -> list[Value]:
    """The mask is the last operand of a `.sync` form. The older forms meet whichever lanes are active."""
    if op.take("sync"):
        *values, mask = op.sources(*types, I32)
        return [mask, *values]
    return [op.b(gpu.ActiveMask), *op.sources(*types)]


def _shuffle(op: Instruction) -> None:
    b, mode = op.b, op.need("up", "down", "bfly", "idx")
    mask, value, operand, control = _mask_and_sources(op, I32, I32, I32)
    lane = special_register(b, "laneid")
    segment = b.binary(arith.LShr, control, 8)
    operand, clamp, segment = (b.binary(arith.And, part, WARP_SIZE - 1) for part in (operand, control, segment))

    def in_own_segment(position: Value) -> Value:
        return b(arith.Or, b(arith.And, lane, segment), b(arith.And, position, b.invert(segment)))

    steps = {"up": arith.Sub, "down": arith.Add, "bfly": arith.Xor}
    source = in_own_segment(operand) if mode == "idx" else b(steps[mode], lane, operand)
    is_inside = b.compare("sge" if mode == "up" else "sle", source, in_own_segment(clamp))
    result = b(gpu.Shuffle, mask, value, b.select(is_inside, source, lane), b.constant(I32, WARP_SIZE), mode="index")
    op.give_with_predicate(result, is_inside)


def _vote(op: Instruction) -> None:
    b, mode, (mask, vote) = op.b, op.need("ballot", "any", "all", "uni"), _mask_and_sources(op, BOOL)
    if mode == "ballot":
        op.give(b(gpu.Ballot, mask, vote))
        return
    none, every = (b.compare("eq", b(gpu.Ballot, mask, side), 0) for side in (vote, b.invert(vote)))
    op.give({"any": b.invert(none), "all": every, "uni": b(arith.Or, none, every)}[mode])


def _match(op: Instruction) -> None:
    b, (mask, value) = op.b, _mask_and_sources(op, op.kind.type)
    equal = b(gpu.MatchAny, mask, value)
    if op.need("any", "all") == "any":
        op.give(equal)
    else:
        agree = b.compare("eq", equal, b(gpu.Ballot, mask, b.constant(BOOL, 1)))
        op.give_with_predicate(b.select(agree, mask, 0), agree)


def _reduce(op: Instruction) -> None:
    if op.kind.type is not I32:
        raise op.unsupported()
    name = op.need("add", "min", "max", "and", "or", "xor")
    kind = "us"[op.kind.signed] + name if name in ("min", "max") else name
    op.give(op.b(gpu.WarpReduce, *_mask_and_sources(op, I32), kind=kind))


def _active_mask(op: Instruction) -> None:
    op.expect_operands(1)
    op.give(op.b(gpu.ActiveMask))


def _barrier(op: Instruction) -> None:
    """Without a count of threads, all numbers mean the same barrier."""
    b, action = op.b, op.need("sync", "red")
    op.take("cta")
    op.take("aligned")
    if op.take("warp"):
        b.op(gpu.WarpBarrier, op.read(op.expect_operands(1)[0], I32))
    elif len(op.operands) > (1 if action == "sync" else 3):
        raise op.unsupported(" for part of a block")
    elif action == "sync":
        b.op(gpu.Barrier)
    else:
        mode, (_, vote) = op.need("popc", "and", "or"), op.sources(I32, BOOL)
        count = b(gpu.BarrierCount, b.invert(vote) if mode == "and" else vote)
        op.give(count if mode == "popc" else b.compare("eq" if mode == "and" else "ne", count, 0))


def _trap(op: Instruction) -> None:
    op.b.op(gpu.Trap, message="the kernel trapped")


HANDLERS: dict[str, Handler] = {
    "shfl": _shuffle,
    "vote": _vote,
    "match": _match,
    "redux": _reduce,
    "activemask": _active_mask,
    **dict.fromkeys(("bar", "barrier"), _barrier),
    **dict.fromkeys(("trap", "brkpt"), _trap),
    **dict.fromkeys(("nanosleep", "pmevent"), lambda op: None),
}
