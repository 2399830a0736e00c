"""Reductions and scans in a subgroup, in five steps each.

Where all lanes are active, the steps have fixed distances. Elsewhere each lane follows a chain of links to the active
lanes below it, and the links double in length.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from crosslane.abi.executable import WARP_SIZE
from crosslane.core.ir import OPERATIONS, Value
from crosslane.core.types import I32
from crosslane.dialects import arith, gpu
from crosslane.dialects.builder import Builder
from crosslane.transforms.shaders.built_ins import lanes_that_are, own_lane
from crosslane.transforms.shaders.sites import Lowerings, Parts, Site, lanes_of
from crosslane.transforms.shaders.subgroups import cluster_size, highest_bit, operands_of, own_cluster, shuffle

LOWERINGS = Lowerings()
_KINDS = {
    **{name: name.lower() for name in ("FAdd", "FMul", "FMin", "FMax", "SMin", "SMax", "UMin", "UMax")},
    **{family + name: name.lower() for family in ("Bitwise", "Logical") for name in ("And", "Or", "Xor")},
    "IAdd": "add",
    "IMul": "mul",
}
_FORMS = ("OpGroupNonUniform{}", "OpGroup{}", "OpGroup{}KHR", "OpGroup{}NonUniformAMD")
_KIND_BY_OPCODE = {form.format(name): kind for name, kind in _KINDS.items() for form in _FORMS}
_IDENTITIES = {"mul": 1, "fmul": 1, "fadd": 0, "fmin": math.inf, "fmax": -math.inf}


@LOWERINGS.of(*_KIND_BY_OPCODE)
def _arithmetic(site: Site) -> Parts:
    b, kind = site.b, _KIND_BY_OPCODE[site.op.opcode]
    operation, value, *cluster = operands_of(site)
    if operation.startswith("Partitioned"):
        job = _Job(b, kind, operation.removeprefix("Partitioned").removesuffix("NV").removesuffix("EXT"), WARP_SIZE)
        results = job.among_some(lanes_of(value), cluster[0][0])
        return [*results] if isinstance(value, list) else results[0]
    size = cluster_size(site, cluster) if operation == "ClusteredReduce" else WARP_SIZE
    values, mask, job = lanes_of(value), b(gpu.ActiveMask), _Job(b, kind, operation, size)
    if not job.is_scan and size == WARP_SIZE and kind in gpu.REDUCTIONS and values[0].type.width <= I32.width:
        words = [b.resize(scalar, I32, signed=kind[0] == "s") for scalar in values]
        results = [b.resize(b(gpu.WarpReduce, mask, word, kind=kind), values[0].type) for word in words]
    else:
        is_full = b.compare("eq", mask, -1)
        results = b.choose(
            is_full, lambda: job.among_all(values), lambda: job.among_some(values, own_cluster(b, size)), likely=True
        )
    return [*results] if isinstance(value, list) else results[0]


class _Job(NamedTuple):
    b: Builder
    kind: str
    operation: str
    size: int  # of a cluster

    @property
    def is_scan(self) -> bool:
        return self.operation.endswith("Scan")

    @property
    def distances(self) -> list[int]:
        return [1 << step for step in range(self.size.bit_length() - 1)]

    def among_all(self, values: list[Any]) -> list[Value]:
        b, lane = self.b, own_lane(self.b)
        for distance in self.distances:
            others = shuffle(b, values, distance, "up" if self.is_scan else "xor")
            values = self.combine(others, values, b.compare("uge", lane, distance * self.is_scan))
        if self.operation == "ExclusiveScan":
            return self.or_identity(shuffle(b, values, 1, "up"), b.compare("ne", lane, 0))
        return values

    def among_some(self, values: list[Any], group: Value) -> list[Value]:
        """`group` has a bit for each lane of this one's cluster or partition."""
        b = self.b
        members = b(arith.And, b(gpu.ActiveMask), group)
        link = previous = highest_bit(b, b(arith.And, members, lanes_that_are(b, "Lt")))
        for _ in self.distances:
            is_linked = b.compare("sge", link, 0)
            values = self.combine(shuffle(b, values, link), values, is_linked)
            link = b.select(is_linked, shuffle(b, link, link), link)
        if self.operation == "ExclusiveScan":
            return self.or_identity(shuffle(b, values, previous), b.compare("sge", previous, 0))
        return values if self.is_scan else list(shuffle(b, values, highest_bit(b, members)))

    def combine(self, others: list[Value], values: list[Value], where: Value) -> list[Value]:
        b, kind = self.b, OPERATIONS[f"arith.{self.kind}"]
        return [b.select(where, b(kind, other, own), own) for other, own in zip(others, values, strict=True)]

    def or_identity(self, values: list[Value], where: Value) -> list[Value]:
        identity = _IDENTITIES.get(self.kind, arith.neutral(self.kind, values[0].type))
        return [self.b.select(where, value, identity) for value in values]
