"""Make one loop of a product, a softmax along its rows, and the product that reads that. No score is then stored.

It is for processors with a cache. A GPU needs more threads than there are queries, and keeps the three loops.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from crosslane.abi import sizes
from crosslane.analysis.attention import attention_in, score_in
from crosslane.analysis.nests import count_of, reductions_in, typical
from crosslane.core.ir import Module, Operation
from crosslane.core.types import F32, bits_of
from crosslane.dialects import arith, formulas, tensor
from crosslane.dialects.formulas import Apply, Element, Formula, Nest, Reduction, apply
from crosslane.dialects.nests import loops_in, models_in, read_nest, readers_of, replace_loop
from crosslane.transforms.tensors.fold_tensors import remove_unread
from crosslane.transforms.tensors.tilings import DEFAULT_TILING, Tiling

_MAX_HEAD_SIZE = 512  # a thread keeps a query and its result to itself


def fuse_attention(module: Module, tiling: Tiling = DEFAULT_TILING) -> None:
    for model in models_in(module) if tiling.cache_bytes else ():
        for loop in loops_in(model):
            if (fused := _fused(loop)) and _suits(fused, tiling):
                replace_loop(loop, fused)
        remove_unread(model)
        for loop in loops_in(model):
            _scale_queries_instead(loop)
        remove_unread(model)


def _suits(nest: Nest, tiling: Tiling) -> bool:
    if not (found := attention_in(nest)):
        return False
    own = (count_of(found.dot.indices), count_of(found.channels))
    fits = all(isinstance(size, int) and size <= _MAX_HEAD_SIZE for size in own)
    return fits and (typical(count_of(found.queries)) >= tiling.lanes or tiling.tiles_queries(found) == 0)


def _scale_queries_instead(loop: tensor.Loop) -> None:
    """Exporters scale both sides of the scores, which would copy a whole cache of keys at each step."""
    if not (found := attention_in(nest := read_nest(loop))) or not isinstance(read := found.key_side, Element):
        return
    match (keys := _computed_only_for(read, loop)) and keys.value:
        case Apply(kind=arith.FMul, operands=(Element() as plain, scale)) if keys and _cannot_overflow(scale):
            unscaled = replace(keys, value=plain)
            # The product also stands in the greatest score, under another name for the key.
            changes: dict[Formula, Formula] = {
                one.body: apply(arith.FMul, apply(arith.FMul, found.query_side, scale), unscaled.value_at(side.dims))
                for one in reductions_in(nest)
                if isinstance(one.body, Apply) and one.body.kind is arith.FMul and found.query_side in one.body.parts
                for side in one.body.parts
                if isinstance(side, Element) and side.tensor is read.tensor and side is not found.query_side
            }
            if attention_in(new := nest.changed(partial(formulas.replace_parts, changes=changes))):
                replace_loop(loop, new)


def _cannot_overflow(scale: Formula) -> bool:
    bits = dict(scale.attributes).get("bits", 0) if isinstance(scale, Apply) and scale.kind is arith.Constant else 0
    return bool(0 < bits <= bits_of(F32, 1))


def _fused(loop: tensor.Loop) -> Nest | None:
    nest = read_nest(loop)
    match reductions_in(nest):
        case [Reduction(combine="fadd", indices=(_,), body=Apply(kind=arith.FMul)) as whole] if whole.type is F32:
            (key,), body = whole.opened()
        case _:
            return None
    for shares, value in (body.parts, body.parts[::-1]):
        if isinstance(shares, Element) and (softmax := _computed_only_for(shares, loop)):
            mean = _mean(softmax.value_at(shares.dims), key, value, shares.tensor.op)
            if mean and all(one.tensor is not shares.tensor for one in mean.elements()):
                return nest.changed(lambda one: formulas.replace_parts(one, {whole: mean}))  # noqa: B023
    return None


def _computed_only_for(read: Element, reader: Operation | None) -> Nest | None:
    if not read.is_plain or not isinstance(loop := read.tensor.op, tensor.Loop) or readers_of(read.tensor) != [reader]:
        return None
    return nest if (nest := read_nest(loop)).is_direct else None


def _mean(share: Formula, key: sizes.Variable, value: Formula, softmax: Operation | None) -> Formula | None:
    """The sum of `share * value` over the key, with the division left for last."""
    zero, one, unguarded = formulas.constant(F32, 0), formulas.constant(F32, 1), share
    match share:
        # Two ways to give zeros for a row that is masked out altogether: the exporters', and that of ONNX's operator.
        case Apply(kind=arith.Select, operands=(test, instead, plain)) if instead is zero and _is_nan(test, plain):
            unguarded = plain
        case Apply(kind=arith.Select, operands=(test, instead, plain)) if instead is zero and key not in test.free:
            mean = _mean(plain, key, value, softmax)
            return mean and apply(arith.Select, test, zero, mean)
    match unguarded:
        case Apply(kind=arith.FMul, operands=(power, Apply(kind=arith.FDiv, operands=(top, total)))) if top is one:
            pass
        case Apply(kind=arith.FDiv, operands=(power, total)):
            pass
        case _:
            return None
    if not (score := score_in(total)) or total is not formulas.reduction("fadd", [key], power):
        return None
    weighted = formulas.reduction("fadd", [key], apply(arith.FMul, power, value))
    mean = apply(arith.FDiv, weighted, total)
    if unguarded is not share:
        mean = apply(arith.Select, apply(arith.FCompare, total, zero, predicate="ogt"), mean, zero)
    for read in score.elements():
        if (scores := _computed_only_for(read, softmax)) and scores.value.height:
            return formulas.replace_elements(mean, read.tensor, _from(scores))
    return None


def _from(producer: Nest) -> Callable[[Element], Formula]:
    return lambda read: producer.value_at(read.dims) if read.is_plain else read


def _is_nan(test: Formula, number: Formula) -> bool:
    return any(test is apply(arith.FCompare, number, number, predicate=predicate) for predicate in ("une", "uno"))
