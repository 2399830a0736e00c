"""Image instructions and their optional operands."""

from typing import NamedTuple

from .program import NOTHING, Node, Program
from .rules import Rules
from .shapes import FLOAT, FLOAT32, FLOATS, INT, INT32, INTS, NUMBERS, POINTER, Shape, components, declared_by, expect

RULES = Rules()

_SAMPLING = " ".join(
    f"Image{sparse}Sample{projective}{reference}{level}Lod"
    for sparse in ("", "Sparse")
    for projective in ("", "Proj")
    for reference in ("", "Dref")
    for level in ("Implicit", "Explicit")
)
_GATHERING = "ImageGather ImageDrefGather ImageSparseGather ImageSparseDrefGather"
_AXES = {"1D": 1, "Buffer": 1, "3D": 3, "Cube": 3}  # all others have two
_MIPMAPPED = ("1D", "2D", "3D", "Cube")
# In the order in which their ids follow the mask.
_WITH_IDS: tuple[str, ...] = (
    "Bias",
    "Lod",
    "Grad",
    "Grad",
    "ConstOffset",
    "Offset",
    "ConstOffsets",
    "Sample",
    "MinLod",
)
_WITH_IDS += ("MakeTexelAvailable", "MakeTexelVisible", "Offsets")
_FOUR_OFFSETS = Shape(
    "an array of four vectors of two integers",
    lambda t, n: t.name == "OpTypeArray" and t.ids[1].value == 4 and (INTS & components(2)).fits(t.ids[0], n),
)


class _Image(NamedTuple):
    texel: Node
    dimension: str
    depth: int
    arrayed: int
    multisampled: int
    sampled: int
    format: str

    @property
    def axes(self) -> int:
        return _AXES.get(self.dimension, 2)


def _image(node: Node, operand: Node) -> _Image:
    expect(node, operand, declared_by("OpTypeImage", "an image"))
    return _Image(*operand.type.args[:7])


def _sampled_image(node: Node) -> _Image:
    expect(node, node.ids[0], declared_by("OpTypeSampledImage", "a sampled image"))
    return _Image(*node.ids[0].type.args[0].args[:7])


def _expect_coordinate(node: Node, shape: Shape, count: int) -> None:
    expect(node, node.ids[1], shape, "coordinate")
    node.require(node.ids[1].type.count >= count, f"the coordinate needs {count} components")


def _expect_texel(node: Node, texel: Node, image: _Image, count: int | None) -> None:
    if "Sparse" in node.name:
        is_pair = texel.name == "OpTypeStruct" and len(texel.ids) == 2 and texel.ids[0].name == "OpTypeInt"
        node.require(is_pair, "the result must be a structure of an integer and a texel")
        texel = texel.ids[1]
    node.require(texel.width and count in (None, texel.count), f"the texel must be {count or 'one or more'} numbers")
    node.require(
        image.texel.name == "OpTypeVoid" or texel.scalar is image.texel, "the texel must have the sampled type"
    )


