"""An emulator of PTX, which judges the code that we emit where there is no GPU. `emulator.h` is its interface.

It follows NVIDIA's specification and knows nothing of our compiler. It does not model weak memory, and it leaves to
`ptxas` the types of registers and which instructions an architecture has.
"""

import fcntl
import hashlib
import os
import subprocess
from pathlib import Path

FOLDER = Path(__file__).parent
FLAGS = ["-std=c++17", "-O1", "-fPIC", "-frounding-math", "-ffp-contract=off", "-Wall", "-Wextra"]


def objects() -> list[Path]:
    """The compiled emulator. It is kept beside Python's bytecode, and compiled again when a source changes."""
    sources = sorted([*FOLDER.glob("*.cpp"), *FOLDER.glob("*.h")])
    digest = hashlib.sha256(b"".join([*map(str.encode, FLAGS), *map(Path.read_bytes, sources)])).hexdigest()
    built = FOLDER / "__pycache__" / f"emulator-{digest[:16]}.o"
    built.parent.mkdir(exist_ok=True)
    with open(built.with_name("emulator.lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not built.exists():
            # As one unit, the standard library's headers are read once.
            unit = "".join(f'#include "{source.name}"\n' for source in sources if source.suffix == ".cpp")
            partial = built.with_suffix(".partial")
            command = ["g++", *FLAGS, "-I", FOLDER, "-x", "c++", "-c", "-", "-o", partial]
            subprocess.run(command, input=unit, text=True, check=True)
            os.replace(partial, built)
    return [built]
