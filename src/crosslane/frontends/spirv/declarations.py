"""What all of a module's code shares: types, names, symbols and decorations."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable
from typing import Any

from crosslane.core.ir import Module
from crosslane.core.named_types import NamedType
from crosslane.core.types import BOOL, FLOATS, Space, Type, integer, pointer, vector
from crosslane.dialects import shader
from crosslane.dialects.shader_types import (
    UNTYPED,
    Array,
    Decorations,
    Foreign,
    Image,
    Matrix,
    Member,
    Ref,
    SampledImage,
    Sampler,
    Signed,
    Struct,
    value_type,
)
from crosslane.errors import CompileError, Location
from crosslane.frontends.spirv.lines import find_lines
from crosslane.spirv.validation.program import Block, Node, Program

QUALIFIERS = frozenset(["Coherent", "Volatile"])
_MAX_TYPE_NESTING = 512
_LAYOUT = ("Offset", "MatrixStride", "RowMajor", "ColMajor")
_OWN_ARITHMETIC = ("RoundingModeRTZ", "DenormFlushToZero")  # execution modes under which ours would differ
_NARROW = {("OpTypeInt", 8): "Int8", ("OpTypeInt", 16): "Int16", ("OpTypeFloat", 16): "Float16"}


class Declarations:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.module = Module.empty()
        self.define_constant: Callable[[Node], None] = lambda node: None  # for one that needs a symbol after all
        self._lines = find_lines(program)
        self._names = {node.args[0]: node.args[1] for node in program.all("OpName")}
        self._member_names = {(node.args[0], node.args[1]): node.args[2] for node in program.all("OpMemberName")}
        self._types: dict[Node, Type] = {}
        self._symbols: dict[Node, str] = {}
        self._taken = Counter([shader.Header.SYMBOL])
        for node in program.all("OpMemberDecorateIdEXT"):
            node.args[0].member_decorations.setdefault(node.args[1], {})[node.args[2]] = node.args[3:]
        self.special_floats = self._find_special_floats()
        self.qualifiers: dict[str, frozenset[str]] = defaultdict(frozenset)  # that any variable has, by storage
        for node in program.all("OpVariable"):
            self.qualifiers[node.args[0]] |= QUALIFIERS.intersection(node.decorations)
        self.pointer_strides: dict[Type, int] = {}  # by which `shader.step` moves each kind of reference
        self._qualifiers_within: dict[Node, frozenset[str]] = {}
        self._prints: dict[Block | None, list[Node]] = defaultdict(list)
        for node in program.all("OpExtInst"):
            if node.args[0].args[0] == "NonSemantic.DebugPrintf":
                self._prints[node.block].append(node)

    def instructions_of(self, block: Block) -> list[Node]:
        """The validator counts a print as debug information, and leaves it out."""
        prints = self._prints.get(block)
        return sorted(block.body + prints, key=lambda node: node.offset) if prints else block.body

    # Places and names.

    def location(self, node: Node) -> Location:
        return self._lines.get(node) or Location(self.program.module.file, 0, node.offset)

    def refusal(self, node: Node, reason: str) -> CompileError:
        return CompileError.at(self.location(node), f"{node.name}: {reason}")

    def name(self, node: Node) -> str:
        return str(self._names.get(node, ""))

    def fresh_symbol(self, wish: str) -> str:
        symbol = wish
        while symbol in self._taken:
            self._taken[wish] += 1
            symbol = f"{wish}.{self._taken[wish]}"
        self._taken[symbol] = 1
        return symbol

    def symbol(self, node: Node) -> str:
        """Of a function, a global variable or a constant."""
        if node not in self._symbols:
            self._symbols[node] = self.fresh_symbol(self.name(node) or f"id{node.id}")
            if node.is_constant or node.name == "OpUndef":
                self.define_constant(node)
        return self._symbols[node]

    # Operands that are not values.

    def form_item(self, operand: Any) -> Any:
        if isinstance(operand, frozenset):
            return "|".join(sorted(operand)) or "None"
        if not isinstance(operand, Node):
            return operand
        if operand.name == "OpString":
            return operand.args[0]
        if not (operand.is_type or operand.has_type):
            raise self.refusal(operand, "an instruction or a decoration cannot take this as an operand")
        return self.declared(operand) if operand.is_type else (self.symbol(operand),)

    def form(self, operands: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(map(self.form_item, operands))

    def decorations(self, found: dict[str, list[Any]], without: Container[str] = ()) -> Decorations:
        return tuple((name, *self.form(parameters)) for name, parameters in found.items() if name not in without)

    # Types.

    def type(self, node: Node) -> Type:
        """Of the values of a type."""
        return value_type(self.declared(node))

    def declared(self, node: Node) -> Type:
        if (found := self._types.get(node)) is None:
            found = self._types[node] = self._translate_type(node)
            if isinstance(found, NamedType) and found.nesting > _MAX_TYPE_NESTING:
                raise self.refusal(node, f"types that nest more than {_MAX_TYPE_NESTING} deep are not supported")
        return found

    def ref(self, node: Node) -> Ref:
        """Of the places that a pointer type points at."""
        return Ref(self.declared(node.args[1]) if node.name == "OpTypePointer" else UNTYPED, node.args[0])

    def is_only_stored(self, type: Node) -> bool:
        """Whether the module has asked to load, store and convert these numbers, but not to compute with them."""
        needed = _NARROW.get((type.scalar.name, type.width))
        return needed is not None and needed not in self.program.capabilities

    def qualifiers_within(self, type: Node) -> frozenset[str]:
        """Those of its members, however deep."""
        struct = type.core
        if struct.name != "OpTypeStruct":
            return frozenset()
        if struct not in self._qualifiers_within:
            own = QUALIFIERS.intersection(name for found in struct.member_decorations.values() for name in found)
            self._qualifiers_within[struct] = own.union(*map(self.qualifiers_within, struct.args))
        return self._qualifiers_within[struct]

    def _translate_type(self, node: Node) -> Type:
        args = node.args
        match node.name:
            case "OpTypeBool":
                return BOOL
            case "OpTypeInt":
                return Signed(integer(args[0])) if args[1] else integer(args[0])
            case "OpTypeFloat" if len(args) == 1:
                return FLOATS[f"f{args[0]}"]
            case "OpTypeVector" if args[1] == 1:
                raise self.refusal(node, "vectors of one component are not supported")
            case "OpTypeVector" if self.type(args[0]).width:
                lanes = vector(self.type(args[0]), args[1])
                return Signed(lanes) if isinstance(self.declared(args[0]), Signed) else lanes
            case "OpTypeMatrix" if self.type(args[0]).width:
                return Matrix(self.type(args[0]), args[1])
            case "OpTypeArray" | "OpTypeRuntimeArray":
                stride, named = node.decorations.get("ArrayStride", [0])[0], node.decorations.get("ArrayStrideIdEXT")
                length = self.extent(args[1]) if len(args) > 1 else 0
                return Array(self.declared(args[0]), length, stride, self.symbol(named[0]) if named else "")
            case "OpTypeStruct":
                members = tuple(self._member(node, index) for index in range(len(args)))
                return Struct(self.name(node), members, self.decorations(node.decorations))
            case "OpTypePointer" if args[1].name == "OpTypeVoid":
                raise self.refusal(node, "pointers to void are not supported")
            case "OpTypePointer" | "OpTypeUntypedPointerKHR":
                return pointer(Space.GLOBAL) if args[0] == shader.ADDRESSED else self.ref(node)
            case "OpTypeImage":
                return Image(self.declared(args[0]), args[1], args[2], bool(args[3]), bool(args[4]), args[5], args[6])
            case "OpTypeSampler":
                return Sampler()
            case "OpTypeSampledImage" if isinstance(image := self.declared(args[0]), Image):
                return SampledImage(image)
        return Foreign(node.name, self.form(args))

    def extent(self, constant: Node) -> int | str:
        return self.symbol(constant) if constant.value is None else constant.value

    def _member(self, struct: Node, index: int) -> Member:
        found = struct.member(index)
        return Member(
            self._member_names.get((struct, index), ""),
            self.declared(struct.args[index]),
            found.get("Offset", [-1])[0],
            found.get("MatrixStride", [0])[0],
            "RowMajor" in found,
            self.decorations(found, _LAYOUT),
        )

    def _find_special_floats(self) -> set[int]:
        """The widths whose arithmetic some entry point controls in a way that `arith` cannot say."""
        modes = [node.args[1:] for node in self.program.all("OpExecutionMode", "OpExecutionModeId")]
        widths = {mode[1] for mode in modes if mode[0] in _OWN_ARITHMETIC}
        return widths | {mode[1].width for mode in modes if mode[0] == "FPFastMathDefault"}
