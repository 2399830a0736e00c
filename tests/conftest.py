"""What every test shares: a private compile cache, IR verification, and the outside tools that judge our output."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from stand_ins import StandIn

REFERENCE_BIN = Path(__file__).resolve().parents[1] / ".tools" / "reference" / "bin"

# A failure must repeat on every machine, and a busy machine must not cause one.
settings.register_profile(
    "crosslane", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("crosslane")


def pytest_configure(config: pytest.Config) -> None:
    os.environ["CROSSLANE_VERIFY"] = "1"
    os.environ["CROSSLANE_DEVICE"] = "cpu"  # a test that means a GPU names it
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # builds start crosslane dozens of times
    # xdist workers inherit the controller's folder, so the one-time native parts are built once a run.
    if not hasattr(config, "workerinput"):
        cache = tempfile.mkdtemp(prefix="crosslane-test-cache-")
        os.environ["CROSSLANE_CACHE"] = cache
        config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))


@pytest.fixture(scope="session")
def reference_tool() -> Callable[..., Path]:
    """Find the first of the named programs. A missing one skips the test, except in CI, where it fails it."""
    search_path = os.pathsep.join([str(REFERENCE_BIN), os.environ.get("PATH", os.defpath)])

    def find(*names: str) -> Path:
        for name in names:
            if found := shutil.which(name, path=search_path):
                return Path(found)
        reason = f"needs {' or '.join(names)}, which is neither on PATH nor in .tools/reference/bin"
        if os.environ.get("CI"):
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)

    return find


@pytest.fixture
def stand_in(reference_tool: Callable[..., Path], tmp_path: Path) -> Callable[[str], StandIn]:
    """The stand-in driver of "cuda" or "hip"."""
    reference_tool("g++")
    return lambda vendor: StandIn(vendor, tmp_path)
