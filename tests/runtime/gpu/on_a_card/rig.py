"""What the checks share: the device, the stand-in's controls, and the kernels' meaning where they cannot be run."""

import contextlib
import ctypes
import gc
import json
import os
import struct
from pathlib import Path

import numpy as np
from stand_ins import LIBRARIES

import crosslane as xl
from crosslane.abi.gpu import Report

DEVICE = xl.device()
IS_CUDA = DEVICE.kind == "cuda"
DRIVER = ctypes.CDLL(LIBRARIES[DEVICE.kind])
SOURCE = Path(__file__).with_name("kernels.cu")
MODULE = xl.load(SOURCE)
ILLEGAL_ADDRESS = 700
BLOCK = 4  # of `increment`


def increment(source, target, stream=None):
    MODULE["increment"][1, BLOCK, 0, stream](source, target)


def ints(*values):
    return np.array(values, np.int32)


def settle():
    """Free now what earlier checks left behind."""
    gc.collect()
    DEVICE.synchronize()


def peek(address, count=1, dtype=np.int32):
    """Device memory as it is now, with no wait. None if it has been freed."""
    host, size = ctypes.c_void_p(), count * np.dtype(dtype).itemsize
    DRIVER.stand_in_host_pointer(ctypes.c_uint64(address), ctypes.c_uint64(size), ctypes.byref(host))
    return np.frombuffer((ctypes.c_char * size).from_address(host.value), dtype) if host else None


@contextlib.contextmanager
def logged():
    """Gives a list, which is filled with the driver's calls at the end."""
    calls = []
    with open(os.environ["STAND_IN_LOG"]) as log:
        log.seek(0, os.SEEK_END)
        yield calls
        calls += map(json.loads, log)


def named(calls, *words):
    return [call for call in calls if any(word in call["call"] for word in words)]


def _say(number, to, report):
    if to:
        peek(to)[0] = number
    used = peek(report + Report.USED, 1, np.uint64)
    record = struct.pack("<IIq16s", 32, 1, number, b"said %d\n")
    peek(report + Report.RECORDS + int(used[0]), 1, "V32")[0] = record
    used += 32
    if number < 0 and not peek(report + Report.FAILED)[0]:
        peek(report + Report.FAILED)[0] = 1
        peek(report + Report.MESSAGE, 1, "S99")[0] = b"kernels.cu:22:5: assertion failed: number >= 0\0say"


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_uint64)
def _play(name, address, size):
    packed = ctypes.string_at(address, size)
    words = struct.unpack_from(f"<{size // 8}Q", packed)
    try:
        match name.decode():
            case "increment":
                peek(words[1], BLOCK)[:] = peek(words[0], BLOCK) + 1
            case "chain":
                peek(words[0])[0] = 5
                peek(words[2])[0] = peek(words[1])[0]
            case "indirect":
                peek(words[3])[0] = peek(words[1])[0] + packed[0]
            case "biased":
                peek(words[0])[0] = peek(words[1])[0]
                peek(words[1])[0] += 1
            case "say":
                _say(*struct.unpack("<i4xQQ", packed))
    except TypeError:
        return ILLEGAL_ADDRESS
    return 0


if not IS_CUDA:
    DRIVER.stand_in_play_kernels(_play)
