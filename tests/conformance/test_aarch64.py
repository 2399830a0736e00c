"""AArch64 code, and the native runtime built for it, give the right answers under emulation."""

import numpy as np
import onnx
import pytest
from devices.aarch64 import C_LIBRARY, Aarch64Device
from random_kernels.generator import generate
from sampling import THOROUGH, seeds
from transforms.tensors.launching import run_lowered

import crosslane as xl
from crosslane.frontends.onnx.source import OnnxSource
from crosslane.targets.cpu.machines import machine_named
from crosslane.targets.cpu.word_products import AddByteProducts, use_word_products
from crosslane.tools import conform
from crosslane.transforms.tensors.tilings import tiling_for

SAMPLE = ["services", "floats/float-directed"]


@pytest.fixture(scope="module")
def device(reference_tool, tmp_path_factory):
    reference_tool(str(C_LIBRARY / "lib" / "ld-linux-aarch64.so.1"))
    device = Aarch64Device(reference_tool("qemu-aarch64"), tmp_path_factory.mktemp("aarch64"))
    yield device
    device.close()


@pytest.fixture(scope="module")
def runner(device):
    return conform.Runner(device)


@pytest.mark.parametrize("case", conform.select([] if THOROUGH else SAMPLE), ids=lambda case: case.name)
def test_conformance(runner, case):
    outcome = runner.run(case)
    assert outcome.verdict is conform.Verdict.PASSED, "\n".join(outcome.reasons)


@pytest.mark.parametrize("seed", seeds(1, 12, start=100))
def test_a_random_kernel(device, seed):
    _, trial = generate(seed)
    kernel = xl.compile(trial.source, language="cuda", device=device)["k"]
    kernel[trial.grid, trial.block, trial.shared_bytes](*trial.arguments.values())
    for name, expected in trial.expected.items():
        np.testing.assert_array_equal(trial.arguments[name], expected, err_msg=name)


def test_a_quantised_product_takes_four_bytes_at_once(device):
    text = """<ir_version: 8, opset_import: ["": 17]>
    g (uint8[7,37] a, int8[37,21] b, uint8 zero) => (int32[7,21] y) { y = MatMulInteger(a, b, zero) }"""
    module, unit = OnnxSource(onnx.parser.parse_model(text)).translate(None), machine_named(device.machine).unit
    random = np.random.default_rng(0)
    a, b = random.integers(0, 256, (7, 37), np.uint8), random.integers(-128, 128, (37, 21), np.int8)
    (result,) = run_lowered(module, [a, b, np.array(201, np.uint8)], {}, device, tiling_for(unit))
    np.testing.assert_array_equal(result, (a.astype(int) - 201) @ b)
    use_word_products(module, unit=unit)
    assert module.walk(AddByteProducts)


def test_a_fault_stops_the_other_thread_and_the_device_goes_on(device):
    source = """__global__ void k(volatile int* flag, int* out) {
        if (blockIdx.x == 0) { *flag = 1; while (*flag) {} }
        else { while (!*flag) {} *out = 1; *flag = 0; }
    }"""
    launch, out = xl.compile(source, language="cuda", device=device)["k"][2, 1], np.zeros(1, np.int32)
    with pytest.raises(xl.LaunchError, match=":3: kernel 'k' failed: illegal memory access through a null pointer"):
        launch(np.zeros(1, np.int32), None)
    launch(np.zeros(1, np.int32), out)
    assert out[0] == 1
