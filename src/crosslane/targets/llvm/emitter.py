"""Dispatch over operations, and structured control flow as blocks and phis."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from crosslane.core.ir import Operation, Region, Value
from crosslane.dialects import flow
from crosslane.errors import Location
from crosslane.targets.llvm import arithmetic, memory, vectors
from crosslane.targets.llvm.lines import LineTable
from crosslane.targets.llvm.text import FunctionText

Handler = Callable[[Any, Any], "str | None"]
H = TypeVar("H", bound=Handler)


def emits(*kinds: type[Operation]) -> Callable[[H], H]:
    """Marks a method as the emitter of these operations. It gives the name of the result, if there is one."""

    def mark(method: H) -> H:
        method.emitted = kinds  # type: ignore[attr-defined]
        return method

    return mark


class Emitter(FunctionText):
    handlers: ClassVar[dict[type[Operation], Handler]] = arithmetic.HANDLERS | vectors.HANDLERS | memory.HANDLERS

    def __init_subclass__(cls) -> None:
        methods = [method for base in reversed(cls.__mro__) for method in vars(base).values()]
        cls.handlers = cls.handlers | {kind: method for method in methods for kind in getattr(method, "emitted", ())}

    def __init__(self, mask_element: str = "i1", line_table: LineTable | None = None) -> None:
        super().__init__(mask_element)
        self.line_table = line_table or LineTable()
        self.location: Location | None = None
        self.labels: dict[tuple[type[Operation], Operation], str] = {}
        self.edges: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)

    def function(self, function: flow.Function, returned: list[Value]) -> str:
        """Emit the body, whose exits give `returned`. The result belongs at the end of the definition's first line."""
        self.line_table.start_function()
        self.location = None
        self.region(function.body)
        self.finish(function, returned)
        return f"!dbg {self.line_table.function}"

    def region(self, region: Region) -> None:
        op = region.first
        while op:
            if op.location is not self.location:
                self.location, self.source_line = op.location, self.line_table.at(op.location)
            if name := self.handlers[type(op)](self, op):
                self.names[op.results[0]] = name
            op = op.next

    def label(self, kind: type[flow.Jump], target: Operation) -> str:
        if (kind, target) not in self.labels:
            self.labels[kind, target] = self.fresh("turn" if kind is flow.Continue else "end")
        return self.labels[kind, target]

    def branch(self, label: str, values: list[Value], metadata: str = "") -> None:
        self.edges[label].append((self.block, [self.names[value] for value in values]))
        self.add_void(f"br label %{label}{metadata}")

    def phis(self, label: str, values: list[Value]) -> list[str]:
        lines = []
        for index, value in enumerate(values):
            sources = ", ".join(f"[{names[index]}, %{block}]" for block, names in self.edges[label])
            made = f"phi {self.type(value.type)} {sources}" if sources else f"freeze {self.type(value.type)} undef"
            lines.append(f"  {self.names[value]} = {made}")
        return lines

    def finish(self, construct: Operation, results: list[Value]) -> None:
        label = self.label(flow.Exit, construct)
        self.start_block(label)
        self.names.update({result: self.fresh() for result in results})
        self.lines += self.phis(label, results)

    @emits(flow.Exit, flow.Continue)
    def jump(self, op: flow.Jump) -> None:
        self.branch(self.label(type(op), op.target), op.operands)

    @emits(flow.Unreachable)
    def unreachable(self, op: Operation) -> None:
        self.call("void", "llvm.trap")
        self.add_void("unreachable")

    @emits(flow.Scope)
    def scope(self, op: Operation) -> None:
        self.region(op.body)
        self.finish(op, op.results)

    @emits(flow.If)
    def two_way(self, op: flow.If) -> None:
        arms = [self.fresh("then"), self.fresh("else")]
        weights = ', !prof !{!"branch_weights", i32 100, i32 1}' if op.likely else ""
        self.add_void(f"br {self.typed(op.operands[0])}, label %{arms[0]}, label %{arms[1]}{weights}")
        for label, region in zip(arms, op.regions, strict=True):
            self.start_block(label)
            self.region(region)
        self.finish(op, op.results)

    @emits(flow.Loop)
    def loop(self, op: flow.Loop) -> None:
        label = self.label(flow.Continue, op)
        self.branch(label, op.operands)
        self.start_block(label)
        self.names.update({argument: self.fresh() for argument in op.body.arguments})
        header = len(self.lines) - 1
        self.region(op.body)
        self.lines[header] = "\n".join([self.lines[header], *self.phis(label, op.body.arguments)])
        self.finish(op, op.results)
