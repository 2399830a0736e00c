"""Where a model comes from: its files, what they declare, and a front end for them when one is needed."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from crosslane import registry
from crosslane.abi.encoding import decode
from crosslane.compilers import forks
from crosslane.compilers.models import progress
from crosslane.compilers.models.declarations import Sizes, with_sizes
from crosslane.compilers.models.digests import digest_of
from crosslane.errors import CompileError, LaunchError, Location, unreadable
from crosslane.frontends.tensors.source import Declared, ModelSource
from crosslane.toolchain import cache
from crosslane.toolchain.folders import TemporaryFolder

PORTABLE_NAME = "<model>"  # of the model's file, in what is cached
MODELS = cache.Section("models")
_MOST_HELD_BYTES = 16 << 20


def format_of(path: str) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def open_source(path: str, sizes: Sizes) -> ModelSource:
    _check_readable(path)
    source: ModelSource = registry.model_formats[_checked_format(path)](path)
    source.inputs = with_sizes(source.inputs, sizes, path)
    return source


@dataclass(frozen=True)
class Parcel:
    """All that another machine needs. `contents` are by paths within the model's folder, and its own is first."""

    file: str
    sizes: Sizes
    contents: dict[str, bytes]


class Origin:
    """A front end that has the model in memory. Only its kernels are cached."""

    key: str | None = None

    def __init__(self, source: ModelSource, file: str = PORTABLE_NAME) -> None:
        self.file = self.opened_as = file
        self._source: ModelSource | None = source
        self.inputs, self.outputs = tuple(source.inputs), tuple(source.outputs)

    def source(self) -> ModelSource:
        assert self._source
        return self._source

    def release(self) -> bool:
        """Let go of the front end, if it can be had again. True if that may free much."""
        return False

    def parcel(self) -> Parcel:
        raise TypeError("only a model that was loaded from a file can be pickled")

    def portable(self, file: str) -> str:
        return PORTABLE_NAME if file == self.opened_as else file

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Give each error from within the user's path."""
        try:
            yield
        except CompileError as error:
            own = (self.opened_as, PORTABLE_NAME, "")
            error.diagnostics[:] = (
                replace(one, file=self.file) if one.file in own else one for one in error.diagnostics
            )
            raise
        except LaunchError as error:
            error.args = (str(error).replace(self.opened_as, self.file),)
            raise


def locate(file: str, message: str) -> str:
    """A kernel's failure, after the user's path."""
    return file + message.removeprefix(PORTABLE_NAME) if message.startswith(PORTABLE_NAME) else f"{file}: {message}"


class FileOrigin(Origin):
    """A small model is held as bytes, so that its file may go. A large one's must stay, for variants to come."""

    def __init__(self, file: str, sizes: Sizes) -> None:
        self.file = self.opened_as = file
        self._sizes, self._source = sizes, None
        self._path = Path(file).absolute()
        self._digests = _digests([file])
        described = cache.key(cache.fingerprint(), _checked_format(file), *self._digests)
        if not (stored := MODELS.get(described)) or not self._restore(stored):
            with forks.held_off(), progress.stage(file, "reading"):
                stored = self._describe()
            MODELS.put(described, stored)
        self.inputs = with_sizes(self.inputs, sizes, file)
        if self._source:
            self._source.inputs = self.inputs
        self.key = cache.key(described, *self._digests, repr(self.inputs))
        is_small = not self._others and self._path.stat().st_size <= _MOST_HELD_BYTES
        self._held = self._path.read_bytes() if is_small else None

    def _describe(self) -> bytes:
        source = self._source = open_source(self.file, {})
        self.inputs, self.outputs = tuple(source.inputs), tuple(source.outputs)
        self._others = tuple(str(path.relative_to(source.files[0].parent)) for path in source.files[1:])
        self._digests += _digests(self.other_paths())
        self._check_unchanged([self._path])
        return json.dumps([[*map(astuple, self.inputs)], [*map(astuple, self.outputs)], self._others]).encode()

    def _restore(self, stored: bytes) -> bool:
        inputs, outputs, self._others = decode(json.loads(stored))
        self.inputs, self.outputs = (tuple(Declared(*one) for one in declared) for declared in (inputs, outputs))
        try:
            self._digests += _digests(self.other_paths())
        except CompileError:  # the front end says what is wrong
            return False
        return True

    def other_paths(self) -> list[Path]:
        return [self._path.parent / other for other in self._others]

    def _check_unchanged(self, paths: Sequence[Path]) -> None:
        if _digests(paths) != self._digests[: len(paths)]:
            raise CompileError.at(Location(self.file), "it has changed since it was loaded; load it again")

    def source(self) -> ModelSource:
        if self._source is None:
            path = self._path
            if self._held is None:
                self._check_unchanged([path, *self.other_paths()])
            else:
                self._folder = TemporaryFolder()
                (path := self._folder.path / path.name).write_bytes(self._held)
            self.opened_as = str(path)
            self._source = open_source(self.opened_as, self._sizes)
        return self._source

    def release(self) -> bool:
        was_large = self._source is not None and self._held is None
        if was_large or self.opened_as == self.file:  # which it may go on reading
            self._source = None
        return was_large

    def parcel(self) -> Parcel:
        if self._held is not None:
            return Parcel(self.file, self._sizes, {self._path.name: self._held})
        paths = [self._path, *self.other_paths()]
        self._check_unchanged(paths)
        names = (self._path.name, *self._others)
        return Parcel(self.file, self._sizes, dict(zip(names, map(Path.read_bytes, paths), strict=True)))


class ParcelOrigin(FileOrigin):
    """Its files are unpacked into a folder that goes when it does."""

    def __init__(self, parcel: Parcel) -> None:
        self._unpacked = TemporaryFolder()
        paths = [self._unpacked.path / name for name in parcel.contents]
        for path, contents in zip(paths, parcel.contents.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        super().__init__(str(paths[0]), parcel.sizes)
        self.file = parcel.file


def files_of(path: str) -> Iterator[Path]:
    """The model's own, and then its external data, to know which it must be read."""
    yield Path(path)
    yield from FileOrigin(path, {}).other_paths()


def _checked_format(path: str) -> str:
    if format_of(path) not in registry.model_formats:
        endings = ", ".join(f".{name}" for name in registry.model_formats.names())
        raise CompileError.at(Location(path), f"the name of a model's file ends in one of {endings}")
    return format_of(path)


def _check_readable(path: str | Path) -> None:
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # opening a pipe would wait
            raise OSError(0, "it is not a regular file")
        open(path, "rb").close()
    except OSError as error:
        raise unreadable(path, error) from None


def _digests(paths: Iterable[str | Path]) -> list[str]:
    digests = []
    for path in paths:
        _check_readable(path)
        with open(path, "rb") as file:
            digests.append(digest_of(file))
    return digests
