"""The operands and results of SPIR-V's image instructions."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any

from crosslane.abi.formats import FORMATS
from crosslane.abi.shaders import without_blending
from crosslane.core.ir import Value
from crosslane.core.types import BOOL, F32, I32, FloatType, Type
from crosslane.dialects import arith
from crosslane.dialects.shader_types import Struct, part_of, value_type
from crosslane.errors import CompileError
from crosslane.transforms.expand_math.terms import Float, Int
from crosslane.transforms.shaders.formulas import loosened, parts_of, terms_of
from crosslane.transforms.shaders.images import texels
from crosslane.transforms.shaders.images.image import Image
from crosslane.transforms.shaders.images.levels import Levels, level_of_detail
from crosslane.transforms.shaders.images.sampling import Lookup
from crosslane.transforms.shaders.images.texels import Channel
from crosslane.transforms.shaders.sites import BoundImage, BoundSampledImage, Lowerings, Parts, Site, Texel
from crosslane.transforms.shaders.subgroups import slopes

LOWERINGS = Lowerings()

_AXES = {"Buffer": 1, "1D": 1, "2D": 2, "3D": 3, "Cube": 2}
_OPERAND_COUNTS = {  # of the optional operands that have any, in the order in which they follow their mask
    "Bias": 1,
    "Lod": 1,
    "Grad": 2,
    "ConstOffset": 1,
    "Offset": 1,
    "ConstOffsets": 1,
    "Sample": 1,
    "MinLod": 1,
    "MakeTexelAvailable": 1,
    "MakeTexelVisible": 1,
    "Offsets": 1,
}
_SEEN_BY_OTHERS = {"VolatileTexel", "MakeTexelAvailable", "MakeTexelVisible"}


class _Use:
    """An instruction whose first operand is an image."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.emit = loosened(site.emit)
        first = site.arguments[0]
        self.bound: BoundImage = first.image if isinstance(first, BoundSampledImage) else first
        self.type = self.bound.type
        if self.type.multisampled:
            raise site.refusal("a multisampled image")
        if self.type.dimension not in _AXES:
            raise site.refusal(f"an image of dimension {self.type.dimension}")
        self.axes, self.is_cube = _AXES[self.type.dimension], self.type.dimension == "Cube"
        self.format = FORMATS[self.bound.format]

    @cached_property
    def options(self) -> dict[str, Any]:
        """The optional operands that are present, each with its value if it has one, or for "Grad" both."""
        arguments = self.site.arguments
        start = next((at for at, argument in enumerate(arguments) if isinstance(argument, str)), None)
        if start is None:
            return {}
        found = dict.fromkeys(name.removesuffix("KHR") for name in arguments[start].split("|"))
        for name in [name for name in _OPERAND_COUNTS if name in found]:
            found[name] = arguments[start + 1 : start + 3] if name == "Grad" else arguments[start + 1]
            start += _OPERAND_COUNTS[name]
        return found

    @cached_property
    def image(self) -> Image:
        extent = self.bound.extent
        sizes = [*extent[: self.axes], *(extent[2:] if self.type.arrayed or self.is_cube else ())]
        access: dict[str, Any] = {"hint": "read_only"} if self.type.sampled == 1 else {}
        if self.bound.is_volatile or not _SEEN_BY_OTHERS.isdisjoint(self.options):
            access = {"volatile": True}
        return Image(self.format, self.bound.data, [Int(self.emit, size) for size in sizes], access)

    @cached_property
    def levels(self) -> Levels:
        return Levels(self.image, self.bound.levels, self.axes)

    def detail(self, lookup: Lookup) -> Float:
        """The level of detail, before it is clamped to those that there are."""
        options, b = self.options, self.site.b
        if "Lod" in options:
            return self.floats(options["Lod"])[0]
        given = options.get("Grad") or [slopes(b, [x.value for x in lookup.position], axis, True) for axis in (0, 1)]
        direction = lookup.position if self.is_cube else None
        detail = level_of_detail(self.image.extent[: self.axes], [*map(self.floats, given)], direction)
        detail = detail + self.floats(options["Bias"])[0] if "Bias" in options else detail
        return detail.at_least(self.floats(options["MinLod"])[0]) if "MinLod" in options else detail

    def floats(self, parts: Parts) -> list[Float]:
        return [x.to(F32) for x in terms_of(self.emit, parts)]

    def integers(self, parts: Parts) -> list[Int]:
        given = terms_of(self.emit, parts)
        return [(x.clamp(*I32.signed_range) if x.value.type.width > 32 else x).resize(32) for x in given]

    @property
    def offset(self) -> list[Int] | None:
        given = self.options.get("ConstOffset") or self.options.get("Offset")
        return self.integers(given) if given else None

    @cached_property
    def place(self) -> list[Int]:
        place = self.integers(self.site.arguments[1])[: len(self.image.extent)]
        for at, step in enumerate(self.offset or ()):
            place[at] += step
        return place

    def lookup(self) -> Lookup:
        site, sampler = self.site, self.site.arguments[0].sampler
        if "INT" in self.format.numbers:
            sampler = without_blending(sampler)
        coordinates, count = self.floats(site.arguments[1]), self.axes + self.is_cube
        position, reference = coordinates[:count], None
        if "Dref" in site.op.opcode:
            if "INT" in self.format.numbers:
                raise CompileError.at(site.op.location, "this compares depths, so it cannot be run on integer texels")
            if not sampler.compare:
                raise CompileError.at(site.op.location, "this compares depths, so its sampler needs a `compare`")
            (reference,) = self.floats(site.arguments[2])
        if "Proj" in site.op.opcode:
            position = [x / coordinates[count] for x in position]
            reference = None if reference is None else reference / coordinates[count]
        layer = coordinates[count] if self.type.arrayed and coordinates[count:] else None
        return Lookup(self.image, sampler, position, layer, self.offset, reference, self.is_cube)

    def converted(self, x: Channel, type: Type) -> Channel:
        return x.to(type) if isinstance(type, FloatType) else x.resize(type.width, self.format.numbers == "SINT")

    def result(self, found: list[Channel]) -> Parts:
        """A sparse instruction also says that the texels are resident, as all are."""
        type = self.site.type
        wanted = value_type(part_of(type, 1)) if isinstance(type, Struct) else type
        parts = parts_of([self.converted(x, wanted.element) for x in found[: wanted.lanes]])
        return [self.site.b.constant(value_type(part_of(type, 0)), 0), parts] if isinstance(type, Struct) else parts


