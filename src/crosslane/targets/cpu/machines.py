"""The processors that code can be made for, and what their vector units do well."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache

from crosslane.errors import NOWHERE, CompileError
from crosslane.systems import OperatingSystem, host, system_named
from crosslane.toolchain.llvm import Processor, host_processor
from crosslane.transforms.widen import VectorUnit

_NONE: frozenset[int] = frozenset()
_WORDS = frozenset({4, 8})

AVX512 = VectorUnit()
AVX512_VNNI = replace(AVX512, byte_products="mixed")
AVX2 = VectorUnit(32, 16, False, _WORDS, gather_sizes=_WORDS, scatter_sizes=_NONE, converts_long=False, table_bytes=128)
AVX2_SLOW_GATHER = replace(AVX2, gather_sizes=_NONE)
NEON = VectorUnit(16, 32, False, _NONE, _NONE, _NONE, converts_long=False, table_bytes=0)
NEON_DOT = replace(NEON, byte_products="signed")
SSE = replace(NEON, registers=16, converts_half=False)

_X86, _ARM = "x86_64", "aarch64"
_NAMED = {
    **dict.fromkeys(("x86-64", "x86-64-v2"), (_X86, SSE)),
    **dict.fromkeys(("x86-64-v3", "haswell", "znver2", "znver3"), (_X86, AVX2_SLOW_GATHER)),
    "skylake": (_X86, AVX2),
    "alderlake": (_X86, replace(AVX2, byte_products="mixed")),
    **dict.fromkeys(("x86-64-v4", "skylake-avx512"), (_X86, AVX512)),
    **dict.fromkeys(("icelake-server", "sapphirerapids", "znver4", "znver5"), (_X86, AVX512_VNNI)),
    "cortex-a72": (_ARM, NEON),
    **dict.fromkeys(("neoverse-n1", "apple-m1"), (_ARM, NEON_DOT)),
}


@dataclass(frozen=True)
class Machine:
    processor: Processor
    unit: VectorUnit
    system: OperatingSystem


@cache
def machine_named(name: str | None) -> Machine:
    """One of LLVM's names for a processor, or None for the host. `haswell/win32` is for another system."""
    if name is None:
        processor = host_processor(host.triple(host.architecture()))
        return Machine(processor, _unit_of(processor), host)
    name, _, platform = name.partition("/")
    if name not in _NAMED:
        raise CompileError.at(NOWHERE, f"no processor is named '{name}'; the known ones are {', '.join(_NAMED)}")
    (architecture, unit), system = _NAMED[name], system_named(platform) if platform else host
    if architecture not in system.architectures:
        raise CompileError.at(NOWHERE, f"code for {name} cannot be made for {platform or system.name}")
    return Machine(Processor(system.triple(architecture), name), unit, system)


def _unit_of(processor: Processor) -> VectorUnit:
    features = set(processor.features.split(","))
    if not processor.triple.startswith("x86_64"):
        return NEON_DOT if "+dotprod" in features else NEON
    if features >= {"+avx512f", "+avx512bw", "+avx512dq", "+avx512vl"}:
        return AVX512_VNNI if "+avx512vnni" in features else AVX512
    if "+avx2" in features:
        # LLVM uses the gather instruction on Intel's cores from Skylake on; elsewhere it branches for each lane.
        unit = AVX2 if "lake" in processor.name else AVX2_SLOW_GATHER
        return replace(unit, byte_products="mixed") if "+avxvnni" in features else unit
    return SSE
