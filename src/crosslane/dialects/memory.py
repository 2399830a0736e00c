"""Variables, addresses, and the accesses through them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from crosslane.core.constraints import ALIGNMENT, NUMBER, at_least, between, each
from crosslane.core.ir import Attribute, Operation, Symbol, Value
from crosslane.core.types import I8, I64, FloatType, IntType, Space, Type, space_of
from crosslane.dialects.arith import Computation, Conversion
from crosslane.dialects.shader_types import UNTYPED, Ref, value_type

SCOPES = ("warp", "block", "device", "system")
SPIRV_SCOPES = ("CrossDevice", "Device", "Workgroup", "Subgroup", "Invocation", "QueueFamily", "ShaderCallKHR")
ORDERINGS = ("relaxed", "acquire", "release", "acq_rel", "seq_cst")
_SCOPES_BY_SPIRV_NAME = {"CrossDevice": "system", "Workgroup": "block", "Subgroup": "warp", "Invocation": "warp"}
_ORDERINGS_BY_SPIRV_BIT = {0x10: "seq_cst", 0x8: "acq_rel", 0x4: "release", 0x2: "acquire"}
_SIZE = between(0, 2**63 - 1)


class Named(Operation):
    """Memory that may be a variable of the source, for messages about it. The layout is an encoded one of `abi`."""

    debug_name = Attribute(str, "")
    debug_layout = Attribute(dict, {})


class Global(Symbol, Named, name="memory.global", typing="->"):
    """Memory with a name.

    - In shared space each block has its own, uninitialised. All that are `dynamic` start at one address, with the
      size that the launch gives.
    - With a `variable` (an encoded `abi` Variable, initial value included), the loaded module owns it, and the host
      can change it between launches.
    - Otherwise it is constant `data` (in hexadecimal; the rest is zero) that travels with the code.
    """

    space = Attribute(str, choices=(Space.GLOBAL, Space.SHARED, Space.CONSTANT))
    size = Attribute(int, must_be=_SIZE)
    alignment = Attribute(int, must_be=ALIGNMENT)
    dynamic = Attribute(bool, False)
    variable = Attribute(dict, {})
    data = Attribute(str, "")

    @property
    def is_root(self) -> bool:
        return bool(self.variable)

    def problem(self) -> str | None:
        from crosslane.abi.encoding import decode  # slow to load, and shaders never need it
        from crosslane.abi.interface import Variable

        try:
            if len(bytes.fromhex(self.data)) > self.size or (
                self.variable and type(decode(self.variable)) is not Variable
            ):
                raise ValueError
        except (LookupError, TypeError, ValueError):
            return "has malformed contents"
        if self.space == Space.GLOBAL and not self.variable:
            return "can change, so it needs a 'variable'"
        return "can be dynamic only in shared space" if self.dynamic and self.space != Space.SHARED else None


def static_shared(ops: Iterable[Operation]) -> list[Global]:
    """The shared arrays among them whose size is not the launch's to give."""
    return [op for op in ops if isinstance(op, Global) and op.space == Space.SHARED and not op.dynamic]


def static_shared_bytes(ops: Iterable[Operation]) -> int:
    return sum(op.size for op in static_shared(ops))


class Address(Operation, name="memory.address", typing="-> scalar ptr"):
    """The address of a global, in its space."""

    symbol = Attribute(str)

    def references(self) -> Iterable[str]:
        return (self.symbol,)

    def reference_problem(self, symbols: dict[str, Symbol]) -> str | None:
        found = symbols.get(self.symbol)
        fits = isinstance(found, Global) and found.space == space_of(self.result.type)
        return None if fits else f"names '{self.symbol}', which is no global of that space"


class Local(Named, name="memory.local", typing="-> scalar ptr"):
    """The address of uninitialised private memory, valid to the end of the region."""

    pure = False
    size = Attribute(int, must_be=_SIZE)
    alignment = Attribute(int, must_be=ALIGNMENT)

    def problem(self) -> str | None:
        return None if space_of(self.result.type) is Space.PRIVATE else "must give a private pointer"


class Allocate(Operation, name="memory.allocate", typing="i64 -> scalar ptr"):
    """That many uninitialised bytes of global memory, aligned to 16, or null. They outlive the launch."""

    reads = writes = True


class Free(Operation, name="memory.free", typing="scalar ptr ->"):
    """Gives back what `allocate` gave, to any thread in any launch. Null is ignored."""

    reads = writes = True


class Offset(Computation, name="memory.offset", typing="ptr:T, int... -> T"):
    """`base + Σ index * stride + constant`, in bytes. Each index is signed, whatever its width."""

    strides = Attribute[tuple[int, ...]](tuple, (), must_be=each(NUMBER))
    constant = Attribute(int, 0, must_be=NUMBER)

    @property
    def terms(self) -> list[tuple[Value, int]]:
        return list(zip(self.operands[1:], self.strides, strict=True))

    def evaluate(self, *bits: int) -> int:
        terms = zip(self.operands[1:], bits[1:], self.strides, strict=True)
        return (bits[0] + self.constant + sum(index.type.signed(n) * stride for index, n, stride in terms)) & I64.mask

    def problem(self) -> str | None:
        if any(index.type.lanes not in (1, self.result.type.lanes) for index in self.operands[1:]):
            return "needs indices with one lane, or with those of its base"
        return None if len(self.strides) == len(self.operands) - 1 else "needs a stride for each index"


class Cast(Conversion, name="memory.cast", typing="ptr -> ptr"):
    """The same address, seen in another space."""

    def evaluate(self, *bits: int) -> int:
        return bits[0]


