"""The requests that every driver makes."""

from __future__ import annotations

import os
import struct
from abc import ABC, abstractmethod
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from crosslane.abi import textures
from crosslane.abi.executable import ORDINARY_GRID_THREADS, Executable, LaunchShape
from crosslane.abi.interface import Interface, Signature, Variable
from crosslane.runtime.base import Device
from crosslane.runtime.serving.channel import Channel, Field, NotFoundError, number
from crosslane.runtime.variables import initial_bytes
from crosslane.toolchain import native

_ABI = native.PACKAGE / "abi"
_ALIGNMENT = 256
_SHARED = Path(__file__).with_name("driver")

OBSERVER_VARIABLE = "CROSSLANE_OBSERVER"  # the socket of a process that observes programs

T = TypeVar("T")


class DeviceCode(Protocol):
    """Images that were loaded together."""

    interface: Interface

    def spellings(self, image: int, symbol: str) -> list[str]:
        """What the interface may call one image's symbol, the likelier first."""

    def executable(self, symbol: str, shape: LaunchShape) -> Executable: ...

    def static_shared_bytes(self, symbol: str) -> int: ...


class Compiler(Protocol):
    """What a service needs of the compiler, which the runtime cannot import."""

    def load(self, images: Sequence[bytes]) -> DeviceCode: ...

    def plan_product(self, request: bytes) -> bytes:
        """As `abi/products.h` has them."""


def build_driver(sources: Sequence[Path], *flags: str) -> bytes:
    """The shared object of a device's own C files and those in `driver/`."""
    return native.shared_object([*sources, *sorted(_SHARED.glob("*.c"))], [_ABI], *flags)


def _observing_layer() -> bytes:
    layer = sorted((native.PACKAGE / "runtime/observing/layer").glob("*.c"))
    return native.shared_object([*layer, _SHARED / "messages.c"], [_ABI])


@dataclass
class _Module:
    code: DeviceCode
    variables: Mapping[str, Variable]
    kernels: Mapping[str, Signature]
    bound: list[Variable] = field(default_factory=list)  # those that live in the host's memory
    addresses: dict[str, int] = field(default_factory=dict)  # as kernels see them
    host_addresses: dict[str, int] = field(default_factory=dict)

    def find(self, among: Mapping[str, T], image: bytes, symbol: bytes) -> T:
        for spelling in self.code.spellings(number(image), symbol.decode()):
            if spelling in among:
                return among[spelling]
        problem = "it is a const variable, which is compiled into its users, or __CUDA_ARCH__ hides it"
        raise NotFoundError(f"the device has no {symbol.decode()}: {problem}")

    def unbound(self) -> list[Variable]:
        bound = {variable.symbol for variable in self.bound}
        return [variable for symbol, variable in self.variables.items() if symbol not in bound]


