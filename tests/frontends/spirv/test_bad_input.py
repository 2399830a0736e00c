"""Modules that are of another flavour, too large, odd or damaged get a result or a CompileError, and soon."""

import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import numpy as np
import pytest
from frontends.spirv.assembly import compute_shader, opcodes_in
from frontends.spirv.test_control_flow import all_shapes
from frontends.spirv.test_pointers import CHOOSING, VARIABLE_POINTERS, WALKING
from sampling import THOROUGH
from spirv.mutations import mutate

import crosslane as xl
from crosslane import spirv
from crosslane.cli import main
from crosslane.compilers.shader_builds.optimising import optimised

TESTS = Path(__file__).parents[2]


def lines(count, template):
    """`{i}` counts from 0, and `{j}` is one ahead."""
    return "".join(template.format(i=i, j=i + 1) + "\n" for i in range(count))


def nested_branches(depth):
    opening = lines(depth, "OpSelectionMerge %e{i} None\nOpBranchConditional %k %a{i} %e{i}\n%a{i} = OpLabel")
    closing = "".join(f"OpBranch %e{i}\n%e{i} = OpLabel\n" for i in reversed(range(depth)))
    return compute_shader(f"%k = OpULessThan %bool %t %c5\n{opening}OpStore %mine %t\n{closing}")


def nested_arrays(depth):
    return compute_shader("", declarations="%T0 = OpTypeFloat 32\n" + lines(depth, "%T{j} = OpTypeArray %T{i} %c1"))


def doubling_structs(depth):
    return compute_shader("", declarations="%T0 = OpTypeFloat 32\n" + lines(depth, "%T{j} = OpTypeStruct %T{i} %T{i}"))


def doubling_calls(depth):
    head = "%f{i} = OpFunction %void None %Main\n%l{i} = OpLabel\n"
    calls = "%a{i} = OpFunctionCall %void %f{j}\n%b{i} = OpFunctionCall %void %f{j}\n"
    functions = lines(depth, f"{head}{calls}OpReturn\nOpFunctionEnd") + f"{head.format(i=depth)}OpReturn\nOpFunctionEnd"
    return compute_shader("%r = OpFunctionCall %void %f0", functions=functions)


def huge_array(storage):
    variable = f"%v = OpVariable %HugeAt {storage}\n"
    types = f"%Huge = OpTypeArray %uint %c4000000000\n%HugeAt = OpTypePointer {storage} %Huge\n"
    return compute_shader(
        "%at = OpAccessChain %ItemAt %v %t\n%x = OpLoad %uint %at\nOpStore %at %t\nOpStore %mine %x",
        declarations=f"{types}%ItemAt = OpTypePointer {storage} %uint\n" + variable * (storage != "Function"),
        variables=variable * (storage == "Function"),
    )


def chained_constants(count):
    chain = "%s0 = OpSpecConstant %uint 1\n" + lines(count, "%s{j} = OpSpecConstantOp %uint IMul %s{i} %s{i}")
    return compute_shader(f"OpStore %mine %s{count}", decorations="OpDecorate %s0 SpecId 0", declarations=chain)


def with_capability(name):
    return compute_shader("", capabilities=f"OpCapability {name}")


