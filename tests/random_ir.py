"""Seeded random IR, for judging analyses and passes with the interpreter.

A program is one kernel with nested flow, calls, ballots, locals, type punning and copies. It has no races, always
ends, and never divides by zero. Its `nsw` promises are made after a trial run, wherever no active thread overflowed,
so they hold where they stand but often nowhere else.
"""

import random
from collections import defaultdict
from unittest import mock

import numpy as np
from building import add_function

from crosslane.abi.encoding import encode
from crosslane.abi.interface import Parameter, Signature
from crosslane.abi.layout import Pointer
from crosslane.core.ir import Module
from crosslane.core.types import BOOL, F32, F64, I8, I16, I32, I64, PTR, Space, pointer
from crosslane.dialects import arith, flow, gpu, memory
from crosslane.interpreter import Interpreter, control, launch

THREADS = 4
BUFFER = 32  # the bytes that a thread has behind each pointer
INTEGERS = (BOOL, I8, I32, I32, I32, I64)
STORED = (I8, I16, I32, I32, I64, F32, F64)
PREDICATES = arith.ICompare.declared["predicate"].choices
DIVISIONS = (arith.SDiv, arith.UDiv, arith.SRem, arith.URem)
SHIFTS = (arith.Shl, arith.LShr, arith.AShr)
BINARY = (
    *(arith.Add, arith.Add, arith.Add, arith.Sub, arith.Mul, arith.And, arith.And, arith.Or, arith.Xor),
    *(arith.SMin, arith.SMax, arith.UMin, arith.UMax, *DIVISIONS, *SHIFTS),
)


