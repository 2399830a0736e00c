"""The records of this package, and diagnostics, as JSON values, for the cache and for attributes in the IR."""

from __future__ import annotations

import dataclasses
from typing import Any

from crosslane.abi import executable, interface, layout, shaders
from crosslane.abi.annotations import is_of
from crosslane.errors import Diagnostic

_RECORDS: dict[str, Any] = {
    name: value
    for module in (executable, interface, layout, shaders)
    for name, value in vars(module).items()
    if dataclasses.is_dataclass(value)
} | {"Diagnostic": Diagnostic}


def encode(value: Any) -> Any:
    """Fields that hold their default, or None, are left out."""
    if isinstance(value, tuple):
        return [encode(item) for item in value]
    if isinstance(value, bytes):
        return {"hex": value.hex()}
    if dataclasses.is_dataclass(value):
        fields = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
        return {"is": type(value).__name__} | {f.name: encode(v) for f, v in fields if v not in (f.default, None)}
    return value


def decode(data: Any) -> Any:
    if isinstance(data, list | tuple):
        return tuple(decode(item) for item in data)
    if isinstance(data, dict):
        if "is" not in data:
            return bytes.fromhex(data["hex"])
        return _RECORDS[data["is"]](**{name: decode(item) for name, item in data.items() if name != "is"})
    return data


def is_encoded(data: Any, annotation: Any) -> bool:
    """Whether data from outside decodes to that type, down to each field."""
    try:
        return is_of(decode(data), annotation)
    except (LookupError, TypeError, ValueError):
        return False
