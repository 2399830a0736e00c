"""What each of DXC's flags asks for."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from crosslane.cli.dxc.words import Flag
from crosslane.cli.shader_steps import Output, Step, chosen
from crosslane.compilers.hlsl_options import VERSIONS
from crosslane.compilers.make_rules import for_make
from crosslane.compilers.shader_builds import formats
from crosslane.compilers.shader_builds.jobs import DEFAULT_ENVIRONMENT, VULKAN_VERSIONS, Job
from crosslane.errors import FlagError

_SETTINGS = {  # each sets a field of `hlsl.Settings`
    "enable-16bit-types": "has_16_bit_types",
    "Zpr": "is_row_major",
    "Gis": "is_precise",
    "fspv-flatten-resource-arrays": "splits_arrays",
    "fspv-reflect": "names_semantics",
    "fspv-use-legacy-buffer-matrix-order": "has_legacy_matrix_order",
    "fvk-auto-shift-bindings": "shifts_unnumbered",
    "fvk-invert-y": "inverts_y",
    "fvk-use-dx-position-w": "has_dx_position_w",
    "fvk-support-nonzero-base-vertex": "subtracts_base_vertex",
    "fvk-support-nonzero-base-instance": "subtracts_base_instance",
}
_LEVELS = {"O0": False, "Od": False, "O1": True, "O2": True, "O3": True, "O4": True, "Oconfig=": True}
_LAYOUTS = {f"fvk-use-{name}-layout": name for name in ("dx", "gl", "scalar")}  # the first outranks the others
_SHIFTS = {f"fvk-{letter}-shift": letter for letter in "bstu"}
_PLACES = {
    "fvk-bind-globals": "$Globals",
    "fvk-bind-resource-heap": "ResourceDescriptorHeap",
    "fvk-bind-sampler-heap": "SamplerDescriptorHeap",
    "fvk-bind-counter-heap": "heap counters",
}
_SWITCHES = """spirv help ? version P M MD Zi Zpc fcgl WX no-warnings fspv-preserve-bindings fspv-preserve-interface
    fspv-enable-maximal-reconvergence"""
_WITH_VALUE = """T E D I HV Fo Fc Fh Fi Vn MF Wno- denorm auto-binding-space Oconfig= fspv-target-env= fspv-extension=
    fspv-entrypoint-name= fspv-debug= fvk-stage-io-order="""
# These concern DXIL, the wording of messages, or only how good the code is.
_IGNORED = """nologo Vd Zs Zss Zsb Ges Gfa Gfp Cc Ni No Lx Qembed-debug Qstrip-debug Qstrip-priv Qstrip-reflect
    Qstrip-rootsignature Qsource-in-debug-module Qunused-arguments all-resources-bound res-may-alias pack-prefix-stable
    enable-unbounded-descriptor-tables enable-payload-qualifiers disable-payload-qualifiers export-shaders-only
    ffinite-math-only fno-finite-math-only fdiagnostics-show-option fno-diagnostics-show-option Wall Wextra Wconversion
    fspv-reduce-load-size fspv-fix-func-call-arguments"""
_IGNORED_WITH_VALUE = "encoding validator-version default-linkage fspv-max-id fdiagnostics-format= ferror-limit="
ARITIES = {
    **dict.fromkeys((*_SETTINGS, *_LEVELS, *_LAYOUTS, *_SWITCHES.split(), *_IGNORED.split()), 0),
    **dict.fromkeys((*_WITH_VALUE.split(), *_IGNORED_WITH_VALUE.split()), 1),
    **dict.fromkeys((*_SHIFTS, *_PLACES), 2),
    **dict.fromkeys(("fvk-bind-register", "vkbr"), 4),
}

_STAGES = {
    "vs": "Vertex",
    "hs": "TessellationControl",
    "ds": "TessellationEvaluation",
    "gs": "Geometry",
    "ps": "Fragment",
    "cs": "GLCompute",
    "as": "TaskEXT",
    "ms": "MeshEXT",
    "lib": None,
}
_NEWEST_MODEL = (6, 9)
_ENVIRONMENTS = {name.replace("spv", "spirv"): name for name in VULKAN_VERSIONS} | {"universal1.5": "spv1.5"}
_DENORMALS = {"any": None, "preserve": "DenormPreserve", "ftz": "DenormFlushToZero"}
_ASKED_FOR_BY_FLAGS = (  # so they need not be listed
    "SPV_KHR_float_controls",
    "SPV_KHR_maximal_reconvergence",
    "SPV_GOOGLE_hlsl_functionality1",
    "SPV_GOOGLE_decorate_string",
)
_EXCLUSIVE = (("Zpr", "Zpc"), ("fvk-use-dx-layout", "fvk-use-gl-layout"), ("M", "MD"))


class _Flags:
    def __init__(self, given: Sequence[Flag]) -> None:
        self.given = given
        self.last = {name: " ".join(values) for name, values in given}

    def __contains__(self, name: str) -> bool:
        return name in self.last

    def each(self, *names: str) -> list[list[str]]:
        return [values for name, values in self.given if name in names]

    def choice(self, name: str, choices: Mapping[str, Any], default: str) -> Any:
        return chosen(f"-{name}", self.last.get(name, default), choices)


def step_of(files: list[str], given: Sequence[Flag]) -> Step:
    flags = _Flags(given)
    if "spirv" not in flags:
        raise FlagError("DXIL is not supported: crosslane compiles HLSL only to SPIR-V, so it needs -spirv")
    if "P" in flags and "Fi" not in flags and len(files) == 2:
        raise FlagError("-P takes no file; name it with -Fi")
    if len(files) != 1:
        raise FlagError(f"one file is compiled at a time, not {', '.join(files)}" if files else "no input file")
    for one, other in _EXCLUSIVE:
        if one in flags and other in flags:
            raise FlagError(f"-{one} and -{other} cannot be used together")
    # Our warnings have no names, so after a -Wno-... any of them may be one that the build excuses.
    warnings = "hidden" if "no-warnings" in flags else "errors" if "WX" in flags and "Wno-" not in flags else "shown"
    step = Step(_job(files[0], flags), _outputs(files[0], flags), warnings=warnings)
    if not flags.last.keys() & {"M", "MD", "MF"}:
        return step
    rule_file = flags.last.get("MF", "-" if "M" in flags else _beside(files[0], ".d"))
    return step.but(rule_file=rule_file, rule_target=for_make(flags.last.get("Fo", files[0])))


def _outputs(file: str, flags: _Flags) -> list[Output]:
    last = flags.last
    if "M" in flags:
        return []
    if "P" in flags:
        return [Output(last.get("Fi", _beside(file, ".i")), None)]
    name = last.get("Vn", f"g_{last.get('E', 'main')}")
    if "Fh" in flags and not (name.isidentifier() and name.isascii()):
        raise FlagError(f"'{name}' cannot name an array in C; give a name with -Vn")
    forms: dict[str, formats.Format] = {"Fo": bytes, "Fc": formats.assembly, "Fh": partial(formats.byte_array, name)}
    outputs = [Output(last[flag], form) for flag, form in forms.items() if flag in flags]
    return outputs if outputs or last.keys() & {"MD", "MF"} else [Output("-", formats.assembly)]


def _beside(file: str, extension: str) -> str:
    return os.path.splitext(file)[0] + extension


def _job(file: str, flags: _Flags) -> Job:
    last = flags.last
    if "T" not in flags and not last.keys() & {"P", "M"}:
        raise FlagError("-T must give the shader's profile, such as cs_6_0")
    stage, model = _profile(last.get("T", "lib_6_x"))
    definitions = (define.partition("=") for (define,) in flags.each("D"))
    modes: list[tuple[Any, ...]] = [("SignedZeroInfNanPreserve", 32)] * ("Gis" in flags)
    if denormals := flags.choice("denorm", _DENORMALS, "any"):
        modes.append((denormals, 32))
    modes += [("MaximallyReconvergesKHR",)] * ("fspv-enable-maximal-reconvergence" in flags)
    return Job(
        file,
        language="hlsl",
        stage=stage,
        entry=last.get("E", "main") if stage else None,
        defines={name: text if equals else "1" for name, equals, text in definitions},
        include_dirs=[folder.replace("\\", "/") for (folder,) in flags.each("I")],
        hlsl=_settings(flags) | _bindings(flags) | {"shader_model": model, "is_library": not stage},
        environment=flags.choice("fspv-target-env=", _ENVIRONMENTS, DEFAULT_ENVIRONMENT),
        allowed_extensions=_extensions(flags),
        entry_name=last.get("fspv-entrypoint-name=") if stage else None,
        modes=modes,
        optimises="fcgl" not in flags and [True, *(_LEVELS[name] for name, _ in flags.given if name in _LEVELS)][-1],
        keeps_names=True,
        keeps_unused_resources="fspv-preserve-bindings" in flags,
        keeps_unused_inputs="fspv-preserve-interface" in flags,
        has_debug_info="Zi" in flags or "fspv-debug=" in flags,
    )


def _profile(name: str) -> tuple[str | None, tuple[int, int]]:
    """The stage and the shader model. As for DXC, one before 6.0 stands for that."""
    match = re.fullmatch(r"([a-z]+)_([456])_([0-9]{1,2}|x)", name)
    if not match or match[1] not in _STAGES:
        raise FlagError(f"-T takes a profile such as cs_6_0, of {', '.join(_STAGES)}; not '{name}'")
    return _STAGES[match[1]], _NEWEST_MODEL if match[3] == "x" else max((int(match[2]), int(match[3])), (6, 0))


def _settings(flags: _Flags) -> dict[str, Any]:
    return {setting: flag in flags for flag, setting in _SETTINGS.items()} | {
        "version": flags.choice("HV", VERSIONS, "2021"),
        "infers_16_bit_types": False,
        "demotes": ["SPV_EXT_demote_to_helper_invocation"] in flags.each("fspv-extension="),
        "layout": next((layout for flag, layout in _LAYOUTS.items() if flag in flags), "default"),
        "sorts_semantics": flags.choice("fvk-stage-io-order=", {"decl": False, "alpha": True}, "decl"),
    }


def _bindings(flags: _Flags) -> dict[str, Any]:
    shifts = {
        (letter, None if space == "all" else _number(flag, space)): _number(flag, shift)
        for flag, letter in _SHIFTS.items()
        for shift, space in flags.each(flag)
    }
    number = partial(_number, "fvk-bind-register")
    places = {
        (register.lower(), number(space)): (number(set), number(binding))
        for register, space, binding, set in flags.each("fvk-bind-register", "vkbr")
    }
    if shifts and places:
        raise FlagError("-fvk-bind-register and a shift cannot be used together")
    return {
        "shifts": shifts,
        "places_of_registers": places,
        "places": {
            name: (_number(flag, set), _number(flag, binding))
            for flag, name in _PLACES.items()
            for binding, set in flags.each(flag)
        },
        "default_space": _number("auto-binding-space", flags.last.get("auto-binding-space", "0")),
    }


def _extensions(flags: _Flags) -> list[str] | None:
    names = [name for (name,) in flags.each("fspv-extension=")]
    for name in names:
        if not re.fullmatch(r"KHR|SPV_[A-Z]+_\w+", name):
            raise FlagError(f"-fspv-extension takes KHR or a name such as SPV_KHR_multiview, not '{name}'")
    return [*names, *_ASKED_FOR_BY_FLAGS] if names else None


def _number(flag: str, word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,10}", word) or int(word) >> 32:
        raise FlagError(f"-{flag} takes numbers from 0 to {2**32 - 1}, not '{word}'")
    return int(word)
