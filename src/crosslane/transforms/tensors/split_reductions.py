"""Do a long reduction with few results in two loops, so that the whole device has work. It also rounds less."""

from __future__ import annotations

from crosslane.abi import sizes
from crosslane.abi.executable import WARP_SIZE
from crosslane.analysis.nests import count_of, product_in, reductions_in, typical
from crosslane.core.builder import BaseBuilder
from crosslane.core.ir import Module
from crosslane.dialects import arith, formulas
from crosslane.dialects.formulas import Formula, Position, Reduction
from crosslane.dialects.nests import loops_in, models_in, nest_over, read_nest, replace_loop, write_nest
from crosslane.transforms.tensors.tilings import DEFAULT_TILING, Tiling

_PIECE = 4096  # points
_FEWEST_PIECES = 8


def split_reductions(module: Module, tiling: Tiling = DEFAULT_TILING) -> None:
    most_results = max(tiling.busy_threads // WARP_SIZE, _FEWEST_PIECES)
    for model in models_in(module):
        for loop in loops_in(model):
            match reductions_in(nest := read_nest(loop)):
                case [whole] if not product_in(nest) and sizes.is_at_most(count_of(whole.free), most_results):
                    points = count_of(whole.indices)
                    # An open extent is likely to be long where nothing else is.
                    if typical(points) >= _PIECE * _FEWEST_PIECES or not (whole.free or isinstance(points, int)):
                        total = _in_pieces(BaseBuilder.before(loop), whole, nest.indices, nest.label)
                        replace_loop(loop, nest.changed(lambda one: formulas.replace_parts(one, {whole: total})))  # noqa: B023


def _in_pieces(b: BaseBuilder, whole: Reduction, around: tuple[sizes.Variable, ...], label: str) -> Formula:
    (outer, *inner), body = whole.opened()
    assert outer.extent is not None
    length = max(_PIECE // typical(count_of(inner)), 1)
    piece, turn = formulas.fresh_indices([sizes.ceiling(outer.extent, length), length])
    place = piece.dim * length + turn.dim
    body = formulas.substitute(body, {outer: sizes.minimum(place, outer.extent - 1)})
    if not sizes.is_within(place, outer.extent):
        is_inside = formulas.apply(arith.ICompare, Position(place), Position(outer.extent), predicate="slt")
        nothing = formulas.constant(body.type, formulas.neutral(whole.combine, body.type))
        body = formulas.apply(arith.Select, is_inside, body, nothing)
    indices = [piece, *(index for index in around if index in whole.free)]
    parts = write_nest(b, nest_over(indices, formulas.reduction(whole.combine, [turn, *inner], body), label))
    return formulas.reduction(whole.combine, [piece], formulas.element(parts, [index.dim for index in indices]))
