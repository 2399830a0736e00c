"""Type declarations. Checking one also records the facts about it that other rules use.

`holds` has the opcodes of a type and of all its parts, short of what a pointer points to; each pointer's storage
class; and "Int8", "Int16" or "Float16" for narrow numbers.
"""

from .program import Node, Program
from .rules import Rules, opcodes, words

_RULES = Rules()

ARRAYS = opcodes("TypeArray TypeRuntimeArray")
HANDLES = opcodes("TypeImage TypeSampler TypeSampledImage TypeAccelerationStructureKHR")
OPAQUE = HANDLES | {"OpTypeRayQueryKHR"}
_MAY_REPEAT = ARRAYS | opcodes(
    "TypeStruct TypePointer TypeUntypedPointerKHR TypeForwardPointer TypeNodePayloadArrayAMDX"
)
_STORAGE_16 = "StorageBuffer16BitAccess StoragePushConstant16 StorageInputOutput16 "
_WIDTHS = {
    "OpTypeInt": {
        8: words("Int8 StorageBuffer8BitAccess StoragePushConstant8 WorkgroupMemoryExplicitLayout8BitAccessKHR"),
        16: words(_STORAGE_16 + "Int16 WorkgroupMemoryExplicitLayout16BitAccessKHR"),
        64: words("Int64"),
    },
    "OpTypeFloat": {
        16: words(_STORAGE_16 + "Float16 Float16Buffer WorkgroupMemoryExplicitLayout16BitAccessKHR"),
        64: words("Float64"),
    },
}
_WIDTH_EXTENSIONS = words("SPV_AMD_gpu_shader_half_float SPV_AMD_gpu_shader_half_float_fetch SPV_AMD_gpu_shader_int16")
_DEEPEST_STRUCTURE = 255


def check(program: Program) -> None:
    declared: dict[tuple[object, ...], Node] = {}
    for node in program.nodes:
        if node.is_type:
            node.core, node.holds = node, frozenset([node.name])
            for rule in _RULES.by_opcode.get(node.name, ()):
                rule(node, program)
            if node.name not in _MAY_REPEAT and declared.setdefault((node.name, *node.args), node) is not node:
                raise node.fault(f"the type is already declared as {declared[node.name, *node.args]}")
        elif node.name in ("OpConstant", "OpConstantNull") and node.type.name == "OpTypeInt":
            bits = node.args[0] % (1 << node.type.width) if node.args else 0
            is_negative = node.type.args[1] and bits >> node.type.width - 1
            node.value = bits - (1 << node.type.width) if is_negative else bits


def parts(composite: Node) -> int | None:
    """How many parts a composite type has, if that is fixed."""
    if composite.name == "OpTypeStruct":
        return len(composite.args)
    if composite.name == "OpTypeArray":
        return composite.ids[1].value
    return int(composite.args[1]) if composite.name in ("OpTypeVector", "OpTypeMatrix") else None


def part(composite: Node, index: int) -> Node:
    return composite.ids[index if composite.name == "OpTypeStruct" else 0]


def is_composite(node: Node) -> bool:
    return node.name.startswith(("OpTypeVector", "OpTypeMatrix", "OpTypeStruct", "OpTypeCoop")) or node.name in ARRAYS


def _contain(node: Node, inner: Node) -> None:
    if not inner.is_type or inner.name in ("OpTypeVoid", "OpTypeFunction"):
        raise node.fault(f"{inner} must be the type of a value")
    node.holds |= inner.holds
    node.widest = max(node.widest, inner.widest)
    node.depth = max(node.depth, inner.depth + (node.name == "OpTypeStruct"))


@_RULES.on("TypeBool TypeInt TypeFloat")
def _scalar(node: Node, program: Program) -> None:
    node.scalar, node.count = node, 1
    if node.name == "OpTypeBool":
        return
    node.width = node.widest = node.args[0]
    if node.name == "OpTypeInt":
        node.require(node.args[1] in (0, 1), "the signedness must be 0 or 1")
        node.require(not node.args[1] or "Kernel" not in program.capabilities, "a kernel's integers have no sign")
    elif len(node.args) > 1:
        node.require(node.width in (8, 16), "an encoded float has 8 or 16 bits")
        return
    family = node.name.removeprefix("OpType")
    is_free = family == "Int" and node.width > 0 and "ArbitraryPrecisionIntegersALTERA" in program.capabilities
    if node.width != 32 and not is_free:
        node.require(node.width in _WIDTHS[node.name], f"there is no such type of {node.width} bits")
        node.require(
            program.capabilities & _WIDTHS[node.name][node.width]
            or (node.width == 16 and program.extensions & _WIDTH_EXTENSIONS),
            f"it needs the capability {family}{node.width}",
        )
    if node.width < 32:
        node.holds |= {f"{family}{node.width}"}


@_RULES.on("TypeVector")
def _vector(node: Node, program: Program) -> None:
    component, count = node.args
    is_address = component.is_pointer and "MaskedGatherScatterINTEL" in program.capabilities
    node.require(component.count == 1 or is_address, "the component type must be a scalar")
    node.require(
        2 <= count <= 4
        or (count in (8, 16) and "Vector16" in program.capabilities)
        or (count > 0 and "LongVectorEXT" in program.capabilities),
        "a vector has 2, 3 or 4 components, or with the capability Vector16 also 8 or 16",
    )
    node.scalar, node.count, node.width = component, count, component.width
    _contain(node, component)


