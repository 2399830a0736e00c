"""Launches of a kernel that takes texture or surface objects. It is compiled for the textures' modes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from crosslane.abi import textures
from crosslane.abi.interface import Signature
from crosslane.errors import LaunchError
from crosslane.runtime.arguments import Packer, by_position
from crosslane.runtime.base import Device
from crosslane.runtime.textures import ArrayView

Modes = tuple[int, ...]
Launch = Callable[..., None]


class TextureLaunch:
    """`prepare` gives the launch for some modes."""

    def __init__(self, signature: Signature, device: Device, prepare: Callable[[Modes], Launch]) -> None:
        self._signature, self._device, self._prepare = signature, device, prepare
        self._holders = [at for at, one in enumerate(signature.parameters) if textures.holds_objects(one.layout)]
        holders = tuple(signature.parameters[at] for at in self._holders)
        self._packer = Packer(replace(signature, parameters=holders), device.memory_of)
        self._whole_packer = Packer(signature, device.memory_of)
        self._offsets = textures.texture_offsets(signature)
        self._launches: dict[Modes, Launch] = {}

    def __call__(self, *arguments: Any, **named: object) -> None:
        name = self._signature.name
        if named:
            raise by_position(name, named)
        if len(arguments) != len(self._signature.parameters):
            self._whole_packer.pack(arguments)  # which raises
        given, plain = [arguments[at] for at in self._holders], list(arguments)
        for view in _views(given):
            if view.array.device is not self._device:
                raise LaunchError(f"{name} is on {self._device.name}, but got {view!r}")
        packed, _ = self._packer.pack(given)
        modes = tuple(textures.mode_of(int.from_bytes(packed[at : at + 4], "little")) for at in self._offsets)
        if modes not in self._launches:
            self._launches[modes] = self._prepare(modes)
        for at in self._holders:  # a number takes the devices' quick paths
            plain[at] = plain[at].handle if isinstance(plain[at], ArrayView) else plain[at]
        self._launches[modes](*plain)


def _views(value: object) -> Iterator[ArrayView]:
    if isinstance(value, ArrayView):
        yield value
    elif isinstance(value, Mapping | tuple | list):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _views(part)
