"""Time the output of `--target cpp` beside the cpu device, on one thread."""

import argparse
import math
import os
import shlex
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from devices.cpp import CppDevice

import crosslane as xl
from kernelbench.launch import Launch, Output
from kernelbench.runtimes import KERNELS
from kernelbench.workloads import WORKLOADS

_REPEATS = 3


def best_seconds(launch: Launch, device: xl.Device) -> float:
    """Of this thread's own time, which other work on the machine disturbs least."""
    arguments = [a.before_launch().copy() if isinstance(a, Output) else a for a in launch.arguments]
    run = xl.load(KERNELS / f"{launch.kernel}.cu", device=device)[launch.kernel][launch.grid, launch.block]
    seconds = []
    for repeat in range(_REPEATS):
        start = time.thread_time()
        run(*arguments)
        seconds.append(time.thread_time() - start)
        for output, actual in zip(launch.arguments, arguments, strict=True):
            if not repeat and isinstance(output, Output) and (problem := output.mismatch(np.asarray(actual))):
                sys.exit(f"{launch.kernel} on {device.description}: {problem}")
    return min(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--compiler", default="g++ -O3 -march=native -fno-math-errno", help="default: %(default)s")
    options = parser.parse_args()
    os.environ["CROSSLANE_THREADS"] = "1"
    command = shlex.split(options.compiler)
    devices = [xl.device("cpu"), CppDevice(command), CppDevice(command, fixes_block=True)]
    print("| kernel | `cpu` (ms) | any block (ms) | `--block` (ms) |\n| --- | ---: | ---: | ---: |")
    rows = []
    for name in options.kernels:
        launch = WORKLOADS[name].full()
        rows.append([1e3 * best_seconds(launch, device) for device in devices])
        print(f"| {name} | {' | '.join(f'{ms:.1f}' for ms in rows[-1])} |", flush=True)
    means = [math.prod(row[n] / row[0] for row in rows) ** (1 / len(rows)) for n in range(len(devices))]
    print(f"| geometric mean, as a multiple | {' | '.join(f'{mean:.1f}' for mean in means)} |")


if __name__ == "__main__":
    main()
