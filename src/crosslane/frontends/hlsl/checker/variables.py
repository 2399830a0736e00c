"""Variables and constants that belong to the shader alone, and type aliases."""

from __future__ import annotations

from crosslane.frontends.hlsl import syntax
from crosslane.frontends.hlsl.checker import expressions, initializers, names, structs, uniforms, vulkan_extensions
from crosslane.frontends.hlsl.checker.context import Context, Meaning, Namespace
from crosslane.frontends.hlsl.types import Oriented, holds_objects, spelt
from crosslane.frontends.shading import limits, nodes, tree, types
from crosslane.frontends.shading.scopes import Scope
from crosslane.frontends.shading.specialization import as_constant, default_of
from crosslane.frontends.shading.tree import SPECIALIZATION, Constant, Expression, Variable
from crosslane.frontends.shading.types import BOOL, INVALID, Array, Scalar, Type


def declare_variables(context: Context, written: syntax.Variables) -> list[tree.Statement]:
    """Gives the statements that initialize them."""
    if written.type.at.text == "auto" and context.find("auto") is None:
        return [statement for each in written.declarators for statement in _deduced(context, written, each)]
    base, modifiers, statements = names.check_type(context, written.type), written.modifiers, []
    for each in written.declarators:
        type = names.with_sizes(context, base, each.sizes)
        if type is INVALID and each.name in context.innermost.declared:
            continue  # it may not have been meant as a declaration
        if modifiers.find("typedef"):
            major = names.major_of(context, written.type, modifiers.words)
            if names.type_in(context.innermost.own(each.name)) is not type:
                context.declare(each.at, Oriented(type, major) if major else type)
        elif type is types.TEXT:
            context.declare(each.at, _string(context, each))
        elif each.scope:
            statements += _define_static_member(context, written, each, type)
        elif attribute := modifiers.attribute("vk::constant_id"):
            context.declare(each.at, _specialization_constant(context, each, type, attribute))
        elif vulkan_extensions.is_built_in(modifiers):
            context.declare(each.at, vulkan_extensions.declare_built_in(context, modifiers, each, type))
        elif context.function or modifiers.find("static", "groupshared"):
            value = initializers.check_initializer(context, each.initial, type) if each.initial else None
            statements += _declare(context, written, each, type, value)
        else:
            context.declare(each.at, uniforms.declare_uniform(context, written, each, type))
    return statements


def _deduced(context: Context, written: syntax.Variables, declarator: syntax.Declarator) -> list[tree.Statement]:
    is_own = context.function or written.modifiers.find("static")
    if declarator.initial and is_own and not declarator.sizes and not isinstance(declarator.initial, syntax.Braces):
        value = expressions.check_value(context, declarator.initial)
    else:
        value = context.error(written.type.at, "'auto' needs a local or 'static' variable that starts as one value")
    return _declare(context, written, declarator, value.type, value)


def _string(context: Context, written: syntax.Declarator) -> Expression:
    if not written.initial:
        return context.error(written.at, f"the string '{written.name}' needs an initializer")
    return initializers.check_initializer(context, written.initial, types.TEXT)


def _declare(
    context: Context, written: syntax.Variables, declarator: syntax.Declarator, type: Type, value: Expression | None
) -> list[tree.Statement]:
    at, modifiers, is_const = declarator.at, written.modifiers, written.is_const
    storage = "Workgroup" if modifiers.find("groupshared") else "Private" if modifiers.find("static") else "Function"
    if value and isinstance(type, Array) and type.length is None:
        type = value.type
    type = type if structs.is_complete(context, at, type) else INVALID
    if storage == "Workgroup" and (context.function or holds_objects(type)):
        context.error(at, "what is 'groupshared' must be a global, and hold no resource")
    if is_const and value and storage != "Workgroup" and (constant := _constant(declarator.name, value)):
        context.declare(at, constant)
        return []
    variable = Variable(at, declarator.name, type, storage, types.READ_ONLY if is_const else types.ORDINARY)
    variable.is_precise = bool(modifiers.find("precise"))
    if context.function:
        context.function.is_precise |= variable.is_precise
    if is_const and not value and context.open_structs and not context.function:
        context.undefined[variable] = None
    context.declare(at, nodes.name(variable))
    return _initialized(context, variable, value)


