"""Tensors in Matrix Market, FROSTT and NumPy files."""

from __future__ import annotations

import gzip
import io
import re
import warnings
import zlib
from itertools import islice
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crosslane.compilers.algebra.storage import index_dtype_for, scipy_sparse
from crosslane.errors import CompileError, Diagnostic, unreadable

MATRIX_MARKET, FROSTT, NUMPY = ".mtx", ".tns", ".npy"

_LARGEST = 2**63 - 1
_FIELDS: dict[str, type[np.number[Any]] | None] = {
    "real": np.float64,
    "double": np.float64,
    "integer": np.int64,
    "unsigned-integer": np.uint64,
    "pattern": None,
}


def read_tensor(path: str, dimensions: int) -> tuple[Any, bool]:
    """Also says whether the file gives the shape. Otherwise that is the least that holds the entries."""
    try:
        with (gzip.open if path.lower().endswith(".gz") else open)(path, "rb") as file:
            data = file.read()
    except (OSError, EOFError, zlib.error) as error:
        raise unreadable(path, error) from None
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return _read_numpy(path, data), True
    data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if data.startswith(b"%") or path.lower().removesuffix(".gz").endswith(MATRIX_MARKET):
        return _read_matrix_market(path, data, dimensions), True
    return _read_frostt(path, data, dimensions), False


def _read_numpy(path: str, data: bytes) -> Any:
    try:
        return np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, TokenError):
        raise _error(path, data, 0, "it is not a .npy file of numbers, or is damaged") from None


def _read_matrix_market(path: str, data: bytes, dimensions: int) -> Any:
    """One row or column also serves as a vector. SciPy's reader would take `2,5` for 2, so it reads only the header."""
    scipy_sparse()
    from scipy.io import mminfo

    try:
        rows, columns, count, layout, field, symmetry = mminfo(io.BytesIO(data))
    except (ValueError, OverflowError) as error:
        located = re.match(r"Line (\d+): (.*)", str(error))
        raise (
            _error(path, data, int(located[1]), located[2]) if located else _error(path, data, 0, str(error))
        ) from None
    if field not in _FIELDS:
        raise _error(path, data, 1, f"{field} values are not supported")
    header = next(n for n, line in enumerate(io.BytesIO(data), 1) if line.partition(b"%")[0].strip())
    is_dense, is_half, is_skew = layout == "array", symmetry != "general", symmetry == "skew-symmetric"
    if is_half and rows != columns:
        raise _error(path, data, header, f"a {symmetry} matrix must be square")
    if is_dense:
        count = rows * (rows + (-1 if is_skew else 1)) // 2 if is_half else rows * columns
    places, values = _Lines(() if is_dense else (rows, columns), _FIELDS[field], "%", header).read(path, data)
    if len(values) != count:
        raise _error(path, data, header, f"the header calls for {count} entries, but the file has {len(values)}")
    if is_half:
        places = np.array(np.triu_indices(rows, int(is_skew))[::-1]) if is_dense else places
        apart = places[0] != places[1]
        places = np.hstack([places, places[::-1, apart]])
        values = np.hstack([values, -values[apart] if is_skew else values[apart]])
    if is_dense:
        matrix = _coo(places, values, (rows, columns)).toarray() if is_half else values.reshape(columns, rows).T
    else:
        matrix = _coo(places, values, (rows, columns))
    if dimensions == 1 and 1 in matrix.shape:
        return matrix.reshape(rows * columns)
    return matrix.sum() if dimensions == 0 and matrix.shape == (1, 1) else matrix


def _read_frostt(path: str, data: bytes, dimensions: int) -> Any:
    places, values = _Lines((_LARGEST,) * dimensions, np.float64, "#", 0).read(path, data)
    return _coo(places, values, tuple((places.max(axis=1, initial=-1) + 1).tolist())) if dimensions else values.sum()


def _coo(places: NDArray[Any], values: NDArray[Any], shape: tuple[int, ...]) -> Any:
    return scipy_sparse().coo_array((values, tuple(places.astype(index_dtype_for(*shape), order="C"))), shape)


class _Lines(NamedTuple):
    """Each has an entry's coordinates, which count from 1; and its value, which is 1 if there is no `dtype`."""

    extents: tuple[int, ...]
    dtype: type[np.number[Any]] | None
    comment: str
    skipped: int

    def read(self, path: str, data: bytes) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each dimension's coordinates, from 0; and the values."""
        entry = np.dtype([("place", np.int64, (len(self.extents),)), *[("value", self.dtype)] * bool(self.dtype)])
        try:
            with warnings.catch_warnings(action="ignore"):  # of a file with no entries
                warnings.simplefilter("error", DeprecationWarning)  # an older NumPy would round 1.5 to an integer
                entries = np.loadtxt(
                    io.BytesIO(data), entry, self.comment, skiprows=self.skipped, ndmin=1, encoding="latin-1"
                )
            if ((entries["place"] < 1) | (entries["place"] > np.array(self.extents, np.int64))).any():
                raise ValueError("a coordinate is out of range")
        except (ValueError, DeprecationWarning) as error:
            for number, line in islice(enumerate(io.BytesIO(data), 1), self.skipped, None):
                if (words := line.partition(self.comment.encode())[0].split()) and (fault := self._fault(words)):
                    raise _error(path, data, number, fault) from None
            raise _error(path, data, 0, str(error)) from None
        return entries["place"].T - 1, entries["value"].copy() if self.dtype else np.ones(len(entries))

    def _fault(self, words: list[bytes]) -> str:
        if len(words) != (count := len(self.extents) + bool(self.dtype)):
            parts = ["a coordinate for each dimension"] * bool(self.extents) + ["a value"] * bool(self.dtype)
            return f"expected {count} number{'s' * (count != 1)}: {', and '.join(parts)}"
        for word, extent in zip(words, self.extents, strict=False):
            if not (word.isdigit() and len(word) < 20 and 0 < int(word) <= extent):
                return f"a coordinate must be a whole number, from 1 {'up' if extent == _LARGEST else f'to {extent}'}"
        try:
            if self.dtype:
                self.dtype(words[-1].decode())
        except (ValueError, OverflowError):
            return f"the value is not {'a number' if self.dtype is np.float64 else 'a whole number of 64 bits'}"
        return ""


def _error(path: str, data: bytes, line: int, message: str) -> CompileError:
    text = b"".join(data.split(b"\n", line)[line - 1 : line]).decode(errors="replace").rstrip() if line else ""
    return CompileError([Diagnostic(path, line, int(bool(line)), message, source_line=text * text.isprintable())])


def file_content(tensor: Any, kind: str) -> bytes:
    """Matrix Market has at most two dimensions, and a vector is a column."""
    if kind == NUMPY:
        np.save(content := io.BytesIO(), tensor)
        return content.getvalue()
    if tensor.dtype == bool:
        tensor = tensor.astype(np.int64)
    if kind == MATRIX_MARKET:
        scipy_sparse()
        from scipy.io import mmwrite

        text = io.BytesIO()
        mmwrite(text, tensor.reshape((*tensor.shape, 1, 1)[:2]), symmetry="general")
        return text.getvalue()
    if not tensor.ndim:
        return f"{tensor.item()}\n".encode()
    entries = scipy_sparse().coo_array(tensor)
    columns = [*((coordinates.astype(np.int64) + 1).tolist() for coordinates in entries.coords), entries.data.tolist()]
    return "".join(" ".join(map(str, line)) + "\n" for line in zip(*columns, strict=True)).encode()
