"""Functions, calls and returns."""

from .program import Node, Program
from .rules import Rules, words

RULES = Rules()

_PASSED_BY_POINTER = words("UniformConstant Function Private Workgroup AtomicCounter TileImageEXT")
_OBJECTS = words("OpVariable OpUntypedVariableKHR OpFunctionParameter")


@RULES.on("Function")
def _function(node: Node, program: Program) -> None:
    signature = node.args[1]
    node.require(signature.name == "OpTypeFunction", "the function type must be an OpTypeFunction")
    node.require(signature.ids[0] is node.type, "the result type must be the function type's return type")
    function = program.functions[node]
    node.require(
        [parameter.type for parameter in function.parameters] == signature.ids[1:],
        "the parameters must be those of the function type",
    )
    is_imported = node.decorations.get("LinkageAttributes", [""])[-1] == "Import"
    node.require(is_imported != bool(function.blocks), "a function has a body unless it is imported")


@RULES.on("FunctionCall")
def _call(node: Node, program: Program) -> None:
    callee, *arguments = node.ids
    node.require(callee.name == "OpFunction", "it must call an OpFunction")
    node.require(callee.type is node.type, "the result must have the function's return type")
    parameters = program.functions[callee].parameters
    if len(arguments) != len(parameters):
        raise node.fault(f"{callee} takes {len(parameters)} arguments, not {len(arguments)}")
    for argument, parameter in zip(arguments, parameters, strict=True):
        if argument.type is not parameter.type or argument.name == "OpFunction":
            raise node.fault(f"the argument {argument} must have the type {parameter.type}")
        if argument.type.is_pointer and program.addressing == "Logical":
            storage, is_variable = argument.type.storage, program.may_compute(argument.type)
            node.require(
                storage in _PASSED_BY_POINTER or (storage == "StorageBuffer" and is_variable),
                f"a pointer into {storage} cannot be an argument",
            )
            node.require(
                argument.name in _OBJECTS or storage == "UniformConstant" or is_variable,
                "a pointer argument must be a variable or a parameter",
            )


@RULES.on("Return ReturnValue")
def _return(node: Node, program: Program) -> None:
    assert node.function is not None
    returned = node.function.node.type
    if not node.ids:
        node.require(returned.name == "OpTypeVoid", "the function must return a value")
        return
    node.require(returned.name != "OpTypeVoid", "the function returns no value")
    node.require(node.ids[0].type is returned, "the value must have the function's return type")
    node.require(
        not returned.is_pointer or program.may_compute(returned), "returning a pointer needs variable pointers"
    )
