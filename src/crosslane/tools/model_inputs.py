"""A model's inputs from NumPy's files."""

from __future__ import annotations

import os
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosslane.compilers.models.declarations import listed
from crosslane.errors import Error, unreadable
from crosslane.frontends.tensors.source import Declared
from crosslane.runtime.dtypes import scalar_dtype


def read_inputs(words: Sequence[str], declared: Sequence[Declared]) -> dict[str, NDArray[Any]]:
    """A word is `NAME=FILE.npy`, a `.npz` of arrays by name, or a `.npy`.

    That is the input which the file is named after, or else the first that nothing else gives.
    """
    dtypes = {one.name: one.dtype for one in declared}
    named: list[tuple[str, NDArray[Any]]] = []
    unnamed = []
    for word in words:
        name, equals, path = ("", "", word) if os.path.exists(word) else word.partition("=")
        content = _read(path if equals else word)
        if isinstance(content, dict):
            if equals:
                raise Error(f"{path} names its own arrays, so it cannot follow '{name}='")
            named += content.items()
        elif equals or Path(word).stem in dtypes:
            named.append((name if equals else Path(word).stem, content))
        else:
            unnamed.append((word, content))
    inputs: dict[str, NDArray[Any]] = {}
    for name, array in named:
        if inputs.setdefault(name, array) is not array:
            raise Error(f"the input '{name}' is given twice")
    left = [one.name for one in sorted(declared, key=lambda one: one.has_default) if one.name not in inputs]
    if len(unnamed) > len(left):
        raise Error(f"no input is left for {unnamed[len(left)][0]}; the model takes {listed(declared)}")
    inputs |= {name: array for name, (_, array) in zip(left, unnamed, strict=False)}
    # NumPy saves bfloat16 as two bytes of no type.
    are_bfloat16 = [name for name, array in inputs.items() if array.dtype == "V2" and dtypes.get(name) == "bfloat16"]
    return inputs | {name: inputs[name].view(scalar_dtype("bfloat16")) for name in are_bfloat16}


def _read(path: str) -> NDArray[Any] | dict[str, NDArray[Any]]:
    try:
        with open(path, "rb") as file:
            content = np.load(file, allow_pickle=False)
            return content if isinstance(content, np.ndarray) else {name: np.asarray(content[name]) for name in content}
    except OSError as error:
        raise unreadable(path, error) from None
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error):
        raise Error(f"{path} is not a .npy or .npz file of numbers, or is damaged") from None
