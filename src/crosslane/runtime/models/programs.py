"""A compiled model on a device, and its schedule in numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosslane.abi import sizes
from crosslane.abi.executable import LaunchShape
from crosslane.abi.interface import Signature
from crosslane.abi.schedules import MAX_ELEMENTS, Extent, Schedule
from crosslane.errors import LaunchError
from crosslane.runtime.arrays import Array
from crosslane.runtime.base import Device, Function
from crosslane.runtime.dtypes import scalar_dtype

ALIGNMENT = 256


def room_for(size: int) -> int:
    """With a gap after it, which keeps buffers whose sizes are powers of two out of each other's cache sets."""
    return size + -size % ALIGNMENT + ALIGNMENT


def value_of(extent: Extent, known: Mapping[str, int]) -> int:
    return extent if isinstance(extent, int) else _evaluator(extent)(known)


@lru_cache(maxsize=16384)
def _evaluator(extent: str) -> Callable[[Mapping[str, int]], int]:
    """Each step of a decoder has new sizes."""
    return sizes.evaluator(sizes.parse(extent))


class Weights:
    """As `Schedule.weights` lists them. Programs may share these."""

    def __init__(self, arrays: Sequence[Array]) -> None:
        self.arrays = arrays


class Program:
    """`functions` are by the kernels' names."""

    def __init__(self, device: Device, schedule: Schedule, functions: Mapping[str, Function], weights: Weights) -> None:
        self.device, self.schedule, self.weights = device, schedule, weights
        self.functions = [functions[step.kernel] for step in schedule.steps]
        self.ports = [port.buffer for port in (*schedule.inputs, *schedule.outputs)]
        self.weight_addresses = np.zeros(len(schedule.buffer_bytes), np.uint64)
        self.weight_addresses[list(schedule.weights)] = [array.address for array in weights.arrays]
        apart = {*schedule.weights, *(self.ports if device.runs_models_in_place else ())}
        self.in_arena = np.array([n for n in range(len(schedule.buffer_bytes)) if n not in apart], np.intp)

        # Thousands of extents are a few dozen distinct expressions, and only those are evaluated for a new shape.
        self.extents: dict[Extent, int] = {}
        self.counts = self._numbered(schedule.counts)
        self.arena_bytes = self._numbered(schedule.buffer_bytes[buffer] for buffer in self.in_arena)
        self.blocks = self._numbered(step.blocks for step in schedule.steps)
        self.sizes = self._numbered(size for step in schedule.steps for size in step.sizes)
        self.outputs = [(self._numbered(port.shape), scalar_dtype(port.dtype)) for port in schedule.outputs]
        widths = [min(LaunchShape(step.block).max_grid[0], device.limits.grid[0]) for step in schedule.steps]
        self.widest_grids = np.array(widths, np.int64)

    def _numbered(self, extents: Iterable[Extent]) -> NDArray[np.intp]:
        return np.array([self.extents.setdefault(extent, len(self.extents)) for extent in extents], np.intp)

    def signature(self, step: int) -> Signature:
        signature = self.functions[step].code.signature
        assert isinstance(signature, Signature)
        return signature


class Binding:
    def __init__(self, program: Program, known: Mapping[str, int]) -> None:
        self.program, self.known = program, known
        exact = [value_of(extent, known) for extent in program.extents]
        if (most := max(map(exact.__getitem__, program.counts.tolist()), default=0)) > MAX_ELEMENTS:
            raise LaunchError(
                f"with inputs of these shapes, a layer has {most:,} elements, past the limit of {MAX_ELEMENTS:,}"
            )
        values = np.array(exact, np.int64)
        *offsets, self.arena_bytes = accumulate(map(room_for, values[program.arena_bytes].tolist()), initial=0)
        self._offsets = np.array(offsets, np.uint64)
        self.sizes = values[program.sizes].astype(np.int32)  # of all steps, one after another
        blocks = values[program.blocks]
        self.grids = np.ones((len(blocks), 3), np.uint32)
        self.grids[:, 1] = rows = np.maximum(-(-blocks // program.widest_grids), 1)
        self.grids[:, 0] = -(-blocks // rows)
        self.outputs = [(tuple(values[shape].tolist()), dtype) for shape, dtype in program.outputs]

    def addresses(self, arena: int) -> NDArray[np.uint64]:
        """Of each buffer, other than inputs and outputs that are used in place."""
        addresses = self.program.weight_addresses.copy()
        addresses[self.program.in_arena] = self._offsets + np.uint64(arena)
        return addresses

    def launches(self) -> Iterable[tuple[int, tuple[int, int, int], Sequence[Any]]]:
        """The number, grid and sizes of each step that has blocks."""
        values, end = self.sizes.tolist(), 0
        for number, (step, (x, y, z)) in enumerate(zip(self.program.schedule.steps, self.grids.tolist(), strict=True)):
            end += len(step.sizes)
            if x:
                yield number, (x, y, z), values[end - len(step.sizes) : end]
