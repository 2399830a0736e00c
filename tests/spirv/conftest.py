import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def sample_text():
    """A valid module with a bit of everything."""
    return Path(__file__).with_name("interface.spvasm").read_text()


@pytest.fixture(scope="session")
def khronos(reference_tool):
    """Run one of SPIRV-Tools on bytes."""

    def run(tool, data, *options):
        done = subprocess.run([reference_tool(tool), *options, "-"], input=data, capture_output=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
