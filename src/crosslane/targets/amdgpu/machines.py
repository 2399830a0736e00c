"""The AMD processors, by name."""

from __future__ import annotations

from dataclasses import dataclass

from crosslane.abi.amd import PROCESSORS
from crosslane.errors import NOWHERE, CompileError
from crosslane.targets.gpu import Limits
from crosslane.toolchain.llvm import Processor

DEFAULT = "gfx90a"
_SHARED_KIB = {"gfx950": 160, "gfx1250": 320, "gfx1251": 320}
_PRIVATE_BYTES = 120 << 10  # of the 128 KiB that a lane can have; the rest is for spilt registers


@dataclass(frozen=True)
class Machine:
    name: str

    @property
    def generation(self) -> int:
        return int(self.name[3:-2])

    @property
    def wave_size(self) -> int:
        return 64 if self.generation == 9 else 32

    @property
    def has_remote_atomics(self) -> bool:
        """Whether every atomic instruction for the device's scope also works on the host's memory."""
        return self.generation >= 12 or self.name in ("gfx942", "gfx950")

    @property
    def has_dot_products(self) -> bool:
        return self.name not in ("gfx900", "gfx902", "gfx904", "gfx909", "gfx90c", "gfx1010", "gfx1013")

    @property
    def limits(self) -> Limits:
        shared = _SHARED_KIB.get(self.name, 64) << 10
        return Limits(self.name, shared, parameter_bytes=32764, private_bytes=_PRIVATE_BYTES, shared_alignment=16)

    @property
    def processor(self) -> Processor:
        return Processor("amdgcn-amd-amdhsa", self.name, f"+wavefrontsize{self.wave_size}")


def machine_named(name: str | None) -> Machine:
    processor = (name or DEFAULT).partition(":")[0]  # settings such as ":xnack-" make no difference
    if processor not in PROCESSORS:
        known = ", ".join(PROCESSORS)
        raise CompileError.at(NOWHERE, f"no AMD architecture is named '{name}'; the known ones are {known}")
    return Machine(processor)
