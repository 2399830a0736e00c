"""The two tables from which AMD's code reads the shape of its launch: the dispatch packet and the hidden arguments.

Each becomes a local that is filled at the function's start, and that later passes dissolve.
"""

from __future__ import annotations

from collections.abc import Iterator

from crosslane.core.ir import Operation, Value
from crosslane.core.types import I16, I32, I64
from crosslane.dialects import arith, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.errors import CompileError
from crosslane.frontends.llvm.frame import Frame
from crosslane.frontends.llvm.opencl import dimensions

# The bytes that have a meaning here. The others are addresses of things that only AMD's runtime has.
_KNOWN = {"dispatch.ptr": range(2, 24), "implicitarg.ptr": range(66)}


def launch_table(frame: Frame, intrinsic: str) -> Value:
    if intrinsic not in frame.launch_tables:
        b, table = frame.prologue, frame.local(_KNOWN[intrinsic].stop, 8)
        for offset, value in (_dispatch_packet if intrinsic == "dispatch.ptr" else _hidden_arguments)(b):
            b.store(b.offset(table, constant=offset), value)
        frame.launch_tables[intrinsic] = table
    return frame.launch_tables[intrinsic]


def _dispatch_packet(b: Builder) -> Iterator[tuple[int, Value]]:
    yield 2, b.resize(dimensions(b), I16)
    yield 10, b.bits(I16, 0)
    for axis in range(3):
        yield 4 + 2 * axis, b.resize(b(gpu.BlockSize, axis=axis), I16)
        yield 12 + 4 * axis, b(arith.Mul, b(gpu.BlockSize, axis=axis), b(gpu.GridSize, axis=axis))


def _hidden_arguments(b: Builder) -> Iterator[tuple[int, Value]]:
    """As code objects have them from version 5 on. No block is partial, and the grid has no offset."""
    yield 64, b.resize(dimensions(b), I16)
    for axis in range(3):
        yield 4 * axis, b(gpu.GridSize, axis=axis, type=I32)
        yield 12 + 2 * axis, b.resize(b(gpu.BlockSize, axis=axis), I16)
        yield 18 + 2 * axis, b.bits(I16, 0)
        yield 40 + 8 * axis, b.bits(I64, 0)


def check_launch_tables(frame: Frame) -> None:
    """Refuses a read of a field that the tables lack."""
    for intrinsic, table in frame.launch_tables.items():
        version = frame.program.metadata.module_flag("amdhsa_code_object_version")
        is_old = intrinsic == "implicitarg.ptr" and version is not None and version < 500
        for load, offset in _loads(table, 0):
            if is_old or offset not in _KNOWN[intrinsic]:
                message = f"the field at byte {offset} of 'amdgcn.{intrinsic}' is not supported in device code"
                raise CompileError.at(load.location, message)


def _loads(address: Value, offset: int) -> Iterator[tuple[Operation, int]]:
    for user in list(address.users):
        if isinstance(user, memory.Load):
            yield user, offset
        elif isinstance(user, memory.Offset) and not user.strides:
            yield from _loads(user.result, offset + user.constant)
