"""Turn a settled compute shader into an ordinary kernel, in one walk over its code with the calls inlined."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from crosslane.abi.encoding import encode
from crosslane.abi.executable import WARP_SIZE
from crosslane.abi.shaders import ShaderSignature, Variant, kernel_signature
from crosslane.core.ir import Module, Operation, Region, Value
from crosslane.core.named_types import NamedType
from crosslane.core.passes import PassManager
from crosslane.core.types import BOOL, F8E4M3, F8E5M2
from crosslane.dialects import arith, composite, flow, memory, shader, spirv
from crosslane.dialects.builder import Builder
from crosslane.dialects.shader_types import (
    UNTYPED,
    Array,
    Foreign,
    Image,
    Ref,
    SampledImage,
    Sampler,
    Struct,
    value_type,
)
from crosslane.transforms.expand_math.terms import Emitter
from crosslane.transforms.inline import inline_into
from crosslane.transforms.pipelines import CLEAN_UP
from crosslane.transforms.promote_shader_locals import promote_shader_locals
from crosslane.transforms.shaders import (
    accesses,
    composites,
    functions,
    images,
    pointers,
    services,
    subgroup_arithmetic,
    subgroups,
    subnormals,
)
from crosslane.transforms.shaders.carrying import Carrier, null_reference
from crosslane.transforms.shaders.constants import table_of, value_of
from crosslane.transforms.shaders.copies import use_originals
from crosslane.transforms.shaders.descriptors import Combined, Resource, with_bound_images
from crosslane.transforms.shaders.layouts import Layout, is_composite, is_large
from crosslane.transforms.shaders.places import Place
from crosslane.transforms.shaders.sites import Lowering, Site, Texel, key_of, lanes_of, unsupported
from crosslane.transforms.shaders.values import Data, assemble
from crosslane.transforms.shaders.variables import Variables

if TYPE_CHECKING:
    from crosslane.transforms.shaders.checks import Checks

_LOWERINGS: dict[str, Lowering] = {
    name: lowering
    for family in (functions, images, composites, pointers, services, subgroups, subgroup_arithmetic)
    for name, lowering in family.LOWERINGS.items()
}
_OTHER_ARITHMETIC = ("RoundingModeRTZ", "DenormFlushToZero")
_SAME_VALUE = ("OpCopyLogical", "OpCopyObject", "OpExpectKHR")


def lower_shader(module: Module, signature: ShaderSignature, variant: Variant, checked: bool = False) -> Module:
    """The kernel has the signature's symbol. The calls in `module` get inlined. One that is `checked` has probes."""

    def lower_shader(lowered: Module) -> None:
        _Translator(module, lowered, signature, variant).run(checked)

    lowered = Module.empty()
    PassManager().run(lowered, [lower_shader, *CLEAN_UP], original=lambda: module)
    return lowered


