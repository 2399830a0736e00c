"""Tensor algebra in index notation. These operations stand in a function over tensors, which the host runs.

`compute` says what is wanted, `loops` in which order, and `run` names the kernels that do it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, cast

from crosslane.core.ir import Attribute, Operation
from crosslane.dialects.sparse_terms import Nest, Term, factorised, total
from crosslane.dialects.sparse_types import COMPUTED_DTYPES, Tensor

UPDATES = ("assign", "add", "atomic", "copies")


class TensorOperation(Operation, typing="any... -> any"):
    top_only = reads = True  # it runs where the host says, so passes for kernels neither merge nor move it

    @property
    def tensors(self) -> list[Tensor]:
        return [cast(Tensor, operand.type) for operand in self.operands]

    @property
    def made(self) -> Tensor:
        return cast(Tensor, self.result.type)

    def problem(self) -> str | None:
        if not all(isinstance(value.type, Tensor) for value in (*self.operands, self.result)):
            return "takes and gives only tensors"
        try:
            return self.tensor_problem()
        except (ValueError, TypeError) as error:
            return str(error)

    def tensor_problem(self) -> str | None:
        return None


class Convert(TensorOperation, name="sparse.convert", typing="any -> any"):
    """The same tensor in another format, sorted, and with entries at one place summed."""

    def tensor_problem(self) -> str | None:
        return None if self.tensors[0].in_format(self.made.format) is self.made else "may change only the format"


class Assignment(TensorOperation):
    """Gives a new tensor, whose dimensions have the `indices`. All arithmetic is in its dtype."""

    indices = Attribute[tuple[str, ...]](tuple)

    def term_problem(self, term: Term) -> str | None:
        accesses = sorted(term.accesses, key=lambda access: access.slot)
        if [(one.slot, len(one.indices)) for one in accesses] != list(enumerate(len(t.levels) for t in self.tensors)):
            return "must access each operand once, with an index for each dimension"
        if len(set(self.indices)) != len(self.indices) or len(self.indices) != len(self.made.levels):
            return "needs a different index for each dimension of its result"
        if self.made.dtype not in COMPUTED_DTYPES or not self.made.ordered:
            return "cannot give a tensor of that type"
        return None if set(self.indices) <= set(term.free) else "has an index in its result that no operand has"


class Compute(Assignment, name="sparse.compute"):
    """The value of `expression` at every place."""

    expression = Attribute[tuple[Any, ...]](tuple)

    @property
    def term(self) -> Term:
        return Term.decoded(self.expression)

    def tensor_problem(self) -> str | None:
        if not set(self.term.free) <= set(self.indices) or _rebinds(self.term, self.indices):
            return "must sum once over each index that its result lacks"
        return self.term_problem(self.term)


class Loops(Assignment, name="sparse.loops"):
    """The total of its `nests`, whose loops meet each sparse operand's levels in order.

    For a sparse result they all start with the same `shared` loops, over its first levels, and what the other loops
    give goes through a `workspace`. Lanes are those of a vector, unless `on_threads`.
    """

    nests = Attribute[tuple[Any, ...]](tuple)
    shared = Attribute(int, 0)
    workspace = Attribute(str, "", ("", "bitmap", "heap"))
    on_threads = Attribute(bool, False)

    @property
    def decoded_nests(self) -> list[Nest]:
        return [Nest.decoded(nest) for nest in self.nests]

    def tensor_problem(self) -> str | None:
        nests, format = self.decoded_nests, self.made.format
        term = total(nest.body for nest in nests)
        if problem := self.term_problem(term):
            return problem
        known = {index for access in term.accesses for index in access.indices}
        for nest in nests:
            if not {*self.indices, *nest.body.free} <= set(nest.loops) <= known or _rebinds(nest.body, nest.loops):
                return "needs one loop or sum for each index"
            if (
                nest.update not in UPDATES
                or nest.lanes < 1
                or (nest.divided >= 0 and not nest.body.has_factor(nest.divided))
            ):
                return "has a malformed nest"
        if format.is_dense:
            return None
        first, left = self.made.by_level(self.indices)[: self.shared], len(self.indices) - self.shared
        fits = first and all(nest.loops[: self.shared] == first for nest in nests)
        has_room = {"": not left and len(nests) == 1, "bitmap": left == 1, "heap": left > 0}[self.workspace]
        return None if fits and has_room and format.can_be_assembled else "cannot assemble its result with those loops"


class Run(Assignment, name="sparse.run"):
    """Launches the `kernels` in turn: each has a `symbol`, a `role`, its estimated `work`, and the threads of a `team`.

    `accesses` has each operand's indices. Only the operands in `sorted` need be in order, and free of duplicates.
    `transforms/sparse/lowering.py` says what the kernels take.
    """

    kernels = Attribute[tuple[dict[str, Any], ...]](tuple)
    accesses = Attribute[tuple[tuple[str, ...], ...]](tuple)
    sorted = Attribute[tuple[int, ...]](tuple, ())
    workspace = Attribute(str, "", ("", "bitmap", "heap"))

    def references(self) -> Iterable[str]:
        return [kernel["symbol"] for kernel in self.kernels]

    def tensor_problem(self) -> str | None:
        fits = all(isinstance(kernel.get("symbol"), str) for kernel in self.kernels)
        return None if fits else "needs a symbol for each kernel"


def _rebinds(term: Term, bound: Sequence[str]) -> bool:
    """Whether two loops or sums of one product have the same index."""
    indices, factors = factorised(term)
    bound = [*bound, *indices]
    inner = (part for factor in factors for part in factor.parts)
    return len(set(bound)) < len(bound) or any(_rebinds(part, bound) for part in inner)