@_RULES.on("TypeMatrix")
def _matrix(node: Node, program: Program) -> None:
    column, count = node.args
    node.require(column.count > 1 and column.scalar.name == "OpTypeFloat", "the columns must be float vectors")
    node.require(2 <= count <= 4, "a matrix has 2, 3 or 4 columns")
    _contain(node, column)


@_RULES.on("TypeArray TypeRuntimeArray")
def _array(node: Node, program: Program) -> None:
    element = node.args[0]
    _contain(node, element)
    node.core = element.core if element.name in ARRAYS else element
    node.require(
        not (program.vulkan and element.name == "OpTypeRuntimeArray"), "Vulkan has no arrays of runtime arrays"
    )
    if node.name == "OpTypeArray":
        length = node.args[1]
        node.require(length.is_constant and length.type.name == "OpTypeInt", "the length must be an integer constant")
        node.require(length.value is None or length.value > 0, "the length must be at least 1")


@_RULES.on("TypeStruct")
def _structure(node: Node, program: Program) -> None:
    for member in node.ids:
        _contain(node, member)
    node.require(node.depth <= _DEEPEST_STRUCTURE, f"structures nest at most {_DEEPEST_STRUCTURE} deep")
    if program.vulkan:
        node.require(
            all(member.name != "OpTypeRuntimeArray" for member in node.ids[:-1]),
            "only the last member may be a runtime array",
        )
        if not program.capabilities & {"BindlessTextureNV", "DescriptorHeapEXT"}:
            node.require(not node.holds & OPAQUE, "in Vulkan a structure must not hold an opaque type")


@_RULES.on("TypePointer TypeUntypedPointerKHR")
def _pointer(node: Node, program: Program) -> None:
    node.is_pointer, node.storage, node.widest = True, node.args[0], 64
    node.holds |= {node.storage}
    if node.ids:
        node.pointee = node.ids[0]
        node.require(node.pointee.is_type, "it must point to a type")
        is_callable = "FunctionPointersINTEL" in program.capabilities
        node.require(node.pointee.name != "OpTypeFunction" or is_callable, "it cannot point to a function")
    if program.vulkan:
        node.require(
            node.storage not in ("CrossWorkgroup", "Generic", "AtomicCounter"),
            f"Vulkan has no storage class {node.storage}",
        )


@_RULES.on("TypeForwardPointer")
def _forward_pointer(node: Node, program: Program) -> None:
    pointer, storage = node.args
    node.require(pointer.name in ("OpTypePointer", "OpTypeUntypedPointerKHR"), "it must name a pointer type")
    node.require(pointer.args[0] == storage, "the storage class must be that of the pointer type")
    node.require(all(each.name == "OpTypeStruct" for each in pointer.ids), "the pointer must point to a structure")
    node.require(not program.vulkan or storage == "PhysicalStorageBuffer", "Vulkan takes only PhysicalStorageBuffer")


@_RULES.on("TypeFunction")
def _function(node: Node, program: Program) -> None:
    node.require(node.ids[0].is_type, "the return type must be a type")
    for parameter in node.ids[1:]:
        node.require(parameter.is_type and parameter.name != "OpTypeVoid", "a parameter needs a type other than void")


@_RULES.on("TypeImage")
def _image(node: Node, program: Program) -> None:
    texel, dimension, depth, arrayed, multisampled, sampled, texel_format = node.args[:7]
    node.require(texel.name in ("OpTypeVoid", "OpTypeInt", "OpTypeFloat"), "the sampled type must be a number or void")
    node.require(max(depth, sampled) <= 2, "Depth and Sampled must be 0, 1 or 2")
    node.require(max(arrayed, multisampled) <= 1, "Arrayed and MS must be 0 or 1")
    if dimension == "SubpassData":
        node.require(sampled == 2 and texel_format == "Unknown", "subpass data has Sampled 2 and the format Unknown")
        node.require(not (program.vulkan and arrayed), "in Vulkan subpass data is not arrayed")
    elif multisampled and sampled == 2 and dimension != "TileImageDataEXT":
        node.require(
            "StorageImageMultisample" in program.capabilities, "it needs the capability StorageImageMultisample"
        )
    if program.vulkan:
        node.require(sampled != 0, "in Vulkan Sampled must be 1 or 2")
        is_long = texel.name == "OpTypeInt" and texel.width == 64 and "Int64ImageEXT" in program.capabilities
        node.require(texel.width == 32 or is_long, "in Vulkan the sampled type has 32 bits, or is a 64-bit integer")


@_RULES.on("TypeSampledImage")
def _sampled_image(node: Node, program: Program) -> None:
    image = node.args[0]
    node.require(image.name == "OpTypeImage" and image.args[5] != 2, "it needs an image type with Sampled 0 or 1")
    node.require(program.version < (1, 6) or image.args[1] != "Buffer", "a buffer cannot be sampled")


@_RULES.on("TypeCooperativeMatrixKHR TypeCooperativeMatrixNV TypeVectorIdEXT")
def _cooperative(node: Node, program: Program) -> None:
    node.require(node.ids[0].count == 1, "the component type must be a scalar")
    for size in node.ids[1:]:
        node.require(size.is_constant and size.type.name == "OpTypeInt", "its parameters must be integer constants")
