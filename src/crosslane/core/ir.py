"""Values, operations and regions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar, get_args, overload

from crosslane import registry
from crosslane.abi.annotations import is_of
from crosslane.core.constraints import Constraint
from crosslane.core.named_types import symbols_in
from crosslane.core.types import Type
from crosslane.core.typing_rules import TypingRule
from crosslane.errors import NOWHERE, Location

T = TypeVar("T")
Op = TypeVar("Op", bound="Operation")

OPERATIONS: dict[str, type[Operation]] = {}
REQUIRED: Any = object()


class Value:
    """The result of an operation, or an argument of a region."""

    __slots__ = ("constant", "op", "region", "type", "users")

    def __init__(self, type: Type, op: Operation | None = None, region: Region | None = None) -> None:
        self.type = type
        self.op = op  # set for a result
        self.region = region  # set for an argument
        self.users: dict[Operation, None] = {}  # ordered, so that compiling is deterministic
        self.constant: int | None = None  # the bits of each lane, where a constant operation defines it

    @property
    def home(self) -> Region:
        """The region in which this is defined."""
        region = self.op.parent if self.op else self.region
        assert region is not None
        return region

    def replace_with(self, other: Value) -> None:
        if other is self:
            return
        for user in self.users:
            user.operands = [other if operand is self else operand for operand in user.operands]
        other.users.update(self.users)
        self.users = {}

    def replace_in(self, users: Iterable[Operation], other: Value) -> None:
        for user in users:
            user.set_operands(other if operand is self else operand for operand in user.operands)

    def __repr__(self) -> str:
        return f"<{self.type} from {self.op.name if self.op else 'a region'}>"


class Attribute(Generic[T]):
    """Declares a constant property of an operation: a bool, int, str, type, or tuples and dicts of those.

    `Attribute[tuple[int, ...]](tuple)` declares the items too.
    """

    def __init__(
        self, kind: type[T], default: T = REQUIRED, choices: Iterable[T] = (), *, must_be: Constraint | None = None
    ) -> None:
        self.kind = kind
        self.default = default
        self.choices = tuple(choices)
        self.must_be = must_be

    @cached_property
    def annotation(self) -> Any:
        return (*get_args(getattr(self, "__orig_class__", None)), self.kind)[0]

    def admits(self, value: object) -> bool:
        return self.problem(value) is None

    def problem(self, value: object) -> str | None:
        if not isinstance(value, self.kind):
            return f"needs '{self.name}' to be of type {self.kind.__name__}"
        if self.annotation is not self.kind and not is_of(value, self.annotation):
            return f"cannot have that list as '{self.name}'"
        if self.choices and value not in self.choices:
            return f"needs '{self.name}' to be one of {', '.join(map(str, self.choices))}"
        if self.must_be and not self.must_be.holds(value):
            return f"needs '{self.name}' to be {self.must_be.wording}"
        return None

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, op: Operation, owner: type | None = None) -> T:
        return op.attributes.get(self.name, self.default)  # type: ignore[no-any-return]

    def __set__(self, op: Operation, value: T) -> None:
        others = {name: item for name, item in op.attributes.items() if name != self.name}
        op.attributes = others if value == self.default else others | {self.name: value}


@cache
def _attributes_in(base: type) -> list[Attribute[Any]]:
    return [member for member in vars(base).values() if isinstance(member, Attribute)]


class Operation:
    """A subclass with a `name` declares an operation: its docstring, types, attributes, effects and meaning.

    class Add(Operation, name="arith.add", typing="int:T, T -> T"):
        commutative = True
        def evaluate(self, a, b): ...
    """

    name: ClassVar[str]
    typing: ClassVar[TypingRule]
    declared: ClassVar[dict[str, Attribute[Any]]] = {}

    reads: ClassVar[bool] = False
    writes: ClassVar[bool] = False  # memory, or anything else that can be observed
    convergent: ClassVar[bool] = False  # its meaning depends on which threads reach it together
    terminator: ClassVar[bool] = False
    commutative: ClassVar[bool] = False
    top_only: ClassVar[bool] = False  # no machine has it: it must be gone from the bottom level
    region_count: ClassVar[int] = 0
    pure: ClassVar[bool]  # derived: it may be moved, repeated, speculated or dropped

    regions: Sequence[Region] = ()
    target: Operation | None = None  # of a jump
    jumps: dict[Operation, None]  # to this operation, if it has regions

    def __init_subclass__(cls, name: str = "", typing: str = "") -> None:
        if typing:
            cls.typing = TypingRule(typing)
        cls.declared = {each.name: each for base in reversed(cls.__mro__) for each in _attributes_in(base)}
        impure = cls.reads or cls.writes or cls.convergent or cls.terminator or cls.region_count
        cls.pure = vars(cls).get("pure", getattr(cls, "pure", True) and not impure)
        if name in OPERATIONS and OPERATIONS[name].__module__ != cls.__module__:
            raise ValueError(f"{OPERATIONS[name].__module__} has already declared the operation '{name}'")
        if name:
            cls.name = name
            OPERATIONS[name] = cls

    def __init__(
        self,
        operands: Iterable[Value] = (),
        result_types: Iterable[Type] = (),
        attributes: dict[str, Any] | None = None,
        location: Location = NOWHERE,
    ) -> None:
        self.operands = list(operands)
        self.results = [Value(type, self) for type in result_types]
        self.attributes = attributes or {}  # only those that differ from their default; never changed in place
        self.location = location
        self.parent: Region | None = None
        self.previous: Operation | None = None
        self.next: Operation | None = None
        for operand in self.operands:
            operand.users[self] = None
        if self.region_count:
            self.regions = [Region(self) for _ in range(self.count_regions())]
            self.jumps = {}

    # What a declaration may add.

    def count_regions(self) -> int:
        return self.region_count

    def problem(self) -> str | None:
        """What is wrong with this operation, beyond what its typing rule and attributes say."""
        return None

    def references(self) -> Iterable[str]:
        """The symbols that its attributes name, also through the types among them."""
        return ()

    def reference_problem(self, symbols: dict[str, Symbol]) -> str | None:
        """What is wrong with the symbols that this operation names, beyond that one may be missing."""
        return None

    def text_attributes(self) -> dict[str, Any]:
        return self.attributes

    @classmethod
    def read_attributes(cls, attributes: dict[str, Any], result_types: Sequence[Type]) -> dict[str, Any]:
        """The inverse of `text_attributes`."""
        return attributes

    # Operands and results.

    @property
    def result(self) -> Value:
        return self.results[0]

    @property
    def defined(self) -> list[Value]:
        """Its results, and the arguments of its regions."""
        return [*self.results, *[argument for region in self.regions for argument in region.arguments]]

    def named_symbols(self) -> list[str]:
        """Its `references`, and those of its results' types."""
        return [*self.references(), *[name for value in self.results for name in symbols_in(value.type)]]

    def set_operands(self, operands: Iterable[Value]) -> None:
        operands = list(operands)
        for operand in self.operands:
            operand.users.pop(self, None)
        self.operands = operands
        for operand in operands:
            operand.users[self] = None

    def set_operand(self, index: int, value: Value) -> None:
        self.set_operands([*self.operands[:index], value, *self.operands[index + 1 :]])

    def add_operand(self, value: Value) -> None:
        self.operands.append(value)
        value.users[self] = None

    def add_result(self, type: Type) -> Value:
        self.results.append(Value(type, self))
        return self.results[-1]

    def set_target(self, target: Operation | None) -> None:
        if self.target:
            del self.target.jumps[self]
        self.target = target
        if target:
            target.jumps[self] = None

    # Position.

    @property
    def body(self) -> Region:
        return self.regions[0]

    @property
    def owner(self) -> Operation | None:
        """The operation in one of whose regions this one lies."""
        return self.parent.owner if self.parent else None

    def ancestors(self) -> Iterator[Operation]:
        region = self.parent
        while region:
            yield region.owner
            region = region.owner.parent

    def detach(self) -> Self:
        if region := self.parent:
            if self.previous:
                self.previous.next = self.next
            else:
                region.first = self.next
            if self.next:
                self.next.previous = self.previous
            else:
                region.last = self.previous
            self.parent = self.previous = self.next = None
        return self

    def move_before(self, other: Operation) -> None:
        assert other.parent is not None
        other.parent.insert(self.detach(), other)

    def erase(self) -> None:
        """Remove this operation and all within it."""
        for op in self.walk() if self.regions else (self,):
            for operand in op.operands:
                operand.users.pop(op, None)
            if op.target:
                op.set_target(None)
        self.detach()

    def replace_with(self, *values: Value) -> None:
        for result, value in zip(self.results, values, strict=True):
            result.replace_with(value)
        self.erase()

    def following(self) -> list[Operation]:
        ops, op = [], self.next
        while op:
            ops.append(op)
            op = op.next
        return ops

    @overload
    def walk(self) -> list[Operation]: ...
    @overload
    def walk(self, kind: type[Op]) -> list[Op]: ...
    def walk(self, kind: Any = None) -> Any:
        """This operation and all within it, in text order. Reverse it to meet inner operations first."""
        found: list[Operation] = [self]
        pending = [region.first for region in reversed(self.regions)]
        while pending:
            op = pending.pop()
            while op:
                found.append(op)
                if op.regions:
                    pending.append(op.next)
                    pending += [region.first for region in reversed(op.regions)]
                    break
                op = op.next
        return found if kind is None else [op for op in found if isinstance(op, kind)]

    def clone(self, values: dict[Value, Value], targets: dict[Operation, Operation] | None = None) -> Self:
        """A detached copy that uses `values` and `targets` in place of their keys, and adds its own to them."""
        operands = [values.get(operand, operand) for operand in self.operands]
        copy = type(self)(operands, [result.type for result in self.results], self.attributes, self.location)
        if self.target:
            copy.set_target((targets or {}).get(self.target, self.target))
        if self.regions:
            targets = {} if targets is None else targets
            targets[self] = copy
            for region, copied in zip(self.regions, copy.regions, strict=True):
                for argument in region.arguments:
                    values[argument] = copied.add_argument(argument.type)
                for op in region:
                    copied.insert(op.clone(values, targets))
        values.update(zip(self.results, copy.results, strict=True))
        return copy

    def __repr__(self) -> str:
        return f"<{self.name} at {self.location or 'no location'}>"


