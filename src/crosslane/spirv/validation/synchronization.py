"""Scopes, memory semantics, atomics and barriers."""

from enum import IntEnum

from crosslane.spirv import grammar

from .program import Node, Program
from .rules import Rules, words
from .shapes import BOOL, FLOAT, FLOATS, INT, INT32, POINTER, expect

RULES = Rules()


class Scope(IntEnum):
    CROSS_DEVICE = 0
    DEVICE = 1
    WORKGROUP = 2
    SUBGROUP = 3
    INVOCATION = 4
    QUEUE_FAMILY = 5
    SHADER_CALL = 6


class _Semantics(IntEnum):
    ACQUIRE = 0x2
    RELEASE = 0x4
    ACQUIRE_RELEASE = 0x8
    SEQUENTIAL = 0x10
    UNIFORM = 0x40
    WORKGROUP = 0x100
    IMAGE = 0x800
    OUTPUT = 0x1000
    AVAILABLE = 0x2000
    VISIBLE = 0x4000
    VOLATILE = 0x8000

    ORDERS = ACQUIRE | RELEASE | ACQUIRE_RELEASE | SEQUENTIAL
    VULKAN_STORAGE = UNIFORM | WORKGROUP | IMAGE | OUTPUT
    OF_VULKAN_MODEL = OUTPUT | AVAILABLE | VISIBLE | VOLATILE


_ATOMIC_RESULTS = {
    "AtomicLoad AtomicExchange": INT | FLOATS,
    "AtomicCompareExchange AtomicCompareExchangeWeak AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub "
    "AtomicSMin AtomicUMin AtomicSMax AtomicUMax AtomicAnd AtomicOr AtomicXor": INT,
    "AtomicFAddEXT AtomicFMinEXT AtomicFMaxEXT": FLOATS,
    "AtomicFlagTestAndSet": BOOL,
}
_RESULT_OF = {"Op" + name: shape for names, shape in _ATOMIC_RESULTS.items() for name in names.split()}
_ATOMIC_IN_VULKAN = words("Uniform StorageBuffer Workgroup Image PhysicalStorageBuffer TaskPayloadWorkgroupEXT")
_ATOMIC_STORAGE = _ATOMIC_IN_VULKAN | words("CrossWorkgroup Generic AtomicCounter Function")
_GROUP_OPERATIONS = " ".join(
    name.removeprefix("Op")
    for name, entry in grammar.core().by_name.items()
    if name.startswith("OpGroupNonUniform") and entry.operands[0].kind.name == "IdScope"
)


def _constant(node: Node, operand: Node, role: str, program: Program) -> int | None:
    expect(node, operand, INT32, role)
    if operand.value is None and "Shader" in program.capabilities:
        is_specialized = operand.is_constant and program.capabilities & {"CooperativeMatrixKHR", "CooperativeMatrixNV"}
        node.require(is_specialized, f"in a shader the {role} must be an OpConstant")
    return operand.value


def _scope(node: Node, operand: Node, program: Program) -> int | None:
    scope = _constant(node, operand, "scope", program)
    node.require(scope is None or 0 <= scope <= max(Scope), f"{scope} is not a scope")
    return scope


def _execution_scope(node: Node, operand: Node, program: Program) -> None:
    scope = _scope(node, operand, program)
    is_group = node.name.startswith("OpGroup")
    if scope is not None and (program.vulkan or is_group):
        node.require(scope in (Scope.WORKGROUP, Scope.SUBGROUP), "the execution scope must be Workgroup or Subgroup")
        node.require(not (program.vulkan and is_group) or scope == Scope.SUBGROUP, "Vulkan takes only Subgroup here")


def check_memory_scope(node: Node, operand: Node, program: Program) -> None:
    scope = _scope(node, operand, program)
    if scope == Scope.QUEUE_FAMILY:
        node.require(program.memory_model == "Vulkan", "the scope QueueFamily needs the Vulkan memory model")
    elif scope == Scope.SHADER_CALL and program.vulkan:
        node.require(
            program.capabilities & {"RayTracingKHR", "RayTracingNV"}, "the scope ShaderCall is for ray tracing"
        )
    elif scope == Scope.DEVICE and program.memory_model == "Vulkan":
        capability = "VulkanMemoryModelDeviceScope"
        node.require(capability in program.capabilities, f"the scope Device needs the capability {capability}")
    node.require(not (program.vulkan and scope == Scope.CROSS_DEVICE), "Vulkan has no scope CrossDevice")


