"""Where the variables of a standalone module can go, and what their initial values may hold."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter

from crosslane.abi.encoding import decode
from crosslane.abi.interface import Variable
from crosslane.abi.layout import POINTER_SIZE
from crosslane.core.ir import Module
from crosslane.core.types import Space
from crosslane.dialects import memory
from crosslane.errors import CompileError
from crosslane.targets.gpu.restrict import is_only_read

PACKED_POINTER_VERSION = 71
_CONSTANT_BANK_BYTES = 64 << 10
_PADDING = 16  # sizes count in whole multiples of this, so that any order fits


def constant_bank(module: Module) -> set[str]:
    """The constant variables that fit in it. LLVM aborts if it can trace a store there."""
    written = {op.symbol for op in module.walk(memory.Address) if not is_only_read(op.result)}
    chosen, used = set(), 0
    for op in module.walk(memory.Global):
        end = used + -(-op.size // _PADDING) * _PADDING + max(op.alignment - _PADDING, 0)
        if op.space == Space.CONSTANT and op.variable and op.symbol not in written and end <= _CONSTANT_BANK_BYTES:
            chosen.add(op.symbol)
            used = end
    return chosen


def has_packed_pointer(op: memory.Global) -> bool:
    offsets = [relocation.offset for relocation in decode(op.variable).relocations] if op.variable else []
    return bool(offsets) and any(offset % POINTER_SIZE for offset in (*offsets, op.size))


def refuse_cycles(module: Module) -> None:
    """PTX can name a variable only after its definition."""
    owned = {op.symbol: op for op in module.walk(memory.Global) if op.variable}
    variables: dict[str, Variable] = {symbol: decode(op.variable) for symbol, op in owned.items()}
    try:
        TopologicalSorter({name: [to.symbol for to in each.relocations] for name, each in variables.items()}).prepare()
    except CycleError as cycle:
        symbol = cycle.args[1][0]
        message = f"the initial value of '{variables[symbol].name or symbol}' leads back to its own address"
        raise CompileError.at(owned[symbol].location, f"{message}, which standalone PTX cannot express") from None
