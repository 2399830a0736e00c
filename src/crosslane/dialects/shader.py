"""A shader's entry points, its variables, and the references through which `memory`'s accesses reach them."""

from __future__ import annotations

from collections.abc import Iterable

from crosslane.core.constraints import at_least, between, each
from crosslane.core.ir import Attribute, Operation, Symbol, Value
from crosslane.core.named_types import symbols_in
from crosslane.core.types import I64, IntType, Space, Type, pointer
from crosslane.dialects.flow import Construct, Exit, Function
from crosslane.dialects.shader_types import (
    DECORATIONS,
    UNTYPED,
    Array,
    Decorations,
    Ref,
    Struct,
    are_numbers,
    part_of,
    symbols_in_forms,
    value_type,
)
from crosslane.errors import CompileError

# SPIR-V cannot say which subgroup sizes an entry point needs. This OpSourceExtension does, and drivers ignore it.
SUBGROUP_SIZES_NOTE = "crosslane subgroup sizes {} to {} for {}"
ADDRESSED = "PhysicalStorageBuffer"  # the storage that device addresses point into


def _extents_problem(names: Iterable[str], symbols: dict[str, Symbol]) -> str | None:
    for name in names:
        if not isinstance(found := symbols.get(name), Constant) or not isinstance(value_type(found.type), IntType):
            return f"names '{name}', which is no integer constant"
    return None


class Header(Symbol, name="shader.header", typing="->"):
    """What a module of shaders says of itself. There is at most one, and its symbol is `SYMBOL`.

    Capabilities and extensions that follow from the code need not be listed.
    """

    SYMBOL = "xl.header"
    version = Attribute[tuple[int, int]](tuple, must_be=each(at_least(0)))  # of SPIR-V
    memory_model = Attribute(str, "GLSL450", ("Simple", "GLSL450", "Vulkan"))
    capabilities = Attribute[tuple[str, ...]](tuple, ())
    extensions = Attribute[tuple[str, ...]](tuple, ())
    exact_conversions = Attribute(bool, False)  # else a driver may take `double(float(x))` for `x`

    @property
    def is_root(self) -> bool:
        return True

    def problem(self) -> str | None:
        return None if self.symbol == self.SYMBOL else f"needs the symbol '{self.SYMBOL}'"


class EntryPoint(Symbol, name="shader.entry_point", typing="->"):
    """Offers a `function` without parameters to a pipeline's `stage`, which is a SPIR-V execution model.

    `interface` names variables, which stay even if unused. `modes` are SPIR-V's, such as ("OriginUpperLeft",). Each
    extent of the `workgroup` is a number, or the symbol of a `constant`. `subgroup_sizes` are the least and the most
    for which it is written, if its source says so.
    """

    entry_name = Attribute(str)
    stage = Attribute(str)
    function = Attribute(str)
    interface = Attribute[tuple[str, ...]](tuple, ())
    workgroup = Attribute[tuple[int | str, ...]](tuple, ())
    modes = Attribute[Decorations](tuple, (), must_be=DECORATIONS)
    subgroup_sizes = Attribute[tuple[int, ...]](tuple, ())
    language = Attribute(str, "", choices=("", "HLSL"))  # of the source, where it settles what Vulkan leaves open

    @property
    def is_root(self) -> bool:
        return True

    def require_subgroups_of(self, size: int) -> None:
        """0 stands for a device that promises no size."""
        least, most = self.subgroup_sizes or (0, size)
        if not least <= size <= most:
            wanted = f"{least} to {most}" if least < most else least
            had = f"has {size}" if size else "promises no size"
            raise CompileError.at(
                self.location, f"'{self.entry_name}' needs subgroups of {wanted}, and this device {had}"
            )

    def _named_extents(self) -> list[str]:
        return [extent for extent in self.workgroup if isinstance(extent, str)]

    def references(self) -> Iterable[str]:
        return (self.function, *self.interface, *self._named_extents(), *symbols_in_forms(*self.modes))

    def problem(self) -> str | None:
        if len(self.workgroup) not in (0, 3) or not are_numbers(n for n in self.workgroup if not isinstance(n, str)):
            return "needs three extents for its workgroup"
        if len(self.subgroup_sizes) not in (0, 2) or not are_numbers(self.subgroup_sizes):
            return "needs a least and a most size for its subgroups"
        return None

    def reference_problem(self, symbols: dict[str, Symbol]) -> str | None:
        function = symbols.get(self.function)
        if not isinstance(function, Function) or function.body.arguments or any(e.operands for e in function.exits):
            return f"names '{self.function}', which is no function without parameters and results"
        for name in self.interface:
            if not isinstance(symbols.get(name), Variable):
                return f"names '{name}', which is no variable"
        return _extents_problem(self._named_extents(), symbols)


