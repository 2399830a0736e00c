"""AMD's intrinsic functions, and those of its kernel library, OCKL.

Code for 64-wide waves means something else by a wave operation than a warp of 32 can give, so there they are refused.
"""

from __future__ import annotations

import re
from functools import partial

from crosslane.abi.executable import WARP_SIZE
from crosslane.analysis.ranges import Ranges
from crosslane.core.ir import Operation, Value
from crosslane.core.types import I32, I64, PTR
from crosslane.dialects import arith, gpu, math, memory
from crosslane.dialects.builder import Builder
from crosslane.frontends.llvm.device_math import Function, float_function, integer_function, lanewise
from crosslane.frontends.llvm.frame import Frame, Values
from crosslane.frontends.llvm.intrinsics import LANEWISE, Call
from crosslane.frontends.llvm.launch_tables import launch_table
from crosslane.frontends.llvm.nvvm import special_register
from crosslane.frontends.llvm.opencl import work_item_function
from crosslane.frontends.llvm.refusals import Refusal, Unsupported

_COORDINATES: dict[str, type[Operation]] = {"workitem": gpu.ThreadId, "workgroup": gpu.BlockId}
_APPROXIMATE = {"rcp": "recip", "rsq": "rsqrt", "sqrt": "sqrt", "exp2": "exp2", "log": "log2", "ldexp": "ldexp"}
_WAVE_OPERATIONS = re.compile(r"ballot|mbcnt\.(?:lo|hi)|ds\.bpermute|read(?:first)?lane|wave\.barrier|wavefrontsize")
_NARROW_WAVES = re.compile(r'\+wavefrontsize32|"target-cpu"="gfx1\d')


def call_amdgcn(frame: Frame, name: str, call: Call) -> Values:
    """`name` is what follows `llvm.amdgcn.`, without its overloaded types."""
    builder = frame.builder
    if found := re.fullmatch(r"(workitem|workgroup)\.id\.([xyz])", name):
        return (builder(_COORDINATES[found[1]], axis="xyz".index(found[2])),)
    if name in ("dispatch.ptr", "implicitarg.ptr"):
        return (launch_table(frame, name),)
    if name == "s.barrier":
        return builder.op(gpu.Barrier).results
    if name in ("s.memtime", "s.memrealtime"):
        return (builder(gpu.Clock),)
    if _WAVE_OPERATIONS.fullmatch(name):
        return _wave_operation(frame, name, call)
    if name in _APPROXIMATE and (lane := float_function(f"native_{_APPROXIMATE[name]}")):
        return lanewise(lane)(frame, call)
    if name in ("sin", "cos"):  # in turns
        angle = builder.binary(arith.FMul, call.operands[0], 2)
        return (builder(math.Sinpi if name == "sin" else math.Cospi, angle),)
    if name in ("frexp.mant", "frexp.exp"):
        return lanewise(lambda frame, x: LANEWISE["frexp"](frame, x)[name == "frexp.exp"])(frame, call)
    if name == "class" and call.operands[1].constant is not None:
        return (LANEWISE["is.fpclass"](frame, *call.operands),)
    raise Unsupported(f"the built-in function 'amdgcn.{name}'")


def _wave_operation(frame: Frame, name: str, call: Call) -> Values:
    attributes = frame.program.index.header(frame.function.symbol).attributes
    if "+wavefrontsize64" in attributes or not _NARROW_WAVES.search(attributes):
        raise Refusal(
            f"'amdgcn.{name}' is not supported in code for waves of 64, since a warp is {WARP_SIZE} threads here;"
            " compile it for a processor such as gfx1100"
        )
    b, operands = frame.builder, call.operands
    if name == "wavefrontsize":
        return (b.bits(I32, WARP_SIZE),)
    if name == "mbcnt.hi":
        return (operands[1],)
    if name == "mbcnt.lo":
        earlier = b(arith.And, operands[0], special_register(b, "lanemask.lt"))
        count = special_register(b, "laneid") if operands[0].constant == I32.mask else b(arith.PopCount, earlier)
        return (b(arith.Add, count, operands[1]),)
    active = b(gpu.ActiveMask)
    if name == "wave.barrier":
        return b.op(gpu.WarpBarrier, active).results
    if name == "ballot":
        return (b.resize(b(gpu.Ballot, active, operands[0]), call.results[0]),)
    if name == "ds.bpermute":
        return (_from_lane(b, active, operands[1], b.binary(arith.LShr, operands[0], 2)),)
    source = b(arith.TrailingZeros, active) if name == "readfirstlane" else call.arguments[1][0]
    return [_from_lane(b, active, value, source) for value in call.arguments[0]]


