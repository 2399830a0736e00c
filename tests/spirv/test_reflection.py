"""The JSON is released: a change to what these tests expect breaks its users."""

import pytest

from crosslane.errors import CompileError
from crosslane.spirv import binary
from crosslane.spirv.assembler import assemble
from crosslane.spirv.reflection import reflect

FLOAT = {"kind": "float", "bits": 32, "size": 4}
UINT = {"kind": "uint", "bits": 32, "size": 4}
HOLDER = "%p = OpTypePointer PushConstant %t %v = OpVariable %p PushConstant "


@pytest.fixture(scope="module")
def sample(sample_text):
    return reflect(assemble(sample_text))


def test_the_sample_is_valid(khronos, sample_text):
    assert khronos("spirv-val", binary.write(assemble(sample_text))) == b""


def test_entry_points(sample):
    assert (sample["version"], sample["capabilities"][:2], sample["extensions"]) == ("1.3", ["Shader", "Int64"], [])
    blur, shade = sample["entry_points"]
    assert (blur["name"], blur["stage"], blur["inputs"][0]["built_in"]) == ("blur", "GLCompute", "GlobalInvocationId")
    assert (blur["workgroup_size"], blur["workgroup_size_ids"]) == ([64, 2, None], [7, None, None])
    assert shade == {
        "name": "shade",
        "stage": "Fragment",
        "workgroup_size": None,
        "workgroup_size_ids": None,
        "inputs": [{"name": "uv", "type": FLOAT, "location": 2, "component": 1}],
        "outputs": [{"name": "", "type": FLOAT, "location": 0}],
    }


@pytest.mark.parametrize("mode", ["OpExecutionMode %f LocalSize 8 4 4", "OpExecutionModeId %f LocalSizeId %a %b %b"])
def test_workgroup_size_from_a_mode(mode):
    text = f'OpEntryPoint GLCompute %f "f" {mode} %t = OpTypeInt 32 0 %a = OpConstant %t 8 %b = OpConstant %t 4'
    assert reflect(assemble(text))["entry_points"][0]["workgroup_size"] == [8, 4, 4]


def test_descriptors(sample):
    keys = ("set", "binding", "kind", "count", "readable", "writable")
    assert [tuple(map(each.get, keys)) for each in sample["descriptors"]] == [
        (0, 4, "uniform_buffer", 1, True, False),
        (1, 0, "storage_buffer", 1, True, False),
        (1, 1, "combined_image_sampler", 64, True, False),
        (1, 2, "storage_image", 1, False, True),
        (1, 3, "uniform_texel_buffer", 1, True, False),
        (1, 4, "input_attachment", 1, True, False),
    ]
    assert sample["descriptors"][5]["input_attachment_index"] == 5
    flags = {"depth": False, "arrayed": True, "multisampled": False}
    image = {"kind": "image", "dimension": "2D", **flags, "format": "Unknown", "element": FLOAT}
    assert sample["descriptors"][2]["type"] == image


def test_layouts(sample):
    camera, data = (each["type"] for each in sample["descriptors"][:2])
    matrix = {"kind": "matrix", "columns": 2, "rows": 3, "row_major": True, "stride": 16, "size": 48, "element": FLOAT}
    views = {"kind": "array", "length": 2, "stride": 48, "size": 96, "element": matrix}
    eye = {"kind": "vector", "length": 3, "size": 12, "element": FLOAT}
    members = [{"name": "views", "offset": 0, "type": views}, {"name": "eye", "offset": 96, "type": eye}]
    assert camera == {"kind": "struct", "name": "Camera", "size": 108, "members": members}
    assert (data["size"], data["members"][0]["type"]["length"]) == (16, 0)
    assert [each["type"]["size"] for each in sample["push_constants"]] == [16]


def test_specialization_constants(sample):
    assert sample["specialization_constants"] == [
        {"name": "", "id": 3, "default": "-inf", "type": FLOAT},
        {"name": "width", "id": 7, "default": 64, "type": UINT},
        {"name": "", "id": 9, "default": True, "type": {"kind": "bool"}},
    ]


def test_a_block_may_point_at_itself():
    (block,) = reflect(assemble(HOLDER + "%t = OpTypeStruct %n %n = OpTypePointer PhysicalStorageBuffer %t"))[
        "push_constants"
    ]
    assert block["type"]["members"][0]["type"] == {
        "kind": "pointer",
        "storage_class": "PhysicalStorageBuffer",
        "size": 8,
    }


DOUBLING = "%t = OpTypeStruct %1 %50 = OpTypeBool " + "".join(
    f"%{n} = OpTypeStruct %{n + 1} %{n + 1} " for n in range(1, 50)
)


@pytest.mark.parametrize(
    ("types", "message"),
    [("", "is not a type"), ("%t = OpTypeStruct %t", "holds itself"), (DOUBLING, "too large")],
    ids=["missing", "circular", "exponential"],
)
def test_types_that_cannot_be_written_out(types, message):
    with pytest.raises(CompileError, match=rf"word \d+: .*{message}"):
        reflect(assemble(HOLDER + types))
