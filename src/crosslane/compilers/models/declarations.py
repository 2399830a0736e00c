"""What a model says of its inputs: fixing their open sizes, and checking a run against them."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from crosslane.errors import CompileError, LaunchError, Location
from crosslane.frontends.tensors.source import Declared
from crosslane.runtime import Array, Device
from crosslane.runtime.arguments import describe
from crosslane.runtime.arrays import converted, to_numpy
from crosslane.runtime.dlpack import is_on_a_card
from crosslane.runtime.dtypes import scalar_dtype
from crosslane.runtime.models.runners import Input

Sizes = Mapping[str, int | Sequence[int]]  # an open size's value, or an input's whole shape


def spelt(shape: Iterable[int | str] | None) -> str:
    return "[...]" if shape is None else f"[{', '.join(str(extent) or '?' for extent in shape)}]"


def listed(declared: Iterable[Declared]) -> str:
    return ", ".join(f"'{one.name}' {one.dtype}{spelt(one.shape)}" for one in declared) or "nothing"


def with_sizes(inputs: Sequence[Declared], sizes: Sizes, file: str) -> tuple[Declared, ...]:
    def refusal(message: str) -> CompileError:
        return CompileError.at(Location(file), f"{message}; it takes {listed(inputs)}")

    by_name = {one.name: one for one in inputs}
    named = {extent for one in inputs for extent in one.shape or () if isinstance(extent, str) and extent}
    values: dict[int | str, int] = {}
    for name, given in sizes.items():
        shape = tuple(map(operator.index, given if isinstance(given, Iterable) else [given]))
        if min(shape, default=0) < 0:
            raise refusal(f"'{name}' cannot have a negative size")
        if name in named and len(shape) == 1:
            values[name] = shape[0]
        elif name not in by_name:
            raise refusal(f"'{name}' is one number" if name in named else f"no open size or input is named '{name}'")
        elif _fits(shape, by_name[name]):
            by_name[name] = replace(by_name[name], shape=shape)
        else:
            raise refusal(f"'{name}' cannot have the shape {spelt(shape)}")
    return tuple(
        replace(one, shape=one.shape and tuple(values.get(extent, extent) for extent in one.shape))
        for one in by_name.values()
    )


def checked_inputs(declared: Sequence[Declared], given: Mapping[str, object], device: Device) -> dict[str, Input]:
    """In the order of their declarations."""
    if not isinstance(given, Mapping):
        raise LaunchError(f"run takes a dict of arrays by name, not {describe(given)}; expected {listed(declared)}")
    names = {one.name for one in declared}
    if not names.issuperset(given):
        stray = next(name for name in given if name not in names)
        raise LaunchError(f"the model has no input {stray!r}; it takes {listed(declared)}")
    if missing := [one for one in declared if one.name not in given and not one.has_default]:
        raise LaunchError(f"{'an input is' if len(missing) == 1 else 'inputs are'} missing: {listed(missing)}")
    return {one.name: _checked(one, given[one.name], device) for one in declared if one.name in given}


def _fits(shape: Sequence[int], declared: Declared) -> bool:
    if declared.shape is None:
        return True
    pairs = zip(shape, declared.shape, strict=False)
    return len(shape) == len(declared.shape) and all(type(wanted) is str or own == wanted for own, wanted in pairs)


def _checked(declared: Declared, value: object, device: Device) -> Input:
    dtype = scalar_dtype(declared.dtype)
    try:
        array = value if type(value) is np.ndarray else _as_array(value, dtype, device)
        if array.dtype != dtype and array.dtype.name != dtype.name:  # the order of the bytes may differ
            raise TypeError(f"its dtype is {array.dtype}")
        if not _fits(array.shape, declared):
            raise ValueError(f"its shape is {spelt(array.shape)}")
    except (TypeError, ValueError) as error:
        wanted = f"{declared.dtype}{spelt(declared.shape)}"
        raise LaunchError(f"input '{declared.name}' must be {wanted}, but {error}") from None
    if isinstance(array, Array) or (array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned):
        return array
    return np.array(array, dtype, order="C")


def _as_array(value: object, dtype: np.dtype[Any], device: Device) -> Input:
    if isinstance(value, Array):
        return value if value.device is device and value.host is None else to_numpy(value)
    if is_on_a_card(value):
        return device.from_dlpack(value)
    if hasattr(value, "__array__") or hasattr(value, "__dlpack__"):
        return to_numpy(value)
    if not isinstance(value, int | float | list | tuple):
        raise TypeError(f"it is {describe(value)}")
    return converted(value, dtype)
