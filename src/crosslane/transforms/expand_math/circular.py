"""The sine, cosine and tangent, and their inverses."""

from __future__ import annotations

from crosslane.transforms.expand_math import tables
from crosslane.transforms.expand_math.angles import reduce_angle
from crosslane.transforms.expand_math.exponents import nearest_whole
from crosslane.transforms.expand_math.pairs import Pair, exact_product, ordered_sum, split
from crosslane.transforms.expand_math.polynomial import odd_series
from crosslane.transforms.expand_math.tables import PI
from crosslane.transforms.expand_math.terms import Float, Int, fma


def _flipped(x: Float, sign: Int) -> Float:
    return (x.bits ^ sign).reinterpret()


def _as_sign(n: Int, bit: int) -> Int:
    top = n.value.type.width - 1
    return n << top - bit & 1 << top if bit else n << top


def _rotated(quarters: Int, sine: Float, cosine: Float) -> tuple[Float, Float]:
    odd, far_side = _as_sign(quarters, 0), _as_sign(quarters, 1)
    is_odd = odd < 0
    return _flipped(sine.where(is_odd, cosine), far_side), _flipped(cosine.where(is_odd, sine), far_side ^ odd)


def sincos(x: Float) -> tuple[Float, Float]:
    quarters, r = reduce_angle(x)
    square = r * r
    return _rotated(quarters, odd_series(r, square, tables.SIN), fma(square, tables.COS(square), 1))


def tan(x: Float) -> Float:
    quarters, r = reduce_angle(x)
    is_odd, square = _as_sign(quarters, 0) < 0, r * r
    if x.is_single:
        tangent = odd_series(r, square, tables.TAN)
        return tangent.where(is_odd, x.like(-1).over(tangent))
    sine = ordered_sum(r, r * square * tables.SIN(square))
    half_square = exact_product(r, -0.5 * r)
    cosine = ordered_sum(r.like(1), half_square.high)
    cosine = ordered_sum(cosine.high, fma(square * square, tables.COS_TAIL(square), cosine.low + half_square.low))
    return (sine.where(is_odd, -cosine) / cosine.where(is_odd, sine)).rounded().where(x.equals(0), x)


def sincospi(x: Float) -> tuple[Float, Float]:
    within_a_turn = fma((0.5 * x).round(), -2, x)
    quarters = nearest_whole(within_a_turn, 2)
    r = fma(quarters.number, -0.5, within_a_turn)
    square = r * r
    high, low = split(PI, x.type)
    sine = fma(r, high, r * fma(square, tables.SINPI(square), low))
    sine, cosine = _rotated(quarters.carrier.bits, sine, fma(square, tables.COSPI(square), 1))
    return sine.where(sine.equals(0), x * 0.0), cosine + 0.0


def approximate_sin(x: Float, phase: float = 0) -> Float:
    """Reduces in one rounded step, so the error grows with x, but the result stays a sine of something."""
    half_turns = fma(x, 1 / PI, phase) if phase else x * (1 / PI)
    n = half_turns.round()
    r = half_turns - n
    return _flipped(r * tables.FAST_SINPI(r * r), _as_sign(nearest_whole(n).carrier.bits, 0))


def approximate_cos(x: Float) -> Float:
    return approximate_sin(x, phase=0.5)


def _arc_sine_parts(x: Float) -> tuple[Float, Float]:
    """Two terms whose sum is `asin(x)` up to 1/2, and beyond that `acos(abs(x))`, by the half-angle formula."""
    size = abs(x)
    is_far = size > 0.5
    square = (x * x).where(is_far, fma(size, -0.5, 0.5))
    head = x.where(is_far, 2 * square.sqrt())
    return head, head * (square * tables.ASIN(square))


def _subtracted(angle: Pair, head: Float, tail: Float) -> Float:
    return (angle.high - head) + (angle.low - tail)


def asin(x: Float) -> Float:
    head, tail = _arc_sine_parts(x)
    return (head + tail).where(abs(x) > 0.5, _subtracted(Pair.constant(x, PI / 2), head, tail)).with_sign_of(x)


def acos(x: Float) -> Float:
    head, tail = _arc_sine_parts(x)
    angle = Pair.constant(x, PI / 2).where(x < -0.5, Pair.constant(x, PI))
    return _subtracted(angle, head, tail).where(x > 0.5, head + tail)


def atan(x: Float) -> Float:
    size = abs(x)
    is_steep = size > 1
    slope = size.where(is_steep, size.inverse(rough=True))
    square = slope * slope
    angle = fma(slope, square * tables.ATAN(square), slope)
    high, low = split(PI / 2, x.type)
    return angle.where(is_steep, high - (angle - low)).with_sign_of(x)


def atan2(y: Float, x: Float) -> Float:
    rise, run = abs(y), abs(x)
    is_steep = rise > run
    slope = rise.where(is_steep, run) / run.where(is_steep, rise)
    slope = slope.where(rise.equals(run), x.like(1).where(rise.equals(0), 0))
    square = slope * slope
    angle = fma(slope, square * tables.ATAN(square), slope)
    # The result is 0, 1 or 2 right angles, plus or minus that angle.
    is_left = x.has_sign()
    rights = x.like(0).where(is_left, 2).where(is_steep, 1)
    high, low = split(PI / 2, x.type)
    return fma(rights, high, fma(rights, low, angle.where(is_steep ^ is_left, -angle))).with_sign_of(y)
