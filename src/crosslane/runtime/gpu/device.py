"""A card as a device."""

from __future__ import annotations

import atexit
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from crosslane.abi.executable import Executable
from crosslane.abi.gpu import SERVICE_BYTES, SERVICE_HEAD_BYTES, Service
from crosslane.abi.interface import Signature
from crosslane.errors import DeviceError, Error
from crosslane.runtime import dlpack
from crosslane.runtime.arrays import Array, Memory
from crosslane.runtime.base import Device, Event, Function, Stream
from crosslane.runtime.gpu import arrays
from crosslane.runtime.gpu.api import Card
from crosslane.runtime.gpu.context import Allocation, Context
from crosslane.runtime.gpu.function import GpuFunction
from crosslane.runtime.gpu.stopwatch import GpuStopwatch
from crosslane.runtime.gpu.streams import GpuEvent, GpuStream
from crosslane.runtime.observing.stopwatches import Stopwatch
from crosslane.runtime.promises import Promise

if TYPE_CHECKING:
    from crosslane.runtime.models.runners import Runner
    from crosslane.runtime.serving import Channel, Compiler


class GpuDevice(Device):
    is_gpu = True
    promises = frozenset(Promise)

    def __init__(self, card: Card) -> None:
        self.facts = card.facts
        self.kind, self.target, self.index = card.kind, card.target, card.facts.ordinal
        self.limits, self.library = card.facts.limits, card.facts.library
        self.context = Context(card, self.name)
        self.default_stream = GpuStream(self, card.default_stream)
        # The streams whose reports may hold something, each with its kernels' ways to locate a message, by name.
        self.unread: dict[GpuStream, dict[str, Callable[[str], str]]] = {}
        self.borrowers: set[GpuStream] = set()  # the streams that keep other libraries' arrays alive
        self._services_lock = threading.Lock()
        atexit.register(self._drain_at_exit)

    @property
    def description(self) -> str:
        facts = self.facts
        architecture, gigabytes = facts.machine.partition("+")[0], facts.memory_bytes / 2**30
        return f"{facts.name}, {architecture}, {gigabytes:.0f} GB, {facts.software}"

    @property
    def machine(self) -> str:
        return self.facts.machine

    @property
    def identity(self) -> str:
        return self.facts.machine

    @property
    def is_inherited(self) -> bool:
        return self.context.is_inherited

    def load(
        self, executable: Executable, signature: Signature, variables: Sequence[Array], locate: Callable[[str], str]
    ) -> Function:
        return GpuFunction(self, executable, signature, variables, locate)

    def allocate(self, shape: tuple[int, ...], dtype: np.dtype[Any], zeroed: bool, alignment: int = 256) -> Array:
        return arrays.allocate(self, shape, dtype, zeroed, alignment)

    def array(self, values: object, dtype: DTypeLike | None = None) -> Array:
        if dlpack.is_on_a_card(values) and not isinstance(values, Array):
            values = self.from_dlpack(values)
        if not isinstance(values, arrays.GpuArray) or (dtype is not None and dtype != values.dtype):
            return super().array(values, dtype)
        array = self.empty(values.shape, values.dtype)
        array.copy_from(values)
        return array

    def memory_of(self, value: object) -> Memory:
        with self.context:
            return arrays.memory_of(self.default_stream, value)

    def from_dlpack(self, value: object) -> Array:
        return arrays.share(self, value)

    def serve(self, channel: Channel, compiler: Compiler) -> None:
        from crosslane.runtime.gpu import service

        service.serve(self, channel, compiler)

    def model_runner(self) -> Runner:
        from crosslane.runtime.gpu.models import GpuRunner

        return GpuRunner(self)

    def synchronize(self) -> None:
        with self.context as card:
            self.default_stream.finish()
            card.synchronize()
            self.default_stream.settle()

    def stream(self) -> Stream:
        with self.context as card:
            stream = GpuStream(self, card.create_stream())
        self.context.release_with(stream, partial(card.destroy_stream, stream.handle))
        return stream

    def event(self) -> Event:
        return GpuEvent(self)

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle {self.name}, its arrays or its streams; an array's numpy() can be")

    def _read(self, address: int, size: int) -> bytes:
        with self.context as card:
            self.default_stream.finish()
            card.synchronize()
            return self.default_stream.read(address, size)

    # The rest is called within the context.

    def stopwatch(self, stream: Stream | None) -> Stopwatch:
        return GpuStopwatch(stream if isinstance(stream, GpuStream) else self.default_stream)

    def service_address(self, service: Service, stream: GpuStream) -> int:
        holder = self.default_stream if service == Service.HEAP else stream
        with self._services_lock:
            if service not in holder.services:
                try:
                    memory = Allocation(self.context, SERVICE_BYTES[service])
                except MemoryError:
                    size, purpose = SERVICE_BYTES[service] >> 20, service.name.lower()
                    raise DeviceError(f"{self.name} is out of memory for the kernels' {purpose} ({size} MB)") from None
                self.context.card.zero(memory.address, SERVICE_HEAD_BYTES, holder.handle)
                holder.services[service] = memory
        return holder.services[service].address

    def settle(self, reporters: Iterable[GpuStream]) -> None:
        """What follows every wait. Where several kernels failed, the others are notes on the first."""
        for stream in list(self.borrowers):
            stream.let_go()
        self.context.release_if_idle()
        failures = [stream.drain() for stream in sorted(reporters, key=lambda stream: stream.handle)]
        if found := [failure for failure in failures if failure]:
            for other in found[1:]:
                found[0].add_note(f"also: {other}")
            raise found[0]

    def _drain_at_exit(self) -> None:
        if self.unread and not self.context.refusal:
            try:
                self.synchronize()
            except Error as error:
                print(f"crosslane: error: {error}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