def _check_operands(node: Node, image: _Image, program: Program) -> None:
    position = next((index for index, each in enumerate(node.args) if isinstance(each, frozenset)), len(node.args))
    flags = node.args[position] if position < len(node.args) else frozenset()
    is_implicit, is_explicit, is_gather = "Implicit" in node.name, "Explicit" in node.name, "Gather" in node.name
    is_sampling = is_implicit or is_explicit or is_gather
    node.require(("Sample" in flags) == bool(image.multisampled), "Sample goes with a multisampled image, and only so")
    node.require(not is_explicit or len(flags & {"Lod", "Grad"}) == 1, "it needs either Lod or Grad")
    node.require(len(flags & {"ConstOffset", "Offset", "ConstOffsets", "Offsets"}) <= 1, "it takes only one offset")
    gathers_levels = is_gather and "ImageGatherBiasLodAMD" in program.capabilities
    accesses_levels = not is_sampling and ("Fetch" in node.name or "ImageReadWriteLodAMD" in program.capabilities)
    has_levels, is_flat = image.dimension in _MIPMAPPED, image.dimension != "Cube"
    offset = INTS & components(image.axes)
    rules = {
        "Bias": ((is_implicit or gathers_levels) and has_levels, FLOAT),
        "Lod": ((is_explicit or gathers_levels or accesses_levels) and has_levels, FLOAT if is_sampling else INT),
        "Grad": (is_explicit, FLOATS & components(image.axes)),
        "ConstOffset": (is_flat, offset),
        "Offset": (is_flat and (is_gather or not program.vulkan), offset),
        "ConstOffsets": (is_flat and is_gather, _FOUR_OFFSETS),
        "Offsets": (is_flat and is_gather, _FOUR_OFFSETS),
        "MakeTexelAvailable": (node.name == "OpImageWrite" and "NonPrivateTexel" in flags, INT32),
        "MakeTexelVisible": (node.name.endswith("Read") and "NonPrivateTexel" in flags, INT32),
        "Sample": (not is_sampling, INT),
        "MinLod": ((is_implicit or "Grad" in flags) and has_levels, FLOAT),
    }
    for flag, operand in zip((each for each in _WITH_IDS if each in flags), node.args[position + 1 :], strict=False):
        is_allowed, shape = rules[flag]
        node.require(is_allowed, f"{flag} does not go with this instruction and image")
        expect(node, operand, shape, flag)
        node.require(operand.is_constant or not flag.startswith("Const"), f"{flag} must be a constant")


@RULES.on(f"{_SAMPLING} {_GATHERING}")
def _sample(node: Node, program: Program) -> None:
    image = _sampled_image(node)
    is_projective, compares, is_gather = "Proj" in node.name, "Dref" in node.name, "Gather" in node.name
    _expect_texel(node, node.type, image, 1 if compares and not is_gather else 4)
    node.require(not image.multisampled, "a multisampled image cannot be sampled")
    coordinate = NUMBERS if "Kernel" in program.capabilities else FLOATS
    _expect_coordinate(node, coordinate, image.axes + (1 if is_projective else image.arrayed))
    if is_projective:
        node.require(image.dimension != "Cube" and not image.arrayed, "a cube or an array cannot be projected")
    if compares:
        expect(node, node.ids[2], FLOAT32, "reference")
        node.require(not (program.vulkan and image.dimension == "3D"), "Vulkan has no depth comparison in 3D")
    if is_gather:
        node.require(image.dimension in ("2D", "Cube", "Rect"), "only a 2D, Cube or Rect image can be gathered")
        if not compares:
            expect(node, node.ids[2], INT32, "component")
            node.require(node.ids[2].is_constant or not program.vulkan, "in Vulkan the component must be a constant")
    _check_operands(node, image, program)


@RULES.on("ImageFetch ImageSparseFetch")
def _fetch(node: Node, program: Program) -> None:
    image = _image(node, node.ids[0])
    node.require(image.sampled == 1 and image.dimension != "Cube", "the image must have Sampled 1 and not be a cube")
    _expect_texel(node, node.type, image, 4)
    _expect_coordinate(node, INTS, image.axes + image.arrayed)
    _check_operands(node, image, program)


@RULES.on("ImageRead ImageSparseRead ImageWrite")
def _access(node: Node, program: Program) -> None:
    image = _image(node, node.ids[0])
    writes = node.name == "OpImageWrite"
    node.require(image.sampled != 1, "the image must have Sampled 0 or 2")
    _expect_texel(node, node.ids[2].type if writes else node.type, image, 4 if program.vulkan and not writes else None)
    _expect_coordinate(node, INTS, 3 if image.dimension == "Cube" else image.axes + image.arrayed)
    if image.dimension == "SubpassData":
        node.require(node.name == "OpImageRead", "subpass data can only be read")
    elif image.format == "Unknown" and program.vulkan and program.vulkan < (1, 3):
        capability = f"StorageImage{'Write' if writes else 'Read'}WithoutFormat"
        node.require(capability in program.capabilities, f"it needs the capability {capability}")
    _check_operands(node, image, program)


