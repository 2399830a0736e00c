"""`crosslane dxc`, and `crosslane glslc` on HLSL."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from crosslane import spirv
from crosslane.cli import main

PIXEL = """\
#include "near.h"
#include <far.h>
struct Light { float a; float3 b; float c[2]; float2x3 m; half h; };
ConstantBuffer<Light> light : register(b1);
Texture2D picture : register(t2);
SamplerState picker : register(s3, space1);
RWStructuredBuffer<float> counts : register(u4);
Texture2D idle : register(t5);
[[vk::binding(6)]] Texture2D fixed;
Texture2D loose;
float strength;
float4 main(float2 uv : UV, float4 idle_input : IDLE) : SV_Target {
    counts[0] = min(light.a * NEAR + FAR, strength);
    return picture.Sample(picker, uv) + fixed[uv] + loose[uv];
}
"""
FILES = {
    "src/a.hlsl": PIXEL,
    "src/near.h": "#define NEAR 2.0\n",
    "inc/far.h": "#define FAR 3.0\n",
    "v.hlsl": "float4 VS(float4 z : Z, float4 a : A, uint v : SV_ViewID) : SV_Position { return z + a + v; }\n",
    "ids.hlsl": "float4 main(uint v : SV_VertexID, uint i : SV_InstanceID) : SV_Position { return v + i; }\n",
    "p.hlsl": "float4 main(float4 at : SV_Position) : SV_Target { clip(at.w); return at; }\n",
    "library.hlsl": '[shader("compute")] [numthreads(1, 1, 1)] void a() {}\n[shader("vertex")] void b() {}\n',
    "doubtful.hlsl": "float main(float2 a : A) : SV_Target { return a; }\n",
    "old.hlsl": "float2 main(float2 a : A) : SV_Target { return a > 0 && a < 1 ? a : 0; }\n",
    "narrow.hlsl": "float main() : SV_Target {\n    float16_t2 a = 1; return a.x; }\n",
    "pragma.hlsl": "#pragma shader_stage(fragment)\nvoid main() {}\n",
    "slopes.hlsl": "RWBuffer<float> b; [numthreads(4, 1, 1)] void main() { b[0] = ddx(b[1]); }\n",
    "heap.hlsl": "float4 main() : SV_Target { Buffer<float4> b = ResourceDescriptorHeap[1]; return b[0]; }\n",
    "registers.hlsl": "Buffer<float> b : register(t3, space2); float g; float main() : SV_Target { return b[0] + g; }",
    "flags.rsp": '\ufeff-T ps_6_0\r\n"-I" ".\\inc" @more.rsp\r\n',
    "more.rsp": "-spirv src/a.hlsl",
    "loop.rsp": "@loop.rsp",
}
A = "-spirv -T ps_6_0 src/a.hlsl -Iinc"
V = "-spirv -T vs_6_1 -E VS v.hlsl"
NEGATING = "OpConstantComposite %v4float %float_1 %float_n1 %float_1 %float_1"
PS = "-spirv -T ps_6_6"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)


def outputs():
    return {str(path) for path in Path().rglob("*") if path.is_file()} - FILES.keys()


def dxc(line):
    return main(["dxc", *shlex.split(line)])


def compiled(line):
    assert dxc(f"{line} -Fo out") == 0
    return Path("out").read_bytes()


def places(code):
    return {each["name"]: (each["set"], each["binding"]) for each in spirv.reflect(code)["descriptors"]}


@pytest.mark.parametrize(
    "line",
    [
        "/spirv /T ps_6_0 /E main /I inc {}/src/a.hlsl",
        "--spirv -Tps_6_0 -Emain '' -Iinc '' -HV2021 -- src/a.hlsl",
        "@flags.rsp",
        f"{A} -T ps_5_0 -Od -O3 -Zpc -nologo -Vd -all_resources_bound -Qstrip_debug -Wno-conversion -encoding utf8",
    ],
)
def test_spellings(line):
    assert dxc(f"/Foother {line.format(os.getcwd())}") == 0
    assert Path("other").read_bytes() == compiled(A)


def test_flattened_arrays_have_a_binding_for_each_element_that_is_used():
    Path("f.hlsl").write_text("""
        Texture2D layers[3] : register(t1); Texture2D pair[2]; SamplerState pickers[2] : register(s0, space1);
        Texture2D any[] : register(t0, space2); Texture2D last;
        float4 main(float2 uv : UV, uint i : I) : SV_Target {
            return layers[i].Sample(pickers[NonUniformResourceIndex(i)], uv) + pair[1][uv] + any[i][uv] + last[uv];
        }""")
    spirv.validate(code := compiled(f"{PS} f.hlsl -fspv-flatten-resource-arrays"), "vulkan1.0")
    wanted = {f"layers[{n}]": (0, 1 + n) for n in range(3)} | {f"pickers[{n}]": (1, n) for n in range(2)}
    assert places(code) == wanted | {"pair[1]": (0, 5), "any": (2, 0), "last": (0, 0)}
    assert compiled(f"{A} -fspv-flatten-resource-arrays") == compiled(A)


USUAL = {"light": (0, 1), "picture": (0, 2), "picker": (1, 3), "counts": (0, 4), "fixed": (0, 6)}
USUAL |= {"loose": (0, 0), "$Globals": (0, 3)}
SHIFTS = "-fvk-b-shift 10 0 -fvk-t-shift 20 all -fvk-s-shift 30 0 -fvk-u-shift 99 all -fvk-u-shift 40 0"
SHIFTED = {"light": (0, 11), "picture": (0, 22), "counts": (0, 44)}


@pytest.mark.parametrize(
    ("flags", "changes"),
    [
        ("", {}),
        *((flag, {"idle": (0, 5)}) for flag in ("-O0", "-Od", "-fcgl", "-fspv-preserve-bindings")),
        (SHIFTS, SHIFTED | {"$Globals": (0, 1)}),
        (f"{SHIFTS} -fvk-auto-shift-bindings", SHIFTED | {"loose": (0, 20), "$Globals": (0, 10)}),
        ("-fvk-bind-globals 7 8", {"$Globals": (8, 7)}),
        ("-auto-binding-space 5", {name: (set or 5, n) for name, (set, n) in USUAL.items()}),
    ],
)
def test_bindings(flags, changes):
    assert places(compiled(f"{A} {flags}")) == USUAL | changes


def test_bindings_by_flags_alone():
    flags = "-fvk-bind-register t3 2 10 1 -fvk-bind-globals 7 8"
    assert places(compiled(f"{PS} registers.hlsl {flags}")) == {"b": (1, 10), "$Globals": (8, 7)}
    assert [*places(compiled(f"{PS} heap.hlsl {flags} -fvk-bind-resource-heap 3 4")).values()] == [(4, 3)]


@pytest.mark.parametrize(
    ("flags", "offsets"),
    [
        ("", [0, 4, 16, 48, 96]),
        ("-Zpr", [0, 4, 16, 48, 80]),
        ("-fvk-use-gl-layout", [0, 16, 32, 64, 112]),
        ("-fvk-use-dx-layout", [0, 4, 16, 48, 88]),
        ("-fvk-use-scalar-layout", [0, 4, 16, 24, 48]),
    ],
)
def test_layouts(flags, offsets):
    (light,) = (each for each in spirv.reflect(compiled(f"{A} {flags}"))["descriptors"] if each["name"] == "light")
    assert [member["offset"] for member in light["type"]["members"]] == offsets


@pytest.mark.parametrize(
    ("line", "flag", "effect"),
    [
        (A, "-enable-16bit-types", "OpTypeFloat 16"),
        (A, "-Zi", r"(?s)OpSource HLSL 600 .*NEAR 2.0.*OpLine"),
        (A, "-fspv-debug=vulkan-with-source", "OpLine"),
        (A, "-Gis", r"(?s)SignedZeroInfNanPreserve 32.*NoContraction"),
        (A, "-denorm ftz", "DenormFlushToZero 32"),
        (A, "-fspv-enable-maximal-reconvergence", "MaximallyReconvergesKHR"),
        (A, "-fspv-entrypoint-name=other", 'OpEntryPoint .* "other"'),
        (A, "-fspv-reflect -fspv-extension=KHR", 'UserSemantic "UV"'),
        (A, "-fspv-preserve-interface", "OpEntryPoint .*IDLE"),
        (A, "-fspv-target-env=vulkan1.1spirv1.4", "Version: 1.4"),
        (A, "-fspv-target-env=vulkan1.3", "Version: 1.6"),
        (V, "-fvk-invert-y -fspv-extension=SPV_KHR_multiview", NEGATING),
        (V, "-fvk-stage-io-order=alpha -fspv-extension=KHR", "_A Location 0"),
        ("-spirv -T vs_6_0 ids.hlsl", "-fvk-support-nonzero-base-vertex", "BaseVertex"),
        ("-spirv -T vs_6_0 ids.hlsl", "-fvk-support-nonzero-base-instance", "BaseInstance"),
        ("-spirv -T cs_6_6 slopes.hlsl", "-fspv-extension=SPV_NV_compute_shader_derivatives", "SPV_NV_compute"),
        (f"{PS} p.hlsl", "-fvk-use-dx-position-w", "OpFDiv"),
        (f"{PS} p.hlsl", "-fspv-extension=SPV_EXT_demote_to_helper_invocation", "OpDemote"),
    ],
)
def test_effects(line, flag, effect, reference_tool):
    assert not re.search(effect, spirv.disassemble(compiled(line)))
    assert re.search(effect, spirv.disassemble(compiled(f"{line} {flag}")))
    environment = "vulkan1.3" if "target-env" in flag else "vulkan1.0"
    subprocess.run(
        [reference_tool("spirv-val"), "--target-env", environment, "--relax-block-layout", "out"], check=True
    )


def test_a_library_has_every_entry_point():
    found = spirv.reflect(compiled("-spirv -T lib_6_3 -E ignored library.hlsl"))["entry_points"]
    assert [(each["name"], each["stage"]) for each in found] == [("a", "GLCompute"), ("b", "Vertex")]


def test_outputs(capsys):
    assert dxc(A) == 0 and not outputs()
    listing = capsys.readouterr().out
    assert dxc(f"{A} -Fo 'my out' -Fc listing -Fh a.h -MD") == 0 and capsys.readouterr() == ("", "")
    assert outputs() == {"my out", "listing", "a.h", "src/a.d"}
    assert Path("listing").read_text() == listing == spirv.disassemble(code := Path("my out").read_bytes())
    head, _, items = Path("a.h").read_text().partition("{")
    assert head == "const unsigned char g_main[] = "
    assert bytes(int(item, 16) for item in items.removesuffix("};\n").split(",")) == code
    assert Path("src/a.d").read_text() == "my\\ out: src/a.hlsl src/near.h inc/far.h\n"
    assert dxc(f"{A} -M") == 0 and capsys.readouterr().out == "src/a.hlsl: src/a.hlsl src/near.h inc/far.h\n"
    assert dxc(f"{A} -Fh a.h -Vn pixel -MF rule") == 0
    assert " pixel[]" in Path("a.h").read_text() and Path("rule").exists()


def test_preprocessing():
    assert dxc(f"{A} -P") == 0 and outputs() == {"src/a.i"}
    assert compiled("-spirv -T ps_6_0 src/a.i") == compiled(A)
    Path("m.hlsl").write_text("A B C __HLSL_VERSION __SHADER_TARGET_MINOR __SPIRV_MINOR_VERSION__")
    assert dxc("-spirv -P -Fi m -T cs_6_5 -HV 2018 -fspv-target-env=vulkan1.1 -DA -D B=a=b /DC= m.hlsl") == 0
    assert Path("m").read_text().split() == ["1", "a=b", "2018", "5", "3"]


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [("", 0, "warning"), ("-no-warnings", 0, None), ("-WX", 1, "error"), ("-WX -Wno-conversion", 0, "warning")],
)
def test_warnings(flags, status, said, capsys):
    assert dxc(f"{PS} doubtful.hlsl -Fo out {flags}") == status and bool(outputs()) != status
    assert re.findall(r"^doubtful.hlsl:1:47: (\w+)", capsys.readouterr().err) == [said] * bool(said)


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("-T ps_6_0 p.hlsl", 2, "DXIL is not supported"),
        ("-spirv p.hlsl", 2, "-T must give"),
        ("-spirv -T rootsig_1_1 p.hlsl", 2, "not 'rootsig_1_1'"),
        (PS, 2, "no input file"),
        (f"{A} p.hlsl", 2, "one file"),
        (f"{A} -P other", 2, "-Fi"),
        (f"{A} -fspv-use-vulkan-memory-model", 2, "'-fspv-use-vulkan-memory-model' is not supported"),
        (f"{A} /Gec", 2, "'/Gec' is not supported"),
        (f"{A} -HV 2020", 2, "2018, 2021"),
        (f"{A} -Zpr -Zpc", 2, "together"),
        (f"{A} -fvk-t-shift -1 0", 2, "not '-1'"),
        (f"{A} -fvk-t-shift 1", 2, "needs 2 values"),
        (f"{A} -fspv-target-env=opengl", 2, "vulkan1.0"),
        (f"{A} -fspv-extension=Mine", 2, "not 'Mine'"),
        (f"{A} -Fh a.h -Vn 'a[1];'", 2, "cannot name an array"),
        ("@loop.rsp", 2, "name itself"),
        ("@absent.rsp", 1, "absent.rsp: error: cannot read"),
        (f"{PS} /absent/p.hlsl", 1, "/absent/p.hlsl: error: cannot read"),
        (f"{A} -fvk-t-shift 4294967295 0", 1, "a.hlsl:5:11: error: the binding of 'picture' is shifted"),
        (f"{PS} registers.hlsl -vkbr t3 2 0 0", 1, "the place of '$Globals'"),
        (f"{V} -fspv-extension=SPV_KHR_ray_query", 1, "SPV_KHR_multiview, which -fspv-extension does not allow"),
        ("-spirv -T vs_6_1 v.hlsl", 1, "no function named 'main'"),
        (f"{PS} narrow.hlsl", 1, "narrow.hlsl:2:5: error: the type 'float16_t2' needs -enable-16bit-types"),
        (f"{PS} old.hlsl", 1, "in HLSL 2021"),
        (f"{PS} p.hlsl -Fc p.hlsl", 1, "would replace the input"),
    ],
)
def test_refusals(line, status, words, capsys):
    assert dxc(f"-Fo out {line}") == status
    assert words in capsys.readouterr().err and not outputs()


def test_the_console_script_loads_little():
    launch = [sys.executable, "-Ximporttime", "-c", "import _crosslane_launch; _crosslane_launch.dxc()"]
    done = subprocess.run([*launch, *A.split()], capture_output=True, text=True, check=True)
    assert done.stdout.startswith("; SPIR-V\n; Version: 1.0")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "crosslane.frontends.hlsl" in loaded
    assert loaded.isdisjoint({"numpy", "argparse", "crosslane.runtime", "crosslane.frontends.glsl"})


def through_glslc(line):
    assert main(["glslc", *line.split(), "-o", "out"]) == 0
    return Path("out").read_bytes()


BASES = " ".join(
    f"-f{kind}-binding-base {10 * n}" for n, kind in enumerate(("ubo", "ssbo", "texture", "sampler", "image", "uav"), 1)
)
EVERY_KIND = """
Texture2D t : register(t1); SamplerState s : register(s2, space1); cbuffer C : register(b3) { float c; };
StructuredBuffer<float> source : register(t4); RWStructuredBuffer<float> target : register(u5);
RWTexture2D<float4> canvas : register(u6); Buffer<float> texels : register(t7); Texture2D idle : register(t8);
float4 Shade() : SV_Target { target[0] = source[0] + texels[0]; canvas[uint2(0, 0)] = c; return t.Sample(s, 0); }
"""


@pytest.mark.parametrize("flags", ["", BASES, f"{BASES} -fhlsl-iomap -ftexture-binding-base frag 70"])
def test_glslc_gives_the_bindings_of_the_real_one(flags, glslc):
    Path("every.txt").write_text(EVERY_KIND)
    flags = f"-x hlsl -fshader-stage=frag -fentry-point=Shade {flags}"
    ours, theirs = spirv.reflect(through_glslc(f"{flags} every.txt")), spirv.reflect(glslc(EVERY_KIND, *flags.split()))
    assert [each["name"] for each in ours["entry_points"]] == ["Shade"]
    ours, theirs = ([(d["set"], d["binding"], d["kind"]) for d in each["descriptors"]] for each in (ours, theirs))
    assert ours == theirs


def test_glslc_finds_the_stage_and_takes_its_own_dialect():
    Path("old.frag.hlsl").write_text(FILES["old.hlsl"])
    for line in "old.frag.hlsl", "pragma.hlsl", "-fshader-stage=frag narrow.hlsl -fhlsl-16bit-types -std=450":
        assert spirv.reflect(through_glslc(line))["entry_points"][0]["stage"] == "Fragment"
    assert re.search(NEGATING, spirv.disassemble(through_glslc("-fshader-stage=vert -finvert-y ids.hlsl")))
    assert compiled(f"{PS} -HV 2018 old.hlsl")
