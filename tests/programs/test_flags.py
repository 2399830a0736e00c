"""What the command lines of real builds mean."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosslane.compilers.programs import flags
from crosslane.compilers.programs.job import Goal, Input, Job
from crosslane.compilers.programs.languages import language_of
from crosslane.errors import FlagError


def parse(line, vendor=None):
    return flags.parse(shlex.split(line), vendor)


@pytest.mark.parametrize(
    "line",
    [
        "-arch=sm_60",
        "-arch sm_80 -code=sm_80,compute_80",
        "-gencode arch=compute_70,code=sm_70 --generate-code=arch=compute_80,code=[sm_80]",
        "-Xptxas -v -Xptxas=-O3,-v --ptxas-options=-v -maxrregcount=64 -lineinfo -G",
        "--expt-relaxed-constexpr --extended-lambda -m64 -t 4 -t4 --threads 0 -cudart static --cudart=shared",
        "-Xcudafe --diag_suppress=177 --diag-suppress 20012 -Werror all-warnings --Werror=reorder",
        "-lcudart -lcublas -lcurand,cufft -lnvToolsExt -lcudart_static",
        "-Xcompiler -fPIC -flto=auto -fdiagnostics-color=always -pipe",
    ],
)
def test_flags_that_cannot_matter_change_nothing(line):
    assert parse(line, "cuda") == Job("cuda")


def test_hipccs_flags_tell_the_vendor():
    line = "--offload-arch=gfx90a -munsafe-fp-atomics -mllvm -amdgpu-early-inline-all --rocm-path=/opt/rocm -lamdhip64"
    assert parse(line) == Job("hip")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("-DA -D B=2 -DC=1,2 --define-macro=D= -DE -UE", {"defines": {"A": "1", "B": "2", "C": "1,2", "D": ""}}),
        ("-Ia -I b --include-path c,d -I=e -isystem=f", {"include_dirs": list("abcde"), "system_dirs": ["f"]}),
        ("-std=c++14 --std c++2a", {"std": "c++20"}),
        ("-Xcompiler -Wp,-DA,-DB -O 3", {"defines": {"A": "1", "B": "1"}, "host_flags": ["-O3"]}),
        ("-oout", {"output": "out"}),
        ("-dc", {"goal": Goal.OBJECTS, "relocatable": True}),
        ("-c -shared -rdc=true", {"goal": Goal.OBJECTS, "relocatable": True}),
        ("-Xcompiler -ffast-math", {"fast_math": False, "host_flags": ["-ffast-math"]}),
        ("-ffast-math", {"fast_math": True, "host_flags": ["-ffast-math"]}),
        ("-Ofast -fno-fast-math -Xarch_device -ffp-contract=off", {"fast_math": False, "contract": False}),
        ("--fmad=false", {"contract": False}),
        ("-Xcompiler -O2,-Wall,-DX=1", {"host_flags": ["-O2"], "plain_flags": ["-Wall"], "defines": {"X": "1"}}),
        ("--compiler-options '-g -fopenmp'", {"host_flags": ["-g", "-fopenmp"], "link_flags": ["-fopenmp"]}),
        ("""-Xcompiler '"-Wl,-rpath,/a b"'""", {"link_flags": ["-Wl,-rpath,/a b"]}),
        ("-Xlinker -rpath,/a", {"link_flags": ["-Xlinker", "-rpath", "-Xlinker", "/a"]}),
        ("-lm a.o -L. b.a c.so.1", {"objects": ["a.o"], "link_flags": ["-lm", "-L.", "b.a", "c.so.1"]}),
        ("a.cpp -x cu b.c", {"sources": [Input("a.cpp", "cuda"), Input("b.c", "cuda")]}),
        ("--hip-link a.cpp -x c++ b.c", {"sources": [Input("a.cpp"), Input("b.c", "c++")]}),
    ],
)
def test_flags_that_matter(line, expected):
    job = parse(line)
    assert {name: getattr(job, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-m32", "'-m32' is not supported"),
        ("-Xcompiler -static", "'-static' is not supported"),
        ("-Xarch_device -DA", "'-Xarch_device -DA' is not supported"),
        ("--ptx", "'--ptx' is not supported"),
        ("-mwavefrontsize64", "32 threads"),
        ("--frobnicate", "'--frobnicate' is not known"),
        ("-lineinf0 -o", "'-o' needs a value"),
        ("-O9x", "'-O9x' is not known"),
        ("-rdc=maybe", "true or false"),
        ("-x fortran", "not 'fortran'"),
        ("""-Xcompiler '"-g'""", "no closing quotation"),
    ],
)
def test_refusals(line, message):
    with pytest.raises(FlagError, match=message):
        parse(line)


def test_files_of_options(tmp_path):
    (tmp_path / "a").write_text('\ufeff-I"x y"\r\n-DA=1')
    assert parse(f"--options-file {tmp_path}/a -Iz").include_dirs == ["x y", "z"]
    (tmp_path / "b").write_text(f"@{tmp_path}/b")
    with pytest.raises(FlagError, match="name itself"):
        parse(f"@{tmp_path}/b")
    (tmp_path / "c").write_text("-DA=1", "utf-16")
    with pytest.raises(FlagError, match="not UTF-8"):
        parse(f"@{tmp_path}/c")


@given(st.lists(st.sampled_from(["-Xcompiler", "-o", "-x", "-D", "-I", "-std", "-Werror"]) | st.text("-=,'\\Dflx ")))
def test_any_words_are_a_job_or_a_refusal(words):
    try:
        assert isinstance(flags.parse(words), Job)
    except FlagError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("name", "text", "vendor", "expected"),
    [
        ("a.cu", "", None, "cuda"),
        ("a.cu", "", "hip", "hip"),
        ("a.cu", '#include "common.h"', None, "hip"),
        ("a.cu", '#include "common.h"\n#include <cuda.h>', None, "cuda"),
        ("a.cu", '/*\n#include "common.h"\n*/', None, "cuda"),
        ("a.cpp", '\ufeff#include "common.h"', None, "hip"),
        ("a.cpp", "#include <cuda_runtime.h>", None, "c++"),
        ("a.cpp", "void f() { k<<<1, 1>>>(); }", None, "cuda"),
        ("a.cpp", "void f() { k<<<1, 1>>>(); }", "cuda", "c++"),
        ("a.cpp", "", "hip", "hip"),
        ("a.c", "", "hip", "c"),
    ],
)
def test_languages(tmp_path, name, text, vendor, expected):
    (tmp_path / "common.h").write_text('#include "common.h"\n#include <hip/hip_runtime.h>')
    (tmp_path / name).write_text(text)
    assert language_of(Input(str(tmp_path / name)), Job(vendor)) == expected


def test_commas_part_macros_only_where_nothing_else_can_be_meant():
    job = flags.parse(["-DA=1,B=2", "-DC,D=4", "-DTYPES=int,float", "-DF(x,y)=x", "--machine", "64", "app.cu"])
    assert job.defines == {"A": "1", "B": "2", "C": "1", "D": "4", "TYPES": "int,float", "F(x,y)": "x"}
