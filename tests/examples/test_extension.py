"""examples/extension, found through its own entry points, in processes that know nothing else of it."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import crosslane as xl
from crosslane import extension
from crosslane.extension import Computation, Dialect, Rule, Variable, operation

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "extension"
IR = """"xl.module"() ({
  "xl.flow.function"() ({
  ^bb0(%x: i8):
    %a = "xl.arith.constant"() {value = 60} : () -> i8
    %b = "xl.saturating.add"(%a, %a) : (i8, i8) -> i8
    %c = "xl.saturating.add"(%x, %b) : (i8, i8) -> i8
    %d = "xl.saturating.add"(%c, %a) : (i8, i8) -> i8
    "xl.flow.exit"(%d) {depth = 0} : (i8) -> ()
  }) {symbol = "f"} : () -> ()
}) {version = 1} : () -> ()
"""


@pytest.fixture
def python(tmp_path):
    """With the example installed, as pip would leave it."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    shutil.copytree(EXAMPLE / "crosslane_example", tmp_path / "crosslane_example")
    (metadata := tmp_path / "crosslane_example-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1.0\n")
    with open(metadata / "entry_points.txt", "w") as file:
        for group, points in project["entry-points"].items():
            print(f"[{group}]", *(f"{name} = {value}" for name, value in points.items()), sep="\n", file=file)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}

    def run(*words, text=""):
        done = subprocess.run(
            [sys.executable, "-P", *words], input=text, env=environment, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    return run


def test_the_operation_runs_on_both_devices_and_a_change_to_the_package_is_noticed(python, tmp_path):
    assert python(EXAMPLE / "brighten.py") == "cpu [100 200 255 255 255]\nserial [100 200 255 255 255]\n"
    source = tmp_path / "crosslane_example" / "saturating.py"
    source.write_text(source.read_text().replace("(Add, x, (UMin, y, (Xor, x, -1)))", "(Add, x, y)"))
    assert python(EXAMPLE / "brighten.py") == "cpu [100 200 255   0  99]\nserial [100 200 255   0  99]\n"
    source.write_text(source.read_text().replace("rewrite(module, [Rule((SaturatingAdd, x, y), (Add, x, y))])", ""))
    left = r"brighten.cu:6:\d+: error: the dialect 'saturating' does not lower this 'saturating.add'"
    assert re.search(left, python(EXAMPLE / "brighten.py"))


def test_constants_are_folded_the_rule_applies_and_the_pass_has_its_name(python):
    simplified = python("-m", "crosslane", "opt", "-", "--passes", "simplify,remove-dead-code", text=IR)
    assert simplified.count("xl.saturating.add") == 1
    assert re.findall(r"value = (-?\d+)", simplified) == [str(180 - 256)]
    expanded = python("-m", "crosslane", "opt", "-", "--passes", "expand-saturating", text=IR)
    assert (expanded.count("saturating"), expanded.count("xl.arith.umin")) == (0, 3)


def test_the_device_is_listed_runs_a_shader_and_refuses_at_the_users_line(python):
    code = r"""
import pickle, numpy as np, crosslane as xl
print(xl.devices()[-1])
x = np.arange(4, dtype=np.float32)
shader = "#version 450\nlayout(local_size_x = 2) in; layout(binding = 0) buffer B { float x[]; };"
shader += "void main() { x[gl_GlobalInvocationID.x] = exp2(x[gl_GlobalInvocationID.x]); }"
xl.compile(shader, language="glsl", stage="compute", device="serial")["main"][2](x)
print(x)
kernel = "struct S { int a, b; };\n__global__ void k(S s, int* x) { *x = s.b; }\n"
kernel += "__global__ void w() { __syncthreads(); }"
module, y = xl.compile(kernel, language="cuda", device="serial"), xl.device("serial").zeros(1, "int32")
with xl.profile() as profile:
    module["k"][1, 1]((3, 4), y)
print(y.numpy(), [(one.name, one.device) for one in profile.kernels], pickle.loads(pickle.dumps(y)).device is y.device)
try:
    module["w"][1, 64]()
except xl.CompileError as error:
    print(error.diagnostics[0].line, error.diagnostics[0].message)"""
    assert python("-c", code).splitlines() == [
        "<crosslane.Device serial: one thread at a time, in Python>",
        "[1. 2. 4. 8.]",
        "[4] [('k', 'serial')] True",
        "3 the serial device cannot run 'gpu.barrier'",
    ]


def test_the_example_uses_public_names_alone():
    public = {"crosslane": xl.__all__, "crosslane.extension": extension.__all__}
    for path in EXAMPLE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            match node:
                case ast.Import(names=names):
                    assert all(name.name in public for name in names if name.name.startswith("crosslane"))
                case ast.ImportFrom(module=module, names=names) if module.startswith("crosslane"):
                    assert {name.name for name in names} <= set(public[module])
                case ast.Attribute(value=ast.Name("xl"), attr=name):
                    assert name in xl.__all__
                case ast.Attribute(attr=name):
                    assert not name.startswith("_")


def test_the_manual_has_every_public_name():
    manual = (ROOT / "docs" / "extending.md").read_text()
    assert not [name for name in extension.__all__ if not re.search(rf"^\| `{name}\b", manual, re.MULTILINE)]


def test_an_extension_cannot_change_what_is_built_in():
    with pytest.raises(ValueError, match="must match one of its operations"):
        Dialect("mine", print, [Rule((operation("arith.add"), Variable("x"), 1), Variable("x"))])
    with pytest.raises(ValueError, match=r"already declared the operation 'arith\.add'"):
        type("Add", (Computation,), {}, name="arith.add")
    with pytest.raises(xl.Error, match=r"no operation is named 'mine\.add'"):
        operation("mine.add")


def test_the_operation_reference_is_current():
    made = subprocess.run([sys.executable, ROOT / "scripts" / "operation_reference.py"], stdout=subprocess.PIPE).stdout
    assert made == (ROOT / "docs" / "operations.md").read_bytes(), "run `make operations`"