def _and_sparse(*names: str) -> list[str]:
    return [f"OpImage{sparse}{name}" for name in names for sparse in ("", "Sparse")]


@LOWERINGS.of(*_and_sparse("Read", "Fetch"))
def _read(site: Site) -> Parts:
    use = _Use(site)
    if "Lod" not in use.options:
        return use.result(use.image.read(use.place, use.image.holds(use.place)))
    (level,) = use.integers(use.options["Lod"])
    image = use.levels[level]
    return use.result(image.read(use.place, image.holds(use.place) & level.compare("ult", use.levels.count)))


@LOWERINGS.of("OpImageWrite")
def _write(site: Site) -> None:
    use = _Use(site)
    if (level := use.options.get("Lod")) and level.constant != 0:
        raise site.refusal("writing to another level of an image")
    colour = [use.converted(x, texels.channel_type(use.format)) for x in terms_of(use.emit, site.arguments[2])]
    use.image.write(use.place, colour + [colour[0].like(0)] * (4 - len(colour)))


@LOWERINGS.of("OpImageTexelPointer")
def _texel_pointer(site: Site) -> Texel:
    use = _Use(site)
    return Texel(use.image.address(use.place), use.image.holds(use.place).value)


@LOWERINGS.of(
    *_and_sparse(*map("".join, product(["Sample"], ("", "Proj"), ("", "Dref"), ("ImplicitLod", "ExplicitLod"))))
)
def _sample(site: Site) -> Parts:
    use = _Use(site)
    sampler = (lookup := use.lookup()).sampler
    if not sampler.normalized or (use.levels.count == 1 and sampler.min_filter == sampler.filter):
        return use.result(lookup.sample())
    return use.result(use.levels.sample(lookup, use.detail(lookup)))


@LOWERINGS.of("OpImageQueryLod")
def _level_of_detail(site: Site) -> Parts:
    use = _Use(site)
    detail = use.detail(lookup := use.lookup())
    return use.result([use.levels.accessed(detail, lookup.sampler.mip_filter == "linear"), detail])


@LOWERINGS.of(*_and_sparse("Gather", "DrefGather"))
def _gather(site: Site) -> Parts:
    use = _Use(site)
    channel = 0 if "Dref" in site.op.opcode else site.arguments[2].constant
    if channel not in range(4):
        raise CompileError.at(site.op.location, "the channel of a gather must be a constant from 0 to 3")
    lookup = use.lookup()
    if offsets := use.options.get("ConstOffsets") or use.options.get("Offsets"):
        return use.result([replace(lookup, offset=use.integers(offset)).gather(channel)[3] for offset in offsets])
    return use.result(lookup.gather(channel))


@LOWERINGS.of("OpImageQuerySize", "OpImageQuerySizeLod")
def _size(site: Site) -> Parts:
    use = _Use(site)
    sizes = list((use.levels[use.integers(site.arguments[1])[0]] if site.arguments[1:] else use.image).extent)
    if use.is_cube:
        sizes[2] = sizes[2].apply(arith.UDiv, 6)
    return use.result(sizes)


@LOWERINGS.of("OpImageQueryLevels")
def _levels(site: Site) -> Value:
    return site.b.constant(site.type, _Use(site).levels.count)


@LOWERINGS.of("OpImageSparseTexelsResident")
def _are_resident(site: Site) -> Value:
    return site.b.constant(BOOL, 1)
