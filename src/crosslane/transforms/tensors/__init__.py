"""From a model of tensor loops to kernels, and a schedule that launches them.

Invariants
- No pass knows an operator, only formulas. None assumes anything about a size that the model's guards do not say.
- Inputs and outputs keep their layouts. Floats are summed in any order, and products may be fused with their sums.
- Devices differ only in their `Tiling`.
"""

from __future__ import annotations

from functools import partial

from crosslane.abi.schedules import Schedule
from crosslane.core.ir import Module
from crosslane.core.limits import collect_new_garbage
from crosslane.core.passes import Pass, PassManager
from crosslane.dialects.nests import models_in
from crosslane.dialects.tensor import Contents
from crosslane.transforms.tensors.choose_layouts import choose_layouts
from crosslane.transforms.tensors.fold_tensors import fold_tensors
from crosslane.transforms.tensors.fuse_attention import fuse_attention
from crosslane.transforms.tensors.fuse_loops import fuse_loops
from crosslane.transforms.tensors.group_bytes import group_bytes
from crosslane.transforms.tensors.kernels import tile_loops
from crosslane.transforms.tensors.outline_reductions import outline_reductions
from crosslane.transforms.tensors.pack_operands import pack_operands
from crosslane.transforms.tensors.pair_factors import pair_factors
from crosslane.transforms.tensors.plan_buffers import plan_buffers
from crosslane.transforms.tensors.schedules import schedule_of
from crosslane.transforms.tensors.split_indices import split_indices
from crosslane.transforms.tensors.split_reductions import split_reductions
from crosslane.transforms.tensors.tilings import Tiling
from crosslane.transforms.tensors.transform_windows import transform_windows


def loop_passes(tiling: Tiling) -> list[Pass]:
    """After each of these the model is still loops, which the reference can run."""
    return [
        fold_tensors,
        outline_reductions,
        fuse_loops,
        partial(fuse_attention, tiling=tiling),
        split_indices,
        partial(transform_windows, tiling=tiling),
        partial(group_bytes, tiling=tiling),
        partial(pair_factors, tiling=tiling),
        choose_layouts,
        partial(split_reductions, tiling=tiling),
        partial(pack_operands, tiling=tiling),
    ]


def lower_model(module: Module, tiling: Tiling) -> tuple[Schedule, dict[int, Contents]]:
    """Adds the kernels to the module. It also gives the contents of the buffers that hold weights."""
    passes: list[Pass] = [*loop_passes(tiling), partial(tile_loops, tiling=tiling), plan_buffers]
    for one in passes:
        PassManager().run(module, [one])
        collect_new_garbage()
    (model,) = models_in(module)
    return schedule_of(model)
