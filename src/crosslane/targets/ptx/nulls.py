"""Null pointers, which `cvta` does not keep null between the generic space and the others.

LLVM moves a null that it can see into the space of the pointers beside it, so here it sees none.
"""

from __future__ import annotations

from crosslane.analysis.aliasing import root_of
from crosslane.core.ir import Value
from crosslane.core.types import I64, PTR, PointerType, Space, Type, pointer
from crosslane.dialects import arith, memory
from crosslane.targets.gpu import GpuEmitter
from crosslane.targets.llvm import emits
from crosslane.targets.ptx.moves import opaque_copy, opaque_value

_SHARED_NULL = "inttoptr (i32 -1 to ptr addrspace(3))"


class NullKeepingEmitter(GpuEmitter):
    def constant(self, type: Type, bits: int) -> str:
        if bits or not isinstance(type, PointerType) or type.space is Space.GLOBAL:
            return super().constant(type, bits)
        if type.space is Space.SHARED:
            return _SHARED_NULL
        return opaque_value(self, PTR, "0")

    def generic(self, value: Value) -> str:
        name = super().generic(value)
        if value.type is not pointer(Space.SHARED) or isinstance(root_of(value).op, memory.Address):
            return name
        is_null = self.add(f"icmp eq {self.typed(value)}, {_SHARED_NULL}")
        return self.add(f"select i1 {is_null}, ptr {self.constant(PTR, 0)}, ptr {name}")

    @emits(arith.Bitcast)
    def bitcast(self, op: arith.Bitcast) -> str:
        """A test for null must stay generic: the first shared variable may lie at 0."""
        value = op.operands[0]
        is_tested = any(isinstance(user, arith.ICompare) and user.operands[1].constant == 0 for user in op.result.users)
        if is_tested and isinstance(value.type, PointerType) and value.type.space is not Space.GLOBAL:
            return opaque_copy(self, I64, f"ptr {self.generic(value)}")
        return super().bitcast(op)
