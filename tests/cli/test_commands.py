import io
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
import pytest

import crosslane as xl
from crosslane import registry
from crosslane.cli import main

SOURCE = """#include <base.h>
__device__ int helper(int i) { return i + BASE + STEP; }
__global__ void first(int* out) { out[threadIdx.x] = helper(threadIdx.x); }
__global__ void second(int* out) { assert(out); }
template <int N> __global__ void third(int* out) { *out = N; }
"""
COMPILE = ("compile", "my dir/k.cu", "-I", "inc", "-DSTEP=5")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in [("my dir/k.cu", SOURCE), ("inc/base.h", "#define BASE 10\n")]:
        Path(name).parent.mkdir()
        Path(name).write_text(text)


@pytest.fixture
def crosslane(capsys):
    def run(*words):
        try:
            status = main(words)
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


def test_the_version_as_a_module():
    done = subprocess.run([sys.executable, "-m", "crosslane", "--version"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, f"crosslane {version('crosslane')}\n")


def test_devices(crosslane):
    status, out, _ = crosslane("devices")
    assert status == 0
    assert [line.split()[0] for line in out.splitlines()] == ["cpu", "cuda", "hip", "vulkan"]
    assert "thread" in out.splitlines()[0]


@pytest.mark.parametrize("flags", [(), ("-O",)])
def test_ir_text_loads_and_runs(crosslane, flags):
    assert crosslane(*COMPILE, "--target", "ir", "--kernel", "third<7>", *flags, "-o", "k.xlir") == (0, "", "")
    module, out = xl.load("k.xlir"), np.zeros(3, np.int32)
    module["first"][1, 3](out)
    module["third<7>"][1, 1](out)
    assert out.tolist() == [7, 16, 17]
    with pytest.raises(xl.LaunchError, match=r"^my dir/k\.cu:4:"):
        module["second"][1, 1](None)


@pytest.mark.parametrize(("flags", "kernels"), [((), 2), (("--kernel", "third<1>", "--block", "8,4"), 1)])
def test_llvm_text_is_one_valid_module(crosslane, flags, kernels):
    status, out, _ = crosslane(*COMPILE, "--target", "llvm", *flags)
    module = llvm.parse_assembly(out)
    module.verify()
    entries = [f for f in module.functions if not f.is_declaration and f.linkage == llvm.Linkage.external]
    assert (status, len(entries)) == (0, kernels)


def test_gpu_code_holds_the_kernels_that_were_named(crosslane, reference_tool):
    chosen = ("--kernel", "second", "--kernel", "third<1>")
    status, text, _ = crosslane(*COMPILE, "--target", "ptx", "--arch", "sm_86", *chosen)
    assert (status, text.count(".entry"), ".target sm_86" in text) == (0, 2, True)
    assert crosslane(*COMPILE, "--target", "amdgpu", "--arch", "gfx1100", *chosen, "-o", "k.hsaco") == (0, "", "")
    notes = subprocess.check_output(
        [reference_tool("llvm-readelf", "llvm-readelf-19"), "--notes", "k.hsaco"], text=True
    )
    assert (notes.count(".kd"), "amdhsa--gfx1100" in notes) == (2, True)


@pytest.mark.parametrize(("target", "judge"), [("ptx", "ptxas"), ("amdgpu", "llvm-readelf"), ("cpp", "g++")])
def test_a_file_of_templates_gives_its_variables_and_a_warning(crosslane, reference_tool, target, judge):
    Path("t.cu").write_text("__device__ int total; template <class T> __global__ void k(T* p) { *p = total; }")
    status, _, err = crosslane("compile", "t.cu", "--target", target, "-o", "out")
    assert (status, err.startswith("t.cu: warning: "), "--kernel" in err) == (0, True, True)
    assert b"total" in Path("out").read_bytes()
    flags = {"ptx": [], "amdgpu": ["--notes"], "cpp": ["-std=c++17", "-fsyntax-only", "-xc++"]}[target]
    subprocess.run([reference_tool(judge, f"{judge}-19"), *flags, "out"], check=True)


def test_clusters_are_refused_by_name(crosslane):
    Path("c.cu").write_text("\n__global__ void __cluster_dims__(2, 1, 1) k() {}")
    status, _, err = crosslane("compile", "c.cu", "--target", "ptx", "--arch", "sm_90")
    assert (status, err.count("error:")) == (1, 1)
    assert err.startswith("c.cu:2:17: error: thread block clusters are not supported")


def test_a_nested_namespace(crosslane):
    assert crosslane(*COMPILE, "--target", "cpp", "--namespace", "app::gpu", "-o", "k.cpp") == (0, "", "")
    Path("use.cpp").write_text('#include "k.cpp"\nauto status = app::gpu::first(1, 1, 0, nullptr);\n')
    subprocess.run(["g++", "-std=c++17", "-fsyntax-only", "use.cpp"], check=True)


def test_ir_may_be_optimised_in_place(crosslane):
    crosslane(*COMPILE, "--target", "ir", "-o", "k.xlir")
    assert "flow.call" in Path("k.xlir").read_text()
    assert crosslane("compile", "k.xlir", "--target", "ir", "-O", "-o", "k.xlir") == (0, "", "")
    assert "flow.call" not in Path("k.xlir").read_text()


def test_a_mistake_gives_a_diagnostic_and_leaves_the_output_alone(crosslane):
    Path("out").write_text("before")
    status, _, err = crosslane("compile", "my dir/k.cu", "-Iinc", "--target", "ir", "-o", "out")
    place, line, caret = err.splitlines()[:3]
    assert (status, Path("out").read_text()) == (1, "before")
    assert place.startswith("my dir/k.cu:2:50: error: ")
    assert (line, caret) == (SOURCE.splitlines()[1], " " * 49 + "^")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ((), 2, "required"),
        (COMPILE, 2, "--target"),
        ((*COMPILE, "--target", "java"), 2, "invalid choice"),
        ((*COMPILE, "--target", "llvm", "--block", "8x8"), 2, "8x8"),
        ((*COMPILE, "--target", "llvm", "--block", "64,64"), 1, "past the limit"),
        ((*COMPILE, "--target", "llvm", "--kernel", "fourth"), 1, "first, second"),
        ((*COMPILE, "--target", "llvm", "--arch", "z80"), 1, "z80"),
        ((*COMPILE, "--target", "spirv", "--arch", "sm_90"), 1, "not one of vulkan1.0"),
        ((*COMPILE, "--target", "ptx", "--arch", "sm_35"), 1, "the known ones are sm_75, sm_80"),
        ((*COMPILE, "--target", "amdgpu", "--arch", "sm_80"), 1, "gfx90a, "),
        ((*COMPILE, "--target", "ir", "-o", "no/such/folder"), 1, "cannot write"),
        ((*COMPILE, "--target", "ptx", "-O3", "-o", "inc/../my dir/k.cu"), 1, "would replace the input"),
        (("run", "my dir/k.cu", "--check-json", "my dir/k.cu"), 1, "would replace the input"),
        ((*COMPILE, "--target", "ir", "-o", "inc/base.h"), 1, "would replace the input"),
        (("cc", "-E", *COMPILE[1:], "-o", "inc/base.h"), 1, "would replace the input"),
        (("cc", "-M", *COMPILE[1:], "-MF", "my dir/k.cu"), 1, "would replace the input"),
        (("run", "my dir/k.cu", "-n", "5"), 2, "'-n' is not known; the program's own arguments follow --"),
        (("run", "blur.comp"), 1, "blur.comp: error: it is no whole program"),
        (("run", "train.py", "--check"), 1, "CROSSLANE_CHECK=1"),
        (("run", sys.executable), 1, "it needs no building"),
        (("profile", "my dir/k.cu", "-o", "page.html"), 2, "crosslane profile: error: a flag that names"),
        (("capture", "python3", "train.py"), 2, "name the script without 'python3'"),
        (("profile", "absent.py"), 1, "absent.py: error: cannot read the file"),
        (("compile", "-", "--target", "ir"), 2, "needs -x"),
        (("compile", "absent.cu", "--target", "ir"), 1, "absent.cu: error: cannot read"),
        (("opt",), 2, "FILE"),
        (("opt", "k.xlir", "--passes", "polish"), 2, "no pass is named 'polish'"),
        (("opt", "my dir/k.cu"), 1, "my dir/k.cu:1:1: error: "),
    ],
)
def test_refusals(crosslane, words, status, message):
    result = crosslane(*words)
    assert result[:2] == (status, "")
    assert message in result[2]


