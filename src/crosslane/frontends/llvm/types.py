"""LLVM's types, laid out as NVPTX lays them out."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache

from crosslane.core.types import BF16, F16, F32, F64, PTR, Type, integer
from crosslane.frontends.llvm.refusals import Unsupported

_MAX_LEAVES = 1 << 16


def aligned(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def _power_of_two_above(size: int) -> int:
    return 1 << max(size - 1, 0).bit_length()


class LlvmType:
    """A value of it is a tuple of IR values, one for each of its leaves. This base is `void`."""

    size = 0  # with padding: the stride in an array
    alignment = 1
    leaf_count = 0

    def member(self, index: int) -> tuple[int, LlvmType]:
        """The offset and the type of a field or an element."""
        raise ValueError("only aggregates have members")

    def first_leaf(self, index: int) -> int:
        return index * self.member(index)[1].leaf_count

    def find_leaves(self) -> list[tuple[int, Type]]:
        return []

    @cached_property
    def leaves(self) -> list[tuple[int, Type]]:
        """The offset and the type of each scalar."""
        if self.leaf_count > _MAX_LEAVES:
            raise Unsupported(f"a value of more than {_MAX_LEAVES} scalars")
        return self.find_leaves()

    @cached_property
    def scalars(self) -> tuple[Type, ...]:
        return tuple(type for _, type in self.leaves)


class ScalarType(LlvmType):
    leaf_count = 1

    def __init__(self, type: Type) -> None:
        self.type = type
        self.alignment = min(_power_of_two_above(type.size), 16)
        self.size = aligned(type.size, self.alignment)

    def find_leaves(self) -> list[tuple[int, Type]]:
        return [(0, self.type)]


class ArrayType(LlvmType):
    """An array or a vector."""

    def __init__(self, element: LlvmType, count: int, is_vector: bool = False) -> None:
        if count < 0:
            raise ValueError("a negative number of elements")
        _check_member(element)
        self.element = element
        self.count = count
        self.is_vector = is_vector
        self.alignment = _power_of_two_above(element.size * count) if is_vector else element.alignment
        self.size = aligned(element.size * count, self.alignment)
        self.leaf_count = element.leaf_count * count

    def member(self, index: int) -> tuple[int, LlvmType]:
        return index * self.element.size, self.element

    def find_leaves(self) -> list[tuple[int, Type]]:
        starts = (index * self.element.size for index in range(self.count if self.leaf_count else 0))
        return [(start + offset, type) for start in starts for offset, type in self.element.leaves]


class StructType(LlvmType):
    def __init__(self, fields: Sequence[LlvmType], packed: bool = False) -> None:
        self.members: list[tuple[int, LlvmType]] = []
        end = 0
        for field in fields:
            _check_member(field)
            alignment = 1 if packed else field.alignment
            self.members.append((aligned(end, alignment), field))
            end = self.members[-1][0] + field.size
            self.alignment = max(self.alignment, alignment)
            self.leaf_count += field.leaf_count
        self.size = aligned(end, self.alignment)

    def member(self, index: int) -> tuple[int, LlvmType]:
        return self.members[index]

    def first_leaf(self, index: int) -> int:
        return sum(field.leaf_count for _, field in self.members[:index])

    def find_leaves(self) -> list[tuple[int, Type]]:
        return [(start + offset, type) for start, field in self.members for offset, type in field.leaves]


def _check_member(type: LlvmType) -> None:
    if type is SHORT_POINTER:
        raise Unsupported("a 32-bit pointer within a struct or an array")


@lru_cache(maxsize=256)
def integer_type(width: int) -> ScalarType:
    if not 0 < width <= 1 << 16:
        raise ValueError(f"no integer has {width} bits")
    return ScalarType(integer(width))


VOID = LlvmType()
POINTER = ScalarType(PTR)
# Into shared or private memory, where the target gives it 32 bits. It has 64 here, so nothing may depend on its size.
SHORT_POINTER = ScalarType(PTR)
PRIMITIVES: dict[str, LlvmType] = {
    "void": VOID,
    "ptr": POINTER,
    "half": ScalarType(F16),
    "bfloat": ScalarType(BF16),
    "float": ScalarType(F32),
    "double": ScalarType(F64),
} | {f"i{width}": integer_type(width) for width in (1, 8, 16, 32, 64)}
