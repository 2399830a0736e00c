"""NVIDIA's and AMD's own operations across lanes, with the vendors' rules enforced."""

from __future__ import annotations

from collections import defaultdict
from functools import reduce
from typing import Any

from crosslane.abi.executable import WARP_SIZE
from crosslane.core.ir import Operation
from crosslane.core.types import I32
from crosslane.dialects import amd, nvidia
from crosslane.errors import LaunchError
from crosslane.interpreter.columns import Column, Lanes, combiner

_ANY_VALUE = 0xDEADBEEF


def across_wave(op: amd.WaveOperation, operands: list[Column], lanes: Lanes, wave_size: int) -> Column:
    if isinstance(op, amd.Ballot):
        if op.result.type.width != wave_size:
            raise LaunchError(f"{op.location}: a ballot of {op.result.type} in a wave of {wave_size} lanes")
        return dict.fromkeys(lanes, sum(1 << lane for lane in lanes if operands[0][lane]))
    if isinstance(op, amd.Swizzle):
        keep, set, flip = (op.pattern >> shift & WARP_SIZE - 1 for shift in (0, 5, 10))
        sources = [(lane & (keep | WARP_SIZE) | set) ^ flip for lane in lanes]
    elif isinstance(op, amd.Permute):
        sources = [operands[0][lane] // I32.size % wave_size for lane in lanes]
    else:
        return {}
    offered = {lane: operands[-1][lane] for lane in lanes}
    return {lane: offered.get(source, _ANY_VALUE) for lane, source in zip(lanes, sources, strict=True)}


class Meetings:
    """Who waits for whom in one of NVIDIA's warps."""

    def __init__(self, lanes: Lanes) -> None:
        self.alive = set(lanes)
        self._waiters: defaultdict[int, int] = defaultdict(int)  # for each lane, those that wait for it to return
        self._arrivals: dict[int, tuple[tuple[Any, ...], list[Column]]] = {}
        self._answers: Column = {}

    # For a warp in lockstep, which cannot wait. A lane that is named but elsewhere must return, and not wait in turn.

    def meet(self, op: nvidia.Meeting, operands: list[Column], lanes: Lanes) -> Column:
        answers: Column = {}
        for mask in {operands[0][lane] for lane in lanes}:
            members = [lane for lane in lanes if operands[0][lane] == mask]
            if members != [lane for lane in lanes if mask >> lane & 1]:
                raise LaunchError(f"{op.location}: the mask {mask:#x} is not that of the lanes {members} that gave it")
            self.expect(op, members, mask)
            answers |= _answers(op, operands, members)
        return answers

    def expect(self, op: Operation, present: Lanes, mask: int = I32.mask) -> None:
        if late := [lane for lane in present if self._waiters[lane] & mask]:
            raise LaunchError(f"{op.location}: the lanes {late} wait here for others, which wait for them elsewhere")
        absent = [lane for lane in self.alive.difference(present) if mask >> lane & 1]
        if absent and op.attributes.get("aligned"):
            raise LaunchError(f"{op.location}: the lanes {absent} miss an aligned barrier")
        for lane in absent:
            self._waiters[lane] |= sum(1 << waiter for waiter in present)

    # For lanes that each run by themselves.

    def try_to_meet(self, op: nvidia.Meeting, operands: list[Column], lane: int) -> Column | None:
        if lane not in self._answers:
            mask = operands[0][lane]
            if not mask >> lane & 1:
                raise LaunchError(f"{op.location}: the mask {mask:#x} lacks the lane {lane} that gave it")
            purpose = (type(op), op.attributes, mask)
            self._arrivals[lane] = purpose, operands
            members = [other for other in sorted(self.alive) if mask >> other & 1]
            if not all(other in self._arrivals and self._arrivals[other][0] == purpose for other in members):
                return None
            brought = {other: self._arrivals.pop(other)[1] for other in members}
            columns = [{other: brought[other][n][other] for other in members} for n in range(len(operands))]
            self._answers |= _answers(op, columns, members)
        return {lane: self._answers.pop(lane)}


def _answers(op: nvidia.Meeting, operands: list[Column], members: Lanes) -> Column:
    if isinstance(op, nvidia.WarpBarrier):
        return dict.fromkeys(members)
    values = {lane: operands[1][lane] for lane in members}
    if isinstance(op, nvidia.Shuffle):
        sources = (_source(op.mode, lane, operands[2][lane], operands[3][lane]) for lane in members)
        return {lane: values.get(source, _ANY_VALUE) for lane, source in zip(members, sources, strict=True)}
    if isinstance(op, nvidia.Match):
        return {lane: sum(1 << other for other in members if values[other] == values[lane]) for lane in members}
    if isinstance(op, nvidia.Reduce):
        return dict.fromkeys(members, reduce(combiner(op.kind, I32).evaluate, values.values()))
    return dict.fromkeys(members, sum(1 << lane for lane in members if values[lane]))


def _source(mode: str, lane: int, b: int, c: int) -> int:
    b, clamp, segment = b % WARP_SIZE, c % WARP_SIZE, (c >> 8) % WARP_SIZE
    first = lane & segment
    limit = first | clamp & ~segment
    source = {"idx": first | b & ~segment, "up": lane - b, "down": lane + b, "bfly": lane ^ b}[mode]
    return source if (source >= limit if mode == "up" else source <= limit) else lane
