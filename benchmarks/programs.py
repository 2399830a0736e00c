"""Time what whole programs cost: a build beside nvcc's, the start of a cached run, and a launch from C++."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).absolute().parent
CROSSLANE = [sys.executable, "-m", "crosslane"]
SOURCES = [HERE.parent / "examples" / "vector_add.cu", HERE.parent / "examples" / "histogram.cu"]
ROUNDS = 5


def seconds(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def time_builds(source: Path, folder: Path) -> list[float]:
    """With an empty cache, with the one-time parts, and by nvcc. `cc` never caches a source's own code."""
    flags = ["-O3", "-std=c++17", source, "-o", folder / "program"]
    rounds = []
    for _ in range(ROUNDS):
        shutil.rmtree(folder / "cache", ignore_errors=True)
        first, _, later = (seconds(*CROSSLANE, "cc", *flags) for _ in range(3))
        rounds.append([first, later, seconds("nvcc", "-arch=sm_80", *flags) if shutil.which("nvcc") else float("nan")])
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="crosslane-bench-") as name:
        folder = Path(name)
        os.environ |= {"CROSSLANE_CACHE": str(folder / "cache"), "CROSSLANE_DEVICE": "cpu"}
        print(f"{'seconds':16}{'first build':>14}{'build':>10}{'nvcc':>10}{'cached run':>14}")
        for source in SOURCES:
            first, later, nvcc = time_builds(source, folder)
            runs = [seconds(*CROSSLANE, "run", source) for _ in range(1 + ROUNDS)]
            print(f"{source.name:16}{first:14.2f}{later:10.2f}{nvcc:10.2f}{statistics.median(runs[1:]):14.2f}")
        launch = subprocess.run([*CROSSLANE, "run", HERE / "whole" / "launches.cu"], check=True, capture_output=True)
        print(f"an empty launch and its wait: {float(launch.stdout) * 1e6:.1f} µs")


if __name__ == "__main__":
    main()
