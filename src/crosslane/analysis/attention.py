"""Whether a tensor loop is attention: a mean of values, weighted by the softmax of scores that are products."""

from __future__ import annotations

from typing import NamedTuple

from crosslane.abi.sizes import Variable
from crosslane.analysis.nests import reductions_in
from crosslane.core.types import F32
from crosslane.dialects import arith, formulas, math
from crosslane.dialects.formulas import Apply, Formula, Nest, Reduction


class Attention(NamedTuple):
    """`weighted` sums `power * value` over the key and `total` sums `power`, which is `exp(score - greatest score)`.

    The score is any function of `dot`, the sum of `query_side * key_side`. The scores do not depend on the `channels`,
    and only they and the query side depend on the `queries`. The dot is an `f32`.
    """

    weighted: Reduction
    total: Reduction
    score: Formula
    dot: Reduction
    query_side: Formula
    key_side: Formula
    value: Formula
    batch: list[Variable]
    channels: list[Variable]
    queries: list[Variable]

    @property
    def key(self) -> Variable:
        return self.total.indices[0]


def score_in(total: Formula) -> Formula | None:
    """The score, if that is the denominator of a softmax along one index."""
    match total:
        case Reduction(
            combine="fadd",
            indices=(key,),
            body=Apply(kind=math.Exp, operands=(Apply(kind=arith.FSub, operands=(score, Reduction() as greatest)),)),
        ):
            is_greatest = any(greatest is formulas.reduction(how, [key], score) for how in ("fmax", "fmaximum"))
            return score if is_greatest else None
    return None


def attention_in(nest: Nest) -> Attention | None:
    if nest.combine or nest.updated or len(reductions := reductions_in(nest)) < 4:
        return None
    match sorted((one for one in reductions if one.height == nest.value.height), key=lambda one: score_in(one) is None):
        case [total, Reduction(combine="fadd", body=Apply(kind=arith.FMul, operands=(power, value))) as weighted]:
            score = score_in(total)
        case _:
            return None
    if not score or power is not total.body or weighted.indices != total.indices or value.height:
        return None
    match reductions_in(score):
        case [Reduction(combine="fadd", body=Apply(kind=arith.FMul, operands=sides)) as dot] if dot.type is F32:
            query_side, key_side = sorted(sides, key=lambda side: total.indices[0] in side.free)
        case _:
            return None
    outside = formulas.replace_parts(nest.value, dict.fromkeys((total, weighted), formulas.constant(dot.type, 0)))
    if total.indices[0] in query_side.free or outside.height:
        return None
    indices = [index for index in nest.indices if index.extent != 1]
    channels = [index for index in indices if index not in score.free]
    batch = [index for index in indices if index in score.free and index in key_side.free | value.free]
    queries = [index for index in indices if index not in (*batch, *channels)]
    return Attention(weighted, total, score, dot, query_side, key_side, value, batch, channels, queries)
