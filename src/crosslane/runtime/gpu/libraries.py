"""What PyTorch and CuPy can be asked, beyond the protocols.

Neither protocol lets a consumer tell the producer when it has finished, and DLPack does not name the producer's stream.
An export also takes longer than a launch, so an array like one that has passed is only asked for its address.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, NamedTuple


class Library(NamedTuple):
    current_stream: Callable[[int], int]  # on a card: where its next work goes
    glance: Callable[[Any], tuple[object, int]]  # all that decides whether an array passes, and its address


def _glance_at_tensor(tensor: Any) -> tuple[object, int]:
    address = tensor.data_ptr()
    is_lazy = tensor.requires_grad, tensor.is_conj(), tensor.is_neg()
    return (type(tensor), tensor.device, tensor.dtype, tensor.is_contiguous(), is_lazy, address % 16), address


def _glance_at_cupy_array(array: Any) -> tuple[object, int]:
    data = array.data
    return (type(array), data.device_id, array.dtype, array.flags.c_contiguous, data.ptr % 16), data.ptr


_LIBRARIES = {
    "torch": Library(lambda index: sys.modules["torch"].cuda.current_stream(index).cuda_stream, _glance_at_tensor),
    "cupy": Library(lambda index: sys.modules["cupy"].cuda.get_current_stream().ptr, _glance_at_cupy_array),
}


_by_type: dict[type, Library | None] = {}


def library_of(kind: type) -> Library | None:
    if kind not in _by_type:
        names = (base.__module__.partition(".")[0] for base in kind.__mro__)
        _by_type[kind] = next((_LIBRARIES[name] for name in names if name in _LIBRARIES), None)
    return _by_type[kind]
