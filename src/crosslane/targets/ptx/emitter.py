"""Entry points for NVIDIA, and the `gpu` operations."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import ClassVar

from crosslane.abi.executable import LaunchShape
from crosslane.abi.interface import Signature
from crosslane.abi.nvidia import ARCHITECTURES
from crosslane.core.ir import Module, Operation
from crosslane.core.types import F32, I32, Space, Type, space_of
from crosslane.dialects import arith, flow, gpu, memory, ptx
from crosslane.errors import CompileError
from crosslane.targets.gpu import GpuEmitter
from crosslane.targets.gpu.estimates import ReciprocalEstimate
from crosslane.targets.gpu.limits import parameter_bytes
from crosslane.targets.llvm import emits
from crosslane.targets.ptx import assembly, atomics, lanes, numbers, streaming, system_calls, variables
from crosslane.targets.ptx.builtins import WordInstruction
from crosslane.targets.ptx.functions import TANH_VERSION, Instruction
from crosslane.targets.ptx.machines import LARGE_PARAMETERS_VERSION, SMALL_PARAMETER_BYTES, Machine
from crosslane.targets.ptx.moves import PURE, opaque_copy, opaque_value
from crosslane.targets.ptx.nulls import NullKeepingEmitter
from crosslane.targets.ptx.rounding import Rounded, RoundedConversion

_REGISTERS = {gpu.ThreadId: "tid", gpu.BlockId: "ctaid", gpu.BlockSize: "ntid", gpu.GridSize: "nctaid"}
_GLOBAL, _CONSTANT_BANK = 1, 4
_PARAMETER_ADDRESS_VERSION = 77
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*|_[A-Za-z0-9_]+")
_RESERVED = ("WARP_SZ", "function_name", "inlined_at", "vprintf", "malloc", "free", "__assertfail")


class PtxEmitter(NullKeepingEmitter):
    CALLING_CONVENTION = "ptx_kernel"
    # Constant memory is a parameter, the constant bank or global memory. LLVM works out which, as it does for locals.
    ADDRESS_SPACES: ClassVar = dict.fromkeys(Space, 0) | {Space.GLOBAL: _GLOBAL, Space.SHARED: 3}
    SYNC_SCOPES: ClassVar = {"warp": "block", "block": "block", "device": "device", "system": ""}
    handlers: ClassVar = GpuEmitter.handlers | lanes.HANDLERS | system_calls.HANDLERS

    def __init__(self, module: Module, shape: LaunchShape | None, machine: Machine, standalone: bool = False) -> None:
        super().__init__(module, shape, standalone)
        self.machine = machine
        self._runs: dict[Operation, streaming.Run] = {}
        self.version = machine.oldest_version  # of PTX; it rises with what the code needs
        self.constant_bank = variables.constant_bank(module) if standalone else set()
        if standalone:
            variables.refuse_cycles(module)
            for op in filter(variables.has_packed_pointer, self.globals.values()):
                self.require(op, "an initial address in a packed struct", variables.PACKED_POINTER_VERSION)

    def require(self, op: Operation, what: str, version: int = 0, capability: int = 0) -> None:
        if capability > self.machine.capability:
            problem = f"{what} needs sm_{capability}, and this is for {self.machine.name}"
            if capability <= 80:  # the source may have a fallback, which the usual macro hides
                problem += f"; if the source tests __CUDA_ARCH__, define it as {self.machine.capability}0"
            raise CompileError.at(op.location, problem)
        if version > self.machine.newest_version:
            raise CompileError.at(op.location, f"{what} needs PTX {version / 10}, which needs a newer driver")
        self.version = max(self.version, version)

    def require_specific(self, op: Operation, what: str) -> None:
        """Code for a known driver runs on one card only, so it may as well say so."""
        if self.machine.name[-1].isdigit():
            name = self.machine.name + "a"
            if name not in ARCHITECTURES or not self.machine.is_for_one_card:
                wanted = name if name in ARCHITECTURES else "sm_90a"
                raise CompileError.at(op.location, f"{what} needs an architecture such as {wanted}")
            self.require(op, what, ARCHITECTURES[name])
            self.machine = replace(self.machine, name=name)

    def spelt(self, symbol: str) -> str:
        if _NAME.fullmatch(symbol) and symbol not in _RESERVED:
            return symbol
        return "_$" + re.sub(r"[^A-Za-z0-9_]", lambda found: f"${ord(found[0]):x}$", symbol)

    def home_of(self, op: memory.Global) -> int:
        if op.space != Space.CONSTANT:
            return super().home_of(op)
        return _CONSTANT_BANK if op.symbol in self.constant_bank else _GLOBAL

    def by_value(self, name: str, size: int, alignment: int) -> str:
        if self.machine.newest_version >= _PARAMETER_ADDRESS_VERSION:  # before it, LLVM may have to copy the struct
            self.version = max(self.version, _PARAMETER_ADDRESS_VERSION)
        return f'ptr byval([{size} x i8]) align {alignment} readonly "nvvm.grid_constant" {name}'

    def kernel_attributes(self, kernel: flow.Function, signature: Signature) -> str:
        if empty := next((parameter for parameter in signature.parameters if not parameter.layout.size), None):
            raise CompileError.at(kernel.location, f"the parameter '{empty.name}' has no bytes, which PTX forbids")
        if parameter_bytes(kernel, len(self.hidden)) > SMALL_PARAMETER_BYTES:
            self.require(kernel, "a list of parameters this long", LARGE_PARAMETERS_VERSION)
        blocks = f' "nvvm.minctasm"="{signature.min_blocks}"' * bool(signature.min_blocks)
        if self.shape:
            return f'"nvvm.reqntid"="{",".join(map(str, self.shape.block))}"{blocks}'
        return f'"nvvm.maxntid"="{signature.max_threads}"{blocks}' if signature.max_threads else ""

    def special_register(self, name: str, type: str = "i32") -> str:
        return self.call(type, f"llvm.nvvm.read.ptx.sreg.{name}")

    @emits(*_REGISTERS)
    def coordinate(self, op: gpu.Coordinate) -> str:
        name = f"llvm.nvvm.read.ptx.sreg.{_REGISTERS[type(op)]}.{'xyz'[op.axis]}"
        self.declarations[f"declare i32 @{name}()"] = None
        low, high = self.ranges[op.result]
        return self.add(f"call range(i32 {low}, {high + 1}) i32 @{name}()")

    @emits(gpu.ThreadIndex)
    def thread_index(self, op: Operation) -> str:
        index = self.special_register("tid.z")
        for axis in "yx":
            size = self.shape.block["xy".index(axis)] if self.shape else self.special_register(f"ntid.{axis}")
            row = self.add(f"mul nuw nsw i32 {index}, {size}")
            index = self.add(f"add nuw nsw i32 {row}, {self.special_register(f'tid.{axis}')}")
        return index

    @emits(gpu.LaneId)
    def lane_id(self, op: Operation) -> str:
        return self.special_register("laneid")

    @emits(gpu.DynamicSharedSize)
    def dynamic_shared_size(self, op: Operation) -> str:
        return opaque_value(self, op.result.type, "%dynamic_smem_size")

    @emits(gpu.Clock)
    def clock(self, op: Operation) -> str:
        return self.special_register("clock64", "i64")

    @emits(gpu.GiveWay)
    def give_way(self, op: Operation) -> None:
        self.call("void", "llvm.nvvm.nanosleep", "i32 32")

    @emits(memory.Load, memory.Store)
    def access(self, op: memory.PlainAccess) -> str | None:
        if not (run := self._runs.get(op) or streaming.run_from(op)):
            return NullKeepingEmitter.handlers[type(op)](self, op)
        self._runs |= dict.fromkeys(run, run)
        if op is run[0 if op.results else -1]:
            streaming.emit_run(self, run)
        return None

    def atomic(self, op: memory.Atomic, type: Type, operand: str) -> str:
        if atomics.suits_llvm(op, type, self.machine.capability):
            return super().atomic(op, type, operand)
        return atomics.spelt_out(self, op, type, operand)

    @emits(ptx.Assembly)
    def inline_assembly(self, op: ptx.Assembly) -> None:
        assembly.emit_assembly(self, op)

    @emits(memory.Prefetch)
    def prefetch(self, op: Operation) -> None:
        if space_of(op.operands[0].type) in (Space.GLOBAL, Space.GENERIC):
            self.add_void(f'call void asm sideeffect "prefetch.L2 [$0];", "l"(ptr {self.generic(op.operands[0])})')

    @emits(arith.Bitcast)
    def bitcast(self, op: arith.Bitcast) -> str:
        name, type = super().bitcast(op), op.result.type
        return opaque_copy(self, type, f"{type} {name}") if numbers.exposes_sign(op) else name

    @emits(arith.FloatToInt)
    def convert(self, op: arith.FloatToInt) -> str | None:
        return self.float_to_int(op) if op.in_range else numbers.saturating_conversion(self, op)

    @emits(arith.FDiv)
    def quotient(self, op: arith.FDiv) -> str | None:
        if op.approximate and op.result.type is F32:  # `div.approx` would give 0 for the largest divisors
            return self.call("float", "llvm.nvvm.div.full", *map(self.typed, op.operands))
        return GpuEmitter.handlers[arith.FDiv](self, op)

    @emits(ReciprocalEstimate)
    def reciprocal_estimate(self, op: Operation) -> str:
        return self.call("float", "llvm.nvvm.rcp.approx.ftz.f", self.typed(op.operands[0]))

    @emits(Rounded)
    def rounded(self, op: Rounded) -> str:
        return numbers.rounded(self, op)

    @emits(RoundedConversion)
    def rounded_conversion(self, op: RoundedConversion) -> str:
        return numbers.rounded_conversion(self, op)

    @emits(WordInstruction)
    def word_instruction(self, op: WordInstruction) -> str:
        type, count = op.result.type, 1 + len(op.operands)
        text = f"{op.function} {', '.join(f'${number}' for number in range(count))};"
        constraints = ",".join("r" * count if type is I32 else "h" * count)
        return self.add(f'call {type} asm "{text}", "={constraints}"({", ".join(map(self.typed, op.operands))}) {PURE}')

    @emits(Instruction)
    def instruction(self, op: Instruction) -> str:
        if op.function == "tanh.approx":
            self.require(op, "an approximate tanh", TANH_VERSION)
        return numbers.function(self, op)
