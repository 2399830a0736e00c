"""A model's run as one native call, which reads the inputs and writes the outputs where they are."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from crosslane.errors import DeviceError
from crosslane.runtime.arguments import host_view
from crosslane.runtime.cpu import library
from crosslane.runtime.cpu.function import CpuFunction
from crosslane.runtime.cpu.library import native
from crosslane.runtime.cpu.memory import aligned_array
from crosslane.runtime.cpu.outputs import Outputs
from crosslane.runtime.models.programs import Binding, Program
from crosslane.runtime.models.runners import BYTE, Input, Runner, launch_one_by_one
from crosslane.runtime.observing import observers

if TYPE_CHECKING:
    from crosslane.runtime.cpu.device import CpuDevice

_ARGUMENT_ALIGNMENT = 16


class _Table:
    """A program as `struct xl_sequence`. Filling in a run's numbers is three assignments, however many steps it has."""

    def __init__(self, program: Program, threads: int) -> None:
        steps = program.schedule.steps
        signatures = [program.signature(number) for number in range(len(steps))]
        *starts, size = accumulate((one.size + -one.size % _ARGUMENT_ALIGNMENT for one in signatures), initial=0)
        arguments = aligned_array((size,), BYTE, True, _ARGUMENT_ALIGNMENT)
        self._as_pointers, self._as_sizes = arguments.view(np.uint64), arguments.view(np.int32)
        self._steps, first = (library.Step * len(steps))(), arguments.ctypes.data
        self.functions = [function for function in program.functions if isinstance(function, CpuFunction)]
        pointers: list[int] = []
        sizes: list[int] = []
        for number, (step, function, start) in enumerate(zip(steps, self.functions, starts, strict=True)):
            self._steps[number] = library.Step(function.descriptor(threads), first + start)
            offsets = [start + parameter.offset for parameter in signatures[number].parameters]
            pointers += offsets[: len(step.buffers)]
            sizes += offsets[len(step.buffers) :]
        self._pointer_places, self._size_places = np.array(pointers, np.intp) // 8, np.array(sizes, np.intp) // 4
        self._buffers = np.array([buffer for step in steps for buffer in step.buffers], np.intp)
        words = _view(ctypes.addressof(self._steps), ctypes.sizeof(self._steps), np.dtype(np.uint32))
        self._grids = words.reshape(-1, ctypes.sizeof(library.Step) // 4)[:, :3]
        self._seats = aligned_array((threads, library.SEAT_BYTES), BYTE, True, library.SEAT_BYTES)
        scratch_bytes = max((step.launch.scratch_bytes for step in self._steps), default=0)
        self.sequence = library.Sequence(self._steps, self._seats.ctypes.data, None, scratch_bytes, len(steps), threads)
        native().xl_prepare_sequence(ctypes.byref(self.sequence))

    def fill(self, binding: Binding, addresses: NDArray[np.uint64]) -> None:
        self._as_pointers[self._pointer_places] = addresses[self._buffers]
        self._as_sizes[self._size_places] = binding.sizes
        self._grids[...] = binding.grids


class CpuRunner(Runner):
    def __init__(self, device: CpuDevice) -> None:
        super().__init__(device)
        self._threads, self._run_sequence = device.threads, native().xl_run_sequence_without_gil
        self._tables: weakref.WeakKeyDictionary[Program, _Table] = weakref.WeakKeyDictionary()
        self._outputs = Outputs()

    def run(
        self, binding: Binding, inputs: Sequence[Input], ends: NDArray[np.uint64] | None = None
    ) -> list[NDArray[Any]]:
        """`ends` gets the clock's nanoseconds at the start, and at the end of each step that has blocks."""
        program = binding.program
        addresses = binding.addresses(self.reserve(binding.arena_bytes).address)
        try:
            outputs = self._outputs.new(binding.outputs)
        except MemoryError:
            raise DeviceError(f"{self.device.name} is out of memory for the model's outputs") from None
        for buffer, array in zip(program.ports, [*map(host_view, inputs), *outputs], strict=True):
            addresses[buffer] = array.ctypes.data
        if observers:
            launch_one_by_one(binding, lambda buffer, size, dtype: _view(int(addresses[buffer]), size, dtype))
            return outputs
        table = self._tables.get(program) or self._tables.setdefault(program, _Table(program, self._threads))
        table.fill(binding, addresses)
        table.sequence.ends = None if ends is None else ends.ctypes.data
        if status := self._run_sequence(ctypes.byref(table.sequence)):
            step = min(table.sequence.last_step, len(table.functions) - 1)  # Ctrl-C may come after the last
            table.functions[step].check(status)
        return outputs


def _view(address: int, size: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    return np.frombuffer(memoryview((ctypes.c_char * size).from_address(address)), dtype)
