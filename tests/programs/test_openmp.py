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


def test_a_construct_that_is_lacking_is_named(project):
    loop = "#pragma omp for ordered(1)\nfor (int i = 0; i < 9; i++) {\n#pragma omp ordered depend(source)\n}"
    project.write({"app.cu": f"int main() {{\n{loop}\n}}"})
    assert "OpenMP construct that needs __kmpc_doacross_" in project.refusal("-Xcompiler", "-fopenmp", "app.cu")
