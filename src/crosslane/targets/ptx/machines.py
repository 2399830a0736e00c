"""The NVIDIA architectures, by name."""

from __future__ import annotations

import re
from dataclasses import dataclass

from crosslane.abi.nvidia import ARCHITECTURES, PTX_VERSIONS
from crosslane.errors import NOWHERE, CompileError
from crosslane.targets.gpu import Limits
from crosslane.toolchain.llvm import Processor

DEFAULT = "sm_75"
SMALL_PARAMETER_BYTES = 4096
LARGE_PARAMETERS_VERSION = 81


@dataclass(frozen=True)
class Machine:
    name: str
    newest_version: int  # of PTX, that the driver takes
    is_for_one_card: bool = False

    @property
    def capability(self) -> int:
        return int(self.name[3:].rstrip("af"))

    @property
    def oldest_version(self) -> int:
        return ARCHITECTURES[self.name]

    @property
    def limits(self) -> Limits:
        parameters = 32764 if self.newest_version >= LARGE_PARAMETERS_VERSION else SMALL_PARAMETER_BYTES
        return Limits(self.name, static_shared_bytes=48 << 10, parameter_bytes=parameters, private_bytes=512 << 10)

    def processor(self, version: int) -> Processor:
        return Processor("nvptx64-nvidia-cuda", self.name, f"+ptx{version}")


def machine_named(name: str | None) -> Machine:
    found = re.fullmatch(r"(\w+)(?:\+ptx(\d\d))?", name or DEFAULT)
    if not found or found[1] not in ARCHITECTURES:
        known = ", ".join(ARCHITECTURES)
        raise CompileError.at(NOWHERE, f"no NVIDIA architecture is named '{name}'; the known ones are {known}")
    newest = max((version for version in PTX_VERSIONS if version <= int(found[2] or 99)), default=0)
    if newest < (needed := ARCHITECTURES[found[1]]):
        raise CompileError.at(NOWHERE, f"{found[1]} needs PTX {needed / 10}, which is newer than '{name}' allows")
    return Machine(found[1], newest, is_for_one_card=bool(found[2]))
