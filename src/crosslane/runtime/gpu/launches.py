"""A prepared launch: from Python's arguments to the driver's call, in the right order with all that they come from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from crosslane.abi.gpu import Service
from crosslane.errors import LaunchError
from crosslane.runtime.arguments import Packer, PointerUse, by_position
from crosslane.runtime.geometry import Geometry
from crosslane.runtime.gpu.api import Arguments, DriverError, Result
from crosslane.runtime.gpu.arrays import memory_of
from crosslane.runtime.gpu.exchange import Loan
from crosslane.runtime.gpu.libraries import Library
from crosslane.runtime.gpu.parameters import Block
from crosslane.runtime.gpu.staging import Span, Staging
from crosslane.runtime.gpu.streams import GpuStream
from crosslane.runtime.observing import hooks, observers

if TYPE_CHECKING:
    from crosslane.runtime.gpu.function import GpuFunction

_REFUSALS = (Result.LAUNCH_OUT_OF_RESOURCES, Result.COOPERATIVE_LAUNCH_TOO_LARGE)


class Launch:
    def __init__(
        self,
        function: GpuFunction,
        stream: GpuStream,
        start: Callable[[Arguments], None],
        hidden: Sequence[int],
        geometry: Geometry,
    ) -> None:
        self._geometry = geometry
        self._function, self._stream, self._start, self._hidden = function, stream, start, hidden
        self._context, self._name = function.device.context, function.signature.name
        self._reports = Service.REPORT in function.executable.services
        self._packer = Packer(function.signature, partial(memory_of, stream))
        self._shortcut = function.shortcut
        self._blocks: list[Block] = []  # one for each thread that has been here at once

    def launch(self, *arguments: Any, **named: object) -> None:
        if named:
            raise by_position(self._name, named)
        try:
            block = self._blocks.pop()
        except IndexError:
            block = Block(self._function.signature, self._function.executable, self._hidden)
        if observers:
            return self._launch_observed(block, arguments)
        libraries = self._shortcut.pack(block, arguments)
        with self._context:
            if libraries is None:
                self._launch_checked(block, arguments, *self._packer.pack(arguments))
            elif libraries:
                self._queue_among(libraries, block, arguments)
            else:
                self._queue(block)
        self._blocks.append(block)

    def _launch_observed(self, block: Block, arguments: Sequence[object]) -> None:
        with self._context:
            packed, uses = self._packer.pack(arguments)
        code, device, buffers = self._function.code, self._function.device, hooks.buffers_of(uses)
        with hooks.launching(code, device, self._stream, self._geometry, packed, buffers), self._context:
            self._launch_checked(block, arguments, packed, uses)
        self._blocks.append(block)

    def _launch_checked(self, block: Block, arguments: Sequence[object], packed: bytes, uses: list[PointerUse]) -> None:
        block.fill(packed)
        on_host = [use for use in uses if isinstance(use.memory.owner, np.ndarray)]
        loans = [use.memory.owner for use in uses if isinstance(use.memory.owner, Loan)]
        streams = [loan.stream for loan in loans if loan.stream is not None]
        # A call with no array at all leaves nothing to wait for, and is made for what it prints or raises.
        is_bare = self._reports and not uses
        if on_host or len(streams) < len(loans) or (is_bare and self._stream is self._function.device.default_stream):
            return self._run(block, on_host)
        self._queue(block)
        if loans:
            self._stream.precede(self._unordered(streams), loans)
        if not is_bare:
            self._shortcut.learn(arguments, uses)

    def _queue_among(self, libraries: Iterable[Library], block: Block, arguments: Sequence[object]) -> None:
        streams = self._unordered([library.current_stream(self._function.device.index) for library in libraries])
        for stream in streams:
            self._stream.follow(stream)
        self._queue(block)
        self._stream.precede(streams, arguments)

    def _unordered(self, streams: Iterable[int]) -> set[int]:
        """Those that the driver does not order with ours by itself."""
        return set(streams) - {0, self._context.card.default_stream, self._stream.handle}

    def _run(self, block: Block, on_host: Sequence[PointerUse]) -> None:
        """Launch, and return with the results."""
        staging = None
        if on_host:
            written = [_span(use) for use in on_host if use.is_written]
            staging = Staging(self._stream, [_span(use) for use in on_host], written)
            for use in on_host:
                block.point(use.offset, staging.address_of(use.memory.address))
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

    def _queue(self, block: Block) -> None:
        start = self._start_observed if observers else self._start
        try:
            if self._reports:
                with self._stream.report_lock:
                    start(block)
                    self._function.device.unread.setdefault(self._stream, {})[self._name] = self._function.locate
            else:
                start(block)
        except DriverError as error:
            if error.result in _REFUSALS:
                raise LaunchError(f"{self._name}: {self._context.name} cannot run this launch: {error}") from None
            raise
        self._context.last_kernel = self._name

    def _start_observed(self, block: Arguments) -> None:
        hooks.running(partial(self._start, block))


def _span(use: PointerUse) -> Span:
    assert isinstance(use.memory.owner, np.ndarray)
    return use.memory.address, use.memory.address + use.memory.owner.nbytes
