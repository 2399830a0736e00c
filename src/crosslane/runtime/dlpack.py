"""DLPack, in and out.

NumPy's own importer has no bfloat16, and makes read-only arrays of the capsules of older producers.
"""

from __future__ import annotations

import ctypes
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crosslane.runtime.dtypes import scalar_dtype

CPU, CUDA, VULKAN, ROCM, CUDA_MANAGED = 1, 2, 7, 10, 13
HOST_DEVICES = {CPU, 3, 11}  # with the pinned host memory of CUDA and ROCm
_BFLOAT = 4
_TYPE_NAMES = {0: "int", 1: "uint", 2: "float", _BFLOAT: "bfloat", 5: "complex", 6: "bool"}
_READ_ONLY, _IS_COPIED = 1, 2


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class View(NamedTuple):
    """An array in any device's memory."""

    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None  # in bytes; None for C's order
    dtype: np.dtype[Any]
    writable: bool
    owner: object

    @property
    def is_contiguous(self) -> bool:
        if self.strides is None or 0 in self.shape:
            return True
        step = self.dtype.itemsize
        for size, stride in zip(reversed(self.shape), reversed(self.strides), strict=True):
            if size != 1 and stride != step:
                return False
            step *= size
        return True


def is_on_a_card(value: Any) -> bool:
    """Of an array of any library, which may have only the CUDA array interface."""
    if hasattr(value, "__dlpack_device__"):
        return value.__dlpack_device__()[0] not in HOST_DEVICES
    return hasattr(value, "__cuda_array_interface__")


def view_of(producer: Any, **options: Any) -> View:
    """Raises ValueError where the producer gives none."""
    try:
        try:
            capsule = producer.__dlpack__(max_version=(1, 0), **options)
        except TypeError:
            capsule = producer.__dlpack__(**options)
    except (BufferError, RuntimeError) as error:
        raise ValueError(f"it cannot be exported through DLPack: {error}") from error
    tensor, flags = _open(capsule)
    dtype = _dtype_of(tensor)
    strides = tuple(step * dtype.itemsize for step in tensor.strides[: tensor.ndim]) if tensor.strides else None
    writable = not flags & (_READ_ONLY | _IS_COPIED)  # what a kernel wrote to a copy would be lost
    # The capsule stays unconsumed, so it calls the producer's deleter when the last view has gone.
    return View(tensor.data + tensor.byte_offset, tuple(tensor.shape[: tensor.ndim]), strides, dtype, writable, capsule)


def to_numpy(producer: Any) -> NDArray[Any]:
    """A view of the producer's memory. Raises ValueError where NumPy can have none."""
    if producer.__dlpack_device__()[0] not in HOST_DEVICES:
        raise ValueError("it is in another device's memory; copy it to the host first")
    return _as_numpy(view_of(producer))


def from_numpy(array: NDArray[Any], **options: Any) -> object:
    """The capsule for `__dlpack__`."""
    if array.dtype.name != "bfloat16":
        return array.__dlpack__(**options)
    capsule = array.view(np.uint16).__dlpack__(**options)
    _open(capsule)[0].code = _BFLOAT
    return capsule


def from_view(view: View, device: tuple[int, int], **options: Any) -> object:
    """The capsule for memory that is not the host's. NumPy makes it, for its deleter, and never reads the memory."""
    capsule = from_numpy(_as_numpy(view), **options)
    tensor = _open(capsule)[0]
    tensor.device_type, tensor.device_id = device
    if 0 in view.shape:
        tensor.data = 0
    return capsule


def _as_numpy(view: View) -> NDArray[Any]:
    if 0 in view.shape:
        return np.empty(view.shape, view.dtype)
    interface = {
        "version": 3,
        "shape": view.shape,
        "typestr": f"|V{view.dtype.itemsize}",
        "strides": view.strides,
        "data": (view.address, not view.writable),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=view.owner)).view(view.dtype)


def _open(capsule: object) -> tuple[_Tensor, int]:
    name = _capsule_name(capsule)
    if name == b"dltensor":
        return _Tensor.from_address(_capsule_pointer(capsule, name)), 0
    versioned = _VersionedTensor.from_address(_capsule_pointer(capsule, b"dltensor_versioned"))
    if versioned.major != 1:
        raise ValueError(f"it uses version {versioned.major} of DLPack, and only version 1 is known")
    return versioned.tensor, versioned.flags


def _dtype_of(tensor: _Tensor) -> np.dtype[Any]:
    kind = _TYPE_NAMES.get(tensor.code)
    if kind is None or tensor.lanes != 1 or tensor.bits % 8:
        raise ValueError(f"its DLPack type (code {tensor.code}, {tensor.lanes} x {tensor.bits} bits) is not supported")
    return scalar_dtype(kind if kind == "bool" else f"{kind}{tensor.bits}")