def _from_lane(b: Builder, active: Value, value: Value, lane: Value) -> Value:
    number = b.bitcast(value, I64) if value.type is PTR else value
    return b.bitcast(b(gpu.Shuffle, active, number, lane, b.bits(I32, WARP_SIZE), mode="index"), value.type)


def ockl_function(name: str) -> Function | None:
    """What follows `__ockl_`."""
    if name in _OCKL:
        return _OCKL[name]
    if found := re.fullmatch(r"(\w+)_([iu])(?:8|16|32|64)", name):
        lane = integer_function(found[1], found[2] == "i")
        return lanewise(lane, found[2] == "i") if lane else None
    return work_item_function(name)


def _begin_message(frame: Frame, call: Call) -> Values:
    return _extended(frame, [], False)


def _append_string(frame: Frame, call: Call) -> Values:
    message, text, _, is_last = call.operands
    return _extended(frame, [*_parts(frame, message), text], bool(is_last.constant))


def _append_numbers(frame: Frame, call: Call) -> Values:
    message, count, *numbers, is_last = call.operands
    if count.constant is None:
        raise Unsupported("printf with a number of arguments that is not a constant")
    return _extended(frame, [*_parts(frame, message), *numbers[: count.constant]], bool(is_last.constant))


def _parts(frame: Frame, message: Value) -> Values:
    if message not in frame.messages:
        raise Unsupported("a printf whose arguments are chosen by branches")
    return [frame.visible(value) for value in frame.messages[message]]


def _extended(frame: Frame, parts: Values, is_last: bool) -> Values:
    """Clang makes a chain of calls of one `printf`. Each passes a handle to the next."""
    if is_last:
        return (frame.builder.resize(frame.builder(gpu.Print, *parts, type=I32), I64),)
    frame.messages[handle := frame.prologue.bits(I64, 0)] = parts
    return (handle,)


def _allocate(frame: Frame, call: Call) -> Values:
    return (frame.builder.bitcast(frame.builder(memory.Allocate, *call.operands, type=PTR), I64),)


def _free(frame: Frame, call: Call) -> Values:
    return frame.builder.op(memory.Free, frame.builder.bitcast(call.operands[0], PTR)).results


def _block_vote(kind: str, frame: Frame, call: Call) -> Values:
    """HIP's `__syncthreads_and` and its kin, which pass 0 or 1."""
    b, (value,) = frame.builder, call.operands
    low, high = Ranges()[value]
    if low < 0 or high > 1:
        raise Unsupported("a reduction over the work-group of anything but truth values")
    count = b(gpu.BarrierCount, b.compare("eq" if kind == "and" else "ne", value, 0))
    return (count if kind == "add" else b.resize(b.compare("eq" if kind == "and" else "ne", count, 0), I32),)


_OCKL: dict[str, Function] = {
    **dict.fromkeys(("printf_begin", "fprintf_stdout_begin", "fprintf_stderr_begin"), _begin_message),
    **dict.fromkeys(("printf_append_string_n", "fprintf_append_string_n"), _append_string),
    **dict.fromkeys(("printf_append_args", "fprintf_append_args"), _append_numbers),
    **dict.fromkeys(("steadyctr_u64", "cyclectr_u64"), lambda frame, call: (frame.builder(gpu.Clock),)),
    **{f"wgred_{kind}_i32": partial(_block_vote, kind) for kind in ("add", "and", "or")},
    "lane_u32": lambda frame, call: _wave_operation(
        frame, "mbcnt.lo", call._replace(arguments=[[frame.constant(I32, I32.mask)], [frame.constant(I32, 0)]])
    ),
    "grid_sync": lambda frame, call: frame.builder.op(gpu.GridBarrier).results,
    "dm_alloc": _allocate,
    "dm_dealloc": _free,
}
