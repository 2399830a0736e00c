"""Sampling, fetching, storing and querying images.

An access has a *role* for each operand after the image: "coordinate", "reference", "component", "texel" (to store),
"residency" (where a sparse access puts its texel), or the name of an image operand of SPIR-V's. "Grad" stands twice.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from crosslane.core.ir import Value
from crosslane.dialects import shader, shader_types, spirv
from crosslane.dialects.memory import SPIRV_SCOPES
from crosslane.dialects.shader_types import UNTYPED, Ref
from crosslane.frontends.shading.intrinsics.makers import instruction
from crosslane.frontends.shading.intrinsics.numeric import pair_of
from crosslane.frontends.shading.intrinsics.synchronisation import atomic_at
from crosslane.frontends.shading.lowering import Operand, Site
from crosslane.frontends.shading.lowering.heaps import IN_A_HEAP
from crosslane.frontends.shading.lowering.places import shuffled
from crosslane.frontends.shading.tree import Intrinsic
from crosslane.frontends.shading.types import FLOAT, INT, UINT, Image, Vector

AXES = {"1D": 1, "Buffer": 1, "2D": 2, "Rect": 2, "SubpassData": 2, "3D": 3, "Cube": 3}
_IN_ORDER = (
    *("Bias", "Lod", "Grad", "ConstOffset", "Offset", "ConstOffsets", "Sample", "MinLod"),
    *("MakeTexelAvailable", "MakeTexelVisible", "NonPrivateTexel", "VolatileTexel", "SignExtend", "ZeroExtend"),
)
_WIDENINGS = {INT: "SignExtend", UINT: "ZeroExtend"}

Given = dict[str, list[Any]]

IS_RESIDENT = instruction(spirv.Compute, "OpImageSparseTexelsResident")
QUERY_LEVEL = instruction(spirv.Exchange, "OpImageQueryLod")


def _type(image: Operand) -> Image:
    assert isinstance(image.type, Image)
    return image.type


def _combine(site: Site, image: Operand, sampler: Operand) -> Value:
    bare = image.value.type
    assert isinstance(bare, shader_types.Image)
    if bare.dimension == "Buffer":
        return image.value
    return site.compute("OpSampledImage", image, sampler, type=shader_types.SampledImage(bare))


COMBINE = Intrinsic(_combine)


def _bare(site: Site, image: Operand) -> Value:
    """Without its sampler."""
    type = image.value.type
    return (
        site.compute("OpImage", image, type=type.image) if isinstance(type, shader_types.SampledImage) else image.value
    )


def _given(site: Site, image: Operand, roles: Sequence[str], operands: Sequence[Operand]) -> Given:
    """The operands by role. From SPIR-V 1.4 on, an access also says how integers are widened."""
    given: Given = {}
    if site.program.version >= (1, 4) and (widening := _WIDENINGS.get(_type(image).texel)):
        given[widening] = []
    for role, operand in zip(roles, operands, strict=True):
        is_constant = operand.constant is not None or isinstance(operand.value.op, shader.ConstantValue)
        given.setdefault("ConstOffset" if role == "Offset" and is_constant else role, []).append(operand)
    return given


def _has_derivatives(site: Site) -> bool:
    entry_point = site.entry_point
    return entry_point.stage == "Fragment" or any(mode[0].startswith("DerivativeGroup") for mode in entry_point.modes)


def _own_position(site: Site) -> Operand:
    """An input attachment's coordinates are relative to the fragment."""
    return site.constant(Vector(INT, 2), (0, 0))


def _image_operands(given: Given) -> list[Any]:
    names = [name for name in _IN_ORDER if name in given]
    return ["|".join(names), *(operand for name in names for operand in given[name])] if names else []


def _access(site: Site, kind: type[spirv.Instruction], name: str, image: Value, given: Given) -> Value:
    operands = (image, *(x for role in ("coordinate", "reference", "component") for x in given.get(role, ())))
    if "residency" not in given:
        return site.instruction(kind, f"OpImage{name}", *operands, *_image_operands(given)).result
    (texel,) = given["residency"]
    both = site.instruction(
        kind, f"OpImageSparse{name}", *operands, *_image_operands(given), type=pair_of(site, INT, texel.type)
    )
    site.store(texel, site.b.extract(both.result, 1))
    return site.b.extract(both.result, 0)


