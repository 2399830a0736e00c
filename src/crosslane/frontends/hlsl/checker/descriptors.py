"""The resources that a shader declares: their variables, and finding the one that a value names."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import TYPE_CHECKING

from crosslane.frontends.hlsl import objects
from crosslane.frontends.hlsl.checker.bindings import Binding, bind, chosen_binding
from crosslane.frontends.hlsl.checker.literals import constant
from crosslane.frontends.hlsl.checker.places import Property, read
from crosslane.frontends.hlsl.settings import LAYOUTS
from crosslane.frontends.hlsl.types import Class, Resource, Resources, name_of, spelt
from crosslane.frontends.shading import nodes, tree, types
from crosslane.frontends.shading.layouts import Layout
from crosslane.frontends.shading.records import Record
from crosslane.frontends.shading.steps import Steps, nothing, part
from crosslane.frontends.shading.tokens import Token
from crosslane.frontends.shading.tree import Constant, Expression, Variable
from crosslane.frontends.shading.types import BOOL, INT, UINT, UINT64, Access, Array, Field, Struct, Type

if TYPE_CHECKING:
    from crosslane.frontends.hlsl.checker.context import Context

Use = Callable[[Expression], Expression]
_MOST_COPIED = 4096  # resources, in an array that is used whole


class Declared(Record):
    variable: Variable
    binding: Binding
    type: Resource | None = None  # None for a `cbuffer`
    counter_binding: int | None = None
    counter: Variable | None = None
    wide: Variable | None = None  # of a byte-address buffer: the same memory as 64-bit words


class _Copy(Record):
    """A use of a resource whose global is known only as a value. It is filled in once all globals have been seen."""

    node: tree.Pick | tree.Comma
    value: Expression
    view: str = "variable"
    use: Use | None = None  # for a `Comma`


class Slice(Property):
    """An array of resources. Its operand is the index in their global of the first."""

    number: int = 0  # of that global


def count_resources(type: Type) -> int | None:
    """None if its array has no length."""
    if not isinstance(type, Array):
        return 1
    return type.length * inner if isinstance(type.length, int) and (inner := count_resources(type.item)) else None


class Descriptors:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.declared: list[Declared] = []
        self._held: dict[Type, Type] = {}
        self._copies: list[_Copy] = []
        self._heaps = {name: chosen_binding(context, name) for name in objects.HEAPS}
        self._in_heaps: dict[Resource, int] = {}  # the number of each type's global
        self._indexed: list[tree.Index | tree.Pick] = []
        self._choices: dict[tuple[Type, str], list[tree.Choices]] = {}
        self.has_non_uniform_index = False
        self.has_structs = False  # of resources

    def layout(self, is_constant: bool) -> Layout:
        """SPIR-V's columns are HLSL's rows, so its majorness is the other one."""
        settings = self._context.settings
        return Layout(LAYOUTS[settings.layout][not is_constant], not settings.is_row_major)

    def block_of(self, struct: Class) -> Type:
        return self._held.setdefault(struct, struct.but(is_block=True, plain=struct))

    def held_by(self, resource: Resource, format: str | None = None) -> Type:
        """The type of its variable."""
        family, at = objects.kind_of(resource).family, resource.at
        if family in ("structured", "bytes"):
            fields = [
                Field(
                    at,
                    "",
                    Array(resource.element if family == "structured" else UINT, None),
                    is_row_major=resource.is_row_major,
                )
            ]
            return self._held.setdefault(resource, Struct(at, f"type.{name_of(resource)}", fields, is_block=True))
        if family == "constants":
            assert isinstance(resource.element, Class)
            return self.block_of(resource.element)
        if family == "image":
            return objects.image_of(resource, format)
        return types.Sampler() if family == "sampler" else types.Handle("OpTypeAccelerationStructureKHR")

    def declare(
        self, at: Token, name: str, type: Type, binding: Binding, access: Access, format: str | None = None
    ) -> Expression:
        """Of a resource, or an array of them. Gives what its name stands for."""
        resource = types.innermost(type)
        assert isinstance(resource, Resource)
        kind, held = objects.kind_of(resource), self.held_by(resource, format)
        is_constant = resource.name == "ConstantBuffer"
        storage = "UniformConstant" if isinstance(held, types.Opaque) else "Uniform" if is_constant else "StorageBuffer"
        variable = Variable(at, name, Array(held, count_resources(type)) if isinstance(type, Array) else held, storage)
        variable.access = access if kind.is_writable else Access(is_writable=storage != "StorageBuffer")
        is_packed_as_constants = is_constant or (kind.family == "constants" and self._context.settings.layout == "dx")
        variable.layout = self.layout(is_packed_as_constants) if isinstance(held, Struct) else None
        self.declared.append(Declared(variable, binding, resource))
        return self._named(at, type, len(self.declared) - 1, constant(at, UINT, 0))

    def _named(self, at: Token, type: Type, number: int, first: Expression) -> Expression:
        if not isinstance(type, Array):
            return nodes.construct(at, type, [constant(at, UINT, number), first])

        def whole(first: Expression) -> Expression:
            if count_resources(type) is None:
                return self._context.error(at, f"an array of type {spelt(type)} has no size, so it can only be indexed")
            if (count_resources(type) or 0) > _MOST_COPIED:
                message = f"an array of more than {_MOST_COPIED:,} resources can only be indexed"
                return self._context.error(at, message)
            steps = Steps(at)
            kept = self._named(at, type, number, steps.keep(first))
            items = [read(self._element(at, kept, constant(at, UINT, index))) for index in range(type.default_length)]
            return steps.then(nodes.construct(at, type, items))

        return Slice(at, type, [first], whole, number=number)

    def element_of(self, at: Token, whole: Expression, position: Expression) -> Expression | None:
        """If it is an array of resources that is a part of a global, or a parameter with no size."""
        if isinstance(whole.type, Resources) and whole.type.item:
            steps = Steps(at)
            number, first = steps.parts(whole)
            index = nodes.binary(at, UINT, "+", first, nodes.convert(position, UINT))
            return steps.then(nodes.construct(at, whole.type.item, [number, index]))
        return self._element(at, whole, position) if isinstance(whole, Slice) else None

    def as_open_array(self, array: Expression, type: Resources) -> Expression:
        if not isinstance(array, Slice):
            return self._context.error(array.at, f"only a global array can be passed as {spelt(type)}")
        return nodes.construct(array.at, type, [constant(array.at, UINT, array.number), array.operands[0]])

    def _element(self, at: Token, whole: Expression, position: Expression) -> Expression:
        assert isinstance(whole, Slice) and isinstance(whole.type, Array)
        index = nodes.convert(position, UINT)
        if (step := count_resources(whole.type.item)) != 1:
            index = nodes.binary(at, UINT, "*", index, constant(at, UINT, step or 1))
        if not (isinstance(first := whole.operands[0], Constant) and first.value == 0):
            index = nodes.binary(at, UINT, "+", first, index)
        return self._named(at, whole.type.item, whole.number, index)

    def from_heap(self, item: Expression, resource: Resource) -> Expression:
        """Each type is an array of its own, at the heap's binding. Any use might be `globallycoherent`."""
        at, name = item.at, objects.HEAPS[objects.kind_of(resource).family == "sampler"]
        if resource not in self._in_heaps:
            self._in_heaps[resource] = len(self.declared)
            self.declare(at, name, Array(resource, None), self._heaps[name], Access(coherence="QueueFamily"))
        return self._named(at, resource, self._in_heaps[resource], part(read(item), 0))

    def _known(self, value: Expression) -> tuple[Declared, Expression] | None:
        """Its global and its index, where it names them itself."""
        if not isinstance(value, Constant | tree.Construct):
            return None
        number, index = value.parts if isinstance(value, tree.Construct) else (part(value, 0), part(value, 1))
        found = self.declared[number.value : number.value + 1] if isinstance(number, Constant) else []
        return (found[0], index) if found and found[0].type is value.type else None

    def kept(self, steps: Steps, value: Expression) -> Expression:
        """As `steps.keep`, but a global that is known stays so."""
        if self._known(value := read(value)) and isinstance(value, tree.Construct):
            return value.but(parts=[*map(steps.keep, value.parts)])
        return steps.keep(value)

    def place_of(self, value: Expression, view: str = "variable") -> Expression:
        """The variable, or the element of one, that a resource names. The `view` may also be "counter" or "wide"."""
        value, at = read(value), value.at
        if known := self._known(value):
            return self._place(at, *known, view)
        steps = Steps(at)
        kept, stand_in = steps.keep(value), self._stand_in(value, view)
        pick = self._pick(at, steps.then(part(kept, 0)), part(kept, 1), tree.Choices({0: stand_in}))
        self._copies.append(_Copy(pick, kept, view))
        return pick

    def using(self, value: Expression, use: Use) -> Expression:
        """`use(place_of(value))`, for images, whose formats may differ. `use` may be called later, and often."""
        value, at = read(value), value.at
        if self._known(value):
            return use(self.place_of(value))
        steps, stand_in = Steps(at), self._stand_in(value, "variable")
        example = use(nodes.name(stand_in, at))
        node = tree.Comma(at, example.type, nothing(at), example)
        self._copies.append(_Copy(node, steps.keep(value), use=use))
        return steps.then(node)

    def _stand_in(self, value: Expression, view: str) -> Variable:
        """For the globals, some of which may be yet to come. It has no binding."""
        self.declare(value.at, "", value.type, Binding(), types.ORDINARY)
        return self._viewed(self.declared.pop(), view)

    def _pick(self, at: Token, number: Expression, index: Expression, choices: tree.Choices) -> tree.Pick:
        self._indexed.append(pick := tree.Pick(at, types.innermost(choices.first.type), number, index, choices))
        return pick

    def _viewed(self, declared: Declared, view: str) -> Variable:
        views = {"counter": self.counter_of, "wide": self._wide_of}
        return views[view](declared) if view in views else declared.variable

    def _place(self, at: Token, declared: Declared, index: Expression, view: str) -> Expression:
        variable = self._viewed(declared, view)
        name = nodes.name(variable, at)
        if not isinstance(variable.type, Array):
            return name
        self._indexed.append(tree.Index(at, variable.type.item, name, index))
        return self._indexed[-1]

    def _beside(self, buffer: Variable, name: str, block_name: str, field: Field) -> Variable:
        """Another variable, with an element for each of the buffer's."""
        held = self._held.setdefault(field.type, Struct(buffer.at, block_name, [field], is_block=True))
        type = Array(held, buffer.type.length) if isinstance(buffer.type, Array) else held
        return Variable(buffer.at, name, type, "StorageBuffer", buffer.access, self.layout(is_constant=False))

    def counter_of(self, declared: Declared) -> Variable:
        if not declared.counter:
            buffer, field = declared.variable, Field(declared.variable.at, "counter", INT)
            declared.counter = self._beside(buffer, f"counter.var.{buffer.name}", "type.ACSBuffer.counter", field)
        return declared.counter

    def _wide_of(self, declared: Declared) -> Variable:
        if not declared.wide:
            buffer, field = declared.variable, Field(declared.variable.at, "", Array(UINT64, None))
            declared.wide = self._beside(buffer, buffer.name, "type.RWByteAddressBuffer.wide", field)
            for each in (buffer, declared.wide):
                each.decorations += (("Aliased",),)
        return declared.wide

    def _choices_of(self, resource: Type, view: str) -> list[tree.Choices]:
        """Its globals, apart by their formats."""
        if (resource, view) not in self._choices:
            alike: dict[Type, dict[int, Variable]] = {}
            for number, each in enumerate(self.declared):
                if each.type is resource:
                    variable = self._viewed(each, view)
                    alike.setdefault(types.innermost(variable.type), {})[number] = variable
            self._choices[resource, view] = [tree.Choices(variables) for variables in alike.values()]
        return self._choices[resource, view]

    def _fill(self, copy: _Copy) -> None:
        at, number = copy.node.at, part(copy.value, 0)
        for position, choices in enumerate(self._choices_of(copy.value.type, copy.view)):
            if isinstance(copy.node, tree.Pick):
                copy.node.choices = choices
                continue
            assert copy.use
            used = copy.use(self._pick(at, number, part(copy.value, 1), choices))
            if position:
                tests = [nodes.binary(at, BOOL, "==", number, constant(at, UINT, key)) for key in choices.variables]
                test = reduce(partial(nodes.binary, at, BOOL, "|"), tests)
                used = tree.Conditional(at, used.type, test, used, copy.node.last)
            copy.node.last = used

    def finish(self) -> list[Variable]:
        """Fill in the uses of copies, and give each variable its binding."""
        for copy in self._copies:
            self._fill(copy)
        for place in self._indexed if self.has_non_uniform_index else ():  # it may have come there by any path
            if not isinstance(place.index, Constant):
                place.index = tree.NonUniform(place.at, UINT, place.index)
        turns: list[list[tuple[Variable, Binding, str]]] = [[], [], [], [], []]  # at the numbers that are free
        declared, late_counters, resource_heap, sampler_heap, heap_counters = turns
        heaps = dict(zip(self._heaps.values(), (resource_heap, sampler_heap), strict=True))
        of_counters = chosen_binding(self._context, "heap counters")
        for each in self.declared:
            letter = objects.kind_of(each.type).register if each.type else "tb"[each.variable.storage == "Uniform"]
            heaps.get(each.binding, declared).extend((v, each.binding, letter) for v in (each.variable, each.wide) if v)
            if each.counter and each.binding in heaps:
                heap_counters.append((each.counter, of_counters, ""))
            elif each.counter and each.type:
                turn = declared if each.type.name.startswith(("Append", "Consume")) else late_counters
                span = each.binding.span if self._context.settings.splits_arrays else 1
                turn.append((each.counter, Binding(each.binding.set, each.counter_binding, span=span), ""))
        bind(self._context, descriptors := [each for turn in turns for each in turn])
        return [variable for variable, _, _ in descriptors]
