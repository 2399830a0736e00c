"""CUDA's and HIP's texture and surface objects, whose format and sampler are known only when the kernel runs.

The first operand is the object, as `abi/textures.h` defines it. A texel has four channels, all `f32` or all `i32`. As
floats, integers of 8 and 16 bits are normalised and those of 32 keep their bits; integers are never filtered.
"""

from __future__ import annotations

from crosslane.core.ir import Attribute, Operation
from crosslane.core.types import F32, I32, PTR

SHAPES = ("1D", "2D", "3D", "Cubemap")


class ObjectUse(Operation):
    reads = top_only = True

    def problem(self) -> str | None:
        fits = all(value.type in (F32, I32, PTR) for value in (*self.operands[1:], *self.results))
        return None if fits else "needs numbers that are f32 or i32"


class TexelRead(ObjectUse):
    """Its results are four channels."""


class Fetch(TexelRead, name="texture.fetch", typing="i64, i32 -> number:T, T, T, T"):
    """The texel at an index of the first row, or zeros if there is none."""


class Sample(TexelRead, name="texture.sample", typing="i64, i32, float:F, F, F, F... -> number:T, T, T, T"):
    """The filtered texel in a layer, at x, y and z. A further operand is the level of detail; else level 0 is read."""

    shape = Attribute(str, choices=SHAPES)

    def problem(self) -> str | None:
        return super().problem() if len(self.operands) <= 6 else "takes at most one level of detail"


class Gather(TexelRead, name="texture.gather", typing="i64, i32, float:F, F -> number:T, T, T, T"):
    """One channel of the four texels that a linear filter would blend at x and y."""


class LevelOfDetail(ObjectUse, name="texture.level_of_detail", typing="i64, float:F, F, F, F, F, F, F, F, F -> F"):
    """For a sample at x, y and z, which change by the next three along one axis and by the last three along another."""

    shape = Attribute(str, choices=SHAPES)


class Extent(ObjectUse, name="texture.extent", typing="i64 -> i32"):
    """How many bytes a row has, or how many rows or slices there are."""

    axis = Attribute(int, choices=(0, 1, 2))


class Address(ObjectUse, name="texture.address", typing="i64, i32, i32, i32 -> scalar ptr"):
    """Of a byte in a row of a slice, each within its `extent`."""
