"""Dispatch over operations, and structured control flow as statements.

A construct's results and a loop's arguments are variables, which its jumps assign. A jump that C++ has no word for is
a `goto` to just past a closing brace, so it never crosses an initialisation.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, ClassVar

from crosslane.analysis.structure import falls_through, step_of
from crosslane.core.ir import Operation, Region, Value
from crosslane.core.types import BOOL, I32
from crosslane.dialects import arith, flow, vector
from crosslane.targets.cpp import arithmetic, lanes, memory
from crosslane.targets.cpp.spelling import container_width, enclosed, indented, is_mask, literal, type_name
from crosslane.targets.cpp.text import LANE, Expressions, FunctionText, converted

_LONGEST_INLINED = 56  # characters


def _over_lanes(count: int, body: list[str]) -> list[str]:
    return _headed(f"for (u32 {LANE} = 0; {LANE} < {count}; ++{LANE})", body)


def _headed(head: str, body: list[str]) -> list[str]:
    is_short = len(body) == 1 and not body[0].startswith(("if ", "for ", "const "))
    return [f"{head} {body[0]}"] if is_short else [f"{head} {{", *indented(body), "}"]


class Emitter(FunctionText):
    expressions: ClassVar[Expressions] = arithmetic.EXPRESSIONS | memory.EXPRESSIONS | lanes.EXPRESSIONS

    def __init__(self) -> None:
        super().__init__()
        self.loops: list[flow.Loop] = []
        self.labels: dict[tuple[type[flow.Jump], Operation], str] = {}
        self.counters: set[Value] = set()  # the arguments that the head of a `for` steps
        self.ends_turn: dict[Operation, flow.Loop] = {}  # constructs after which the loop does nothing else
        self.opposites: dict[str, str] = {}  # for a line `if (c) break;`, the negation of c

    @classmethod
    def accepts(cls, op: Operation) -> bool:
        if isinstance(op, vector.Reinterpret):
            return lanes.is_mask_conversion(op)
        return type(op) in cls.expressions or type(op) in _STATEMENTS

    def region(self, region: Region) -> list[str]:
        with self.apart() as lines:
            for step in lanes.steps_of(region):
                if isinstance(step, list):
                    self.lane_loop(step)
                elif statement := _STATEMENTS.get(type(step)):
                    statement(self, step)
                else:
                    self.compute(step, lambda user: user.parent is region and _takes_scalars(user))
        return lines

    def compute(self, op: Operation, may_inline_into: Callable[[Operation], bool]) -> None:
        text = self.expressions[type(op)](self, op)
        if not op.results or not op.result.users:
            self.lines.append(f"static_cast<void>({text});" if op.results else f"{text};")
            return
        result, (user, *others) = op.result, op.result.users
        is_small = len(text) <= _LONGEST_INLINED or isinstance(op, arith.FMul)  # a product may yet be fused
        is_movable = op.pure and not isinstance(op, vector.Extract) and user.operands.count(result) == 1
        if text.isidentifier() and op.pure:
            self.texts[result] = text
        elif is_movable and is_small and not others and may_inline_into(user):
            self.texts[result] = text
            self.inlined.add(result)
        else:
            self.texts[result] = self.define(result.type, text)

    def lane_loop(self, ops: lanes.LaneLoop) -> None:
        members = set(ops)
        outliving = {op for op in ops for r in op.results if r.type.lanes == 1 or not members.issuperset(r.users)}
        conditions = [op.result for op in ops if op in outliving and op.result.type is BOOL]
        for op in ops:
            if op in outliving and op.result.type.lanes > 1:
                self.declare(op.result)
            elif op in outliving:
                self.declare(op.result, f" = {lanes.first_total(op)}", "Mask" * (op.result in conditions))
        with self.apart() as body:
            for op in ops:
                if op in outliving:
                    self.lines.append(f"{self.of(op.result)} = {self.expressions[type(op)](self, op)};")
                else:
                    self.compute(op, members.__contains__)
        self.lines += _over_lanes(lanes.lanes_of(ops[0]), body)
        self.texts.update({total: f"bool({self.texts[total]})" for total in conditions})

    def constant(self, op: arith.Constant) -> None:
        self.texts[op.result] = literal(op.result.type, op.bits)

    def splat(self, op: vector.Splat) -> None:
        scalar = self.of(op.operands[0])
        self.texts[op.result] = f"Mask({scalar})" if is_mask(op.result.type) else scalar

    def lane_numbers(self, op: vector.Literal) -> None:
        type = op.result.type
        if op.lanes == tuple(range(type.lanes)):
            self.vectors[op.result] = lambda lane: enclosed(lane) if type.element is I32 else converted(type, lane)
        else:
            items = [str(bits) if container_width(type) <= 32 else literal(type, bits) for bits in op.lanes]
            name = self.table(type_name(type), items)
            self.vectors[op.result] = lambda lane: f"{name}[{lane}]"

    # Control flow.

    def assign(self, receivers: Sequence[Value], values: Sequence[Value]) -> None:
        """All at once: a value may be made of another's receiver."""
        pairs = [(to, v) for to, v in zip(receivers, values, strict=True) if to is not v and to not in self.counters]
        for count in sorted({to.type.lanes for to, _ in pairs}, reverse=True):
            with self.apart() as lines:
                assigned, statements = set[str](), []
                for to, value in (pair for pair in pairs if pair[0].type.lanes == count):
                    text = self.of(value)
                    if not assigned.isdisjoint(re.findall(r"v\d+", text)):
                        text = self.define(to.type, text)
                    assigned.add(self.of(to).partition("[")[0])
                    statements.append(f"{self.of(to)} = {text};")
                lines += statements
            self.lines += _over_lanes(count, lines) if count > 1 else lines

    def jump(self, op: flow.Jump) -> None:
        kind, target = type(op), op.target
        self.assign(op.receivers, op.operands)
        if _is_silent(op):
            return
        if kind is flow.Exit and target in self.ends_turn:
            kind, target = flow.Continue, self.ends_turn[target]
        if isinstance(target, flow.Function):
            self.lines.append("return;")
        elif self.loops[-1:] == [target]:
            self.lines.append("break;" if kind is flow.Exit else "continue;")
        else:
            label = self.labels.get((kind, target)) or self.fresh("end" if kind is flow.Exit else "next")
            self.lines.append(f"goto {self.labels.setdefault((kind, target), label)};")

    def unreachable(self, op: Operation) -> None:
        if not self.lines or not self.lines[-1].startswith("return"):
            self.lines.append("return;")

    def open(self, op: Operation) -> None:
        for result in op.results:
            self.declare(result, "{}" * (result.type.lanes == 1))

    def labelled(self, kind: type[flow.Jump], op: Operation, lines: list[str], is_braced: bool) -> list[str]:
        if not (label := self.labels.get((kind, op))):
            return lines
        return [*(lines if is_braced else ["{", *indented(lines), "}"]), f"{label}:;"]

    def scope(self, op: flow.Scope) -> None:
        self.open(op)
        body = self.region(op.body)
        self.lines += self.labelled(flow.Exit, op, body, is_braced=False)

    def two_way(self, op: flow.If) -> None:
        self.open(op)
        tests = self.of(op.operands[0]), arithmetic.negated(self, op.operands[0])
        arms = [self.region(region) for region in op.regions]
        # An arm that leaves needs no `else`.
        leaves = [not falls_through(region) and (flow.Exit, op) not in self.labels for region in op.regions]
        first = min((0, 1), key=lambda side: (not arms[side], not leaves[side], leaves[side] * len(arms[side])))
        head, other = f"if ({tests[first]})", arms[1 - first]
        if leaves[first] or not other:
            lines = _headed(head, arms[first]) + other
        else:
            lines = [f"{head} {{", *indented(arms[first]), "} else {", *indented(other), "}"]
        if arms[first] == ["break;"] and leaves[first]:
            self.opposites[lines[0]] = tests[1 - first]
        self.lines += self.labelled(flow.Exit, op, lines, is_braced=True)

    def loop(self, op: flow.Loop) -> None:
        self.open(op)
        start = step = test = ""
        counter = next(filter(_is_counter, op.body.arguments), None)
        for argument, initial in zip(op.body.arguments, op.operands, strict=True):
            if argument is counter:
                name = self.texts[argument] = self.fresh()
                start, step = f"{type_name(argument.type)} {name} = {self.of(initial)}", self.counting(argument)
            elif argument.type.lanes == 1:
                self.declare(argument, f" = {self.of(initial)}")
            else:
                self.declare(argument)
                self.assign([argument], [initial])
        if last := _last_construct(op, self.counters):
            self.ends_turn[last] = op
        self.loops.append(op)
        body = self.region(op.body)
        self.loops.pop()
        if body and body[0] in self.opposites:
            test = " " + self.opposites[body.pop(0)]
        body = indented(self.labelled(flow.Continue, op, body, is_braced=False))
        head = f"while ({test[1:]})" if test and not counter else f"for ({start};{test};{step})"
        self.lines += self.labelled(flow.Exit, op, [f"{head} {{", *body, "}"], is_braced=True)

    def counting(self, counter: Value) -> str:
        self.counters.add(counter)
        step = step_of(counter)
        assert step is not None and step.operands[1].constant is not None
        amount, name = step.operands[1].constant, self.of(counter)
        return f" ++{name}" if amount == 1 else f" {name} += {literal(counter.type, amount)}"


