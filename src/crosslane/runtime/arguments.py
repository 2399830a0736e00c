"""Python values as a kernel's packed arguments, with every check on them.

Each signature gets a tree of small packing functions, built once. They raise TypeError or ValueError with the
reason, and the levels above add the field's and the parameter's name.
"""

from __future__ import annotations

import functools
import math
import numbers
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosslane.abi.interface import Signature
from crosslane.abi.layout import ArrayOf, Field, Layout, Pointer, Scalar, Struct, Vector
from crosslane.errors import LaunchError
from crosslane.runtime import dlpack
from crosslane.runtime.arrays import Array, Memory
from crosslane.runtime.dtypes import dtype_of, integer_range, pointee_rule, scalar_dtype
from crosslane.runtime.textures import ArrayView


@dataclass(slots=True)
class PointerUse:
    """An array that was given for a pointer. It must stay alive while the kernel runs."""

    memory: Memory
    is_written: bool  # the pointer is not const
    offset: int = 0  # of the pointer, in the packed arguments


MemoryOf = Callable[[object], Memory]
Pack = Callable[[Any, list[PointerUse]], bytes]  # adds the value's arrays to the list

_REAL_FORMATS = {"float16": "<e", "float32": "<f", "float64": "<d"}


class Packer:
    def __init__(self, signature: Signature, memory_of: MemoryOf) -> None:
        self._signature = signature
        self._steps = [(parameter, _packer(parameter.layout, memory_of)) for parameter in signature.parameters]

    def pack(self, arguments: Sequence[object]) -> tuple[bytes, list[PointerUse]]:
        signature = self._signature
        if len(arguments) != len(self._steps):
            names = ", ".join(parameter.name or "unnamed" for parameter in signature.parameters)
            plural = "s" * (len(self._steps) != 1)
            raise LaunchError(
                f"{signature.name} takes {len(self._steps)} argument{plural} ({names}), but got {len(arguments)}"
            )
        packed = bytearray(signature.size)
        uses: list[PointerUse] = []
        for (parameter, pack), value in zip(self._steps, arguments, strict=True):
            try:
                data = _at(parameter.offset, pack, value, uses)
            except (TypeError, ValueError) as error:
                name = f"'{parameter.name}'" if parameter.name else signature.parameters.index(parameter) + 1
                raise LaunchError(f"{signature.name}: parameter {name}: {error}") from None
            packed[parameter.offset : parameter.offset + len(data)] = data
        return bytes(packed), uses


def by_position(kernel: str, named: Mapping[str, object]) -> LaunchError:
    return LaunchError(f"{kernel} takes its arguments by position, but got '{min(named)}='")


def pack_number(layout: Scalar, value: object) -> bytes:
    """Raises TypeError or ValueError with the reason."""
    return _number_packer(layout)(value, [])


def describe(value: object) -> str:
    """A value's type, for a message."""
    if isinstance(value, Array):
        return repr(value)
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} with shape {value.shape}"
    if isinstance(value, numbers.Number):
        return f"the {type(value).__name__} {value}"
    return "None" if value is None else f"a {type(value).__name__}"


def host_view(value: object) -> NDArray[Any]:
    """The memory of an array of any library, never a copy."""
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, Array) and value.host is not None:
        return value.host
    if hasattr(value, "__dlpack__"):
        return dlpack.to_numpy(value)
    if hasattr(value, "__cuda_array_interface__"):
        raise ValueError("it is in a GPU's memory; copy it to the host first")
    raise TypeError(f"wants an array or None, but got {describe(value)}")


def host_memory(value: object) -> Memory:
    array = host_view(value)
    flags = array.flags
    return Memory(array.ctypes.data, array.dtype, flags.c_contiguous, flags.writeable, array, array.nbytes)


def _packer(layout: Layout, memory_of: MemoryOf) -> Pack:
    match layout:
        case Pointer():
            return _pointer_packer(layout, memory_of)
        case Scalar():
            return _number_packer(layout)
        case Vector():
            step = layout.element.size
            fields = tuple(Field(name, i * step, layout.element) for i, name in enumerate("xyzw"[: layout.count]))
            return _struct_packer(Struct("the vector", fields, layout.size), memory_of)
        case ArrayOf():
            return _array_packer(layout, memory_of)
        case Struct():
            return _struct_packer(layout, memory_of)


