"""Checks that IR keeps the invariants of the core, and each operation its own declaration."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter

from crosslane.core.ir import REQUIRED, Module, Operation, Region, Symbol, Value
from crosslane.core.limits import deep_recursion

_type_of = attrgetter("type")


class InvalidIR(Exception):
    def __init__(self, op: Operation, problem: str) -> None:
        super().__init__(f"'{op.name}' {problem}")
        self.op = op


def verify(module: Module) -> None:
    """The top level: anything well formed."""
    if module.attributes.get("version") != Module.VERSION:
        found = module.attributes.get("version")
        raise InvalidIR(module, f"has format version {found}, and this crosslane reads version {Module.VERSION}")
    if module.body.arguments or module.operands or module.results:
        raise InvalidIR(module, "takes and gives no values")
    symbols = module.symbols()
    verifier = _Verifier()
    with deep_recursion():
        for op in module.body:
            if not isinstance(op, Symbol):
                raise InvalidIR(op, "cannot stand at the top of a module")
            verifier.operation(op)
            if symbols[op.symbol] is not op:
                raise InvalidIR(op, f"defines '{op.symbol}', which is defined again later")
    for op in module.walk():
        if problem := op.reference_problem(symbols):
            raise InvalidIR(op, problem)
        for name in op.named_symbols():
            if name not in symbols:
                raise InvalidIR(op, f"names '{name}', which is not defined")


def verify_bottom(module: Module, accepts: Callable[[Operation], bool]) -> None:
    """The bottom level: of valid IR, only what machines do and what one target `accepts`."""
    for op in module.walk():
        if op.top_only or not accepts(op):
            raise InvalidIR(op, "is left at the bottom level, where the target does not accept it")


def attribute_problem(op: Operation) -> str | None:
    for name, value in op.attributes.items():
        if name not in op.declared:
            return f"has no attribute '{name}'"
        if problem := op.declared[name].problem(value):
            return problem
    for name, declared in op.declared.items():
        if declared.default is REQUIRED and name not in op.attributes:
            return f"needs the attribute '{name}'"
    return None


class _Verifier:
    def __init__(self) -> None:
        self.visible: set[Value] = set()
        self.enclosing: set[Operation] = set()

    def operation(self, op: Operation) -> None:
        for index, operand in enumerate(op.operands):
            if operand not in self.visible:
                raise InvalidIR(op, f"has an operand ({index}, {operand}) that is not visible here")
            if op not in operand.users:
                raise InvalidIR(op, f"is missing from the users of its operand {index}")
        if not op.typing.accepts(map(_type_of, op.operands), map(_type_of, op.results)):
            types = f"{[v.type for v in op.operands]} -> {[v.type for v in op.results]}"
            raise InvalidIR(op, f"has the types {types}, which do not fit '{op.typing.text}'")
        if op.target and not (op.terminator and op.target in self.enclosing and op in op.target.jumps):
            raise InvalidIR(op, "cannot jump to that target")
        if isinstance(op, Symbol) and self.enclosing:
            raise InvalidIR(op, "must stand at the top of the module")
        if problem := attribute_problem(op) or op.problem():
            raise InvalidIR(op, problem)
        if op.regions:
            self.enclosing.add(op)
            for region in op.regions:
                self.region(region)
            self.enclosing.remove(op)
        self.visible.update(op.results)

    def region(self, region: Region) -> None:
        if not region.last or not region.last.terminator:
            raise InvalidIR(region.owner, "has a region that does not end in a terminator")
        defined = list(region.arguments)
        if not all(argument.type.has_values for argument in defined):
            raise InvalidIR(region.owner, "has an argument of a type that no value has")
        self.visible.update(defined)
        for op in region:
            if op.terminator and op.next:
                raise InvalidIR(op, "must be the last operation of its region")
            self.operation(op)
            defined += op.results
        self.visible.difference_update(defined)
