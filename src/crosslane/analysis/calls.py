"""Which functions call which."""

from __future__ import annotations

from crosslane.core.ir import Module
from crosslane.dialects import flow


def recursive_groups(module: Module) -> list[list[str]]:
    """The largest sets of functions in which each leads to every one, itself included. Callers come first."""
    callees = {
        function.symbol: dict.fromkeys(call.callee for call in function.walk(flow.Call))
        for function in module.body
        if isinstance(function, flow.Function)
    }
    # Tarjan's algorithm. A function whose group is known has a number past all others.
    numbers: dict[str, int] = {}
    open_functions: list[str] = []
    groups: list[list[str]] = []

    def visit(symbol: str) -> int:
        if symbol in numbers:
            return numbers[symbol]
        own = numbers[symbol] = len(open_functions)
        open_functions.append(symbol)
        earliest = min([own, *[visit(callee) for callee in callees[symbol]]])
        if earliest == own:
            group, open_functions[own:] = open_functions[own:], []
            numbers.update(dict.fromkeys(group, len(callees)))
            if len(group) > 1 or symbol in callees[symbol]:
                groups.append(group)
        return earliest

    for symbol in callees:
        visit(symbol)
    return groups[::-1]
