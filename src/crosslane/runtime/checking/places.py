"""An address as the source would spell it: a variable, and indices and fields within that."""

from __future__ import annotations

import json
import re
import struct
from typing import NamedTuple

from crosslane.abi.checks import Event, Home
from crosslane.abi.encoding import decode
from crosslane.abi.interface import PointerArgument
from crosslane.abi.layout import POINTER_SIZE, ArrayOf, Layout, Scalar, Struct, Vector
from crosslane.runtime.checking.library import RawFinding, Region
from crosslane.runtime.checking.plans import Plan

_BYTE = Scalar("uint8", 1)
_IN_DESCRIPTOR_ARRAY = re.compile(r"(.*)\.items(\[\d+\])\.data")
_UNNAMED = {
    Home.SHARED: "shared memory",
    Home.DYNAMIC_SHARED: "dynamic shared memory",
    Home.LOCAL: "a local variable",
    Home.CONSTANT: "a constant",
}


class Variable(NamedTuple):
    name: str  # empty if it has none
    address: int  # that its indices count from
    layout: Layout
    stand_in: str = ""  # for a name


class Place(NamedTuple):
    variable: str
    indices: tuple[int, ...]
    text: str
    element_size: int  # if the variable is an array
    is_offset: bool = False  # the variable points into its memory, and not at the start


def place_of(plan: Plan, arguments: bytes, found: RawFinding) -> Place:
    variable = _variable(plan, arguments, found)
    offset = (found.address - variable.address + 2**63) % 2**64 - 2**63
    if variable.stand_in:
        return Place("", (offset,), f"byte {offset} of {variable.stand_in}", 1)
    path, index, layout = variable.name, [], variable.layout
    element_size = _stride(layout) if isinstance(layout, ArrayOf) else 1
    is_outermost = True
    while isinstance(layout, ArrayOf | Struct | Vector):
        if not (is_outermost or offset) and found.size >= layout.size > 0:
            break
        if isinstance(layout, Struct):
            if not (fields := [field for field in layout.fields if field.offset <= offset]):
                break
            field = max(fields, key=lambda field: field.offset)
            path, layout, offset = ".".join(filter(None, (path, field.name))), field.layout, offset - field.offset
        elif isinstance(layout, Vector):
            if not 0 <= (lane := offset // layout.element.size) < min(layout.count, 4):
                break
            path, offset, layout = f"{path}.{'xyzw'[lane]}", offset % layout.element.size, layout.element
        else:
            step, offset = divmod(offset, _stride(layout))
            path, layout = f"{path}[{step}]", layout.element
            index.append(step)
        is_outermost = False
    text = f"byte {offset} of {path}" if offset and (found.size > 1 or not 0 <= offset < layout.size) else path
    return Place(path.partition("[")[0], tuple(index), text, element_size, variable.address != found.start)


def _stride(array: ArrayOf) -> int:
    return max(array.size // array.count if array.count else array.element.size, 1)


def _variable(plan: Plan, arguments: bytes, found: RawFinding) -> Variable:
    def value(argument: PointerArgument) -> int:
        return int.from_bytes(arguments[argument.offset : argument.offset + POINTER_SIZE], "little")

    if (declared := plan.objects.get(found.object)) and declared.home != Home.ARGUMENT:
        layout = decode(json.loads(declared.layout)) if declared.layout else ArrayOf(_BYTE, 0, 0)
        stand_in = "" if declared.name else _UNNAMED.get(Home(declared.home), "a variable")
        return Variable(declared.name, found.start, layout, stand_in)
    if declared:
        leading = [argument for argument in plan.arguments if argument.offset == declared.number]
    else:
        leading = [one for one in plan.arguments if 0 <= value(one) - found.start < max(found.extent, 1)]
        leading.sort(key=lambda one: (found.address - value(one)) % 2**64)
    if leading:
        return _of_argument(plan, arguments, leading[0], value(leading[0]))
    kind = "a block from malloc or new" if found.flags & Region.HEAP else "an allocation"
    return Variable("", found.start, _BYTE, kind)


def _of_argument(plan: Plan, arguments: bytes, argument: PointerArgument, address: int) -> Variable:
    """A shader says what it calls each of its descriptors."""
    in_array = _IN_DESCRIPTOR_ARRAY.fullmatch(argument.name)
    descriptor, element = in_array.groups() if in_array else (argument.name, "")
    for details in plan.of_event(Event.NAME):
        if details.name == descriptor:
            name, encoded, is_image = json.loads(details.layout)
            layout = decode(encoded)
            extent = struct.unpack_from("3i", arguments, argument.offset + POINTER_SIZE) if is_image else ()
            for count in extent[: 3 if extent[2:] > (1,) else 2 if extent[1:2] > (1,) else 1]:
                layout = ArrayOf(layout, count, count * layout.size)
            return Variable(name + element, address, layout)
    return Variable(argument.name, address, ArrayOf(argument.layout.pointee or _BYTE, 0, 0))
