"""Memory as separate allocations, so far apart that a stray address lands in none."""

from __future__ import annotations

from typing import NamedTuple

from crosslane.core.types import Space, Type

_SPACING = 38  # the bits of an address below the number of its allocation
_START = 1 << (_SPACING - 1)
_LARGEST_ON_HEAP = 1 << 30
_UNINITIALISED = b"\xa5"  # not zero, so that a lost store of zero shows

# Constant and global pointers reach the same memory; they differ in what they promise.
_DEVICE_WIDE = (Space.GLOBAL, Space.CONSTANT)
_REACHES = {
    Space.GENERIC: tuple(Space),
    Space.GLOBAL: _DEVICE_WIDE,
    Space.CONSTANT: _DEVICE_WIDE,
    Space.SHARED: (Space.SHARED,),
    Space.PRIVATE: (Space.PRIVATE,),
}

Bits = int | tuple[int, ...]  # a scalar, or the lanes of a short vector


class Fault(Exception):
    """What a thread did wrong. The warp adds where, and which thread."""


class _Allocation(NamedTuple):
    name: str
    space: Space
    data: memoryview


class Storage:
    def __init__(self, lowest_address: int = 0) -> None:
        self._allocations: dict[int, _Allocation] = {}
        self._count = lowest_address >> _SPACING
        self._heap: set[int] = set()

    def attach(self, name: str, space: Space, data: memoryview) -> int:
        """Give an address to existing bytes."""
        self._count += 1
        self._allocations[self._count] = _Allocation(name, space, data)
        return self._count << _SPACING | _START

    def allocate(self, name: str, space: Space, size: int) -> int:
        return self.attach(name, space, memoryview(bytearray(_UNINITIALISED * size)))

    def release(self, address: int) -> None:
        del self._allocations[address >> _SPACING]

    def allocate_on_heap(self, size: int) -> int:
        if size > _LARGEST_ON_HEAP:
            return 0
        address = self.allocate("memory from the heap", Space.GLOBAL, size)
        self._heap.add(address)
        return address

    def free(self, address: int) -> None:
        if address in self._heap:
            self._heap.remove(address)
            self.release(address)
        elif address:
            raise Fault(f"freed the address {address:#x}, which is free already or did not come from malloc or new")

    def view(self, address: int, size: int, space: Space, alignment: int = 1, write: bool = False) -> memoryview:
        allocation = self._allocations.get(address >> _SPACING)
        verb = "write" if write else "read"
        if allocation is None:
            kind = "a null pointer" if address < 1 << 16 else f"the invalid address {address:#x}"
            raise Fault(f"{verb} through {kind}")
        name, home, data = allocation
        offset = address % (1 << _SPACING) - _START
        if not 0 <= offset <= len(data) - size:
            raise Fault(f"out-of-bounds {verb} of {size} bytes at offset {offset} of {name} ({len(data)} bytes)")
        if home not in _REACHES[space]:
            raise Fault(f"{verb} of {name}, which is in {home} memory, through a {space} pointer")
        if offset % alignment:
            raise Fault(f"misaligned {verb} at offset {offset} of {name}, where a multiple of {alignment} is needed")
        if write and (data.readonly or Space.CONSTANT in (home, space)):
            raise Fault(f"write to {name}, which is read-only")
        return data[offset : offset + size]

    def string(self, address: int) -> bytes:
        text = bytearray()
        while byte := self.view(address + len(text), 1, Space.GENERIC)[0]:
            text.append(byte)
        return bytes(text)


def read(view: memoryview, type: Type) -> Bits:
    bits = int.from_bytes(view, "little")
    return bits if type.lanes == 1 else tuple(bits >> lane * type.width & type.mask for lane in range(type.lanes))


def write(view: memoryview, type: Type, bits: Bits) -> None:
    if isinstance(bits, tuple):
        bits = sum(part << lane * type.width for lane, part in enumerate(bits))
    view[:] = bits.to_bytes(type.size, "little")
