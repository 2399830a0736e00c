"""The entry point that `abi.cpu` describes, and the `gpu` operations that are left after widening."""

from __future__ import annotations

from crosslane.abi.cpu import Context
from crosslane.abi.encoding import decode
from crosslane.abi.executable import WARP_SIZE, Cooperation, Site
from crosslane.abi.interface import Signature
from crosslane.abi.layout import Pointer, Scalar
from crosslane.core.ir import Module, Operation, Value
from crosslane.core.types import BOOL, F64, I32, I64, PointerType, Space
from crosslane.dialects import arith, flow, gpu, memory, vector
from crosslane.targets.cpu import instructions
from crosslane.targets.cpu.addresses import Opaque
from crosslane.targets.cpu.estimates import RsqrtEstimate
from crosslane.targets.cpu.machines import Machine
from crosslane.targets.cpu.word_products import AddByteProducts, PairProduct
from crosslane.targets.llvm import Emitter, emits
from crosslane.targets.llvm.spelling import byte_string, quoted, suffix
from crosslane.transforms.expand_narrow_floats import is_narrow_arithmetic

_CACHE_LINE = 64
_MAY_BE_OUT_OF_RANGE = arith.Shift | arith.FloatToInt
_PROBED = f"<{WARP_SIZE} x i64>"
# The idle lanes of `tile[tid - 1]` then lie in a page that is in use. In any other, each access may take an assist.
_LEAD_IN = 512
# Were null not "valid", LLVM would delete the path to an access through it, where it must fault.
_ATTRIBUTES = 'nounwind null_pointer_is_valid "min-legal-vector-width"="512" "prefer-vector-width"="512"'
# LLVM may put off making the frame until it is used, and its loop that probes a large one then overwrites a live r11.
_USE_FRAME = "  %frame = alloca i8\n  store volatile i8 0, ptr %frame\n"


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


