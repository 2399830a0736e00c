"""Answers the cpu driver of a whole program, which is `driver/` with the same thread pool that Python uses.

Memory and launches stay within the program. It asks here only for what it has not seen before.
"""

from __future__ import annotations

import os
import struct
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from crosslane.abi.executable import ORDINARY_GRID_THREADS, Executable, LaunchShape
from crosslane.abi.interface import Signature, Variable
from crosslane.runtime.cpu import host, library
from crosslane.runtime.cpu.device import CpuDevice
from crosslane.runtime.cpu.failures import Failures
from crosslane.runtime.serving import Channel, DeviceCode, Field, NotFoundError, number
from crosslane.runtime.variables import initial_bytes
from crosslane.toolchain import cache, zig

_ABI = Path(__file__).parents[2] / "abi"
_ALIGNMENT = 256

T = TypeVar("T")


def driver() -> bytes:
    def build() -> bytes:
        sources = [path for path in sorted(library.SOURCES.glob("*.c")) if path.name != "python.c"]
        sources += sorted(library.SOURCES.with_name("driver").glob("*.c"))
        flags = ("-DXL_WHOLE_PROGRAM=1", f"-I{_ABI}", f"-I{library.SOURCES}")
        return zig.link_shared(zig.compile_c(sources, host.architecture(), *flags), "-Bsymbolic")

    key = cache.key("cpu driver", host.architecture(), cache.fingerprint("runtime/cpu"), cache.fingerprint("abi"))
    return cache.one_time_bytes(key, build)


def serve(device: CpuDevice, channel: Channel, load: Callable[[Sequence[bytes]], DeviceCode]) -> None:
    service = _Service(device, load)
    channel.send_driver(driver())
    channel.answer(lambda name, arguments: getattr(service, name)(*arguments))


@dataclass
class _Module:
    code: DeviceCode
    variables: Mapping[str, Variable]
    kernels: Mapping[str, Signature]
    addresses: dict[str, int] = field(default_factory=dict)

    def find(self, among: Mapping[str, T], image: bytes, symbol: bytes) -> T:
        for spelling in self.code.spellings(number(image), symbol.decode()):
            if spelling in among:
                return among[spelling]
        problem = "it is a const variable, which is compiled into its users, or __CUDA_ARCH__ hides it"
        raise NotFoundError(f"the device has no {symbol.decode()}: {problem}")


class _Service:
    """Each method is a request. The driver knows modules, kernels and executables by their place in these lists."""

    def __init__(self, device: CpuDevice, load: Callable[[Sequence[bytes]], DeviceCode]) -> None:
        self._device = device
        self._threads = device.threads
        self._load = load
        self._modules: list[_Module] = []
        self._kernels: list[tuple[_Module, Signature]] = []
        self._executables: list[tuple[Executable, Signature]] = []

    def describe(self) -> list[Field]:
        limits = self._device.limits
        sizes = (limits.threads, *limits.block, *limits.grid, limits.shared_bytes)
        return [host.processor_name(), host.memory_bytes(), self._threads, *sizes, ORDINARY_GRID_THREADS]

    def load(self, *images: bytes) -> list[Field]:
        """Gives the module, and how much memory is enough for its variables."""
        code = self._load(images)
        variables, kernels = code.interface.variables, code.interface.kernels
        self._modules.append(_Module(code, {v.symbol: v for v in variables}, {k.symbol: k for k in kernels}))
        return [len(self._modules) - 1, sum(v.layout.size + max(v.alignment, _ALIGNMENT) for v in variables)]

    def place(self, which: bytes, memory: bytes, *bindings: bytes) -> list[Field]:
        """Each binding is an image, a symbol and an address. Gives addresses, each with the bytes that belong there."""
        module, end = self._modules[number(which)], number(memory)
        for image, symbol, address in zip(bindings[::3], bindings[1::3], bindings[2::3], strict=True):
            module.addresses[module.find(module.variables, image, symbol).symbol] = number(address)
        placed = [variable for symbol, variable in module.variables.items() if symbol not in module.addresses]
        for variable in placed:
            module.addresses[variable.symbol] = start = end + -end % max(variable.alignment, _ALIGNMENT)
            end = start + variable.layout.size
        address_of = module.addresses.__getitem__
        return [part for one in placed for part in (address_of(one.symbol), initial_bytes(one, address_of))]

    def variable(self, which: bytes, image: bytes, symbol: bytes) -> list[Field]:
        module = self._modules[number(which)]
        variable = module.find(module.variables, image, symbol)
        return [module.addresses[variable.symbol], variable.layout.size]

    def kernel(self, which: bytes, image: bytes, symbol: bytes) -> list[Field]:
        module = self._modules[number(which)]
        signature = module.find(module.kernels, image, symbol)
        self._kernels.append((module, signature))
        parameters = b"".join(struct.pack("II", one.offset, one.layout.size) for one in signature.parameters)
        return [len(self._kernels) - 1, signature.max_threads, signature.size, parameters]

    def static_shared_bytes(self, kernel: bytes) -> list[Field]:
        module, signature = self._kernels[number(kernel)]
        return [module.code.static_shared_bytes(signature.symbol)]

    def executable(self, kernel: bytes, block: bytes, huge_grid: bytes) -> list[Field]:
        module, signature = self._kernels[number(kernel)]
        shape = LaunchShape(struct.unpack("III", block), bool(number(huge_grid)))
        executable = module.code.executable(signature.symbol, shape)
        host.check_architecture(executable.code)
        self._executables.append((executable, signature))
        return [
            len(self._executables) - 1,
            executable.static_shared_bytes,
            bytes(library.descriptor_for(executable, self._threads)),
            b"".join(struct.pack("P", module.addresses[symbol]) for symbol in executable.variables),
            executable.code,
            executable.entry,
        ]

    def explain(self, which: bytes, entry: bytes, status: bytes, outcome: bytes) -> list[Field]:
        executable, signature = self._executables[number(which)]
        failures = Failures(executable, signature.name, number(entry), os.fspath)
        failure = failures.explain(library.Status(number(status)), library.Outcome.from_buffer_copy(outcome))
        print(f"crosslane: error: {failure}", file=sys.stderr)
        return []
