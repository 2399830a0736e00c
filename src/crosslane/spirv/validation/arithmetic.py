"""The result and operand types of arithmetic, logic, comparisons and conversions."""

from .program import Node, Program
from .rules import Rules, opcodes
from .shapes import (
    ANY,
    AS_MANY,
    AS_WIDE,
    BOOL,
    BOOLS,
    COMPONENT,
    FLOAT,
    FLOAT32,
    FLOAT_VECTOR,
    FLOATS,
    INDEX,
    INT,
    INT32,
    INTS,
    MATRIX,
    NUMBERS,
    OF_RESULT,
    OTHER_WIDTH,
    PLAIN,
    POINTER,
    SAME,
    UNSIGNED,
    VECTOR,
    Shape,
    bits,
    components,
    declared_by,
    expect,
    expect_signature,
    is_cooperative,
    like,
    sized_like,
)

RULES = Rules()

_MATCHING_INTS = INTS & AS_MANY & AS_WIDE
_PAIR = Shape(
    "a structure of two members of one integer type",
    lambda t, n: t.name == "OpTypeStruct" and len(t.args) == 2 and t.args[0] is t.args[1] and INTS.fits(t.args[0], n),
)
_MEMBER = Shape("of the type of the result's members", lambda t, n: t is n.type.args[0])
_SCENE = declared_by("OpTypeAccelerationStructureKHR", "an acceleration structure")
_POINT = FLOATS & bits(32) & components(3)
_QUERY = Shape("a pointer to a ray query", lambda t, _: t.pointee.name == "OpTypeRayQueryKHR")
_RAY = (_POINT, FLOAT32, _POINT, FLOAT32)

# The result, then the id operands in their order. A subgroup operation's first one is its scope.
_TABLE: dict[str, tuple[Shape, ...]] = {
    "FNegate FAdd FSub FMul FDiv FRem FMod FmaKHR": (FLOATS, SAME, SAME, SAME),
    "SNegate IAdd ISub IMul SDiv SRem SMod Not BitwiseOr BitwiseXor BitwiseAnd": (INTS, _MATCHING_INTS, _MATCHING_INTS),
    "UDiv UMod": (UNSIGNED, SAME, SAME),
    "ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic": (INTS, _MATCHING_INTS, INTS & AS_MANY),
    "BitFieldInsert": (INTS, SAME, SAME, INT, INT),
    "BitFieldSExtract BitFieldUExtract BitReverse": (INTS, SAME, INT, INT),
    "BitCount": (INTS, INTS & AS_MANY),
    "IAddCarry ISubBorrow UMulExtended": (_PAIR, _MEMBER & UNSIGNED, _MEMBER),
    "SMulExtended": (_PAIR, _MEMBER, _MEMBER),
    "Dot": (FLOAT, VECTOR & OF_RESULT, like(0)),
    "SDot SDotAccSat SUDot SUDotAccSat": (INT, INTS, INTS & sized_like(0), SAME),
    "UDot UDotAccSat": (INDEX, INTS, INTS & sized_like(0), SAME),
    "VectorTimesScalar": (FLOAT_VECTOR, SAME, COMPONENT),
    "MatrixTimesScalar": (MATRIX, SAME, Shape("of its component type", lambda t, n: t is n.type.args[0].scalar)),
    "VectorTimesMatrix": (FLOAT_VECTOR, FLOAT_VECTOR, MATRIX),
    "MatrixTimesVector": (FLOAT_VECTOR, MATRIX, FLOAT_VECTOR),
    "MatrixTimesMatrix": (MATRIX, MATRIX, MATRIX),
    "OuterProduct": (MATRIX, FLOAT_VECTOR, FLOAT_VECTOR),
    "Transpose": (MATRIX, MATRIX),
    "Any All": (BOOL, VECTOR & OF_RESULT),
    "IsNan IsInf IsFinite IsNormal SignBitSet LessOrGreater Ordered Unordered FOrdEqual FUnordEqual FOrdNotEqual "
    "FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan FUnordGreaterThan FOrdLessThanEqual "
    "FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual": (BOOLS, FLOATS & AS_MANY, like(0)),
    "IEqual INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual ULessThan SLessThan "
    "ULessThanEqual SLessThanEqual": (BOOLS, INTS & AS_MANY, INTS & sized_like(0)),
    "LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot": (BOOLS, SAME, SAME),
    "Select": (ANY, BOOLS, SAME, SAME),
    "ConvertFToU": (UNSIGNED, FLOATS & AS_MANY),
    "ConvertFToS": (INTS, FLOATS & AS_MANY),
    "ConvertSToF ConvertUToF": (FLOATS, INTS & AS_MANY),
    "UConvert": (UNSIGNED, INTS & AS_MANY & OTHER_WIDTH),
    "SConvert": (INTS, INTS & AS_MANY & OTHER_WIDTH),
    "FConvert": (FLOATS, FLOATS & AS_MANY & Shape("and another type", lambda t, n: t is not n.type)),
    "QuantizeToF16": (FLOATS & bits(32), SAME),
    "DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse": (FLOATS & bits(32), SAME),
    "ConvertPtrToU": (INDEX, POINTER),
    "ConvertUToPtr": (POINTER, INT),
    "PtrCastToGeneric GenericCastToPtr GenericCastToPtrExplicit": (POINTER, POINTER),
    "Bitcast": (NUMBERS | POINTER, NUMBERS | POINTER),
    "PtrEqual PtrNotEqual": (BOOL, POINTER, POINTER),
    "PtrDiff": (INT, POINTER, like(0)),
    "CopyObject": (ANY, SAME),
    "VectorExtractDynamic": (PLAIN, VECTOR & OF_RESULT, INT),
    "VectorInsertDynamic": (VECTOR, SAME, COMPONENT, INT),
    "ExpectKHR": (INTS | BOOLS, SAME, SAME),
    "AssumeTrueKHR": (ANY, BOOL),
    "ReadClockKHR": (
        UNSIGNED & Shape("of 64 bits in all", lambda t, _: (t.width, t.count) in ((64, 1), (32, 2))),
        INT32,
    ),
    "ConstantSizeOfEXT": (INT,),
    "TraceRayKHR": (ANY, _SCENE, INT32, INT32, INT32, INT32, INT32, *_RAY, POINTER),
    "ReportIntersectionKHR": (BOOL, FLOAT32, INDEX),
    "ExecuteCallableKHR": (ANY, INDEX, POINTER),
    "RayQueryInitializeKHR": (ANY, _QUERY, _SCENE, INT32, INT32, *_RAY),
    "RayQueryProceedKHR": (BOOL, _QUERY),
    "RayQueryGetIntersectionTypeKHR": (INT32, _QUERY, INT32),
    "SetMeshOutputsEXT EmitMeshTasksEXT": (ANY, INDEX, INDEX, INDEX),
}
_SIGNATURES = {name: signature for names, signature in _TABLE.items() for name in opcodes(names)}


