"""Entry points for AMD, and the `gpu` and `amd` operations."""

from __future__ import annotations

from typing import ClassVar

from crosslane.abi.executable import LaunchShape
from crosslane.abi.interface import Signature
from crosslane.core.ir import Module, Operation
from crosslane.core.types import F32, F64, Space
from crosslane.dialects import amd, arith, flow, gpu, memory
from crosslane.targets.amdgpu import builtins
from crosslane.targets.amdgpu.instructions import INTRINSICS, MathInstruction
from crosslane.targets.amdgpu.machines import Machine
from crosslane.targets.amdgpu.standalone import PrintBuffer
from crosslane.targets.gpu import GpuEmitter
from crosslane.targets.gpu.estimates import ReciprocalEstimate
from crosslane.targets.llvm import Emitter, emits

_CODE_OBJECT_VERSION = 500
_MAX_THREADS = 1024
_CONSTANT = "ptr addrspace(4)"
_BLOCK_COUNTS, _BLOCK_SIZES, _PRINT_BUFFER = 0, 12, 72  # among the arguments that HIP appends
_GROUP_SEGMENT_SIZE = 28  # in the dispatch packet
_EXACT_DIVIDENDS = 1 << 22
_CYCLES_PER_TICK = 24  # about: the steady counter runs at 100 MHz
# What HIP would otherwise prepare for each launch. A buffer for hostcalls needs a thread, and atomics on PCIe.
_UNUSED = ("hostcall-ptr", "heap-ptr", "multigrid-sync-arg", "default-queue", "completion-action", "queue-ptr")


