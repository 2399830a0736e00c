"""Which runs a variant serves."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

from crosslane.abi.schedules import Extent
from crosslane.runtime.models.programs import value_of

if TYPE_CHECKING:
    from crosslane.core.ir import Module


class Domain(NamedTuple):
    inputs: tuple[tuple[str, tuple[Extent, ...]], ...]  # their names and shapes
    guards: tuple[Extent, ...]

    def sizes_for(self, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, int] | None:
        """None if a run with these inputs is outside."""
        if {name: len(shape) for name, shape in self.inputs} != {name: len(shape) for name, shape in shapes.items()}:
            return None
        axes = dict.fromkeys(pair for name, shape in self.inputs for pair in zip(shape, shapes[name], strict=True))
        known = {text: actual for text, actual in axes if isinstance(text, str) and text.isidentifier()}
        is_inside = (
            all(known.values())
            and all(value_of(extent, known) == actual for extent, actual in axes)
            and all(value_of(guard, known) >= 0 for guard in self.guards)
        )
        return known if is_inside else None


def domain_of(module: Module) -> Domain:
    from crosslane.dialects.formulas import type_of
    from crosslane.dialects.nests import models_in

    (model,) = models_in(module)
    shapes = (type_of(argument).extents for argument in model.body.arguments)
    return Domain(tuple(zip(model.inputs, shapes, strict=True)), model.guards)


def name_of_values(values: Mapping[str, NDArray[Any]]) -> str:
    """Empty if there are none. `.xlm` files hold these names."""
    digest = hashlib.sha256()
    for name, array in sorted(values.items()):
        digest.update(json.dumps([name, array.dtype.name, array.shape]).encode() + array.tobytes())
    return digest.hexdigest() if values else ""