def edge_values(type):
    low, high = type.signed_range
    numbers = (0, 1, 2, 3, -1, -2, low, low + 1, high, high - 1, type.width - 1, type.width, 1 << type.width // 2)
    return sorted({number & type.mask for number in numbers})


def random_bits(rng, type):
    choices = (rng.choice(edge_values(type)), rng.randrange(9), 1 << rng.randrange(6), rng.getrandbits(type.width))
    return rng.choice(choices) & type.mask


def random_program(seed):
    module = _Generator(random.Random(seed)).module
    trace = traced(module)
    for op in module.walk(arith.Wrapping):
        op.nsw = op not in trace.overflowed and random.Random(f"{seed} {len(trace.seen[op.result])}").random() < 0.8
    return module


def results_of(module):
    """The kernel's memory afterwards. Its first two arguments are the same array."""
    rng = random.Random(0)
    data = np.array([random_bits(rng, I32) for _ in range(THREADS * BUFFER // 4)], np.uint32)
    sums = np.zeros(THREADS, np.uint64)
    launch(module, "kernel", 1, THREADS, data, data, sums)
    return data.tolist(), sums.tolist()


class Trace(dict):
    """Stands in for the interpreter's table of values, and notes all that each has held."""

    def __init__(self):
        self.seen = defaultdict(set)
        self.columns = defaultdict(list)
        self.overflowed = set()

    def __setitem__(self, value, column):
        super().__setitem__(value, column)
        self.seen[value].update(column.values())
        self.columns[value].append(column)
        if isinstance(op := value.op, arith.Wrapping):
            low, high = value.type.signed_range
            for lane in column:
                if not low <= type(op).meaning(*(v.type.signed(self[v][lane]) for v in op.operands)) <= high:
                    self.overflowed.add(op)

    def update(self, pairs):
        for value, column in pairs:
            self[value] = column


def traced(module):
    trace = Trace()

    class TracingFrame(control.Frame):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.values = trace

    with mock.patch.object(Interpreter, "frame_type", TracingFrame), mock.patch.object(control, "Frame", TracingFrame):
        results_of(module)
    return trace


class _Generator:
    def __init__(self, rng):
        self.rng = rng
        self.module = Module.empty()
        self.callees = []
        for number in range(rng.randrange(3)):
            self.function(f"callee{number}")
        self.kernel()

    def function(self, symbol):
        self.b, sums, buffer, *self.values = add_function(self.module, symbol, PTR, PTR, I32, I64)
        self.sums, self.pointers, self.locals = sums, [buffer], []
        function = self.b.region.owner
        self.targets = [(function, [I32])]
        self.statements(3, 2)
        self.b.close(function.body, self.value(I32))
        self.callees.append(symbol)

    def kernel(self):
        self.b, *arrays = add_function(self.module, "kernel", *[pointer(Space.GLOBAL)] * 3)
        b, function = self.b, self.b.region.owner
        parameters = tuple(Parameter(f"p{index}", Pointer(), 8 * index) for index in range(3))
        function.signature = encode(Signature("kernel", "kernel", parameters, 24))
        with b.inside(self.module.body):
            b.op(memory.Global, symbol="tile", space=Space.SHARED, size=THREADS * BUFFER, alignment=8)
            table = self.rng.randbytes(BUFFER - 3).hex()
            b.op(memory.Global, symbol="table", space=Space.CONSTANT, size=BUFFER, alignment=8, data=table)
        thread = b(gpu.ThreadId, axis=0, limit=THREADS)
        tile = b(memory.Address, type=pointer(Space.SHARED), symbol="tile")
        self.pointers = [self.generic(b.offset(array, (thread, BUFFER))) for array in (*arrays[:2], tile)]
        self.sums = self.generic(b.offset(arrays[2], (thread, 8)))
        self.values = [thread, b.load(self.pointers[0], I32), b.load(b.offset(self.pointers[0], constant=8), I64)]
        self.locals, self.targets = [], [(function, [])]
        self.copy_whole(self.pointers[2])
        self.pointers.append(self.local())
        self.statements(12, 3)
        b.close(function.body)

    # Values.

    def generic(self, address):
        return self.b(memory.Cast, address, type=PTR)

    def value(self, type):
        rng, b = self.rng, self.b
        if type is PTR:
            return rng.choice(self.pointers)
        if type is BOOL and rng.random() < 0.6:
            left = self.value(rng.choice(INTEGERS[1:]))
            return b.compare(rng.choice(PREDICATES), left, self.value(left.type))
        if rng.random() < 0.25:
            return b.bits(type, random_bits(rng, type))
        value = rng.choice(self.values[-rng.choice((2, 6, 99)) :])
        return b.resize(value, type, signed=rng.random() < 0.5)

    def expression(self):
        rng, b, type = self.rng, self.b, self.rng.choice(INTEGERS)
        if rng.random() < 0.15:
            return b.select(self.value(BOOL), self.value(type), self.value(type))
        if rng.random() < 0.05:
            return b(rng.choice((arith.PopCount, arith.LeadingZeros, arith.TrailingZeros)), self.value(type))
        kind, left, right = rng.choice(BINARY), self.value(type), self.value(type)
        if kind in DIVISIONS and not right.constant:
            right = b.binary(rng.choice((arith.UMax, arith.Or)), right, 1)
        return b(kind, left, right)

    def observe(self, value):
        b = self.b
        b.store(self.sums, b(arith.Add, b.binary(arith.Mul, b.load(self.sums, I64), 1000003), b.resize(value, I64)))

    # Memory.

    def buffer(self):
        return self.rng.choice(self.locals if self.locals and self.rng.random() < 0.7 else self.pointers)

    def local(self):
        address = self.generic(self.b.local(BUFFER, 8))
        self.copy_whole(address)
        return address

    def copy_whole(self, address):
        b, size, choice = self.b, self.b.constant(I64, BUFFER), self.rng.randrange(3)
        if choice == 0:
            b.op(memory.Fill, address, self.value(I8), size, alignment=8)
        else:
            table = self.generic(b(memory.Address, type=pointer(Space.CONSTANT), symbol="table"))
            b.op(memory.Copy, address, table if choice == 1 else self.pointers[0], size, alignment=8)

    def place(self, size):
        """An address with room for `size` bytes, and its alignment."""
        rng, b = self.rng, self.b
        if rng.random() < 0.15:
            index = b.binary(arith.And, self.value(rng.choice((I8, I32, I64))), 1)
            index = b.binary(rng.choice((arith.Add, arith.Mul)), index, 2)
            return b.offset(self.buffer(), (b.resize(index, I64, signed=rng.random() < 0.5), size)), size
        if rng.random() < 0.2:
            return b.offset(self.buffer(), constant=rng.randrange(12)), 1
        return b.offset(self.buffer(), constant=size * rng.randrange(2)), size

    def access(self):
        rng, b, type = self.rng, self.b, self.rng.choice(STORED)
        bits = {F32: I32, F64: I64}.get(type, type)
        address, alignment = self.place(type.size)
        if rng.random() < 0.5:
            b.store(address, b.bitcast(self.value(bits), type), alignment)
        else:
            self.values.append(b.bitcast(b.load(address, type, alignment), bits))
            self.observe(self.values[-1])

    def bulk(self):
        rng, b, alignment = self.rng, self.b, self.rng.choice((1, 2, 4, 8))
        halves = rng.sample((0, BUFFER // 2), 2)  # so that the two sides never overlap
        to, source = (b.offset(self.buffer(), constant=half + alignment * rng.randrange(2)) for half in halves)
        size = b.constant(I64, rng.randrange(9)) if rng.random() < 0.85 else b.binary(arith.And, self.value(I64), 7)
        if rng.random() < 0.7:
            b.op(memory.Copy, to, source, size, alignment=alignment)
        else:
            b.op(memory.Fill, to, self.value(I8), size, alignment=alignment)

    # Statements.

    def statements(self, most, depth):
        rng, b = self.rng, self.b
        is_pure = most < 4 and rng.random() < 0.35  # so that some branches can be flattened
        for _ in range(rng.randint(most // 2, most)):
            choice = rng.random()
            if choice < 0.35 and depth:
                self.construct(depth - 1, rng.choice((flow.If, flow.If, flow.If, flow.Scope, flow.Switch, flow.Loop)))
            elif choice < 0.55 or is_pure:
                self.values.append(self.expression())
            elif choice < 0.75:
                self.access()
            elif choice < 0.81:
                self.bulk()
            elif choice < 0.86:
                self.locals.append(self.local())
            elif choice < 0.89:
                self.pointers.append(b.select(self.value(BOOL), self.value(PTR), self.value(PTR)))
            elif choice < 0.93 and self.callees:
                operands = self.sums, self.buffer(), self.value(I32), self.value(I64)
                self.values.append(b(flow.Call, *operands, type=I32, callee=rng.choice(self.callees)))
            else:
                self.values.append(b(gpu.Ballot, b.constant(I32, -1), self.value(BOOL)))
                self.observe(self.values[-1])
        if not is_pure:
            self.observe(self.value(I64))

    def construct(self, depth, kind):
        rng, b = self.rng, self.b
        types = [rng.choice((*INTEGERS, PTR)) for _ in range(rng.randrange(3))]
        if kind is flow.Loop:
            starts = [self.value(rng.choice((*INTEGERS, PTR))) for _ in range(rng.randrange(1, 4))]
            op = b.loop(b.constant(I32, 0), *starts, types=types)
        elif kind is flow.Switch:
            op = b.op(kind, b.binary(arith.And, self.value(I32), 3), types=types, cases=((0,), (2, 3)))
        else:
            op = b.op(kind, *[self.value(BOOL)] * (kind is flow.If), types=types)
        for region in op.regions:
            saved = list(self.values), list(self.pointers), list(self.locals), list(self.targets)
            self.targets.append((op, types))
            with b.inside(region):
                if kind is flow.Loop:
                    self.loop_body(op, depth)
                else:
                    self.statements(rng.choice((0, 1, 3)), depth)
                    self.jump(*(self.targets[-1] if rng.random() < 0.8 else rng.choice(self.targets[-3:])))
            self.values, self.pointers, self.locals, self.targets = saved
        self.learn(op.results)

    def learn(self, values):
        for value in values:
            (self.pointers if value.type is PTR else self.values).append(value)

    def jump(self, target, types):
        if callable(types):
            self.b.continue_(target, *types())
        else:
            self.b.exit(target, *map(self.value, types))

    def loop_body(self, loop, depth):
        rng, b = self.rng, self.b
        turn, *others = loop.body.arguments
        self.learn(loop.body.arguments)
        self.leave_when(b.compare(rng.choice(("sge", "ugt", "eq")), turn, rng.randrange(6)), loop)
        if others[0].type is not PTR and rng.random() < 0.6:
            self.leave_when(b.compare(rng.choice(PREDICATES), others[0], self.value(others[0].type)), loop)

        def following():
            return b.binary(arith.Add, turn, 1), *map(self.stepped, others)

        self.targets += [(loop, following)] * rng.randrange(2)
        self.statements(3, depth)
        self.jump(loop, following)

    def leave_when(self, condition, loop):
        branch = self.b.op(flow.If, condition if (side := self.rng.randrange(2)) == 0 else self.b.invert(condition))
        with self.b.inside(branch.regions[side]):
            self.jump(loop, [result.type for result in loop.results])
        self.b.close(branch.regions[1 - side])

    def stepped(self, argument):
        rng, type = self.rng, argument.type
        if type is PTR or rng.random() < 0.2:
            return rng.choice((argument, self.value(type)))
        amount = self.value(type) if rng.random() < 0.4 else self.b.constant(type, rng.choice((1, 1, 2, 4, 64, -1)))
        kind = rng.choice((arith.Add,) * 5 + (arith.Sub, arith.Mul, *SHIFTS, *DIVISIONS[: 2 * bool(amount.constant)]))
        return self.b(kind, argument, amount)
