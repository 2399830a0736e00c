"""What a settled compute shader asks of its caller."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from crosslane.abi import shaders as abi
from crosslane.abi.formats import FORMATS
from crosslane.abi.layout import Pointer
from crosslane.abi.shaders import Block, Contents, Descriptor, Kind, ShaderSignature, Strided
from crosslane.analysis.structure import reachable
from crosslane.core.ir import Module, Operation, Symbol, Value
from crosslane.core.limits import deep_recursion
from crosslane.core.named_types import REMEMBERED_TYPES
from crosslane.core.types import PointerType, Type
from crosslane.dialects import flow, memory, shader, spirv
from crosslane.dialects.interface import scalar_of
from crosslane.dialects.shader_types import (
    Array,
    Image,
    Matrix,
    Member,
    Ref,
    SampledImage,
    Sampler,
    Struct,
    value_type,
)
from crosslane.errors import NOWHERE, CompileError

_DIMENSIONS = ("1D", "2D", "3D", "Cube", "Buffer")
_MAX_ELEMENTS = 1 << 20  # of an array of resources
_COUNTER = "counter.var."  # how DXC names that of an HLSL buffer
_IMAGE_AND_SAMPLER = {Kind.SAMPLER, Kind.SAMPLED_IMAGE, Kind.COMBINED_IMAGE_SAMPLER}


def signature_of(module: Module) -> ShaderSignature:
    symbols = module.symbols()
    (entry,) = (op for op in module.body if isinstance(op, shader.EntryPoint))
    uses: dict[str, list[Value]] = {}
    for function in reachable(module, [symbols[entry.function]]):
        for op in function.walk(shader.Reference):
            uses.setdefault(op.symbol, []).append(op.result)
    variables = [op for op in module.body if isinstance(op, shader.Variable)]
    bindings: dict[tuple[int, int], list[shader.Variable]] = {}
    for variable in variables:
        decorations = {name: rest for name, *rest in variable.decorations}
        if "Binding" in decorations:
            bindings.setdefault((*decorations.get("DescriptorSet", [0]), *decorations["Binding"]), []).append(variable)
    pushed = [op for op in variables if op.type.storage == "PushConstant"]
    pushed = [op for op in pushed if op.symbol in uses] or pushed
    if not entry.workgroup:
        raise CompileError.at(entry.location, f"'{entry.entry_name}' has no workgroup size, so it cannot be dispatched")
    x, y, z = map(int, entry.workgroup)  # settled, so none is a name
    with deep_recursion():
        descriptors = tuple(_descriptor(*place, group, uses, symbols) for place, group in sorted(bindings.items()))
        descriptors = _with_samples(descriptors, bindings, uses, symbols)
        push_constants = _block([_item(op) for op in pushed]) if pushed else None
    symbol = entry.entry_name if entry.entry_name.isascii() and entry.entry_name.isidentifier() else entry.symbol
    return ShaderSignature(entry.entry_name, symbol, (x, y, z), descriptors, push_constants, _names(pushed))


def _descriptor(
    number: int, binding: int, group: list[shader.Variable], uses: dict[str, list[Value]], symbols: dict[str, Symbol]
) -> Descriptor:
    names = _names(group) or (f"set{number}_binding{binding}",)
    used = [variable for variable in group if variable.symbol in uses]
    kinds = {_kind(variable) for variable in used}
    if not used:
        items = [item for item in map(_item, group) if isinstance(item, Struct)]
        return Descriptor(number, binding, _kind(group[0]) or "", names, is_used=False, block=_block(items))
    if None in kinds:
        raise CompileError.at(used[0].location, f"'{names[0]}' is {_describe(_item(used[0]))}, which is not supported")
    images = list(dict.fromkeys(_image(item) for item in map(_item, used) if isinstance(item, Image | SampledImage)))
    if len(kinds) > 1 and kinds <= _IMAGE_AND_SAMPLER:  # HLSL's way to write a combined one
        kinds = {Kind.COMBINED_IMAGE_SAMPLER}
    counts = {each.length if isinstance(each := variable.type.pointee, Array) else None for variable in used}
    if len(kinds) > 1 or len(images) > 1 or (len(counts) > 1 and None in counts):
        sharers = dict.fromkeys(f"'{(_names([variable]) or [variable.symbol])[0]}'" for variable in used)
        listed = " and ".join(sharers)
        message = f"{listed} share set {number}, binding {binding}, so they cannot be resources of different kinds"
        if len(sharers) == 1:  # one of HLSL's heaps
            message = f"{listed} is read as resources of different kinds; to be run, a heap must hold only one"
        raise CompileError.at(used[-1].location, message)
    if any(int(count or 0) > _MAX_ELEMENTS for count in counts):
        message = f"'{names[0]}' is an array of more than {_MAX_ELEMENTS:,} resources, which is the limit"
        raise CompileError.at(used[0].location, message)
    for image in images:
        if image.format in FORMATS and FORMATS[image.format].numbers.endswith("INT") == ("float" in image.texel):
            message = f"'{names[0]}' has texels of {image.texel}, which its format, {image.format}, cannot give"
            raise CompileError.at(used[0].location, message)
    blocks = [item for item in map(_item, used) if isinstance(item, Struct)]
    (kind,) = kinds
    may_write = kind in (Kind.STORAGE_BUFFER, Kind.STORAGE_IMAGE, Kind.STORAGE_TEXEL_BUFFER)
    return Descriptor(
        number,
        binding,
        str(kind),
        names,
        count=None if None in counts else 0 if 0 in counts else max(int(count or 0) for count in counts),
        is_written=may_write and _is_written([use for variable in used for use in uses[variable.symbol]], symbols),
        block=_block(blocks) if blocks else None,
        image=images[0] if images else None,
        extents=tuple(dict.fromkeys(map(_extent, blocks))),
    )


def _item(variable: shader.Variable) -> Type:
    """The type of one descriptor."""
    declared = variable.type.pointee
    return declared.item if isinstance(declared, Array) else declared


def _names(variables: list[shader.Variable]) -> tuple[str, ...]:
    """A buffer with no instance name and one member also goes by that member's, as the shader itself calls it."""
    names = [variable.debug_name for variable in variables]
    names = [f"{name.removeprefix(_COUNTER)}_counter" for name in names if name.startswith(_COUNTER)] + names
    for variable in variables:
        if isinstance(block := _item(variable), Struct):
            names.append(block.name)
            if not variable.debug_name and len(block.members) == 1 and _kind(variable) == Kind.STORAGE_BUFFER:
                names.append(block.members[0].name)
    return tuple(dict.fromkeys(filter(None, names)))


