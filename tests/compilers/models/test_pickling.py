"""A model goes to another process without its files, and is built there for that process's device."""

import copy
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from compilers.models.small_models import SUM, check, ids, save, save_lookup

import crosslane as xl

WORKER = """
import pickle, sys
model, inputs = pickle.load(sys.stdin.buffer)
pickle.dump(model.run(inputs), sys.stdout.buffer)
"""


def test_a_worker_needs_neither_the_file_nor_its_external_data(tmp_path):
    (folder := tmp_path / "model").mkdir()
    model = xl.load_model(save_lookup(folder / "model.onnx", location="data"))
    job, expected = pickle.dumps((model, ids(2, 3))), model.run(ids(2, 3))
    shutil.rmtree(folder)
    done = subprocess.run([sys.executable, "-c", WORKER], input=job, stdout=subprocess.PIPE, check=True)
    np.testing.assert_array_equal(pickle.loads(done.stdout)["y"], expected["y"])
    with pytest.raises(xl.CompileError, match="cannot read the file"):
        pickle.dumps(model)


def test_it_is_built_on_first_use_for_the_default_device(lookup, vulkan, monkeypatch):
    original = xl.load_model(lookup, "cpu")
    monkeypatch.setenv("CROSSLANE_DEVICE", "absent")
    model = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(original))))
    assert isinstance(model, xl.Model) and model.inputs == original.inputs and "not yet built" in repr(model)
    with pytest.raises(xl.DeviceError):
        model.run(ids(2, 3))
    monkeypatch.setenv("CROSSLANE_DEVICE", "vulkan")
    check(model, lookup, ids(2, 3))
    assert model.device is vulkan and copy.deepcopy(original) is original
    with pytest.raises(xl.LaunchError, match=r"modèles à moi.*look up\.onnx: "):
        model.run({"ids": [[-9999]]})


def test_a_copy_keeps_its_sizes_makes_variants_and_pickles_again(tmp_path):
    model = xl.load_model(path := save(tmp_path / "sum.onnx", SUM), sizes={"n": 2})
    path.unlink()
    for b in ([1.0, 1.0], [1.0]):
        model = pickle.loads(pickle.dumps(model))
        np.testing.assert_array_equal(model.run({"a": [1.0, 2.0], "b": b})["y"], [2, 3])
    with pytest.raises(xl.LaunchError, match="'a'"):
        model.run({"a": [1.0], "b": [1.0]})
