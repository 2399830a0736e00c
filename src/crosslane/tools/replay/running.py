"""Running a captured launch again."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from crosslane.abi import textures
from crosslane.abi.executable import Executable
from crosslane.abi.interface import Signature
from crosslane.abi.layout import ArrayOf, Pointer, Scalar
from crosslane.abi.shaders import ShaderSignature
from crosslane.compilers.executables import executable_for
from crosslane.compilers.shaders import Shader, Shaders
from crosslane.compilers.translation import Unit, unit_of
from crosslane.runtime import Array, Device
from crosslane.runtime.binding import Call
from crosslane.runtime.cpu.function import CpuFunction
from crosslane.runtime.cpu.library import SOURCES
from crosslane.runtime.geometry import Geometry, check_geometry, check_groups, check_shared_memory
from crosslane.runtime.resources import Resource
from crosslane.tools.replay import dispatches
from crosslane.tools.replay.launches import Bound, Bytes, DamageError, Launch
from crosslane.tools.replay.memory import ALIGNMENT, Memory
from crosslane.tools.replay.pointers import arguments_of
from crosslane.tools.replay.stored_code import StoredCode

LISTENERS = SOURCES.with_name("replaying")


class Probed(NamedTuple):
    executable: Executable  # with its sites
    run: Callable[..., None]  # takes a `Listener`, and `prints=False` to drop what the kernel prints


class Replay:
    """One launch that `confinement.check` has passed, with its buffers on a device. Each run starts afresh.

    `text` is IR to run in place of its own.
    """

    def __init__(self, launch: Launch, device: Device, text: str = "", kept_alignment: int = ALIGNMENT) -> None:
        self.launch, self.device, self._code = launch, device, StoredCode.of(launch, text)
        interface = self._code.unit.interface
        if (obstacle := interface.needs_ptx) and device.target != "ptx":
            raise obstacle.refusal()
        self.memory = Memory(launch, device, {one.symbol: one.alignment for one in interface.variables}, kept_alignment)

    def run(self) -> list[Bytes]:
        """The outputs, which follow the launch's buffers."""
        self.memory.fill()
        if self._code.shaders and self._code.shader:
            self._dispatch(self._code.shaders, self._code.shader)
        else:
            signature, packed = self._code.kernel, self.memory.arguments
            executable, variables, geometry = self._compile(self._code.unit, packed)
            function = self.device.load(executable, _as_bytes(signature), variables, str)
            function.prepare(geometry, None)(*_arguments(signature, packed))
        self.device.synchronize()
        return self.memory.outputs()

    def probed(self, instrument: str) -> Probed:
        """On the cpu."""
        unit, packed = self._as_kernel()
        executable, variables, geometry = self._compile(unit, packed, instrument)
        function = self.device.load(executable, unit.interface.kernels[0], variables, str)
        assert isinstance(function, CpuFunction)
        return Probed(executable, functools.partial(function.run_probed, geometry, packed))

    def check(self) -> None:
        """On the cpu, under the checker, which raises CheckError. It must have started before this replay was made."""
        from crosslane.runtime import checking

        unit, packed = self._as_kernel(checked=True)
        executable, variables, geometry = self._compile(unit, packed, "check")
        signature, sizes = unit.interface.kernels[0], {}
        for name, offset, layout in [] if self._code.shader else arguments_of(signature):
            region = next((one for one in self.launch.regions if one.name == name), None)
            if isinstance(layout, Pointer) and region and not region.origin and not region.symbol:
                sizes[offset] = region.size
        checking.CheckedFunction(executable, signature, variables, str, self.device).run(geometry, packed, sizes)

    def _as_kernel(self, checked: bool = False) -> tuple[Unit, bytes]:
        """With its packed arguments, and the memory filled. A shader gives the kernel that it becomes."""
        self.memory.fill()
        packed, bounds = self.memory.arguments, self.launch.descriptors or ()
        if not ((shaders := self._code.shaders) and (shader := self._code.shader)):
            return self._code.unit, packed
        lowered = shaders.lowered(shaders.entry_points[0], shader, dispatches.variant_of(shader, bounds), checked)
        return unit_of(lowered), dispatches.kernel_arguments(shader, bounds, packed, self.memory.address_now)

    def _compile(self, unit: Unit, packed: bytes, instrument: str = "") -> tuple[Executable, list[Array], Geometry]:
        """With the executable's variables."""
        launch, device, declared = self.launch, self.device, unit.interface.kernels[0]
        geometry = check_geometry(declared, device.limits, launch.grid, launch.block, launch.shared_bytes)
        handles = (int.from_bytes(packed[at : at + 4], "little") for at in textures.texture_offsets(declared))
        modes = tuple(map(textures.mode_of, handles))
        shape = dataclasses.replace(geometry.shape, texture_modes=modes, instrument=instrument)
        executable = executable_for(unit, declared.symbol, shape, device)
        check_shared_memory(declared, device.limits, executable.static_shared_bytes, geometry.shared_bytes)
        return executable, [self._variable(symbol) for symbol in executable.variables], geometry

    def _variable(self, symbol: str) -> Array:
        if not (region := next((one for one in self.launch.regions if one.symbol == symbol), None)):
            raise DamageError(f"{self.launch.title} lacks its variable {symbol}")
        return self.memory.array_at(region.address, region.size)

    def _dispatch(self, shaders: Shaders, signature: ShaderSignature) -> None:
        resources = [
            [
                Resource(self._data(bound), bound.extent, dispatches.slot_of(descriptor, bound))
                for bound in dispatches.bound_to(descriptor, self.launch.descriptors or ())
            ]
            for descriptor in signature.descriptors
        ]
        groups = check_groups(signature.name, self.device.limits, self.launch.grid)
        Shader(shaders, signature.name, self.device)._run(groups, None, Call(resources, self.memory.arguments, []))

    def _data(self, bound: Bound) -> Array | None:
        return None if bound.address is None else self.memory.array_at(bound.address, bound.size)


def _as_bytes(signature: Signature) -> Signature:
    """With parameters that take any bits as they are."""
    parameters = []
    for one in signature.parameters:
        size = one.layout.size
        is_number = isinstance(one.layout, Scalar | Pointer)
        layout = Scalar(f"uint{8 * size}", size) if is_number else ArrayOf(Scalar("uint8", 1), size, size)
        parameters.append(dataclasses.replace(one, layout=layout))
    return dataclasses.replace(signature, parameters=tuple(parameters))


def _arguments(signature: Signature, packed: bytes) -> Iterator[int | bytes]:
    for one in signature.parameters:
        data = packed[one.offset : one.offset + one.layout.size]
        yield int.from_bytes(data, "little") if isinstance(one.layout, Scalar | Pointer) else data
