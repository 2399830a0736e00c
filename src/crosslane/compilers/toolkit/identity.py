"""What `--version` and `-v` print. Build systems search it for the words of nvcc and of ROCm's Clang."""

from __future__ import annotations

import os
import re
import subprocess

from crosslane.compilers.programs.job import Job
from crosslane.toolchain import system
from crosslane.toolchain.system import System

# As the headers' macros say.
CUDA_VERSION = "12.4.0"
HIP_VERSION = "6.2.0"
CLANG_VERSION = "22.1.8"
_ARCHITECTURE = 80


def version(vendor: str | None, release: str) -> str:
    ours = f"crosslane {release}"
    if vendor == "cuda":
        return (
            f"nvcc: NVIDIA (R) Cuda compiler driver, as stood in for by {ours}\n"
            f"Cuda compilation tools, release {CUDA_VERSION.rpartition('.')[0]}, V{CUDA_VERSION}\n"
        )
    if vendor == "hip":
        return f"HIP version: {HIP_VERSION}\nclang version {CLANG_VERSION}, within {ours}\n"
    return f"{ours}\n"


def settings(job: Job) -> str:
    """Where the toolkit and the system's headers are, and how to link what this compiler makes."""
    host = system.installed(job.host_compiler)
    lines = ['#include "..." search starts here:', "#include <...> search starts here:"]
    lines += [*(f" {folder}" for folder in host.folders), "End of search list."]
    openmp = ["-fopenmp"] * ("-fopenmp" in job.link_flags)
    if job.toolkit and job.vendor == "cuda":
        lines += _as_nvcc(job.toolkit, host, openmp)
    elif job.toolkit:
        lines += [f"Found HIP installation: {job.toolkit}, version {HIP_VERSION}", *_linker_command(host, openmp)]
    return "\n".join(lines) + "\n"


def _as_nvcc(prefix: str, host: System, flags: list[str]) -> list[str]:
    """CMake runs the last line's command itself, to link."""
    folder = f"-L{prefix}/lib"
    libraries = ["-lcudadevrt", "-lcudart_static", "-lrt", "-lpthread", "-ldl", "-lstdc++"]
    return [
        f"#$ TOP={prefix}",
        f"#$ NVVMIR_LIBRARY_DIR={prefix}/nvvm/libdevice",
        f'#$ INCLUDES="-I{prefix}/include"',
        f'#$ LIBRARIES="{folder}"',
        f"#$ crosslane -arch compute_{_ARCHITECTURE}",
        *_linker_command(host, [folder, *libraries, *flags]),
        f'#$ "{host.compiler[0]}" "{folder}" {" ".join(libraries)}',
    ]


def _linker_command(host: System, flags: list[str]) -> list[str]:
    """It shows which folders and libraries need no naming. Unlike that of `g++ -v`, it quotes paths with spaces."""
    done = subprocess.run([*host.compiler, "-###", *flags, "-lm"], stdin=subprocess.DEVNULL, capture_output=True)
    return [line for line in os.fsdecode(done.stderr).splitlines() if re.match(r' .* "?-L', line)]