REFUSED = {
    "this is an OpenCL kernel": lambda: with_capability("Kernel"),
    "must not be 0": lambda: compute_shader(
        "%next = OpPtrAccessChain %WordAt %mine %t",
        **VARIABLE_POINTERS | {"decorations": "OpDecorate %WordAt ArrayStride 0"},
    ),
    "link it first": lambda: with_capability("Linkage"),
    "nests more than 2000 deep": lambda: nested_branches(2001),
    "nest more than 512 deep": lambda: nested_arrays(513),
    "declarations that nest more than 2000 deep": lambda: chained_constants(2000),
    "past the limit of 100,000 parts": lambda: doubling_structs(40),
    "past the limit of 2,000,000 operations": lambda: doubling_calls(40),
    "must come before its target": lambda: compute_shader(
        "", (1, 4), decorations="OpDecorateId %data CounterBuffer %data"
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(message, tmp_path, capsys):
    (path := tmp_path / "shader.spv").write_bytes(REFUSED[message]())
    assert main(["spirv", "opt", str(path), "-o", str(tmp_path / "out.spv")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out.spv").exists()
    with pytest.raises(xl.CompileError, match=rf"shader\.spv.* word \d+.*{message}"):
        xl.load(path)["main"][1](np.zeros(16, np.uint32))


@pytest.mark.parametrize("storage", ["Function", "Private", "Workgroup"])
def test_a_huge_array_is_optimised_but_not_run(storage):
    code = huge_array(storage)
    assert len(optimised(spirv.parse(code))) < 2 * len(code)
    with pytest.raises((xl.CompileError, xl.LaunchError), match="bytes"):
        xl.compile(code, "spirv")["main"][1](np.zeros(16, np.uint32))


def test_a_stride_in_shared_memory_is_dropped(valid):
    text = spirv.disassemble(WALKING).replace(
        "OpDecorate", "OpDecorate %_ptr_Workgroup_uint ArrayStride 4\nOpDecorate", 1
    )
    assert valid(optimised(spirv.parse(spirv.write(spirv.assemble(text))))) == optimised(spirv.parse(WALKING))


def falling_cases(count):
    targets = " ".join(f"{i} %a{i}" for i in range(count))
    cases = lines(count, "%a{i} = OpLabel\nOpStore %mine %c{i}\nOpBranch %a{j}")
    return compute_shader(
        f"OpSelectionMerge %a{count} None\nOpSwitch %t %a{count} {targets}\n{cases}%a{count} = OpLabel"
    )


def early_returns(count):
    test = "%k{i} = OpIEqual %bool %t %c{i}\nOpSelectionMerge %e{i} None\nOpBranchConditional %k{i} %a{i} %e{i}\n"
    return compute_shader(lines(count, test + "%a{i} = OpLabel\nOpStore %mine %c{i}\nOpReturn\n%e{i} = OpLabel"))


def chosen_pointers(count):
    """In a loop, after which the last is used."""
    choices = lines(count, "%p{j} = OpSelect %WordAt %k %p{i} %q{i}\n%q{j} = OpSelect %WordAt %k %q{i} %p{i}")
    body = f"""%p0 = OpAccessChain %WordAt %data %c0 %c1\n%q0 = OpCopyObject %WordAt %mine\nOpBranch %loop
    %loop = OpLabel\n%x = OpAtomicIIncrement %uint %mine %c1 %c0\n%k = OpULessThan %bool %x %t\n{choices}
    OpLoopMerge %end %loop None\nOpBranchConditional %k %loop %end\n%end = OpLabel\nOpStore %p{count} %t"""
    return compute_shader(body, **VARIABLE_POINTERS)


def doubling_arrays(count):
    """A value that is built of one constant, which it holds twice at each level."""
    types = "%T0 = OpTypeFloat 32\n%x0 = OpConstant %T0 1\n" + lines(count, "%T{j} = OpTypeArray %T{i} %c2")
    return compute_shader(
        lines(count, "%x{j} = OpCompositeConstruct %T{j} %x{i} %x{i}") + f"OpStore %v %x{count}",
        declarations=f"{types}%At = OpTypePointer Workgroup %T{count}\n%v = OpVariable %At Workgroup",
    )


def calls_made_by(work):
    """A measure of time that a busy machine does not change."""
    count = 0

    def note(*event):
        nonlocal count
        count += 1

    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize(
    "make", [falling_cases, early_returns, chosen_pointers, chained_constants, nested_branches, doubling_arrays]
)
def test_work_grows_linearly(make):
    small, large = spirv.parse(make(20)), spirv.parse(make(80))
    assert len(opcodes_in(optimised(small))) < 2 * len(small.instructions)
    assert calls_made_by(lambda: optimised(large)) < 4.5 * calls_made_by(lambda: optimised(small))


def sample(name):
    return spirv.write(spirv.assemble((TESTS / name).read_text()))


SAMPLES = {
    "shapes": (all_shapes, 20),
    "choosing": (lambda: CHOOSING, 60),
    "walking": (lambda: WALKING, 60),
    "stored": (lambda: sample("core/version_1_shaders.spvasm"), 60),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_mutations_raise_only_compile_errors(name):
    make, count = SAMPLES[name]
    module, random, accepted = spirv.parse(make()), Random(5), 0
    for _ in range(count * (30 if THOROUGH else 1)):
        code = mutate(module, random)
        with suppress(xl.CompileError):
            optimised(spirv.parse(code))
            accepted += 1
            xl.compile(code, "spirv")["main"]
    assert 0 < accepted < count * (30 if THOROUGH else 1)


STRAY = """OpCapability Shader
OpCapability GroupNonUniformClustered
OpCapability GroupNonUniformVote
OpCapability SubgroupVoteKHR
OpCapability DotProduct
OpExtension "SPV_KHR_subgroup_vote"
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 32 1 1
%void = OpTypeVoid
%Main = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%Mixed = OpTypeStruct %float %bool
%three = OpConstant %uint 3
%half = OpConstant %float 0.5
{}
%main = OpFunction %void None %Main
%start = OpLabel
{}
OpReturn
OpFunctionEnd"""


@pytest.mark.parametrize(
    ("declaration", "instruction", "message"),
    [
        ("", "%x = OpSubgroupAnyKHR %bool %three", "must be a Boolean"),
        ("", "%x = OpGroupNonUniformIAdd %uint %three ClusteredReduce %three %half", "must be an integer"),
        ("", "%x = OpSDot %uint %three %three", "a packed vector format"),
        ("", "%x = OpExtInst %Mixed %glsl ModfStruct %half", "two members of one type"),
        ("%x = OpUndef %Main", "", "must not be that of a function"),
        ("%Anywhere = OpTypePointer Private %void", "", "pointers to void are not supported"),
    ],
)
def test_what_the_translation_relies_on_is_checked(declaration, instruction, message):
    with pytest.raises(xl.CompileError, match=message):
        optimised(spirv.parse(spirv.write(spirv.assemble(STRAY.format(declaration, instruction)))))