def sampling(
    roles: Sequence[str], is_projected: bool = False, reference_lane: int | None = None, falls_back: bool = True
) -> Intrinsic:
    """A projected coordinate ends in its divisor. The depth to compare with may be a lane of the coordinate.

    One that `falls_back` takes the base level in a stage that has no derivatives.
    """

    def build(site: Site, image: Operand, *operands: Operand) -> Value:
        given, b = _given(site, image, roles, operands), site.b
        coordinate = given["coordinate"][0].value
        if reference_lane is not None:
            given["reference"] = [b.extract(coordinate, reference_lane)]
        if is_projected:
            given["coordinate"] = [
                shuffled(b, coordinate, (*range(AXES[_type(image).dimension]), coordinate.type.lanes - 1))
            ]
        is_explicit = "Lod" in given or "Grad" in given
        if falls_back and not is_explicit and not _has_derivatives(site):
            given["Lod"], is_explicit = given.pop("MinLod", [site.constant(FLOAT, 0.0)]), True
        name = f"Sample{'Proj' * is_projected}{'Dref' * ('reference' in given)}{'Ex' if is_explicit else 'Im'}plicitLod"
        return _access(site, spirv.Read if is_explicit else spirv.Exchange, name, image.value, given)

    return Intrinsic(build)


def gathering(roles: Sequence[str]) -> Intrinsic:
    def build(site: Site, image: Operand, *operands: Operand) -> Value:
        given = _given(site, image, roles, operands)
        if "reference" not in given:
            given.setdefault("component", [site.constant(INT, 0)])
        return _access(site, spirv.Read, "DrefGather" if "reference" in given else "Gather", image.value, given)

    return Intrinsic(build)


def fetching(roles: Sequence[str]) -> Intrinsic:
    return Intrinsic(
        lambda site, image, *rest: _access(
            site, spirv.Read, "Fetch", _bare(site, image), _given(site, image, roles, rest)
        )
    )


def fetching_fragment(opcode: str) -> Intrinsic:
    """Of an image with several samples. An input attachment is given no coordinate."""

    def build(site: Site, image: Operand, *rest: Operand) -> Value:
        position = [_own_position(site)] if _type(image).dimension == "SubpassData" else []
        return site.read(opcode, _bare(site, image), *position, *rest)

    return Intrinsic(build)


def _is_shared(site: Site, image: Operand, given: Given, making: str) -> bool:
    """Whether other threads' accesses matter. Vulkan's own memory model wants operands that say so."""
    access = image.place.access if image.place else None
    if not access or not (access.coherence or access.is_volatile):
        return False
    if site.program.memory_model == "Vulkan":
        if (scope := access.coherence or "QueueFamily") in SPIRV_SCOPES:
            given[f"MakeTexel{making}"] = [site.constant(UINT, SPIRV_SCOPES.index(scope))]
        given.update({"NonPrivateTexel": []}, **{"VolatileTexel": []} if access.is_volatile else {})
    return True


def loading(roles: Sequence[str]) -> Intrinsic:
    """Of a storage image, or with no coordinate of an input attachment."""

    def build(site: Site, image: Operand, *operands: Operand) -> Value:
        given = _given(site, image, roles, operands)
        if "coordinate" not in given:
            given["coordinate"] = [_own_position(site)]
        kind = spirv.Effect if _is_shared(site, image, given, "Visible") else spirv.Read
        return _access(site, kind, "Read", image.value, given)

    return Intrinsic(build)


def storing(roles: Sequence[str]) -> Intrinsic:
    def build(site: Site, image: Operand, *operands: Operand) -> None:
        given = _given(site, image, roles, operands)
        _is_shared(site, image, given, "Available")
        site.effect("OpImageWrite", image, *given["coordinate"], *given["texel"], *_image_operands(given))

    return Intrinsic(build)


def atomic(kind: str) -> Intrinsic:
    """The image's place, a coordinate, a sample if it has several, and then as `atomic_at` says."""

    def build(site: Site, image: Operand, coordinate: Operand, *rest: Operand) -> Value | None:
        type = _type(image)
        sample, *operands = rest if type.is_multisampled else (site.constant(UINT, 0), *rest)
        if image.value.type is IN_A_HEAP:
            given = site.frame.types.declared(type), image, coordinate, sample
            texel = site.compute("OpUntypedImageTexelPointerEXT", *given, type=Ref(UNTYPED, "Image"))
        else:
            ref = Ref(site.frame.types.declared(type.texel), "Image")
            texel = site.compute("OpImageTexelPointer", image, coordinate, sample, type=ref)
        return atomic_at(site, kind, texel, operands)

    return Intrinsic(build)


def querying(what: str) -> Intrinsic:
    """`what` is "Size", "Levels" or "Samples". A size may be that of a level."""
    return Intrinsic(
        lambda site, image, *level: site.read(f"OpImageQuery{what}{'Lod' * len(level)}", _bare(site, image), *level)
    )