def operation_named(name: str) -> type[Operation] | None:
    """Loading another package's dialect declares its operations."""
    if name not in OPERATIONS and (prefix := name.partition(".")[0]) in registry.dialects:
        registry.dialects[prefix]
    return OPERATIONS.get(name)


class Region:
    """A list of operations. Iterating takes a snapshot, so the list may change meanwhile."""

    __slots__ = ("arguments", "first", "last", "owner")

    def __init__(self, owner: Operation) -> None:
        self.owner = owner
        self.arguments: list[Value] = []
        self.first: Operation | None = None
        self.last: Operation | None = None

    def __iter__(self) -> Iterator[Operation]:
        return iter([self.first, *self.first.following()] if self.first else ())

    @property
    def terminator(self) -> Operation:
        assert self.last is not None
        return self.last

    def add_argument(self, type: Type) -> Value:
        self.arguments.append(Value(type, region=self))
        return self.arguments[-1]

    def insert(self, op: Op, before: Operation | None = None) -> Op:
        """Put a detached operation before another one, or at the end."""
        previous = before.previous if before else self.last
        op.parent, op.previous, op.next = self, previous, before
        if previous:
            previous.next = op
        else:
            self.first = op
        if before:
            before.previous = op
        else:
            self.last = op
        return op

    def take(self, ops: Iterable[Operation], before: Operation | None = None) -> None:
        """Move operations here from wherever they are."""
        for op in ops:
            self.insert(op.detach(), before)


class Symbol(Operation):
    """An operation at the top of a module, which others refer to by name."""

    pure = False
    symbol = Attribute(str)

    @property
    def is_root(self) -> bool:
        """Whether the world outside can name it, so that it stays though nothing refers to it."""
        return False


class Module(Operation, name="module", typing="->"):
    """A translation unit. `version` is that of the text format."""

    VERSION = 1
    region_count = 1
    version = Attribute(int)

    @classmethod
    def empty(cls) -> Module:
        return cls(attributes={"version": cls.VERSION})

    def problem(self) -> str | None:
        return "cannot stand inside another operation" if self.parent else None

    def symbols(self) -> dict[str, Symbol]:
        return {op.symbol: op for op in self.body if isinstance(op, Symbol)}