class Constant(Construct, Symbol, name="shader.constant", typing="->"):
    """The value with which its body exits, computed purely from other constants, which stand before it.

    With an `id` it is a specialization constant: the body gives a default, which the user may replace.
    """

    type = Attribute(Type)  # as declared
    id = Attribute(int, -1, must_be=between(-1, 2**32 - 1))
    debug_name = Attribute(str, "")

    @property
    def is_root(self) -> bool:
        return self.id >= 0

    def references(self) -> Iterable[str]:
        return symbols_in(self.type)

    def problem(self) -> str | None:
        *computations, end = list(self.body) or [self]
        if not isinstance(end, Exit) or [value.type for value in end.operands] != [value_type(self.type)]:
            return "must exit with one value of its type"
        if not all(op.pure and not isinstance(op, Reference) for op in computations):
            return "must be computed purely from constants"
        if self.id >= 0 and (end.operands[0].constant is None or end.operands[0].type.lanes > 1):
            return "has an id, so it needs one number as its default"
        return super().problem()


class ConstantValue(Operation, name="shader.constant_value", typing="-> any"):
    """The value of a `constant`."""

    symbol = Attribute(str)

    def references(self) -> Iterable[str]:
        return (self.symbol,)

    def reference_problem(self, symbols: dict[str, Symbol]) -> str | None:
        fits = isinstance(found := symbols.get(self.symbol), Constant) and value_type(found.type) is self.result.type
        return None if fits else f"names '{self.symbol}', which is no constant of that type"


class Variable(Symbol, name="shader.variable", typing="->"):
    """Typed memory or a resource, with the `decorations` that tie it to the pipeline. `initial` names a `constant`.

    One whose reference is untyped may still say what it holds, as its `data_type`.
    """

    type = Attribute(Ref)
    debug_name = Attribute(str, "")
    decorations = Attribute[Decorations](tuple, (), must_be=DECORATIONS)
    initial = Attribute(str, "")
    data_type = Attribute(Type, UNTYPED)

    @property
    def is_root(self) -> bool:
        return self.type.storage not in ("Private", "Workgroup")

    def _named_extents(self) -> tuple[str, ...]:
        return (*self.type.symbols, *symbols_in(self.data_type))

    def references(self) -> Iterable[str]:
        return (*self._named_extents(), *symbols_in_forms(*self.decorations), *filter(None, [self.initial]))

    def problem(self) -> str | None:
        if self.type.storage in ("Function", ADDRESSED):
            return f"cannot be in {self.type.storage} storage"
        return None

    def reference_problem(self, symbols: dict[str, Symbol]) -> str | None:
        if self.initial:
            held, found = (
                self.data_type if self.type.pointee is UNTYPED else self.type.pointee,
                symbols.get(self.initial),
            )
            if not isinstance(found, Constant) or value_type(found.type) is not value_type(held):
                return f"starts as '{self.initial}', which is no constant of its type"
        return _extents_problem(self._named_extents(), symbols)


class Reference(Operation, name="shader.reference", typing="-> address"):
    """The place of a `variable`."""

    symbol = Attribute(str)

    def references(self) -> Iterable[str]:
        return (self.symbol,)

    def reference_problem(self, symbols: dict[str, Symbol]) -> str | None:
        fits = isinstance(found := symbols.get(self.symbol), Variable) and found.type is self.result.type
        return None if fits else f"names '{self.symbol}', which is no variable of that type"


