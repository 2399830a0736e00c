"""Control flow in an order that LLVM may choose for AMD, which sees only a graph of blocks.

The second arm of a branch runs first. An arm that ends in a jump runs just before the place that it jumps to, once for
all the lanes that took it in any turn of the loops that it leaves.
"""

import functools
from collections import defaultdict

from crosslane.analysis.structure import jumps_out_of
from crosslane.dialects import flow, memory
from crosslane.interpreter import Interpreter
from crosslane.interpreter.control import Frame


@functools.cache
def _destination(arm):
    """Of an arm that can be put off."""
    inside = {op for top in arm for op in top.walk()}
    jumps = [jump for jump in (*jumps_out_of(arm.owner), *arm.owner.jumps) if jump in inside]
    targets = {jump.target if isinstance(jump, flow.Exit) else None for jump in jumps}
    target = targets.pop() if len(targets) == 1 else None
    outlives_locals = target is None or target.walk(memory.Local)
    return None if outlives_locals or target is arm.owner else target


@functools.cache
def _inputs(arm):
    return {value for top in arm for op in top.walk() for value in op.operands}


class _LateFrame(Frame):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.late = defaultdict(dict)

    def construct(self, op, operands, lanes):
        if isinstance(op, flow.If):
            for bit, arm in enumerate(reversed(op.regions)):
                if taking := [lane for lane in lanes if operands[0][lane] == bit]:
                    yield from self.arm(arm, taking)
        else:
            yield from super().construct(op, operands, lanes)
        yield from self.catch_up(op)

    def arm(self, arm, lanes):
        if not (target := _destination(arm)):
            yield from self.region(arm, lanes)
            return
        waiting, values = self.late[target].setdefault(arm, ([], defaultdict(dict)))
        waiting += lanes
        for value in _inputs(arm) & self.values.keys():
            values[value].update({lane: self.values[value].get(lane) for lane in lanes})

    def region(self, region, lanes):
        yield from super().region(region, lanes)
        if isinstance(region.owner, flow.Function):
            yield from self.catch_up(region.owner)

    def catch_up(self, target):
        while self.late[target]:
            arm, (lanes, values) = self.late[target].popitem()
            kept = {value: self.values[value] for value in values}
            self.values.update(values)
            yield from self.region(arm, sorted(lanes))
            self.values.update(kept)


class LateInterpreter(Interpreter):
    frame_type = _LateFrame
