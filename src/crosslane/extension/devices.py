"""A device that another package defines with one method. Its executables are IR text."""

from __future__ import annotations

import ctypes
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, SupportsIndex

from crosslane import registry
from crosslane.abi.executable import Dim3, Executable
from crosslane.abi.interface import Signature
from crosslane.abi.layout import Pointer, Scalar
from crosslane.compilers.translation import rename_files
from crosslane.core.ir import Operation
from crosslane.core.limits import deep_recursion
from crosslane.core.parser import parse_module
from crosslane.runtime import Array, Function, Stream, discovery
from crosslane.runtime.arguments import Packer, by_position
from crosslane.runtime.cpu.device import SynchronousDevice
from crosslane.runtime.geometry import Geometry
from crosslane.runtime.observing import Code, hooks


class Launch(NamedTuple):
    grid: Dim3
    block: Dim3
    shared_bytes: int  # of dynamic shared memory
    arguments: tuple[int, ...]  # the bits of each argument of the kernel's body
    variables: Mapping[str, int]  # the address of each of the module's variables, by symbol


class HostDevice(SynchronousDevice):
    """Its arrays are in the host's memory, and a launch has ended when it returns. A subclass sets `kind`."""

    target = "ir"
    promises = frozenset()

    @abstractmethod
    def prepare(self, kernel: Operation) -> Callable[[Launch], None]:
        """What runs a kernel, which is optimised code for one thread of one shape of block, with no calls."""

    @property
    def description(self) -> str:
        return (type(self).__doc__ or self.kind).strip().partition("\n")[0]

    @property
    def machine(self) -> str | None:
        return None

    @property
    def identity(self) -> str:
        return "any"

    def load(
        self, executable: Executable, signature: Signature, variables: Sequence[Array], locate: Callable[[str], str]
    ) -> Function:
        with deep_recursion():
            module = parse_module(executable.code.decode(), check=False)
            rename_files(module, locate)
            run = self.prepare(module.symbols()[executable.entry])
        return _Function(self, signature, dict(zip(executable.variables, variables, strict=True)), run)

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """Devices are told apart by identity, so one that is found by its name is not copied with its arrays."""
        is_found = self.kind in registry.devices and self in discovery.devices_of(self.kind)
        return (discovery.device, (self.name,)) if is_found else super().__reduce_ex__(protocol)


class _Function(Function):
    def __init__(
        self, device: HostDevice, signature: Signature, variables: Mapping[str, Array], run: Callable[[Launch], None]
    ) -> None:
        self.code, self._signature, self._variables, self._run = Code(signature), signature, variables, run
        self._device, self._packer = device, Packer(signature, device.memory_of)

    def prepare(self, geometry: Geometry, stream: Stream | None) -> Callable[..., None]:
        addresses = {symbol: array.address for symbol, array in self._variables.items()}

        def launch(*arguments: object, **named: object) -> None:
            if named:
                raise by_position(self._signature.name, named)
            packed, uses = self._packer.pack(arguments)
            memory = ctypes.create_string_buffer(packed)
            bits = tuple(
                int.from_bytes(packed[each.offset : each.offset + each.layout.size], "little")
                if isinstance(each.layout, Scalar | Pointer)
                else ctypes.addressof(memory) + each.offset
                for each in self._signature.parameters
            )
            with hooks.launching(self.code, self._device, stream, geometry, packed, hooks.buffers_of(uses)):
                hooks.running(partial(self._run, Launch(*geometry, bits, addresses)))

        return launch
