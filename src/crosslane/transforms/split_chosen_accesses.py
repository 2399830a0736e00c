"""Turn an access through a choice of addresses into a choice of accesses, where that frees a local or a load.

`std::max(a, b)`, and `c ? a : b` on structs, choose between addresses. That alone would keep both in memory.
"""

from __future__ import annotations

from crosslane.analysis.structure import is_within
from crosslane.core.ir import Operation, Value
from crosslane.core.types import I32, PointerType
from crosslane.dialects import arith, flow, memory
from crosslane.dialects.builder import Builder

_MAX_CHOICES = 8


def split_chosen_accesses(function: flow.Function) -> bool:
    """Says whether there were any."""
    for construct in reversed(function.walk(flow.Construct)):
        for result in list(construct.results):
            if isinstance(result.type, PointerType) and result.users:
                _choose_afterwards(construct, result)
    pending, changed = function.walk(), False
    while pending:
        access = pending.pop()
        for address in _addresses(access):
            base, steps = _fixed_path(address)
            if isinstance(base.op, arith.Select) and _is_worth_splitting(base.op):
                pending += _split(access, base.op, steps)
                changed = True
                break
    return changed


def _addresses(op: Operation) -> list[Value]:
    return op.operands[: 2 if isinstance(op, memory.Copy) else int(isinstance(op, memory.PlainAccess))]


def _fixed_path(address: Value) -> tuple[Value, list[Operation]]:
    """What an address lies a constant distance from, and the operations that lead from there to it."""
    steps: list[Operation] = []
    while isinstance(op := address.op, memory.Offset | memory.Cast):
        if any(index.constant is None for index in op.operands[1:]):
            break
        steps.insert(0, op)
        address = op.operands[0]
    return address, steps


def _is_worth_splitting(choice: arith.Select) -> bool:
    choices = [choice.result]
    for value in choices:
        if len(choices) >= 2 * _MAX_CHOICES:  # each would become an access, and swaps double them at every turn
            return False
        if isinstance(value.op, arith.Select):
            choices += (_fixed_path(option)[0] for option in value.op.operands[1:])
    return any(isinstance(value.op, memory.Local) for value in choices) or _was_compared(choice)


def _was_compared(choice: arith.Select) -> bool:
    """As in `std::min(a[i], b[i])`: both values are at hand, where the choice would be a gather."""
    return all(map(_is_loaded, choice.operands[1:]))


def _is_loaded(address: Value) -> bool:
    if any(isinstance(user, memory.Load) for user in address.users):
        return True
    return isinstance(address.op, memory.Cast) and _is_loaded(address.op.operands[0])


def _choose_afterwards(construct: flow.Construct, result: Value) -> None:
    """Let a branch that gives an address give the number of that address, for selects after it to choose by."""
    position = construct.results.index(result)
    options = [exit.operands[position] for exit in construct.exits]
    for option in options:
        if isinstance(option.op, arith.Select) and len(options) < 2 * _MAX_CHOICES:
            options += option.op.operands[1:]
    paths = {option: _fixed_path(option) for option in options if not isinstance(option.op, arith.Select)}
    bases = [base for base, _ in paths.values()]
    needed = [*bases, *(index for _, steps in paths.values() for step in steps for index in step.operands[1:])]
    if len(options) >= 2 * _MAX_CHOICES or not any(isinstance(base.op, memory.Local) for base in bases):
        return
    if any(is_within(value, construct) for value in needed):
        return

    def number_of(b: Builder, address: Value) -> Value:
        if address.op and address not in paths:
            condition, first, second = address.op.operands
            return b.select(condition, number_of(b, first), number_of(b, second))
        return b.constant(I32, list(paths).index(address))

    for exit in construct.exits:
        exit.add_operand(number_of(Builder.before(exit), exit.operands[position]))
    b, which, chosen = Builder.after(construct), construct.add_result(I32), None
    for number, (address, (_, steps)) in enumerate(paths.items()):
        copies: dict[Value, Value] = {}
        for step in steps:
            b.insert(step.clone(copies))
        option = copies.get(address, address)
        chosen = b.select(b.compare("eq", which, number), option, chosen) if chosen else option
    assert chosen
    result.replace_with(chosen)


def _split(access: Operation, choice: Operation, steps: list[Operation]) -> list[Operation]:
    b, copies = Builder.before(access), []
    branch = b.op(flow.If, choice.operands[0], types=[result.type for result in access.results])
    for arm, option in zip(branch.regions, choice.operands[1:], strict=True):
        values = {choice.result: option}
        for op in (*steps, access):
            copy = arm.insert(op.clone(values))
        b.close(arm, *copy.results)
        copies.append(copy)
    access.replace_with(*branch.results)
    return copies
