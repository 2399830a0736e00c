"""Check and time the benchmark kernels: beside PoCL and Intel's OpenCL runtime on a CPU, or beside CuPy on a GPU."""

import argparse
import os
import re
import sys
import tempfile
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from kernelbench.contest import Contest
from kernelbench.long_kernels import long_kernel
from kernelbench.report import Report
from kernelbench.runtimes import GPU_PEERS, PEER_LIBRARIES
from kernelbench.worker import Worker, WorkerError
from kernelbench.workloads import WORKLOADS

SCALING_LINES = (500, 1000, 2000, 5000)
GOALS = {"NVRTC": 0.95}


def device_name(text: str) -> str:
    if not re.fullmatch(r"cpu|(cuda|hip)(:\d+)?", text):
        raise argparse.ArgumentTypeError(f"no device {text!r}; there are cpu, cuda[:N] and hip[:N]")
    return text


def kernel_names(text: str) -> list[str]:
    names = list(dict.fromkeys(text.split(",")))
    if unknown := [name for name in names if name not in WORKLOADS]:
        raise argparse.ArgumentTypeError(f"no kernel {unknown[0]!r}; there are {', '.join(WORKLOADS)}")
    return names


def parse_options() -> argparse.Namespace:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=device_name, default="cpu", help="cpu (the default), cuda[:N] or hip[:N]")
    parser.add_argument("--size", choices=["small", "full", "large"], help="default: full on cpu, large on a GPU")
    parser.add_argument("--only", type=kernel_names, default=list(WORKLOADS), metavar="NAME,...", help="these kernels")
    parser.add_argument("--no-peers", action="store_true", help="time crosslane alone")
    parser.add_argument("--scaling", action="store_true", help="time compiles of 500 to 5,000 lines instead")
    parser.add_argument("--threads", type=int, default=cores, help="for each runtime (default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="print every figure as JSON, in seconds")
    options = parser.parse_args()
    if not 1 <= options.threads <= cores:
        parser.error(f"--threads must be from 1 to {cores}")
    options.size = options.size or ("full" if options.device == "cpu" else "large")
    return options


def installed_peers(device: str) -> list[str]:
    if peer := GPU_PEERS.get(device.partition(":")[0]):
        if not find_spec("cupy"):
            sys.exit(f"{peer} needs CuPy: install it (`make gpu` does for NVIDIA), or pass --no-peers")
        return [peer]
    for name, library in PEER_LIBRARIES.items():
        if not library.exists():
            print(f"{name} is left out: it is not installed (see docs/performance.md)", file=sys.stderr)
    return [name for name, library in PEER_LIBRARIES.items() if library.exists()]


def measure_kernels(contest: Contest, names: list[str], size: str, report: Report) -> None:
    small = {name: WORKLOADS[name].small() for name in names}
    report.cold_compile = {name: contest.time_to_first_result(launch) for name, launch in small.items()}
    contest.restart()
    report.cached_load = {name: contest.time_to_first_result(launch) for name, launch in small.items()}
    report.empty_launch = contest.time_empty_launch()
    time_kernel = contest.time_kernel if report.device == "cpu" else contest.time_kernel_on_gpu
    report.kernels = {name: time_kernel(getattr(WORKLOADS[name], size)()) for name in names}


def measure_scaling(contest: Contest, report: Report) -> None:
    for lines in SCALING_LINES:
        if seconds := contest.time_to_first_result(long_kernel(lines)):
            report.compile_by_lines[lines] = seconds["crosslane"]


def main() -> int:
    options = parse_options()
    runtimes = ["crosslane", *([] if options.no_peers or options.scaling else installed_peers(options.device))]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="crosslane-bench-")))
        workers = []
        for name in runtimes:
            try:
                workers.append(stack.enter_context(Worker(name, options.device, options.threads, folder)))
            except WorkerError as error:
                sys.exit(f"{name} did not start: {error}")
        contest = Contest(workers, folder, options.threads)
        versions = {worker.name: worker.version for worker in workers}
        report = Report(options.threads, versions, contest.failures, options.device, GOALS.get(runtimes[-1]))
        contest.warm_up()
        if options.scaling:
            measure_scaling(contest, report)
        else:
            measure_kernels(contest, options.only, options.size, report)
    if options.json:
        print(report.as_json())
    else:
        report.print()
    return 0 if report.passes() else 1


if __name__ == "__main__":
    sys.exit(main())
