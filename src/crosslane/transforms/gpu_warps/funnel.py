"""Bring all threads that enter a construct to its end, and only then let some of them jump on."""

from __future__ import annotations

from collections.abc import Container

from crosslane.analysis.structure import jumps_out_of
from crosslane.core.ir import Operation
from crosslane.core.types import I32
from crosslane.dialects import flow
from crosslane.dialects.builder import Builder


def funnel(construct: Operation, spared: Container[Operation] = ()) -> flow.Scope:
    """Gives a new scope around the construct, which its jumps now leave. Their values go on through locals."""
    b = Builder.before(construct)
    jumps = [jump for jump in jumps_out_of(construct) if jump not in spared]
    ways = {(type(jump), jump.target): jump for jump in jumps}
    slots = {way: [b.variable(value.type) for value in jump.operands] for way, jump in ways.items()}
    numbers = {way: number for number, way in enumerate(ways, 1)}
    scope = b.op(flow.Scope, types=[I32, *(result.type for result in construct.results)])
    taken, *results = scope.results
    for old, new in zip(construct.results, results, strict=True):
        old.replace_with(new)
    with b.inside(scope.body):
        b.insert(construct.detach())
        b.exit(scope, b.constant(I32, 0), *construct.results)
    b = Builder.after(scope)
    for (kind, target), jump in ways.items():
        with b.when(b.compare("eq", taken, numbers[kind, target])):
            loaded = [b.load(slot, v.type) for slot, v in zip(slots[kind, target], jump.operands, strict=True)]
            b.op(kind, *loaded).set_target(target)
    for jump in jumps:
        b, way = Builder.before(jump), (type(jump), jump.target)
        for slot, value in zip(slots[way], jump.operands, strict=True):
            b.store(slot, value)
        b.exit(scope, b.constant(I32, numbers[way]), *(b.bits(result.type, 0) for result in results))
        jump.erase()
    return scope