def _pointer_packer(layout: Pointer, memory_of: MemoryOf) -> Pack:
    dtype, alignment = pointee_rule(layout)
    accepted = [dtype]
    if isinstance(layout.pointee, Pointer):
        accepted.append(np.dtype(np.int64))
    elif isinstance(layout.pointee, Vector) and layout.pointee.count == 2 and dtype in (np.float32, np.float64):
        accepted.append(np.dtype(f"c{layout.pointee.size}"))  # cuComplex is float2

    def pack(value: object, uses: list[PointerUse]) -> bytes:
        if value is None:
            return bytes(layout.size)
        memory = memory_of(value)
        if memory.dtype.hasobject:
            raise TypeError("the array holds Python objects")
        if dtype is not None and memory.dtype not in accepted:
            raise TypeError(f"wants an array of dtype {dtype}, but got {memory.dtype}")
        if not memory.contiguous:
            raise ValueError("the array is not C-contiguous; np.ascontiguousarray makes a copy that is")
        if not (memory.writable or layout.const):
            raise ValueError("the array is read-only, and the pointer is not const")
        if memory.address % alignment:
            raise ValueError(f"the array is misaligned: its address must be a multiple of {alignment}")
        uses.append(PointerUse(memory, not layout.const))
        return memory.address.to_bytes(layout.size, "little")

    return pack


def _number(value: Any) -> Any:
    """NumPy's scalars and arrays of shape () as Python's numbers."""
    return value.item() if isinstance(value, np.generic | np.ndarray) and value.ndim == 0 else value


@functools.cache
def _number_packer(layout: Scalar) -> Pack:
    return _real_packer(layout) if "float" in layout.dtype else _integer_packer(layout)


def _integer_packer(layout: Scalar, bits: int = 0) -> Pack:
    least, most = integer_range(scalar_dtype(layout.dtype), bits)
    name = f"a field of {bits} bits" if bits else layout.dtype

    def pack(value: object, uses: list[PointerUse]) -> bytes:
        number = _number(value)
        if layout.plain_char and isinstance(number, bytes) and len(number) == 1:
            return number
        if isinstance(value, ArrayView) and layout.dtype == "uint64" and layout.handle_of in ("", value.kind):
            return value.handle.to_bytes(layout.size, "little")
        if not isinstance(number, int):
            if kind := layout.handle_of:
                raise TypeError(f"wants a {kind}, which Device.{kind} makes, but got {describe(value)}")
            raise TypeError(f"wants an integer ({layout.dtype}), but got {describe(value)}")
        if not least <= number <= most:
            raise ValueError(f"{number} does not fit in {name}, which holds {least} to {most}")
        return number.to_bytes(layout.size, "little", signed=least < 0)

    return pack


def _real_packer(layout: Scalar) -> Pack:
    def encode(number: float) -> bytes:
        if layout.dtype in _REAL_FORMATS:
            return struct.pack(_REAL_FORMATS[layout.dtype], number)
        with np.errstate(over="ignore"):
            rounded = np.array(number, scalar_dtype(layout.dtype))
        if math.isinf(rounded) and not math.isinf(number):
            raise OverflowError
        return rounded.tobytes()

    def pack(value: object, uses: list[PointerUse]) -> bytes:
        number = _number(value)
        if not isinstance(number, int | float):
            raise TypeError(f"wants a real number ({layout.dtype}), but got {describe(value)}")
        try:
            return encode(float(number))
        except OverflowError:
            raise ValueError(f"{number} does not fit in {layout.dtype}") from None

    return pack


def _at(offset: int, pack: Pack, value: object, uses: list[PointerUse]) -> bytes:
    earlier = len(uses)
    data = pack(value, uses)
    for use in uses[earlier:]:
        use.offset += offset
    return data


def _within(part: str, offset: int, pack: Pack, value: object, uses: list[PointerUse]) -> bytes:
    try:
        return _at(offset, pack, value, uses)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{part}: {error}") from None


