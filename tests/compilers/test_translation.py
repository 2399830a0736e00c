import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import crosslane as xl
from crosslane.compilers import translation
from crosslane.toolchain import cache

MAIN = """#include "value.h"
__global__ void get(int* out, int n) {
    assert(n != 1);
    check(n);
    *out = VALUE;
}
"""
HEADER = """#include <inner.h>
__device__ void check(int n) { assert(n != 2); }
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Tests run in the folder above `a b/`, which has `k.cu` and `inc/`."""
    monkeypatch.chdir(tmp_path)
    Path("a b/inc").mkdir(parents=True)
    Path("a b/k.cu").write_text(MAIN)
    Path("a b/inc/value.h").write_text(HEADER)
    Path("a b/inc/inner.h").write_text("#ifndef VALUE\n#define VALUE 1\n#endif\n")
    return Path("a b")


def run(folder, n=0, **options):
    out = np.zeros(1, np.int32)
    xl.load(folder / "k.cu", include_dirs=[folder / "inc"], **options)["get"][1, 1](out, n)
    return out[0]


def forbid_translating(monkeypatch):
    monkeypatch.setattr(translation, "_translate_afresh", lambda *arguments: pytest.fail("translated again"))


def test_options_and_every_included_file_are_in_the_key(project):
    assert run(project) == 1
    assert run(project, defines={"VALUE": 2}) == 2
    (project / "inc/inner.h").write_text("#define VALUE 3\n")
    assert run(project) == 3
    (project / "value.h").write_text("#define VALUE 4\n#define check(n)\n")  # shadows inc/value.h
    assert run(project) == 4
    (project / "value.h").unlink()
    (project / "inc/inner.h").unlink()
    with pytest.raises(xl.CompileError, match=r"inner\.h"):
        run(project)


def test_the_ir_half_moves_to_another_folder_and_cache_and_failures_name_the_new_paths(project, monkeypatch):
    run(project)
    shutil.copytree(cache.root() / "ir", "carried/ir")
    monkeypatch.setenv("CROSSLANE_CACHE", "carried")
    forbid_translating(monkeypatch)
    moved = project.rename("moved")
    assert run(moved) == 1
    with pytest.raises(xl.LaunchError, match=r"^moved/k\.cu:3:.*n != 1"):
        run(moved, 1)
    with pytest.raises(xl.LaunchError, match=r"^moved/inc/value\.h:2:.*n != 2"):
        run(moved, 2)


def test_damaged_entries_are_compiled_again(project, monkeypatch):
    monkeypatch.setenv("CROSSLANE_CACHE", "cache")
    run(project)
    entries = [*Path("cache/ir").iterdir(), *Path("cache/executables").iterdir()]
    assert len(entries) == 3
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:-9])
        assert run(project) == 1


def test_a_cached_load_and_launch_imports_no_compiler_and_starts_no_process(project):
    script = """
import sys, numpy as np, crosslane as xl
sys.addaudithook(lambda event, arguments: event == "subprocess.Popen" and print(arguments))
out = np.zeros(1, np.int32)
xl.load("a b/k.cu", include_dirs=["a b/inc"])["get"][1, 1](out, 0)
heavy = ("llvmlite", "crosslane.core", "crosslane.frontends", "crosslane.targets", "importlib.metadata")
print(out, [name for name in heavy if name in sys.modules])
"""
    for _ in ("cold", "cached"):
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[1] []\n", done.stderr


def test_a_file_from_windows_with_a_latin_1_comment(tmp_path):
    path = tmp_path / "é.hip"
    path.write_bytes(b"\xef\xbb\xbf// caf\xe9\r\n__global__ void k(int* out) {\r\n  *out = WHAT; // \xe9\r\n}\r\n")
    assert xl.load(path, defines={"WHAT": 1}).kernels == ["k"]
    with pytest.raises(xl.CompileError) as caught:
        xl.load(path)
    assert str(caught.value).startswith(f"{path}:3:10: error: ")
    assert str(caught.value).encode().endswith(b"\n         ^")


def test_what_a_later_stage_refuses_has_the_path_and_the_source_line(project):
    (project / "inc/inner.h").write_text("__device__ int f(int n) { __syncthreads(); return n ? f(n - 1) : n; }\n")
    with pytest.raises(xl.CompileError, match="recurs") as caught:
        run(project, defines={"VALUE": "f(n)"})
    diagnostic = caught.value.diagnostics[0]
    assert (diagnostic.file, diagnostic.line) == ("a b/inc/inner.h", 1)
    assert diagnostic.source_line.startswith("__device__ int f")


def test_a_header_that_a_macro_names_can_be_shadowed(tmp_path):
    folders = [tmp_path / "early", tmp_path / "late"]
    for folder in reversed(folders):
        folder.mkdir()
        (folder / "config.h").write_text(f"__global__ void {folder.name}() {{}}")
        module = xl.compile("#include CONFIG", defines={"CONFIG": "<config.h>"}, include_dirs=folders)
        assert module.kernels == [folder.name]


def test_an_instance_is_refused_once_a_header_has_changed(tmp_path):
    (tmp_path / "pool.h").write_text("__device__ int pool[1];")
    module = xl.compile('#include "pool.h"\ntemplate <int> __global__ void k() {}', include_dirs=tmp_path)
    (tmp_path / "pool.h").write_text("__device__ int pool[50];")
    with pytest.raises(xl.CompileError, match="has changed or gone since the module was loaded"):
        module["k<1>"]


def test_an_instance_outlasts_the_folder_of_its_source(tmp_path):
    path = tmp_path / "temporary" / "k.cu"
    path.parent.mkdir()
    path.write_text("template <int> __global__ void orphan() {}")
    module = xl.load(path)
    path.unlink()
    path.parent.rmdir()
    module["orphan<1>"][1, 1]()
