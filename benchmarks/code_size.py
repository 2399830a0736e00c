"""Compare registers, code size and spills after ptxas with nvcc's, over the benchmark kernels. It needs no GPU.

"Launched" code is what the cuda device runs: it knows its block shape. "Standalone" code takes any block, as nvcc's.
"""

import argparse
import re
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from crosslane.abi.executable import LaunchShape
from crosslane.compilers.request import make_request
from crosslane.compilers.translation import translate
from crosslane.targets import ptx
from kernelbench.workloads import WORKLOADS

KERNELS = Path(__file__).absolute().parent / "kernels"
COLUMNS = ("nvcc", "launched", "standalone")
TOLERANCE = 1.1
INSTRUCTION_BYTES = 16
NO_OPERATION = 0x918


class Size(NamedTuple):
    registers: int
    instructions: int
    spilled_bytes: int


def sections(elf: bytes) -> Iterator[tuple[bytes, bytes]]:
    (table,), (entry_size, count, names_index) = struct.unpack_from("<Q", elf, 40), struct.unpack_from("<3H", elf, 58)
    headers = [struct.unpack_from("<I20xQQ", elf, table + index * entry_size) for index in range(count)]
    for name, start, size in headers:
        yield elf[headers[names_index][1] + name :].partition(b"\0")[0], elf[start : start + size]


def assemble(code: bytes, arch: str, folder: Path) -> Size:
    """The no-operations that pad a kernel to a whole cache line do not count."""
    source, cubin = folder / "kernel.ptx", folder / "kernel.cubin"
    source.write_bytes(code)
    command = ["ptxas", "-v", f"-arch={arch}", str(source), "-o", str(cubin)]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    text = b"".join(data for name, data in sections(cubin.read_bytes()) if name.startswith(b".text."))
    opcodes = [word & 0xFFF for (word,) in struct.iter_unpack(f"<H{INSTRUCTION_BYTES - 2}x", text)]
    registers, spilled = (sum(map(int, re.findall(rf"(\d+) {what}", log))) for what in ("registers", "bytes spill"))
    return Size(registers, len(opcodes) - opcodes.count(NO_OPERATION), spilled)


def measure(name: str, arch: str, folder: Path) -> list[Size]:
    source = KERNELS / f"{name}.cu"
    theirs = ["nvcc", "-O3", f"-arch={arch}", "-ptx", str(source), "-o", "-"]
    unit = translate(make_request(str(source)))
    (symbol,) = (signature.symbol for signature in unit.interface.kernels)
    x, y, z = (*WORKLOADS[name].small().block, 1, 1)[:3]
    codes = [
        subprocess.run(theirs, check=True, capture_output=True).stdout,
        ptx.compile_kernel(unit.module(), symbol, LaunchShape((x, y, z)), arch).code,
        ptx.compile_module(unit.module(), [symbol], None, arch),
    ]
    return [assemble(code, arch, folder) for code in codes]


def report(arch: str, rows: dict[str, list[Size]]) -> bool:
    """Says whether our code is within the tolerance, and spills only where nvcc's does."""
    header = [f"{what}, {column}" for what in ("registers", "instructions") for column in COLUMNS]
    print(f"| {arch} | {' | '.join(header)} | bytes spilled |\n" + "| --- " * (len(header) + 2) + "|")
    for name, sizes in rows.items():
        registers, instructions, spills = zip(*sizes, strict=True)
        print(f"| {name} | {' | '.join(map(str, registers + instructions))} | {', '.join(map(str, spills))} |")
    means = [
        statistics.geometric_mean(sizes[column][field] / sizes[0][field] for sizes in rows.values())
        for field in range(2)
        for column in range(len(COLUMNS))
    ]
    print(f"| geometric mean, of nvcc's | {' | '.join(f'{mean:.2f}' for mean in means)} | |\n")
    spills_more = any(size.spilled_bytes and not sizes[0].spilled_bytes for sizes in rows.values() for size in sizes)
    return max(means) <= TOLERANCE and not spills_more


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", metavar="KERNEL", help="by default all")
    parser.add_argument("--arch", action="append", help="by default sm_75 and sm_90")
    options = parser.parse_args()
    if unknown := set(options.kernels) - set(WORKLOADS):
        parser.error(f"no kernel is named {', '.join(sorted(unknown))}; the kernels are {', '.join(WORKLOADS)}")
    if not (shutil.which("nvcc") and shutil.which("ptxas")):
        parser.error("nvcc and ptxas must be on the PATH")
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [
            report(arch, {name: measure(name, arch, Path(folder)) for name in options.kernels or WORKLOADS})
            for arch in options.arch or ("sm_75", "sm_90")
        ]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