def _takes_scalars(user: Operation) -> bool:
    """Else the expression would be repeated in each lane."""
    return lanes.lanes_of(user) == 1 and not isinstance(user, vector.Splat)


def _is_silent(jump: flow.Jump) -> bool:
    """Whether reaching the closing brace does the same."""
    return jump.owner is jump.target and isinstance(jump, flow.Continue) == isinstance(jump.target, flow.Loop)


def _is_counter(argument: Value) -> bool:
    step = step_of(argument)
    if not isinstance(step, arith.Add) or argument.type.lanes > 1 or argument.type.width not in (32, 64):
        return False
    user, *others = step.result.users
    is_own = not others and user.parent is step.parent and user.operands.count(step.result) == 1
    return is_own and step.operands[1].constant is not None


def _last_construct(loop: flow.Loop, counters: Collection[Value]) -> Operation | None:
    """The one after which a turn only steps its counter."""
    end = loop.body.terminator
    if not (isinstance(end, flow.Continue) and end.target is loop and all(v in counters for v in end.receivers)):
        return None
    op = end.previous
    while op and op.pure:
        op = op.previous
    return op if isinstance(op, flow.Scope | flow.If) and not op.results else None


_STATEMENTS: dict[type[Operation], Callable[[Emitter, Any], None]] = {
    arith.Constant: Emitter.constant,
    vector.Splat: Emitter.splat,
    vector.Literal: Emitter.lane_numbers,
    flow.Exit: Emitter.jump,
    flow.Continue: Emitter.jump,
    flow.Unreachable: Emitter.unreachable,
    flow.Scope: Emitter.scope,
    flow.If: Emitter.two_way,
    flow.Loop: Emitter.loop,
}
