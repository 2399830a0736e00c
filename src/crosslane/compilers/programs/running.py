"""An executable for `crosslane run`, through the cache. Whatever compiles is imported only after a miss."""

from __future__ import annotations

import dataclasses
import glob
import os
import sys
from pathlib import Path
from typing import NamedTuple

from crosslane.compilers import includes
from crosslane.compilers.programs.job import Input, Job, NeedsLinkingError
from crosslane.compilers.programs.languages import language_of
from crosslane.compilers.programs.requests import request_for
from crosslane.compilers.source_entries import SourceEntry
from crosslane.compilers.source_files import read_source
from crosslane.toolchain import cache, system

PROGRAMS = cache.Section("programs")


class _Built(NamedTuple):
    content: bytes
    headers: list[Path]


def executable(job: Job) -> bytes:
    return _built(job).content


def headers(job: Job) -> list[Path]:
    """The user's. Only building the program tells them."""
    return _built(job).headers


def _built(job: Job) -> _Built:
    """Files may call each other's device functions without any flag."""
    # The host compiler does not tell which headers it found through `-isystem`.
    job = dataclasses.replace(job, include_dirs=job.include_dirs + job.system_dirs, system_dirs=[])
    texts = (read_source(source.path) for source in job.sources)
    needs_linking = cache.key("needs linking", repr(job), os.getcwd(), *texts)
    if PROGRAMS.get(needs_linking) is None:
        try:
            return _executable(job)
        except NeedsLinkingError:
            if len(job.sources) + len(job.objects) < 2:
                raise
            PROGRAMS.put(needs_linking, b"")
    return _executable(dataclasses.replace(job, relocatable=True))


def _executable(job: Job) -> _Built:
    objects = [_object(source, job) for source in job.sources]
    built, given = [one.content for one in objects], [Path(path).read_bytes() for path in job.objects]
    key = cache.key(_surroundings(job), repr(job.link_flags), _libraries(job), *built, *given)
    if not (content := PROGRAMS.get(key)):
        from crosslane.compilers.programs.linking import link

        PROGRAMS.put(key, content := link([*built, *job.objects], job))
    return _Built(content, [header for one in objects for header in one.headers])


def _object(source: Input, job: Job) -> _Built:
    request, language = request_for(source.path, job), language_of(source, job)
    options = dataclasses.replace(job, sources=[], objects=[], link_flags=[])
    source_key = cache.key(_surroundings(job), repr((options, language, request)), os.getcwd())
    entry = SourceEntry(PROGRAMS, source_key, request)
    if found := entry.get():
        return _Built(found[0], includes.paths(request, found[1]))

    from crosslane.compilers.programs import libraries
    from crosslane.compilers.programs.objects import compile_source

    with libraries.built_meanwhile():
        output = compile_source(source.path, language, job)
    included = includes.snapshot(request, includes.places_to_watch(request, output.dependencies))
    entry.put(output.content, included, [Path(source.path), *output.dependencies])
    return _Built(output.content, includes.paths(request, included))


def _surroundings(job: Job) -> str:
    return repr((cache.fingerprint(), sys.executable, system.installed(job.host_compiler)))


def _libraries(job: Job) -> str:
    """The size and time of each of the user's libraries that the linker may read."""
    folders = [flag[2:] for flag in job.link_flags if flag.startswith("-L")]
    patterns = [f"lib{glob.escape(flag[2:])}.*" for flag in job.link_flags if flag.startswith("-l")]
    paths = [*map(Path, job.link_flags), *(p for at in folders for name in patterns for p in Path(at).glob(name))]
    return repr([(path, path.stat().st_size, path.stat().st_mtime_ns) for path in paths if os.path.isfile(path)])
