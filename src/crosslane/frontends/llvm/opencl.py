"""OpenCL C's built-in functions, which Clang leaves as calls of mangled names."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial, reduce

from crosslane.core.ir import Value
from crosslane.core.types import I32, I64, FloatType
from crosslane.dialects import arith, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.frontends.llvm.device_math import Function, Lane, converted, float_function, integer_function, lanewise
from crosslane.frontends.llvm.frame import Frame, Values
from crosslane.frontends.llvm.instructions import as_integer
from crosslane.frontends.llvm.intrinsics import Call
from crosslane.frontends.llvm.refusals import Unsupported

_MANGLED = re.compile(r"_Z(\d+)(.*)")
_FIRST_NUMBER = re.compile(r"(?:P(?:U\d+(?:AS\d+|CL[a-z]+(?=[VK]))|[VK])*)?(?:Dv(\d+)_)?(Dh|[cahstijlmfd])")
_CONVERSION = re.compile(r"convert_(u?)(char|short|int|long|float|double)\d*(_sat)?(?:_rt([eznp]))?")
_DIRECTIONS = {"z": "zero", "n": "down", "p": "up"}
_ATOMICS = {"xchg": "exchange", "inc": "add", "dec": "sub"} | {
    name: name for name in ("add", "sub", "and", "or", "xor", "min", "max", "cmpxchg")
}
_STORING = ("frexp", "modf", "remquo", "sincos")  # their second result would need an address for each lane
_TESTS = ("isnan", "isinf", "isfinite", "signbit")


def _global_id(b: Builder, axis: int) -> Value:
    start = b(arith.Mul, b(gpu.BlockId, axis=axis), b(gpu.BlockSize, axis=axis))
    return b(arith.Add, start, b(gpu.ThreadId, axis=axis))  # a launch on AMD has fewer than 2^32 threads along an axis


# Each gives its value along an axis, and that for an axis past the third.
_WORK_ITEM: dict[str, tuple[Callable[[Builder, int], Value], int]] = {
    "get_global_id": (_global_id, 0),
    "get_local_id": (lambda b, axis: b(gpu.ThreadId, axis=axis), 0),
    "get_group_id": (lambda b, axis: b(gpu.BlockId, axis=axis), 0),
    "get_global_offset": (lambda b, axis: b.bits(I32, 0), 0),
    "get_global_size": (lambda b, axis: b(arith.Mul, b(gpu.GridSize, axis=axis), b(gpu.BlockSize, axis=axis)), 1),
    "get_local_size": (lambda b, axis: b(gpu.BlockSize, axis=axis), 1),
    "get_enqueued_local_size": (lambda b, axis: b(gpu.BlockSize, axis=axis), 1),
    "get_num_groups": (lambda b, axis: b(gpu.GridSize, axis=axis), 1),
}


def dimensions(b: Builder) -> Value:
    """The axes up to the last one that has more than one thread."""
    count = b.bits(I32, 1)
    for axis in (1, 2):
        extent = b(arith.UMax, b(gpu.GridSize, axis=axis), b(gpu.BlockSize, axis=axis))
        count = b.select(b.compare("eq", extent, 1), count, axis + 1)
    return count


def work_item_function(name: str) -> Function | None:
    if name == "get_work_dim":
        return lambda frame, call: (dimensions(frame.builder),)
    if name == "get_local_linear_id":
        return lambda frame, call: (frame.builder.resize(frame.builder(gpu.ThreadIndex), I64),)
    return lanewise(partial(_along, *_WORK_ITEM[name]), signed=False) if name in _WORK_ITEM else None


def _along(value_of: Callable[[Builder, int], Value], beyond: int, frame: Frame, axis: Value) -> Value:
    b = frame.builder
    if axis.constant in (0, 1, 2):
        return value_of(b, axis.constant)
    value = b.bits(I32, beyond)
    for number in range(3):
        value = b.select(b.compare("eq", axis, number), value_of(b, number), value)
    return value


def opencl_function(symbol: str) -> Function | None:
    if not (mangled := _MANGLED.match(symbol)):
        return None
    name, parameters = mangled[2][: int(mangled[1])], mangled[2][int(mangled[1]) :]
    if name in ("barrier", "work_group_barrier"):
        return lambda frame, call: frame.builder.op(gpu.Barrier).results
    if name.endswith("mem_fence"):
        return lambda frame, call: frame.builder.op(memory.Fence, scope="device", ordering="acq_rel").results
    if (function := work_item_function(name)) or not (first := _FIRST_NUMBER.match(parameters)):
        return function
    function = _numeric(name, first[2] in ("Dh", "f", "d"), first[2] in "casil")
    return partial(_with_lanes, name, int(first[1] or 1), function) if function else None


def _with_lanes(name: str, lanes: int, function: Function, frame: Frame, call: Call) -> Values:
    """AMD's calling convention packs short vectors into integers."""
    if len(call.arguments[0]) != lanes or (name.startswith("convert_") and len(call.results) != lanes):
        raise Unsupported(f"'{name}' on a vector of fewer than 64 bits")
    return function(frame, call)


