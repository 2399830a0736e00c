"""The variables through which an entry point's parameters and result pass."""

from __future__ import annotations

from collections.abc import Iterator

from crosslane.frontends.hlsl import syntax
from crosslane.frontends.hlsl.checker import names, vulkan_extensions
from crosslane.frontends.hlsl.entry.built_ins import BuiltIns
from crosslane.frontends.hlsl.entry.entries import Entry
from crosslane.frontends.hlsl.entry.locations import Claim, assign_locations
from crosslane.frontends.hlsl.entry.ports import Group, Leaf, Port, Whole, with_scalar
from crosslane.frontends.hlsl.entry.slots import Semantic, Slot, SlotError, interpolation_of
from crosslane.frontends.hlsl.entry.system_values import BY_UPPER_CASE, OF_VULKAN, POINTS, SYSTEM_VALUES, BuiltIn, Point
from crosslane.frontends.hlsl.types import Class, Member, spelt
from crosslane.frontends.shading import types
from crosslane.frontends.shading.locations import count_locations
from crosslane.frontends.shading.reports import suggestion
from crosslane.frontends.shading.tokens import Token
from crosslane.frontends.shading.tree import Variable
from crosslane.frontends.shading.types import BOOL, UINT, Array, Numeric, Struct, Type

_MOST_PORTS = 1024
_MOST_NUMBERS = 1 << 16  # of one port


