"""Write src/crosslane/spirv/grammar.json from the Khronos Group's SPIR-V grammars.

    python scripts/spirv_grammar.py .tools/reference/include/spirv/unified1 > src/crosslane/spirv/grammar.json

The folder comes from conda-forge's `spirv-headers`, at the version that the Makefile pins. Only names, numbers and
requirements are kept. Each instruction and each enumerant takes one line, so that an update reads well as a diff.
"""

import json
import sys
from pathlib import Path

CREDIT = "Facts from the grammars of SPIRV-Headers, copyright The Khronos Group Inc., MIT licence. Do not edit."

# The grammars do not hold the names that OpExtInstImport uses. A name that ends in a dot is followed by a version.
IMPORT_NAMES = {
    "arm.motion-engine.100": "Arm.MotionEngine.100",
    "debuginfo": "DebugInfo",
    "glsl.std.450": "GLSL.std.450",
    "nonsemantic.clspvreflection": "NonSemantic.ClspvReflection.",
    "nonsemantic.debugbreak": "NonSemantic.DebugBreak",
    "nonsemantic.debugprintf": "NonSemantic.DebugPrintf",
    "nonsemantic.shader.debuginfo": "NonSemantic.Shader.DebugInfo.",
    "nonsemantic.shader.debuginfo.100": "NonSemantic.Shader.DebugInfo.100",
    "nonsemantic.vkspreflection": "NonSemantic.VkspReflection.",
    "opencl.debuginfo.100": "OpenCL.DebugInfo.100",
    "opencl.std.100": "OpenCL.std",
    "spv-amd-gcn-shader": "SPV_AMD_gcn_shader",
    "spv-amd-shader-ballot": "SPV_AMD_shader_ballot",
    "spv-amd-shader-explicit-vertex-parameter": "SPV_AMD_shader_explicit_vertex_parameter",
    "spv-amd-shader-trinary-minmax": "SPV_AMD_shader_trinary_minmax",
    "tosa.001000.1": "TOSA.001000.1",
}


def operand(source: dict) -> str:
    """Such as "IdRef? Initializer": the kind, how often it occurs, and the first of its names."""
    name = source.get("name", "").replace("'", "").partition(",")[0].partition("\n")[0]
    return f"{source['kind']}{source.get('quantifier', '')} {name}".strip()


def entry(source: dict) -> list:
    """An instruction or an enumerant: its number, its operands, and whatever else is said of it."""
    number = source.get("opcode", source.get("value"))
    operands = [operand(each) for each in source.get("operands", source.get("parameters", []))]
    kept = ("class", "aliases", "capabilities", "extensions", "version", "lastVersion")
    facts = {key: source[key] for key in kept if source.get(key) and (key, source[key]) != ("version", "1.0")}
    return [int(str(number), 0), operands, facts]


def kind(source: dict) -> dict:
    enumerants = {each["enumerant"]: entry(each) for each in source.get("enumerants", [])}
    return {"category": source["category"], "bases": source.get("bases", []), "enumerants": enumerants}


def instruction_set(path: Path) -> dict:
    grammar = json.loads(path.read_text(encoding="utf-8"))
    return {
        "kinds": {each["kind"]: kind(each) for each in grammar.get("operand_kinds", [])},
        "instructions": {each["opname"]: entry(each) for each in grammar["instructions"]},
    }


def as_lines(value: object) -> str:
    if isinstance(value, dict) and value:
        return "{\n" + ",\n".join(f"{json.dumps(key)}:{as_lines(item)}" for key, item in value.items()) + "\n}"
    return json.dumps(value, separators=(",", ":"))


def table(folder: Path) -> str:
    extended = {
        IMPORT_NAMES[path.name.removeprefix("extinst.").removesuffix(".grammar.json")]: instruction_set(path)
        for path in sorted(folder.glob("extinst.*.grammar.json"))
    }
    return as_lines(
        {"credit": CREDIT, "core": instruction_set(folder / "spirv.core.grammar.json"), "extended": extended}
    )


if __name__ == "__main__":
    print(table(Path(sys.argv[1])))
