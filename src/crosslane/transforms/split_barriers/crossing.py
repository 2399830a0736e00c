"""Values that are made in one per-thread region and used beyond it."""

from __future__ import annotations

from crosslane.analysis.cost import cost_of
from crosslane.analysis.locals import uses_of
from crosslane.analysis.loops import is_spin_loop
from crosslane.core.ir import Module, Operation, Value
from crosslane.core.types import FloatType, Type
from crosslane.dialects import flow, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.transforms.remove_dead_code import remove_dead_operations
from crosslane.transforms.resumable import Resumable
from crosslane.transforms.spread_locals import spread

# Generous, because an index that is recomputed keeps its lane pattern, and mostly costs only scalar work.
_RECOMPUTE_BUDGET = 64
_FLOAT_WEIGHT = 24


class Crossings:
    def __init__(self, function: flow.Function) -> None:
        self.function = function
        self.per_thread: set[Value] = set()  # made by the operations at the top of the regions
        self.thread_locals: list[memory.Local] = []
        self.region_of: dict[Operation, gpu.EachThread] = {}
        self.saved_in: dict[Value, Value] = {}
        self.reused_slots: set[Value] = set()  # a region may overwrite these, so it reads them first
        self.costs: dict[Value, int] = {}

    def needs_thread(self, value: Value) -> bool:
        return value in self.per_thread

    def slot(self, type: Type) -> Value:
        return Builder.at_start(self.function.body).variable(type)

    def _thread_slot(self, type: Type) -> Value:
        """For after splitting, which finds the earlier slots among the kernel's own locals."""
        slot = self.slot(type)
        assert isinstance(slot.op, memory.Local)
        self.thread_locals.append(slot.op)
        return slot

    def _keep_locals(self, each: gpu.EachThread) -> None:
        """Of a region that threads leave and come back to, while other gangs run in between."""
        for local in each.walk(memory.Local):
            Builder.at_start(self.function.body).insert(local.detach())
            self.thread_locals.append(local)

    def demote(self, construct: flow.Construct, varying: set[Value], skeleton: set[Operation]) -> None:
        """Pass the varying results and loop arguments of a skeleton construct through slots."""
        construct.results = self._demote(construct.results, [*construct.exits], Builder.after(construct), varying)
        if isinstance(construct, flow.Loop):
            body = construct.body
            early = self._early_saves(construct, varying, skeleton)
            sources: list[Operation] = [construct, *construct.continues]
            body.arguments = self._demote(body.arguments, sources, Builder.at_start(body), varying, early)

    def _demote(
        self,
        receivers: list[Value],
        sources: list[Operation],
        b: Builder,
        varying: set[Value],
        early: dict[Value, Operation] | None = None,
    ) -> list[Value]:
        for index, receiver in enumerate(receivers):
            if receiver not in varying:
                continue
            slot = self.slot(receiver.type)
            self.reused_slots.add(slot)
            for source in sources:
                maker = (early or {}).get(receiver) if isinstance(source, flow.Continue) else None
                (Builder.after(maker) if maker else Builder.before(source)).store(slot, source.operands[index])
                if maker:
                    self.saved_in[source.operands[index]] = slot
            loaded = b.load(slot, receiver.type)
            varying.update((loaded, *(loaded.op.operands if loaded.op else ())))
            self.saved_in[loaded] = slot
            receiver.replace_with(loaded)
        for source in sources:
            source.set_operands(
                v for v, receiver in zip(source.operands, receivers, strict=True) if receiver not in varying
            )
        return [receiver for receiver in receivers if receiver not in varying]

    def _early_saves(self, loop: flow.Loop, varying: set[Value], skeleton: set[Operation]) -> dict[Value, Operation]:
        """Arguments that are dead once their next value is made, which can then go straight into their slot."""
        position = {op: index for index, op in enumerate(loop.body)}

        def place(op: Operation) -> int:
            return position[op] if op in position else next(position[a] for a in op.ancestors() if a in position)

        return {
            argument: following.op
            for jump in loop.continues
            for argument, following in zip(loop.body.arguments, jump.operands, strict=True)
            if following in varying and following.op in position and following.op not in skeleton and following.op
            if all(place(user) <= position[following.op] for user in argument.users)
        }

    def add_region(self, each: gpu.EachThread, ops: list[Operation], varying: set[Value]) -> None:
        """Hand the uniform values that are needed later to the block, so that code made of them can stay outside."""
        self.region_of.update(dict.fromkeys(each.walk(), each))
        for value in [value for op in ops for value in op.results if value not in varying]:
            if later := [user for user in value.users if self.region_of.get(user) is not each]:
                assert value.op is not None
                kept = Builder.before(each).variable(value.type)
                Builder.after(value.op).store(kept, value)
                loaded = Builder.after(each).load(kept, value.type)
                value.replace_in(later, loaded)

    def resolve(self, module: Module, threads: int) -> None:
        regions = self.function.walk(gpu.EachThread)
        for each in reversed(regions):  # so that what is recomputed still has its own operands
            available: dict[Value, Value] = {}
            for top in each.body:
                for op in top.walk():
                    if any(self._is_foreign(operand, each) for operand in op.operands):
                        b = Builder.before(top)
                        op.set_operands([self._fetch(v, each, b, available) for v in op.operands])
        remove_dead_operations(self.function)
        for each in self.function.walk(gpu.EachThread):
            if loops := [loop for loop in each.walk(flow.Loop) if is_spin_loop(loop)]:
                self._keep_locals(each)
                _let_spinning_threads_yield(Resumable(module, each, self._thread_slot, loops))
        self.region_of = {op: each for each in self.function.walk(gpu.EachThread) for op in each.walk()}
        for local in self.thread_locals:
            if local.parent and not self._move_into_its_region(local, len(regions)):
                spread(module, local, threads, lambda b: b(gpu.ThreadIndex, limit=threads))

    def _is_foreign(self, value: Value, each: gpu.EachThread) -> bool:
        return value in self.per_thread and value.home is not each.body

    def _fetch(self, value: Value, each: gpu.EachThread, b: Builder, available: dict[Value, Value]) -> Value:
        if not self._is_foreign(value, each):
            return value
        if value not in available:
            assert value.op is not None
            if self._cost(value) <= _RECOMPUTE_BUDGET:
                for operand in value.op.operands:
                    self._fetch(operand, each, b, available)
                b.insert(value.op.clone(available))
            else:
                if value not in self.saved_in:
                    slot = self.saved_in[value] = self._thread_slot(value.type)
                    Builder.after(value.op).store(slot, value)
                slot = self.saved_in[value]
                available[value] = (Builder.at_start(each.body) if slot in self.reused_slots else b).load(
                    slot, value.type
                )
        return available[value]

    def _cost(self, value: Value) -> int:
        """Of making a value again from what every region has."""
        if value not in self.per_thread:
            return 0
        if value not in self.costs:
            op, cost = value.op, _RECOMPUTE_BUDGET + 1
            if op and op.pure:
                own = cost_of(op) * (_FLOAT_WEIGHT if isinstance(value.type, FloatType) else 1)
                cost = min(own + sum(map(self._cost, op.operands)), cost)
            self.costs[value] = cost
        return self.costs[value]

    def _move_into_its_region(self, local: memory.Local, region_count: int) -> bool:
        """A local that lives within one run of one region needs room only for the threads that run at once."""
        homes = {self.region_of[user] for user in local.result.users}
        if (
            len(homes) != 1
            or (each := homes.pop()).parent is not local.parent
            or (region_count > 1 and not uses_of(local))
        ):
            return False
        each.body.insert(local.detach(), each.body.first)
        return True


def _let_spinning_threads_yield(region: Resumable) -> None:
    b = Builder.before(region.each)
    start = b.op(gpu.EachThread)
    with b.inside(start.body):
        region.start(b)
        b.exit(start)
    region.repeat()
