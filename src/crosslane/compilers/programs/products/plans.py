"""The launches for a product of given sizes."""

from __future__ import annotations

import itertools
import json
import math
from dataclasses import astuple
from functools import cache as once
from functools import partial
from typing import NamedTuple

from crosslane.abi.products import WORKSPACE_ALIGNMENT, Flags, Product, ProductStep, packed_plan
from crosslane.abi.schedules import MAX_ELEMENTS, Extent, Schedule, Step
from crosslane.errors import Error
from crosslane.runtime import Device
from crosslane.runtime.models.programs import value_of
from crosslane.toolchain import cache

_MAX_GRID = 65535
# Of a batch's workspace. A processor should find what it packed still in its cache, and a GPU needs work.
_CPU_WORKSPACE_BYTES, _GPU_WORKSPACE_BYTES = 4 << 20, 128 << 20


class Kind(NamedTuple):
    """All that kernels depend on."""

    input_dtype: str
    result_dtype: str
    scalar_dtype: str
    flags: Flags
    fixed: tuple[tuple[str, int], ...]  # a vector, or no product at all, gets kernels of its own


class _Generated(NamedTuple):
    counts: list[Extent]
    temporary_bytes: list[Extent]
    steps: list[Step]
    image: bytes


def temporaries(schedule: Schedule) -> list[int]:
    """The buffers in the workspace, in their order there."""
    given = {port.buffer for port in (*schedule.inputs, *schedule.outputs)}
    return [buffer for buffer in range(len(schedule.buffer_bytes)) if buffer not in given]


def plan(request: bytes, device: Device) -> bytes:
    product = Product.read(request)
    fixed = tuple((name, at) for name, at in (("m", 1), ("n", 1), ("k", 0)) if product.sizes[name] == at)
    generated = _generated(Kind(*product[:4], fixed), device.target, device.machine)
    value = partial(value_of, known=product.sizes)
    if max(map(value, generated.counts)) > MAX_ELEMENTS:
        raise Error("a matrix product this large is not supported: its kernels count in 32 bits")
    # Each has some slack, as a model's buffers do.
    lengths = (value(extent) // WORKSPACE_ALIGNMENT + 2 for extent in generated.temporary_bytes)
    *starts, end = itertools.accumulate(lengths, initial=0)
    steps = []
    for step in generated.steps:
        rows = -(-(blocks := value(step.blocks)) // _MAX_GRID)
        numbers = [*starts, *map(value, step.sizes)]
        steps.append(ProductStep(step.kernel, (-(-blocks // rows), rows), step.block, numbers))
    needed, room = end * WORKSPACE_ALIGNMENT, _CPU_WORKSPACE_BYTES if device.target == "cpu" else _GPU_WORKSPACE_BYTES
    most = min(_MAX_GRID, room // max(needed, 1), *(MAX_ELEMENTS // math.prod(step.grid) for step in steps))
    return packed_plan(needed, max(most, 1), steps) + generated.image


@once
def _generated(kind: Kind, target: str, machine: str | None) -> _Generated:
    key = cache.key(cache.fingerprint(), "product", repr((kind, target, machine)))
    if not (entry := cache.IR.get(key)):
        from crosslane.compilers.programs.products.kernels import generate

        schedule, image = generate(kind, target, machine)
        temporary_bytes = [schedule.buffer_bytes[buffer] for buffer in temporaries(schedule)]
        header = json.dumps([schedule.counts, temporary_bytes, [*map(astuple, schedule.steps)]]).encode()
        cache.IR.put(key, entry := header + b"\n" + image)
    header, _, image = entry.partition(b"\n")
    counts, temporary_bytes, steps = json.loads(header)
    return _Generated(counts, temporary_bytes, [Step(*step) for step in steps], image)
