"""Variables and constants that belong to the shader alone: locals, plain globals and specialization constants."""

from __future__ import annotations

from collections.abc import Sequence

from crosslane.frontends.glsl import functions as built_in
from crosslane.frontends.glsl import syntax
from crosslane.frontends.glsl.checker import places
from crosslane.frontends.glsl.checker.context import Context
from crosslane.frontends.glsl.checker.expressions import check_initializer
from crosslane.frontends.glsl.checker.qualifiers import Qualifiers
from crosslane.frontends.glsl.checker.type_specifiers import check_type, is_sized, take_precision, with_sizes
from crosslane.frontends.glsl.type_names import spelt
from crosslane.frontends.shading import limits, nodes, tree, types
from crosslane.frontends.shading.specialization import as_constant, default_of, reads_only_constants
from crosslane.frontends.shading.tokens import Token
from crosslane.frontends.shading.tree import SPECIALIZATION, Constant, Expression, Variable
from crosslane.frontends.shading.types import INVALID, READ_ONLY, Access, Array, Type

_LATE_CONSTANTS = "420 ARB_shading_language_420pack"
_LATE_INITIALIZERS = "EXT_shader_non_constant_global_initializers"


def check_not_built_in(context: Context, at: Token, parameters: Sequence[Type]) -> None:
    """In GLSL ES the built-in functions are in the global scope."""
    language = context.language
    if language.is_es and any(each.is_offered(language) for each in built_in.overloads_of(at.text, parameters)):
        context.error(at, f"GLSL ES does not allow another global named '{at.text}', which is built in")


def pointee_access(access: Access) -> Access:
    """What the memory qualifiers of a buffer reference say about the block that it points at."""
    return Access(is_volatile=access.is_volatile, coherence=access.coherence)


def declare_variables(context: Context, written: syntax.Variables) -> list[tree.Statement]:
    """Gives the statements that initialize them."""
    qualifiers, base = Qualifiers(context, written.qualifiers), check_type(context, written.type)
    if written.declarators:
        take_precision(context, written.at, qualifiers, base)
    else:
        qualifiers.precision()
    is_reference = isinstance(types.innermost(base), types.Pointer) or base is INVALID
    is_volatile = not (is_reference or context.is_global) and qualifiers.word("volatile")
    model = Variable(
        written.at,
        "",
        base,
        "Private" if context.is_global else "Function",
        READ_ONLY if qualifiers.word("const") else types.ORDINARY,
        constant_id=qualifiers.number("constant_id") if context.is_global else None,
        is_precise=bool(qualifiers.word("precise") or is_volatile),  # which on a local can only ask for its roundings
        is_non_uniform=bool(qualifiers.word("nonuniformEXT")),
    )
    if not written.declarators and isinstance(base, Array):
        context.error(written.type.sizes[0].at, "this array needs a name")
    through = pointee_access(qualifiers.access()) if is_reference else None
    qualifiers.finish("a global without 'in', 'out' or 'uniform'" if context.is_global else "a local variable")
    if model.is_precise and context.function:
        context.function.is_precise = True
    return [statement for each in written.declarators if (statement := _declare(context, model, each, through))]


def _declare(
    context: Context, model: Variable, written: syntax.Declarator, through: Access | None
) -> tree.Statement | None:
    at, type = written.at, with_sizes(context, model.type, written.sizes)
    if model.type is INVALID and (context.innermost.find_here(written.name) or written.name.startswith("gl_")):
        return None  # most likely no declaration, but something like `retrun x;`
    value = check_initializer(context, written.initial, type) if written.initial else None
    if value and (value.type is not INVALID or isinstance(type, types.Array)):
        type = value.type
    is_spoilt = value and value.type is INVALID and model.access is READ_ONLY
    type = INVALID if is_spoilt or not _may_hold(context, written, type) else type
    variable = model.but(at=at, name=written.name, type=type)
    if through:
        context.pointee_access[variable] = through
    if context.is_global:
        check_not_built_in(context, at, ())
    if model.constant_id is not None:
        context.declare(at, specialization_constant(context, variable, value))
    elif model.access is READ_ONLY and (constant := _constant(context, variable, value)):
        context.declare(at, constant)
    elif earlier := _unsized_before(context, variable):
        return _initialized(context, _resized(context, earlier, variable), value)
    else:
        context.declare(at, nodes.name(variable))
        if context.is_global:
            context.variables.append(variable)
        elif isinstance(variable.type, Array) and variable.type.length is None:
            context.unsized_locals.append(variable)
        return _initialized(context, variable, value)
    return None


