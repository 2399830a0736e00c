"""Cut a recursive function into steps, each of which runs without coming back from a call."""

from __future__ import annotations

from dataclasses import dataclass

from crosslane.analysis.structure import containing
from crosslane.core.ir import Operation, Region, Value
from crosslane.dialects import flow
from crosslane.dialects.builder import Builder


@dataclass(eq=False)
class Step:
    holder: flow.Scope  # of its operations; it is in no function
    parameters: list[Value]  # what stood for the arguments or results that arrive here


class Steps:
    """The calls and jumps that lead from step to step stay as they are, and `target_of` says where they go."""

    def __init__(self, function: Operation, calls: list[flow.Call], in_lockstep: bool) -> None:
        """`in_lockstep` adds steps at which lanes wait: before each call, and at the end of a loop's body."""
        self.function = function
        self.in_lockstep = in_lockstep
        self.cut_open = containing(calls)
        for call in calls if in_lockstep else ():
            b = Builder.before(call)
            self.cut_open.add(pause := b.op(flow.Scope))
            b.close(pause.body)
        self.in_order: list[Step] = []
        self.target_of: dict[Operation, Step] = {}  # for a call, the step that it returns to
        self.entry = self._add(list(function.body), function.body.arguments)

    def _add(self, ops: list[Operation], parameters: list[Value]) -> Step:
        step = Step(flow.Scope(location=ops[0].location), parameters)
        step.holder.body.take(ops)
        self.in_order.append(step)
        self._cut(step.holder.body)
        return step

    def _cut(self, region: Region) -> None:
        op = next((op for op in region if op in self.cut_open), None)
        if op is None:
            return
        rest = [later.detach() for later in op.following()]
        Builder(region, location=op.location).op(flow.Unreachable)
        if isinstance(op, flow.Construct) and isinstance(rest[0], flow.Jump):
            _skip_to(op, rest[0])
        if isinstance(op, flow.Loop):
            self._cut_loop(op)
        else:
            for inner in op.regions:
                self._cut(inner)
        results, op.results = op.results, []
        if ways_on := op.exits if isinstance(op, flow.Construct) else [op]:
            self.target_of.update(dict.fromkeys(ways_on, self._add(rest, results)))
        else:
            for unreached in rest:
                unreached.erase()

    def _cut_loop(self, loop: flow.Loop) -> None:
        turn = self.target_of[loop] = self._add(list(loop.body), loop.body.arguments)
        if self.in_lockstep:
            carried = [Value(argument.type) for argument in turn.parameters]
            again = flow.Continue(carried, location=loop.location)
            self.target_of[again], turn = turn, self._add([again], carried)
        self.target_of.update(dict.fromkeys(loop.continues, turn))


def _skip_to(construct: flow.Construct, jump: flow.Jump) -> None:
    """Spare a step that would only make the `jump` after the construct."""
    for exit in construct.exits:
        passed = dict(zip(construct.results, exit.operands, strict=True))
        Builder.before(exit).insert(jump.clone(passed))
        exit.erase()
    jump.erase()


def is_tail_call(call: flow.Call) -> bool:
    """Whether its function does nothing but return what the call gives."""
    op: Operation = call
    while isinstance(exit := op.next, flow.Exit) and exit.operands == op.results:
        if isinstance(op := exit.target, flow.Function):
            return True
    return False
