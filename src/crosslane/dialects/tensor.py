"""Whole tensors, and the one loop that computes them.

Every operator of a model is a `tensor.loop` whose body says what one element is, in `arith` and `math`. Extents and
coordinates are the text of `abi.sizes` expressions. Passes do not edit a body: `nests` reads and writes it whole.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from crosslane.core.constraints import at_least, each
from crosslane.core.ir import Attribute, Operation, Symbol
from crosslane.core.named_types import NamedType
from crosslane.core.types import BF16, BOOL, F16, F32, F64, FloatType, Type, integer
from crosslane.dialects.flow import Function

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from crosslane.abi.sizes import Dim

NUMBERS: dict[str, Type] = {
    "bool": BOOL,
    **{f"{sign}int{width}": integer(width) for sign in ("", "u") for width in (8, 16, 32, 64)},
    **{"float16": F16, "bfloat16": BF16, "float32": F32, "float64": F64},
}
# `arith` operations. "fmin" and "fmax" pass over a NaN, where "fminimum" and "fmaximum" give it.
INTEGER_COMBINERS = ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax")
FLOAT_COMBINERS = ("fadd", "fmul", "fmin", "fmax", "fminimum", "fmaximum")
GIVEN = "?"  # among coordinates, the place of the next operand
MAX_RANK = 16
_MAX_PRINTED_BYTES = 1 << 16


def dims_in(texts: Iterable[Any]) -> tuple[Dim, ...]:
    from crosslane.abi.sizes import parse  # shaders never need it

    return tuple(text if type(text) is int else parse(text) for text in texts)


def spelt(dims: Iterable[Dim]) -> tuple[int | str, ...]:
    return tuple(int(dim) if hasattr(dim, "__index__") else str(dim) for dim in dims)


def _are_expressions(texts: Iterable[Any], least: float = 0) -> bool:
    try:
        return not any(isinstance(dim, int) and dim < least for dim in dims_in(texts))
    except (TypeError, ValueError):
        return False


def _coordinates_problem(at: tuple[Any, ...], tensor: Type, given: Sequence[Any]) -> str | None:
    fits = isinstance(tensor, Tensor) and len(at) == len(tensor.extents) and at.count(GIVEN) == len(given)
    fits = fits and _are_expressions((text for text in at if text != GIVEN), float("-inf"))
    return None if fits and all(value.type is integer(32) for value in given) else "needs a coordinate for each axis"


class Tensor(NamedType, name="tensor"):
    """Its elements lie in order, with the last axis fastest. A bool takes a byte."""

    dtype: str  # a NumPy name, which unlike `number` has a sign
    extents: tuple[int | str, ...]

    @cached_property
    def shape(self) -> tuple[Dim, ...]:
        return dims_in(self.extents)

    @property
    def number(self) -> Type:
        return NUMBERS[self.dtype]

    def problem(self) -> str | None:
        fits = self.dtype in NUMBERS and _are_expressions(self.extents)
        return None if fits and len(self.extents) <= MAX_RANK else f"needs a dtype and up to {MAX_RANK} extents"


class Contents:
    """The elements of a constant. They are read or worked out when asked for, so that few are in memory at once."""

    def __init__(self, load: Callable[[], NDArray[Any]], name: str = "") -> None:
        self.load, self.name = load, name


class Model(Symbol, name="tensor.model", typing="->"):
    """The body's arguments are the inputs, and it yields the outputs.

    Each size is the whole extent of some input's axis. The model holds only where none of the `guards` is negative.
    """

    region_count = 1
    inputs = Attribute[tuple[str, ...]](tuple)
    outputs = Attribute[tuple[str, ...]](tuple)
    guards = Attribute[tuple[int | str, ...]](tuple, ())

    @property
    def is_root(self) -> bool:
        return True

    def problem(self) -> str | None:
        last = self.body.last
        for names, values in ((self.inputs, self.body.arguments), (self.outputs, last.operands if last else [])):
            if len(names) != len(values) or len(set(names)) < len(names):
                return "needs a name of its own for each input and output"
            if not isinstance(last, Yield) or not all(isinstance(value.type, Tensor) for value in values):
                return "must take and yield tensors"
        return None if _are_expressions(self.guards) else "has a malformed guard"


class Yield(Operation, name="tensor.yield", typing="any... ->"):
    """Ends a model with its outputs, or a loop with one value and the coordinates that are `GIVEN`."""

    terminator = True

    def problem(self) -> str | None:
        is_in_place = self.parent and self.parent.owner.name.startswith("tensor.") and not self.target
        return None if is_in_place else "ends only the model or the loop directly around it"


class Constant(Operation, name="tensor.constant", typing="-> any"):
    """The text has a small one's elements as hexadecimal `data`, and of a large one only the name of its `weights`."""

    contents = Attribute(Contents)

    def problem(self) -> str | None:
        fits = isinstance(tensor := self.result.type, Tensor) and all(type(n) is int for n in tensor.extents)
        return None if fits else "must give a tensor of a fixed shape"

    def text_attributes(self) -> dict[str, Any]:
        from crosslane.abi.sizes import product

        tensor = self.result.type
        assert isinstance(tensor, Tensor)
        is_small = int(product(tensor.shape)) * tensor.number.size <= _MAX_PRINTED_BYTES  # type: ignore[arg-type]
        return {"data": self.contents.load().tobytes().hex()} if is_small else {"weights": self.contents.name}

    @classmethod
    def read_attributes(cls, attributes: dict[str, Any], result_types: Sequence[Type]) -> dict[str, Any]:
        import ml_dtypes  # noqa: F401  (gives NumPy the name "bfloat16")
        import numpy as np

        from crosslane.errors import NOWHERE, CompileError

        def missing() -> NDArray[Any]:
            raise CompileError.at(NOWHERE, f"the text of a model does not hold the weights '{attributes['weights']}'")

        if not isinstance(tensor := result_types[0], Tensor):
            raise TypeError
        if "weights" in attributes:
            return {"contents": Contents(missing, str(attributes["weights"]))}
        elements = np.frombuffer(bytes.fromhex(attributes["data"]), tensor.dtype).reshape(tensor.extents)  # type: ignore[arg-type]
        return {"contents": Contents(lambda: elements)}