@RULES.on(" ".join(_TABLE))
def _signature(node: Node, program: Program) -> None:
    if "MaskedGatherScatterINTEL" in program.capabilities and "Ptr" in node.name:
        return  # it may work on vectors of pointers
    if not (program.has_cooperative_types and is_cooperative(node)):
        expect_signature(node, node.ids, _SIGNATURES[node.name])


@RULES.on("VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix OuterProduct Transpose")
def _linear_algebra(node: Node, program: Program) -> None:
    if is_cooperative(node):
        return
    types = [each.type for each in (node, *node.ids)]
    columns = [each.args[0] if each.name == "OpTypeMatrix" else each for each in types]
    node.require(len({column.scalar for column in columns}) == 1, "the component types must be the same")
    # Rows and columns, with a vector taken as one column.
    result, left, *rest = [(c.count, 1 if c is t else t.args[1]) for t, c in zip(types, columns, strict=True)]
    if node.name == "OpTranspose":
        node.require(result == left[::-1], "the result must have the operand's rows as its columns")
        return
    right = rest[0]
    if node.name == "OpVectorTimesMatrix":
        left, result = left[::-1], result[::-1]
    elif node.name == "OpOuterProduct":
        right = right[::-1]
    node.require(left[1] == right[0] and result == (left[0], right[1]), "the rows and columns do not fit together")


@RULES.on("SDot SDotAccSat SUDot SUDotAccSat UDot UDotAccSat")
def _integer_dot(node: Node, program: Program) -> None:
    factor = node.ids[0].type
    if factor.name == "OpTypeInt":
        is_packed = factor.width == 32 and isinstance(node.args[-1], str)
        node.require(is_packed, "scalar operands must have 32 bits, and a packed vector format")
    else:
        node.require(factor.width <= node.type.width, "the result must be as wide as the operands' components")


@RULES.on("PtrEqual PtrNotEqual")
def _compare_pointers(node: Node, program: Program) -> None:
    first, second = (each.type for each in node.ids)
    node.require(first.storage == second.storage, "both pointers must have the same storage class")


@RULES.on("Select")
def _select(node: Node, program: Program) -> None:
    for operand in node.ids[1:]:
        expect(node, operand, SAME)
    if node.type.name == "OpTypeVectorIdEXT":  # its length may be a specialization constant
        return
    expect(node, node.args[0], BOOLS, "condition")
    if node.type.is_pointer:
        node.require(program.may_compute(node.type), "selecting a pointer needs variable pointers")
    elif program.version < (1, 4) and "BindlessTextureNV" not in program.capabilities:
        expect(node, node, PLAIN)
    if node.args[0].type.count > 1 or (program.version < (1, 4) and node.type.count > 1):
        expect(node, node.args[0], BOOLS & AS_MANY, "condition")


@RULES.on("Bitcast")
def _bitcast(node: Node, program: Program) -> None:
    result, source = node.type, node.args[0].type
    if result.is_pointer != source.is_pointer:
        expect(node, node.args[0] if result.is_pointer else node, INTS)
        node.require(
            program.is_physical(result if result.is_pointer else source), "only a physical pointer has an address"
        )
    elif result.is_pointer:
        are_physical = program.is_physical(result), program.is_physical(source)
        is_untyped = not any(are_physical) and "UntypedPointersKHR" in program.capabilities
        node.require(all(are_physical) or is_untyped, "a logical pointer cannot be cast")
    elif result.width and source.width:
        node.require(result.width * result.count == source.width * source.count, "it must keep the number of bits")


@RULES.on("ConvertPtrToU ConvertUToPtr")
def _address(node: Node, program: Program) -> None:
    pointer = node.type if node.type.is_pointer else node.args[0].type
    node.require(program.addressing != "Logical", "logical addressing has no addresses")
    if not pointer.is_pointer:
        return  # a vector of them
    node.require(program.is_physical(pointer), "only a physical pointer has an address")
    if program.vulkan:
        expect(node, node.args[0] if node.type.is_pointer else node, INT & bits(64))


@RULES.on("BitFieldInsert BitFieldSExtract BitFieldUExtract BitReverse BitCount")
def _bit_field(node: Node, program: Program) -> None:
    if program.vulkan and not is_cooperative(node):
        node.require(node.args[0].type.width == 32, "Vulkan takes only a 32-bit base")
