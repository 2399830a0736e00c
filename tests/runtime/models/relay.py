"""A schedule written by hand, in which every block of a step reads what another block of the step before wrote."""

import numpy as np

import crosslane as xl
from crosslane.abi.executable import LaunchShape
from crosslane.abi.schedules import Port, Schedule, Step
from crosslane.runtime.models.programs import Binding, Program, Weights

SOURCE = """
#define I ((blockIdx.y * gridDim.x + blockIdx.x) * 32 + threadIdx.x)
extern "C" __global__ void pick(int *out, const int *table, const int *at, int n) {
    if (I >= n) return;
    assert(unsigned(at[I]) < 100);
    out[I] = table[at[I]];
}
extern "C" __global__ void turn(int *out, const int *in, int n) {
    if (I < n) out[I] = in[(I + n / 2 + 1) % n] * 3 + I;
}
"""
TABLE = np.arange(100, dtype=np.int32) ** 2
BLOCK, BLOCKS = (32, 1, 1), "(n + 31) // 32"


def program_for(device, turns=6):
    """Buffers 0 to 2 are the input, the output and the table. One step in the middle has no blocks."""
    module = xl.compile(SOURCE, device=device)
    buffers = [3 + turn % 2 for turn in range(turns)] + [1]
    steps = [Step("pick", BLOCK, BLOCKS, (3, 2, 0), ("n",), "pick"), Step("turn", BLOCK, 0, (3, 4), ("n",), "never")]
    steps += [Step("turn", BLOCK, BLOCKS, (buffers[n + 1], buffers[n]), ("n",), f"turn {n}") for n in range(turns)]
    ports = (Port("at", "int32", ("n",), 0),), (Port("out", "int32", ("n",), 1),)
    schedule = Schedule(*ports, (), ("n",), ("4 * n", "4 * n", 400, "4 * n", "4 * n"), (2,), tuple(steps))
    functions = {name: module[name]._function(LaunchShape(BLOCK))[0] for name in module}
    return Program(module.device, schedule, functions, Weights([module.device.array(TABLE)]))


def bound(program, count):
    return Binding(program, {"n": count})


def inputs_of(count, seed=0):
    return np.random.default_rng(seed).integers(0, 100, count, np.int32)


def expected(at, turns=6):
    values = TABLE[at]
    for _ in range(turns):
        values = np.roll(values, -(len(at) // 2 + 1)) * 3 + np.arange(len(at), dtype=np.int32)
    return values