@RULES.on("SampledImage")
def _combine(node: Node, program: Program) -> None:
    expect(node, node, declared_by("OpTypeSampledImage", "a sampled image"))
    image, combined = _image(node, node.ids[0]), _Image(*node.type.args[0].args[:7])
    node.require(image._replace(depth=0) == combined._replace(depth=0), "the image must be of the result's image type")
    expect(node, node.ids[1], declared_by("OpTypeSampler", "a sampler"))


@RULES.on(f"{_SAMPLING} {_GATHERING} Image ImageQueryLod")
def _combined_nearby(node: Node, program: Program) -> None:
    combined = node.ids[0]
    node.require(
        combined.name != "OpSampledImage" or combined.block is node.block, "OpSampledImage must be in its block"
    )


@RULES.on("Image")
def _separate(node: Node, program: Program) -> None:
    _sampled_image(node)
    node.require(node.ids[0].type.args[0] is node.type, "the result must have the operand's image type")


@RULES.on("ImageQuerySize ImageQuerySizeLod")
def _size(node: Node, program: Program) -> None:
    image = _image(node, node.ids[0])
    expect(node, node, INTS & components((2 if image.dimension == "Cube" else image.axes) + image.arrayed))
    has_levels = image.dimension in _MIPMAPPED and not image.multisampled
    if node.name == "OpImageQuerySizeLod":
        node.require(has_levels and (image.sampled == 1 or not program.vulkan), "the image must have levels")
        expect(node, node.ids[1], INT, "level")
    else:
        node.require(not has_levels or image.sampled != 1, "an image with levels needs OpImageQuerySizeLod")


@RULES.on("ImageQueryLevels ImageQuerySamples")
def _count(node: Node, program: Program) -> None:
    image = _image(node, node.ids[0])
    expect(node, node, INT)
    if node.name == "OpImageQueryLevels":
        node.require(image.dimension in _MIPMAPPED, "the image must have levels")
    else:
        node.require(image.dimension == "2D" and image.multisampled, "the image must be 2D and multisampled")


@RULES.on("ImageQueryLod")
def _level(node: Node, program: Program) -> None:
    image = _sampled_image(node)
    expect(node, node, FLOATS & components(2))
    node.require(image.dimension in _MIPMAPPED, "the image must have levels")
    _expect_coordinate(node, NUMBERS if "Kernel" in program.capabilities else FLOATS, image.axes)


@RULES.on("ImageSparseTexelsResident")
def _resident(node: Node, program: Program) -> None:
    expect(node, node, declared_by("OpTypeBool", "a Boolean"))
    expect(node, node.ids[0], INT)


@RULES.on("ImageTexelPointer")
def _texel_pointer(node: Node, program: Program) -> None:
    expect(node, node, POINTER)
    node.require(node.type.storage == "Image", "the result must have the storage class Image")
    declared = node.ids[0].type.pointee
    node.require(declared.name == "OpTypeImage", "the first operand must point to an image")
    image = _Image(*declared.args[:7])
    pointee = node.type.pointee
    node.require(pointee in (NOTHING, image.texel) or pointee.count > 1, "it must point to the sampled type")
    node.require(image.dimension != "SubpassData", "subpass data can only be read")
    count = 3 if image.dimension == "Cube" else image.axes + image.arrayed
    expect(node, node.ids[1], INTS & components(count), "coordinate")
    expect(node, node.ids[2], INT, "sample")
    node.require(image.multisampled or node.ids[2].value == 0, "the sample must be 0 unless the image is multisampled")
    if program.vulkan and pointee.count == 1:
        node.require(image.format in ("R32i", "R32ui", "R32f", "R64i", "R64ui"), "Vulkan has no atomics on this format")
