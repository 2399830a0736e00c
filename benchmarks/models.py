"""Times models on `cpu` beside ONNX Runtime, and a matrix product beside NumPy's, with equal threads in one run.

It also times a cold compile and a cached load, each in a process of its own, and takes their peak memory.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

CASES = ("minilm", "quantised", "decoder", "resnet50", "product")
ROUNDS, ROUND_SECONDS, TOLERANCE = 5, 0.3, 1e-4
QUANTISED_TOLERANCE = 0.1  # a last digit can move a value to the next step, and later layers enlarge that

LOAD = """
import json, re, resource, sys, time
start = time.perf_counter()
import numpy, crosslane
model = crosslane.load_model(sys.argv[1], "cpu")
seconds = time.perf_counter() - start
model.run(dict(numpy.load(sys.argv[2])))
own = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(json.dumps([seconds, 1024 * max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)]))
"""


def wait_until_idle() -> None:
    """Each runtime's threads spin for a while after its work, and would take cores from the next."""
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.02)
        if time.process_time() - before < 0.002:
            return


def least_seconds(*runs: Callable[[], object]) -> list[float]:
    """They take turns, so that a slow spell of the machine falls on all."""
    least = [math.inf] * len(runs)
    for _ in range(ROUNDS):
        for number, run in enumerate(runs):
            wait_until_idle()
            run()
            end = time.perf_counter() + ROUND_SECONDS
            while (start := time.perf_counter()) < end:
                run()
                least[number] = min(least[number], time.perf_counter() - start)
    return least


def compare(name: str, model, inputs: dict, peer_name: str, peer: Callable, tolerance: float = TOLERANCE) -> None:
    (ours, *_), theirs = model.run(inputs).values(), peer(inputs)
    error = abs(ours - theirs).max() / max(abs(theirs).max(), 1)
    if not error <= tolerance:
        sys.exit(f"{name} differs from {peer_name} by {error:.1e} of its largest output")
    own, other = least_seconds(lambda: model.run(inputs), lambda: peer(inputs))
    print(f"{name:22}{own * 1e3:10.2f}{other * 1e3:10.2f}{other / own:8.2f}x{error:10.0e}  {peer_name}", flush=True)


def print_kernels(model, inputs: dict) -> None:
    from crosslane.compilers.models.timing import step_times

    seconds, labels = Counter(), {}
    for step, _, least in step_times(model, inputs):
        seconds[step.kernel] += least
        labels.setdefault(step.kernel, step.label)
    for kernel, total in seconds.most_common():
        print(f"  {kernel:20}{total * 1e3:10.2f}  {labels[kernel]}")


def loading(path: str, inputs: Path) -> str:
    figures = []
    for _ in ("cold", "cached"):
        done = subprocess.run([sys.executable, "-P", "-c", LOAD, path, inputs], stdout=subprocess.PIPE, check=True)
        figures.append(json.loads(done.stdout))
    (cold, cold_peak), (cached, cached_peak) = figures
    megabytes = "".join(f"{size / 1e6:12.0f}" for size in (os.path.getsize(path), cold_peak, cached_peak))
    return f"{cold:10.2f}{cached:10.2f}{megabytes}"


def measure(cases: list[str], threads: int, folder: Path, by_kernel: bool) -> None:
    import numpy as np
    import onnx
    import onnxruntime
    from modelbench import networks
    from onnxruntime.quantization import quantize_dynamic

    import crosslane as xl

    def saved(model: onnx.ModelProto, name: str) -> str:
        onnx.save(model, path := str(folder / f"{name}.onnx"))
        return path

    def beside_onnx_runtime(name: str, path: str, runs: dict[str, dict], tolerance: float = TOLERANCE) -> None:
        np.savez(folder / "inputs.npz", **next(iter(runs.values())))
        loads.append(f"{name:22}{loading(path, folder / 'inputs.npz')}")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        model, peer = xl.load_model(path, "cpu"), f"ONNX Runtime {onnxruntime.__version__}"
        for shape, inputs in runs.items():
            compare(f"{name} {shape}", model, inputs, peer, lambda inputs: session.run(None, inputs)[0], tolerance)
            if by_kernel:
                print_kernels(model, inputs)

    loads: list[str] = []
    print(f"{xl.device('cpu').description}\n\n{'':22}{'ours, ms':>10}{'peer, ms':>10}{'speed':>9}{'error':>10}")
    if "minilm" in cases:
        shapes = ((1, 128), (1, 16), (8, 128))
        beside_onnx_runtime("MiniLM", networks.minilm(), {f"{b}x{n}": networks.tokens(b, n) for b, n in shapes})
    if "quantised" in cases:
        quantize_dynamic(networks.minilm(), path := str(folder / "quantised.onnx"))
        beside_onnx_runtime("8-bit MiniLM", path, {"1x128": networks.tokens(1, 128)}, QUANTISED_TOLERANCE)
    if "decoder" in cases:
        steps = {f"{past}+{new}": networks.decoder_inputs(past, new) for past, new in ((32, 1), (1000, 1), (500, 8))}
        beside_onnx_runtime("decoder", saved(networks.decoder(), "decoder"), steps)
    if "resnet50" in cases:
        images = {f"{batch}x224x224": {"image": networks.floats(batch, 3, 224, 224)} for batch in (1, 4)}
        beside_onnx_runtime("ResNet-50", saved(networks.resnet50(), "resnet50"), images)
    if "product" in cases:
        model = xl.load_model(saved(networks.product(1024), "product"), "cpu")
        squares = {name: networks.floats(1024, 1024, seed=seed) for seed, name in enumerate("ab")}
        compare("product 1024^3", model, squares, f"NumPy {np.__version__}", lambda given: given["a"] @ given["b"])
    if loads:
        print(f"\n{'':22}{'cold, s':>10}{'cached, s':>10}{'file, MB':>12}{'cold peak':>12}{'cached peak':>12}")
        print(*loads, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", nargs="*", metavar="|".join(CASES), help="the default is all")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--kernels", action="store_true", help="also the time of each kernel, within whole runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case '{min(unknown)}'")
    if not 1 <= arguments.threads <= len(os.sched_getaffinity(0)):
        parser.error("--threads must be from 1 to the number of cores")
    with tempfile.TemporaryDirectory() as folder:
        # Before NumPy is imported.
        os.environ |= dict.fromkeys(("CROSSLANE_THREADS", "OPENBLAS_NUM_THREADS"), str(arguments.threads))
        os.environ["CROSSLANE_CACHE"] = os.path.join(folder, "cache")
        measure(arguments.cases or list(CASES), arguments.threads, Path(folder), arguments.kernels)


if __name__ == "__main__":
    main()
