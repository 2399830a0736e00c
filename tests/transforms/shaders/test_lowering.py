import subprocess

import numpy as np
import pytest
from sampling import THOROUGH
from transforms.shaders import lowered_programs
from transforms.shaders.lowered_programs import CHECKS, PRINTED, SOURCES

import crosslane as xl
from crosslane import registry
from crosslane.abi.executable import LaunchShape
from crosslane.abi.shaders import Slot
from crosslane.dialects import memory
from crosslane.spirv import grammar, validation
from crosslane.transforms.shaders.lowering import _LOWERINGS, lower_shader


@pytest.fixture
def binary(glslc):
    return lambda name, *options: glslc((SOURCES / f"{name}.comp").read_text(), *options)


def lowered(code):
    shader = xl.compile(code, "spirv")["main"]
    signature = shader._signature
    variant = tuple((Slot(is_whole=True),) * (descriptor.count or 1) for descriptor in signature.descriptors)
    return lower_shader(shader._shaders.settled(shader._entry), signature, variant), signature


@pytest.mark.parametrize("name", CHECKS)
def test_program_gives_the_numpy_answer(binary, name, capsys):
    CHECKS[name](xl.compile(binary(name), "spirv")["main"])
    assert capsys.readouterr().out == PRINTED * (name == "printing")


@pytest.mark.parametrize("name", ["layouts", "large", "bounds"] if THOROUGH else ["layouts"])
def test_optimised_program_gives_the_same(binary, name):
    """spirv-opt makes phis and selects of composites, where glslang has variables."""
    CHECKS[name](xl.compile(binary(name, "-O", "-g"), "spirv")["main"])


def test_programs_on_the_cuda_stand_in(binary, stand_in, tmp_path):
    paths = [tmp_path / f"{name}.spv" for name in CHECKS]
    for path in paths:
        path.write_bytes(binary(path.stem))
    done = stand_in("cuda").python(lowered_programs.__file__, *map(str, paths))
    assert (done.returncode, done.stdout) == (0, PRINTED), done.stderr


@pytest.mark.parametrize("name", CHECKS if THOROUGH else ["subgroups"])
def test_program_compiles_for_amd(binary, name):
    module, signature = lowered(binary(name))
    executable = registry.targets["amdgpu"](module, signature.symbol, LaunchShape(signature.workgroup), "gfx90a")
    assert executable.code.startswith(b"\x7fELF")


@pytest.mark.parametrize("name", CHECKS if THOROUGH else ["layouts", "subgroups"])
def test_ptxas_accepts_the_program(binary, name, reference_tool, tmp_path):
    module, signature = lowered(binary(name))
    executable = registry.targets["ptx"](module, signature.symbol, LaunchShape(signature.workgroup), "sm_80")
    (tmp_path / "shader.ptx").write_bytes(executable.code)
    subprocess.run([reference_tool("ptxas"), "-arch=sm_80", "-O0", "shader.ptx"], cwd=tmp_path, check=True)


COPY = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { %s data[]; };
void main() { uint i = gl_GlobalInvocationID.x; data[i] = data[i + 64]; }
"""


def test_vectors_move_whole_on_a_gpu(glslc):
    module, signature = lowered(glslc(COPY % "vec4"))
    code = registry.targets["ptx"](module, signature.symbol, LaunchShape(signature.workgroup), "sm_80").code.decode()
    moves = [line.split()[0] for line in code.splitlines() if ".global." in line and "[" in line]
    assert len(moves) == 2
    assert all(".v4." in move or ".v2.b64" in move for move in moves)


def test_large_array_is_copied_in_a_loop_with_no_temporary(glslc):
    module, _ = lowered(glslc(COPY % "float[50000]"))
    assert len(module.walk()) < 50
    assert not module.walk(memory.Local)


@pytest.mark.parametrize(
    ("extension", "statement", "named"),
    [
        ("GL_EXT_ray_query", "rayQueryEXT query; rayQueryProceedEXT(query);", "RayQuery"),
        (
            "GL_KHR_cooperative_matrix",
            "coopMatStore(coopmat<float, gl_ScopeSubgroup, 16, 16, 2>(data[1]), data, 0, 16, 0);",
            "CooperativeMatrix",
        ),
        ("GL_NV_shader_sm_builtins", "data[0] = gl_SMIDNV;", "SMIDNV"),
    ],
)
def test_what_cannot_run_is_named_with_its_line(glslc, extension, statement, named):
    text = f"""#version 460
        #extension {extension} : require
        #extension GL_KHR_memory_scope_semantics : require
        layout(binding = 0) buffer Data {{ float data[]; }};
        void main() {{ {statement} }}
    """
    with pytest.raises(xl.CompileError, match=named) as caught:
        xl.compile(glslc(text, "-g"), "spirv")["main"][1](np.zeros(256, np.float32))
    assert caught.value.diagnostics[0].line == 5


def test_the_validator_checks_each_instruction_that_has_a_lowering():
    """A lowering takes its operands' types for granted."""
    opcodes = {entry.name for entry in grammar.core().by_number.values() if entry.operands}
    assert not (opcodes & _LOWERINGS.keys()) - validation._INSTRUCTIONS.by_opcode.keys()
