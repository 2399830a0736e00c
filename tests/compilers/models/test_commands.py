"""`compile`, `run`, `capture` and `profile`, given a model."""

import json
import os
import pty
import subprocess
import sys

import numpy as np
import pytest
from compilers.models.small_models import RESHAPE, SUM, floats, ids, save

import crosslane as xl
from crosslane.cli import main


@pytest.fixture
def crosslane(tmp_path, monkeypatch, capsys):
    """Gives the status, and all that was printed."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as end:
            status = end.code
        return status, "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    save("sum.onnx", SUM)
    np.save("first.npy", floats(3))
    np.save("b.npy", floats(3, seed=1))
    np.savez("both.npz", a=floats(3), b=floats(3, seed=1))
    return run


@pytest.mark.parametrize("inputs", [["both.npz"], ["b.npy", "first.npy"], ["b=b.npy", "a=first.npy"]])
def test_run_takes_inputs_by_name_or_place(crosslane, inputs):
    save("sub.onnx", SUM.replace("Add", "Sub"))
    assert crosslane("run", "sub.onnx", *inputs, "-o", "out.npz", "--device", "cpu") == (0, "")
    np.testing.assert_array_equal(np.load("out.npz")["y"], floats(3) - floats(3, seed=1))


def test_an_xlm_file_is_written_with_its_sizes_and_run(crosslane):
    assert crosslane("compile", "sum.onnx", "--size", "n=3", "--size", "b=3", "-o", "sum.xlm") == (0, "")
    assert [one.shape for one in xl.load_model("sum.xlm").inputs] == [(3,), (3,)]
    assert crosslane("run", "sum.xlm", "both.npz") == (0, f"y: float32[3]\n{floats(3) + floats(3, seed=1)}\n")


def test_capture_and_profile_take_a_model_as_run_does(crosslane):
    assert "captured 1 launch in sum.xlcap" in crosslane("capture", "sum.onnx", "both.npz")[1]
    assert crosslane("replay", "sum.xlcap")[0] == 0
    assert "Layers on cpu" in crosslane("profile", "-o", "y.npy", "sum.onnx", "both.npz")[1]


def test_a_model_that_needs_values_is_compiled_with_inputs(crosslane):
    save("reshape.onnx", RESHAPE)
    status, printed = crosslane("compile", "reshape.onnx", "-o", "reshape.xlm")
    assert (
        status == 1 and "--inputs" in printed and not [name for name in os.listdir() if name[-4:] in ("tial", ".xlm")]
    )
    np.savez("run.npz", x=floats(6), shape=[2, 3])
    assert crosslane("compile", "reshape.onnx", "--inputs", "run.npz", "-o", "reshape.xlm")[0] == 0
    assert crosslane("run", "-o", "y.npy", "reshape.xlm", "run.npz")[0] == 0
    np.testing.assert_array_equal(np.load("y.npy"), floats(6).reshape(2, 3))


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("run sum.onnx", 1, "inputs are missing: 'a' float32[n], 'b' float32[m]"),
        ("run sum.onnx both.npz b.npy", 1, "'b' is given twice"),
        ("run sum.onnx both.npz first.npy", 1, "no input is left for first.npy"),
        ("run sum.onnx gone.npy", 1, "gone.npy: error: cannot read"),
        ("run sum.onnx sum.onnx", 1, "sum.onnx is not a .npy or .npz file"),
        ("run sum.onnx both.npz -o both.npz", 1, "would replace the input"),
        ("run sum.onnx both.npz -o out.txt", 2, "ends in .npz"),
        ("run sum.onnx -DN=1", 2, "'-DN=1' is not for models"),
        ("compile sum.onnx", 2, "either -o NAME.xlm, or a --target"),
        ("compile sum.onnx --target ptx -o sum.xlm", 2, "either -o NAME.xlm, or a --target"),
        ("compile sum.onnx --size n -o sum.xlm", 2, "is not like batch=1"),
        ("compile sum.onnx --target ir -DN=1", 2, "-D is not for models"),
        ("compile kernel.cu", 2, "required: --target"),
    ],
)
def test_mistakes_are_explained(crosslane, words, status, message):
    found, printed = crosslane(*words.split())
    assert found == status and message in printed, printed


def test_the_kernels_are_compiled_for_gpus(crosslane, lookup, reference_tool):
    for target in ("ptx", "amdgpu", "spirv", "ir"):
        assert crosslane("compile", lookup, "--target", target, "-o", target) == (0, "")
    subprocess.run([reference_tool("ptxas"), "-arch=sm_75", "ptx", "-o", "cubin"], check=True)
    subprocess.run([reference_tool("spirv-val"), "--target-env", "vulkan1.2", "spirv"], check=True)
    with open("amdgpu", "rb") as code, open("ir") as text:
        assert b"product_" in code.read() and "tensor.loop" in text.read()
    assert "tensor.launch" in crosslane("compile", lookup, "--target", "ir", "-O")[1]


def test_a_profile_has_the_layers(crosslane, lookup):
    np.savez("ids.npz", **ids(2, 3))
    status, printed = crosslane("profile", lookup, "ids.npz", "--json", "profile.json")
    with open("profile.json") as totals:
        assert status == 0 and "layer_mixed" in printed and "layer_mixed" in json.dumps(json.load(totals))


def test_a_terminal_is_shown_progress(crosslane):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "crosslane", "compile", "sum.onnx", "-o", "sum.xlm"]
    subprocess.run(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    assert b"sum.onnx: reading" in os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
