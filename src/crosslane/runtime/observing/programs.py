"""The other end of `layer/`: one whole program, as an observer sees it."""

from __future__ import annotations

import bisect
import contextlib
import mmap
import os
import socket
import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from crosslane.abi.interface import Interface, PointerArgument, Signature, pointers_among
from crosslane.errors import DeviceError, LaunchError
from crosslane.runtime.geometry import Geometry
from crosslane.runtime.observing.hooks import unobserved
from crosslane.runtime.observing.records import (
    After,
    Buffer,
    Code,
    Direction,
    Launch,
    Observer,
    Reach,
    Timing,
    Transfer,
)
from crosslane.runtime.serving.channel import Channel, Field, messages_in, number
from crosslane.systems.linux import memory_file

_LOG_BYTES = 16 << 20  # about 50,000 launches
_HEAD = 8  # of the log: how much of it is used
_GO_ON, _READ, _FIND_VARIABLE = range(3)
_NOT_COUNTED = 2**64 - 1
_GEOMETRY, _TIMES = struct.Struct("7I"), struct.Struct("2d")
_DIRECTIONS: tuple[Direction, ...] = ("within host", "to device", "to host", "within device")


class LoadedCode(Protocol):
    """Images that were loaded together."""

    interface: Interface

    def kernel(self, image: int, symbol: str) -> Code: ...


Load = Callable[[Sequence[bytes]], LoadedCode]


class _Kernel(NamedTuple):
    code: Code
    interface: Interface
    pointers: list[PointerArgument]


class _Allocations:
    def __init__(self) -> None:
        self.starts: list[int] = []
        self.sizes: dict[int, int] = {}
        self.on_host: set[int] = set()

    def add(self, start: int, size: int, is_on_host: bool) -> None:
        self.remove(start)
        bisect.insort(self.starts, start)
        self.sizes[start] = size
        self.on_host.update([start] * is_on_host)

    def remove(self, start: int) -> None:
        if self.sizes.pop(start, None) is not None:
            del self.starts[bisect.bisect_left(self.starts, start)]
            self.on_host.discard(start)

    def start_of(self, address: int) -> int:
        """0 if it is in none."""
        start = self.starts[at - 1] if (at := bisect.bisect_right(self.starts, address)) else 0
        return start if address - start < self.sizes.get(start, 0) else 0

    def is_on_device(self, address: int) -> bool:
        return bool(start := self.start_of(address)) and start not in self.on_host


