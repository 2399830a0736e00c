"""The capture file: a zip of `capture.json` and of contents, each named by its SHA-256 and so stored once."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from crosslane.errors import unreadable
from crosslane.toolchain.files import writing_whole
from crosslane.tools.replay import records
from crosslane.tools.replay.launches import Bytes, CaptureError, Content, Launch
from crosslane.tools.replay.validation import check_launch
from crosslane.version import VERSION as CROSSLANE_VERSION

VERSION = 1
MAX_INDEX_BYTES = 256 * 2**20

_FORMAT, _INDEX = "crosslane capture", "capture.json"
_CHUNK = 2**20
_SAMPLE = 2**16  # bytes, which tell whether compressing is worth its time
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError, OverflowError)


class Writer:
    """Contents go to the disk as they come, so a long capture needs the memory of one launch."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._stored: set[str] = set()
        self._index_bytes = 0
        self.launches: list[Any] = []

    def add(self, launch: Launch) -> None:
        described = records.to_json(launch, self._store)
        self._index_bytes += len(json.dumps(described)) + 2
        if self._index_bytes > MAX_INDEX_BYTES - _CHUNK:
            raise CaptureError(f"a capture's index holds at most {MAX_INDEX_BYTES:,} bytes; choose fewer launches")
        self.launches.append(described)

    def _store(self, content: Content) -> str:
        data = content.read().data
        name = hashlib.sha256(data).hexdigest()
        if name not in self._stored:
            sample = data[max(len(data) - _SAMPLE, 0) // 2 :][:_SAMPLE]
            _write(self._archive, name, data, compress=len(zlib.compress(sample, 1)) < 0.7 * len(sample))
            self._stored.add(name)
        return name


@contextlib.contextmanager
def writing(path: str) -> Iterator[Writer]:
    """The file appears when this ends, and only if nothing was raised."""
    with contextlib.ExitStack() as stack:
        try:
            if os.path.exists(path) and not os.path.isfile(path):
                raise CaptureError(f"cannot write {path}: it is not a plain file")
            file = stack.enter_context(writing_whole(os.path.realpath(path)))
        except OSError as error:
            raise CaptureError(f"cannot write {path}: {error.strerror}") from None
        archive = stack.enter_context(zipfile.ZipFile(file, "w"))
        yield (writer := Writer(archive))
        index = {"format": _FORMAT, "version": VERSION, "crosslane": CROSSLANE_VERSION, "launches": writer.launches}
        _write(archive, _INDEX, json.dumps(index).encode(), compress=True)


def _write(archive: zipfile.ZipFile, name: str, data: bytes | memoryview, compress: bool) -> None:
    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0o644 << 16
    archive.writestr(entry, data, zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED, compresslevel=1)


@contextlib.contextmanager
def reading(path: str) -> Iterator[tuple[Launch, ...]]:
    """All of the file is checked first, a piece at a time."""
    with contextlib.ExitStack() as stack:
        try:
            file = stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise unreadable(path, error) from None
        if file.read(2) != b"PK":
            raise CaptureError(f"{path} is not a crosslane capture")
        try:
            launches = _launches(stack.enter_context(zipfile.ZipFile(file)), path)
        except _DAMAGE as error:
            is_cut = isinstance(error, zipfile.BadZipFile) and "not a zip" in str(error)
            raise CaptureError(f"{path} is damaged: {'its end is missing' if is_cut else error}") from None
        yield launches


def _launches(archive: zipfile.ZipFile, path: str) -> tuple[Launch, ...]:
    entries = {entry.filename: entry for entry in archive.infolist()}
    if _INDEX not in entries:
        raise CaptureError(f"{path} is damaged, or is not a crosslane capture: it has no {_INDEX}")
    if entries[_INDEX].file_size > MAX_INDEX_BYTES:
        raise ValueError(f"its index is past the limit of {MAX_INDEX_BYTES:,} bytes")
    _verify(archive, entries[_INDEX])
    index = json.loads(_read(archive, entries[_INDEX]).tobytes())
    if not isinstance(index, dict) or index.get("format") != _FORMAT:
        raise CaptureError(f"{path} is not a crosslane capture")
    if type(version := index.get("version")) is not int or version < 1:
        raise ValueError("it has no version")
    if version > VERSION:
        raise CaptureError(
            f"{path} is a capture of version {version}, and this crosslane reads up to version {VERSION}; upgrade it"
        )

    @functools.cache
    def find(name: str) -> Content:
        if name not in entries:
            raise ValueError(f"it lacks the content {name[:64]}")
        _verify(archive, entries[name])
        return Content(entries[name].file_size, functools.partial(_read, archive, entries[name]))

    launches: tuple[Launch, ...] = records.from_json(tuple[Launch, ...], index.get("launches"), find, "launches")
    for launch in launches:
        check_launch(launch)
    return launches


def _pieces(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{entry.filename} is compressed in an unknown way")
    stream: IO[bytes]
    with archive.open(entry) as stream:
        yield from iter(functools.partial(stream.read, _CHUNK), b"")


def _verify(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> None:
    """Reading checks the CRC. After this the stated size can be trusted."""
    if sum(map(len, _pieces(archive, entry))) != entry.file_size:
        raise ValueError(f"{entry.filename} is not of the size that it states")


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Bytes:
    data, end = np.empty(entry.file_size, np.uint8), 0
    for piece in _pieces(archive, entry):
        data[end : (end := end + len(piece))] = np.frombuffer(piece, np.uint8)
    return data
