"""What a shader's functions ask of the entry points that reach them, since they are checked before any is chosen."""

from __future__ import annotations

from crosslane.frontends.shading import tree
from crosslane.frontends.shading.tokens import Token
from crosslane.frontends.shading.tree import Expression, Function, Variable
from crosslane.frontends.shading.types import VOID, Handle, Type

WITH_DERIVATIVES = "FKTM"  # the stages' letters; where the last three use them, their threads must form quads
WITH_QUADS = "KTMF"  # likewise, but any workgroup will do: where it has no squares, a quad is four threads in a row
TASK_PAYLOAD, HIT_ATTRIBUTE = "TaskPayloadWorkgroupEXT", "HitAttributeKHR"


class RayQuery(Handle):
    flags: int = 0  # they are added to those of each ray


class Evaluation(Expression):
    """Of a pixel's input somewhere else. The entry point finds which input the operand is, and replaces the node."""

    operand: Expression
    where: str  # "Centroid", "Sample", "Offset" or "Vertex"
    arguments: list[Expression]


class Pipeline:
    def __init__(self) -> None:
        self.emitters: dict[Type, Function] = {}  # by the type of a stream's vertices
        self.evaluating: set[Function | None] = set()  # those with an `Evaluation`
        self.ending_hits: set[Function | None] = set()  # those that end an any-hit shader
        self.ordered: set[Function | None] = set()  # those that use a rasterizer-ordered view
        self.mesh_counts: list[tuple[Function | None, list[Expression]]] = []  # of each `SetMeshOutputCounts`
        # By entry point, what its stage lacks and so must prove to be dead code, with the message for each.
        self.must_be_dead: dict[str, list[tuple[Token, str]]] = {}
        self.has_ray_queries = False
        self.capabilities: dict[str, None] = {}  # those that attributes ask for, in order
        self.extensions: dict[str, None] = {}
        self._hand_overs: dict[tuple[str, Type], Variable] = {}

    def emitter(self, at: Token, vertex: Type) -> Function:
        """What a stream's `Append` calls. A geometry shader gives it its statements."""
        made = Function(at, "Append", VOID, [Variable(at, "vertex", vertex)], tree.Block(at, []))
        return self.emitters.setdefault(vertex, made)

    def hand_over(self, at: Token, storage: str, type: Type) -> tree.Name:
        """The variable through which such a value goes to another shader."""
        if (storage, type) not in self._hand_overs:
            location = ("Location", sum(other == storage for other, _ in self._hand_overs))
            decorations = () if storage in (TASK_PAYLOAD, HIT_ATTRIBUTE) else (location,)
            self._hand_overs[storage, type] = Variable(at, "payload", type, storage, decorations=decorations)
        return tree.Name(at, type, self._hand_overs[storage, type])
