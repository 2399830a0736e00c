"""Arrays in a card's memory."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from crosslane.runtime import dlpack
from crosslane.runtime.arguments import host_memory
from crosslane.runtime.arrays import Array, CopyError, Memory
from crosslane.runtime.gpu import exchange
from crosslane.runtime.gpu.context import Allocation
from crosslane.runtime.gpu.streams import GpuStream

if TYPE_CHECKING:
    from crosslane.runtime.gpu.device import GpuDevice

_traits: dict[tuple[object, ...], object] = {}


class GpuArray(Array):
    device: GpuDevice

    def __init__(self, device: GpuDevice, view: dlpack.View) -> None:
        super().__init__(device, view.shape, view.dtype)
        self.view = view
        self.memory = Memory(view.address, view.dtype, True, view.writable, view.owner, self.nbytes)
        traits = _traits.setdefault((device, view.dtype, view.writable, view.address % 16), object())
        self.glance = traits, view.address  # as `libraries.Library.glance` gives; the token is quick to hash

    @property
    def address(self) -> int:
        return self.view.address

    def numpy(self) -> NDArray[Any]:
        host = np.empty(self.shape, self.dtype)
        stream = self.device.default_stream
        with self.device.context:
            if self.nbytes:
                stream.prepare_to_download()
                stream.transfer("to host", host.ctypes.data, self.address, self.nbytes)
            stream.finish()
            stream.settle()
        return host

    def copy_from(self, values: object) -> None:
        if not self.view.writable:
            raise CopyError("the array is read-only")
        if dlpack.is_on_a_card(values) and not isinstance(values, Array):
            try:
                values = share(self.device, values)
            except ValueError as error:
                raise CopyError(f"cannot copy from this array: {error}") from None
            self.copy_from(values)
            return self.device.default_stream.synchronize()  # its library may overwrite it next
        if not (isinstance(values, GpuArray) and self._can_take_bytes_of(values)):
            return super().copy_from(values)
        if self.nbytes:
            with self.device.context:
                self.device.default_stream.transfer("within device", self.address, values.address, self.nbytes)

    def _can_take_bytes_of(self, other: GpuArray) -> bool:
        is_alike = (other.device, other.dtype, other.shape) == (self.device, self.dtype, self.shape)
        return is_alike and abs(other.address - self.address) >= self.nbytes

    def _write(self, host: NDArray[Any]) -> None:
        if self.nbytes:
            whole = np.ascontiguousarray(host.view(f"V{self.dtype.itemsize}"))  # NumPy would leave out bit-fields
            with self.device.context:
                self.device.default_stream.transfer("to device", self.address, whole.ctypes.data, self.nbytes)
                self.device.default_stream.finish()

    def _bytes_at(self, offset: int, size: int) -> Array:
        part = dlpack.View(self.address + offset, (size,), None, np.dtype(np.uint8), self.view.writable, self)
        return GpuArray(self.device, part)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """A copy. One that was not asked for is read-only, since what was written to it would be lost."""
        if copy is False:
            raise ValueError(f"NumPy cannot view the memory of {self.device.name}")
        host = np.asarray(self.numpy(), dtype)
        host.flags.writeable = bool(copy)
        return host

    def __dlpack__(
        self, *, stream: int | None = None, dl_device: Any = None, copy: bool | None = None, **options: Any
    ) -> object:
        is_shared = self.device.context.card.shares_memory
        if not is_shared or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            if copy is False or (dl_device is not None and dl_device[0] != dlpack.CPU):
                raise BufferError(f"the array is in the memory of {self.device.name}")
            host = self.numpy()
            if dl_device is None and not copy and options.get("max_version"):
                host.flags.writeable = False  # as in `__array__`
            return dlpack.from_numpy(host, **options)
        if copy:
            return self.device.array(self).__dlpack__(stream=stream, **options)
        if stream not in (None, -1, 0, 1):  # no order is wanted, or it is that of the default stream
            with self.device.context:
                self.device.default_stream.precede([stream])
        return dlpack.from_view(self.view._replace(owner=self), self.__dlpack_device__(), **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device.context.card.dlpack_type, self.device.index

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """This waits, since PyTorch would pay no heed to a stream."""
        if not self.device.context.card.shares_memory:
            raise AttributeError(f"an array of {self.device.name} has no __cuda_array_interface__")
        self.device.synchronize()
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "data": (self.address if self.size else 0, not self.view.writable),
            "strides": None,
            "stream": None,
        }


def allocate(device: GpuDevice, shape: tuple[int, ...], dtype: np.dtype[Any], zeroed: bool, alignment: int) -> GpuArray:
    size = math.prod(shape) * dtype.itemsize
    with device.context as card:
        memory = Allocation(device.context, size, alignment)
        if zeroed and size:
            card.zero(memory.address, size, card.default_stream)
    return GpuArray(device, dlpack.View(memory.address, shape, None, dtype, True, memory))


def share(device: GpuDevice, value: object) -> GpuArray:
    if isinstance(value, GpuArray) and value.device is device:
        return value
    if not dlpack.is_on_a_card(value):
        host_memory(value)  # refuses what is no array
        raise ValueError(f"the array is in the host's memory, which {device.name} cannot share; `array` copies it")
    with device.context:
        view = exchange.borrow(value, device.default_stream).view
    if not view.is_contiguous:
        raise ValueError("the array is not C-contiguous, so its memory cannot be shared")
    array = GpuArray(device, view)
    device.context.release_with(array, lambda: view, array.nbytes)
    return array


def memory_of(stream: GpuStream, value: object) -> Memory:
    """Within the context. The owner is a NumPy array if the memory is the host's, and a `Loan` if it is a library's."""
    if isinstance(value, GpuArray):
        if value.device is not stream.device:
            raise ValueError(f"it is on {value.device.name}, and the kernel is on {stream.device.name}")
        return value.memory
    if isinstance(value, np.ndarray) or not dlpack.is_on_a_card(value):
        return host_memory(value)
    loan = exchange.borrow(value, stream)
    view = loan.view
    size = math.prod(view.shape) * view.dtype.itemsize
    return Memory(view.address, view.dtype, view.is_contiguous, view.writable, loan, size)
