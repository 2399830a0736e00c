"""Serve a running program, which starts this by itself. `abi/driver.h` says how."""

from __future__ import annotations

import socket
from collections.abc import Sequence
from functools import partial

from crosslane import runtime
from crosslane.compilers.programs.device_code import DeviceCode
from crosslane.errors import Error
from crosslane.runtime.serving import Channel


def run_words(words: Sequence[str]) -> None:
    try:
        channel = Channel(socket.socket(fileno=0))
    except OSError:
        raise Error("this command is for programs that `crosslane cc` built, which start it themselves") from None
    device = runtime.device()
    device.serve(channel, partial(DeviceCode, device=device))
