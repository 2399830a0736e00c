"""The files that a translation depends on, present or absent.

An absent one matters too: a header that appears earlier on the search path would shadow the one that was read.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from crosslane.compilers.request import Request
from crosslane.toolchain import cache

Place = tuple[int, str]  # a root of the request, and a path from there

_INCLUDE = re.compile(rb'include(?:_next)?\s*\(?\s*[<"]([^>"\n\0]+)[>"]')  # and `__has_include`
_INCLUDE_BY_MACRO = re.compile(rb"#\s*include\s+\w")


def places_to_watch(request: Request, dependencies: Sequence[Path]) -> list[Place]:
    """Each file that was read, and wherever else the preprocessor may have looked for an included name."""
    read = {request.place_of(path) for path in dependencies}
    includers = [((0, ""), request.text.encode(errors="replace"))]
    includers += [(place, _content(request, place)) for place in read]
    places = set(read)
    for (root, includer), text in includers:
        names = [os.fsdecode(name).replace("\\", "/") for name in _INCLUDE.findall(text)]
        if _INCLUDE_BY_MACRO.search(text):  # it may stand for any file that was read
            names += [os.path.relpath(path, folder) for path in dependencies for folder in request.roots[1:]]
        for name in names:
            places.add((root, os.path.join(os.path.dirname(includer), name)))
            places.update((index, name) for index in range(request.language != "hlsl", len(request.roots)))
    return sorted(places)


class Snapshot(NamedTuple):
    """Some places, and a key for what they held."""

    places: list[Place]
    key: str


NOTHING = Snapshot([], "")


def snapshot(request: Request, places: list[Place]) -> Snapshot:
    return Snapshot(places, cache.key(repr(places), *(_content(request, place) for place in places)))


def paths(request: Request, taken: Snapshot) -> list[Path]:
    """Of all its places, also those where nothing is."""
    return [Path(os.path.abspath(request.roots[root] / name)) for root, name in taken.places]


def files(request: Request, taken: Snapshot) -> list[tuple[Path, bytes]]:
    """Those that the snapshot found, or none if they are no longer as they were."""
    contents = [_content(request, place) for place in taken.places]
    if cache.key(repr(taken.places), *contents) != taken.key:
        return []
    return [(path, content[1:]) for path, content in zip(paths(request, taken), contents, strict=True) if content]


def changed_between(read: Iterable[Path], start: float, end: float) -> bool:
    try:
        return any(start <= path.stat().st_mtime <= end for path in read)
    except OSError:
        return True


def _content(request: Request, place: Place) -> bytes:
    path = request.roots[place[0]] / place[1]
    try:
        return b"+" + path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""
