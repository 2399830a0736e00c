"""OpenMP in host code gives what the same source gives when g++ compiles it."""

from pathlib import Path

SOURCES = Path(__file__).with_name("openmp")


def test_constructs_agree_with_gcc(project, monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
    source = str(SOURCES / "constructs.cpp")
    project.run("g++", "-fopenmp", "-c", SOURCES / "other.cpp")
    project.run("g++", "-std=c++17", "-fopenmp", source, "other.o", "-o", "reference")
    project.cc("-Xcompiler", "-fopenmp", "-x", "cu", "-c", source)
    project.cc("constructs.o", "other.o", "-lgomp")
    assert b"__kmpc_fork_call" in Path("constructs.o").read_bytes()
    assert project.run("./a.out") == project.run("./reference")
