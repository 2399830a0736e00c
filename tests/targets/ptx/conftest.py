import subprocess

import pytest

from crosslane.abi.executable import LaunchShape
from crosslane.compilers.request import make_request
from crosslane.compilers.translation import translate
from crosslane.targets import ptx


@pytest.fixture(scope="session")
def assemble(reference_tool, tmp_path_factory):
    """Has ptxas judge the code, and gives what it says of the resources."""
    source = tmp_path_factory.mktemp("ptx") / "code.ptx"

    def run(code, arch, *options):
        source.write_bytes(code if isinstance(code, bytes) else code.encode())
        command = [reference_tool("ptxas"), "-v", f"-arch={arch}", *options, source, "-o", source.with_suffix(".cubin")]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stderr

    return run


@pytest.fixture(scope="session")
def ptx_of():
    """The text of the source's kernel `k`, or with no block of all that it holds."""

    def run(source, machine="sm_75", block=(64, 1, 1)):
        unit = translate(make_request("source.cu", source))
        symbols = {kernel.name: kernel.symbol for kernel in unit.interface.kernels}
        if block is None:
            return ptx.compile_module(unit.module(), list(symbols.values()), None, machine).decode()
        return ptx.compile_kernel(unit.module(), symbols["k"], LaunchShape(block), machine).code.decode()

    return run