def _numeric(name: str, is_float: bool, signed: bool) -> Function | None:
    if (found := re.fullmatch(r"atom(?:ic)?_(\w+)", name)) and found[1] in _ATOMICS:
        return partial(_atomic, _ATOMICS[found[1]], signed)
    if found := _CONVERSION.fullmatch(name):
        return partial(_convert, found, is_float, signed)
    if found := re.fullmatch(r"v(load|store)(\d+)", name):
        return partial(_load_vector, int(found[2])) if found[1] == "load" else _store_vector
    if name in ("dot", "length") and is_float:
        return partial(_dot, name == "length")
    if name in _TESTS and (test := float_function(name)):
        return partial(_test, test)

    def named(name: str) -> Lane | None:
        return (
            float_function({"min": "fmin", "max": "fmax"}.get(name, name))
            if is_float
            else integer_function(name, signed)
        )

    if name == "clamp" and (least := named("min")) and (most := named("max")):
        return lanewise(lambda frame, x, low, high: least(frame, most(frame, x, low), high))
    if name == "mix":
        return lanewise(_mix)
    if not (lane := named(name)):
        return None
    return partial(_scalar, name, lane) if name in _STORING else lanewise(lane, signed)


def _scalar(name: str, lane: Lane, frame: Frame, call: Call) -> Values:
    if len(call.results) != 1:
        raise Unsupported(f"'{name}' on a vector")
    return lanewise(lane)(frame, call)


def _mix(frame: Frame, x: Value, y: Value, share: Value) -> Value:
    return frame.builder(arith.Fma, frame.builder(arith.FSub, y, x), share, x)


def _test(test: Lane, frame: Frame, call: Call) -> Values:
    """Truth is 1 in a scalar, and -1 in a vector."""
    b, truths = frame.builder, lanewise(test)(frame, call)
    return truths if len(truths) == 1 else [b(arith.Sub, b.like(truth, 0), truth) for truth in truths]


def _dot(is_length: bool, frame: Frame, call: Call) -> Values:
    b = frame.builder
    if is_length and (hypot := float_function("hypot")):
        return (hypot(frame, *call.operands) if call.operands[1:] else b(arith.FAbs, *call.operands),)
    products = (b(arith.FMul, x, y, contract=True) for x, y in zip(*call.arguments, strict=True))
    return (reduce(partial(b, arith.FAdd, contract=True), products),)


def _atomic(kind: str, signed: bool, frame: Frame, call: Call) -> Values:
    b, (address, *operands) = frame.builder, call.operands
    if kind == "cmpxchg":
        return (b(memory.CompareExchange, address, *operands, alignment=operands[0].type.size),)
    operand = operands[0] if operands else b.bits(call.results[0], 1)
    kind = "us"[signed] + kind if kind in ("min", "max") else kind
    old = b(memory.Atomic, address, as_integer(b, operand), kind=kind, alignment=operand.type.size)
    return (b.bitcast(old, operand.type),)


def _convert(name: re.Match[str], is_float: bool, signed: bool, frame: Frame, call: Call) -> Values:
    b, type, to_signed = frame.builder, call.results[0], not name[1]

    def lane(frame: Frame, x: Value) -> Value:
        if isinstance(type, FloatType):
            return converted(frame, x, type, signed, _DIRECTIONS.get(name[4]))
        if is_float:
            return converted(frame, x, type, to_signed, _DIRECTIONS.get(name[4] or "z"))
        if name[3]:
            low, high = type.signed_range if to_signed else (0, type.mask)
            own_low, own_high = x.type.signed_range if signed else (0, x.type.mask)
            x = b.binary(arith.SMax, x, low) if low > own_low else x
            x = b.binary(arith.SMin if signed else arith.UMin, x, high) if high < own_high else x
        return b.resize(x, type, signed)

    return lanewise(lane)(frame, call)


def _load_vector(lanes: int, frame: Frame, call: Call) -> Values:
    if len(call.results) != lanes:
        raise Unsupported(f"'vload{lanes}' of a vector of fewer than 64 bits")
    b, (index, base), size = frame.builder, call.operands, call.results[0].size
    start = b.offset(base, (index, size * len(call.results)))
    return [b.load(b.offset(start, constant=size * lane), type) for lane, type in enumerate(call.results)]


def _store_vector(frame: Frame, call: Call) -> Values:
    b, (*values, index, base) = frame.builder, call.operands
    start = b.offset(base, (index, values[0].type.size * len(values)))
    for lane, value in enumerate(values):
        b.store(b.offset(start, constant=value.type.size * lane), value)
    return ()
