"""Whether data from outside is what a type annotation says."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints


def is_of(value: Any, annotation: Any) -> bool:
    """Down to each item of a tuple and each field of a record. A plain tuple may stand for a named one."""
    return _test_for(annotation)(value)


fields_of = cache(get_type_hints)


@cache
def _test_for(annotation: Any) -> Callable[[Any], bool]:
    origin, parts = get_origin(annotation), get_args(annotation)
    if annotation is Any:
        return lambda value: True
    if origin is UnionType:
        return lambda value: any(is_of(value, part) for part in parts)
    if origin is tuple and parts[-1] is ...:
        test = _test_for(parts[0])
        return lambda value: isinstance(value, tuple) and all(map(test, value))
    if origin is tuple:
        return lambda value: isinstance(value, tuple) and len(value) == len(parts) and all(map(is_of, value, parts))
    if hasattr(annotation, "_fields"):
        kinds = list(fields_of(annotation).values())
        lengths = range(len(kinds) - len(annotation._field_defaults), len(kinds) + 1)
        return lambda value: isinstance(value, tuple) and len(value) in lengths and all(map(is_of, value, kinds))
    hints = fields_of(annotation) if (names := getattr(annotation, "__match_args__", ())) else {}
    kind = origin or annotation
    return lambda value: isinstance(value, kind) and all(is_of(getattr(value, name), hints[name]) for name in names)
