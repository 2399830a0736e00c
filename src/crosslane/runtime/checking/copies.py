"""Another device's arrays and variables on the cpu, for the length of one checked launch."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crosslane.abi.interface import Variable
from crosslane.abi.layout import POINTER_SIZE
from crosslane.errors import CheckError
from crosslane.runtime import dlpack
from crosslane.runtime.arrays import Array
from crosslane.runtime.base import Device
from crosslane.runtime.textures import ArrayView, Texture


class Copies:
    """What the launch has changed goes back at the end, after findings too."""

    def __init__(self, device: Device, cpu: Device) -> None:
        self._device, self._cpu = device, cpu
        self._arrays: dict[tuple[int, int], tuple[Array, NDArray[np.uint8], Array]] = {}  # with its bytes, and its twin
        self._own_bytes: dict[tuple[int, int], list[slice]] = {}

    def __enter__(self) -> Self:
        self._device.synchronize()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind and not issubclass(kind, CheckError):
            return
        for key, (array, before, twin) in self._arrays.items():
            after = _bytes(twin.host).copy()
            for part in self._own_bytes.get(key, ()):
                after[part] = before[part]
            if not np.array_equal(after, before):
                array._write(np.ndarray(array.shape, array.dtype, after))

    def add_variable(self, variable: Variable, array: Array, twin: Array) -> None:
        """Where its initial value is an address, each side keeps its own."""
        before, key = _bytes(array.numpy()), (array.address, array.nbytes)
        own = self._own_bytes[key] = [slice(one.offset, one.offset + POINTER_SIZE) for one in variable.relocations]
        given = before.copy()
        for part in own:
            given[part] = _bytes(twin.host)[part]
        _bytes(twin.host)[:] = given
        self._arrays[key] = array, before, twin

    def on_cpu(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: self.on_cpu(item) for name, item in value.items()}
        if isinstance(value, tuple | list):
            return (tuple if isinstance(value, tuple) else list)(map(self.on_cpu, value))
        if isinstance(value, ArrayView) and value.array.device is self._device:
            texels = self._twin(value.array)
            if isinstance(value, Texture):
                return self._cpu.texture(texels, value.sampler, channels=value.channels)
            return self._cpu.surface(texels, channels=value.channels)
        if isinstance(value, Array):
            return self._twin(value) if value.device is self._device else value
        return self._twin(self._device.from_dlpack(value)) if dlpack.is_on_a_card(value) else value

    def _twin(self, array: Array) -> Array:
        if (key := (array.address, array.nbytes)) not in self._arrays:
            before = _bytes(array.numpy())
            twin = (self._cpu.empty if array._is_blank else self._cpu.zeros)(array.shape, array.dtype)
            _bytes(twin.host)[:] = before  # unseen, so what is still the pattern of a blank array stays uninitialised
            self._arrays[key] = array, before, twin
        twin = self._arrays[key][2]
        if (twin.shape, twin.dtype) == (array.shape, array.dtype):
            return twin
        return self._cpu.from_dlpack(np.ndarray(array.shape, array.dtype, _bytes(twin.host)))


def _bytes(host: NDArray[Any] | None) -> NDArray[np.uint8]:
    assert host is not None
    return host.reshape(-1).view(np.uint8)
