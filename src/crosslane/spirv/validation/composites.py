"""Building composites and taking them apart."""

from collections.abc import Sequence

from .program import Node, Program
from .rules import Rules
from .shapes import SAME, VECTOR, expect
from .types import is_composite, part, parts

RULES = Rules()

_UNDEFINED_COMPONENT = 0xFFFFFFFF


def expect_constituents(node: Node) -> None:
    """One for each part of the result, of that part's type."""
    node.require(is_composite(node.type) and node.type.name != "OpTypeRuntimeArray", "the result must be a composite")
    count = parts(node.type)
    if count not in (None, len(node.ids)):
        raise node.fault(f"the result type has {count} parts, not {len(node.ids)}")
    for index, constituent in enumerate(node.ids):
        if constituent.type is not part(node.type, index):
            raise node.fault(f"the constituent {constituent} must have the type {part(node.type, index)}")


@RULES.on("CompositeConstruct")
def _construct(node: Node, program: Program) -> None:
    if node.type.name == "OpTypeVector":
        node.require(len(node.ids) >= 2 or node.type.count == 1, "a vector needs at least two constituents")
        node.require(
            all(each.type.scalar is node.type.scalar for each in node.ids),
            "the constituents must have the result's component type",
        )
        node.require(
            sum(each.type.count for each in node.ids) == node.type.count,
            "the constituents must add up to the result's components",
        )
    elif node.type.name != "OpTypeVectorIdEXT":
        expect_constituents(node)


def _select(node: Node, composite: Node, indices: Sequence[int]) -> Node:
    node.require(indices, "it needs an index")
    for index in indices:
        node.require(is_composite(composite), "there are more indices than levels of composites")
        count = parts(composite)
        if count is not None and index >= count:
            raise node.fault(f"the index {index} is out of bounds: {composite} has {count} parts")
        composite = part(composite, index)
    return composite


@RULES.on("CompositeExtract")
def _extract(node: Node, program: Program) -> None:
    node.require(_select(node, node.args[0].type, node.args[1:]) is node.type, "the result must have the part's type")


@RULES.on("CompositeInsert")
def _insert(node: Node, program: Program) -> None:
    expect(node, node.args[1], SAME, "composite")
    node.require(_select(node, node.type, node.args[2:]) is node.args[0].type, "the object must have the part's type")


@RULES.on("VectorShuffle")
def _shuffle(node: Node, program: Program) -> None:
    first, second, *chosen = node.args
    for vector in (node, first, second):
        expect(node, vector, VECTOR)
        node.require(vector.type.scalar is node.type.scalar, "the vectors must have the same component type")
    node.require(len(chosen) == node.type.count, "it must choose as many components as the result has")
    available = first.type.count + second.type.count
    node.require(all(c < available or c == _UNDEFINED_COMPONENT for c in chosen), "a component is out of bounds")


@RULES.on("CopyLogical")
def _copy_logical(node: Node, program: Program) -> None:
    node.require(node.type is not node.args[0].type, "the result type must differ from the operand's")
    pending, seen = [(node.type, node.args[0].type)], set()
    while pending:
        pair = left, right = pending.pop()
        if left is not right and pair not in seen:
            seen.add(pair)
            node.require(
                left.name == right.name
                and left.name in ("OpTypeArray", "OpTypeStruct")
                and parts(left) == parts(right),
                "the two types must match logically",
            )
            pending += (
                zip(left.ids, right.ids, strict=True) if left.name == "OpTypeStruct" else [(left.ids[0], right.ids[0])]
            )