class Service(ABC):
    """Each method after `run` is a request. The driver knows modules and kernels by their place in these lists."""

    instrument = ""  # of the executables
    counter_names: tuple[str, ...] = ()  # as `driver/observed.h` reads them
    copies_on_the_host = False  # where the device's markers do not see it

    def __init__(self, device: Device, compiler: Compiler) -> None:
        self._limits, self._device_name = device.limits, device.name
        self._compiler = compiler
        self._modules: list[_Module] = []
        self._kernels: list[tuple[_Module, Signature]] = []

    @abstractmethod
    def _device_fields(self) -> list[Field]:
        """What the driver takes after the limits."""

    @abstractmethod
    def _code_fields(self, executable: Executable, signature: Signature, variables: bytes) -> list[Field]:
        """What the driver's `load_executable` takes. `variables` is the table of their addresses."""

    def _more_fields(self, executable: Executable, signature: Signature, shape: LaunchShape) -> list[Field]:
        """What follows those for the instrument."""
        return []

    def _respond(self, name: str, arguments: list[bytes]) -> Sequence[Field] | None:
        fields: Sequence[Field] | None = getattr(self, name)(*arguments)
        return fields

    def _after_batch(self) -> None:  # noqa: B027
        """Before it waits for more."""

    def run(self, channel: Channel, driver: bytes) -> None:
        self._driver = driver
        channel.send_driver(_observing_layer() if os.environ.get(OBSERVER_VARIABLE) else driver)
        channel.answer(self._respond, self._after_batch)

    def wrapped_driver(self) -> list[Field]:
        """For the layer that observes it."""
        observer = os.environ[OBSERVER_VARIABLE]
        return [self._driver, observer, self.copies_on_the_host, self._device_name, *self.counter_names]

    def describe(self) -> list[Field]:
        limits = self._limits
        sizes = (limits.threads, *limits.block, *limits.grid, limits.shared_bytes)
        return [*sizes, ORDINARY_GRID_THREADS, *self._device_fields()]

    def load(self, *images: bytes) -> list[Field]:
        """Gives the module, and whether it has variables."""
        code = self._compiler.load(images)
        variables, kernels = code.interface.variables, code.interface.kernels
        self._modules.append(_Module(code, {v.symbol: v for v in variables}, {k.symbol: k for k in kernels}))
        return [len(self._modules) - 1, bool(variables)]

    def bind(self, which: bytes, *bindings: bytes) -> list[Field]:
        """Each is an image, a symbol and an address. Gives how much memory is enough for the rest, then their sizes."""
        module = self._modules[number(which)]
        for image, symbol, address in zip(bindings[::3], bindings[1::3], bindings[2::3], strict=True):
            module.bound.append(variable := module.find(module.variables, image, symbol))
            module.host_addresses[variable.symbol] = number(address)
        enough = sum(variable.layout.size + max(variable.alignment, _ALIGNMENT) for variable in module.unbound())
        return [enough, *(variable.layout.size for variable in module.bound)]

    def place(self, which: bytes, memory: bytes, *bound: bytes) -> list[Field]:
        """Takes that memory, and where kernels see each binding. Gives addresses, each with its first bytes."""
        module, end = self._modules[number(which)], number(memory)
        module.addresses = {one.symbol: number(address) for one, address in zip(module.bound, bound, strict=True)}
        for variable in (placed := module.unbound()):
            module.addresses[variable.symbol] = start = end + -end % max(variable.alignment, _ALIGNMENT)
            end = start + variable.layout.size
        address_of = module.addresses.__getitem__
        return [part for one in placed for part in (address_of(one.symbol), initial_bytes(one, address_of))]

    def variable(self, which: bytes, image: bytes, symbol: bytes) -> list[Field]:
        module = self._modules[number(which)]
        variable = module.find(module.variables, image, symbol)
        return [module.host_addresses.get(variable.symbol) or module.addresses[variable.symbol], variable.layout.size]

    def kernel(self, which: bytes, image: bytes, symbol: bytes) -> list[Field]:
        module = self._modules[number(which)]
        signature = module.find(module.kernels, image, symbol)
        self._kernels.append((module, signature))
        parameters = b"".join(struct.pack("II", one.offset, one.layout.size) for one in signature.parameters)
        offsets = array("I", textures.texture_offsets(signature)).tobytes()
        return [
            len(self._kernels) - 1,
            signature.max_threads,
            signature.size,
            parameters,
            offsets,
            textures.MAX_VARIANTS,
        ]

    def static_shared_bytes(self, kernel: bytes) -> list[Field]:
        module, signature = self._kernels[number(kernel)]
        return [module.code.static_shared_bytes(signature.symbol)]

    def plan_product(self, request: bytes) -> list[Field]:
        return [self._compiler.plan_product(request)]

    def executable(self, kernel: bytes, block: bytes, huge_grid: bytes, texture_modes: bytes) -> list[Field]:
        module, signature = self._kernels[number(kernel)]
        modes = tuple(array("I", texture_modes))
        shape = LaunchShape(struct.unpack("III", block), bool(number(huge_grid)), modes, self.instrument)
        executable = module.code.executable(signature.symbol, shape)
        variables = b"".join(struct.pack("P", module.addresses[symbol]) for symbol in executable.variables)
        fields = self._code_fields(executable, signature, variables) + self._more_fields(executable, signature, shape)
        return [executable.static_shared_bytes, *fields]
