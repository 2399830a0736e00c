"""`malloc` and `free`, without locks.

A size is rounded up to a power of two. New pieces are cut from the top of the heap, and freed ones go on a stack for
their size. Each size has many, since threads that retry a compare-exchange on one word take quadratic time.
A stack is one word: the offset of its first piece, and above that a count of changes, which makes a stale word differ.
"""

from __future__ import annotations

from crosslane.abi.gpu import SERVICE_BYTES, SERVICE_HEAD_BYTES, Service
from crosslane.core.ir import Module, Operation, Value
from crosslane.core.types import I32, I64, PTR
from crosslane.dialects import arith, flow, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.transforms.gpu_services.common import atomic, service_address

_STACKS = 64  # for each size. Those of the sizes below 16 are not used, and hold the top of the heap instead.
_HEADER = 16
_POWER, _STATE, _NEXT = -16, -12, -8  # before a piece
_IN_USE = 0x7A110C8D
_BAD_FREE = "it freed an address which is free already or did not come from malloc or new"


def lower_heap(module: Module, size: int = SERVICE_BYTES[Service.HEAP]) -> None:
    for function in module.walk(flow.Function):
        if ops := [op for op in function.walk() if isinstance(op, memory.Allocate | memory.Free)]:
            base = service_address(module, function, Service.HEAP, size)
            for op in ops:
                heap = _Heap(Builder.before(op), base, size)
                if isinstance(op, memory.Allocate):
                    op.replace_with(heap.b(memory.Cast, heap.allocate(op.operands[0]), type=op.result.type))
                else:
                    heap.free(op.operands[0])
                    op.erase()


class _Heap:
    """A piece is known by its offset, an `i32`."""

    def __init__(self, b: Builder, base: Value, size: int) -> None:
        self.b = b
        self.base = base
        self.size = size

    def allocate(self, size: Value) -> Value:
        b = self.b
        last = b.binary(arith.Sub, b.binary(arith.UMax, b.resize(size, I32), _HEADER), 1)
        power, own = b(arith.Sub, b.constant(I32, 32), b(arith.LeadingZeros, last)), self._own_stack()
        search = b.loop(b.constant(I32, 0), types=[I32], unroll=1)
        (tried,) = search.body.arguments
        with b.inside(search.body):
            with b.when(b(arith.Or, b.compare("ugt", size, self.size), b.compare("eq", tried, _STACKS))):
                b.exit(search, b.constant(I32, 0))
            self._pop(self._stack(power, b(arith.Add, own, tried)), search)
            with b.when(b.compare("eq", tried, 0)):
                self._cut(power, search)
            b.continue_(search, b.binary(arith.Add, tried, 1))
        is_found = b.compare("ne", search.result, 0)
        with b.when(is_found):
            b.store(self._field(search.result, _POWER), power)
            b.store(self._field(search.result, _STATE), b.constant(I32, _IN_USE))
        return b.select(is_found, b(memory.Cast, self._field(search.result, 0), type=PTR), 0)

    def free(self, address: Value) -> None:
        b = self.b
        number, start = (b.bitcast(b(memory.Cast, value, type=PTR), I64) for value in (address, self.base))
        with b.when(b.compare("ne", number, 0)):
            offset, first = b(arith.Sub, number, start), SERVICE_HEAD_BYTES + _HEADER
            is_outside = b.compare("uge", b.binary(arith.Sub, offset, first), self.size - first)
            with b.when(b(arith.Or, is_outside, b.compare("ne", b.binary(arith.And, offset, _HEADER - 1), 0))):
                b.op(gpu.Trap, message=_BAD_FREE)
            piece = b.resize(offset, I32)
            with b.when(b.compare("ne", atomic(b, "exchange", self._field(piece, _STATE), b.like(piece, 0)), _IN_USE)):
                b.op(gpu.Trap, message=_BAD_FREE)
            self._push(self._stack(b.load(self._field(piece, _POWER), I32), self._own_stack()), piece)

    def _field(self, piece: Value, field: int) -> Value:
        return self.b.offset(self.base, (piece, 1), constant=field)

    def _own_stack(self) -> Value:
        return self.b(arith.Add, self.b(gpu.ThreadIndex), self.b(gpu.BlockId, axis=0))

    def _stack(self, power: Value, number: Value) -> Value:
        which = self.b.binary(arith.And, number, _STACKS - 1)
        return self.b.offset(self.base, (power, _STACKS * I64.size), (which, I64.size))

    def _cut(self, power: Value, found: Operation) -> None:
        """Looks before it adds, so that a request which is too large does not use up the rest."""
        b = self.b
        size = b.resize(b.binary(arith.Add, b(arith.Shl, b.like(power, 1), power), _HEADER), I64)
        room = self.size - SERVICE_HEAD_BYTES
        with b.when(b.compare("ule", b(arith.Add, b(memory.AtomicLoad, self.base, type=I64, alignment=8), size), room)):
            top = atomic(b, "add", self.base, size)
            with b.when(b.compare("ule", b(arith.Add, top, size), room)):
                b.exit(found, b.binary(arith.Add, b.resize(top, I32), SERVICE_HEAD_BYTES + _HEADER))

    def _pop(self, stack: Value, found: Operation) -> None:
        b = self.b
        retry, word = self._retry(stack)
        with b.inside(retry.body):
            piece = b.resize(word, I32)
            with b.when(b.compare("eq", piece, 0)):
                b.exit(retry)
            following = b(memory.AtomicLoad, self._field(piece, _NEXT), type=I32, alignment=4)
            self._swap_or_retry(retry, stack, following)
            b.exit(found, piece)

    def _push(self, stack: Value, piece: Value) -> None:
        b = self.b
        retry, word = self._retry(stack)
        with b.inside(retry.body):
            b.op(memory.AtomicStore, self._field(piece, _NEXT), b.resize(word, I32), alignment=4)
            self._swap_or_retry(retry, stack, piece)
            b.exit(retry)

    def _retry(self, stack: Value) -> tuple[flow.Loop, Value]:
        loop = self.b.loop(self.b(memory.AtomicLoad, stack, type=I64, alignment=8, ordering="acquire"), unroll=1)
        return loop, loop.body.arguments[0]

    def _swap_or_retry(self, retry: flow.Loop, stack: Value, first: Value) -> None:
        b, (word,) = self.b, retry.body.arguments
        changes = b.binary(arith.Add, b.binary(arith.Or, word, I32.mask), 1)
        new = b(arith.Or, changes, b.resize(first, I64))
        seen = b(memory.CompareExchange, stack, word, new, alignment=8, ordering="acq_rel")
        with b.when(b.compare("ne", seen, word)):
            b.continue_(retry, seen)
