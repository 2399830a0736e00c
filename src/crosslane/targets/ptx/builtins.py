"""The headers' builtins, as PTX's instructions on words."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import copysign, isnan

from crosslane.core.ir import Attribute, Value
from crosslane.core.types import BF16, F16, I16, I32, FloatType
from crosslane.dialects import arith, flow, memory
from crosslane.dialects.builder import Builder
from crosslane.targets.gpu.builtins import Builtin, dot_product, funnel_left, funnel_right, pieces
from crosslane.targets.gpu.pairs import half_of, joined
from crosslane.transforms.expand_copies import split_into_pieces

_CANONICAL_NAN = 0x7FFF
_FIRST_WITH_HALF_EXTREMES = 80


def _permute(low: int, high: int, selector: int) -> int:
    """The top bit of a digit of the selector asks for copies of the byte's sign."""
    chosen = [((high << 32 | low) >> 8 * (digit & 7) & 255, digit & 8) for digit in pieces(selector, 4)[:4]]
    return int.from_bytes(bytes(255 * (byte >> 7) if is_sign else byte for byte, is_sign in chosen), "little")


def _extreme(choose: Callable[..., int], type: FloatType, keeps_nan: bool, count: int, a: int, b: int) -> int:
    result = 0
    for side, pair in enumerate(zip(pieces(a, 16)[:count], pieces(b, 16), strict=False)):
        numbers = [bits for bits in pair if not isnan(type.decode(bits))]
        if len(numbers) > keeps_nan:
            result |= choose(numbers, key=lambda bits: (x := type.decode(bits), copysign(1, x))) << 16 * side
        else:
            result |= _CANONICAL_NAN << 16 * side
    return result


_INTEGERS: dict[str, Callable[..., int]] = {
    **{
        f"{name}.{type}.{type}": partial(dot_product, width, first, type == "s32")
        for name, width, first in (("dp4a", 8, 0), ("dp2a.lo", 16, 0), ("dp2a.hi", 16, 2))
        for type in ("s32", "u32")
    },
    "shf.l.wrap.b32": funnel_left,
    "shf.r.wrap.b32": funnel_right,
    "sad.s32": lambda a, b, total: total + abs(I32.signed(a) - I32.signed(b)),
    "sad.u32": lambda a, b, total: total + abs(a - b),
}
_EXTREMES: dict[str, Callable[..., int]] = {
    f"{choose.__name__}{'.NaN' * keeps_nan}.{type.text}{suffix}": partial(_extreme, choose, type, keeps_nan, count)
    for choose in (min, max)
    for keeps_nan in (False, True)
    for type in (F16, BF16)
    for suffix, count in (("", 1), ("x2", 2))
}
_MEANINGS = _INTEGERS | _EXTREMES | {"prmt.b32": _permute}


class WordInstruction(arith.Computation, name="ptx.word_instruction", typing="int:T, T... -> T"):
    """The PTX instruction that `function` spells, on the bits of its operands."""

    function = Attribute(str, choices=_MEANINGS)

    def evaluate(self, *bits: int) -> int:
        return _MEANINGS[self.function](*bits) & self.result.type.mask


def builtins_for(capability: int) -> dict[str, Builtin]:
    builtins: dict[str, Builtin] = {name.replace(".", "_"): partial(_on_words, name) for name in _INTEGERS}
    for name in _EXTREMES if capability >= _FIRST_WITH_HALF_EXTREMES else ():
        spelt = name.lower().replace("bf16", "bfloat16").replace("f16", "half").replace("x2", "2")
        builtins[spelt.replace(".", "_")] = partial(_on_halves, name)
    return builtins | {"byte_perm": _byte_perm} | {hint: partial(_mark, hint) for hint in ("read_only", "streaming")}


def _on_words(name: str, b: Builder, call: flow.Call) -> list[Value]:
    return [b(WordInstruction, *call.operands, function=name)]


def _on_halves(name: str, b: Builder, call: flow.Call) -> list[Value]:
    if len(call.results) == 1:
        bits = b(WordInstruction, *(b.bitcast(half, I16) for half in call.operands), function=name)
        return [b.bitcast(bits, call.result.type)]
    word = b(WordInstruction, joined(b, *call.operands[:2]), joined(b, *call.operands[2:]), function=name)
    return [half_of(b, word, side, result) for side, result in enumerate(call.results)]


def _byte_perm(b: Builder, call: flow.Call) -> list[Value]:
    low, high, selector = call.operands
    return [b(WordInstruction, low, high, b.binary(arith.And, selector, 0x7777), function="prmt.b32")]


def _mark(hint: str, b: Builder, call: flow.Call) -> list[Value]:
    """It gives its operand, and marks the caller's accesses through that."""
    addresses = [call.result]
    for address in addresses:
        for user in list(address.users):
            if isinstance(user, memory.Copy) and user.operands[2].constant:
                split_into_pieces(user, {})
        for user in address.users:
            if isinstance(user, memory.PlainAccess) and user.address is address:
                user.hint = hint
            elif isinstance(user, memory.Offset):
                addresses.append(user.result)
    return [call.operands[0]]