@pytest.mark.parametrize("command", ["run --check-json", "capture -o", "profile --json"])
def test_a_report_does_not_replace_what_the_program_reads(crosslane, command):
    Path("main.c").write_text('#include "inc/base.h"\nint main(void) { return BASE; }')
    Path("data").write_text("kept")
    for victim in ("inc/base.h", "data"):
        status, _, message = crosslane(*command.split(), victim, "main.c", "--", "data")
        assert (status, "would replace the input" in message) == (1, True)


def test_compile_reads_standard_input(crosslane, monkeypatch):
    source = SOURCE.replace("<base.h>", '"inc/base.h"').replace("\n", "\r\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(source.encode("utf-8-sig"))))
    status, out, _ = crosslane("compile", "-", "-x", "cuda", "-DSTEP=5", "--target", "cpp", "--kernel", "first")
    assert (status, "namespace stdin_kernels" in out) == (0, True)


def test_opt_runs_the_named_passes(crosslane):
    crosslane(*COMPILE, "--target", "ir", "-o", "k.xlir")
    assert crosslane("opt", "k.xlir") == (0, Path("k.xlir").read_text(), "")
    status, out, err = crosslane("opt", "k.xlir", "--passes", "inline", "--time-passes", "--dump-ir", "--no-locations")
    assert (status, '.call"' in Path("k.xlir").read_text(), '.call"' in out, "loc(" in out) == (0, True, False, False)
    assert "// after inline" in err
    assert " ms  inline" in err


def test_opt_lists_the_passes(crosslane):
    assert [line.split()[0] for line in crosslane("opt", "--list")[1].splitlines()] == registry.passes.names()


@pytest.mark.parametrize("flag", ["--s", "--st"])
def test_released_abbreviations_still_name_the_standard(flag, tmp_path, capsys):
    (source := tmp_path / "empty.cu").touch()
    assert main(["compile", str(source), "--target", "ir", flag, "c++5"]) == 1
    assert "there is no standard 'c++5'" in capsys.readouterr().err
