"""Inline PTX that only NVIDIA can run, in a program whose device is chosen when it starts."""

from __future__ import annotations

import ctypes
import os

from crosslane.abi.interface import Interface


def check_assembly(interface: Interface) -> None:
    """Refuses at build time where it can, since a program that ignores a failed launch would print nonsense."""
    if (obstacle := interface.needs_ptx) and not _may_run_on_nvidia():
        raise obstacle.refusal(" (to build for those alone, set CROSSLANE_DEVICE=cuda)")


def _may_run_on_nvidia() -> bool:
    if device := os.environ.get("CROSSLANE_DEVICE"):
        return device.partition(":")[0] == "cuda"
    try:
        ctypes.CDLL("libcuda.so.1")  # not started, since this process may yet fork
    except OSError:
        return False
    return True
