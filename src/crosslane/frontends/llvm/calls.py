"""Calls: of the program's functions, through pointers, and of those that stand for IR operations."""

from __future__ import annotations

from typing import Any

from crosslane.core.ir import REQUIRED, Attribute, Symbol, Value, operation_named
from crosslane.core.types import F64, I32, PTR, FloatType, IntType, Type
from crosslane.core.verifier import attribute_problem
from crosslane.dialects import arith, flow, gpu, memory
from crosslane.frontends.llvm.accesses import load_leaves
from crosslane.frontends.llvm.amdgcn import call_amdgcn, ockl_function
from crosslane.frontends.llvm.cursor import Cursor, string_of
from crosslane.frontends.llvm.device_math import Function, libdevice_function, ocml_function
from crosslane.frontends.llvm.frame import Frame, Values
from crosslane.frontends.llvm.intrinsics import IGNORED, Call, call_intrinsic, intrinsic_name
from crosslane.frontends.llvm.nvvm import call_nvvm
from crosslane.frontends.llvm.nvvm_math import arithmetic_intrinsic
from crosslane.frontends.llvm.opencl import opencl_function
from crosslane.frontends.llvm.program import IndirectCall, Program
from crosslane.frontends.llvm.ptx import run_assembly
from crosslane.frontends.llvm.refusals import UNDEFINED, Refusal, Unsupported, source_name

BRIDGE_PREFIX = "xl:"
_LIBRARIES = {"__nv_": libdevice_function, "__ocml_": ocml_function, "__ockl_": ockl_function}


def read_call(frame: Frame, cursor: Cursor) -> Values:
    cursor.flags()
    results = cursor.type().scalars
    cursor.skip_parentheses()
    cursor.accept("*")
    if cursor.accept("asm"):
        return _inline_assembly(frame, cursor, results)
    if not cursor.peek().startswith("@"):
        callee = frame.scalar(cursor, PTR)
        return _call_indirectly(frame, callee, Call(*_read_arguments(frame, cursor), results))
    symbol = frame.program.index.symbol(cursor.take())
    if IGNORED.match(symbol):
        return ()
    values = call_function(frame, symbol, Call(*_read_arguments(frame, cursor), results))
    if tuple(value.type for value in values) != results:
        raise ValueError(f"'{symbol}' does not give that type")
    return values


def _read_arguments(frame: Frame, cursor: Cursor) -> tuple[list[Values], list[int]]:
    arguments, alignments = [], []
    cursor.expect("(")
    for _ in cursor.items(")"):
        type = cursor.type()
        alignments.append(cursor.parameter_attributes().alignment)
        arguments.append(frame.operand(cursor, type))
    return arguments, alignments


def _inline_assembly(frame: Frame, cursor: Cursor, results: tuple[Type, ...]) -> Values:
    volatile = cursor.peek() == "sideeffect"
    while not (token := cursor.take()).startswith('"'):
        pass
    cursor.expect(",")
    template, listed = string_of(token), string_of(cursor.take())
    if template.strip():
        return run_assembly(frame, template, listed, _read_arguments(frame, cursor)[0], results, volatile)
    if "~{memory}" in listed:  # programs poll with this between plain loads
        frame.builder.op(memory.Fence, scope="block", ordering="acq_rel")
    if not results:
        return ()
    # An empty template hides values from an optimiser: each output keeps the input that is tied to it.
    constraints = listed.split(",")
    outputs = sum(constraint.startswith("=") and "*" not in constraint for constraint in constraints)
    inputs = [constraint for constraint in constraints if constraint[:1] not in "=~" or "*" in constraint]
    tied = dict(zip(inputs, _read_arguments(frame, cursor)[0], strict=True))
    if any(str(output) not in tied for output in range(outputs)):
        raise Refusal("inline assembly is not supported: this has an output that nothing sets")
    return [value for output in range(outputs) for value in tied[str(output)]]


def _call_indirectly(frame: Frame, callee: Value, call: Call) -> Values:
    program, operands = frame.program, call.operands
    kind = IndirectCall(tuple(value.type for value in operands), call.results, frame.virtual_offsets.get(callee))
    symbol = program.indirect_calls.setdefault(kind, f"xl.indirect_call.{len(program.indirect_calls)}")
    program.reach(symbol, frame.blame)
    return frame.builder.op(flow.Call, callee, *operands, types=call.results, callee=symbol).results