class ObservedProgram:
    """Each public method after `follow` is a request of the layer's, or an entry in its log."""

    def __init__(self, connection: socket.socket, observer: Observer, load: Load) -> None:
        self.failure: Exception | None = None  # the observer's first, after which the program goes on unobserved
        self._channel, self._observer, self._load = Channel(connection), observer, load
        self._requests = self._channel.requests()
        self._modules: dict[bytes, LoadedCode] = {}
        self._kernels: dict[bytes, _Kernel] = {}
        self._allocations = _Allocations()
        self._pins: dict[bytes, int] = {}
        self._streams: dict[bytes, int] = {}
        self._untimed: dict[bytes, Launch | Transfer] = {}
        self._afters: dict[bytes, tuple[After, Code]] = {}
        self._log: mmap.mmap | None = None

    def follow(self) -> None:
        """Until the program ends."""
        with unobserved():
            with contextlib.suppress(ConnectionError):
                for request in self._requests:
                    self._read_log()
                    self._channel.reply(self._take(*request) or [0, 0, 0])
            self._read_log()

    def _take(self, name: bytes, *fields: bytes) -> list[Field] | None:
        """After a failure the answer is all zeros, which asks for no stop."""
        try:
            answer: list[Field] | None = None if self.failure else getattr(self, name.decode())(*fields)
            return answer
        except Exception as error:
            self.failure = error
            return None

    def _read_log(self) -> None:
        if self._log:
            entries, self._log[:_HEAD] = self._log[_HEAD : _HEAD + number(self._log[:_HEAD])], bytes(_HEAD)
            for _, entry in messages_in(bytearray(entries)):
                self._take(*entry)

    def _order(self, *fields: Field) -> list[int]:
        """At a stop. Gives a result, an address and a size."""
        self._channel.reply(fields)
        if not (answer := next(self._requests, None)):
            raise DeviceError("the program ended while its memory was read")
        return list(map(number, answer[1:]))

    def _stream(self, queue: bytes) -> int:
        return self._streams.setdefault(queue, len(self._streams))

    def _launch(self, queue: bytes, kernel: bytes, geometry: bytes, arguments: bytes) -> Launch:
        code, _, pointers = self._kernels[kernel]
        buffers = tuple(
            Buffer(start, self._allocations.sizes[start], not pointer.const)
            for at, _, pointer in pointers
            if (start := self._allocations.start_of(number(arguments[at : at + pointer.size])))
        )
        sizes = _GEOMETRY.unpack(geometry)
        shape = Geometry(sizes[:3], sizes[3:6], sizes[6])
        return Launch(code, self._device, self._stream(queue), "", shape, arguments, buffers)

    def greet(self, built: bytes, device: bytes, *counters: bytes) -> list[Field]:
        self._device, self._counters = device.decode(), [name.decode() for name in counters]
        self._built = number(built)
        os.ftruncate(file := memory_file(), _LOG_BYTES)
        self._log = mmap.mmap(file, _LOG_BYTES)
        self._channel.pass_along(file)
        return [self._observer.wants_timings, _LOG_BYTES]

    def catch_up(self) -> None:
        """Its answer says that the log has been read."""

    def loaded(self, module: bytes, *images: bytes) -> None:
        self._modules[module] = self._load(images)

    def found(self, kernel: bytes, module: bytes, image: bytes, symbol: bytes) -> list[Field]:
        code = self._modules[module].kernel(number(image), symbol.decode())
        code.built = self._built
        assert isinstance(code.signature, Signature)
        self._kernels[kernel] = _Kernel(code, self._modules[module].interface, pointers_among(code.signature))
        return [self._observer.stops_at(code)]

    def allocated(self, address: bytes, size: bytes, is_on_host: bytes) -> None:
        self._allocations.add(number(address), number(size), bool(number(is_on_host)))

    def released(self, address: bytes) -> None:
        self._allocations.remove(number(address))

    def pinned(self, memory: bytes, size: bytes, on_device: bytes) -> None:
        self._pins[memory] = number(on_device)
        self._allocations.add(number(on_device), number(size), is_on_host=True)

    def unpinned(self, memory: bytes) -> None:
        self._allocations.remove(self._pins.pop(memory, 0))

    def launch(self, work: bytes, *described: bytes) -> None:
        self._untimed[work] = self._launch(*described)

    def transfer(self, work: bytes, queue: bytes, to: bytes, source: bytes, size: bytes) -> None:
        is_on_device = self._allocations.is_on_device
        way = _DIRECTIONS[is_on_device(number(to)) + 2 * is_on_device(number(source))] if number(source) else "fill"
        self._untimed[work] = Transfer(way, self._device, self._stream(queue), "", number(size))

    def timed(self, work: bytes, times: bytes, counts: bytes) -> None:
        known = zip(self._counters, memoryview(counts).cast("Q"), strict=False)
        started, seconds = _TIMES.unpack(times)
        timing = Timing(started, seconds, {name: count for name, count in known if count != _NOT_COUNTED})
        self._observer.timed(self._untimed.pop(work), timing)

    def before(self, work: bytes, queue: bytes, kernel: bytes, *described: bytes) -> list[Field]:
        launch = self._launch(queue, kernel, *described)
        if self._observer.stops_at(launch.code):  # another kernel's stop may have changed its mind
            reach = _ProgramReach(self, self._kernels[kernel].interface)
            if after := self._observer.before(launch, reach):
                self._afters[work] = after, launch.code
        return [_GO_ON, work in self._afters, self._observer.stops_at(launch.code)]

    def after(self, work: bytes, result: bytes) -> list[Field]:
        after, code = self._afters.pop(work)
        after(LaunchError(f"kernel '{code.name}' failed") if number(result) else None)
        return [_GO_ON, False, self._observer.stops_at(code)]


class _ProgramReach(Reach):
    def __init__(self, program: ObservedProgram, interface: Interface) -> None:
        self._program, self._interface = program, interface
        self._variables: dict[str, Buffer] | None = None

    def allocations(self) -> list[Buffer]:
        known = (Buffer(start, size) for start, size in self._program._allocations.sizes.items())
        return list(dict.fromkeys([*known, *self.variables().values()]))

    def variables(self) -> dict[str, Buffer]:
        if self._variables is None:
            found = {
                one.symbol: self._program._order(_FIND_VARIABLE, 0, one.symbol) for one in self._interface.variables
            }
            self._variables = {symbol: Buffer(at, size) for symbol, (result, at, size) in found.items() if not result}
        return self._variables

    def read(self, address: int, size: int) -> bytes:
        assert self._program._log
        parts = []
        for start in range(address, address + size, _LOG_BYTES - _HEAD):
            part = min(address + size - start, _LOG_BYTES - _HEAD)
            if self._program._order(_READ, start, part)[0]:
                raise DeviceError(f"the program's memory at {start:#x} cannot be read")
            parts.append(self._program._log[_HEAD : _HEAD + part])
        return b"".join(parts)
