"""The kernel for any loop but a product: elementwise work, gathers, scatters, pooling, reductions and scans.

Each *row* is a point of the indices that the reductions depend on. Whoever has a row does its reductions, and then
sweeps over the other indices. That is a warp where the row lies along memory, and else one thread, with its
neighbours on the neighbouring rows. With no reduction, a row is one element.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext

from crosslane.abi import sizes
from crosslane.abi.executable import WARP_SIZE
from crosslane.abi.sizes import Dim, Variable
from crosslane.analysis.nests import cost_of, count_of, largest, reductions_in, step_along, typical
from crosslane.core.ir import Value
from crosslane.core.types import integer
from crosslane.dialects import formulas, gpu, memory
from crosslane.dialects.formulas import Element, Formula, Nest, Reduction
from crosslane.transforms.tensors.kernels.indices import merged_indices
from crosslane.transforms.tensors.kernels.kernel import Kernel
from crosslane.transforms.tensors.kernels.scopes import Scope
from crosslane.transforms.tensors.tilings import Tiling

_LEAST_SHARED_ROW = 12
_COSTLY = 16
_TRANSPOSED_TILE = 16
_WIDTH_FOR_OPEN_EXTENTS = 64
_MAX_IDLE = 1 / 8


def generate_sweeps(kernel: Kernel, nest: Nest, tiling: Tiling) -> None:
    rows, swept = _rows_and_sweep(nest)
    rows, values = merged_indices(rows, nest.formulas, [formulas.number_of(nest.type, nest.at)])
    nest = nest.over([*rows, *swept], values)
    b, reductions = kernel.b, [one for one in reductions_in(nest) if one.free.issubset(rows)]
    runs = [(swept, nest.value)] if nest.is_scan else [(list(one.indices), one.body) for one in reductions]
    if not nest.updated and any(_suits_a_warp(*run, rows) for run in runs):
        scope = _warp_to_a_row(kernel, rows, tiling)
    else:
        scope = _thread_to_a_row(kernel, rows, tiling, largest(nest.elements()))
    kept = _keep_terms(scope, nest, reductions, swept) if tiling.cache_bytes else None

    def turn(inner: Scope, carried: Sequence[Value]) -> Sequence[Value]:
        address = inner.address(kernel.result, nest.type, nest.at)
        if kept:
            inner.values[kept] = b.load(address, kept.type)
        value = inner.value(nest.value)
        if nest.is_scan:
            value, *carried = inner.scanned(nest.combine, carried[0], value, scope.lane)
        if nest.updated and nest.combine:
            _combine_into(inner, address, nest.combine, value)
        else:
            with b.when(b.compare("eq", inner.lane, 0)) if inner.lane else nullcontext():
                b.store(address, value)
        return carried

    start = [b.constant(nest.value.type, formulas.neutral(nest.combine, nest.value.type))] if nest.is_scan else []
    scope.repeat(swept, nest.formulas, start, turn, scope.lane)


def _rows_and_sweep(nest: Nest) -> tuple[list[Variable], list[Variable]]:
    indices = [index for index in nest.indices if index.extent != 1]
    if nest.is_scan:
        return [index for index in indices if index != nest.indices[-1]], [nest.indices[-1]]
    reductions = [one for one in reductions_in(nest) if one.free.issubset(indices)]
    rows = [index for index in indices if not reductions or any(index in one.free for one in reductions)]
    return rows, [index for index in indices if index not in rows]


def _keep_terms(scope: Scope, nest: Nest, reductions: Sequence[Reduction], swept: list[Variable]) -> Formula | None:
    """Costly terms that the sweep needs again, as a softmax does its powers, wait in the result. It gives them."""
    if len(swept) != 1 or nest.combine or nest.updated or any(isinstance(one, Formula) for one in nest.at):
        return None

    def keep(inner: Scope, index: Variable, value: Value) -> None:
        at = [sizes.evaluate(dim, {swept[0]: index.dim}) for dim in nest.at]  # type: ignore[arg-type]
        inner.b.store(inner.address(inner.kernel.result, nest.type, at), value)

    for one in reductions:
        if formulas.extents_of(one.indices) == formulas.extents_of(swept) and one.type is nest.type.number:
            term = formulas.substitute(one.body, {one.indices[0]: swept[0].dim})
            if swept[0] in term.free and cost_of(term) >= _COSTLY and term in nest.walk():
                scope.keepers[one] = keep
                return term
    return None


def _suits_a_warp(indices: Sequence[Variable], term: Formula, rows: Sequence[Variable]) -> bool:
    """Whether the last of the indices that a row runs over walks memory more closely than the rows do."""
    moving = [one for one in term.elements() if not one.free.isdisjoint(indices)]
    if typical(count_of(indices)) < _LEAST_SHARED_ROW:
        return False
    if not (followed := largest(moving)) or not rows:
        return not rows
    if across := step_along(followed, rows[-1]):
        return 0 < step_along(followed, indices[-1]) < across
    return all(step_along(one, indices[-1]) <= 1 for one in moving)


def _warp_to_a_row(kernel: Kernel, rows: Sequence[Variable], tiling: Tiling) -> Scope:
    height = max(tiling.least_threads // WARP_SIZE, 1)
    block, number = kernel.start(sizes.ceiling(count_of(rows), height), (WARP_SIZE, height, 1))
    places = _places(kernel, rows, block.dim, {block: number}, height)
    return Scope(kernel, places, lane=kernel.b(gpu.ThreadId, axis=0))


def _thread_to_a_row(kernel: Kernel, rows: Sequence[Variable], tiling: Tiling, followed: Element | None) -> Scope:
    outer, length = rows[:-1], count_of(rows[-1:])
    width = _width_for(length, tiling, is_only=not outer)
    height = max(tiling.least_threads // width, 1) if outer else 1
    if followed and outer and step_along(followed, rows[-1]) >= _TRANSPOSED_TILE:
        # A transpose: each block uses the whole of the cache lines that it reads.
        for index in [index for index in outer if step_along(followed, index) == 1][:1]:
            outer = [*(other for other in outer if other is not index), index]
            width, height = min(width, _TRANSPOSED_TILE), _TRANSPOSED_TILE
    pieces = sizes.ceiling(length, width)
    block, number = kernel.start(sizes.ceiling(count_of(outer), height) * pieces, (width, height, 1))
    places = _places(kernel, outer, block.dim // pieces, {block: number}, height)
    for last in rows[-1:]:
        places[last] = kernel.add(
            kernel.dim(block.dim % pieces * width, {block: number}), kernel.b(gpu.ThreadId, axis=0)
        )
        if length % width != 0:
            kernel.leave_unless_below(places[last], length)
    return Scope(kernel, places)


def _places(
    kernel: Kernel, indices: Sequence[Variable], group: Dim, known: dict[Variable, Value], height: int
) -> dict[Variable, Value]:
    """The values of the indices, of whose points each group has `height` along the block's y."""
    count = count_of(indices)
    number = kernel.dim(group * height, known)
    if height > 1:
        number = kernel.add(number, kernel.b(gpu.ThreadId, axis=1))
        if count % height != 0:
            kernel.leave_unless_below(number, count)
    point = Variable("point", count)
    coordinates = sizes.coordinates_of(point.dim, formulas.extents_of(indices))
    return {index: kernel.dim(dim, {point: number}) for index, dim in zip(indices, coordinates, strict=True)}


