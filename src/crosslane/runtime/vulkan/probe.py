"""Measuring what Vulkan leaves to the driver: how floats round, and whether a loop may run for long.

A driver compiles an instruction the same way wherever it stands, so a sample decides. The result is cached.
"""

from __future__ import annotations

import ctypes
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from crosslane.abi.executable import Executable
from crosslane.abi.interface import Parameter, Signature
from crosslane.abi.layout import POINTER_SIZE, Pointer
from crosslane.abi.vulkan import Measured, Profile, Push, Quirk
from crosslane.runtime.geometry import Geometry
from crosslane.runtime.vulkan.kernels import Kernel
from crosslane.toolchain import cache

if TYPE_CHECKING:
    from crosslane.runtime.vulkan.card import VulkanCard

_RESULTS = cache.Section("vulkan-probes")
_BLOCK, _SAMPLES = 64, 4096
_TURNS = 70_000  # older versions of llvmpipe silently end all loops after 65,535 turns
# To try the first would crash the process.
_OF_LLVMPIPE = Quirk.IDLE_LOADS, Quirk.BIT_SELECTS, Quirk.WIDE_BARRIERS, Quirk.ROUNDING, Quirk.SHALLOW
# Each invocation has a row of these for each width, and then one for its loop. Each takes 8 bytes.
_A, _B, _C, _FMA, _QUOTIENT, _ROOT, _PRODUCT, _COLUMNS = range(8)


def measure(card: VulkanCard) -> list[str]:
    """The names of the `Measured` features and the `Quirk`s that the device has."""
    adapter = card.adapter
    key = cache.key(cache.fingerprint("runtime/vulkan"), adapter.identity)
    if (found := _RESULTS.get(key)) is None:
        _RESULTS.put(key, found := " ".join(_measure(card, adapter.profile)).encode())
    known = _OF_LLVMPIPE if adapter.software.startswith("llvmpipe") else ()
    return [*found.decode().split(), *map(str, known)]


