"""Functions and structured control flow.

Every region ends in a terminator. `exit` leaves any enclosing construct and gives it its results, which covers
the end of an arm, break, return and forward goto; `continue` starts the next turn of any enclosing loop.
Threads that part inside a construct run together again after it, and at the start of a loop's next turn.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from crosslane.core.constraints import NUMBER, each
from crosslane.core.ir import Attribute, Module, Operation, Symbol, Value
from crosslane.core.types import PointerType, Type


def _types(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


class Construct(Operation):
    """An operation that runs its regions, and that `exit` can name."""

    region_count = 1

    @property
    def exits(self) -> list[Exit]:
        return [jump for jump in self.jumps if isinstance(jump, Exit)]

    def problem(self) -> str | None:
        return "takes no region arguments" if any(region.arguments for region in self.regions) else None


class Function(Construct, Symbol, name="flow.function", typing="->"):
    """The body's arguments are the parameters, and the exits that name it return.

    A kernel has a `signature` (an encoded `abi` Signature) and one argument for each of its parameters: a number, a
    global pointer, or for anything else a constant pointer to its bytes. `restrict` lists the pointer arguments
    through which alone their memory is reached.
    """

    signature = Attribute(dict, {})
    restrict = Attribute[tuple[int, ...]](tuple, ())

    @property
    def is_kernel(self) -> bool:
        return bool(self.signature)

    @property
    def is_root(self) -> bool:
        return self.is_kernel

    def problem(self) -> str | None:
        returned = [_types(exit.operands) for exit in self.exits]
        if any(types != ([] if self.is_kernel else returned[0]) for types in returned):
            return "returns values of differing types, or is a kernel that returns a value"
        if not all(index in range(len(self.body.arguments)) for index in self.restrict):
            return "has 'restrict' for an argument that it lacks"
        if not self.is_kernel:
            return None
        from crosslane.abi.encoding import decode  # slow to load, and shaders never need it
        from crosslane.abi.interface import Signature
        from crosslane.abi.layout import Pointer, Scalar

        try:
            signature = decode(self.signature)
            fits = isinstance(signature, Signature) and all(
                argument.type.size == parameter.layout.size
                if isinstance(parameter.layout, Scalar | Pointer)
                else isinstance(argument.type, PointerType)
                for parameter, argument in zip(signature.parameters, self.body.arguments, strict=True)
            )
        except (LookupError, TypeError, ValueError, AttributeError):
            fits = False
        return None if fits else "has a signature that does not describe its arguments"


def kernels_of(module: Module) -> list[Function]:
    return [op for op in module.body if isinstance(op, Function) and op.is_kernel]


class Call(Operation, name="flow.call", typing="any... -> any..."):
    """Runs the function `callee`."""

    reads = writes = convergent = True
    callee = Attribute(str)

    def references(self) -> Iterable[str]:
        return (self.callee,)

    def reference_problem(self, symbols: dict[str, Symbol]) -> str | None:
        callee = symbols.get(self.callee)
        if not isinstance(callee, Function):
            return f"names '{self.callee}', which is no function"
        returns_fit = all(_types(exit.operands) == _types(self.results) for exit in callee.exits[:1])
        if not returns_fit or _types(callee.body.arguments) != _types(self.operands):
            return f"does not match the types of '{self.callee}'"
        return None


class Scope(Construct, name="flow.scope", typing="-> any..."):
    """Runs its body once."""


class If(Construct, name="flow.if", typing="i1 -> any..."):
    """Runs the first region where the condition holds, else the second. `likely` hints that it nearly always holds."""

    region_count = 2
    likely = Attribute(bool, False)


class Switch(Construct, name="flow.switch", typing="scalar int -> any..."):
    """Runs the region whose entry in `cases` (a tuple of unsigned numbers each) holds the operand, else the last."""

    cases = Attribute[tuple[tuple[int, ...], ...]](tuple, must_be=each(each(NUMBER)))

    def count_regions(self) -> int:
        return len(self.cases) + 1

    def region_for(self, bits: int) -> int:
        return next((index for index, case in enumerate(self.cases) if bits in case), len(self.cases))

    def problem(self) -> str | None:
        if not all(0 <= bits <= self.operands[0].type.mask for case in self.cases for bits in case):
            return "has a case that does not fit its operand"
        return super().problem()


class Loop(Construct, name="flow.loop", typing="any... -> any..."):
    """Runs its body until an exit leaves it. The operands are the body's first arguments.

    `unroll` is the source's wish: 0 for none, 1 for never, -1 for fully, or a factor. One that `spins` is known to wait
    for another thread, though its code may no longer show that.
    """

    unroll = Attribute(int, 0)
    spins = Attribute(bool, False)

    @property
    def receivers(self) -> list[Value]:
        """The values that the operands become."""
        return self.body.arguments

    @property
    def continues(self) -> list[Continue]:
        return [jump for jump in self.jumps if isinstance(jump, Continue)]

    def problem(self) -> str | None:
        return None if _types(self.operands) == _types(self.body.arguments) else "needs an operand for each argument"


class Enclosure(Construct):
    """No jump leaves it, and it holds no other of its kind."""

    def problem(self) -> str | None:
        inside = set(self.walk())
        if any(op.target and op.target not in inside for op in inside):
            return "is left by a jump"
        return "holds another" if sum(type(op) is type(self) for op in inside) > 1 else super().problem()


class Jump(Operation, typing="any... ->"):
    terminator = True
    target: Construct

    @property
    def receivers(self) -> list[Value]:
        """The values that the operands become."""
        raise NotImplementedError

    def problem(self) -> str | None:
        if not isinstance(self.target, Loop if isinstance(self, Continue) else Construct):
            return "names nothing that it can jump to"
        fits = isinstance(self.target, Symbol) or _types(self.operands) == _types(self.receivers)
        return None if fits else f"carries {_types(self.operands)} where {_types(self.receivers)} is needed"


class Exit(Jump, name="flow.exit"):
    """Leaves the target, whose results the operands become."""

    @property
    def receivers(self) -> list[Value]:
        return self.target.results


class Continue(Jump, name="flow.continue"):
    """Starts the target loop's next turn, with the operands as its arguments."""

    @property
    def receivers(self) -> list[Value]:
        return self.target.body.arguments


class Unreachable(Operation, name="flow.unreachable", typing="->"):
    """No thread gets here. It follows a construct that nothing exits, or a trap."""

    terminator = True

    def problem(self) -> str | None:
        return "is no jump, so it takes no 'depth'" if self.target else None