class CpuEmitter(Emitter):
    def __init__(self, module: Module, machine: Machine) -> None:
        super().__init__("i1" if machine.unit.has_mask_registers else "i32")
        self.machine, self.unit = machine, machine.unit
        self.attributes = f'{_ATTRIBUTES} "probe-stack"="{machine.system.stack_probe}"'
        self.symbols = module.symbols()
        self.kernel, *self.parts = [op for op in module.body if isinstance(op, flow.Function)]
        self.entry = self.kernel.symbol + "_" * (self.kernel.symbol in machine.system.reserved_symbols)
        self.cooperation = Cooperation.INDEPENDENT
        self.variables: list[str] = []
        self.sites: dict[Site, int] = {}
        self.addresses: dict[str, str] = {}
        self.registers: dict[Value, list[str]] = {}
        self.constants: list[str] = []
        self.shared_offsets: dict[str, int] = {}
        size = _LEAD_IN
        for op in module.body:
            if isinstance(op, memory.Global) and op.space == Space.SHARED and not op.dynamic:
                self.shared_offsets[op.symbol] = _round_up(size, max(op.alignment, _CACHE_LINE))
                size = self.shared_offsets[op.symbol] + op.size
        alignments = [op.alignment for op in module.body if isinstance(op, memory.Global) and op.dynamic]
        self.scratch_bytes = _round_up(size, max([_CACHE_LINE, *alignments]))

    @classmethod
    def accepts(cls, op: Operation) -> bool:
        if type(op) not in cls.handlers:
            return isinstance(op, Module | flow.Function | memory.Global)
        return (not isinstance(op, _MAY_BE_OUT_OF_RANGE) or op.in_range) and not is_narrow_arithmetic(op)

    def text(self) -> str:
        functions = [self.entry_point(), *map(self.part, self.parts)]
        return "\n".join([*self.constants, *functions, *self.declarations, *self.line_table.lines(), ""])

    def entry_point(self) -> str:
        self.load_arguments()
        self.prepare_probes(self.kernel)
        self.grid = [self.context("i32", Context.GRID + 4 * axis) for axis in range(3)]
        metadata = self.function(self.kernel, [])
        x, y, _ = self.grid
        parameters = "ptr noalias %arguments, ptr %context, ptr noalias %scratch, i64 %first, i64 %end"
        head = f"define void @{quoted(self.entry)}({parameters}) {self.attributes} {metadata}"
        opening = _USE_FRAME + _FIRST_BLOCK.format(x=x, y=y, last=self.block)
        return self.take_function(head, opening, _NEXT_BLOCK.format(x=x, y=y))

    def part(self, function: flow.Function) -> str:
        """A piece that `outline-long-code` has cut from the kernel."""
        way_out = Value(I32)
        self.prepare_probes(function)
        self.names.update({argument: self.fresh() for argument in function.body.arguments})
        parameters = ", ".join(["ptr %context", *map(self.typed, function.body.arguments)])
        metadata = self.function(function, [way_out])
        head = f"define internal i32 @{quoted(function.symbol)}({parameters}) {self.attributes} {metadata}"
        return self.take_function(head, _USE_FRAME + "  br label %start\nstart:", f"  ret {self.typed(way_out)}")

    @emits(flow.Call)
    def call_part(self, op: flow.Call) -> str:
        return self.add(f"call i32 @{quoted(op.callee)}({', '.join(['ptr %context', *map(self.typed, op.operands)])})")

    def load_arguments(self) -> None:
        signature: Signature = decode(self.kernel.signature)
        for parameter, argument in zip(signature.parameters, self.kernel.body.arguments, strict=True):
            name = self.add_to_prologue(f"getelementptr i8, ptr %arguments, i64 {parameter.offset}")
            if isinstance(parameter.layout, Scalar | Pointer):
                name = self.add_to_prologue(f"load {self.type(argument.type)}, ptr {name}, align 1")
            self.names[argument] = name

    def context(self, type: str, offset: int) -> str:
        return self.add_to_prologue(
            f"load {type}, ptr {self.add_to_prologue(f'getelementptr i8, ptr %context, i64 {offset}')}"
        )

    def data(self, contents: bytes, size: int, alignment: int = 1) -> str:
        name, contents = self.fresh("@data"), contents.rstrip(b"\0")
        given, zeros = f"[{len(contents)} x i8]", f"[{size - len(contents)} x i8]"
        text = f"<{{{given}, {zeros}}}> <{{{given} {byte_string(contents)}, {zeros} zeroinitializer}}>"
        self.constants.append(f"{name} = private constant {text}, align {alignment}")
        return name

    def array(self, type: str, names: list[str]) -> str:
        array = self.add_to_prologue(f"alloca [{len(names) + 1} x {type}]")
        for index, name in enumerate(names):
            self.add_void(f"store {name}, ptr {self.add(f'getelementptr {type}, ptr {array}, i32 {index}')}")
        return array

    @emits(memory.Address)
    def address(self, op: memory.Address) -> str:
        if op.symbol not in self.addresses:
            found = self.symbols[op.symbol]
            assert isinstance(found, memory.Global)
            if found.space == Space.SHARED:
                offset = self.shared_offsets.get(op.symbol, self.scratch_bytes)
                name = self.add_to_prologue(f"getelementptr i8, ptr %scratch, i64 {offset}")
            elif found.variable:
                table = self.context("ptr", Context.VARIABLES)
                entry = self.add_to_prologue(f"getelementptr ptr, ptr {table}, i64 {len(self.variables)}")
                name = self.add_to_prologue(f"load ptr, ptr {entry}")
                self.variables.append(op.symbol)
            else:
                name = self.data(bytes.fromhex(found.data), found.size, found.alignment)
            self.addresses[op.symbol] = name
        return self.addresses[op.symbol]

    @emits(gpu.BlockId)
    def block_id(self, op: gpu.BlockId) -> str:
        return "%" + "xyz"[op.axis]

    @emits(gpu.GridSize)
    def grid_size(self, op: gpu.GridSize) -> str:
        return self.grid[op.axis]

    @emits(gpu.DynamicSharedSize)
    def dynamic_shared_size(self, op: Operation) -> str:
        return self.context("i32", Context.DYNAMIC_SHARED_BYTES)

    @emits(Opaque)
    def opaque(self, op: Operation) -> str:
        return self.add(f"freeze {self.typed(op.operands[0])}")

    @emits(arith.FMul)
    def product(self, op: arith.FMul) -> str | None:
        """For AArch64, LLVM fuses any product into a sum that allows it, without asking whether the product does."""
        name, type = Emitter.handlers[arith.FMul](self, op), op.result.type
        if op.contract or self.machine.processor.triple.startswith("x86"):
            return name
        return self.call(self.type(type), f"llvm.arithmetic.fence.{suffix(type)}", f"{self.type(type)} {name}")

    @emits(RsqrtEstimate)
    def rsqrt_estimate(self, op: Operation) -> str:
        return instructions.rsqrt_estimate(self, op.operands[0], self.unit.register_bytes // 4)

    @emits(PairProduct)
    def pair_product(self, op: Operation) -> str:
        return instructions.pair_product(self, *op.operands)

    @emits(AddByteProducts)
    def add_byte_products(self, op: AddByteProducts) -> str:
        return instructions.add_byte_products(self, op.operands, op.signed, self.unit.register_bytes // 4)

    @emits(vector.Swizzle)
    def swizzle(self, op: vector.Swizzle) -> str | None:
        source = op.operands[0].type
        lanes = min(self.unit.register_bytes // (4 if source.element is BOOL else source.element.size), 32)
        is_slice = op.lanes == tuple(range(op.lanes[0], op.lanes[0] + len(op.lanes))) and not op.lanes[0] % len(
            op.lanes
        )
        if (
            (is_slice and op.operands[0] not in self.registers)
            or max(source.lanes, len(op.lanes)) <= lanes
            or lanes < 2
        ):
            return Emitter.handlers[vector.Swizzle](self, op)
        return instructions.swizzle_by_registers(self, op, lanes, self.registers)

    @emits(vector.Permute)
    def permute(self, op: Operation) -> str | None:
        value, indices = op.operands
        if self.unit.register_bytes < 32 or value.type.width != 32 or indices.type.width != 32:
            return Emitter.handlers[vector.Permute](self, op)
        return instructions.permute_words(self, value, indices, self.unit.register_bytes // 4)

    @emits(gpu.Clock)
    def clock(self, op: Operation) -> str:
        return self.add(f"call i64 {self.context('ptr', Context.CLOCK)}()")

    @emits(gpu.GridBarrier)
    def wait_for_grid(self, op: Operation) -> None:
        self.cooperation = Cooperation.COOPERATIVE
        self.add_void(f"call void {self.context('ptr', Context.WAIT_FOR_GRID)}()")

    @emits(gpu.GiveWay)
    def give_way(self, op: Operation) -> None:
        self.cooperation = self.cooperation or Cooperation.COOPERATIVE_IF_FEW
        self.add_void(f"call void {self.context('ptr', Context.GIVE_WAY)}()")

    @emits(memory.Allocate)
    def allocate(self, op: Operation) -> str:
        return self.add(f"call ptr {self.context('ptr', Context.ALLOCATE)}({self.typed(op.operands[0])})")

    @emits(memory.Free)
    def free(self, op: Operation) -> None:
        self.add_void(f"call void {self.context('ptr', Context.FREE)}({self.typed(op.operands[0])})")

    def prepare_probes(self, function: flow.Function) -> None:
        """All in one function pass their values in one array."""
        if probes := function.walk(gpu.WarpProbe):
            rows = max(max(len(op.operands) - 3, len(op.results)) for op in probes)
            self.probed = self.add_to_prologue(f"alloca [{rows} x {_PROBED}], align {_CACHE_LINE}")
            self.probe_function = self.context("ptr", Context.PROBE)

    @emits(gpu.WarpProbe)
    def probe(self, op: gpu.WarpProbe) -> None:
        block, warp, active, *values = map(self.typed, op.operands)
        site = self.sites.setdefault(Site(op.kind, *op.location, op.details), len(self.sites))
        for row, value in enumerate(values):
            self.add_void(f"store {value}, {self.probed_row(row)}")
        where = f"i32 {site}, {block}, i32 {self.add(f'trunc {warp} to i32')}, {active}"
        self.add_void(f"call void {self.probe_function}(ptr %context, {where}, ptr {self.probed})")
        for row, result in enumerate(op.results):
            self.names[result] = self.add(f"load {_PROBED}, {self.probed_row(row)}")

    def probed_row(self, row: int) -> str:
        return f"ptr {self.add(f'getelementptr {_PROBED}, ptr {self.probed}, i32 {row}')}, align {_CACHE_LINE}"

    @emits(gpu.Print)
    def print(self, op: Operation) -> str:
        format, *values = op.operands
        array, function = self.array("i64", [self.word(value) for value in values]), self.context("ptr", Context.PRINT)
        return self.add(f"call i32 {function}(ptr %context, {self.typed(format)}, ptr {array}, i32 {len(values)})")

    def word(self, value: Value) -> str:
        if value.type in (I64, F64) or isinstance(value.type, PointerType):
            return self.typed(value)
        return "i64 " + self.add(f"sext {self.typed(value)} to i64")

    @emits(gpu.Trap)
    def trap(self, op: gpu.Trap) -> None:
        message = op.located_message.encode("utf-8", "surrogateescape")
        place = self.array("i32", [self.typed(operand) for operand in op.operands])
        function, text = self.context("ptr", Context.FAIL), self.data(message, len(message) + 1)
        self.add_void(f"call void {function}(ptr %context, ptr {text}, ptr {place}) cold")


_FIRST_BLOCK = """\
  %width = zext i32 {x} to i64
  %height = zext i32 {y} to i64
  %row = udiv i64 %first, %width
  %x.wide = urem i64 %first, %width
  %y.wide = urem i64 %row, %height
  %z.wide = udiv i64 %row, %height
  %x.first = trunc i64 %x.wide to i32
  %y.first = trunc i64 %y.wide to i32
  %z.first = trunc i64 %z.wide to i32
  %some = icmp ult i64 %first, %end
  br i1 %some, label %start, label %done
start:
  %block = phi i64 [%first, %entry], [%block.next, %{last}]
  %x = phi i32 [%x.first, %entry], [%x.next, %{last}]
  %y = phi i32 [%y.first, %entry], [%y.next, %{last}]
  %z = phi i32 [%z.first, %entry], [%z.next, %{last}]"""

_NEXT_BLOCK = """\
  %x.up = add i32 %x, 1
  %x.wraps = icmp eq i32 %x.up, {x}
  %x.next = select i1 %x.wraps, i32 0, i32 %x.up
  %y.carry = zext i1 %x.wraps to i32
  %y.up = add i32 %y, %y.carry
  %y.wraps = icmp eq i32 %y.up, {y}
  %y.next = select i1 %y.wraps, i32 0, i32 %y.up
  %z.carry = zext i1 %y.wraps to i32
  %z.next = add i32 %z, %z.carry
  %block.next = add i64 %block, 1
  %more = icmp ult i64 %block.next, %end
  br i1 %more, label %start, label %done
done:
  ret void"""
