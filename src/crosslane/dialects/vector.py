"""What works across the lanes of a vector. Lane-by-lane arithmetic is in `arith`."""

from __future__ import annotations

from crosslane.core.constraints import ALIGNMENT, NUMBER, each
from crosslane.core.ir import Attribute, Operation
from crosslane.core.types import FloatType


class Splat(Operation, name="vector.splat", typing="element:T -> vector any:T"):
    """The operand in every lane."""


class Literal(Operation, name="vector.literal", typing="-> vector int"):
    """A constant with the given bits in each of its `lanes`."""

    lanes = Attribute[tuple[int, ...]](tuple, must_be=each(NUMBER))

    def problem(self) -> str | None:
        type = self.result.type
        fits = len(self.lanes) == type.lanes and all(0 <= bits <= type.mask for bits in self.lanes)
        return None if fits else "needs a number for each lane that fits its type"


class Concatenate(Operation, name="vector.concatenate", typing="any:T, T... -> vector any"):
    """The lanes of all the operands, which may be scalars, one after another."""

    def problem(self) -> str | None:
        part, whole = self.operands[0].type, self.result.type
        fits = part.element is whole.element and part.lanes * len(self.operands) == whole.lanes
        return None if fits else "must give exactly the lanes of its operands"


class Extract(Operation, name="vector.extract", typing="vector any:T, i32 -> element:T"):
    """One lane, which must exist."""


class Swizzle(Operation, name="vector.swizzle", typing="vector any:T, T -> any"):
    """The given `lanes` of the two operands laid end to end; -1 is any value."""

    lanes = Attribute[tuple[int, ...]](tuple, must_be=each(NUMBER))

    def problem(self) -> str | None:
        source, result = self.operands[0].type, self.result.type
        fits = all(lane in range(-1, 2 * source.lanes) for lane in self.lanes) and source.element is result.element
        return (
            None if fits and len(self.lanes) == result.lanes > 1 else "must name an operand's lane for each result lane"
        )


class Permute(Operation, name="vector.permute", typing="vector any, vector int -> any"):
    """In each lane, the lane of the first operand that the second names, which must exist."""

    def problem(self) -> str | None:
        table, indices = (operand.type for operand in self.operands)
        return (
            None if self.result.type is indices.with_element(table.element) else "must give an element for each index"
        )


class Reinterpret(Operation, name="vector.reinterpret", typing="number -> number"):
    """The same bits cut into other lanes, lane 0 lowest. This turns a mask into an integer and back."""

    def problem(self) -> str | None:
        source, result = self.operands[0].type, self.result.type
        return None if source.width * source.lanes == result.width * result.lanes else "must keep the number of bits"


class Reduce(Operation, name="vector.reduce", typing="vector number:T -> element:T"):
    """All lanes, combined in any order by the `arith` operation that `kind` names."""

    kind = Attribute(str, choices=("add", "and", "or", "xor", "smin", "smax", "umin", "umax", "fadd", "fmin", "fmax"))

    def problem(self) -> str | None:
        suits = isinstance(self.result.type, FloatType) == self.kind.startswith("f")
        return None if suits else f"has the kind '{self.kind}', which does not suit {self.result.type}"


class MaskedAccess(Operation):
    """Touches memory only for the lanes that its last operand has on. Loads give zero in the others."""

    alignment = Attribute(int, 1, must_be=ALIGNMENT)

    def problem(self) -> str | None:
        accessed = (self.results[0] if self.results else self.operands[1]).type
        if self.operands[0].type.lanes not in (1, accessed.lanes):
            return "needs an address for each lane"
        return "needs elements of whole bytes" if accessed.width % 8 else None


class MaskedLoad(MaskedAccess, name="vector.masked_load", typing="scalar ptr, bool:T -> vector any:T"):
    """Consecutive elements from one address."""

    reads = True


class MaskedStore(MaskedAccess, name="vector.masked_store", typing="scalar ptr, vector any:T, bool:T ->"):
    """Consecutive elements to one address."""

    writes = True


class Gather(MaskedAccess, name="vector.gather", typing="vector ptr, bool:T -> vector any:T"):
    """An element from each address of a vector."""

    reads = True


class Scatter(MaskedAccess, name="vector.scatter", typing="vector ptr, vector any:T, bool:T ->"):
    """An element to each address of a vector, in the order of the lanes."""

    writes = True
