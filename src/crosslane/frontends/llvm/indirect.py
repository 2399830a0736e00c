"""Calls through pointers, as a choice among the functions whose address is taken."""

from __future__ import annotations

from crosslane.core.types import I64, PTR
from crosslane.dialects import flow, gpu
from crosslane.errors import CompileError
from crosslane.frontends.llvm.calls import BRIDGE_PREFIX, call_function
from crosslane.frontends.llvm.frame import Frame
from crosslane.frontends.llvm.intrinsics import Call
from crosslane.frontends.llvm.program import IndirectCall, Program
from crosslane.frontends.llvm.refusals import Refusal
from crosslane.frontends.llvm.variables import function_number


def candidates(program: Program, kind: IndirectCall) -> list[str]:
    """A virtual call can reach only its own slot, which keeps one virtual function's call of another from being
    taken for recursion."""
    variables, index = program.variables, program.index
    offset = kind.virtual_offset
    found = []
    for symbol in variables.address_taken if offset is None else variables.virtual_functions(offset):
        is_callable = symbol in index.definitions or symbol.startswith(BRIDGE_PREFIX)
        if is_callable and symbol not in program.kernels:
            header = index.header(symbol)
            arguments = tuple(type for argument in header.arguments for type in argument.type.scalars)
            if (arguments, header.returns.scalars) == (kind.arguments, kind.results) and not header.is_variadic:
                found.append(symbol)
    return found


def build_chooser(program: Program, kind: IndirectCall, function: flow.Function) -> None:
    """Its first argument is the pointer."""
    frame = Frame(program, function)
    builder, callees = frame.builder, candidates(program, kind)
    pointer, *arguments = (function.body.add_argument(type) for type in (PTR, *kind.arguments))
    call = Call([(argument,) for argument in arguments], [0] * len(arguments), kind.results)
    cases = tuple((function_number(callee),) for callee in callees)
    choice = builder.op(flow.Switch, builder.bitcast(pointer, I64), cases=cases)
    for region, callee in zip(choice.regions, callees, strict=False):
        with builder.inside(region):
            try:
                builder.exit(function, *call_function(frame, callee, call))
            except Refusal as refusal:
                raise CompileError.at(frame.blame, str(refusal)) from None
    with builder.inside(choice.regions[-1]):
        builder.op(gpu.Trap, message="called through a pointer that is to no function of that type")
        builder.op(flow.Unreachable)
    builder.op(flow.Unreachable)
    frame.finish()
