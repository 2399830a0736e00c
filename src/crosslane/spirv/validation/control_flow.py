"""Branches, phis and dominance (section 2.16.1)."""

from . import structure
from .dominators import Dominators
from .program import Block, Function, Node, Program
from .rules import Rules

RULES = Rules()

_TARGETS = {"OpBranch": 0, "OpBranchConditional": 1, "OpSwitch": 1}


def check(program: Program) -> None:
    for function in program.functions.values():
        if function.blocks:
            _connect(function)
            _check_dominance(function, Dominators(function.blocks[0], lambda block: block.successors))
            if "Shader" in program.capabilities:
                structure.check(function)


def _block(user: Node, label: Node) -> Block:
    if label.name != "OpLabel" or label.block is None:
        raise user.fault(f"{label} must be a label")
    return label.block


def _connect(function: Function) -> None:
    for block in function.blocks:
        branch = block.body[-1]
        if branch.name in _TARGETS:
            labels = dict.fromkeys(branch.ids[_TARGETS[branch.name] :])
            block.successors = [_block(branch, label) for label in labels]
            branch.require(function.blocks[0] not in block.successors, "no branch may go to a function's first block")
        for target in block.successors:
            target.predecessors.add(block)
        if block.merge is not None:
            block.declared = [_block(block.merge, label) for label in block.merge.ids]


def _check_dominance(function: Function, tree: Dominators) -> None:
    for block in function.blocks:
        if block in tree.parent and tree.parent[block].label.offset > block.label.offset:
            raise block.label.fault(f"the block must come after its dominator {tree.parent[block].label}")
        for node in block.body:
            if node.name == "OpPhi":
                _check_phi(node, block, tree)
            elif tree.reaches(block):
                for operand in node.ids:
                    home = operand.block
                    if home is block and operand.has_type:
                        node.require(operand.offset < node.offset, "an operand is used before its definition")
                    elif home is not None and operand.has_type and not tree.dominates(home, block):
                        raise node.fault(f"the definition of {operand} does not dominate this use")


def _check_phi(node: Node, block: Block, tree: Dominators) -> None:
    sources = [_block(node, label) for label in node.ids[1::2]]
    node.require(
        len(sources) == len(block.predecessors) and set(sources) == block.predecessors,
        "it must name each predecessor of its block once",
    )
    for value, source in zip(node.ids[::2], sources, strict=False):
        if value.type is not node.type:
            raise node.fault(f"{value} must have the result type")
        if value.block is not None and tree.reaches(source) and not tree.dominates(value.block, source):
            raise node.fault(f"the definition of {value} does not dominate the predecessor {source.label}")


@RULES.on("Phi")
def _phi(node: Node, program: Program) -> None:
    node.require(not node.type.is_pointer or program.may_compute(node.type), "a pointer's phi needs variable pointers")


@RULES.on("BranchConditional")
def _conditional(node: Node, program: Program) -> None:
    node.require(node.args[0].type.name == "OpTypeBool", "the condition must be a Boolean")
    node.require(len(node.args) in (3, 5), "it takes two weights or none")
    node.require(program.version < (1, 6) or node.args[1] is not node.args[2], "the two labels must differ")


@RULES.on("Switch")
def _switch(node: Node, program: Program) -> None:
    node.require(node.args[0].type.name == "OpTypeInt", "the selector must be an integer")


@RULES.on("LoopMerge")
def _loop_merge(node: Node, program: Program) -> None:
    merge, continue_target, control = node.args[:3]
    node.require(merge is not continue_target, "the merge block and the continue target must differ")
    if "DontUnroll" in control:
        node.require(not control & {"Unroll", "PeelCount", "PartialCount"}, "DontUnroll contradicts another control")


@RULES.on("SelectionMerge")
def _selection_merge(node: Node, program: Program) -> None:
    node.require(not node.args[1] >= {"Flatten", "DontFlatten"}, "Flatten contradicts DontFlatten")
