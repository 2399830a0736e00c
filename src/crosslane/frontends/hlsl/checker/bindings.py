"""The set and binding of each descriptor, from what the source and the settings say."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING

from crosslane.frontends.shading.records import Record
from crosslane.frontends.shading.tree import Variable

if TYPE_CHECKING:
    from crosslane.frontends.hlsl.checker.context import Context


class Binding(Record):
    """Where the source puts a descriptor. Variables that have the same one of these get the same number."""

    set: int | None = None
    number: int | None = None
    register: str = ""  # its letter, if that is what gave the number
    span: int = 1  # its descriptors. Once a shader has a struct of resources, DXC keeps a number free for each


Descriptor = tuple[Variable, Binding, str]  # with the letter that its type's registers have
Place = tuple[int, int]  # a set and a binding


def chosen_binding(context: Context, name: str) -> Binding:
    """Of one of `Settings.places`."""
    return Binding(*context.settings.places.get(name, ()))


def bind(context: Context, descriptors: Sequence[Descriptor]) -> None:
    places = _places(context, descriptors)
    if context.settings.parts_clashes and _has_clash(context, descriptors, places):
        places = _parted(descriptors, places)
    for (variable, _, _), (space, number) in zip(descriptors, places, strict=True):
        if number >> 32:
            context.error(variable.at, f"the binding of '{variable.name}' is shifted to {number}, which is too large")
        variable.decorations += (("DescriptorSet", space), ("Binding", number))


def _places(context: Context, descriptors: Sequence[Descriptor]) -> list[Place]:
    """One with no number takes the lowest that is free."""
    given = [_given_place(context, *each) for each in descriptors]
    has_spans = context.descriptors.has_structs or context.settings.splits_arrays

    def span(binding: Binding, space: int, first: int) -> Iterator[Place]:
        return ((space, first + step) for step in range(binding.span if has_spans else 1))

    taken: set[Place] = set()
    for (_, binding, _), (space, number) in zip(descriptors, given, strict=True):
        taken.update(span(binding, space, number) if number is not None else ())
    cursors: dict[Place, count[int]] = defaultdict(count)
    places: dict[Binding, Place] = {}
    for (variable, binding, letter), (space, number) in zip(descriptors, given, strict=True):
        if binding in places:
            continue
        if number is None:
            shift = _shift(context, letter, space) * context.settings.shifts_unnumbered
            first = _base(context, variable, letter) + shift
            cursor = cursors[space, first] if binding.span == 1 or not has_spans else count()
            number = next(first + step for step in cursor if taken.isdisjoint(span(binding, space, first + step)))
            taken.update(span(binding, space, number))
        places[binding] = space, number
    return [places[binding] for _, binding, _ in descriptors]


def _given_place(context: Context, variable: Variable, binding: Binding, letter: str) -> tuple[int, int | None]:
    settings = context.settings
    space = settings.default_space if binding.set is None else binding.set
    if place := settings.places.get(variable.name):
        return place
    if settings.places_of_registers and (binding.set, binding.number) not in settings.places.values():
        if place := settings.places_of_registers.get((f"{binding.register}{binding.number}", space)):
            return place
        message = f"once -fvk-bind-register is used, a -fvk-bind flag must give the place of '{variable.name}' too"
        context.error(variable.at, message)
    if binding.number is None:
        return space, None
    return space, binding.number + _base(context, variable, letter) + _shift(context, binding.register, space)


def _has_clash(context: Context, descriptors: Sequence[Descriptor], places: Sequence[Place]) -> bool:
    """Warns of letters that meet. Storage buffers can still share a binding, and a texture can with a sampler."""
    by_letter: dict[Place, dict[str, Variable]] = defaultdict(dict)
    for (variable, binding, _), place in zip(descriptors, places, strict=True):
        if binding.register:
            by_letter[place].setdefault(binding.register, variable)
    shared = None
    for met in (met for met in by_letter.values() if len(met) > 1):
        first, *others = met.values()
        at, both = others[0].at, f"'{first.name}' and '{others[0].name}' have the same binding"
        storages = {each.storage for each in (first, *others)}
        if storages == {"StorageBuffer"}:
            shared = shared or (at, f"{both}, so they take one argument; the option shifts can part them")
        elif storages != {"UniformConstant"} or met.keys() != {"t", "s"}:
            context.reporter.warning(at, f"{both}, so all the resources are numbered anew, in order")
            return True
    if shared:
        context.reporter.warning(*shared)
    return False


def _parted(descriptors: Sequence[Descriptor], places: Sequence[Place]) -> list[Place]:
    """Registers of different letters get different bindings, in the order of their numbers and then of the text."""
    keys = [(place, binding.register) for (_, binding, _), place in zip(descriptors, places, strict=True)]
    numbers = {key: number for number, key in enumerate(sorted(dict.fromkeys(keys), key=lambda key: key[0]))}
    return [(place[0], numbers[place, letter]) for place, letter in keys]


def _shift(context: Context, letter: str, space: int) -> int:
    shifts = context.settings.shifts
    return shifts.get((letter, space), shifts.get((letter, None), 0))


def _base(context: Context, variable: Variable, letter: str) -> int:
    return context.settings.bases.get((letter, variable.storage == "StorageBuffer"), 0)
