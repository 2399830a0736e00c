"""The arithmetic that AMD's instructions do within the language's error bounds."""

from __future__ import annotations

from math import e, log2

from crosslane.core.ir import OPERATIONS, Attribute, Operation, Value
from crosslane.core.passes import function_pass
from crosslane.core.types import BF16, F32, F64, I32
from crosslane.dialects import arith, flow, math
from crosslane.dialects.builder import Builder

# For each `math` operation, the intrinsic that LLVM makes a few instructions of, and the types that it serves.
# Of the inexact ones AMD documents `log10` as within 2 ulp, and the others as within 1. Its `log` is not within 1.
INTRINSICS = {
    **{name: (name, (F32,)) for name in ("exp", "exp2", "exp10", "log2", "log10")},
    "ldexp": ("ldexp", (F32, F64)),
    "fraction": ("amdgcn.frexp.mant", (F32, F64)),
    "rsqrt": ("amdgcn.rsq", ()),  # it takes no subnormal `f32`, and is only an estimate for `f64`
}
_BASES = {math.Exp: e, math.Exp10: 10, math.Log: e, math.Log10: 10}
_HALF_ARITHMETIC = arith.Contractable | arith.Fma | arith.FMin | arith.FMax | arith.FCompare | arith.Round
_SIGNS = arith.FNeg | arith.FAbs | arith.CopySign


class MathInstruction(arith.Computation, name="amd.math", typing="float:T, int... -> T"):
    """The `math` operation that `function` names, left to LLVM."""

    function = Attribute(str, choices=tuple(INTRINSICS))

    def evaluate(self, *bits: int) -> int:
        stand_ins = [arith.Constant((), (operand.type,), {"bits": 0}).result for operand in self.operands]
        meaning = OPERATIONS[f"math.{self.function}"](stand_ins, (self.result.type,))
        assert isinstance(meaning, math.MathFunction)
        return meaning.evaluate(*bits)


def is_native(op: Operation) -> bool:
    """Of arithmetic on half and bfloat16."""
    return isinstance(op, _HALF_ARITHMETIC | _SIGNS) and op.operands[0].type.element is not BF16


@function_pass
def use_math_instructions(function: flow.Function) -> None:
    for op in function.walk(math.MathFunction):
        if value := _chosen(Builder.before(op), op):
            op.replace_with(value)


def _chosen(b: Builder, op: math.MathFunction) -> Value | None:
    x, type, name = op.operands[0], op.result.type, op.name.removeprefix("math.")
    if op.approximate and type is F32 and (value := _approximation(b, op)):
        return value
    if isinstance(op, math.Rsqrt):
        return _single_rsqrt(b, x) if type is F32 else _double_rsqrt(b, x) if type is F64 else None
    if name in INTRINSICS and type in INTRINSICS[name][1] and all(other.type is I32 for other in op.operands[1:]):
        return b(MathInstruction, *op.operands, function=name)
    return None


def _approximation(b: Builder, op: math.MathFunction) -> Value | None:
    """By the formulas that define CUDA's intrinsics."""
    x = op.operands[0]
    if isinstance(op, math.Exp | math.Exp10):
        return b(MathInstruction, b.binary(arith.FMul, x, log2(_BASES[type(op)])), function="exp2")
    if isinstance(op, math.Log | math.Log10):
        return b.binary(arith.FMul, b(MathInstruction, x, function="log2"), 1 / log2(_BASES[type(op)]))
    return None


def _single_rsqrt(b: Builder, x: Value) -> Value:
    is_tiny = b(arith.FCompare, x, b.like(x, 2.0**-126), predicate="olt")
    root = b(MathInstruction, b.select(is_tiny, b.binary(arith.FMul, x, 2.0**24), x), function="rsqrt")
    return b.select(is_tiny, b.binary(arith.FMul, root, 2.0**12), root)


def _double_rsqrt(b: Builder, x: Value) -> Value:
    """One step of the third order. The estimate is already right for zero, infinity and NaN."""
    guess = b(MathInstruction, x, function="rsqrt")
    error = b(arith.Fma, b(arith.FNeg, b(arith.FMul, x, guess)), guess, b.like(x, 1))
    series = b(arith.Fma, error, b.like(x, 0.375), b.like(x, 0.5))
    refined = b(arith.Fma, b(arith.FMul, guess, error), series, guess)
    return b.select(b(arith.FCompare, error, error, predicate="ord"), refined, guess)
