"""What works on a machine that lacks the `ziglang` package, and what it says of the rest."""

import shutil
import subprocess
import sys

import pytest

from crosslane.toolchain import cache

SOURCE = '#include "gain.h"\nextern "C" __global__ void scale(float* x) { x[threadIdx.x] *= GAIN; }\n'
LLVM_IR = "define ptx_kernel void @scale(ptr %x) {\n  store float 3.0, ptr %x\n  ret void\n}\n"
COMMAND = "import sys; {}from crosslane.cli import main; sys.exit(main())"


def compile_file(path, target, has_clang=False):
    command = COMMAND.format("" if has_clang else "sys.modules['ziglang'] = None; ")
    arguments = ["compile", path, "--target", target, "-o", path.with_suffix(".xlir" if target == "ir" else ".out")]
    return subprocess.run([sys.executable, "-c", command, *arguments], capture_output=True, text=True)


@pytest.fixture(scope="module")
def carried(tmp_path_factory):
    """The files, and the cache's first half alone, each in another place than where they were made."""
    home, away = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("away")
    for name, text in {"k.cu": SOURCE, "gain.h": "#define GAIN 3\n", "k.ll": LLVM_IR}.items():
        (home / name).write_text(text)
    assert compile_file(home / "k.cu", "ir", has_clang=True).returncode == 0
    shutil.copytree(cache.root() / cache.IR.name, away / "cache" / cache.IR.name)
    return shutil.move(home, away / "files")


@pytest.fixture
def files(carried, monkeypatch):
    monkeypatch.setenv("CROSSLANE_CACHE", str(carried.parent / "cache"))
    return carried


@pytest.mark.parametrize("name", ["k.cu", "k.xlir", "k.ll"])
def test_ptx_needs_nothing_of_it(files, name):
    done = compile_file(files / name, "ptx")
    assert done.returncode == 0, done.stderr
    assert ".entry scale(" in (files / "k.out").read_text()


def test_a_source_that_is_not_cached_needs_clang(files):
    (files / "new.cu").write_text(SOURCE + "// changed")
    done = compile_file(files / "new.cu", "ptx")
    assert done.returncode == 1 and "pip install ziglang" in done.stderr and "Traceback" not in done.stderr


def test_a_code_object_needs_the_linker(files):
    done = compile_file(files / "k.xlir", "amdgpu")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "LLD" in done.stderr and "pip install ziglang" in done.stderr
