"""Memory for a model's outputs. Large ones take over that of earlier outputs which nobody holds any more.

The C library would hand it back to the system, and a decoder then pay for the fresh pages of its cache at each step.
"""

from __future__ import annotations

import math
import weakref
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosslane.runtime.cpu.memory import aligned_array
from crosslane.runtime.models.programs import ALIGNMENT
from crosslane.runtime.models.runners import BYTE

_LEAST_KEPT_BYTES = 1 << 17


class _Loan:
    """Every view of an output keeps it alive. At its end the memory is spare."""

    def __init__(self, memory: NDArray[Any], spare: deque[NDArray[Any]]) -> None:
        self.__array_interface__ = memory.__array_interface__
        self._memory, self._spare = memory, weakref.ref(spare)

    def __del__(self) -> None:
        if (spare := self._spare()) is not None:
            spare.append(self._memory)


class Outputs:
    """It keeps no more spare pieces than the model has outputs, and only until the next run."""

    def __init__(self) -> None:
        self._spare: deque[NDArray[Any]] = deque(maxlen=0)

    def new(self, wanted: Sequence[tuple[tuple[int, ...], np.dtype[Any]]]) -> list[NDArray[Any]]:
        spare = [self._spare.pop() for _ in range(len(self._spare))]  # other threads only add
        if self._spare.maxlen != len(wanted):
            self._spare = deque(maxlen=len(wanted))
        return [self._array(shape, dtype, spare) for shape, dtype in wanted]

    def _array(self, shape: tuple[int, ...], dtype: np.dtype[Any], spare: list[NDArray[Any]]) -> NDArray[Any]:
        if (size := math.prod(shape) * dtype.itemsize) < _LEAST_KEPT_BYTES:
            return aligned_array(shape, dtype, False, ALIGNMENT)
        found = next((number for number, memory in enumerate(spare) if size <= memory.size < 2 * size), None)
        # A cache grows with each step.
        memory = aligned_array((size + size // 8,), BYTE, False, ALIGNMENT) if found is None else spare.pop(found)
        return np.ndarray(shape, dtype, np.asarray(_Loan(memory, self._spare)))
