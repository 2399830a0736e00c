"""The source's types as C++ types with the same layout."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crosslane.abi.layout import ArrayOf, Field, Layout, Pointer, Scalar, Struct, Vector
from crosslane.targets.cpp.names import Scope
from crosslane.targets.cpp.spelling import indented, listed

_SCALARS = {
    **{"bool": "bool", "float32": "float", "float64": "double"},
    **{"float16": "crosslane::Half", "bfloat16": "crosslane::BFloat16"},
}
_VECTOR_ELEMENTS = {
    **{"int8": "char", "int16": "short", "int32": "int", "int64": "longlong"},
    **{"uint8": "uchar", "uint16": "ushort", "uint32": "uint", "uint64": "ulonglong"},
    **{"float16": "half", "bfloat16": "bfloat16", "float32": "float", "float64": "double"},
}
_BYTE = Scalar("uint8", 1)


class _Record(NamedTuple):
    name: str
    alignment: int


def _bytes(size: int) -> ArrayOf:
    return ArrayOf(_BYTE, size, size)


def _start(field: Field) -> int:
    """In bits."""
    return 8 * field.offset + field.bit_offset


def _end(field: Field) -> int:
    return _start(field) + (field.bit_size or 8 * field.layout.size)


def _as_struct(layout: Vector) -> Struct:
    element, count = layout.element, layout.count
    fields = [Field(name, n * element.size, element) for n, name in enumerate("xyzw"[:count])]
    fields = fields if count <= 4 else [Field("elements", 0, ArrayOf(element, count, count * element.size))]
    return Struct(f"{_VECTOR_ELEMENTS.get(element.dtype, element.dtype)}{count}", tuple(fields), layout.size)


def _overlapping(fields: Sequence[Field]) -> Iterator[list[Field]]:
    group: list[Field] = []
    for field in sorted(fields, key=_start):
        if group and _start(field) >= max(map(_end, group)):
            yield group
            group = []
        group.append(field)
    yield from [group] if group else []


class Records:
    """Defines each struct at its first use, in `lines`."""

    def __init__(self, scope: Scope, namespace: str) -> None:
        self.scope, self.namespace = scope, namespace
        self.lines: list[str] = []
        self._known: dict[Struct, _Record] = {}

    def declarator(self, layout: Layout, name: str, visible: Scope | None = None) -> str:
        """`visible` has the names that may hide a type there."""
        match layout:
            case ArrayOf():
                return self.declarator(layout.element, f"{name}[{max(layout.count, 1)}]", visible)
            case Pointer():
                pointee = self._pointee(layout.pointee)
                type = self.declarator(pointee, "", visible) if pointee else "void"
                type = type if not layout.const else f"{type} const" if type.endswith("*") else f"const {type}"
                return f"{type}* {name}".rstrip()
            case Scalar():
                type = "char" if layout.plain_char else _SCALARS.get(layout.dtype, f"std::{layout.dtype}_t")
            case _:
                type = self.record(layout).name
                type = f"::{self.namespace}::{type}" if visible and type in visible.taken else type
        return f"{type} {name}".rstrip()

    def _pointee(self, layout: Layout | None) -> Layout | None:
        """A struct's fields are known only where it is also passed by value."""
        while isinstance(layout, ArrayOf):
            layout = layout.element
        if isinstance(layout, Struct) and not layout.fields:
            same = [known for known in self._known if (known.name, known.size) == (layout.name, layout.size)]
            return same[0] if len(same) == 1 and layout.name else None
        return layout

    def alignment(self, layout: Layout) -> int:
        if isinstance(layout, ArrayOf):
            return self.alignment(layout.element)
        return layout.size if isinstance(layout, Scalar | Pointer) else self.record(layout).alignment

    def record(self, layout: Struct | Vector) -> _Record:
        layout = _as_struct(layout) if isinstance(layout, Vector) else layout
        if layout not in self._known:
            self._known[layout] = self._define(layout)
        return self._known[layout]

    def _define(self, layout: Struct) -> _Record:
        # An empty class has no bytes to give, and may share its address with another member.
        fields = [field for field in layout.fields if _holds_data(field.layout)]
        if not fields and layout.size > 1:
            fields = [Field("bytes", 0, _bytes(layout.size))]
        alignment = max((self.alignment(field.layout) for field in fields), default=1)
        is_packed = bool(layout.size % alignment) or any(
            field.bit_size or field.offset % self.alignment(field.layout) for field in fields
        )
        name = self.scope.claim(layout.name, "Unnamed")
        scope, members, at = Scope([name]), [], 0
        fields = [Field(scope.claim(f.name, "field"), f.offset, f.layout, f.bit_offset, f.bit_size) for f in fields]
        for group in _overlapping(fields):
            start, end = _start(group[0]), max(map(_end, group))
            if len(group) > 1 and any(field.bit_size or _start(field) != start for field in group):
                start, end = max(start, at) // 8 * 8, -(-end // 8) * 8
                group = [Field(scope.claim("bytes", ""), start // 8, _bytes((end - start) // 8))]
            unit = 1 if is_packed else max(self.alignment(field.layout) for field in group)
            members += _gap(at, start, 1 if is_packed else 8 * unit)
            texts = [
                self.declarator(f.layout, f.name, scope) + f" : {f.bit_size}" * bool(f.bit_size) + ";" for f in group
            ]
            members += texts if len(texts) == 1 else ["union {", *indented(texts), "};"]
            at = end if is_packed else end + -(end - start) % (8 * unit)
        if fields:
            members += _gap(at, 8 * layout.size, 8 if is_packed else 8 * alignment)
        lines = [f"struct {name} {{", *indented(members), "};"]
        self.lines += ["#pragma pack(push, 1)", *lines, "#pragma pack(pop)"] if is_packed else lines
        self.lines += [
            f'static_assert(sizeof({name}) == {max(layout.size, 1)}, "the kernels have another layout");',
            "",
        ]
        return _Record(name, 1 if is_packed else alignment)


def _gap(start: int, end: int, alignment: int) -> list[str]:
    """All in bits. Bit-fields without a name fill it, since an initialiser skips those."""
    if start + -start % alignment == end:
        return []
    edges = [start, *range(start // 8 * 8 + 8, end, 8), end]
    return listed("std::uint8_t ", (f": {high - low}" for low, high in itertools.pairwise(edges)), ";")


def _holds_data(layout: Layout) -> bool:
    return layout.size > 0 and not (isinstance(layout, Struct) and not layout.fields and layout.size == 1)
