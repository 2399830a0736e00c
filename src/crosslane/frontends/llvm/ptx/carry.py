"""The carry flag. Programs wrap `add.cc` and `addc` in a function each, so it must last across calls."""

from __future__ import annotations

from crosslane.core.ir import Module, Operation, Value
from crosslane.core.types import BOOL
from crosslane.dialects import flow
from crosslane.dialects.builder import Builder
from crosslane.frontends.llvm.frame import Frame


def carry_flag(frame: Frame) -> Value:
    """Its address."""
    flags = frame.program.carry_flags
    if frame.function not in flags:
        flags[frame.function] = frame.prologue.variable(BOOL)
    return flags[frame.function]


def share_carry_flags(module: Module, flags: dict[Operation, Value]) -> None:
    """Only a kernel keeps its own. Each function that leads to a use of one gets its caller's, as a last argument."""
    calls: dict[str, list[tuple[Operation, flow.Call]]] = {}
    for function in module.body if flags else ():
        for call in function.walk(flow.Call):
            calls.setdefault(call.callee, []).append((function, call))
    pending = list(flags)
    for function in pending:
        assert isinstance(function, flow.Function)
        if not function.is_kernel:
            own, flags[function] = flags[function], function.body.add_argument(flags[function].type)
            assert own.op is not None
            own.op.replace_with(flags[function])
        for caller, call in calls.get(function.symbol, ()):
            if caller not in flags:
                flags[caller] = Builder.at_start(caller.body).variable(BOOL)
                pending.append(caller)
            call.add_operand(flags[caller])