class Choices(Symbol, name="shader.choices", typing="->"):
    """The `variables` among which a `pick` chooses, and the key of each."""

    keys = Attribute[tuple[int, ...]](tuple, must_be=each(at_least(0)))
    variables = Attribute[tuple[str, ...]](tuple)

    def references(self) -> Iterable[str]:
        return self.variables

    def problem(self) -> str | None:
        return None if len(self.keys) == len(self.variables) > 0 else "needs some variables, and a key for each"

    def reference_problem(self, symbols: dict[str, Symbol]) -> str | None:
        others = (name for name in self.variables if not isinstance(symbols.get(name), Variable))
        return next((f"names '{name}', which is no variable" for name in others), None)


class Pick(Operation, name="shader.pick", typing="i32, i32 -> address"):
    """The place of the variable with that key, else of the first; or, if it is an array of such, of that element.

    It stands for a descriptor until inlining has told which is meant. No target takes it: see `expand_picks`.
    """

    choices = Attribute(str)

    def references(self) -> Iterable[str]:
        return (self.choices,)

    def reference_problem(self, symbols: dict[str, Symbol]) -> str | None:
        return (
            None if isinstance(symbols.get(self.choices), Choices) else f"names '{self.choices}', which is no choices"
        )


class Local(Operation, name="shader.local", typing="-> address"):
    """An uninitialised place in Function storage, valid to the end of the region."""

    pure = False
    debug_name = Attribute(str, "")

    def problem(self) -> str | None:
        fits = isinstance(ref := self.result.type, Ref) and ref.storage == "Function"
        return None if fits else "must give a reference to Function storage"

    def reference_problem(self, symbols: dict[str, Symbol]) -> str | None:
        return _extents_problem(symbols_in(self.result.type), symbols)


def part_type(whole: Type, indices: Iterable[Value]) -> Ref:
    """The type of a `part`. Raises LookupError if the indices lead to none."""
    if not isinstance(whole, Ref):
        raise LookupError(f"{whole} is no reference")
    found = whole.pointee
    for index in indices:
        if index.type.lanes > 1 or (isinstance(found, Struct) and index.constant is None):
            raise LookupError("an index is one number, and a struct's is a constant")
        found = part_of(found, index.constant or 0)
    return Ref(found, whole.storage)


class Part(Operation, name="shader.part", typing="address, int... -> address"):
    """The place of a part, of a part of that, and so on. Indices are signed, and a struct's is a constant."""

    def problem(self) -> str | None:
        try:
            found = part_type(self.operands[0].type, self.operands[1:])
        except LookupError:
            return "needs a reference, and indices that lead to a part of what it holds"
        return None if found is self.result.type else "must give a reference to that part, in the same storage"


class Step(Operation, name="shader.step", typing="address:T, scalar int -> T"):
    """The place a signed number of elements further on, in the array that a variable pointer leads into."""

    stride = Attribute(int, 0, must_be=at_least(0))  # of that array; 0 where it has no layout

    def problem(self) -> str | None:
        return None if isinstance(self.result.type, Ref) else "needs a reference"


def _is_addressed(type: Type) -> bool:
    return isinstance(type, Ref) and type.storage == ADDRESSED


class View(Operation, name="shader.view", typing="any -> address"):
    """The place at a device address, which is a `ptr<global>` or an `i64`, in PhysicalStorageBuffer storage."""

    def problem(self) -> str | None:
        fits = self.operands[0].type in (I64, pointer(Space.GLOBAL)) and _is_addressed(self.result.type)
        return None if fits else f"must turn a device address into a reference to {ADDRESSED} storage"


class DeviceAddress(Operation, name="shader.device_address", typing="address -> ptr"):
    """The inverse of `view`."""

    def problem(self) -> str | None:
        fits = _is_addressed(self.operands[0].type) and self.result.type is pointer(Space.GLOBAL)
        return None if fits else f"must turn a reference to {ADDRESSED} storage into a global pointer"


class Length(Operation, name="shader.length", typing="address -> i32"):
    """The number of elements that the buffer has room for in the last member of the block."""

    def problem(self) -> str | None:
        block = ref.pointee if isinstance(ref := self.operands[0].type, Ref) else None
        last = block.members[-1].type if isinstance(block, Struct) and block.members else None
        return None if isinstance(last, Array) and last.length == 0 else "needs a block that ends in a runtime array"


class NonUniform(Operation, name="shader.non_uniform", typing="any:T -> T"):
    """Its operand, with the warning that threads may pick different descriptors by it."""