class AmdEmitter(GpuEmitter):
    CALLING_CONVENTION = "amdgpu_kernel"
    ADDRESS_SPACES: ClassVar = {Space.GENERIC: 0, Space.GLOBAL: 1, Space.SHARED: 3, Space.CONSTANT: 4, Space.PRIVATE: 5}
    SYNC_SCOPES: ClassVar = {"warp": "wavefront", "block": "workgroup", "device": "agent", "system": ""}
    STACK_ADDRESS_SPACE = 5
    EXPORTED = "protected"

    def __init__(self, module: Module, shape: LaunchShape | None, machine: Machine, standalone: bool = False) -> None:
        super().__init__(module, shape, standalone)
        self.machine = machine

    def text(self) -> str:
        version = self.node(f'!{{i32 1, !"amdhsa_code_object_version", i32 {_CODE_OBJECT_VERSION}}}')
        named = [f"!llvm.module.flags = !{{{version}}}"]
        if self.module.walk(PrintBuffer):  # HIP supplies the buffer only to code that lists some format
            unused_format = self.node('!{!"0:0:ffffffff,unused"}')
            named.append(f"!llvm.printf.fmts = !{{{unused_format}}}")
        return super().text() + "\n".join([*named, ""])

    def by_value(self, name: str, size: int, alignment: int) -> str:
        return f"{_CONSTANT} byref([{size} x i8]) align {alignment} {name}"

    def kernel_attributes(self, kernel: flow.Function, signature: Signature) -> str:
        most = self.shape.threads if self.shape else min(signature.max_threads or _MAX_THREADS, _MAX_THREADS)
        words = [f'"amdgpu-no-{name}"' for name in _UNUSED]
        least = most if self.shape else 1
        words += ['"uniform-work-group-size"="true"', f'"amdgpu-flat-work-group-size"="{least},{most}"']
        if self.shape:
            words.append("!reqd_work_group_size " + self.node("!{{i32 {}, i32 {}, i32 {}}}".format(*self.shape.block)))
        return " ".join(words)

    # The launch.

    def field(self, table: str, offset: int, type: str, facts: str = "") -> str:
        start = self.call(_CONSTANT, f"llvm.amdgcn.{table}.ptr")
        address = self.add(f"getelementptr inbounds i8, {_CONSTANT} {start}, i64 {offset}")
        return self.add(f"load {type}, {_CONSTANT} {address}, !invariant.load !{{}}, !noundef !{{}}{facts}")

    def thread_id(self, axis: int) -> str:
        return self.call("i32", f"llvm.amdgcn.workitem.id.{'xyz'[axis]}")

    def extent(self, axis: int) -> str:
        if self.shape:
            return str(self.shape.block[axis])
        size = self.field("implicitarg", _BLOCK_SIZES + 2 * axis, "i16", f", !range !{{i16 1, i16 {_MAX_THREADS + 1}}}")
        return self.add(f"zext i16 {size} to i32")

    @emits(gpu.ThreadId, gpu.BlockSize)
    def within_block(self, op: gpu.Coordinate) -> str:
        return self.thread_id(op.axis) if isinstance(op, gpu.ThreadId) else self.extent(op.axis)

    @emits(gpu.BlockId, gpu.GridSize)
    def within_grid(self, op: gpu.Coordinate) -> str:
        low, high = self.ranges[op.result]
        if isinstance(op, gpu.GridSize):
            bounds = f", !range !{{i32 {low}, i32 {high + 1}}}"
            return self.field("implicitarg", _BLOCK_COUNTS + 4 * op.axis, "i32", bounds)
        name = f"llvm.amdgcn.workgroup.id.{'xyz'[op.axis]}"
        self.declarations[f"declare i32 @{name}()"] = None
        return self.add(f"call range(i32 {low}, {high + 1}) i32 @{name}()")

    @emits(gpu.ThreadIndex)
    def thread_index(self, op: Operation) -> str:
        index = self.thread_id(2)
        for axis in (1, 0):
            row = self.add(f"mul nuw nsw i32 {index}, {self.extent(axis)}")
            index = self.add(f"add nuw nsw i32 {row}, {self.thread_id(axis)}")
        return index

    @emits(gpu.DynamicSharedSize)
    def dynamic_shared_size(self, op: Operation) -> str:
        whole = self.field("dispatch", _GROUP_SEGMENT_SIZE, "i32")
        return self.add(f"sub i32 {whole}, {self.call('i32', 'llvm.amdgcn.groupstaticsize')}")

    @emits(PrintBuffer)
    def print_buffer(self, op: Operation) -> str:
        return self.field("implicitarg", _PRINT_BUFFER, self.type(op.result.type))

    @emits(gpu.Clock)
    def clock(self, op: Operation) -> str:
        if self.machine.generation == 11:  # it counts cycles in only 20 bits
            return self.add(f"mul i64 {self.call('i64', 'llvm.readsteadycounter')}, {_CYCLES_PER_TICK}")
        return self.call("i64", "llvm.amdgcn.s.memtime" if self.machine.generation < 11 else "llvm.readcyclecounter")

    @emits(gpu.GiveWay)
    def give_way(self, op: Operation) -> None:
        self.call("void", "llvm.amdgcn.s.sleep", "i32 1")

    @emits(gpu.Trap)
    def trap(self, op: Operation) -> None:
        self.call("void", "llvm.trap")

    @emits(memory.Prefetch)
    def prefetch(self, op: Operation) -> None:
        """There is no instruction for it."""

    # Threads together.

    @emits(gpu.Barrier, amd.WaveBarrier)
    def barrier(self, op: Operation) -> None:
        scope, name = ("block", "s") if isinstance(op, gpu.Barrier) else ("warp", "wave")
        self.add_void(f"fence {self.sync_scope(scope)}release")
        self.call("void", f"llvm.amdgcn.{name}.barrier")
        self.add_void(f"fence {self.sync_scope(scope)}acquire")

    @emits(gpu.LaneId)
    def lane_id(self, op: gpu.LaneId) -> str:
        lane = self.call("i32", "llvm.amdgcn.mbcnt.lo", "i32 -1", "i32 0")
        if op.lanes == 64:
            lane = self.call("i32", "llvm.amdgcn.mbcnt.hi", "i32 -1", f"i32 {lane}")
        return lane

    @emits(amd.Ballot)
    def ballot(self, op: Operation) -> str:
        return self.call(op.result.type.text, f"llvm.amdgcn.ballot.{op.result.type.text}", self.typed(op.operands[0]))

    @emits(amd.Permute)
    def permute(self, op: Operation) -> str:
        return self.call("i32", "llvm.amdgcn.ds.bpermute", *map(self.typed, op.operands))

    @emits(amd.Swizzle)
    def swizzle(self, op: amd.Swizzle) -> str:
        return self.call("i32", "llvm.amdgcn.ds.swizzle", self.typed(op.operands[0]), f"i32 {op.pattern}")

    # Arithmetic.

    def dividend(self, op: arith.Division) -> str:
        """Hides its range from LLVM, whose shortcuts for narrow operands are not exact.

        It divides 24 bits as floats, which may round up, and cuts `short(-32768) / short(-1)` back to 16 bits.
        """
        (top, bottom), name = op.operands, super().dividend(op)
        low, high = self.ranges[top]
        if bottom.constant is not None or top.type.width not in (32, 64) or 0 <= low <= high < _EXACT_DIVIDENDS:
            return name
        whole, real = self.type(top.type), F32 if top.type.width == 32 else F64
        number = f"{self.type(real)} " + self.add(f"bitcast {whole} {name} to {self.type(real)}")
        hidden = self.call(self.type(real), f"llvm.arithmetic.fence.{real.text}", number)
        return self.add(f"bitcast {self.type(real)} {hidden} to {whole}")

    @emits(builtins.WordInstruction)
    def word_instruction(self, op: builtins.WordInstruction) -> str:
        _, arguments = builtins.INTRINSICS[op.function]
        operands = [self.typed(operand) for operand in op.operands]
        return self.call("i32", f"llvm.{op.function}", *(argument.format(*operands) for argument in arguments))

    @emits(ReciprocalEstimate)
    def reciprocal_estimate(self, op: Operation) -> str:
        return self.call("float", "llvm.amdgcn.rcp.f32", self.typed(op.operands[0]))

    @emits(MathInstruction)
    def math(self, op: MathInstruction) -> str:
        name = ".".join(["llvm", INTRINSICS[op.function][0], *(operand.type.text for operand in op.operands)])
        return self.call(self.type(op.result.type), name, *map(self.typed, op.operands))

    @emits(arith.FDiv)
    def float_divide(self, op: arith.FDiv) -> str | None:
        """An approximation is spelt out: marked by `!fpmath`, it would also replace a like division that is exact."""
        if not op.approximate or op.result.type is not F32:
            return Emitter.handlers[arith.FDiv](self, op)
        top, bottom = (self.call("float", "llvm.amdgcn.frexp.mant.f32", self.typed(x)) for x in op.operands)
        up, down = (self.call("i32", "llvm.amdgcn.frexp.exp.i32.f32", self.typed(x)) for x in op.operands)
        quotient = self.add(f"fmul float {top}, {self.call('float', 'llvm.amdgcn.rcp.f32', f'float {bottom}')}")
        return self.call("float", "llvm.ldexp.f32.i32", f"float {quotient}", "i32 " + self.add(f"sub i32 {up}, {down}"))
