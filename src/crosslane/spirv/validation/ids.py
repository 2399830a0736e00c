"""What an id operand may name, and when it may be used before its definition."""

from .program import Node, Program
from .rules import Rules, opcodes
from .sections import is_debug_information, is_non_semantic

RULES = Rules()

_ANNOTATIONS = opcodes(
    "Name MemberName Decorate MemberDecorate DecorateId DecorateString MemberDecorateString GroupDecorate "
    "GroupMemberDecorate MemberDecorateIdEXT EntryPoint ExecutionMode ExecutionModeId TypeForwardPointer"
)
_NAME_LABELS = opcodes("Branch BranchConditional Switch LoopMerge SelectionMerge Phi")
_LOOK_AHEAD = _ANNOTATIONS | _NAME_LABELS | opcodes("ExtInstWithForwardRefsKHR ConstantFunctionPointerINTEL")
# Operands of these need not be values; the rules of each say what they are.
_TAKE_MORE_THAN_VALUES = _LOOK_AHEAD | opcodes(
    "Source Line ExtInst Function SpecConstantOp CooperativeMatrixLengthKHR CooperativeMatrixLengthNV SizeOf "
    "ConstantSizeOfEXT AsmINTEL AbortKHR AliasScopeDeclINTEL AliasScopeListDeclINTEL"
)
_WITHOUT_VALUES = {"OpTypeVoid": "void", "OpTypeFunction": "that of a function"}


def check(program: Program) -> None:
    announced = {node.args[0] for node in program.all("OpTypeForwardPointer")}
    take_more = _TAKE_MORE_THAN_VALUES | {name for name in program.opcodes if name.startswith(("OpType", "OpUntyped"))}
    for node in program.nodes:
        if node.has_type and not (node.type.is_type and node.type.offset < node.offset):
            raise node.fault(f"the result type {node.type} must be a type that is declared before it")
        if node.type.name in _WITHOUT_VALUES and not _may_give_nothing(node):
            raise node.fault(f"the result type must not be {_WITHOUT_VALUES[node.type.name]}")
        takes_values = node.name not in take_more
        for operand in node.ids:
            if operand.offset >= node.offset and not (
                node.name in _LOOK_AHEAD
                or (operand.name == "OpFunction" and node.function is not None)
                or (node.is_type and operand in announced and operand is not node)
                or (node.name != "OpLine" and is_debug_information(node) and not is_non_semantic(node))
            ):
                raise node.fault(f"{operand} is used before its definition")
            if takes_values and not operand.has_type and operand.name != "OpAliasScopeListDeclINTEL":
                raise node.fault(f"{operand} must be a value, and is an {operand.name}")
            if operand.function is not node.function and operand.function and node.name not in _ANNOTATIONS:
                raise node.fault(f"{operand} belongs to another function")
            if operand.name == "OpFunction" and not _may_name_function(node):
                raise node.fault(f"{operand} is a function, not a value")


def _may_give_nothing(node: Node) -> bool:
    is_call = node.name in ("OpFunction", "OpFunctionCall") or node.name.startswith("OpExtInst")
    return (is_call and node.type.name == "OpTypeVoid") or node.name.endswith(("INTEL", "ALTERA"))


def _may_name_function(node: Node) -> bool:
    return (
        node.name in _ANNOTATIONS
        or node.name.startswith(("OpFunctionCall", "OpEnqueue", "OpGetKernel", "OpCooperativeMatrix"))
        or node.name.endswith("INTEL")
        or is_debug_information(node)
    )


@RULES.on("MemberName")
def _member_name(node: Node, program: Program) -> None:
    structure, member, _ = node.args
    node.require(structure.name == "OpTypeStruct" and member < len(structure.args), "it must name a structure's member")


@RULES.on("Line")
def _line(node: Node, program: Program) -> None:
    node.require(node.args[0].name == "OpString", "the file must be an OpString")


@RULES.on("ExtInst ExtInstWithForwardRefsKHR")
def _extended(node: Node, program: Program) -> None:
    node.require(node.args[0].name == "OpExtInstImport", "the set must be an OpExtInstImport")
    if not is_debug_information(node):
        node.require(all(operand.has_type for operand in node.ids[1:]), "the operands must be values")
    elif node.args[1] == "DebugPrintf":
        node.require(node.type.name == "OpTypeVoid", "the result type must be void")
