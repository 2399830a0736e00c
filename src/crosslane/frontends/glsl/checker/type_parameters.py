"""The types that take parameters in angle brackets, from parameters that have been checked and are not `INVALID`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from crosslane.frontends.glsl.checker.context import Context
from crosslane.frontends.glsl.type_names import spelt
from crosslane.frontends.shading.tokens import Token
from crosslane.frontends.shading.tree import Variable
from crosslane.frontends.shading.types import (
    BOOL,
    SMALL_FLOATS,
    CooperativeMatrix,
    ForeignVector,
    Numeric,
    Scalar,
    Tensor,
    Type,
    Vector,
    leaves_of,
)

Given = Sequence[Type | int | Variable]  # a `Variable` is a specialization constant

MAX_COMPONENTS = 4096  # of a vector. Devices allow about a thousand


def _matrix(context: Context, given: Given) -> Type | None:
    match given:
        case [Scalar() as element, *rest] if element is not BOOL and len(numbers := _numbers(rest)) == len(rest) == 4:
            return CooperativeMatrix(element, *numbers)
    return None


def _older_matrix(kind: str, context: Context, given: Given) -> Type | None:
    widths = (16, 32, 64) if kind == "float" else (8, 16, 32)
    if len(numbers := _numbers(given)) == len(given) == 4 and isinstance(width := given[0], int) and width in widths:
        return CooperativeMatrix(Scalar(kind, width), numbers[1], numbers[2], numbers[3], None)
    return None


def _vector(is_cooperative: bool, context: Context, given: Given) -> Type | None:
    match given:
        case [Scalar() as element, int() | Variable() as size] if not (is_cooperative and element is BOOL):
            if isinstance(size, int) and not 1 <= size <= MAX_COMPONENTS:
                return None
            if is_cooperative or size not in (2, 3, 4):
                context.interface.capabilities.add("CooperativeVectorNV" if is_cooperative else "LongVectorEXT")
            context.language.has_vulkan_model |= is_cooperative
            if isinstance(size, int) and size > 1 and not is_cooperative:
                return Vector(element, size)
            return ForeignVector(element, size, is_cooperative)
    return None


def _tensor(context: Context, given: Given) -> Type | None:
    match given:
        case [Scalar() as element, int() as rank] if rank:
            return Tensor(element, rank)
    return None


def _numbers(given: Given) -> list[int | Variable]:
    return [each for each in given if not isinstance(each, Type)]


_OLDER = "a width in bits, a scope, rows and columns"
_SIZE = f"a size from 1 to {MAX_COMPONENTS:,}"
_MAKERS: dict[str, tuple[Callable[[Context, Given], Type | None], str]] = {
    "coopmat": (_matrix, "a type of number, a scope, rows, columns and a use"),
    **{f"{kind[0]}coopmatNV": (partial(_older_matrix, kind), _OLDER) for kind in ("float", "int", "uint")},
    "coopvecNV": (partial(_vector, True), f"a type of number, and {_SIZE}"),
    "vector": (partial(_vector, False), f"a scalar type, and {_SIZE}"),
    "tensorARM": (_tensor, "a scalar type, and a rank that is not specialized"),
}


def with_parameters(context: Context, at: Token, given: Given) -> Type:
    make, wanted = _MAKERS[at.text]
    type = make(context, given) or context.error(at, f"'{at.text}' needs {wanted}").type
    if isinstance(type, CooperativeMatrix):
        context.language.has_vulkan_model = True
    return type


def can_be_in(context: Context, at: Token, type: Type, storage: str) -> bool:
    """`storage` is the word of a variable or a block that is not a thread's own."""
    for leaf in leaves_of(type):
        is_vector = isinstance(leaf, ForeignVector) or (isinstance(leaf, Vector) and leaf.size > 4)
        is_private = isinstance(leaf, CooperativeMatrix) or (
            isinstance(leaf, ForeignVector) and (leaf.is_cooperative or (leaf.scalar is BOOL and storage != "shared"))
        )
        is_small = isinstance(leaf, Numeric) and leaf.scalar in SMALL_FLOATS
        is_in_memory = storage in ("uniform", "buffer", "shared")
        has_open_size = isinstance(leaf, ForeignVector) and not isinstance(leaf.size, int) and storage != "shared"
        if is_private or has_open_size or (is_vector and not is_in_memory) or (is_small and storage in ("in", "out")):
            context.error(at, f"{spelt(leaf)} cannot be in '{storage}' storage")
            return False
    return True
