"""Code objects, as LLVM's own tools see them."""

import re
import subprocess
from dataclasses import dataclass

import pytest

from crosslane.abi.executable import LaunchShape
from crosslane.compilers.request import make_request
from crosslane.compilers.translation import translate
from crosslane.targets import amdgpu


@dataclass
class Kernel:
    """Its entry in the metadata."""

    fields: dict[str, str]
    arguments: list[dict[str, str]]

    def places(self, hidden=False):
        chosen = [each for each in self.arguments if each["value_kind"].startswith("hidden") == hidden]
        return [(int(each["offset"]), int(each["size"])) for each in chosen]

    def offset_of(self, kind):
        return next((int(each["offset"]) for each in self.arguments if each["value_kind"] == kind), None)


class CodeObject:
    def __init__(self, path, reference_tool):
        self._run = lambda tool, *flags: subprocess.check_output([reference_tool(tool), *flags, path], text=True)
        self.listing = self._run("llvm-readelf", "--file-header", "--dyn-syms", "--sections", "--notes", "--wide")
        rows = re.findall(r"(?m)^ +\d+: \w+ +(\d+) \w+ +\w+ +\w+ +(\w+) (.+)", self.listing)
        self.undefined = [name for _, section, name in rows if section == "UND"]
        self.sizes = {name: int(size) for size, _, name in rows}
        entries = re.split(r"(?m)^  - (?=\.)", self.listing.partition("amdhsa.kernels:")[2])[1:]
        self.kernels = {kernel.fields["name"]: kernel for kernel in map(self._kernel, entries)}

    @staticmethod
    def _kernel(text):
        arguments = re.findall(r"(?m)^      - (\..*\n(?:        .*\n)*)", text)
        fields = re.findall(r"(?m)^(?:    )?\.(\w+): +(.*)", text)
        return Kernel(dict(fields), [dict(re.findall(r"\.(\w+): +(.*)", each)) for each in arguments])

    def instructions(self):
        return re.findall(r"(?m)^\t(\w.*?) *//", self._run("llvm-objdump", "--disassemble"))

    def descriptors(self):
        return self._run("llvm-objdump", "--disassemble", "--section=.rodata")


@pytest.fixture
def inspect(tmp_path, reference_tool):
    def inspect(code):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.hsaco"
        path.write_bytes(code)
        return CodeObject(path, reference_tool)

    return inspect


@pytest.fixture
def build(inspect):
    """The only kernel of a source as it is launched, or with no `block`, all of them to stand alone."""

    def build(text, machine="gfx90a", block=(256, 1, 1)):
        unit = translate(make_request("test.cu", text))
        symbols = [signature.symbol for signature in unit.interface.kernels]
        if block is None:
            return inspect(amdgpu.compile_module(unit.module(), symbols, None, machine))
        return inspect(amdgpu.compile_kernel(unit.module(), *symbols, LaunchShape(block), machine).code)

    return build
