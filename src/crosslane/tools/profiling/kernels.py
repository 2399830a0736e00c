"""What is kept for each kernel: its totals, and the counts of a sample of its launches."""

from __future__ import annotations

import math
import os
from collections import Counter
from typing import Any

from crosslane.abi.interface import Signature, pointers_among
from crosslane.compilers.observed import KernelCode, ShaderCode
from crosslane.compilers.source_files import read_source
from crosslane.errors import CompileError, Error
from crosslane.runtime.geometry import Geometry
from crosslane.runtime.observing import Code, Launch, Reach
from crosslane.tools import counting
from crosslane.tools.counting import Counts
from crosslane.tools.profiling.totals import Totals

# Counting is slow, so of a kernel's first launches only some that differ are counted.
_LOOKED_AT, _MOST_COUNTED, _MOST_OF_ONE_GEOMETRY = 1000, 16, 4

Cost = tuple[int, int]  # bytes and flops


class KernelTotals(Totals):
    def __init__(self, name: str, device: str, code: Code) -> None:
        super().__init__(name, device)
        self._code = code
        self._counts, self._counted = Counts(), 0
        self._obstacle = ""  # to counting it
        self._stops = 0
        self._costs: dict[Geometry, dict[object, Cost]] = {}  # by geometry, and then by likeness
        self._tries = Counter[str]()  # by label
        signature = code.signature
        self._pointers = [one.offset for one in pointers_among(signature)] if isinstance(signature, Signature) else []

    @property
    def lines(self) -> list[dict[str, Any]]:
        """The counts of each source line, over the launches that were counted."""
        lines: list[dict[str, Any]] = self._counts.as_json()["lines"]
        return lines

    @property
    def _wants_counts(self) -> bool:
        return not self._obstacle and self._stops < _LOOKED_AT

    def _count(self, launch: Launch, reach: Reach) -> None:
        self._stops += 1
        known, likeness = self._costs.get(launch.geometry, {}), self._likeness(launch)
        if likeness in known or len(known) >= _MOST_OF_ONE_GEOMETRY or self._tries[launch.label] >= _MOST_COUNTED:
            return
        self._tries[launch.label] += 1
        try:
            counts = counting.count(launch, reach)
        except Error as error:
            self._obstacle = str(error).partition("\n")[0].removeprefix(f"cannot count {launch.code.name}: ")
            return
        self._counts, self._counted = self._counts + counts, self._counted + 1
        self._costs[launch.geometry] = known | {likeness: (counts.footprint_bytes, counts.total.flops)}

    def _likeness(self, launch: Launch) -> object:
        """Launches are alike if they differ only in where their buffers are."""
        numbers = bytearray(launch.arguments)
        for at in self._pointers:
            numbers[at : at + 8] = bytes(8)
        return bytes(numbers), tuple(buffer.size for buffer in launch.buffers)

    def _cost(self, launch: Launch) -> tuple[int, int | None]:
        """That of a launch like it, else the mean for its geometry, else scaled from the nearest number of threads."""
        if not self._costs:
            return _size_of_buffers(launch), None
        threads = _threads(launch.geometry)
        geometry = launch.geometry
        if geometry not in self._costs:
            geometry = min(self._costs, key=lambda known: abs(math.log(_threads(known) / threads)))
        elif cost := self._costs[geometry].get(self._likeness(launch)):
            return cost
        costs = self._costs[geometry].values()
        size, flops = (sum(part) * threads // (len(costs) * _threads(geometry)) for part in zip(*costs, strict=True))
        return size, flops

    def _source(self, file: str) -> list[str]:
        """None of it if the file has gone, or if only a binary names it."""
        request = self._code.request if isinstance(self._code, KernelCode | ShaderCode) else None
        if request and request.language in ("spirv", "llvm", "ir"):
            return []
        try:
            text = request.text if request and file == request.file else read_source(file)
        except CompileError:
            return []
        return [line.rstrip("\r").expandtabs(4) for line in text.split("\n")]

    @property
    def _changed_files(self) -> list[str]:
        """Since the program was built, so that their lines may have moved."""
        files = {place.file for place in self._counts.lines}
        return [file for file in files if os.path.isfile(file) and os.path.getmtime(file) > self._code.built]

    def _as_json(self) -> dict[str, Any]:
        names = ("bytes_are_counted", "flops", "counters", "lines")
        return super()._as_json() | {name: getattr(self, name) for name in names}


def _threads(geometry: Geometry) -> int:
    return math.prod(geometry.grid) * math.prod(geometry.block)


def _size_of_buffers(launch: Launch) -> int:
    """A byte that several of them hold counts once."""
    size = reached = 0
    for start, length, _ in sorted(launch.buffers):
        size += max(start + length - max(start, reached), 0)
        reached = max(reached, start + length)
    return size
