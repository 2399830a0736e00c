"""Values with parts, as shaders have them: vectors, matrices, arrays and structs."""

from __future__ import annotations

from crosslane.core.constraints import NUMBER, at_least, each
from crosslane.core.ir import Attribute, Operation
from crosslane.core.types import Type
from crosslane.dialects.shader_types import Ref, count_parts, part_of, value_type


class Construct(Operation, name="composite.construct", typing="any... -> any"):
    """From an operand for each part. A vector may also take shorter vectors."""

    def problem(self) -> str | None:
        whole, parts = self.result.type, [operand.type for operand in self.operands]
        if whole.lanes > 1:
            fits = sum(part.lanes for part in parts) == whole.lanes and all(p.element is whole.element for p in parts)
        else:
            fits = len(parts) == count_parts(whole)
            fits = fits and all(part is value_type(part_of(whole, index)) for index, part in enumerate(parts))
        return None if fits else "needs an operand for each part"


class Zero(Operation, name="composite.zero", typing="-> any"):
    """All bits are zero."""

    def problem(self) -> str | None:
        return "must give a value" if isinstance(self.result.type, Ref) else None


class Undefined(Operation, name="composite.undefined", typing="-> any"):
    """Some value of its type."""


class PathOperation(Operation):
    path = Attribute[tuple[int, ...]](tuple, must_be=each(at_least(0)))  # a part, a part of that, and so on

    def path_problem(self, part: Type) -> str | None:
        found = self.operands[0].type
        if not self.path:
            return "needs a path of numbers"
        try:
            for index in self.path:
                if (count := count_parts(found)) is not None and index >= count:
                    raise IndexError
                found = part_of(found, index)
        except LookupError:
            return "has a path that leads to no part"
        return None if value_type(found) is part else f"has a path that leads to {found}, not to {part}"


class Extract(PathOperation, name="composite.extract", typing="any -> any"):
    """The part at the end of the path."""

    def problem(self) -> str | None:
        return self.path_problem(self.result.type)


class Insert(PathOperation, name="composite.insert", typing="any:T, any -> T"):
    """The first operand, with the second in place of the part at the end of the path."""

    def problem(self) -> str | None:
        return self.path_problem(self.operands[1].type)


class Shuffle(Operation, name="composite.shuffle", typing="any, any -> any"):
    """The given `lanes` of two vectors laid end to end, whose lengths may differ; -1 is any value."""

    lanes = Attribute[tuple[int, ...]](tuple, must_be=each(NUMBER))

    def problem(self) -> str | None:
        first, second, result = (value.type for value in (*self.operands, self.result))
        if not all(type.lanes > 1 and type.element is result.element for type in (first, second, result)):
            return "needs vectors of one kind of element"
        fits = len(self.lanes) == result.lanes and all(n in range(-1, first.lanes + second.lanes) for n in self.lanes)
        return None if fits else "must name an operand's lane for each result lane"
