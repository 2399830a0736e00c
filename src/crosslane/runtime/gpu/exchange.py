"""Other libraries' arrays on a card, through DLPack or the CUDA array interface."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from crosslane.runtime import dlpack
from crosslane.runtime.gpu.api import Card, DriverError, Result
from crosslane.runtime.gpu.libraries import library_of
from crosslane.runtime.gpu.streams import GpuStream

_checked: set[tuple[type, Card]] = set()


class Loan(NamedTuple):
    """Another library's array."""

    view: dlpack.View
    stream: int | None  # where that library will use it next; None if it is not known


def borrow(value: Any, stream: GpuStream) -> Loan:
    """Within the context. What `stream` runs from now on comes after the library's work on the array."""
    card = stream.device.context.card
    if not card.shares_memory:
        raise ValueError(f"it is in a GPU's memory that {stream.device.name} cannot reach; copy it to the host first")
    if not hasattr(value, "__dlpack__"):
        return _through_interface(value, stream)
    kind, index = value.__dlpack_device__()
    if kind != card.dlpack_type and (kind, card.dlpack_type) != (dlpack.CUDA_MANAGED, dlpack.CUDA):
        raise ValueError(f"it is in the memory of another kind of device than {stream.device.name}")
    if kind == card.dlpack_type:
        _check_index(index, stream)
    try:
        view = dlpack.view_of(value, stream=stream.handle)
    except ValueError as error:
        try:
            return _through_interface(value, stream)  # DLPack has no structs
        except (AttributeError, ValueError):
            raise error from None
    if view.address and (type(value), card) not in _checked:  # a library may have a copy of HIP's runtime of its own
        _index_of(view.address, card)
        _checked.add((type(value), card))
    return Loan(view, _current_stream(value, card))


def _through_interface(value: Any, stream: GpuStream) -> Loan:
    card = stream.device.context.card
    try:
        interface = value.__cuda_array_interface__
    except RuntimeError as error:
        raise ValueError(f"it cannot be exported: {error}") from error
    if interface.get("mask") is not None:
        raise ValueError("it has a mask")
    dtype = np.dtype(interface["typestr"])
    if dtype.kind == "V" and "descr" in interface:
        dtype = np.lib.format.descr_to_dtype(interface["descr"]) if interface["descr"][0][0] else dtype
    address, is_read_only = interface["data"]
    view = dlpack.View(
        address or 0, tuple(interface["shape"]), interface.get("strides"), dtype, not is_read_only, value
    )
    if 0 not in view.shape:
        _check_index(_index_of(view.address, card), stream)
    theirs = interface.get("stream") or _current_stream(value, card)
    if theirs in (None, 1):  # the protocol's number for the legacy stream, and all that its older versions know
        theirs = card.default_stream
    if theirs not in (card.default_stream, stream.handle):
        stream.follow(theirs)
    return Loan(view, theirs)


def _current_stream(value: object, card: Card) -> int | None:
    library = library_of(type(value))
    return (library.current_stream(card.facts.ordinal) or card.default_stream) if library else None


def _index_of(address: int, card: Card) -> int:
    try:
        return card.index_of(address)
    except DriverError as error:
        if error.result != Result.INVALID_VALUE:
            raise
        hint = "; import its library before crosslane looks for devices, so that both load one" * (card.kind == "hip")
        raise ValueError(f"{card.facts.library} does not know its memory{hint}") from None


def _check_index(index: int, stream: GpuStream) -> None:
    if index != stream.device.index:
        raise ValueError(f"it is on {stream.device.kind}:{index}, not on {stream.device.kind}:{stream.device.index}")