class Loop(Operation, name="tensor.loop", typing="any... -> any"):
    """Evaluates its body at each point of its `indices`, which run from 0 to their `extents`, in any order.

    - Inside another loop it gives a number: all the values, put together by `combine`.
    - In a model it gives a tensor, where each element is the value of exactly one point: the one whose coordinates are
      `at`, or else its indices. With `scan`, a value is first combined with those before it along the last index.
    - With an operand, it gives that tensor with each value combined into it, or with no `combine` put into it.

    `label` is the layer of the model that it comes from.
    """

    region_count = 1
    top_only = True
    indices = Attribute[tuple[str, ...]](tuple, ())
    extents = Attribute[tuple[int | str, ...]](tuple, ())
    at = Attribute[tuple[int | str, ...]](tuple, ())
    combine = Attribute(str, "", ("", *INTEGER_COMBINERS, *FLOAT_COMBINERS))
    scan = Attribute(bool, False)
    label = Attribute(str, "")

    def problem(self) -> str | None:
        result, last = self.result.type, self.body.last
        are_names = all(name.isidentifier() for name in self.indices) and len(set(self.indices)) == len(self.indices)
        if not are_names or len(self.indices) != len(self.extents) or not _are_expressions(self.extents):
            return "needs a name and an extent for each index"
        if self.body.arguments:
            return "takes no region arguments"
        number = result.number if isinstance(result, Tensor) else result
        if not isinstance(last, Yield) or not last.operands or last.operands[0].type is not number:
            return f"must yield {number}"
        if self.combine and (self.combine in FLOAT_COMBINERS) != isinstance(number, FloatType):
            return f"cannot combine {number} by '{self.combine}'"
        if not isinstance(result, Tensor):
            is_plain = not (self.at or self.scan or self.operands or last.operands[1:])
            return None if isinstance(self.owner, Loop) and self.combine and is_plain else "must reduce, inside a loop"
        if not isinstance(self.owner, Model) or [value.type for value in self.operands] not in ([], [result]):
            return "must stand in a model, and can update only a tensor of its result's type"
        if not self.operands and (self.scan != bool(self.combine) or GIVEN in self.at):
            return "needs a tensor to update"
        if self.scan and (self.operands or not self.indices):
            return "needs an index to scan along"
        if not self.at and not self.operands:
            return None if dims_in(self.extents) == result.shape else "needs the extents of its result, or 'at'"
        return _coordinates_problem(self.at, result, last.operands[1:])


class Read(Operation, name="tensor.read", typing="any, i32... -> any"):
    """One element. If a coordinate along one of the `padded` axes is outside, it is zero. The others are inside."""

    top_only = True
    at = Attribute[tuple[int | str, ...]](tuple, ())
    padded = Attribute[tuple[int, ...]](tuple, ())

    def problem(self) -> str | None:
        tensor = self.operands[0].type
        if not isinstance(tensor, Tensor) or tensor.number is not self.result.type or not isinstance(self.owner, Loop):
            return "must read a tensor's own type, inside a loop"
        if not all(axis in range(len(self.at)) for axis in self.padded):
            return "is padded along an axis that it lacks"
        return _coordinates_problem(self.at, tensor, self.operands[1:])


class Index(Operation, name="tensor.index", typing="-> i32"):
    """The value of an expression in sizes, and in the indices of the loops around it."""

    top_only = True
    expression = Attribute(str)

    def problem(self) -> str | None:
        return None if _are_expressions([self.expression], float("-inf")) else "has a malformed expression"


class Require(Operation, name="tensor.require", typing="i1, number:T -> T"):
    """The second operand. Where it is needed and the first is false, the run ends with the `message` instead."""

    top_only = True
    message = Attribute(str)


class Launch(Operation, name="tensor.launch", typing="any... -> any"):
    """A loop as a kernel, which takes the addresses of the result and the operands, and then the `sizes` as `i32`.

    It needs `blocks` blocks, numbered along x and then y, and ignores any more. Temporary results that have the same
    `buffer` share memory. One that `updates` its first operand takes that over, and is not given it a second time.
    """

    pure = False
    top_only = True
    kernel = Attribute(str)
    block = Attribute[tuple[int, int, int]](tuple, must_be=each(at_least(1)))
    blocks = Attribute(str)
    sizes = Attribute[tuple[int | str, ...]](tuple, ())
    updates = Attribute(bool, False)
    buffer = Attribute(int, -1, must_be=at_least(-1))
    label = Attribute(str, "")

    def references(self) -> Iterable[str]:
        return (self.kernel,)

    def reference_problem(self, symbols: dict[str, Symbol]) -> str | None:
        kernel, count = symbols.get(self.kernel), 1 - self.updates + len(self.operands) + len(self.sizes)
        fits = isinstance(kernel, Function) and kernel.is_kernel and len(kernel.body.arguments) == count
        return None if fits else f"names '{self.kernel}', which is no kernel with {count} parameters"

    def problem(self) -> str | None:
        fits = all(isinstance(value.type, Tensor) for value in (*self.operands, self.result))
        return None if fits and _are_expressions([self.blocks, *self.sizes]) else "needs tensors and a grid"
