"""The methods of textures that go through a sampler."""

from __future__ import annotations

from functools import partial, reduce

from crosslane.frontends.hlsl.checker.conversions import convert
from crosslane.frontends.hlsl.library.calls import Call, Table
from crosslane.frontends.hlsl.library.textures import (
    Operands,
    access,
    element_of,
    kind_of,
    whole_texel,
    with_status,
)
from crosslane.frontends.hlsl.pipeline import WITH_DERIVATIVES
from crosslane.frontends.hlsl.types import Resource
from crosslane.frontends.shading import nodes
from crosslane.frontends.shading.intrinsics import images
from crosslane.frontends.shading.intrinsics.images import AXES
from crosslane.frontends.shading.steps import part
from crosslane.frontends.shading.tree import Expression
from crosslane.frontends.shading.types import BOOL, FLOAT, INT, UINT, Image, Type, Vector, vector_of

METHODS = Table()

_CHANNELS = {"": 0, "Red": 0, "Green": 1, "Blue": 2, "Alpha": 3}


def _first(call: Call) -> int:
    """The number of the position among the arguments. A texture that has a sampler of its own is given none."""
    call.require(kind_of(call).has_levels)
    return 0 if kind_of(call).has_sampler else 1


def _sampled(call: Call) -> Expression:
    """The texture with its sampler. It may be evaluated many times."""
    descriptors = call.context.descriptors
    if call.name.startswith("SampleCmp") and not element_of(call).scalar.is_float:
        call.refuse("compares depths, so it needs a texture of floats")
    image = descriptors.place_of(call.kept_resource())
    if kind_of(call).has_sampler:
        return image
    sampler, compares = call.arguments[0], "Cmp" in call.name
    wanted = ["SamplerState"] * (not compares) + ["SamplerComparisonState"] * (compares or "Calculate" in call.name)
    if not isinstance(sampler.type, Resource) or sampler.type.name not in wanted:
        call.refuse(f"needs a '{wanted[0]}' as its first argument", sampler.at)
    assert isinstance(image.type, Image)
    return call.of(image.type.but(use="combined"), images.COMBINE, image, descriptors.place_of(call.kept_resource(0)))


def _offset_type(call: Call) -> Type:
    return vector_of(INT, AXES[kind_of(call).dimension])


@METHODS.of(
    "Sample SampleBias SampleLevel SampleGrad SampleCmp SampleCmpLevelZero SampleCmpLevel SampleCmpBias SampleCmpGrad"
)
def _sample(call: Call) -> Expression:
    kind, name, first = kind_of(call), call.name, _first(call)
    needed: list[tuple[str, Type]] = [("coordinate", vector_of(FLOAT, kind.coordinates))]
    needed += [("reference", FLOAT)] * ("Cmp" in name) + [("Bias", FLOAT)] * ("Bias" in name)
    needed += [("Lod", FLOAT)] * name.endswith("Level")
    needed += [("Grad", vector_of(FLOAT, AXES[kind.dimension]))] * 2 * ("Grad" in name)
    possible = needed + [("Offset", _offset_type(call))] * (kind.dimension != "Cube")
    possible += [("MinLod", FLOAT)] * ("Level" not in name)
    given = call.count(first + len(needed), first + len(possible) + 1)
    if "Level" not in name and "Grad" not in name:
        call.context.only_in(call.at, WITH_DERIVATIVES)
    image = _sampled(call)
    operands = [
        (role, call.value(number, type)) for number, (role, type) in enumerate(possible[: given - first], first)
    ]
    operands += [("Lod", call.constant(FLOAT, 0))] * name.endswith("Zero")
    found = with_status(
        call,
        first + len(possible),
        FLOAT if "Cmp" in name else whole_texel(call),
        lambda type, more: access(call, type, partial(images.sampling, falls_back=False), image, operands + more),
    )
    return found if "Cmp" in name else convert(call.context, found, element_of(call))


@METHODS.of(" ".join(f"Gather{compares}{channel}" for compares in ("", "Cmp") for channel in _CHANNELS))
def _gather(call: Call) -> Expression:
    kind, compares, first, whole = kind_of(call), "Cmp" in call.name, _first(call), whole_texel(call)
    channel, fixed = _CHANNELS[call.name.removeprefix("Gather").removeprefix("Cmp")], first + 1 + compares
    call.require(kind.dimension in ("2D", "Cube"))
    if compares and channel:
        call.refuse("is not supported: Vulkan compares only the first channel")
    given = call.count(fixed, fixed + (5 if kind.dimension == "2D" else 1))
    if given == fixed + 3:
        call.refuse("takes one offset or four")
    end = fixed if kind.dimension == "Cube" else fixed + (4 if given >= fixed + 4 else 1)  # of the offsets
    image = _sampled(call)
    operands = [("coordinate", call.steps.keep(call.value(first, vector_of(FLOAT, kind.coordinates))))]
    operands += [("reference", call.steps.keep(call.value(first + 1, FLOAT)))] if compares else []
    operands += [] if compares else [("component", call.constant(INT, channel))]
    offsets = [("Offset", call.value(number, _offset_type(call))) for number in range(fixed, min(end, given))]

    def gather(type: Type, more: Operands) -> Expression:
        return access(call, type, images.gathering, image, operands + more)

    if len(offsets) < 4:
        texels = with_status(call, end, whole, lambda type, more: gather(type, offsets + more))
    elif given == end:
        texels = nodes.construct(call.at, whole, [part(gather(whole, [each]), n) for n, each in enumerate(offsets)])
    else:
        found = [call.steps.temporary(whole) for _ in offsets]
        statuses = [gather(UINT, [each, ("residency", into)]) for each, into in zip(offsets, found, strict=True)]
        call.give(end, reduce(lambda a, b: _worse(call, a, b), map(call.steps.keep, statuses)))
        texels = nodes.construct(call.at, whole, [part(each, n) for n, each in enumerate(found)])
    return convert(call.context, texels, Vector(element_of(call).scalar, 4))


def _worse(call: Call, one: Expression, other: Expression) -> Expression:
    return nodes.conditional(call.at, call.of(BOOL, images.IS_RESIDENT, other), one, other)


@METHODS.of("CalculateLevelOfDetail CalculateLevelOfDetailUnclamped")
def _level_of_detail(call: Call) -> Expression:
    call.count((first := _first(call)) + 1)
    call.context.only_in(call.at, WITH_DERIVATIVES)
    image, position = _sampled(call), call.value(first, vector_of(FLOAT, AXES[kind_of(call).dimension]))
    return part(call.of(Vector(FLOAT, 2), images.QUERY_LEVEL, image, position), int("Unclamped" in call.name))
