import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.mark.parametrize(("name", "start"), [("vector_add.cu", "0 of 1048576 sums"), ("histogram.cu", "right, in ")])
def test_the_example_checks_its_own_answer(name, start, reference_tool):
    reference_tool("g++")
    done = subprocess.run([sys.executable, "-m", "crosslane", "run", EXAMPLES / name], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.startswith(start), done.stderr
