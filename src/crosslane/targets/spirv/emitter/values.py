"""The ids of the values of one function or constant, with the sign that each use wants."""

from __future__ import annotations

from typing import Any

from crosslane.core.ir import Operation, Value
from crosslane.core.types import I32, PointerType, Type, vector
from crosslane.dialects import arith, composite, shader
from crosslane.dialects.shader_types import Ref, Signed, count_parts, part_of, value_type
from crosslane.errors import CompileError
from crosslane.spirv import grammar
from crosslane.targets.spirv.declared_types import numbers_in
from crosslane.targets.spirv.emitter.declarations import Declarations
from crosslane.targets.spirv.emitter.signs import RESULT, TIED, Signs, fixed_signs, has_sign, with_sign

_MOST_PARTS = 65_532  # of one instruction


class Values:
    """A subclass says where instructions go."""

    def __init__(self, declarations: Declarations, root: Operation) -> None:
        self.declarations = declarations
        self.writer = declarations.writer
        self.types = declarations.types
        self.signs = Signs(root, declarations.signed_constants)
        self.in_function = not isinstance(root, shader.Constant)
        self.non_uniform: set[Value] = set()
        self._defined: dict[Value, tuple[int, bool]] = {}
        self._composites: dict[tuple[Value, Type], int] = {}
        self._declared: set[Value] = set()  # constants, which wait for a use to give them a sign

    def add(self, name: str, type: Type | None, *operands: Any) -> int:
        """An instruction, with the declared type of its result if it has one."""
        raise NotImplementedError

    def cast(self, id: int, type: Type) -> int:
        """To the other sign."""
        raise NotImplementedError

    def extended(self, set: str, name: str, type: Type | None, *operands: Any) -> int:
        known = grammar.extended_set(set)
        if known and name in known.by_name:
            self.writer.needs.note_entry(known.by_name[name], self.writer.location)
        return self.add("OpExtInst", type, self.writer.imported(set), name, *operands)

    def declares(self, op: Operation) -> bool:
        """Take the operation for a constant, if it is one."""
        is_constant = isinstance(op, arith.Constant | composite.Zero | composite.Undefined | shader.ConstantValue) or (
            isinstance(op, composite.Construct)
            and len(op.operands) >= op.result.type.lanes
            and all(self._is_constituent(operand, op.result.type) for operand in op.operands)
        )
        if is_constant:
            self._declared.add(op.result)
        return is_constant

    def define(self, value: Value, id: int, is_signed: bool = False) -> None:
        self._defined[value] = id, is_signed and has_sign(value.type)

    def forward(self, value: Value, source: Value) -> None:
        """Both are the same."""
        self._defined[value] = self.id(source, self.signs.of(value)), self.signs.of(value)
        if source in self.non_uniform:
            self.non_uniform.add(value)

    def sign_of(self, value: Value) -> bool:
        """The one that needs no cast."""
        if value in self._defined:
            return self._defined[value][1]
        if isinstance(value.op, shader.ConstantValue):
            return self.declarations.signed_constants[value.op.symbol]
        if value.constant is not None and has_sign(value.type):
            has = self.declarations.has_number
            return not has(value.type, value.constant) and (
                has(Signed(value.type), value.constant) or self.types.has(Signed(value.type))
            )
        return self.signs.of(value)

    def id(self, value: Value, is_signed: bool | None = None) -> int:
        """With the sign that is asked for, if one is."""
        is_signed = self.sign_of(value) if is_signed is None else is_signed and has_sign(value.type)
        if value in self._declared:
            return self._constant(value, with_sign(value.type, is_signed))
        id, has = self._defined[value]
        return id if has == is_signed else self.cast(id, with_sign(value.type, is_signed))

    def operands(self, op: Operation) -> list[int]:
        """Each with the sign that the operation's instruction needs."""
        fixed = fixed_signs(op)
        tied = self.signs.of(op.result) if isinstance(op, TIED) and has_sign(op.result.type) else None
        return [self.id(operand, fixed.get(index, tied)) for index, operand in enumerate(op.operands)]

    def result_type(self, op: Operation) -> Type:
        result = op.result
        return with_sign(result.type, has_sign(result.type) and fixed_signs(op).get(RESULT, self.signs.of(result)))

    def compute(self, op: Operation, name: str, *operands: Any, set: str = "") -> int:
        """The instruction that gives the operation's result, if it has one."""
        type = self.result_type(op) if op.results else None
        id = self.extended(set, name, type, *operands) if set else self.add(name, type, *operands)
        if op.results:
            self.define(op.result, id, isinstance(type, Signed))
        return id

    def _is_constituent(self, value: Value, whole: Type) -> bool:
        if value not in self._declared or isinstance(value.op, composite.Undefined):
            return False
        # A specialization constant has one sign, and a device address is never a constant.
        is_tied = isinstance(value.op, shader.ConstantValue) and has_sign(value.type)
        return not is_tied and not _holds_addresses(value.type)

    def _constant(self, value: Value, type: Type) -> int:
        op, declarations = value.op, self.declarations
        if isinstance(op, shader.ConstantValue):
            id = declarations.symbol(op.symbol)
            return id if self.sign_of(value) == isinstance(type, Signed) else self.cast(id, type)
        if isinstance(op, composite.Undefined):
            if isinstance(type, Ref) and type.storage in ("StorageBuffer", "Workgroup"):
                return self.writer.shared("OpConstantNull", self.types[type])  # OpUndef is no variable pointer
            self.types.need_arithmetic(type)
            return self.writer.shared("OpUndef", self.types[type])
        if isinstance(op, composite.Construct):
            if (value, type) not in self._composites:  # a part may be named many times, at each level
                signs = (isinstance(part_of(type, index), Signed) for index in range(len(op.operands)))
                parts = [self.id(part, is_signed) for part, is_signed in zip(op.operands, signs, strict=True)]
                self._composites[value, type] = declarations.composite(type, parts)
            return self._composites[value, type]
        return self._filled(type, value.constant or 0)

    def _filled(self, type: Type, bits: int) -> int:
        """Only a number or an address can have other bits than 0."""
        declarations = self.declarations
        if _holds_addresses(type) and not self.in_function:
            raise CompileError.at(self.writer.location, "in SPIR-V a constant cannot hold a device address")
        if isinstance(type, PointerType):
            words = [declarations.word(bits >> shift & I32.mask) for shift in (0, 32)]
            return self.add("OpBitcast", type, declarations.composite(vector(I32, 2), words))
        if value_type(type).width:
            return declarations.number(type, bits)
        if _holds_addresses(type):
            return self._zeros_by_parts(type)
        self.types.need_arithmetic(type)
        return self.writer.shared("OpConstantNull", self.types[type])

    def _zeros_by_parts(self, type: Type) -> int:
        if (count := count_parts(type)) is None or count > _MOST_PARTS:
            message = f"an array that holds device addresses can be cleared only with a fixed length to {_MOST_PARTS:,}"
            raise CompileError.at(self.writer.location, message)
        parts = [part_of(type, index) for index in range(count)]
        zeros = {part: self._filled(part, 0) for part in dict.fromkeys(parts)}
        return self.add("OpCompositeConstruct", type, *(zeros[part] for part in parts))


def _holds_addresses(type: Type) -> bool:
    return any(isinstance(number, PointerType) for number in numbers_in(type))
