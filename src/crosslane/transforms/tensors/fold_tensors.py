"""Make constants of the loops that read only constants, merge equal loops, and drop what nothing reads.

A large constant is not worked out here. It keeps its formula until somebody asks for its elements.
"""

from __future__ import annotations

from collections import Counter
from functools import cache, partial

from crosslane.abi import sizes
from crosslane.analysis.nests import count_of, is_constant, reductions_in
from crosslane.core.builder import BaseBuilder
from crosslane.core.ir import Module, Value
from crosslane.dialects import arith, formulas, tensor
from crosslane.dialects.formulas import Apply, Formula, Nest, Position
from crosslane.dialects.nests import loops_in, models_in, read_nest, readers_of, replace_loop
from crosslane.interpreter.tensors import is_quick, run_nest

_SMALL = 1 << 12  # elements
_MAX_GROWTH = 8
_MAX_RARE_NUMBERS = 16
_MAX_REDUCED_POINTS = 1 << 24
_MAX_SLOW_POINTS = 1 << 14


def fold_tensors(module: Module) -> None:
    for model in models_in(module):
        remove_unread(model)
        seen: dict[tuple[object, ...], Value] = {}
        rare = _rare_numbers(model)
        for loop in loops_in(model):
            nest = read_nest(loop)
            single = (one for one in nest.elements() if one.is_plain and _is_one_number(one.tensor))
            numbers: dict[Formula, Formula] = {one: n for one in single if (n := _number_in(one.tensor)) not in rare}
            if numbers:
                nest = nest.changed(partial(formulas.replace_parts, changes=numbers))
                loop = replace_loop(loop, nest)
            equal = seen.setdefault(
                (nest.type, nest.indices, nest.value, nest.at, nest.combine, nest.updated), loop.result
            )
            if equal is not loop.result:
                loop.replace_with(equal)
            elif is_foldable(nest):
                seen.popitem()
                loop.replace_with(folded(BaseBuilder.before(loop), nest))
        remove_unread(model)


def _rare_numbers(model: tensor.Model) -> set[Formula]:
    """Where each layer has a scale of its own, those stay data, so that the layers can share their kernels."""
    uses: Counter[Formula] = Counter()
    for op in model.body:
        if op.results and _is_one_number(op.result):
            uses[_number_in(op.result)] += len(readers_of(op.result))
    rare = {number for number, count in uses.items() if count == 1}
    return rare if len(rare) > _MAX_RARE_NUMBERS else set()


def _is_one_number(value: Value) -> bool:
    return is_constant(value) and sizes.product(formulas.type_of(value).shape) == 1


def _number_in(value: Value) -> Formula:
    assert isinstance(value.op, tensor.Constant)
    bits = int.from_bytes(value.op.contents.load().tobytes(), "little")
    return formulas.apply(arith.Constant, type=formulas.type_of(value).number, bits=bits)


def remove_unread(model: tensor.Model) -> None:
    for op in reversed(list(model.body)):
        if op.results and not op.result.users:
            op.erase()


def folded(b: BaseBuilder, nest: Nest) -> Value:
    contents = {value: value.op.contents for value in nest.tensors() if isinstance(value.op, tensor.Constant)}
    load = partial(run_nest, nest, lambda value: contents[value].load(), {})
    name = next((one.name for one in contents.values() if one.name), nest.label)
    is_small = sizes.is_at_most(sizes.product(nest.type.shape), _SMALL)
    return b(tensor.Constant, type=nest.type, contents=tensor.Contents(cache(load) if is_small else load, name))


def has_fixed_sizes(nest: Nest) -> bool:
    dims = [*nest.type.shape, *nest.extents, *(one for one in nest.at if not isinstance(one, Formula))]
    dims += [one.dim for one in nest.walk() if isinstance(one, Position)]
    dims += [dim for one in nest.elements() for dim in one.dims] + [
        count_of(one.indices) for one in reductions_in(nest)
    ]
    return not any(sizes.variables_in(dim) - sizes.indices_in(dim) for dim in dims)


def is_foldable(nest: Nest) -> bool:
    """Not if a small constant would grow large, or if NumPy would take longer than a kernel."""
    read, parts = nest.tensors(), list(nest.walk())
    if not all(map(is_constant, read)) or not has_fixed_sizes(nest):
        return False
    points, given = count_of(nest.indices), sum(sizes.product(formulas.type_of(value).shape) for value in read)
    if not read and points != 1:
        return False  # it costs no memory as a formula
    work = points * sizes.product(count_of(one.indices) for one in reductions_in(nest))
    is_slow = not all(is_quick(one) for one in parts if isinstance(one, Apply))
    most = _MAX_SLOW_POINTS if is_slow else sizes.maximum(_MAX_REDUCED_POINTS, given) if work != points else work
    may_fail = any(isinstance(one, Apply) and one.kind is tensor.Require for one in parts)  # which only a run reports
    return not may_fail and sizes.is_at_most(work, most) and sizes.is_at_most(points, _SMALL + _MAX_GROWTH * given)
