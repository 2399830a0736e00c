"""The result and operand types of the extended instruction set GLSL.std.450, and of AMD's additions."""

from .program import Node, Program
from .rules import Rules
from .shapes import (
    AS_MANY,
    AS_WIDE,
    FLOAT,
    FLOATS,
    INT32,
    INTS,
    OF_RESULT,
    SAME,
    Shape,
    bits,
    components,
    expect_signature,
    is_cooperative,
    like,
)

RULES = Rules()

_MATCHING_INTS = INTS & AS_MANY & AS_WIDE
_SQUARE = Shape("a square matrix", lambda t, _: t.name == "OpTypeMatrix" and t.args[0].count == t.args[1])
_TO_RESULT = Shape("a pointer to the result type", lambda t, n: t.pointee is n.type)
_INPUT = _TO_RESULT & Shape("in the Input storage class", lambda t, _: t.storage == "Input")
_TWO_MEMBERS = Shape("a structure of two members", lambda t, _: t.name == "OpTypeStruct" and len(t.args) == 2)
_ALIKE = Shape("of one type", lambda t, _: t.ids[0] is t.ids[1])
_WITH_EXPONENTS = Shape(
    "of which the second has an integer for each component of the first",
    lambda t, n: INTS.fits(t.ids[1], n) and t.ids[1].count == t.ids[0].count,
)
_FIRST_MEMBER = Shape("of the type of the result's first member", lambda t, n: t is n.type.args[0])
_FLOAT32S = FLOATS & bits(32)

_TABLE: dict[str, tuple[Shape, ...]] = {
    "Round RoundEven Trunc FAbs FSign Floor Ceil Fract Sqrt InverseSqrt Normalize": (FLOATS, SAME),
    "FMin FMax NMin NMax Step Reflect": (FLOATS, SAME, SAME),
    "FClamp NClamp FMix SmoothStep Fma FaceForward": (FLOATS, SAME, SAME, SAME),
    "Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Exp Log Exp2 Log2": (
        FLOATS & bits(16, 32),
        SAME,
    ),
    "Atan2 Pow": (FLOATS & bits(16, 32), SAME, SAME),
    "SAbs SSign FindILsb": (INTS, _MATCHING_INTS),
    "FindSMsb FindUMsb": (INTS & bits(32), _MATCHING_INTS),
    "UMin SMin UMax SMax": (INTS, _MATCHING_INTS, _MATCHING_INTS),
    "UClamp SClamp": (INTS, _MATCHING_INTS, _MATCHING_INTS, _MATCHING_INTS),
    "Determinant": (FLOAT, _SQUARE & Shape("of the result type", lambda t, n: t.args[0].scalar is n.type)),
    "MatrixInverse": (_SQUARE, SAME),
    "Modf": (FLOATS, SAME, _TO_RESULT),
    "Frexp": (FLOATS, SAME, Shape("a pointer to integers", lambda t, n: (INTS & AS_MANY).fits(t.pointee, n))),
    "ModfStruct": (_TWO_MEMBERS & _ALIKE, FLOATS & _FIRST_MEMBER),
    "FrexpStruct": (_TWO_MEMBERS & _WITH_EXPONENTS, FLOATS & _FIRST_MEMBER),
    "Ldexp": (FLOATS, SAME, INTS & AS_MANY),
    "PackSnorm4x8 PackUnorm4x8": (INT32, _FLOAT32S & components(4)),
    "PackSnorm2x16 PackUnorm2x16 PackHalf2x16": (INT32, _FLOAT32S & components(2)),
    "PackDouble2x32": (FLOAT & bits(64), INTS & bits(32) & components(2)),
    "UnpackSnorm4x8 UnpackUnorm4x8": (_FLOAT32S & components(4), INT32),
    "UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16": (_FLOAT32S & components(2), INT32),
    "UnpackDouble2x32": (INTS & bits(32) & components(2), FLOAT & bits(64)),
    "Length": (FLOAT, FLOATS & OF_RESULT),
    "Distance": (FLOAT, FLOATS & OF_RESULT, like(0)),
    "Cross": (FLOATS & components(3), SAME, SAME),
    "Refract": (FLOATS, SAME, SAME, FLOAT),
    "InterpolateAtCentroid": (_FLOAT32S, _INPUT),
    "InterpolateAtSample": (_FLOAT32S, _INPUT, INT32),
    "InterpolateAtOffset": (_FLOAT32S, _INPUT, _FLOAT32S & components(2)),
}
_SIGNATURES = {name: signature for names, signature in _TABLE.items() for name in names.split()}
_OF_AMD: dict[str, tuple[Shape, ...]] = {
    **{f"F{which}3AMD": (FLOATS, SAME, SAME, SAME) for which in ("Min", "Max", "Mid")},
    **{f"{sign}{which}3AMD": (INTS, *[_MATCHING_INTS] * 3) for sign in "SU" for which in ("Min", "Max", "Mid")},
    "TimeAMD": (INTS & bits(64) & components(1),),
}


@RULES.on("ExtInst")
def _signature(node: Node, program: Program) -> None:
    if node.args[0].args[0] == "GLSL.std.450" and not (program.has_cooperative_types and is_cooperative(node)):
        signature = _SIGNATURES.get(node.args[1])
        if signature is None:
            raise node.fault(f"GLSL.std.450 has no instruction {node.args[1]}")
        if len(node.operands) != len(signature) - 1:
            raise node.fault(f"{node.args[1]} takes {len(signature) - 1} operands")
        expect_signature(node, node.operands, signature)


@RULES.on("ExtInst")
def _signature_of_amd(node: Node, program: Program) -> None:
    if node.args[1] in _OF_AMD:
        expect_signature(node, node.operands, _OF_AMD[node.args[1]])