class _Translator:
    def __init__(self, module: Module, lowered: Module, signature: ShaderSignature, variant: Variant) -> None:
        self.symbols, self.module = module.symbols(), lowered
        (entry_point,) = module.walk(shader.EntryPoint)
        entry_point.require_subgroups_of(WARP_SIZE)
        for mode, *_ in entry_point.modes:
            if mode in _OTHER_ARITHMETIC:
                raise unsupported(entry_point, f"the execution mode {mode}")
        self.entry = self.symbols[entry_point.function]
        inline_into(self.entry, self.symbols, ())
        use_originals(self.entry)
        promote_shader_locals(module)  # those that went to a function by reference can be taken apart now
        b = Builder(lowered.body, location=self.entry.location)
        kernel = b.op(flow.Function, symbol=signature.symbol, signature=encode(kernel_signature(signature, variant)))
        self.b = Builder(kernel.body, location=b.location)
        self.prologue = Builder(kernel.body, self.b.bits(BOOL, 0).op, b.location)
        self.emit = Emitter(lowered, kernel)
        has_squares = any(mode.startswith("DerivativeGroupQuads") for mode, *_ in entry_point.modes)
        self.variables = Variables(
            self.symbols, self.entry, signature, variant, self.prologue, self.constant, has_squares
        )
        self.flushes = entry_point.language == "HLSL"
        self.values: dict[Value, Any] = {}
        self.copies: dict[Operation, Operation] = {self.entry: kernel}
        self.exits: dict[Operation, Carrier] = {self.entry: Carrier((), self.entry, self.prologue)}
        self.turns: dict[Operation, Carrier] = {}
        self.checks: Checks | None = None

    def run(self, checked: bool) -> None:
        if checked:
            from crosslane.transforms.shaders.checks import Checks

            self.checks = Checks(self.prologue)
        self.region(self.entry.body)

    def region(self, region: Region) -> None:
        for op in region:
            self.b.location = op.location
            if isinstance(op, flow.Construct):
                self.construct(op)
            elif isinstance(op, flow.Jump):
                carrier = (self.exits if isinstance(op, flow.Exit) else self.turns)[op.target]
                self.b.op(type(op), *carrier.send(self.b, self.operands(op))).set_target(self.copies[op.target])
            else:
                self.operation(op)

    def operands(self, op: Operation) -> list[Any]:
        return [self.values[operand] for operand in op.operands]

    def construct(self, op: flow.Construct) -> None:
        operands, exits = self.operands(op), Carrier(op.results, op, self.prologue)
        if isinstance(op, flow.Loop):
            turns = self.turns[op] = Carrier(op.body.arguments, op, self.prologue)
            copy: Operation = self.b.op(flow.Loop, *turns.send(self.b, operands), types=(), **op.attributes)
            self.values.update(turns.receive(copy.body.add_argument))
        else:
            copy = self.b.op(type(op), *operands, types=(), **op.attributes)
        self.copies[op], self.exits[op] = copy, exits
        for region, copied in zip(op.regions, copy.regions, strict=True):
            with self.b.inside(copied):
                self.region(region)
        self.values.update(exits.receive(copy.add_result))

    def operation(self, op: Operation) -> None:
        for value in op.results:
            if isinstance(held := getattr(value.type, "pointee", value.type), Foreign):
                raise unsupported(op, "an untyped pointer, as into a heap," if held is UNTYPED else held.opcode)
            if held.element in (F8E4M3, F8E5M2):
                raise unsupported(op, "a float of 8 bits")
            if isinstance(held, Array | Struct) and _is_too_large(held):
                raise unsupported(op, "a type of more than a terabyte")
        operands = self.operands(op)
        if self.flushes and subnormals.is_elementary(op):
            operands = [subnormals.flushed(self.b, operand) for operand in operands]
        if self.checks:
            self.checks.lane(self.b, op, operands)
        result = self.result(op, operands)
        if op.results:
            self.values[op.result] = result

    def result(self, op: Operation, operands: list[Any]) -> Any:
        b = self.b
        match op:
            case spirv.Instruction():
                return self.instruction(op, operands)
            case memory.Access():
                return self.access(op, *operands)
            case shader.Reference():
                return self.opened(self.named(op, self.symbols[op.symbol], self.variables.named(op)))
            case shader.Local() if not _is_opaque(value_type(op.result.type.pointee)):  # type: ignore[attr-defined]
                return self.named(op, op, self.variables.local(b, op))
            case shader.Local():
                raise unsupported(op, "a variable that holds an image, a sampler or a reference")
            case shader.Part():
                return self.part(op, *operands)
            case shader.Step():
                return pointers.stepped(b, operands[0], operands[1], op.stride)
            case shader.View():
                layout = Layout(value_type(op.result.type.pointee), is_explicit=True)  # type: ignore[attr-defined]
                return Place(layout, b.bitcast(operands[0], pointers.DEVICE_ADDRESS), None)
            case shader.DeviceAddress():
                return operands[0].address(b)
            case shader.Length() if not isinstance(operands[0].size, Value):
                raise unsupported(op, "the length of a runtime array that is in no bound buffer")
            case shader.Length():
                block = operands[0]
                return block.member(len(block.layout.type.members) - 1).length(b)
            case shader.ConstantValue():
                return self.constant(op.symbol)
            case shader.NonUniform():
                return operands[0]
            case composite.Zero() | composite.Undefined() if isinstance(op.result.type, Ref):
                return null_reference(b, op.result.type, op)
            case composite.Zero() | composite.Undefined() if isinstance(op.result.type, Image | Sampler | SampledImage):
                raise unsupported(op, "an undefined image or sampler")
            case composite.Construct() if is_large(op.result.type) and (table := self.table(op.result)):
                return table
            case arith.Select() if is_large(op.result.type) or _is_opaque(op.result.type):
                return self.choose(op, *operands)
        if op.results and (value := composites.lower_value(b, op, operands)) is not None:
            return value
        copy = b.op(type(op), *operands, types=[result.type for result in op.results], **op.attributes)
        return copy.result if copy.results else None

    def named(self, use: Operation, variable: Operation, place: Place | Resource) -> Place | Resource:
        if self.checks:
            self.checks.start(use.result, variable.attributes.get("debug_name", ""), place)
        return place

    def part(self, op: shader.Part, place: Place | Resource, *indices: Value) -> Place | Resource:
        b = self.b
        if self.checks:
            self.checks.follow(op)
        for index in indices:
            place = self.checks.index(b, op, place, index) if self.checks else place
            place = self.opened(place.element(b, index)) if isinstance(place, Resource) else place.part(b, index)
        return place

    def opened(self, reference: Place | Resource) -> Place | Resource:
        """A buffer becomes a place, once it is known which."""
        is_buffer = (
            isinstance(reference, Resource) and not isinstance(reference.type, Array) and is_composite(reference.type)
        )
        return reference.buffer(self.b) if isinstance(reference, Resource) and is_buffer else reference

    def table(self, value: Value) -> Place | None:
        return table_of(value, self.symbols, self.module, self.b)

    def constant(self, symbol: str) -> Data:
        """It is computed in the prologue."""
        constant, outer = self.symbols[symbol], self.b
        self.b = self.prologue
        for op in list(constant.body)[:-1] if value_of(constant) not in self.values else ():
            self.operation(op)
        self.b = outer
        return self.values[value_of(constant)]  # type: ignore[no-any-return]

    def choose(self, op: Operation, condition: Value, first: Any, second: Any) -> Data:
        b, carrier = self.b, Carrier(op.results, op, self.prologue)
        scalars = iter(b.choose(condition, lambda: carrier.send(b, [first]), lambda: carrier.send(b, [second])))
        return carrier.receive(lambda _: next(scalars))[op.result]

    def access(self, op: memory.Access, place: Place | Resource, *operands: Any) -> Any:
        b = self.b
        if isinstance(place, Resource):
            if not isinstance(op, memory.Load) or is_composite(place.type):
                raise unsupported(op, "a whole array of descriptors as a value")
            return Combined(place, place) if isinstance(place.type, SampledImage) else place
        if self.checks:
            self.checks.access(b, op, place)
        if not isinstance(op, memory.PlainAccess):
            if op.accessed.lanes > 1:
                raise unsupported(op, "an atomic operation on a vector")
            assert isinstance(op, memory.AtomicAccess)
            return next(iter(accesses.atomic(b, place, op, list(operands))), None)
        place = accesses.as_accessed_by(op, place)
        if isinstance(op, memory.Store):
            return None if place.is_fixed else accesses.store(b, place, operands[0])  # a table has its value already
        if not is_large(op.accessed):
            return accesses.load(b, place, self.prologue)
        return place if place.is_fixed or _is_used_at_once(op) else accesses.copy_of(b, op.accessed, place)

    def instruction(self, op: spirv.Instruction, operands: list[Any]) -> Any:
        b, key = self.b, key_of(op)
        if key in _SAME_VALUE:
            return operands[0]
        if key == "OpSampledImage":
            return Combined(*(_half(handle, side) for side, handle in enumerate(operands)))
        if key == "OpImage":
            return operands[0].image
        if not (lowering := _LOWERINGS.get(key)):
            if op.set.startswith("NonSemantic."):
                return None
            raise unsupported(op, key)
        remaining = iter(operands)
        arguments = [next(remaining) if item == spirv.VALUE else item for item in op.form] or operands
        self.emit.builder = b

        def lower(bound: list[Any]) -> Any:
            return lowering(Site(op, bound, self.emit, lambda place, parts: accesses.store(b, place, parts)))

        def scalars(bound: list[Any]) -> list[Value]:
            result = lower(bound)
            return [] if result is None else list(result) if isinstance(result, Texel) else lanes_of(result)

        if not any(isinstance(argument, Resource | Combined) for argument in arguments):
            return lower(arguments)
        results = with_bound_images(b, arguments, scalars)
        if op.results and isinstance(ref := op.result.type, Ref):
            return Place(Layout(value_type(ref.pointee)), results[0], None, guards=(results[1],))
        return assemble(op.result.type, iter(results)) if op.results else None


def _is_opaque(type: Any) -> bool:
    return (
        _is_opaque(value_type(type.item))
        if isinstance(type, Array)
        else isinstance(type, NamedType) and not is_composite(type)
    )


def _is_too_large(type: Array | Struct) -> bool:
    """Below this, no size or offset overflows."""
    return not _is_opaque(type) and any(Layout(type, is_explicit).size > 1 << 40 for is_explicit in (False, True))


def _half(handle: Resource | Combined, side: int) -> Resource:
    return handle[side] if isinstance(handle, Combined) else handle


def _is_used_at_once(load: Operation) -> bool:
    """Whether a large value is done with before memory can change, so that it needs no copy."""
    waiting, op = set(load.result.users), load.next
    while waiting and op and not op.regions and not op.terminator:
        if op in waiting:
            waiting.remove(op)
            waiting.update(user for result in op.results if is_large(result.type) for user in result.users)
        if op.writes:
            return not waiting and isinstance(op, memory.Store)
        op = op.next
    return not waiting
