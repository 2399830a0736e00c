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

    def __init__(self, function: Operation, calls: list[flow.Call], marks_turns: bool) -> None:
        """With `marks_turns`, a loop's next turn starts with a step that comes after all the others of its body."""
        self.function = function
        self.marks_turns = marks_turns
        self.cut_open = containing(calls)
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
        ways_on = op.exits if isinstance(op, flow.Construct) else [op]
        if isinstance(op, flow.Loop):
            self._cut_loop(op)
        else:
            for inner in op.regions:
                self._cut(inner)
        results, op.results = op.results, []
        self.target_of.update(dict.fromkeys(ways_on, self._add(rest, results)))

    def _cut_loop(self, loop: flow.Loop) -> None:
        continues = loop.continues
        turn = self.target_of[loop] = self._add(list(loop.body), loop.body.arguments)
        if self.marks_turns:
            carried = [Value(argument.type) for argument in turn.parameters]
            again = flow.Continue(carried, location=loop.location)
            self.target_of[again], turn = turn, self._add([again], carried)
        self.target_of.update(dict.fromkeys(continues, turn))


def is_tail_call(call: flow.Call) -> bool:
    """Whether its function does nothing but return what the call gives."""
    op: Operation = call
    while isinstance(exit := op.next, flow.Exit) and exit.operands == op.results:
        if isinstance(op := exit.target, flow.Function):
            return True
    return False
