"""Operations across the invocations of a subgroup or a workgroup. `synchronization` checks their scopes."""

from .program import Node, Program
from .rules import Rules, opcodes
from .shapes import (
    ANY,
    BOOL,
    BOOLS,
    FLOATS,
    INDEX,
    INT,
    INTS,
    PLAIN,
    SAME,
    UNSIGNED,
    Shape,
    bits,
    components,
    expect,
    expect_signature,
    is_cooperative,
)

RULES = Rules()

_BALLOT = UNSIGNED & bits(32) & components(4)
_WORDS = INTS & bits(32) & components(4)


def _forms(operations: str) -> str:
    """The core's instruction for each, and those of the extensions that it replaced."""
    forms = ("GroupNonUniform{}", "Group{}", "Group{}KHR", "Group{}NonUniformAMD")
    return " ".join(form.format(operation) for operation in operations.split() for form in forms)


_REDUCTIONS = {
    _forms("IAdd IMul SMin SMax BitwiseAnd BitwiseOr BitwiseXor"): INTS,
    "GroupUMin GroupUMax GroupUMinNonUniformAMD GroupUMaxNonUniformAMD": INTS,
    "GroupNonUniformUMin GroupNonUniformUMax": UNSIGNED,
    _forms("FAdd FMul FMin FMax"): FLOATS,
    _forms("LogicalAnd LogicalOr LogicalXor"): BOOLS,
}
# The result, then the id operands in their order. ANY stands for the scope.
_TABLE: dict[str, tuple[Shape, ...]] = {
    "GroupNonUniformElect": (BOOL,),
    "GroupNonUniformAll GroupNonUniformAny GroupAll GroupAny": (BOOL, ANY, BOOL),
    "SubgroupAllKHR SubgroupAnyKHR GroupNonUniformQuadAllKHR GroupNonUniformQuadAnyKHR": (BOOL, BOOL),
    "GroupNonUniformAllEqual": (BOOL, ANY, PLAIN),
    "SubgroupAllEqualKHR": (BOOL, PLAIN),
    "GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformShuffle GroupNonUniformShuffleXor "
    "GroupNonUniformShuffleUp GroupNonUniformShuffleDown GroupNonUniformQuadBroadcast GroupNonUniformQuadSwap "
    "GroupNonUniformRotateKHR": (PLAIN, ANY, SAME, INDEX),
    "GroupBroadcast": (PLAIN, ANY, SAME, INTS),
    "SubgroupFirstInvocationKHR SubgroupReadInvocationKHR": (PLAIN, SAME, INT),
    "GroupNonUniformBallot": (_BALLOT, ANY, BOOL),
    "SubgroupBallotKHR": (_WORDS, BOOL),
    "GroupNonUniformPartitionEXT": (_WORDS, PLAIN),
    "GroupNonUniformInverseBallot GroupNonUniformBallotBitExtract": (BOOL, ANY, _BALLOT, INDEX),
    "GroupNonUniformBallotBitCount GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB": (INDEX, ANY, _BALLOT),
    **{names: (result, ANY, SAME) for names, result in _REDUCTIONS.items()},
}
_SIGNATURES = {name: signature for names, signature in _TABLE.items() for name in opcodes(names)}


@RULES.on(" ".join(_TABLE))
def _signature(node: Node, program: Program) -> None:
    if not (program.has_cooperative_types and is_cooperative(node)):
        expect_signature(node, node.ids, _SIGNATURES[node.name])


def _expect_cluster_size(node: Node, size: Node) -> None:
    expect(node, size, INT, "cluster size")
    node.require(size.is_constant, "the cluster size must be a constant")


@RULES.on(" ".join(_REDUCTIONS))
def _reduction(node: Node, program: Program) -> None:
    operation, further = node.args[1], node.ids[2:]
    if operation == "ClusteredReduce":
        node.require(further, "ClusteredReduce needs a constant cluster size")
        _expect_cluster_size(node, further[0])
    elif operation.startswith("Partitioned"):
        node.require(further, f"{operation} needs a ballot")
        expect(node, further[0], _WORDS, "ballot")
    elif further:
        expect(node, further[0], INT, "cluster size")


@RULES.on("GroupNonUniformRotateKHR")
def _rotation(node: Node, program: Program) -> None:
    for size in node.ids[3:]:
        _expect_cluster_size(node, size)
        expect(node, size, INDEX, "cluster size")
        node.require(size.value is None or size.value.bit_count() == 1, "the cluster size must be a power of two")


@RULES.on("GroupNonUniformQuadSwap GroupNonUniformBroadcast GroupNonUniformQuadBroadcast")
def _fixed_lane(node: Node, program: Program) -> None:
    if node.name.endswith("QuadSwap") or program.version < (1, 5):
        node.require(node.ids[2].is_constant, "the last operand must be a constant")
