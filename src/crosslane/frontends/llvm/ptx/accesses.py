"""Loads, stores, atomics and fences. A state space changes nothing, since an address is the same in all of them."""

from __future__ import annotations

from typing import Any

from crosslane.core.ir import Value
from crosslane.core.types import I32
from crosslane.dialects import memory
from crosslane.frontends.llvm.ptx.instruction import Handler, Instruction, elements_of

_SPACES = ("global", "shared", "shared::cta", "local", "const")
_SCOPES = {"cta": "block", "cluster": "device", "gpu": "device", "gl": "device", "sys": "system"}
_ORDERINGS = ("relaxed", "acquire", "release", "acq_rel")
_ATOMICS = {"exch": "exchange", "inc": "increment", "dec": "decrement", "and": "and", "or": "or", "xor": "xor"}


def _take_hints(op: Instruction, operands: int) -> bool:
    """Whether there were any. A cache policy comes as one more operand."""
    op.take(*_SPACES)
    op.operands = op.operands[:operands] if "L2::cache_hint" in op.modifiers else op.operands
    hints = [
        word for word in op.modifiers if word in ("nc", "ca", "cs", "lu", "wb", "wt") or word[:3] in ("L1:", "L2:")
    ]
    for hint in hints:
        op.take(hint)
    return bool(hints)


def _scope(op: Instruction) -> str:
    return _SCOPES[op.take(*_SCOPES) or "gpu"]


def _elements(op: Instruction, address: str, data: str) -> list[tuple[Value, str]]:
    """The address of each register of a vector."""
    count, base = int(op.take("v2", "v4", "v8")[1:] or 1), op.address(address)
    if len(parts := elements_of(data)) != count:
        raise op.malformed(f"needs {count} registers, not {len(parts)}")
    size = op.kind.type.size * op.kind.elements
    return [(op.b.offset(base, constant=index * size), part) for index, part in enumerate(parts)]


def _load(op: Instruction) -> None:
    is_hinted, type = _take_hints(op, 2), op.kind.type if op.kind.elements == 1 else I32
    data, address = op.expect_operands(2)
    attributes: dict[str, Any]
    if ordering := op.take(*_ORDERINGS):
        attributes = {"ordering": ordering, "scope": _scope(op)}
    else:  # programs poll with these, and with a plain load in an `asm volatile`
        attributes = {"volatile": op.take("volatile", "cg", "cv", "weak") not in ("", "weak")}
        attributes["volatile"] |= op.volatile and not is_hinted
    kind = memory.AtomicLoad if ordering else memory.Load
    for place, part in _elements(op, address, data):
        op.write(part, op.b(kind, place, type=type, alignment=type.size, **attributes), op.kind.signed)


def _store(op: Instruction) -> None:
    _take_hints(op, 2)
    op.take("cg", "weak")
    type, (address, data) = op.kind.type if op.kind.elements == 1 else I32, op.expect_operands(2)
    ordering = op.take(*_ORDERINGS)
    attributes = {"ordering": ordering, "scope": _scope(op)} if ordering else {"volatile": bool(op.take("volatile"))}
    kind = memory.AtomicStore if ordering else memory.Store
    for place, part in _elements(op, address, data):
        op.b.op(kind, place, op.read(part, type), types=(), alignment=type.size, **attributes)


def _atomic(op: Instruction) -> None:
    name, gives, (type, signed, count) = op.need(*_ATOMICS, "add", "min", "max", "cas"), op.opcode == "atom", op.kind
    operands = gives + 2 + (name == "cas")
    _take_hints(op, operands)
    op.take("noftz")
    address, *inputs = op.expect_operands(operands)[gives:]
    attributes: dict[str, Any] = {"ordering": op.take(*_ORDERINGS) or "relaxed", "scope": _scope(op)}
    if op.kind.is_float and name != "add":
        raise op.unsupported()
    if name != "cas":
        prefix = "f" if op.kind.is_float else "" if name == "add" else "us"[signed]
        attributes["kind"] = _ATOMICS.get(name, prefix + name)
    kind, base = memory.CompareExchange if name == "cas" else memory.Atomic, op.address(address)

    def update(index: int, *values: Value) -> Value:
        place = op.b.offset(base, constant=index * type.size)
        return op.b(kind, place, *(op.b.bitcast(value, type) for value in values), alignment=type.size, **attributes)

    if count == 1:
        old = update(0, *(op.read(text, type) for text in inputs))
    else:  # only each half is atomic
        old = op.joined(update(*each) for each in enumerate(op.pieces(op.read(inputs[0], I32), count)))
    if gives:
        op.give(old)


def _fence(op: Instruction) -> None:
    ordering = op.take("sc", "acq_rel", "acquire", "release") or ("sc" if op.opcode == "membar" else "acq_rel")
    op.b.op(memory.Fence, scope=_SCOPES[op.need(*_SCOPES)], ordering="seq_cst" if ordering == "sc" else ordering)


def _prefetch(op: Instruction) -> None:
    _take_hints(op, 1)
    op.take("L1", "L2")
    op.b.op(memory.Prefetch, op.address(*op.expect_operands(1)))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("ld", "ldu"), _load),
    "st": _store,
    **dict.fromkeys(("atom", "red"), _atomic),
    **dict.fromkeys(("membar", "fence"), _fence),
    **dict.fromkeys(("prefetch", "prefetchu"), _prefetch),
}
