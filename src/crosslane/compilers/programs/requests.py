"""One source of a job, with the options that say what its text means."""

from __future__ import annotations

import os
from collections.abc import Iterable

from crosslane.compilers.programs.job import Job
from crosslane.compilers.request import Request, make_request

# A vendor's headers include each other by relative names, and would clash with ours.
_SIGNS_OF_A_TOOLKIT = ("crt/host_config.h", "hip/amd_detail", "crosslane/prelude.h", "nv/target")


def include_folders(folders: Iterable[str]) -> list[str]:
    """Without a toolkit's, which builds name by habit. The system's own may hold one too, and is searched anyway."""
    return [
        folder
        for folder in folders
        if not any(os.path.exists(os.path.join(folder, sign)) for sign in _SIGNS_OF_A_TOOLKIT)
    ]


def request_for(path: str, job: Job) -> Request:
    folders = include_folders([*job.include_dirs, *job.system_dirs])
    return make_request(path, None, "cuda", job.defines, folders, job.std, job.fast_math)
