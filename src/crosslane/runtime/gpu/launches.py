"""A prepared launch: from Python's arguments to the driver's call, in the right order with all that they come from."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from crosslane.abi.gpu import Service, parameter_offsets
from crosslane.abi.interface import Signature
from crosslane.abi.layout import POINTER_SIZE, Pointer, Scalar
from crosslane.errors import LaunchError
from crosslane.runtime.arguments import Packer, PointerUse
from crosslane.runtime.gpu.api import DriverError, Result
from crosslane.runtime.gpu.arrays import GpuArray, memory_of
from crosslane.runtime.gpu.exchange import Loan
from crosslane.runtime.gpu.staging import Span, Staging
from crosslane.runtime.gpu.streams import GpuStream

if TYPE_CHECKING:
    from crosslane.runtime.gpu.function import GpuFunction

_ADDRESS = struct.Struct("<Q")
_CODES = {"bool": "B", "int8": "b", "int16": "h", "int32": "i", "int64": "q", "float16": "e", "float32": "f"}
_CODES |= {"uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q", "float64": "d"}
_REFUSALS = (Result.LAUNCH_OUT_OF_RESOURCES, Result.COOPERATIVE_LAUNCH_TOO_LARGE)


class _Block(NamedTuple):
    """The arguments of one call to the driver, which copies them before it returns."""

    content: Any
    table: Any
    table_address: int


class Launch:
    def __init__(
        self, function: GpuFunction, stream: GpuStream, start: Callable[[int], None], hidden: Sequence[int]
    ) -> None:
        self._function, self._stream, self._start, self._hidden = function, stream, start, hidden
        self._context, self._name = function.device.context, function.signature.name
        self._reports = Service.REPORT in function.executable.services
        self._packer = Packer(function.signature, partial(memory_of, stream))
        self._blocks: list[_Block] = []  # one for each thread that has been here at once
        self._pack_numbers = _number_packer(function.signature)
        parameters = function.signature.parameters
        self._pointers = [index for index, parameter in enumerate(parameters) if isinstance(parameter.layout, Pointer)]
        # The kinds of arguments that `Packer` has passed, and for which only the numbers' ranges are left to check.
        self._passed: set[tuple[object, ...]] = set()

    def __call__(self, *arguments: Any, **named: object) -> None:
        if named:
            raise LaunchError(f"{self._name} takes its arguments by position, but got '{min(named)}='")
        block = self._take_block()
        kinds: list[object] = list(map(type, arguments))
        numbers = list(arguments)
        try:
            for index in self._pointers:
                if kinds[index] is GpuArray:
                    kinds[index], numbers[index] = numbers[index].traits, numbers[index].memory.address
                elif numbers[index] is None:
                    numbers[index] = 0
            if is_packed := tuple(kinds) in self._passed:
                self._pack_numbers(block.content, 0, *numbers)
        except (IndexError, OverflowError, struct.error):
            is_packed = False
        with self._context:
            if is_packed:
                self._queue(block)
            elif self._launch(block, arguments) and self._is_plain(arguments):
                self._passed.add(tuple(kinds))
        self._blocks.append(block)

    def _take_block(self) -> _Block:
        try:
            return self._blocks.pop()
        except IndexError:
            signature = self._function.signature
            offsets = parameter_offsets(signature, self._function.executable)
            content = ctypes.create_string_buffer(signature.size + POINTER_SIZE * (len(self._hidden) + 1))
            for offset, address in zip(offsets[len(signature.parameters) :], self._hidden, strict=True):
                _ADDRESS.pack_into(content, offset, address)
            table = (ctypes.c_void_p * (len(offsets) + 1))(*(ctypes.addressof(content) + at for at in offsets))
            return _Block(content, table, ctypes.addressof(table))

    def _is_plain(self, arguments: Sequence[object]) -> bool:
        """Whether `struct` does to all arguments of these types just what `Packer` does."""
        for parameter, value in zip(self._function.signature.parameters, arguments, strict=True):
            layout = parameter.layout
            if isinstance(layout, Scalar) and layout.dtype in _CODES:
                if not isinstance(value, bool if layout.dtype == "bool" else int | float | np.integer | np.floating):
                    return False
            elif not isinstance(layout, Pointer) or not (value is None or isinstance(value, GpuArray)):
                return False
        return True

    def _launch(self, block: _Block, arguments: Sequence[object]) -> bool:
        """Whether the call did no more than queue the kernel."""
        packed, uses = self._packer.pack(arguments)
        signature = self._function.signature
        end = max((parameter.offset + parameter.layout.size for parameter in signature.parameters), default=0)
        block.content[:end] = packed[:end]
        on_host = [use for use in uses if isinstance(use.memory.owner, np.ndarray)]
        loans = [use.memory.owner for use in uses if isinstance(use.memory.owner, Loan)]
        # A call with no array at all leaves nothing to wait for, and is made for what it prints or raises.
        is_bare = self._reports and not uses and self._stream is self._function.device.default_stream
        if on_host or is_bare or any(loan.stream is None for loan in loans):
            self._run(block, on_host)
            return False
        self._queue(block)
        if loans:
            ordered_anyway = (self._stream.handle, self._context.card.default_stream)
            streams = {loan.stream for loan in loans if loan.stream is not None}
            self._stream.precede(streams.difference(ordered_anyway), loans)
        return not loans

    def _run(self, block: _Block, on_host: Sequence[PointerUse]) -> None:
        """Launch, and return with the results."""
        staging = None
        if on_host:
            written = [_span(use) for use in on_host if use.is_written]
            staging = Staging(self._stream, [_span(use) for use in on_host], written)
            for use in on_host:
                _ADDRESS.pack_into(block.content, use.offset, staging.address_of(use.memory.address))
            staging.upload()
        finish = staging.download if staging else self._stream.finish
        if self._reports:
            with self._stream.report_lock:  # so that a failure is raised in the thread that caused it
                self._queue(block)
                finish()
                if failure := self._stream.drain():
                    raise failure
        else:
            self._queue(block)
            finish()
        self._stream.settle()

    def _queue(self, block: _Block) -> None:
        try:
            if self._reports:
                with self._stream.report_lock:
                    self._start(block.table_address)
                    self._function.device.unread.setdefault(self._stream, {})[self._name] = self._function.locate
            else:
                self._start(block.table_address)
        except DriverError as error:
            if error.result in _REFUSALS:
                raise LaunchError(f"{self._name}: {self._context.name} cannot run this launch: {error}") from None
            raise
        self._context.last_kernel = self._name


def _span(use: PointerUse) -> Span:
    assert isinstance(use.memory.owner, np.ndarray)
    return use.memory.address, use.memory.address + use.memory.owner.nbytes


def _number_packer(signature: Signature) -> Callable[..., None]:
    """For a signature of pointers and numbers. Any other never gets to use it."""
    form, end = "<", 0
    for parameter in signature.parameters:
        code = _CODES.get(parameter.layout.dtype, "") if isinstance(parameter.layout, Scalar) else "Q"
        form += f"{parameter.offset - end}x{code}"
        end = parameter.offset + parameter.layout.size
    return struct.Struct(form).pack_into