def _width_for(length: Dim, tiling: Tiling, is_only: bool) -> int:
    """The most threads along x, a power of two, that leave few idle."""
    if not isinstance(length, int):
        factor = sizes.content(length)
        return (
            tiling.most_threads if is_only else min(max(factor & -factor, _WIDTH_FOR_OPEN_EXTENTS), tiling.most_threads)
        )
    width = min(1 << (length - 1).bit_length(), tiling.most_threads)
    while width > tiling.lanes and -length % width > length * _MAX_IDLE:
        width //= 2
    return width


def _combine_into(scope: Scope, address: Value, combine: str, value: Value) -> None:
    b, size = scope.b, value.type.size
    if combine in memory.Atomic.ARITHMETIC and size >= 4:
        b(memory.Atomic, address, value, kind=combine, alignment=size)
        return
    bits = integer(8 * size)
    loop = b.loop(b.constant(bits, 0))
    (expected,) = loop.body.arguments
    with b.inside(loop.body):
        old = b.bitcast(b.resize(expected, integer(value.type.width)), value.type)
        new = b.resize(b.bitcast(scope.combined(combine, old, value), integer(value.type.width)), bits)
        found = b(memory.CompareExchange, address, expected, new, alignment=size)
        with b.when(b.compare("eq", found, expected)):
            b.exit(loop)
        b.continue_(loop, found)
