"""The generated file as a program sees it."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from devices.cpp import STRICT

from crosslane.cli import main
from crosslane.toolchain import system, zig

HERE = Path(__file__).parent
KERNELS = "layouts load größe _Z5twicePif _Z5twicePil _Z5twicePix outer::fill<int,-5> variables checked allocate"

EXPECTED = r"""1 2 3 4 5 6 7 8 7 -10 1 12 13 14 15
63 1 2 3 4 -5
*/ "quoted" ??/ \
 3.50|-7  |10000000000|x%
1.5 9 15
3 odd "names".cu:55:5: assertion failed: ASSERTION (kernel 'checked', block (77, 0, 0), thread (0, 1, 0))
0
1 checked: the grid (4294967295, 6, 1) is outside the limit of (1, 1, 1) to (2147483647, 65535, 65535)
1 checked: the block (1, 1, 65) is outside the limit of (1, 1, 1) to (1024, 1024, 64)
1 checked: a block of 65 threads is past the limit of 64
1 checked: 232448 bytes of dynamic shared memory are past the limit of 231448
1 load: the block is (32, 1, 1), but the kernel was compiled for (8, 4, 1)
41 0 2
""".replace("ASSERTION", r'(blockIdx.x != bad_block || threadIdx.y != 1) && "a \"text\" with \\"')


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def generated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(HERE / "names.cu", 'odd "names".cu')
    kernels = [f"--kernel={name}" for name in KERNELS.split()]
    assert not main(["compile", 'odd "names".cu', "--target=cpp", *kernels, "-o", "names.cpp"])
    second = ["--block=8,4", "--namespace=other", "-o", "second.cpp"]
    assert not main(["compile", str(HERE / "second.cu"), "--target=cpp", *second])


def test_two_files_link_into_a_program_that_the_sanitizers_accept(generated, reference_tool):
    flags = [*STRICT, "-fsanitize=address,undefined", "-DCROSSLANE_STANDARD_ONLY", "-pthread", "-I."]
    run(reference_tool("g++"), *flags, HERE / "embedder.cpp", "names.cpp", "second.cpp", "-o", "embedder")
    assert [line.rstrip() for line in run("./embedder").splitlines()] == EXPECTED.splitlines()


def test_clang_has_no_warning_for_two_files_in_one(generated):
    Path("both.cpp").write_text('#include "names.cpp"\n#include "second.cpp"\n')
    bundled = system.bundled()
    library = [*(f"-isystem{folder}" for folder in bundled.folders), *(f"-D{name}" for name in bundled.defines)]
    target = ["--target=x86_64-linux-gnu", "-nostdinc", "-fno-exceptions"]
    run(zig.zig_path(), "clang", *target, *library, *STRICT, "-fsyntax-only", "both.cpp")


def test_the_example_in_the_docs_prints_what_they_say(tmp_path, monkeypatch, reference_tool):
    monkeypatch.chdir(tmp_path)
    page = (HERE.parents[2] / "docs/embedding.md").read_text()
    kernels, program, commands, output = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:4]
    Path("stats.cu").write_text(kernels)
    Path("main.cpp").write_text(program)
    translate, build, start = map(shlex.split, commands.splitlines())
    assert not main(translate[1:])
    run(reference_tool(build[0]), *build[1:])
    assert run(*start) == output
