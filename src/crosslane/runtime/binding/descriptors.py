"""The value that is given for one descriptor, as its resources."""

from __future__ import annotations

import array
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosslane.abi.shaders import MAX_RESOURCE_BYTES, Block, Descriptor, ImageType, Kind, Sampler, Slot
from crosslane.runtime import dlpack
from crosslane.runtime.arguments import describe
from crosslane.runtime.arrays import Array
from crosslane.runtime.base import Device
from crosslane.runtime.binding import images
from crosslane.runtime.binding.blocks import least_size, pack_block
from crosslane.runtime.mipmaps import Mipmap
from crosslane.runtime.resources import Resource

_ARRAYS = (np.ndarray, Array)
_BUFFER_SLOTS = {is_whole: Slot(is_whole=is_whole) for is_whole in (False, True)}


def resources_of(descriptor: Descriptor, value: object, device: Device) -> list[Resource]:
    if descriptor.count is None:
        return [_resource(descriptor, value, device)]
    if not isinstance(value, list | tuple):
        raise TypeError(f"is an array of descriptors, and wants a list, but got {describe(value)}")
    if not value or descriptor.count not in (0, len(value)):
        raise ValueError(f"wants a list of {descriptor.count or 'one or more'}, but got one of {len(value)}")
    resources = []
    for index, item in enumerate(value):
        try:
            resources.append(_resource(descriptor, item, device))
        except (TypeError, ValueError) as error:
            raise ValueError(f"element {index}: {error}") from None
    return resources


def block_bytes(block: Block, value: Any, device: Device) -> NDArray[Any] | None:
    """Of a block that is given as its members, as bytes or as a NumPy scalar."""
    if isinstance(value, Mapping | tuple):
        value = pack_block(block, value, device)
    elif isinstance(value, np.generic):
        value = value.tobytes()
    return np.asarray(memoryview(value)) if isinstance(value, bytes | bytearray | memoryview | array.array) else None


def _resource(descriptor: Descriptor, value: Any, device: Device) -> Resource:
    if descriptor.block:
        return _buffer(descriptor.block, descriptor, value, device)
    if not descriptor.image:
        if not isinstance(value, Sampler):
            raise TypeError(f"wants an xl.Sampler, but got {describe(value)}")
        return Resource(None, (0, 0, 0), Slot(sampler=value))
    sampler = None
    if descriptor.kind == Kind.COMBINED_IMAGE_SAMPLER:
        is_pair = isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], Sampler)
        value, sampler = value if is_pair else (value, Sampler())
    if isinstance(value, Mipmap):
        if descriptor.kind not in (Kind.SAMPLED_IMAGE, Kind.COMBINED_IMAGE_SAMPLER):
            raise TypeError("has one level, so it wants an array, but got an xl.Mipmap")
        return _image(descriptor.image, _array(value.texels, False, device), value.shapes, sampler, False)
    data = _array(value, descriptor.is_written, device)
    return _image(descriptor.image, data, [data.shape], sampler, descriptor.is_written)._replace(
        lender=_lender(value, data)
    )


def _buffer(block: Block, descriptor: Descriptor, value: object, device: Device) -> Resource:
    has_members = descriptor.kind == Kind.UNIFORM_BUFFER  # a tuple for a storage buffer is more likely its elements
    if not isinstance(value, _ARRAYS) and (has_members or not isinstance(value, Mapping | tuple)):
        value = value if (packed := block_bytes(block, value, device)) is None else packed
    data = _array(value, descriptor.is_written, device)
    if data.nbytes < block.size and data.nbytes < least_size(block):
        raise ValueError(f"the block has {block.size} bytes, but the array has only {data.nbytes}")
    return Resource(data, (data.nbytes, 1, 1), _BUFFER_SLOTS[descriptor.is_whole(data.nbytes)], _lender(value, data))


def _image(
    image: ImageType,
    data: NDArray[Any] | Array,
    shapes: list[tuple[int, ...]],
    sampler: Sampler | None,
    is_written: bool,
) -> Resource:
    extent, channels = images.measure(image, shapes[0])
    if shapes[1:]:
        images.check_levels(image, shapes)
    if channels == 3 and isinstance(data, np.ndarray) and image.format == "Unknown" and not is_written:
        data, channels = images.with_alpha(image, data.reshape(-1, 3)), 4
        _check_size(data)
    return Resource(data, extent, Slot(images.format_of(image, data.dtype, channels), sampler, levels=len(shapes)))


def _array(value: Any, is_written: bool, device: Device) -> NDArray[Any] | Array:
    data = value if isinstance(value, np.ndarray) else _foreign(value, device)
    if isinstance(data, np.ndarray):
        if data.dtype.hasobject:
            raise TypeError("the array holds Python objects")
        if not data.flags.c_contiguous:
            raise ValueError("the array is not C-contiguous; np.ascontiguousarray makes a copy that is")
        if is_written and not data.flags.writeable:
            raise ValueError("the array is read-only, and the shader writes it")
    _check_size(data)
    return data


def _foreign(value: Any, device: Device) -> NDArray[Any] | Array:
    if isinstance(value, Array):
        if value.host is not None:
            return value.host
        if value.device is not device:
            raise ValueError(f"the array is on {value.device.name}, not on {device.name}")
        return value
    if hasattr(value, "__dlpack__") and value.__dlpack_device__()[0] in dlpack.HOST_DEVICES:
        return dlpack.to_numpy(value)
    if hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__"):
        return device.from_dlpack(value)
    raise TypeError(f"wants an array, but got {describe(value)}")


def _lender(value: object, data: NDArray[Any] | Array) -> object:
    return None if data is value or isinstance(data, np.ndarray) else value


def _check_size(data: NDArray[Any] | Array) -> None:
    if data.nbytes > MAX_RESOURCE_BYTES:
        raise ValueError(f"the array has {data.nbytes:,} bytes, past the limit of {MAX_RESOURCE_BYTES:,} for a shader")
