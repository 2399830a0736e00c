"""Constants and specialization constants."""

from . import arithmetic, composites
from .program import Node, Program, RuleError
from .rules import Rules, opcodes
from .shapes import BOOL, FLOAT, INT, expect
from .types import OPAQUE, is_composite

RULES = Rules()

_SPECIALIZABLE = opcodes(
    "SConvert UConvert FConvert SNegate Not IAdd ISub IMul UDiv SDiv UMod SRem SMod ShiftRightLogical "
    "ShiftRightArithmetic ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd VectorShuffle CompositeExtract "
    "CompositeInsert LogicalOr LogicalAnd LogicalNot LogicalEqual LogicalNotEqual Select IEqual INotEqual ULessThan "
    "SLessThan UGreaterThan SGreaterThan ULessThanEqual SLessThanEqual UGreaterThanEqual SGreaterThanEqual "
    "QuantizeToF16 CooperativeMatrixLengthKHR CooperativeMatrixLengthNV"
)
_OPERATIONS = Rules(arithmetic.RULES, composites.RULES)
_WITHOUT_NULL = OPAQUE | opcodes("TypeVoid TypeFunction TypeRuntimeArray")


@RULES.on("ConstantTrue ConstantFalse SpecConstantTrue SpecConstantFalse")
def _boolean(node: Node, program: Program) -> None:
    expect(node, node, BOOL)


@RULES.on("Constant SpecConstant")
def _number(node: Node, program: Program) -> None:
    expect(node, node, INT | FLOAT)
    width, bits = node.type.width, node.args[0]
    if width < 32:
        is_negative = node.type.name == "OpTypeInt" and node.type.args[1] and bits >> width - 1 & 1
        extension = (1 << 32 - width) - 1 if is_negative else 0
        node.require(bits >> width == extension, "the literal's high bits must be zero, or copies of its sign")


@RULES.on("ConstantComposite SpecConstantComposite")
def _composite(node: Node, program: Program) -> None:
    for constituent in node.ids:
        if not (constituent.is_constant or constituent.name == "OpUndef"):
            raise node.fault(f"{constituent} must be a constant")
        if node.name == "OpConstantComposite" and constituent.name.startswith("OpSpec"):
            raise node.fault(f"{constituent} can be specialized, so this must be an OpSpecConstantComposite")
    composites.expect_constituents(node)


@RULES.on("ConstantNull")
def _null(node: Node, program: Program) -> None:
    node.require(not node.type.holds & _WITHOUT_NULL, "the type has no null value")
    node.require("PhysicalStorageBuffer" not in node.type.holds, "a PhysicalStorageBuffer pointer has no null value")


@RULES.on("ConstantCompositeReplicateEXT SpecConstantCompositeReplicateEXT")
def _replicated(node: Node, program: Program) -> None:
    (value,) = node.ids
    node.require(value.is_constant or value.name == "OpUndef", f"{value} must be a constant")
    node.require(is_composite(node.type), "the result must be a composite")
    members = node.type.ids if node.type.name == "OpTypeStruct" else node.type.ids[:1]
    node.require(all(member is value.type for member in members), f"each part must have the type of {value}")


@RULES.on("SpecConstantOp")
def _operation(node: Node, program: Program) -> None:
    if "Kernel" not in program.capabilities:
        node.require(node.args[0] in _SPECIALIZABLE, f"a shader cannot specialize {node.args[0]}")
        if not node.args[0].startswith("OpCooperative"):
            node.require(
                all(each.is_constant or each.name == "OpUndef" for each in node.ids), "it takes only constants"
            )
            _check_as_instruction(node, program)


def _check_as_instruction(node: Node, program: Program) -> None:
    operation = Node(node.args[0], node.offset, node.id, has_type=True)
    operation.type, operation.args, operation.ids = node.type, node.args[1:], node.ids
    try:
        for rule in _OPERATIONS.by_opcode[operation.name]:
            rule(operation, program)
    except RuleError as error:
        raise node.fault(f"for {operation.name}, {error}") from None