def _unsized_before(context: Context, variable: Variable) -> Variable | None:
    """The array with no size that this declares again."""
    meaning = context.innermost.find_here(variable.name)
    if not isinstance(meaning, tree.Name) or not isinstance(variable.type, Array):
        return None
    earlier = meaning.variable
    is_same = earlier.type is Array(variable.type.item, None) and earlier.storage == variable.storage
    return earlier if is_same else None


def _resized(context: Context, earlier: Variable, again: Variable) -> Variable:
    assert isinstance(again.type, Array)
    largest = context.largest_index.get(earlier) or 0
    if isinstance(again.type.length, int) and largest >= again.type.length:
        context.error(again.at, f"'{again.name}' is too short, since it has been indexed by {largest}")
    if again.type.length:
        context.largest_index.pop(earlier, None)
    earlier.type = again.type
    return earlier


def size_locals(context: Context) -> None:
    """At the end of a function, an array with no size is as long as its indices need."""
    while context.unsized_locals:
        variable = context.unsized_locals.pop()
        if isinstance(variable.type, Array) and variable.type.length is None:
            variable.type = Array(variable.type.item, (context.largest_index.get(variable) or 0) + 1)


def _may_hold(context: Context, written: syntax.Declarator, type: Type) -> bool:
    at = written.at
    if opaque := [
        each
        for each in types.leaves_of(type)
        if isinstance(each, types.Opaque)
        and each not in types.THREAD_STATES
        and not isinstance(each, types.WrittenType)
    ]:
        context.error(at, f"only a uniform or a parameter can hold {min(map(spelt, opaque))}")
        return False
    if types.count_numbers(type) > limits.MAX_VARIABLE_NUMBERS:
        context.error(at, f"'{written.name}' has more than {limits.MAX_VARIABLE_NUMBERS:,} numbers")
        return False
    return is_sized(context, at, type, may_be_open=not context.language.is_es) and places.can_compute(context, at, type)


def _constant(context: Context, variable: Variable, value: Expression | None) -> Expression | None:
    """What its name stands for, unless it is to be a variable that cannot be changed."""
    if not value:
        return context.error(variable.at, f"the constant '{variable.name}' needs an initializer")
    if INVALID in (value.type, variable.type):
        return nodes.invalid(variable.at)
    if isinstance(value, Constant | tree.Zero):
        return value
    if types.longest_array(value.type) <= limits.MAX_PARTS and (constant := as_constant(value, variable.name)):
        return nodes.name(constant)
    if not context.is_global:
        context.language.require(value.at, "a 'const' whose initializer is not constant", _LATE_CONSTANTS)
    elif not reads_only_constants(value) and not context.language.has(_LATE_INITIALIZERS):
        return context.error(
            value.at, f"the value of the global constant '{variable.name}' must be a constant expression"
        )
    return None


def specialization_constant(context: Context, variable: Variable, value: Expression | None) -> Expression:
    at = variable.at
    if variable.access is not READ_ONLY or not value:
        return context.error(at, "'constant_id' applies only to a 'const' with an initializer")
    if value.type is INVALID:
        return value
    if not isinstance(value.type, types.Scalar):
        return context.error(at, f"a specialization constant must be a scalar, not {spelt(value.type)}")
    if not (default := default_of(value)):
        return context.error(value.at, f"the default of '{variable.name}' must be a constant expression")
    constant = variable.but(storage=SPECIALIZATION, initial=default, default=default.value)
    if (earlier := context.constant_ids.setdefault(constant.constant_id, at)) is not at:
        context.error(
            at, f"the 'constant_id' {constant.constant_id} is used twice", (earlier, "it was first used here")
        )
    context.variables.append(constant)
    return nodes.name(constant)


def _initialized(context: Context, variable: Variable, value: Expression | None) -> tree.Statement | None:
    if not value or INVALID in (value.type, variable.type):
        return None
    if variable.type in types.THREAD_STATES:
        value = context.error(value.at, "a ray query cannot have an initializer")
    is_short = isinstance(value, Constant) and types.longest_array(value.type) <= limits.MAX_PARTS
    if context.is_global and (is_short or isinstance(value, tree.Zero)):
        variable.initial = value
        return None
    if context.is_global and not default_of(value):
        context.language.require(value.at, "a global's initializer that is not constant", f"110 {_LATE_INITIALIZERS}")
    return tree.Evaluate(variable.at, tree.Assign(variable.at, variable.type, nodes.name(variable), value))
