"""NVIDIA's architectures and PTX versions, which the compiler and the runtime both choose by.

A machine is named "sm_90", or "sm_90+ptx84" where the driver takes no PTX newer than 8.4.
"""

from __future__ import annotations

from crosslane.errors import DeviceError

# Each architecture, with the first PTX version that has it. Code for an "a" runs on that architecture alone, and code
# for an "f" on its family; other code runs on every later card too.
ARCHITECTURES = {
    **{"sm_75": 63, "sm_80": 70, "sm_86": 71, "sm_87": 74, "sm_88": 90, "sm_89": 78, "sm_90": 78, "sm_90a": 80},
    **{"sm_100": 86, "sm_100a": 86, "sm_100f": 88, "sm_101": 86, "sm_101a": 86, "sm_101f": 88},
    **{"sm_103": 88, "sm_103a": 88, "sm_103f": 88, "sm_110": 90, "sm_110a": 90, "sm_110f": 90},
    **{"sm_120": 87, "sm_120a": 87, "sm_120f": 88, "sm_121": 88, "sm_121a": 88, "sm_121f": 88},
}

# Each PTX version, with the first driver that takes it, as `cuDriverGetVersion` counts.
PTX_VERSIONS = {
    **{63: 10000, 64: 10010, 65: 10020},
    **{70 + minor: 11000 + 10 * minor for minor in range(9)},
    **{80 + minor: 12000 + 10 * minor for minor in range(6)},
    **{86: 12070, 87: 12080, 88: 12090, 90: 13000},
}

_RENAMED = "sm_101"  # sm_110 since CUDA 13, whose tools refuse the old name


def machine_for(capability: tuple[int, int], driver_version: int) -> str:
    """The newest architecture whose code that card runs and that driver can read."""
    newest = max((version for version, driver in PTX_VERSIONS.items() if driver <= driver_version), default=0)
    number = 10 * capability[0] + capability[1]
    fitting = [
        name
        for name, version in ARCHITECTURES.items()
        if name[-1].isdigit() and int(name[3:]) <= number and version <= newest
        if name != _RENAMED or int(name[3:]) == number
    ]
    if fitting:
        return f"{fitting[-1]}+ptx{newest}"
    if newest:
        raise DeviceError(f"the card has compute capability {capability[0]}.{capability[1]}; crosslane needs 7.5")
    raise DeviceError(f"the driver is for CUDA {driver_version // 1000}.{driver_version % 1000 // 10}; update it")
