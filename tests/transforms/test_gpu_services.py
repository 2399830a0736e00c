"""Kernels mean the same in the interpreter once their printing, failing, heap and grid barriers are plain accesses."""

import functools

import numpy as np
import pytest

from crosslane.abi.gpu import SERVICE_BYTES, SERVICE_HEAD_BYTES, Report, Service
from crosslane.abi.reports import read_report, record_bytes
from crosslane.core.passes import PassManager
from crosslane.dialects import gpu, memory
from crosslane.frontends.cpp import translate_cuda
from crosslane.frontends.source import Options, Source
from crosslane.interpreter import Interpreter
from crosslane.transforms.gpu_services import LOWER_SERVICES, lower_heap
from crosslane.transforms.pipelines import optimise
from crosslane.transforms.simplify import simplify

HEAP_ROOM = 8192

SOURCE = r"""
#include <cooperative_groups.h>
__global__ void greet(const char *format, int *results) {
    char word[3] = {'a', 'b', char('c' + threadIdx.x)};  // has no end
    results[0] = printf("%d %lld %.2f %-4s|%.3s %%s %*d %.*s %p %s\n", -7, 1LL << 40, 0.5f, "hi", word, 3, 1, 2, word,
                        (void *)16, (char *)nullptr);
    results[1] = printf(format, (void *)32, "x");
}
__global__ void check(int *out, int bad) {
    assert(threadIdx.x + blockIdx.x * 100 < bad);
    __syncthreads();
    out[threadIdx.x] = 1;
}
__global__ void wait_in_vain(volatile int *flag, int ok) {
    if (threadIdx.x == 32) { assert(ok); *flag = 1; }
    if (threadIdx.x == 0) while (!*flag) {}
}
__global__ void take(char **pieces, size_t size) {
    char *piece = pieces[threadIdx.x] = (char *)malloc(size);
    if (piece && size) piece[0] = piece[size - 1] = -1;
}
__global__ void give(char **pieces) { free(pieces[threadIdx.x]); }
__global__ void rotate(int *cells, int turns) {
    int i = blockIdx.x, blocks = gridDim.x;
    if (threadIdx.x < 35 || i == 1) return;
    for (int turn = 0; turn < turns + (i == 0); turn++) {
        int next = cells[(i + 1) % blocks];
        cooperative_groups::this_grid().sync();
        if (threadIdx.x == 35) cells[i] = next;
        cooperative_groups::this_grid().sync();
    }
}
"""


@functools.cache
def lowered():
    module = translate_cuda(Source(SOURCE, "test.cu"), Options()).module
    optimise(module)
    small_heap = functools.partial(lower_heap, size=SERVICE_HEAD_BYTES + HEAP_ROOM)
    PassManager().run(module, [small_heap, *LOWER_SERVICES, simplify])
    assert not any(
        isinstance(op, gpu.Print | gpu.Trap | gpu.GridBarrier | memory.Allocate | memory.Free) for op in module.walk()
    )
    return module


@pytest.fixture
def device():
    return Interpreter(lowered())


def findings(device):
    report = device.variables[Service.REPORT]
    head = bytes(report[:SERVICE_HEAD_BYTES])
    report[:SERVICE_HEAD_BYTES] = bytes(SERVICE_HEAD_BYTES)
    return read_report(head, bytes(report[Report.RECORDS :][: record_bytes(head)]))


def test_printing_copies_exactly_the_strings(device):
    results = np.zeros(2, np.int32)
    device.launch("greet", 1, 2, np.frombuffer(bytearray(b"%p%5s\n\0"), np.uint8), results)
    first = b"-7 1099511627776 0.50 hi  |ab%c %%s   1 ab 0x10 (null)\n"
    assert findings(device) == (first % b"c" + first % b"d" + b"0x20    x\n" * 2, 0, None)
    assert results.tolist() == [11, 2]
    device.launch("greet", 1, 1, None, results)
    assert (findings(device).output, results[1]) == (first % b"c", -1)


def test_what_does_not_fit_is_counted(device):
    report, room = device.variables[Service.REPORT], 200
    filler = SERVICE_BYTES[Service.REPORT] - Report.RECORDS - room
    report[-room:] = b"\xff" * room
    report[Report.USED : Report.USED + 8] = report[Report.RECORDS : Report.RECORDS + 8] = filler.to_bytes(8, "little")
    device.launch("greet", 1, 3, None, np.zeros(2, np.int32))
    output, dropped, _ = findings(device)
    assert (output.count(b"\n"), dropped) == (1, 2)


def test_the_first_failure_is_reported_and_its_thread_stops(device):
    out = np.zeros(40, np.int32)
    device.launch("check", 1, 40, out, 37)
    assert out.tolist() == [1] * 37 + [0] * 3
    text = findings(device).failure.text()
    assert text.startswith("test.cu:10:")
    assert text.endswith("blockIdx.x * 100 < bad (kernel 'check', block (0, 0, 0), thread (37, 0, 0))")
    device.launch("check", 1, 40, out, 40)
    assert findings(device).failure is None


def test_nobody_spins_for_a_thread_that_failed(device):
    device.launch("wait_in_vain", 1, 64, np.zeros(1, np.int32), 0)
    assert findings(device).failure.place == (0, 0, 0, 32, 0, 0)


def test_the_heap_gives_separate_pieces_and_takes_them_back(device):
    pieces, huge = np.zeros(100, np.uint64), np.ones(3, np.uint64)
    for size in (2**63, 2**32 + 1, HEAP_ROOM):
        device.launch("take", 1, 3, huge, size)
        assert not huge.any()
    for _ in range(2):
        device.launch("take", 1, 100, pieces, 100)
        given = np.sort(pieces[pieces != 0])
        assert len(given) == HEAP_ROOM // (128 + 16)
        assert (np.diff(given) >= 100).all() and not (given % 16).any()
        pieces = pieces[::-1].copy()
        device.launch("give", 1, 100, pieces)
        assert findings(device).failure is None


@pytest.mark.parametrize("offset", [0, 8, 16, -(2**20), 2**32])
def test_a_wrong_free_fails(device, offset):
    pieces = np.zeros(1, np.int64)
    device.launch("take", 1, 1, pieces, 64)
    device.launch("give", 1, 1, pieces)
    device.launch("give", 1, 1, pieces + offset)
    assert "free already or did not come from malloc" in findings(device).failure.message


def test_the_grid_barrier_meets_what_has_not_returned_and_resets_itself(device):
    cells = np.arange(5, dtype=np.int32)
    for expected in ([1, 1, 4, 0, 1], [1, 1, 1, 1, 1]):
        device.launch("rotate", 5, 40, cells, 2)
        assert cells.tolist() == expected
        assert not any(device.variables[Service.GRID][:6])