def _constant(name: str, value: Expression) -> Meaning | None:
    if isinstance(value, Constant) or value.type is INVALID:
        return Constant(value.at, value.type, value.value) if isinstance(value, Constant) else value
    if types.longest_array(value.type) > limits.MAX_PARTS:
        return None
    return nodes.name(constant) if (constant := as_constant(value, name)) else None


def _is_initial(value: Expression) -> bool:
    """Whether SPIR-V can start a global with it."""
    return isinstance(value, tree.Zero) or (
        isinstance(value, Constant) and types.longest_array(value.type) <= limits.MAX_PARTS
    )


def _initialized(context: Context, variable: Variable, value: Expression | None) -> list[tree.Statement]:
    """A `static` one starts as zero, and in a function gets its value the first time that that is reached."""
    at, type = variable.at, variable.type
    if type is INVALID or variable.storage == "Workgroup" or (value and value.type is INVALID):
        return []
    is_plain = not holds_objects(type) and all(
        isinstance(t.length, int) for t in types.types_within(type) if isinstance(t, Array)
    )
    if variable.storage == "Private" and is_plain and types.holds_pointers(type):  # no constant can hold one
        value = value or tree.Zero(at, type)
    elif variable.storage == "Private" and is_plain and (not value or _is_initial(value)):
        variable.initial = value or tree.Zero(at, type)
        return []
    if not value:
        return []
    assignment: tree.Statement = tree.Evaluate(at, tree.Assign(at, type, nodes.name(variable), value))
    if variable.storage == "Private" and context.function:
        is_due = nodes.name(Variable(at, f"init.{variable.name}", BOOL, "Private", initial=Constant(at, BOOL, True)))
        done = tree.Evaluate(at, tree.Assign(at, BOOL, is_due, Constant(at, BOOL, False)))
        assignment = tree.If(at, is_due, tree.Block(at, [assignment, done]))
    return [assignment]


def _define_static_member(
    context: Context, written: syntax.Variables, declarator: syntax.Declarator, type: Type
) -> list[tree.Statement]:
    assert declarator.scope
    if not (scope := names.scope_of(context, declarator.scope)):
        return []
    known = scope.find_here(declarator.name)
    if type is INVALID:
        return []
    if not isinstance(known, Expression) or known.type not in (type, INVALID):
        context.error(
            declarator.at, f"no static member '{declarator.name}' of type {spelt(type)} has been declared there"
        )
    elif declarator.initial and isinstance(known, tree.Name):
        context.undefined.pop(known.variable, None)
        inside = Scope[Meaning](scope)
        if not isinstance(context.innermost, Namespace):  # it has the arguments of the struct's template
            inside.declared = context.innermost.declared
        with context.scope(inside):
            value = initializers.check_initializer(context, declarator.initial, type)
        if not known.variable.access.is_writable and isinstance(value, Constant):
            scope.declared[declarator.name] = declarator.at, value
        return _initialized(context, known.variable, value)
    return []


def _specialization_constant(
    context: Context, written: syntax.Declarator, type: Type, attribute: syntax.Setting
) -> Expression:
    at, (id,) = written.at, names.attribute_numbers(context, attribute)
    if type is INVALID:
        return nodes.invalid(at)
    if not isinstance(type, Scalar) or not written.initial or context.function:
        return context.error(at, "a specialization constant must be a global scalar with an initializer")
    value = initializers.check_initializer(context, written.initial, type)
    if not (default := default_of(value)):
        return (
            value if value.type is INVALID else context.error(value.at, f"the default of '{at.text}' must be constant")
        )
    constant = Variable(at, at.text, type, SPECIALIZATION, initial=default, constant_id=id, default=default.value)
    context.variables.append(constant)
    return nodes.name(constant)
