"""The suite, on every device that is present and on the test devices."""

import functools
import itertools

import pytest
from devices.cpp import CppDevice
from devices.interpreted import InterpretedDevice

import crosslane as xl
from crosslane.tools import conform

GROUPS = list(dict.fromkeys(case.group for case in conform.all_cases()))
# A second machine of a vendor differs from the first in its warps and atomics.
ABOUT_THREADS = ["blocks", "control", "warps", "atomics"]
RUNS = {
    **{device.name: GROUPS for device in xl.devices()},
    "cpp": GROUPS,
    "gfx90a": GROUPS,
    "gfx1201": ABOUT_THREADS,
    "sm_75": [group for group in GROUPS if group != "ptx"],  # which passes through as text; the emulator runs it
    "sm_90": ABOUT_THREADS,
}


@pytest.fixture(scope="session")
def runner_for(reference_tool):
    @functools.cache
    def make(name):
        if name == "cpp":
            return conform.Runner(CppDevice(command=(reference_tool("g++"), "-O0")))
        return conform.Runner(InterpretedDevice(name) if name.startswith(("sm_", "gfx")) else xl.device(name))

    return make


@pytest.mark.parametrize(("device", "group"), [run for name in RUNS for run in itertools.product([name], RUNS[name])])
def test_conformance(runner_for, monkeypatch, device, group):
    if group not in ABOUT_THREADS:  # these kernels are long, and verifying them after every pass doubles the time
        monkeypatch.delenv("CROSSLANE_VERIFY")
    runner = runner_for(device)
    outcomes = [runner.run(case) for case in conform.all_cases() if case.group == group]
    if any(outcome.verdict is conform.Verdict.FAILED for outcome in outcomes):
        pytest.fail(conform.report(runner.device, outcomes), pytrace=False)
    assert all(outcome.verdict is conform.Verdict.PASSED for outcome in outcomes if not outcome.case.needs)
