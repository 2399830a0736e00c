"""The passes that take one kernel from the top level to what `CpuEmitter` accepts."""

from __future__ import annotations

from functools import partial

from crosslane import registry
from crosslane.abi.executable import LaunchShape
from crosslane.core.passes import Pass
from crosslane.targets.cpu.addresses import hoist_addresses
from crosslane.targets.cpu.estimates import use_estimates
from crosslane.targets.cpu.gangs import best_gang
from crosslane.targets.cpu.word_products import use_word_products
from crosslane.transforms.buffer_rows import buffer_rows
from crosslane.transforms.check_warp_meetings import check_warp_meetings
from crosslane.transforms.expand_atomics import expand_atomics
from crosslane.transforms.expand_copies import expand_copies
from crosslane.transforms.expand_edge_cases import expand_edge_cases
from crosslane.transforms.expand_half_conversions import expand_half_conversions
from crosslane.transforms.expand_math import expand_math
from crosslane.transforms.expand_narrow_floats import expand_narrow_floats
from crosslane.transforms.expand_wide_integers import expand_wide_integers
from crosslane.transforms.flatten_scopes import flatten_scopes
from crosslane.transforms.form_gangs import form_gangs
from crosslane.transforms.hoist_invariants import hoist_invariants
from crosslane.transforms.insert_prefetches import insert_prefetches
from crosslane.transforms.interleave_grid_loops import interleave_grid_loops
from crosslane.transforms.locate_probes import locate_probes
from crosslane.transforms.locate_traps import locate_traps
from crosslane.transforms.lower_warp_operations import lower_warp_operations
from crosslane.transforms.merge_continues import merge_continues
from crosslane.transforms.outline_long_code import outline_long_code
from crosslane.transforms.pipelines import BEFORE_LOOP_PASSES, LOOP_PASSES, opening_passes, unroll
from crosslane.transforms.remove_dead_code import remove_dead_code
from crosslane.transforms.separate_lanes import separate_lanes
from crosslane.transforms.share_reciprocals import share_reciprocals
from crosslane.transforms.simplify import simplify
from crosslane.transforms.split_barriers import split_barriers
from crosslane.transforms.split_vectors import split_vectors
from crosslane.transforms.spread_locals import spread_gang_locals
from crosslane.transforms.version_bounds import version_bounds
from crosslane.transforms.version_interior import version_interior
from crosslane.transforms.widen import VectorUnit, widen

# Next to the cost of probes these gain nothing, and most would make copies of them.
_ONLY_FOR_SPEED = (version_bounds, unroll, insert_prefetches, interleave_grid_loops, version_interior, buffer_rows)


def passes_for(shape: LaunchShape, unit: VectorUnit, has_vectors: bool = False) -> list[Pass]:
    if not shape.instrument:
        return _passes(shape, unit, [split_vectors] if has_vectors and shape.threads > 1 else [], [])
    passes = _passes(shape, unit, [split_vectors, registry.instruments[shape.instrument]], [locate_probes])
    return [run for run in passes if run not in _ONLY_FOR_SPEED]


def _passes(shape: LaunchShape, unit: VectorUnit, adding_probes: list[Pass], locating_probes: list[Pass]) -> list[Pass]:
    return [
        *opening_passes(shape),
        *adding_probes,
        partial(use_word_products, unit=unit),
        *BEFORE_LOOP_PASSES,
        flatten_scopes,
        version_bounds,
        *LOOP_PASSES,
        # Still code for one thread.
        check_warp_meetings,
        lower_warp_operations,
        expand_copies,
        share_reciprocals,
        partial(use_estimates, unit=unit),
        expand_math,
        expand_wide_integers,
        insert_prefetches,
        interleave_grid_loops,
        simplify,
        hoist_invariants,
        merge_continues,
        # Code for a block.
        partial(split_barriers, threads=shape.threads),
        version_interior,
        locate_traps,
        *locating_probes,
        partial(form_gangs, block=shape.block, choose=partial(best_gang, block=shape.block, unit=unit)),
        buffer_rows,
        spread_gang_locals,
        simplify,
        separate_lanes,
        remove_dead_code,
        # Vector code.
        partial(widen, unit=unit),
        expand_atomics,
        simplify,
        expand_narrow_floats,
        *([] if unit.converts_half else [expand_half_conversions]),
        partial(expand_edge_cases, converts_long=unit.converts_long),
        hoist_invariants,
        hoist_addresses,
        remove_dead_code,
        outline_long_code,
    ]
