"""The vocabulary in which tables say what type a result or an operand must have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .program import Node


@dataclass(frozen=True)
class Shape:
    """`fits` gets the type in question and the instruction."""

    description: str
    fits: Callable[[Node, Node], bool]

    def __and__(self, other: "Shape") -> "Shape":
        return Shape(f"{self.description} {other.description}", lambda t, n: self.fits(t, n) and other.fits(t, n))

    def __or__(self, other: "Shape") -> "Shape":
        return Shape(f"{self.description} or {other.description}", lambda t, n: self.fits(t, n) or other.fits(t, n))


def expect(node: Node, operand: Node, shape: Shape, role: str = "operand") -> None:
    if not shape.fits(operand.type, node):
        subject = "the result" if operand is node else f"the {role} {operand}"
        raise node.fault(f"{subject} must be {shape.description}")


def expect_signature(node: Node, operands: Sequence[Node], signature: Sequence[Shape]) -> None:
    for operand, shape in zip((node, *operands), signature, strict=False):
        expect(node, operand, shape)


def is_cooperative(node: Node) -> bool:
    """Whether it works on cooperative matrices or on vectors sized by an id, which no shape describes."""
    return any(each.type.name.startswith(("OpTypeCooperative", "OpTypeVectorId")) for each in (node, *node.ids))


def declared_by(name: str, description: str) -> Shape:
    return Shape(description, lambda t, _: t.name == name)


def bits(*widths: int) -> Shape:
    return Shape(f"of {' or '.join(map(str, widths))} bits", lambda t, _: t.width in widths)


def components(count: int) -> Shape:
    return Shape(f"with {count} components", lambda t, _: t.count == count)


def like(index: int) -> Shape:
    return Shape(f"of the type of operand {index + 1}", lambda t, n: t is n.operands[index].type)


def sized_like(index: int) -> Shape:
    return Shape(
        f"with the width and components of operand {index + 1}",
        lambda t, n: (t.width, t.count) == (n.operands[index].type.width, n.operands[index].type.count),
    )


ANY = Shape("anything", lambda t, _: True)
BOOL = declared_by("OpTypeBool", "a Boolean")
INT = declared_by("OpTypeInt", "an integer")
FLOAT = declared_by("OpTypeFloat", "a float")
MATRIX = declared_by("OpTypeMatrix", "a matrix")
POINTER = Shape("a pointer", lambda t, _: t.is_pointer)
BOOLS = Shape("a Boolean scalar or vector", lambda t, _: t.scalar.name == "OpTypeBool")
INTS = Shape("an integer scalar or vector", lambda t, _: t.scalar.name == "OpTypeInt")
FLOATS = Shape("a float scalar or vector", lambda t, _: t.scalar.name == "OpTypeFloat")
UNSIGNED = Shape("an unsigned scalar or vector", lambda t, _: t.scalar.name == "OpTypeInt" and not t.scalar.args[1])
INDEX = Shape("an unsigned integer", lambda t, _: t.name == "OpTypeInt" and not t.args[1])
NUMBERS = Shape("a numerical scalar or vector", lambda t, _: t.width > 0)
PLAIN = Shape("a scalar or vector", lambda t, _: t.count > 0)
VECTOR = declared_by("OpTypeVector", "a vector")
FLOAT_VECTOR = Shape("a float vector", lambda t, _: t.count > 1 and t.scalar.name == "OpTypeFloat")
INT32 = INT & bits(32)
FLOAT32 = FLOAT & bits(32)
SAME = Shape("of the result type", lambda t, n: t is n.type)
COMPONENT = Shape("of the result's component type", lambda t, n: t is n.type.scalar)
AS_MANY = Shape("with as many components as the result", lambda t, n: t.count == n.type.count)
AS_WIDE = Shape("and as wide", lambda t, n: t.width == n.type.width)
OTHER_WIDTH = Shape("and another width", lambda t, n: t.width != n.type.width)
OF_RESULT = Shape("whose components have the result type", lambda t, n: t.scalar is n.type)
