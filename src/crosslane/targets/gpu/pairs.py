"""Join the two halves of a `__half2` operation again, which reach the IR as scalars, into one packed instruction."""

from __future__ import annotations

from collections.abc import Callable

from crosslane.analysis.aliasing import split_constant
from crosslane.core.ir import OPERATIONS, Attribute, Operation, Region, Value
from crosslane.core.passes import function_pass
from crosslane.core.types import BF16, F16, FLOATS, I16, I32
from crosslane.dialects import arith, flow, memory
from crosslane.dialects.builder import Builder

_PACKED = (arith.FAdd, arith.FSub, arith.FMul, arith.Fma, arith.FMin, arith.FMax, arith.FNeg, arith.FAbs)
_LOW, _HIGH = 0, 1
_MAX_DISTANCE = 200  # in operations, which keeps the pass linear


class Pair(arith.Computation, name="gpu.pair", typing="i32, i32... -> i32"):
    """The `arith` operation `kind` on each half of the words, which are numbers of that `format`."""

    kind = Attribute(str, choices=(kind.name for kind in _PACKED))
    format = Attribute(str, choices=(F16.text, BF16.text))
    contract = Attribute(bool, False)

    def evaluate(self, *bits: int) -> int:
        type = FLOATS[self.format]
        scalar = OPERATIONS[self.kind]([Value(type) for _ in bits], [type])
        assert isinstance(scalar, arith.Computation)
        return sum(scalar.evaluate(*(word >> shift & I16.mask for word in bits)) << shift for shift in (0, 16))


@function_pass
def pair_halves(function: flow.Function, is_native: Callable[[Operation], bool]) -> None:
    for conversion in function.walk(arith.FloatConvert):
        _narrow(conversion, is_native)
    for construct in function.walk(flow.Construct):
        for region in construct.regions:
            _pair_within(region, is_native)
    for loop in function.walk(flow.Loop):
        _carry_words(loop)


def _narrow(conversion: Operation, is_native: Callable[[Operation], bool]) -> None:
    """C++ computes on bfloat16 through floats. They have so many more digits that rounding twice does no harm."""
    wide, type = conversion.operands[0].op, conversion.result.type
    if type in (F16, BF16) and isinstance(wide, arith.Contractable):
        sources = [value.op.operands[0] for value in wide.operands if isinstance(value.op, arith.FloatConvert)]
        if [source.type for source in sources] == [type, type]:
            narrow = Builder.before(conversion).op(wide.__class__, *sources)
            if is_native(narrow):
                conversion.replace_with(narrow.result)
            else:
                narrow.erase()


def _pair_within(region: Region, is_native: Callable[[Operation], bool]) -> None:
    """An operation on the low half of a word waits for its like on the high half."""
    waiting: dict[tuple[object, ...], Operation] = {}
    for op in region:
        if op.regions:
            waiting.clear()
        if not (isinstance(op, _PACKED) and op.result.type in (F16, BF16) and is_native(op)):
            continue
        halves = [(index, *half) for index, value in enumerate(op.operands) if (half := _origin(value))]
        keys = [((type(op), op.result.type, *op.attributes, index, word), side) for index, word, side in halves]
        low = next((waiting[key] for key, side in keys if side == _HIGH and key in waiting), None)
        if low and low.parent and _sink_users(low, op):
            _fuse(low, op)
        else:
            waiting |= {key: op for key, side in keys if side == _LOW}


def _sink_users(low: Operation, high: Operation) -> bool:
    """Move what needs the first result to after the second, if that can be done."""
    needing, users, op = {low.result}, [], low.next
    for _ in range(_MAX_DISTANCE):
        if not op:
            break
        if not needing.isdisjoint(op.operands):
            if op is high or not op.pure:
                break
            needing.update(op.results)
            users.append(op)
        if op is high:
            high.result.home.take(users, before=high.next)
            return True
        op = op.next
    return False


def _fuse(low: Operation, high: Operation) -> None:
    b = Builder.before(high)
    words = [joined(b, *halves) for halves in zip(low.operands, high.operands, strict=True)]
    word = b(Pair, *words, kind=low.name, format=low.result.type.text, **low.attributes)
    for side, op in enumerate((low, high)):
        op.replace_with(half_of(b, word, side, op.result))


def _carry_words(loop: flow.Loop) -> None:
    """Else a sum would be taken apart at the end of each turn, and put together at the start of the next."""
    if len(loop.continues) != 1:
        return
    (again,), arguments = loop.continues, loop.body.arguments
    carried = {half: index for index, value in enumerate(again.operands) if (half := _as_half(value))}
    for (word, side), low in carried.items():
        if side == _LOW and isinstance(word.op, Pair) and (high := carried.get((word, _HIGH))) is not None:
            loop.add_operand(joined(Builder.before(loop), loop.operands[low], loop.operands[high]))
            again.add_operand(word)
            b, whole = Builder.at_start(loop.body), loop.body.add_argument(I32)
            for part, index in enumerate((low, high)):
                arguments[index].replace_with(half_of(b, whole, part, arguments[index]))


def _origin(value: Value) -> tuple[object, int] | None:
    """What identifies the word that a half came from, in a register or in memory, and the side."""
    if isinstance(load := _unconverted(value).op, memory.Load):
        base, start = split_constant(load.address)
        return (base, start // I32.size), start // I16.size % 2
    return _as_half(value)


def _as_half(value: Value) -> tuple[Value, int] | None:
    """The word that a value of 16 bits was cut from, and the side."""
    value = _unconverted(value)
    if value.type is not I16 or not isinstance(value.op, arith.Truncate):
        return None
    word, side = value.op.operands[0], _LOW
    if isinstance(word.op, arith.LShr) and word.op.operands[1].constant == I16.width:
        word, side = word.op.operands[0], _HIGH
    return (_as_one_word(word), side) if word.type is I32 else None


def _as_one_word(word: Value) -> Value:
    """Sees through `low + high * 65536`, where those are the halves of one word."""
    if not isinstance(word.op, arith.Add):
        return word
    low, scaled = (operand.op for operand in word.op.operands)
    if isinstance(low, arith.ZeroExtend) and isinstance(scaled, arith.Mul) and scaled.operands[1].constant == 1 << 16:
        high = scaled.operands[0].op
        if isinstance(high, arith.ZeroExtend):
            return _common_word(low.operands[0], high.operands[0]) or word
    return word


def _common_word(low: Value, high: Value) -> Value | None:
    first = _as_half(low)
    return first[0] if first and first[1] == _LOW and _as_half(high) == (first[0], _HIGH) else None


def _unconverted(value: Value) -> Value:
    while isinstance(value.op, arith.Bitcast):
        value = value.op.operands[0]
    return value


def joined(b: Builder, low: Value, high: Value) -> Value:
    if word := _common_word(low, high):
        return word
    low, high = (b.resize(b.bitcast(half, I16), I32) for half in (low, high))
    return b(arith.Add, low, b.binary(arith.Mul, high, 1 << I16.width))


def half_of(b: Builder, word: Value, side: int, like: Value) -> Value:
    bits = b(arith.LShr, word, b.constant(I32, I16.width), in_range=True) if side == _HIGH else word
    return b.bitcast(b.resize(bits, I16), like.type)
