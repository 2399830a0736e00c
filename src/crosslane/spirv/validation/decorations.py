"""What each decoration may be put on. Checking them also records them on their targets."""

from itertools import permutations
from typing import Any

from .program import Decorations, Node, Program
from .rules import opcodes, words
from .sections import VARIABLES
from .types import ARRAYS

_OBJECTS = VARIABLES | opcodes("FunctionParameter RawAccessChainNV BufferPointerEXT")
_COMPOSITE_CONSTANTS = opcodes(
    "ConstantComposite SpecConstantComposite ConstantCompositeReplicateEXT SpecConstantCompositeReplicateEXT"
)
_TABLE = {
    "SpecId": (
        opcodes("SpecConstant SpecConstantTrue SpecConstantFalse SpecConstantDataKHR"),
        "a scalar specialization constant",
    ),
    "Block BufferBlock GLSLShared GLSLPacked CPacked": (opcodes("TypeStruct"), "a structure type"),
    "ArrayStride": (ARRAYS | opcodes("TypePointer TypeUntypedPointerKHR"), "an array or pointer type"),
    "BuiltIn": (VARIABLES | _COMPOSITE_CONSTANTS, "a variable or a member"),
    "NoPerspective Flat Patch Centroid Sample Restrict Aliased Volatile Coherent NonWritable NonReadable XfbBuffer "
    "XfbStride Component Stream RestrictPointer AliasedPointer": (_OBJECTS, "a variable or a parameter"),
    "Invariant Constant Location Index Binding DescriptorSet InputAttachmentIndex": (VARIABLES, "a variable"),
    "RowMajor ColMajor MatrixStride": (frozenset(), "a member"),
    "NoSignedWrap NoUnsignedWrap": (
        opcodes("IAdd ISub IMul ShiftLeftLogical SNegate ExtInst"),
        "integer arithmetic",
    ),
}
_TARGETS = {name: targets for names, targets in _TABLE.items() for name in names.split()}
_NOT_ON_MEMBERS = words(
    "SpecId Block BufferBlock ArrayStride GLSLShared GLSLPacked CPacked Aliased Constant Uniform UniformId "
    "SaturatedConversion Index Binding DescriptorSet FuncParamAttr FPRoundingMode FPFastMathMode LinkageAttributes "
    "NoContraction InputAttachmentIndex Alignment MaxByteOffset AlignmentId MaxByteOffsetId NoSignedWrap "
    "NoUnsignedWrap NonUniform RestrictPointer AliasedPointer CounterBuffer"
)
_ONCE = words(
    "SpecId Block BufferBlock ArrayStride MatrixStride Offset RowMajor ColMajor BuiltIn Location Component Index "
    "Binding DescriptorSet InputAttachmentIndex"
)
_PAIRS = (
    "Block BufferBlock",
    "RowMajor ColMajor",
    "Restrict Aliased",
    "RestrictPointer AliasedPointer",
    "FPFastMathMode NoContraction",
)
_EXCLUDES = {name: other for pair in _PAIRS for name, other in permutations(pair.split())}
_STORAGE_TABLE = {
    "Location Component": words(
        "Input Output RayPayloadKHR IncomingRayPayloadKHR HitAttributeKHR CallableDataKHR IncomingCallableDataKHR "
        "ShaderRecordBufferKHR HitObjectAttributeNV HitObjectAttributeEXT TileImageEXT"
    ),
    "Index": words("Output"),
    "Binding DescriptorSet": words("Uniform UniformConstant StorageBuffer TileAttachmentQCOM"),
    "InputAttachmentIndex": words("UniformConstant"),
    "Flat NoPerspective Centroid Sample Invariant": words("Input Output"),
}
_STORAGE_IN_VULKAN = {name: classes for names, classes in _STORAGE_TABLE.items() for name in names.split()}