class Interface:
    """Declare every port, and `finish`, before one is loaded or stored."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._context = entry.context
        self.built_ins = BuiltIns(entry)
        self._claims: list[Claim] = []
        self._semantics: dict[tuple[str, str], Token] = {}
        self._count = 0

    @property
    def variables(self) -> list[Variable]:
        return [*self.built_ins.variables, *(each.variable for each in self._claims)]

    def declare(self, member: Member, point: str, vertices: int | None = None) -> Port:
        """With `vertices`, each variable is an array of so many."""
        return self._port(member, POINTS[point], vertices, None, ())

    def finish(self) -> None:
        """A hull shader and its domain shader may declare their two structs in either order, so DXC sorts theirs."""
        self.built_ins.finish()
        for storage, sorting_stage in (("Input", "E"), ("Output", "C")):
            claims = [each for each in self._claims if each.variable.storage == storage]
            is_alphabetical = self._context.settings.sorts_semantics or self._entry.letter == sorting_stage
            assign_locations(self._context, claims, is_alphabetical)
        self._context.reporter.raise_errors()

    def _port(
        self,
        member: Member,
        point: Point,
        vertices: int | None,
        inherited: Iterator[Semantic] | None,
        words: tuple[Token, ...],
    ) -> Port:
        """The semantic of a struct overrides those of its fields, which are numbered from it."""
        context, type, modifiers = self._context, member.type, member.modifiers or syntax.Modifiers()
        self._count += 1
        if self._count > _MOST_PORTS:
            context.reporter.fatal(member.at, f"an entry point has at most {_MOST_PORTS:,} inputs and outputs")
        vulkan_extensions.require_features(context, modifiers)
        semantics = inherited or (Semantic.written(member.semantic).onwards() if member.semantic else None)
        words = (*words, *modifiers.words)
        if isinstance(type, Class) and not type.bit_fields:
            fields = [each for each in type.fields if isinstance(each, Member)]
            parts = [self._port(each, point, vertices, semantics, words) for each in fields]
            return Group(context, member.at, type, parts)
        slot = Slot(member.at, member.name, type, point, vertices, modifiers, words, next(semantics or iter(()), None))
        try:
            return self._leaf(slot)
        except SlotError as mistake:
            context.error(*mistake.args)
            return Group(context, member.at, type, [])

    def _leaf(self, slot: Slot) -> Port:
        if not _can_pass(slot.type):
            slot.refuse(f"is of type {spelt(slot.type)}, which cannot pass between stages")
        if attribute := slot.modifiers.attribute("vk::builtin"):
            return self._of_vulkan(slot, attribute)
        if not (semantic := slot.semantic):
            slot.refuse(f"is {slot.point.described}, so it needs a semantic")
        known = self._meaning(slot, semantic)
        is_numbered = known.name in ("ClipDistance", "CullDistance", "BaryCoordKHR")
        key = slot.point.name, f"{known.name}{semantic.index * is_numbered}" if known.name else semantic.text
        if earlier := self._semantics.get(key):
            raise SlotError(
                semantic.at, f"the semantic '{semantic.text}' is used twice", (earlier, "it is first used here")
            )
        self._semantics[key] = semantic.at
        port = self.built_ins.port(slot, known) if known.name else self._located(slot, semantic)
        if self._context.settings.names_semantics and ("UserSemantic", semantic.text) not in port.variable.decorations:
            port.variable.decorations += (("UserSemantic", semantic.text),)
        return port

    def _meaning(self, slot: Slot, semantic: Semantic) -> BuiltIn:
        name, point = semantic.name.upper(), slot.point
        if name.startswith("SV_") and name not in BY_UPPER_CASE:
            problem = f"is no system value{suggestion(semantic.name, SYSTEM_VALUES)}"
        elif name in BY_UPPER_CASE:
            for known in SYSTEM_VALUES[BY_UPPER_CASE[name]]:
                if point.name in known.points.split():
                    return known
            problem = f"cannot be {point.described}"
        elif point.is_open:
            return BuiltIn("", slot.type, point.name)
        else:
            problem = f"is no system value, so it cannot be {point.described}"
        raise SlotError(semantic.at, f"'{semantic.text}' {problem}")

    def _of_vulkan(self, slot: Slot, attribute: syntax.Setting) -> Port:
        name = names.attribute_text(self._context, attribute)
        if not (known := OF_VULKAN.get(name)):
            slot.refuse(f"must be one of the built-ins {', '.join(OF_VULKAN)}")
        if slot.modifiers.attribute("vk::location"):
            slot.refuse("is a built-in, so it cannot have a location")
        if slot.point.name not in known.points.split():
            slot.refuse(f"is {name}, which cannot be {slot.point.described}")
        return self.built_ins.port(slot, known)

    def _located(self, slot: Slot, semantic: Semantic) -> Leaf:
        context, point, inner = self._context, slot.point, types.innermost(slot.type)
        held = with_scalar(slot.type, UINT) if isinstance(inner, Numeric) and inner.scalar is BOOL else slot.type
        name = f"{'in' if point.storage == 'Input' else 'out'}.var.{semantic.text}"
        variable = Variable(slot.at, name, slot.for_each_vertex(held), point.storage)
        variable.decorations = (
            *interpolation_of(slot),
            *[("Patch",)] * point.is_per_patch,
            *slot.decorations(context),
        )
        claim = Claim(variable, semantic.text, count_locations(types.Field(slot.at, name, held)))
        if attribute := slot.modifiers.attribute("vk::location"):
            claim.location, claim.is_explicit = names.attribute_numbers(context, attribute)[0], True
        elif point.name == "PSOut":
            claim.location = semantic.index
        if attribute := slot.modifiers.attribute("vk::index"):
            claim.index = names.attribute_numbers(context, attribute)[0]
            if point.name != "PSOut" or claim.index > 1 or (claim.location, claim.is_explicit) != (0, True):
                rule = "'vk::index' is 0 or 1, and for a pixel's output with '[[vk::location(0)]]'"
                context.error(attribute.at, rule)
        self._claims.append(claim)
        return Whole(context, slot.at, slot.type, variable)


def _can_pass(type: Type) -> bool:
    """An array of structs stays one variable, so it cannot hold what SPIR-V has no such variable of."""
    leaves, has_structs = types.leaves_of(type), isinstance(types.innermost(type), Struct)
    if not all(isinstance(each, Numeric) and not (has_structs and each.scalar is BOOL) for each in leaves):
        return False
    is_plain = not has_structs or (
        isinstance(type, Array) and all(_is_plain(each) for each in types.types_within(type))
    )
    has_numbers = bool(types.leaves_of(type)) and 0 < types.count_numbers(type) <= _MOST_NUMBERS
    return is_plain and has_numbers and not types.unfixed_lengths(type)


def _is_plain(type: Type) -> bool:
    return not isinstance(type, Struct) or (isinstance(type, Class) and not type.bit_fields)