def _kind(variable: shader.Variable) -> Kind | None:
    match item := _item(variable):
        case Struct():
            is_storage = variable.type.storage == "StorageBuffer" or ("BufferBlock",) in item.decorations
            return Kind.STORAGE_BUFFER if is_storage else Kind.UNIFORM_BUFFER
        case Sampler():
            return Kind.SAMPLER
        case Image() | SampledImage():
            image = item if isinstance(item, Image) else item.image
            if image.multisampled or image.dimension not in _DIMENSIONS:
                return None
            if image.dimension == "Buffer":
                return Kind.STORAGE_TEXEL_BUFFER if image.sampled == 2 else Kind.UNIFORM_TEXEL_BUFFER
            if isinstance(item, SampledImage):
                return Kind.COMBINED_IMAGE_SAMPLER
            return Kind.STORAGE_IMAGE if image.sampled == 2 else Kind.SAMPLED_IMAGE
    return None


def _describe(unsupported: Type) -> str:
    image = unsupported.image if isinstance(unsupported, SampledImage) else unsupported
    if isinstance(image, Image):
        return "a multisampled image" if image.multisampled else f"an image of the dimension {image.dimension}"
    return f"a resource of the type {getattr(unsupported, 'opcode', unsupported)}"


def _image(item: Image | SampledImage) -> abi.ImageType:
    image = item if isinstance(item, Image) else item.image
    return abi.ImageType(image.dimension, image.arrayed, image.format, scalar_of(image.texel).dtype)


def _is_written(handles: list[Value], symbols: dict[str, Symbol]) -> bool:
    """By what the code does, since few shaders say `readonly`. Any use that is not known to be harmless counts."""
    seen = set(handles)
    for handle in handles:  # which grows
        for user in handle.users:
            if isinstance(user, flow.Call):
                parameters = zip(user.operands, symbols[user.callee].body.arguments, strict=True)
                derived = [parameter for operand, parameter in parameters if operand is handle]
            elif _only_reads(user):
                derived = [result for result in user.results if _is_handle(result.type)]
            else:
                return True
            handles += [value for value in derived if value not in seen]
            seen.update(derived)
    return False