def call_function(frame: Frame, symbol: str, call: Call) -> Values:
    program = frame.program
    if function := _library_function(program, symbol):
        return function(frame, call)
    if symbol in program.index.definitions:
        header = program.index.header(symbol)
        if symbol in program.kernels:
            raise Unsupported(f"calling the kernel '{program.function_name(symbol)}'")
        if header.is_variadic:
            raise Unsupported(f"the variadic function '{program.function_name(symbol)}'")
        expected = [type for argument in header.arguments for type in argument.type.scalars]
        if expected != [value.type for value in call.operands] or header.returns.scalars != call.results:
            raise Refusal(f"this call does not match the type of '{program.function_name(symbol)}'")
        program.reach(symbol, frame.blame)
        return frame.builder.op(flow.Call, *call.operands, types=call.results, callee=symbol).results
    if symbol.startswith(BRIDGE_PREFIX):
        return _call_bridge(frame, symbol, call)
    if symbol.startswith("llvm.nvvm."):
        name = intrinsic_name(symbol).removeprefix("nvvm.")
        return function(frame, call) if (function := arithmetic_intrinsic(name)) else call_nvvm(frame, name, call)
    if symbol.startswith("llvm.amdgcn."):
        return call_amdgcn(frame, intrinsic_name(symbol).removeprefix("amdgcn."), call)
    if symbol.startswith("llvm."):
        return call_intrinsic(frame, intrinsic_name(symbol), call)
    if symbol == "vprintf":
        return _print(frame, *call.operands)
    if symbol == "printf":
        return _print_values(frame, call.operands[0], call.operands[1:])
    if symbol == "malloc":
        return (frame.builder(memory.Allocate, *call.operands, type=PTR),)
    if symbol == "free":
        return frame.builder.op(memory.Free, *call.operands).results
    if symbol in ("__assertfail", "__assert_fail"):
        return _fail_assertion(frame, call)
    raise Refusal(f"the function '{source_name(symbol)}' {UNDEFINED}")


def _library_function(program: Program, symbol: str) -> Function | None:
    """A vendor's own definition, if it has been linked in, is for that vendor's machines only."""
    for prefix, find in _LIBRARIES.items():
        if symbol.startswith(prefix):
            return find(symbol.removeprefix(prefix))
    is_built_in = symbol in program.index.declarations and "!opencl.ocl.version" in program.index.metadata
    return opencl_function(symbol) if is_built_in else None


def _print(frame: Frame, format: Value, packed: Value) -> Values:
    builder = frame.builder
    values: Values = ()
    if packed in frame.allocated:
        values = load_leaves(builder, packed, frame.allocated[packed], frame.allocated[packed].alignment)
    elif packed.constant != 0:
        raise Unsupported("vprintf")
    return _print_values(frame, format, values)


def _print_values(frame: Frame, format: Value, values: Values) -> Values:
    builder, promoted = frame.builder, []
    for value in values:
        if isinstance(value.type, FloatType) and value.type is not F64:
            value = builder(arith.FloatConvert, value, type=F64)
        elif isinstance(value.type, IntType) and value.type.width not in (32, 64):
            raise Unsupported(f"printing an integer of {value.type.width} bits")
        promoted.append(value)
    return (builder(gpu.Print, format, *promoted, type=I32),)


def _fail_assertion(frame: Frame, call: Call) -> Values:
    text = frame.string(call.operands[0])
    frame.builder.op(gpu.Trap, message=f"assertion failed: {text}" if text else "assertion failed")
    return ()


def _call_bridge(frame: Frame, symbol: str, call: Call) -> Values:
    name, _, rest = symbol.removeprefix(BRIDGE_PREFIX).partition(":")
    if name == "assert":
        return _fail_assertion(frame, call)
    if name == "unsupported":
        raise Unsupported(rest)
    kind = operation_named(name)
    if kind is None or kind.region_count or kind.terminator or issubclass(kind, Symbol | flow.Call):
        raise Refusal(f"'{symbol}' names no operation")
    settings = dict(item.split("=", 1) for item in rest.partition(":")[0].split(",") if "=" in item)
    if unknown := settings.keys() - kind.declared.keys():
        raise Refusal(f"'{symbol}' sets '{min(unknown)}', which is no attribute of that operation")
    attributes = {key: _attribute(symbol, declared, settings.get(key)) for key, declared in kind.declared.items()}
    if frame.program.fast_math and "approximate" in attributes and "approximate" not in settings:
        attributes["approximate"] = True
    if not kind.typing.accepts([value.type for value in call.operands], call.results):
        raise Refusal(f"'{symbol}' is called with types that do not fit '{kind.typing.text}'")
    op = frame.builder.op(kind, *call.operands, types=call.results, **attributes)
    if problem := attribute_problem(op) or op.problem():
        raise Refusal(f"'{symbol}' {problem}")
    return op.results


def _attribute(symbol: str, declared: Attribute[Any], text: str | None) -> Any:
    value: Any = text
    if text is None:
        value = declared.default
    elif declared.kind is bool:
        value = {"true": True, "1": True, "false": False, "0": False}.get(text)
    elif declared.kind is int and text.removeprefix("-").isdigit():
        value = int(text)
    if value is REQUIRED or not isinstance(value, declared.kind) or value not in (declared.choices or (value,)):
        raise Refusal(f"'{symbol}' needs a valid '{declared.name}'")
    return value
