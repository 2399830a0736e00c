"""Turn recursion into a loop over an explicit stack, which is a local of each thread.

A group of functions that call each other is cut into steps at its calls. Each turn of the loop runs a thread's next
step, so threads at different depths run together. Where the group has warp operations, a warp instead takes its steps
in the order that real calls would give, and its lanes meet where they did before.

Invariants, afterwards
- No function leads to itself.
- A thread that runs out of stack traps, at the line of the call.
"""

from __future__ import annotations

from crosslane.analysis.calls import recursive_groups
from crosslane.analysis.structure import reachable
from crosslane.core.ir import Module, Symbol
from crosslane.dialects import flow, gpu
from crosslane.errors import CompileError
from crosslane.transforms.inline import inline_into
from crosslane.transforms.lower_recursion.machine import Machine, StackBytes
from crosslane.transforms.promote_locals import promote_locals
from crosslane.transforms.remove_dead_code import remove_dead_code
from crosslane.transforms.simplify import simplify


def lower_recursion(module: Module, stack: StackBytes | None = None) -> None:
    groups = recursive_groups(module)
    recursive = {symbol for group in groups for symbol in group}
    for group in groups:
        symbols = module.symbols()
        functions = [symbols[symbol] for symbol in group]
        for function in functions:  # or whatever a helper takes by reference would have to be on the stack
            inline_into(function, symbols, except_for=recursive)
        _refuse_barriers(module, functions)
        in_lockstep = any(function.walk(gpu.WarpOperation) for function in reachable(module, functions))
        members = Module.empty()
        members.body.take(functions)
        for run in (promote_locals, simplify, remove_dead_code):
            run(members)
        for entry in dict.fromkeys(call.callee for call in module.walk(flow.Call) if call.callee in group):
            module.body.insert(Machine(members.clone({}), in_lockstep, stack or StackBytes()).build(entry))


def _refuse_barriers(module: Module, functions: list[Symbol]) -> None:
    for function in reachable(module, functions):
        for barrier in function.walk(gpu.BlockBarrier):
            place = barrier.location if barrier.location.file else functions[0].location
            raise CompileError.at(place, "a barrier within a recursive function is not supported")
