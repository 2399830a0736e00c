"""Atomic updates. Lanes that share one address combine their operands first, and update it once."""

from __future__ import annotations

from crosslane.core.ir import Value
from crosslane.dialects import arith, memory, vector
from crosslane.dialects.arith import neutral
from crosslane.transforms.widen.lanes import Lanes
from crosslane.transforms.widen.serial import serialise


def widen(lanes: Lanes, op: memory.Atomic) -> None:
    b, kind, type = lanes.b, "add" if op.kind == "sub" else op.kind, op.accessed
    combines = kind in op.ARITHMETIC and type.width >= 32 and (kind == "add" or not op.result.users)
    if op.address in lanes.varying or not combines:
        serialise(lanes, op)
        return
    operands = b.select(lanes.mask, lanes.vector(op.operands[1]), neutral(kind, type))
    total = b(vector.Reduce, operands, kind=kind)
    old = b.insert(memory.Atomic([lanes.scalar(op.address), total], [type], op.attributes, op.location)).result
    if op.result.users:
        earlier = b(arith.Sub, _running_sums(lanes, operands), operands)
        lanes.values[op.result] = b(arith.Add if op.kind == "add" else arith.Sub, b.splat(old, lanes.count), earlier)


def _running_sums(lanes: Lanes, values: Value) -> Value:
    b, count, distance = lanes.b, lanes.count, 1
    while distance < count:
        shifted = (lane - distance if lane >= distance else count for lane in range(count))
        values = b(arith.Add, values, b.swizzle(values, shifted, b.bits(values.type, 0)))
        distance *= 2
    return values
