"""The user's inline PTX, passed through. LLVM aborts on an operand that does not suit its constraint."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crosslane.core.ir import Value
from crosslane.core.types import BOOL, F32, F64, I16, I32, I64, IntType, PointerType, Type, integer
from crosslane.dialects import ptx
from crosslane.errors import CompileError
from crosslane.targets.llvm.spelling import quoted
from crosslane.targets.ptx import instruction_set

if TYPE_CHECKING:
    from crosslane.targets.ptx.emitter import PtxEmitter

_REGISTERS = {"b": BOOL, "c": I16, "h": I16, "r": I32, "l": I64, "N": I64, "q": integer(128), "f": F32, "d": F64}
_IMMEDIATES = ("n", "i")
_VERSIONS = ((89, 78), (100, 84))  # a PTX version that has nearly all instructions from before an architecture


def emit_assembly(out: PtxEmitter, op: ptx.Assembly) -> None:
    _require_instructions(out, op)
    for declaration in op.declarations.split(";")[:-1]:
        line = f'  call void asm sideeffect {quoted(declaration.replace("$", "$$") + ";")}, ""()'
        out.prologue += [line] * (line not in out.prologue)

    count = len(op.results)
    outputs = [
        _register(op, code.lstrip("=&"), result) for code, result in zip(op.constraints, op.results, strict=False)
    ]
    if not all(code.startswith("=") for code in op.constraints[:count]):
        raise CompileError.at(op.location, "an output of this inline assembly has no '=' in its constraint")
    inputs = [_input(out, op, *pair, outputs) for pair in zip(op.constraints[count:], op.operands, strict=True)]
    codes = ",".join([*op.constraints, *["~{memory}"] * op.volatile])
    types = [out.type(type) for type in outputs]
    returned = types[0] if count == 1 else f"{{{', '.join(types)}}}" if count else "void"
    call = f'call {returned} asm{" sideeffect" * (op.volatile or not count)} {quoted(op.text)}, "{codes}"'
    call += f"({', '.join(inputs)}) convergent nounwind"
    if not count:
        out.add_void(call)
        return
    whole = out.add(call)
    for index, (result, register) in enumerate(zip(op.results, outputs, strict=True)):
        name = whole if count == 1 else out.add(f"extractvalue {returned} {whole}, {index}")
        out.names[result] = _converted(out, name, register, result.type)


def _require_instructions(out: PtxEmitter, op: ptx.Assembly) -> None:
    for name in op.instructions:
        if name.partition(".")[0] not in instruction_set.OPCODES:
            raise CompileError.at(op.location, f"'{name}' is not a PTX instruction")
        needed = instruction_set.first_capability(name)
        enough = next((version for before, version in _VERSIONS if needed < before), out.machine.newest_version)
        out.require(op, f"the PTX instruction '{name}'", min(enough, out.machine.newest_version), needed)
        if instruction_set.is_specific(name):
            out.require_specific(op, f"the PTX instruction '{name}'")


def _register(op: ptx.Assembly, code: str, value: Value) -> Type:
    if code not in _REGISTERS or value.type.lanes > 1:
        raise CompileError.at(op.location, f"the constraint '{code}' is not supported for {value.type} in inline PTX")
    return _fitting(op, code, value, _REGISTERS[code])


def _fitting(op: ptx.Assembly, code: str, value: Value, register: Type) -> Type:
    if value.type.width > register.width:
        raise CompileError.at(
            op.location, f"an operand of {value.type.width} bits does not fit the constraint '{code}'"
        )
    return register


def _input(out: PtxEmitter, op: ptx.Assembly, code: str, value: Value, outputs: list[Type]) -> str:
    if code in _IMMEDIATES:
        if value.constant is None or not isinstance(value.type, IntType):
            raise CompileError.at(op.location, f"an operand with the constraint '{code}' is not an integer constant")
        return out.typed(value)
    is_tied = code in map(str, range(len(outputs))) and op.constraints.count(code) == 1
    register = _fitting(op, code, value, outputs[int(code)]) if is_tied else _register(op, code, value)
    if isinstance(value.type, PointerType):
        return f"{out.type(register)} " + _converted(
            out, out.add(f"ptrtoint ptr {out.generic(value)} to i64"), I64, register
        )
    return f"{out.type(register)} {_converted(out, out.names[value], value.type, register)}"


def _converted(out: PtxEmitter, name: str, source: Type, target: Type) -> str:
    """The same bits, cut or filled with zeros."""
    if isinstance(target, PointerType):
        return out.moved(out.add(f"inttoptr i64 {_converted(out, name, source, I64)} to ptr"), "ptr", out.type(target))
    if source is target:
        return name
    name = out.add(f"bitcast {out.type(source)} {name} to i{source.width}")
    if source.width != target.width:
        name = out.add(
            f"{'zext' if source.width < target.width else 'trunc'} i{source.width} {name} to i{target.width}"
        )
    return out.add(f"bitcast i{target.width} {name} to {out.type(target)}")