def check(program: Program) -> None:
    for node in program.all("OpDecorateString", "OpMemberDecorateString"):
        parameters = node.args[2 if node.name == "OpDecorateString" else 3 :]
        node.require(any(isinstance(each, str) for each in parameters), "it is for decorations with strings")
    for node in program.all("OpDecorate", "OpDecorateId", "OpDecorateString"):
        node.require((node.name == "OpDecorateId") == (len(node.ids) > 1), "OpDecorateId is for decorations with ids")
        _decorate(node, node.args[0], node.args[1], node.args[2:], program)
    for node in program.all("OpDecorateId", "OpMemberDecorateIdEXT"):
        target, *parameters = node.ids
        node.require(all(each.offset < target.offset for each in parameters), "its ids must come before its target")
    for node in program.all("OpMemberDecorate", "OpMemberDecorateString"):
        _decorate_member(node, node.args[0], node.args[1], node.args[2], node.args[3:])
    for node in program.all("OpGroupDecorate", "OpGroupMemberDecorate"):
        group, *targets = node.args
        node.require(group.name == "OpDecorationGroup", "the group must be an OpDecorationGroup")
        node.require(all(each.name != "OpDecorationGroup" for each in node.ids[1:]), "a group cannot be a target")
        for name, parameters in group.decorations.items():
            if node.name == "OpGroupDecorate":
                for target in targets:
                    _decorate(node, target, name, parameters, program)
            else:
                for target, member in zip(targets[::2], targets[1::2], strict=True):
                    _decorate_member(node, target, member, name, parameters)
    for node in program.all("OpTypeStruct"):
        built_in = sum("BuiltIn" in each for each in node.member_decorations.values())
        node.require(built_in in (0, len(node.ids)), "either all members are built-ins or none is")


def _record(node: Node, decorations: Decorations, name: str, parameters: list[Any]) -> None:
    if name in decorations and name in _ONCE:
        is_repeated_by_group = node.name.startswith("OpGroup") and decorations[name] == parameters
        node.require(is_repeated_by_group, f"its target is already decorated {name}")
    if _EXCLUDES.get(name) in decorations:
        raise node.fault(f"{name} and {_EXCLUDES[name]} exclude each other")
    decorations[name] = parameters
    node.require(name != "Component" or parameters[0] < 4, "a Component is at most 3")


def _decorate_member(node: Node, target: Node, member: int, name: str, parameters: list[Any]) -> None:
    node.require(target.name == "OpTypeStruct" and member < len(target.ids), "it must name a structure's member")
    node.require(name not in _NOT_ON_MEMBERS, f"{name} cannot be put on a member")
    _record(node, target.member_decorations.setdefault(member, {}), name, parameters)


def _decorate(node: Node, target: Node, name: str, parameters: list[Any], program: Program) -> None:
    _record(node, target.decorations, name, parameters)
    if target.name == "OpDecorationGroup":
        return
    if name in _TARGETS and target.name not in _TARGETS[name][0]:
        raise node.fault(f"the target of {name} must be {_TARGETS[name][1]}")
    if name == "BuiltIn":
        node.require(target.is_constant <= (parameters[0] == "WorkgroupSize"), "only WorkgroupSize can be a constant")
    elif name == "RelaxedPrecision":
        node.require(not target.is_type, "RelaxedPrecision cannot be put on a type")
    elif name == "NonWritable" and target.name == "OpVariable":
        is_private = target.args[0] in ("Private", "Function") and program.version >= (1, 4)
        node.require(is_private or target.args[0] in _STORAGE_IN_VULKAN["Binding"], "NonWritable is for resources")
    elif name == "NonReadable" and target.name == "OpVariable":
        node.require(target.args[0] in _STORAGE_IN_VULKAN["Binding"], "NonReadable is for resources")
    elif name == "FPFastMathMode" and "AllowTransform" in parameters[0]:
        node.require(
            parameters[0] >= {"AllowContract", "AllowReassoc"}, "AllowTransform needs AllowContract and AllowReassoc"
        )
    elif name == "FPRoundingMode" and "Shader" in program.capabilities:
        node.require("Convert" in target.name, "the target of FPRoundingMode must be a conversion")
    elif name in ("Coherent", "Volatile"):
        node.require(program.memory_model != "Vulkan", f"the Vulkan memory model has no {name}")
    if program.vulkan:
        node.require(name not in ("GLSLShared", "GLSLPacked"), f"Vulkan has no {name}")
        if name in _STORAGE_IN_VULKAN and target.name in VARIABLES:
            node.require(target.args[0] in _STORAGE_IN_VULKAN[name], f"{name} does not go with {target.args[0]}")
