"""Float arithmetic and the approximate functions, on single numbers and on pairs of halves."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from crosslane.core.ir import OPERATIONS, Operation, Value
from crosslane.core.types import F32, integer
from crosslane.dialects import arith, math
from crosslane.dialects.builder import Builder
from crosslane.frontends.llvm.ptx.instruction import Handler, Instruction

DIRECTIONS = {"rz": "zero", "rm": "down", "rp": "up"}

Compute = Callable[..., Value]


def flushed(b: Builder, value: Value) -> Value:
    """With a zero of the same sign in place of a subnormal."""
    type = arith.float_type(value.type)
    bits = b.bitcast(value, integer(type.width))
    is_tiny = b.compare("eq", b.binary(arith.And, bits, type.infinity), 0)
    return b.bitcast(b.select(is_tiny, b.binary(arith.And, bits, 1 << (type.width - 1)), bits), type)


def result_rules(op: Instruction) -> Callable[[Value], Value]:
    """What `.sat` and `.relu` do to a result."""
    b, rule = op.b, op.take("sat", "relu")

    def apply(value: Value) -> Value:
        if not rule:
            return value
        is_kept = b(arith.FCompare, value, b.like(value, 0), predicate="ogt" if rule == "sat" else "ugt")
        value = b.select(is_kept, value, 0)
        return b.binary(arith.FMin, value, 1) if rule == "sat" else value

    return apply


def _each_element(op: Instruction, arity: int, compute: Compute) -> None:
    b, (type, _, count) = op.b, op.kind
    flush, finish = partial(flushed, b) if op.take("ftz") else lambda value: value, result_rules(op)
    sources = op.sources(*[type if count == 1 else integer(count * type.width)] * arity)
    rows = [sources] if count == 1 else zip(*(op.pieces(source, count) for source in sources), strict=True)
    results = [finish(flush(compute(*(flush(b.bitcast(value, type)) for value in row)))) for row in rows]
    op.give(results[0] if count == 1 else op.joined(results))


def _rounded(op: Instruction, nearest: type[Operation], directed: str) -> Compute:
    """An approximation is computed exactly."""
    if op.kind.type.width >= F32.width and (mode := op.take(*DIRECTIONS)):
        return partial(op.b, OPERATIONS[f"math.{directed}"], toward=DIRECTIONS[mode])
    op.take("rn", "approx", "full")
    return partial(op.b, nearest)


def _arithmetic(nearest: type[Operation], directed: str, arity: int, op: Instruction) -> None:
    _each_element(op, arity, _rounded(op, nearest, directed))


def _reciprocal(op: Instruction) -> None:
    _each_element(op, 1, partial(_rounded(op, arith.FDiv, "div"), op.b.constant(op.kind.type, 1)))


def _exact(kind: type[Operation], arity: int, op: Instruction) -> None:
    _each_element(op, arity, partial(op.b, kind))


def _copy_sign(op: Instruction) -> None:
    _each_element(op, 2, lambda sign, magnitude: op.b(arith.CopySign, magnitude, sign))


def _approximate(kind: type[Operation], op: Instruction) -> None:
    def compute(value: Value) -> Value:
        if value.type.width >= F32.width:
            return op.b(kind, value, approximate=value.type is F32)
        return op.b(arith.FloatConvert, compute(op.b(arith.FloatConvert, value, type=F32)), type=value.type)

    op.need("approx")
    _each_element(op, 1, compute)


HANDLERS: dict[str, Handler] = {
    "add": partial(_arithmetic, arith.FAdd, "add", 2),
    "sub": partial(_arithmetic, arith.FSub, "sub", 2),
    "mul": partial(_arithmetic, arith.FMul, "mul", 2),
    "div": partial(_arithmetic, arith.FDiv, "div", 2),
    "sqrt": partial(_arithmetic, arith.Sqrt, "sqrt", 1),
    **dict.fromkeys(("fma", "mad"), partial(_arithmetic, arith.Fma, "fma", 3)),
    "rcp": _reciprocal,
    "neg": partial(_exact, arith.FNeg, 1),
    "abs": partial(_exact, arith.FAbs, 1),
    "min": partial(_exact, arith.FMin, 2),
    "max": partial(_exact, arith.FMax, 2),
    "copysign": _copy_sign,
    "ex2": partial(_approximate, math.Exp2),
    "lg2": partial(_approximate, math.Log2),
    "sin": partial(_approximate, math.Sin),
    "cos": partial(_approximate, math.Cos),
    "tanh": partial(_approximate, math.Tanh),
    "rsqrt": partial(_approximate, math.Rsqrt),
}
