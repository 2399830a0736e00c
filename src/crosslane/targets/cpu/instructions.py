"""What must be spelt out register by register: instructions with no portable form in LLVM, and wide shuffles."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from crosslane.core.ir import Value
from crosslane.core.types import I32
from crosslane.dialects.vector import Swizzle
from crosslane.targets.llvm.spelling import lane_list
from crosslane.targets.llvm.text import FunctionText


def registers_of(out: FunctionText, value: Value, lanes: int) -> list[str]:
    """A scalar or a vector as whole registers of `lanes`, with their type."""
    element, count = out.element(value.type), value.type.lanes
    type = f"<{lanes} x {element}>"
    if count == 1:
        return [f"{type} " + out.add(f"insertelement {type} zeroinitializer, {out.typed(value)}, i32 0")]
    return [f"{type} {_register(out, value, start, lanes)}" for start in range(0, count, lanes)]


def _register(out: FunctionText, value: Value, start: int, lanes: int) -> str:
    if value.type.lanes == lanes:
        return out.names[value]
    chunk = lane_list(min(start + lane, value.type.lanes) for lane in range(lanes))
    return out.add(f"shufflevector {out.typed(value)}, {out.type(value.type)} zeroinitializer, {chunk}")


def from_registers(out: FunctionText, names: list[str], lanes: int, like: Value) -> str:
    element, count = out.element(like.type), like.type.lanes
    if count == 1:
        return out.add(f"extractelement <{lanes} x {element}> {names[0]}, i32 0")
    while lanes != count:
        type, lanes = f"<{lanes} x {element}>", min(2 * lanes, count)
        pairs = zip(names[::2], [*names[1::2], "poison"], strict=False)
        names = [out.add(f"shufflevector {type} {a}, {type} {b}, {lane_list(range(lanes))}") for a, b in pairs]
    return names[0]


def rsqrt_estimate(out: FunctionText, value: Value, lanes: int) -> str:
    type = f"<{lanes} x float>"
    name, *more = (
        ("avx512.rsqrt14.ps.512", f"{type} zeroinitializer", "i16 -1") if lanes == 16 else ("avx.rsqrt.ps.256",)
    )
    parts = [out.call(type, f"llvm.x86.{name}", part, *more) for part in registers_of(out, value, lanes)]
    return from_registers(out, parts, lanes, value)


def pair_product(out: FunctionText, a: Value, b: Value) -> str:
    """In the form that LLVM takes for `pmaddwd`, or with the addition after it for `vpdpwssd`."""
    count = a.type.lanes
    halves, wide, words = f"<{2 * count} x i16>", f"<{2 * count} x i32>", f"<{count} x i32>"
    x, y = (out.add(f"sext {halves} {out.add(f'bitcast {out.typed(one)} to {halves}')} to {wide}") for one in (a, b))
    terms = out.add(f"mul {wide} {x}, {y}")
    low, high = (
        out.add(f"shufflevector {wide} {terms}, {wide} poison, {lane_list(range(n, 2 * count, 2))}") for n in (0, 1)
    )
    return out.add(f"bitcast {words} {out.add(f'add {words} {low}, {high}')} to {out.type(a.type)}")


def add_byte_products(out: FunctionText, operands: Sequence[Value], signed: bool, lanes: int) -> str:
    """AArch64's `sdot`, or x86's `vpdpbusd`."""
    name = "llvm.aarch64.neon.sdot.v4i32.v16i8" if signed else f"llvm.x86.avx512.vpdpbusd.{32 * lanes}"
    type, as_bytes, parts = f"<{lanes} x i32>", f"<{4 * lanes} x i8>", []
    for total, *words in zip(*(registers_of(out, operand, lanes) for operand in operands), strict=True):
        factors = [f"{as_bytes} " + out.add(f"bitcast {word} to {as_bytes}") for word in words]
        parts.append(out.call(type, name, total, *factors))
    return from_registers(out, parts, lanes, operands[0])


def permute_words(out: FunctionText, value: Value, indices: Value, lanes: int) -> str:
    """`vector.permute` of 32-bit elements.

    An instruction picks by an index's low bits from one register, or with AVX-512 from two. Each higher bit then
    chooses between two of those picks.
    """
    type, bits = f"<{lanes} x i32>", Value(value.type.with_element(I32))
    out.names[bits] = out.add(f"bitcast {out.typed(value)} to {out.type(bits.type)}")
    sources, results = registers_of(out, bits, lanes), []
    together = 2 if lanes == 16 and len(sources) > 1 else 1

    def pick(first: int, order: str) -> str:
        if together == 2:
            second = sources[min(first + 1, len(sources) - 1)]
            return out.call(type, "llvm.x86.avx512.vpermi2var.d.512", sources[first], order, second)
        name = "llvm.x86.avx512.permvar.si.512" if lanes == 16 else "llvm.x86.avx2.permd"
        return out.call(type, name, sources[first], order)

    for order in registers_of(out, indices, lanes):
        picks, bit = [pick(first, order) for first in range(0, len(sources), together)], together * lanes
        while len(picks) > 1:
            is_low = out.add(f"icmp eq {type} {out.add(f'and {order}, splat (i32 {bit})')}, zeroinitializer")
            pairs = zip(picks[::2], picks[1::2], strict=False)
            chosen = [out.add(f"select <{lanes} x i1> {is_low}, {type} {low}, {type} {high}") for low, high in pairs]
            picks, bit = chosen + picks[2 * len(chosen) :], 2 * bit
        results += picks
    whole = f"{out.type(indices.type)} {from_registers(out, results, lanes, indices)}"
    return out.add(f"bitcast {whole} to {out.type(indices.type.with_element(value.type.element))}")


def swizzle_by_registers(out: FunctionText, op: Swizzle, lanes: int, known: dict[Value, list[str]]) -> str:
    """As shuffles of two registers each. On wider and irregular ones LLVM falls back on scalars, or never finishes.

    `known` has the registers of earlier results, which saves joining them and taking them apart again.
    """
    count, type, results = op.operands[0].type.lanes, f"<{lanes} x {out.element(op.result.type)}>", []

    @cache
    def register(value: Value, number: int) -> str:
        return known[value][number] if value in known else _register(out, value, number * lanes, lanes)

    for start in range(0, len(op.lanes), lanes):
        picks: dict[str, dict[int, int]] = defaultdict(dict)  # for each register, the lanes that it gives
        for place, lane in enumerate(op.lanes[start : start + lanes]):
            if lane >= 0:
                picks[register(op.operands[lane // count], lane % count // lanes)][place] = lane % count % lanes
        (result, order), *others = picks.items() or [("zeroinitializer", {})]
        is_in_place = all(place == lane for place, lane in order.items())
        for source, more in others or [(result, {})] * (not is_in_place):
            order |= {place: lane + lanes for place, lane in more.items()}
            chosen = lane_list(order.get(n, -1) for n in range(lanes))
            result = out.add(f"shufflevector {type} {result}, {type} {source}, {chosen}")
            order = {place: place for place in order}
        results.append(result)
    known[op.result] = results
    return from_registers(out, results, lanes, op.result)
