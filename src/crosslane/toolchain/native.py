"""Our own C files as a shared object for the host, built once into the cache."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from crosslane.systems import host
from crosslane.toolchain import cache, zig

PACKAGE = Path(__file__).parents[1]


def shared_object(sources: Sequence[Path], headers: Iterable[Path], *flags: str) -> bytes:
    """The sources may include what is in their own folders, and in those of `headers`."""
    architecture, folders = host.architecture(), sorted({*headers, *(path.parent for path in sources)})

    def build() -> bytes:
        includes = [f"-I{folder}" for folder in folders]
        return zig.link_shared(zig.compile_c(sources, architecture, *flags, *includes), "-Bsymbolic")

    names = [path.name for path in sources]
    contents = [cache.fingerprint(str(folder.relative_to(PACKAGE))) for folder in folders]
    return cache.one_time_bytes(cache.key("shared object", architecture, *flags, *names, *contents), build)
