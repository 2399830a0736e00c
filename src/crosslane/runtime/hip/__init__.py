"""AMD's cards, through the HIP runtime of ROCm 6.1 or later. No compiler of ROCm's is needed.

With no runtime, looking for them costs a few failed `dlopen`s.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator

from crosslane.errors import DeviceError
from crosslane.runtime.base import Device

_NAMES = ("libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6")


def find_devices() -> list[Device]:
    reason = f"there is no HIP runtime ({_NAMES[0]}); with an AMD card, install ROCm 6.1 or later, or set $ROCM_PATH"
    for path, mode in _candidates():
        try:
            library = ctypes.CDLL(path, mode)
        except OSError as error:
            lacks_a_dependency = mode != os.RTLD_NOLOAD and not str(error).startswith(path)
            if lacks_a_dependency:
                reason = f"{path} cannot be loaded ({error}); repair the installation of ROCm"
            continue
        if hasattr(library, "hipGetDevicePropertiesR0600"):
            from crosslane.runtime.gpu.device import GpuDevice
            from crosslane.runtime.hip import card

            return [GpuDevice(found) for found in card.find_cards(library, path)]
        reason = f"{path} is from before ROCm 6; install ROCm 6.1 or later"
    raise DeviceError(reason)


def _candidates() -> Iterator[tuple[str, int]]:
    """One that is loaded comes first: PyTorch brings its own, and two would not know each other's streams."""
    yield from ((name, mode) for mode in (os.RTLD_NOLOAD, os.RTLD_LOCAL) for name in _NAMES)
    for prefix in (os.environ.get("ROCM_PATH"), os.environ.get("HIP_PATH"), "/opt/rocm"):
        if prefix and os.path.isdir(prefix):
            yield from ((os.path.join(prefix, "lib", name), os.RTLD_LOCAL) for name in _NAMES)