def _is_sequence(value: object) -> bool:
    return isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _array_packer(layout: ArrayOf, memory_of: MemoryOf) -> Pack:
    pack_element = _packer(layout.element, memory_of)

    def pack(value: Any, uses: list[PointerUse]) -> bytes:
        if isinstance(value, bytes) and layout.element.size == 1 and len(value) <= layout.count:
            return value.ljust(layout.size, b"\0")
        if not _is_sequence(value) or len(value) != layout.count:
            raise TypeError(f"wants a sequence of {layout.count} elements, but got {describe(value)}")
        step = layout.element.size
        return b"".join(_within(f"element {i}", i * step, pack_element, item, uses) for i, item in enumerate(value))

    return pack


def _struct_packer(layout: Struct, memory_of: MemoryOf) -> Pack:
    packers = [
        _integer_packer(field.layout, field.bit_size)
        if field.bit_size and isinstance(field.layout, Scalar)
        else _packer(field.layout, memory_of)
        for field in layout.fields
    ]

    def pack(value: Any, uses: list[PointerUse]) -> bytes:
        if isinstance(value, np.void | np.ndarray) and value.dtype.type is np.void and value.size == 1:
            _check_record(value.dtype, layout)
            return value.tobytes()
        if isinstance(value, bytes) and len(value) == layout.size:
            return value
        bits = 0
        for index, item in _given_fields(value, layout).items():
            field = layout.fields[index]
            start, stop = _bit_span(field)
            data = _within(f"field '{field.name}'", field.offset, packers[index], item, uses)
            bits |= (int.from_bytes(data, "little") & (1 << stop - start) - 1) << start
        return bits.to_bytes(layout.size, "little")

    return pack


def _bit_span(field: Field) -> tuple[int, int]:
    start = 8 * field.offset + field.bit_offset
    return start, start + (field.bit_size or 8 * field.layout.size)


def _overlap(one: Field, other: Field) -> bool:
    return _bit_span(one)[0] < _bit_span(other)[1] and _bit_span(other)[0] < _bit_span(one)[1]


def _given_fields(value: Any, layout: Struct) -> dict[int, object]:
    """Values by the index of their field. Of the members of a union, exactly one is given."""
    fields = layout.fields
    names = [field.name for field in fields]
    if isinstance(value, Mapping):
        if unknown := [name for name in value if name not in names]:
            raise ValueError(f"{layout.name} has no field {unknown[0]!r}; it has {', '.join(names)}")
        given = {index: value[name] for index, name in enumerate(names) if name in value}
        for index, field in enumerate(fields):
            rivals = [fields[other].name for other in given if other != index and _overlap(field, fields[other])]
            if index in given and rivals:
                raise ValueError(f"the fields '{field.name}' and '{rivals[0]}' share their bytes; give one")
            if index not in given and not rivals and field.layout.size:
                raise ValueError(f"the field '{field.name}' of {layout.name} is missing")
        return given
    if not _is_sequence(value):
        raise TypeError(f"wants {layout.name} as a structured scalar, a tuple or a dict, but got {describe(value)}")
    positional: list[int] = []  # as in C's braces, a union takes its first member
    for index, field in enumerate(fields):
        if not positional or _bit_span(field)[0] >= _bit_span(fields[positional[-1]])[1]:
            positional.append(index)
    if len(value) != len(positional):
        wanted = ", ".join(names[index] for index in positional)
        raise ValueError(f"{layout.name} has {len(positional)} fields ({wanted}), but got {len(value)}")
    return dict(zip(positional, value, strict=True))


def _check_record(dtype: np.dtype[Any], layout: Struct) -> None:
    """The bytes are taken as they are, so catch what can be caught: the size, and fields of the same name."""
    if dtype.itemsize != layout.size or dtype.hasobject:
        raise TypeError(
            f"{layout.name} has {layout.size} bytes, but the dtype {dtype} has {dtype.itemsize}; "
            "align=True gives a dtype C's layout"
        )
    for field in layout.fields:
        if dtype.fields and field.name in dtype.fields and not field.bit_size:
            given, offset = dtype.fields[field.name][:2]
            if offset != field.offset:
                raise TypeError(f"the field '{field.name}' is at byte {field.offset}, but the dtype has it at {offset}")
            if isinstance(field.layout, Scalar) and not field.layout.plain_char and given != dtype_of(field.layout):
                raise TypeError(f"the field '{field.name}' is {field.layout.dtype}, but the dtype has {given}")