def _with_samples(
    descriptors: tuple[Descriptor, ...],
    bindings: dict[tuple[int, int], list[shader.Variable]],
    uses: dict[str, list[Value]],
    symbols: dict[str, Symbol],
) -> tuple[Descriptor, ...]:
    joints = {}
    for one in descriptors:
        if one.kind in _IMAGE_AND_SAMPLER:
            handles = [use for variable in bindings[one.set, one.binding] for use in uses.get(variable.symbol, ())]
            joints[one.set, one.binding] = {joint for handle in handles for joint in _joints(handle, symbols)}

    def samples(sampler: Descriptor) -> tuple[tuple[int, int], ...]:
        own = joints[sampler.set, sampler.binding]
        return tuple(place for place, theirs in joints.items() if theirs is not own and _meet(own, theirs))

    return tuple(replace(one, samples=samples(one)) if one.kind == Kind.SAMPLER else one for one in descriptors)


def _meet(some: set[tuple[Operation, ...]], others: set[tuple[Operation, ...]]) -> bool:
    """One of the two may be named within a function that the other is passed to."""
    return any(one[-len(other) :] == other or other[-len(one) :] == one for one in some for other in others)


def _joints(handle: Value, symbols: dict[str, Symbol]) -> Iterator[tuple[Operation, ...]]:
    """Each OpSampledImage that an image or a sampler reaches, after the calls that pass it there."""
    for user in handle.users:
        if isinstance(user, flow.Call):
            for operand, parameter in zip(user.operands, symbols[user.callee].body.arguments, strict=True):
                if operand is handle:
                    yield from ((user, *path) for path in _joints(parameter, symbols))
        elif isinstance(user, spirv.Instruction) and user.opcode == "OpSampledImage":
            yield (user,)
        else:
            for result in user.results:
                if _is_handle(result.type) or isinstance(result.type, Sampler):
                    yield from _joints(result, symbols)


def _only_reads(op: Operation) -> bool:
    readers = memory.Load | memory.AtomicLoad | shader.Part | shader.Step | shader.Length | shader.NonUniform
    return isinstance(op, readers | spirv.Compute | spirv.Read)


def _is_handle(type: Type) -> bool:
    return isinstance(type, Ref | Image) or (isinstance(type, Array) and _is_handle(type.item))


# Layouts.


def _block(structs: Iterable[Type]) -> Block:
    """Blocks that share a binding are as one with all their members, and the size of the largest."""
    blocks = [_struct(struct) for struct in structs if isinstance(struct, Struct)]
    members = dict.fromkeys(member for block in blocks for member in block.members) if len(blocks) != 1 else None
    return blocks[0] if members is None else Block(tuple(members), max((block.size for block in blocks), default=0))


def _extent(block: Struct) -> tuple[int, int]:
    last = block.members[-1] if block.members else None
    if last and isinstance(last.type, Array) and not last.type.length:
        return last.offset, last.type.stride
    return _struct(block).size, 0


@lru_cache(REMEMBERED_TYPES)
def _struct(struct: Struct) -> Block:
    sized = [member for member in struct.members if not (isinstance(member.type, Array) and not member.type.length)]
    members = tuple(abi.Member(member.name, member.offset, _contents(member.type, member)) for member in sized)
    return Block(members, max((member.offset + _size(member.contents) for member in members), default=0))


def _contents(declared: Type, member: Member) -> Contents:
    match declared:
        case Struct():
            return _struct(declared)
        case Array():
            return Strided(_contents(declared.item, member), int(declared.length), declared.stride, is_array=True)
        case Matrix():
            number = scalar_of(declared.column)
            across, down = (number.size, member.matrix_stride)[:: 1 if member.row_major else -1]
            return Strided(Strided(number, declared.column.lanes, down), declared.columns, across)
        case PointerType():
            return Pointer()
        case Ref():
            raise CompileError.at(NOWHERE, f"a block cannot hold a pointer into {declared.storage} storage")
    number, lanes = scalar_of(declared), value_type(declared).lanes
    return number if lanes == 1 else Strided(number, lanes, number.size)


def _size(contents: Contents) -> int:
    if isinstance(contents, Strided):
        return (contents.count - 1) * contents.stride + _size(contents.element)
    return contents.size
