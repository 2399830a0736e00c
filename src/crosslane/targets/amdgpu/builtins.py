"""The headers' builtins, as AMD's instructions on words."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

from crosslane.core.ir import Attribute, Value
from crosslane.core.types import I32
from crosslane.dialects import arith, flow
from crosslane.dialects.builder import Builder
from crosslane.targets.amdgpu.machines import Machine
from crosslane.targets.gpu.builtins import Builtin, dot_product, funnel_left, funnel_right, pieces

# For each intrinsic: its meaning, and its arguments.
INTRINSICS: dict[str, tuple[Callable[..., int], tuple[str, ...]]] = {
    "fshl.i32": (funnel_left, ("{1}", "{0}", "{2}")),
    "fshr.i32": (funnel_right, ("{1}", "{0}", "{2}")),
    "amdgcn.udot4": (partial(dot_product, 8, 0, False), ("{0}", "{1}", "{2}", "i1 0")),
    "amdgcn.sdot4": (partial(dot_product, 8, 0, True), ("{0}", "{1}", "{2}", "i1 0")),
    "amdgcn.sudot4": (partial(dot_product, 8, 0, True), ("i1 1", "{0}", "i1 1", "{1}", "{2}", "i1 0")),
    "amdgcn.perm": (lambda low, high, selector: _permute(high << 32 | low, selector), ("{1}", "{0}", "{2}")),
}


def _permute(both: int, selector: int) -> int:
    """Only for selectors whose bytes are below 8."""
    return int.from_bytes(bytes(both >> 8 * index & 255 for index in pieces(selector, 8)), "little")


class WordInstruction(arith.Computation, name="amd.word_instruction", typing="i32, i32, i32 -> i32"):
    """The intrinsic `function`. Where it joins two words, the low one comes first."""

    function = Attribute(str, choices=INTRINSICS)

    def evaluate(self, *bits: int) -> int:
        return INTRINSICS[self.function][0](*bits) & I32.mask


def builtins_for(machine: Machine) -> dict[str, Builtin]:
    names = {"shf_l_wrap_b32": "fshl.i32", "shf_r_wrap_b32": "fshr.i32"}
    if machine.has_dot_products:
        names["dp4a_u32_u32"] = "amdgcn.udot4"
        names["dp4a_s32_s32"] = "amdgcn.sudot4" if machine.generation >= 11 else "amdgcn.sdot4"
    builtins: dict[str, Builtin] = {builtin: partial(_on_words, name) for builtin, name in names.items()}
    return builtins | {"byte_perm": _byte_perm}


def _on_words(name: str, b: Builder, call: flow.Call) -> list[Value]:
    return [b(WordInstruction, *call.operands, function=name)]


def _byte_perm(b: Builder, call: flow.Call) -> list[Value]:
    """The instruction's selector has a byte where CUDA's has four bits."""
    low, high, selector = call.operands
    spread = [b.binary(arith.Mul, b.binary(arith.And, selector, 7 << at), 1 << at) for at in range(0, 16, 4)]
    return [b(WordInstruction, low, high, reduce(partial(b, arith.Or), spread), function="amdgcn.perm")]