class Access(Operation):
    """Reads or writes one value at the address in its first operand. Only a `Ref` can hold an `i1` or a composite."""

    alignment = Attribute(int, 1, must_be=ALIGNMENT)

    @property
    def address(self) -> Value:
        return self.operands[0]

    @property
    def accessed(self) -> Type:
        return (self.results[0] if self.results else self.operands[1]).type

    def problem(self) -> str | None:
        if isinstance(ref := self.address.type, Ref):
            fits = value_type(ref.pointee) is self.accessed or (ref.pointee is UNTYPED and ref.storage == "Image")
            return None if fits else "must access what its reference holds"
        is_bytes = self.accessed.width and not self.accessed.width % 8
        return None if is_bytes else "needs a type of whole bytes"


class PlainAccess(Access):
    """A `volatile` one is never dropped, merged or reordered, and a warp's threads make them in statement order.

    A `hint` is for the caches: that the launch does not write the address, or that it is not needed again soon.

    A shader's access with a `coherence` takes part in SPIR-V's memory model: it is made available or visible at the
    scope of that name, or is only "NonPrivate".

    One that is `of_copy` moves a piece of a whole struct or array, which may be padding or not yet written.
    """

    volatile = Attribute(bool, False)
    hint = Attribute(str, "", ("", "read_only", "streaming"))
    coherence = Attribute(str, "", ("", "NonPrivate", *SPIRV_SCOPES))
    of_copy = Attribute(bool, False)

    @property
    def is_ordinary(self) -> bool:
        """Whether passes may merge, move and drop it as if no other thread were there."""
        return not self.volatile and not self.coherence


class Load(PlainAccess, name="memory.load", typing="scalar address -> any"):
    """The value at an address."""

    reads = True


class Store(PlainAccess, name="memory.store", typing="scalar address, any ->"):
    """Changes exactly the value's bytes."""

    writes = True


class Copy(Operation, name="memory.copy", typing="scalar ptr, scalar ptr, scalar int ->"):
    """Copies a number of bytes to the first address from the second. The two are equal or do not overlap."""

    reads = writes = top_only = True
    alignment = Attribute(int, 1, must_be=ALIGNMENT)


class Fill(Operation, name="memory.fill", typing="scalar ptr, int, scalar int ->"):
    """Sets bytes to the `i8` operand; the last operand says how many."""

    writes = top_only = True
    alignment = Attribute(int, 1, must_be=ALIGNMENT)

    def problem(self) -> str | None:
        return None if self.operands[1].type is I8 else "must fill with an i8"


class Ordered(Operation):
    """Takes part in the memory model, among the threads of its `scope`."""

    reads = writes = True
    scope = Attribute(str, "device", SCOPES)
    ordering = Attribute(str, "relaxed", ORDERINGS)


class Fence(Ordered, name="memory.fence", typing="->"):
    """Orders this thread's accesses before and after it."""


class AtomicAccess(Ordered, Access):
    """An access that no other thread of its scope can see half done.

    `spirv_operands` are a shader's own scope and memory semantics, which say more than `scope` and `ordering` can.
    """

    spirv_operands = Attribute[tuple[int, ...]](tuple, (), must_be=each(at_least(0)))

    def problem(self) -> str | None:
        counts = (0, 3 if isinstance(self, CompareExchange) else 2)
        if len(self.spirv_operands) not in counts:
            return "needs a scope and its memory semantics in 'spirv_operands'"
        fits = self.accessed.width > 1 and self.accessed.size.bit_count() == 1
        return super().problem() if fits else "needs a number whose size is a power of two"


def attributes_from_spirv(scope: int, *semantics: int) -> dict[str, Any]:
    """For an `AtomicAccess`, from SPIR-V's scope and its memory semantics for each outcome."""
    return {
        "scope": _SCOPES_BY_SPIRV_NAME.get(SPIRV_SCOPES[scope], "device"),
        "ordering": next((name for bit, name in _ORDERINGS_BY_SPIRV_BIT.items() if semantics[0] & bit), "relaxed"),
        "spirv_operands": (scope, *semantics),
    }


class AtomicLoad(AtomicAccess, name="memory.atomic_load", typing="scalar address -> any"):
    """Reads in one step."""


class AtomicStore(AtomicAccess, name="memory.atomic_store", typing="scalar address, any ->"):
    """Writes in one step."""


class Atomic(AtomicAccess, name="memory.atomic", typing="scalar address, any:T -> T"):
    """Combines the operand into memory in one step, and gives the old value.

    Most kinds are the `arith` operation of that name. "exchange" stores the operand. "increment" stores
    `old >= operand ? 0 : old + 1` and "decrement" stores `old == 0 || old > operand ? operand : old - 1`, unsigned.
    """

    ARITHMETIC: Any = ("add", "sub", "and", "or", "xor", "smin", "smax", "umin", "umax", "fadd", "fmin", "fmax")
    kind = Attribute(str, choices=(*ARITHMETIC, "exchange", "increment", "decrement"))

    def problem(self) -> str | None:
        number = FloatType if self.kind.startswith("f") else IntType
        suits = self.kind == "exchange" or isinstance(self.accessed.element, number)
        return super().problem() if suits else f"has the kind '{self.kind}', which does not suit {self.accessed}"


class CompareExchange(AtomicAccess, name="memory.compare_exchange", typing="scalar address, scalar int:T, T -> T"):
    """Stores the last operand if memory holds the one before it, in one step, and gives the old value."""


class Prefetch(Operation, name="memory.prefetch", typing="scalar ptr ->"):
    """A hint that the address will be used soon. It may be any address."""

    for_writing = Attribute(bool, False)
    writes = True
