"""What each stage shows a pipeline, and what is refused in an entry point."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from frontends.glsl.disassembly import Disassembly

import crosslane as xl
from crosslane.errors import CompileError
from crosslane.frontends.hlsl import Compilation, Settings
from crosslane.frontends.shading.stages import STAGES
from crosslane.targets.spirv import binary_of
from crosslane.transforms.shader_pipelines import optimise_shaders

_, *PARTS = re.split(r"^--- (\w+) (.*)\n", Path(__file__).with_name("stages.txt").read_text(), flags=re.M)
SHADERS = {name: (settings, text) for name, settings, text in zip(PARTS[::3], PARTS[1::3], PARTS[2::3], strict=True)}
REFUSED = [line.split(" | ") for line in Path(__file__).with_name("stages_refused.txt").read_text().splitlines()[2:]]
SPELLINGS = [
    *((re.escape(long), short) for long, short in {"Float(32)": "float", "Float(64)": "double"}.items()),
    (r"Bool\(\)", "bool"),
    (r"Int\(32, 0\)", "uint"),
    (r"Int\(32, 1\)", "int"),
    (r"Vector\((\w+), (\d)\)", r"\1\2"),
    (r"Matrix\((\w+), (\d)\)", r"\1x\2"),
    *[(r"Array\(([^(),]+), (\d+)\)", r"\1[\2]")] * 2,
    (r" +", " "),
    (r" }", "}"),
]


def module_of(text, **settings):
    return Compilation("shader.hlsl", text, None, [], Settings(**{"spirv_version": (1, 5)} | settings)).module()


@pytest.fixture(scope="module")
def disassembled(reference_tool):
    def disassemble(module):
        code = binary_of(module, checked=False)
        command = [reference_tool("spirv-val"), "--target-env", "vulkan1.2", "-"]
        done = subprocess.run(command, input=code, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return Disassembly(reference_tool("spirv-dis"), code)

    return disassemble


def shown(disassembly):
    for line in disassembly.interface():
        for pattern, replacement in SPELLINGS:
            line = re.sub(pattern, replacement, line)
        if "Binding" not in line and not line.startswith("stage"):
            yield line


def shader(name):
    settings, text = SHADERS[name]
    return module_of(re.sub(r"^[=+] .*", "", text, flags=re.M), **eval(f"dict({settings})"))


@pytest.mark.parametrize("name", SHADERS)
def test_the_interface_is_as_dxc_maps_it(name, disassembled):
    text, module = SHADERS[name][1], shader(name)
    plain = disassembled(module)
    optimise_shaders(module)
    optimised = disassembled(module)
    assert set(shown(plain)) == set(shown(optimised)) == set(re.findall(r"^= (.*)", text, flags=re.M))
    wanted = " ".join(re.findall(r"^\+ (.*)", text, flags=re.M)).split()
    assert set(wanted) <= {word for line in optimised.lines for word in line}


def test_each_entry_point_of_a_library_has_only_its_own_variables(disassembled):
    library = disassembled(shader("rays"))
    storages = {
        name.strip('"'): sorted(
            library.defined[id][2] for id in ids if library.defined[id][2].startswith(("Inc", "Hit"))
        )
        for _, _, name, *ids in library.operands_of("OpEntryPoint")
    }
    hit, payload = "HitAttributeKHR", "IncomingRayPayloadKHR"
    assert storages == {
        "start": [],
        "meet": [hit],
        "filter": [hit, payload],
        "hit": [hit, payload],
        "sky": [payload],
        "shade": ["IncomingCallableDataKHR"],
    }


def test_a_payload_is_stored_before_a_helper_ends_the_shader(disassembled):
    text = """struct P { float x; }; void stop(inout P p) { p.x = 7; IgnoreHit(); }
        [shader("anyhit")] void main(inout P p, P attributes) { stop(p); }"""
    optimise_shaders(module := module_of(text))
    made = disassembled(module)
    ((pointer, value),) = made.operands_of("OpStore")
    assert made.defined[made.defined[pointer][1]][1] == "IncomingRayPayloadKHR"
    assert made.described(value) == "7"


@pytest.mark.parametrize(("model", "message", "text"), REFUSED, ids=[message for _, message, _ in REFUSED])
def test_what_is_refused(model, message, text):
    stage = next(each for each in STAGES if each.startswith(model))
    with pytest.raises(CompileError) as caught:
        module_of(f"struct P {{ float x : X; }};\n{text}", stage=stage)
    errors = [each for each in caught.value.diagnostics if each.severity == "error"]
    assert [each.line for each in errors if message in each.message][:1] == [2], errors


SHARED = """Texture2D picture; SamplerState picker;
float4 fetch(float2 uv, bool is_pixel) {
    if (is_pixel) WORK;
    return picture.SampleLevel(picker, uv, 0);
}
[shader("vertex")] float4 vertex(float2 uv : UV) : SV_Position { return fetch(uv, IN_VERTEX); }
[shader("pixel")] float4 pixel(float2 uv : UV) : SV_Target { return fetch(uv, true); }"""


@pytest.mark.parametrize(
    ("name", "work"),
    [
        ("Sample", "return picture.Sample(picker, uv)"),
        ("CalculateLevelOfDetail", "uv *= picture.CalculateLevelOfDetail(picker, uv)"),
        ("ddx", "uv += ddx(uv)"),
        ("fwidth", "uv += fwidth(uv)"),
        ("clip", "clip(uv)"),
        ("discard", "discard"),
    ],
)
def test_a_pixels_work_may_stand_in_another_stages_dead_code(name, work, disassembled):
    text = SHARED.replace("WORK", work)
    assert len(disassembled(module_of(text, defines={"IN_VERTEX": "false"})).operands_of("OpEntryPoint")) == 2
    for condition in ("true", "uv.x > 0"):
        with pytest.raises(CompileError, match=rf":3:\d+: error: '{name}' cannot be used in vertex"):
            module_of(text, defines={"IN_VERTEX": condition})


def test_rays_need_a_newer_target():
    with pytest.raises(CompileError, match=r"vulkan1\.2"):
        module_of('[shader("raygeneration")] void f() {}', spirv_version=(1, 3))


def test_each_compute_entry_point_of_a_file_can_be_run(tmp_path):
    (path := tmp_path / "two.hlsl").write_text("""
        RWStructuredBuffer<uint> numbers;
        static uint step = numbers[0];
        void add(uint n) { if (n) numbers[n] += step * n; }
        [numthreads(2, 1, 1)] void narrow(uint n : SV_DispatchThreadID) { add(n); }
        [numthreads(4, 1, 1)] void wide(uint3 n : SV_DispatchThreadID) { add(n.x); }""")
    module, numbers = xl.load(path, device="cpu"), np.uint32([5, 0, 0, 0])
    module["narrow"][1](numbers)
    module["wide"][1](numbers)
    assert numbers.tolist() == [5, 10, 10, 15]