def _semantics(node: Node, operand: Node, scope: Node, program: Program) -> int:
    """Gives the memory order."""
    bits = _constant(node, operand, "memory semantics", program)
    if bits is None:
        return 0
    bits &= 0xFFFF
    order = bits & _Semantics.ORDERS
    node.require(order.bit_count() <= 1, "the memory semantics must have at most one order")
    if program.memory_model == "Vulkan":
        node.require(order != _Semantics.SEQUENTIAL, "the Vulkan memory model has no sequential consistency")
    else:
        node.require(not bits & _Semantics.OF_VULKAN_MODEL, "these memory semantics need the Vulkan memory model")
    if bits & _Semantics.AVAILABLE:
        node.require(order in (_Semantics.RELEASE, _Semantics.ACQUIRE_RELEASE), "MakeAvailable needs a release")
    if bits & _Semantics.VISIBLE:
        node.require(order in (_Semantics.ACQUIRE, _Semantics.ACQUIRE_RELEASE), "MakeVisible needs an acquire")
    node.require(not bits & _Semantics.VOLATILE or "Atomic" in node.name, "only an atomic can be Volatile")
    if program.vulkan:
        node.require(order != _Semantics.SEQUENTIAL, "Vulkan has no sequential consistency")
        has_storage = bool(bits & _Semantics.VULKAN_STORAGE)
        node.require(has_storage == bool(order), "in Vulkan a memory order and a storage class go together")
        node.require(order or node.name != "OpMemoryBarrier", "in Vulkan a memory barrier needs an order")
        node.require(not order or scope.value != Scope.INVOCATION, "in Vulkan the scope Invocation takes no order")
    return order


@RULES.on(" ".join([*_ATOMIC_RESULTS, "AtomicStore"]))
def _atomic(node: Node, program: Program) -> None:
    pointer, scope, *rest = node.ids
    expect(node, pointer, POINTER)
    values = rest[2:] if "Compare" in node.name else rest[1:]
    if node.name == "OpAtomicStore":
        expect(node, values[0], INT | FLOAT, "value")
    else:
        expect(node, node, _RESULT_OF[node.name])
    data = values[0].type if node.name == "OpAtomicStore" else node.type
    if pointer.type.ids and data.name != "OpTypeBool":
        node.require(pointer.type.pointee is data, "the pointer must point to the type of the value")
    node.require(all(value.type is data for value in values), "the values must have the result type")
    storage = pointer.type.storage
    is_allowed = storage in (_ATOMIC_IN_VULKAN if program.vulkan else _ATOMIC_STORAGE)
    is_local = storage == "Function" and "Shader" in program.capabilities
    node.require(is_allowed and not is_local, f"there are no atomics in {storage}")
    if data.name == "OpTypeInt":
        node.require(data.width != 64 or "Int64Atomics" in program.capabilities, "it needs the capability Int64Atomics")
        node.require(data.width >= 32 or not program.vulkan, "Vulkan has no atomics on narrow integers")
    elif node.name.endswith("EXT") and data.count == 1:
        capability = f"AtomicFloat{data.width}{'Add' if 'Add' in node.name else 'MinMax'}EXT"
        node.require(capability in program.capabilities, f"it needs the capability {capability}")
    check_memory_scope(node, scope, program)
    orders = [_semantics(node, operand, scope, program) for operand in rest[: len(rest) - len(values)]]
    if node.name == "OpAtomicLoad" or len(orders) == 2:
        node.require(orders[-1] not in (_Semantics.RELEASE, _Semantics.ACQUIRE_RELEASE), "a load cannot release")
    elif node.name == "OpAtomicStore":
        node.require(orders[0] not in (_Semantics.ACQUIRE, _Semantics.ACQUIRE_RELEASE), "a store cannot acquire")


@RULES.on("ControlBarrier MemoryBarrier")
def _barrier(node: Node, program: Program) -> None:
    if node.name == "OpControlBarrier":
        _execution_scope(node, node.ids[0], program)
    check_memory_scope(node, node.ids[-2], program)
    _semantics(node, node.ids[-1], node.ids[-2], program)


@RULES.on(_GROUP_OPERATIONS)
def _group_operation(node: Node, program: Program) -> None:
    _execution_scope(node, node.ids[0], program)


@RULES.on("ReadClockKHR")
def _clock(node: Node, program: Program) -> None:
    scope = _scope(node, node.ids[0], program)
    if program.vulkan:
        node.require(scope in (None, Scope.DEVICE, Scope.SUBGROUP), "in Vulkan the scope must be Device or Subgroup")
