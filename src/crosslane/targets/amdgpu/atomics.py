"""Look before an atomic operation that often changes nothing.

A pointer may lead to the host's memory, where PCIe has only addition, exchange and compare-exchange. LLVM is told
nothing to the contrary, so it makes a loop of the others, in which threads that contend take quadratic time.
"""

from __future__ import annotations

from crosslane.core.ir import OPERATIONS, Value
from crosslane.core.passes import function_pass
from crosslane.core.types import Space, space_of
from crosslane.dialects import flow, memory
from crosslane.dialects.builder import Builder
from crosslane.targets.amdgpu.machines import Machine

_IDEMPOTENT = ("and", "or", "smin", "smax", "umin", "umax")


@function_pass
def skip_idle_atomics(function: flow.Function, machine: Machine) -> None:
    for op in function.walk(memory.Atomic):
        is_loop = op.scope == "system" or not machine.has_remote_atomics
        may_be_remote = space_of(op.address.type) in (Space.GLOBAL, Space.GENERIC)
        if is_loop and may_be_remote and op.kind in _IDEMPOTENT and op.ordering == "relaxed":
            op.replace_with(_unless_idle(Builder.before(op), op))


def _unless_idle(b: Builder, op: memory.Atomic) -> Value:
    scope = "system" if op.scope == "system" else "device"  # a narrower load could stay in a cache that atomics bypass
    seen = b(memory.AtomicLoad, op.address, type=op.accessed, scope=scope, alignment=op.alignment)
    is_idle = b.compare("eq", b(OPERATIONS[f"arith.{op.kind}"], seen, op.operands[1]), seen)
    return b.choose(is_idle, lambda: [seen], lambda: b.insert(op.clone({})).results)[0]
