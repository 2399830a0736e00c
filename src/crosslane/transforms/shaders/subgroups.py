"""Votes, ballots and exchanges in a subgroup, which is a warp. Each meets the lanes that are active at it."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any

from crosslane.abi.executable import WARP_SIZE
from crosslane.core.ir import Value
from crosslane.core.types import BOOL, I32, I64, FloatType, integer
from crosslane.dialects import arith, gpu
from crosslane.dialects.builder import Builder
from crosslane.errors import CompileError
from crosslane.transforms.shaders.built_ins import lanes_that_are, own_lane
from crosslane.transforms.shaders.sites import Lowerings, Parts, Site, each_lane, lanes_of

LOWERINGS = Lowerings()
_SUBGROUP = 3  # as a scope
_SHUFFLES = {"Xor": "xor", "Up": "up", "Down": "down"}


def operands_of(site: Site) -> list[Any]:
    """Without the scope, which the older instructions and the votes of quads lack."""
    if site.op.set or site.op.opcode.startswith(("OpSubgroup", "OpGroupNonUniformQuadA")):
        return site.arguments
    if site.arguments[0].constant != _SUBGROUP:
        raise site.refusal(f"{site.op.opcode} across more than a subgroup")
    return site.arguments[1:]


def cluster_size(site: Site, given: list[Value]) -> int:
    """From the optional operand, which may have been a specialization constant."""
    size = given[0].constant if given else WARP_SIZE
    if size is None or size.bit_count() != 1:
        raise CompileError.at(site.op.location, f"{site.op.opcode}: the cluster size must be a power of two")
    return min(size, WARP_SIZE)


def shuffle(b: Builder, value: Parts, operand: Value | int, mode: str = "index", width: int = WARP_SIZE) -> Any:
    mask = b(gpu.ActiveMask)
    operand = b.resize(operand, I32) if isinstance(operand, Value) else b.constant(I32, operand)

    def one(scalar: Value) -> Value:
        word = b.resize(scalar, I32) if scalar.type is BOOL else scalar
        moved = b(gpu.Shuffle, mask, word, operand, b.constant(I32, width), mode=mode)
        return b.resize(moved, BOOL) if scalar.type is BOOL else moved

    return each_lane(one, value)


def highest_bit(b: Builder, bits: Value) -> Value:
    """Or -1."""
    return b(arith.Sub, b.like(bits, WARP_SIZE - 1), b(arith.LeadingZeros, bits))


def own_cluster(b: Builder, size: int) -> Value:
    """A bit for each of its lanes."""
    return b(arith.Shl, b.constant(I32, (1 << size) - 1), b.binary(arith.And, own_lane(b), -size))


def _ballot(b: Builder, condition: Value) -> Value:
    return b(gpu.Ballot, b(gpu.ActiveMask), condition)


def _first_lane(b: Builder) -> Value:
    return b(arith.TrailingZeros, b(gpu.ActiveMask))


@LOWERINGS.of("OpGroupNonUniformElect")
def _elect(site: Site) -> Parts:
    return site.b.compare("eq", own_lane(site.b), _first_lane(site.b))


@LOWERINGS.of("OpGroupNonUniformAll", "OpSubgroupAllKHR", "OpGroupAll", "OpGroupNonUniformQuadAllKHR")
@LOWERINGS.of("OpGroupNonUniformAny", "OpSubgroupAnyKHR", "OpGroupAny", "OpGroupNonUniformQuadAnyKHR")
def _vote(site: Site) -> Parts:
    b, (condition,), is_all = site.b, operands_of(site), "All" in site.op.opcode
    deciding = _ballot(b, b.invert(condition) if is_all else condition)
    if "Quad" in site.op.opcode:
        deciding = b(arith.And, deciding, own_cluster(b, 4))
    return b.compare("eq" if is_all else "ne", deciding, 0)


@LOWERINGS.of("OpGroupNonUniformAllEqual", "OpSubgroupAllEqualKHR")
def _all_equal(site: Site) -> Parts:
    b, (value,) = site.b, operands_of(site)

    def differs(own: Value, first: Value) -> Value:
        if isinstance(own.type, FloatType):
            return b(arith.FCompare, own, first, predicate="une")
        return b(arith.Xor, own, first) if own.type is BOOL else b.compare("ne", own, first)

    differences = lanes_of(each_lane(differs, value, shuffle(b, value, _first_lane(b))))
    return b.compare("eq", _ballot(b, reduce(partial(b, arith.Or), differences)), 0)


@LOWERINGS.of("OpGroupNonUniformBroadcastFirst", "OpSubgroupFirstInvocationKHR")
def _broadcast_first(site: Site) -> Any:
    return shuffle(site.b, operands_of(site)[0], _first_lane(site.b))


@LOWERINGS.of("OpGroupNonUniformBroadcast", "OpSubgroupReadInvocationKHR", "OpGroupBroadcast")
@LOWERINGS.of("OpGroupNonUniformShuffle", *(f"OpGroupNonUniformShuffle{suffix}" for suffix in _SHUFFLES))
def _shuffle(site: Site) -> Any:
    value, operand = operands_of(site)
    return shuffle(site.b, value, lanes_of(operand)[0], _SHUFFLES.get(site.op.opcode.partition("Shuffle")[2], "index"))


@LOWERINGS.of("OpGroupNonUniformRotateKHR")
def _rotate(site: Site) -> Any:
    b, (value, delta, *cluster) = site.b, operands_of(site)
    width = cluster_size(site, cluster)
    return shuffle(b, value, b(arith.Add, own_lane(b), b.resize(delta, I32)), width=width)


@LOWERINGS.of("OpGroupNonUniformQuadBroadcast")
def _quad_broadcast(site: Site) -> Any:
    value, lane = operands_of(site)
    return shuffle(site.b, value, lane, width=4)


@LOWERINGS.of("OpGroupNonUniformQuadSwap")
def _quad_swap(site: Site) -> Any:
    value, direction = operands_of(site)
    return shuffle(site.b, value, site.b.binary(arith.Add, direction, 1), "xor")


def slopes(b: Builder, value: Parts, axis: int, is_coarse: bool = False) -> Parts:
    """A quad is four neighbouring lanes, row by row. A coarse slope is that of the first row or column."""
    first = b.binary(arith.And, own_lane(b), ~3 if is_coarse else ~(1 << axis))
    second = b.binary(arith.Or, first, 1 << axis)
    return each_lane(partial(b, arith.FSub), shuffle(b, value, second), shuffle(b, value, first))


@LOWERINGS.of(*(name + grain for name in ("OpDPdx", "OpDPdy", "OpFwidth") for grain in ("", "Fine", "Coarse")))
def _derivative(site: Site) -> Parts:
    b, opcode = site.b, site.op.opcode
    along = partial(slopes, b, site.arguments[0], is_coarse=opcode.endswith("Coarse"))
    if "Fwidth" in opcode:
        return each_lane(lambda x, y: b(arith.FAdd, b(arith.FAbs, x), b(arith.FAbs, y)), along(0), along(1))
    return along(int("DPdy" in opcode))


@LOWERINGS.of("OpGroupNonUniformPartitionNV", "OpGroupNonUniformPartitionEXT")
def _partition(site: Site) -> Parts:
    """Floats are compared as numbers, though a NaN matches its own lane."""
    b = site.b

    def matches(x: Value) -> Value:
        if not isinstance(x.type, FloatType):
            return b(gpu.MatchAny, b(gpu.ActiveMask), b.resize(x, I64 if x.type.width > 32 else I32))
        is_zero, is_nan = (b(arith.FCompare, x, y, predicate=how) for y, how in ((b.like(x, 0), "oeq"), (x, "une")))
        bits = b.bitcast(b.select(is_zero, b.like(x, 0), x), integer(x.type.width))
        return b.select(is_nan, lanes_that_are(b, "Eq"), matches(bits))

    return [reduce(partial(b, arith.And), map(matches, lanes_of(site.arguments[0]))), *[b.constant(I32, 0)] * 3]


@LOWERINGS.of("OpGroupNonUniformBallot", "OpSubgroupBallotKHR")
def _ballot_words(site: Site) -> Parts:
    return [_ballot(site.b, operands_of(site)[0]), *[site.b.constant(I32, 0)] * 3]


@LOWERINGS.of("OpGroupNonUniformInverseBallot", "OpGroupNonUniformBallotBitExtract")
def _ballot_bit(site: Site) -> Parts:
    b, (words, *index) = site.b, operands_of(site)
    return b.resize(b(arith.LShr, words[0], b.resize(index[0], I32) if index else own_lane(b)), BOOL)


@LOWERINGS.of("OpGroupNonUniformBallotBitCount")
def _ballot_count(site: Site) -> Parts:
    b, (operation, (bits, *_)) = site.b, operands_of(site)
    if relation := {"InclusiveScan": "Le", "ExclusiveScan": "Lt"}.get(operation):
        bits = b(arith.And, bits, lanes_that_are(b, relation))
    return b.resize(b(arith.PopCount, bits), site.type)


@LOWERINGS.of("OpGroupNonUniformBallotFindLSB", "OpGroupNonUniformBallotFindMSB")
def _ballot_find(site: Site) -> Parts:
    b, bits = site.b, operands_of(site)[0][0]
    return b.resize(b(arith.TrailingZeros, bits) if "LSB" in site.op.opcode else highest_bit(b, bits), site.type)
