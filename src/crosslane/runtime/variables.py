"""A module's variables in a device's memory."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Mapping

import numpy as np

from crosslane.abi.interface import Variable
from crosslane.abi.layout import POINTER_SIZE, ArrayOf
from crosslane.errors import DeviceError
from crosslane.runtime.arrays import Array
from crosslane.runtime.base import Device
from crosslane.runtime.dtypes import dtype_of


def initial_bytes(variable: Variable, address_of: Callable[[str], int]) -> bytearray:
    """The rest is zero."""
    content = bytearray(variable.initial)
    for relocation in variable.relocations:
        end = relocation.offset + POINTER_SIZE
        content = content.ljust(end, b"\0")
        address = address_of(relocation.symbol) + relocation.addend
        content[relocation.offset : end] = address.to_bytes(POINTER_SIZE, "little")
    return content


class Variables:
    """Each is allocated and initialised at its first use, once for all the executables of a module."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._arrays: dict[Hashable, Array] = {}
        self._lock = threading.RLock()

    def array(self, symbol: str, declared: Mapping[str, Variable]) -> Array:
        """`declared` holds the variables of one translation, by symbol."""
        variable = declared[symbol]
        # Two translations of one source number their string literals differently.
        key = symbol if variable.name else (symbol, variable.initial, variable.layout.size)
        with self._lock:
            if key not in self._arrays:
                array = self._arrays[key] = self._allocate(variable)  # before its initial value, which may point at it
                if variable.initial or variable.relocations:
                    content = initial_bytes(variable, lambda target: self.array(target, declared).address)
                    array.copy_from(np.ndarray(array.shape, array.dtype, content.ljust(array.nbytes, b"\0")))
            return self._arrays[key]

    def _allocate(self, variable: Variable) -> Array:
        element, counts = variable.layout, []
        while isinstance(element, ArrayOf):  # a dtype holds at most 2 GB, so the counts stay out of it
            counts.append(element.count)
            element = element.element
        dtype = dtype_of(element)
        shape = (*counts, *dtype.shape)
        try:
            return self._device.allocate(shape, dtype.base, zeroed=True, alignment=max(variable.alignment, 256))
        except MemoryError:
            raise DeviceError(f"{self._device.name} is out of memory for the variable '{variable.name}'") from None