def _measure(card: VulkanCard, profile: Profile) -> list[str]:
    widths = [width for width in (16, 32, 64) if width == 32 or profile.has(f"shaderFloat{width}")]
    table = np.zeros((_SAMPLES, len(widths) + 1, _COLUMNS), np.uint64)
    columns = [table[:, row].view(f"f{max(width, 32) // 8}") for row, width in enumerate(widths)]
    columns = [values[:, :: values.shape[1] // _COLUMNS].T for values in columns]
    with np.errstate(all="ignore"):
        for width, values in zip(widths, columns, strict=True):
            values[_A], values[_B], values[_C] = _operands(np.dtype(f"f{width // 8}"))
        table[0, -1, 0] = _TURNS
        _run(card, _text(profile, widths), table)
        names = [name for width, values in zip(widths, columns, strict=True) for name in _judge(width, values)]
    return names + [Quirk.ENDS_LOOPS.value] * bool(table[0, -1, 1] != _TURNS)


def _operands(dtype: np.dtype[Any]) -> tuple[NDArray[Any], ...]:
    """First a product that is subnormal, then special values; then half are near 1, and half are anywhere."""
    info, size = np.finfo(dtype), dtype.itemsize
    bits = (np.arange(2 * _SAMPLES, dtype=np.uint64) ** 3 * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - 8 * size)
    a, b = bits.astype(f"u{size}").view(dtype).reshape(2, -1)
    for values in (a, b):
        values[_SAMPLES // 2 :] = 64 * np.frexp(np.nan_to_num(values[_SAMPLES // 2 :]))[0]
    special = np.array([0, -0.0, 1, info.max, info.tiny, -np.inf, np.inf, np.nan], dtype)
    a[:65], b[:65] = [info.tiny, *np.repeat(special, 8)], [0.25, *np.tile(special, 8)]
    return a, b, -(a * b)


def _judge(width: int, values: NDArray[Any]) -> list[str]:
    values = values.astype(f"f{width // 8}")
    a, b, keeps_subnormals = values[_A], values[_B], bool(values[_PRODUCT, 0])

    def is_exact(column: int, wanted: NDArray[Any]) -> bool:
        is_subnormal = [(abs(x) > 0) & (abs(x) <= np.finfo(x.dtype).tiny) for x in (a, b, wanted)]
        got = values[column]
        agrees = (got == wanted) & (np.signbit(got) == np.signbit(wanted)) | np.isnan(got) & np.isnan(wanted)
        return bool(np.all(agrees if keeps_subnormals else np.any([agrees, *is_subnormal], axis=0)))

    found = {
        Measured.FUSED: np.count_nonzero(values[_FMA, _SAMPLES // 2 :]) > _SAMPLES // 4,
        Measured.EXACT_DIVISION: is_exact(_QUOTIENT, a / b),
        Measured.EXACT_SQRT: is_exact(_ROOT, np.sqrt(a)),
        Measured.SUBNORMALS: keeps_subnormals,
    }
    return [f"{name}{width}" for name, holds in found.items() if holds]


def _run(card: VulkanCard, text: str, table: NDArray[Any]) -> None:
    from crosslane.spirv import assembler, binary

    executable = Executable(binary.write(assembler.assemble(text, version=(1, 5))), "main", (), 0)
    kernel = Kernel(card, executable, Signature("probe", "main", (Parameter("table", Pointer(), 0),), POINTER_SIZE))
    address = card.allocate(table.nbytes)
    try:
        card.transfers.upload(address, table.ctypes.data, table.nbytes)
        launch = kernel.launcher(Geometry((_SAMPLES // _BLOCK, 1, 1), (_BLOCK, 1, 1), 0))
        launch(SimpleNamespace(content=ctypes.create_string_buffer(address.to_bytes(POINTER_SIZE, "little"))))
        card.transfers.download(table.ctypes.data, address, table.nbytes)
    finally:
        card.synchronize()
        card.free(address)
        kernel.destroy()


def _text(profile: Profile, widths: list[int]) -> str:
    """The loop feeds a hash, so that no driver can count its turns without running them."""
    floats = [_float_text(row, width) for row, width in enumerate(widths)]
    decorations, types, code = ("\n".join(parts) for parts in zip(*floats, strict=True))
    modes = [mode for mode in profile.float_modes if mode[1] in widths]
    capabilities = {*(f"Float{width}" for width in widths if width != 32), *(mode for mode, _ in modes)}
    fields = 2 * _COLUMNS * (len(widths) + 1)
    return f"""
        OpCapability Shader OpCapability PhysicalStorageBufferAddresses
        {" ".join(f"OpCapability {name}" for name in sorted(capabilities))}
        %glsl = OpExtInstImport "GLSL.std.450"
        OpMemoryModel PhysicalStorageBuffer64 GLSL450
        OpEntryPoint GLCompute %main "main" %id %push
        OpExecutionMode %main LocalSize {_BLOCK} 1 1
        {" ".join(f"OpExecutionMode %main {mode} {width}" for mode, width in modes)}
        OpDecorate %id BuiltIn GlobalInvocationId
        OpDecorate %Row ArrayStride 4 OpDecorate %Rows ArrayStride {4 * fields}
        OpDecorate %Table Block OpMemberDecorate %Table 0 Offset 0
        OpDecorate %Push Block OpMemberDecorate %Push 0 Offset {Push.ARGUMENTS:d}
        {decorations}
        %void = OpTypeVoid %Main = OpTypeFunction %void %bool = OpTypeBool %uint = OpTypeInt 32 0
        %uint2 = OpTypeVector %uint 2 %uint3 = OpTypeVector %uint 3
        {" ".join(f"%n{n} = OpConstant %uint {n}" for n in range(fields + 1))}
        {types}
        %Row = OpTypeArray %uint %n{fields} %Rows = OpTypeRuntimeArray %Row %Table = OpTypeStruct %Rows
        %Address = OpTypePointer PhysicalStorageBuffer %Table %Word = OpTypePointer PhysicalStorageBuffer %uint
        %Push = OpTypeStruct %Address %ToPush = OpTypePointer PushConstant %Push
        %ToAddress = OpTypePointer PushConstant %Address %ToId = OpTypePointer Input %uint3
        %push = OpVariable %ToPush PushConstant %id = OpVariable %ToId Input
        %main = OpFunction %void None %Main
        %start = OpLabel
        %ids = OpLoad %uint3 %id %i = OpCompositeExtract %uint %ids 0
        %at = OpAccessChain %ToAddress %push %n0 %table = OpLoad %Address %at
        {" ".join(f"%w{n} = OpAccessChain %Word %table %n0 %i %n{n}" for n in range(fields))}
        {code}
        %wanted = OpLoad %uint %w{fields - 2 * _COLUMNS} Aligned 4
        OpBranch %head
        %head = OpLabel
        %turns = OpPhi %uint %n0 %start %next %again %hash = OpPhi %uint %n1 %start %mixed %again
        %goes_on = OpULessThan %bool %turns %wanted
        OpLoopMerge %end %again None OpBranchConditional %goes_on %again %end
        %again = OpLabel
        %next = OpIAdd %uint %turns %n1 %tripled = OpIMul %uint %hash %n3 %mixed = OpBitwiseXor %uint %tripled %next
        OpBranch %head
        %end = OpLabel
        OpStore %w{fields - 2 * _COLUMNS + 2} %turns Aligned 4 OpStore %w{fields - 1} %hash Aligned 4
        OpReturn OpFunctionEnd"""


def _float_text(row: int, width: int) -> tuple[str, str, str]:
    """Its decorations, its type and its code. In memory a half is a float."""
    type, code = f"%f{width}", []
    a, b, c = (f"{type}_{column}" for column in (_A, _B, _C))
    results = {
        _FMA: f"OpExtInst {type} %glsl Fma {a} {b} {c}",
        _QUOTIENT: f"OpFDiv {type} {a} {b}",
        _ROOT: f"OpExtInst {type} %glsl Sqrt {a}",
        _PRODUCT: f"OpFMul {type} {a} {b}",
    }
    for column in range(_COLUMNS):
        x, word = f"{type}_{column}", 2 * (row * _COLUMNS + column)
        low, high = f"%w{word}", f"%w{word + 1}"
        if column not in results:
            code.append(f"{x}_low = OpLoad %uint {low} Aligned 4")
            code.append({
                16: f"{x}_wide = OpBitcast %f32 {x}_low {x} = OpFConvert {type} {x}_wide",
                32: f"{x} = OpBitcast {type} {x}_low",
                64: f"{x}_at = OpBitcast {type}_Pointer {low} {x} = OpLoad {type} {x}_at Aligned 8",  # Quirk.PACKING
            }[width])  # fmt: skip
            continue
        code.append(f"{x} = {results[column]}")
        code.append({
            16: f"{x}_wide = OpFConvert %f32 {x} {x}_low = OpBitcast %uint {x}_wide",
            32: f"{x}_low = OpBitcast %uint {x}",
            64: f"{x}_both = OpBitcast %uint2 {x} {x}_low = OpCompositeExtract %uint {x}_both 0 "
            f"{x}_high = OpCompositeExtract %uint {x}_both 1 OpStore {high} {x}_high Aligned 4",
        }[width])  # fmt: skip
        code.append(f"OpStore {low} {x}_low Aligned 4")
    decorations = " ".join(f"OpDecorate {type}_{column} NoContraction" for column in results)
    pointer = f"{type}_Pointer = OpTypePointer PhysicalStorageBuffer {type}" * (width == 64)
    return decorations, f"{type} = OpTypeFloat {width} {pointer}", "\n".join(code)
