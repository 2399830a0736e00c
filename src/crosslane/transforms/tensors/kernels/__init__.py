"""Cut each loop into tiles for blocks and threads: it becomes a kernel and a launch. Equal loops share their kernel.

Invariants
- A kernel writes only its result, and reads only inside its operands.
- No thread waits for another warp, so a kernel runs on any device with any number of blocks at once.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from crosslane.analysis.attention import Attention, attention_in
from crosslane.analysis.nests import product_in
from crosslane.core.builder import BaseBuilder
from crosslane.core.ir import Module, Operation, Value
from crosslane.dialects import formulas, tensor
from crosslane.dialects.formulas import Nest, type_of
from crosslane.dialects.nests import loops_in, models_in, nest_over, read_nest, readers_of, write_nest
from crosslane.transforms.tensors.kernels.attention import generate_attention
from crosslane.transforms.tensors.kernels.few_queries import generate_few_queries
from crosslane.transforms.tensors.kernels.kernel import Kernel
from crosslane.transforms.tensors.kernels.products import generate_product
from crosslane.transforms.tensors.kernels.sweeps import generate_sweeps
from crosslane.transforms.tensors.tilings import DEFAULT_TILING, Tiling


def tile_loops(module: Module, tiling: Tiling = DEFAULT_TILING) -> None:
    kernels: dict[tuple[object, ...], list[Kernel]] = {}
    stand_ins: dict[tuple[int, tensor.Tensor], Value] = {}
    for model in models_in(module):
        _copy_what_is_shared(model)
        for loop in loops_in(model):
            nest = replace(read_nest(loop), label="")
            read = [value for value in nest.tensors() if value is not nest.updated]
            general = nest
            for position, value in enumerate(read):
                general = general.reading(stand_ins.setdefault((position, type_of(value)), Value(value.type)), value)
            key = (general.type, general.indices, general.value, general.at, general.combine, bool(general.updated))
            if key not in kernels:
                kernels[key] = generate(nest, tiling, str(len(kernels)))
                for kernel in kernels[key]:
                    module.body.insert(kernel.function, model)
            updated = list(loop.operands)
            for kernel in kernels[key]:
                updated = [_launch(kernel, loop, updated, read)]
            loop.replace_with(updated[0])


def generate(nest: Nest, tiling: Tiling, number: str) -> list[Kernel]:
    """If there are several, a run's sizes leave blocks to only one of them."""
    if 0 not in nest.extents and (attention := attention_in(nest)):
        return _for_attention(nest, attention, tiling, number)
    product = product_in(nest)
    kinds = {"product": product, "scatter": nest.updated, "scan": nest.combine}
    name = next((name for name, found in kinds.items() if found), "reduce" if nest.value.height else "map")
    kernel = Kernel(f"{name}_{number}", nest)
    if 0 in nest.extents:
        kernel.start(0, (1, 1, 1))
    elif product:
        generate_product(kernel, nest, product, tiling)
    else:
        generate_sweeps(kernel, nest, tiling)
    kernel.finish()
    return [kernel]


def _for_attention(nest: Nest, attention: Attention, tiling: Tiling, number: str) -> list[Kernel]:
    kernels, are_many = [], tiling.tiles_queries(attention)
    for name, generator, is_taken in (
        ("attention", partial(generate_attention, tiling=tiling), are_many),
        ("few_queries", partial(generate_few_queries), 1 - are_many),
    ):
        if is_taken != 0:
            kernels.append(kernel := Kernel(f"{name}_{number}", nest))
            generator(kernel, nest, attention)
            kernel.blocks *= is_taken
            kernel.finish()
    return kernels


def _launch(kernel: Kernel, loop: tensor.Loop, updated: Sequence[Value], read: Sequence[Value]) -> Value:
    return BaseBuilder.before(loop)(
        tensor.Launch,
        *updated,
        *read,
        type=loop.result.type,
        kernel=kernel.function.symbol,
        block=kernel.block,
        blocks=str(kernel.blocks),
        sizes=tensor.spelt(kernel.sizes),
        updates=bool(updated),
        label=loop.label,
    )


def _copy_what_is_shared(model: tensor.Model) -> None:
    """Each output needs memory of its own, and so does what a loop updates."""
    for loop in loops_in(model):
        for value in loop.operands:
            if not isinstance(value.op, tensor.Loop) or readers_of(value) != [loop] or len(value.users) > 1:
                loop.set_operand(0, _copy(loop, value, loop.label))
    outputs = model.body.terminator
    for position, value in enumerate(outputs.operands):
        if not isinstance(value.op, tensor.Loop) or value in outputs.operands[:position]:
            outputs.set_operand(position, _copy(outputs, value, model.outputs[position]))


def _copy(before: Operation, value: Value, label: str) -> Value:
    indices = formulas.fresh_indices(type_of(value).shape)
    nest = nest_over(indices, formulas.element(value, [index.dim for index in indices]), label)
    return write_nest(BaseBuilder.before(before), replace(nest, type=type_of(value)))
