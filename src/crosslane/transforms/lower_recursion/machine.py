"""The function that runs a group's steps in a loop."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from crosslane.analysis.structure import containing
from crosslane.core.ir import Module, Operation, Value
from crosslane.core.types import I32, Type
from crosslane.dialects import arith, flow, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.transforms.lower_recursion.frames import Frame
from crosslane.transforms.lower_recursion.steps import Step, Steps, is_tail_call
from crosslane.transforms.spread_locals import MAX_LOCAL_BYTES

MIN_DEPTH = 128  # large frames get a larger stack
_CACHE_LINE = 64  # between the stacks of neighbouring threads, which would otherwise share a set of the cache


class StackBytes(NamedTuple):
    usual: int = 32 * 1024  # 32 times CUDA's default
    most: int = MAX_LOCAL_BYTES


class Machine:
    """All frames have one size, so a thread's place is a depth and a step. It uses up the `members`."""

    def __init__(self, members: Module, in_lockstep: bool, stack: StackBytes) -> None:
        self.members = members.symbols()
        self.in_lockstep = in_lockstep
        self.function = flow.Function()
        self.b = b = Builder(self.function.body)
        self.stack, self.depth, self.next_step = b.local(0, 1), b.variable(I32), b.variable(I32)
        self.registers: dict[tuple[Type, int], Value] = {}
        self.addresses: list[memory.Offset] = []
        self.tail_calls: set[Operation] = set()
        self.frames: list[Frame] = []
        self.steps = {symbol: self.cut(member) for symbol, member in self.members.items()}
        self.numbers = {step: n for n, step in enumerate(s for steps in self.steps.values() for s in steps.in_order)}
        alignment = max(frame.alignment for frame in self.frames)
        self.frame_size = -(-max(frame.size for frame in self.frames) // alignment) * alignment
        room = min(max(stack.usual, MIN_DEPTH * self.frame_size), stack.most - _CACHE_LINE)
        self.max_depth = max(room // self.frame_size, 1)
        assert isinstance(self.stack.op, memory.Local)
        self.stack.op.size, self.stack.op.alignment = self.max_depth * self.frame_size + _CACHE_LINE, alignment

    def cut(self, member: Operation) -> Steps:
        calls = [call for call in member.walk(flow.Call) if call.callee in self.members]
        holders = containing(calls)
        locals = [local for local in member.walk(memory.Local) if local.owner in holders]
        if not locals and not self.in_lockstep:
            self.tail_calls.update(call for call in calls if is_tail_call(call))
        steps = Steps(member, calls, self.in_lockstep)
        self.frames.append(frame := Frame(steps, locals, self.in_frame))
        frame.carry_values()
        return steps

    def in_frame(self, b: Builder, offset: int) -> Value:
        """The stride is filled in once the size of a frame is known."""
        self.addresses.append(b.op(memory.Offset, self.stack, b.load(self.depth, I32), strides=(0,), constant=offset))
        return self.addresses[-1].result

    def build(self, entry: str) -> flow.Function:
        b, function, member = self.b, self.function, self.members[entry]
        function.symbol = entry
        b.location = function.location = member.location
        finished = len(self.numbers)
        b.store(self.depth, b.constant(I32, 0))
        b.store(self.in_frame(b, 0), b.constant(I32, finished))
        self.send(b, [function.body.add_argument(argument.type) for argument in member.body.arguments])
        b.store(self.next_step, b.constant(I32, self.numbers[self.steps[entry].entry]))
        returned = [value.type for exit in list(member.jumps)[:1] for value in exit.operands]
        self.loop = b.loop()
        with b.inside(self.loop.body):
            if self.in_lockstep:
                self.wait_for_lanes_behind()
            choice = b.op(flow.Switch, b.load(self.next_step, I32), cases=tuple((n,) for n in range(finished)))
            b.op(flow.Unreachable)
        with b.inside(choice.regions[-1]):
            b.exit(self.loop)
        if member.jumps:
            b.exit(function, *self.receive(b, returned))
        else:
            b.op(flow.Unreachable)
        for steps in self.steps.values():
            self.connect(steps)
        for step, number in self.numbers.items():
            start = Builder.at_start(step.holder.body)
            received = self.receive(start, [parameter.type for parameter in step.parameters])
            for parameter, value in zip(step.parameters, received, strict=True):
                parameter.replace_with(value)
            choice.regions[number].take(step.holder.body)
        for address in self.addresses:
            address.strides = (self.frame_size,)
        return function

    def wait_for_lanes_behind(self) -> None:
        """The deepest call goes first, and within it the step that is first in the text."""
        b, count = self.b, len(self.numbers) + 1
        order = b(arith.Sub, b.load(self.next_step, I32), b.binary(arith.Mul, b.load(self.depth, I32), count))
        with b.when(b.compare("ne", order, b(gpu.WarpReduce, b(gpu.ActiveMask), order, kind="smin"))):
            b.continue_(self.loop)

    def connect(self, steps: Steps) -> None:
        for op, step in steps.target_of.items():
            b = self.replacing(op)
            if isinstance(op, flow.Call):
                self.call(b, op, step)
            else:
                self.go_to(b, b.constant(I32, self.numbers[step]), op.operands)
            op.erase()
        for exit in list(steps.function.jumps):
            b = self.replacing(exit)
            step_number = b.load(self.in_frame(b, 0), I32)
            b.store(self.depth, b.binary(arith.Sub, b.load(self.depth, I32), 1))
            self.go_to(b, step_number, exit.operands)
            exit.erase()

    def replacing(self, op: Operation) -> Builder:
        if op.next:
            op.next.erase()
        return Builder.before(op)

    def call(self, b: Builder, call: flow.Call, back: Step) -> None:
        if call not in self.tail_calls:
            depth = b.binary(arith.Add, b.load(self.depth, I32), 1)
            with b.when(b.compare("sge", depth, self.max_depth)):
                b.op(gpu.Trap, message=f"stack overflow: this recursion has room for {self.max_depth:,} calls")
                b.op(flow.Unreachable)
            b.store(self.depth, depth)
            b.store(self.in_frame(b, 0), b.constant(I32, self.numbers[back]))
        self.go_to(b, b.constant(I32, self.numbers[self.steps[call.callee].entry]), call.operands)

    def go_to(self, b: Builder, step_number: Value, values: list[Value]) -> None:
        self.send(b, values)
        b.store(self.next_step, step_number)
        b.continue_(self.loop)

    def send(self, b: Builder, values: list[Value]) -> None:
        for register, value in zip(self.registers_for([value.type for value in values]), values, strict=True):
            b.store(register, value)

    def receive(self, b: Builder, types: list[Type]) -> list[Value]:
        return [b.load(register, type) for register, type in zip(self.registers_for(types), types, strict=True)]

    def registers_for(self, types: list[Type]) -> Iterator[Value]:
        """Variables that take values from one step to the next. All steps share them, so the loop carries few."""
        used: Counter[Type] = Counter()
        for type in types:
            used[type] += 1
            if (type, used[type]) not in self.registers:
                self.registers[type, used[type]] = Builder.at_start(self.function.body).variable(type)
            yield self.registers[type, used[type]]
