import math

import pytest

from crosslane.spirv import binary
from crosslane.spirv.builder import Builder
from crosslane.spirv.operands import MalformedError


def test_a_module_built_out_of_order_is_valid(khronos):
    build = Builder((1, 3))
    void = build.shared("OpTypeVoid")
    main = build.add("OpFunction", void, "None", build.shared("OpTypeFunction", void))
    build.add("OpLabel")
    real = build.shared("OpTypeFloat", 32)
    local = build.add("OpVariable", build.shared("OpTypePointer", "Function", real), "Function")
    total = build.add("OpVariable", build.shared("OpTypePointer", "Workgroup", real), "Workgroup")
    glsl = build.shared("OpExtInstImport", "GLSL.std.450")
    root = build.add("OpExtInst", real, glsl, "Sqrt", build.shared("OpConstant", real, 0.1))
    build.add("OpStore", total, root, "Volatile|Aligned", 4)
    end = build.fresh_id()
    build.add("OpBranch", end)
    build.add("OpLabel", result=end)
    build.add("OpReturn")
    build.add("OpFunctionEnd")
    build.add("OpDecorate", root, "RelaxedPrecision")
    build.add("OpName", local, "local")
    build.add("OpExecutionMode", main, "LocalSize", 64, 1, 1)
    build.add("OpEntryPoint", "GLCompute", main, "main")
    build.add("OpMemoryModel", "Logical", "GLSL450")
    build.shared("OpCapability", "Shader")
    data = binary.write(build.module())
    khronos("spirv-val", data, "--target-env", "vulkan1.1")
    assert b"Sqrt %float_0_100000001" in khronos("spirv-dis", data)


def test_constants_are_shared_by_type_and_bits():
    build = Builder()
    real, short = build.shared("OpTypeFloat", 32), build.shared("OpTypeInt", 16, 1)
    assert build.shared("OpTypeFloat", 32) == real
    values = [(real, 0.0), (real, -0.0), (real, -math.inf), (real, math.nan), (short, 0), (short, -2)]
    ids = [build.shared("OpConstant", *each) for each in values * 2]
    assert ids[:6] == ids[6:]
    bits = [each.operands[0] for each in build.module().instructions[2:]]
    assert bits == [0, 0x80000000, 0xFF800000, 0x7FC00000, 0, 0xFFFFFFFE]


@pytest.mark.parametrize("operands", [(32,), (32, 0, 0), (-1, 0)])
def test_wrong_operands(operands):
    with pytest.raises(MalformedError):
        Builder().add("OpTypeInt", *operands)
