"""The program of the entry points and all that they reach."""

from __future__ import annotations

from collections.abc import Callable

from crosslane.frontends.hlsl.checker import vulkan_extensions
from crosslane.frontends.hlsl.checker.context import Context
from crosslane.frontends.hlsl.entry import wrappers
from crosslane.frontends.hlsl.entry.entries import Entry, choose_entries, modifiers_of
from crosslane.frontends.hlsl.entry.modes import check_agreement, modes_of, wave_sizes_of, workgroup_of
from crosslane.frontends.hlsl.entry.wrappers import Wrapper
from crosslane.frontends.hlsl.pipeline import HIT_ATTRIBUTE, TASK_PAYLOAD, WITH_DERIVATIVES
from crosslane.frontends.shading import tree, walks
from crosslane.frontends.shading.stages import RAY_STAGES
from crosslane.frontends.shading.tokens import Token

_WRAPPERS = {
    "K": wrappers.compute,
    "T": wrappers.amplification,
    "V": wrappers.vertex,
    "C": wrappers.hull,
    "E": wrappers.domain,
    "G": wrappers.geometry,
    "F": wrappers.pixel,
}
_RECORD = "ShaderRecordBufferKHR"
_HAND_OVERS = {"T": (TASK_PAYLOAD, "payload"), "I": (HIT_ATTRIBUTE, "type of attributes")}


def make_program(context: Context, end: Token) -> tree.Program:
    resources, settings, pipeline = context.descriptors.finish(), context.settings, context.pipeline
    context.reporter.raise_errors()
    entries = choose_entries(context, end)
    for entry in entries:
        _check_stage(entry)
    context.reporter.raise_errors()
    entry_points = [_entry_point(entry) for entry in entries]
    context.reporter.raise_errors()
    return tree.Program(
        entry_points,
        [*context.variables, *(resources if settings.keeps_unused else ())],
        context.setup,
        settings.spirv_version,
        capabilities=tuple(pipeline.capabilities),
        extensions=tuple(pipeline.extensions),
    )


def _check_stage(entry: Entry) -> None:
    context = entry.context
    if entry.letter in f"TM{RAY_STAGES}" and context.settings.spirv_version < (1, 4):
        context.error(entry.at, f"{entry.stage_name} shaders need -fspv-target-env=vulkan1.2 or vulkan1.1spirv1.4")
    for at, stages in entry.stage_uses():
        if entry.letter not in stages:
            message = f"'{at.text}' cannot be used in {entry.stage_name} shaders"
            if stages == WITH_DERIVATIVES or at.text in ("clip", "discard"):
                context.pipeline.must_be_dead.setdefault(entry.function.name, []).append((at, message))
            else:
                context.error(at, message)
    if entry.letter not in RAY_STAGES and any(each.storage == _RECORD for each in context.variables):
        for at in _uses(entry, _RECORD)[:1]:
            context.error(at, f"{entry.stage_name} shaders have no shader record; only those of ray tracing do")
    if entry.letter in _HAND_OVERS:
        _check_one_hand_over(entry, *_HAND_OVERS[entry.letter])
    if context.pipeline.has_ray_queries:
        from crosslane.frontends.hlsl.entry.rays import check_ray_queries

        check_ray_queries(entry)


def _uses(entry: Entry, storage: str) -> list[Token]:
    """One for each variable in that storage."""
    code = walks.within(*(function.body for function in entry.reached if function))
    used = {node.variable: node.at for node in code if isinstance(node, tree.Name) and node.variable.storage == storage}
    return list(used.values())


def _check_one_hand_over(entry: Entry, storage: str, what: str) -> None:
    for at in _uses(entry, storage)[1:2]:
        entry.context.error(at, f"in Vulkan, {entry.stage_name} shaders can hand over only one {what}")


def _wrapping(letter: str) -> Callable[[Wrapper], None]:
    """The rare ones are imported when they are needed."""
    if letter == "M":
        from crosslane.frontends.hlsl.entry.meshes import mesh

        return mesh
    if letter in RAY_STAGES:
        from crosslane.frontends.hlsl.entry.rays import ray_stage

        return ray_stage
    return _WRAPPERS[letter]


def _entry_point(entry: Entry) -> tree.EntryPoint:
    for function in filter(None, entry.reached):
        vulkan_extensions.require_features(entry.context, modifiers_of(function))
    workgroup, wrapper = workgroup_of(entry), Wrapper(entry)
    modes = modes_of(entry, workgroup)
    _wrapping(entry.letter)(wrapper)
    modes += (*wrapper.modes, *wrapper.interface.built_ins.modes)
    check_agreement(entry, modes)
    return tree.EntryPoint(
        entry.at,
        entry.function.name,
        entry.model,
        wrapper.function(),
        workgroup,
        tuple(dict.fromkeys(modes)),
        [*wrapper.interface.variables, *wrapper.variables],
        wave_sizes_of(entry),
    )
