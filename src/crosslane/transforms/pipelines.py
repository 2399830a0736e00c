"""The orders in which the general passes run."""

from __future__ import annotations

from functools import partial

from crosslane.abi.executable import LaunchShape
from crosslane.core.ir import Module
from crosslane.core.passes import Pass, PassManager
from crosslane.dialects import flow, shader
from crosslane.transforms.choose_assembly import choose_assembly
from crosslane.transforms.expand_textures import expand_textures
from crosslane.transforms.flatten_branches import flatten_branches
from crosslane.transforms.forward_memory import forward_memory
from crosslane.transforms.hoist_invariants import hoist_invariants
from crosslane.transforms.infer_address_spaces import infer_address_spaces
from crosslane.transforms.inline import inline
from crosslane.transforms.lower_recursion import lower_recursion
from crosslane.transforms.lower_switches import lower_switches
from crosslane.transforms.merge_continues import merge_continues
from crosslane.transforms.promote_locals import promote_locals
from crosslane.transforms.remove_dead_code import remove_dead_code
from crosslane.transforms.shader_pipelines import CLEAN_UP_SHADERS
from crosslane.transforms.simplify import simplify
from crosslane.transforms.specialise import specialise
from crosslane.transforms.split_chosen_accesses import split_chosen_accesses
from crosslane.transforms.split_inductions import split_inductions
from crosslane.transforms.unroll import unroll_innermost

_MAX_UNROLL_ROUNDS = 6


def free_chosen_locals(module: Module) -> None:
    """Promote the locals that only a choice between addresses kept in memory."""
    if sum(split_chosen_accesses(op) for op in module.body if isinstance(op, flow.Function)):
        for run in (remove_dead_code, promote_locals, flatten_branches):
            run(module)


def unroll(module: Module, only_for_locals: bool = False) -> None:
    """Unroll nests from the inside out, cleaning up in between so that sizes and bounds are true."""
    for _ in range(_MAX_UNROLL_ROUNDS):
        if not sum(unroll_innermost(op, only_for_locals) for op in module.body if isinstance(op, flow.Function)):
            return
        for run in (simplify, promote_locals, free_chosen_locals, remove_dead_code):
            run(module)


CLEAN_UP: list[Pass] = [promote_locals, simplify, remove_dead_code]

BEFORE_LOOP_PASSES: list[Pass] = [
    *CLEAN_UP,
    flatten_branches,
    free_chosen_locals,
    merge_continues,
    infer_address_spaces,
    simplify,
    remove_dead_code,
]
LOOP_PASSES: list[Pass] = [
    split_inductions,
    unroll,
    simplify,
    forward_memory,
    flatten_branches,
    hoist_invariants,
    simplify,
    remove_dead_code,
]
AFTER_INLINING = BEFORE_LOOP_PASSES + LOOP_PASSES


def opening_passes(shape: LaunchShape | None) -> list[Pass]:
    """They leave a kernel with no calls, textures or switches. Without a `shape` it takes any block."""
    return [
        choose_assembly,
        lower_recursion,
        inline,
        *([partial(specialise, shape=shape)] if shape else []),
        partial(expand_textures, shape=shape),
        lower_switches,
    ]


def clean_up(module: Module) -> None:
    """What every function needs once, however often it is inlined later."""
    PassManager().run(module, CLEAN_UP_SHADERS if shader.Header.SYMBOL in module.symbols() else CLEAN_UP)


def optimise(module: Module) -> None:
    PassManager().run(module, [lower_recursion, inline, expand_textures, *AFTER_INLINING])
