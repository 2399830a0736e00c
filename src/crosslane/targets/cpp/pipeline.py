"""The passes that take one kernel from the top level to what `KernelEmitter` accepts."""

from __future__ import annotations

from functools import partial

from crosslane.abi.executable import LaunchShape
from crosslane.core.passes import Pass
from crosslane.targets.cpp.thread_loops import loop_over_threads
from crosslane.transforms.check_warp_meetings import check_warp_meetings
from crosslane.transforms.expand_atomics import expand_atomics
from crosslane.transforms.expand_copies import expand_copies
from crosslane.transforms.expand_half_conversions import expand_half_conversions
from crosslane.transforms.expand_math import expand_math
from crosslane.transforms.expand_narrow_floats import expand_narrow_floats
from crosslane.transforms.expand_wide_integers import expand_wide_integers
from crosslane.transforms.hoist_invariants import hoist_invariants
from crosslane.transforms.interleave_grid_loops import interleave_grid_loops
from crosslane.transforms.locate_traps import locate_traps
from crosslane.transforms.lower_warp_operations import lower_warp_operations
from crosslane.transforms.merge_continues import merge_continues
from crosslane.transforms.pipelines import AFTER_INLINING, opening_passes
from crosslane.transforms.remove_dead_code import remove_dead_code
from crosslane.transforms.separate_lanes import separate_lanes
from crosslane.transforms.simplify import simplify
from crosslane.transforms.split_barriers import split_barriers
from crosslane.transforms.spread_locals import spread_gang_locals
from crosslane.transforms.widen import VectorUnit, widen

_SIZES = frozenset({1, 2, 4, 8})
_ARRAYS = VectorUnit(gather_sizes=_SIZES, scatter_sizes=_SIZES, table_bytes=0, has_windows=False)


def passes_for(shape: LaunchShape | None, max_threads: int) -> list[Pass]:
    return [
        *opening_passes(shape),
        *AFTER_INLINING,
        # Still code for one thread.
        check_warp_meetings,
        lower_warp_operations,
        expand_copies,
        expand_math,
        expand_wide_integers,
        interleave_grid_loops,
        simplify,
        hoist_invariants,
        merge_continues,
        # Code for a block.
        partial(split_barriers, threads=shape.threads if shape else max_threads),
        locate_traps,
        partial(loop_over_threads, block=shape.block if shape else None),
        spread_gang_locals,
        simplify,
        separate_lanes,
        remove_dead_code,
        partial(widen, unit=_ARRAYS),
        expand_atomics,
        expand_narrow_floats,
        expand_half_conversions,
        simplify,
        remove_dead_code,
    ]
