"""One kernel: the function that runs a block of it, and the launch function that calls that."""

from __future__ import annotations

from typing import ClassVar

from crosslane.abi import cpu
from crosslane.abi.executable import MAX_GRID, Cooperation, Dim3, LaunchShape
from crosslane.abi.layout import Pointer, Scalar
from crosslane.core.ir import Module, Operation, Value
from crosslane.core.types import F64, Space
from crosslane.dialects import flow, gpu, memory
from crosslane.targets.cpp.declarations import Declarations
from crosslane.targets.cpp.emitter import Emitter
from crosslane.targets.cpp.spelling import byte_array, comment, container_width, indented, listed, string, type_name
from crosslane.targets.cpp.text import Expressions
from crosslane.transforms.expand_narrow_floats import is_narrow_arithmetic

_CACHE_LINE = 64
_LARGEST_ON_STACK = 256  # bytes of one local; a thread's stack may be small


def _braced(size: Dim3) -> str:
    return "{{{}, {}, {}}}".format(*size)


class KernelEmitter(Emitter):
    MAX_SHARED_BYTES = cpu.MAX_SHARED_BYTES

    def __init__(self, module: Module, declarations: Declarations, shape: LaunchShape | None, shared: int) -> None:
        """`shared` is the static shared memory that the source declared, in bytes."""
        super().__init__()
        (self.kernel,) = module.walk(flow.Function)
        self.symbols = module.symbols()
        self.declarations = declarations
        self.function = declarations.functions[self.kernel.symbol]
        self.shape, self.shared_bytes = shape, shared
        self.cooperation = Cooperation.INDEPENDENT
        self.constants: dict[str, str] = {}  # from an expression to its name in the prologue
        self.addresses: dict[str, str] = {}
        self.scratch_bytes = 0
        self.scratch_alignment = max([_CACHE_LINE, *(op.alignment for op in module.walk(memory.Global))])
        for parameter, argument in zip(self.function.parameters, self.kernel.body.arguments, strict=True):
            self.texts[argument] = f"the_{parameter.name}"
        if any(container_width(result.type) > 64 for op in self.kernel.walk() for result in op.results):
            self.support.add("wide")
        self.body = self.region(self.kernel.body)
        self.scratch_bytes += -self.scratch_bytes % self.scratch_alignment

    @classmethod
    def accepts(cls, op: Operation) -> bool:
        is_symbol = isinstance(op, Module | flow.Function | memory.Global)
        return is_symbol or (super().accepts(op) and not is_narrow_arithmetic(op))

    def definitions(self) -> list[str]:
        """These belong within the support's namespace, where no name of the user's is seen."""
        function, shape = self.function, self.shape
        facts = [
            string(function.signature.name),
            f"Cooperation::{self.cooperation.name.lower()}",
            _braced(shape.max_grid if shape else MAX_GRID),
            _braced(shape.block if shape else (0, 0, 0)),
            *map(str, (function.max_threads, self.MAX_SHARED_BYTES - self.shared_bytes)),
            *map(str, (self.scratch_bytes, self.scratch_alignment)),
        ]
        arguments = self.kernel.body.arguments
        parameters = [f"{type_name(value.type)} {self.of(value)}" for value in arguments]
        own = ["Launch& launch", "Dim3 block_id", "Address scratch"]
        body = [*self.prologue, *self.body]
        unused = [name for name in ("launch", "block_id", "scratch") if not any(name in line for line in self.prologue)]
        unused += [self.of(value) for value in arguments if not value.users]
        marked = ["[[maybe_unused]] " * (p.rpartition(" ")[2] in unused) + p for p in own + parameters]
        passed = ["launch", "block_id", "scratch", *map(self.of, arguments)]
        geometry = ["Dim3 grid", "Dim3 block", "std::size_t shared_bytes"]
        start = [
            *listed("static constexpr Kernel kernel{", facts, "};"),
            f"return launch_kernel(kernel, grid, block, shared_bytes, [=]({', '.join(own)}) {{",
            *indented(listed(f"block_of_{function.unique_name}(", passed, ");")),
            "});",
        ]
        return [
            comment(f"One block of {function.signature.name}, from {self.kernel.location}"),
            *listed(f"static void block_of_{function.unique_name}(", marked, ") {"),
            *indented(body),
            "}",
            "",
            *listed(f"static Status launch_of_{function.unique_name}(", geometry + parameters, ") {"),
            *indented(start),
            "}",
        ]

    def launch_function(self, support: str) -> list[str]:
        """`support` is the namespace of the `definitions`."""
        function, passed = self.function, list(self.function.geometry)
        for parameter in function.parameters:
            name, layout = parameter.name, parameter.layout
            if isinstance(layout, Scalar):
                passed.append(f"{name}.bits" if layout.dtype.endswith("float16") else name)
            else:
                passed.append(f"reinterpret_cast<std::uintptr_t>({'&' * (not isinstance(layout, Pointer))}{name})")
        call = listed(f"return {support}::launch_of_{function.unique_name}(", passed, ");")
        return [*function.head(" {"), *indented(call), "}"]

    def named(self, type: str, prefix: str, expression: str) -> str:
        """Read once, since the C++ compiler must assume that any store changes it."""
        if expression not in self.constants:
            name = self.constants[expression] = self.fresh(prefix) if prefix.endswith("_") else prefix
            self.prologue.append(f"const {type} {name} = {expression};")
        return self.constants[expression]

    def in_scratch(self, prefix: str, size: int, alignment: int) -> str:
        offset = self.scratch_bytes + -self.scratch_bytes % max(alignment, _CACHE_LINE)
        self.scratch_bytes, self.scratch_alignment = offset + size, max(alignment, self.scratch_alignment)
        return self.named("Address", prefix, f"scratch + {offset}u")

    def local(self, op: memory.Local) -> str:
        if op.size > _LARGEST_ON_STACK:
            return self.in_scratch("local_", op.size, op.alignment)
        name = self.fresh("bytes_")
        self.prologue.append(f"alignas({op.alignment}) u8 {name}[{max(op.size, 1)}] = {{}};")
        return self.named("Address", "local_", f"address_of({name})")

    def address(self, op: memory.Address) -> str:
        if op.symbol not in self.addresses:
            found = self.symbols[op.symbol]
            assert isinstance(found, memory.Global)
            self.addresses[op.symbol] = self.place(found)
        return self.addresses[op.symbol]

    def place(self, op: memory.Global) -> str:
        if op.dynamic:
            return self.named("Address", "dynamic_shared", "scratch + launch.kernel.scratch_bytes")
        if op.space == Space.SHARED:
            return self.in_scratch("shared_", op.size, op.alignment)
        if op.variable:
            return self.named(
                "Address", "variable_", f"address_of(&all_variables().{self.declarations.members[op.symbol]})"
            )
        name, head = self.fresh("bytes_"), f"alignas({op.alignment}) static const u8"
        self.prologue += byte_array(f"{head} {name}[{max(op.size, 1)}]", bytes.fromhex(op.data).rstrip(b"\0"))
        return self.named("Address", "data_", f"address_of({name})")

    def coordinate(self, op: gpu.Coordinate) -> str:
        whole = {gpu.BlockId: "block_id", gpu.BlockSize: "launch.block", gpu.GridSize: "launch.grid"}[type(op)]
        axis = "xyz"[op.axis]
        return self.named("u32", f"{op.name.removeprefix('gpu.')}_{axis}", f"{whole}.{axis}")

    def wait_for_grid(self, op: Operation) -> str:
        self.cooperation = Cooperation.COOPERATIVE
        return "if (!launch.wait_for_grid()) return"

    def give_way(self, op: Operation) -> str:
        self.cooperation = self.cooperation or Cooperation.COOPERATIVE_IF_FEW
        return "if (!launch.give_way()) return"

    def heap(self, op: Operation) -> str:
        self.support.add("heap")
        operand = self.of(op.operands[0])
        return f"heap().allocate({operand})" if op.results else f"if (!heap().release(launch, {operand})) return"

    def print(self, op: Operation) -> str:
        def word(value: Value) -> str:
            if value.type is F64:
                return f"bit_cast<u64>({self.of(value)})"
            return self.of(value) if value.type.width == 64 else f"u64({self.signed(value)})"

        self.support.add("print")
        format, *values = op.operands
        return f"print({self.of(format)}, {{{', '.join(map(word, values))}}})"

    def trap(self, op: gpu.Trap) -> str:
        block, thread = (", ".join(map(self.of, op.operands[start : start + 3])) for start in (0, 3))
        return f"return launch.fail({string(op.located_message)}, {{{block}}}, {{{thread}}})"

    expressions: ClassVar[Expressions] = {
        **Emitter.expressions,
        memory.Local: local,
        memory.Address: address,
        memory.Allocate: heap,
        memory.Free: heap,
        **dict.fromkeys((gpu.BlockId, gpu.BlockSize, gpu.GridSize), coordinate),
        gpu.DynamicSharedSize: lambda out, op: out.named("u32", "shared_bytes", "launch.dynamic_shared_bytes"),
        gpu.Clock: lambda out, op: "nanoseconds()",
        gpu.GridBarrier: wait_for_grid,
        gpu.GiveWay: give_way,
        gpu.Print: print,
        gpu.Trap: trap,
    }
