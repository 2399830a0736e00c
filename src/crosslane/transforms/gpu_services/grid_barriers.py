"""Build the barrier for the grid from barriers for the block and one word of global memory.

The word counts the blocks that have arrived, those that have ended, and the barriers that have been passed. The block
that completes the count lets the others go, and the last one to end leaves the counts at zero for the next launch.
"""

from __future__ import annotations

from functools import reduce

from crosslane.abi.gpu import Service
from crosslane.core.ir import Module, Value
from crosslane.core.types import I32, I64
from crosslane.dialects import arith, flow, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.transforms.block_memory import shared_words
from crosslane.transforms.gpu_services.common import atomic, service_address

_COUNT_BITS = 24
_ARRIVED, _ENDED, _PASSED = (1 << field * _COUNT_BITS for field in range(3))


def lower_grid_barriers(module: Module) -> None:
    for function in module.walk(flow.Function):
        if barriers := function.walk(gpu.GridBarrier):
            b = Builder.at_start(function.body)
            word = service_address(module, function, Service.GRID)
            returned = shared_words(module, b, "xl.grid.block", 2)
            leader = b.offset(returned, constant=I32.size)
            with b.when(b.compare("eq", b(gpu.ThreadIndex), 0)):
                b.store(returned, b.constant(I32, 0))
            b.op(gpu.Barrier)
            for barrier in barriers:
                _wait(Builder.before(barrier), word, leader)
                barrier.erase()
            for exit in function.exits:
                _end(Builder.before(exit), word, returned)


def _wait(b: Builder, word: Value, leader: Value) -> None:
    thread = b(gpu.ThreadIndex)
    b.op(memory.AtomicStore, leader, thread, scope="block", alignment=4)  # any will do, but thread 0 may have returned
    b.op(gpu.Barrier)
    with b.when(b.compare("eq", b(memory.AtomicLoad, leader, type=I32, scope="block", alignment=4), thread)):
        before = _count(b, word, _ARRIVED)
        loop = b.loop(unroll=1)
        with b.inside(loop.body):
            now = b(memory.AtomicLoad, word, type=I64, alignment=8, ordering="acquire")
            with b.when(b.compare("uge", b(arith.Xor, now, before), _PASSED)):
                b.exit(loop)
            b.op(gpu.GiveWay)
            b.continue_(loop)
    b.op(gpu.Barrier)


def _end(b: Builder, word: Value, returned: Value) -> None:
    earlier = atomic(b, "add", returned, b.constant(I32, 1), scope="block", ordering="acq_rel")
    with b.when(b.compare("eq", b.binary(arith.Add, earlier, 1), _volume(b, gpu.BlockSize))):
        _count(b, word, _ENDED)


def _count(b: Builder, word: Value, one: int) -> Value:
    """Gives the word as it was before."""
    before = atomic(b, "add", word, b.constant(I64, one), ordering="acq_rel")
    after = b.binary(arith.Add, before, one)
    arrived, ended = (b.binary(arith.And, after, (_ENDED - 1) * field) for field in (_ARRIVED, _ENDED))
    counted = b.resize(b(arith.Add, arrived, b.binary(arith.LShr, ended, _COUNT_BITS)), I32)
    with b.when(b.compare("eq", counted, _volume(b, gpu.GridSize))):
        excess = b.select(b.compare("eq", arrived, 0), ended, b.binary(arith.Sub, arrived, _PASSED))
        atomic(b, "sub", word, excess, ordering="release")
    return before


def _volume(b: Builder, kind: type[gpu.Coordinate]) -> Value:
    return reduce(lambda x, y: b(arith.Mul, x, y), (b(kind, axis=axis) for axis in range(3)))
