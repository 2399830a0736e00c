"""NVVM's arithmetic intrinsics, which are what is left of libdevice once it has been inlined."""

from __future__ import annotations

import re
from functools import partial

from crosslane.core.types import BF16, F16, F32, F64, I16, I32, I64
from crosslane.frontends.llvm.device_math import Function, libdevice_function
from crosslane.frontends.llvm.frame import Frame, Values
from crosslane.frontends.llvm.intrinsics import Call, call_intrinsic
from crosslane.frontends.llvm.ptx import run_assembly

_NUMBERS = {"i": "int", "ui": "uint", "ll": "ll", "ull": "ull", "f": "float", "d": "double"}
_CONVERSION = re.compile(r"(u?i|u?ll|f|d)2(u?i|u?ll|f|d)\.(r[nzmp])")
_INSTRUCTION = re.compile(
    r"(add|sub|mul|div|fma|rcp|sqrt|rsqrt|ex2|lg2|sin|cos|tanh|fmin|fmax|fabs)((?:\.(?:r[nzmp]|approx|full|ftz|sat))*)"
    r"(?:\.[fd])?"
)
_AS_LIBDEVICE = {
    **{"d2i.hi": "double2hiint", "d2i.lo": "double2loint", "f2h.rn": "float2half_rn", "sqrt.f": "sqrtf"},
    **{"mulhi.i": "mulhi", "mulhi.ui": "umulhi", "mulhi.ll": "mul64hi", "mulhi.ull": "umul64hi"},
    **{"mul24.i": "mul24", "mul24.ui": "umul24", "sad.i": "sad", "sad.ui": "usad"},
    **{f"{name}.{size}": name for name in ("floor", "ceil", "trunc", "saturate") for size in "fd"},
    **{f"bitcast.{kinds}": "_as_" for kinds in ("f2i", "i2f", "d2ll", "ll2d")},
}
_REGISTERS = {F16: "h", BF16: "h", I16: "h", I32: "r", I64: "l", F32: "f", F64: "d"}


def arithmetic_intrinsic(name: str) -> Function | None:
    """What follows `llvm.nvvm.`, without its overloaded types."""
    if name in _AS_LIBDEVICE:
        return libdevice_function(_AS_LIBDEVICE[name])
    if found := _CONVERSION.fullmatch(name):
        mode = {"rm": "rd", "rp": "ru"}.get(found[3], found[3])
        return libdevice_function(f"{_NUMBERS[found[1]]}2{_NUMBERS[found[2]]}_{mode}")
    if name == "lohi.i2d" and (join := libdevice_function("hiloint2double")):
        return lambda frame, call: join(frame, call._replace(arguments=call.arguments[::-1]))
    if name in ("round.f", "round.d"):  # `cvt.rni`, whose ties go to even
        return lambda frame, call: call_intrinsic(frame, "rint", call)
    if name == "prmt":
        return partial(_instruction, "prmt")
    if found := _INSTRUCTION.fullmatch(name):
        return partial(_instruction, re.sub("^f(?=min|max|abs)", "", found[1]) + found[2])
    return None


def _instruction(name: str, frame: Frame, call: Call) -> Values:
    """The intrinsic is named after its PTX instruction."""
    (result,) = call.results
    operands = ", ".join(f"${index}" for index in range(len(call.arguments) + 1))
    constraints = "=" + ",".join(_REGISTERS[type] for type in (result, *(value.type for value in call.operands)))
    text = f"{name}.{'b32' if result is I32 else result.text} {operands};"
    return run_assembly(frame, text, constraints, call.arguments, call.results, False)
