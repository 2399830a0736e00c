"""What the declarations of all interface blocks share."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from crosslane.frontends.glsl import syntax
from crosslane.frontends.glsl.checker.context import Context
from crosslane.frontends.glsl.checker.interpolation import with_views
from crosslane.frontends.glsl.checker.qualifiers import Qualifiers
from crosslane.frontends.glsl.checker.type_parameters import can_be_in
from crosslane.frontends.glsl.checker.type_specifiers import add_field, check_type, is_sized, take_precision, with_sizes
from crosslane.frontends.glsl.type_names import spelt
from crosslane.frontends.shading import nodes, tree, types
from crosslane.frontends.shading.tree import Variable
from crosslane.frontends.shading.types import INVALID, Array, Field, Struct


def fill_block(
    context: Context,
    block: Struct,
    members: Sequence[syntax.Variables],
    storage: str,
    qualify: Callable[[Qualifiers, Field], None],
) -> None:
    """`storage` is the block's own word, which a member may repeat. `qualify` takes what else a member may have."""
    for member in members:
        if isinstance(member.type.base, syntax.StructDefinition):
            context.error(member.at, "a struct cannot be defined within a block")
        base = check_type(context, member.type)
        if opaque := next((each for each in types.types_within(base) if isinstance(each, types.Opaque)), None):
            base = context.error(member.at, f"a block cannot hold {spelt(opaque)}").type
        base = base if can_be_in(context, member.at, base, storage) else INVALID
        for each in member.declarators:
            if each.initial:
                context.error(each.initial.at, "a member of a block cannot have an initializer")
            qualifiers, type = Qualifiers(context, member.qualifiers), with_sizes(context, base, each.sizes)
            take_precision(context, member.at, qualifiers, type)
            qualifiers.word(storage)
            type = type if is_sized(context, each.at, type, may_be_open=True) else INVALID
            field = Field(each.at, each.name, type, is_precise=bool(qualifiers.word("precise")))
            qualify(qualifiers, field)
            field.decorations += qualifiers.enumerants("spirv_decorate")
            qualifiers.finish(f"a member of this '{storage}' block")
            add_field(context, block, field)


def instance_of(context: Context, written: syntax.InterfaceBlock, block: Struct, storage: str) -> Variable:
    """Declared, with its members if it has no name."""
    at, instance = written.at, written.instance
    context.check_name(at)
    if (earlier := context.interface.blocks.setdefault((storage, block.name), at)) is not at:
        context.error(at, f"the block '{block.name}' is declared twice", (earlier, "it was first declared here"))
    if not instance:
        variable = Variable(at, "", block, storage)
        for index, field in enumerate(block.fields):
            context.declare(field.at, nodes.member(at, nodes.name(variable), index))
    else:
        if instance.initial:
            context.error(instance.initial.at, "a block cannot have an initializer")
        type = with_sizes(context, block, instance.sizes)
        variable = Variable(
            instance.at, instance.name, type if is_sized(context, instance.at, type, True) else INVALID, storage
        )
        context.declare(instance.at, nodes.name(variable))
    context.variables.append(variable)
    return variable


def check_block_names(context: Context) -> None:
    """At the top of a shader they can name nothing else."""
    for (_, name), at in context.interface.blocks.items():
        other_at, meaning = context.outermost.declared.get(name, (None, None))
        if other_at and not (isinstance(meaning, types.Pointer) and meaning.block.is_block):
            context.error(other_at, f"'{name}' is also the name of a block", (at, "that is declared here"))


def declared_variables(context: Context, written: syntax.Variables, storage: str) -> list[tuple[Variable, Qualifiers]]:
    """Of the interface and outside a block. Each is declared, and has the qualifiers that are left to take."""
    base, found = check_type(context, written.type), []
    for each in written.declarators:
        qualifiers, type = Qualifiers(context, written.qualifiers), with_sizes(context, base, each.sizes)
        take_precision(context, written.at, qualifiers, type)
        if qualifiers.has("perviewNV") and isinstance(type, Array):
            item = with_views(context, each.at, type.item)
            type = INVALID if item is INVALID else Array(item, type.length)
        may_be_open = not context.language.is_es or storage != "Workgroup"
        type = type if is_sized(context, each.at, type, may_be_open and not each.initial) else INVALID
        variable = Variable(each.at, each.name, type, storage)
        if each.initial:
            _initialize(context, variable, each.initial)
        variable.is_precise = bool(qualifiers.word("precise"))
        variable.is_non_uniform = bool(qualifiers.word("nonuniformEXT"))
        context.declare(each.at, nodes.name(variable))
        context.variables.append(variable)
        found.append((variable, qualifiers))
    return found


def _initialize(context: Context, variable: Variable, initial: syntax.Expression) -> None:
    if variable.storage != "Workgroup":
        context.error(initial.at, f"'{variable.name}' cannot have an initializer")
    elif not isinstance(initial, syntax.Braces) or initial.items:
        context.error(initial.at, "the only initializer that a 'shared' variable can have is '{}'")
    elif types.holds_pointers(variable.type):
        context.error(initial.at, "'{}' cannot initialize a buffer reference")
    elif context.language.require(initial.at, "'{}'", "EXT_null_initializer"):
        variable.initial = tree.Zero(initial.at, variable.type)


def opaque_in(context: Context, variable: Variable) -> bool:
    """It is a mistake, which this reports."""
    if opaque := next((each for each in types.types_within(variable.type) if isinstance(each, types.Opaque)), None):
        context.error(variable.at, f"only a uniform or a parameter can hold {spelt(opaque)}")
    return bool(opaque)
