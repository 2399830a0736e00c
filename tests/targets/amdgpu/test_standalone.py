"""Code objects for a plain `hipModuleLoad`."""

import ctypes
import re
import struct

import numpy as np

from crosslane.abi.gpu import Service
from crosslane.compilers.request import make_request
from crosslane.compilers.translation import translate
from crosslane.dialects import flow
from crosslane.interpreter import launch
from crosslane.targets.amdgpu.standalone import HEAP_BYTES, PrintBuffer, buffer_prints
from crosslane.transforms.inline import inline

MODULE = """
__device__ int counts[5] = {1, 2}, *second = counts + 1, unused;
__constant__ float gain = 2;
extern "C" __global__ void __launch_bounds__(128) bounded(float* x) { x[blockDim.x] = gain * *second; }
extern "C" __global__ void talks(int** p) { *p = new int(printf("%d", 1)); assert(p[1]); }
"""


def test_a_module_defines_its_variables_and_asks_only_for_what_hip_supplies(build):
    code = build(MODULE, block=None)
    sizes = {"counts": 20, "second": 8, "unused": 4, "gain": 4}
    assert not code.undefined and sizes.items() <= code.sizes.items()
    assert Service.REPORT not in code.listing and "amdhsa.printf" in code.listing
    assert int(re.search(r"\.bss +NOBITS +\w+ \w+ (\w+)", code.listing)[1], 16) >= HEAP_BYTES
    bounded, talks = code.kernels["bounded"], code.kernels["talks"]
    assert [kernel.fields["max_flat_workgroup_size"] for kernel in (bounded, talks)] == ["128", "1024"]
    assert bounded.places() == talks.places() == [(0, 8)]
    assert (bounded.offset_of("hidden_group_size_x"), talks.offset_of("hidden_printf_buffer")) == (8 + 12, 8 + 72)
    assert talks.offset_of("hidden_hostcall_buffer") is None
    assert "s_trap 2" in code.instructions()


def printed(body, threads, room):
    """The buffer is the kernel's argument here. It is read as HIP reads it, and the C library does the formatting."""
    unit = translate(make_request("test.cu", f'extern "C" __global__ void k(char* buffer) {{ {body} }}'))
    module = unit.module().clone({})
    inline(module)
    buffer_prints(module)
    for op in module.walk(PrintBuffer):
        op.replace_with(next(outer for outer in op.ancestors() if isinstance(outer, flow.Function)).body.arguments[0])
    buffer = np.full(8 + room, 0xA5, np.uint8)
    buffer[:8].view(np.uint32)[:] = 0, room
    launch(module, "k", 1, threads, buffer)
    records, lines = buffer[8:][: buffer[:4].view(np.uint32)[0]].tobytes(), []
    while records:
        size, flags = divmod(int.from_bytes(records[:4], "little"), 4)
        assert (flags, size % 16) == (0, 4)
        lines.append(formatted(records[4:size]))
        records = records[size:]
    return lines


def formatted(record):
    def take_string():
        nonlocal record
        text = record.partition(b"\0")[0]
        record = record[len(text) // 8 * 8 + 8 :]
        return text

    format, values, out = take_string(), [], ctypes.create_string_buffer(999)
    for kind in re.findall(rb"%[^a-km-z]*(.)", format):
        if kind == b"s":
            values.append(take_string())
        else:
            code, type = ("d", ctypes.c_double) if kind == b"f" else ("q", ctypes.c_int64)
            values.append(type(*struct.unpack_from(code, record)))
            record = record[8:]
    ctypes.CDLL(None).snprintf(out, 999, format, *values)
    return out.value.decode()


def test_printf_writes_hip_s_records():
    values = '"eight ch", -1 - threadIdx.x, "abcdefghijk", 2.5f, "", 1LL << 40, (int*)16'
    body = f'printf("%s|%d|%.3s|%.1f|%s|%lld|%p", {values});'
    assert sorted(printed(body, 2, 999)) == [f"eight ch|{n}|abc|2.5||{2**40}|0x10" for n in (-1, -2)]


def test_records_that_do_not_fit_are_dropped():
    assert printed('printf("%d", 7);', 9, 70) == ["7"] * 3
