"""NVIDIA's intrinsic functions: special registers, barriers and warp operations."""

from __future__ import annotations

import re

from crosslane.abi.executable import WARP_SIZE
from crosslane.core.ir import Operation, Value
from crosslane.core.types import BOOL, I32, FloatType
from crosslane.dialects import arith, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.frontends.llvm.frame import Frame, Values
from crosslane.frontends.llvm.intrinsics import Call
from crosslane.frontends.llvm.refusals import Unsupported

_COORDINATES: dict[str, type[Operation]] = {
    "tid": gpu.ThreadId,
    "ntid": gpu.BlockSize,
    "ctaid": gpu.BlockId,
    "nctaid": gpu.GridSize,
}
_COORDINATE = re.compile(r"(n?tid|n?ctaid)\.([xyz])")
_BARRIER = re.compile(r"barrier0|bar\.sync|barrier\.(?:n|sync|cta\.sync(?:\.aligned)?\.all)")
_COUNTING_BARRIER = re.compile(r"barrier0\.(popc|and|or)|barrier\.cta\.red\.(popc|and|or)(?:\.aligned)?\.all")
_SHUFFLE_MODES = {"shfl.sync.idx": "index", "shfl.sync.up": "up", "shfl.sync.down": "down", "shfl.sync.bfly": "xor"}
_ATOMIC = re.compile(r"atomic\.(?:load\.)?(add|inc|dec|exch|and|or|xor)(?:\.32|\.64|\.gen\.[if]\.(cta|sys))?")
_ATOMIC_KINDS = {"inc": "increment", "dec": "decrement", "exch": "exchange"}
_REDUCTIONS = {"min": "smin", "max": "smax"} | {name: name for name in ("add", "and", "or", "xor", "umin", "umax")}
_FENCE_SCOPES = {"membar.cta": "block", "membar.gl": "device", "membar.sys": "system"}


def call_nvvm(frame: Frame, name: str, call: Call) -> Values:
    builder, operands = frame.builder, call.operands
    if name.startswith("read.ptx.sreg."):
        return (builder.resize(special_register(builder, name.removeprefix("read.ptx.sreg.")), call.results[0]),)
    if name.startswith(("ldg.global.", "ldu.global.")):
        lanes = enumerate(call.results)
        return [builder.load(builder.offset(operands[0], constant=lane * type.size), type) for lane, type in lanes]
    if re.match(r"ptr\.\w+\.to\.\w+", name):
        return operands
    if found := _ATOMIC.fullmatch(name):
        kind, scope = _ATOMIC_KINDS.get(found[1], found[1]), _FENCE_SCOPES[f"membar.{found[2] or 'gl'}"]
        kind = "fadd" if isinstance(operands[1].type, FloatType) and kind == "add" else kind
        return (builder(memory.Atomic, *operands, kind=kind, scope=scope, alignment=operands[1].type.size),)
    if name in ("shfl.sync", "vote.sync"):
        return _with_mode(builder, name, operands)
    if _BARRIER.fullmatch(name):
        builder.op(gpu.Barrier)
    elif name == "bar.warp.sync":
        builder.op(gpu.WarpBarrier, *operands)
    elif name in _FENCE_SCOPES:
        builder.op(memory.Fence, scope=_FENCE_SCOPES[name], ordering="seq_cst")
    else:
        return (builder.resize(_collective(builder, name, operands), call.results[0]),)
    return ()


def _with_mode(builder: Builder, name: str, operands: list[Value]) -> Values:
    """libNVVM's forms, which Numba writes: the mode is an operand, and a predicate follows the result."""
    mask, mode, *rest = operands
    if mode.constant is None or mode.constant > 3:
        raise Unsupported(f"'nvvm.{name}' with a mode that is not a constant")
    if name == "vote.sync":
        ballot, against = (builder(gpu.Ballot, mask, vote) for vote in (rest[0], builder.invert(rest[0])))
        every, none = builder.compare("eq", against, 0), builder.compare("eq", ballot, 0)
        return ballot, (every, builder.invert(none), builder(arith.Or, every, none), every)[mode.constant]
    kind = f"shfl.sync.{('idx', 'up', 'down', 'bfly')[mode.constant]}"
    lane = special_register(builder, "laneid")
    source = _collective(builder, kind, [mask, lane, *rest[1:]])
    stays = builder.compare("eq", builder.binary(arith.And, rest[1], WARP_SIZE - 1), 0)
    is_in_range = builder(arith.Or, builder.compare("ne", source, lane), stays)
    return _collective(builder, kind, [mask, *rest]), is_in_range if mode.constant else builder.bits(BOOL, 1)


def special_register(builder: Builder, name: str) -> Value:
    if coordinate := _COORDINATE.fullmatch(name):
        return builder(_COORDINATES[coordinate[1]], axis="xyz".index(coordinate[2]))
    if name == "warpsize":
        return builder.bits(I32, WARP_SIZE)
    if name == "dynamic_smem_size":
        return builder(gpu.DynamicSharedSize)
    if name in ("clock", "clock64", "globaltimer", "globaltimer_lo"):
        return builder(gpu.Clock)
    if name in ("smid", "nsmid"):  # blocks may share a multiprocessor, so all may share one
        return builder.bits(I32, int(name == "nsmid"))
    if name == "warpid":
        return builder.binary(arith.UDiv, builder(gpu.ThreadIndex), WARP_SIZE)
    if name != "laneid" and not re.fullmatch(r"lanemask\.(eq|[lg][te])", name):
        raise Unsupported(f"the special register '{name}'")
    lane = builder.binary(arith.And, builder(gpu.ThreadIndex), WARP_SIZE - 1)
    if name == "laneid":
        return lane
    first = {"eq": 1, "ge": -1, "lt": -1, "gt": -2, "le": -2}[name[-2:]]
    mask = builder(arith.Shl, builder.constant(I32, first), lane)
    return builder.invert(mask) if name[-2] == "l" else mask


def _collective(builder: Builder, name: str, operands: list[Value]) -> Value:
    if counting := _COUNTING_BARRIER.fullmatch(name):
        kind, predicate = counting[1] or counting[2], operands[-1]
        if predicate.type is not BOOL:
            predicate = builder.compare("ne", predicate, 0)
        count = builder(gpu.BarrierCount, builder.invert(predicate) if kind == "and" else predicate)
        return count if kind == "popc" else builder.compare("eq" if kind == "and" else "ne", count, 0)
    if name in _SHUFFLE_MODES:
        mask, value, operand, packed = operands
        width = builder(arith.Sub, builder.bits(I32, WARP_SIZE), builder.binary(arith.LShr, packed, 8))
        return builder(gpu.Shuffle, mask, value, operand, width, mode=_SHUFFLE_MODES[name])
    if name.startswith("redux.sync.") and (kind := name.removeprefix("redux.sync.")) in _REDUCTIONS:
        return builder(gpu.WarpReduce, operands[1], operands[0], kind=_REDUCTIONS[kind])
    if name == "activemask":
        return builder(gpu.ActiveMask)
    if name == "match.any.sync":
        return builder(gpu.MatchAny, *operands)
    if name == "vote.ballot.sync":
        return builder(gpu.Ballot, *operands)
    if name == "vote.any.sync":
        return builder.compare("ne", builder(gpu.Ballot, *operands), 0)
    if name == "vote.all.sync":
        return builder.compare("eq", builder(gpu.Ballot, operands[0], builder.invert(operands[1])), 0)
    raise Unsupported(f"the built-in function 'nvvm.{name}'")
